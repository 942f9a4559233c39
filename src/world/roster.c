#include "world/roster.h"

#include <string.h>

#include "base/number.h"
#include "world/flight.h"
#include "world/missiles.h"
#include "world/placement.h"
#include "world/pose.h"
#include "world/proximity.h"
#include "world/think.h"
#include "world/variables.h"
#include "world/walking.h"

static uint32_t add_to_count(World *world, Table *counts, TextId key, int change)
{
    const uint32_t *known = table_find(counts, key);
    uint32_t count = (known ? *known : 0) + (uint32_t)change;
    if (!table_set(counts, key, count))
        lane_fail(main_lane(world));
    return count;
}

Name made_name(World *world, const AgentType *type)
{
    return (Name){type->id, add_to_count(world, &world->made_names, type->id, 1), MADE_NAME_MARK};
}

void name_format(const World *world, Name name, char text[AGENT_NAME_SIZE])
{
    const char *stem = world_text(world, name.stem);
    size_t length = strlen(stem);
    memcpy(text, stem, length + 1);
    if (name.mark) {
        char digits[NUMBER_TEXT_SIZE];
        text[length] = name.mark;
        memcpy(text + length + 1, digits, number_format(name.number, digits) + 1);
    }
}

static TextId name_id(const World *world, Name name)
{
    char text[AGENT_NAME_SIZE];
    name_format(world, name, text);
    return text_id(text);
}

static void set_alive(World *world, Agent *agent, bool alive)
{
    if (agent->alive == alive)
        return;
    agent->alive = alive;
    if (agent->type->body == BODY_MISSILE)
        return;
    add_to_count(world, &world->living, agent->type->id, alive ? 1 : -1);
    if (agent->team != 0 && agent->team != agent->type->id)
        add_to_count(world, &world->living, agent->team, alive ? 1 : -1);
    if (alive)
        proximity_invalidate(world);
}

static Slot take_slot(World *world)
{
    if (world->free_slots.count > 0)
        return world->free_slots.items[--world->free_slots.count];
    Slot slot = world->agents.count;
    if (!ARRAY_RESERVE(&world->agents, slot + 1) || !ARRAY_RESERVE(&world->poses, slot + 1) ||
        !ARRAY_RESERVE(&world->bodies, slot + 1) || !ARRAY_RESERVE(&world->think_at, slot + 1))
        return NO_SLOT;
    world->agents.count = world->poses.count = world->bodies.count = world->think_at.count =
        slot + 1;
    return slot;
}

static uint32_t brain_offset(const Model *model, const AgentType *type)
{
    size_t bytes = type->weapon_count * sizeof(WeaponState) + model->host_state_size;
    return 2 * type->cell_count + (uint32_t)((bytes + sizeof(double) - 1) / sizeof(double));
}

// Whether there is a slot for one more, counting those kept for a name, and a serial.
static bool has_room(const World *world)
{
    return world->present < MAX_AGENTS && world->serials < UINT32_MAX &&
           (world->free_slots.count > 0 || world->agents.count < MAX_SLOTS);
}

static Slot occupy_slot(World *world, const Arrival *arrival)
{
    const AgentType *type = arrival->type;
    uint32_t offset = brain_offset(world->model, type);
    size_t size = offset * sizeof(double) + (type->brain ? brain_memory_size(type->brain) : 0);
    if (world->heap.words.count * sizeof(double) + size > MAX_AGENT_BYTES) {
        world->too_heavy = type;
        return NO_SLOT;
    }
    Block memory;
    Slot slot = heap_take(&world->heap, size, &memory) ? take_slot(world) : NO_SLOT;
    if (slot == NO_SLOT) {
        lane_fail(main_lane(world));
        return NO_SLOT;
    }
    TextId name = name_id(world, arrival->name);
    if (!table_set(&world->slots_by_name, name, slot))
        lane_fail(main_lane(world));
    world->present++;
    *agent_in(world, slot) = (Agent){
        .type = type,
        .handle = (double)++world->serials * MAX_SLOTS + slot,
        .random = random_stream(world->seed, name),
        .memory = memory,
        .brain_offset = offset,
        .presence = PRESENCE_HERE,
        .radius = type->cells[CELL_RADIUS],
        .team = arrival->team,
        .name = arrival->name,
        .last_attacker = UNSET,
        .evasion = random_stream(world->seed, ~name),
        .spawn_tick = world->tick,
        .hit_at = TICK_NEVER,
        .evaded_at = TICK_NEVER,
        .killer = NO_SLOT,
        .first_missile = NO_SLOT,
    };
    return slot;
}

Slot roster_add(World *world, const Arrival *arrival)
{
    world->overcrowded |= !has_room(world);
    if (world->overcrowded || world->too_heavy || main_lane(world)->journal.failed)
        return NO_SLOT;
    Slot slot = occupy_slot(world, arrival);
    if (slot == NO_SLOT)
        return NO_SLOT;
    Agent *agent = agent_in(world, slot);
    const AgentType *type = agent->type;
    for (uint32_t i = 0; i < type->cell_count; i++)
        agent_cells(world, agent)[i] = agent_public_cells(world, agent)[i] = type->cells[i];
    world->bodies.items[slot] = (BodyState){0};
    if (type->body == BODY_WALKER)
        walker_begin(world, slot);
    Vec3 at = arrival->at_random ? random_free_place(world, &agent->random) : arrival->at;
    Pose *pose = pose_in(world, slot);
    *pose = (Pose){.motion.position = snap_point(at),
                   .heading.angle = wrap_angle(fine_of(fmod(arrival->heading, 360)))};
    pose->steer_at = type->body == BODY_AIRCRAFT || type->body == BODY_MISSILE ? 0 : TICK_NEVER;
    note_place_taken(world, pose->motion.position);
    set_alive(world, agent, true);
    rouse(world, slot);
    lane_record(main_lane(world), RECORD_SPAWN, slot)->identity =
        (Identity){agent->name, type->id, agent->team};
    lane_record(main_lane(world), RECORD_MOTION, slot)->motion = pose->motion;
    lane_record(main_lane(world), RECORD_HEADING, slot)->heading = pose->heading;
    return slot;
}

Value assigned_value(const World *world, const Assignment *assignment)
{
    if (assignment->variable->type != TYPE_AGENT || !value_is_set(assignment->value))
        return assignment->value;
    const uint32_t *slot = table_find(&world->slots_by_name, (TextId)assignment->value.scalar);
    return (Value){.scalar = slot && *slot != NO_SLOT ? agent_in(world, *slot)->handle : UNSET};
}

static const Assignment *find_override(const Variable *variable, const Assignment *overrides,
                                       uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (overrides[i].variable->cell == variable->cell)
            return &overrides[i];
    }
    return NULL;
}

void roster_equip(World *world, Slot slot, const Assignment *overrides, uint32_t override_count)
{
    Actor actor;
    actor_begin(&actor, main_lane(world), slot);
    const AgentType *type = actor.agent->type;
    const double *cells = actor.mind.scope.cells;
    for (uint32_t i = 0; i < override_count; i++)
        actor_write(&actor, overrides[i].variable, assigned_value(world, &overrides[i]), "spawn");
    if (isnan(cells[CELL_HP]))
        actor_write(&actor, &type->variables[CELL_HP], (Value){cells[CELL_MAX_HP]}, "spawn");
    if (isnan(cells[CELL_MP]))
        actor_write(&actor, &type->variables[CELL_MP], (Value){cells[CELL_MAX_MP]}, "spawn");
    for (uint32_t i = 0; i < type->variable_count; i++) {
        const Expr *initial = type->initials[i];
        if (initial && !find_override(&type->variables[i], overrides, override_count))
            actor_write(&actor, &type->variables[i], expr_value(initial, &actor.mind.scope),
                        "spawn");
    }
    if (type->body == BODY_AIRCRAFT)
        aircraft_begin(world, slot);
    publish_changes(world);
}

// What death and despawning have in common.
static void retire(World *world, Slot slot, const char *reason)
{
    Agent *agent = agent_in(world, slot);
    set_alive(world, agent, false);
    cancel_order(world, slot, reason);
    if (agent->type->body == BODY_WALKER) {
        walker_stop(world, slot);
        walker_in(world, slot)->solid = false;
    }
    pose_halt(world, slot);
    missiles_lose_target(world, slot);
}

void roster_despawn(World *world, Slot slot)
{
    Agent *agent = agent_in(world, slot);
    if (agent->presence != PRESENCE_HERE)
        return;
    agent->presence = PRESENCE_LEAVING;
    stop_brain(world, slot, "despawned");
    retire(world, slot, "despawned");
    if (agent->type->body == BODY_MISSILE)
        missile_give_up(world, slot, "expired");
    TextId name = name_id(world, agent->name);
    if (agent->name.mark == MADE_NAME_MARK)
        table_remove(&world->slots_by_name, name);
    else if (!table_set(&world->slots_by_name, name, NO_SLOT))
        lane_fail(main_lane(world));
    world->present--;
    LANE_PUSH(main_lane(world), &world->leaving, slot);
    lane_record(main_lane(world), RECORD_DESPAWN, slot);
}

static void free_if_unheld(World *world, Slot slot)
{
    const Agent *agent = agent_in(world, slot);
    if (agent->presence == PRESENCE_NONE && agent->holds == 0)
        LANE_PUSH(main_lane(world), &world->free_slots, slot);
}

void roster_release(World *world)
{
    for (uint32_t i = 0; i < world->leaving.count; i++) {
        Slot slot = world->leaving.items[i];
        Agent *agent = agent_in(world, slot);
        BodyState *body = &world->bodies.items[slot];
        agent->presence = PRESENCE_NONE;
        heap_give_back(&world->heap, &agent->memory);
        heap_give_back(&world->heap, &agent->order_memory);
        if (agent->order)
            command_store_release(agent->order->store);
        agent->order = NULL;
        if (agent->type->body == BODY_WALKER)
            heap_give_back(&world->heap, &body->walker.path);
        if (agent->type->body == BODY_MISSILE) {
            agent_in(world, body->missile.shooter)->holds--;
            free_if_unheld(world, body->missile.shooter);
        } else {
            proximity_invalidate(world); // or a missile that takes the slot would be in the index
        }
        free_if_unheld(world, slot);
    }
    world->leaving.count = world->forgotten = 0;
}

void roster_wound(World *world, Slot slot, Slot attacker, double damage, const char *writer)
{
    Agent *agent = agent_in(world, slot);
    double hp = agent_cells(world, agent)[CELL_HP];
    if (hp > 0 && hp - damage <= 0)
        agent->killer = attacker;
    if (attacker != NO_SLOT)
        agent->last_attacker = agent_in(world, attacker)->handle;
    agent->hit_at = world->tick;
    variable_set(main_lane(world), slot, &agent->type->variables[CELL_HP], (Value){hp - damage},
                 writer);
}

static void die(World *world, Slot slot)
{
    Agent *agent = agent_in(world, slot);
    lane_event(main_lane(world), slot, event_with(EVENT_DEATH, agent->killer));
    if (!agent->type->machine)
        stop_brain(world, slot, "died");
    retire(world, slot, "died");
    if (agent->type->body == BODY_MISSILE)
        roster_despawn(world, slot);
}

static void revive(World *world, Slot slot)
{
    Agent *agent = agent_in(world, slot);
    set_alive(world, agent, true);
    if (agent->type->body == BODY_WALKER)
        walker_in(world, slot)->solid = agent->type->solid;
    pose_in(world, slot)->steer_at = 0;
}

void settle_fates(World *world)
{
    publish_changes(world);
    for (uint32_t i = 0; i < world->fates.count; i++) {
        Slot slot = world->fates.items[i];
        Agent *agent = agent_in(world, slot);
        bool has_hp = agent_cells(world, agent)[CELL_HP] > 0;
        if (agent->presence == PRESENCE_HERE && has_hp != agent->alive)
            (has_hp ? revive : die)(world, slot);
        agent->killer = NO_SLOT;
        publish_changes(world); // an `exit` may have written
    }
    world->fates.count = 0;
}
