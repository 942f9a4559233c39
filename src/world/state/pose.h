// Positions and headings on their lattices, and the records that say when a held motion changes.
#pragma once

#include "base/trig.h"
#include "world/state/lanes.h"

// The nearest multiple of 1/65536, within the world's bounds.
static inline double snap(double length)
{
    double steps = clamp(length, -MAX_COORDINATE, MAX_COORDINATE) * FINE_STEPS;
    return (double)(int64_t)(steps + copysign(0.5, steps)) * (1.0 / FINE_STEPS);
}

static inline Vec3 snap_point(Vec3 point)
{
    return (Vec3){snap(point.x), snap(point.y), snap(point.z)};
}

// For no more than a few turns either way.
static inline int32_t fine_of(double degrees)
{
    double steps = degrees * FINE_STEPS;
    return (int32_t)(int64_t)(steps + copysign(0.5, steps));
}

static inline double degrees_of(int32_t fine)
{
    return fine * (1.0 / FINE_STEPS);
}

// Brings an angle that is less than a turn out of range into [0, FULL_TURN).
static inline int32_t wrap_angle(int32_t fine)
{
    fine += FULL_TURN & -(fine < 0);
    return fine >= FULL_TURN ? fine - FULL_TURN : fine;
}

// The turn from one heading to another, the short way round; a half turn is positive.
static inline int32_t turn_between(int32_t from, int32_t to)
{
    int32_t turn = wrap_angle(to - from);
    return turn > FULL_TURN / 2 ? turn - FULL_TURN : turn;
}

static inline Heading heading_after_a_tick(Heading heading)
{
    int32_t turned = heading.turn > heading.rate ? heading.rate : heading.turn;
    turned = turned < -heading.rate ? -heading.rate : turned;
    return (Heading){wrap_angle(heading.angle + turned), heading.turn - turned, heading.rate};
}

// Just what wrap_angle(fine_of(trig_angle(direction))) gives, but sooner.
int32_t heading_of(Vec2 direction);

static inline int32_t pitch_of(Vec3 direction)
{
    return fine_of(trig_angle((Vec2){vec2_length(vec3_flat(direction)), direction.z}));
}

// A turn rate in degrees a second, as fine steps a tick.
static inline int32_t fine_turn_rate(const World *world, double degrees_a_second)
{
    return fine_of(lesser(degrees_a_second / world->model->tick_rate, 180));
}

// The unit vector of a heading and a pitch.
Vec3 direction_of(int32_t heading, int32_t pitch);

static inline Vec3 nose_in(const World *world, Slot slot)
{
    return direction_of(heading_in(world, slot)->angle, attitude_in(world, slot)->pitch);
}

// The angle from an agent's nose to a point, 0 to 180. For one on the ground, as seen from above.
double angle_off_nose(const World *world, Slot slot, Vec3 point);

// These three journal what they set, if it is a change.

static inline void set_motion(Lane *lane, Slot slot, Motion motion)
{
    Motion *held = motion_in(lane->world, slot);
    if (vec3_equal(held->position, motion.position) && vec3_equal(held->velocity, motion.velocity))
        return;
    *held = motion;
    lane_mark(lane, lane->world->moving.items, slot, !vec3_equal(motion.velocity, (Vec3){0}));
    lane_motion(lane, slot, held);
}

static inline void set_heading(Lane *lane, Slot slot, Heading heading)
{
    Heading *held = heading_in(lane->world, slot);
    if (heading.turn == 0)
        heading.rate = 0;
    if (held->angle == heading.angle && held->turn == heading.turn &&
        (held->turn == 0 || held->rate == heading.rate))
        return;
    *held = heading;
    if (heading.turn != 0)
        lane_mark(lane, lane->world->turning.items, slot, true);
    lane_record(lane, RECORD_HEADING, slot)->heading = heading;
}

void set_attitude(Lane *lane, Slot slot, Attitude attitude);

// Puts an agent at rest somewhere, outside the move phase; unless only its host may move it.
void pose_place(World *world, Slot slot, Vec3 position);
// Stops an agent where it is, and its turning too.
void pose_halt(World *world, Slot slot);
