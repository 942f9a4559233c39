// Metrics, which are figures about a run, and the condition that stops it.
#include <string.h>

#include "base/suggest.h"
#include "scenario/load/builder.h"
#include "scenario/load/names.h"
#include "scenario/load/values.h"
#include "scenario/load/warnings.h"
#include "world/journal/manifest.h"

static void read_event_kind(Loader *loader, const JsonValue *json, Metric *metric)
{
    const char *names[TOPIC_COUNT + 1] = {0};
    for (int topic = 0, count = 0; topic < TOPIC_COUNT; topic++) {
        if (topics[topic].sentence)
            names[count++] = topics[topic].name;
    }
    uint32_t index;
    if (read_choice(loader, json, names, false, &index))
        metric->counted = topic_named(names[index])->id;
}

static void read_summed_field(Loader *loader, const Object *object, Metric *metric)
{
    const JsonValue *event = object_get(object, "event");
    uint32_t faults = loader->faults, index;
    read_event_kind(loader, event, metric);
    const char *names[RECORD_FIELD_ROOM + 1];
    topic_number_fields(metric->counted, names);
    metric->kind = METRIC_COUNT;
    if (loader->faults > faults)
        return;
    if (!names[0])
        loader_fault(loader, event, "a '%s' event has no number to add up; use \"count\"",
                     topics[metric->counted].name);
    else if (read_choice(loader, object_get(object, "sum"), names, false, &index))
        metric->field = names[index];
}

// A search of every brain for a node or a state.
typedef struct {
    Suggestion suggestion;
    bool of_states, found;
} PartSearch;

static void offer_part(PartSearch *search, const char *name)
{
    search->found |= strcmp(name, search->suggestion.wanted) == 0;
    suggestion_offer(&search->suggestion, name);
}

static void search_brain(PartSearch *search, const Node *node, const Machine *machine)
{
    if (search->found)
        return;
    for (uint32_t i = 0; machine && i < machine->state_count; i++) {
        if (search->of_states)
            offer_part(search, machine->states[i].name);
        search_brain(search, machine->states[i].update, NULL);
    }
    if (node && !search->of_states)
        offer_part(search, node->name);
    for (uint32_t i = 0; node && i < node->child_count; i++)
        search_brain(search, &node->children[i], NULL);
    if (node && node->kind == NODE_MACHINE)
        search_brain(search, NULL, node->machine);
}

static void read_counted_part(Loader *loader, const Object *object, Metric *metric)
{
    static const BrainEventKind kinds[] = {BRAIN_ENTER, BRAIN_SUCCESS, BRAIN_FAILURE, BRAIN_ABORT};
    bool of_states = !object_get(object, "node");
    const char *field = of_states ? "state" : "node", *names[COUNT_OF(kinds) + 1] = {0};
    for (size_t i = 0; i < (of_states ? 1 : COUNT_OF(kinds)); i++)
        names[i] = brain_event_name(kinds[i]);
    uint32_t index;
    if (read_choice(loader, object_get(object, "count"), names, false, &index))
        metric->did = kinds[index];
    metric->counted = of_states ? TOPIC_TRANSITION : TOPIC_NODE;
    metric->part = loader_keep(loader, object_name(loader, object, field));
    const JsonValue *extra = object_get(object, of_states ? "other" : "state");
    if (extra || (extra = object_get(object, "other")))
        loader_fault(loader, extra, "'%s' cannot be given with '%s'", extra->string, field);
    if (!metric->part || loader->faults > loader->excused) // then a brain may be incomplete
        return;
    PartSearch search = {{.wanted = metric->part}, of_states};
    const Model *model = &loader->scenario->model;
    for (uint32_t i = 0; i < model->type_count; i++)
        search_brain(&search, model->types[i].tree, model->types[i].machine);
    if (!search.found)
        loader_fault(loader, object_get(object, field), "no type's brain has a %s '%s'%s", field,
                     metric->part, suggestion_text(&search.suggestion));
}

static bool counts_entries(const JsonValue *metric)
{
    const char *counted = json_get_text(metric, "count");
    return counted && strcmp(counted, brain_event_name(BRAIN_ENTER)) == 0;
}

static AgentFilter read_filter(Loader *loader, const Object *object, const char *field)
{
    if (!object_get(object, "event"))
        object_needs(loader, object, field, "count");
    const char *name = loader_keep(loader, object_name(loader, object, field));
    const Model *model = &loader->scenario->model;
    bool *types = name ? LOADER_NEW(loader, bool, model->type_count) : NULL;
    if (!types)
        return (AgentFilter){0};
    const AgentType *named = scenario_find_type(loader->scenario, name);
    for (uint32_t i = 0; named && i < model->type_count; i++) {
        types[i] = model->types[i].id == named->id || type_is_kind_of(&model->types[i], named);
    }
    AgentFilter filter = {name, loader_intern(loader, name), types};
    warnings_note_mention(loader, MENTION_ANY, object_get(object, field), filter.id);
    return filter;
}

static void read_metric(Loader *loader, const JsonValue *json, Metric *metric)
{
    metric->name = loader_keep(loader, read_key_name(loader, json));
    Object object;
    if (!check_form(loader, json, IS_EXPRESSION | IS_OBJECT))
        return;
    if (json_kind(json) == JSON_TEXT) {
        metric->expr = read_expression(loader, json, TYPES_ANY, TYPE_NONE);
        return;
    }
    int kind = object_open(loader, json, &shape_metric, &object)
                   ? object_which(loader, &object, metric_names)
                   : -1;
    if (kind < 0)
        return;
    metric->kind = (MetricKind)kind;
    metric->agent = read_filter(loader, &object, "agent");
    metric->other = read_filter(loader, &object, "other");
    TypeSet types = kind == METRIC_END     ? TYPES_ANY
                    : kind == METRIC_FIRST ? TYPES_BOOL
                                           : TYPES_BOOL | TYPES_NUMBER;
    object_needs(loader, &object, "event", "sum");
    object_needs(loader, &object, "node", "count");
    object_needs(loader, &object, "state", "count");
    if (kind == METRIC_SUM && object_get(&object, "event"))
        read_summed_field(loader, &object, metric);
    else if (kind == METRIC_COUNT && (object_get(&object, "node") || object_get(&object, "state")))
        read_counted_part(loader, &object, metric);
    else if (kind == METRIC_COUNT && counts_entries(json))
        loader_fault(loader, json, "to count 'enter', name a \"node\" or a \"state\"");
    else if (kind == METRIC_COUNT)
        read_event_kind(loader, object_get(&object, "count"), metric);
    else
        metric->expr = object_expression(loader, &object, metric_names[kind], types);
}

void load_metrics(Loader *loader)
{
    Scenario *scenario = loader->builder->scenario;
    const JsonValue *list = object_get(&loader->builder->root, "metrics");
    Metric *metrics = LOADER_NEW(loader, Metric, json_count(list));
    scenario->metrics = metrics;
    JSON_EACH (json, metrics ? list : NULL)
        read_metric(loader, json, &metrics[scenario->metric_count++]);
    scenario->stop_when =
        object_expression(loader, &loader->builder->root, "stop_when", TYPES_BOOL);
}
