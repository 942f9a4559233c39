// Decodes a layer's tiles: a list, CSV, or base64 that is plain or compressed.
#include <stdlib.h>
#include <string.h>

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "maps/tiled/tiled.h"

#define SPACES " \t\r\n"

// Where tiles go. `found` is how many there were, or any higher number if there were too many.
typedef struct {
    uint32_t *ids;
    size_t wanted, found;
} Tiles;

// Fills `out`, and sets `*length` to the bytes made, or to more than it was if they did not fit.
typedef bool Expander(const Buffer *in, uint8_t *out, size_t *length, Error *error);

static bool expand_plain(const Buffer *in, uint8_t *out, size_t *length, Error *error)
{
    (void)error;
    memcpy(out, buffer_string(in), in->length < *length ? in->length : *length);
    *length = in->length;
    return true;
}

static bool expand_deflate(const Buffer *in, uint8_t *out, size_t *length, Error *error)
{
    enum { ZLIB_OR_GZIP = MAX_WBITS + 32 };
    z_stream stream = {.next_in = (const Bytef *)in->bytes,
                       .avail_in = (uInt)in->length,
                       .next_out = out,
                       .avail_out = (uInt)*length};
    if (inflateInit2(&stream, ZLIB_OR_GZIP) != Z_OK)
        return error_memory(error);
    int status = inflate(&stream, Z_FINISH);
    bool overflows = status == Z_BUF_ERROR && stream.avail_out == 0 && stream.avail_in > 0;
    *length = overflows ? SIZE_MAX : stream.total_out;
    inflateEnd(&stream);
    if (status == Z_MEM_ERROR)
        return error_memory(error);
    return status == Z_STREAM_END || overflows ||
           error_set(error, ERROR_INPUT, "its compressed data is damaged");
}

static bool expand_zstd(const Buffer *in, uint8_t *out, size_t *length, Error *error)
{
    *length = ZSTD_decompress(out, *length, buffer_string(in), in->length);
    if (!ZSTD_isError(*length) || ZSTD_getErrorCode(*length) == ZSTD_error_dstSize_tooSmall)
        return true; // an error's code is a very large size
    if (ZSTD_getErrorCode(*length) == ZSTD_error_memory_allocation)
        return error_memory(error);
    return error_set(error, ERROR_INPUT, "its compressed data is damaged");
}

static Expander *find_expander(const char *compression, Error *error)
{
    if (!compression || !*compression)
        return expand_plain;
    if (strcmp(compression, "zlib") == 0 || strcmp(compression, "gzip") == 0)
        return expand_deflate;
    if (strcmp(compression, "zstd") == 0)
        return expand_zstd;
    error_set(error, ERROR_INPUT, "unknown compression '%s'; use zlib, gzip or zstd", compression);
    return NULL;
}

static bool read_base64(const char *text, const char *compression, Tiles *tiles, Error *error)
{
    Expander *expand = find_expander(compression, error);
    Buffer packed = {0};
    size_t size = sizeof *tiles->ids, length = tiles->wanted * size;
    bool fine = expand && map_decode_base64(text, strlen(text), &packed, error) &&
                expand(&packed, (uint8_t *)tiles->ids, &length, error);
    buffer_free(&packed);
    tiles->found = length / size + (length > tiles->wanted * size);
    return fine; // the ids are little-endian, as base/hash.c insists that the machine is
}

static bool read_csv(const char *text, Tiles *tiles, Error *error)
{
    for (text += strspn(text, SPACES); *text && tiles->found <= tiles->wanted; tiles->found++) {
        char *end;
        long long id = strtoll(text, &end, 10);
        if (end == text || id < INT32_MIN || id > UINT32_MAX)
            return error_set(error, ERROR_INPUT, "its tile %zu is not an id", tiles->found + 1);
        if (tiles->found < tiles->wanted)
            tiles->ids[tiles->found] = (uint32_t)id;
        text = end + strspn(end, "," SPACES);
    }
    return true;
}

static bool read_list(const JsonValue *list, Tiles *tiles, Error *error)
{
    tiles->found = json_count(list);
    for (size_t i = 0; i < tiles->found && i < tiles->wanted; i++) {
        if (!tiled_tile_id(json_item(list, i), &tiles->ids[i], error))
            return error_set(error, ERROR_INPUT, "its tile %zu is not an id", i + 1);
    }
    return true;
}

// `format` is the value that names the encoding and the compression.
static bool read_data(const JsonValue *format, const JsonValue *data, Tiles *tiles, Error *error)
{
    const char *encoding = json_get_text(format, "encoding");
    if (json_is(data, JSON_ARRAY))
        return read_list(data, tiles, error);
    if (!json_is(data, JSON_TEXT))
        return error_set(error, ERROR_INPUT, "it has no tile data");
    if (!encoding || strcmp(encoding, "csv") == 0)
        return read_csv(data->valuestring, tiles, error);
    if (strcmp(encoding, "base64") == 0)
        return read_base64(data->valuestring, json_get_text(format, "compression"), tiles, error);
    return error_set(error, ERROR_INPUT, "unknown encoding '%s'; use csv or base64", encoding);
}

// Turns global ids into the level's types. Neighbours are mostly alike.
static bool find_types(TiledMap *map, const Tiles *tiles, Error *error)
{
    uint32_t last = 0, type = 0;
    for (size_t i = 0; i < tiles->wanted; i++) {
        if (tiles->ids[i] != last && !tiled_tile_type(map, tiles->ids[i], &type, error))
            return false;
        last = tiles->ids[i];
        tiles->ids[i] = type;
    }
    return true;
}

static bool fill_block(TiledMap *map, const JsonValue *format, const JsonValue *data,
                       TileBlock *block, Error *error)
{
    if (!map_check_size(block->width, block->height, error))
        return false;
    Tiles tiles = {.wanted = (size_t)block->width * (size_t)block->height};
    map->tiles_read += tiles.wanted;
    if (map->tiles_read > TILED_MAX_TILES) {
        return error_set(error, ERROR_INPUT,
                         "the layers together are over the limit of %d tiles, once decompressed",
                         TILED_MAX_TILES);
    }
    block->tiles = tiles.ids = ARENA_NEW(map->arena, uint32_t, tiles.wanted);
    if (!tiles.ids)
        return error_memory(error);
    if (!read_data(format, data, &tiles, error))
        return false;
    if (tiles.found == tiles.wanted)
        return find_types(map, &tiles, error);
    return error_set(error, ERROR_INPUT, "it has too %s tiles for %d by %d cells",
                     tiles.found < tiles.wanted ? "few" : "many", block->width, block->height);
}

// `shape` is a chunk, or else the layer.
static bool place_block(const TiledMap *map, const JsonValue *shape, TileBlock *block, Error *error)
{
    *block = (TileBlock){.width = map->level.bounds.width, .height = map->level.bounds.height};
    return tiled_whole(json_get(shape, "x"), &block->at.x, error) &&
           tiled_whole(json_get(shape, "y"), &block->at.y, error) &&
           tiled_whole(json_get(shape, "width"), &block->width, error) &&
           tiled_whole(json_get(shape, "height"), &block->height, error);
}

static bool is_blank(const JsonValue *data)
{
    return !data || (json_kind(data) == JSON_TEXT &&
                     data->valuestring[strspn(data->valuestring, SPACES)] == '\0');
}

bool tiled_read_tiles(TiledMap *map, const JsonValue *json, Layer *layer, Error *error)
{
    // The XML has an element for what the JSON keeps in the layer itself.
    const JsonValue *format = json_get(json, "data");
    if (!json_is(format, JSON_OBJECT))
        format = json;
    const JsonValue *chunks = json_get(format, "chunks");
    uint32_t count = chunks ? json_count(chunks) : !is_blank(json_get(format, "data"));
    TileBlock *blocks = ARENA_NEW(map->arena, TileBlock, count);
    if (!blocks)
        return error_memory(error);
    for (uint32_t i = 0; i < count; i++) {
        const JsonValue *holder = chunks ? json_item(chunks, i) : format;
        if (!place_block(map, chunks ? holder : json, &blocks[i], error))
            return false;
        if (!fill_block(map, format, json_get(holder, "data"), &blocks[i], error)) {
            return error->kind == ERROR_INPUT &&
                   tiled_fail(holder, error, "layer '%s': %s", layer->name, error->message);
        }
    }
    layer->blocks = blocks;
    layer->block_count = count;
    return true;
}
