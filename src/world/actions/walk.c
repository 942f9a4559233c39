// Walking and turning.
#include <string.h>

#include "world/actions/actions.h"
#include "world/motion/walking.h"
#include "world/state/pose.h"

typedef struct {
    Vec2 goal;
    double target;                 // the agent that it follows, or unset
    double within, planned_within; // as last evaluated, and as it last set out
    double goal_height;
    uint32_t number; // the walker's, while the walk is this action's own
    Tick taken_at, planned_at;
    uint32_t waypoint;
    Flag partial, needs_sight;
    Flag keeps_station; // it walks beside its target and not into it, and never ends
} Walk;

static const char *hindrance(const Actor *actor)
{
    if (actor->agent->body != BODY_WALKER)
        return "only a walker can walk";
    return actor->agent->alive ? NULL : "dead";
}

static bool owns_walker(const Actor *actor, const Walk *walk)
{
    return walk->number != 0 && walk->number == walker_in(actor->world, actor->slot)->walk;
}

static void walk_abort(Actor *actor, const Action *action, void *state)
{
    (void)action;
    if (actor->agent->body == BODY_WALKER && owns_walker(actor, state))
        walker_stop(actor->world, actor->slot);
}

static Status walk_end(Actor *actor, Walk *walk, const char *failure)
{
    walk_abort(actor, NULL, walk);
    return failure ? fail_because(actor, failure) : STATUS_SUCCESS;
}

static Status walk_set_out(Actor *actor, Walk *walk)
{
    if (!owns_walker(actor, walk)) {
        walker_stop(actor->world, actor->slot);
        walk->number = walker_in(actor->world, actor->slot)->walk;
        walk->taken_at = actor->mind.now;
    }
    Walker *walker = walker_in(actor->world, actor->slot);
    walk->planned_at = actor->mind.now;
    walker->within = walk->planned_within = walk->within;
    walker->partial = walk->partial;
    walker->needs_sight = walk->needs_sight;
    if (walk->needs_sight)
        walker->goal_height = walk->goal_height;
    footing_read(actor);
    Slot following = walk->keeps_station ? NO_SLOT : slot_here(actor->world, walk->target);
    if (!walker_go(actor->lane, actor->slot, walk->goal, following))
        return walk_end(actor, walk, "the goal is in a wall, off the map or cut off");
    return STATUS_RUNNING;
}

static const char *blocked_reason(Actor *actor, const char *otherwise)
{
    static const char words[] = " stands in the way";
    const World *world = actor->world;
    Slot blocker = walker_was_blocked_by(world, actor->slot);
    if (blocker == NO_SLOT || !world->options.diagnostics)
        return otherwise;
    char reason[AGENT_NAME_SIZE + sizeof words];
    size_t length = strlen(world_agent_name(world, blocker, reason));
    memcpy(reason + length, words, sizeof words);
    const char *kept = lane_keep(actor->lane, reason, length + sizeof words);
    return kept ? kept : otherwise;
}

static bool sees_goal(const Actor *actor, const Walk *walk, Vec2 goal)
{
    return !walk->needs_sight ||
           ground_in_sight(actor->world, position_in(actor->world, actor->slot),
                           (Vec3){goal.x, goal.y, walk->goal_height});
}

// The walker is at the end of its path, which may have been planned for what no longer holds.
static Status walk_arrive(Actor *actor, Walk *walk)
{
    const Stance *stance = stance_in(actor->world, actor->slot);
    bool at_goal = vec2_equal(vec3_flat(position_in(actor->world, actor->slot)), stance->goal);
    bool sees = stance->settled || sees_goal(actor, walk, walk->goal);
    if (!at_goal && !stance->settled && (!sees || walk->within < walk->planned_within))
        return walk_set_out(actor, walk);
    if (!isnan(walk->target))
        return STATUS_RUNNING;
    return walk_end(actor, walk, sees ? NULL : "the goal cannot be seen");
}

// Sets out, again if an `act` or another action has had the walker since, and tells how it goes.
static Status walk_on(Actor *actor, Walk *walk, const Expr *speed)
{
    Scope *scope = &actor->mind.scope;
    walker_set_speed(actor->world, actor->slot,
                     speed ? expr_scalar(speed, scope) : scope->cells[CELL_SPEED]);
    walker_in(actor->world, actor->slot)->within = walk->within;
    if (!owns_walker(actor, walk))
        return walk_set_out(actor, walk);
    switch (stance_in(actor->world, actor->slot)->status) {
    case WALK_NO_WAY:
        return walk_end(actor, walk, "no way is wide and open enough");
    case WALK_BLOCKED:
        return walk_end(actor, walk, blocked_reason(actor, "others stand in the way"));
    case WALK_FELL_SHORT:
        return walk_end(actor, walk,
                        blocked_reason(actor, "it is as near to the goal as it can get"));
    case WALK_ARRIVED:
        return walk_arrive(actor, walk);
    default:
        break;
    }
    // Two walks in a parallel take the walker from each other in every tick, and neither may rest.
    bool steady = walk->taken_at != actor->mind.now && !(speed && speed->flags & EXPR_VOLATILE);
    return steady ? rest_until(actor, TICK_NEVER) : STATUS_RUNNING;
}

// Tells the world how far there is to go, so that the agent is roused before it gets there.
static bool is_within(Actor *actor, Walk *walk, Vec2 point, const Expr *within, double least)
{
    Scope *scope = &actor->mind.scope;
    double distance = vec2_distance(vec3_flat(position_in(actor->world, actor->slot)), point);
    walk->within = within ? greater(least, expr_scalar(within, scope)) : least;
    double left = distance - walk->within;
    scope->margin = lesser(scope->margin, within && within->flags & EXPR_VOLATILE ? 0 : left);
    return left <= 0 && !walker_in(actor->world, actor->slot)->makes_room &&
           sees_goal(actor, walk, point);
}

static bool is_true(Actor *actor, const Action *action, int field)
{
    return number_in(actor, action, field) == 1;
}

#define PARTIAL_FIELD                                                                              \
    {                                                                                              \
        "partial", "If it cannot get there, it goes as near as it can before it fails.",           \
            TAKES_VALUE(TYPES_BOOL)                                                                \
    }

enum {
    MOVE_TO,
    MOVE_WITHIN,
    MOVE_SPEED,
    MOVE_REPLAN,
    MOVE_PARTIAL,
    MOVE_LINE_OF_SIGHT,
    MOVE_OFFSET
};
static const Field move_fields[] = {
    {"to", "A point, read once, or an agent, which is followed.", TAKES_VALUE(TYPES_PLACE),
     .required = true},
    {"within", "Near enough, between centres. The default is 0.", TAKES_AMOUNT},
    {"speed", "In place of the `speed` stat.", TAKES_AMOUNT},
    {"replan", "The least seconds between searches while following.", TAKES_AMOUNT,
     .fallback_text = "0.25"},
    PARTIAL_FIELD,
    {"line_of_sight", "It is not there until it also sees its goal.", TAKES_VALUE(TYPES_BOOL)},
    {"offset",
     "[ahead, right] of the agent that it follows: a station to keep until it is aborted.",
     TAKES_VALUE(TYPES_POINT), .needs_agent = true},
    {0},
};

// Takes the target's position as the goal, if it has moved and a search is allowed again.
static Status follow(Actor *actor, const Action *action, Walk *walk, Slot target)
{
    const Argument *arguments = action->arguments;
    double handle = handle_in(actor->world, target);
    Vec2 place = vec3_flat(position_in(actor->world, target));
    Tick now = actor->mind.now, pause = ticks_in(actor, action, MOVE_REPLAN);
    if (handle != walk->target || !owns_walker(actor, walk) ||
        (now - walk->planned_at >= pause && !vec2_equal(place, walk->goal))) {
        walk->target = handle;
        walk->goal = place;
        if (walk_set_out(actor, walk) == STATUS_FAILURE)
            return STATUS_FAILURE;
    }
    Status status = walk_on(actor, walk, arguments[MOVE_SPEED].expr);
    // How near a building it must come depends on things that rouse nobody; see least_reach.
    bool steady =
        !((arguments[MOVE_TO].expr->flags | arguments[MOVE_REPLAN].expr->flags) & EXPR_VOLATILE) &&
        !(agent_in(actor->world, target)->body == BODY_FIXED &&
          type_in(actor->world, target)->solid);
    if (actor->mind.rest_until > 0)
        actor->mind.rest_until = steady ? walk->planned_at + pause : 0;
    return status;
}

// It aims again whenever it has caught up, so one who is the faster keeps close. Whatever ends a
// walk only makes it wait, and try again.
static Status keep_station(Actor *actor, const Action *action, Walk *walk, Slot target)
{
    World *world = actor->world;
    Vec3 station = station_by(actor, action, MOVE_OFFSET, target);
    if (!is_place(station))
        return walk_end(actor, walk, "the offset is unset");
    Vec2 place =
        vec3_flat(snap_point(ground_nearest(world, footing_in(world, actor->slot).grid, station)));
    walk->goal_height = position_in(world, actor->slot).z;
    if (is_within(actor, walk, place, action->arguments[MOVE_WITHIN].expr, 0)) {
        walk_abort(actor, action, walk);
        return STATUS_RUNNING;
    }
    walker_set_speed(world, actor->slot,
                     number_or(actor, action, MOVE_SPEED, actor->mind.scope.cells[CELL_SPEED]));
    WalkStatus status = stance_in(world, actor->slot)->status;
    bool paused = actor->mind.now - walk->planned_at >= ticks_in(actor, action, MOVE_REPLAN);
    bool moved = !vec2_equal(place, walk->goal);
    if (!owns_walker(actor, walk) ||
        (status == WALK_UNDER_WAY ? moved && paused
                                  : paused || (moved && status == WALK_ARRIVED))) {
        walk->target = handle_in(world, target);
        walk->goal = place;
        walk->partial = walk->keeps_station = true;
        walk_set_out(actor, walk);
    }
    return STATUS_RUNNING;
}

// A solid building is reached at its side.
static double least_reach(const Actor *actor, Slot target)
{
    const World *world = actor->world;
    const Flag *solid = world->solid.items;
    if (agent_in(world, target)->body != BODY_FIXED || !solid[target] || !solid[actor->slot])
        return 0;
    double step = greater(walker_in(world, actor->slot)->pace, 0);
    return radius_in(world, target) + radius_in(world, actor->slot) + step;
}

static Status move_tick(Actor *actor, const Action *action, void *state)
{
    Walk *walk = state;
    const Argument *arguments = action->arguments;
    const char *hindered = hindrance(actor);
    if (hindered)
        return walk_end(actor, walk, hindered);
    if (arguments[MOVE_TO].expr->type == TYPE_POINT) {
        const Expr *within = arguments[MOVE_WITHIN].expr;
        // Once it has set out, only the walker says when it is there, since that rouses the agent.
        bool there =
            (within || !owns_walker(actor, walk)) && is_within(actor, walk, walk->goal, within, 0);
        return there ? walk_end(actor, walk, NULL)
                     : walk_on(actor, walk, arguments[MOVE_SPEED].expr);
    }
    Slot target = agent_named_in(actor, action, MOVE_TO);
    if (target == NO_SLOT)
        return walk_end(actor, walk, "the target is unset");
    if (arguments[MOVE_OFFSET].expr)
        return keep_station(actor, action, walk, target);
    Vec3 place = position_in(actor->world, target);
    walk->goal_height = place.z;
    if (is_within(actor, walk, vec3_flat(place), arguments[MOVE_WITHIN].expr,
                  least_reach(actor, target)))
        return walk_end(actor, walk, NULL);
    return follow(actor, action, walk, target);
}

static Status move_start(Actor *actor, const Action *action, void *state)
{
    Walk *walk = state;
    const Expr *to = action->arguments[MOVE_TO].expr;
    walk->target = UNSET;
    walk->partial = is_true(actor, action, MOVE_PARTIAL);
    walk->needs_sight = is_true(actor, action, MOVE_LINE_OF_SIGHT);
    if (to->type == TYPE_POINT) {
        Vec3 goal = expr_point(to, &actor->mind.scope);
        if (!is_place(goal))
            return fail_because(actor, "the goal is unset");
        walk->goal = vec3_flat(snap_point(goal));
        walk->goal_height = goal.z;
    }
    return move_tick(actor, action, state);
}

const ActionType action_move_to = {
    .name = "move_to",
    .help = "Walks to a point or an agent. Fails if there is no way.",
    FIELDS(move_fields),
    .state_size = sizeof(Walk),
    .bodies = 1 << BODY_WALKER,
    .start = move_start,
    .tick = move_tick,
    .abort = walk_abort,
};

enum { ROUTE_WAYPOINTS, ROUTE_THEN, ROUTE_WITHIN, ROUTE_SPEED, ROUTE_PROGRESS, ROUTE_PARTIAL };
enum { THEN_LOOP, THEN_END };
static const char *const endings[] = {"loop", "end", NULL};
static const Field route_fields[] = {
    {"waypoints", "The points, in order.", TAKES_POINTS, .required = true, .least_points = 1},
    {"then", "What to do after the last.", TAKES_CHOICE(endings), .fallback_text = "end"},
    {"within", "Near enough to a waypoint. The default is 0.", TAKES_AMOUNT},
    {"speed", "In place of the `speed` stat.", TAKES_AMOUNT},
    {"progress", "A key that holds the waypoint's index, so that the route resumes after an abort.",
     TAKES_KEY(TYPES_NUMBER)},
    PARTIAL_FIELD,
    {0},
};

// For planning. It is read in earnest in the next tick, so this takes no draw from the agent.
static double foresee_within(Actor *actor, const Action *action)
{
    Scope scope = actor->mind.scope;
    Random random = *scope.random;
    scope.random = &random;
    const Expr *within = action->arguments[ROUTE_WITHIN].expr;
    return within ? greater(0, expr_scalar(within, &scope)) : 0;
}

static Status route_take(Actor *actor, const Action *action, Walk *walk, uint32_t index)
{
    Waypoints waypoints = waypoints_in(actor, action, ROUTE_WAYPOINTS);
    const Argument *progress = &action->arguments[ROUTE_PROGRESS];
    if (waypoints.lacking)
        return walk_end(actor, walk, waypoints.lacking);
    if (index >= waypoints.count && action->arguments[ROUTE_THEN].index == THEN_END) {
        route_announce(actor, action, progress, 0, UNSET_POINT);
        return walk_end(actor, walk, NULL);
    }
    walk->waypoint = index < waypoints.count ? index : 0;
    Vec3 point = waypoint_at(actor, &waypoints, walk->waypoint);
    if (!is_place(point))
        return walk_end(actor, walk, "the waypoint is unset");
    route_announce(actor, action, progress, walk->waypoint, point);
    walk_abort(actor, action, walk);
    walk->goal = vec3_flat(point);
    walk->within = foresee_within(actor, action);
    return walk_on(actor, walk, action->arguments[ROUTE_SPEED].expr);
}

static Status route_tick(Actor *actor, const Action *action, void *state)
{
    Walk *walk = state;
    const char *hindered = hindrance(actor);
    if (hindered)
        return walk_end(actor, walk, hindered);
    Status status = STATUS_SUCCESS;
    const Expr *within = action->arguments[ROUTE_WITHIN].expr;
    if (!within || !is_within(actor, walk, walk->goal, within, 0))
        status = walk_on(actor, walk, action->arguments[ROUTE_SPEED].expr);
    return status == STATUS_SUCCESS ? route_take(actor, action, walk, walk->waypoint + 1) : status;
}

static Status route_start(Actor *actor, const Action *action, void *state)
{
    Walk *walk = state;
    const char *hindered = hindrance(actor);
    if (hindered)
        return fail_because(actor, hindered);
    walk->target = UNSET;
    walk->partial = is_true(actor, action, ROUTE_PARTIAL);
    uint32_t count = waypoints_in(actor, action, ROUTE_WAYPOINTS).count;
    return route_take(actor, action, walk,
                      route_resume(actor, &action->arguments[ROUTE_PROGRESS], count));
}

const ActionType action_walk_route = {
    .name = "walk_route",
    .help = "Walks to each waypoint in turn. Fails if there is no way to one.",
    FIELDS(route_fields),
    .state_size = sizeof(Walk),
    .bodies = 1 << BODY_WALKER,
    .start = route_start,
    .tick = route_tick,
    .abort = walk_abort,
};

enum { TURN_TARGET, TURN_SPEED };
static const Field turn_fields[] = {
    {"target", "A point or an agent.", TAKES_VALUE(TYPES_PLACE), .required = true},
    {"speed", "Each tick closes speed / tick_rate of the angle that is left.", TAKES_AMOUNT,
     .fallback_text = "10"},
    {0},
};

static Status turn(Actor *actor, const Action *action, void *state)
{
    (void)state;
    Body body = actor->agent->body;
    if (body_flies(body) || !actor->agent->alive)
        return fail_because(actor, actor->agent->alive ? "an aircraft turns by flying" : "dead");
    Vec3 target = place_of(actor, action->arguments[TURN_TARGET].expr);
    if (!is_place(target))
        return fail_because(actor, "the target is unset");
    int32_t heading = heading_in(actor->world, actor->slot)->angle;
    Vec2 offset = vec3_flat(vec3_sub(target, position_in(actor->world, actor->slot)));
    if (offset.x == 0 && offset.y == 0)
        return STATUS_SUCCESS;
    double share =
        lesser(greater(0, number_in(actor, action, TURN_SPEED) / actor->mind.tick_rate), 1);
    int32_t left = turn_between(heading, heading_of(offset));
    int32_t closed = fine_of(degrees_of(left) * share);
    LANE_PUSH(actor->lane, &actor->lane->turns, (Turn){actor->slot, wrap_angle(heading + closed)});
    if (body == BODY_WALKER)
        walker_look_away(actor->world, actor->slot);
    if (actor->type->hosted) // it has turned only once its host says so
        closed = 0;
    return fabs(degrees_of(left - closed)) <= 1 ? STATUS_SUCCESS : STATUS_RUNNING;
}

const ActionType action_turn_to = {
    .name = "turn_to",
    .help = "Turns the short way round, and succeeds within a degree.",
    FIELDS(turn_fields),
    .start = turn,
    .tick = turn,
};
