// Picks the walls and the terrain from a level.
//
// The grid begins as floor. A rule picks layers by name; layers, tiles and objects by a property;
// objects by name or class; or the tiles that have collision shapes. What it picks is painted. An
// author's word could be any of these, so each meaning is tried until one paints something. With no
// word for the walls, the format's usual rules are tried in the same way. Terrain is painted over
// the walls. Last, rules that are looser than the usual ones are run as a trial, and whatever they
// would turn from floor to wall is reported.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/suggest.h"
#include "base/text.h"
#include "base/utf8.h"
#include "maps/layers/canvas.h"
#include "maps/layers/names.h"
#include "json/write.h"

enum {
    LISTED_BYTES = 220,  // of each list of names, so that all fit in an error
    TILES_PER_WORK = 16, // to pass over a tile costs far less than to paint one
};

typedef enum { RULE_LAYER, RULE_PROPERTY, RULE_OBJECT, RULE_SHAPES, RULE_KINDS } RuleKind;

static const char *const prefixes[RULE_KINDS] = {"layer:", "property:", "object:", "shapes"};

typedef struct {
    RuleKind kind;
    bool (*test)(const char *name); // a usual rule has this, and an author's has a word
    const char *word;
    bool in_any_case;
} Rule;

// What a rule makes of a layer, a tile or an object.
typedef struct {
    const char *name; // by which it is picked, or NULL
    bool settles;     // to paint it ends the search for the usual walls
    bool is_credited; // it has painted something
} Pick;

// Distinct names, for a message.
typedef struct {
    Table seen;
    Buffer list;
} Names;

typedef struct {
    const Level *level;
    Canvas canvas;
    Rule rule;
    Pick *picked_layers, *picked_tiles; // for each layer, and each type of tile
    bool exists;               // the rule picked something, whether or not that painted anything
    bool is_settled;           // it painted something that settles
    const char *first;         // the name by which it first painted
    Names *painters;           // gathers each rule that painted, as an author would write it
    Names offered[RULE_KINDS]; // every name that was looked at
    Suggestion suggestion;
} Search;

// ---- Names ----

static bool is_new(Names *names, const char *name)
{
    if (names->list.length > LISTED_BYTES || table_find(&names->seen, text_id(name)))
        return false;
    names->list.failed |= !table_set(&names->seen, text_id(name), 1);
    buffer_text(&names->list, names->list.length > 0 ? ", " : "");
    return true;
}

static const char *listed(const Names *names)
{
    return names->list.length > 0 ? names->list.bytes : "(none)";
}

static void names_free(Names *names)
{
    table_free(&names->seen);
    buffer_free(&names->list);
}

// Notes a name in case no rule finds anything. False for one that no rule can pick.
static bool offer(Search *search, const char *name)
{
    size_t length = strnlen(name, LEVEL_MAX_NAME + 1);
    search->canvas.work++;
    if (length == 0 || length > LEVEL_MAX_NAME)
        return false;
    Names *names = &search->offered[search->rule.kind];
    if (is_new(names, name)) {
        buffer_printf(&names->list, "'%s'", name);
        buffer_text(&names->list, names->list.length > LISTED_BYTES ? ", ..." : "");
    }
    if (search->rule.word && !map_is_word(name, search->suggestion.wanted))
        suggestion_offer(&search->suggestion, name);
    return true;
}

// What follows `name` in an author's word, or NULL if it begins otherwise.
static const char *after(const Rule *rule, const char *word, const char *name)
{
    size_t length = strlen(name);
    bool begins = rule->in_any_case ? map_begins_with(word, name) : !strncmp(word, name, length);
    return begins ? word + length : NULL;
}

static bool is_spelled(const Rule *rule, const char *word, const char *name)
{
    return map_is_word(word, name) && after(rule, word, name);
}

static bool picks_name(Search *search, const char *name)
{
    const Rule *rule = &search->rule;
    return offer(search, name) &&
           (rule->test ? rule->test(name) : is_spelled(rule, rule->word, name));
}

// ---- What a rule picks ----

static bool is_true(const char *value)
{
    return map_is_word(value, "true") || strcmp(value, "1") == 0 || strcmp(value, "1.0") == 0;
}

// What follows the property's name in the rule: "" or "=VALUE". NULL if it is about another.
static const char *asks_for(const Rule *rule, const Property *property)
{
    if (rule->test)
        return rule->test(property->name) ? "" : NULL;
    const char *member = property->holder ? after(rule, rule->word, property->holder) : NULL;
    const char *rest =
        after(rule, member && *member == '.' ? member + 1 : rule->word, property->name);
    return rest && (*rest == '\0' || *rest == '=') ? rest : NULL;
}

static const Property *pick_property(Search *search, const Property *list)
{
    const Property *picked = NULL;
    for (const Property *property = list; property; property = property->next) {
        const char *rest = offer(search, property->name) ? asks_for(&search->rule, property) : NULL;
        if (rest && (*rest ? is_spelled(&search->rule, rest + 1, property->value)
                           : is_true(property->value)))
            picked = property; // the list runs backward, so this ends as the first written
    }
    return picked;
}

static Pick pick_by_property(Search *search, const Property *list)
{
    const Property *property = pick_property(search, list);
    return property ? (Pick){property->name, !property->holder && !property->is_default}
                    : (Pick){0};
}

static Pick pick_layer(Search *search, const Layer *layer)
{
    if (search->rule.kind == RULE_PROPERTY)
        return pick_by_property(search, layer->properties);
    bool is_picked = search->rule.kind == RULE_LAYER && picks_name(search, layer->name) &&
                     !(layer->is_scenery && search->rule.test);
    return (Pick){is_picked ? layer->name : NULL, true};
}

static Pick pick_tile(Search *search, const TileType *type)
{
    if (search->rule.kind == RULE_PROPERTY)
        return pick_by_property(search, type->properties);
    return (Pick){search->rule.kind == RULE_SHAPES && type->has_shapes ? "" : NULL, true};
}

static const char *pick_object(Search *search, const LayerObject *object)
{
    if (search->rule.kind == RULE_PROPERTY)
        return pick_by_property(search, object->properties).name;
    if (search->rule.kind != RULE_OBJECT)
        return NULL;
    return picks_name(search, object->class_name) ? object->class_name
           : picks_name(search, object->name)     ? object->name
                                                  : NULL;
}

// An object that says that it is not what its layer is, is left out of it.
static bool opts_out(Search *search, const LayerObject *object)
{
    bool says_no = false;
    for (const Property *own = object->properties; own; own = own->next, search->canvas.work++) {
        bool bears = (search->rule.kind == RULE_PROPERTY && asks_for(&search->rule, own)) ||
                     (search->canvas.kind == TERRAIN_WALL && name_says_solid(own->name));
        if (bears && is_true(own->value))
            return false;
        says_no |= bears && !own->is_default && map_is_word(own->value, "false");
    }
    return says_no;
}

// ---- Painting it ----

// Notes that something was painted since the count was `before`, if it was.
static void credit(Search *search, size_t before, RuleKind kind, Pick pick)
{
    if (search->canvas.painted == before)
        return;
    search->is_settled |= pick.settles;
    if (!search->first)
        search->first = pick.name;
    if (!search->painters)
        return;
    char rule[LEVEL_MAX_NAME + 16];
    snprintf(rule, sizeof rule, "%s%.*s", prefixes[kind], LEVEL_MAX_NAME, pick.name);
    if (is_new(search->painters, rule)) {
        Buffer quoted = {0};
        json_text(&quoted, rule);
        buffer_text(&search->painters->list, buffer_string(&quoted));
        search->painters->list.failed |= quoted.failed;
        buffer_free(&quoted);
    }
}

static bool fail_for_tileset(Search *search, const char *fault, Error *error)
{
    return error_set(error, ERROR_INPUT,
                     "finding %s needs a tileset, unless %s names a layer%s\n%s\n  layers: %s",
                     search->canvas.kind == TERRAIN_WALL ? "the walls" : "terrain",
                     search->canvas.kind == TERRAIN_WALL ? "`walls` or --walls" : "its `mark`",
                     suggestion_text(&search->suggestion), fault,
                     listed(&search->offered[RULE_LAYER]));
}

// Paints all the block's tiles if the whole layer is picked, and otherwise those that are.
static bool paint_block(Search *search, const Layer *layer, const TileBlock *block, Pick whole,
                        Error *error)
{
    Canvas *canvas = &search->canvas;
    bool by_shapes = search->rule.kind == RULE_SHAPES;
    size_t at_first = canvas->painted;
    canvas->work += 1 + (size_t)block->width * (size_t)block->height / TILES_PER_WORK;
    for (int32_t i = 0; i < block->width * block->height; i++) {
        if (block->tiles[i] == 0)
            continue;
        const TileType *type = &search->level->tile_types.items[block->tiles[i]];
        if (type->fault && search->rule.kind != RULE_LAYER && !canvas->is_trial)
            return fail_for_tileset(search, type->fault, error);
        Pick *own = &search->picked_tiles[block->tiles[i]];
        if (!whole.name && !own->name)
            continue;
        size_t before = canvas->painted;
        Cell at = {block->at.x + i % block->width, block->at.y + i / block->width};
        if (!canvas_paint_tile(canvas, layer, at, by_shapes ? type->shapes : type->body, error))
            return false;
        if (!whole.name && !own->is_credited && canvas->painted > before) {
            credit(search, before, search->rule.kind, *own);
            own->is_credited = true;
        }
    }
    if (whole.name)
        credit(search, at_first, search->rule.kind, whole);
    return canvas_check_work(canvas, error);
}

static bool paint_object(Search *search, const Layer *layer, const LayerObject *object, Pick whole,
                         Error *error)
{
    RuleKind kind = search->rule.kind;
    Pick pick = {pick_object(search, object)};
    if (whole.name && !opts_out(search, object))
        pick = (Pick){whole.name, whole.settles && object->outline && !object->outline->is_line};
    // No rule takes an object for its tile's sake, so the trial names one that would take it.
    if (!pick.name && search->rule.test && search->canvas.is_trial &&
        pick_tile(search, &object->tile).name && !opts_out(search, object)) {
        pick.name = *object->class_name ? object->class_name : object->name;
        kind = *pick.name ? RULE_OBJECT : RULE_LAYER;
        pick.name = *pick.name ? pick.name : layer->name;
    }
    if (!pick.name)
        return true;
    search->exists = true;
    if (object->fault && !search->canvas.is_trial)
        return error_set(error, ERROR_INPUT, "%s", object->fault);
    size_t before = search->canvas.painted;
    if (!canvas_paint_outlines(&search->canvas, object->outline, (Vec2){0, 0}, error))
        return false;
    credit(search, before, kind, pick);
    return true;
}

static bool paint_layer(Search *search, const Layer *layer, Pick whole, bool by_tile, Error *error)
{
    search->exists |= whole.name != NULL;
    if (whole.name && layer->fault && !search->canvas.is_trial)
        return error_set(error, ERROR_INPUT, "%s", layer->fault);
    for (uint32_t i = 0; i < layer->block_count && (whole.name || by_tile); i++) {
        if (!paint_block(search, layer, &layer->blocks[i], whole, error))
            return false;
    }
    search->canvas.work += 1 + layer->object_count;
    for (uint32_t i = 0; i < layer->object_count; i++) {
        if (!paint_object(search, layer, &layer->objects[i], whole, error))
            return false;
    }
    return canvas_check_work(&search->canvas, error);
}

// A group takes its members with it.
static void pick_layers(Search *search)
{
    const Level *level = search->level;
    for (uint32_t i = 0; i < level->layers.count;) {
        const Layer *layer = &level->layers.items[i];
        Pick pick = pick_layer(search, layer);
        for (uint32_t end = i + 1 + (pick.name ? layer->member_count : 0); i < end; i++)
            search->picked_layers[i] = pick;
    }
}

static bool paint_rule(Search *search, Rule rule, Error *error)
{
    const Level *level = search->level;
    search->rule = rule;
    search->first = NULL;
    search->canvas.work += level->tile_types.count;
    pick_layers(search);
    bool by_tile = false;
    for (uint32_t i = 0; i < level->tile_types.count; i++) {
        const TileType *type = &level->tile_types.items[i];
        search->picked_tiles[i] = pick_tile(search, type);
        search->exists |= search->picked_tiles[i].name != NULL;
        by_tile |= search->picked_tiles[i].name ||
                   (type->fault && (rule.kind == RULE_PROPERTY || rule.kind == RULE_SHAPES));
    }
    for (uint32_t i = 0; i < level->layers.count; i++) {
        if (!paint_layer(search, &level->layers.items[i], search->picked_layers[i], by_tile, error))
            return false;
    }
    return true;
}

// An author's word is a layer's name before it is a property's, a name as it is spelled before one
// in another case, and any name before it is "shapes". A prefix leaves no doubt.
static bool paint_word(Search *search, const char *word, Error *error)
{
    RuleKind named = RULE_LAYER;
    while (named < RULE_SHAPES && !map_begins_with(word, prefixes[named]))
        named++;
    const char *name = named < RULE_SHAPES ? word + strlen(prefixes[named]) : word;
    search->suggestion = (Suggestion){.wanted = name};
    search->exists = false;
    search->first = NULL;
    for (RuleKind kind = RULE_LAYER; kind < RULE_SHAPES; kind++) {
        if (named < RULE_SHAPES ? kind != named : kind == RULE_OBJECT)
            continue;
        for (int in_any_case = 0; in_any_case <= 1 && !search->first; in_any_case++) {
            if (!paint_rule(search, (Rule){kind, NULL, name, in_any_case}, error))
                return false;
        }
    }
    return search->first || !map_is_word(word, prefixes[RULE_SHAPES]) ||
           paint_rule(search, (Rule){RULE_SHAPES}, error);
}

// ---- Walls ----

static void describe(const Search *search, Buffer *out)
{
    if (!search->first)
        return;
    const Rule *rule = &search->rule;
    buffer_text(out, out->length > 0 ? ", and " : "");
    if (rule->kind == RULE_LAYER)
        buffer_printf(out, "the layer '%s'", search->first);
    else if (rule->kind == RULE_OBJECT)
        buffer_printf(out, "the objects called '%s'", search->first);
    else if (rule->kind == RULE_SHAPES)
        buffer_text(out, "tiles with collision shapes");
    else if (rule->word && strchr(rule->word, '='))
        buffer_printf(out, "whatever has the property '%s'", rule->word);
    else
        buffer_printf(out, "tiles and layers whose property '%s' is true", search->first);
}

static bool is_nothing(const char *name)
{
    (void)name;
    return false;
}

static bool fail_listing_names(Search *search, const char *word, Error *error)
{
    for (RuleKind kind = RULE_LAYER; kind < RULE_SHAPES; kind++) {
        search->canvas.is_trial = true;
        if (!paint_rule(search, (Rule){kind, is_nothing}, error))
            return false;
        if (search->offered[kind].list.failed)
            return error_memory(error);
    }
    if (word) {
        error_set(error, ERROR_INPUT, "'%s' marks no %s%s", word,
                  map_begins_with(word, prefixes[RULE_OBJECT]) ? "object" : "layer and no tile",
                  suggestion_text(&search->suggestion));
    } else {
        error_set(error, ERROR_INPUT, "nothing marks the walls");
    }
    return error_append(error,
                        "\nWith `walls` in the scenario, or --walls, name a layer, a property, "
                        "'object:NAME', 'shapes' or 'none'.\n  layers: %s\n  properties: %s\n"
                        "  objects: %s",
                        listed(&search->offered[RULE_LAYER]),
                        listed(&search->offered[RULE_PROPERTY]),
                        listed(&search->offered[RULE_OBJECT]));
}

static bool paint_given_walls(Search *search, MapMarks walls, Buffer *description, Error *error)
{
    for (uint32_t i = 0; i < walls.count; i++) {
        if (map_is_word(walls.items[i], "none"))
            continue;
        if (!paint_word(search, walls.items[i], error))
            return false;
        // The author may well name a layer in which nothing is drawn yet.
        if (!search->exists)
            return fail_listing_names(search, walls.items[i], error);
        describe(search, description);
    }
    return true;
}

static bool is_anything(const char *name)
{
    (void)name;
    return true;
}

// Fences, single objects and what classes give are mostly drawn besides a level's main walls, so a
// rule that finds nothing else does not end the search. `*found` is whether the walls are known.
static bool paint_usual_walls(Search *search, Buffer *description, bool *found, Error *error)
{
    static const Rule rules[] = {{RULE_LAYER, name_is_collision},
                                 {RULE_PROPERTY, name_says_solid},
                                 {RULE_SHAPES, is_anything},
                                 {RULE_LAYER, name_is_wall},
                                 {RULE_LAYER, is_anything}};
    const Level *level = search->level;
    bool by_tiles = level->usual == WALLS_IN_NAMED_LAYER_OR_TILES;
    bool has_one = level->usual == WALLS_IN_NAMED_OR_ONLY_LAYER && level->layers.count == 1;
    search->exists = search->is_settled = false;
    for (size_t i = 0; i < COUNT_OF(rules) - !has_one && !search->is_settled; i++) {
        if (rules[i].kind != RULE_LAYER && !by_tiles)
            continue;
        if (!paint_rule(search, rules[i], error))
            return false;
        describe(search, description);
    }
    *found = description->length > 0 || (search->exists && !by_tiles);
    return !description->failed || error_memory(error);
}

// `used` are the usual rules that painted the walls.
static bool warn_of_look_alikes(Search *search, const Names *used, Error *error)
{
    Names missed = {0};
    search->painters = &missed;
    search->canvas.kind = TERRAIN_WALL;
    search->canvas.is_trial = true;
    search->canvas.work = 0;
    bool fine = true;
    for (RuleKind kind = RULE_LAYER; kind < RULE_KINDS && fine; kind++)
        fine = paint_rule(search, (Rule){kind, name_suggests_walls}, error);
    fine = fine || error->kind == ERROR_INPUT; // too much work for a trial is no fault of the map
    if (fine && (missed.list.failed || used->list.failed))
        fine = error_memory(error);
    if (fine && missed.list.length > 0) {
        fine = map_warn(search->level->reading, error,
                        "what looks like walls is left as floor: %s; to take it in, give "
                        "\"walls\": [%s%s%s], or each with --walls; to leave it out, give [%s]",
                        missed.list.bytes, buffer_string(&used->list),
                        used->list.length > 0 ? ", " : "", missed.list.bytes,
                        used->list.length > 0 ? used->list.bytes : "\"none\"");
    }
    search->painters = NULL;
    names_free(&missed);
    return fine;
}

// ---- Terrain ----

// Such a mark may be there for rows of text, or for a picture.
static bool suits_other_formats(const char *mark)
{
    return *mark == '\0' || *mark == '#' || mark[utf8_size(mark, strlen(mark))] == '\0';
}

// Sets `*found` if any of its marks picks something. A trial only finds that out.
static bool paint_kind(Search *search, uint8_t kind, bool *found, Error *error)
{
    MapReading *reading = search->level->reading;
    const MapKind *marked = &reading->options->kinds[kind];
    search->canvas.kind = kind;
    for (uint32_t i = 0; i < marked->marks.count; i++) {
        const char *mark = marked->marks.items[i];
        bool is_optional = suits_other_formats(mark);
        if (!paint_word(search, mark, error) && (!is_optional || error->kind != ERROR_INPUT ||
                                                 !canvas_check_work(&search->canvas, error)))
            return false;
        *found |= search->exists;
        if (!search->exists && !is_optional && !search->canvas.is_trial &&
            !map_warn(reading, error, "'%s', the mark of '%s', picks nothing%s", mark, marked->name,
                      suggestion_text(&search->suggestion)))
            return false;
    }
    return true;
}

static bool paint_level(Search *search, Names *used, Buffer *description, Error *error)
{
    const MapOptions *options = search->level->reading->options;
    bool is_marked = false, found = true;
    search->canvas.is_trial = true;
    if (options->kind_count > TERRAIN_WALL && !paint_kind(search, TERRAIN_WALL, &is_marked, error))
        return false;
    search->canvas.is_trial = false;
    search->suggestion = (Suggestion){.wanted = ""};
    bool is_usual = options->walls.count == 0 && !is_marked;
    search->painters = used;
    if (is_usual ? !paint_usual_walls(search, description, &found, error)
                 : !paint_given_walls(search, options->walls, description, error))
        return false;
    search->painters = NULL;
    if (description->length == 0)
        buffer_text(description, is_marked ? "as given" : "none");
    for (uint32_t nth = 0; nth < options->kind_count; nth++) {
        if (!paint_kind(search, map_nth_marked(options, nth), &found, error))
            return false;
    }
    if (!found)
        return fail_listing_names(search, NULL, error);
    return !is_usual || warn_of_look_alikes(search, used, error);
}

int level_rank_layer(const MapOptions *options, const char *name)
{
    const char *prefix = prefixes[RULE_LAYER];
    for (uint32_t i = 0; i < options->walls.count; i++) {
        const char *word = options->walls.items[i];
        if (map_is_word(map_begins_with(word, prefix) ? word + strlen(prefix) : word, name))
            return LEVEL_RANK_GIVEN;
    }
    return name_is_collision(name) ? 2 : name_is_wall(name);
}

bool level_finish(Level *level, Error *error)
{
    MapReading *reading = level->reading;
    Map *map = reading->map;
    const Patch *bounds = &level->bounds;
    uint8_t *kinds = map_make_cells(reading, bounds->origin, bounds->width, bounds->height, error);
    if (!kinds)
        return error_prefix(error, "%s", reading->path);
    Search search = {.level = level, .canvas = {*bounds, kinds, TERRAIN_WALL}};
    search.picked_tiles = ARENA_NEW(&reading->scratch, Pick, level->tile_types.count);
    search.picked_layers = ARENA_NEW(&reading->scratch, Pick, level->layers.count);
    Names used = {0};
    Buffer description = {0};
    bool fine = ((search.picked_tiles && search.picked_layers) || error_memory(error)) &&
                (paint_level(&search, &used, &description, error) ||
                 error_prefix(error, "%s", reading->path));
    map->walls = arena_text(reading->arena, buffer_string(&description), description.length);
    map->object_count = level->places.count;
    map->objects =
        arena_copy(reading->arena, level->places.items, map->object_count, sizeof(MapObject));
    fine = fine && ((map->walls && map->objects && !description.failed) || error_memory(error));
    buffer_free(&description);
    names_free(&used);
    for (RuleKind kind = RULE_LAYER; kind < RULE_KINDS; kind++)
        names_free(&search.offered[kind]);
    free(search.canvas.crossings.items);
    return fine;
}
