// Gathers the definitions of a scenario and of the files that it includes.
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "scenario/load/builder.h"
#include "scenario/load/values.h"

// A file that is being read, and the chain of those that include it.
typedef struct OpenFile {
    const char *path;
    TextId identity;
    uint32_t depth;
    const struct OpenFile *includer;
} OpenFile;

typedef struct {
    Loader *loader;
    Table seen; // identities
    size_t bytes;
    bool complete;
} IncludeReader;

static void drop_last_part(Buffer *path)
{
    path->length = (size_t)(strrchr(path->bytes, '/') - path->bytes);
    path->bytes[path->length] = '\0';
}

// Appends the path's parts, each after a slash, leaving out those that cancel.
static void add_parts(Buffer *plain, const char *path)
{
    uint32_t names = 0;
    for (size_t length = 0; *path && !plain->failed; path += length + (path[length] == '/')) {
        length = strcspn(path, "/");
        bool up = length == 2 && strncmp(path, "..", 2) == 0;
        if (up && names > 0) {
            drop_last_part(plain);
            names--;
        } else if (length > 1 || (length == 1 && *path != '.')) {
            buffer_char(plain, '/');
            buffer_add(plain, path, length);
            names += !up;
        }
    }
}

// The same for two spellings of one path. Only the disk is asked about links.
static TextId identify(Loader *loader, const char *path)
{
    char real[PATH_MAX];
    Buffer plain = {0};
    add_parts(&plain, !loader->reader && realpath(path, real) ? real : path);
    TextId identity = text_id(buffer_string(&plain));
    if (plain.failed)
        loader_out_of_memory(loader);
    buffer_free(&plain);
    return identity;
}

static void define(Loader *loader, CatalogKind kind, const JsonValue *json)
{
    Catalog *catalog = &loader->builder->catalogs[kind];
    if (!read_key_name(loader, json))
        return;
    Definition *earlier = catalog_find(catalog, json->string);
    if (earlier && kind == CATALOG_PARAMS) { // an included file gives a default
        earlier->json = json;
    } else if (earlier) {
        loader_fault_at(loader, json, json_key_at(json), "'%s' is defined twice; %s:%u has it too",
                        json->string, json_file(earlier->json), json_key_at(earlier->json).line);
    } else if (ARRAY_PUSH(&catalog->definitions, (Definition){json})) {
        loader_remember(loader, &catalog->by_name, text_id(json->string),
                        catalog->definitions.count - 1);
    } else {
        loader_out_of_memory(loader);
    }
}

static const JsonValue *parse_file(IncludeReader *includes, const JsonValue *name, const char *path)
{
    Loader *loader = includes->loader;
    Buffer text = {.meter = loader->arena->meter};
    Error error;
    JsonPosition at;
    const JsonValue *root = NULL;
    if (!file_read(loader->reader, path, MAX_SCENARIO_BYTES, &text, &error)) {
        loader_pass_on(loader, name, &error);
    } else if ((includes->bytes += text.length) > MAX_SCENARIO_BYTES) {
        loader_too_many(loader, name, "bytes in included files", MAX_SCENARIO_BYTES);
    } else {
        root = json_parse_located(buffer_string(&text), text.length, JSON_LENIENT, path,
                                  &loader->builder->documents, &at, &error);
        if (!root)
            loader_pass_on_at(loader, path, at, &error);
    }
    buffer_free(&text);
    return root;
}

static void write_chain(const OpenFile *source, TextId first, Buffer *out)
{
    if (source->identity != first)
        write_chain(source->includer, first, out);
    buffer_printf(out, "%s -> ", source->path);
}

static bool check_no_cycle(Loader *loader, const JsonValue *name, const OpenFile *source)
{
    const OpenFile *earlier = source->includer;
    while (earlier && earlier->identity != source->identity)
        earlier = earlier->includer;
    if (!earlier)
        return true;
    Buffer chain = {0};
    write_chain(source->includer, source->identity, &chain);
    loader_fault(loader, name, "include cycle: %s%s", loader_built_text(loader, &chain),
                 source->path);
    buffer_free(&chain);
    return false;
}

bool open_file(Loader *loader, const JsonValue *json, const Shape *shape, Object *file)
{
    // Said first and alone, since a later format's new fields would all be called unknown.
    const JsonValue *format = json_get(json, "format");
    if (json_is(format, JSON_NUMBER) && format->valuedouble != SCENARIO_FORMAT) {
        return loader_fault(loader, format,
                            "this version of tickfray reads only format %d; a later "
                            "format needs a newer version",
                            SCENARIO_FORMAT);
    }
    return object_open(loader, json, shape, file);
}

static void gather(IncludeReader *includes, const Object *file, const OpenFile *source);

static bool include(IncludeReader *includes, const JsonValue *name, const OpenFile *includer)
{
    Loader *loader = includes->loader;
    const char *path = read_path(loader, name, includer->path);
    if (!path)
        return false;
    OpenFile source = {path, identify(loader, path), includer->depth + 1, includer};
    if (!check_no_cycle(loader, name, &source))
        return false;
    if (table_find(&includes->seen, source.identity))
        return true;
    if (includes->seen.count == MAX_INCLUDES)
        return loader_too_many(loader, name, "included files", MAX_INCLUDES);
    if (source.depth > MAX_INCLUDE_DEPTH)
        return loader_too_many(loader, name, "levels of includes", MAX_INCLUDE_DEPTH);
    loader_remember(loader, &includes->seen, source.identity, 0);
    const JsonValue *root = parse_file(includes, name, path);
    Object file;
    if (!root || !open_file(loader, root, &shape_library, &file))
        return false;
    gather(includes, &file, &source);
    return true;
}

static void gather(IncludeReader *includes, const Object *file, const OpenFile *source)
{
    Loader *loader = includes->loader;
    JsonList names = json_as_list(object_get(file, "include"));
    for (uint32_t i = 0; i < names.count && !loader->stopped; i++)
        includes->complete &= include(includes, json_list_item(names, i), source);
    for (CatalogKind kind = 0; kind < CATALOGS; kind++) {
        JSON_EACH (json, object_get(file, catalog_fields[kind]))
            define(loader, kind, json);
    }
}

bool load_definitions(Loader *loader)
{
    const Object *root = &loader->builder->root;
    IncludeReader includes = {.loader = loader, .complete = true};
    OpenFile source = {.path = loader->beside};
    if (json_get(root->json, "include") && json_file(root->json))
        source.identity = identify(loader, json_file(root->json));
    gather(&includes, root, &source);
    table_free(&includes.seen);
    return includes.complete && !loader->stopped;
}
