#include "record/recording.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <uv.h>

#include "base/version.h"
#include "record/view_guard.h"
#include "world/journal/manifest.h"
#include "json/write.h"

typedef struct {
    DatabaseHeader disk;
    bool logged; // pages that the file lacks may be in its write-ahead log
} FileHeader;

static uint32_t header_number(const FileHeader *header, int place, int size)
{
    uint32_t number = 0;
    for (int i = 0; i < size; i++)
        number = number << 8 | header->disk.bytes[place + i];
    return number;
}

static FileHeader read_header(sqlite3 *database, const char *path)
{
    FileHeader header = {.logged = database_log_size(path) > 0};
    header.disk = database_header(database);
    header.logged |= database_log_size(path) > 0; // a writer may be at work
    return header;
}

static const char *kinds_name(unsigned kinds)
{
    return kinds == FILE_RECORDING ? "a recording"
           : kinds == FILE_SWEEP   ? "a sweep's file"
                                   : "a recording or a sweep's file";
}

static bool check_whole(const char *path, const FileHeader *header, unsigned kinds, Error *error)
{
    static const char magic[] = "SQLite format 3";
    int64_t size = header->disk.file_size;
    if (size == 0)
        return error_set(error, ERROR_INPUT, "%s is empty, and not %s", path, kinds_name(kinds));
    if (memcmp(header->disk.bytes, magic, size < (int)sizeof magic ? (size_t)size : sizeof magic) !=
        0) {
        bool json = header->disk.bytes[0] == '{' || header->disk.bytes[0] == '/';
        return error_set(error, ERROR_INPUT, "%s is not %s: it is not a SQLite file%s", path,
                         kinds_name(kinds),
                         json ? "; if it is a scenario, record it first with 'tickfray run'" : "");
    }
    if (size < HEADER_SIZE)
        return error_set(error, ERROR_INPUT, "%s is truncated: it ends within its header", path);
    int64_t page_size = header_number(header, HEADER_PAGE_SIZE, 2);
    int64_t whole =
        (page_size == 1 ? 65536 : page_size) * header_number(header, HEADER_PAGE_COUNT, 4);
    if (size < whole && !header->logged)
        return error_set(error, ERROR_INPUT,
                         "%s is truncated: it has %" PRId64 " of its %" PRId64 " bytes", path, size,
                         whole);
    return true;
}

static bool check_kind(Recording *recording, unsigned kinds, Error *error)
{
    const char *path = recording->path;
    int64_t application = 0;
    int64_t format = 0;
    if (!database_integer(recording->database, "PRAGMA application_id", &application, error) ||
        !database_integer(recording->database, "PRAGMA user_version", &format, error))
        return false;
    if (application == TABLES_APPLICATION_ID)
        return error_set(error, ERROR_INPUT,
                         "%s is not %s: it is an export for other tools; give the file that it "
                         "was exported from",
                         path, kinds_name(kinds));
    if (application != RECORDING_APPLICATION_ID && application != SWEEP_APPLICATION_ID)
        return error_set(error, ERROR_INPUT, "%s is not %s: it is another program's SQLite file",
                         path, kinds_name(kinds));
    recording->kind = application == SWEEP_APPLICATION_ID ? FILE_SWEEP : FILE_RECORDING;
    if (!(recording->kind & kinds))
        return error_set(error, ERROR_INPUT, "%s is %s, not %s", path, kinds_name(recording->kind),
                         kinds_name(kinds));
    int known = recording->kind == FILE_SWEEP ? SWEEP_FORMAT : RECORDING_FORMAT;
    if (format > known)
        return error_set(error, ERROR_INPUT,
                         "%s is of a newer format, %" PRId64 ", and this tickfray reads up to "
                         "format %d; use a newer tickfray",
                         path, format, known);
    return true;
}

static bool measure(Recording *recording, Error *error)
{
    DatabaseSize size = {0};
    bool measured = database_size(recording->database, &size, error);
    recording->bytes = size.used;
    if (!measured)
        return false;
    Rows rows =
        rows_start(recording->database, "SELECT 1 FROM sqlite_master"
                                        " WHERE name = 'agent_state' AND instr(sql, 'raw_layers')");
    recording->layered = rows_next(&rows);
    return rows_end(&rows, error);
}

// Readers do work for each tick up to the last, so a wrong number there would keep them at it for
// hours. Counting the ticks is slow, but each has a hash, and the file must have room for those.
static bool check_room_for_ticks(const Recording *recording, Error *error)
{
    return recording->last_tick <= recording->bytes / (int64_t)sizeof(uint64_t) ||
           error_set(error, ERROR_INPUT, "%s is damaged: it is too small to hold a tick %u",
                     recording->path, recording->last_tick);
}

static bool read_facts(Recording *recording, Error *error)
{
    const char *seed = NULL;
    if (!recording_meta(recording, "name", &recording->name, error) ||
        !recording_meta(recording, "status", &recording->status, error) ||
        !recording_meta(recording, "seed", &seed, error))
        return false;
    Rows rows = rows_start(recording->database,
                           "SELECT (SELECT value FROM meta WHERE key = 'tick_rate'),"
                           " (SELECT value FROM meta WHERE key = 'rules'), max(tick) FROM ticks");
    int64_t last = -1;
    if (rows_next(&rows) && !rows_null(&rows, 2)) {
        recording->tick_rate = rows_number(&rows, 0);
        recording->rules = (int)rows_integer(&rows, 1);
        last = rows_integer(&rows, 2);
    }
    if (!rows_end(&rows, error))
        return false;
    if (!recording->name || !recording->status || !seed || !(recording->tick_rate > 0) ||
        last < 0 || last > MAX_TICKS)
        return error_set(error, ERROR_INPUT, "%s is damaged: its meta or its ticks are missing",
                         recording->path);
    recording->seed = strtoull(seed, NULL, 10);
    recording->last_tick = (Tick)last;
    return measure(recording, error) && check_room_for_ticks(recording, error);
}

// Starts the one transaction in which everything is read. A file that is marked as having a log
// cannot be read that way in a read-only folder; if it has none, nobody is writing it either.
static bool begin_reading(Recording *recording, const FileHeader *header, Error *error)
{
    const char *begin = "PRAGMA trusted_schema = OFF; BEGIN; PRAGMA schema_version";
    if (database_run(recording->database, begin, error))
        return true;
    int status = sqlite3_errcode(recording->database);
    if ((status != SQLITE_CANTOPEN && status != SQLITE_READONLY) ||
        header->disk.bytes[HEADER_WRITE_VERSION] != WRITES_TO_LOG)
        return false;
    if (header->logged)
        return error_set(error, ERROR_INPUT,
                         "%s was not closed, and cannot be read in a read-only folder; copy it and "
                         "%s-wal to another",
                         recording->path, sqlite3_db_filename(recording->database, "main"));
    sqlite3_close(recording->database);
    recording->database = database_open_frozen(recording->path, error);
    return recording->database && database_run(recording->database, begin, error);
}

static bool open_file(Recording *recording, unsigned kinds, Error *error)
{
    const char *path = recording->path;
    struct stat facts;
    if (stat(path, &facts) != 0)
        return error_set(error, ERROR_INPUT, "%s: %s", path,
                         uv_strerror(uv_translate_sys_error(errno)));
    if (!S_ISREG(facts.st_mode))
        return error_set(error, ERROR_INPUT, "%s is not %s: it is %s", path, kinds_name(kinds),
                         S_ISDIR(facts.st_mode) ? "a folder" : "not an ordinary file");
    recording->database = database_open(path, SQLITE_OPEN_READONLY, error);
    if (!recording->database)
        return false;
    FileHeader header = read_header(recording->database, path);
    if (!check_whole(path, &header, kinds, error) || !begin_reading(recording, &header, error))
        return false;
    return check_kind(recording, kinds, error) && guard_views(recording, error) &&
           (recording->kind == FILE_SWEEP ? measure : read_facts)(recording, error);
}

Recording *recording_open(const char *path, unsigned kinds, Error *error)
{
    Recording *recording = calloc(1, sizeof *recording);
    if (!recording || !(recording->path = arena_text(&recording->arena, path, strlen(path))))
        error_memory(error);
    else if (open_file(recording, kinds, error))
        return recording;
    recording_close(recording);
    return NULL;
}

Recording *recording_borrow(sqlite3 *database, Error *error)
{
    Recording *recording = malloc(sizeof *recording);
    if (!recording) {
        error_memory(error);
        return NULL;
    }
    *recording = (Recording){
        .database = database, .path = "the recording", .kind = FILE_RECORDING, .borrowed = true};
    if (read_facts(recording, error))
        return recording;
    recording_close(recording);
    return NULL;
}

void recording_close(Recording *recording)
{
    if (!recording)
        return;
    if (!recording->borrowed)
        sqlite3_close(recording->database);
    arena_free(&recording->arena);
    free(recording);
}

bool recording_meta(Recording *recording, const char *key, const char **value, Error *error)
{
    Rows rows = rows_start(recording->database, "SELECT value FROM meta WHERE key = ?1");
    rows_bind_text(&rows, 1, key);
    const char *text = rows_next(&rows) ? rows_text(&rows, 0) : NULL;
    *value = text ? arena_text(&recording->arena, text, strlen(text)) : NULL;
    bool lost = text && !*value;
    return rows_end(&rows, error) && (!lost || error_memory(error));
}

bool recording_check_tick(const Recording *recording, uint64_t tick, Error *error)
{
    return tick <= recording->last_tick ||
           error_set(error, ERROR_INPUT, "%s has no tick %" PRIu64 ": its ticks are 0 to %u",
                     recording->path, tick, recording->last_tick);
}

bool recording_lacks_tick(const Recording *recording, Tick tick, Error *error)
{
    return error_set(error, ERROR_INPUT, "%s is damaged: it lacks tick %u", recording->path, tick);
}

static void bind_trait(Rows *rows, const char *name, unsigned trait)
{
    int parameter = sqlite3_bind_parameter_index(rows->statement, name);
    if (parameter == 0)
        return;
    Buffer kinds = {0};
    json_open(&kinds, '[');
    for (int topic = 0; topic < TOPIC_COUNT; topic++) {
        if (topics[topic].traits & trait)
            json_text(&kinds, topics[topic].name);
    }
    json_close(&kinds, ']');
    rows_bind_buffer(rows, parameter, &kinds);
}

void rows_bind_buffer(Rows *rows, int parameter, Buffer *text)
{
    if (rows->status == SQLITE_OK)
        rows->status = text->failed ? SQLITE_NOMEM
                                    : sqlite3_bind_text(rows->statement, parameter,
                                                        buffer_string(text), -1, SQLITE_TRANSIENT);
    buffer_free(text);
}

void recording_bind_traits(Rows *rows)
{
    bind_trait(rows, ":lock", TRAIT_LOCK);
    bind_trait(rows, ":plan", TRAIT_PLAN);
}

static bool host_has(const LoadOptions *host, const char *name)
{
    for (uint32_t i = 0; i < host->action_count; i++) {
        if (strcmp(host->actions[i]->name, name) == 0)
            return true;
    }
    for (uint32_t i = 0; i < host->function_count; i++) {
        if (strcmp(host->functions[i].name, name) == 0)
            return true;
    }
    return false;
}

static bool check_host(Recording *recording, const LoadOptions *host, Error *error)
{
    Rows rows = rows_start(recording->database, "SELECT name.value FROM meta, json_each(meta.value)"
                                                " name WHERE meta.key = 'host_names'");
    Buffer missing = {0};
    while (rows_next(&rows)) {
        if (!host_has(host, rows_text(&rows, 0)))
            buffer_printf(&missing, "%s'%s'", missing.length ? ", " : "", rows_text(&rows, 0));
    }
    bool fine = rows_end(&rows, error) && (!missing.failed || error_memory(error));
    if (fine && missing.length > 0)
        fine = error_set(error, ERROR_INPUT,
                         "%s used a host program's own actions or functions (%s), so only that "
                         "program can simulate it again, through the C API",
                         recording->path, missing.bytes);
    buffer_free(&missing);
    return fine;
}

Scenario *recording_scenario(Recording *recording, const LoadOptions *host, Error *error)
{
    LoadOptions options = {.reader = &no_files};
    if (host) {
        options.actions = host->actions;
        options.action_count = host->action_count;
        options.functions = host->functions;
        options.function_count = host->function_count;
        options.host_state_size = host->host_state_size;
        options.meter = host->meter;
    }
    const char *text = NULL;
    if (!check_host(recording, &options, error) ||
        !recording_meta(recording, "scenario", &text, error))
        return NULL;
    if (!text) {
        error_set(error, ERROR_INPUT, "%s is damaged: its scenario is missing", recording->path);
        return NULL;
    }
    Scenario *scenario = scenario_load_text(text, strlen(text), "its scenario", &options, error);
    if (!scenario && recording->rules != TICKFRAY_RULES)
        error_prefix(error, "%s was recorded under rules %d, and this tickfray has rules %d",
                     recording->path, recording->rules, TICKFRAY_RULES);
    else if (!scenario)
        error_prefix(error, "%s", recording->path);
    return scenario;
}
