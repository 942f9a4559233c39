// The think phase, and whatever else runs an agent's brain or expressions.
//
// Only agents that are due think. After each think the brain says when it could next have anything
// to do, and whatever might change its mind sooner rouses it: a write to one of its variables, the
// end of a walk, a command. One that watches a distance rests as pace.c says.
#include "world/motion/bodies.h"
#include "world/phases.h"
#include "world/sense/populations.h"
#include "world/state/fields.h"
#include "world/state/pace.h"
#include "world/state/variables.h"

// Journals the agent's running leaf and state, if they have changed.
static void note_activity(Actor *actor)
{
    const World *world = actor->world;
    Agent *agent = actor->agent;
    const Brain *brain = actor->type->brain;
    BrainView view = brain ? brain_view(brain, agent_brain_memory(world, agent)) : (BrainView){0};
    if (agent->act_row != NO_ROW && world->acts.items[agent->act_row].running) {
        view.leaf = brain_view(agent_act(world, agent), agent_act_memory(world, agent)).leaf;
        view.leaf |= view.leaf ? LEAF_OF_ACT : 0;
    }
    // An agent's last tick still shows the state in which it left.
    if (agent->presence != PRESENCE_HERE)
        view.state = agent->state;
    if (view.leaf == agent->leaf && view.state == agent->state)
        return;
    agent->leaf = view.leaf;
    agent->state = view.state;
    lane_record(actor->lane, RECORD_ACTIVITY, actor->slot)->activity =
        (Activity){leaf_in(world, actor->slot), view.state ? brain_state(brain, view.state) : NULL};
}

static bool act_goes_on(Actor *actor)
{
    World *world = actor->world;
    const Agent *agent = actor->agent;
    Status status =
        brain_tick(agent_act(world, agent), agent_act_memory(world, agent), &actor->mind);
    world->acts.items[agent->act_row].running = status == STATUS_RUNNING;
    return status == STATUS_RUNNING;
}

static void serve(Actor *actor)
{
    const AgentType *type = actor->type;
    double *memory = agent_brain_memory(actor->world, actor->agent);
    if (type->brain)
        actor->mind.focus = brain_view(type->brain, memory).focus;
    brain_serve(type->services, memory + words_of_brain(type->brain), &actor->mind);
}

static inline void think_once(Actor *actor)
{
    const Agent *agent = actor->agent;
    const AgentType *type = actor->type;
    if (type->services && agent->alive)
        serve(actor);
    bool acting = agent->act_row != NO_ROW && act_goes_on(actor);
    if (!acting && type->brain && (agent->alive || type->machine))
        brain_tick(type->brain, actor->mind.scope.cells + agent->brain_offset, &actor->mind);
    if (actor->stirred)
        note_activity(actor);
}

static Slot watched_slot(const World *world)
{
    const uint32_t *slot =
        world->watched ? table_find(&world->slots_by_name, world->watched) : NULL;
    return slot ? *slot : NO_SLOT;
}

// The next tick is given as 0, so that rousing the agent again is seen to be needless.
static inline Tick next_think(World *world, const Actor *actor, Slot slot)
{
    const Mind *mind = &actor->mind;
    if (mind->wake <= mind->now + 1)
        return 0;
    world->watching.items[slot] = 0;
    return mind->scope.margin < INFINITY ? pace_next_think(actor) : mind->wake;
}

// Of a large brain, or many keys, a tick reads too little for all to be worth fetching.
FETCHING void fetch_own(const World *world, Slot slot)
{
    const Agent *agent = agent_in(world, slot);
    const char *cells = (const char *)(agent_cells(world, agent) + CELL_SPEED);
    const char *brain = agent_brain_memory(world, agent);
    __builtin_prefetch(cells);
    __builtin_prefetch(cells + CACHE_LINE);
    __builtin_prefetch(agent_public_cells(world, agent) - 1);
    __builtin_prefetch(brain);
    __builtin_prefetch(brain + CACHE_LINE);
    __builtin_prefetch(brain + 2 * (size_t)CACHE_LINE);
    __builtin_prefetch(motion_in(world, slot));
    __builtin_prefetch(&motion_in(world, slot)->position.z);
    __builtin_prefetch(heading_in(world, slot));
    __builtin_prefetch(&world->paces.items[slot]);
    if (agent->body != BODY_WALKER || agent->body_row == NO_ROW)
        return;
    const Walker *walker = &world->walkers.items[agent->body_row];
    __builtin_prefetch(&walker->pace);
    __builtin_prefetch(&walker->from);
    __builtin_prefetch(&world->proximity.whereabouts.items[slot]);
    __builtin_prefetch(&world->radii.items[slot]);
    __builtin_prefetch(&world->steer_at.items[slot]);
    __builtin_prefetch(&world->stances.items[agent->body_row].goal);
    __builtin_prefetch(&world->stances.items[agent->body_row].status);
}

// Whoever is in its first such key, which is mostly its target.
FETCHING void fetch_named(const World *world, Slot slot)
{
    const AgentType *type = type_in(world, slot);
    if (type->agent_key_count == 0 || agent_in(world, slot)->presence != PRESENCE_HERE)
        return;
    double handle = cells_in(world, slot)[type->agent_keys[0]->cell];
    Slot named = isnan(handle) ? slot : slot_of_handle(handle);
    __builtin_prefetch(agent_in(world, named));
    __builtin_prefetch(&world->handles.items[named]);
    __builtin_prefetch(&world->paces.items[named]);
    __builtin_prefetch(motion_in(world, named));
    __builtin_prefetch(&motion_in(world, named)->position.z);
}

// In three stages, since each says where the next is.
FETCHING void fetch_ahead(const World *world, const Slot *due, const Slot *end)
{
    if (end - due <= 3 * FETCH_AHEAD)
        return;
    __builtin_prefetch(agent_in(world, due[3 * FETCH_AHEAD]));
    fetch_own(world, due[2 * FETCH_AHEAD]);
    fetch_named(world, due[FETCH_AHEAD]);
}

static void think_lane(Lane *lane)
{
    World *world = lane->world;
    Actor actor;
    actor_begin(&actor, lane, NO_SLOT);
    Detail usual = actor.mind.detail;
    Slot watched = watched_slot(world);
    lane_take_due(lane);
    // Where most are due they lie in the order of memory, which the processor foresees by itself.
    bool scattered = outgrows_cache(world) && lane->due.count < (lane->end - lane->first) / 2;
    const Slot *end = lane->due.items + lane->due.count;
    for (const Slot *due = lane->due.items; due < end && lane_goes_on(lane, 1); due++) {
        if (scattered)
            fetch_ahead(world, due, end);
        Slot slot = *due;
        actor_become(&actor, slot);
        if (watched != NO_SLOT)
            actor.mind.detail = slot == watched ? DETAIL_CHECKS : usual;
        if (actor.agent->presence == PRESENCE_HERE)
            think_once(&actor);
        world->think_at.items[slot] = next_think(world, &actor, slot);
    }
}

void hold_store(World *world, CommandStore *store)
{
    if (store && !ARRAY_PUSH(&world->held, store)) {
        lane_fail(main_lane(world));
        command_store_release(store);
    }
}

void release_held_stores(World *world)
{
    while (world->held.count > 0)
        command_store_release(world->held.items[--world->held.count]);
}

static void drop_act(World *world, Row row)
{
    hold_store(world, world->act_commands.items[row]->store);
    heap_give_back(&world->heap, &world->acts.items[row].memory);
    pool_remove(world, POOL_ACTS, world->act_slots.items[row]);
}

__attribute__((noinline)) static void rouse_for_options(World *world)
{
    if (watched_slot(world) != NO_SLOT)
        rouse(world, watched_slot(world));
    for (Slot slot = 0; world->options.restless && slot < world->agents.count; slot++)
        rouse(world, slot);
}

void think(World *world)
{
    if (world->watched || world->options.restless)
        rouse_for_options(world);
    if (world->jumped)
        rouse_watchers(world);
    uint32_t strides = world->due.count; // of the tick before
    bool anybody = list_due(world, &world->thinkers, world->think_at.items);
    lanes_share(world, world->due.count + strides);
    // On one thread a query readies the index by itself, so a world with no walkers may need none.
    bool needs_index = world->lanes_in_use > 1 || world->walkers.count > 0;
    if (!anybody || (needs_index && !proximity_refresh(world)))
        return;
    still_begin(world);
    lanes_run(world, think_lane);
    still_end(world);
    for (Row row = world->acts.count; row-- > 0;) {
        if (!world->acts.items[row].running)
            drop_act(world, row);
    }
    publish_changes(world);
}

void cancel_act(World *world, Slot slot, const char *reason)
{
    Row row = agent_in(world, slot)->act_row;
    if (row == NO_ROW)
        return;
    Actor actor;
    actor_begin(&actor, main_lane(world), slot);
    brain_abort(agent_act(world, actor.agent), agent_act_memory(world, actor.agent), &actor.mind,
                reason);
    drop_act(world, row);
    note_activity(&actor);
    rouse(world, slot);
}

void begin_act(World *world, Slot slot, const Command *command)
{
    cancel_act(world, slot, "another act");
    Block memory;
    if (!heap_take(&world->heap, brain_memory_size(command->act), &memory) ||
        !pool_add(world, POOL_ACTS, slot)) {
        lane_fail(main_lane(world));
        return;
    }
    Row row = agent_in(world, slot)->act_row;
    world->acts.items[row] = (Act){memory, true};
    world->act_commands.items[row] = command;
    command_store_retain(command->store);
    // A suspended `move_to` sees that the walk is no longer its own, and sets out again.
    body_stop(world, slot);
    rouse(world, slot);
}

void stop_brain(World *world, Slot slot, const char *reason)
{
    const Brain *brain = type_in(world, slot)->brain;
    if (!brain)
        return;
    Actor actor;
    actor_begin(&actor, main_lane(world), slot);
    brain_abort(brain, agent_brain_memory(world, actor.agent), &actor.mind, reason);
    note_activity(&actor);
}

Value world_evaluate(World *world, const Expr *expr, Slot slot, Explanation *explanation)
{
    Actor actor;
    actor_begin(&actor, main_lane(world), slot);
    Scope *scope = &actor.mind.scope;
    if (actor.agent && actor.type->brain && expr->flags & EXPR_VOLATILE)
        actor.mind.focus =
            brain_view(actor.type->brain, agent_brain_memory(world, actor.agent)).focus;
    // The stream itself stays where it is, so the tick is mixed in to give each tick its own draw.
    Random before = random_stream(scope->random->state, world->tick), random = before;
    scope->random = &random;
    Value value = expr_value(expr, scope);
    if (explanation)
        expr_explain(expr, scope, before, explanation);
    return value;
}
