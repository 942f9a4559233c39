// A map is read under the usual rule for walls, under one that is named, and with marks of terrain.
// Each format has a target, which passes over inputs of the others: nearly any bytes are a text
// map, and those would crowd out the rest.
#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "fuzz/fuzz.h"
#include "maps/reading.h"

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

static void check_map(const Map *map, uint32_t kind_count)
{
    Error error;
    REQUIRE_DONE(map_check_size(map->cells.width, map->cells.height, &error), error);
    int32_t count = map->cells.width * map->cells.height;
    for (int32_t i = 0; i < count && i < MOST_CELLS; i++)
        REQUIRE(map->cells.kinds[i] < kind_count);
    if (count <= MOST_CELLS && kind_count == TERRAIN_BUILT_IN)
        check_rows(&map->cells);
    for (uint32_t i = 0; i < map->object_count; i++) {
        const MapObject *object = &map->objects[i];
        REQUIRE(object->name[0] && object->count > 0);
        for (uint32_t k = 0; k < object->count; k++)
            REQUIRE(isfinite(object->points[k].x) && isfinite(object->points[k].y));
    }
}

static void read_map(FuzzInput input, const MapOptions *options)
{
    const FileReader reader = fuzz_reader(&input);
    Error error;
    Arena arena = {0};
    Map map;
    if (fuzz_accepted(map_load("input", options, &reader, &arena, &map, &error), &error))
        check_map(&map, options->kind_count > 0 ? options->kind_count : TERRAIN_BUILT_IN);
    arena_free(&arena);
}

// A PNG's chunks have checksums, which would turn away nearly every change to one.
static void mend_checksums(uint8_t *bytes, size_t length)
{
    enum { SIGNATURE = 8, WORD = 4 };
    for (size_t at = SIGNATURE, size; at + 3 * (size_t)WORD <= length;
         at += size + 3 * (size_t)WORD) {
        uint32_t word;
        memcpy(&word, bytes + at, WORD);
        size = ntohl(word);
        if (size > length - at - 3 * (size_t)WORD)
            return;
        word = htonl((uint32_t)crc32(0, bytes + at + WORD, (uInt)size + WORD));
        memcpy(bytes + at + 2 * (size_t)WORD + size, &word, WORD);
    }
}

// Tiled's takes every document that is not LDtk's, and so those that are malformed.
static const FuzzTarget *target_for_text(const Buffer *text)
{
    const char *start = text->bytes + strspn(text->bytes, " \t\n");
    if (godot_recognise(text->bytes))
        return &fuzz_godot;
    if (strncmp(start, "{\"", 2) != 0 && strncmp(start, "{\n", 2) != 0 &&
        strncmp(start, "<?", 2) != 0 && strncmp(start, "<map", 4) != 0)
        return csv_map_recognise("input", text->bytes) ? &fuzz_csv : &fuzz_text;
    Error error;
    Arena arena = {0};
    const JsonValue *document = *start == '{' ? tiled_parse("input", text, &arena, &error) : NULL;
    bool is_ldtk = document && ldtk_recognise(document);
    arena_free(&arena);
    return is_ldtk ? &fuzz_ldtk : &fuzz_tiled;
}

static const FuzzTarget *target_for(FuzzInput input)
{
    Error error;
    Buffer bytes = {0};
    buffer_add(&bytes, input.bytes, input.length);
    const FuzzTarget *target = png_map_recognise(&bytes)     ? &fuzz_png
                               : file_decode(&bytes, &error) ? target_for_text(&bytes)
                                                             : &fuzz_text;
    buffer_free(&bytes);
    return target;
}

static void run(const FuzzTarget *target, FuzzInput input)
{
    if (target_for(input) != target)
        return;
    static const char *const marks[] = {"rock", "~", "2", "#ff0000", "object:Door", "ground=mud"};
    static const MapKind kinds[] = {{"wall"}, {"floor"}, {"mud", {marks + 1, COUNT_OF(marks) - 1}}};
    Buffer bytes = {0};
    buffer_add(&bytes, input.bytes, input.length);
    if (bytes.length > 0 && bytes.bytes[0] == '\x89')
        mend_checksums((uint8_t *)bytes.bytes, bytes.length);
    input = (FuzzInput){buffer_string(&bytes), bytes.length};
    read_map(input, &(MapOptions){0});
    read_map(input, &(MapOptions){.walls = {marks, 1}});
    read_map(input, &(MapOptions){.kinds = kinds, .kind_count = COUNT_OF(kinds)});
    buffer_free(&bytes);
}

#define MAP_TARGET(format)                                                                         \
    static void run_##format(void *state, FuzzInput input)                                         \
    {                                                                                              \
        (void)state;                                                                               \
        run(&fuzz_##format, input);                                                                \
    }                                                                                              \
    const FuzzTarget fuzz_##format = {#format, run_##format}

MAP_TARGET(text);
MAP_TARGET(tiled);
MAP_TARGET(ldtk);
MAP_TARGET(godot);
MAP_TARGET(csv);
MAP_TARGET(png);
