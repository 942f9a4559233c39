#include "world/state/lanes.h"

#include <stdlib.h>
#include <string.h>

// More lanes than threads even out the work; too few slots in each would not pay for the hand-over.
enum { LANES_PER_THREAD = 4, LEAST_SLOTS_PER_LANE = 8 };
// The work between two questions to the supervisor, each of which costs about one unit.
enum { PATIENCE = 128 };

#define LANE_ARRAYS(X)                                                                             \
    X(journal.records)                                                                             \
    X(intents) X(searches) X(turns) X(strides) X(due) X(nearby) X(corners) X(discs)

bool lanes_begin(World *world)
{
    uint32_t threads = world->options.parallel.threads;
    uint32_t wanted = threads > 1 ? threads * LANES_PER_THREAD : 1;
    while (world->lanes.count < wanted) {
        if (!ARRAY_PUSH(&world->lanes, (Lane){.world = world}))
            return false;
    }
    for (uint32_t i = 0; i < world->lanes.count; i++) {
        Lane *lane = &world->lanes.items[i];
#define EMPTY(name) lane->name.count = 0;
        LANE_ARRAYS(EMPTY)
#undef EMPTY
        arena_reset(&lane->journal.details);
        lane->journal.has_failure = false;
        lane->fastest = 0;
    }
    world->published = 0;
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
}

size_t lanes_bytes(const World *world)
{
    size_t bytes = ARRAY_BYTES(&world->lanes);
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
    MOVE(intents)
#undef MOVE
    main->journal.failed |= lane->journal.failed;
    main->journal.has_failure |= lane->journal.has_failure;
    main->fastest = greater(main->fastest, lane->fastest);
}

void lanes_run(World *world, void (*work)(Lane *lane))
{
    const Parallel *parallel = &world->options.parallel;
    uint64_t slots = world->agents.count;
    uint32_t least = world->options.lane_slots ? world->options.lane_slots : LEAST_SLOTS_PER_LANE;
    uint32_t count = parallel->threads > 1 ? (uint32_t)slots / least : 1;
    if (count > world->lanes.count)
        count = world->lanes.count;
    if (count <= 1) {
        main_lane(world)->first = 0;
        main_lane(world)->end = (Slot)slots;
        work(main_lane(world));
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        world->lanes.items[i].first = (Slot)(slots * i / count);
        world->lanes.items[i].end = (Slot)(slots * (i + 1) / count);
    }
    parallel->run(parallel->pool, run_lane, &(Phase){world, work}, count);
    for (uint32_t i = 1; i < count; i++)
        join(main_lane(world), &world->lanes.items[i]);
}

void lane_list_due(Lane *lane, const Tick *ticks, Tick by)
{
    lane->due.count = 0;
    if (!ARRAY_RESERVE(&lane->due, lane->end - lane->first)) {
        lane_fail(lane);
        return;
    }
    Slot *due = lane->due.items;
    uint32_t count = 0;
    for (Slot slot = lane->first, end = lane->end; slot < end; slot++) {
        due[count] = slot;
        count += ticks[slot] <= by;
    }
    lane->due.count = count;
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
    if (kept)
        lane_record(lane, RECORD_EVENT, agent)->event = kept;
}
