#include "cli/run_report.h"

#include <inttypes.h>
#include <string.h>

#include "base/hash.h"
#include "base/shell.h"
#include "scenario/journal_json.h"

static uint32_t verdict_count(const Play *play)
{
    return play->verdicts ? play->run.scenario->expectation_count : 0;
}

static uint32_t count_verdicts(const Play *play, VerdictKind kind)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < verdict_count(play); i++)
        count += play->verdicts[i].kind == kind;
    return count;
}

bool run_has_failures(const Play *play)
{
    return count_verdicts(play, VERDICT_FAILED) > 0;
}

static void add_metrics(const Play *play, Buffer *out)
{
    Buffer text = {0};
    for (uint32_t i = 0; i < play->run.scenario->metric_count; i++) {
        const Metric *metric = &play->run.scenario->metrics[i];
        Value value = metric_value(&play->run, i);
        buffer_clear(&text);
        if (!value_is_set(value))
            buffer_text(&text, "unset");
        else if (metric_type(metric) == TYPE_NUMBER)
            buffer_printf(&text, "%.8g", value.scalar);
        else
            json_value(&text, play->run.world, metric_type(metric), value);
        buffer_printf(out, "  %s = %s\n", metric->name, buffer_string(&text));
        out->failed |= text.failed;
    }
    buffer_free(&text);
}

static void add_failure(const Play *play, uint32_t index, Buffer *out)
{
    const Expectation *expectation = &play->run.scenario->expectations[index];
    buffer_text(out, "FAILED ");
    if (expectation->file)
        buffer_printf(out, "%s:%" PRIu32 ": ", expectation->file, expectation->line);
    expectation_describe(expectation, out);
    buffer_text(out, "\n  ");
    verdict_describe(&play->verdicts[index], world_seed(play->run.world), out);
    buffer_char(out, '\n');
}

// Each reason is given once, where it first applies.
static void add_excuse(const Play *play, uint32_t index, Buffer *out)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < verdict_count(play); i++) {
        const char *excuse = play->verdicts[i].excuse;
        if (!excuse || strcmp(excuse, play->verdicts[index].excuse) != 0)
            continue;
        if (i < index)
            return;
        count++;
    }
    buffer_printf(out, ", %" PRIu32 " not judged (%s)", count, play->verdicts[index].excuse);
}

static void add_expectations(const Play *play, Buffer *out)
{
    for (uint32_t i = 0; i < verdict_count(play); i++) {
        if (play->verdicts[i].kind == VERDICT_FAILED)
            add_failure(play, i, out);
    }
    buffer_printf(out, "Expectations: %" PRIu32 " passed", count_verdicts(play, VERDICT_HELD));
    if (run_has_failures(play))
        buffer_printf(out, ", %" PRIu32 " failed", count_verdicts(play, VERDICT_FAILED));
    for (uint32_t i = 0; i < verdict_count(play); i++) {
        if (play->verdicts[i].excuse)
            add_excuse(play, i, out);
    }
    buffer_char(out, '\n');
}

// Asks about the first failure that names an agent, or else about any agent that has a brain.
static void add_why(const Play *play, Buffer *out)
{
    char name[AGENT_NAME_SIZE];
    const char *agent = NULL;
    Tick tick = world_tick(play->run.world);
    for (uint32_t i = 0; !agent && i < verdict_count(play); i++) {
        if (play->verdicts[i].kind == VERDICT_FAILED && *play->verdicts[i].agent) {
            agent = play->verdicts[i].agent;
            tick = play->verdicts[i].tick;
        }
    }
    for (Slot slot = 0; !agent && slot < world_slot_count(play->run.world); slot++) {
        AgentView view = world_agent(play->run.world, slot);
        if (view.presence != PRESENCE_NONE && view.type->brain)
            agent = world_agent_name(play->run.world, slot, name);
    }
    if (!agent)
        return;
    buffer_printf(out, "  tickfray why%s", *agent == '-' ? " --" : "");
    shell_path(out, play->options.path);
    shell_word(out, agent);
    buffer_printf(out, " %" PRIu32 "\n", tick);
}

static void add_next_steps(const Play *play, Buffer *out)
{
    buffer_printf(out, "Recorded in %s. Try:\n  tickfray sql", play->options.path);
    shell_path(out, play->options.path);
    buffer_printf(out, " \"select * from agent_state where tick = %" PRIu32 " limit 20\"\n",
                  world_tick(play->run.world));
    add_why(play, out);
    buffer_text(out, "  tickfray view");
    shell_path(out, play->options.path);
    buffer_text(out, " -o replay.html\n");
}

void run_report_text(const Play *play, const Mishaps *mishaps, Buffer *out)
{
    char hash[HASH_TEXT_SIZE];
    hash_format(world_hash(play->run.world), hash);
    Tick ticks = world_tick(play->run.world);
    const char *ending = play->ending == ENDING_STOP_WHEN     ? ", ended by stop_when"
                         : play->ending == ENDING_INTERRUPTED ? ", interrupted"
                                                              : "";
    buffer_printf(out, "%s: %" PRIu32 " tick%s (%g s)%s, seed %" PRIu64 ", hash %s\n",
                  play->run.scenario->name, ticks, ticks == 1 ? "" : "s",
                  ticks / play->run.scenario->model.tick_rate, ending, world_seed(play->run.world),
                  hash);
    add_metrics(play, out);
    mishaps_describe(mishaps, out);
    if (play->verdicts)
        add_expectations(play, out);
    if (play->recorder)
        add_next_steps(play, out);
}

static void write_expectation(const Play *play, uint32_t index, Buffer *out)
{
    const Verdict *verdict = &play->verdicts[index];
    json_open(out, '{');
    expectation_write_fields(&play->run.scenario->expectations[index], out);
    json_text_field(out, "status", verdict_name(verdict->kind));
    if (verdict->kind == VERDICT_FAILED)
        verdict_write_fields(verdict, world_seed(play->run.world), out);
    else if (verdict->excuse)
        json_text_field(out, "message", verdict->excuse);
    json_close(out, '}');
}

void run_report_json(const Play *play, const Mishaps *mishaps, double seconds, Buffer *out)
{
    json_open(out, '{');
    json_text_field(out, "scenario", play->run.scenario->name);
    json_key(out, "seed");
    json_seed(out, world_seed(play->run.world));
    json_number_field(out, "ticks", world_tick(play->run.world));
    json_number_field(out, "time",
                      world_tick(play->run.world) / play->run.scenario->model.tick_rate);
    json_key(out, "hash");
    json_hash(out, world_hash(play->run.world));
    json_text_field(out, "stopped", ending_name(play->ending));
    json_key(out, "metrics");
    metrics_write_json(&play->run, out);
    json_key(out, "expectations");
    json_open(out, '[');
    for (uint32_t i = 0; i < verdict_count(play); i++)
        write_expectation(play, i, out);
    json_close(out, ']');
    json_key(out, "repeated_failures");
    mishaps_write_json(mishaps, out);
    json_text_field(out, "recording", play->recorder ? play->options.path : NULL);
    json_number_field(out, "wall_seconds", seconds);
    json_close(out, '}');
}
