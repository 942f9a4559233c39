// usage: dense_recorder SCENARIO GUARDS HEROES TICKS FILE
//
// The obvious recorder: a row for every agent and tick, with the blackboard as JSON. It runs the
// town, and prints the rows written and the CPU seconds that writing alone took.
#include <sqlite3.h>

#include "scenario/scenario.h"
#include "stopwatch.h"
#include "world/world.h"
#include "json/write.h"

// Its best case: one transaction, no journal, no syncing, and rows in the order of their key.
#define SCHEMA                                                                                     \
    "pragma journal_mode = off; pragma synchronous = off; begin;"                                  \
    "create table agent_state (tick, agent, x, y, z, heading, hp, mp, node, blackboard,"           \
    "                          primary key (tick, agent)) without rowid"
#define INSERT "insert into agent_state values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"

static void write_blackboard(const AgentView *agent, Buffer *json)
{
    buffer_clear(json);
    json_open(json, '{');
    for (uint32_t i = 0; i < agent->type->variable_count; i++) {
        const Variable *variable = &agent->type->variables[i];
        if (variable->kind != VARIABLE_KEY)
            continue;
        json_key(json, variable->name);
        Value value = variable_read(variable, agent->cells);
        if (variable->type == TYPE_POINT)
            json_point(json, value.point);
        else
            json_number(json, value.scalar);
    }
    json_close(json, '}');
}

static void write_row(sqlite3_stmt *insert, const World *world, Slot slot, Buffer *json)
{
    AgentView agent = world_agent(world, slot);
    Vec3 position = agent.motion.position;
    const double numbers[] = {position.x,           position.y,
                              position.z,           (double)agent.heading.angle / FINE_STEPS,
                              agent.cells[CELL_HP], agent.cells[CELL_MP]};
    write_blackboard(&agent, json);
    int column = 0;
    sqlite3_bind_int64(insert, ++column, world_tick(world));
    sqlite3_bind_int64(insert, ++column, slot);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sqlite3_bind_double(insert, ++column, numbers[i]);
    sqlite3_bind_text(insert, ++column, agent.leaf ? agent.leaf->name : NULL, -1, SQLITE_STATIC);
    sqlite3_bind_text(insert, ++column, json->bytes, (int)json->length, SQLITE_STATIC);
    require(sqlite3_step(insert) == SQLITE_DONE && !json->failed, "cannot write a row");
    sqlite3_reset(insert);
}

int main(int count, char **words)
{
    require(count == 6, "usage: dense_recorder SCENARIO GUARDS HEROES TICKS FILE");
    const ParamOverride counts[] = {{"guards", words[2]}, {"heroes", words[3]}};
    Error error;
    Scenario *scenario = scenario_load(words[1], &(LoadOptions){counts, 2}, &error);
    World *world = scenario ? world_create(&scenario->model, scenario->seed, NULL, &error) : NULL;
    require(world, error.message);
    sqlite3 *database;
    sqlite3_stmt *insert = NULL;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    require(sqlite3_open_v2(words[5], &database, flags, NULL) == SQLITE_OK &&
                sqlite3_exec(database, SCHEMA, NULL, NULL, NULL) == SQLITE_OK &&
                sqlite3_prepare_v2(database, INSERT, -1, &insert, NULL) == SQLITE_OK,
            "cannot create the file");

    Buffer json = {0};
    double seconds = 0;
    for (long ticks = strtol(words[4], NULL, 10); ticks > 0; ticks--) {
        require(world_step(world, NULL, 0, &error), error.message);
        double started = cpu_seconds();
        for (Slot slot = 0; slot < world_slot_count(world); slot++)
            write_row(insert, world, slot, &json);
        seconds += cpu_seconds() - started;
    }
    require(sqlite3_exec(database, "commit", NULL, NULL, NULL) == SQLITE_OK, "cannot commit");
    printf("{\"seconds\": %g, \"rows\": %d}\n", seconds, sqlite3_total_changes(database));
    return 0;
}
