// Actions that reach other agents. Each only forms an intent, for the resolve phase to carry out.
#include "world/actions/actions.h"

enum {
    ATTACK_TARGET,
    ATTACK_RANGE,
    ATTACK_DAMAGE,
    ATTACK_WINDUP,
    ATTACK_RECOVERY,
    ATTACK_ARC,
    ATTACK_COMBO,
    ATTACK_MP,
    ATTACK_LINE_OF_SIGHT,
    ATTACK_ON_HIT
};
static const Field attack_fields[] = {
    {"target", "The agent to strike, read once.", TAKES_VALUE(TYPES_AGENT), .required = true},
    {"range", "The furthest that a blow reaches, between centres.", TAKES_AMOUNT, .required = true,
     .role = ROLE_STRIKE_RANGE},
    {"damage", "The hp that each blow takes.", TAKES_AMOUNT, .required = true},
    {"windup", "Seconds before each blow. The default is 0.", TAKES_AMOUNT},
    {"recovery", "Seconds after each blow. The default is 0.", TAKES_AMOUNT},
    {"arc", "The whole angle in front that a blow covers, in degrees.", TAKES_AMOUNT,
     .fallback_text = "360", .role = ROLE_ARC},
    {"combo", "How many blows.", TAKES_AMOUNT, .fallback_text = "1"},
    {"mp", "The cost of the whole attack, paid at its start. Without it the attack fails.",
     TAKES_AMOUNT},
    {"line_of_sight", "Whether a blow misses where sight would be blocked.",
     TAKES_VALUE(TYPES_BOOL)},
    {"on_hit", "What else each blow that lands does.", IS_OBJECT, .kind = FIELD_ON_HIT,
     .shape = &shape_on_hit},
    {0},
};

enum { MOST_BLOWS = 1000 };

typedef struct {
    double target;
    Tick due, struck_at;
    uint32_t struck; // blows in that tick
    uint32_t blows_left;
    Flag recovering;
} Attack;

// False if the damage is negative.
static bool strike(Actor *actor, const Action *action, Attack *attack)
{
    Intent intent = {INTENT_BLOW, .blow = {.target = attack->target}};
    intent.blow.range = number_in(actor, action, ATTACK_RANGE);
    double damage = number_in(actor, action, ATTACK_DAMAGE);
    if (damage < 0)
        return false;
    intent.blow.damage = greater(0, damage);
    intent.blow.arc = number_in(actor, action, ATTACK_ARC);
    intent.blow.line_of_sight = number_in(actor, action, ATTACK_LINE_OF_SIGHT) == 1;
    intent.blow.on_hit = action->arguments[ATTACK_ON_HIT].action;
    intend(actor, action, intent);
    attack->struck = attack->struck_at == actor->mind.now ? attack->struck + 1 : 1;
    attack->struck_at = actor->mind.now;
    return true;
}

static Status attack_tick(Actor *actor, const Action *action, void *state)
{
    Attack *attack = state;
    if (!actor->agent->alive)
        return fail_because(actor, "dead");
    while (actor->mind.now >= attack->due) {
        if (attack->recovering && --attack->blows_left == 0)
            return STATUS_SUCCESS;
        if (!attack->recovering && !strike(actor, action, attack))
            return fail_because(actor, "the damage is negative; to heal, use affect");
        attack->recovering = !attack->recovering;
        attack->due = actor->mind.now +
                      ticks_in(actor, action, attack->recovering ? ATTACK_RECOVERY : ATTACK_WINDUP);
    }
    return rest_until(actor, attack->due);
}

static Status attack_start(Actor *actor, const Action *action, void *state)
{
    Attack *attack = state;
    if (!actor->agent->alive)
        return fail_because(actor, "dead");
    attack->target = number_in(actor, action, ATTACK_TARGET);
    if (isnan(attack->target))
        return fail_because(actor, "the target is unset");
    double cost = number_in(actor, action, ATTACK_MP), mp = actor->mind.scope.cells[CELL_MP];
    if (cost > mp)
        return fail_because(actor, "not enough mp");
    if (cost > 0)
        actor_write(actor, &actor->type->variables[CELL_MP], (Value){mp - cost}, action->label);
    attack->blows_left =
        (uint32_t)lesser(greater(1, number_in(actor, action, ATTACK_COMBO)), MOST_BLOWS);
    attack->due = actor->mind.now + ticks_in(actor, action, ATTACK_WINDUP);
    return attack_tick(actor, action, state);
}

// A blow struck earlier in this think phase has not landed yet, so it never does.
static void attack_abort(Actor *actor, const Action *action, void *state)
{
    const Attack *attack = state;
    if (attack->struck_at == actor->mind.now)
        withdraw_intents(actor, action, attack->struck);
}

const ActionType action_attack = {
    .name = "attack",
    .help = "Winds up, strikes and recovers, for each blow. Succeeds whether or not they land.",
    FIELDS(attack_fields),
    .state_size = sizeof(Attack),
    .start = attack_start,
    .tick = attack_tick,
    .abort = attack_abort,
};

enum { FIRE_WEAPON, FIRE_TARGET };
static const Field fire_fields[] = {
    {"weapon", "One of the agent's weapons.", TAKES_WEAPON, .required = true},
    {"target", "The agent to fire at or, for a missile with no guidance, a point.",
     TAKES_VALUE(TYPES_PLACE), .required = true},
    {0},
};

static Status fire(Actor *actor, const Action *action, void *state)
{
    (void)state;
    uint32_t index = action->arguments[FIRE_WEAPON].index;
    Aim aim = aim_at(actor, action->arguments[FIRE_TARGET].expr);
    const char *hindered = weapon_hindrance(actor, index, aim);
    if (hindered)
        return fail_because(actor, hindered);
    weapon_fire(actor, action, index, aim);
    return STATUS_SUCCESS;
}

static const char *fault_of_fire(const Action *action, const AgentType *type)
{
    bool at_point = action->arguments[FIRE_TARGET].expr->type == TYPE_POINT;
    return at_point && !weapon_takes_points(type->weapons[action->arguments[FIRE_WEAPON].index])
               ? "only a missile with \"guidance\": \"none\" can be fired at a point"
               : NULL;
}

const ActionType action_fire = {
    .name = "fire",
    .help = "Fires a missile or a gun. Fails without a lock, ammunition or a finished reload.",
    FIELDS(fire_fields),
    .fault = fault_of_fire,
    .start = fire,
};

enum { SIGNAL_KEY, SIGNAL_TO, SIGNAL_RADIUS, SIGNAL_TEAM };
static const Field signal_fields[] = {
    {"key", "The key to set on those who have it.", TAKES_MEMBER, .required = true},
    {"to", "The value, as the sender sees it.", TAKES_ASSIGNED, .required = true,
     .role = ROLE_SENT},
    {"radius", "How far it carries. The default is no limit.", TAKES_AMOUNT},
    {"team", "Who hears it. The default is the sender's team.", TAKES_LABEL,
     .role = ROLE_TEAM_SOUGHT},
    {0},
};

static Status send(Actor *actor, const Action *action, void *state)
{
    (void)state;
    const Argument *arguments = action->arguments;
    Intent intent = {INTENT_SIGNAL, .signal = {.key = arguments[SIGNAL_KEY].member}};
    intent.signal.value = expr_value(arguments[SIGNAL_TO].expr, &actor->mind.scope);
    intent.signal.radius = number_or(actor, action, SIGNAL_RADIUS, INFINITY);
    intent.signal.team =
        arguments[SIGNAL_TEAM].text ? arguments[SIGNAL_TEAM].text : actor->agent->team;
    intend(actor, action, intent);
    return STATUS_SUCCESS;
}

const ActionType action_signal = {
    .name = "signal",
    .help = "Sets a key on the other living agents of a team within a radius, for the next tick.",
    FIELDS(signal_fields),
    .start = send,
};

enum {
    SPAWN_TYPE,
    SPAWN_AT,
    SPAWN_COUNT,
    SPAWN_TEAM,
    SPAWN_HEADING,
    SPAWN_STATS,
    SPAWN_BLACKBOARD,
    SPAWN_KEY
};
static const Field spawn_fields[] = {
    {"agent_type", "The type of the new agents.", TAKES_AGENT_TYPE, .required = true},
    {"at", "A point or an agent. The default is the agent itself.", TAKES_VALUE(TYPES_PLACE)},
    {"count", "How many. They are spread round the point.", TAKES_AMOUNT, .fallback_text = "1"},
    {"team", "In place of the type's team.", TAKES_LABEL, .role = ROLE_TEAM_JOINED},
    {"heading", "In degrees. The default is the agent's own.", TAKES_VALUE(TYPES_NUMBER)},
    {"stats", "Values in place of the type's.", TAKES_STATS},
    {"blackboard", "Values that their keys start with.", TAKES_KEYS},
    {"key", "One of the agent's own keys, which takes the first of them.", TAKES_KEY(TYPES_AGENT)},
    {0},
};

// Works out the stats and keys that the children start with. They last as long as the journal.
static void work_out_overrides(Actor *actor, const Action *action, Intent *intent)
{
    const Argument *lists = &action->arguments[SPAWN_STATS];
    Assignment *overrides =
        ARENA_NEW(&actor->lane->journal.details, Assignment, lists[0].count + lists[1].count);
    if (!overrides) {
        lane_fail(actor->lane);
        return;
    }
    intent->spawn.overrides = overrides;
    for (const Argument *list = lists; list < lists + 2; list++) {
        for (uint32_t i = 0; i < list->count; i++)
            overrides[intent->spawn.override_count++] =
                (Assignment){list->changes[i].variable,
                             expr_value(list->changes[i].value, &actor->mind.scope), true};
    }
}

static Status spawn(Actor *actor, const Action *action, void *state)
{
    (void)state;
    const Argument *arguments = action->arguments;
    const AgentType *type = &actor->world->model->types[arguments[SPAWN_TYPE].index];
    Vec3 at = type->body != BODY_NONE ? place_of(actor, arguments[SPAWN_AT].expr) : (Vec3){0};
    double count = number_in(actor, action, SPAWN_COUNT);
    if (!is_place(at) || isnan(count))
        return fail_because(actor, "the place or the count is unset");
    TextId team = arguments[SPAWN_TEAM].text ? arguments[SPAWN_TEAM].text : type->team;
    Intent intent = {INTENT_SPAWN,
                     .spawn = {type, at, (uint32_t)clamp(count, 0, MAX_AGENTS + 1), team}};
    intent.spawn.heading = number_in(actor, action, SPAWN_HEADING);
    intent.spawn.key = arguments[SPAWN_KEY].variable;
    work_out_overrides(actor, action, &intent);
    intend(actor, action, intent);
    return STATUS_SUCCESS;
}

const ActionType action_spawn = {
    .name = "spawn",
    .help = "Adds agents, named like goblin#1, at the end of the tick.",
    FIELDS(spawn_fields),
    .start = spawn,
};

static Status despawn(Actor *actor, const Action *action, void *state)
{
    (void)state;
    intend(actor, action, (Intent){INTENT_DESPAWN});
    return STATUS_SUCCESS;
}

const ActionType action_despawn = {
    .name = "despawn",
    .help = "Removes the agent itself at the end of the tick.",
    .start = despawn,
};
