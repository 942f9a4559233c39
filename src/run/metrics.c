#include "run/metrics.h"

#include <stdlib.h>
#include <string.h>

#include "scenario/journal_json.h"

// One metric so far. A zeroed Tally has seen no tick.
typedef struct {
    double value;
    uint32_t samples; // the ticks at which it had a value
} Tally;

struct Tallies {
    bool needs_ticks;   // some metric has a use for every tick,
    bool needs_records; // or for every one that has records, and not only for events
    Tally by_metric[];
};

bool metrics_need_diagnostics(const Scenario *scenario)
{
    for (uint32_t i = 0; i < scenario->metric_count; i++) {
        const Metric *metric = &scenario->metrics[i];
        if (metric->kind == METRIC_COUNT && topics[metric->counted].traits & TRAIT_DIAGNOSTIC)
            return true;
    }
    return false;
}

static bool filter_matches(const AgentFilter *filter, const World *world, Slot slot)
{
    if (!filter->name)
        return true;
    if (slot == NO_SLOT)
        return false;
    AgentView agent = world_agent(world, slot);
    char name[AGENT_NAME_SIZE];
    return agent.team == filter->id || (filter->types && filter->types[agent.type->index]) ||
           strcmp(world_agent_name(world, slot, name), filter->name) == 0;
}

static const State *parent_of(const Machine *machine, const State *state)
{
    return state->parent == NO_STATE ? NULL : &machine->states[state->parent];
}

static bool is_within(const Machine *machine, const State *inner, const State *outer)
{
    while (inner && inner != outer)
        inner = parent_of(machine, inner);
    return inner != NULL;
}

// A transition enters the states around its destination, but for those that hold both its target
// and the state that it left.
static bool enters_state(const Passage *passage, const char *name)
{
    const Machine *machine = passage->machine;
    const State *state = passage->to;
    while (state && strcmp(state->name, name) != 0)
        state = parent_of(machine, state);
    if (!state || !passage->transition)
        return state != NULL;
    const State *around_target = parent_of(machine, &machine->states[passage->transition->to]);
    return !is_within(machine, around_target, state) || !is_within(machine, passage->from, state);
}

// What a record of the metric's topic adds to it.
static double weigh(const Metric *metric, const Record *record)
{
    if (metric->counted == TOPIC_NODE)
        return record->brain.kind == metric->did &&
               strcmp(record->brain.node->name, metric->part) == 0;
    if (metric->counted == TOPIC_TRANSITION)
        return record->brain.kind == BRAIN_TRANSITION &&
               enters_state(record->brain.passage, metric->part);
    if (!metric->field)
        return 1;
    RecordField fields[RECORD_FIELD_ROOM];
    for (uint32_t i = record_fields(record, fields); i-- > 0;) {
        if (strcmp(fields[i].name, metric->field) == 0 && !isnan(fields[i].as_NUMBER))
            return fields[i].as_NUMBER;
    }
    return 0;
}

static double count_events(const Metric *metric, const World *world)
{
    const Journal *journal = world_journal(world);
    double count = 0;
    for (uint32_t i = 0; i < journal->records.count; i++) {
        const Record *record = &journal->records.items[i];
        double weight = record_topic(record) == metric->counted ? weigh(metric, record) : 0;
        if (weight != 0 && filter_matches(&metric->agent, world, record->agent) &&
            filter_matches(&metric->other, world, record_other(record)))
            count += weight;
    }
    return count;
}

static double evaluate(const Metric *metric, World *world)
{
    return world_evaluate(world, metric->expr, NO_SLOT, NULL).scalar;
}

static void fold(MetricKind kind, Tally *tally, double value)
{
    if (isnan(value))
        return;
    if (tally->samples++ == 0)
        tally->value = value;
    else if (kind == METRIC_MIN)
        tally->value = lesser(tally->value, value);
    else if (kind == METRIC_MAX)
        tally->value = greater(tally->value, value);
    else
        tally->value += value;
}

__attribute__((noinline)) static void tally_each(Tallies *tallies, Run *run)
{
    tallies->needs_ticks = tallies->needs_records = false;
    const Scenario *scenario = run->scenario;
    World *world = run->world;
    for (uint32_t i = 0; i < scenario->metric_count; i++) {
        const Metric *metric = &scenario->metrics[i];
        Tally *tally = &tallies->by_metric[i];
        switch (metric->kind) {
        case METRIC_END:
            break;
        case METRIC_COUNT:
            fold(metric->kind, tally, count_events(metric, world));
            tallies->needs_records |= !topic_is_event(metric->counted);
            break;
        case METRIC_FIRST:
            if (tally->samples == 0 && evaluate(metric, world) == 1)
                fold(metric->kind, tally, world_tick(world) / scenario->model.tick_rate);
            tallies->needs_ticks |= tally->samples == 0;
            break;
        default:
            fold(metric->kind, tally, evaluate(metric, world));
            tallies->needs_ticks = true;
        }
    }
}

static bool tally_tick(void *data, Run *run, Error *error)
{
    (void)error;
    Tallies *tallies = data;
    const Journal *journal = world_journal(run->world);
    if (tallies->needs_ticks || journal->has_event ||
        (tallies->needs_records && journal->records.count > 0))
        tally_each(tallies, run);
    return true;
}

bool metrics_attach(Run *run, Error *error)
{
    const Scenario *scenario = run->scenario;
    if (!(run->tallies = calloc(1, sizeof(Tallies) + scenario->metric_count * sizeof(Tally))))
        return error_memory(error);
    run->tallies->needs_ticks = true;
    for (uint32_t i = 0; i < scenario->metric_count; i++) {
        if (scenario->metrics[i].kind != METRIC_END) // which needs no tick but the last
            return run_attach(run, (Observer){tally_tick, run->tallies}, error);
    }
    return true;
}

ValueType metric_type(const Metric *metric)
{
    bool picks =
        metric->kind == METRIC_END || metric->kind == METRIC_MIN || metric->kind == METRIC_MAX;
    return picks ? metric->expr->type : TYPE_NUMBER;
}

Value metric_value(const Run *run, uint32_t index)
{
    const Metric *metric = &run->scenario->metrics[index];
    const Tally *tally = &run->tallies->by_metric[index];
    if (metric->kind == METRIC_END)
        return world_evaluate(run->world, metric->expr, NO_SLOT, NULL);
    if (tally->samples == 0)
        return (Value){.scalar = UNSET};
    double divisor = metric->kind == METRIC_MEAN ? tally->samples : 1;
    return (Value){.scalar = tally->value / divisor};
}

void metrics_write_json(const Run *run, Buffer *out)
{
    json_open(out, '{');
    for (uint32_t i = 0; i < run->scenario->metric_count; i++) {
        const Metric *metric = &run->scenario->metrics[i];
        json_key(out, metric->name);
        json_value(out, run->world, metric_type(metric), metric_value(run, i));
    }
    json_close(out, '}');
}
