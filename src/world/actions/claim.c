// The `claim` decorator. To the brain it is an action that must succeed before its node runs, and
// that is aborted when the node ends.
#include <stdio.h>
#include <string.h>

#include "world/actions/actions.h"
#include "world/actions/queries.h"
#include "world/combat/claims.h"

enum { CLAIM_OF, CLAIM_LABEL, CLAIM_LIMIT, CLAIM_WAIT };
const Field claim_fields[] = {
    {"of", "What is claimed: an agent, a point or a text.", TAKES_VALUE(TYPES_CLAIMED),
     .required = true},
    {"label", "Tells several kinds of claim on one thing apart.", TAKES_LABEL},
    {"limit", "How many may hold it at once.", TAKES_AMOUNT, .fallback_text = "1"},
    {"wait", "Whether it queues, in place of failing, if there is no room.",
     TAKES_VALUE(TYPES_BOOL)},
    {0},
};

enum { HOLDERS_NAMED = 4 };

// Points are claimed on the lattice, so that two ways of working one out give the same.
static Value claimed_thing(const Expr *expr, Scope *scope)
{
    Value of = expr_value(expr, scope);
    if (expr->type != TYPE_POINT)
        return (Value){.point = {of.scalar}};
    return (Value){.point = is_place(of.point) ? snap_point(of.point) : UNSET_POINT};
}

static Claim claim_by(const Actor *actor, const Ticket *ticket)
{
    const double *word = (const void *)ticket;
    return (Claim){ticket->subject, .agent = actor->slot,
                   .ticket = (uint32_t)(word - actor->world->heap.words.items)};
}

static Status ask(Actor *actor, const Action *action, void *state)
{
    Ticket *ticket = state;
    const Expr *expr = action->arguments[CLAIM_OF].expr;
    TextId label = action->arguments[CLAIM_LABEL].text;
    Value of = claimed_thing(expr, &actor->mind.scope);
    double limit = number_in(actor, action, CLAIM_LIMIT);
    if (!value_is_set(of) || isnan(limit))
        return fail_because(actor, "what it claims, or the limit, is unset");
    *ticket = (Ticket){claim_subject(expr->type, of, label), STANDING_ASKED};
    Claim claim = claim_by(actor, ticket);
    claim.of = of.point;
    claim.type = (uint8_t)expr->type;
    claim.label = label;
    claim.limit = (uint32_t)clamp(limit, 0, UINT32_MAX);
    claim.waits = number_in(actor, action, CLAIM_WAIT) == 1;
    intend(actor, action, (Intent){INTENT_CLAIM, .claim = claim});
    return STATUS_RUNNING;
}

static const char *name_the_holders(Actor *actor, uint64_t subject)
{
    const World *world = actor->world;
    uint32_t holders = claim_holders(world, subject), named = 0;
    if (holders == 0 || !world->options.diagnostics)
        return "the claim has no room";
    char text[(HOLDERS_NAMED + 1) * (AGENT_NAME_SIZE + 2)] = "the claim is held by",
                                                       name[AGENT_NAME_SIZE];
    size_t length = strlen(text);
    for (const Claim *claim = claim_first(world, subject); named < holders && named < HOLDERS_NAMED;
         claim = claim_next(world, claim)) {
        if (claim->granted)
            length +=
                (size_t)snprintf(text + length, sizeof text - length, "%s %s", named++ ? "," : "",
                                 world_agent_name(world, claim->agent, name));
    }
    if (named < holders)
        snprintf(text + length, sizeof text - length, " and %u more", holders - named);
    return lane_keep(actor->lane, text, strlen(text) + 1);
}

static Status look(Actor *actor, const Action *action, void *state)
{
    (void)action;
    const Ticket *ticket = state;
    if (ticket->standing == STANDING_REFUSED)
        return fail_because(actor, name_the_holders(actor, ticket->subject));
    return ticket->standing == STANDING_GRANTED ? STATUS_SUCCESS : STATUS_RUNNING;
}

static void let_go(Actor *actor, const Action *action, void *state)
{
    const Ticket *ticket = state;
    if (ticket->standing == STANDING_ASKED || ticket->standing == STANDING_GRANTED)
        intend(actor, action, (Intent){INTENT_CLAIM, .claim = claim_by(actor, ticket)});
}

const ActionType action_claim = {
    .name = "claim",
    FIELDS(claim_fields),
    .state_size = sizeof(Ticket),
    .start = ask,
    .tick = look,
    .abort = let_go,
};

double count_claims(const Expr *expr, Scope *scope)
{
    Value of = claimed_thing(expr->arguments, scope);
    double label = expr->argument_count > 1 ? expr_scalar(&expr->arguments[1], scope) : 0;
    if (!value_is_set(of) || isnan(label))
        return UNSET;
    return claim_holders(scope->actor->world,
                         claim_subject(expr->arguments->type, of, (TextId)label));
}
