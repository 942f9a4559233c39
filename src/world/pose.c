#include "world/pose.h"

#include "world/flight.h"
#include "world/missiles.h"
#include "world/proximity.h"
#include "world/walking.h"

// So that steps that differ only by rounding, or a steady acceleration, seldom rouse everybody.
#define STEP_HEADROOM 1.05

Vec3 direction_of(int32_t heading, int32_t pitch)
{
    Vec2 level = trig_direction(degrees_of(heading)), climb = trig_direction(degrees_of(pitch));
    return (Vec3){level.x * climb.x, level.y * climb.x, climb.y};
}

int32_t pitch_in(const World *world, Slot slot)
{
    const BodyState *body = &world->bodies.items[slot];
    Body kind = agent_in(world, slot)->type->body;
    return kind == BODY_AIRCRAFT  ? body->aircraft.pitch
           : kind == BODY_MISSILE ? body->missile.pitch
                                  : 0;
}

double angle_off_nose(const World *world, Slot slot, Vec3 point)
{
    const Pose *pose = pose_in(world, slot);
    Vec3 offset = vec3_sub(point, pose->motion.position);
    Body body = agent_in(world, slot)->type->body;
    if (body == BODY_AIRCRAFT || body == BODY_MISSILE)
        return trig_angle_between(direction_of(pose->heading.angle, pitch_in(world, slot)), offset);
    if (offset.x == 0 && offset.y == 0)
        return 0;
    return fabs(degrees_of(turn_between(pose->heading.angle, heading_of(vec3_flat(offset)))));
}

static inline void set_motion(Lane *lane, Slot slot, Motion motion)
{
    Pose *pose = pose_in(lane->world, slot);
    if (vec3_equal(pose->motion.position, motion.position) &&
        vec3_equal(pose->motion.velocity, motion.velocity))
        return;
    pose->motion = motion;
    lane_record(lane, RECORD_MOTION, slot)->motion = motion;
}

static inline void set_heading(Lane *lane, Slot slot, Heading heading)
{
    Heading *held = &pose_in(lane->world, slot)->heading;
    if (heading.turn == 0)
        heading.rate = 0;
    if (held->angle == heading.angle && held->turn == heading.turn &&
        (held->turn == 0 || held->rate == heading.rate))
        return;
    *held = heading;
    lane_record(lane, RECORD_HEADING, slot)->heading = heading;
}

// A record made before the move phase says where the agent is when the tick ends, unless another
// follows. That holds only for an agent at rest, which is why these two leave it so.
void pose_place(World *world, Slot slot, Vec3 position)
{
    set_motion(main_lane(world), slot, (Motion){.position = snap_point(position)});
    pose_in(world, slot)->steer_at = 0;
    proximity_invalidate(world);
    world->all_roused = true;
}

void pose_halt(World *world, Slot slot)
{
    Pose *pose = pose_in(world, slot);
    set_motion(main_lane(world), slot, (Motion){.position = pose->motion.position});
    set_heading(main_lane(world), slot, (Heading){.angle = pose->heading.angle});
    pose->steer_at = TICK_NEVER;
}

static inline Heading heading_after_a_tick(Heading heading)
{
    int32_t turned = heading.turn > heading.rate    ? heading.rate
                     : heading.turn < -heading.rate ? -heading.rate
                                                    : heading.turn;
    return (Heading){wrap_angle(heading.angle + turned), heading.turn - turned, heading.rate};
}

FETCHING void fetch_body(const World *world, Slot slot)
{
    __builtin_prefetch(agent_cells(world, agent_in(world, slot)) + CELL_TURN_RATE);
    for (size_t offset = 0; offset < sizeof(BodyState); offset += CACHE_LINE)
        __builtin_prefetch((const char *)&world->bodies.items[slot] + offset);
}

static void decide(Lane *lane)
{
    const World *world = lane->world;
    if (lane->first == lane->end)
        return;
    lane_list_due(lane, &world->poses.items->steer_at, sizeof(Pose), world->tick);
    if (!ARRAY_RESERVE(&lane->strides, lane->due.count)) {
        lane_fail(lane);
        return;
    }
    double fastest_squared = 0;
    for (uint32_t i = 0; i < lane->due.count; i++) {
        if (i + 2 * FETCH_AHEAD < lane->due.count) {
            __builtin_prefetch(agent_in(world, lane->due.items[i + 2 * FETCH_AHEAD]));
            fetch_body(world, lane->due.items[i + FETCH_AHEAD]);
        }
        Slot slot = lane->due.items[i];
        const Agent *agent = agent_in(world, slot);
        Stride *stride = &lane->strides.items[lane->strides.count++];
        *stride = (Stride){slot, TICK_NEVER};
        stride->motion.position = position_in(world, slot);
        if (agent->alive && agent->type->body == BODY_WALKER)
            walker_decide(lane, stride);
        else if (agent->alive && agent->type->body == BODY_AIRCRAFT)
            aircraft_decide(world, stride);
        else if (agent->alive && agent->type->body == BODY_MISSILE)
            missile_decide(world, stride);
        Vec3 step = vec3_sub(stride->motion.position, position_in(world, slot));
        Vec3 held = stride->motion.velocity;
        fastest_squared =
            greater(fastest_squared, greater(vec3_dot(step, step), vec3_dot(held, held)));
    }
    lane->fastest = sqrt(fastest_squared);
}

static void set_attitude(Lane *lane, const Stride *stride, int32_t *pitch, int32_t bank)
{
    if (stride->pitch != *pitch || stride->bank != bank)
        lane_record(lane, RECORD_ATTITUDE, stride->agent)->attitude =
            (Attitude){stride->pitch, stride->bank};
    *pitch = stride->pitch;
}

// `before` is the heading as the tick began.
static void take_stride(Lane *lane, const Stride *stride, int32_t before)
{
    World *world = lane->world;
    Slot slot = stride->agent;
    const Agent *agent = agent_in(world, slot);
    BodyState *body = &world->bodies.items[slot];
    set_motion(lane, slot, stride->motion);
    pose_in(world, slot)->steer_at = stride->steer_at;
    if (stride->turn_rate > 0) {
        Heading turning = {before, turn_between(before, stride->facing), stride->turn_rate};
        set_heading(lane, slot, heading_after_a_tick(turning));
    }
    if (!agent->alive)
        return;
    if (agent->type->body == BODY_WALKER) {
        walker_conclude(world, stride);
    } else if (agent->type->body == BODY_AIRCRAFT) {
        set_attitude(lane, stride, &body->aircraft.pitch, body->aircraft.bank);
        body->aircraft.bank = stride->bank;
    } else if (agent->type->body == BODY_MISSILE) {
        set_attitude(lane, stride, &body->missile.pitch, 0);
    }
}

// Everybody goes on as held, which needs no record; a stride then corrects that where it differs.
static void advance(Lane *lane)
{
    const World *world = lane->world;
    const Stride *strides = lane->strides.items;
    const Turn *turns = lane->turns.items;
    uint32_t next_stride = 0, next_turn = 0;
    if (world->longest_step == 0 && lane->strides.count == 0 && lane->turns.count == 0)
        return; // nobody has ever moved
    for (Slot slot = lane->first; slot < lane->end; slot++) {
        Pose *pose = pose_in(world, slot);
        int32_t before = pose->heading.angle;
        pose->motion.position = vec3_add(pose->motion.position, pose->motion.velocity);
        if (pose->heading.turn != 0)
            pose->heading = heading_after_a_tick(pose->heading);
        if (next_stride < lane->strides.count && strides[next_stride].agent == slot)
            take_stride(lane, &strides[next_stride++], before);
        while (next_turn < lane->turns.count && turns[next_turn].agent == slot)
            set_heading(lane, slot, (Heading){.angle = turns[next_turn++].angle});
    }
}

void move_bodies(World *world)
{
    if (!proximity_refresh(world))
        return;
    lanes_run(world, decide);
    lanes_run(world, advance);
    double fastest = main_lane(world)->fastest;
    proximity_note_move(world, fastest);
    if (fastest > world->longest_step) {
        world->longest_step = fastest * STEP_HEADROOM;
        world->all_roused = true;
    }
}
