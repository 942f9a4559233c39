// A tile has collision shapes if it has a polygon in any physics layer. Its properties are its
// custom data, and its terrain's name, which is true.
#include "maps/godot/tile_set.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/text.h"

// As Godot numbers them.
enum { SHAPE_SQUARE, SHAPE_ISOMETRIC, SHAPE_HALF_OFFSET, SHAPE_HEXAGON };
enum { LAYOUT_DIAMOND_RIGHT = 4, LAYOUT_DIAMOND_DOWN };
enum { DEFAULT_TILE_SIZE = 16, ALTERNATIVE_BITS = 0xFFF }; // the bits above flip the tile

typedef struct {
    Level *level;
    const TileSet *set;
    const GodotDocument *document;
    const GodotSection *section;
    Table entries;             // the section's, by key
    unsigned long terrain_set; // of the tile that is being read
} SetReader;

bool tile_set_type(Level *level, const TileSet *set, TileAddress tile, uint32_t *index,
                   Error *error)
{
    tile.alternative &= ALTERNATIVE_BITS;
    if (!level_tile_type(level, hash_bytes(&tile, sizeof tile, set->number) | 1, index, error))
        return false;
    level->tile_types.items[*index].fault = set->fault;
    return true;
}

// What follows `word`, or NULL if the text begins otherwise or is NULL.
static const char *after(const char *text, const char *word)
{
    return text && strncmp(text, word, strlen(word)) == 0 ? text + strlen(word) : NULL;
}

// The same, for a number and then `word`.
static const char *after_number(const char *text, uint16_t *number, const char *word)
{
    char *end = NULL;
    if (text && *text >= '0' && *text <= '9')
        *number = (uint16_t)strtoul(text, &end, 10);
    return after(end, word);
}

// "" if the tile set has no such key. NULL when memory runs out.
static const char *name_at(const SetReader *reader, const char *key)
{
    const uint32_t *index = table_find(&reader->entries, text_id(key));
    const GodotEntry *entry = index ? &reader->section->entries[*index] : NULL;
    bool is_usable = entry && strnlen(entry->value, LEVEL_MAX_NAME + 1) <= LEVEL_MAX_NAME;
    return godot_text(is_usable ? entry : NULL, &reader->level->reading->scratch);
}

// The key of what is said of a tile is such as "3:1/0/custom_data_2".
static bool read_tile_entry(SetReader *reader, uint16_t source, const GodotEntry *entry,
                            Error *error)
{
    TileAddress tile = {source};
    const char *what = after_number(entry->key, &tile.x, ":");
    what = after_number(after_number(what, &tile.y, "/"), &tile.alternative, "/");
    Level *level = reader->level;
    uint32_t index;
    if (!what)
        return true;
    if (!tile_set_type(level, reader->set, tile, &index, error))
        return false;
    TileType *type = &level->tile_types.items[index];
    char key[80];
    uint16_t number;
    if (after(what, "physics_layer_") && strstr(what, "/points")) {
        type->has_shapes |= !strstr(entry->value, "()");
    } else if (strcmp(what, "terrain_set") == 0) {
        reader->terrain_set = strtoul(entry->value, NULL, 10);
    } else if (strcmp(what, "terrain") == 0) {
        snprintf(key, sizeof key, "terrain_set_%lu/terrain_%.8s/name", reader->terrain_set,
                 entry->value);
        return level_add_property(level, (Property){name_at(reader, key), "true"},
                                  &type->properties, error);
    } else if (after_number(after(what, "custom_data_"), &number, "")) {
        snprintf(key, sizeof key, "custom_data_layer_%u/name", number);
        Property property = {name_at(reader, key), godot_text(entry, &level->reading->scratch)};
        return level_add_property(level, property, &type->properties, error);
    }
    return true;
}

// Godot gives a source to one tile set only, so its lines are read once for each.
static bool read_sources(SetReader *reader, Error *error)
{
    const GodotSection *section = reader->section;
    for (uint32_t i = section->attribute_count; i < section->count; i++) {
        if (*section->entries[i].key &&
            !table_set(&reader->entries, text_id(section->entries[i].key), i))
            return error_memory(error);
    }
    for (uint32_t i = section->attribute_count; i < section->count; i++) {
        uint16_t number = 0;
        const GodotEntry *entry = &section->entries[i];
        const GodotSection *source = after_number(after(entry->key, "sources/"), &number, "")
                                         ? godot_resource(reader->document, entry)
                                         : NULL;
        for (uint32_t k = 0; source && k < source->count; k++) {
            if (!level_count_property(reader->level, error) ||
                !read_tile_entry(reader, number, &source->entries[k], error))
                return false;
        }
    }
    return true;
}

// A diamond's cell (0, 0) lies where a square's would, and its corner (0, 0) is at its top or left.
static bool read_grid(const GodotDocument *document, const GodotSection *section, TileSet *set,
                      Error *error)
{
    double shape = SHAPE_SQUARE, layout = 0, size[] = {DEFAULT_TILE_SIZE, DEFAULT_TILE_SIZE};
    if (!godot_numbers(document, godot_property(section, "tile_shape"), &shape, 1, error) ||
        !godot_numbers(document, godot_property(section, "tile_layout"), &layout, 1, error) ||
        !godot_numbers(document, godot_property(section, "tile_size"), size, 2, error))
        return false;
    if (size[0] < 1 || size[1] < 1)
        return godot_fail(document, section->line, error,
                          "a tile must be at least one pixel wide and high");
    double x = size[0] / 2, y = size[1] / 2;
    set->is_isometric = shape == SHAPE_ISOMETRIC;
    if (shape == SHAPE_SQUARE)
        set->to_pixels = (Transform){{size[0], 0}, {0, size[1]}};
    else if (set->is_isometric && layout == LAYOUT_DIAMOND_DOWN)
        set->to_pixels = (Transform){{x, y}, {-x, y}, {x, 0}};
    else if (set->is_isometric && layout == LAYOUT_DIAMOND_RIGHT)
        set->to_pixels = (Transform){{x, -y}, {x, y}, {0, y}};
    else
        return godot_fail(document, section->line, error,
                          "this Godot tile set is %s, so its cells are no square grid; draw the "
                          "walls with square tiles or in an isometric diamond layout, or export "
                          "them as CSV",
                          shape == SHAPE_HEXAGON ? "hexagonal"
                          : set->is_isometric    ? "staggered isometric"
                                                 : "of half-offset squares");
    return true;
}

static bool read_section(Level *level, const GodotDocument *document, const GodotSection *section,
                         TileSet *set, Error *error)
{
    SetReader reader = {level, set, document, section};
    bool fine = read_grid(document, section, set, error) && read_sources(&reader, error);
    table_free(&reader.entries);
    return fine;
}

// "res://" is the folder of project.godot, or with no project that of the scene.
static bool find_path(MapReading *reading, const char *name, Buffer *path, Error *error)
{
    const char *inside = after(name, "res://"), *project = NULL;
    if (inside && !map_find_project(reading, "project.godot", &project, error))
        return false;
    file_beside(project ? project : reading->path, inside ? inside : name, path);
    return !path->failed || error_memory(error);
}

// Returns its section "resource".
static const GodotSection *open_file(MapReading *reading, const GodotSection *link,
                                     GodotDocument *document, Error *error)
{
    Arena *arena = &reading->scratch;
    const char *name = godot_text(godot_attribute(link, "path"), arena);
    Buffer path = {0}, text = {0};
    bool fine = (name || error_memory(error)) && find_path(reading, name, &path, error) &&
                map_read_part(reading, buffer_string(&path), &text, error);
    const char *kept_path = arena_text(arena, buffer_string(&path), path.length);
    char *kept_text = arena_text(arena, buffer_string(&text), text.length);
    buffer_free(&path);
    buffer_free(&text);
    if (!fine || !((kept_path && kept_text) || error_memory(error)) ||
        !godot_parse(kept_path, kept_text, arena, document, error))
        return NULL;
    for (uint32_t i = 0; i < document->count; i++) {
        if (strcmp(document->sections[i].tag, "resource") == 0)
            return &document->sections[i];
    }
    godot_fail(document, 1, error, "this is not a Godot tile set");
    return NULL;
}

bool tile_set_read(Level *level, const GodotDocument *scene, const GodotSection *section,
                   TileSet *set, Error *error)
{
    set->to_pixels = (Transform){{DEFAULT_TILE_SIZE, 0}, {0, DEFAULT_TILE_SIZE}};
    if (!section)
        return true;
    if (strcmp(section->tag, "ext_resource") != 0)
        return read_section(level, scene, section, set, error);
    GodotDocument document = {0};
    const GodotSection *own = open_file(level->reading, section, &document, error);
    bool fine = own ? read_section(level, &document, own, set, error)
                    : level_keep_fault(level, &set->fault, error);
    table_free(&document.resources);
    return fine;
}
