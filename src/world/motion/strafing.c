// The first pass is straight at the target. Once it is past, an aircraft with a weapon that has to
// be pointed extends: it flies on until it would come out of its turn at that weapon's range, since
// from any nearer it would have no time to line up.
//
// A limit of altitude may hold it a `height` H above the target, which is then under the cone in
// level flight. So it climbs as it extends, comes back level, and noses over onto a straight dive.
// With t the tangent of half the dive's angle, and R the radius of its turns, flight.c has it pull
// out at H (1 + t^2) / 2t + 2 R t from the target. That is nearest for t^2 = H / (H + 4 R), which
// it takes unless its ceiling is too low for it to be on so steep a line by the time it is in
// range. All of this is mirrored for a target that is above its ceiling.
//
// The stage is kept in the aircraft, as a tree may well start `pursue` afresh in every tick.
#include "world/motion/strafing.h"

#include "world/motion/flight.h"
#include "world/state/pose.h"

#define STEEPEST_DIVE 0.7 // as t, which is 70 degrees
#define CLIMB_OUT 0.5     // of the ground that it covers, unless the dive is steeper
#define HALF_A_LAP 4.0    // in radii, with something over for getting round to a target behind

typedef struct {
    double range;    // of the pointed weapon that reaches furthest; 0 if there is none
    double dive;     // t; 0 if level flight will do
    double altitude; // from which it dives
} Pass;

static Pass plan_pass(const Actor *actor, Vec3 target, double radius)
{
    double clearance = aircraft_attainable(actor, target).z - target.z, height = fabs(clearance);
    double diving_range = 0;
    Pass pass = {0};
    for (uint32_t i = 0; i < actor->type->weapon_count; i++) {
        const Weapon *weapon = actor->type->weapons[i];
        if (weapon->lock_cone >= 180 ||
            agent_weapons(actor->world, actor->agent)[i].fired + 1 > weapon->ammo)
            continue;
        Vec2 edge = trig_direction(clamp(weapon->lock_cone, 1, 90));
        double level = height / edge.y; // the nearest at which level flight has it in the cone
        double range = weapon->lock_range;
        if (!isfinite(range))
            range = lesser(level, sqrt(height * (height + 4 * radius))) + 4 * radius;
        pass.range = greater(pass.range, range);
        if (level > range / 2)
            diving_range = greater(diving_range, range);
    }
    if (diving_range == 0 || !isfinite(radius))
        return pass;
    double t = lesser(sqrt(height / (height + 4 * radius)), STEEPEST_DIVE);
    const double *cells = actor->mind.scope.cells;
    double room = fabs(cells[clearance > 0 ? CELL_MAX_ALTITUDE : CELL_MIN_ALTITUDE] - target.z);
    double square = diving_range * diving_range - room * (room - 2 * radius);
    if (square >= 0) // which it is not if there is no such limit
        t = lesser(t, room / (diving_range + sqrt(square)));
    double rise = (diving_range + radius * t) * 2 * t / (1 + t * t);
    return (Pass){pass.range, t, target.z + (clearance > 0 ? rise : -rise)};
}

// How far off, over the ground, it has to nose over from that far above the target.
static double start_of_dive(Pass pass, double above, double radius)
{
    return fabs(above) * (1 - pass.dive * pass.dive) / (2 * pass.dive) + radius * pass.dive;
}

// How far off a point will be once it has turned to face it: the tangent from there to its turn.
static double run_after_turn(Vec2 nose, Vec2 offset, double radius)
{
    double square = vec2_dot(offset, offset) - 2 * radius * fabs(vec2_cross(nose, offset));
    return square > 0 ? sqrt(square) : 0;
}

// The slope on which to make for the altitude of the dive.
static double climb_for(Pass pass, double altitude, double radius)
{
    double steepest = greater(CLIMB_OUT, 2 * pass.dive / (1 - pass.dive * pass.dive));
    return pass.dive > 0 ? clamp(2 * (pass.altitude - altitude) / radius, -steepest, steepest) : 0;
}

static bool must_extend(const Actor *actor, const Motion *target, Pass pass, Vec2 nose)
{
    const Aircraft *aircraft = aircraft_in(actor->world, actor->slot);
    double radius = aircraft_turn_radius(actor);
    Vec3 offset = vec3_sub(target->position, position_in(actor->world, actor->slot));
    Vec2 now = vec3_flat(offset);
    if (pass.range == 0 || vec2_dot(nose, now) > 0)
        return false;
    if (aircraft->stage != STAGE_EXTENDING)
        return vec2_length(now) < lesser(2 * radius, pass.range);
    double run = greater(pass.range, pass.dive > 0 ? start_of_dive(pass, offset.z, radius) : 0);
    double ticks = HALF_A_LAP * radius / aircraft->speed * actor->mind.tick_rate;
    Vec2 later = vec2_add(now, vec2_scale(vec3_flat(target->velocity), ticks));
    return vec2_length(now) < pass.range || vec2_dot(nose, later) > 0 ||
           run_after_turn(nose, later, radius) < run;
}

void aircraft_strafe(Actor *actor, const Motion *target, Vec3 lead, double speed)
{
    Aircraft *aircraft = aircraft_in(actor->world, actor->slot);
    Vec2 nose = trig_direction(degrees_of(heading_in(actor->world, actor->slot)->angle));
    Vec3 position = position_in(actor->world, actor->slot), aim = target->position;
    double radius = aircraft_turn_radius(actor);
    Pass pass = plan_pass(actor, aim, radius);
    double climb = climb_for(pass, position.z, radius);
    if (must_extend(actor, target, pass, nose)) {
        aircraft->stage = STAGE_EXTENDING;
        aircraft_steer(actor, (Vec3){nose.x, nose.y, climb}, speed);
        return;
    }
    if (aircraft->stage == STAGE_FIRST_PASS || pass.range == 0) {
        aircraft_head_for(actor, vec3_add(aim, lead), speed);
        return;
    }
    // From here on it takes no lead, which would hold the target outside a narrow cone.
    aircraft->stage = STAGE_RETURNING;
    Vec2 offset = vec3_flat(vec3_sub(aim, position));
    double distance = vec2_length(offset);
    if (pass.dive > 0 && distance > start_of_dive(pass, position.z - aim.z, radius))
        aim.z = position.z + climb * distance;
    aircraft_head_for(actor, aim, speed);
}
