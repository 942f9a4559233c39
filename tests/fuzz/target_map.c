// A map of any format is read under the default rule for walls, and under one that is named.
#include <stdlib.h>

#include "fuzz/fuzz.h"
#include "maps/map.h"

enum { MOST_CELLS = 1 << 16 };

// Its rows, as a recording would hold them, must be readable and as wide as it is.
static void check_rows(const Patch *cells)
{
    Buffer row = {0};
    Arena arena = {0};
    for (int32_t y = 0; y < cells->height; y++) {
        Error error;
        Patch again;
        uint32_t bad_row;
        buffer_clear(&row);
        map_write_row(cells, y, &row);
        const char *text = buffer_string(&row);
        REQUIRE_DONE(map_from_rows(&text, 1, NULL, &arena, &again, &bad_row, &error), error);
        REQUIRE(again.width == cells->width);
    }
    arena_free(&arena);
    buffer_free(&row);
}

static void check_map(const Map *map)
{
    Error error;
    REQUIRE_DONE(map_check_size(map->cells.width, map->cells.height, &error), error);
    if ((int64_t)map->cells.width * map->cells.height <= MOST_CELLS)
        check_rows(&map->cells);
    for (uint32_t i = 0; i < map->object_count; i++) {
        const MapObject *object = &map->objects[i];
        REQUIRE(object->name[0] && object->count > 0);
        for (uint32_t k = 0; k < object->count; k++)
            REQUIRE(isfinite(object->points[k].x) && isfinite(object->points[k].y));
    }
}

static void run(void *state, FuzzInput input)
{
    (void)state;
    static const char *const rules[] = {NULL, "rock"};
    const FileReader reader = fuzz_reader(&input);
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        Error error;
        Arena arena = {0};
        Map map;
        MapOptions options = {.walls = {&rules[i], rules[i] != NULL}};
        if (fuzz_accepted(map_load("input", &options, &reader, &arena, &map, &error), &error))
            check_map(&map);
        arena_free(&arena);
    }
}

const FuzzTarget fuzz_map = {"map", run};
