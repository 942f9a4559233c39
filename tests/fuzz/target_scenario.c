// A scenario is loaded as `check` loads it. One that is accepted is run for a few ticks, beside the
// copy of it that a recording would hold, and their hashes must agree. Its learners, if it has
// any, take a few steps too.
#include <stdlib.h>
#include <string.h>

#include "fuzz/fuzz.h"
#include "record/recording.h"
#include "run/learners.h"
#include "world/actions/actions.h"
#include "world/state/command.h"
#include "world/world.h"

enum { TICKS = 24, MOST_AGENTS = 200, MOST_SPAWNED = 8, MOST_BYTES = 4 << 20 };

static uint64_t spawned_by(const Command *command)
{
    return command->kind == COMMAND_SPAWN ? command->spawn.count : 0;
}

// Asking for a million agents is no fault, but running them would leave no time for other inputs.
static bool is_small(const Scenario *scenario)
{
    const Model *model = &scenario->model;
    uint64_t agents = 0;
    for (uint32_t i = 0; i < model->agent_count; i++)
        agents += spawned_by(model->agents[i]);
    for (uint32_t i = 0; i < model->timeline_count; i++)
        agents += spawned_by(model->timeline[i].command);
    for (uint32_t i = 0; i < model->trigger_count; i++)
        agents += spawned_by(model->triggers[i].command);
    return agents <= MOST_AGENTS && scenario_bytes(scenario) <= MOST_BYTES;
}

// Nor may the `spawn` action, whose count is known only as it runs.
static Status spawn_few(Actor *actor, const Action *action, void *state)
{
    uint32_t count = 0;
    while (strcmp(action_spawn.fields[count].name, "count") != 0)
        count++;
    return number_in(actor, action, count) > MOST_SPAWNED
               ? STATUS_FAILURE
               : action_spawn.start(actor, action, state);
}

static void evaluate_measures(const Scenario *scenario, World *world)
{
    if (scenario->stop_when)
        world_evaluate(world, scenario->stop_when, NO_SLOT, NULL);
    for (uint32_t i = 0; i < scenario->metric_count; i++) {
        if (scenario->metrics[i].expr)
            world_evaluate(world, scenario->metrics[i].expr, NO_SLOT, NULL);
    }
    for (uint32_t i = 0; i < scenario->expectation_count; i++) {
        if (scenario->expectations[i].expr)
            world_evaluate(world, scenario->expectations[i].expr, NO_SLOT, NULL);
    }
}

// The twin has no diagnostics, never rests, and is replaced half-way by a fork of itself.
static void step_beside_twin(const Scenario *scenario, World *world, const Scenario *copy)
{
    const WorldOptions restless = {.restless = true};
    Error error;
    World *twin = world_create(&copy->model, copy->seed, &restless, &error);
    REQUIRE_DONE(twin, error);
    for (Tick tick = 0; tick < TICKS && world_slot_count(world) <= MOST_AGENTS; tick++) {
        if (!fuzz_accepted(world_step(world, NULL, 0, &error), &error))
            break;
        REQUIRE_DONE(world_step(twin, NULL, 0, &error), error);
        REQUIRE(world_hash(twin) == world_hash(world));
        if (tick == TICKS / 2) {
            evaluate_measures(scenario, world);
            World *fork = world_fork(twin, &error);
            REQUIRE_DONE(fork, error);
            world_free(twin);
            twin = fork;
        }
    }
    world_free(twin);
}

// Each takes the actions in turn, with every control at 0.
static void step_learners(const Scenario *scenario)
{
    const Environment *shape = scenario->environment;
    Error error;
    Run run;
    int32_t *actions = calloc(shape->learner_count + 1, sizeof *actions);
    double *controls =
        calloc((size_t)shape->learner_count * shape->control_count + 1, sizeof *controls);
    REQUIRE(actions && controls);
    bool fine =
        run_start(&run, scenario, scenario->seed, NULL, &error) && learners_attach(&run, &error);
    for (Tick tick = 0; fine && tick < TICKS / 2 && !run.learners->ended &&
                        world_slot_count(run.world) <= MOST_AGENTS;
         tick++) {
        for (uint32_t i = 0; i < shape->learner_count && shape->action_count > 0; i++)
            actions[i] = (int32_t)((tick + i) % shape->action_count);
        if (tick == 0 || learners_step_is_over(&run))
            fine = learners_choose(&run, actions, controls, &error);
        fine = fine && run_step(&run, &error);
    }
    fuzz_accepted(fine, &error);
    run_free(&run);
    free(actions);
    free(controls);
}

static void run_briefly(const Scenario *scenario, LoadOptions options)
{
    Error error;
    const char *resolved = scenario->resolved;
    options.reader = &no_files;
    options.diagnostics = NULL;
    Scenario *copy = scenario_load_text(resolved, strlen(resolved), NULL, &options, &error);
    REQUIRE_DONE(copy, error);
    World *world = world_create(&scenario->model, scenario->seed,
                                &(WorldOptions){.diagnostics = true}, &error);
    if (fuzz_accepted(world, &error))
        step_beside_twin(scenario, world, copy);
    if (world && scenario->environment)
        step_learners(scenario);
    world_free(world);
    scenario_free(copy);
}

static void run(void *state, FuzzInput input)
{
    (void)state;
    Error error;
    Diagnostics diagnostics = {0};
    const FileReader reader = fuzz_reader(&input);
    ActionType spawn = action_spawn;
    spawn.start = spawn_few;
    const ActionType *const actions[] = {&spawn};
    const LoadOptions options = {
        .reader = &reader, .actions = actions, .action_count = 1, .diagnostics = &diagnostics};
    Scenario *scenario = scenario_load("input", &options, &error);
    REQUIRE(fuzz_accepted(scenario, &error) == (diagnostics.errors == 0));
    diagnostics_sort(&diagnostics);
    diagnostics_free(&diagnostics);
    if (scenario && is_small(scenario))
        run_briefly(scenario, options);
    scenario_free(scenario);
}

const FuzzTarget fuzz_scenario = {"scenario", run};
