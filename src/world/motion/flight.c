// An aircraft is a point that flies where its nose points. In each tick an action names a course,
// and the nose swings toward it, with heading and pitch sharing the turn rate. Near a limit of
// altitude the pitch is held to that from which it can still level off. Bank is only for show.
#include "world/motion/flight.h"

#include "world/motion/bodies.h"
#include "world/motion/clearance.h"
#include "world/sense/ground.h"
#include "world/state/pose.h"

// Degrees, and degrees a second. Short of the vertical, a heading always means something.
#define STEEPEST_PITCH 80.0
#define STEEPEST_BANK 70.0
#define ROLL_RATE 180.0
// The share of the turn rate that pitch gets when heading wants the rest: the root of a half.
#define PITCH_SHARE 0.7071
// It turns back for a point only once that is outside a circle this much wider than its tightest.
#define CIRCLE_MARGIN 1.4

// `limit` may be unset, and comparisons with that are false.
static double at_least(double number, double limit)
{
    return number < limit ? limit : number;
}

static double at_most(double number, double limit)
{
    return number > limit ? limit : number;
}

static double allowed_speed(const World *world, const double *cells, double speed)
{
    double crawl = 2 * world->model->tick_rate / FINE_STEPS; // the least that still moves it
    speed = at_most(at_least(speed, cells[CELL_MIN_SPEED]), cells[CELL_MAX_SPEED]);
    return clamp(speed, crawl, MAX_SPEED);
}

static void aircraft_begin(World *world, Slot slot)
{
    const double *cells = cells_in(world, slot);
    *aircraft_in(world, slot) = (Aircraft){.speed = allowed_speed(world, cells, cells[CELL_SPEED]),
                                           .ordered_at = TICK_NEVER};
}

void aircraft_steer(Actor *actor, Vec3 course, double speed)
{
    Aircraft *aircraft = aircraft_in(actor->world, actor->slot);
    aircraft->ordered_at = actor->mind.now;
    aircraft->course = course;
    aircraft->ordered_speed = speed;
}

static double turn_radius(double speed, double turn_rate)
{
    return turn_rate > 0 ? speed / (turn_rate * RADIANS_PER_DEGREE) : INFINITY;
}

double aircraft_turn_radius(const Actor *actor)
{
    return turn_radius(aircraft_in(actor->world, actor->slot)->speed,
                       actor->mind.scope.cells[CELL_TURN_RATE]);
}

Vec3 aircraft_attainable(const Actor *actor, Vec3 point)
{
    const double *cells = actor->mind.scope.cells;
    double step = aircraft_in(actor->world, actor->slot)->speed / actor->mind.tick_rate;
    point.z = at_least(
        point.z, clearance_over(actor->world, vec3_flat(point), aircraft_turn_radius(actor), step));
    point.z = at_most(at_least(point.z, cells[CELL_MIN_ALTITUDE]), cells[CELL_MAX_ALTITUDE]);
    return point;
}

void aircraft_head_for(Actor *actor, Vec3 point, double speed)
{
    Vec3 nose = nose_in(actor->world, actor->slot);
    Vec3 offset = vec3_sub(point, position_in(actor->world, actor->slot));
    double radius = aircraft_turn_radius(actor), ahead = vec3_dot(nose, offset);
    // The point as seen from the centre of the turn, which stays put for as long as the turn lasts.
    Vec2 from_centre = {ahead, vec3_length(vec3_cross(nose, offset)) - radius};
    bool too_tight = vec2_length(from_centre) < radius * (ahead > 0 ? 1 : CIRCLE_MARGIN);
    aircraft_steer(actor, too_tight ? nose : offset, speed);
}

// The steepest pitch toward a limit `room` away from which it can still level off in time. Beyond
// the limit this is negative, and leads back.
static double steepest_toward(double room, double radius, double step)
{
    if (isnan(room))
        return STEEPEST_PITCH;
    // Levelling off from a pitch takes radius * (1 - its cosine) of height; this allows for twice
    // that, and for the last of it being spread over a few ticks.
    double cosine = greater(1 - fabs(room) / (2 * radius), 0);
    double sine = lesser(sqrt(1 - cosine * cosine), fabs(room) / (3 * step));
    double pitch = lesser(trig_angle((Vec2){sqrt(1 - sine * sine), sine}), STEEPEST_PITCH);
    return room < 0 ? -pitch : pitch;
}

typedef struct {
    double heading, pitch; // degrees
} Swing;

// The changes that would put it on its course, as far as its altitudes and the terrain allow.
static Swing wanted_swing(const World *world, Slot slot, const double *cells)
{
    const Aircraft *aircraft = aircraft_in(world, slot);
    double held_pitch = degrees_of(attitude_in(world, slot)->pitch);
    double heading = 0, pitch = held_pitch;
    if (aircraft->ordered_at == world->tick) {
        Vec2 level = vec3_flat(aircraft->course);
        if (level.x != 0 || level.y != 0)
            heading = degrees_of(turn_between(heading_in(world, slot)->angle, heading_of(level)));
        pitch = trig_angle((Vec2){vec2_length(level), aircraft->course.z});
    }
    double radius = turn_radius(aircraft->speed, cells[CELL_TURN_RATE]);
    double step = aircraft->speed / world->model->tick_rate, altitude = position_in(world, slot).z;
    if (aircraft->ordered_at == world->tick && ground_stops_flight(world)) {
        Clearance needed = clearance_ahead(world, slot, heading, radius, step);
        pitch = greater(pitch, -steepest_toward(altitude - needed.altitude, radius, step));
        pitch = greater(pitch, lesser(needed.pitch, STEEPEST_PITCH));
        heading = needed.holds_heading ? 0 : heading;
    }
    pitch = lesser(pitch, steepest_toward(cells[CELL_MAX_ALTITUDE] - altitude, radius, step));
    pitch = greater(pitch, -steepest_toward(altitude - cells[CELL_MIN_ALTITUDE], radius, step));
    return (Swing){heading, pitch - held_pitch};
}

// Heading and pitch share the turn rate, so the nose as a whole never exceeds it.
static Swing allowed_swing(Swing wanted, double most)
{
    double heading = lesser(fabs(wanted.heading), PITCH_SHARE * most);
    double for_pitch = sqrt(most * most - heading * heading);
    double pitch = clamp(wanted.pitch, -for_pitch, for_pitch);
    double for_heading = sqrt(greater(most * most - pitch * pitch, 0));
    return (Swing){clamp(wanted.heading, -for_heading, for_heading), pitch};
}

static double next_speed(const World *world, const Aircraft *aircraft, const double *cells)
{
    bool ordered = aircraft->ordered_at == world->tick && !isnan(aircraft->ordered_speed);
    double wanted =
        allowed_speed(world, cells, ordered ? aircraft->ordered_speed : cells[CELL_SPEED]);
    double most = cells[CELL_ACCELERATION] / world->model->tick_rate;
    return at_most(at_least(wanted, aircraft->speed - most), aircraft->speed + most);
}

// Toward zero, so that rounding never takes a turn past its limit.
static int32_t whole_steps(double degrees)
{
    return (int32_t)(degrees * FINE_STEPS);
}

static void aircraft_decide(Lane *lane, Stride *stride)
{
    const World *world = lane->world;
    Aircraft *aircraft = aircraft_in(world, stride->agent);
    Attitude held = *attitude_in(world, stride->agent);
    const double *cells = cells_in(world, stride->agent);
    double tick_rate = world->model->tick_rate;
    aircraft->speed = next_speed(world, aircraft, cells);

    double most = lesser(cells[CELL_TURN_RATE] / tick_rate, 180);
    Swing swing = allowed_swing(wanted_swing(world, stride->agent, cells), most);
    stride->facing =
        wrap_angle(heading_in(world, stride->agent)->angle + whole_steps(swing.heading));
    stride->attitude.pitch = held.pitch + whole_steps(swing.pitch);
    double bank = most > 0 ? STEEPEST_BANK * swing.heading / most : 0;
    double roll =
        clamp(bank - degrees_of(held.bank), -ROLL_RATE / tick_rate, ROLL_RATE / tick_rate);
    stride->attitude.bank = held.bank + fine_of(roll);

    Vec3 velocity = vec3_scale(direction_of(stride->facing, stride->attitude.pitch),
                               aircraft->speed / tick_rate);
    // Whatever its pitch, it never crosses a limit that it is inside.
    double altitude = position_in(world, stride->agent).z;
    velocity.z = at_most(velocity.z, at_least(cells[CELL_MAX_ALTITUDE] - altitude, 0));
    velocity.z = at_least(velocity.z, at_most(cells[CELL_MIN_ALTITUDE] - altitude, 0));
    stride_through_air(world, stride, velocity);
}

void conclude_flight(Lane *lane, const Stride *stride)
{
    set_attitude(lane, stride->agent, stride->attitude);
}

const BodyRules aircraft_rules = {
    .pool = POOL_AIRCRAFT,
    .cruises = true,
    .begin = aircraft_begin,
    .decide = aircraft_decide,
    .conclude = conclude_flight,
};

void stride_through_air(const World *world, Stride *stride, Vec3 velocity)
{
    Vec3 position = position_in(world, stride->agent);
    stride->motion.position = snap_point(vec3_add(position, snap_point(velocity)));
    stride->motion.velocity = vec3_sub(stride->motion.position, position);
    stride->turn_rate = FULL_TURN / 2;
    stride->steer_at = world->tick + 1;
}

double time_to_intercept(Vec3 offset, Vec3 velocity, double speed)
{
    double range_squared = vec3_dot(offset, offset), opening = vec3_dot(offset, velocity);
    double discriminant =
        opening * opening + (speed * speed - vec3_dot(velocity, velocity)) * range_squared;
    double closing = discriminant >= 0 ? sqrt(discriminant) - opening : 0;
    if (closing > 0)
        return range_squared / closing;
    return speed > 0 ? sqrt(range_squared) / speed : 0;
}
