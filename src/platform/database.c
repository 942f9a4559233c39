#include "platform/database.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

#include "base/array.h"
#include "base/buffer.h"
#include "platform/draft.h"

enum { BUSY_MILLISECONDS = 5000, READERS_WAIT_MILLISECONDS = 250, RETRY_MILLISECONDS = 5 };

static bool system_fail(const char *doing, const char *path, int number, Error *error)
{
    bool machine = number == ENOSPC || number == EDQUOT || number == EFBIG || number == EIO ||
                   number == EMFILE || number == ENFILE || number == ENOMEM;
    return error_set(error, machine ? ERROR_SYSTEM : ERROR_INPUT, "%s: cannot %s it: %s", path,
                     doing, uv_strerror(uv_translate_sys_error(number)));
}

bool database_fail(sqlite3 *database, Error *error)
{
    int status = sqlite3_errcode(database) & 0xFF;
    if (status == SQLITE_NOMEM || sqlite3_extended_errcode(database) == SQLITE_IOERR_NOMEM)
        return error_memory(error);
    const char *path = sqlite3_db_filename(database, "main");
    if (!path || !*path)
        path = "the temporary recording";
    int number = sqlite3_system_errno(database);
    switch (status) {
    case SQLITE_FULL:
        return error_set(error, ERROR_SYSTEM, "%s: the disk is full", path);
    case SQLITE_IOERR:
        return error_set(error, ERROR_SYSTEM, "%s: %s", path,
                         number ? uv_strerror(uv_translate_sys_error(number))
                                : "the disk failed, or the file is as large as it may be");
    case SQLITE_BUSY:
        return error_set(error, ERROR_SYSTEM, "%s: another program keeps it locked", path);
    case SQLITE_CORRUPT:
        return error_set(error, ERROR_INPUT, "%s: the file is damaged", path);
    default:
        return error_set(error, ERROR_INPUT, "%s: %s", path, sqlite3_errmsg(database));
    }
}

bool database_run(sqlite3 *database, const char *script, Error *error)
{
    return sqlite3_exec(database, script, NULL, NULL, NULL) == SQLITE_OK ||
           database_fail(database, error);
}

// A `name` of NULL is one that there was no memory for.
static sqlite3 *open_named(const char *name, const char *path, int flags, Error *error)
{
    sqlite3 *database = NULL;
    int status =
        name ? sqlite3_open_v2(name, &database, flags | SQLITE_OPEN_NOMUTEX, NULL) : SQLITE_NOMEM;
    if (status == SQLITE_OK) {
        sqlite3_busy_timeout(database, BUSY_MILLISECONDS);
        return database;
    }
    if (status != SQLITE_CANTOPEN)
        database_fail(database, error);
    else if (sqlite3_system_errno(database) != 0)
        system_fail("open", path, sqlite3_system_errno(database), error);
    else
        error_set(error, ERROR_INPUT, "%s: cannot open it; is the path very long?", path);
    sqlite3_close(database);
    return NULL;
}

sqlite3 *database_open(const char *path, int flags, Error *error)
{
    Buffer name = {0};
    buffer_printf(&name, "%s%s", path[0] == '/' ? "" : "./", path);
    sqlite3 *database = open_named(name.failed ? NULL : name.bytes, path, flags, error);
    buffer_free(&name);
    return database;
}

sqlite3 *database_open_frozen(const char *path, Error *error)
{
    Buffer uri = {0};
    buffer_text(&uri, path[0] == '/' ? "file:" : "file:./");
    for (const char *at = path; *at; at++)
        buffer_printf(&uri, "%%%02X", (unsigned char)*at);
    buffer_text(&uri, "?immutable=1");
    sqlite3 *database = open_named(uri.failed ? NULL : uri.bytes, path,
                                   SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, error);
    buffer_free(&uri);
    return database;
}

sqlite3 *database_open_memory(Error *error)
{
    return open_named(":memory:", "memory", SQLITE_OPEN_READWRITE, error);
}

sqlite3 *database_open_temporary(Error *error)
{
    return open_named("", "a temporary file", SQLITE_OPEN_READWRITE, error);
}

int64_t database_log_size(const char *path)
{
    char log[PATH_MAX + sizeof "-wal"];
    struct stat facts;
    snprintf(log, sizeof log, "%s-wal", path);
    return stat(log, &facts) == 0 ? facts.st_size : -1;
}

// Every connection to a file with a write-ahead log holds a lock for as long as it is open.
static bool is_in_use(const char *path)
{
    if (database_log_size(path) < 0)
        return false;
    Error ignored;
    sqlite3 *database = database_open(path, SQLITE_OPEN_READWRITE, &ignored);
    if (!database)
        return false;
    sqlite3_busy_timeout(database, 0);
    const char *lock = "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE";
    bool busy = sqlite3_exec(database, lock, NULL, NULL, NULL) == SQLITE_BUSY;
    sqlite3_close(database);
    return busy;
}

static bool already_exists(const char *path, Error *error)
{
    return error_set(error, ERROR_INPUT,
                     "%s already exists; choose another name, or force it to be replaced (--force)",
                     path);
}

static bool check_vacant(const char *path, bool overwrite, Error *error)
{
    struct stat facts;
    if (!*path)
        return error_set(error, ERROR_INPUT, "the name of the file to write is empty");
    if (stat(path, &facts) != 0)
        return errno == ENOENT || system_fail("create", path, errno, error);
    if (!S_ISREG(facts.st_mode))
        return error_set(error, ERROR_INPUT, "%s is %s; give the name of a file to write", path,
                         S_ISDIR(facts.st_mode) ? "a folder" : "not an ordinary file");
    if (!overwrite)
        return already_exists(path, error);
    return !is_in_use(path) ||
           error_set(error, ERROR_INPUT, "%s is being written or read by another program", path);
}

// SQLite would play an earlier file's log into the new one.
static void remove_logs(const char *path)
{
    static const char *const endings[] = {"-wal", "-shm", "-journal"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        char log[PATH_MAX + sizeof "-journal"];
        snprintf(log, sizeof log, "%s%s", path, endings[i]);
        unlink(log);
    }
}

static sqlite3 *install(const char *path, const unsigned char *bytes, size_t size, bool overwrite,
                        Error *error)
{
    Draft draft;
    draft_prepare(&draft, path);
    if (!check_vacant(overwrite ? draft.target : path, overwrite, error))
        return NULL;
    int failure = draft_write(&draft, bytes, size);
    if (!failure)
        failure = draft_close(&draft);
    if (!failure && !overwrite && access(draft.target, F_OK) == 0)
        failure = EEXIST; // it came meanwhile, and its logs must stay
    if (!failure) {
        remove_logs(draft.target);
        failure = draft_commit(&draft, overwrite);
    }
    draft_discard(&draft);
    if (!failure)
        return database_open(path, SQLITE_OPEN_READWRITE, error);
    if (failure == EEXIST)
        already_exists(path, error);
    else
        system_fail("create", path, failure, error);
    return NULL;
}

sqlite3 *database_create_from(sqlite3 *source, const char *path, bool overwrite, Error *error)
{
    sqlite3_int64 size = 0;
    unsigned char *bytes = sqlite3_serialize(source, "main", &size, 0);
    if (!bytes) {
        error_memory(error);
        return NULL;
    }
    sqlite3 *database = install(path, bytes, (size_t)size, overwrite, error);
    sqlite3_free(bytes);
    return database;
}

// Neither change of mode uses a rollback journal: after a crash, a reader could not undo one.
bool database_start_log(sqlite3 *database, Error *error)
{
    return database_run(database,
                        "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                        "PRAGMA user_version",
                        error);
}

bool database_fold_log(sqlite3 *database, Error *error)
{
    sqlite3_busy_timeout(database, READERS_WAIT_MILLISECONDS);
    if (!database_run(database, "PRAGMA wal_checkpoint(TRUNCATE)", error))
        return false;
    // SQLite does not wait for this lock by itself.
    int status = SQLITE_BUSY;
    for (int waited = 0; status == SQLITE_BUSY && waited < READERS_WAIT_MILLISECONDS;) {
        status = sqlite3_exec(database, "PRAGMA journal_mode = OFF", NULL, NULL, NULL);
        if (status == SQLITE_BUSY)
            waited += sqlite3_sleep(RETRY_MILLISECONDS);
    }
    return status == SQLITE_OK || status == SQLITE_BUSY || database_fail(database, error);
}

bool database_size(sqlite3 *database, DatabaseSize *size, Error *error)
{
    Rows rows =
        rows_start(database, "SELECT page_size, page_size * (page_count - freelist_count)"
                             " FROM pragma_page_size, pragma_page_count, pragma_freelist_count");
    if (rows_next(&rows))
        *size = (DatabaseSize){rows_integer(&rows, 0), rows_integer(&rows, 1)};
    return rows_end(&rows, error);
}

Rows rows_start(sqlite3 *database, const char *query)
{
    Rows rows = {.database = database};
    rows.status = sqlite3_prepare_v2(database, query, -1, &rows.statement, NULL);
    return rows;
}

void rows_bind_integer(Rows *rows, int parameter, int64_t integer)
{
    if (rows->status == SQLITE_OK)
        rows->status = sqlite3_bind_int64(rows->statement, parameter, integer);
}

void rows_bind_text(Rows *rows, int parameter, const char *text)
{
    if (rows->status == SQLITE_OK)
        rows->status = sqlite3_bind_text(rows->statement, parameter, text, -1, SQLITE_STATIC);
}

bool rows_next(Rows *rows)
{
    if (rows->status == SQLITE_OK || rows->status == SQLITE_ROW)
        rows->status = sqlite3_step(rows->statement);
    return rows->status == SQLITE_ROW;
}

bool rows_end(Rows *rows, Error *error)
{
    bool fine =
        rows->status == SQLITE_OK || rows->status == SQLITE_ROW || rows->status == SQLITE_DONE;
    if (rows->status == SQLITE_NOMEM)
        error_memory(error);
    else if (!fine)
        database_fail(rows->database, error);
    sqlite3_finalize(rows->statement);
    rows->statement = NULL;
    return fine;
}

bool rows_null(const Rows *rows, int column)
{
    return sqlite3_column_type(rows->statement, column) == SQLITE_NULL;
}

int64_t rows_integer(const Rows *rows, int column)
{
    return sqlite3_column_int64(rows->statement, column);
}

double rows_number(const Rows *rows, int column)
{
    return rows_null(rows, column) ? NAN : sqlite3_column_double(rows->statement, column);
}

const char *rows_optional_text(Rows *rows, int column)
{
    if (rows_null(rows, column))
        return NULL;
    const char *text = (const char *)sqlite3_column_text(rows->statement, column);
    if (!text)
        rows->status = SQLITE_NOMEM;
    return text ? text : "";
}

const char *rows_text(Rows *rows, int column)
{
    const char *text = rows_optional_text(rows, column);
    return text ? text : "";
}
