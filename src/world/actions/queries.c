// Questions about a group: count, sum, best and nearest.
//
// Each goes through the group's living members in the order of spawning, with `other` standing for
// each in turn. If one of the condition's terms bounds a distance to `other`, only the members
// within that bound are asked at all. `nearest` with no such bound looks in circles that double,
// until it has found enough, or has done more work than asking everybody would take.
#include "world/actions/queries.h"

#include <string.h>

#include "base/sort.h"
#include "world/actions/actions.h"
#include "world/sense/groups.h"
#include "world/sense/proximity.h"

// One call, and the members that it is going through, which are on top of the lane's `nearby`.
typedef struct {
    Scope *scope;
    Lane *lane;
    const Group *group; // NULL if it has no members
    const Expr *condition;
    Vec3 centre;
    double range;
    double outer; // `other`, as it was before this call
    uint32_t first, next, end;
    uint64_t work;
} Poll;

static bool is_other(const Expr *expr)
{
    if (expr->function && expr->function->point == agent_position && expr->argument_count == 1)
        expr = expr->arguments;
    return expr->kind == TERM_OTHER;
}

static bool is_steady(const Expr *expr)
{
    return !(expr->flags & (EXPR_OF_OTHER | EXPR_RANDOM));
}

// Narrows the poll if `term` holds only for those within some distance of a place.
static void find_bound(Poll *poll, const Expr *term)
{
    for (uint32_t i = 0; term->kind == TERM_AND && i < term->argument_count; i++)
        find_bound(poll, &term->arguments[i]);
    if (!term->order)
        return;
    const Expr *call = &term->arguments[term->order == '>'];
    const Expr *limit = &term->arguments[term->order == '<'];
    if (!call->function || call->function->scalar != straight_distance || !is_steady(limit))
        return;
    const Expr *last = &call->arguments[call->argument_count - 1];
    const Expr *from = call->argument_count == 2 ? call->arguments : NULL;
    const Expr *centre = is_other(last) ? from : last;
    if (!(is_other(last) || (from && is_other(from))) || (centre && !is_steady(centre)))
        return;
    double range = expr_scalar(limit, poll->scope);
    if (range >= poll->range)
        return;
    poll->range = isnan(range) ? -1 : range;
    poll->centre = place_of(poll->scope->actor, centre);
}

static void gather(Poll *poll, Vec3 centre, double range)
{
    poll->lane->nearby.count = poll->next = poll->first;
    if (poll->group)
        members_near(poll->lane, poll->group, centre, range, &poll->work);
    poll->end = poll->lane->nearby.count;
}

// `condition` is the index of that argument, which may have been left out.
static Poll poll_begin(const Expr *call, uint32_t condition, Scope *scope)
{
    double name = expr_scalar(call->arguments, scope);
    Poll poll = {
        .scope = scope,
        .lane = scope->actor->lane,
        .group = isnan(name) ? NULL : group_named(scope->actor->world, (TextId)name),
        .condition = condition < call->argument_count ? &call->arguments[condition] : NULL,
        .range = INFINITY,
        .outer = scope->other,
        .first = scope->actor->lane->nearby.count,
    };
    if (poll.condition)
        find_bound(&poll, poll.condition);
    return poll;
}

// Makes `other` the next member that meets the condition, and returns it; or NO_SLOT.
static Slot poll_next(Poll *poll)
{
    while (poll->next < poll->end && !poll->lane->journal.failed) {
        Slot slot = nearby_slot(poll->lane, poll->next++);
        poll->scope->other = handle_in(poll->lane->world, slot);
        if (!poll->condition || expr_holds(poll->condition, poll->scope))
            return slot;
    }
    return NO_SLOT;
}

static void poll_end(const Poll *poll)
{
    poll->lane->nearby.count = poll->first;
    poll->scope->other = poll->outer;
}

double group_count(const Expr *expr, Scope *scope)
{
    Poll poll = poll_begin(expr, 1, scope);
    if (!poll.condition)
        return poll.group ? poll.group->living : 0;
    uint32_t count = 0;
    for (gather(&poll, poll.centre, poll.range); poll_next(&poll) != NO_SLOT;)
        count++;
    poll_end(&poll);
    return count;
}

Vec3 group_sum_of_points(const Expr *expr, Scope *scope)
{
    Poll poll = poll_begin(expr, 2, scope);
    Vec3 total = {0};
    for (gather(&poll, poll.centre, poll.range); poll_next(&poll) != NO_SLOT;) {
        Value value = expr_value(&expr->arguments[1], scope);
        if (value_is_set(value))
            total = vec3_add(total, expr->type == TYPE_POINT ? value.point : (Vec3){value.scalar});
    }
    poll_end(&poll);
    return total;
}

double group_sum(const Expr *expr, Scope *scope)
{
    return group_sum_of_points(expr, scope).x;
}

double group_best(const Expr *expr, Scope *scope)
{
    Poll poll = poll_begin(expr, 2, scope);
    double best = UNSET, highest = UNSET;
    for (gather(&poll, poll.centre, poll.range); poll_next(&poll) != NO_SLOT;) {
        double score = expr->argument_count > 1 ? expr_scalar(&expr->arguments[1], scope) : 0;
        if (!isnan(score) && !(score <= highest)) {
            highest = score;
            best = scope->other;
        }
    }
    poll_end(&poll);
    return best;
}

// A distance as a whole number that sorts as it does.
static uint64_t distance_key(const Poll *poll, uint32_t index, Vec3 from)
{
    double distance =
        vec3_distance(place_in(poll->lane->world, nearby_slot(poll->lane, index)), from);
    uint64_t key;
    memcpy(&key, &distance, sizeof key);
    return key;
}

// Leaves gathered only those, other than the asker, who have a place and meet the condition.
static uint32_t keep_those_that_meet(Poll *poll)
{
    uint32_t kept = poll->first;
    for (Slot slot; (slot = poll_next(poll)) != NO_SLOT;) {
        if (slot != poll->scope->actor->slot &&
            agent_in(poll->lane->world, slot)->body != BODY_NONE)
            poll->lane->nearby.items[kept++] = slot;
    }
    poll->end = poll->lane->nearby.count = kept;
    return kept - poll->first;
}

// The nth distance is found by sorting. Of those at just that distance, the earlier spawned is the
// nearer.
static Slot nth_nearest(const Poll *poll, uint32_t nth, Vec3 from)
{
    Lane *lane = poll->lane;
    uint32_t count = poll->end - poll->first;
    if (!ARRAY_RESERVE(&lane->nearby, poll->end + 2 * (size_t)count)) {
        lane_fail(lane);
        return NO_SLOT;
    }
    uint64_t *keys = lane->nearby.items + poll->end;
    for (uint32_t i = 0; i < count; i++)
        keys[i] = distance_key(poll, poll->first + i, from);
    sort_numbers(keys, count);
    uint32_t ties = 0; // before it
    while (ties + 1 < nth && keys[nth - 2 - ties] == keys[nth - 1])
        ties++;
    uint32_t at = poll->first;
    while (distance_key(poll, at, from) != keys[nth - 1] || ties-- > 0)
        at++;
    return nearby_slot(lane, at);
}

// How far the circles go depends on the age of the index, so a condition that draws random numbers
// is put to everybody at once.
static uint32_t gather_enough(Poll *poll, double wanted, Vec3 from)
{
    bool in_circles = poll->group && poll->range == INFINITY &&
                      !(poll->condition && poll->condition->flags & EXPR_RANDOM);
    double range = proximity_spacing(poll->lane->world);
    for (; in_circles && poll->work + SMALL_GROUP < poll->group->members; poll->work++) {
        gather(poll, from, range);
        uint32_t count = keep_those_that_meet(poll);
        if (count >= wanted)
            return count;
        range *= 2;
    }
    gather(poll, poll->centre, poll->range);
    return keep_those_that_meet(poll);
}

double group_nearest(const Expr *expr, Scope *scope)
{
    Poll poll = poll_begin(expr, 2, scope);
    double nth = expr->argument_count > 1 ? floor(expr_scalar(&expr->arguments[1], scope)) : 1;
    Vec3 from = place_of(scope->actor, NULL);
    Slot slot = NO_SLOT;
    if (nth >= 1 && is_place(from) && gather_enough(&poll, nth, from) >= nth)
        slot = nth_nearest(&poll, (uint32_t)nth, from);
    poll_end(&poll);
    return slot != NO_SLOT ? handle_in(scope->actor->world, slot) : UNSET;
}
