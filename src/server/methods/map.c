// world.map: the ground as it stands, with every edit so far.
#include <string.h>

#include "server/methods/methods.h"
#include "server/worlds/session.h"
#include "json/write.h"

static void write_rows(const Grid *grid, const Patch *bounds, Buffer *out)
{
    json_open(out, '[');
    for (int32_t y = bounds->origin.y; y < bounds->origin.y + bounds->height; y++) {
        json_raw(out, "\"");
        for (int32_t x = bounds->origin.x; x < bounds->origin.x + bounds->width; x++)
            buffer_char(out, grid->terrain->kinds[grid_kind(grid, (Cell){x, y})].symbol);
        buffer_char(out, '"');
    }
    json_close(out, ']');
}

static Next write_map(Call *call)
{
    const World *world = call->session->episode.run.world;
    const Grid *grid = world_grid(world);
    const Patch bounds = grid ? grid_bounds(grid) : (Patch){0};
    size_t bytes = ((size_t)bounds.width + strlen("\"\",")) * (size_t)bounds.height;
    if (bytes > SERVER_MAX_RESULT) {
        fault_set(&call->fault, RPC_LIMIT, "the map's rows would pass the limit of %d MiB",
                  SERVER_MAX_RESULT >> 20);
        return CALL_ENDS;
    }
    if (!budget_allows(&call->server->budget, bytes, &call->fault))
        return CALL_ENDS;
    Buffer *out = &call->result;
    json_open(out, '{');
    json_number_field(out, "tick", world_tick(world));
    json_key(out, "rows");
    if (grid)
        write_rows(grid, &bounds, out);
    else
        json_null(out);
    json_open_field(out, "origin", '[');
    json_number(out, bounds.origin.x);
    json_number(out, bounds.origin.y);
    json_close(out, ']');
    json_number_field(out, "cell_size", world_model(world)->cell_size);
    json_open_field(out, "terrain", '{');
    for (uint32_t i = 0; grid && i < grid->terrain->kind_count; i++) {
        const TerrainKind *kind = &grid->terrain->kinds[i];
        json_text_field(out, (char[]){kind->symbol, '\0'}, kind->name);
    }
    buffer_text(out, "}}");
    return CALL_ENDS;
}

static Next map(Call *call)
{
    return (Next){write_map, NEEDS_WORLD | call_worker_if_slow(call)};
}

const Method method_map = {
    .name = "world.map",
    .summary = "Gives a world's cells as they stand",
    .params = (const Field[]){PARAM_WORLD, {0}},
    .results =
        (const Field[]){
            {"tick", "The tick at which it stands", IS_WHOLE},
            {"rows", "A character for each cell; null on open ground", IS_LIST | IS_NULL,
             .items = IS_TEXT},
            {"origin", "The column and row of the first cell", IS_LIST, .items = IS_NUMBER},
            {"cell_size", "The side of a cell, in units", IS_NUMBER},
            {"terrain", "The name of the kind that each character stands for", IS_OBJECT},
            {0},
        },
    .first = {map, NEEDS_WORLD},
};
