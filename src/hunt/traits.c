// Most traits are of one agent and one fact. Some join facts, so that a door is new again to one
// who comes back with the key: a learner's situation, which is every agent's state and bools and
// its own small whole numbers; its cell in that situation; and the situations of all learners
// together.
#include "hunt/traits.h"

#include <string.h>

#include "brain/node.h"

enum { EXACT_UP_TO = 256, SMALL_UP_TO = 16, BANDS_PER_DOUBLING = 4, LEAST_EXPONENT = -4 };

// The other families are named by a key's or a comparison's address.
enum {
    FAMILY_NODES = 1,
    FAMILY_TRANSITIONS,
    FAMILY_STATES,
    FAMILY_SITUATIONS,
    FAMILY_CELLS,
    FAMILY_LEARNERS_CELLS,
    FAMILY_SITUATED_CELLS,
    FAMILY_JOINT_SITUATIONS,
};

static bool gather_condition(Comparisons *all, const Expr *expr, const AgentType *type)
{
    if (!expr || expr->type != TYPE_BOOL)
        return true;
    if (expr->kind == TERM_COMPUTED && expr->argument_count == 2 &&
        expr->arguments[0].type == TYPE_NUMBER && expr->arguments[1].type == TYPE_NUMBER)
        return (expr->flags & EXPR_RANDOM) || ARRAY_PUSH(all, (Comparison){expr, type});
    bool logic = expr->kind == TERM_AND || expr->kind == TERM_OR || expr->kind == TERM_NOT;
    for (uint32_t i = 0; logic && i < expr->argument_count; i++) {
        if (!gather_condition(all, &expr->arguments[i], type))
            return false;
    }
    return true;
}

static bool gather_machine(Comparisons *all, const Machine *machine, const AgentType *type);

static bool gather_tree(Comparisons *all, const Node *node, const AgentType *type)
{
    if (!node)
        return true;
    bool fine = node->kind != NODE_MACHINE || gather_machine(all, node->machine, type);
    for (uint32_t i = 0; fine && i < node->decorator_count; i++)
        fine = gather_condition(all, node->decorators[i].expr, type);
    for (uint32_t i = 0; fine && node->kind != NODE_MACHINE && i < node->child_count; i++)
        fine = gather_tree(all, &node->children[i], type);
    return fine;
}

static bool gather_machine(Comparisons *all, const Machine *machine, const AgentType *type)
{
    bool fine = true;
    for (uint32_t i = 0; fine && machine && i < machine->state_count; i++)
        fine = gather_tree(all, machine->states[i].update, type);
    for (uint32_t i = 0; fine && machine && i < machine->transition_count; i++)
        fine = gather_condition(all, machine->transitions[i].when, type);
    return fine;
}

static bool gather_type(Comparisons *all, const Scenario *scenario, const AgentType *type)
{
    bool fine = gather_tree(all, type->tree, type) && gather_machine(all, type->machine, type);
    for (uint32_t i = 0; fine && i < scenario->expectation_count; i++) {
        const Expectation *expectation = &scenario->expectations[i];
        if (expectation->for_type && !expectation->has_rate)
            fine = gather_condition(all, expectation->by_type[type->index], type);
    }
    return fine;
}

bool comparisons_gather(Comparisons *comparisons, const Scenario *scenario)
{
    const Model *model = &scenario->model;
    bool fine = true;
    for (uint32_t i = 0; fine && i < scenario->expectation_count; i++) {
        if (!scenario->expectations[i].has_rate)
            fine = gather_condition(comparisons, scenario->expectations[i].expr, NULL);
    }
    for (uint32_t i = 0; fine && i < model->trigger_count; i++)
        fine = gather_condition(comparisons, model->triggers[i].when, NULL);
    for (uint32_t i = 0; fine && i < model->type_count; i++)
        fine = gather_type(comparisons, scenario, &model->types[i]);
    return fine;
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    return random_stream(hash, word).state;
}

static uint64_t bits_of(double number)
{
    uint64_t bits = 0;
    if (number != 0) // so that -0 is 0
        memcpy(&bits, &number, sizeof bits);
    return isnan(number) ? UINT64_MAX : bits;
}

static bool is_whole(double number, double most)
{
    return fabs(number) <= most && number == floor(number);
}

// A modest whole number is a band to itself. The others' bands widen with their size.
static uint64_t band_of(double number)
{
    if (!isfinite(number) || is_whole(number, EXACT_UP_TO))
        return bits_of(number);
    int exponent;
    double band = trunc(frexp(number, &exponent) * 2 * BANDS_PER_DOUBLING);
    return exponent < LEAST_EXPONENT ? 1 + (number < 0) : mix(bits_of(band), (uint64_t)exponent);
}

// Those who spawn later count as one by type, or every wave would be new.
static uint64_t identity_of(const AgentView *agent)
{
    return agent->spawn_tick == 0 ? agent->serial : (uintptr_t)agent->type;
}

// Open ground has no bounds, so there the cells widen with the distance from the origin.
static uint64_t cell_of(const Model *model, const AgentView *agent)
{
    Vec3 at = agent->motion.position;
    double side = model->grid ? model->cell_size : 1;
    double x = floor(at.x / side), y = floor(at.y / side);
    uint64_t across = model->grid ? mix(bits_of(x), bits_of(y)) : mix(band_of(x), band_of(y));
    return mix(across, band_of(floor(at.z / side)));
}

static void add(Traits *traits, uint64_t family, uint64_t who, uint64_t what, double gap)
{
    Trait trait = {mix(mix(family, who), what) | 1, family, gap};
    traits->failed |= !ARRAY_PUSH(&traits->list, trait);
}

static bool observe(void *data, Run *run, Error *error)
{
    Traits *traits = data;
    const Journal *journal = world_journal(run->world);
    for (uint32_t i = 0; i < journal->records.count; i++) {
        const Record *record = &journal->records.items[i];
        if (record->kind != RECORD_BRAIN ||
            (record->brain.kind != BRAIN_ENTER && record->brain.kind != BRAIN_TRANSITION))
            continue;
        AgentView agent = world_agent(run->world, record->agent);
        if (record->brain.kind == BRAIN_ENTER)
            add(traits, FAMILY_NODES, identity_of(&agent), (uintptr_t)record->brain.node, 0);
        else
            add(traits, FAMILY_TRANSITIONS, identity_of(&agent),
                (uintptr_t)record->brain.passage->transition, 0);
    }
    return !traits->failed || error_memory(error);
}

bool traits_attach(Run *run, Traits *traits, Error *error)
{
    return run_attach(run, (Observer){observe, traits}, error);
}

// Returns the agent's part of the situation.
static uint64_t survey_agent(Traits *traits, const Model *model, const AgentView *agent)
{
    uint64_t who = identity_of(agent), part = mix(who, (uintptr_t)agent->state);
    if (agent->state)
        add(traits, FAMILY_STATES, who, (uintptr_t)agent->state, 0);
    add(traits, FAMILY_CELLS, (uintptr_t)agent->type, cell_of(model, agent), 0);
    for (uint32_t i = 0; i < agent->type->variable_count; i++) {
        const Variable *variable = &agent->type->variables[i];
        double value = agent->cells[variable->cell];
        if (variable->kind == VARIABLE_STAT)
            continue;
        if (variable->type == TYPE_POINT || variable->type == TYPE_AGENT)
            value = isnan(value);
        uint64_t band = variable->type == TYPE_NUMBER ? band_of(value) : bits_of(value);
        add(traits, (uintptr_t)variable, who, band, 0);
        if (variable->type == TYPE_BOOL)
            part = mix(part, band);
    }
    return part;
}

// Returns the learner's own situation.
static uint64_t survey_learner(Traits *traits, const Model *model, const AgentView *agent,
                               uint64_t situation)
{
    for (uint32_t i = 0; i < agent->type->variable_count; i++) {
        const Variable *variable = &agent->type->variables[i];
        double value = agent->cells[variable->cell];
        if (variable->kind == VARIABLE_KEY && variable->type == TYPE_NUMBER)
            situation = mix(situation, is_whole(value, SMALL_UP_TO) ? bits_of(value) : 1);
    }
    uint64_t cell = cell_of(model, agent);
    add(traits, FAMILY_SITUATIONS, agent->serial, situation, 0);
    add(traits, FAMILY_LEARNERS_CELLS, agent->serial, cell, 0);
    add(traits, FAMILY_SITUATED_CELLS, agent->serial, mix(situation, cell), 0);
    return situation;
}

static void survey_gap(Traits *traits, World *world, const Expr *expr, Slot slot, uint64_t who)
{
    double left = world_evaluate(world, &expr->arguments[0], slot, NULL).scalar;
    double gap = left - world_evaluate(world, &expr->arguments[1], slot, NULL).scalar;
    if (isfinite(gap))
        add(traits, (uintptr_t)expr, who, band_of(gap), fabs(gap));
}

bool traits_survey(Traits *traits, Run *run, const Comparisons *comparisons, Error *error)
{
    World *world = run->world;
    const Model *model = &run->scenario->model;
    uint64_t situation = 0;
    for (uint32_t i = 0; i < comparisons->count; i++) {
        if (!comparisons->items[i].type)
            survey_gap(traits, world, comparisons->items[i].expr, NO_SLOT, 0);
    }
    for (Slot slot = 0, count = world_slot_count(world); slot < count; slot++) {
        AgentView agent = world_agent(world, slot);
        if (agent.presence != PRESENCE_HERE)
            continue;
        situation += survey_agent(traits, model, &agent);
        for (uint32_t i = 0; i < comparisons->count; i++) {
            if (comparisons->items[i].type == agent.type)
                survey_gap(traits, world, comparisons->items[i].expr, slot, identity_of(&agent));
        }
    }
    const Environment *environment = run->scenario->environment;
    uint64_t joint = 0;
    for (uint32_t i = 0; i < environment->learner_count; i++) {
        Slot slot = world_find_agent(world, environment->learners[i].name);
        if (slot == NO_SLOT)
            continue;
        AgentView agent = world_agent(world, slot);
        joint = mix(joint, survey_learner(traits, model, &agent, situation));
    }
    if (environment->learner_count > 1)
        add(traits, FAMILY_JOINT_SITUATIONS, 0, joint, 0);
    return !traits->failed || error_memory(error);
}
