#include "scenario/commands.h"

#include <string.h>

#include "scenario/load/command.h"
#include "scenario/load/names.h"

static Scheduled read_entry(Loader *loader, const JsonValue *json, const Shape *shape)
{
    Object object;
    if (!object_open(loader, json, shape, &object))
        return (Scheduled){0};
    Scheduled entry = {0};
    if (shape == &shape_timeline_entry) {
        if (json_get(json, "when"))
            loader_fault(loader, json,
                         "only a scenario's own timeline can use 'when'; give 'tick'");
        object_require(loader, &object, "tick");
        entry.tick = (Tick)object_number(loader, &object, "tick");
    }
    entry.command = read_command(loader, &object);
    return entry;
}

// The first error stops the loader, so its `index` is that of the last item to be read.
static void read_list(Loader *loader, JsonList items, bool timed, CommandList *list)
{
    const Shape *shape = timed ? &shape_timeline_entry : &shape_command;
    Scheduled *entries = SCRATCH_NEW(loader, Scheduled, items.count);
    const Command **commands = LOADER_NEW(loader, const Command *, items.count);
    Tick *ticks = timed ? LOADER_NEW(loader, Tick, items.count) : NULL;
    for (uint32_t i = 0; i < items.count && !loader->stopped; i++) {
        declare_agents(loader, json_list_item(items, i), shape);
        loader->error->index = i;
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < items.count && !loader->stopped; i++) {
        const char *agent = json_get_text(json_list_item(items, i), "agent");
        if (!loader->recorded || !agent || find_agent(loader, agent, NULL))
            entries[count++] = read_entry(loader, json_list_item(items, i), shape);
        loader->error->index = i;
    }
    if (timed && !loader->stopped)
        sort_by_tick(loader, entries, count);
    for (uint32_t i = 0; i < count && !loader->stopped; i++) {
        commands[i] = entries[i].command;
        if (ticks)
            ticks[i] = entries[i].tick;
    }
    *list = (CommandList){loader->store, commands, ticks, count};
}

static void declare_earlier(Loader *loader, const CommandOptions *options)
{
    for (uint32_t i = 0; i < options->earlier_count; i++) {
        const Command *command = options->earlier[i];
        if (command->kind != COMMAND_SPAWN || !command->agent)
            continue;
        const NameEntry entry = {command->agent, command->type, command->spawn.numbered,
                                 command->spawn.count, .line = 1};
        if (!agent_names_clash(loader->agents, &entry) && !agent_names_add(loader->agents, &entry))
            loader_out_of_memory(loader);
    }
}

bool commands_read(const Scenario *scenario, const JsonValue *json, const CommandOptions *options,
                   CommandList *list, Error *error)
{
    static const CommandOptions none = {0};
    options = options ? options : &none;
    *list = (CommandList){0};
    CommandStore *store = command_store_new();
    if (!store)
        return error_memory(error);
    store->arena.meter = options->meter;
    AgentNames newcomers = {0};
    error->kind = ERROR_NONE;
    Loader loader = {.scenario = scenario,
                     .arena = &store->arena,
                     .scratch.meter = options->meter,
                     .texts = &store->texts,
                     .reader = options->reader,
                     .beside = options->beside ? options->beside : "",
                     .store = store,
                     .world = options->world,
                     .agents = &newcomers,
                     .recorded = options->recorded,
                     .literal_numbers = !options->timed,
                     .error = error};
    declare_earlier(&loader, options);
    read_list(&loader, json_as_list(json), options->timed, list);
    store->arena.meter = NULL;
    agent_names_free(&newcomers);
    loader_free(&loader);
    if (loader.faults == 0)
        return true;
    command_store_release(store);
    *list = (CommandList){0};
    return false;
}

bool commands_read_text(const Scenario *scenario, const char *text, const CommandOptions *options,
                        CommandList *list, Error *error)
{
    *list = (CommandList){0};
    Arena arena = {0};
    const JsonValue *json = json_parse(text, strlen(text), JSON_STRICT, NULL, &arena, error);
    bool fine = json && commands_read(scenario, json, options, list, error);
    arena_free(&arena);
    return fine;
}

bool commands_load(const Scenario *scenario, const char *path, const World *world,
                   CommandList *list, Error *error)
{
    *list = (CommandList){0};
    Arena arena = {0};
    Buffer text = {0};
    const JsonValue *json =
        file_read(NULL, path, MAX_SCENARIO_BYTES, &text, error)
            ? json_parse(buffer_string(&text), text.length, JSON_LENIENT, path, &arena, error)
            : NULL;
    CommandOptions options = {.world = world, .beside = path, .timed = true};
    bool fine = json && commands_read(scenario, json, &options, list, error);
    buffer_free(&text);
    arena_free(&arena);
    return fine;
}

static const Command *read_act(const void *scenario, const World *world, const char *json,
                               Error *error)
{
    CommandList list;
    const CommandOptions options = {world, .reader = &no_files, .recorded = true};
    if (!commands_read_text(scenario, json, &options, &list, error))
        return NULL;
    const Command *only = list.count == 1 ? list.commands[0] : NULL;
    only = only && only->by_type ? only->by_type[only->type->index] : only;
    if (only && only->kind != COMMAND_CHOOSE)
        return only;
    const LearnerAction *choice = only ? only->choose.choice : NULL;
    command_store_release(list.store);
    if (choice && choice->act)
        return choice->act;
    error_set(error, ERROR_INPUT, "an act is one command that runs a node");
    return NULL;
}

CommandReader act_reader(const Scenario *scenario)
{
    return (CommandReader){read_act, scenario};
}
