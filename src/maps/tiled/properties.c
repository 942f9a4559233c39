// Properties, as Tiled shows them: a thing's own, its template's, and the defaults of its class. A
// property may itself be of a class, and then its members count, with their defaults. Files hold
// only what differs from a default; the classes are in the .tiled-project.
#include <string.h>

#include "base/hash.h"
#include "base/text.h"
#include "maps/tiled/tiled.h"

// Where properties are being read from.
typedef struct {
    const char *holder; // the property whose members they are, or NULL
    uint64_t key;       // the hash of all the holders' names
    int depth;
    bool is_default;
} Source;

const char *tiled_class_of(const JsonValue *json)
{
    const char *name = json_get_text(json, "class"); // only Tiled 1.9 wrote this
    name = name && *name ? name : json_get_text(json, "type");
    return name ? name : "";
}

// A damaged project is no reason to refuse a map.
static bool read_project(TiledMap *map, Error *error)
{
    const char *path;
    map->has_sought_project = true;
    if (!map_find_project(map->level.reading, ".tiled-project", &path, error))
        return false;
    const JsonValue *project = path ? tiled_open_path(map, path, error) : NULL;
    if (path && !project) {
        return error->kind == ERROR_INPUT &&
               map_warn(map->level.reading, error, "the defaults of classes are left out: %s",
                        error->message);
    }
    map->classes = json_get(project, "propertyTypes");
    for (uint32_t i = 0; i < json_count(map->classes); i++) {
        const char *name = json_get_text(json_item(map->classes, i), "name");
        if (name && *name && !table_set(&map->class_indexes, text_id(name), i))
            return error_memory(error);
    }
    return true;
}

static bool is_usable(const char *name)
{
    return name && *name && strnlen(name, LEVEL_MAX_NAME + 1) <= LEVEL_MAX_NAME;
}

static bool add_all(TiledMap *map, const JsonValue *properties, Source source,
                    const Property **list, Error *error);

static bool add_defaults(TiledMap *map, const char *class_name, Source source,
                         const Property **list, Error *error)
{
    if (!is_usable(class_name))
        return true;
    if (!map->has_sought_project && !read_project(map, error))
        return false;
    const uint32_t *index = table_find(&map->class_indexes, text_id(class_name));
    source.is_default = true;
    return !index ||
           add_all(map, json_get(json_item(map->classes, *index), "members"), source, list, error);
}

// A property is an object with a name and a value, or else it is bare: a member of its holder. So
// the JSON has those of a class, and before Tiled 1.2 had all.
static bool add_one(TiledMap *map, const JsonValue *json, bool is_bare, Source source,
                    const Property **list, Error *error)
{
    const char *name = is_bare ? json->string : json_get_text(json, "name");
    if (!is_usable(name) || source.depth > TILED_MAX_CLASS_DEPTH)
        return level_count_property(&map->level, error);
    uint64_t key = hash_bytes(name, strlen(name), source.key) | 1;
    const JsonValue *value = is_bare ? json : json_get(json, "value");
    const char *type = is_bare ? NULL : json_get_text(json, "type");
    if (json_is(value, JSON_OBJECT) || (type && strcmp(type, "class") == 0)) {
        Source members = {name, key, source.depth + 1, source.is_default};
        const char *class_name =
            is_bare ? NULL
                    : json_get_text(json, source.is_default ? "propertyType" : "propertytype");
        return level_count_property(&map->level, error) &&
               add_all(map, value ? value : json_get(json, "properties"), members, list, error) &&
               add_defaults(map, class_name, members, list, error);
    }
    const uint32_t *last_list = table_find(&map->given, key);
    if (last_list && *last_list == map->list_count)
        return level_count_property(&map->level, error);
    if (!table_set(&map->given, key, map->list_count))
        return error_memory(error);
    Property property = {name, level_value_text(&map->level, value), source.holder,
                         source.is_default};
    return level_add_property(&map->level, property, list, error);
}

static bool add_all(TiledMap *map, const JsonValue *properties, Source source,
                    const Property **list, Error *error)
{
    JSON_EACH (json, properties) {
        bool is_element = json->string && strcmp(json->string, "property") == 0; // of the XML
        bool is_bare =
            !json_is(json, JSON_OBJECT) || (json_is(properties, JSON_OBJECT) && !is_element);
        if (!add_one(map, json, is_bare, source, list, error))
            return false;
    }
    return true;
}

bool tiled_read_properties(TiledMap *map, const JsonValue *own, const JsonValue *inherited,
                           const char *class_name, const Property **list, Error *error)
{
    map->list_count++;
    return add_all(map, own, (Source){0}, list, error) &&
           add_all(map, inherited, (Source){0}, list, error) &&
           add_defaults(map, class_name, (Source){0}, list, error);
}
