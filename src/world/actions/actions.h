// What the code of the built-in actions shares. vocabulary.h lists them.
#pragma once

#include "world/actions/host.h"
#include "world/actions/vocabulary.h"
#include "world/combat/weapons.h"
#include "world/state/pose.h"

#define FIELDS(table) .fields = (table), .field_count = COUNT_OF(table) - 1

// Unset if the field is absent.
static inline double number_in(Actor *actor, const Action *action, int field)
{
    const Expr *expr = action->arguments[field].expr;
    return expr ? expr_scalar(expr, &actor->mind.scope) : UNSET;
}

// `otherwise` only if the field is absent: a value that is unset stays so.
static inline double number_or(Actor *actor, const Action *action, int field, double otherwise)
{
    return action->arguments[field].expr ? number_in(actor, action, field) : otherwise;
}

static inline Tick ticks_in(Actor *actor, const Action *action, int field)
{
    return ticks_of(number_in(actor, action, field), actor->mind.tick_rate);
}

// NO_SLOT if the agent is unset, has gone or has no body.
static inline Slot agent_named_in(Actor *actor, const Action *action, int field)
{
    return slot_placed(actor->world, number_in(actor, action, field));
}

// The value of a point or the position of an agent; with no expression, the actor's own.
static inline Vec3 place_of(Actor *actor, const Expr *expr)
{
    if (!expr)
        return place_in(actor->world, actor->slot);
    if (expr->type == TYPE_POINT)
        return expr_point(expr, &actor->mind.scope);
    Slot slot = slot_here(actor->world, expr_scalar(expr, &actor->mind.scope));
    return slot != NO_SLOT ? place_in(actor->world, slot) : UNSET_POINT;
}

static inline bool is_place(Vec3 point)
{
    return fabs(point.x) <= MAX_COORDINATE && fabs(point.y) <= MAX_COORDINATE &&
           fabs(point.z) <= MAX_COORDINATE;
}

// The place at a field's [ahead, right, up] in an agent's own frame.
static inline Vec3 station_by(Actor *actor, const Action *action, int field, Slot target)
{
    Vec3 offset = expr_point(action->arguments[field].expr, &actor->mind.scope);
    Vec2 facing = trig_direction(degrees_of(heading_in(actor->world, target)->angle));
    Vec2 arm = vec2_rotate(vec3_flat(offset), facing);
    return vec3_add(position_in(actor->world, target), (Vec3){arm.x, arm.y, offset.z});
}

static inline Aim aim_at(Actor *actor, const Expr *place)
{
    if (place->type == TYPE_POINT) {
        Vec3 point = expr_point(place, &actor->mind.scope);
        return (Aim){NO_SLOT, is_place(point) ? point : UNSET_POINT};
    }
    Slot slot = slot_placed(actor->world, expr_scalar(place, &actor->mind.scope));
    return (Aim){slot, slot != NO_SLOT ? position_in(actor->world, slot) : UNSET_POINT};
}

static inline Status fail_because(Actor *actor, const char *reason)
{
    actor->mind.reason = reason;
    return STATUS_FAILURE;
}

// Still running, with nothing to do before `tick` unless the agent is roused.
static inline Status rest_until(Actor *actor, Tick tick)
{
    actor->mind.rest_until = tick;
    return STATUS_RUNNING;
}

// The `where` and `best` of an action that chooses among candidates.
typedef struct {
    const Expr *where, *best; // either may be NULL
    bool found;
    Value chosen;
    double score, distance;
} Choosing;

// Keeps the candidate if it passes `where` and has the highest `best`, or of equals is the nearest.
void choosing_offer(Actor *actor, Choosing *choosing, Value candidate, double distance);

// The points of a field, as they stand.
typedef struct {
    const Expr *const *listed; // one of these two
    const Vec3 *named;
    uint32_t count;
    const char *lacking; // why a key gives none, or NULL
} Waypoints;

Waypoints waypoints_in(Actor *actor, const Action *action, int field);

static inline Vec3 waypoint_at(Actor *actor, const Waypoints *waypoints, uint32_t index)
{
    return waypoints->named ? waypoints->named[index]
                            : expr_point(waypoints->listed[index], &actor->mind.scope);
}

// The waypoint at which a route resumes: the value of its `progress` key, if it has one.
uint32_t route_resume(Actor *actor, const Argument *progress, uint32_t count);
// Keeps the index in the `progress` key, and journals the new waypoint unless it is unset.
void route_announce(Actor *actor, const Action *action, const Argument *progress, uint32_t index,
                    Vec3 point);

// The result of the agent's first `remote` leaf that waits for this task, or NULL.
Status *find_task(const World *world, Slot slot, TextId task);
