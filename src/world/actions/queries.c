// Questions about a group: count, sum, best and nearest.
//
// Each goes through the group's living members in the order of spawning, with `other` standing for
// each in turn. If one of the condition's terms bounds a distance to `other`, only the members
// within that bound are asked at all. `nearest` asks them from the nearest outward, until it has
// found enough.
//
// A question that many ask alike (questions.h) is answered once, as for a stranger. A member sees
// more of itself than that, so it takes its public share out of the answer and puts its own in. For
// a sum, that gives the same bits as adding up in order only if no addition rounds, which none does
// while all the terms are on the lattice of positions and their sizes come to less than EXACT_BULK.
#include "world/actions/queries.h"

#include "world/actions/actions.h"
#include "world/actions/questions.h"
#include "world/sense/groups.h"
#include "world/sense/outward.h"
#include "world/sense/search.h"

#define EXACT_BULK (0x1p52 / FINE_STEPS)

// One call, and the members that it is going through, which are on top of the lane's `nearby`.
typedef struct {
    Scope *scope;
    Lane *lane;
    const Group *group; // NULL if it has no members
    const Expr *condition;
    Vec3 centre;
    double range;
    const Expr *bound; // the term that gave those two, or NULL
    double outer;      // `other`, as it was before this call
    bool was_stranger; // and the actor
    uint32_t first, next, end;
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
    poll->bound = term;
}

static Vicinity vicinity_of(const Poll *poll, Vec3 centre)
{
    return (Vicinity){centre, poll->range, AMONG_GROUP, poll->group->name, .in_spawn_order = true};
}

// With no bound, that is all the living, wherever and whatever they are. See search_all for
// `inside`.
static void gather(Poll *poll, uint32_t *inside)
{
    Lane *lane = poll->lane;
    const Group *group = poll->group;
    lane->nearby.count = poll->next = poll->first;
    if (group && poll->bound) {
        Vicinity vicinity = vicinity_of(poll, poll->centre);
        search_all(lane, &vicinity, inside);
    } else if (group && lane_goes_on(lane, 1 + (int32_t)(group->members / SMALL_GROUP))) {
        for (Slot slot = group->first; slot != NO_SLOT;
             slot = group_next(lane->world, group, slot)) {
            if (agent_in(lane->world, slot)->alive)
                LANE_PUSH(lane, &lane->nearby, slot);
        }
    }
    poll->end = lane->nearby.count;
}

// `condition` is the index of that argument, which may have been left out.
static Poll poll_begin(const Expr *call, uint32_t condition, Scope *scope)
{
    bool was_stranger = scope->actor->stranger;
    scope->actor->stranger = false;
    double name = expr_scalar(call->arguments, scope);
    Poll poll = {
        .scope = scope,
        .lane = scope->actor->lane,
        .group = isnan(name) ? NULL : group_named(scope->actor->world, (TextId)name),
        .condition = condition < call->argument_count ? &call->arguments[condition] : NULL,
        .range = INFINITY,
        .outer = scope->other,
        .was_stranger = was_stranger,
        .first = scope->actor->lane->nearby.count,
    };
    if (poll.condition)
        find_bound(&poll, poll.condition);
    return poll;
}

// Makes `other` that member.
static inline bool meets_condition(const Poll *poll, Slot slot)
{
    poll->scope->other = handle_in(poll->lane->world, slot);
    return !poll->condition || expr_holds(poll->condition, poll->scope);
}

// Makes `other` the next member that meets the condition, and returns it; or NO_SLOT.
static inline Slot poll_next(Poll *poll)
{
    while (poll->next < poll->end && !poll->lane->journal.failed) {
        Slot slot = nearby_slot(poll->lane, poll->next++);
        if (meets_condition(poll, slot))
            return slot;
    }
    return NO_SLOT;
}

static void poll_end(const Poll *poll)
{
    poll->lane->nearby.count = poll->first;
    poll->scope->other = poll->outer;
    poll->scope->actor->stranger = poll->was_stranger;
}

// ---- Counts, sums and the best ----

typedef enum { ASKS_COUNT, ASKS_SUM, ASKS_BEST } Asks;

static const Summary nothing = {.first = {UNSET, UNSET}, .second = {UNSET, UNSET}};

static double bulk_of(double number)
{
    double steps = fabs(number) * FINE_STEPS;
    return steps < 0x1p52 && steps == (double)(int64_t)steps ? fabs(number) : INFINITY;
}

static inline void contend(Summary *summary, Contender one)
{
    const Contender *first = &summary->first;
    if (isnan(one.score))
        return;
    if (!(one.score <= first->score) || (one.score == first->score && one.handle < first->handle)) {
        summary->second = *first;
        summary->first = one;
    } else if (!(one.score <= summary->second.score)) {
        summary->second = one;
    }
}

// Adds `other`, who meets the condition.
static inline void add_share(Summary *summary, const Expr *call, Asks asks, Scope *scope)
{
    summary->count++;
    if (asks == ASKS_BEST) {
        double score = call->argument_count > 1 ? expr_scalar(&call->arguments[1], scope) : 0;
        contend(summary, (Contender){scope->other, score});
    } else if (asks == ASKS_SUM) {
        Value value = expr_value(&call->arguments[1], scope);
        Vec3 term = call->type == TYPE_POINT ? value.point : (Vec3){value.scalar};
        if (!value_is_set(value))
            return;
        summary->total = vec3_add(summary->total, term);
        if (scope->actor->stranger)
            summary->bulk += bulk_of(term.x) + bulk_of(term.y) + bulk_of(term.z);
    }
}

static Summary ask_each(Poll *poll, const Expr *call, Asks asks)
{
    Summary summary = nothing;
    bool only_distance = asks == ASKS_COUNT && poll->bound == poll->condition;
    for (gather(poll, only_distance ? &summary.count : NULL); poll_next(poll) != NO_SLOT;)
        add_share(&summary, call, asks, poll->scope);
    return summary;
}

static Summary share_of_asker(const Poll *poll, const Expr *call, Asks asks, bool stranger)
{
    Actor *actor = poll->scope->actor;
    Summary share = nothing;
    actor->stranger = stranger;
    if (meets_condition(poll, actor->slot))
        add_share(&share, call, asks, poll->scope);
    actor->stranger = false;
    return share;
}

static bool asker_is_member(const Poll *poll)
{
    const Actor *actor = poll->scope->actor;
    TextId names[2];
    uint32_t count = actor->agent && actor->agent->alive && actor->agent->presence == PRESENCE_HERE
                         ? groups_of(actor->world, actor->slot, names)
                         : 0;
    return (count > 0 && names[0] == poll->group->name) ||
           (count > 1 && names[1] == poll->group->name);
}

// Makes a stranger's answer the asker's own. False if that cannot be done exactly.
static bool make_own(const Poll *poll, const Expr *call, Asks asks, Summary *summary)
{
    if (!asker_is_member(poll))
        return true;
    Summary public = share_of_asker(poll, call, asks, true);
    Summary own = share_of_asker(poll, call, asks, false);
    summary->count += own.count - public.count;
    if (summary->first.handle == public.first.handle)
        summary->first = summary->second;
    contend(summary, own.first);
    if (vec3_equal(own.total, public.total))
        return true;
    summary->total = vec3_add(vec3_sub(summary->total, public.total), own.total);
    return summary->bulk + bulk_of(own.total.x) + bulk_of(own.total.y) + bulk_of(own.total.z) <
           EXACT_BULK;
}

static bool recall(Poll *poll, const Expr *call, Asks asks, Summary *summary)
{
    Question question;
    if (!poll->group || poll->group->members <= SMALL_GROUP ||
        !question_is_shared(call, poll->scope, &question))
        return false;
    const Summary *known = answer_to(poll->lane, &question);
    if (known) {
        *summary = *known;
    } else {
        poll->scope->actor->stranger = true;
        *summary = ask_each(poll, call, asks);
        poll->scope->actor->stranger = false;
        answer_keep(poll->lane, &question, summary);
    }
    return make_own(poll, call, asks, summary);
}

static Summary summarise(const Expr *call, Scope *scope, Asks asks)
{
    Poll poll = poll_begin(call, asks == ASKS_COUNT ? 1 : 2, scope);
    Summary summary;
    if (asks == ASKS_COUNT && !poll.condition)
        summary = (Summary){poll.group ? poll.group->living : 0};
    else if (!recall(&poll, call, asks, &summary))
        summary = ask_each(&poll, call, asks);
    poll_end(&poll);
    return summary;
}

double group_count(const Expr *expr, Scope *scope)
{
    return summarise(expr, scope, ASKS_COUNT).count;
}

Vec3 group_sum_of_points(const Expr *expr, Scope *scope)
{
    return summarise(expr, scope, ASKS_SUM).total;
}

double group_sum(const Expr *expr, Scope *scope)
{
    return group_sum_of_points(expr, scope).x;
}

double group_best(const Expr *expr, Scope *scope)
{
    return summarise(expr, scope, ASKS_BEST).first.handle;
}

// ---- The nearest ----

// Leaves listed only those who have a place and meet the condition.
static void keep_those_that_meet(Poll *poll)
{
    Lane *lane = poll->lane;
    uint32_t kept = poll->next = poll->first;
    poll->end = lane->nearby.count;
    for (Slot slot; (slot = poll_next(poll)) != NO_SLOT;) {
        if (agent_in(lane->world, slot)->body != BODY_NONE)
            lane->nearby.items[kept++] = slot;
    }
    lane->nearby.count = kept;
}

// By the tree, or with none among those listed, who all meet the condition. False if it gives up.
static bool find_nth(Poll *poll, const Vicinity *vicinity, const KdTree *tree, double nth,
                     Slot *slot)
{
    *slot = NO_SLOT;
    if (nth > poll->group->living)
        return true;
    Outward search;
    outward_begin(&search, poll->lane, vicinity, tree, poll->first, poll->scope->actor->slot,
                  (uint32_t)nth);
    uint32_t found = 0;
    while (found < nth && (*slot = outward_next(&search)) != NO_SLOT) {
        if (!tree || meets_condition(poll, *slot))
            found++;
        else if (outward_is_slow(&search))
            break;
    }
    outward_end(&search);
    return found == nth || *slot == NO_SLOT;
}

static Slot nth_of_listed(Poll *poll, const Vicinity *vicinity, double nth)
{
    Slot slot;
    keep_those_that_meet(poll);
    find_nth(poll, vicinity, NULL, nth, &slot);
    poll->lane->nearby.count = poll->first;
    return slot;
}

// A condition that draws random numbers is put to all of them, in their order.
static Slot nth_nearest(Poll *poll, double nth, Vec3 from)
{
    Vicinity vicinity = vicinity_of(poll, from);
    if ((poll->condition && poll->condition->flags & EXPR_RANDOM) ||
        (poll->bound && !vec3_equal(poll->centre, from))) {
        gather(poll, NULL);
        vicinity.range = INFINITY;
        return nth_of_listed(poll, &vicinity, nth);
    }
    Inquiry inquiry = {.nearest_will_do = true};
    Slot slot;
    do {
        const KdTree *tree = search_tree_or_list(poll->lane, &vicinity, &inquiry);
        if (tree && find_nth(poll, &vicinity, tree, nth, &slot))
            break;
        if (tree)
            gather(poll, NULL);
        slot = nth_of_listed(poll, &vicinity, nth);
    } while (inquiry.partial && slot == NO_SLOT);
    return slot;
}

double group_nearest(const Expr *expr, Scope *scope)
{
    double margin = scope->margin; // on which who happens to be asked must not tell
    Poll poll = poll_begin(expr, 2, scope);
    double nth = expr->argument_count > 1 ? floor(expr_scalar(&expr->arguments[1], scope)) : 1;
    Vec3 from = place_of(scope->actor, NULL);
    Slot slot = nth >= 1 && is_place(from) && poll.group ? nth_nearest(&poll, nth, from) : NO_SLOT;
    poll_end(&poll);
    scope->margin = margin;
    return slot != NO_SLOT ? handle_in(scope->actor->world, slot) : UNSET;
}
