// What each of the agent's `detect` actions last found, and whom it passed over. The world shows
// every look as it is simulated again, and the latest of each action is kept, as JSON.
#include <stdlib.h>

#include "explain/inquiry.h"
#include "scenario/journal_json.h"
#include "world/sense/looks.h"

static void write_wall(Buffer *out, const World *world, Cell wall)
{
    json_key(out, "cell");
    json_open(out, '[');
    json_number(out, wall.x);
    json_number(out, wall.y);
    json_close(out, ']');
    json_text_field(out, "terrain", world->grid->terrain->kinds[grid_kind(world->grid, wall)].name);
}

static void write_overlooked(Buffer *out, const World *world, const Look *look,
                             const Overlooked *one)
{
    static const char *const tests[] = {
        [OVERLOOKED_TEAM] = "team", [OVERLOOKED_RANGE] = "range", [OVERLOOKED_CONE] = "cone",
        [OVERLOOKED_WALL] = "wall", [OVERLOOKED_WHERE] = "where", [OVERLOOKED_OUTDONE] = "outdone",
    };
    const Expr *decider = one->explanation.decider;
    TextId team = world_agent(world, one->slot).team;
    json_open(out, '{');
    json_key(out, "agent");
    json_agent_name(out, world, one->slot);
    json_text_field(out, "test", tests[one->test]);
    json_number_field(out, "distance", one->distance);
    switch (one->test) {
    case OVERLOOKED_TEAM:
        json_text_field(out, "team", team ? world_text(world, team) : NULL);
        break;
    case OVERLOOKED_RANGE:
        json_number_field(out, "range", look->range);
        break;
    case OVERLOOKED_CONE:
        json_number_field(out, "angle", one->angle);
        json_number_field(out, "half_fov", look->fov / 2);
        break;
    case OVERLOOKED_WALL:
        write_wall(out, world, one->wall);
        break;
    case OVERLOOKED_WHERE:
        decider = decider ? decider : look->where;
        json_key(out, "false_part");
        json_text_part(out, decider->source, decider->source_length);
        json_key(out, "inputs");
        json_inputs(out, world, &one->explanation);
        break;
    case OVERLOOKED_OUTDONE:
        break;
    }
    json_close(out, '}');
}

static Buffer *place_for(Looks *looks, const Action *action)
{
    const uint32_t *place = table_find(&looks->places, (uintptr_t)action);
    if (place)
        return &looks->latest.items[*place];
    if (ARRAY_PUSH(&looks->latest, (Buffer){0}) &&
        table_set(&looks->places, (uintptr_t)action, looks->latest.count - 1))
        return &looks->latest.items[looks->latest.count - 1];
    looks->failed = true;
    return NULL;
}

static void see(void *data, const World *world, const Look *look)
{
    Buffer *out = place_for(data, look->action);
    if (!out)
        return;
    buffer_clear(out);
    json_open(out, '{');
    json_text_field(out, "detect", look->action->label);
    json_number_field(out, "tick", world_tick(world));
    json_key(out, "found");
    json_value(out, world, TYPE_AGENT, (Value){look->found});
    json_key(out, "passed_over");
    json_open(out, '[');
    for (uint32_t i = 0; i < look->count; i++)
        write_overlooked(out, world, look, &look->overlooked[i]);
    json_close(out, ']');
    json_close(out, '}');
}

Onlooker looks_onlooker(Looks *looks, Tick tick)
{
    return (Onlooker){see, looks, tick >= LOOKS_TICKS ? tick - LOOKS_TICKS + 1 : 0};
}

void looks_write(const Looks *looks, Buffer *out)
{
    out->failed |= looks->failed;
    json_key(out, "looks");
    json_open(out, '[');
    for (uint32_t i = 0; i < looks->latest.count; i++) {
        out->failed |= looks->latest.items[i].failed;
        json_raw(out, buffer_string(&looks->latest.items[i]));
    }
    json_close(out, ']');
}

void looks_free(Looks *looks)
{
    for (uint32_t i = 0; i < looks->latest.count; i++)
        buffer_free(&looks->latest.items[i]);
    free(looks->latest.items);
    table_free(&looks->places);
}
