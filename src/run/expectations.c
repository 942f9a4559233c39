#include "run/expectations.h"

#include <assert.h>
#include <stdlib.h>

#include "scenario/journal_json.h"

// What `eventually` with a `for` remembers.
typedef struct {
    ARRAY(uint32_t) met; // by slot: the serial of the latest agent there that met the condition
    bool anyone;         // whether there ever was an agent of the type
} Achievers;

typedef struct {
    Verdict *verdicts;
    uint32_t count;
    Achievers achievers[];
} Judge;

static bool holds(World *world, const Expr *expr, Slot slot)
{
    return world_evaluate(world, expr, slot, NULL).scalar == 1;
}

static void describe_inputs(const World *world, const Explanation *explanation, Buffer *out)
{
    Buffer value = {0};
    for (uint32_t i = 0; i < explanation->count; i++) {
        const Input *input = &explanation->inputs[i];
        buffer_clear(&value);
        json_value(&value, world, input->expr->type, input->value);
        const char *text = !value_is_set(input->value)  ? "unset"
                           : isinf(input->value.scalar) ? "infinite"
                                                        : buffer_string(&value);
        buffer_printf(out, "%s %.*s = %s", i == 0 ? ", with" : ",", (int)input->expr->source_length,
                      input->expr->source, text);
        out->failed |= value.failed;
    }
    buffer_free(&value);
}

static void fail(const Expectation *expectation, World *world, const Expr *expr, Slot slot,
                 Verdict *verdict)
{
    static const char *const findings[] = {
        [EXPECT_ALWAYS] = "it was false",
        [EXPECT_NEVER] = "it was true",
        [EXPECT_EVENTUALLY] = "it had never been true",
        [EXPECT_AT_END] = "it was false at the end",
    };
    Explanation explanation;
    world_evaluate(world, expr, slot, &explanation);
    verdict->kind = VERDICT_FAILED;
    if (slot != NO_SLOT)
        world_agent_name(world, slot, verdict->agent);
    buffer_text(&verdict->message, findings[expectation->kind]);
    describe_inputs(world, &explanation, &verdict->message);
    json_inputs(&verdict->values, world, &explanation);
}

// A pass over the agents that an expectation is `for`. Of those who fail it, the one in the lowest
// slot is blamed.
typedef struct {
    const Expectation *expectation;
    World *world;
    Achievers *achievers;
    bool due;
    const Expr *expr; // for the type in hand
    Slot culprit;
} Inspection;

static void inspect(Inspection *inspection, void (*visit)(Slot slot, void *data), Verdict *verdict)
{
    World *world = inspection->world;
    const Model *model = world_model(world);
    const Expectation *expectation = inspection->expectation;
    inspection->culprit = NO_SLOT;
    for (uint32_t type = 0; type < model->type_count; type++) {
        if ((inspection->expr = expectation->by_type[type]))
            world_each_of_type(world, &model->types[type], visit, inspection);
    }
    Slot slot = inspection->culprit;
    if (slot != NO_SLOT)
        fail(expectation, world, expectation->by_type[world_agent(world, slot).type->index], slot,
             verdict);
}

static void check_agent(Slot slot, void *data)
{
    Inspection *inspection = data;
    bool wanted = inspection->expectation->kind != EXPECT_NEVER;
    if (slot < inspection->culprit && holds(inspection->world, inspection->expr, slot) != wanted)
        inspection->culprit = slot;
}

// For all kinds but `eventually`: the condition must be as wanted now, for everyone it concerns.
static void check_now(const Expectation *expectation, World *world, Verdict *verdict)
{
    if (expectation->for_type)
        inspect(&(Inspection){expectation, world}, check_agent, verdict);
    else if (holds(world, expectation->expr, NO_SLOT) != (expectation->kind != EXPECT_NEVER))
        fail(expectation, world, expectation->expr, NO_SLOT, verdict);
}

static void await_agent(Slot slot, void *data)
{
    Inspection *inspection = data;
    AgentView agent = world_agent(inspection->world, slot);
    uint32_t *met = &inspection->achievers->met.items[slot];
    inspection->achievers->anyone = true;
    if (*met == agent.serial || slot > inspection->culprit)
        return;
    if (holds(inspection->world, inspection->expr, slot))
        *met = agent.serial;
    else if (inspection->due || agent.presence == PRESENCE_LEAVING)
        inspection->culprit = slot;
}

// Each agent must meet the condition before the time is up and before it leaves.
static bool await_each(const Expectation *expectation, World *world, bool due, Achievers *achievers,
                       Verdict *verdict)
{
    while (achievers->met.count < world_slot_count(world)) {
        if (!ARRAY_PUSH(&achievers->met, 0))
            return false;
    }
    inspect(&(Inspection){expectation, world, achievers, due}, await_agent, verdict);
    if (due && !achievers->anyone) {
        verdict->kind = VERDICT_FAILED;
        buffer_printf(&verdict->message, "there had been no %s", expectation->for_type);
    }
    return true;
}

// Settles the verdict if it can, as it always can at the `last` tick. False when memory runs out.
static bool judge_one(const Expectation *expectation, World *world, bool last, Achievers *achievers,
                      Verdict *verdict)
{
    verdict->tick = world_tick(world);
    bool due = last;
    if (expectation->kind != EXPECT_EVENTUALLY) {
        if (last || expectation->kind != EXPECT_AT_END)
            check_now(expectation, world, verdict);
    } else {
        due |= verdict->tick >= expectation->within;
        if (expectation->for_type) {
            if (!await_each(expectation, world, due, achievers, verdict))
                return false;
        } else if (holds(world, expectation->expr, NO_SLOT)) {
            verdict->kind = VERDICT_HELD;
        } else if (due) {
            fail(expectation, world, expectation->expr, NO_SLOT, verdict);
        }
    }
    if (due && verdict->kind == VERDICT_OPEN)
        verdict->kind = VERDICT_HELD;
    return !verdict->message.failed && !verdict->values.failed;
}

static bool judge_tick(void *data, Run *run, Error *error)
{
    Judge *judge = data;
    bool last = world_tick(run->world) == run->scenario->duration || run_is_stopped(run);
    for (uint32_t i = 0; i < judge->count; i++) {
        const Expectation *expectation = &run->scenario->expectations[i];
        if (judge->verdicts[i].kind == VERDICT_OPEN && expectation->kind != EXPECT_SQL &&
            !judge_one(expectation, run->world, last, &judge->achievers[i], &judge->verdicts[i]))
            return error_memory(error);
    }
    return true;
}

static void free_judge(void *data)
{
    Judge *judge = data;
    for (uint32_t i = 0; i < judge->count; i++)
        free(judge->achievers[i].met.items);
    free(judge);
}

// `earlier` is the judge whose memory it takes over, or NULL.
static bool attach_judge(Run *run, Verdict *verdicts, const Judge *earlier, Error *error)
{
    uint32_t count = run->scenario->expectation_count;
    Judge *judge = calloc(1, sizeof *judge + count * sizeof(Achievers));
    if (!judge)
        return error_memory(error);
    *judge = (Judge){verdicts, count};
    for (uint32_t i = 0; earlier && i < count; i++) {
        const Achievers *from = &earlier->achievers[i];
        assert(earlier->verdicts[i].kind != VERDICT_FAILED);
        verdicts[i].kind = earlier->verdicts[i].kind;
        judge->achievers[i].anyone = from->anyone;
        if (from->met.count > 0 &&
            !ARRAY_APPEND(&judge->achievers[i].met, from->met.items, from->met.count)) {
            free_judge(judge);
            return error_memory(error);
        }
    }
    return run_attach(run, (Observer){judge_tick, judge, free_judge}, error);
}

bool expectations_attach(Run *run, Verdict *verdicts, Error *error)
{
    return attach_judge(run, verdicts, NULL, error);
}

bool expectations_attach_fork(Run *fork, const Run *run, Verdict *verdicts, Error *error)
{
    const Judge *earlier = NULL;
    for (uint32_t i = 0; i < run->observer_count; i++) {
        if (run->observers[i].observe == judge_tick)
            earlier = run->observers[i].data;
    }
    assert(earlier);
    return attach_judge(fork, verdicts, earlier, error);
}
