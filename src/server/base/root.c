#include "server/base/root.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <uv.h>

#include "base/array.h"

static bool path_failure(int number, Error *error)
{
    char cause[128];
    uv_strerror_r(uv_translate_sys_error(number), cause, sizeof cause);
    return error_set(error, number == ENOMEM ? ERROR_MEMORY : ERROR_INPUT, "%s", cause);
}

bool root_open(Root *root, const char *folder, Error *error)
{
    struct stat status;
    if (!realpath(folder, root->folder.text) || stat(root->folder.text, &status) != 0)
        path_failure(errno, error);
    else if (!S_ISDIR(status.st_mode))
        path_failure(ENOTDIR, error);
    else
        return true;
    return error_prefix(error, "the root %s", folder);
}

static bool contains(const Root *root, const RealPath *real)
{
    const char *folder = root->folder.text;
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(real->text, folder, length) == 0 &&
           (real->text[length] == '/' || real->text[length] == '\0');
}

// The same words whether or not anything is there, so that they tell nothing of what lies outside.
static bool outside(Error *error)
{
    return error_set(error, ERROR_INPUT,
                     "this leads outside the server's root, or through a broken link; use a path "
                     "under the root, or start the server with another --root");
}

static bool join(RealPath *joined, const char *folder, const char *between, const char *name,
                 Error *error)
{
    int length = snprintf(joined->text, sizeof joined->text, "%s%s%s", folder, between, name);
    return (length >= 0 && length < PATH_MAX) || path_failure(ENAMETOOLONG, error);
}

// Resolves the longest front part of `whole` that exists. `*rest` is what is left of it, and
// `*cause` why that could not be resolved.
static bool resolve_front(const Root *root, const RealPath *whole, RealPath *real,
                          const char **rest, int *cause, Error *error)
{
    RealPath front = *whole;
    *rest = "";
    *cause = 0;
    while (!realpath(front.text[0] ? front.text : "/", real->text)) {
        *cause = *cause ? *cause : errno;
        struct stat status;
        char *slash = strrchr(front.text, '/');
        if (!slash || lstat(front.text, &status) == 0)
            return outside(error);
        *slash = '\0';
        *rest = whole->text + (slash - front.text) + 1;
    }
    return contains(root, real) || outside(error);
}

static bool resolve(const Root *root, const char *path, bool may_be_new, RealPath *real,
                    Error *error)
{
    RealPath whole;
    RealPath front;
    const char *rest;
    int cause;
    bool absolute = path[0] == '/';
    if (!join(&whole, absolute ? "" : root->folder.text, absolute ? "" : "/", path, error) ||
        !resolve_front(root, &whole, &front, &rest, &cause, error))
        return false;
    if (cause == 0)
        return join(real, front.text, "", "", error);
    if (!may_be_new || cause != ENOENT || strchr(rest, '/'))
        return path_failure(cause, error);
    return join(real, front.text, strcmp(front.text, "/") == 0 ? "" : "/", rest, error);
}

bool root_find(const Root *root, const char *path, RealPath *real, Error *error)
{
    return resolve(root, path, false, real, error) || error_prefix(error, "%s", path);
}

static bool check_database_files(const RealPath *real, Error *error)
{
    static const char *const endings[] = {"", "-wal", "-shm", "-journal"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        RealPath file;
        struct stat status;
        if (!join(&file, real->text, "", endings[i], error))
            return false;
        if (lstat(file.text, &status) == 0 && !S_ISREG(status.st_mode))
            return error_set(error, ERROR_INPUT, "%s is not an ordinary file",
                             strrchr(file.text, '/') + 1);
    }
    return true;
}

bool root_find_database(const Root *root, const char *path, bool may_be_new, RealPath *real,
                        Error *error)
{
    return (resolve(root, path, may_be_new, real, error) && check_database_files(real, error)) ||
           error_prefix(error, "%s", path);
}

static bool read_under_root(void *root, const char *path, size_t limit, Buffer *contents,
                            Error *error)
{
    RealPath real;
    return resolve(root, path, false, &real, error) &&
           file_read_disk(NULL, real.text, limit, contents, error);
}

static bool find_under_root(void *root, const char *folder, const char *ending, Buffer *name)
{
    RealPath real;
    Error error;
    return resolve(root, folder, false, &real, &error) &&
           file_find_disk(NULL, real.text, ending, name);
}

FileReader root_reader(const Root *root)
{
    return (FileReader){.read = read_under_root, .data = (void *)root, .find = find_under_root};
}
