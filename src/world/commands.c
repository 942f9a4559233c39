#include "world/commands.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "world/actions/actions.h"
#include "world/ground.h"
#include "world/placement.h"
#include "world/pose.h"
#include "world/roster.h"
#include "world/think.h"
#include "world/variables.h"
#include "world/walking.h"

// `slot` is that of the command's agent, if it is one that needs its agent to be here.
typedef struct {
    bool needs_agent;
    bool reshapes; // it can change whether a later command applies
    bool (*check)(const World *world, const Command *command, Slot slot, Error *error);
    void (*apply)(World *world, const Command *command, Slot slot);
} CommandRules;

static bool no_such_agent(const World *world, const char *name, Error *error)
{
    if (table_find(&world->slots_by_name, text_id(name)))
        return error_set(error, ERROR_INPUT, "agent '%s' has despawned", name);
    return error_set(error, ERROR_INPUT, "there is no agent '%s' at tick %u", name, world->tick);
}

static const char *spell(const World *world, const Command *command, TextId id)
{
    const char *text = world_text(world, id);
    if (!text && command->store)
        text = texts_find(&command->store->texts, id);
    return text ? text : "";
}

static bool check_assignment(const World *world, const Command *command,
                             const Assignment *assignment, Error *error)
{
    if (!value_is_set(assignment->value) || value_is_set(assigned_value(world, assignment)))
        return true;
    return no_such_agent(world, spell(world, command, (TextId)assignment->value.scalar), error);
}

static bool check_type(const World *world, const Command *command, Slot slot, Error *error)
{
    const AgentType *type = agent_in(world, slot)->type;
    return type == command->type ||
           error_set(error, ERROR_INPUT, "agent '%s' is of type '%s', not '%s'", command->agent,
                     type->name, command->type->name);
}

static bool check_footing(const World *world, const AgentType *type, Vec3 at, Error *error)
{
    Vec2 point = vec3_flat(snap_point(at));
    if (type->body != BODY_WALKER || ground_walkable(world, point))
        return true;
    Cell cell = cell_under(world, point);
    return error_set(error, ERROR_INPUT,
                     "cell (%d, %d) is a wall or off the map, so a walker cannot stand there",
                     cell.x, cell.y);
}

static bool check_set(const World *world, const Command *command, Slot slot, Error *error)
{
    return check_type(world, command, slot, error) &&
           check_assignment(world, command, &command->set, error);
}

static void apply_set(World *world, const Command *command, Slot slot)
{
    variable_set(main_lane(world), slot, command->set.variable,
                 assigned_value(world, &command->set), "command");
}

static void apply_act(World *world, const Command *command, Slot slot)
{
    begin_order(world, slot, command);
}

static void apply_cancel(World *world, const Command *command, Slot slot)
{
    (void)command;
    cancel_order(world, slot, "cancelled");
}

static bool check_names(const World *world, const Command *command, Error *error)
{
    for (uint32_t i = 1; i <= command->spawn.count; i++) {
        char name[AGENT_NAME_SIZE];
        snprintf(name, sizeof name, command->spawn.numbered ? "%s_%u" : "%s", command->agent, i);
        if (table_find(&world->slots_by_name, text_id(name)))
            return error_set(error, ERROR_INPUT,
                             "the name '%s' has been used in this run; choose another", name);
    }
    return true;
}

static bool check_spawn(const World *world, const Command *command, Slot slot, Error *error)
{
    (void)slot;
    const Spawn *spawn = &command->spawn;
    if (spawn->count > MAX_AGENTS - world->present)
        return error_set(error, ERROR_INPUT, "a world holds at most %d agents", MAX_AGENTS);
    if (spawn->at_random && (!world->grid || grid_walkable_count(world->grid) == 0))
        return error_set(error, ERROR_INPUT, "there is no walkable cell to choose at random");
    for (uint32_t i = 0; i < spawn->override_count; i++) {
        if (!check_assignment(world, command, &spawn->overrides[i], error))
            return false;
    }
    return (spawn->at_random || check_footing(world, command->type, spawn->at, error)) &&
           check_names(world, command, error);
}

static void keep_text(World *world, const char *text)
{
    Error error;
    if (!world_text(world, text_id(text)) && !texts_add(&world->texts, text, &error))
        lane_fail(main_lane(world));
}

typedef ARRAY(Slot) Slots;

static void add_agents(World *world, const Command *command, Slots *added)
{
    const Spawn *spawn = &command->spawn;
    keep_text(world, command->agent);
    Arrival arrival = {
        .type = command->type,
        .name = {.stem = text_id(command->agent), .mark = spawn->numbered ? '_' : '\0'},
        .team = spawn->team ? spawn->team : command->type->team,
        .at_random = spawn->at_random,
        .at = spawn->at,
        .heading = spawn->heading,
    };
    for (uint32_t i = 1; i <= spawn->count; i++) {
        arrival.name.number = spawn->numbered ? i : 0;
        Slot slot = roster_add(world, &arrival);
        if (slot == NO_SLOT)
            return;
        LANE_PUSH(main_lane(world), added, slot);
    }
}

// All are added before any is equipped, so that their keys can name each other.
static void spawn_together(World *world, const Command *const *commands, uint32_t count)
{
    Slots added = {0};
    for (uint32_t i = 0; i < count; i++)
        add_agents(world, commands[i], &added);
    uint32_t next = 0;
    for (uint32_t i = 0; i < count; i++) {
        const Spawn *spawn = &commands[i]->spawn;
        for (uint32_t j = 0; j < spawn->count && next < added.count; j++)
            roster_equip(world, added.items[next++], spawn->overrides, spawn->override_count);
    }
    free(added.items);
}

static void apply_spawn(World *world, const Command *command, Slot slot)
{
    (void)slot;
    spawn_together(world, &command, 1);
}

static void apply_despawn(World *world, const Command *command, Slot slot)
{
    (void)command;
    roster_despawn(world, slot);
}

static bool check_teleport(const World *world, const Command *command, Slot slot, Error *error)
{
    return check_footing(world, agent_in(world, slot)->type, command->teleport, error);
}

static void apply_teleport(World *world, const Command *command, Slot slot)
{
    pose_place(world, slot, command->teleport);
    note_place_taken(world, position_in(world, slot));
    if (agent_in(world, slot)->type->body == BODY_WALKER)
        walker_lose_path(world, slot);
}

static void apply_damage(World *world, const Command *command, Slot slot)
{
    if (agent_in(world, slot)->alive)
        roster_wound(world, slot, NO_SLOT, command->damage, "command");
}

static bool check_edit(const World *world, const Command *command, Slot slot, Error *error)
{
    (void)slot;
    if (!world->grid)
        return error_set(error, ERROR_INPUT,
                         "the scenario has no map to change; give it a \"map\"");
    return grid_check_stamp(world->grid, &command->patch, command->kind == COMMAND_ADD_STAGE,
                            error);
}

static void apply_edit(World *world, const Command *command, Slot slot)
{
    (void)slot;
    Error error;
    if (!grid_stamp(&world->grid, &command->patch, command->kind == COMMAND_ADD_STAGE, &error)) {
        lane_fail(main_lane(world));
        return;
    }
    lane_record(main_lane(world), RECORD_MAP, NO_SLOT)->patch = &command->patch;
    placement_end(world);
    walkers_meet_edit(world, &command->patch);
}

static bool check_finish_task(const World *world, const Command *command, Slot slot, Error *error)
{
    return find_task(world, slot, command->finish_task.task) ||
           error_set(error, ERROR_INPUT, "agent '%s' is not waiting for a task '%s'",
                     command->agent, spell(world, command, command->finish_task.task));
}

static void apply_finish_task(World *world, const Command *command, Slot slot)
{
    *find_task(world, slot, command->finish_task.task) = command->finish_task.result;
    rouse(world, slot);
}

static const CommandRules command_rules[] = {
    [COMMAND_SET] = {true, false, check_set, apply_set},
    [COMMAND_ACT] = {true, false, check_type, apply_act},
    [COMMAND_CANCEL] = {true, false, NULL, apply_cancel},
    [COMMAND_SPAWN] = {false, true, check_spawn, apply_spawn},
    [COMMAND_DESPAWN] = {true, true, NULL, apply_despawn},
    [COMMAND_TELEPORT] = {true, false, check_teleport, apply_teleport},
    [COMMAND_DAMAGE] = {true, true, NULL, apply_damage},
    [COMMAND_SET_CELLS] = {false, true, check_edit, apply_edit},
    [COMMAND_ADD_STAGE] = {false, true, check_edit, apply_edit},
    [COMMAND_FINISH_TASK] = {true, false, check_finish_task, apply_finish_task},
};

static bool check_command(const World *world, const Command *command, Slot *slot, Error *error)
{
    const CommandRules *rules = &command_rules[command->kind];
    *slot = rules->needs_agent ? world_find_agent(world, command->agent) : NO_SLOT;
    if (rules->needs_agent && *slot == NO_SLOT)
        return no_such_agent(world, command->agent, error);
    return !rules->check || rules->check(world, command, *slot, error);
}

static bool try_command(World *world, const Command *command, Error *error)
{
    Slot slot;
    if (!check_command(world, command, &slot, error))
        return false;
    for (uint32_t i = 0; i < command->text_count; i++)
        keep_text(world, spell(world, command, command->texts[i]));
    command_rules[command->kind].apply(world, command, slot);
    settle_fates(world);
    return true;
}

static void apply_command(World *world, const Command *command, CommandSource source)
{
    Lane *lane = main_lane(world);
    if (lane->journal.failed)
        return;
    command_store_retain(command->store);
    hold_store(world, command->store);
    lane_record(lane, RECORD_COMMAND, NO_SLOT)->command = (AppliedCommand){command, source};
    Error error;
    if (try_command(world, command, &error))
        return;
    Event refusal = event_with(EVENT_REFUSED, NO_SLOT);
    refusal.text = lane_keep(lane, error.message, strlen(error.message) + 1);
    lane_event(lane, NO_SLOT, refusal);
}

void spawn_cast(World *world)
{
    spawn_together(world, world->model->agents, world->model->agent_count);
    settle_fates(world);
}

// Every condition is judged on the world as the tick begins, before any command.
static void judge_triggers(World *world)
{
    Actor nobody;
    actor_begin(&nobody, main_lane(world), NO_SLOT);
    for (uint32_t i = 0; i < world->model->trigger_count; i++) {
        if (world->triggered.items[i] == TICK_NEVER &&
            expr_holds(world->model->triggers[i].when, &nobody.mind.scope))
            world->triggered.items[i] = world->tick;
    }
}

void apply_commands(World *world, const Command *const *commands, uint32_t count)
{
    const Model *model = world->model;
    if (model->trigger_count > 0 && world->tick > 0)
        judge_triggers(world);
    while (world->timeline_next < model->timeline_count &&
           model->timeline[world->timeline_next].tick <= world->tick)
        apply_command(world, model->timeline[world->timeline_next++].command, SOURCE_TIMELINE);
    for (uint32_t i = 0; i < model->trigger_count; i++) {
        if (world->triggered.items[i] == world->tick)
            apply_command(world, model->triggers[i].command, SOURCE_TIMELINE);
    }
    for (uint32_t i = 0; i < count; i++)
        apply_command(world, commands[i], SOURCE_CLIENT);
    placement_end(world);
    forget_despawned(world);
}

// Whether a command can be judged only after those before it have been applied. A task is open to
// almost any of them, since a death or another act aborts it.
static bool are_entangled(const Command *const *commands, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++) {
        if (command_rules[commands[i - 1]->kind].reshapes ||
            commands[i]->kind == COMMAND_FINISH_TASK)
            return true;
    }
    return false;
}

static bool rehearse(const World *world, const Command *const *commands, uint32_t count,
                     uint32_t *refused, Error *error)
{
    World *copy = world_fork(world, error);
    if (!copy)
        return false;
    while (*refused < count && !main_lane(copy)->journal.failed &&
           try_command(copy, commands[*refused], error))
        ++*refused;
    bool applied = main_lane(copy)->journal.failed ? error_memory(error) : *refused == count;
    world_free(copy);
    return applied;
}

bool world_check_commands(const World *world, const Command *const *commands, uint32_t count,
                          uint32_t *refused, Error *error)
{
    *refused = 0;
    if (are_entangled(commands, count))
        return rehearse(world, commands, count, refused, error);
    Slot slot;
    while (*refused < count && check_command(world, commands[*refused], &slot, error))
        ++*refused;
    return *refused == count;
}
