// When many send one value, the first signal changes nearly everybody and the rest change nothing.
// So that those cost nothing either, each node of the team's tree notes, for each key, the value
// that all beneath it are known to hold. A signal of that value does not go into it.
#include "world/combat/signals.h"

#include "world/combat/effects.h"
#include "world/sense/populations.h"
#include "world/sense/search.h"
#include "world/state/variables.h"

typedef struct {
    Value value;
    bool known;
} Held;

// Of one key in one population. It lasts for a still, in the journal's arena.
typedef struct Consensus {
    const Member *key;
    struct Consensus *next;
    Held by_node[];
} Consensus;

typedef struct {
    Lane *lane;
    const KdTree *tree;
    Consensus *consensus;
    const Vicinity *vicinity;
    Slot sender;
    Value value;
} Broadcast;

// NULL, with the lane failed, when memory runs out.
static Consensus *consensus_on(Lane *lane, Population *population, const Member *key)
{
    if (population->consensus_still != lane->world->populations.still)
        population->consensus = NULL;
    population->consensus_still = lane->world->populations.still;
    Consensus *consensus = population->consensus;
    while (consensus && consensus->key != key)
        consensus = consensus->next;
    if (consensus)
        return consensus;
    consensus = arena_take(&lane->journal.details, 1,
                           sizeof *consensus + 2 * sizeof(Held) * population->tree.leaves);
    if (!consensus) {
        lane_fail(lane);
        return NULL;
    }
    consensus->key = key;
    consensus->next = population->consensus;
    return population->consensus = consensus;
}

// Lists the member if the signal will change it. Returns whether it will then hold the value.
static bool reach_member(const Broadcast *broadcast, const KdMember *member)
{
    const World *world = broadcast->lane->world;
    Slot slot = kd_slot(member);
    const Variable *key = member_variable(broadcast->consensus->key, agent_in(world, slot)->type);
    if (isnan(member->position.x) || !key ||
        value_equal(key->type, variable_read(key, cells_in(world, slot)), broadcast->value))
        return true;
    if (slot == broadcast->sender ||
        vec3_distance(member->position, broadcast->vicinity->centre) > broadcast->vicinity->range)
        return false;
    LANE_PUSH(broadcast->lane, &broadcast->lane->nearby, slot);
    return true;
}

// The same for all beneath a node.
static bool reach_node(const Broadcast *broadcast, uint32_t index)
{
    const KdTree *tree = broadcast->tree;
    const KdNode *node = &tree->nodes.items[index];
    Held *held = &broadcast->consensus->by_node[index];
    if (node->count == 0 || (held->known && value_equal(broadcast->consensus->key->type,
                                                        held->value, broadcast->value)))
        return true;
    if (kd_least_distance(node, broadcast->vicinity->centre) > broadcast->vicinity->range)
        return false;
    bool all = true;
    if (kd_is_leaf(tree, index)) {
        broadcast->lane->patience--;
        for (const KdMember *at = kd_first(tree, index); at < kd_first(tree, index + 1); at++)
            all &= reach_member(broadcast, at);
    } else {
        all &= reach_node(broadcast, 2 * index);
        all &= reach_node(broadcast, 2 * index + 1);
    }
    *held = (Held){broadcast->value, all};
    return all;
}

// As a key would hold it.
static Value value_sent(const World *world, const Intent *intent)
{
    ValueType type = intent->signal.key->type;
    Value value = intent->signal.value;
    return type == TYPE_AGENT && slot_here(world, value.scalar) == NO_SLOT
               ? (Value){UNSET}
               : finite_or_unset(type, value);
}

// Lists on `lane->nearby` at least all whom it will change, in the order of their slots.
static void list_receivers(Lane *lane, const Intent *intent, Value value)
{
    // One with no body can signal everybody, but is near nobody.
    double radius = intent->signal.radius;
    Vicinity vicinity = {radius == INFINITY ? (Vec3){0} : place_in(lane->world, intent->agent),
                         radius, AMONG_TEAM, intent->signal.team};
    uint32_t first = lane->nearby.count;
    Inquiry inquiry = {0};
    const KdTree *tree = search_tree_or_list(lane, &vicinity, &inquiry);
    Consensus *consensus = tree ? consensus_on(lane, inquiry.population, intent->signal.key) : NULL;
    if (!consensus)
        return;
    reach_node(&(Broadcast){lane, tree, consensus, &vicinity, intent->agent, value}, KD_ROOT);
    search_sort(lane, first);
}

void deliver_signal(World *world, const Intent *intent)
{
    Lane *lane = main_lane(world);
    // Everybody can signal everybody, and nothing else makes changes by the square of the agents.
    if (lane->journal.records.count > MAX_TICK_CHANGES) {
        (void)world_fail(world,
                         "signals would pass the limit of %d changes in a tick; give them a radius",
                         MAX_TICK_CHANGES);
        return;
    }
    Effect effect = {intent->agent, .operation = OPERATION_SET, .value = value_sent(world, intent),
                     .writer = intent->source->label};
    uint32_t first = lane->nearby.count;
    list_receivers(lane, intent, effect.value);
    for (uint32_t i = first; i < lane->nearby.count; i++) {
        effect.receiver = nearby_slot(lane, i);
        effect.variable =
            member_variable(intent->signal.key, agent_in(world, effect.receiver)->type);
        if (effect.variable && effect.receiver != effect.sender)
            effect_land(world, &effect);
    }
    lane->nearby.count = first;
}
