// Scenes of Godot 4. Each TileMapLayer is a layer, and each Marker2D a place. The cells are those
// of the layer that is likeliest to hold the walls; the other nodes are brought onto its grid
// through their own and their parents' positions, turns and scales. Other scenes that this one has
// instances of are not opened.
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/trig.h"
#include "maps/godot/tile_set.h"

enum { GODOT_MAX_TILE_SETS = 256 };

// A layer's data is a version of two bytes, and then these, little-endian.
typedef struct {
    int16_t x, y;
    TileAddress tile;
} StoredCell;

enum { VERSION_SIZE = 2, NO_SOURCE = UINT16_MAX };

typedef struct {
    const GodotSection *section;
    const char *name;
    Transform to_scene;
    const TileSet *tile_set; // NULL unless it is a layer
} Node;

typedef struct {
    Level level;
    Arena *arena;
    GodotDocument document;
    ARRAY(Node) nodes;
    Table node_indexes; // by the key of a path
    struct {
        const GodotSection *section;
        TileSet set;
    } tile_sets[GODOT_MAX_TILE_SETS];
    uint32_t tile_set_count;
} Scene;

bool godot_recognise(const char *text)
{
    return map_begins_with(text + strspn(text, " \t\n"), "[gd_scene");
}

// ---- Transforms ----

static const Transform identity = {{1, 0}, {0, 1}};

static Vec2 transform_vector(Transform transform, Vec2 vector)
{
    return vec2_add(vec2_scale(transform.across, vector.x), vec2_scale(transform.down, vector.y));
}

static Transform compose(Transform outer, Transform inner)
{
    return (Transform){transform_vector(outer, inner.across), transform_vector(outer, inner.down),
                       vec2_add(outer.origin, transform_vector(outer, inner.origin))};
}

// What `transform` does, in the coordinates of `frame`. It divides last, so that what lies on a
// border between cells stays exactly there.
static Transform relative_to(Transform frame, Transform transform)
{
    double area = vec2_cross(frame.across, frame.down);
    Vec2 parts[] = {transform.across, transform.down, vec2_sub(transform.origin, frame.origin)};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        parts[i] = (Vec2){vec2_cross(parts[i], frame.down) / area + 0.0,
                          vec2_cross(frame.across, parts[i]) / area + 0.0};
    }
    return (Transform){parts[0], parts[1], parts[2]};
}

// False too for one that is not a number, as when a node is scaled to nothing.
static bool is_near(Vec2 vector)
{
    return fabs(vector.x) <= LEVEL_MAX_COORDINATE && fabs(vector.y) <= LEVEL_MAX_COORDINATE;
}

// ---- Nodes ----

static bool read_transform(const Scene *scene, const GodotSection *section, Transform *own,
                           Error *error)
{
    double at[] = {0, 0}, scale[] = {1, 1}, turn = 0, skew = 0;
    const GodotDocument *document = &scene->document;
    if (!godot_numbers(document, godot_property(section, "position"), at, 2, error) ||
        !godot_numbers(document, godot_property(section, "scale"), scale, 2, error) ||
        !godot_numbers(document, godot_property(section, "rotation"), &turn, 1, error) ||
        !godot_numbers(document, godot_property(section, "skew"), &skew, 1, error))
        return false;
    Vec2 leaning = trig_direction((turn + skew) / RADIANS_PER_DEGREE);
    *own = (Transform){vec2_scale(trig_direction(turn / RADIANS_PER_DEGREE), scale[0]),
                       vec2_scale((Vec2){-leaning.y, leaning.x}, scale[1]),
                       {at[0], at[1]}};
    return true;
}

// The key of the node that `path` leads to from the one whose key is `key`. The root's is 1.
static uint64_t follow_path(uint64_t key, const char *path)
{
    for (size_t length; *path; path += length + (path[length] == '/')) {
        length = strcspn(path, "/");
        if (length != 1 || *path != '.')
            key = hash_bytes(path, length, key) | 1;
    }
    return key;
}

static bool find_tile_set(Scene *scene, Node *node, Error *error)
{
    const GodotSection *section =
        godot_resource(&scene->document, godot_property(node->section, "tile_set"));
    uint32_t i = 0;
    while (i < scene->tile_set_count && scene->tile_sets[i].section != section)
        i++;
    if (i == GODOT_MAX_TILE_SETS) {
        return godot_fail(&scene->document, node->section->line, error,
                          "the scene is over the limit of %d tile sets", GODOT_MAX_TILE_SETS);
    }
    TileSet *set = &scene->tile_sets[i].set;
    node->tile_set = set;
    if (i < scene->tile_set_count)
        return true;
    scene->tile_sets[scene->tile_set_count++].section = section;
    set->number = i;
    return tile_set_read(&scene->level, &scene->document, section, set, error);
}

// An instance of another scene has no type here, but shows that it is a layer by having cells.
static bool read_node(Scene *scene, const GodotSection *section, Error *error)
{
    Node node = {section, godot_text(godot_attribute(section, "name"), scene->arena)};
    const char *parent_path = godot_text(godot_attribute(section, "parent"), scene->arena);
    if (!node.name || !parent_path)
        return error_memory(error);
    if (!read_transform(scene, section, &node.to_scene, error))
        return false;
    uint64_t parent_key = follow_path(1, parent_path);
    const uint32_t *parent = table_find(&scene->node_indexes, parent_key);
    if (godot_has_type(section, "Node") || godot_has_type(section, "CanvasLayer"))
        node.to_scene = identity; // these pass on no transform
    else if (parent && !godot_property(section, "top_level"))
        node.to_scene = compose(scene->nodes.items[*parent].to_scene, node.to_scene);
    if ((godot_has_type(section, "TileMapLayer") || godot_property(section, "tile_map_data")) &&
        !find_tile_set(scene, &node, error))
        return false;
    uint64_t key = *parent_path ? follow_path(parent_key, node.name) : 1;
    return (table_set(&scene->node_indexes, key, scene->nodes.count) &&
            ARRAY_PUSH(&scene->nodes, node)) ||
           error_memory(error);
}

static const GodotSection *find_type(const GodotDocument *document, const char *type)
{
    for (uint32_t i = 0; i < document->count; i++) {
        if (godot_has_type(&document->sections[i], type))
            return &document->sections[i];
    }
    return NULL;
}

static bool refuse_tile_map(const GodotDocument *document, const GodotSection *section,
                            Error *error)
{
    return godot_fail(
        document, section->line, error,
        "this is Godot's older TileMap, which is not read; in Godot 4.3 or later, "
        "extract its layers as TileMapLayer nodes from the TileMap panel's tools, and save");
}

// A TileMap whose layers have been extracted may stay behind, empty.
static bool check_version(const GodotDocument *document, Error *error)
{
    const GodotEntry *format = godot_attribute(&document->sections[0], "format");
    if (format && (strcmp(format->value, "1") == 0 || strcmp(format->value, "2") == 0)) {
        return godot_fail(document, format->line, error,
                          "this is a scene of Godot 3, whose TileMap is not read; convert it to "
                          "Godot 4.3 or later, and extract its layers as TileMapLayer nodes");
    }
    for (const GodotSection *section = document->sections;
         section < document->sections + document->count; section++) {
        for (const GodotEntry *entry = section->entries; entry < section->entries + section->count;
             entry++) {
            if (map_begins_with(entry->key, "layer_") && strstr(entry->key, "/tile_data") &&
                !strstr(entry->value, "()"))
                return refuse_tile_map(document, section, error);
        }
    }
    return true;
}

static bool fail_without_layers(const GodotDocument *document, Error *error)
{
    const GodotSection *old = find_type(document, "TileMap"),
                       *solid = find_type(document, "GridMap");
    if (old)
        return refuse_tile_map(document, old, error);
    if (solid) {
        return godot_fail(
            document, solid->line, error,
            "this is a Godot GridMap, which is not read; export one storey's walls as CSV");
    }
    return error_set(error, ERROR_INPUT,
                     "%s: this Godot scene has no TileMapLayer with cells; if they are in a scene "
                     "that it has an instance of, give that one",
                     document->path);
}

// ---- Layers and places ----

static bool add_cells(Scene *scene, const Node *node, const Buffer *data, Layer *layer,
                      Error *error)
{
    size_t count = data->length / sizeof(StoredCell);
    TileBlock *blocks = ARENA_NEW(scene->arena, TileBlock, count);
    uint32_t *types = ARENA_NEW(scene->arena, uint32_t, count);
    if (!blocks || !types)
        return error_memory(error);
    layer->blocks = blocks;
    for (size_t i = 0; i < count; i++) {
        StoredCell cell;
        memcpy(&cell, data->bytes + VERSION_SIZE + i * sizeof cell, sizeof cell);
        if (cell.tile.source == NO_SOURCE)
            continue;
        if (!tile_set_type(&scene->level, node->tile_set, cell.tile, &types[i], error))
            return false;
        blocks[layer->block_count++] = (TileBlock){{cell.x, cell.y}, 1, 1, &types[i]};
    }
    return true;
}

static bool read_cells(Scene *scene, const Node *node, Layer *layer, Error *error)
{
    const GodotEntry *entry = godot_property(node->section, "tile_map_data");
    Buffer data = {0};
    bool fine = !entry || godot_bytes(&scene->document, entry, &data, error);
    if (fine && entry && data.length > 0) {
        bool is_whole = data.length % sizeof(StoredCell) == VERSION_SIZE;
        fine = is_whole && data.bytes[0] == 0 && data.bytes[1] == 0
                   ? add_cells(scene, node, &data, layer, error)
                   : godot_fail(&scene->document, entry->line, error, "the cells of '%s' are %s",
                                node->name,
                                is_whole ? "in a format that is newer than we read" : "cut short");
    }
    buffer_free(&data);
    return fine;
}

static Transform cells_to_scene(const Node *layer)
{
    return compose(layer->to_scene, layer->tile_set->to_pixels);
}

// Where a tile set is not known, all layers are taken to have one size of tile. An isometric layer
// is moved only to raise it, as a storey.
static bool add_layer(Scene *scene, const Node *node, const Node *main_layer, Error *error)
{
    bool is_known = !node->tile_set->fault && !main_layer->tile_set->fault;
    Transform onto = is_known && node != main_layer && !node->tile_set->is_isometric
                         ? relative_to(cells_to_scene(main_layer), cells_to_scene(node))
                         : identity;
    Layer layer = {.name = node->name, .shift = onto.origin, .scale = {onto.across.x, onto.down.y}};
    bool is_square = fabs(onto.across.y) + fabs(onto.down.x) < 1e-4; // Godot saves six digits
    if (!is_square || !is_near(layer.shift) || !is_near(layer.scale)) {
        godot_fail(&scene->document, node->section->line, error,
                   "the cells of '%s' do not line up with those of '%s'", node->name,
                   main_layer->name);
        if (!level_keep_fault(&scene->level, &layer.fault, error))
            return false;
    } else if (!read_cells(scene, node, &layer, error)) {
        return false;
    }
    return ARRAY_PUSH(&scene->level.layers, layer) || error_memory(error);
}

static bool add_place(Scene *scene, const Node *node, const Node *main_layer, Error *error)
{
    Vec2 at = relative_to(cells_to_scene(main_layer), node->to_scene).origin;
    return main_layer->tile_set->fault || !is_near(at) ||
           level_add_place(&scene->level, node->name, &at, 1, error);
}

// NULL if no layer has cells.
static const Node *find_main_layer(const Scene *scene)
{
    const Node *best = NULL;
    int best_rank = -1;
    for (uint32_t i = 0; i < scene->nodes.count; i++) {
        const Node *node = &scene->nodes.items[i];
        int rank = node->tile_set && godot_property(node->section, "tile_map_data")
                       ? level_rank_layer(scene->level.reading->options, node->name)
                       : -1;
        if (rank > best_rank) {
            best = node;
            best_rank = rank;
        }
    }
    return best;
}

static bool warn_of_what_is_left_out(Scene *scene, const Node *main_layer, Error *error)
{
    MapReading *reading = scene->level.reading;
    const GodotSection *body = find_type(&scene->document, "StaticBody2D");
    if (main_layer->tile_set->fault &&
        !map_warn(reading, error, "without its tile set, the cells are taken to be square%s: %s",
                  find_type(&scene->document, "Marker2D") ? ", and the Marker2Ds are left out" : "",
                  main_layer->tile_set->fault))
        return false;
    return !body || reading->options->walls.count > 0 ||
           map_warn(reading, error,
                    "a StaticBody2D, as on line %u, is left as floor; to take it in, draw it in a "
                    "TileMapLayer; to leave it out, give `walls`",
                    body->line);
}

static bool read_scene(Scene *scene, Error *error)
{
    const GodotDocument *document = &scene->document;
    if (!check_version(document, error))
        return false;
    for (uint32_t i = 0; i < document->count; i++) {
        if (strcmp(document->sections[i].tag, "node") == 0 &&
            !read_node(scene, &document->sections[i], error))
            return false;
    }
    const Node *main_layer = find_main_layer(scene);
    if (!main_layer)
        return fail_without_layers(document, error);
    for (const Node *node = scene->nodes.items; node < scene->nodes.items + scene->nodes.count;
         node++) {
        if ((node->tile_set && !add_layer(scene, node, main_layer, error)) ||
            (godot_has_type(node->section, "Marker2D") &&
             !add_place(scene, node, main_layer, error)))
            return false;
    }
    level_enclose_tiles(&scene->level);
    return warn_of_what_is_left_out(scene, main_layer, error);
}

bool godot_read(MapReading *reading, char *text, Error *error)
{
    Scene *scene = ARENA_NEW(&reading->scratch, Scene, 1);
    if (!scene)
        return error_memory(error);
    scene->level = (Level){reading, WALLS_IN_NAMED_OR_ONLY_LAYER};
    scene->arena = &reading->scratch;
    bool fine = godot_parse(reading->path, text, scene->arena, &scene->document, error) &&
                read_scene(scene, error) && level_finish(&scene->level, error);
    level_free(&scene->level);
    free(scene->nodes.items);
    table_free(&scene->node_indexes);
    table_free(&scene->document.resources);
    return fine;
}
