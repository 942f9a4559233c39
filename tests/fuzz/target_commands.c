// A file of commands is read for each fixture, as `run --commands` reads it. If it is accepted it
// is run for a few ticks, beside the form of it that a recording would hold, and the hashes must
// agree.
#include "fuzz/fuzz.h"
#include "run/run.h"

enum { TICKS = 12, MOST_AGENTS = 100, MOST_BYTES = 4 << 20 };

static bool queue_due(Run *run, Run *twin, const CommandList *list, Tick tick)
{
    for (uint32_t i = 0; i < list->count; i++) {
        const Command *command = list->commands[i];
        if (command->kind == COMMAND_SPAWN && command->spawn.count > MOST_AGENTS)
            return false;
        if (list->ticks[i] != tick)
            continue;
        Error error;
        REQUIRE_DONE(run_queue(run, &command, 1, &error), error);
        REQUIRE_DONE(run_queue_recorded(twin, command->json, &error), error);
    }
    return true;
}

static bool is_small(const World *world)
{
    return world_slot_count(world) <= MOST_AGENTS && world_bytes(world) <= MOST_BYTES;
}

static void run_beside_twin(const Scenario *scenario, const CommandList *list)
{
    Error error;
    Run run, twin;
    REQUIRE_DONE(run_start(&run, scenario, 1, &(WorldOptions){.diagnostics = true}, &error), error);
    REQUIRE_DONE(run_start(&twin, scenario, 1, NULL, &error), error);
    for (Tick tick = 1; tick <= TICKS && is_small(run.world); tick++) {
        if (!queue_due(&run, &twin, list, tick) || !fuzz_accepted(run_step(&run, &error), &error))
            break;
        REQUIRE_DONE(run_step(&twin, &error), error);
        REQUIRE(world_hash(twin.world) == world_hash(run.world));
    }
    run_free(&run);
    run_free(&twin);
}

static void run(void *state, FuzzInput input)
{
    Scenario *const *scenarios = state;
    Error error;
    Arena arena = {0};
    const FileReader reader = fuzz_reader(&input);
    const CommandOptions options = {.reader = &reader, .beside = "input", .timed = true};
    const JsonValue *json =
        json_parse(input.bytes, input.length, JSON_LENIENT, "input", &arena, &error);
    for (size_t i = 0; json && i < FIXTURE_COUNT; i++) {
        CommandList list;
        if (fuzz_accepted(commands_read(scenarios[i], json, &options, &list, &error), &error))
            run_beside_twin(scenarios[i], &list);
        command_store_release(list.store);
    }
    arena_free(&arena);
}

const FuzzTarget fuzz_commands = {"commands", run, fixtures_load, fixtures_free};
