// Finds the walls of a Tiled map.
//
// The grid begins as floor. A rule picks layers by name, layers and tiles by a true property, or
// the tiles that have collision shapes, and what it picks is painted as wall. With no rule given,
// the usual ones are tried in turn until one paints something.
//
// A tile paints its cell. An object is first made a polygon (objects.c), which is filled by
// scanlines under the even-odd rule: along the middle of each row, its edges' crossings are sorted,
// and the cells whose centres lie between the first and second, the third and fourth, and so on,
// are painted. That costs rows times edges, so the work is counted against a limit.
#include <stdlib.h>
#include <string.h>

#include "base/suggest.h"
#include "base/text.h"
#include "maps/tiled/tiled.h"

// ---- Painting ----

typedef struct {
    TiledMap *map;
    uint8_t *walkable; // the cells of the map's bounds
    size_t painted;    // counts a cell each time that it is painted
    size_t work;       // against TILED_MAX_PAINTING
} Canvas;

typedef ARRAY(double) Crossings;

static void paint_cell(Canvas *canvas, int32_t x, int32_t y)
{
    const Patch *bounds = &canvas->map->bounds;
    x -= bounds->origin.x;
    y -= bounds->origin.y;
    if (x >= 0 && x < bounds->width && y >= 0 && y < bounds->height) {
        canvas->walkable[y * bounds->width + x] = false;
        canvas->painted++;
    }
}

// Paints the layer's tiles that are keys of `only`, or with NULL all of them.
static void paint_tile_layer(Canvas *canvas, const TiledLayer *layer, const Table *only)
{
    for (uint32_t i = 0; i < layer->block_count; i++) {
        const TileBlock *block = &layer->blocks[i];
        const uint32_t *tile = block->tiles;
        for (int32_t y = 0; y < block->height; y++) {
            for (int32_t x = 0; x < block->width; x++, tile++) {
                if (*tile != 0 && (!only || table_find(only, *tile)))
                    paint_cell(canvas, block->at.x + x, block->at.y + y);
            }
        }
    }
}

// The first of `count` cells from `origin` whose centre is past `edge`, or the one after them all.
static int32_t cell_past(double edge, int32_t origin, int32_t count)
{
    return (int32_t)clamp(floor(edge + 0.5), origin, origin + count);
}

static int compare_crossings(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

// Finds where the outline crosses the middle of a row, and paints between each pair of crossings.
static void paint_row(Canvas *canvas, const Corners *outline, int32_t row, double *crossings)
{
    const Patch *bounds = &canvas->map->bounds;
    double y = row + 0.5;
    size_t count = 0;
    for (uint32_t i = 0; i < outline->count; i++) {
        Vec2 a = outline->items[i], b = outline->items[(i + 1) % outline->count];
        if ((a.y < y) != (b.y < y))
            crossings[count++] = a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y);
    }
    qsort(crossings, count, sizeof *crossings, compare_crossings);
    for (size_t i = 0; i + 1 < count; i += 2) {
        int32_t end = cell_past(crossings[i + 1], bounds->origin.x, bounds->width);
        for (int32_t x = cell_past(crossings[i], bounds->origin.x, bounds->width); x < end; x++) {
            paint_cell(canvas, x, row);
            canvas->work++;
        }
    }
    canvas->work += outline->count;
}

static bool paint_outline(Canvas *canvas, const Corners *outline, Crossings *crossings,
                          Error *error)
{
    if (!ARRAY_RESERVE(crossings, outline->count))
        return error_memory(error);
    const Patch *bounds = &canvas->map->bounds;
    double top = INFINITY, bottom = -INFINITY;
    for (uint32_t i = 0; i < outline->count; i++) {
        top = lesser(top, outline->items[i].y);
        bottom = greater(bottom, outline->items[i].y);
    }
    canvas->work += outline->count;
    int32_t row = cell_past(top, bounds->origin.y, bounds->height);
    int32_t end = cell_past(bottom, bounds->origin.y, bounds->height);
    for (; row < end && canvas->work <= TILED_MAX_PAINTING; row++)
        paint_row(canvas, outline, row, crossings->items);
    return canvas->work <= TILED_MAX_PAINTING ||
           error_set(error, ERROR_INPUT,
                     "the objects that are walls cover over the limit of %d cells together",
                     TILED_MAX_PAINTING);
}

static bool paint_objects(Canvas *canvas, const TiledLayer *layer, Error *error)
{
    Corners outline = {0};
    Crossings crossings = {0};
    bool fine = true;
    JSON_EACH (object, json_get(layer->json, "objects")) {
        fine = fine && tiled_outline(canvas->map, layer, object, &outline, error) &&
               paint_outline(canvas, &outline, &crossings, error);
    }
    free(outline.items);
    free(crossings.items);
    return fine;
}

// ---- Rules ----

enum { LISTED_BYTES = 330 }; // of each list of names, so that both fit in an error

typedef enum { RULE_LAYER, RULE_PROPERTY, RULE_SHAPES } RuleKind;

typedef struct {
    RuleKind kind;
    bool (*matches)(const char *name, const char *word);
    const char *word, *other_word; // the second may be NULL
} Rule;

// The distinct names of the layers or of the properties, for an error.
typedef struct {
    Table seen;
    Buffer list;
} Names;

// One map's search for its walls.
typedef struct {
    Canvas canvas;
    Rule rule;
    const char *matched; // the name that first painted something under this rule
    bool exists;         // a rule took a layer or a tile, whether or not that painted anything
    Names layers, properties;
    Suggestion suggestion;
} WallSearch;

static bool is_exactly(const char *name, const char *word)
{
    return strcmp(name, word) == 0;
}

static bool is_in_any_case(const char *name, const char *word)
{
    return strlen(name) == strlen(word) && tiled_begins_with(name, word);
}

static bool holds(const char *name, const char *word)
{
    while (*name && !tiled_begins_with(name, word))
        name++;
    return *name != '\0';
}

static const Rule default_rules[] = {
    {RULE_LAYER, is_in_any_case, "collision", "collisions"},
    {RULE_PROPERTY, holds, "collide", "solid"},
    {RULE_SHAPES},
    {RULE_LAYER, is_in_any_case, "wall", "walls"},
};

// Whether the rule asks for this name, which is also noted in case no rule finds anything.
static bool offer(WallSearch *search, Names *names, const char *name)
{
    if (*name && names->list.length <= LISTED_BYTES && !table_find(&names->seen, text_id(name))) {
        names->list.failed |= !table_set(&names->seen, text_id(name), 1);
        buffer_printf(&names->list, "%s'%s'", names->list.length > 0 ? ", " : "", name);
        if (names->list.length > LISTED_BYTES)
            buffer_text(&names->list, ", ...");
    }
    const Rule *rule = &search->rule;
    if (!is_in_any_case(name, search->suggestion.wanted))
        suggestion_offer(&search->suggestion, name);
    return rule->matches(name, rule->word) ||
           (rule->other_word && rule->matches(name, rule->other_word));
}

// The name of a true property that the rule asks for, or NULL. Before Tiled 1.2 the JSON had
// properties as the members of an object.
static const char *find_property(WallSearch *search, const JsonValue *properties)
{
    JSON_EACH (property, properties) {
        bool is_member = json_kind(property) != JSON_OBJECT;
        const char *name = is_member ? property->string : json_get_text(property, "name");
        if (name && offer(search, &search->properties, name) &&
            tiled_truth(is_member ? property : json_get(property, "value")))
            return name;
    }
    return NULL;
}

// The name by which the rule takes this layer, or NULL.
static const char *match_layer(WallSearch *search, const TiledLayer *layer)
{
    if (search->rule.kind == RULE_PROPERTY)
        return find_property(search, json_get(layer->json, "properties"));
    return offer(search, &search->layers, layer->name) ? layer->name : NULL;
}

static bool paint_layers(WallSearch *search, Error *error)
{
    const TiledMap *map = search->canvas.map;
    const char *name = NULL;
    uint32_t taken_until = 0; // a group takes its members with it
    for (uint32_t i = 0; i < map->layers.count; i++) {
        const TiledLayer *layer = map->layers.items[i];
        if (i >= taken_until) {
            name = match_layer(search, layer);
            if (!name)
                continue;
            taken_until = layer->members_end;
            search->exists = true;
        }
        paint_tile_layer(&search->canvas, layer, NULL);
        if (!paint_objects(&search->canvas, layer, error))
            return false;
        if (!search->matched && search->canvas.painted > 0)
            search->matched = name;
    }
    return true;
}

// The property by which the rule takes this tile, "" for its shapes, or NULL.
static const char *match_tile(WallSearch *search, const JsonValue *tile, bool only_properties)
{
    if (search->rule.kind == RULE_PROPERTY)
        return find_property(search, only_properties ? tile : json_get(tile, "properties"));
    return json_first(json_get(json_get(tile, "objectgroup"), "objects")) ? "" : NULL;
}

// Adds the global ids of the tiles in `list` that the rule takes. Before Tiled 1.2 the JSON had
// tiles as members, keyed by id, and their properties apart from them in "tileproperties".
static bool choose_tiles(WallSearch *search, const Tileset *tileset, const char *list,
                         Table *chosen, Error *error)
{
    JSON_EACH (tile, json_get(tileset->json, list)) {
        const char *name = match_tile(search, tile, strcmp(list, "tileproperties") == 0);
        if (!name)
            continue;
        bool is_keyed = json_kind(json_parent(tile)) == JSON_OBJECT;
        uint32_t id = is_keyed ? (uint32_t)strtoul(tile->string, NULL, 10) : 0;
        if (!is_keyed && !tiled_tile_id(json_get(tile, "id"), &id, error))
            return false;
        id += tileset->first_id;
        // A tileset that has shrunk may still describe tiles whose ids are now the next one's.
        if (id == 0 || tiled_tileset_of(search->canvas.map, id) != tileset)
            continue;
        if (!table_set(chosen, id, 1))
            return error_memory(error);
        search->exists = true;
        if (!search->matched)
            search->matched = name;
    }
    return true;
}

static const char *listed(const Names *names)
{
    return names->list.length > 0 ? names->list.bytes : "(none)";
}

// Fails if a tile of the block comes from a tileset whose file could not be read.
static bool check_tilesets(WallSearch *search, const TileBlock *block, Error *error)
{
    const TiledMap *map = search->canvas.map;
    for (int32_t i = 0; i < block->width * block->height; i++) {
        const Tileset *tileset = block->tiles[i] ? tiled_tileset_of(map, block->tiles[i]) : NULL;
        if (tileset && tileset->fault) {
            return error_set(error, ERROR_INPUT,
                             "finding the walls needs a tileset, unless `walls` or --walls names "
                             "a layer%s\n%s\n  layers: %s",
                             suggestion_text(&search->suggestion), tileset->fault,
                             listed(&search->layers));
        }
    }
    return true;
}

static bool paint_tiles(WallSearch *search, Error *error)
{
    const TiledMap *map = search->canvas.map;
    Table chosen = {0};
    bool fine = true;
    for (uint32_t i = 0; i < map->tilesets.count && fine; i++) {
        fine = choose_tiles(search, &map->tilesets.items[i], "tiles", &chosen, error) &&
               choose_tiles(search, &map->tilesets.items[i], "tileproperties", &chosen, error);
    }
    for (uint32_t i = 0; i < map->layers.count && fine; i++) {
        const TiledLayer *layer = map->layers.items[i];
        for (uint32_t k = 0; k < layer->block_count && fine; k++)
            fine = check_tilesets(search, &layer->blocks[k], error);
        paint_tile_layer(&search->canvas, layer, &chosen);
    }
    table_free(&chosen);
    return fine;
}

// Stops at the first rule that paints anything, which `search->rule` then is.
static bool try_rules(WallSearch *search, const Rule *rules, size_t count, Error *error)
{
    for (size_t i = 0; i < count && search->canvas.painted == 0; i++) {
        search->rule = rules[i];
        search->matched = NULL;
        if ((rules[i].kind != RULE_SHAPES && !paint_layers(search, error)) ||
            (rules[i].kind != RULE_LAYER && !paint_tiles(search, error)))
            return false;
    }
    return true;
}

// An author's word is a layer's name before it is a property's, and a name before it is "shapes".
// "layer:" or "property:" in front of it leaves no doubt.
static size_t read_rule(const char *word, Rule *rules)
{
    static const char *const prefixes[] = {[RULE_LAYER] = "layer:", [RULE_PROPERTY] = "property:"};
    size_t count = 0;
    for (RuleKind kind = RULE_LAYER; kind <= RULE_PROPERTY; kind++) {
        bool is_prefixed = tiled_begins_with(word, prefixes[kind]);
        const char *name = is_prefixed ? word + strlen(prefixes[kind]) : word;
        rules[count++] = (Rule){kind, is_exactly, name};
        rules[count++] = (Rule){kind, is_in_any_case, name};
    }
    if (is_in_any_case(word, "shapes"))
        rules[count++] = (Rule){RULE_SHAPES};
    return count;
}

static bool fail_listing_names(WallSearch *search, const char *word, Error *error)
{
    if (search->layers.list.failed || search->properties.list.failed)
        return error_memory(error);
    if (word) {
        error_set(error, ERROR_INPUT, "'%s' marks no layer and no tile%s", word,
                  suggestion_text(&search->suggestion));
    } else {
        error_set(error, ERROR_INPUT, "nothing marks the walls");
    }
    return error_set(error, ERROR_INPUT,
                     "%s\nWith `walls` in the scenario, or --walls, name a layer, a property, "
                     "'shapes' or 'none'.\n  layers: %s\n  properties: %s",
                     error->message, listed(&search->layers), listed(&search->properties));
}

static void describe(const WallSearch *search, Buffer *out)
{
    if (search->canvas.painted == 0)
        buffer_text(out, "none");
    else if (search->rule.kind == RULE_LAYER)
        buffer_printf(out, "the layer '%s'", search->matched);
    else if (search->rule.kind == RULE_PROPERTY)
        buffer_printf(out, "tiles and layers whose property '%s' is true", search->matched);
    else
        buffer_text(out, "tiles with collision shapes");
}

static bool find_walls(WallSearch *search, const char *word, Buffer *description, Error *error)
{
    Rule asked[5];
    bool is_none = word && is_in_any_case(word, "none");
    if (!is_none && !(word ? try_rules(search, asked, read_rule(word, asked), error)
                           : try_rules(search, default_rules, COUNT_OF(default_rules), error)))
        return false;
    // The author may well name a layer in which nothing is drawn yet.
    bool is_known = is_none || (word && search->exists);
    if (search->canvas.painted == 0 && !is_known)
        return fail_listing_names(search, word, error);
    describe(search, description);
    return !description->failed || error_memory(error);
}

bool tiled_walls(TiledMap *map, const char *rule, Arena *arena, Map *result, Error *error)
{
    size_t cells = (size_t)map->bounds.width * (size_t)map->bounds.height;
    uint8_t *walkable = ARENA_NEW(arena, uint8_t, cells);
    if (!walkable)
        return error_memory(error);
    memset(walkable, true, cells);
    result->cells = map->bounds;
    result->cells.kinds = walkable;

    WallSearch search = {.canvas = {map, walkable}, .suggestion = {.wanted = rule ? rule : ""}};
    Buffer description = {0};
    bool fine = find_walls(&search, rule, &description, error);
    result->walls = arena_text(arena, buffer_string(&description), description.length);
    buffer_free(&description);
    table_free(&search.layers.seen);
    buffer_free(&search.layers.list);
    table_free(&search.properties.seen);
    buffer_free(&search.properties.list);
    return fine && (result->walls || error_memory(error));
}
