// The move phase has two halves. In the first, every body that is due looks at the others as they
// stood when the tick began, and decides on a stride; in the second, all move. So the order in
// which they decide changes nothing. A body that is not due goes on with the velocity and the turn
// that it holds, which needs no record.
#include "world/motion/bodies.h"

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

FETCHING void fetch_body(const World *world, Slot slot)
{
    const Agent *agent = agent_in(world, slot);
    __builtin_prefetch(agent_cells(world, agent) + CELL_TURN_RATE);
    if (agent->body != BODY_WALKER || agent->body_row == NO_ROW)
        return;
    __builtin_prefetch(stance_in(world, slot));
    __builtin_prefetch(walker_in(world, slot));
    __builtin_prefetch((const char *)walker_in(world, slot) + CACHE_LINE);
}

static void decide(Lane *lane)
{
    World *world = lane->world;
    lane_take_due(lane);
    if (!ARRAY_RESERVE(&lane->strides, lane->due.count)) {
        lane_fail(lane);
        return;
    }
    double fastest_squared = 0;
    for (uint32_t i = 0; i < lane->due.count && lane_goes_on(lane, 1); i++) {
        if (i + 2 * FETCH_AHEAD < lane->due.count) {
            __builtin_prefetch(agent_in(world, lane->due.items[i + 2 * FETCH_AHEAD]));
            fetch_body(world, lane->due.items[i + FETCH_AHEAD]);
        }
        Slot slot = lane->due.items[i];
        Stride *stride = &lane->strides.items[lane->strides.count++];
        *stride = (Stride){slot, TICK_NEVER};
        stride->motion.position = position_in(world, slot);
        stride->faced = heading_in(world, slot)->angle;
        if (agent_in(world, slot)->alive && body_rules(world, slot)->decide)
            body_rules(world, slot)->decide(lane, stride);
        Vec3 step = vec3_sub(stride->motion.position, position_in(world, slot));
        Vec3 held = stride->motion.velocity;
        double squared = greater(vec3_dot(step, step), vec3_dot(held, held));
        note_stride(world, slot, squared);
        fastest_squared = greater(fastest_squared, squared);
    }
    lane->fastest = sqrt(fastest_squared);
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
}

static void go_on_as_held(const Lane *lane)
{
    Motion *motions = lane->world->motions.items;
    Heading *headings = lane->world->headings.items;
    for (size_t slot = lane->first, end = lane->end; slot < end; slot++) {
        motions[slot].position = vec3_add(motions[slot].position, motions[slot].velocity);
        if (headings[slot].turn != 0)
            headings[slot] = heading_after_a_tick(headings[slot]);
    }
}

static void take_turn(Lane *lane, const Turn *turn)
{
    assert(turn->agent >= lane->first && turn->agent < lane->end);
    set_heading(lane, turn->agent, (Heading){.angle = turn->angle});
}

// Strides and turns correct what is held where they differ: in the order of slots, and for one
// agent the stride first.
static void advance(Lane *lane)
{
    if (!lane->world->stirring && lane->strides.count == 0 && lane->turns.count == 0)
        return; // nobody has ever moved
    go_on_as_held(lane);
    uint32_t turn = 0;
    for (uint32_t i = 0; i < lane->strides.count; i++) {
        const Stride *stride = &lane->strides.items[i];
        while (turn < lane->turns.count && lane->turns.items[turn].agent < stride->agent)
            take_turn(lane, &lane->turns.items[turn++]);
        take_stride(lane, stride);
    }
    while (turn < lane->turns.count)
        take_turn(lane, &lane->turns.items[turn++]);
}

void move_bodies(World *world)
{
    if (!proximity_refresh(world))
        return;
    placed_prepare(world);
    if (list_due(world, &world->steerers, world->steer_at.items) || world->hosted.count > 0)
        lanes_run(world, decide);
    world->stirring |= main_lane(world)->fastest > 0 || world->placed.count > 0;
    lanes_run(world, advance);
    placed_conclude(world);
    proximity_note_move(world, main_lane(world)->fastest);
}
