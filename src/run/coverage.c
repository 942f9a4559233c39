#include "run/coverage.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/hash.h"
#include "json/write.h"

// Copies of a tree or machine are known by a hash of how it is written, and a part by that hash
// and its place there.
typedef struct {
    Coverage *coverage;
    const char *file;
    const char *name;
    uint64_t shape;
    uint32_t place;
} PartOwner;

static bool add_machine(Coverage *coverage, const char *file, const Machine *machine);
static bool add_tree(Coverage *coverage, const char *file, const Node *root);

static uint64_t mix_text(uint64_t hash, const char *text)
{
    return hash_bytes(text, strlen(text), hash);
}

static uint64_t mix_expr(uint64_t hash, const Expr *expr)
{
    return expr ? hash_bytes(expr->source, expr->source_length, hash) : hash;
}

static uint64_t mix_number(uint64_t hash, uint32_t number)
{
    return hash_bytes(&number, sizeof number, hash);
}

static uint64_t tree_shape(uint64_t hash, const Node *node)
{
    hash = mix_number(mix_text(hash, node->name), node->child_count);
    for (uint32_t i = 0; i < node->decorator_count; i++)
        hash = mix_expr(hash, node->decorators[i].expr);
    for (uint32_t i = 0; i < node->child_count && node->kind != NODE_SUBTREE; i++)
        hash = tree_shape(hash, &node->children[i]);
    return hash;
}

static uint64_t machine_shape(const Machine *machine)
{
    uint64_t hash = mix_text(1, machine->name);
    for (uint32_t i = 0; i < machine->state_count; i++)
        hash = mix_text(hash, machine->states[i].name);
    for (uint32_t i = 0; i < machine->transition_count; i++)
        hash = mix_expr(mix_number(hash, machine->transitions[i].to), machine->transitions[i].when);
    return hash;
}

static bool add_part(PartOwner *owner, PartKind kind, const void *address, const char *name)
{
    Coverage *coverage = owner->coverage;
    uint64_t identity = mix_number(owner->shape, owner->place++) | 1;
    const uint32_t *known = table_find(&coverage->by_identity, identity);
    uint32_t index = known ? *known : coverage->parts.count;
    if (!known) {
        Part part = {kind, owner->file, owner->name,
                     arena_text(&coverage->names, name, strlen(name))};
        if (!part.name || !ARRAY_PUSH(&coverage->parts, part) ||
            !table_set(&coverage->by_identity, identity, index))
            return false;
    }
    return table_set(&coverage->by_address, (uintptr_t)address, index);
}

static bool add_node(PartOwner *owner, const Node *node)
{
    if (!add_part(owner, PART_NODE, node, node->name))
        return false;
    if (node->kind == NODE_MACHINE)
        return add_machine(owner->coverage, owner->file, node->machine);
    if (node->kind == NODE_SUBTREE)
        return add_tree(owner->coverage, owner->file, node->children);
    for (uint32_t i = 0; i < node->child_count; i++) {
        if (!add_node(owner, &node->children[i]))
            return false;
    }
    return true;
}

static bool add_tree(Coverage *coverage, const char *file, const Node *root)
{
    PartOwner owner = {coverage, file, root->tree, tree_shape(mix_text(0, root->tree), root)};
    return add_node(&owner, root);
}

static bool add_transition(PartOwner *owner, const Machine *machine, const Transition *transition)
{
    Buffer name = {0};
    for (uint32_t i = 0; i < transition->from_count; i++)
        buffer_printf(&name, "%s%s", i ? ", " : "", machine->states[transition->from[i]].name);
    buffer_printf(&name, "%s -> %s", transition->from_count ? "" : "*",
                  machine->states[transition->to].name);
    if (transition->when)
        buffer_printf(&name, " when %.*s", (int)transition->when->source_length,
                      transition->when->source);
    bool added = !name.failed && add_part(owner, PART_TRANSITION, transition, name.bytes);
    buffer_free(&name);
    return added;
}

static bool add_machine(Coverage *coverage, const char *file, const Machine *machine)
{
    PartOwner owner = {coverage, file, machine->name, machine_shape(machine)};
    for (uint32_t i = 0; i < machine->state_count; i++) {
        const State *state = &machine->states[i];
        if (!add_part(&owner, PART_STATE, state, state->name) ||
            (state->update && !add_tree(coverage, file, state->update)))
            return false;
    }
    for (uint32_t i = 0; i < machine->transition_count; i++) {
        if (!add_transition(&owner, machine, &machine->transitions[i]))
            return false;
    }
    return true;
}

bool coverage_add(Coverage *coverage, const char *file, const Model *model, Error *error)
{
    for (uint32_t i = 0; i < model->type_count; i++) {
        const AgentType *type = &model->types[i];
        if ((type->tree && !add_tree(coverage, file, type->tree)) ||
            (type->machine && !add_machine(coverage, file, type->machine)))
            return error_memory(error);
    }
    return true;
}

// The node of an `act` command is no part of a model, and is not found.
static void reach(Coverage *coverage, const void *address)
{
    const uint32_t *index = table_find(&coverage->by_address, (uintptr_t)address);
    atomic_bool *reached = index ? &coverage->parts.items[*index].reached : NULL;
    if (reached && !atomic_load_explicit(reached, memory_order_relaxed))
        atomic_store_explicit(reached, true, memory_order_relaxed);
}

static void reach_transition(Coverage *coverage, const Passage *passage)
{
    if (passage->transition)
        reach(coverage, passage->transition);
    for (const State *state = passage->to; state;) {
        reach(coverage, state);
        state = state->parent == NO_STATE ? NULL : &passage->machine->states[state->parent];
    }
}

static bool reach_tick(void *coverage, Run *run, Error *error)
{
    (void)error;
    const Journal *journal = world_journal(run->world);
    for (uint32_t i = 0; i < journal->records.count; i++) {
        const Record *record = &journal->records.items[i];
        if (record->kind == RECORD_BRAIN && record->brain.kind == BRAIN_ENTER)
            reach(coverage, record->brain.node);
        else if (record->kind == RECORD_BRAIN && record->brain.kind == BRAIN_TRANSITION)
            reach_transition(coverage, record->brain.passage);
    }
    return true;
}

bool coverage_attach(Run *run, Coverage *coverage, Error *error)
{
    return run_attach(run, (Observer){reach_tick, coverage}, error);
}

static const struct {
    const char *name, *plural, *owner;
} part_kinds[PART_KIND_COUNT] = {
    [PART_NODE] = {"node", "nodes", "tree"},
    [PART_STATE] = {"state", "states", "machine"},
    [PART_TRANSITION] = {"transition", "transitions", "machine"},
};

static uint32_t count_parts(const Coverage *coverage, PartKind kind, bool only_reached)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < coverage->parts.count; i++) {
        const Part *part = &coverage->parts.items[i];
        count += part->kind == kind && (!only_reached || part->reached);
    }
    return count;
}

void coverage_describe(const Coverage *coverage, Buffer *out)
{
    const char *before = "\nReached";
    for (PartKind kind = 0; kind < PART_KIND_COUNT; kind++) {
        uint32_t count = count_parts(coverage, kind, false);
        if (count == 0)
            continue;
        buffer_printf(out, "%s %" PRIu32 " of %" PRIu32 " %s", before,
                      count_parts(coverage, kind, true), count, part_kinds[kind].plural);
        before = ",";
    }
    buffer_text(out,
                coverage->parts.count > 0 ? ".\n" : "\nThere is no tree or machine to reach.\n");
    const char *file = NULL;
    for (uint32_t i = 0; i < coverage->parts.count; i++) {
        const Part *part = &coverage->parts.items[i];
        if (part->reached)
            continue;
        if (part->file != file)
            buffer_printf(out, "Never reached in %s:\n", part->file);
        file = part->file;
        buffer_printf(out, "  %s %s: %s %s\n", part_kinds[part->kind].owner, part->owner,
                      part_kinds[part->kind].name, part->name);
    }
}

void coverage_write_field(const Coverage *coverage, Buffer *out)
{
    json_key(out, "coverage");
    json_open(out, '{');
    for (PartKind kind = 0; kind < PART_KIND_COUNT; kind++) {
        json_key(out, part_kinds[kind].plural);
        json_open(out, '{');
        json_number_field(out, "reached", count_parts(coverage, kind, true));
        json_number_field(out, "total", count_parts(coverage, kind, false));
        json_close(out, '}');
    }
    json_key(out, "unreached");
    json_open(out, '[');
    for (uint32_t i = 0; i < coverage->parts.count; i++) {
        const Part *part = &coverage->parts.items[i];
        if (part->reached)
            continue;
        json_open(out, '{');
        json_text_field(out, "file", part->file);
        json_text_field(out, "kind", part_kinds[part->kind].name);
        json_text_field(out, part_kinds[part->kind].owner, part->owner);
        json_text_field(out, "name", part->name);
        json_close(out, '}');
    }
    json_close(out, ']');
    json_close(out, '}');
}

void coverage_free(Coverage *coverage)
{
    free(coverage->parts.items);
    table_free(&coverage->by_address);
    table_free(&coverage->by_identity);
    arena_free(&coverage->names);
}
