// What expressions can ask of the world.
#include "nav/slide.h"
#include "world/actions/actions.h"
#include "world/actions/queries.h"
#include "world/actions/vocabulary.h"
#include "world/combat/missiles.h"
#include "world/combat/weapons.h"
#include "world/sense/ground.h"
#include "world/state/pose.h"

#define NOBODY 0.5 // a handle that is set, and is no agent's

// The agent that a property or a member is read from: the one before the dot, or the actor's own.
static inline Slot subject(const Expr *expr, Scope *scope)
{
    if (expr->argument_count == 0)
        return scope->actor->slot;
    return slot_here(scope->actor->world, expr_scalar(&expr->arguments[0], scope));
}

// Whether a member or a property is the actor's own, of which it sees more than is public.
static bool is_own(const Expr *expr, const Actor *actor, Slot slot)
{
    return slot == actor->slot && !(actor->stranger && expr->flags & EXPR_OF_OTHER);
}

// Where its value is, or NULL if the agent is unset or has none of that name.
static inline const double *find_member(const Expr *expr, Scope *scope)
{
    const World *world = scope->actor->world;
    Slot slot = subject(expr, scope);
    const Agent *agent = slot != NO_SLOT ? agent_in(world, slot) : NULL;
    const Variable *variable = agent ? member_variable(expr->member, agent->type) : NULL;
    if (!variable)
        return NULL;
    bool own = is_own(expr, scope->actor, slot);
    return (own ? scope->cells : agent_public_cells(world, agent)) + variable->cell;
}

double world_member_scalar(const Expr *expr, Scope *scope)
{
    const double *cell = find_member(expr, scope);
    return cell ? *cell : UNSET;
}

Vec3 world_member_point(const Expr *expr, Scope *scope)
{
    const double *cells = find_member(expr, scope);
    return cells ? (Vec3){cells[0], cells[1], cells[2]} : UNSET_POINT;
}

static double text_or_unset(TextId text)
{
    return text ? (double)text : UNSET;
}

static double handle_of(const World *world, Slot slot)
{
    return slot != NO_SLOT ? handle_in(world, slot) : UNSET;
}

static double seconds_since(const World *world, Tick tick)
{
    return tick <= world->tick ? (world->tick - tick) / world->model->tick_rate : INFINITY;
}

// Defines a property, which is unset for an agent that is. `value` may use world, slot and agent.
#define PROPERTY(name, value)                                                                      \
    static double name(const Expr *expr, Scope *scope)                                             \
    {                                                                                              \
        const World *world = scope->actor->world;                                                  \
        Slot slot = subject(expr, scope);                                                          \
        if (slot == NO_SLOT)                                                                       \
            return UNSET;                                                                          \
        const Agent *agent = agent_in(world, slot);                                                \
        (void)agent;                                                                               \
        return value;                                                                              \
    }

static bool is_missile_near(const World *world, Slot slot, bool own)
{
    const Agent *agent = agent_in(world, slot);
    const double *cells = own ? agent_cells(world, agent) : agent_public_cells(world, agent);
    Slot missile = cells[CELL_WARNING_DISTANCE] > 0 ? nearest_missile(world, slot) : NO_SLOT;
    return missile != NO_SLOT &&
           vec3_distance(position_in(world, missile), position_in(world, slot)) <
               cells[CELL_WARNING_DISTANCE];
}

static double state_name(const World *world, Slot slot, const Actor *actor, bool own)
{
    const Agent *agent = agent_in(world, slot);
    if (own && actor->mind.focus.state)
        return (double)actor->mind.focus.state->id;
    uint32_t state = own ? agent->state : agent->public_state;
    return state ? (double)brain_state(type_in(world, slot)->brain, state)->id : UNSET;
}

PROPERTY(get_heading, degrees_of(heading_in(world, slot)->angle))
PROPERTY(get_desired_heading, world_body(world, slot).desired_heading)
PROPERTY(get_pitch, degrees_of(attitude_in(world, slot)->pitch))
PROPERTY(get_alive, agent->alive)
PROPERTY(get_state, state_name(world, slot, scope->actor, is_own(expr, scope->actor, slot)))
PROPERTY(get_team, text_or_unset(agent->team))
PROPERTY(get_type, (double)type_in(world, slot)->id)
PROPERTY(get_last_attacker,
         handle_of(world, slot_here(world, target_in(world, slot)->last_attacker)))
PROPERTY(get_time_since_hit, seconds_since(world, target_in(world, slot)->hit_at))
PROPERTY(get_damage_dealt, damage_in(world, slot).dealt)
PROPERTY(get_damage_taken, damage_in(world, slot).taken)
PROPERTY(get_time_since_evade, seconds_since(world, target_in(world, slot)->evaded_at))
PROPERTY(get_locked_on,
         handle_of(world, agent->body == BODY_MISSILE ? missile_in(world, slot)->target : NO_SLOT))
PROPERTY(get_missile_alert, target_in(world, slot)->first_missile != NO_SLOT)
PROPERTY(get_missile_near, is_missile_near(world, slot, is_own(expr, scope->actor, slot)))
PROPERTY(get_nearest_missile, handle_of(world, nearest_missile(world, slot)))

Vec3 agent_position(const Expr *expr, Scope *scope)
{
    Slot slot = subject(expr, scope);
    return slot != NO_SLOT ? place_in(scope->actor->world, slot) : UNSET_POINT;
}

static Vec3 get_velocity(const Expr *expr, Scope *scope)
{
    const World *world = scope->actor->world;
    Slot slot = subject(expr, scope);
    return slot != NO_SLOT ? vec3_scale(motion_in(world, slot)->velocity, world->model->tick_rate)
                           : UNSET_POINT;
}

static Vec3 get_desired_velocity(const Expr *expr, Scope *scope)
{
    Slot slot = subject(expr, scope);
    return slot != NO_SLOT ? world_body(scope->actor->world, slot).desired_velocity : UNSET_POINT;
}

double get_self(const Expr *expr, Scope *scope)
{
    (void)expr;
    return scope->actor->stranger ? NOBODY : actor_handle(scope->actor);
}

static double get_tick(const Expr *expr, Scope *scope)
{
    (void)expr;
    return scope->actor->mind.now;
}

static double get_tick_rate(const Expr *expr, Scope *scope)
{
    (void)expr;
    return scope->actor->mind.tick_rate;
}

static double get_time(const Expr *expr, Scope *scope)
{
    (void)expr;
    return seconds_since(scope->actor->world, 0);
}

static double get_time_in_state(const Expr *expr, Scope *scope)
{
    (void)expr;
    const StateFocus *focus = &scope->actor->mind.focus;
    return focus->state ? seconds_since(scope->actor->world, focus->entered) : UNSET;
}

static double get_done(const Expr *expr, Scope *scope)
{
    (void)expr;
    return scope->actor->mind.focus.ended == STATUS_SUCCESS;
}

static double get_failed(const Expr *expr, Scope *scope)
{
    (void)expr;
    return scope->actor->mind.focus.ended == STATUS_FAILURE;
}

typedef struct {
    Vec3 from, to;
} Span;

// Between the two arguments, or from the agent itself to the only one.
static inline Span span_of(const Expr *expr, Scope *scope)
{
    Span span;
    span.from = place_of(scope->actor, expr->argument_count == 2 ? &expr->arguments[0] : NULL);
    span.to = place_of(scope->actor, &expr->arguments[expr->argument_count - 1]);
    return span;
}

double straight_distance(const Expr *expr, Scope *scope)
{
    Span span = span_of(expr, scope);
    return vec3_distance(span.from, span.to);
}

static double path_distance(const Expr *expr, Scope *scope)
{
    const World *world = scope->actor->world;
    Lane *lane = scope->actor->lane;
    Span span = span_of(expr, scope);
    if (!is_place(span.from) || !is_place(span.to))
        return UNSET;
    Vec2 from = vec3_flat(span.from), to = vec3_flat(span.to);
    if (!world->grid)
        return vec2_distance(from, to);
    double cells = UNSET;
    Going going[TERRAIN_MAX_KINDS];
    Footing footing = footing_now(scope->actor, going);
    if (!lane_search(lane) || !path_cost(lane->search, footing.grid, footing.going,
                                         cell_under(world, from), cell_under(world, to), &cells))
        lane_fail(lane);
    return cells * world->model->cell_size;
}

static double terrain_at(const Expr *expr, Scope *scope)
{
    const World *world = scope->actor->world;
    Vec3 place = place_of(scope->actor, &expr->arguments[0]);
    if (!is_place(place))
        return UNSET;
    if (!world->grid)
        return (double)text_id(terrain_plain.kinds[TERRAIN_FLOOR].name);
    uint8_t kind = grid_kind(world->grid, cell_under(world, vec3_flat(place)));
    return (double)text_id(world->grid->terrain->kinds[kind].name);
}

static double can_see(const Expr *expr, Scope *scope)
{
    Span span = span_of(expr, scope);
    if (!is_place(span.from) || !is_place(span.to))
        return UNSET;
    return ground_in_sight(scope->actor->world, span.from, span.to);
}

static double angle_to(const Expr *expr, Scope *scope)
{
    Vec3 place = place_of(scope->actor, &expr->arguments[0]);
    return is_place(place) ? angle_off_nose(scope->actor->world, scope->actor->slot, place) : UNSET;
}

static double bearing(const Expr *expr, Scope *scope)
{
    Span span = span_of(expr, scope);
    if (!is_place(span.from) || !is_place(span.to))
        return UNSET;
    Vec2 offset = vec3_flat(vec3_sub(span.to, span.from));
    int32_t heading = heading_in(scope->actor->world, scope->actor->slot)->angle;
    return offset.x != 0 || offset.y != 0 ? degrees_of(turn_between(heading, heading_of(offset)))
                                          : 0;
}

static double wall_distance(const Expr *expr, Scope *scope)
{
    Actor *actor = scope->actor;
    const World *world = actor->world;
    Vec3 from = place_in(world, actor->slot);
    double angle = expr_scalar(&expr->arguments[0], scope);
    double most = expr_scalar(&expr->arguments[1], scope);
    if (!is_place(from) || !isfinite(angle) || !(most >= 0))
        return UNSET;
    if (!world->grid)
        return most;
    Going going[TERRAIN_MAX_KINDS];
    double size = world->model->cell_size;
    Vec2 way = trig_direction(degrees_of(heading_in(world, actor->slot)->angle) + angle);
    double cells = slide_distance(footing_now(actor, going).grid, in_cells(world, vec3_flat(from)),
                                  way, radius_in(world, actor->slot) / size, most / size);
    return cells < most / size ? cells * size : most;
}

static double find_agent(const Expr *expr, Scope *scope)
{
    const World *world = scope->actor->world;
    double name = expr_scalar(&expr->arguments[0], scope);
    const uint32_t *slot = isnan(name) ? NULL : table_find(&world->slots_by_name, (TextId)name);
    return handle_of(world, slot ? *slot : NO_SLOT);
}

// The index of the agent's weapon that the first argument names, or its number of weapons.
static uint32_t weapon_named(const Expr *expr, Scope *scope)
{
    const AgentType *type = scope->actor->type;
    double name = expr_scalar(&expr->arguments[0], scope);
    uint32_t index = 0;
    while (index < type->weapon_count && (double)text_id(type->weapons[index]->name) != name)
        index++;
    return index;
}

static double ammo(const Expr *expr, Scope *scope)
{
    const Agent *agent = scope->actor->agent;
    uint32_t index = weapon_named(expr, scope);
    if (index == scope->actor->type->weapon_count)
        return UNSET;
    return scope->actor->type->weapons[index]->ammo -
           agent_weapons(scope->actor->world, agent)[index].fired;
}

static double can_fire(const Expr *expr, Scope *scope)
{
    uint32_t index = weapon_named(expr, scope);
    Aim aim = aim_at(scope->actor, &expr->arguments[1]);
    return index < scope->actor->type->weapon_count && !weapon_hindrance(scope->actor, index, aim);
}

bool function_reads_unpublished(const ExprFunction *function)
{
    return function->scalar == get_state || function->scalar == get_missile_near;
}

bool call_reads_asker(const Expr *call)
{
    const ExprFunction *function = call->function;
    bool shortened =
        call->argument_count < EXPR_MAX_ARGUMENTS && function->parameters[call->argument_count];
    return function->flags & EXPR_OWN || (function->flags & EXPR_TARGETED && shortened) ||
           function->scalar == path_distance || function->data || function->per_member;
}

#define OF_AGENT(type) FORM_PROPERTY, type, {TYPES_AGENT}, 1, EXPR_VOLATILE | EXPR_TARGETED
#define OF_SELF(type) FORM_NAME, type, {0}, 0, EXPR_VOLATILE | EXPR_OWN
#define OF_WORLD(type) FORM_NAME, type, {0}, 0, EXPR_VOLATILE
#define OF_SPAN(type, flags)                                                                       \
    FORM_CALL, type, {TYPES_PLACE, TYPES_PLACE}, 1, EXPR_VOLATILE | EXPR_TARGETED | (flags)
#define CALL(type, flags, ...) FORM_CALL, type, {__VA_ARGS__}, 0, EXPR_VOLATILE | (flags)
#define OF_GROUP(type, optional, flags, ...)                                                       \
    FORM_CALL, type, {TYPES_TEXT, __VA_ARGS__}, optional, EXPR_VOLATILE | (flags)

const ExprFunction world_functions[] = {
    {"self", "The agent itself.", FORM_NAME, TYPE_AGENT, .flags = EXPR_OWN, .scalar = get_self},
    {"position", "Where it is.", OF_AGENT(TYPE_POINT), .point = agent_position},
    {"velocity", "How it is moving, in units a second.", OF_AGENT(TYPE_POINT),
     .point = get_velocity},
    {"desired_velocity", "How it would move, if its host is what moves it; else its velocity.",
     OF_AGENT(TYPE_POINT), .point = get_desired_velocity},
    {"desired_heading", "Likewise, the heading that it would turn to in a tick.",
     OF_AGENT(TYPE_NUMBER), get_desired_heading},
    {"heading", "Which way it faces, in degrees: 0 is +x, 90 is +y.", OF_AGENT(TYPE_NUMBER),
     get_heading},
    {"pitch", "How far its nose is up, in degrees.", OF_AGENT(TYPE_NUMBER), get_pitch},
    {"alive", "Whether it has hp left.", OF_AGENT(TYPE_BOOL), get_alive},
    {"team", "Its team.", OF_AGENT(TYPE_TEXT), get_team},
    {"type", "The name of its type.", OF_AGENT(TYPE_TEXT), get_type},
    {"state", "The name of its innermost active state.", OF_AGENT(TYPE_TEXT), get_state},
    {"time_in_state", "Seconds since the state was entered.", OF_SELF(TYPE_NUMBER),
     get_time_in_state},
    {"done", "Whether the state's `update` last ended in success.", OF_SELF(TYPE_BOOL), get_done},
    {"failed", "Whether the state's `update` last ended in failure.", OF_SELF(TYPE_BOOL),
     get_failed},
    {"tick", "The tick.", OF_WORLD(TYPE_NUMBER), get_tick},
    {"tick_rate", "Ticks in a second.", FORM_NAME, TYPE_NUMBER, .scalar = get_tick_rate},
    {"time", "Seconds since tick 0.", OF_WORLD(TYPE_NUMBER), get_time},
    {"last_attacker", "Who hit it last.", OF_AGENT(TYPE_AGENT), get_last_attacker},
    {"time_since_hit", "Seconds since it last took damage; infinite if never.",
     OF_AGENT(TYPE_NUMBER), get_time_since_hit},
    {"damage_dealt", "The damage of its hits since its latest `choose`, or else since it spawned.",
     OF_AGENT(TYPE_NUMBER), get_damage_dealt},
    {"damage_taken", "The damage done to it in the same time.", OF_AGENT(TYPE_NUMBER),
     get_damage_taken},
    {"missile_alert", "Whether any missile is locked on it.", OF_AGENT(TYPE_BOOL),
     get_missile_alert},
    {"missile_near", "Whether a locked missile is nearer than its `warning_distance`.",
     OF_AGENT(TYPE_BOOL), get_missile_near},
    {"nearest_missile", "The nearest missile that is locked on it.", OF_AGENT(TYPE_AGENT),
     get_nearest_missile},
    {"locked_on", "A missile's target.", OF_AGENT(TYPE_AGENT), get_locked_on},
    {"time_since_evade", "Seconds since a warning last rolled `evade`; infinite if never.",
     OF_AGENT(TYPE_NUMBER), get_time_since_evade},
    {"distance", "From the agent itself to a point or an agent, or between two.",
     OF_SPAN(TYPE_NUMBER, EXPR_GRADUAL), straight_distance},
    {"path_distance",
     "The same, as the cost of the cheapest 8-way path; infinite if there is none.",
     OF_SPAN(TYPE_NUMBER, 0), path_distance},
    {"can_see", "Whether no terrain hides a point or an agent, or one from another.",
     OF_SPAN(TYPE_BOOL, 0), can_see},
    {"terrain", "The name of the kind of terrain under a point or an agent.",
     CALL(TYPE_TEXT, 0, TYPES_PLACE), terrain_at},
    {"angle_to", "How far a point or an agent is off the nose, 0 to 180 degrees.",
     CALL(TYPE_NUMBER, EXPR_OWN, TYPES_PLACE), angle_to},
    {"bearing", "The same as seen from above, from -180 to 180: positive toward higher headings.",
     CALL(TYPE_NUMBER, EXPR_OWN, TYPES_PLACE), bearing},
    {"wall_distance", "wall_distance(bearing, most): how far it could walk that way, up to `most`.",
     CALL(TYPE_NUMBER, EXPR_OWN, TYPES_NUMBER, TYPES_NUMBER), wall_distance},
    {"agent", "The agent of that name.", CALL(TYPE_AGENT, 0, TYPES_TEXT), find_agent},
    {"count", "count(group, condition): how many living agents of a team or a type meet it.",
     OF_GROUP(TYPE_NUMBER, 1, 0, TYPES_BOOL), group_count, .per_member = 1},
    {"sum",
     "sum(group, value, condition): the total of a number or a point over those who meet it.",
     OF_GROUP(TYPE_NONE, 1, 0, TYPES_NUMBER | TYPES_POINT, TYPES_BOOL), group_sum,
     group_sum_of_points, .per_member = 1},
    {"best", "best(group, score, condition): of those who meet it, the one with the highest score.",
     OF_GROUP(TYPE_AGENT, 2, 0, TYPES_NUMBER, TYPES_BOOL), group_best, .per_member = 1},
    {"nearest", "nearest(group, n, condition): of the others who meet it, the nth nearest.",
     OF_GROUP(TYPE_AGENT, 2, EXPR_OWN, TYPES_NUMBER, TYPES_BOOL), group_nearest, .per_member = 2},
    {"claims",
     "claims(of, label): how many hold the claim on an agent, a point or a text.",
     FORM_CALL,
     TYPE_NUMBER,
     {TYPES_CLAIMED, TYPES_TEXT},
     1,
     EXPR_VOLATILE,
     count_claims},
    {"ammo", "The shots left in one of its weapons.", CALL(TYPE_NUMBER, EXPR_OWN, TYPES_TEXT),
     ammo},
    {"can_fire", "Whether `fire` with that weapon at that target would succeed.",
     CALL(TYPE_BOOL, EXPR_OWN, TYPES_TEXT, TYPES_PLACE), can_fire},
};

const uint32_t world_function_count = COUNT_OF(world_functions);
