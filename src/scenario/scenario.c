// Loads a scenario: a compiler from JSON to a Model.
//
// The file is parsed, and the definitions in it and in all that it includes are gathered by name.
// Then `steps` are taken in order, each of which may use the names that the earlier ones made:
// params, the map, weapons, the variables of every type, agents, and only then brains, which can
// name any of those. Each object is checked against its table of fields (load/shapes.c) as it is
// opened. A tree or a machine is compiled anew for each type that uses it, since its names are that
// type's; one that no type uses is read as an outline, for its structure alone.
//
// An error does not end loading, so that one pass finds them all. A name whose definition is at
// fault is poisoned, and its uses are not reported too. Last, the scenario is written out as one
// text with no includes or map files, which is what a recording keeps.
#include "scenario/scenario.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "scenario/load/builder.h"
#include "scenario/load/values.h"
#include "scenario/load/warnings.h"
#include "world/actions/vocabulary.h"

// A copy of the host's table followed by the world's.
static void *join_tables(Loader *loader, const void *host, size_t host_count, const void *world,
                         size_t world_count, size_t size)
{
    char *both = loader_take(loader, loader->arena, host_count + world_count, size);
    if (both && host_count > 0)
        memcpy(both, host, host_count * size);
    if (both)
        memcpy(both + host_count * size, world, world_count * size);
    return both;
}

static void load_vocabulary(Loader *loader)
{
    ScenarioBuilder *builder = loader->builder;
    const LoadOptions *options = builder->options;
    SymbolTable *symbols = LOADER_NEW(loader, SymbolTable, 1);
    if (!symbols)
        return;
    builder->scenario->symbols = builder->symbols = symbols;
    loader->agents = &symbols->agents;
    symbols->actions = join_tables(loader, options->actions, options->action_count, world_actions,
                                   world_action_count, sizeof(const ActionType *));
    symbols->action_count = options->action_count + world_action_count;
    symbols->host_action_count = options->action_count;
    symbols->names.functions =
        join_tables(loader, options->functions, options->function_count, world_functions,
                    world_function_count, sizeof(ExprFunction));
    symbols->names.function_count = options->function_count + world_function_count;
    symbols->host_function_count = options->function_count;
    symbols->names.member_scalar = world_member_scalar;
    symbols->names.member_point = world_member_point;
    builder->host_uses = SCRATCH_NEW(loader, bool, options->action_count + options->function_count);
    builder->scenario->model.host_state_size = options->host_state_size;
}

static const char *name_from_file(Loader *loader, const char *file)
{
    if (!file)
        return "scenario";
    const char *start = strrchr(file, '/') ? strrchr(file, '/') + 1 : file;
    const char *dot = strrchr(start, '.');
    size_t length = dot && dot > start ? (size_t)(dot - start) : strlen(start);
    return loader_keep_part(loader, loader->arena, start, length);
}

static void load_settings(Loader *loader)
{
    Scenario *scenario = loader->builder->scenario;
    const Object *root = &loader->builder->root;
    const char *name = json_get_text(root->json, "name");
    scenario->name =
        name ? loader_keep(loader, name) : name_from_file(loader, json_file(root->json));
    scenario->description = loader_keep(loader, json_get_text(root->json, "description"));
    if (object_get(root, "seed"))
        read_seed(loader, object_get(root, "seed"), &scenario->seed);
    scenario->model.tick_rate = object_number(loader, root, "tick_rate");
    double duration = object_number(loader, root, "duration");
    scenario->duration = ticks_of(duration, scenario->model.tick_rate);
    if (duration * scenario->model.tick_rate > MAX_TICKS) {
        loader_fault(loader, object_get(root, "duration"),
                     "that is more ticks than the limit of %u", MAX_TICKS);
    }
}

static void list_host_names(Loader *loader)
{
    const ScenarioBuilder *builder = loader->builder;
    uint32_t actions = builder->options->action_count;
    uint32_t count = actions + builder->options->function_count;
    const char **names = LOADER_NEW(loader, const char *, count);
    builder->scenario->host_names = names;
    for (uint32_t i = 0; names && i < count; i++) {
        if (builder->host_uses[i]) {
            names[builder->scenario->host_name_count++] =
                i < actions ? builder->options->actions[i]->name
                            : builder->options->functions[i - actions].name;
        }
    }
}

static void (*const steps[])(Loader *loader) = {
    load_params,     load_settings,  load_map,         load_weapons,      load_types,
    load_footholds,  load_members,   load_place_names, load_agents,       load_environment,
    load_timeline,   load_brains,    load_metrics,     load_expectations, warn_about_names,
    list_host_names, write_resolved,
};

static void read_document(Loader *loader, const JsonValue *json)
{
    load_vocabulary(loader);
    if (!open_file(loader, json, &shape_scenario, &loader->builder->root) ||
        !load_definitions(loader))
        return;
    for (size_t i = 0; i < COUNT_OF(steps) && !loader->stopped; i++)
        steps[i](loader);
}

// One of the three ways to give a scenario.
typedef struct {
    const char *path; // read if there is neither text nor a value; it names the text
    const char *text;
    size_t length;
    const JsonValue *json;
} ScenarioSource;

static const JsonValue *parse_source(Loader *loader, const ScenarioSource *source)
{
    Error error;
    const JsonValue *json = NULL;
    Arena *arena = &loader->builder->documents;
    Buffer file = {.meter = arena->meter};
    JsonPosition at = {0};
    if (source->json) {
        json = json_copy(source->json, arena); // so that paths begin at the scenario
        if (!json)
            loader_out_of_memory(loader);
    } else if (!source->text &&
               !file_read(loader->reader, source->path, MAX_SCENARIO_BYTES, &file, &error)) {
        loader_pass_on_at(loader, NULL, at, &error);
    } else {
        json = json_parse_located(source->text ? source->text : buffer_string(&file),
                                  source->text ? source->length : file.length, JSON_LENIENT,
                                  source->path, arena, &at, &error);
        if (!json)
            loader_pass_on_at(loader, source->path, at, &error);
    }
    buffer_free(&file);
    return json;
}

static Scenario *load(const ScenarioSource *source, const LoadOptions *options, Error *error)
{
    static const LoadOptions none = {0};
    options = options ? options : &none;
    Scenario *scenario = calloc(1, sizeof *scenario);
    if (!scenario) {
        error_memory(error);
        return NULL;
    }
    const char *beside =
        options->beside && (source->text || source->json) ? options->beside : source->path;
    Error first = {0};
    ScenarioBuilder builder = {
        .scenario = scenario, .options = options, .documents.meter = options->meter};
    scenario->arena.meter = options->meter;
    Loader loader = {.scenario = scenario,
                     .builder = &builder,
                     .arena = &scenario->arena,
                     .scratch.meter = options->meter,
                     .texts = &scenario->model.texts,
                     .reader = options->reader,
                     .beside = beside ? beside : "",
                     .error = &first,
                     .diagnostics = options->diagnostics};
    const JsonValue *json = parse_source(&loader, source);
    if (json)
        read_document(&loader, json);
    scenario->arena.meter = NULL;
    builder_free(&builder);
    loader_free(&loader);
    assert(loader.faults == 0 || first.kind != ERROR_NONE);
    if (loader.faults == 0)
        return scenario;
    *error = first;
    scenario_free(scenario);
    return NULL;
}

Scenario *scenario_load(const char *path, const LoadOptions *options, Error *error)
{
    return load(&(ScenarioSource){.path = path}, options, error);
}

Scenario *scenario_load_text(const char *text, size_t length, const char *file,
                             const LoadOptions *options, Error *error)
{
    return load(&(ScenarioSource){file, text ? text : "", length}, options, error);
}

Scenario *scenario_load_json(const JsonValue *json, const LoadOptions *options, Error *error)
{
    return load(&(ScenarioSource){.path = json_file(json), .json = json}, options, error);
}

void scenario_free(Scenario *scenario)
{
    if (!scenario)
        return;
    if (scenario->symbols)
        symbols_free((SymbolTable *)scenario->symbols);
    if (scenario->environment) {
        table_free(&((Environment *)scenario->environment)->learners_by_name);
        table_free(&((Environment *)scenario->environment)->actions_by_name);
    }
    grid_release(scenario->model.grid);
    texts_free(&scenario->model.texts);
    arena_free(&scenario->arena);
    free(scenario);
}

size_t scenario_bytes(const Scenario *scenario)
{
    const Model *model = &scenario->model;
    return sizeof *scenario + scenario->arena.size + texts_bytes(&model->texts) +
           symbols_bytes(scenario->symbols) + (model->grid ? grid_bytes(model->grid) : 0);
}

const AgentType *scenario_find_type(const Scenario *scenario, const char *name)
{
    const uint32_t *index = table_find(&scenario->symbols->types_by_name, text_id(name));
    return index ? &scenario->model.types[*index] : NULL;
}

const Expr *scenario_compile(const Scenario *scenario, const char *source, TypeSet wanted,
                             const AgentType *type, Arena *arena, Texts *texts, Error *error)
{
    ExprNames names = symbols_names(scenario->symbols, type, texts);
    uint32_t offset = 0;
    const Expr *expr = expr_compile(source, wanted, &names, arena, &offset, error);
    if (!expr && error->kind == ERROR_INPUT)
        error_prefix(error, "column %u", 1 + count_characters(source, offset));
    return expr;
}
