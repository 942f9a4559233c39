// The agents that a scenario starts with, and its timeline.
#include "scenario/load/builder.h"
#include "scenario/load/command.h"

static void check_footing(Loader *loader, const JsonValue *json, const Command *command)
{
    const Model *model = &loader->scenario->model;
    const Spawn *spawn = &command->spawn;
    const JsonValue *at = json_get(json, "at");
    if (!model->grid || spawn->count == 0)
        return;
    if (spawn->at_random) {
        if (grid_walkable_count(model->grid) == 0)
            loader_fault(loader, at, "the map has no walkable cell to choose");
        return;
    }
    Cell cell = cell_at((Vec2){spawn->at.x / model->cell_size, spawn->at.y / model->cell_size});
    if (command->type->body != BODY_WALKER || type_may_stand(command->type, model->grid, cell))
        return;
    Patch map = grid_bounds(model->grid);
    Cell last = {map.origin.x + map.width - 1, map.origin.y + map.height - 1};
    if (!at) {
        loader_fault(loader, json, "this agent needs 'at': a point, or \"random\"");
    } else if (cell.x < map.origin.x || cell.y < map.origin.y || cell.x > last.x ||
               cell.y > last.y) {
        loader_fault(loader, at,
                     "'%s' would start off the map, whose cells run from (%d, %d) to "
                     "(%d, %d)",
                     command->agent, map.origin.x, map.origin.y, last.x, last.y);
    } else {
        uint8_t kind = grid_kind(model->grid, cell);
        loader_fault(loader, at, "'%s' would start in %s, at cell (%d, %d)", command->agent,
                     kind == TERRAIN_WALL ? "a wall" : map.terrain->kinds[kind].name, cell.x,
                     cell.y);
    }
}

static void read_agents(Loader *loader, const JsonValue *list)
{
    Model *model = &loader->builder->scenario->model;
    const Command **agents = LOADER_NEW(loader, const Command *, json_count(list));
    uint64_t total = 0;
    model->agents = agents;
    JSON_EACH (json, list) {
        Object object;
        const Command *command =
            object_open(loader, json, &shape_agent, &object) ? read_command(loader, &object) : NULL;
        if (!command || !command->type)
            continue;
        agents[model->agent_count++] = command;
        check_footing(loader, json, command);
        total += command->spawn.count;
        if (total > MAX_AGENTS)
            loader_too_many(loader, json, "agents", MAX_AGENTS);
    }
}

static void warn_of_timing(Loader *loader, const Object *object, Scheduled entry)
{
    const JsonValue *json = json_get(object->json, "tick");
    if (entry.tick > loader->scenario->duration) {
        loader_warn(loader, json, "tick %u is past the end of the run, which is tick %u",
                    entry.tick, loader->scenario->duration);
    }
    const char *name = entry.command->kind == COMMAND_SPAWN ? NULL : entry.command->agent;
    const NameEntry *agent = name ? agent_names_find(loader->agents, name) : NULL;
    if (agent && agent->tick > entry.tick)
        loader_warn(loader, json, "'%s' does not spawn until tick %u", name, agent->tick);
}

void load_timeline(Loader *loader)
{
    static const char *const timings[] = {"tick", "when", NULL};
    const JsonValue *list = object_get(&loader->builder->root, "timeline");
    Model *model = &loader->builder->scenario->model;
    Scheduled *timeline = LOADER_NEW(loader, Scheduled, json_count(list));
    Trigger *triggers = LOADER_NEW(loader, Trigger, json_count(list));
    JSON_EACH (json, list) {
        Object object;
        if (!object_open(loader, json, &shape_timeline_entry, &object))
            continue;
        object_which(loader, &object, timings);
        Tick tick = (Tick)object_number(loader, &object, "tick");
        const Expr *when = object_expression(loader, &object, "when", TYPES_BOOL);
        const Command *command = read_command(loader, &object);
        if (command && when) {
            triggers[model->trigger_count++] = (Trigger){when, command};
        } else if (command && object_get(&object, "tick")) {
            timeline[model->timeline_count++] = (Scheduled){tick, command};
            if (loader_warns(loader))
                warn_of_timing(loader, &object, (Scheduled){tick, command});
        }
    }
    sort_by_tick(loader, timeline, model->timeline_count);
    model->timeline = timeline;
    model->triggers = triggers;
}

// The timeline's agents are named too, since anything from here on may speak of them.
void load_agents(Loader *loader)
{
    const JsonValue *agents = object_get(&loader->builder->root, "agents");
    const JsonValue *timeline = object_get(&loader->builder->root, "timeline");
    JSON_EACH (json, agents)
        declare_agents(loader, json, &shape_agent);
    JSON_EACH (json, timeline)
        declare_agents(loader, json, &shape_timeline_entry);
    read_agents(loader, agents);
}
