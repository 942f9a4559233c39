#include "world/think.h"

#include "world/proximity.h"
#include "world/variables.h"
#include "world/walking.h"

static void report(Actor *actor, const BrainEvent *event)
{
    BrainEvent *kept = &lane_record(actor->lane, RECORD_BRAIN, actor->slot)->brain;
    *kept = *event;
    if (event->explanation) {
        size_t size = offsetof(Explanation, inputs) + event->explanation->count * sizeof(Input);
        kept->explanation = lane_keep(actor->lane, event->explanation, size);
    }
    actor->stirred |= event->kind <= BRAIN_TRANSITION;
}

static inline void actor_become(Actor *actor, Slot slot)
{
    actor->slot = slot;
    actor->agent = agent_in(actor->world, slot);
    actor->stirred = false;
    actor->mind.scope.cells = agent_cells(actor->world, actor->agent);
    actor->mind.scope.random = &actor->agent->random;
    actor->mind.scope.margin = INFINITY;
    actor->mind.focus = (StateFocus){0};
    actor->mind.wake = TICK_NEVER;
}

void actor_begin(Actor *actor, Lane *lane, Slot slot)
{
    World *world = lane->world;
    *actor = (Actor){
        .mind = {.scope = {.random = &world->random, .actor = actor},
                 .now = world->tick,
                 .tick_rate = world->model->tick_rate,
                 .detail = world->options.diagnostics ? DETAIL_REASONS : DETAIL_CHANGES,
                 .report = report},
        .world = world,
        .lane = lane,
        .slot = NO_SLOT,
    };
    if (slot != NO_SLOT)
        actor_become(actor, slot);
}

static void *order_memory(const Actor *actor)
{
    return heap_at(&actor->world->heap, actor->agent->order_memory);
}

// Journals the agent's running leaf and state, if they have changed.
static void note_activity(Actor *actor)
{
    Agent *agent = actor->agent;
    BrainView view = {0};
    if (agent->type->brain)
        view = brain_view(agent->type->brain, agent_brain_memory(actor->world, agent));
    const Node *leaf = view.leaf ? brain_leaf(agent->type->brain, view.leaf) : NULL;
    if (agent->acting)
        leaf =
            brain_leaf(agent->order->act, brain_view(agent->order->act, order_memory(actor)).leaf);
    // An agent's last tick still shows the state in which it left.
    const State *state = agent->presence == PRESENCE_HERE ? view.focus.state : agent->state;
    if (leaf == agent->leaf && state == agent->state)
        return;
    agent->leaf = leaf;
    agent->state = state;
    lane_record(actor->lane, RECORD_ACTIVITY, actor->slot)->activity = (Activity){leaf, state};
}

static inline void think_once(Actor *actor)
{
    Agent *agent = actor->agent;
    const AgentType *type = agent->type;
    if (agent->acting)
        agent->acting =
            brain_tick(agent->order->act, order_memory(actor), &actor->mind) == STATUS_RUNNING;
    if (!agent->acting && type->brain && (agent->alive || type->machine))
        brain_tick(type->brain, actor->mind.scope.cells + agent->brain_offset, &actor->mind);
    if (actor->stirred)
        note_activity(actor);
}

static Slot watched_slot(const World *world)
{
    const uint32_t *slot = table_find(&world->slots_by_name, world->watched);
    return slot ? *slot : NO_SLOT;
}

// Both ends of a watched distance may close on each other, each by the longest step.
static inline Tick next_think(const Actor *actor)
{
    const Mind *mind = &actor->mind;
    double closing = 2 * actor->world->longest_step, margin = mind->scope.margin - 1.0 / FINE_STEPS;
    if (margin >= closing * (mind->wake - mind->now))
        return mind->wake;
    return mind->now + 1 + (margin > closing ? (Tick)(margin / closing) : 0);
}

// The agent is fetched in two stages, since it says where its memory is.
FETCHING void fetch_ahead(const World *world, const Slot *due, uint32_t left)
{
    if (left <= 2 * FETCH_AHEAD)
        return;
    __builtin_prefetch(agent_in(world, due[2 * FETCH_AHEAD]));
    const Agent *agent = agent_in(world, due[FETCH_AHEAD]);
    const char *brain = agent_brain_memory(world, agent);
    __builtin_prefetch(agent_cells(world, agent) + COMMON_CELLS);
    __builtin_prefetch(agent_public_cells(world, agent) - 1);
    __builtin_prefetch(brain);
    __builtin_prefetch(brain + CACHE_LINE);
    __builtin_prefetch(pose_in(world, due[FETCH_AHEAD]));
    __builtin_prefetch(walker_in(world, due[FETCH_AHEAD]));
}

static void think_lane(Lane *lane)
{
    World *world = lane->world;
    Actor actor;
    actor_begin(&actor, lane, NO_SLOT);
    Detail usual = actor.mind.detail;
    Slot watched = watched_slot(world);
    lane_list_due(lane, world->think_at.items, sizeof(Tick),
                  world->options.restless || world->all_roused ? TICK_NEVER : world->tick);
    for (uint32_t i = 0; i < lane->due.count; i++) {
        Slot slot = lane->due.items[i];
        fetch_ahead(world, &lane->due.items[i], lane->due.count - i);
        actor_become(&actor, slot);
        actor.mind.detail = slot == watched ? DETAIL_CHECKS : usual;
        if (actor.agent->presence == PRESENCE_HERE)
            think_once(&actor);
        world->think_at.items[slot] = next_think(&actor);
    }
}

void think(World *world)
{
    if (watched_slot(world) != NO_SLOT)
        rouse(world, watched_slot(world));
    if (proximity_refresh(world))
        lanes_run(world, think_lane);
    world->all_roused = false;
    publish_changes(world);
}

void hold_store(World *world, CommandStore *store)
{
    if (store && !ARRAY_PUSH(&world->held, store)) {
        lane_fail(main_lane(world));
        command_store_release(store);
    }
}

void cancel_order(World *world, Slot slot, const char *reason)
{
    if (!agent_in(world, slot)->acting)
        return;
    Actor actor;
    actor_begin(&actor, main_lane(world), slot);
    brain_abort(actor.agent->order->act, order_memory(&actor), &actor.mind, reason);
    actor.agent->acting = false;
    note_activity(&actor);
    rouse(world, slot);
}

void begin_order(World *world, Slot slot, const Command *order)
{
    cancel_order(world, slot, "another act");
    Agent *agent = agent_in(world, slot);
    if (agent->order)
        hold_store(world, agent->order->store);
    agent->order = order;
    command_store_retain(order->store);
    heap_give_back(&world->heap, &agent->order_memory);
    agent->acting = heap_take(&world->heap, brain_memory_size(order->act), &agent->order_memory);
    if (!agent->acting)
        lane_fail(main_lane(world));
    // A suspended `move_to` sees that the walk is no longer its own, and sets out again.
    if (agent->type->body == BODY_WALKER)
        walker_stop(world, slot);
    rouse(world, slot);
}

void stop_brain(World *world, Slot slot, const char *reason)
{
    const Brain *brain = agent_in(world, slot)->type->brain;
    if (!brain)
        return;
    Actor actor;
    actor_begin(&actor, main_lane(world), slot);
    brain_abort(brain, agent_brain_memory(world, actor.agent), &actor.mind, reason);
    note_activity(&actor);
}
