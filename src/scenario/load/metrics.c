// Metrics, which are figures about a run, and the condition that stops it.
#include <string.h>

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

static AgentFilter read_filter(Loader *loader, const Object *object, const char *field)
{
    object_needs(loader, object, field, "count");
    const char *name = loader_keep(loader, object_name(loader, object, field));
    const Model *model = &loader->scenario->model;
    bool *types = name ? LOADER_NEW(loader, bool, model->type_count) : NULL;
    if (!types)
        return (AgentFilter){0};
    const AgentType *named = scenario_find_type(loader->scenario, name);
    for (uint32_t i = 0; named && i < model->type_count; i++) {
        types[i] =
            model->types[i].id == named->id || builder_is_kind_of(loader->builder, i, named->index);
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
    if (kind == METRIC_COUNT)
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
