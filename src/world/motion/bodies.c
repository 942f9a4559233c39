// The move phase has two halves. In the first, every body that is due looks at the others as they
// stood when the tick began, and decides on a stride; in the second, all move. So the order in
// which they decide changes nothing. A body that is not due goes on with the velocity and the turn
// that it holds, which needs no record.
#include "world/motion/bodies.h"

#include "world/motion/fetching.h"
#include "world/motion/placed.h"
#include "world/sense/proximity.h"
#include "world/state/pace.h"
#include "world/state/pose.h"

static const BodyRules *const rules_by_body[] = {
    [BODY_WALKER] = &walker_rules,
    [BODY_AIRCRAFT] = &aircraft_rules,
    [BODY_FIXED] = &(const BodyRules){POOL_NONE},
    [BODY_NONE] = &(const BodyRules){POOL_NONE},
    [BODY_MISSILE] = &missile_rules,
};

const BodyRules *body_rules(const World *world, Slot slot)
{
    return rules_by_body[agent_in(world, slot)->body];
}

void body_stop(World *world, Slot slot)
{
    if (body_rules(world, slot)->stop)
        body_rules(world, slot)->stop(world, slot);
}

// Field by field, which the compiler does not turn into a slow loop.
static inline void stand(const World *world, Slot slot, Stride *stride)
{
    stride->agent = slot;
    stride->steer_at = TICK_NEVER;
    stride->motion.position = position_in(world, slot);
    stride->motion.velocity = (Vec3){0};
    stride->faced = heading_in(world, slot)->angle;
    stride->facing = stride->turn_rate = 0;
    stride->attitude = (Attitude){0};
    stride->status = WALK_IDLE;
    stride->settled = stride->halted = false;
    stride->way = (Vec2){0};
}

static void decide(Lane *lane)
{
    World *world = lane->world;
    lane_take_due(lane);
    if (!ARRAY_RESERVE(&lane->strides, lane->due.count)) {
        lane_fail(lane);
        return;
    }
    for (uint32_t i = 0; i < lane->due.count && lane_goes_on(lane, 1); i++) {
        if (outgrows_cache(world))
            fetch_to_decide(world, &lane->due.items[i], lane->due.count - i);
        Slot slot = lane->due.items[i];
        Stride *stride = &lane->strides.items[lane->strides.count++];
        stand(world, slot, stride);
        if (agent_in(world, slot)->alive && body_rules(world, slot)->decide)
            body_rules(world, slot)->decide(lane, stride);
        Vec3 step = vec3_sub(stride->motion.position, position_in(world, slot));
        Vec3 held = stride->motion.velocity;
        stride->step_squared = greater(vec3_dot(step, step), vec3_dot(held, held));
        note_stride(world, slot, stride->step_squared);
    }
    if (world->hosted.count > 0)
        placed_overrule(lane);
}

static void take_stride(Lane *lane, const Stride *stride)
{
    World *world = lane->world;
    Slot slot = stride->agent;
    set_motion(lane, slot, stride->motion);
    world->steer_at.items[slot] = stride->steer_at;
    if (stride->turn_rate > 0) {
        Heading turning = {stride->faced, turn_between(stride->faced, stride->facing),
                           stride->turn_rate};
        set_heading(lane, slot, heading_after_a_tick(turning));
    }
    if (agent_in(world, slot)->alive && body_rules(world, slot)->conclude)
        body_rules(world, slot)->conclude(lane, stride);
    if (!proximity_follow_stride(world, slot, stride->step_squared))
        LANE_PUSH(lane, &lane->strays, slot);
}

// The bits of a word of `moving` or `turning` that are for the lane's slots.
static inline uint64_t own_bits(const Lane *lane, const uint64_t *words, uint32_t word)
{
    uint64_t bits = __atomic_load_n(&words[word], __ATOMIC_RELAXED);
    if (!bits || lane_owns_word(lane, word))
        return bits;
    bits &= lane->first / 64 == word ? UINT64_MAX << lane->first % 64 : UINT64_MAX;
    return lane->end / 64 == word ? bits & ~(UINT64_MAX << lane->end % 64) : bits;
}

static inline void move_on(const Lane *lane, uint32_t word)
{
    uint64_t bits = own_bits(lane, lane->world->moving.items, word);
    Motion *first = motion_in(lane->world, word * 64);
    size_t ahead = word * 64 + 128 <= lane->end ? 64 : 0;
    for (; bits; bits &= bits - 1) {
        Motion *motion = first + (uint32_t)__builtin_ctzll(bits);
        __builtin_prefetch(motion + ahead, 1);
        pair_store(&motion->position, pair_load(&motion->position) + pair_load(&motion->velocity));
        motion->position.z += motion->velocity.z;
    }
}

static inline void turn_on(const Lane *lane, uint32_t word)
{
    uint64_t *turning = lane->world->turning.items;
    for (uint64_t bits = own_bits(lane, turning, word); bits; bits &= bits - 1) {
        Slot slot = word * 64 + (uint32_t)__builtin_ctzll(bits);
        Heading *heading = heading_in(lane->world, slot);
        *heading = heading_after_a_tick(*heading);
        if (heading->turn == 0)
            lane_mark(lane, turning, slot, false);
    }
}

static void take_turn(Lane *lane, const Turn *turn)
{
    assert(turn->agent >= lane->first && turn->agent < lane->end);
    if (turn + 2 * FETCH_AHEAD < lane->turns.items + lane->turns.count)
        __builtin_prefetch(heading_in(lane->world, turn[2 * FETCH_AHEAD].agent), 1);
    set_heading(lane, turn->agent, (Heading){.angle = turn->angle});
}

// Strides and turns correct what is held where they differ: in the order of slots, and for one
// agent the stride first.
__attribute__((noinline)) static void correct(Lane *lane)
{
    uint32_t turn = 0;
    for (uint32_t i = 0; i < lane->strides.count; i++) {
        const Stride *stride = &lane->strides.items[i];
        if (i + 4 * FETCH_AHEAD < lane->strides.count && outgrows_cache(lane->world))
            fetch_to_show(lane->world, stride[4 * FETCH_AHEAD].agent,
                          stride[2 * FETCH_AHEAD].agent);
        while (turn < lane->turns.count && lane->turns.items[turn].agent < stride->agent)
            take_turn(lane, &lane->turns.items[turn++]);
        take_stride(lane, stride);
    }
    while (turn < lane->turns.count)
        take_turn(lane, &lane->turns.items[turn++]);
}

static void advance(Lane *lane)
{
    for (uint32_t word = lane->first / 64; word * 64 < lane->end; word++) {
        move_on(lane, word);
        turn_on(lane, word);
    }
    if (lane->strides.count > 0 || lane->turns.count > 0)
        correct(lane);
}

void move_bodies(World *world)
{
    way_index_expire(world);
    bool placing = world->hosted.count > 0 || world->placed.count > 0;
    if (placing)
        placed_prepare(world);
    if (list_due(world, &world->steerers, world->steer_at.items) || world->hosted.count > 0) {
        if (!proximity_refresh(world))
            return;
#ifdef TICKFRAY_VALIDATE
        if (!main_lane(world)->journal.failed && !proximity_is_true(world))
            error_set(&world->failure, ERROR_SYSTEM, "the index of neighbours is unsound");
#endif
        lanes_run(world, decide);
    }
    proximity_grow_older(world);
    lanes_run(world, advance);
    const Lane *lane = main_lane(world);
    for (uint32_t i = 0; i < lane->strays.count; i++)
        proximity_note(world, lane->strays.items[i]);
    if (placing)
        placed_conclude(world);
}
