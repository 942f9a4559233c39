// A tree has to be refitted for each still in which it is used, which is not worth it for a few
// small searches. So searches go without it until they have done about as much work as that would
// take. No still then costs much over twice what the better choice would have.
//
// Lanes share the trees, and none waits for another. The first to find one worth having claims it,
// and the rest go without until it is ready. Which way a search went never shows in its result.
#include "world/sense/populations.h"

#include <stdlib.h>

// Work is counted in agents looked at. A refit is one for each member, and building this many.
enum { BUILD_WORK = 12 };
enum { LEAST_ROWS = 16, ROWS_FOR_A_GROUP = 8, MOST_PROBES = 16 };
enum { SPENT_BITS = 28 };
// The others of a team that has this share of everybody or more are a population of their own.
enum { ONE_IN = 4 };

#define LOAD(field) atomic_load_explicit(&(field), memory_order_relaxed)
#define STORE(field, value) atomic_store_explicit(&(field), value, memory_order_relaxed)

static uint64_t key_of(Among among, TextId name, bool dead)
{
    return name << 4 | (uint64_t)among << 2 | (uint64_t)dead << 1 | 1;
}

static Vicinity vicinity_of(uint64_t key)
{
    return (Vicinity){.among = (Among)(key >> 2 & 3), .name = key >> 4, .dead = key >> 1 & 1};
}

// Without memory for more rows, searches only go without trees.
void populations_make_room(World *world)
{
    Populations *populations = &world->populations;
    uint32_t large = world->present / SMALL_GROUP, rows = LEAST_ROWS;
    large = world->groups.count < large ? world->groups.count : large;
    if (populations->row_count >= LEAST_ROWS + ROWS_FOR_A_GROUP * large)
        return;
    while (rows < LEAST_ROWS + ROWS_FOR_A_GROUP * large)
        rows *= 2;
    populations_free(populations);
    populations->rows = calloc(rows, sizeof *populations->rows);
    populations->row_count = populations->rows ? rows : 0;
}

Population *population_for(World *world, const Vicinity *vicinity)
{
    const Populations *populations = &world->populations;
    if (!populations->still || populations->row_count == 0)
        return NULL;
    uint64_t key =
        key_of(vicinity->among, vicinity->among == AMONG_ALL ? 0 : vicinity->name, vicinity->dead);
    if (vicinity->among == AMONG_OTHER_TEAMS && vicinity->name) {
        const Group *own = group_named(world, vicinity->name);
        if (!own || own->members < world->present / ONE_IN)
            key = key_of(AMONG_ALL, 0, vicinity->dead);
    }
    for (uint64_t i = 0, home = key ^ key >> 8; i < MOST_PROBES; i++) {
        Population *row = &populations->rows[(home + i) & (populations->row_count - 1)];
        uint64_t held = LOAD(row->key);
        if ((held == 0 && atomic_compare_exchange_strong(&row->key, &held, key)) || held == key)
            return row;
    }
    return NULL;
}

static bool enrol(KdTree *tree, const World *world, const Vicinity *vicinity, Slot slot)
{
    const Agent *agent = agent_in(world, slot);
    return agent->presence != PRESENCE_HERE || agent->body == BODY_MISSILE ||
           agent->body == BODY_NONE || !vicinity_is_among(world, vicinity, slot) ||
           ARRAY_PUSH(&tree->members, (KdMember){.handle = (uint64_t)handle_in(world, slot)});
}

// The living and the dead alike, so that only a newcomer calls for building it again.
static bool build(KdTree *tree, const World *world, const Vicinity *vicinity)
{
    const Group *group = vicinity_group(world, vicinity);
    Slot end = group ? NO_SLOT : world->agents.count;
    tree->members.count = 0;
    for (Slot slot = group ? group->first : 0; slot != end;
         slot = group ? group_next(world, group, slot) : slot + 1) {
        if (!enrol(tree, world, vicinity, slot))
            return false;
    }
    return kd_build(tree, world, vicinity->dead);
}

static uint64_t spent_in_this_still(const World *world, Population *population)
{
    uint64_t spent = LOAD(population->spent) - (world->populations.still << SPENT_BITS);
    return spent >> SPENT_BITS == 0 ? spent : 0;
}

// A number that changes whenever somebody may have joined.
static uint64_t arrivals_in(const World *world, const Group *group)
{
    return group ? (uint64_t)handle_in(world, group->last) : world->populations.arrivals;
}

const KdTree *population_tree(Lane *lane, Population *population)
{
    const World *world = lane->world;
    uint64_t still = world->populations.still;
    if (!population)
        return NULL;
    if (atomic_load_explicit(&population->ready, memory_order_acquire) == still)
        return &population->tree;
    uint64_t spent = spent_in_this_still(world, population), price = LOAD(population->price);
    if (spent < price || spent == 0)
        return NULL;
    Vicinity vicinity = vicinity_of(LOAD(population->key));
    const Group *group = vicinity_group(world, &vicinity);
    uint64_t arrivals = arrivals_in(world, group), claimed = LOAD(population->claimed);
    uint64_t size = group ? group->members : world->present;
    bool stale = price == 0 || LOAD(population->arrivals) != arrivals;
    // A first tree is likely to last, and so is built sooner.
    if ((stale && spent < size + BUILD_WORK * price) || claimed == still ||
        !atomic_compare_exchange_strong(&population->claimed, &claimed, still))
        return NULL;
    if (!stale) {
        kd_refit(&population->tree, world, vicinity.dead);
    } else if (!build(&population->tree, world, &vicinity)) {
        STORE(population->price, 0);
        lane_fail(lane);
        return NULL;
    }
    STORE(population->arrivals, arrivals);
    STORE(population->price, population->tree.members.count + 1);
    atomic_store_explicit(&population->ready, still, memory_order_release);
    return &population->tree;
}

// Lanes may overwrite each other's charges, which only puts the tree off a little.
void population_charge(const World *world, Population *population, uint32_t seen)
{
    uint64_t spent = spent_in_this_still(world, population) + seen;
    if (spent >> SPENT_BITS == 0)
        STORE(population->spent, world->populations.still << SPENT_BITS | spent);
}

void populations_free(Populations *populations)
{
    for (uint32_t i = 0; i < populations->row_count; i++)
        kd_free(&populations->rows[i].tree);
    free(populations->rows);
}

size_t populations_bytes(const Populations *populations)
{
    size_t bytes = populations->row_count * sizeof *populations->rows;
    for (uint32_t i = 0; i < populations->row_count; i++)
        bytes += kd_bytes(&populations->rows[i].tree);
    return bytes;
}
