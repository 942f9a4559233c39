#include "scenario/load/command.h"

#include <stdlib.h>
#include <string.h>

#include "scenario/load/brains.h"
#include "scenario/load/builder.h"
#include "scenario/load/environment.h"
#include "scenario/load/map.h"
#include "scenario/load/names.h"
#include "scenario/load/rewrite.h"
#include "scenario/load/terrain.h"
#include "scenario/load/values.h"
#include "scenario/load/warnings.h"
#include "scenario/placements.h"
#include "json/write.h"

static const Range range_size = {1, GRID_MAX_SIDE, .whole = true};

// Its name is NULL after a fault, and is the document's.
static NameEntry read_newcomers(Loader *loader, const Object *object)
{
    const JsonValue *type = object_get(object, "type"), *name = json_get(object->json, "name");
    NameEntry entry = {.numbered = json_get(object->json, "count"),
                       .line = json_at(object->json).line};
    entry.type = type ? read_spawned_type(loader, type) : NULL;
    entry.name = name ? object_name(loader, object, "name") : entry.type ? type->valuestring : NULL;
    entry.count = (uint32_t)object_number(loader, object, "count");
    const char *team = json_get_text(object->json, "team");
    entry.team = team ? text_id(team) : entry.type ? entry.type->team : 0;
    if (name && entry.name)
        check_no_mark(loader, name, entry.name);
    return entry;
}

void declare_agents(Loader *loader, const JsonValue *json, const Shape *shape)
{
    const char *command = shape->tag ? json_get_text(json, shape->tag) : "spawn";
    Object object;
    if (!command || strcmp(command, "spawn") != 0 || !object_open(loader, json, shape, &object))
        return;
    NameEntry entry = read_newcomers(loader, &object);
    entry.name = loader_keep(loader, entry.name);
    if (!entry.name)
        return;
    if (shape == &shape_timeline_entry)
        entry.tick = (Tick)object_number(loader, &object, "tick");
    const NameEntry *clash = agent_names_clash(loader->agents, &entry);
    if (clash) {
        const JsonValue *name = json_get(json, "name");
        loader_fault(loader, name ? name : json,
                     "the name '%s%s' is used twice; line %u has it too",
                     entry.numbered ? clash->name : entry.name,
                     entry.numbered && clash->numbered ? "_1" : "", clash->line);
    } else if (!agent_names_add(loader->agents, &entry)) {
        loader_out_of_memory(loader);
    }
}

static bool read_assignment(Loader *loader, const Variable *variable, const JsonValue *json,
                            Assignment *assignment)
{
    if (!variable || !read_literal(loader, json, variable->type, &assignment->value))
        return false;
    assignment->variable = variable;
    const AgentType *type = loader->context.type;
    ptrdiff_t index = variable - type->variables;
    if (index >= builtin_count(type->body))
        return true;
    if (value_is_set(assignment->value)) {
        Range range = variable_range(type, variable);
        return check_range(loader, json, &range, &assignment->value.scalar);
    }
    return index >= COMMON_CELLS ||
           loader_fault(loader, json, "'%s' needs a number, and cannot be cleared", variable->name);
}

static void read_overrides(Loader *loader, const Object *object, Spawn *spawn)
{
    const JsonValue *stats = object_get(object, "stats"), *keys = object_get(object, "blackboard");
    Assignment *overrides =
        LOADER_NEW(loader, Assignment, (size_t)json_count(stats) + json_count(keys));
    const JsonValue *lists[] = {stats, keys};
    spawn->overrides = overrides;
    for (size_t i = 0; overrides && i < COUNT_OF(lists); i++) {
        JSON_EACH (json, lists[i]) {
            unsigned kinds = lists[i] == stats ? KINDS_STAT : KINDS_KEY;
            const Variable *variable = read_variable(loader, json, json->string, kinds);
            spawn->override_count +=
                read_assignment(loader, variable, json, &overrides[spawn->override_count]);
        }
    }
}

static bool check_has_map(Loader *loader, const JsonValue *json, const char *what)
{
    if (loader->scenario->model.grid || (loader->builder && loader->builder->map_failed))
        return true;
    return loader_fault(loader, json, "%s needs a \"map\", and the scenario has none", what);
}

static void read_spawn(Loader *loader, const Object *object, Command *command)
{
    NameEntry entry = read_newcomers(loader, object);
    Spawn *spawn = &command->spawn;
    command->agent = loader_keep(loader, entry.name);
    command->type = loader->context.type = entry.type;
    spawn->numbered = entry.numbered;
    spawn->count = entry.count;
    spawn->heading = object_number(loader, object, "heading");
    spawn->team = loader_intern(loader, object_name(loader, object, "team"));
    if (spawn->team && loader->builder)
        loader_remember(loader, &loader->builder->teams, spawn->team, 0);
    const JsonValue *at = object_get(object, "at");
    spawn->at_random = json_is(at, JSON_TEXT) && strcmp(at->valuestring, "random") == 0;
    if (spawn->at_random)
        check_has_map(loader, at, "\"random\"");
    else if (at)
        read_point(loader, at, &spawn->at);
    loader->context.outline = !is_resolvable(loader, entry.type);
    read_overrides(loader, object, spawn);
    if (entry.type && entry.name)
        warnings_note_spawn(loader, entry.type, text_id(entry.name), object_get(object, "stats"));
}

static void read_set(Loader *loader, const Object *object, Command *command)
{
    const JsonValue *key = object_get(object, "key"), *value = object_get(object, "value");
    const Variable *variable = key ? read_variable(loader, key, key->valuestring, KINDS_ANY) : NULL;
    if (value && read_assignment(loader, variable, value, &command->set) &&
        value_is_set(command->set.value))
        warnings_note_set(loader, variable);
}

static void read_act_command(Loader *loader, const Object *object, Command *command)
{
    const JsonValue *json = object_get(object, "action");
    const Node *node = json ? read_act(loader, json) : NULL;
    if (!node || loader->faults > 0)
        return;
    command->act = brain_build(node, NULL, loader->scenario->model.tick_rate, loader->arena);
    if (!command->act)
        loader_out_of_memory(loader);
}

static void read_teleport(Loader *loader, const Object *object, Command *command)
{
    if (object_get(object, "to"))
        read_point(loader, object_get(object, "to"), &command->teleport);
}

static void read_packed(Loader *loader, const Object *object, Command *command)
{
    const JsonValue *packed = object_get(object, "packed");
    for (const Field *field = object->variant->fields; strcmp(field->name, "packed") != 0; field++)
        object_which(loader, object, (const char *[]){"packed", field->name, NULL});
    uint32_t count = packed ? placements_count(packed->valuestring) : 0;
    Placement *items = count > 0 ? LOADER_NEW(loader, Placement, count) : NULL;
    if (packed && (count == 0 || (items && !placements_unpack(packed->valuestring, items))))
        loader_fault(loader, packed, "these are not placements as a recording has them");
    command->place.items = items;
    command->place.count = count;
}

static void read_place(Loader *loader, const Object *object, Command *command)
{
    if (json_get(object->json, "packed")) {
        read_packed(loader, object, command);
        return;
    }
    object_require(loader, object, "at");
    const JsonValue *given = object_get(object, "velocity");
    Vec3 at = {0}, velocity = {0};
    if (object_get(object, "at"))
        read_point(loader, object_get(object, "at"), &at);
    if (given && read_point(loader, given, &velocity) && vec3_length(velocity) > MAX_SPEED)
        loader_fault(loader, given, "a speed can be at most %.0f", MAX_SPEED);
    double heading =
        object_get(object, "heading") ? object_number(loader, object, "heading") : UNSET;
    Placement *placement = LOADER_NEW(loader, Placement, 1);
    if (placement)
        *placement = placement_of(&loader->scenario->model, UNSET, at, velocity, heading);
    command->place.items = placement;
    command->place.count = 1;
}

static void read_reseed(Loader *loader, const Object *object, Command *command)
{
    if (object_get(object, "seed"))
        read_seed(loader, object_get(object, "seed"), &command->seed);
}

static void read_damage(Loader *loader, const Object *object, Command *command)
{
    command->damage = object_number(loader, object, "amount");
}

static void read_corner(Loader *loader, const Object *object, Patch *patch)
{
    check_has_map(loader, object->json, object->variant->name);
    patch->terrain = loader->scenario->symbols->terrain;
    if (object_get(object, "at"))
        read_pair(loader, object_get(object, "at"), &range_cell, &patch->origin);
}

static void read_set_cells(Loader *loader, const Object *object, Command *command)
{
    Cell size = {1, 1};
    if (object_get(object, "size"))
        read_pair(loader, object_get(object, "size"), &range_size, &size);
    command->patch = (Patch){.width = size.x, .height = size.y};
    static const char *const ways[] = {"walkable", "terrain", NULL};
    uint32_t kind = TERRAIN_WALL;
    int way = object_which(loader, object, ways);
    const JsonValue *name = way == 1 ? object_get(object, "terrain") : NULL;
    if (name)
        read_terrain_kind(loader, name, name->valuestring, &kind);
    else if (object_bool(loader, object, "walkable"))
        kind = TERRAIN_FLOOR;
    command->patch.fill = (uint8_t)kind;
    read_corner(loader, object, &command->patch);
}

static void read_add_stage(Loader *loader, const Object *object, Command *command)
{
    Map map;
    if (read_cells(loader, object, loader->arena, &map))
        command->patch = map.cells;
    read_corner(loader, object, &command->patch);
}

static void read_finish_task(Loader *loader, const Object *object, Command *command)
{
    command->finish_task.task = loader_intern(loader, object_name(loader, object, "task"));
    command->finish_task.result = STATUS_SUCCESS + object_choice(loader, object, "result");
}

// NULL where the agent is all that there is to read.
static void (*const readers[])(Loader *, const Object *, Command *) = {
    [COMMAND_SET] = read_set,
    [COMMAND_ACT] = read_act_command,
    [COMMAND_SPAWN] = read_spawn,
    [COMMAND_TELEPORT] = read_teleport,
    [COMMAND_PLACE] = read_place,
    [COMMAND_RESEED] = read_reseed,
    [COMMAND_DAMAGE] = read_damage,
    [COMMAND_SET_CELLS] = read_set_cells,
    [COMMAND_ADD_STAGE] = read_add_stage,
    [COMMAND_FINISH_TASK] = read_finish_task,
    [COMMAND_CHOOSE] = read_choose,
};

static void read_addressee(Loader *loader, const Object *object, Command *command)
{
    const JsonValue *json = json_get(object->json, "agent");
    if (json) {
        command->type = read_agent(loader, json);
        command->agent = command->type ? loader_keep(loader, json->valuestring) : NULL;
    } else if (loader->default_agent) {
        find_agent(loader, loader->default_agent, &command->type);
        command->agent = loader_keep(loader, loader->default_agent);
    } else {
        object_require(loader, object, "agent");
    }
    loader->context.type = command->type;
    loader->context.agent = command->agent ? text_id(command->agent) : 0;
    loader->context.outline = !is_resolvable(loader, command->type);
}

static const char *write_command(Loader *loader, const Object *object, const Command *command)
{
    Buffer *out = &loader->written;
    buffer_clear(out);
    json_open(out, '{');
    json_text_field(out, "command", shape_command.variants[command->kind].name);
    const char *naming = command->kind == COMMAND_SPAWN ? "name" : "agent";
    if (command->agent && !json_get(object->json, naming))
        json_text_field(out, naming, command->agent);
    if (json_get(object->json, "for") && command->type)
        json_text_field(out, "for", command->type->name);
    JSON_EACH (member, object->json) {
        if (strcmp(member->string, "command") != 0 && strcmp(member->string, "for") != 0 &&
            !shape_field(&shape_timeline_entry, member->string))
            rewrite_write_member(loader, member, true, out);
    }
    json_close(out, '}');
    return loader_keep_buffer(loader, loader->arena, out);
}

static void keep_texts(Loader *loader, Command *command)
{
    uint32_t count = loader->command_texts.count;
    TextId *texts = LOADER_NEW(loader, TextId, count);
    if (texts && count > 0)
        memcpy(texts, loader->command_texts.items, count * sizeof *texts);
    command->texts = texts;
    command->text_count = count;
}

static const Command *read_for_type(Loader *loader, const Object *object, const Command *whole,
                                    const AgentType *type)
{
    Command *command = LOADER_NEW(loader, Command, 1);
    if (!command)
        return NULL;
    *command = (Command){whole->kind, whole->store, .type = type};
    loader->context = (Context){.literal = true, .type = type};
    loader->context.outline = !is_resolvable(loader, type);
    if (readers[command->kind])
        readers[command->kind](loader, object, command);
    keep_texts(loader, command);
    command->json = write_command(loader, object, command);
    return command;
}

// It is read once for each type that it may reach, until one is at fault.
static void read_for_each(Loader *loader, const Object *object, Command *command)
{
    static const char *const ways[] = {"agent", "for", NULL};
    const Model *model = &loader->scenario->model;
    const JsonValue *name = object_get(object, "for");
    uint32_t faults = loader->faults;
    object_which(loader, object, ways);
    command->type = name ? read_type(loader, name) : NULL;
    const Command **by_type = LOADER_NEW(loader, const Command *, model->type_count);
    for (uint32_t i = 0; by_type && i < model->type_count && loader->faults == faults; i++) {
        const AgentType *type = &model->types[i];
        if (type_is_kind_of(type, command->type) && !loader->scenario->symbols->abstract[i])
            by_type[i] = read_for_type(loader, object, command, type);
    }
    command->by_type = by_type;
}

const Command *read_command(Loader *loader, const Object *object)
{
    Command *command = LOADER_NEW(loader, Command, 1);
    if (!command)
        return NULL;
    command->kind =
        object->variant ? (CommandKind)(object->variant - shape_command.variants) : COMMAND_SPAWN;
    command->store = loader->store;
    uint32_t faults = loader->faults;
    Context outer = loader->context;
    loader->context = (Context){.literal = true};
    loader->command_texts.count = 0;
    if (shape_field(object->variant, "for") && json_get(object->json, "for")) {
        read_for_each(loader, object, command);
    } else {
        if (shape_field(object->variant, "agent") && !json_get(object->json, "packed"))
            read_addressee(loader, object, command);
        if (readers[command->kind])
            readers[command->kind](loader, object, command);
    }
    loader->context = outer;
    keep_texts(loader, command);
    command->json = write_command(loader, object, command);
    return loader->faults == faults ? command : NULL;
}

typedef struct {
    Scheduled entry;
    uint32_t position;
} Numbered;

static int compare_numbered(const void *first, const void *second)
{
    const Numbered *a = first, *b = second;
    if (a->entry.tick != b->entry.tick)
        return a->entry.tick < b->entry.tick ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

void sort_by_tick(Loader *loader, Scheduled *entries, uint32_t count)
{
    Numbered *numbered = SCRATCH_NEW(loader, Numbered, count);
    if (!numbered)
        return;
    for (uint32_t i = 0; i < count; i++)
        numbered[i] = (Numbered){entries[i], i};
    qsort(numbered, count, sizeof *numbered, compare_numbered);
    for (uint32_t i = 0; i < count; i++)
        entries[i] = numbered[i].entry;
}
