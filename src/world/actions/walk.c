// Walking and turning.
#include "world/actions/actions.h"
#include "world/motion/walking.h"
#include "world/state/pose.h"

typedef struct {
    Vec2 goal;
    double target;   // the agent that it follows, or unset
    double within;   // as last evaluated
    uint32_t number; // the walker's, while the walk is this action's own
    Tick taken_at, planned_at;
    uint32_t waypoint;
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
    walk->planned_at = actor->mind.now;
    footing_read(actor);
    if (!walker_go(actor->lane, actor->slot, walk->goal, slot_here(actor->world, walk->target)))
        return walk_end(actor, walk, "the goal is in a wall, off the map or cut off");
    return STATUS_RUNNING;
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
    case WALK_HEMMED_IN:
        return walk_end(actor, walk, "others stand in the way");
    case WALK_ARRIVED:
        if (isnan(walk->target))
            return walk_end(actor, walk, NULL);
        break;
    default:
        break;
    }
    // Two walks in a parallel take the walker from each other in every tick, and neither may rest.
    bool steady = walk->taken_at != actor->mind.now && !(speed && speed->flags & EXPR_VOLATILE);
    return steady ? rest_until(actor, TICK_NEVER) : STATUS_RUNNING;
}

// Tells the world how far there is to go, so that the agent is roused before it gets there.
static bool is_within(Actor *actor, Walk *walk, Vec2 point, const Expr *within)
{
    Scope *scope = &actor->mind.scope;
    double distance = vec2_distance(vec3_flat(position_in(actor->world, actor->slot)), point);
    walk->within = within ? greater(0, expr_scalar(within, scope)) : 0;
    double left = distance - walk->within;
    scope->margin = lesser(scope->margin, within && within->flags & EXPR_VOLATILE ? 0 : left);
    return left <= 0;
}

enum { MOVE_TO, MOVE_WITHIN, MOVE_SPEED, MOVE_REPLAN };
static const Field move_fields[] = {
    {"to", "A point, read once, or an agent, which is followed.", TAKES_VALUE(TYPES_PLACE),
     .required = true},
    {"within", "Near enough, between centres. The default is 0.", TAKES_AMOUNT},
    {"speed", "In place of the `speed` stat.", TAKES_AMOUNT},
    {"replan", "The least seconds between searches while following.", TAKES_AMOUNT,
     .fallback_text = "0.25"},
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
    bool steady =
        !((arguments[MOVE_TO].expr->flags | arguments[MOVE_REPLAN].expr->flags) & EXPR_VOLATILE);
    if (actor->mind.rest_until > 0)
        actor->mind.rest_until = steady ? walk->planned_at + pause : 0;
    return status;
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
            (within || !owns_walker(actor, walk)) && is_within(actor, walk, walk->goal, within);
        return there ? walk_end(actor, walk, NULL)
                     : walk_on(actor, walk, arguments[MOVE_SPEED].expr);
    }
    Slot target = agent_named_in(actor, action, MOVE_TO);
    if (target == NO_SLOT)
        return walk_end(actor, walk, "the target is unset");
    if (is_within(actor, walk, vec3_flat(position_in(actor->world, target)),
                  arguments[MOVE_WITHIN].expr))
        return walk_end(actor, walk, NULL);
    return follow(actor, action, walk, target);
}

static Status move_start(Actor *actor, const Action *action, void *state)
{
    Walk *walk = state;
    const Expr *to = action->arguments[MOVE_TO].expr;
    walk->target = UNSET;
    if (to->type == TYPE_POINT) {
        Vec3 goal = expr_point(to, &actor->mind.scope);
        if (!is_place(goal))
            return fail_because(actor, "the goal is unset");
        walk->goal = vec3_flat(snap_point(goal));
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

enum { ROUTE_WAYPOINTS, ROUTE_THEN, ROUTE_WITHIN, ROUTE_SPEED, ROUTE_PROGRESS };
enum { THEN_LOOP, THEN_END };
static const char *const endings[] = {"loop", "end", NULL};
static const Field route_fields[] = {
    {"waypoints", "The points, in order.", TAKES_POINTS, .required = true, .least_points = 1},
    {"then", "What to do after the last.", TAKES_CHOICE(endings), .fallback_text = "end"},
    {"within", "Near enough to a waypoint. The default is 0.", TAKES_AMOUNT},
    {"speed", "In place of the `speed` stat.", TAKES_AMOUNT},
    {"progress", "A key that holds the waypoint's index, so that the route resumes after an abort.",
     TAKES_KEY(TYPES_NUMBER)},
    {0},
};

static Status route_take(Actor *actor, const Action *action, Walk *walk, uint32_t index)
{
    const Argument *waypoints = &action->arguments[ROUTE_WAYPOINTS];
    const Argument *progress = &action->arguments[ROUTE_PROGRESS];
    if (index == waypoints->count && action->arguments[ROUTE_THEN].index == THEN_END) {
        route_announce(actor, action, progress, 0, UNSET_POINT);
        return walk_end(actor, walk, NULL);
    }
    walk->waypoint = index % waypoints->count;
    Vec3 point = expr_point(waypoints->points[walk->waypoint], &actor->mind.scope);
    if (!is_place(point))
        return walk_end(actor, walk, "the waypoint is unset");
    route_announce(actor, action, progress, walk->waypoint, point);
    walk_abort(actor, action, walk);
    walk->goal = vec3_flat(point);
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
    if (!within || !is_within(actor, walk, walk->goal, within))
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
    uint32_t count = action->arguments[ROUTE_WAYPOINTS].count;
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
    return fabs(degrees_of(left - closed)) <= 1 ? STATUS_SUCCESS : STATUS_RUNNING;
}

const ActionType action_turn_to = {
    .name = "turn_to",
    .help = "Turns the short way round, and succeeds within a degree.",
    FIELDS(turn_fields),
    .start = turn,
    .tick = turn,
};
