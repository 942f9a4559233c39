#include "cli/destination.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

#include "cli/options.h"
#include "cli/progress.h"
#include "json/write.h"

static bool fail(const Destination *destination, Error *error)
{
    int cause = errno;
    bool users = cause == ENOENT || cause == ENOTDIR || cause == EISDIR || cause == EACCES ||
                 cause == ENAMETOOLONG || cause == ELOOP || cause == EROFS;
    return error_set(error, users ? ERROR_INPUT : ERROR_SYSTEM, "cannot write %s: %s",
                     destination->path ? destination->path : "the output",
                     uv_strerror(uv_translate_sys_error(cause)));
}

// The draft is made only when there is something to put in it. Until then a signal can simply end
// the program; afterwards the draft must be removed first.
static bool drain(const Buffer *text, void *data, Error *error)
{
    Destination *destination = data;
    if (!destination->stream) {
        destination->interrupted = interrupt_watch();
        if (!(destination->stream = fopen(destination->draft, "wbx")))
            return fail(destination, error);
    }
    if (destination->interrupted && *destination->interrupted)
        return error_set(error, ERROR_SYSTEM, "stopped; %s was not written", destination->path);
    destination->bytes += text->length;
    return fwrite(buffer_string(text), 1, text->length, destination->stream) == text->length ||
           fail(destination, error);
}

// A database, or the write-ahead log that holds the latest part of one.
static bool is_sqlite(const char *path)
{
    char start[16] = "";
    FILE *file = fopen(path, "rb");
    bool read = file && fread(start, sizeof start, 1, file) == 1;
    if (file)
        fclose(file);
    return read && (memcmp(start, "SQLite format 3", sizeof start) == 0 ||
                    memcmp(start, "\x37\x7f\x06", 3) == 0);
}

bool destination_open(Destination *destination, const char *path, const char *input, Error *error)
{
    *destination = (Destination){.outlet = {.drain = drain, .data = destination}, .stream = stdout};
    if (!path || strcmp(path, "-") == 0)
        return true;
    if (!*path)
        return error_set(error, ERROR_INPUT, "-o needs the name of a file");
    destination->path = path;
    struct stat facts;
    bool exists = stat(path, &facts) == 0;
    if (exists && !S_ISREG(facts.st_mode)) // such as a pipe, which cannot be replaced
        return (destination->stream = fopen(path, "wb")) || fail(destination, error);
    if (!output_is_apart(path, input, error))
        return false;
    if (exists && is_sqlite(path))
        return error_set(error, ERROR_INPUT,
                         "%s is a SQLite file, such as a recording, and will not be replaced; give "
                         "-o another name",
                         path);
    if (!realpath(path, destination->target)) // a link stays, and what it points at is replaced
        snprintf(destination->target, sizeof destination->target, "%s", path);
    uint32_t mark = 0;
    sqlite3_randomness(sizeof mark, &mark);
    snprintf(destination->draft, sizeof destination->draft, "%s.%08x", destination->target, mark);
    destination->stream = NULL;
    return true;
}

bool destination_close(Destination *destination, bool whole, Error *error)
{
    buffer_free(&destination->outlet.text);
    if (destination->path && destination->stream && fclose(destination->stream) != 0 && whole)
        whole = fail(destination, error);
    if (!destination->draft[0] || !destination->stream)
        return whole;
    if (whole && rename(destination->draft, destination->target) != 0)
        whole = fail(destination, error);
    if (!whole)
        unlink(destination->draft);
    return whole;
}

ExitStatus destination_report(const Destination *destination, const Arguments *arguments,
                              const Error *error)
{
    if (error)
        return interrupt_status(cli_fail(error));
    Buffer out = {0};
    if (destination->path && option_given(arguments, "--json")) {
        json_open(&out, '{');
        json_text_field(&out, "output", destination->path);
        json_number_field(&out, "bytes", (double)destination->bytes);
        json_close(&out, '}');
    } else if (destination->draft[0]) {
        buffer_printf(&out, "wrote %s (%" PRIu64 " kB)", destination->path,
                      (destination->bytes + 999) / 1000);
    }
    return cli_print(&out);
}
