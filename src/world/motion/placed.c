// A placed body ends that tick where it was put, and then goes on at the velocity that it was
// given, as any held motion does.
//
// A hosted body decides its strides by the rules of its kind, but does not take them: each becomes
// a wish, which the host may read and follow. A stride is meant to last many ticks, so beside the
// wish is kept where following it would have led. While the body stays near that, the wish stands,
// and a host that follows it costs no more steering than the world would. When it does not, the
// body is told that it has strayed, and decides again from where it is.
//
// To the agents that rest while they watch a distance, and to the index of neighbours, a small jump
// is one more step. Only a large one rouses those who watch.
#include "world/motion/placed.h"

#include "world/motion/bodies.h"
#include "world/motion/walking.h"
#include "world/sense/proximity.h"
#include "world/state/pace.h"
#include "world/state/pose.h"

// In radii, beside a little over one step: how far a body may be from where its wish led, and the
// wish stand.
#define LEEWAY 0.5
// In steps at its own speed: the longest jump that is taken to be an ordinary correction.
#define ORDINARY_JUMP 3.0

static bool is_zero(Vec3 vector)
{
    return vec3_equal(vector, (Vec3){0});
}

void hosted_begin(World *world, Slot slot)
{
    *hosted_in(world, slot) = (Hosted){.expected = position_in(world, slot)};
    LANE_PUSH(main_lane(world), &world->hosted, handle_in(world, slot));
}

// Others last saw it before its latest move, unless it was placed then too and so made none.
static void note_hosted_jump(World *world, Slot slot, double jump_squared, Vec3 step)
{
    Hosted *hosted = hosted_in(world, slot);
    Tick placed_at = hosted->placed_at;
    hosted->placed_at = world->tick;
    bool stood = placed_at + 1 == world->tick;
    double pace = pace_in(world, slot);
    if (stood && jump_squared <= pace * pace)
        return;
    double jump = sqrt(jump_squared) + (stood ? 0 : vec3_length(motion_in(world, slot)->velocity));
    if (jump <= pace && placed_at != world->tick)
        return;
    note_jump(world, slot);
    double own_step = cells_in(world, slot)[CELL_SPEED] / world->model->tick_rate;
    if (jump <= ORDINARY_JUMP * greater(vec3_length(step), own_step))
        pace_raise(world, slot, jump);
}

// How many more ticks it can hold its motion, and stay within the world's bounds.
static Tick ticks_in_bounds(const Motion *motion)
{
    Vec3 at = motion->position, step = motion->velocity;
    double room = MAX_COORDINATE - greater(fabs(at.x), greater(fabs(at.y), fabs(at.z)));
    double pace = greater(fabs(step.x), greater(fabs(step.y), fabs(step.z)));
    return room >= pace * MAX_TICKS ? MAX_TICKS : (Tick)(room / pace);
}

static void stray(World *world, Slot slot, bool far)
{
    if (body_rules(world, slot)->stray)
        body_rules(world, slot)->stray(world, slot, far);
}

// One that the world moves goes on by its own rules, and stops short of the world's bounds.
static void note_displacement(World *world, Slot slot, const Motion *motion)
{
    note_jump(world, slot);
    stray(world, slot, true);
    Tick edge = ticks_in_bounds(motion);
    if (edge < MAX_TICKS - world->tick)
        steer_by(world, slot, world->tick + 1 + edge);
    proximity_note(world, slot);
}

// Points one that flies the way that it is going, and returns its heading.
static int32_t align_with_flight(Lane *lane, Slot slot, Vec3 step, int32_t heading)
{
    if (!is_zero(step))
        set_attitude(lane, slot, (Attitude){pitch_of(step), 0});
    bool has_course = step.x != 0 || step.y != 0;
    return heading == HEADING_KEPT && has_course ? heading_of(vec3_flat(step)) : heading;
}

void place_bodies(World *world, const Placement *placements, uint32_t count)
{
    Lane *lane = main_lane(world);
    if (!ARRAY_RESERVE(&world->placed, (size_t)world->placed.count + count)) {
        lane_fail(lane);
        return;
    }
    way_index_expire(world);
    for (const Placement *placement = placements; placement < placements + count; placement++) {
        Slot slot = slot_here(world, placement->agent);
        if (slot == NO_SLOT || agent_in(world, slot)->body == BODY_NONE)
            continue;
        const Agent *agent = agent_in(world, slot);
        Motion motion = placement->motion;
        if (!agent->alive)
            motion.velocity = (Vec3){0};
        Vec3 jump = vec3_sub(motion.position, position_in(world, slot));
        double step = vec3_dot(motion.velocity, motion.velocity);
        if (type_in(world, slot)->hosted)
            note_hosted_jump(world, slot, vec3_dot(jump, jump), motion.velocity);
        else
            note_displacement(world, slot, &motion);
        if (step > pace_in(world, slot) * pace_in(world, slot))
            pace_raise(world, slot, sqrt(step));
        set_motion(lane, slot, motion);
        int32_t heading = placement->heading;
        if (body_flies(agent->body))
            heading = align_with_flight(lane, slot, motion.velocity, heading);
        set_heading(lane, slot,
                    (Heading){heading != HEADING_KEPT ? heading : heading_in(world, slot)->angle});
        world->placed.items[world->placed.count++].agent = slot;
        proximity_follow_jump(world, slot);
    }
}

// Carries the wish on by a tick, or has the body decide again.
static void review_wish(World *world, Slot slot)
{
    Hosted *hosted = hosted_in(world, slot);
    const Motion *motion = motion_in(world, slot);
    if (hosted->placed_at != world->tick && ticks_in_bounds(motion) == 0) {
        set_motion(main_lane(world), slot, (Motion){.position = motion->position});
        proximity_note(world, slot);
    }
    if (!agent_in(world, slot)->alive)
        hosted->velocity = (Vec3){0};
    Vec3 error = vec3_sub(motion->position, hosted->expected);
    double leeway = LEEWAY * radius_in(world, slot);
    bool far = vec3_dot(error, error) > leeway * leeway + 2 * vec3_dot(hosted->step, hosted->step);
    if (far || world->steer_at.items[slot] <= world->tick)
        stray(world, slot, far);
    if (far)
        hosted->expected = motion->position;
    hosted->step = hosted->velocity;
    hosted->expected = vec3_add(hosted->expected, hosted->step);
    if (is_zero(hosted->step))
        hosted->turn_rate = 0;
}

void placed_prepare(World *world)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < world->hosted.count; i++) {
        Slot slot = slot_here(world, world->hosted.items[i]);
        if (slot == NO_SLOT)
            continue;
        world->hosted.items[kept++] = world->hosted.items[i];
        review_wish(world, slot);
    }
    world->hosted.count = kept;
    for (uint32_t i = 0; i < world->placed.count; i++) {
        Placed *placed = &world->placed.items[i];
        placed->position = position_in(world, placed->agent);
        Tick *steer_at = &world->steer_at.items[placed->agent];
        if (*steer_at <= world->tick && !type_in(world, placed->agent)->hosted) {
            *steer_at = world->tick + 1;
            proximity_note(world, placed->agent);
        }
    }
}

// Leaves a stride that changes nothing of the body's pose.
static void make_wish(const World *world, Stride *stride)
{
    Hosted *hosted = hosted_in(world, stride->agent);
    const Motion *held = motion_in(world, stride->agent);
    hosted->step = vec3_sub(stride->motion.position, held->position);
    hosted->velocity = stride->motion.velocity;
    hosted->expected = stride->motion.position;
    if (stride->turn_rate > 0) {
        hosted->facing = stride->facing;
        hosted->turn_rate = stride->turn_rate;
    }
    stride->motion = (Motion){vec3_add(held->position, held->velocity), held->velocity};
    stride->turn_rate = 0;
    stride->attitude = *attitude_in(world, stride->agent);
}

void placed_overrule(Lane *lane)
{
    const World *world = lane->world;
    for (uint32_t i = 0; i < lane->strides.count; i++) {
        if (type_in(world, lane->strides.items[i].agent)->hosted)
            make_wish(world, &lane->strides.items[i]);
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < lane->turns.count; i++) {
        Turn turn = lane->turns.items[i];
        if (type_in(world, turn.agent)->hosted) {
            hosted_in(world, turn.agent)->facing = turn.angle;
            hosted_in(world, turn.agent)->turn_rate = FULL_TURN / 2;
        } else {
            lane->turns.items[kept++] = turn;
        }
    }
    lane->turns.count = kept;
}

// Each has just been moved on with all the rest, which its record does not say.
void placed_conclude(World *world)
{
    for (uint32_t i = 0; i < world->placed.count; i++) {
        motion_in(world, world->placed.items[i].agent)->position = world->placed.items[i].position;
        proximity_follow_jump(world, world->placed.items[i].agent);
    }
}
