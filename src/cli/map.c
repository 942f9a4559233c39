// tickfray map: shows how a map file is understood.
#include "cli/map.h"

#include <stdio.h>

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
    json_text_field(out, "level", map->level);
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
    if (map->level)
        fprintf(stderr, "level: %s\n", map->level);
    if (map->walls) {
        fprintf(stderr, "walls: %s\norigin %d %d, size %d %d\n", map->walls, cells->origin.x,
                cells->origin.y, cells->width, cells->height);
    }
}

bool cli_load_map(const Arguments *arguments, Arena *arena, Map *map, Error *error)
{
    const char **walls = ARENA_NEW(arena, const char *, (size_t)arguments->option_count + 1);
    if (!walls)
        return error_memory(error);
    MapOptions options = {.walls = {walls}, .level = option_text(arguments, "--level")};
    while (
        (walls[options.walls.count] = option_nth(arguments, "--walls", (int)options.walls.count)))
        options.walls.count++;
    if (!map_load(arguments->operands[0], &options, NULL, arena, map, error))
        return false;
    for (uint32_t i = 0; i < map->warning_count; i++)
        fprintf(stderr, "warning: %s\n", map->warnings[i]);
    return true;
}

static ExitStatus run(const Arguments *arguments)
{
    Arena arena = {0};
    Map map = {0};
    Error error;
    Buffer out = {0};
    bool loaded = cli_load_map(arguments, &arena, &map, &error);
    if (loaded && option_given(arguments, "--json")) {
        write_json(&map, &out);
    } else if (loaded) {
        explain(&map);
        write_rows(&map.cells, &out);
    }
    arena_free(&arena);
    return loaded ? cli_print(&out) : cli_fail(&error);
}

static const Option options[] = {
    OPTIONS_OF_MAPS,
    {"--json", NULL, "print the origin, the rows and the named objects as JSON"},
    {0},
};

const Subcommand subcommand_map = {
    .name = "map",
    .operands = "FILE",
    .summary = "Print a map's grid as it is understood",
    .details = "FILE is text, a Moving AI .map, CSV, PNG, a Tiled map, an LDtk project or a\n"
               "Godot 4 scene. The grid is printed a line a row, '.' for floor and '#' for\n"
               "wall. Standard error says what marked the walls and where the first cell is.\n",
    .examples = "tickfray map arena.map\n"
                "tickfray map town.tmx --walls Obstacles --walls object:fence\n"
                "tickfray map world.ldtk --level Cellar\n",
    .options = options,
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
