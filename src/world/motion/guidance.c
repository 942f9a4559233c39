// Where a missile points its nose. In each tick its law of guidance names a course, and the nose
// turns toward that as far as the turn rate allows. Velocities and times here are per tick.
//
// No law reaches a target inside the missile's turning circle: it would go round it for ever. A
// fast target soon leaves the circle by itself. Once a missile has passed a slow one, it extends:
// it flies straight on until the target will be outside the circle when it has come round. From
// then on it flies at the meeting point. Pursuit ends in an ever tighter turn on a target that
// crosses, so it would miss a small one in the same way on every pass.
#include "world/motion/bodies.h"
#include "world/motion/flight.h"
#include "world/state/pose.h"

#define SLOW_TARGET 0.25 // of the missile's speed
#define CIRCLE_MARGIN 1.05
#define LOCK_MARGIN 2.0 // degrees

// Aims at where the target will be, `lead` of the way to the meeting. Even pure pursuit allows for
// the tick that both are about to fly, or it would miss a small target by the width of that step.
static Vec3 lead_course(Vec3 offset, Vec3 velocity, double step, double lead)
{
    double meeting = time_to_intercept(offset, velocity, step);
    double ahead = lead * meeting + (1 - lead) * lesser(meeting, 1);
    return vec3_add(offset, vec3_scale(velocity, ahead));
}

// Turns `gain` times as fast as the line of sight does. That needs a closing target ahead, and in
// the last ticks the line swings too fast to follow; pursuit or a full lead stands in there.
static Vec3 proportional_course(const Missile *missile, double gain, Vec3 offset, Vec3 velocity,
                                double step)
{
    Vec3 relative = vec3_sub(velocity, vec3_scale(missile->nose, step));
    double closing = -vec3_dot(offset, relative), range_squared = vec3_dot(offset, offset);
    if (closing <= 0 || vec3_dot(offset, missile->nose) <= 0)
        return lead_course(offset, velocity, step, 0);
    if (range_squared < gain * closing)
        return lead_course(offset, velocity, step, 1);
    Vec3 swing = vec3_scale(vec3_cross(offset, relative), gain / range_squared);
    return vec3_add(missile->nose, vec3_cross(swing, missile->nose));
}

static Vec3 wanted_course(const World *world, Slot slot, double step)
{
    const Missile *missile = missile_in(world, slot);
    const Weapon *weapon = missile_weapon(world, missile);
    const Motion *target = motion_in(world, missile->target);
    Vec3 offset = vec3_sub(target->position, position_in(world, slot));
    if (weapon->guidance == GUIDANCE_PROPORTIONAL)
        return proportional_course(missile, weapon->gain, offset, target->velocity, step);
    double lead = weapon->guidance == GUIDANCE_LEAD ? weapon->lead : 0;
    return lead_course(offset, target->velocity, step, missile->overshot ? 1 : lead);
}

// Both directions are unit vectors, and so is the result.
static Vec3 turn_toward(Vec3 nose, Vec3 wanted, double degrees)
{
    Vec2 most = trig_direction(degrees);
    double ahead = vec3_dot(nose, wanted);
    if (ahead >= most.x)
        return wanted;
    // Straight behind, every way round is as short: it takes the level one.
    Vec3 level = vec3_direction((Vec3){-nose.y, nose.x, 0}, (Vec3){1, 0, 0});
    Vec3 aside = vec3_direction(vec3_sub(wanted, vec3_scale(nose, ahead)), level);
    return vec3_direction(vec3_add(vec3_scale(nose, most.x), vec3_scale(aside, most.y)), nose);
}

// How far a point is from the centre of the missile's tightest turn toward it. That is a polygon
// with sides of `step`, the last of which it has just flown.
static double from_centre_of_turn(Vec3 nose, Vec3 offset, double radius, double step)
{
    return vec2_length(
        (Vec2){vec3_dot(nose, offset) + step / 2, vec3_length(vec3_cross(nose, offset)) - radius});
}

static bool must_extend(const World *world, Slot slot, double step)
{
    const Missile *missile = missile_in(world, slot);
    const Weapon *weapon = missile_weapon(world, missile);
    const Motion *target = motion_in(world, missile->target);
    Vec3 offset = vec3_sub(target->position, position_in(world, slot));
    if (vec3_dot(missile->nose, offset) > 0 || vec3_length(target->velocity) >= SLOW_TARGET * step)
        return false;
    double degrees = lesser(weapon->turn_rate / world->model->tick_rate, 180);
    Vec2 half_turn = trig_direction(degrees / 2);
    double radius = step / 2 * half_turn.x / half_turn.y;
    // Coming round to a target that is just behind takes three quarters of a lap.
    Vec3 later = vec3_add(offset, vec3_scale(target->velocity, 270 / degrees));
    double room = from_centre_of_turn(missile->nose, later, radius, step);
    if (missile->extending)
        return room < CIRCLE_MARGIN * radius + step;
    // Going round a target that is further than this from the centre, it would lose its lock.
    double orbit = weapon->boresight < 180 ? -trig_direction(weapon->boresight).x * radius : radius;
    return greater(room, from_centre_of_turn(missile->nose, offset, radius, step)) <
           lesser(orbit, radius - radius_in(world, missile->target) - weapon->radius);
}

// A seeker that cannot look straight back extends on a spiral, with the target at its edge.
static bool keeps_lock_if_straight(const World *world, Slot slot, double step)
{
    const Missile *missile = missile_in(world, slot);
    const Motion *target = motion_in(world, missile->target);
    Vec3 next = vec3_add(position_in(world, slot), vec3_scale(missile->nose, step));
    Vec3 offset = vec3_sub(vec3_add(target->position, target->velocity), next);
    double boresight = missile_weapon(world, missile)->boresight;
    return boresight >= 180 || trig_angle_between(missile->nose, offset) < boresight - LOCK_MARGIN;
}

static void missile_decide(Lane *lane, Stride *stride)
{
    const World *world = lane->world;
    Missile *missile = missile_in(world, stride->agent);
    const Weapon *weapon = missile_weapon(world, missile);
    double tick_rate = world->model->tick_rate;
    missile->speed =
        lesser(missile->speed + weapon->acceleration / tick_rate, lesser(weapon->speed, MAX_SPEED));
    double step = missile->speed / tick_rate;
    bool guided = missile->target != NO_SLOT && weapon->turn_rate > 0;
    missile->extending = guided && must_extend(world, stride->agent, step);
    missile->overshot |= missile->extending;
    if (guided && !(missile->extending && keeps_lock_if_straight(world, stride->agent, step))) {
        Vec3 wanted = vec3_direction(wanted_course(world, stride->agent, step), missile->nose);
        missile->nose =
            turn_toward(missile->nose, wanted, lesser(weapon->turn_rate / tick_rate, 180));
    }
    Vec3 left = vec3_sub(missile->aim, position_in(world, stride->agent));
    bool arrives = weapon->guidance == GUIDANCE_NONE && vec3_length(left) <= step;
    if (weapon->guidance == GUIDANCE_NONE) // afresh, or rounding would take it off its line
        missile->nose = vec3_direction(left, missile->nose);
    stride->facing = heading_of(vec3_flat(missile->nose));
    stride->attitude.pitch = pitch_of(missile->nose);
    stride_through_air(world, stride, arrives ? left : vec3_scale(missile->nose, step));
}

const BodyRules missile_rules = {
    .pool = POOL_MISSILES,
    .cruises = true,
    .decide = missile_decide,
    .conclude = conclude_flight,
};
