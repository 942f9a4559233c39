// Lanes: running a phase over all slots, and writing to the journal on the way.
#pragma once

#include "world/state/state.h"

static inline Lane *main_lane(const World *world)
{
    return &world->lanes.items[0];
}

// Memory ran out. The step goes on harmlessly, and fails at its end.
static inline void lane_fail(Lane *lane)
{
    lane->journal.failed = true;
    lane->patience = 0;
}

// The step has met a limit, on one thread. It goes on harmlessly, and fails at its end with the
// first such message. Returns false.
#define world_fail(world, ...)                                                                     \
    ((void)((world)->failure.kind != ERROR_NONE ||                                                 \
            error_set(&(world)->failure, ERROR_INPUT, __VA_ARGS__)),                               \
     false)

// Whether the lane has not failed, once the supervisor, if there is one, has had its say.
bool lane_ask(Lane *lane);

// For the head of every loop that can make a step long, which should end when this is false. A unit
// of `work` is about one agent's think.
static inline bool lane_goes_on(Lane *lane, int32_t work)
{
    return (lane->patience -= work) > 0 || lane_ask(lane);
}

// Adds to an array, or fails the lane.
#define LANE_PUSH(lane, array, ...)                                                                \
    do {                                                                                           \
        if ((array)->count == (array)->capacity)                                                   \
            (lane)->patience = 0;                                                                  \
        if (!ARRAY_PUSH(array, __VA_ARGS__))                                                       \
            lane_fail(lane);                                                                       \
    } while (0)

// Empties the lanes for a new tick, with as many as the world's options call for.
bool lanes_begin(World *world);
void lanes_free(World *world);
size_t lanes_bytes(const World *world);

// For the three that follow.
void lanes_share_split(World *world, uint32_t work);
void lanes_run_split(World *world, void (*work)(Lane *lane));
void lane_find_due(Lane *lane);

// Shares the slots out for the rest of the tick, among as many lanes as are worth it for so many
// agents with work to do.
static inline void lanes_share(World *world, uint32_t work)
{
    world->lanes_in_use = 1;
    main_lane(world)->end = world->agents.count;
    if (world->options.parallel.threads > 1)
        lanes_share_split(world, work);
}

// Calls `work` for each lane, and joins their records, intents and searches onto the main lane.
static inline void lanes_run(World *world, void (*work)(Lane *lane))
{
    if (world->lanes_in_use > 1)
        lanes_run_split(world, work);
    else
        work(main_lane(world));
}

// Sets `lane->due` to its share of what list_due has found.
static inline void lane_take_due(Lane *lane)
{
    const World *world = lane->world;
    lane->due.items = world->due.items;
    lane->due.count = world->due.count;
    if (world->lanes_in_use > 1)
        lane_find_due(lane);
}

// Lists in `world->due` the slots whose tick in the column has come, and tells whether there are
// any. Listing them first lets their memory be fetched ahead of its use.
static inline bool list_due(World *world, Schedule *schedule, const Tick *ticks)
{
    world->due.count = 0;
    if (!schedule_is_idle(schedule, world->agents.count, world->tick) &&
        !schedule_list(schedule, ticks, world->agents.count, world->tick, &world->due))
        lane_fail(main_lane(world));
    return world->due.count > 0;
}

// Whether no other lane has a slot in this word of `moving` or `turning`.
static inline bool lane_owns_word(const Lane *lane, uint32_t word)
{
    return lane->world->lanes_in_use <= 1 ||
           (word * 64 >= lane->first && word * 64 + 64 <= lane->end);
}

// Sets or clears a slot's bit there.
static inline void lane_mark(const Lane *lane, uint64_t *words, Slot slot, bool set)
{
    uint64_t *word = &words[slot / 64], bit = UINT64_C(1) << slot % 64;
    uint64_t flip = (__atomic_load_n(word, __ATOMIC_RELAXED) ^ -(uint64_t)set) & bit;
    if (lane_owns_word(lane, slot / 64))
        *word ^= flip;
    else
        __atomic_fetch_xor(word, flip, __ATOMIC_RELAXED);
}

enum { FETCH_AHEAD = 4 };

// A smaller world stays in the cache from tick to tick, and fetching ahead would only cost time.
static inline bool outgrows_cache(const World *world)
{
    return world->agents.count > 2048;
}

// For a function that only prefetches. Left as a call, gcc takes it to have no effect and drops it.
#define FETCHING static inline __attribute__((always_inline))

static inline void intend(Actor *actor, const Action *source, Intent intent)
{
    intent.agent = actor->slot;
    intent.source = source;
    LANE_PUSH(actor->lane, &actor->lane->intents, intent);
}

// Takes back the actor's latest `count` intents from `source`, unless another agent has formed one
// since.
void withdraw_intents(Actor *actor, const Action *source, uint32_t count);

// NULL, with the lane failed, when memory runs out or the step is to end.
Search *lane_search(Lane *lane);

// For lane_record, when the journal is full.
Record *lane_grow_journal(Lane *lane);

// Adds a record for the caller to fill in where it lies, which is much quicker than copying one.
static inline Record *lane_record(Lane *lane, RecordKind kind, Slot agent)
{
    Journal *journal = &lane->journal;
    Record *record = journal->records.count < journal->records.capacity
                         ? &journal->records.items[journal->records.count++]
                         : lane_grow_journal(lane);
    record->kind = kind;
    record->plain = false;
    record->sent_by = 0;
    record->agent = agent;
    return record;
}

// A copy that lasts as long as the journal. NULL, with the lane failed, when memory runs out.
void *lane_keep(Lane *lane, const void *bytes, size_t size);

static inline void lane_motion(Lane *lane, Slot agent, const Motion *motion)
{
    PackedMotion packed = {vec3_flat(motion->position), {vec3_flat(motion->velocity)}};
    if (motion->position.z != 0 || motion->velocity.z != 0) {
        packed = (PackedMotion){{UNSET, UNSET}, {.aloft = lane_keep(lane, motion, sizeof *motion)}};
        if (!packed.aloft)
            return;
    }
    lane_record(lane, RECORD_MOTION, agent)->motion = packed;
}

// An event between `agent` and `other`, for the caller to fill in further.
static inline Event event_with(EventKind kind, Slot other)
{
    return (Event){.kind = kind, .other = other, .missile = NO_SLOT};
}

void lane_event(Lane *lane, Slot agent, Event event);
