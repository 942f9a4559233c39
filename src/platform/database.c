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

static bool unfit_file_system(const char *path, const char *lack, int number, Error *error)
{
    return error_set(error, ERROR_SYSTEM,
                     "%s: its file system has no %s (%s), which SQLite needs; use a local disk, "
                     "such as $TMPDIR, and copy the file to or from there",
                     path, lack, strerror(number));
}

static bool means_unsupported(int number)
{
    return number == ENOLCK || number == ENOSYS || number == EOPNOTSUPP || number == ENODEV ||
           number == EINVAL;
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
    case SQLITE_INTERRUPT: // a user's query that was stopped is not described here
        return error_set(error, ERROR_INPUT,
                         "%s seems damaged: its views work far longer than its size can explain",
                         path);
    case SQLITE_IOERR:
        if (sqlite3_extended_errcode(database) == SQLITE_IOERR_SHMMAP && means_unsupported(number))
            return unfit_file_system(path, "shared mapping of files", number, error);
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
        // Ours have none, and another's would run without a limit when a sweep goes on.
        sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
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

// Through SQLite's own descriptor: closing another would drop this process's locks on the file.
static sqlite3_file *file_of(sqlite3 *database)
{
    sqlite3_file *file = NULL;
    sqlite3_file_control(database, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    return file && file->pMethods ? file : NULL;
}

DatabaseHeader database_header(sqlite3 *database)
{
    DatabaseHeader header = {0};
    sqlite3_file *file = file_of(database);
    sqlite3_int64 size = 0;
    if (file) {
        file->pMethods->xRead(file, header.bytes, HEADER_SIZE, 0); // zeroes what is missing
        file->pMethods->xFileSize(file, &size);
    }
    header.file_size = size;
    return header;
}

// SQLite takes a lock that cannot be had at all for one that another program holds.
static bool check_locks(sqlite3 *database, const char *path, Error *error)
{
    sqlite3_file *file = file_of(database);
    errno = 0;
    if (file->pMethods->xLock(file, SQLITE_LOCK_SHARED) == SQLITE_OK) {
        file->pMethods->xUnlock(file, SQLITE_LOCK_NONE);
        return true;
    }
    return !means_unsupported(errno) || unfit_file_system(path, "locks", errno, error);
}

sqlite3 *database_open(const char *path, int flags, Error *error)
{
    Buffer name = {0};
    buffer_printf(&name, "%s%s", path[0] == '/' ? "" : "./", path);
    sqlite3 *database = open_named(name.failed ? NULL : name.bytes, path, flags, error);
    buffer_free(&name);
    if (!database || check_locks(database, path, error))
        return database;
    sqlite3_close(database);
    return NULL;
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
    char target[PATH_MAX], log[PATH_MAX + sizeof "-wal"];
    struct stat facts;
    snprintf(log, sizeof log, "%s-wal", realpath(path, target) ? target : path);
    return stat(log, &facts) == 0 ? facts.st_size : -1;
}

// Every connection to a file with a write-ahead log holds a lock for as long as it is open.
bool database_check_unshared(sqlite3 *database, const char *path, Error *error)
{
    sqlite3_file *file = file_of(database);
    int status = file->pMethods->xLock(file, SQLITE_LOCK_SHARED);
    if (status == SQLITE_OK) {
        status = file->pMethods->xLock(file, SQLITE_LOCK_EXCLUSIVE);
        file->pMethods->xUnlock(file, SQLITE_LOCK_SHARED);
    }
    return status != SQLITE_BUSY ||
           error_set(error, ERROR_INPUT, "%s is being written or read by another program", path);
}

static bool check_unused(const char *path, Error *error)
{
    Error ignored;
    sqlite3 *database =
        database_log_size(path) < 0 ? NULL : database_open(path, SQLITE_OPEN_READWRITE, &ignored);
    bool unused = !database || database_check_unshared(database, path, error);
    sqlite3_close(database);
    return unused;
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
    return overwrite ? check_unused(path, error) : already_exists(path, error);
}

// SQLite would play an earlier file's log into the new one.
static void remove_logs(const char *path)
{
    static const char *const endings[] = {"-wal", "-shm", "-journal"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        char log[sizeof(Draft){0}.name + sizeof "-journal"];
        snprintf(log, sizeof log, "%s%s", path, endings[i]);
        unlink(log);
    }
}

// A file that could not be written further would only be in the way of the next try.
static sqlite3 *open_new(const char *path, const char *target, Error *error)
{
    sqlite3 *database = database_open(path, SQLITE_OPEN_READWRITE, error);
    if (database && database_start_log(database, error))
        return database;
    sqlite3_close(database);
    unlink(target);
    remove_logs(target);
    return NULL;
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
        return open_new(path, draft.target, error);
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

static bool has_moved(sqlite3 *database)
{
    int moved = 0;
    sqlite3_file_control(database, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    return moved;
}

bool database_check_intact(sqlite3 *database, Error *error)
{
    if (database_header(database).bytes[HEADER_WRITE_VERSION] == WRITES_TO_LOG)
        return true;
    // Our log must not be played into what is there now.
    const char *path = sqlite3_db_filename(database, "main");
    sqlite3_db_config(database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    if (!has_moved(database))
        remove_logs(path);
    return error_set(error, ERROR_SYSTEM,
                     "%s was overwritten while it was being written, so the results are lost",
                     path);
}

static int copy_pages(sqlite3 *database, const char *name)
{
    sqlite3 *copy = NULL;
    int status = sqlite3_open_v2(name, &copy, SQLITE_OPEN_READWRITE, NULL);
    if (status == SQLITE_OK)
        status = sqlite3_exec(copy, "PRAGMA journal_mode = OFF", NULL, NULL, NULL);
    sqlite3_backup *backup =
        status == SQLITE_OK ? sqlite3_backup_init(copy, "main", database, "main") : NULL;
    int copied = backup ? sqlite3_backup_step(backup, -1) : sqlite3_errcode(copy);
    sqlite3_backup_finish(backup);
    // The copy has come to be marked as having a log, as its original is.
    status = copied != SQLITE_DONE
                 ? copied
                 : sqlite3_exec(copy, "PRAGMA user_version; PRAGMA journal_mode = OFF", NULL, NULL,
                                NULL);
    sqlite3_close(copy);
    return status;
}

// A reader in the midst of a query needs the file's pages to stay as they are, for as long as it
// likes. So a whole copy takes over the name, and the reader keeps the old file and its log,
// nameless. Should we die between the two steps, the log holds only pages that the copy has too.
static bool supplant(sqlite3 *database, const char *path, Error *error)
{
    Draft draft;
    struct stat facts;
    draft_prepare(&draft, path);
    int failure = stat(path, &facts) == 0 ? draft_write(&draft, "", 0) : errno;
    if (!failure)
        failure = draft_close(&draft);
    int status = failure ? SQLITE_OK : copy_pages(database, draft.name);
    if (!failure && status == SQLITE_OK) {
        chmod(draft.name, facts.st_mode); // where the file system has such things
        failure = draft_commit(&draft, true);
    }
    draft_discard(&draft);
    remove_logs(draft.name);
    if (!failure && status == SQLITE_OK) {
        remove_logs(path);
        return true;
    }
    return error_set(error, ERROR_SYSTEM,
                     "%s is not whole without its -wal file, since another program is in the midst "
                     "of reading it, and no copy could be made (%s); once that program has closed "
                     "it, join the two with: sqlite3 FILE 'pragma journal_mode = delete'",
                     path, failure ? strerror(failure) : sqlite3_errstr(status));
}

// While anyone else is connected the log stays, empty.
static bool end_log(sqlite3 *database, Error *error)
{
    // SQLite does not wait for this lock by itself.
    int status = SQLITE_BUSY;
    for (int waited = 0; status == SQLITE_BUSY && waited < READERS_WAIT_MILLISECONDS;) {
        status = sqlite3_exec(database, "PRAGMA journal_mode = OFF", NULL, NULL, NULL);
        if (status == SQLITE_BUSY)
            waited += sqlite3_sleep(RETRY_MILLISECONDS);
    }
    return status == SQLITE_OK || status == SQLITE_BUSY || database_fail(database, error);
}

bool database_fold_log(sqlite3 *database, Error *error)
{
    if (!database_check_intact(database, error))
        return false;
    const char *path = sqlite3_db_filename(database, "main");
    int logged = 0, folded = 0;
    sqlite3_busy_timeout(database, READERS_WAIT_MILLISECONDS);
    int status =
        sqlite3_wal_checkpoint_v2(database, "main", SQLITE_CHECKPOINT_TRUNCATE, &logged, &folded);
    if (status != SQLITE_OK && status != SQLITE_BUSY)
        return database_fail(database, error);
    if (has_moved(database)) { // the checkpoint went by the descriptor, and so followed it
        if (access(path, F_OK) != 0 && status == SQLITE_OK)
            remove_logs(path);
        return error_set(error, ERROR_SYSTEM,
                         "%s was deleted, moved or replaced while it was being written, so the "
                         "results are not under that name",
                         path);
    }
    bool whole = status == SQLITE_OK || (logged >= 0 && folded == logged);
    return whole ? end_log(database, error) : supplant(database, path, error);
}

bool database_integer(sqlite3 *database, const char *query, int64_t *value, Error *error)
{
    Rows rows = rows_start(database, query);
    if (rows_next(&rows))
        *value = rows_integer(&rows, 0);
    return rows_end(&rows, error);
}

// Not through pragma_page_count and its like, which a table in the file could stand in for.
bool database_size(sqlite3 *database, DatabaseSize *size, Error *error)
{
    int64_t page = 0, pages = 0, unused = 0;
    if (!database_integer(database, "PRAGMA page_size", &page, error) ||
        !database_integer(database, "PRAGMA page_count", &pages, error) ||
        !database_integer(database, "PRAGMA freelist_count", &unused, error))
        return false;
    *size = (DatabaseSize){page, page * (pages - unused)};
    return true;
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
