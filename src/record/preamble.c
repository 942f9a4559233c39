#include "record/preamble.h"

#include "base/version.h"
#include "platform/database.h"
#include "scenario/journal_json.h"

typedef struct {
    Pending *pending;
    const AgentType *type;
    double count; // of nodes so far
} NodeRows;

void preamble_note(Pending *pending, const char *key, const char *value)
{
    PENDING_ADD(pending, TABLE_META, pending_text(pending, key), pending_text(pending, value), NAN,
                NAN);
}

static void note_number(Pending *pending, const char *key, double number)
{
    bool whole = floor(number) == number;
    PENDING_ADD(pending, TABLE_META, pending_text(pending, key), NAN, whole ? number : NAN, number);
}

// Frees `text`.
static void note_buffer(Pending *pending, const char *key, Buffer *text)
{
    pending->failed |= text->failed;
    preamble_note(pending, key, buffer_string(text));
    buffer_free(text);
}

// As in JSON: a number, or above 2^53 decimal text.
static void note_seed(Pending *pending, uint64_t seed)
{
    if (seed <= UINT64_C(1) << 53) {
        note_number(pending, "seed", (double)seed);
        return;
    }
    Buffer text = {0};
    buffer_printf(&text, "%llu", (unsigned long long)seed);
    note_buffer(pending, "seed", &text);
}

static void note_host_names(Pending *pending, const Scenario *scenario)
{
    Buffer text = {0};
    json_open(&text, '[');
    for (uint32_t i = 0; i < scenario->host_name_count; i++)
        json_text(&text, scenario->host_names[i]);
    json_close(&text, ']');
    note_buffer(pending, "host_names", &text);
}

static void outline_machine(NodeRows *outline, const Machine *machine, double parent);

static void outline_node(NodeRows *outline, const Node *node, double parent, const char *state)
{
    static const char *const kinds[] = {[NODE_SEQUENCE] = "sequence",
                                        [NODE_SELECTOR] = "selector",
                                        [NODE_PARALLEL] = "parallel",
                                        [NODE_SUBTREE] = "subtree",
                                        [NODE_MACHINE] = "machine"};
    Pending *pending = outline->pending;
    const char *kind = node->kind == NODE_ACTION ? node->action.type->name : kinds[node->kind];
    double id = ++outline->count;
    PENDING_ADD(pending, TABLE_NODES, id, pending_text(pending, outline->type->name),
                pending_text(pending, node->tree), pending_text(pending, node->name),
                pending_text(pending, kind), parent, pending_text(pending, state));
    for (uint32_t i = 0; i < node->child_count; i++)
        outline_node(outline, &node->children[i], id, state);
    if (node->kind == NODE_MACHINE)
        outline_machine(outline, node->machine, id);
}

static void outline_machine(NodeRows *outline, const Machine *machine, double parent)
{
    for (uint32_t i = 0; i < machine->state_count; i++) {
        const State *state = &machine->states[i];
        if (state->update)
            outline_node(outline, state->update, parent, state->name);
    }
}

static void outline_type(NodeRows *outline)
{
    const AgentType *type = outline->type;
    Pending *pending = outline->pending;
    double extent = 0;
    for (uint32_t i = 0; i < type->variable_count; i++) {
        const Variable *variable = &type->variables[i];
        if (variable->kind != VARIABLE_KEY)
            continue;
        PENDING_ADD(pending, TABLE_KEYS, pending_text(pending, type->name),
                    pending_text(pending, variable->name), extent,
                    pending_text(pending, type_name(variable->type)));
        extent += EPOCH_TICKS;
    }
    if (type->tree)
        outline_node(outline, type->tree, NAN, NULL);
    if (type->machine)
        outline_machine(outline, type->machine, NAN);
}

void preamble_add(Pending *pending, const Scenario *scenario, uint64_t seed)
{
    preamble_note(pending, "scenario", scenario->resolved);
    preamble_note(pending, "name", scenario->name ? scenario->name : "");
    preamble_note(pending, "version", TICKFRAY_VERSION);
    preamble_note(pending, "status", "incomplete");
    note_seed(pending, seed);
    note_number(pending, "tick_rate", scenario->model.tick_rate);
    note_number(pending, "rules", TICKFRAY_RULES);
    note_number(pending, "format", RECORDING_FORMAT);
    if (scenario->host_name_count > 0)
        note_host_names(pending, scenario);
    for (int topic = 0; topic < TOPIC_COUNT; topic++)
        PENDING_ADD(pending, TABLE_KINDS, topic, pending_text(pending, topics[topic].name));
    PENDING_ADD(pending, TABLE_AGENTS, 0, NAN, NAN, NAN, NAN, NAN, NAN); // the world itself
    NodeRows outline = {.pending = pending};
    for (uint32_t i = 0; i < scenario->model.type_count; i++) {
        outline.type = &scenario->model.types[i];
        outline_type(&outline);
    }
}
