#include "platform/draft.h"

#include <assert.h>
#include <errno.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void draft_prepare(Draft *draft, const char *path)
{
    *draft = (Draft){0};
    if (!realpath(path, draft->target))
        snprintf(draft->target, sizeof draft->target, "%s", path);
    unsigned mark = 0;
    sqlite3_randomness(sizeof mark, &mark);
    snprintf(draft->name, sizeof draft->name, "%s.%08x", draft->target, mark);
}

int draft_check(const Draft *draft)
{
    const char *slash = strrchr(draft->target, '/');
    char folder[sizeof draft->target + 1];
    snprintf(folder, sizeof folder, "%.*s.", slash ? (int)(slash + 1 - draft->target) : 0,
             draft->target);
    return access(folder, W_OK | X_OK) == 0 ? 0 : errno;
}

int draft_write(Draft *draft, const void *bytes, size_t size)
{
    if (!draft->exists && !(draft->stream = fopen(draft->name, "wbxe")))
        return errno;
    draft->exists = true;
    return fwrite(bytes, 1, size, draft->stream) == size ? 0 : errno;
}

int draft_close(Draft *draft)
{
    FILE *stream = draft->stream;
    draft->stream = NULL;
    return !stream || fclose(stream) == 0 ? 0 : errno;
}

int draft_commit(Draft *draft, bool overwrite)
{
    assert(draft->exists);
    int failure = draft_close(draft);
    if (failure)
        return failure;
    // Of two programs that race for a new name, link lets only one win.
    if (!overwrite && link(draft->name, draft->target) == 0)
        return 0;
    if (!overwrite && errno == EEXIST)
        return EEXIST;
    return rename(draft->name, draft->target) == 0 ? 0 : errno; // also where there are no links
}

void draft_discard(Draft *draft)
{
    draft_close(draft);
    if (draft->exists)
        unlink(draft->name);
}
