#include "cli/output_file.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <uv.h>

#include "cli/options.h"
#include "cli/progress.h"
#include "json/write.h"

static bool fail(const OutputFile *output, int cause, Error *error)
{
    bool users = cause == ENOENT || cause == ENOTDIR || cause == EISDIR || cause == EACCES ||
                 cause == ENAMETOOLONG || cause == ELOOP || cause == EROFS;
    return error_set(error, users ? ERROR_INPUT : ERROR_SYSTEM, "cannot write %s: %s",
                     output->path ? output->path : "the output",
                     uv_strerror(uv_translate_sys_error(cause)));
}

// The draft is made only when there is something to put in it. Until then a signal can simply end
// the program; afterwards the draft must be removed first.
static bool drain(const Buffer *text, void *data, Error *error)
{
    OutputFile *output = data;
    const char *bytes = buffer_string(text);
    output->bytes += text->length;
    if (output->stream)
        return fwrite(bytes, 1, text->length, output->stream) == text->length ||
               fail(output, errno, error);
    if (!output->interrupted)
        output->interrupted = interrupt_watch();
    if (*output->interrupted)
        return error_set(error, ERROR_SYSTEM, "stopped; %s was not written", output->path);
    int failure = draft_write(&output->draft, bytes, text->length);
    return !failure || fail(output, failure, error);
}

// A database that is no export, or the write-ahead log that holds the latest part of one.
static bool is_sqlite(const char *path)
{
    enum { APPLICATION_ID = 68 }; // its place in the header
    unsigned char start[APPLICATION_ID + 4] = "";
    FILE *file = fopen(path, "rb");
    bool read = file && fread(start, 1, sizeof start, file) > 0;
    if (file)
        fclose(file);
    uint32_t application = 0;
    for (size_t i = APPLICATION_ID; i < sizeof start; i++)
        application = application << 8 | start[i];
    return read && (memcmp(start, "SQLite format 3", sizeof "SQLite format 3") == 0
                        ? application != TABLES_APPLICATION_ID || database_log_size(path) >= 0
                        : memcmp(start, "\x37\x7f\x06", 3) == 0);
}

bool output_file_open(OutputFile *output, const char *path, const char *input, Error *error)
{
    *output = (OutputFile){.outlet = {.drain = drain, .data = output}, .stream = stdout};
    if (!path || strcmp(path, "-") == 0)
        return true;
    if (!*path)
        return error_set(error, ERROR_INPUT, "-o needs the name of a file");
    output->path = path;
    struct stat facts;
    bool exists = stat(path, &facts) == 0;
    if (exists && !S_ISREG(facts.st_mode)) // such as a pipe, which cannot be replaced
        return (output->stream = fopen(path, "wb")) || fail(output, errno, error);
    if (!output_is_apart(path, input, error))
        return false;
    if (exists && is_sqlite(path))
        return error_set(error, ERROR_INPUT,
                         "%s is a SQLite file, such as a recording, and will not be replaced; give "
                         "-o another name",
                         path);
    draft_prepare(&output->draft, path);
    output->stream = NULL;
    int failure = draft_check(&output->draft);
    return !failure || fail(output, failure, error);
}

sqlite3 *output_file_database(OutputFile *output, Error *error)
{
    if (output->stream) {
        error_set(error, ERROR_INPUT,
                  "a database cannot be printed or piped; give -o a file's name");
        return NULL;
    }
    if (!drain(&output->outlet.text, output, error))
        return NULL;
    int failure = draft_close(&output->draft);
    if (!failure)
        return database_open(output->draft.name, SQLITE_OPEN_READWRITE, error);
    fail(output, failure, error);
    return NULL;
}

bool output_file_close(OutputFile *output, bool whole, Error *error)
{
    buffer_free(&output->outlet.text);
    int failure = 0;
    if (output->path && output->stream)
        failure = fclose(output->stream) == 0 ? 0 : errno;
    else if (whole && output->draft.exists)
        failure = draft_commit(&output->draft, true);
    draft_discard(&output->draft);
    return whole && (!failure || fail(output, failure, error));
}

ExitStatus output_file_report(const OutputFile *output, const Arguments *arguments,
                              const Error *error)
{
    if (error)
        return interrupt_status(cli_fail(error));
    Buffer out = {0};
    if (output->path && option_given(arguments, "--json")) {
        json_open(&out, '{');
        json_text_field(&out, "output", output->path);
        json_number_field(&out, "bytes", (double)output->bytes);
        json_close(&out, '}');
    } else if (!output->stream) {
        buffer_printf(&out, "wrote %s (%" PRIu64 " kB)", output->path,
                      (output->bytes + 999) / 1000);
    }
    return cli_print(&out);
}
