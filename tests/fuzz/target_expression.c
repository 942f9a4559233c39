// An expression is compiled for no agent and for each agent of a small world, and evaluated there.
#include <stdlib.h>
#include <string.h>

#include "fuzz/fuzz.h"
#include "world/world.h"

enum { TICKS = 6 }; // by when a missile is in the air

typedef struct {
    Scenario *scenario;
    World *world;
} Yard;

static void *open_yard(void)
{
    Error error;
    Yard *yard = malloc(sizeof *yard);
    REQUIRE(yard);
    REQUIRE_DONE(yard->scenario = scenario_load(FIXTURE_SCENARIO, NULL, &error), error);
    REQUIRE_DONE(yard->world = world_create(&yard->scenario->model, 1, NULL, &error), error);
    for (int i = 0; i < TICKS; i++)
        REQUIRE_DONE(world_step(yard->world, NULL, 0, &error), error);
    return yard;
}

static void close_yard(void *state)
{
    Yard *yard = state;
    world_free(yard->world);
    scenario_free(yard->scenario);
    free(yard);
}

static bool same_number(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

static void evaluate_as(const Yard *yard, const char *source, Slot slot)
{
    Error error;
    Arena arena = {0};
    Texts texts = {0};
    const AgentType *type = slot == NO_SLOT ? NULL : world_agent(yard->world, slot).type;
    const Expr *expr =
        scenario_compile(yard->scenario, source, TYPES_ANY, type, &arena, &texts, &error);
    if (fuzz_accepted(expr, &error)) {
        Explanation explanation = {0};
        Value plain = world_evaluate(yard->world, expr, slot, NULL);
        Value explained = world_evaluate(yard->world, expr, slot, &explanation);
        REQUIRE(expr->type == TYPE_POINT ? same_number(plain.point.x, explained.point.x)
                                         : same_number(plain.scalar, explained.scalar));
    }
    texts_free(&texts);
    arena_free(&arena);
}

static void run(void *state, FuzzInput input)
{
    static const char *const agents[] = {"nobody", "guard_1", "jet"};
    const Yard *yard = state;
    char *source = strndup(input.bytes, input.length);
    REQUIRE(source);
    for (size_t i = 0; i < COUNT_OF(agents); i++)
        evaluate_as(yard, source, world_find_agent(yard->world, agents[i]));
    free(source);
}

const FuzzTarget fuzz_expression = {"expression", run, open_yard, close_yard};
