#include "world/state/lanes.h"

#include <stdlib.h>
#include <string.h>

// More lanes than threads even out the work; too few who are due in each would not pay for the
// hand-over.
enum { LANES_PER_THREAD = 4, LEAST_WORK_PER_LANE = 8 };
// The work between two questions to the supervisor, each of which costs about one unit.
enum { PATIENCE = 128 };

#define LANE_ARRAYS(X)                                                                             \
    X(journal.records)                                                                             \
    X(intents)                                                                                     \
    X(searches)                                                                                    \
    X(strays) X(turns) X(strides) X(nearby) X(corners) X(onward) X(discs) X(rankings) X(answers)

__attribute__((noinline)) static bool add_lanes(World *world, uint32_t wanted)
{
    while (world->lanes.count < wanted) {
        if (!ARRAY_PUSH(&world->lanes, (Lane){.world = world}))
            return false;
    }
    return true;
}

// Everybody spawns in tick 0 and sets out in tick 1, which takes several times the room of any
// later tick. A large world gives that back, once.
__attribute__((noinline)) static void trim_journals(World *world)
{
    enum { LARGE = 4096 };
    for (uint32_t i = 0; world->agents.count >= LARGE && i < world->lanes.count; i++) {
        ARRAY_TRIM(&world->lanes.items[i].journal.records);
        arena_free(&world->lanes.items[i].journal.details);
    }
}

static inline void empty_lane(Lane *lane)
{
#define EMPTY(name) lane->name.count = 0;
    LANE_ARRAYS(EMPTY)
#undef EMPTY
    lane->journal.has_failure = lane->journal.has_event = false;
    if (lane->journal.details.taken)
        arena_reset(&lane->journal.details);
}

bool lanes_begin(World *world)
{
    uint32_t threads = world->options.parallel.threads;
    uint32_t wanted = threads > 1 ? threads * LANES_PER_THREAD : 1;
    if (world->lanes.count < wanted && !add_lanes(world, wanted))
        return false;
    if (world->tick == 2)
        trim_journals(world);
    for (uint32_t i = world->lanes_in_use; i > 1; i--)
        empty_lane(&world->lanes.items[i - 1]);
    world->published = 0;
    empty_lane(main_lane(world));
    return true;
}

void lanes_free(World *world)
{
    for (uint32_t i = 0; i < world->lanes.count; i++) {
        Lane *lane = &world->lanes.items[i];
#define FREE(name) free(lane->name.items);
        LANE_ARRAYS(FREE)
#undef FREE
        arena_free(&lane->journal.details);
        search_free(lane->search);
    }
    free(world->lanes.items);
    free(world->due.items);
    free(world->thinkers.bounds.items);
    free(world->steerers.bounds.items);
}

size_t lanes_bytes(const World *world)
{
    size_t bytes = ARRAY_BYTES(&world->lanes) + ARRAY_BYTES(&world->due) +
                   ARRAY_BYTES(&world->thinkers.bounds) + ARRAY_BYTES(&world->steerers.bounds);
    for (uint32_t i = 0; i < world->lanes.count; i++) {
        const Lane *lane = &world->lanes.items[i];
#define ADD(name) bytes += ARRAY_BYTES(&lane->name);
        LANE_ARRAYS(ADD)
#undef ADD
        bytes += lane->journal.details.size + (lane->search ? search_bytes(lane->search) : 0);
    }
    return bytes;
}

bool lane_ask(Lane *lane)
{
    const World *world = lane->world;
    const Supervisor *supervisor = &world->options.supervisor;
    assert(!supervisor->allows || world->options.parallel.threads <= 1);
    lane->patience = PATIENCE;
    if (lane->journal.failed ||
        (supervisor->allows && world->stepping && !supervisor->allows(supervisor->data, world)))
        lane_fail(lane);
    return !lane->journal.failed;
}

Record *lane_grow_journal(Lane *lane)
{
    Record *record = lane_ask(lane) ? ARRAY_ADD(&lane->journal.records) : NULL;
    lane->patience = 0;
    if (record)
        return record;
    lane_fail(lane);
    return &lane->lost;
}

typedef struct {
    World *world;
    void (*work)(Lane *lane);
} Phase;

static void run_lane(void *data, uint32_t index)
{
    const Phase *phase = data;
    phase->work(&phase->world->lanes.items[index]);
}

static void join(Lane *main, Lane *lane)
{
#define MOVE(name)                                                                                 \
    if (!ARRAY_APPEND(&main->name, lane->name.items, lane->name.count))                            \
        lane_fail(main);                                                                           \
    lane->name.count = 0;
    MOVE(journal.records)
    MOVE(searches)
    MOVE(strays)
    MOVE(intents)
#undef MOVE
    main->journal.failed |= lane->journal.failed;
    main->journal.has_event |= lane->journal.has_event;
    main->journal.has_failure |= lane->journal.has_failure;
}

void lanes_share_split(World *world, uint32_t work)
{
    uint32_t least = world->options.lane_slots;
    uint64_t slots = world->agents.count,
             count = least ? slots / least : work / LEAST_WORK_PER_LANE;
    count = count < world->lanes.count ? count : world->lanes.count;
    count = count > 1 ? count : 1;
    world->lanes_in_use = (uint32_t)count;
    Lane *lanes = world->lanes.items;
    for (uint32_t i = 1; i < count; i++)
        lanes[i - 1].end = lanes[i].first = (Slot)(slots * i / count);
    lanes[count - 1].end = (Slot)slots;
}

void lanes_run_split(World *world, void (*work)(Lane *lane))
{
    const Parallel *parallel = &world->options.parallel;
    parallel->run(parallel->pool, run_lane, &(Phase){world, work}, world->lanes_in_use);
    for (uint32_t i = 1; i < world->lanes_in_use; i++)
        join(main_lane(world), &world->lanes.items[i]);
}

// How many of the list come before that slot.
static uint32_t count_before(const SlotList *list, Slot slot)
{
    uint32_t low = 0, high = list->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (list->items[middle] < slot)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void lane_find_due(Lane *lane)
{
    const SlotList *due = &lane->world->due;
    uint32_t first = count_before(due, lane->first);
    lane->due.count = count_before(due, lane->end) - first;
    lane->due.items = due->items + first;
}

void withdraw_intents(Actor *actor, const Action *source, uint32_t count)
{
    Intent *intents = actor->lane->intents.items;
    for (uint32_t i = actor->lane->intents.count;
         count > 0 && i-- > 0 && intents[i].agent == actor->slot;) {
        if (intents[i].source == source && !intents[i].withdrawn) {
            intents[i].withdrawn = true;
            count--;
        }
    }
}

Search *lane_search(Lane *lane)
{
    if (lane->world->stepping && !lane_ask(lane))
        return NULL;
    if (!lane->search)
        lane->search = search_new();
    if (!lane->search)
        lane_fail(lane);
    return lane->search;
}

void *lane_keep(Lane *lane, const void *bytes, size_t size)
{
    void *copy = arena_copy(&lane->journal.details, bytes, 1, size);
    if (!copy)
        lane_fail(lane);
    return copy;
}

void lane_event(Lane *lane, Slot agent, Event event)
{
    const Event *kept = lane_keep(lane, &event, sizeof event);
    lane->journal.has_event = true;
    if (kept)
        lane_record(lane, RECORD_EVENT, agent)->event = kept;
}
