// tickfray replay: simulates a recording again, and compares every tick.
#include "record/replay.h"

#include <string.h>

#include "base/version.h"
#include "cli/cli.h"
#include "record/compare.h"
#include "record/wording.h"
#include "scenario/journal_json.h"

static void write_agents(Buffer *out, const World *world)
{
    json_key(out, "agents");
    json_open(out, '{');
    for (Slot slot = 0; slot < world_slot_count(world); slot++) {
        char name[AGENT_NAME_SIZE];
        if (world_agent(world, slot).presence == PRESENCE_NONE)
            continue;
        json_key(out, world_agent_name(world, slot, name));
        json_agent(out, world, slot, AGENT_RECORDED_FIELDS);
    }
    json_close(out, '}');
}

static bool write_result(Buffer *out, const Recording *recording, const Buffer *difference,
                         const World *world, bool with_agents, Error *error)
{
    json_open(out, '{');
    json_bool_field(out, "same", difference->length == 0);
    json_number_field(out, "ticks", world_tick(world));
    json_key(out, "hash");
    json_hash(out, world_hash(world));
    json_text_field(out, "status", recording->status);
    json_number_field(out, "recorded_rules", recording->rules);
    json_number_field(out, "rules", TICKFRAY_RULES);
    json_key(out, "first");
    json_raw(out, difference->length > 0 ? difference->bytes : "null");
    if (with_agents)
        write_agents(out, world);
    json_close(out, '}');
    return !(out->failed || difference->failed) || error_memory(error);
}

static void say_agent(Buffer *out, const JsonValue *agent)
{
    buffer_printf(out, "\n%s", agent->string);
    wording_fill(out, agent, " ({type}) at ({x}, {y}, {z}), heading {heading}, hp {hp}, mp {mp}");
    wording_fill(out, agent, json_get_text(agent, "state") ? ", state {state}" : "");
    wording_fill(out, agent, json_get_text(agent, "node") ? ", running {node}\n" : "\n");
    JSON_EACH (key, json_get(agent, "blackboard")) {
        buffer_printf(out, "  %s = ", key->string);
        wording_value(out, key);
        buffer_char(out, '\n');
    }
}

static void say_result(Buffer *out, const Recording *recording, const JsonValue *result)
{
    bool same = cJSON_IsTrue(json_get(result, "same"));
    buffer_text(out, recording->path);
    if (same) {
        wording_fill(out, result, " replays the same at every tick, 0 to {ticks}; hash {hash}\n");
    } else {
        wording_fill(out, json_get(result, "first"), " replays differently from tick {tick}\n  ");
        compare_say(out, json_get(result, "first"), "the recording", "the replay");
    }
    if (recording->rules != TICKFRAY_RULES)
        buffer_printf(out, "It was recorded under rules %d, and this tickfray has rules %d%s.\n",
                      recording->rules, TICKFRAY_RULES, same ? "" : ", which may be why");
    if (recording->unknown_view)
        buffer_printf(out,
                      "Not every row could be checked: some of its definitions, such as that of "
                      "%s, are a later release's or were edited.\n",
                      recording->unknown_view);
    if (strcmp(recording->status, "incomplete") == 0)
        buffer_printf(out,
                      "It is incomplete: its run is still going, or was cut off after tick %u.\n",
                      recording->last_tick);
    else if (strcmp(recording->status, "complete") != 0)
        buffer_printf(out, "Its run was interrupted at tick %u.\n", recording->last_tick);
    JSON_EACH (agent, json_get(result, "agents"))
        say_agent(out, agent);
}

static bool report(const Arguments *arguments, const Recording *recording, const Buffer *difference,
                   const World *world, Buffer *out, Error *error)
{
    bool with_agents = option_given(arguments, "--to");
    if (option_given(arguments, "--json"))
        return write_result(out, recording, difference, world, with_agents, error);
    Buffer json = {0};
    Arena arena = {0};
    const JsonValue *result = write_result(&json, recording, difference, world, with_agents, error)
                                  ? wording_parse(json.bytes, &arena, error)
                                  : NULL;
    if (result)
        say_result(out, recording, result);
    buffer_free(&json);
    arena_free(&arena);
    return result != NULL;
}

static bool replay_recording(const Arguments *arguments, Recording *recording, Buffer *out,
                             bool *same, Error *error)
{
    uint64_t last = recording->last_tick;
    if (!option_whole(arguments, "--to", 0, MAX_TICKS, &last, error) ||
        !recording_check_tick(recording, last, error))
        return false;
    Scenario *scenario = recording_scenario(recording, NULL, error);
    Run run = {0};
    Buffer difference = {0};
    Tick differs_at = TICK_NEVER;
    bool fine =
        scenario &&
        replay_check(&run, recording, scenario, (Tick)last, &differs_at, &difference, error) &&
        report(arguments, recording, &difference, run.world, out, error);
    *same = differs_at == TICK_NEVER;
    buffer_free(&difference);
    run_free(&run);
    scenario_free(scenario);
    return fine;
}

static ExitStatus replay_file(const Arguments *arguments)
{
    Error error;
    Buffer text = {0};
    bool same = false;
    Recording *recording = recording_open(arguments->operands[0], FILE_RECORDING, &error);
    bool fine = recording && replay_recording(arguments, recording, &text, &same, &error);
    recording_close(recording);
    if (!fine) {
        buffer_free(&text);
        return cli_fail(&error);
    }
    ExitStatus status = cli_print(&text);
    return status == EXIT_FINE && !same ? EXIT_DIFFERENT : status;
}

static const Option options[] = {
    {"--to", "TICK", "stop there, and print the world"},
    {"--json", NULL, "print the result as one JSON object"},
    {0},
};

const Subcommand subcommand_replay = {
    .name = "replay",
    .operands = "FILE",
    .summary = "Simulate a recording again, and compare every tick",
    .details = "Needs no file but the recording. It checks each tick's hash, and then the stored\n"
               "rows. At a mismatch it names the first tick, agent and field that differ, and\n"
               "exits with 1.",
    .examples = "tickfray replay run.db\n"
                "tickfray replay run.db --to 600\n",
    .options = options,
    .least_operands = 1,
    .most_operands = 1,
    .run = replay_file,
};
