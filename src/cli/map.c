// tickfray map: shows how a map file, or a scenario's map, is understood.
#include "cli/map.h"

#include <stdio.h>

#include "cli/options.h"
#include "json/write.h"

// ---- Loading ----

static bool load_file(const Arguments *arguments, OperandMap *operand, Error *error)
{
    const char **walls =
        ARENA_NEW(&operand->arena, const char *, (size_t)arguments->option_count + 1);
    if (!walls)
        return error_memory(error);
    MapOptions options = {.walls = {walls}, .level = option_text(arguments, "--level")};
    while (
        (walls[options.walls.count] = option_nth(arguments, "--walls", (int)options.walls.count)))
        options.walls.count++;
    Map *map = &operand->map;
    if (!map_load(arguments->operands[0], &options, NULL, &operand->arena, map, error))
        return false;
    for (uint32_t i = 0; i < map->warning_count; i++)
        fprintf(stderr, "warning: %s\n", map->warnings[i]);
    operand->grid = grid_new(&map->cells, error);
    return operand->grid;
}

static bool is_scenario(const char *path, Arena *arena)
{
    Buffer text = {0};
    Error error;
    const JsonValue *json =
        file_read(NULL, path, MAP_MAX_FILE_SIZE, &text, &error)
            ? json_parse(buffer_string(&text), text.length, JSON_LENIENT, NULL, arena, &error)
            : NULL;
    buffer_free(&text);
    return json_get(json, "map") || json_get(json, "include");
}

bool operand_map_load(const Arguments *arguments, OperandMap *operand, Error *error)
{
    const char *path = arguments->operands[0];
    *operand = (OperandMap){0};
    if (load_file(arguments, operand, error))
        return true;
    if (error->kind != ERROR_INPUT || !is_scenario(path, &operand->arena))
        return false;
    if (option_given(arguments, "--walls") || option_given(arguments, "--level")) {
        return error_set(error, ERROR_INPUT,
                         "%s: a scenario gives `walls` and `level` in its `map`", path);
    }
    operand->scenario = operand_scenario(arguments, error);
    if (!operand->scenario)
        return false;
    if (!operand->scenario->model.grid)
        return error_set(error, ERROR_INPUT, "%s: this scenario's ground has no cells", path);
    operand->grid = grid_retain(operand->scenario->model.grid);
    return true;
}

void operand_map_free(OperandMap *operand)
{
    grid_release(operand->grid);
    scenario_free(operand->scenario);
    arena_free(&operand->arena);
}

// ---- Printing ----

static void write_row(const Grid *grid, int32_t row, Buffer *out)
{
    Patch bounds = grid_bounds(grid);
    for (int32_t x = 0; x < bounds.width; x++) {
        Cell cell = {bounds.origin.x + x, bounds.origin.y + row};
        buffer_char(out, grid->terrain->kinds[grid_kind(grid, cell)].symbol);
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

static void write_json(const OperandMap *operand, Buffer *out)
{
    const Terrain *terrain = operand->grid->terrain;
    Patch bounds = grid_bounds(operand->grid);
    json_open(out, '{');
    json_key(out, "origin");
    write_pair(out, bounds.origin.x, bounds.origin.y);
    json_number_field(out, "width", bounds.width);
    json_number_field(out, "height", bounds.height);
    json_text_field(out, "walls", operand->map.walls);
    json_text_field(out, "level", operand->map.level);
    json_key(out, "terrain");
    json_open(out, '{');
    for (const TerrainKind *kind = terrain->kinds; kind < terrain->kinds + terrain->kind_count;
         kind++)
        json_text_field(out, kind->name, (const char[]){kind->symbol, '\0'});
    json_close(out, '}');
    json_key(out, "rows");
    json_open(out, '[');
    Buffer row = {0};
    for (int32_t y = 0; y < bounds.height && !row.failed; y++) {
        buffer_clear(&row);
        write_row(operand->grid, y, &row);
        json_text(out, buffer_string(&row));
    }
    out->failed |= row.failed;
    buffer_free(&row);
    json_close(out, ']');
    if (!operand->scenario) {
        json_key(out, "objects");
        json_open(out, '[');
        for (uint32_t i = 0; i < operand->map.object_count; i++)
            write_object(&operand->map.objects[i], out);
        json_close(out, ']');
    }
    json_close(out, '}');
}

// Only the rows go to standard output, so that it can be saved as a map.
static void print_text(const OperandMap *operand, Buffer *out)
{
    const Terrain *terrain = operand->grid->terrain;
    Patch bounds = grid_bounds(operand->grid);
    if (operand->map.level)
        fprintf(stderr, "level: %s\n", operand->map.level);
    if (operand->map.walls)
        fprintf(stderr, "walls: %s\n", operand->map.walls);
    for (uint32_t i = 0; operand->scenario && i < terrain->kind_count; i++) {
        fprintf(stderr, "%s%c %s%s", i == 0 ? "terrain: " : ", ", terrain->kinds[i].symbol,
                terrain->kinds[i].name, i + 1 == terrain->kind_count ? "\n" : "");
    }
    if (operand->map.walls || operand->scenario) {
        fprintf(stderr, "origin %d %d, size %d %d\n", bounds.origin.x, bounds.origin.y,
                bounds.width, bounds.height);
    }
    for (int32_t row = 0; row < bounds.height; row++) {
        write_row(operand->grid, row, out);
        buffer_char(out, '\n');
    }
}

static ExitStatus run(const Arguments *arguments)
{
    OperandMap operand;
    Error error;
    Buffer out = {0};
    bool loaded = operand_map_load(arguments, &operand, &error);
    if (loaded && option_given(arguments, "--json"))
        write_json(&operand, &out);
    else if (loaded)
        print_text(&operand, &out);
    operand_map_free(&operand);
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
               "wall. Standard error says what marked the walls and where the first cell is.\n"
               "FILE may also be a scenario, whose map is printed with its terrain.\n",
    .examples = "tickfray map arena.map\n"
                "tickfray map town.tmx --walls Obstacles --walls object:fence\n"
                "tickfray map world.ldtk --level Cellar\n",
    .options = options,
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
