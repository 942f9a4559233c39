// Expectations: what a scenario says that every run of it must show.
#include "scenario/load/builder.h"
#include "scenario/load/names.h"
#include "scenario/load/values.h"
#include "scenario/load/warnings.h"
#include "world/journal/manifest.h"

static void read_query(Loader *loader, const Object *object, Expectation *expectation)
{
    warnings_note_text(loader, json_get_text(object->json, "sql"));
    object_needs(loader, object, "sql", "rows");
    if (json_get(object->json, "for"))
        loader_fault(loader, json_get(object->json, "for"), "'for' goes with a condition, not sql");
    const JsonValue *rows = object_get(object, "rows");
    JSON_EACH (row, rows) {
        if (json_kind(row) != JSON_ARRAY)
            loader_fault(loader, row,
                         "each row is a list of its own, as in [[1, \"a\"], [2, \"b\"]]");
        JSON_EACH (value, row)
            check_form(loader, value, IS_NULL | IS_BOOL | IS_NUMBER | IS_TEXT);
    }
    expectation->rows = rows ? json_copy(rows, loader->arena) : NULL;
    if (rows && !expectation->rows)
        loader_out_of_memory(loader);
}

// As its brain may, a base that is never spawned may lack names that its children have.
static const Expr *read_for_type(Loader *loader, const JsonValue *json, uint32_t index)
{
    const TypeBuilder *builder = &loader->builder->type_builders[index];
    uint32_t faults = loader->faults;
    bool excused = builder->extended && !builder->spawned;
    loader->context =
        (Context){&loader->builder->types[index], .outline = builder->broken, .shared = true};
    loader->quiet = excused;
    const Expr *expr = read_expression(loader, json, TYPES_BOOL, TYPE_NONE);
    loader->quiet = false;
    loader->context = (Context){0};
    if (excused && !loader->stopped)
        loader->faults = faults;
    return expr;
}

static void read_condition(Loader *loader, const Object *object, const JsonValue *json,
                           Expectation *expectation)
{
    object_needs(loader, object, "rows", "sql");
    if (!json_get(object->json, "for")) {
        expectation->expr = read_expression(loader, json, TYPES_BOOL, TYPE_NONE);
        return;
    }
    const JsonValue *name = object_get(object, "for");
    const AgentType *type = name ? read_type(loader, name) : NULL;
    uint32_t count = loader->scenario->model.type_count;
    const Expr **by_type = type ? LOADER_NEW(loader, const Expr *, count) : NULL;
    for (uint32_t i = 0; by_type && i < count; i++) {
        if (type_is_kind_of(&loader->scenario->model.types[i], type))
            by_type[i] = read_for_type(loader, json, i);
    }
    expectation->for_type = type ? type->name : NULL;
    expectation->by_type = by_type;
}

static void read_rate(Loader *loader, const JsonValue *json, Expectation *expectation)
{
    expectation->has_rate = true;
    if (json_count(json) != 2) {
        loader_fault(loader, json, "expected [low, high], two shares from 0 to 1");
    } else if (read_number(loader, json_item(json, 0), &range_share, &expectation->low_rate) &&
               read_number(loader, json_item(json, 1), &range_share, &expectation->high_rate) &&
               expectation->low_rate > expectation->high_rate) {
        loader_fault(loader, json, "expected [low, high], but the first is the higher");
    }
}

static void read_expectation(Loader *loader, const JsonValue *json, Expectation *expectation)
{
    Object object;
    int kind = object_open(loader, json, &shape_expectation, &object)
                   ? object_which(loader, &object, expectation_names)
                   : -1;
    if (kind < 0)
        return;
    const JsonValue *claim = object_get(&object, expectation_names[kind]);
    const char *source = json_kind(claim) == JSON_TEXT ? claim->valuestring
                         : cJSON_IsTrue(claim)         ? "true"
                                                       : "false";
    *expectation = (Expectation){.kind = kind, .line = json_at(json).line, .within = TICK_NEVER};
    expectation->name = loader_keep(loader, json_get_text(json, "name"));
    expectation->source = loader_keep(loader, source);
    expectation->file = loader_keep(loader, json_file(json));
    object_needs(loader, &object, "within", "eventually");
    if (object_get(&object, "within")) {
        expectation->within =
            ticks_of(object_number(loader, &object, "within"), loader->scenario->model.tick_rate);
    }
    if (object_get(&object, "rate"))
        read_rate(loader, object_get(&object, "rate"), expectation);
    if (kind == EXPECT_SQL)
        read_query(loader, &object, expectation);
    else
        read_condition(loader, &object, claim, expectation);
}

void load_expectations(Loader *loader)
{
    Scenario *scenario = loader->builder->scenario;
    const JsonValue *list = object_get(&loader->builder->root, "expect");
    Expectation *expectations = LOADER_NEW(loader, Expectation, json_count(list));
    scenario->expectations = expectations;
    JSON_EACH (json, expectations ? list : NULL)
        read_expectation(loader, json, &expectations[scenario->expectation_count++]);
}
