// The commands phase, and the check that a list of commands would all apply.
//
// Whether a command applies can depend on those before it. So a check goes by a Prospect: the world
// as it stands, with the names, the head count and the map that the earlier commands would leave.
// That costs nothing for the agents that are not named. What it cannot foresee is the inside of an
// agent: whether a missile survives, or a task is still open. Only a list that turns on one of
// those, or has a command with `for`, is rehearsed on a copy of the world.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/sort.h"
#include "world/actions/actions.h"
#include "world/combat/effects.h"
#include "world/motion/bodies.h"
#include "world/motion/placed.h"
#include "world/motion/walking.h"
#include "world/phases.h"
#include "world/placement.h"
#include "world/roster.h"
#include "world/sense/ground.h"
#include "world/state/pose.h"
#include "world/state/variables.h"

#define DESPAWNED UINT32_MAX

typedef struct {
    const World *world;
    Grid *grid;
    uint32_t present;
    Table types;     // by name, for those who would come or go: a type's index, or DESPAWNED
    Table disturbed; // the names of those whose life or tasks may have ended
    bool unsure;     // a check has turned on one of them
} Prospect;

typedef struct {
    bool needs_agent; // it must be here; `apply` is then given its slot
    bool (*check)(Prospect *prospect, const Command *command, Error *error);
    // Changes the prospect as `apply` would the world. False when memory runs out.
    bool (*foresee)(Prospect *prospect, const Command *command);
    void (*apply)(World *world, const Command *command, Slot slot);
} CommandRules;

static Prospect prospect_of(const World *world)
{
    return (Prospect){world, world->grid, world->present};
}

static bool is_used(const Prospect *prospect, TextId name)
{
    return table_find(&prospect->types, name) || table_find(&prospect->world->slots_by_name, name);
}

// NULL unless an agent of that name would be here.
static const AgentType *type_named(Prospect *prospect, TextId name)
{
    const World *world = prospect->world;
    const uint32_t *foreseen = table_find(&prospect->types, name);
    if (foreseen)
        return *foreseen != DESPAWNED ? &world->model->types[*foreseen] : NULL;
    const uint32_t *slot = table_find(&world->slots_by_name, name);
    if (!slot || *slot == NO_SLOT)
        return NULL;
    // Only a missile despawns as it dies.
    prospect->unsure |=
        agent_in(world, *slot)->body == BODY_MISSILE && table_find(&prospect->disturbed, name);
    return type_in(world, *slot);
}

static bool check_here(Prospect *prospect, const char *name, Error *error)
{
    if (type_named(prospect, text_id(name)))
        return true;
    if (is_used(prospect, text_id(name)) && !strchr(name, MADE_NAME_MARK)) // those are forgotten
        return error_set(error, ERROR_INPUT, "agent '%s' has despawned", name);
    return error_set(error, ERROR_INPUT, "there is no agent '%s' at tick %u", name,
                     prospect->world->tick);
}

static bool foresee_disturbance(Prospect *prospect, const Command *command)
{
    return table_set(&prospect->disturbed, text_id(command->agent), true);
}

static const char *spell(const World *world, const Command *command, TextId id)
{
    const char *text = world_text(world, id);
    if (!text && command->store)
        text = texts_find(&command->store->texts, id);
    return text ? text : "";
}

static bool check_assignment(Prospect *prospect, const Command *command,
                             const Assignment *assignment, Error *error)
{
    return assignment->variable->type != TYPE_AGENT || !value_is_set(assignment->value) ||
           check_here(prospect, spell(prospect->world, command, (TextId)assignment->value.scalar),
                      error);
}

static bool check_type(Prospect *prospect, const Command *command, Error *error)
{
    const AgentType *type = type_named(prospect, text_id(command->agent));
    return type == command->type ||
           error_set(error, ERROR_INPUT, "agent '%s' is of type '%s', not '%s'", command->agent,
                     type->name, command->type->name);
}

static bool check_footing(const Prospect *prospect, const AgentType *type, Vec3 at, Error *error)
{
    Cell cell = cell_under(prospect->world, vec3_flat(snap_point(at)));
    const Grid *grid = prospect->grid;
    if (type->body != BODY_WALKER || !grid || type_may_stand(type, grid, cell))
        return true;
    uint8_t kind = grid_kind(grid, cell);
    return error_set(
        error, ERROR_INPUT, "cell (%d, %d) is %s, so a walker cannot stand there", cell.x, cell.y,
        kind == TERRAIN_WALL ? "a wall or off the map" : grid->terrain->kinds[kind].name);
}

static bool check_set(Prospect *prospect, const Command *command, Error *error)
{
    return check_type(prospect, command, error) &&
           check_assignment(prospect, command, &command->set, error);
}

static bool foresee_set(Prospect *prospect, const Command *command)
{
    uint32_t cell = command->set.variable->cell;
    return (cell != CELL_HP && cell != CELL_MAX_HP) || foresee_disturbance(prospect, command);
}

static void apply_set(World *world, const Command *command, Slot slot)
{
    effect_land(world, &(Effect){NO_SLOT, slot, OPERATION_SET, .variable = command->set.variable,
                                 assigned_value(world, &command->set), "command"});
}

static void apply_act(World *world, const Command *command, Slot slot)
{
    begin_act(world, slot, command);
}

static void apply_cancel(World *world, const Command *command, Slot slot)
{
    (void)command;
    cancel_act(world, slot, "cancelled");
}

// Of the agents that a command spawns, from 1.
static const char *nth_name(const Command *command, uint32_t nth, char name[AGENT_NAME_SIZE])
{
    snprintf(name, AGENT_NAME_SIZE, command->spawn.numbered ? "%s_%u" : "%s", command->agent, nth);
    return name;
}

static bool check_names(const Prospect *prospect, const Command *command, Error *error)
{
    char name[AGENT_NAME_SIZE];
    for (uint32_t i = 1; i <= command->spawn.count; i++) {
        if (is_used(prospect, text_id(nth_name(command, i, name))))
            return error_set(error, ERROR_INPUT,
                             "the name '%s' has been used in this run; choose another", name);
    }
    return true;
}

static bool check_spawn(Prospect *prospect, const Command *command, Error *error)
{
    const Spawn *spawn = &command->spawn;
    if (spawn->count > MAX_AGENTS - prospect->present) {
        prospect->unsure |= prospect->disturbed.count > 0;
        return error_set(error, ERROR_INPUT, "a world holds at most %d agents", MAX_AGENTS);
    }
    if (spawn->at_random && (!prospect->grid || grid_walkable_count(prospect->grid) == 0))
        return error_set(error, ERROR_INPUT, "there is no walkable cell to choose at random");
    for (uint32_t i = 0; i < spawn->override_count; i++) {
        if (!check_assignment(prospect, command, &spawn->overrides[i], error))
            return false;
    }
    return (spawn->at_random || check_footing(prospect, command->type, spawn->at, error)) &&
           check_names(prospect, command, error);
}

static bool foresee_spawn(Prospect *prospect, const Command *command)
{
    char name[AGENT_NAME_SIZE];
    prospect->present += command->spawn.count;
    for (uint32_t i = 1; i <= command->spawn.count; i++) {
        if (!table_set(&prospect->types, text_id(nth_name(command, i, name)), command->type->index))
            return false;
    }
    return true;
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
        for (uint32_t j = 0;
             j < spawn->count && next < added.count && lane_goes_on(main_lane(world), 1); j++)
            roster_equip(world, added.items[next++], spawn->overrides, spawn->override_count);
    }
    free(added.items);
}

static void apply_spawn(World *world, const Command *command, Slot slot)
{
    (void)slot;
    spawn_together(world, &command, 1);
}

static bool foresee_despawn(Prospect *prospect, const Command *command)
{
    prospect->present--;
    return table_set(&prospect->types, text_id(command->agent), DESPAWNED);
}

static void apply_despawn(World *world, const Command *command, Slot slot)
{
    (void)command;
    roster_despawn(world, slot);
}

static bool check_teleport(Prospect *prospect, const Command *command, Error *error)
{
    if (type_named(prospect, text_id(command->agent))->hosted)
        return error_set(error, ERROR_INPUT, "agent '%s' is moved by its host; use 'place'",
                         command->agent);
    if (type_named(prospect, text_id(command->agent))->body == BODY_NONE)
        return error_set(error, ERROR_INPUT, "agent '%s' has no body to move", command->agent);
    return check_footing(prospect, type_named(prospect, text_id(command->agent)), command->teleport,
                         error);
}

static void apply_teleport(World *world, const Command *command, Slot slot)
{
    pose_place(world, slot, command->teleport);
    note_place_taken(world, position_in(world, slot));
    if (body_rules(world, slot)->displace)
        body_rules(world, slot)->displace(world, slot);
}

static bool check_place(Prospect *prospect, const Command *command, Error *error)
{
    if (!command->agent)
        return true;
    return check_here(prospect, command->agent, error) &&
           (type_named(prospect, text_id(command->agent))->body != BODY_NONE ||
            error_set(error, ERROR_INPUT, "agent '%s' has no body to place", command->agent));
}

static void apply_place(World *world, const Command *command, Slot slot)
{
    (void)slot;
    Placement named = command->place.items[0];
    if (command->agent)
        named.agent = handle_in(world, world_find_agent(world, command->agent));
    place_bodies(world, command->agent ? &named : command->place.items, command->place.count);
}

// Every stream starts as it would have in a run of that seed.
static void apply_reseed(World *world, const Command *command, Slot nobody)
{
    (void)nobody;
    world->seed = command->seed;
    world->random = random_stream(world->seed, 0);
    for (Slot slot = 0; slot < world->agents.count; slot++) {
        Agent *agent = agent_in(world, slot);
        if (agent->presence != PRESENCE_HERE)
            continue;
        TextId name = name_id(world, origin_in(world, slot)->name);
        agent->random = random_stream(world->seed, name);
        if (agent->target_row != NO_ROW)
            world->targets.items[agent->target_row].evasion = random_stream(world->seed, ~name);
    }
}

static void apply_damage(World *world, const Command *command, Slot slot)
{
    if (agent_in(world, slot)->alive)
        effect_land(world, &(Effect){NO_SLOT, slot, OPERATION_HARM, .value = {command->damage},
                                     .writer = "command"});
}

static bool check_edit(Prospect *prospect, const Command *command, Error *error)
{
    if (!prospect->grid)
        return error_set(error, ERROR_INPUT,
                         "the scenario has no map to change; give it a \"map\"");
    return grid_check_stamp(prospect->grid, &command->patch, command->kind == COMMAND_ADD_STAGE,
                            error);
}

static bool foresee_edit(Prospect *prospect, const Command *command)
{
    Error error;
    return grid_stamp(&prospect->grid, &command->patch, command->kind == COMMAND_ADD_STAGE, &error);
}

static void apply_edit(World *world, const Command *command, Slot slot)
{
    (void)slot;
    edit_map(world, &command->patch, command->kind == COMMAND_ADD_STAGE);
}

static bool check_finish_task(Prospect *prospect, const Command *command, Error *error)
{
    const World *world = prospect->world;
    Slot slot = world_find_agent(world, command->agent); // there is none for one yet to spawn
    prospect->unsure |= table_find(&prospect->disturbed, text_id(command->agent)) != NULL;
    return (slot != NO_SLOT && find_task(world, slot, command->finish_task.task)) ||
           error_set(error, ERROR_INPUT, "agent '%s' is not waiting for a task '%s'",
                     command->agent, spell(world, command, command->finish_task.task));
}

static void apply_finish_task(World *world, const Command *command, Slot slot)
{
    *find_task(world, slot, command->finish_task.task) = command->finish_task.result;
    rouse(world, slot);
}

// What its commands come to depends on a mask that earlier ones may turn.
static bool foresee_choose(Prospect *prospect, const Command *command)
{
    const LearnerAction *choice = command->choose.choice;
    prospect->unsure |= choice && choice->command_count > 0;
    return foresee_disturbance(prospect, command);
}

// The learner saw its mask as the last tick ended, so this is judged by that tick's clock.
static bool is_masked(World *world, const LearnerAction *choice, Slot slot)
{
    if (!choice->when)
        return false;
    Tick now = world->tick;
    world->tick -= now > 0;
    bool holds = world_evaluate(world, choice->when, slot, NULL).scalar > 0;
    world->tick = now;
    return !holds;
}

static void apply_or_refuse(World *world, const Command *command);

static void take_choice(World *world, const LearnerAction *choice, Slot slot)
{
    const Agent *agent = agent_in(world, slot);
    bool running =
        agent->act_row != NO_ROW && world->act_commands.items[agent->act_row] == choice->act;
    if (choice->act && agent->alive && !running)
        begin_act(world, slot, choice->act);
    for (uint32_t i = 0; i < choice->command_count; i++)
        apply_or_refuse(world, choice->commands[i]);
}

static void apply_choose(World *world, const Command *command, Slot slot)
{
    const LearnerAction *choice = command->choose.choice;
    bool masked = choice && is_masked(world, choice, slot);
    if (agent_in(world, slot)->target_row != NO_ROW) {
        DamageCount *count = &world->damage.items[agent_in(world, slot)->target_row];
        count->total = count->tick == world->tick ? count->in_tick : (Damage){0};
    }
    for (uint32_t i = 0; i < command->choose.control_count; i++)
        apply_set(world, &(Command){.set = command->choose.controls[i]}, slot);
    if (masked) {
        Event event = event_with(EVENT_MASKED, NO_SLOT);
        event.text = choice->name;
        lane_event(main_lane(world), slot, event);
    } else if (choice) {
        take_choice(world, choice, slot);
    }
}

static const CommandRules command_rules[] = {
    [COMMAND_SET] = {true, check_set, foresee_set, apply_set},
    [COMMAND_ACT] = {true, check_type, foresee_disturbance, apply_act},
    [COMMAND_CANCEL] = {true, NULL, foresee_disturbance, apply_cancel},
    [COMMAND_SPAWN] = {false, check_spawn, foresee_spawn, apply_spawn},
    [COMMAND_DESPAWN] = {true, NULL, foresee_despawn, apply_despawn},
    [COMMAND_TELEPORT] = {true, check_teleport, NULL, apply_teleport},
    [COMMAND_PLACE] = {false, check_place, NULL, apply_place},
    [COMMAND_RESEED] = {false, NULL, NULL, apply_reseed},
    [COMMAND_DAMAGE] = {true, NULL, foresee_disturbance, apply_damage},
    [COMMAND_SET_CELLS] = {false, check_edit, foresee_edit, apply_edit},
    [COMMAND_ADD_STAGE] = {false, check_edit, foresee_edit, apply_edit},
    [COMMAND_FINISH_TASK] = {true, check_finish_task, foresee_disturbance, apply_finish_task},
    [COMMAND_CHOOSE] = {true, check_type, foresee_choose, apply_choose},
};

static bool check_command(Prospect *prospect, const Command *command, Error *error)
{
    const CommandRules *rules = &command_rules[command->kind];
    return (!rules->needs_agent || check_here(prospect, command->agent, error)) &&
           (!rules->check || rules->check(prospect, command, error));
}

static void carry_out(World *world, const Command *command, Slot slot)
{
    for (uint32_t i = 0; i < command->text_count; i++)
        keep_text(world, spell(world, command, command->texts[i]));
    command_rules[command->kind].apply(world, command, slot);
    settle_fates(world);
}

// A command with `for` goes to each in the order of spawning, and passes over those to whom it
// does not apply. It is refused only if that is all of them.
static bool try_for_each(World *world, const Command *whole, Error *error)
{
    Lane *lane = main_lane(world);
    ARRAY(uint64_t) handles = {0};
    for (Slot slot = 0; slot < world->agents.count; slot++) {
        if (agent_in(world, slot)->presence == PRESENCE_HERE &&
            whole->by_type[agent_in(world, slot)->type])
            LANE_PUSH(lane, &handles, (uint64_t)handle_in(world, slot));
    }
    if (!ARRAY_RESERVE(&handles, 2 * (size_t)handles.count + 1))
        lane_fail(lane);
    else
        sort_numbers(handles.items, handles.count); // a handle sorts as its serial does
    bool applied = handles.count == 0;
    for (uint32_t i = 0; i < handles.count && lane_goes_on(lane, 1); i++) {
        char name[AGENT_NAME_SIZE];
        Slot slot = slot_of_handle((double)handles.items[i]);
        const Command *command = whole->by_type[agent_in(world, slot)->type];
        Command named = *command;
        named.agent = world_agent_name(world, slot, name);
        Prospect now = prospect_of(world);
        if (check_command(&now, &named, error)) {
            carry_out(world, command, slot);
            applied = true;
        }
    }
    free(handles.items);
    return applied || lane->journal.failed;
}

static bool try_command(World *world, const Command *command, Error *error)
{
    if (command->by_type)
        return try_for_each(world, command, error);
    Prospect now = prospect_of(world);
    if (!check_command(&now, command, error))
        return false;
    carry_out(world, command,
              command_rules[command->kind].needs_agent ? world_find_agent(world, command->agent)
                                                       : NO_SLOT);
    return true;
}

static void apply_or_refuse(World *world, const Command *command)
{
    Lane *lane = main_lane(world);
    Error error;
    if (lane->journal.failed || try_command(world, command, &error))
        return;
    Event refusal = event_with(EVENT_REFUSED, NO_SLOT);
    refusal.text = lane_keep(lane, error.message, strlen(error.message) + 1);
    lane_event(lane, NO_SLOT, refusal);
}

static void apply_command(World *world, const Command *command, CommandSource source)
{
    Lane *lane = main_lane(world);
    if (!lane_goes_on(lane, 1))
        return;
    command_store_retain(command->store);
    hold_store(world, command->store);
    lane_record(lane, RECORD_COMMAND, NO_SLOT)->command = (AppliedCommand){command, source};
    apply_or_refuse(world, command);
}

void spawn_first_agents(World *world)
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

static bool rehearse(const World *world, const Command *const *commands, uint32_t count,
                     uint32_t *refused, Error *error)
{
    *refused = 0;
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

static bool foresee(Prospect *prospect, const Command *const *commands, uint32_t count,
                    uint32_t *refused, Error *error)
{
    for (*refused = 0; *refused < count; ++*refused) {
        const Command *command = commands[*refused];
        const CommandRules *rules = &command_rules[command->kind];
        prospect->unsure |= command->by_type != NULL;
        if (command->by_type || !check_command(prospect, command, error))
            return false;
        if (*refused + 1 < count && rules->foresee && !rules->foresee(prospect, command))
            return error_memory(error);
    }
    return true;
}

bool world_check_commands(const World *world, const Command *const *commands, uint32_t count,
                          uint32_t *refused, Error *error)
{
    Prospect prospect = prospect_of(world);
    grid_retain(prospect.grid); // so that an edit makes a copy
    bool applies = foresee(&prospect, commands, count, refused, error);
    grid_release(prospect.grid);
    table_free(&prospect.types);
    table_free(&prospect.disturbed);
    return prospect.unsure ? rehearse(world, commands, count, refused, error) : applies;
}
