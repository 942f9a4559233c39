// The `affect` action, and the `on_hit` of attacks and weapons, which is one too.
//
// It finds its receivers and works out every value at once, as the sender sees things. What is left
// for the resolve phase is a list of plain effects, each filed under the stage in which it lands.
#include "world/actions/actions.h"
#include "world/combat/effects.h"
#include "world/sense/search.h"

// An `on_hit` has all but the first two, and counts from the third.
enum { AFFECT_TARGET, AFFECT_AROUND, AFFECT_ONLY };
enum { RADIUS, TEAM, WHERE, SET, MULTIPLY, ADD, SECONDS, LABEL, BY };
static const Field fields[] = {
    {"target", "The one agent to reach, in place of an area.", TAKES_VALUE(TYPES_AGENT)},
    {"around", "The middle of the area: a point or an agent. The default is the sender.",
     TAKES_VALUE(TYPES_PLACE)},
    {"radius", "How far the area reaches, to agents' centres.", TAKES_AMOUNT,
     .role = ROLE_STRIKE_RANGE},
    {"team", "Reaches only this team.", TAKES_LABEL, .role = ROLE_TEAM_SOUGHT},
    {"where", "A condition that each receiver, the `candidate`, must meet.", TAKES_TEST(TYPES_BOOL),
     .candidate = TYPE_AGENT},
    {"set", "New values for the receiver's keys, stats, hp or mp, or a missile's `locked_on`.",
     TAKES_CHANGES(TYPES_ANY)},
    {"multiply", "What to multiply them by.", TAKES_CHANGES(TYPES_NUMBER)},
    {"add", "What to add to them. Taking hp is a hit.", TAKES_CHANGES(TYPES_NUMBER | TYPES_POINT)},
    {"seconds", "How long `multiply` and `add` hold on a stat. The default is for good.",
     TAKES_AMOUNT},
    {"label", "With `seconds`: it replaces the receiver's other effect of this label.",
     TAKES_LABEL},
    {"by", "Who is taken to have dealt any harm. The default is the sender.",
     TAKES_VALUE(TYPES_AGENT)},
    {0},
};

// One run of the action.
typedef struct {
    Actor *actor;
    const Action *action;
    const Argument *arguments; // from RADIUS
    bool timed;
    Effect effect; // what all of its effects have in common
} Affecting;

static double evaluate(const Affecting *affecting, int field, double otherwise)
{
    const Expr *expr = affecting->arguments[field].expr;
    return expr ? expr_scalar(expr, &affecting->actor->mind.scope) : otherwise;
}

static IntentKind stage_of(const Affecting *affecting, const Effect *effect)
{
    if (effect->operation == OPERATION_SET || effect->operation == OPERATION_LOCK)
        return INTENT_SET;
    if (affecting->timed && effect->variable->kind == VARIABLE_STAT)
        return INTENT_TIMED;
    if (effect->operation == OPERATION_MULTIPLY)
        return INTENT_MULTIPLY;
    if (effect->variable->kind != VARIABLE_VITAL)
        return INTENT_ADD;
    return effect->variable->cell == CELL_HP && effect->value.scalar < 0 ? INTENT_HARM
                                                                         : INTENT_HEAL;
}

static void make_changes(Affecting *affecting, int field, Operation operation)
{
    Actor *actor = affecting->actor;
    const Argument *argument = &affecting->arguments[field];
    const Agent *receiver = agent_in(actor->world, affecting->effect.receiver);
    for (uint32_t i = 0; i < argument->count; i++) {
        const Change *change = &argument->changes[i];
        Effect effect = affecting->effect;
        effect.operation = change->member ? operation : OPERATION_LOCK;
        effect.variable = change->member ? member_variable(change->member, receiver->type) : NULL;
        if (change->member ? !effect.variable : receiver->body != BODY_MISSILE)
            continue;
        effect.value = expr_value(change->value, &actor->mind.scope);
        if (operation != OPERATION_SET && !isfinite(effect.value.scalar))
            continue;
        IntentKind stage = stage_of(affecting, &effect);
        affecting->effect.first &= stage != INTENT_TIMED;
        effect.ticks = stage == INTENT_TIMED ? effect.ticks : 0;
        if (stage != INTENT_TIMED || effect.ticks > 0)
            intend(actor, affecting->action, (Intent){stage, .effect = effect});
    }
}

static void reach(Affecting *affecting, Slot receiver)
{
    Actor *actor = affecting->actor;
    TextId team = affecting->arguments[TEAM].text;
    const Expr *where = affecting->arguments[WHERE].expr;
    actor->mind.scope.candidate.scalar = handle_in(actor->world, receiver);
    if ((team && agent_in(actor->world, receiver)->team != team) ||
        (where && !expr_holds(where, &actor->mind.scope)))
        return;
    affecting->effect.receiver = receiver;
    affecting->effect.first = true;
    make_changes(affecting, SET, OPERATION_SET);
    make_changes(affecting, MULTIPLY, OPERATION_MULTIPLY);
    make_changes(affecting, ADD, OPERATION_ADD);
}

// Past the limit the step is going to fail, so there is no need to form any more.
static void reach_area(Affecting *affecting, Vec3 centre, double radius)
{
    Lane *lane = affecting->actor->lane;
    TextId team = affecting->arguments[TEAM].text;
    if (lane->intents.count > MAX_TICK_INTENTS)
        return;
    uint32_t first = search_all(
        lane,
        &(Vicinity){centre, radius, team ? AMONG_TEAM : AMONG_ALL, team, .in_spawn_order = true},
        NULL);
    for (uint32_t i = first; i < lane->nearby.count; i++)
        reach(affecting, nearby_slot(lane, i));
    lane->nearby.count = first;
}

// False if its `seconds` are unset.
static bool begin(Affecting *affecting, Actor *actor, const Action *action, int first_field)
{
    const Argument *arguments = action->arguments + first_field;
    *affecting = (Affecting){actor, action, arguments, arguments[SECONDS].expr != NULL};
    double seconds = evaluate(affecting, SECONDS, 0);
    affecting->effect = (Effect){.sender = actor->slot,
                                 .writer = action->label,
                                 .by = evaluate(affecting, BY, UNSET),
                                 .ticks = ticks_of(seconds, actor->mind.tick_rate),
                                 .label = arguments[LABEL].text};
    return !isnan(seconds);
}

static Status affect(Actor *actor, const Action *action, void *state)
{
    (void)state;
    const World *world = actor->world;
    Affecting affecting;
    if (!begin(&affecting, actor, action, AFFECT_ONLY))
        return fail_because(actor, "seconds is unset");
    if (action->arguments[AFFECT_TARGET].expr) {
        Slot target = slot_here(world, number_in(actor, action, AFFECT_TARGET));
        if (target == NO_SLOT || !agent_in(world, target)->alive)
            return fail_because(actor, "no living target");
        reach(&affecting, target);
        return STATUS_SUCCESS;
    }
    Vec3 centre = place_of(actor, action->arguments[AFFECT_AROUND].expr);
    double radius = evaluate(&affecting, RADIUS, INFINITY);
    if (radius == INFINITY) // so that one with no body can reach everybody
        centre = (Vec3){0};
    if (!is_place(centre) || !(radius >= 0))
        return fail_because(actor, "the centre or the radius is unset");
    reach_area(&affecting, centre, radius);
    return STATUS_SUCCESS;
}

static bool changes_a_stat(const Argument *argument)
{
    for (uint32_t i = 0; i < argument->count; i++) {
        const Member *member = argument->changes[i].member;
        for (uint32_t j = 0; member && j < member->type_count; j++) {
            if (member->by_type[j] && member->by_type[j]->kind == VARIABLE_STAT)
                return true;
        }
    }
    return false;
}

static const char *fault_of_changes(const Argument *arguments)
{
    if (arguments[SET].count + arguments[MULTIPLY].count + arguments[ADD].count == 0)
        return "this changes nothing; give it 'set', 'multiply' or 'add'";
    if (arguments[SECONDS].expr && arguments[MULTIPLY].count + arguments[ADD].count == 0)
        return "'seconds' needs a 'multiply' or an 'add', since what is set stays so";
    if (arguments[SECONDS].expr && !changes_a_stat(&arguments[MULTIPLY]) &&
        !changes_a_stat(&arguments[ADD]))
        return "'seconds' holds only on a stat; for a poison, raise a stat that a service reads";
    if (arguments[LABEL].text && !arguments[SECONDS].expr)
        return "'label' needs 'seconds', since only a timed effect can be replaced";
    return NULL;
}

static const char *fault_of_affect(const Action *action, const AgentType *type)
{
    (void)type;
    const Argument *arguments = action->arguments;
    if (arguments[AFFECT_TARGET].expr &&
        (arguments[AFFECT_AROUND].expr || arguments[AFFECT_ONLY + RADIUS].expr))
        return "give 'target' for one agent, or 'around' and 'radius' for an area, but not both";
    return fault_of_changes(arguments + AFFECT_ONLY);
}

const ActionType action_affect = {
    .name = "affect",
    .help = "Changes the keys, stats, hp or mp of an agent, or of all in an area, as blows land.",
    FIELDS(fields),
    .fault = fault_of_affect,
    .start = affect,
};

static Status on_hit(Actor *actor, const Action *action, void *state)
{
    const Impact *impact = state;
    Affecting affecting;
    if (!begin(&affecting, actor, action, 0))
        return STATUS_FAILURE;
    if (action->arguments[RADIUS].expr)
        reach_area(&affecting, impact->at, evaluate(&affecting, RADIUS, 0));
    else if (impact->struck != NO_SLOT)
        reach(&affecting, impact->struck);
    return STATUS_SUCCESS;
}

static const char *fault_of_on_hit(const Action *action, const AgentType *type)
{
    (void)type;
    return fault_of_changes(action->arguments);
}

const Shape shape_on_hit = {"on_hit",
                            "What happens to whoever is hit or, with a radius, to all round the "
                            "place where the shot ends.",
                            fields + AFFECT_ONLY};

const ActionType action_on_hit = {
    .name = "on_hit",
    .fields = fields + AFFECT_ONLY,
    .field_count = COUNT_OF(fields) - 1 - AFFECT_ONLY,
    .fault = fault_of_on_hit,
    .start = on_hit,
};
