// An agent that despawns keeps its slot until the next step, so that the journal can still be read,
// and for as long after that as a missile of its own is in flight. Slots are then used again, the
// latest freed first. A handle holds a serial beside the slot, and so never names the wrong agent.
#include "world/roster.h"

#include <string.h>

#include "world/actions/host.h"
#include "world/combat/missiles.h"
#include "world/motion/bodies.h"
#include "world/motion/placed.h"
#include "world/phases.h"
#include "world/placement.h"
#include "world/sense/groups.h"
#include "world/state/fields.h"
#include "world/state/pose.h"
#include "world/state/variables.h"

enum { WORDS_IN_A_UNIT_OF_WORK = 64 };

Name made_name(World *world, const AgentType *type)
{
    const uint32_t *made = table_find(&world->made_names, type->id);
    uint32_t number = (made ? *made : 0) + 1;
    if (!table_set(&world->made_names, type->id, number))
        lane_fail(main_lane(world));
    return (Name){type->id, number, MADE_NAME_MARK};
}

static void set_alive(World *world, Slot slot, bool alive)
{
    Agent *agent = agent_in(world, slot);
    const AgentType *type = type_in(world, slot);
    if (agent->alive == alive)
        return;
    agent->alive = alive;
    world->solid.items[slot] = alive && type->solid;
    groups_count_life(world, slot, alive ? 1 : -1);
    proximity_note(world, slot);
}

// Slots that are kept for a name count against the limit too, and so does running out of serials.
static bool has_room(World *world, const AgentType *type)
{
    size_t own_words = memory_words_of(world->model, type);
    if (world->failure.kind != ERROR_NONE ||
        !lane_goes_on(main_lane(world), 1 + (int32_t)(own_words / WORDS_IN_A_UNIT_OF_WORK)))
        return false;
    if (world->present >= MAX_AGENTS || world->serials == UINT32_MAX ||
        (world->free_slots.count == 0 && world->agents.count == MAX_SLOTS))
        return world_fail(world, "a spawn would pass the limit of %d agents in a world",
                          MAX_AGENTS);
    size_t words = world->heap.words.count + own_words;
    return words * sizeof(double) <= MAX_AGENT_BYTES ||
           world_fail(world,
                      "with %u agents, one more of type '%s' would pass the limit of %d MiB for "
                      "all agents' stats, keys and brains",
                      world->present, type->name, MAX_AGENT_BYTES >> 20);
}

static Slot take_slot(World *world)
{
    if (world->free_slots.count > 0)
        return world->free_slots.items[--world->free_slots.count];
    if (world->agents.count / 64 == world->wayfaring.count &&
        !(ARRAY_PUSH(&world->moving, 0) && ARRAY_PUSH(&world->turning, 0) &&
          ARRAY_PUSH(&world->wayfaring, 0)))
        return NO_SLOT;
    return pool_add_slot(world) ? world->agents.count - 1 : NO_SLOT;
}

// NO_SLOT when memory runs out.
static Slot occupy_slot(World *world, const Arrival *arrival)
{
    const AgentType *type = arrival->type;
    Block memory;
    size_t size = memory_words_of(world->model, type) * sizeof(double);
    Slot slot = heap_take(&world->heap, size, &memory) ? take_slot(world) : NO_SLOT;
    if (slot == NO_SLOT)
        return NO_SLOT;
    assert(agent_in(world, slot)->presence == PRESENCE_NONE && origin_in(world, slot)->holds == 0);
    TextId name = name_id(world, arrival->name);
    Agent *agent = agent_in(world, slot);
    *agent = (Agent){
        .memory = memory,
        .cell_count = type->cell_count,
        .brain_offset = brain_offset_of(world->model, type),
        .random = random_stream(world->seed, name),
        .team = arrival->team,
        .type = type->index,
        .body_row = NO_ROW,
        .act_row = NO_ROW,
        .target_row = NO_ROW,
        .body = (uint8_t)type->body,
    };
    Pool pool = body_rules(world, slot)->pool;
    if ((pool != POOL_NONE && !pool_add(world, pool, slot)) ||
        !table_set(&world->slots_by_name, name, slot) || !groups_join(world, slot))
        return NO_SLOT;
    agent->presence = PRESENCE_HERE;
    world->present++;
    world->handles.items[slot] = (double)++world->serials * MAX_SLOTS + slot;
    world->radii.items[slot] = type->cells[CELL_RADIUS];
    *origin_in(world, slot) = (Origin){arrival->name, world->tick};
    memcpy(agent_cells(world, agent), type->cells, type->cell_count * sizeof(double));
    memcpy(agent_public_cells(world, agent), type->cells, type->cell_count * sizeof(double));
    return slot;
}

Slot roster_add(World *world, const Arrival *arrival)
{
    Lane *lane = main_lane(world);
    if (!has_room(world, arrival->type))
        return NO_SLOT;
    Slot slot = occupy_slot(world, arrival);
    if (slot == NO_SLOT) {
        lane_fail(lane);
        return NO_SLOT;
    }
    Agent *agent = agent_in(world, slot);
    Vec3 at = agent->body == BODY_NONE ? (Vec3){0}
              : arrival->at_random     ? random_free_place(world, arrival->type, &agent->random)
                                       : arrival->at;
    *motion_in(world, slot) = (Motion){.position = snap_point(at)};
    *heading_in(world, slot) = (Heading){wrap_angle(fine_of(fmod(arrival->heading, 360)))};
    *attitude_in(world, slot) = (Attitude){0};
    world->steer_at.items[slot] = TICK_NEVER;
    if (body_rules(world, slot)->cruises)
        steer_now(world, slot);
    world->paces.items[slot] = 0;
    world->watching.items[slot] = world->naming.items[slot] = 0;
    note_place_taken(world, place_in(world, slot));
    set_alive(world, slot, true);
    rouse(world, slot);
    lane_record(lane, RECORD_SPAWN, slot)->identity =
        (Identity){arrival->name, arrival->type->id, agent->team};
    lane_motion(lane, slot, motion_in(world, slot));
    lane_record(lane, RECORD_HEADING, slot)->heading = *heading_in(world, slot);
    return slot;
}

Value assigned_value(const World *world, const Assignment *assignment)
{
    if (assignment->variable->type != TYPE_AGENT || assignment->by_handle ||
        !value_is_set(assignment->value))
        return assignment->value;
    const uint32_t *slot = table_find(&world->slots_by_name, (TextId)assignment->value.scalar);
    return (Value){.scalar = slot && *slot != NO_SLOT ? handle_in(world, *slot) : UNSET};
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
    const AgentType *type = actor.type;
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
    if (type->hosted)
        hosted_begin(world, slot);
    if (body_rules(world, slot)->begin)
        body_rules(world, slot)->begin(world, slot);
    publish_changes(world);
}

// What death and despawning have in common.
static void retire(World *world, Slot slot, const char *reason)
{
    set_alive(world, slot, false);
    cancel_act(world, slot, reason);
    body_stop(world, slot);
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
    if (agent->body == BODY_MISSILE)
        missile_give_up(world, slot, "expired");
    Name name = origin_in(world, slot)->name;
    if (name.mark == MADE_NAME_MARK)
        table_remove(&world->slots_by_name, name_id(world, name));
    else if (!table_set(&world->slots_by_name, name_id(world, name), NO_SLOT))
        lane_fail(main_lane(world));
    world->present--;
    groups_leave(world, slot);
    LANE_PUSH(main_lane(world), &world->leaving, slot);
    lane_record(main_lane(world), RECORD_DESPAWN, slot);
}

// Its memory stays for as long as a missile's `on_hit` may read it.
static void free_if_unheld(World *world, Slot slot)
{
    if (agent_in(world, slot)->presence != PRESENCE_NONE || origin_in(world, slot)->holds > 0)
        return;
    heap_give_back(&world->heap, &agent_in(world, slot)->memory);
    LANE_PUSH(main_lane(world), &world->free_slots, slot);
}

void roster_release(World *world)
{
    for (uint32_t i = 0; i < world->leaving.count; i++) {
        Slot slot = world->leaving.items[i];
        Agent *agent = agent_in(world, slot);
        const BodyRules *body = body_rules(world, slot);
        assert(agent->presence == PRESENCE_LEAVING && agent->act_row == NO_ROW);
        agent->presence = PRESENCE_NONE;
        if (agent->body == BODY_MISSILE) {
            Slot shooter = missile_in(world, slot)->shooter;
            origin_in(world, shooter)->holds--;
            free_if_unheld(world, shooter);
        }
        if (body->release)
            body->release(world, slot);
        if (body->pool != POOL_NONE)
            pool_remove(world, body->pool, slot);
        if (agent->target_row != NO_ROW)
            heap_give_back(&world->heap, &world->targets.items[agent->target_row].modifiers);
        pool_remove(world, POOL_TARGETS, slot);
        free_if_unheld(world, slot);
    }
    world->leaving.count = world->forgotten = 0;
}

static void die(World *world, Slot slot)
{
    lane_event(main_lane(world), slot, event_with(EVENT_DEATH, target_in(world, slot)->killer));
    if (!type_in(world, slot)->machine)
        stop_brain(world, slot, "died");
    retire(world, slot, "died");
    if (agent_in(world, slot)->body == BODY_MISSILE)
        roster_despawn(world, slot);
}

static void revive(World *world, Slot slot)
{
    set_alive(world, slot, true);
    steer_now(world, slot);
}

void settle_fates(World *world)
{
    publish_changes(world);
    for (uint32_t i = 0; i < world->fates.count; i++) {
        Slot slot = world->fates.items[i];
        const Agent *agent = agent_in(world, slot);
        bool has_hp = agent_cells(world, agent)[CELL_HP] > 0;
        if (agent->presence == PRESENCE_HERE && has_hp != agent->alive)
            (has_hp ? revive : die)(world, slot);
        if (agent->target_row != NO_ROW)
            world->targets.items[agent->target_row].killer = NO_SLOT;
        publish_changes(world); // an `exit` may have written
    }
    world->fates.count = 0;
}
