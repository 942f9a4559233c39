// Flying. Each of these gives the aircraft its orders afresh in every tick.
#include "world/actions/actions.h"
#include "world/combat/missiles.h"
#include "world/motion/flight.h"
#include "world/motion/strafing.h"
#include "world/state/pose.h"

static const char *hindrance(const Actor *actor)
{
    if (actor->agent->body != BODY_AIRCRAFT)
        return "only an aircraft can fly";
    return actor->agent->alive ? NULL : "dead";
}

enum {
    ROUTE_WAYPOINTS,
    ROUTE_THEN,
    ROUTE_AREA,
    ROUTE_MIN_LEG,
    ROUTE_MAX_LEG,
    ROUTE_WITHIN,
    ROUTE_SPEED,
    ROUTE_EVADE,
    ROUTE_PROGRESS
};
enum { THEN_LOOP, THEN_END, THEN_ROAM };
static const char *const endings[] = {"loop", "end", "roam", NULL};
static const Field route_fields[] = {
    {"waypoints", "The points, in order. With none it roams from the start.", TAKES_POINTS},
    {"then", "What to do after the last.", TAKES_CHOICE(endings), .fallback_text = "end"},
    {"area", "Opposite corners of the box to roam in. The default is the box round the waypoints.",
     TAKES_POINTS, .least_points = 2},
    {"min_leg", "The least distance to a random waypoint, where the area allows.", TAKES_AMOUNT},
    {"max_leg", "The most distance to a random waypoint, where the area allows.", TAKES_AMOUNT},
    {"within", "Near enough to a waypoint. The default is one tick's flight, or the radius.",
     TAKES_AMOUNT},
    {"speed", "In place of the `speed` stat, and of roaming's random speeds.", TAKES_AMOUNT},
    {"evade", "Whether an `evade` roll makes it take a new waypoint.", TAKES_VALUE(TYPES_BOOL),
     .fallback_text = "true"},
    {"progress", "A key that holds the waypoint's index, so that the route resumes after an abort.",
     TAKES_KEY(TYPES_NUMBER)},
    {0},
};

enum { ROAM_TRIES = 32, JINK_TURN_RADII = 3 };

typedef struct {
    Vec3 waypoint;
    double speed;     // of a roaming leg, or unset
    double allowance; // the distance still to fly before the waypoint counts as out of reach
    uint32_t index;   // the number of waypoints once it roams
    Flag jinking;     // the waypoint is a way out of a missile's path, and `index` comes after it
} Route;

typedef struct {
    Vec3 low, high;
} Volume;

// Unset if any of the points is.
static Volume box_round(Actor *actor, Waypoints points)
{
    Volume box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (uint32_t i = 0; i < points.count; i++) {
        Vec3 point = waypoint_at(actor, &points, i);
        if (!is_place(point))
            return (Volume){UNSET_POINT, UNSET_POINT};
        point = aircraft_attainable(actor, point);
        box.low = (Vec3){lesser(box.low.x, point.x), lesser(box.low.y, point.y),
                         lesser(box.low.z, point.z)};
        box.high = (Vec3){greater(box.high.x, point.x), greater(box.high.y, point.y),
                          greater(box.high.z, point.z)};
    }
    return box;
}

static Vec3 inside(Volume box, Vec3 point)
{
    return (Vec3){clamp(point.x, box.low.x, box.high.x), clamp(point.y, box.low.y, box.high.y),
                  clamp(point.z, box.low.z, box.high.z)};
}

// Of a few random points in the area, the first whose leg is of the length asked for, or else the
// one that comes nearest to it.
static Vec3 roaming_point(Actor *actor, const Action *action)
{
    int field = action->arguments[ROUTE_AREA].count > 0 ? ROUTE_AREA : ROUTE_WAYPOINTS;
    Volume box = box_round(actor, waypoints_in(actor, action, field));
    if (!is_place(box.low))
        return UNSET_POINT;
    double shortest = number_in(actor, action, ROUTE_MIN_LEG);
    double longest = number_in(actor, action, ROUTE_MAX_LEG);
    Vec3 position = position_in(actor->world, actor->slot), best = position;
    if (longest > 0) { // only the part of the area that is within reach is worth trying
        Vec3 reach = {longest, longest, longest};
        box = (Volume){inside(box, vec3_sub(position, reach)),
                       inside(box, vec3_add(position, reach))};
    }
    double least_error = INFINITY;
    for (int i = 0; i < ROAM_TRIES && least_error > 0; i++) {
        Vec3 point;
        point.x = random_between(actor->mind.scope.random, box.low.x, box.high.x);
        point.y = random_between(actor->mind.scope.random, box.low.y, box.high.y);
        point.z = random_between(actor->mind.scope.random, box.low.z, box.high.z);
        double leg = vec3_distance(position, point);
        double error = greater(greater(0, shortest - leg), leg - longest);
        if (error < least_error) {
            least_error = error;
            best = point;
        }
    }
    return snap_point(best);
}

static double roaming_speed(Actor *actor)
{
    const double *cells = actor->mind.scope.cells;
    double slowest = isnan(cells[CELL_MIN_SPEED]) ? cells[CELL_SPEED] : cells[CELL_MIN_SPEED];
    double fastest = isnan(cells[CELL_MAX_SPEED]) ? cells[CELL_SPEED] : cells[CELL_MAX_SPEED];
    return random_between(actor->mind.scope.random, slowest, fastest);
}

static Status route_head_for(Actor *actor, const Action *action, Route *route, Vec3 point)
{
    route->waypoint = aircraft_attainable(actor, point);
    // Getting out of the turning circle and back takes less than two laps of it.
    double distance = vec3_distance(position_in(actor->world, actor->slot), route->waypoint);
    route->allowance = distance + 4 * PI * aircraft_turn_radius(actor);
    route_announce(actor, action, &action->arguments[ROUTE_PROGRESS], route->index,
                   route->waypoint);
    return STATUS_RUNNING;
}

static Status route_take(Actor *actor, const Action *action, Route *route, uint32_t index)
{
    Waypoints waypoints = waypoints_in(actor, action, ROUTE_WAYPOINTS);
    if (waypoints.lacking)
        return fail_because(actor, waypoints.lacking);
    const Argument *progress = &action->arguments[ROUTE_PROGRESS];
    uint32_t then = waypoints.count > 0 ? action->arguments[ROUTE_THEN].index : THEN_ROAM;
    if (index >= waypoints.count && then == THEN_END) {
        route_announce(actor, action, progress, 0, UNSET_POINT);
        return STATUS_SUCCESS;
    }
    route->index = index < waypoints.count ? index : then == THEN_LOOP ? 0 : waypoints.count;
    bool roams = route->index == waypoints.count;
    Vec3 point =
        roams ? roaming_point(actor, action) : waypoint_at(actor, &waypoints, route->index);
    if (!is_place(point))
        return fail_because(actor, roams ? "there is no area to roam in" : "the waypoint is unset");
    route->speed = roams ? roaming_speed(actor) : UNSET;
    route->jinking = false;
    return route_head_for(actor, action, route, point);
}

// Where the route has no other waypoint to go on to, an evade makes one off to a side.
static Status route_jink(Actor *actor, const Action *action, Route *route)
{
    double heading = degrees_of(heading_in(actor->world, actor->slot)->angle);
    Vec3 position = position_in(actor->world, actor->slot);
    double side = random_below(actor->mind.scope.random, 2) ? 90 : -90;
    double reach = lesser(JINK_TURN_RADII * aircraft_turn_radius(actor), MAX_COORDINATE);
    reach = greater(reach, aircraft_in(actor->world, actor->slot)->speed); // a second's flight
    Vec2 offset = vec2_scale(trig_direction(heading + side), reach);
    route->jinking = true;
    return route_head_for(actor, action, route,
                          snap_point(vec3_add(position, (Vec3){offset.x, offset.y, 0})));
}

static bool route_has_another(Actor *actor, const Action *action, const Route *route)
{
    uint32_t count = waypoints_in(actor, action, ROUTE_WAYPOINTS).count,
             then = action->arguments[ROUTE_THEN].index;
    return count == 0 || then == THEN_ROAM || route->index + 1 < count ||
           (then == THEN_LOOP && count > 1);
}

// A waypoint that it keeps missing is ever easier to reach, so that none can hold it for ever.
static bool route_has_arrived(Actor *actor, const Action *action, Route *route)
{
    double step = aircraft_in(actor->world, actor->slot)->speed / actor->mind.tick_rate;
    double within = number_or(actor, action, ROUTE_WITHIN, radius_in(actor->world, actor->slot));
    route->allowance -= step;
    double near = greater(step, within) + greater(0, -route->allowance / 4);
    return vec3_distance(position_in(actor->world, actor->slot), route->waypoint) <= near;
}

static Status route_steer(Actor *actor, const Action *action, const Route *route, Status status)
{
    if (status == STATUS_RUNNING)
        aircraft_head_for(actor, route->waypoint,
                          number_or(actor, action, ROUTE_SPEED, route->speed));
    return status;
}

static Status route_tick(Actor *actor, const Action *action, void *state)
{
    Route *route = state;
    if (!actor->agent->alive)
        return fail_because(actor, "dead");
    bool evades = target_in(actor->world, actor->slot)->evaded_at == actor->mind.now - 1 &&
                  number_in(actor, action, ROUTE_EVADE) == 1;
    Status status = STATUS_RUNNING;
    if (evades && !route_has_another(actor, action, route))
        status = route_jink(actor, action, route);
    else if (evades || route_has_arrived(actor, action, route))
        status = route_take(actor, action, route, route->index + !route->jinking);
    return route_steer(actor, action, route, status);
}

static Status route_start(Actor *actor, const Action *action, void *state)
{
    const char *hindered = hindrance(actor);
    if (hindered)
        return fail_because(actor, hindered);
    uint32_t index = route_resume(actor, &action->arguments[ROUTE_PROGRESS],
                                  waypoints_in(actor, action, ROUTE_WAYPOINTS).count);
    return route_steer(actor, action, state, route_take(actor, action, state, index));
}

const ActionType action_fly_route = {
    .name = "fly_route",
    .help = "Flies through its waypoints, and then loops, ends or roams.",
    FIELDS(route_fields),
    .state_size = sizeof(Route),
    .bodies = 1 << BODY_AIRCRAFT,
    .start = route_start,
    .tick = route_tick,
};

enum { PURSUE_TARGET, PURSUE_LEAD, PURSUE_WITHIN, PURSUE_SPEED, PURSUE_OFFSET };
static const Field pursue_fields[] = {
    {"target", "The agent to fly at.", TAKES_VALUE(TYPES_AGENT), .required = true},
    {"lead", "0 flies at where it is, and 1 at where they would meet.", TAKES_AMOUNT,
     .fallback_text = "0"},
    {"within", "Succeeds this near. The default is never.", TAKES_AMOUNT},
    {"speed", "In place of the `speed` stat.", TAKES_AMOUNT},
    {"offset", "[ahead, right] of the target: a station to keep until it is aborted.",
     TAKES_VALUE(TYPES_POINT)},
    {0},
};

#define CATCHING_UP 1.5    // times its leader's speed, for one with no `max_speed`
#define CLOSING_SECONDS 1. // in which it means to make up a small error in its station

typedef struct {
    Vec3 arm;      // from the target to the station
    Tick taken_at; // when that was so
} Station;

// Flies as the station does, plus a share of the way to it that it can still brake from.
static Status keep_station(Actor *actor, const Action *action, Station *station, Slot target)
{
    const World *world = actor->world;
    const double *cells = actor->mind.scope.cells;
    Vec3 place = station_by(actor, action, PURSUE_OFFSET, target);
    if (!is_place(place))
        return fail_because(actor, "the offset is unset");
    double tick_rate = actor->mind.tick_rate;
    Vec3 arm = vec3_sub(place, position_in(world, target));
    Vec3 swing = station->taken_at + 1 == actor->mind.now && station->taken_at != 0
                     ? vec3_sub(arm, station->arm)
                     : (Vec3){0};
    *station = (Station){arm, actor->mind.now};
    Vec3 leader = vec3_scale(motion_in(world, target)->velocity, tick_rate);
    double pace = vec3_length(leader), most = number_in(actor, action, PURSUE_SPEED);
    // It cannot fly as slowly as that, and so keeps passing over the place.
    if (pace == 0 || pace < cells[CELL_MIN_SPEED]) {
        aircraft_head_for(actor, aircraft_attainable(actor, place), most);
        return STATUS_RUNNING;
    }
    Vec3 error = vec3_sub(aircraft_attainable(actor, place), position_in(world, actor->slot));
    double distance = vec3_length(error);
    double turning = pace * cells[CELL_TURN_RATE] * RADIANS_PER_DEGREE;
    double braking = lesser(turning, cells[CELL_ACCELERATION]);
    double closing =
        lesser(distance / greater(CLOSING_SECONDS, 2 / tick_rate), sqrt(braking * distance));
    Vec3 velocity = vec3_add(vec3_add(leader, vec3_scale(swing, tick_rate)),
                             vec3_scale(vec3_direction(error, (Vec3){0}), closing));
    // One that is ahead slows down and is caught up with, rather than turn round.
    Vec3 forward = vec3_scale(leader, 1 / pace);
    double along = vec3_dot(velocity, forward), slowest = greater(pace / 2, cells[CELL_MIN_SPEED]);
    velocity = vec3_add(velocity, vec3_scale(forward, greater(0, slowest - along)));
    if (isnan(most))
        most = isnan(cells[CELL_MAX_SPEED]) ? greater(cells[CELL_SPEED], CATCHING_UP * pace)
                                            : cells[CELL_MAX_SPEED];
    aircraft_steer(actor, velocity, lesser(vec3_length(velocity), most));
    return STATUS_RUNNING;
}

static Status pursue(Actor *actor, const Action *action, void *state)
{
    const World *world = actor->world;
    const char *hindered = hindrance(actor);
    if (hindered)
        return fail_because(actor, hindered);
    Slot target = agent_named_in(actor, action, PURSUE_TARGET);
    if (target == NO_SLOT || !agent_in(world, target)->alive)
        return fail_because(actor, "no living target");
    if (action->arguments[PURSUE_OFFSET].expr)
        return keep_station(actor, action, state, target);
    const Motion *quarry = motion_in(world, target);
    Vec3 offset = vec3_sub(quarry->position, position_in(world, actor->slot));
    if (vec3_length(offset) <= number_in(actor, action, PURSUE_WITHIN))
        return STATUS_SUCCESS;
    double step = aircraft_in(world, actor->slot)->speed / actor->mind.tick_rate;
    double lead = lesser(greater(0, number_in(actor, action, PURSUE_LEAD)), 1);
    Vec3 ahead =
        vec3_scale(quarry->velocity, lead * time_to_intercept(offset, quarry->velocity, step));
    double speed = number_in(actor, action, PURSUE_SPEED);
    // Flying on makes room to turn only if the target stays behind. One that keeps pace alongside
    // would be inside the turning circle for ever.
    if (vec3_length(quarry->velocity) < step / 2)
        aircraft_strafe(actor, quarry, ahead, speed);
    else
        aircraft_steer(actor, vec3_add(offset, ahead), speed);
    return STATUS_RUNNING;
}

const ActionType action_pursue = {
    .name = "pursue",
    .help = "Flies at an agent. Fails once that is dead or gone.",
    FIELDS(pursue_fields),
    .state_size = sizeof(Station),
    .safeguard = {CELL_MIN_ALTITUDE, "dive through the ground"},
    .bodies = 1 << BODY_AIRCRAFT,
    .start = pursue,
    .tick = pursue,
};

enum { BREAK_ANGLE, BREAK_SECONDS, BREAK_SPEED };
static const Field break_fields[] = {
    {"angle", "Where to put the missile, off the nose: 180 runs from it, 90 flies across it.",
     TAKES_AMOUNT, .fallback_text = "180"},
    {"seconds", "Succeeds after this long, even if a missile is still locked.", TAKES_AMOUNT},
    {"speed", "The default is `max_speed`, if the aircraft has one.", TAKES_AMOUNT},
    {0},
};

static Status break_tick(Actor *actor, const Action *action, void *state)
{
    const World *world = actor->world;
    const char *hindered = hindrance(actor);
    if (hindered)
        return fail_because(actor, hindered);
    Slot missile = nearest_missile(world, actor->slot);
    if (missile == NO_SLOT || actor->mind.now >= *(const Tick *)state)
        return STATUS_SUCCESS;
    Vec2 nose = trig_direction(degrees_of(heading_in(world, actor->slot)->angle));
    Vec2 threat = vec3_flat(vec3_sub(position_in(world, missile), position_in(world, actor->slot)));
    // The turn is level, and to the side that is already further from the missile.
    double angle = lesser(greater(0, number_in(actor, action, BREAK_ANGLE)), 180);
    Vec2 course =
        vec2_rotate(threat, trig_direction(vec2_cross(threat, nose) >= 0 ? angle : -angle));
    double speed = number_or(actor, action, BREAK_SPEED, actor->mind.scope.cells[CELL_MAX_SPEED]);
    aircraft_steer(actor, (Vec3){course.x, course.y, 0}, speed);
    return STATUS_RUNNING;
}

static Status break_start(Actor *actor, const Action *action, void *state)
{
    if (target_in(actor->world, actor->slot)->first_missile == NO_SLOT)
        return fail_because(actor, "no missile is locked on");
    bool timed = action->arguments[BREAK_SECONDS].expr;
    *(Tick *)state = timed ? actor->mind.now + ticks_in(actor, action, BREAK_SECONDS) : TICK_NEVER;
    return break_tick(actor, action, state);
}

const ActionType action_break_turn = {
    .name = "break_turn",
    .help = "Turns hard away from the nearest locked missile, and succeeds once there is none.",
    FIELDS(break_fields),
    .state_size = sizeof(Tick),
    .bodies = 1 << BODY_AIRCRAFT,
    .start = break_start,
    .tick = break_tick,
};
