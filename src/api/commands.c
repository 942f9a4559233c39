// Commands that a host gives by typed calls. Each is built as the loader would build it from its
// recorded form, and waits in the run's queue for the next step.
#include <string.h>

#include "api/api.h"
#include "base/suggest.h"
#include "base/utf8.h"
#include "scenario/journal_json.h"
#include "scenario/load/names.h"
#include "scenario/placements.h"
#include "json/fields.h"

// In a store of its own, since a fork may share it with another thread. NULL when memory runs out.
static Command *command_new(CommandKind kind)
{
    CommandStore *store = command_store_new();
    Command *command = store ? ARENA_NEW(&store->arena, Command, 1) : NULL;
    if (command)
        *command = (Command){kind, store};
    else
        command_store_release(store);
    return command;
}

// Queues it if it was `built`, and lets go of it. `command` may be NULL if it was not.
static bool conclude(FrayWorld *world, const Command *command, bool built, Error *cause,
                     FrayError *error)
{
    bool queued = built && run_queue(&world->run, &command, 1, cause);
    if (command)
        command_store_release(command->store);
    return queued || api_fail(error, cause);
}

typedef struct {
    size_t count;
    const FrayAgent *agents;
    const FrayVector *positions, *velocities;
    const double *headings;
} Poses;

static bool read_pose(const Model *model, const Poses *poses, size_t i, Placement *placement,
                      Error *error)
{
    Vec3 at = vector_import(poses->positions[i]);
    Vec3 velocity = poses->velocities ? vector_import(poses->velocities[i]) : (Vec3){0};
    double heading = poses->headings ? poses->headings[i] : UNSET;
    if (poses->agents[i] < MAX_SLOTS || poses->agents[i] / MAX_SLOTS > UINT32_MAX)
        return error_set(error, ERROR_INPUT, "agents[%zu] is no agent", i);
    if (!point_is_in_bounds(at))
        return refuse_point(error) || error_prefix(error, "positions[%zu]", i);
    if (!(vec3_dot(velocity, velocity) <= MAX_SPEED * MAX_SPEED))
        return error_set(error, ERROR_INPUT,
                         "velocities[%zu]: a speed is a number, of at most %.0f", i, MAX_SPEED);
    if (poses->headings && !isfinite(heading))
        return error_set(error, ERROR_INPUT, "headings[%zu] is not finite", i);
    *placement = placement_of(model, (double)(int64_t)poses->agents[i], at, velocity, heading);
    return true;
}

static bool build_place(const Model *model, const Poses *poses, Command *command, Error *error)
{
    if (!poses->agents || !poses->positions)
        return error_set(error, ERROR_INPUT, "`%s` is NULL",
                         poses->agents ? "positions" : "agents");
    if (poses->count > MAX_AGENTS)
        return error_set(error, ERROR_INPUT, "one call places at most %d agents", MAX_AGENTS);
    Placement *items = command ? ARENA_NEW(&command->store->arena, Placement, poses->count) : NULL;
    if (!items)
        return error_memory(error);
    for (size_t i = 0; i < poses->count; i++) {
        if (!read_pose(model, poses, i, &items[i], error))
            return false;
    }
    command->place.items = items;
    command->place.count = (uint32_t)poses->count;
    return true;
}

bool fray_world_place(FrayWorld *world, size_t count, const FrayAgent *agents,
                      const FrayVector *positions, const double *headings,
                      const FrayVector *velocities, FrayError *error)
{
    if (count == 0)
        return true;
    Error cause;
    const Poses poses = {count, agents, positions, velocities, headings};
    Command *command = command_new(COMMAND_PLACE);
    bool built = check_whole(world, &cause) &&
                 build_place(&world->run.scenario->model, &poses, command, &cause);
    return conclude(world, command, built, &cause, error);
}

static const Variable *find_variable(const AgentType *type, const char *name, Error *error)
{
    const Variable *variable = name ? variable_named(type, name) : NULL;
    if (variable)
        return variable;
    Suggestion suggestion = {.wanted = name ? name : ""};
    for (uint32_t i = 0; i < type->variable_count; i++)
        suggestion_offer(&suggestion, type->variables[i].name);
    error_set(error, ERROR_INPUT, "type '%s' has no key or stat '%s'%s", type->name,
              suggestion.wanted, suggestion_text(&suggestion));
    return NULL;
}

// A text, or the name of an agent, is held by its id, which the command must be able to spell.
static bool assign_text(Command *command, const char *text, Buffer *json, Error *error)
{
    if (!text)
        return error_set(error, ERROR_INPUT, "the text is NULL");
    for (size_t at = 0, length = strlen(text), size; at < length; at += size) {
        size = utf8_size(text + at, length - at);
        if (size == 0)
            return error_set(error, ERROR_INPUT, "the text is not UTF-8 at byte %zu", at);
    }
    TextId id = text_id(text);
    command->set.value.scalar = (double)id;
    command->texts = arena_copy(&command->store->arena, &id, 1, sizeof id);
    command->text_count = 1;
    json_text(json, text);
    return (command->texts || error_memory(error)) &&
           texts_add(&command->store->texts, text, error);
}

// Sets the command's value, and writes it.
static bool assign(const World *world, Command *command, FrayValue given, Buffer *json,
                   Error *error)
{
    const Variable *variable = command->set.variable;
    Value *value = &command->set.value;
    const Range range = variable_range(command->type, variable);
    char name[AGENT_NAME_SIZE];
    Slot slot;
    *value = (Value){.point = UNSET_POINT};
    if (given.type != FRAY_UNSET && given.type != (FrayType)variable->type)
        return error_set(error, ERROR_INPUT, "its type is %s", type_name(variable->type));
    switch (given.type) {
    case FRAY_UNSET:
        if (variable - command->type->variables < COMMON_CELLS)
            return error_set(error, ERROR_INPUT, "it needs a number, and cannot be cleared");
        break;
    case FRAY_BOOL:
        value->scalar = given.number != 0;
        break;
    case FRAY_NUMBER:
        if (!isfinite(given.number))
            return error_set(error, ERROR_INPUT, "the number is not finite");
        if (!range_check(&range, given.number, error))
            return false;
        value->scalar = given.number + 0.0; // as -0 is written
        break;
    case FRAY_POINT:
        value->point = (Vec3){given.x + 0.0, given.y + 0.0, given.z + 0.0};
        if (!point_is_in_bounds(value->point))
            return refuse_point(error);
        break;
    case FRAY_TEXT:
        return assign_text(command, given.text, json, error);
    case FRAY_AGENT:
        return find_present(world, given.agent, &slot, error) &&
               assign_text(command, world_agent_name(world, slot, name), json, error);
    }
    json_value(json, world, variable->type, *value);
    return true;
}

static bool build_set(FrayWorld *world, FrayAgent agent, const char *key, FrayValue value,
                      Command *command, Error *error)
{
    Slot slot;
    char name[AGENT_NAME_SIZE];
    if (!find_present(world->run.world, agent, &slot, error))
        return false;
    world_agent_name(world->run.world, slot, name);
    command->type = world_agent(world->run.world, slot).type;
    command->set.variable = find_variable(command->type, key, error);
    if (!command->set.variable)
        return false;
    Buffer *json = &world->scratch;
    buffer_clear(json);
    json_open(json, '{');
    json_text_field(json, "command", "set");
    json_text_field(json, "agent", name);
    json_text_field(json, "key", key);
    json_key(json, "value");
    if (!assign(world->run.world, command, value, json, error))
        return error_prefix(error, "'%s' of agent '%s'", key, name);
    json_close(json, '}');
    Arena *arena = &command->store->arena;
    command->agent = arena_text(arena, name, strlen(name));
    command->json = json->failed ? NULL : arena_text(arena, json->bytes, json->length);
    return (command->agent && command->json) || error_memory(error);
}

bool fray_world_set(FrayWorld *world, FrayAgent agent, const char *name, FrayValue value,
                    FrayError *error)
{
    Error cause;
    Command *command = command_new(COMMAND_SET);
    bool built =
        check_whole(world, &cause) &&
        (command ? build_set(world, agent, name, value, command, &cause) : error_memory(&cause));
    return conclude(world, command, built, &cause, error);
}
