#include "batch/paths.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <uv.h>

#include "json/files.h"
#include "json/json.h"

// A file that cannot be read counts as a scenario, so that its fault is reported and not hidden.
static bool tell_scenario(const char *path, bool *is_scenario, Error *error)
{
    Buffer text = {0};
    Arena arena = {0};
    const JsonValue *json = NULL;
    if (file_read(NULL, path, JSON_MAX_BYTES, &text, error))
        json = json_parse(buffer_string(&text), text.length, JSON_LENIENT, path, &arena, error);
    *is_scenario =
        !json || json_get(json, "agents") || json_get(json, "timeline") || json_get(json, "expect");
    bool told = json || error->kind != ERROR_MEMORY;
    arena_free(&arena);
    buffer_free(&text);
    return told;
}

static bool add_file(FoundFiles *found, const char *path, bool is_scenario, Error *error)
{
    const char *copy = arena_text(&found->names, path, strlen(path));
    bool added = copy && (is_scenario ? ARRAY_PUSH(&found->scenarios, copy)
                                      : ARRAY_PUSH(&found->others, copy));
    return added || error_memory(error);
}

static bool search_folder(FoundFiles *found, const char *folder, int depth, Error *error);

static bool search_entry(FoundFiles *found, const char *path, int depth, Error *error)
{
    struct stat facts;
    if (lstat(path, &facts) == 0 && S_ISDIR(facts.st_mode))
        return search_folder(found, path, depth + 1, error);
    if (!path_is_json(path))
        return true;
    bool is_scenario;
    return tell_scenario(path, &is_scenario, error) && add_file(found, path, is_scenario, error);
}

static int is_searched(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && strcmp(entry->d_name, "node_modules") != 0;
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static bool search_folder(FoundFiles *found, const char *folder, int depth, Error *error)
{
    if (depth > MAX_FOLDER_DEPTH)
        return error_set(error, ERROR_INPUT, "folders are nested more than %d deep: %s",
                         MAX_FOLDER_DEPTH, folder);
    struct dirent **entries;
    int count = scandir(folder, &entries, is_searched, by_name);
    if (count < 0)
        return errno == ENOMEM ? error_memory(error)
                               : error_set(error, ERROR_INPUT, "%s: cannot list it: %s", folder,
                                           uv_strerror(uv_translate_sys_error(errno)));
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    Buffer path = {0};
    bool fine = true;
    for (int i = 0; i < count; i++) {
        buffer_clear(&path);
        buffer_printf(&path, "%s%s%s", folder, slash, entries[i]->d_name);
        fine = fine &&
               (path.failed ? error_memory(error) : search_entry(found, path.bytes, depth, error));
        free(entries[i]);
    }
    free(entries);
    buffer_free(&path);
    return fine;
}

bool paths_find(FoundFiles *found, const char *path, Error *error)
{
    struct stat facts;
    if (stat(path, &facts) == 0 && S_ISDIR(facts.st_mode))
        return search_folder(found, path, 0, error);
    return add_file(found, path, true, error);
}

void paths_free(FoundFiles *found)
{
    free(found->scenarios.items);
    free(found->others.items);
    arena_free(&found->names);
}

void path_stem(const char *path, Buffer *out)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path, *dot = strrchr(name, '.');
    buffer_add(out, name, dot && dot != name ? (size_t)(dot - name) : strlen(name));
}

bool path_is_json(const char *path)
{
    const char *ending = strrchr(path, '.');
    return ending && (strcasecmp(ending, ".json") == 0 || strcasecmp(ending, ".jsonc") == 0);
}
