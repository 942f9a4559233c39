// tickfray map: shows how a map file is understood.
#include <stdio.h>

#include "cli/cli.h"
#include "maps/map.h"
#include "json/write.h"

static void write_rows(const Patch *cells, Buffer *out)
{
    for (int32_t row = 0; row < cells->height; row++) {
        map_write_row(cells, row, out);
        buffer_char(out, '\n');
    }
}

static void write_pair(Buffer *out, double x, double y)
{
    json_open(out, '[');
    json_number(out, x);
    json_number(out, y);
    json_close(out, ']');
}

static void write_object(const MapObject *object, Buffer *out)
{
    json_open(out, '{');
    json_text_field(out, "name", object->name);
    json_key(out, "points");
    json_open(out, '[');
    for (uint32_t i = 0; i < object->count; i++)
        write_pair(out, object->points[i].x, object->points[i].y);
    json_close(out, ']');
    json_close(out, '}');
}

static void write_json(const Map *map, Buffer *out)
{
    json_open(out, '{');
    json_key(out, "origin");
    write_pair(out, map->cells.origin.x, map->cells.origin.y);
    json_number_field(out, "width", map->cells.width);
    json_number_field(out, "height", map->cells.height);
    json_text_field(out, "walls", map->walls);
    json_key(out, "rows");
    json_open(out, '[');
    Buffer row = {0};
    for (int32_t y = 0; y < map->cells.height && !row.failed; y++) {
        buffer_clear(&row);
        map_write_row(&map->cells, y, &row);
        json_text(out, buffer_string(&row));
    }
    out->failed |= row.failed;
    buffer_free(&row);
    json_close(out, ']');
    json_key(out, "objects");
    json_open(out, '[');
    for (uint32_t i = 0; i < map->object_count; i++)
        write_object(&map->objects[i], out);
    json_close(out, ']');
    json_close(out, '}');
}

// Only the rows go to standard output, so that it can be saved as a map.
static void explain(const Map *map)
{
    const Patch *cells = &map->cells;
    fprintf(stderr, "walls: %s\norigin %d %d, size %d %d\n", map->walls, cells->origin.x,
            cells->origin.y, cells->width, cells->height);
}

static ExitStatus run(const Arguments *arguments)
{
    Arena arena = {0};
    Map map;
    Error error;
    Buffer out = {0};
    const char *walls = option_text(arguments, "--walls");
    MapOptions reading = {.walls = {&walls, walls != NULL}};
    bool loaded = map_load(arguments->operands[0], &reading, NULL, &arena, &map, &error);
    if (loaded && option_given(arguments, "--json")) {
        write_json(&map, &out);
    } else if (loaded) {
        if (map.walls)
            explain(&map);
        write_rows(&map.cells, &out);
    }
    arena_free(&arena);
    return loaded ? cli_print(&out) : cli_fail(&error);
}

static const Option options[] = {
    {"--walls", "RULE", "in a Tiled map: a layer's name, a property's name, or 'shapes'"},
    {"--json", NULL, "print the origin, the rows and the named objects as JSON"},
    {0},
};

const Subcommand subcommand_map = {
    .name = "map",
    .operands = "FILE",
    .summary = "Print a map's grid as it is understood",
    .details = "FILE is rows of '.' and '#', a Moving AI .map, or a Tiled .tmx, .tmj or .json.\n"
               "The grid is printed a line a row, '.' for floor and '#' for wall. For a Tiled\n"
               "map, standard error says what marked the walls and where the first cell is.\n",
    .examples = "tickfray map arena.map\n"
                "tickfray map town.tmx --walls Obstacles\n",
    .options = options,
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
