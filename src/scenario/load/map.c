#include "scenario/load/map.h"

#include <string.h>

#include "scenario/load/builder.h"
#include "scenario/load/rewrite.h"
#include "scenario/load/terrain.h"
#include "scenario/load/values.h"
#include "json/write.h"

static bool read_rows(Loader *loader, const JsonValue *json, const MapOptions *options,
                      Arena *arena, Patch *cells)
{
    const char **rows = SCRATCH_NEW(loader, const char *, json_count(json));
    if (!rows)
        return false;
    for (uint32_t i = 0; i < json_count(json); i++) {
        if (!check_form(loader, json_item(json, i), IS_TEXT))
            return false;
        rows[i] = json_item(json, i)->valuestring;
    }
    uint32_t bad_row = json_count(json);
    Error error;
    return map_from_rows(rows, json_count(json), options, arena, cells, &bad_row, &error) ||
           loader_pass_on(loader, bad_row < json_count(json) ? json_item(json, bad_row) : json,
                          &error);
}

bool read_cells(Loader *loader, const Object *object, Arena *arena, Map *map)
{
    static const char *const sources[] = {"rows", "file", NULL};
    *map = (Map){0};
    object_needs(loader, object, "walls", "file");
    object_needs(loader, object, "level", "file");
    int source = object_which(loader, object, sources);
    if (source < 0)
        return false;
    const SymbolTable *symbols = loader->scenario->symbols;
    const JsonValue *json = object_get(object, sources[source]),
                    *level = object_get(object, "level");
    MapOptions options = {read_marks(loader, object_get(object, "walls")),
                          level ? level->valuestring : NULL, symbols->marks,
                          symbols->terrain->kind_count};
    if (json_kind(json) == JSON_ARRAY)
        return read_rows(loader, json, &options, arena, &map->cells);
    const char *path = read_path(loader, json, loader->beside);
    Error error;
    if (!path)
        return false;
    if (!map_load(path, &options, loader->reader, arena, map, &error))
        return loader_pass_on(loader, json, &error);
    for (uint32_t i = 0; i < map->warning_count; i++) {
        error_set(&error, ERROR_INPUT, "%s", map->warnings[i]);
        error.advice = ADVICE_ASSUMED;
        loader_warn_of(loader, json, &error);
    }
    map->cells.terrain = symbols->terrain;
    rewrite_file(loader, object->json, &map->cells);
    return true;
}

static bool read_floor(Loader *loader, const Object *object, Patch *cells)
{
    object_needs(loader, object, "width", "height");
    object_needs(loader, object, "height", "width");
    object_needs(loader, object, "walls", "file");
    object_needs(loader, object, "level", "file");
    *cells =
        (Patch){.width = (int32_t)object_number(loader, object, "width"), .fill = TERRAIN_FLOOR};
    cells->height = (int32_t)object_number(loader, object, "height");
    Error error;
    return cells->width > 0 && cells->height > 0 &&
           (map_check_size(cells->width, cells->height, &error) ||
            loader_pass_on(loader, object->json, &error));
}

static bool has(const Object *object, const char *name)
{
    return json_get(object->json, name);
}

static bool read_grid(Loader *loader, const Object *object, Map *map, Vec2 *shift)
{
    static const char *const sources[] = {"rows", "file", "width", NULL};
    bool sized = has(object, "width") ||
                 (has(object, "height") && !has(object, "rows") && !has(object, "file"));
    if (sized && has(object, "width") && object_which(loader, object, sources) < 0)
        return false;
    if (!sized)
        object_needs(loader, object, "height", "width");
    if (sized ? !read_floor(loader, object, &map->cells)
              : !read_cells(loader, object, &loader->scratch, map))
        return false;
    const JsonValue *origin = object_get(object, "origin");
    Cell own = map->cells.origin;
    if (origin && !read_pair(loader, origin, &range_cell, &map->cells.origin))
        return false;
    *shift = (Vec2){(double)map->cells.origin.x - own.x, (double)map->cells.origin.y - own.y};
    enum { CELL_BYTES = 2 }; // its kind, and about as much in the grid's bits and regions
    size_t cells = (size_t)map->cells.width * (size_t)map->cells.height;
    if (!meter_allows(loader->arena->meter, cells * CELL_BYTES)) {
        loader_out_of_memory(loader);
        return false;
    }
    Error error;
    map->cells.terrain = loader->scenario->symbols->terrain;
    loader->builder->scenario->model.grid = grid_new(&map->cells, &error);
    return loader->scenario->model.grid || loader_pass_on(loader, object->json, &error);
}

static Vec3 *add_place(Loader *loader, Place *places, const char *name, uint32_t count)
{
    SymbolTable *symbols = loader->builder->symbols;
    Vec3 *points = LOADER_NEW(loader, Vec3, count);
    name = loader_keep(loader, name);
    if (!points || !name)
        return NULL;
    loader_remember(loader, &symbols->places_by_name, text_id(name), symbols->place_count);
    places[symbols->place_count++] = (Place){name, points, count};
    loader->builder->scenario->model.places = places;
    loader->builder->scenario->model.places_by_name = &symbols->places_by_name;
    return points;
}

static void read_place(Loader *loader, Place *places, const JsonValue *json)
{
    if (!read_key_name(loader, json) || !check_form(loader, json, IS_POINT))
        return;
    JsonList items =
        json_is(json_first(json), JSON_ARRAY) ? json_as_list(json) : (JsonList){json, 1};
    Vec3 *points = add_place(loader, places, json->string, items.count);
    for (uint32_t i = 0; points && i < items.count; i++)
        read_point(loader, json_list_item(items, i), &points[i]);
}

static bool is_usable_name(const char *name)
{
    size_t length = 0;
    while ((unsigned char)name[length] >= ' ')
        length++;
    return name[length] == '\0' && length > 0 && length <= MAX_NAME_LENGTH;
}

// The scenario's own place, or an earlier object, keeps a name.
static void add_objects(Loader *loader, const JsonValue *json, Place *places, const Map *map,
                        Vec2 shift)
{
    const SymbolTable *symbols = loader->scenario->symbols;
    double size = loader->scenario->model.cell_size;
    for (uint32_t i = 0; i < map->object_count && !loader->stopped; i++) {
        const MapObject *object = &map->objects[i];
        if (object->count == 0 || !is_usable_name(object->name) ||
            symbols_place(symbols, object->name))
            continue;
        if (symbols->place_count == MAX_PLACES) {
            loader_too_many(loader, json, "places and named objects", MAX_PLACES);
            return;
        }
        Vec3 *points = add_place(loader, places, object->name, object->count);
        for (uint32_t j = 0; points && j < object->count; j++) {
            Vec2 point = vec2_scale(vec2_add(object->points[j], shift), size);
            points[j] = (Vec3){clamp(point.x, -MAX_COORDINATE, MAX_COORDINATE) + 0.0,
                               clamp(point.y, -MAX_COORDINATE, MAX_COORDINATE) + 0.0, 0};
        }
    }
}

static void write_place(const Place *place, Buffer *out)
{
    json_key(out, place->name);
    if (place->count > 1)
        json_open(out, '[');
    for (uint32_t i = 0; i < place->count; i++)
        json_point(out, place->points[i]);
    if (place->count > 1)
        json_close(out, ']');
}

// Besides its rows, a file gives an origin and places.
static void write_without_file(Loader *loader, const Object *object, Cell origin, uint32_t own)
{
    const SymbolTable *symbols = loader->scenario->symbols;
    const JsonValue *places = json_get(object->json, "places");
    Buffer out = {0};
    json_open(&out, '{');
    JSON_EACH (member, object->json) {
        if (member != places)
            rewrite_write_member(loader, member, false, &out);
    }
    if (!has(object, "origin") && (origin.x != 0 || origin.y != 0))
        buffer_printf(&out, ",\"origin\":[%d,%d]", origin.x, origin.y);
    json_key(&out, "places");
    json_open(&out, '{');
    JSON_EACH (place, places)
        rewrite_write_member(loader, place, false, &out);
    for (uint32_t i = own; i < symbols->place_count; i++)
        write_place(&symbols->places[i], &out);
    buffer_text(&out, "}}");
    loader->builder->map_json = loader_keep_buffer(loader, &loader->scratch, &out);
    buffer_free(&out);
}

void load_map(Loader *loader)
{
    ScenarioBuilder *builder = loader->builder;
    const JsonValue *json = json_get(builder->root.json, "map");
    Object object;
    builder->scenario->model.cell_size = 1;
    builder->map_failed = json && !object_open(loader, json, &shape_map, &object);
    bool opened = json && !builder->map_failed;
    if (opened)
        builder->scenario->model.cell_size = object_number(loader, &object, "cell_size");
    read_terrain(loader, opened ? &object : NULL);
    if (!opened || loader->stopped)
        return;
    const JsonValue *own = object_get(&object, "places");
    uint32_t without_cells = has(&object, "places") + has(&object, "description");
    Map map = {0};
    Vec2 shift = {0};
    if (!own || json_count(json) > without_cells) // places alone lie on open ground
        builder->map_failed = !read_grid(loader, &object, &map, &shift);
    if (json_count(own) > MAX_PLACES) {
        loader_too_many(loader, own, "places", MAX_PLACES);
        return;
    }
    Place *places = LOADER_NEW(loader, Place, (size_t)json_count(own) + map.object_count);
    if (!places)
        return;
    builder->symbols->places = places;
    JSON_EACH (place, own)
        read_place(loader, places, place);
    uint32_t own_count = builder->symbols->place_count;
    add_objects(loader, json, places, &map, shift);
    Grid *grid = builder->scenario->model.grid;
    if (grid && read_links(loader, &object) && !grid_connect_links(grid))
        loader_out_of_memory(loader);
    if (has(&object, "file"))
        write_without_file(loader, &object, map.cells.origin, own_count);
}

static bool is_taken(const ScenarioBuilder *builder, const Table *variables, const char *name)
{
    return catalog_find(&builder->catalogs[CATALOG_PARAMS], name) ||
           table_find(variables, text_id(name));
}

// Whoever draws the map need not know the scenario's names, so a place shadows none of them.
void load_place_names(Loader *loader)
{
    SymbolTable *symbols = loader->builder->symbols;
    ExprNames *names = &symbols->names;
    if (symbols->place_count == 0)
        return;
    Constant *constants =
        LOADER_NEW(loader, Constant, (size_t)names->constant_count + symbols->place_count);
    if (!constants)
        return;
    memcpy(constants, names->constants, names->constant_count * sizeof *constants);
    names->constants = constants;
    Table variables = {0};
    for (uint32_t i = 0; i < names->member_count; i++)
        loader_remember(loader, &variables, text_id(names->members[i].name), 0);
    for (uint32_t i = 0; i < symbols->place_count; i++) {
        const Place *place = &symbols->places[i];
        if (place->count == 1 && !is_taken(loader->builder, &variables, place->name)) {
            constants[names->constant_count++] =
                (Constant){place->name, TYPE_POINT, {.point = place->points[0]}};
        }
    }
    table_free(&variables);
}
