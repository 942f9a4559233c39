// The rules that say which parts of a Tiled map are walls.
#include <stdlib.h>
#include <string.h>

#include "base/suggest.h"
#include "base/text.h"
#include "maps/tiled/paint.h"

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
} Search;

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
static bool offer(Search *search, Names *names, const char *name)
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
static const char *find_property(Search *search, const JsonValue *properties)
{
    JSON_EACH (property, properties) {
        bool is_member = property->kind != JSON_OBJECT;
        const char *name = is_member ? property->key : json_get_text(property, "name");
        if (name && offer(search, &search->properties, name) &&
            tiled_truth(is_member ? property : json_get(property, "value")))
            return name;
    }
    return NULL;
}

// The name by which the rule takes this layer, or NULL.
static const char *match_layer(Search *search, const TiledLayer *layer)
{
    if (search->rule.kind == RULE_PROPERTY)
        return find_property(search, json_get(layer->json, "properties"));
    return offer(search, &search->layers, layer->name) ? layer->name : NULL;
}

static bool paint_layers(Search *search, Error *error)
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
        tiled_paint_tiles(&search->canvas, layer, NULL);
        if (!tiled_paint_objects(&search->canvas, layer, error))
            return false;
        if (!search->matched && search->canvas.painted > 0)
            search->matched = name;
    }
    return true;
}

// The property by which the rule takes this tile, "" for its shapes, or NULL.
static const char *match_tile(Search *search, const JsonValue *tile, bool only_properties)
{
    if (search->rule.kind == RULE_PROPERTY)
        return find_property(search, only_properties ? tile : json_get(tile, "properties"));
    return json_first(json_get(json_get(tile, "objectgroup"), "objects")) ? "" : NULL;
}

// Adds the global ids of the tiles in `list` that the rule takes. Before Tiled 1.2 the JSON had
// tiles as members, keyed by id, and their properties apart from them in "tileproperties".
static bool choose_tiles(Search *search, const Tileset *tileset, const char *list, Table *chosen,
                         Error *error)
{
    JSON_EACH (tile, json_get(tileset->json, list)) {
        const char *name = match_tile(search, tile, strcmp(list, "tileproperties") == 0);
        if (!name)
            continue;
        bool is_keyed = tile->parent->kind == JSON_OBJECT;
        uint32_t id = is_keyed ? (uint32_t)strtoul(tile->key, NULL, 10) : 0;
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
static bool check_tilesets(Search *search, const TileBlock *block, Error *error)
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

static bool paint_tiles(Search *search, Error *error)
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
        tiled_paint_tiles(&search->canvas, layer, &chosen);
    }
    table_free(&chosen);
    return fine;
}

// Stops at the first rule that paints anything, which `search->rule` then is.
static bool try_rules(Search *search, const Rule *rules, size_t count, Error *error)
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

static bool fail_listing_names(Search *search, const char *word, Error *error)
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

static void describe(const Search *search, Buffer *out)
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

static bool find_walls(Search *search, const char *word, Buffer *description, Error *error)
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
    result->cells.walkable = walkable;

    Search search = {.canvas = {map, walkable}, .suggestion = {.wanted = rule ? rule : ""}};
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
