// Loading is a function of the files that it reads, so those are the ones to watch: the loader's
// reader notes each one's stamp just before reading it, found or not. Stamps are polled by path,
// which needs no care for editors that save by renaming, for links, or for network mounts.
//
// One thread waits, loads and runs. The site's threads only read what it has published, and leave
// new settings for it.
#include "web/watch.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <uv.h>

#include "batch/play.h"
#include "explain/diff.h"
#include "export/page.h"
#include "record/compare.h"
#include "scenario/journal_json.h"
#include "web/answers.h"
#include "web/site.h"
#include "json/write.h"

enum { POLL_MILLISECONDS = 25 };

// All zero for a file that is not there.
typedef struct {
    int64_t inode, size, modified[2], changed[2];
} Stamp;

typedef struct {
    char *path;
    Stamp stamp;
} WatchedFile;

// A scenario, and its run.
typedef struct {
    Scenario *scenario;
    Play play;
    Buffer data;   // the page's
    Buffer report; // its params and verdicts, and where it parts from the one before
} Take;

struct Watch {
    WatchOptions options;
    Site *site;
    ARRAY(WatchedFile) files;
    atomic_bool asked, running;
    uv_mutex_t lock; // guards the rest
    Buffer settings; // {"seed": text or null, "params": {name: text}}
    Buffer problems; // of the latest attempt, as a list
    Take *good;      // the latest; or NULL
    uint32_t attempts, good_attempt;
};

static Stamp stamp_of(const char *path)
{
    struct stat facts;
    if (stat(path, &facts) != 0)
        return (Stamp){0};
    return (Stamp){(int64_t)facts.st_ino,
                   facts.st_size,
                   {facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec},
                   {facts.st_ctim.tv_sec, facts.st_ctim.tv_nsec}};
}

static bool read_and_watch(void *data, const char *path, size_t limit, Buffer *contents,
                           Error *error)
{
    Watch *watch = data;
    WatchedFile file = {strdup(path), stamp_of(path)};
    if (file.path && ARRAY_PUSH(&watch->files, file))
        return file_read_disk(NULL, path, limit, contents, error);
    free(file.path);
    return error_memory(error);
}

static void forget_files(Watch *watch)
{
    while (watch->files.count > 0)
        free(watch->files.items[--watch->files.count].path);
}

// Whether any file has changed since the last look. A change is remembered in `asked`.
static bool look_at_files(Watch *watch)
{
    bool changed = false;
    for (uint32_t i = 0; i < watch->files.count; i++) {
        WatchedFile *file = &watch->files.items[i];
        Stamp now = stamp_of(file->path);
        changed |= memcmp(&now, &file->stamp, sizeof now) != 0;
        file->stamp = now;
    }
    if (changed)
        watch->asked = true;
    return changed;
}

// A save can take several writes, so the files must also have been still for one poll.
bool watch_await_change(Watch *watch)
{
    while (!*watch->options.interrupt && (look_at_files(watch) || !watch->asked))
        uv_sleep(POLL_MILLISECONDS);
    return !*watch->options.interrupt;
}

static void take_free(Take *take)
{
    if (!take)
        return;
    play_free(&take->play);
    scenario_free(take->scenario);
    buffer_free(&take->data);
    buffer_free(&take->report);
    free(take);
}

// Checks the settings, and gives them in the forms that loading and playing take. `seed` is left
// as it is if they have none.
static bool read_settings(const JsonValue *settings, Arena *arena, LoadOptions *options,
                          uint64_t *seed, Error *error)
{
    const JsonValue *params = json_get(settings, "params");
    if (json_given(settings, "seed") && !param_whole(settings, "seed", UINT64_MAX, seed, error))
        return false;
    if (!json_is(params, JSON_OBJECT))
        return error_set(error, ERROR_INPUT, "params must be an object");
    ParamOverride *overrides = ARENA_NEW(arena, ParamOverride, json_count(params) + 1);
    if (!overrides)
        return error_memory(error);
    options->overrides = overrides;
    JSON_EACH (param, params) {
        if (!json_is(param, JSON_TEXT))
            return json_fail(param, error, "a value must be text, as --set takes it");
        overrides[options->override_count++] = (ParamOverride){param->string, param->valuestring};
    }
    return true;
}

static bool load(Watch *watch, Take *take, uint64_t *seed, Diagnostics *found, Error *error)
{
    Arena arena = {0};
    uv_mutex_lock(&watch->lock);
    watch->asked = false;
    const JsonValue *settings = json_parse(buffer_string(&watch->settings), watch->settings.length,
                                           JSON_STRICT, NULL, &arena, error);
    uv_mutex_unlock(&watch->lock);

    const FileReader reader = {read_and_watch, watch};
    LoadOptions options = {.reader = &reader, .diagnostics = found};
    forget_files(watch);
    if (settings && read_settings(settings, &arena, &options, seed, error))
        take->scenario = scenario_load(watch->options.path, &options, error);
    if (take->scenario && !json_given(settings, "seed"))
        *seed = take->scenario->seed;
    arena_free(&arena);
    return take->scenario != NULL;
}

// Leaves the play without an ending if it is overtaken by a change.
static bool play(Watch *watch, Take *take, uint64_t seed, Error *error)
{
    const PlayOptions options = {.seed = seed,
                                 .last_tick = watch->options.last_tick,
                                 .judged = JUDGE_PLAIN,
                                 .record = RECORD_TEMPORARILY,
                                 .interrupt = watch->options.interrupt};
    if (!play_start(&take->play, take->scenario, &options, error))
        return false;
    for (uint64_t looked = uv_hrtime(); take->play.ending == ENDING_NONE;) {
        if (uv_hrtime() - looked > POLL_MILLISECONDS * UINT64_C(1000000)) {
            looked = uv_hrtime();
            if (look_at_files(watch) || watch->asked)
                return true;
        }
        if (!play_step(&take->play, error))
            return false;
    }
    return play_to_end(&take->play, error);
}

static void write_params(const Take *take, Buffer *out)
{
    json_open_field(out, "params", '{');
    for (uint32_t i = 0; i < take->scenario->param_count; i++) {
        const Constant *param = &take->scenario->params[i];
        json_key(out, param->name);
        json_value(out, take->play.run.world, param->type, param->value);
    }
    json_close(out, '}');
}

static void write_verdicts(const Take *take, Buffer *out)
{
    json_open_field(out, "verdicts", '[');
    for (uint32_t i = 0; i < take->scenario->expectation_count; i++) {
        const Verdict *verdict = &take->play.verdicts[i];
        json_open(out, '{');
        expectation_write_fields(&take->scenario->expectations[i], out);
        json_text_field(out, "result", verdict_name(verdict->kind));
        json_text_field(out, "excuse", verdict->excuse);
        verdict_write_fields(verdict, take->play.options.seed, out);
        json_close(out, '}');
    }
    json_close(out, ']');
}

static bool write_parting(Recording *before, Recording *now, Buffer *out, Error *error)
{
    Arena arena = {0};
    Buffer text = {0};
    bool same;
    const JsonValue *report =
        diff_report(before, now, true, &text, &same, error)
            ? json_parse(text.bytes, text.length, JSON_STRICT, NULL, &arena, error)
            : NULL;
    const JsonValue *first = json_given(report, "first");
    buffer_clear(&text);
    json_open_field(out, "parting", '{');
    json_number_field(out, "lastBefore", before->last_tick);
    if (first) {
        compare_say(&text, first, "the run before", "this one");
        json_number_field(out, "tick", json_get(first, "tick")->valuedouble);
        json_text_field(out, "agent", json_get_text(first, "agent"));
        json_text_field(out, "text", buffer_string(&text));
    }
    json_close(out, '}');
    buffer_free(&text);
    arena_free(&arena);
    return report != NULL;
}

// `before` may be NULL.
static bool write_report(Take *take, Take *before, Error *error)
{
    Buffer *out = &take->report;
    json_open(out, '{');
    write_params(take, out);
    write_verdicts(take, out);
    Recording *old = before ? recorder_read(before->play.recorder, error) : NULL;
    Recording *now = old ? recorder_read(take->play.recorder, error) : NULL;
    bool fine = !before || (now && write_parting(old, now, out, error));
    recording_close(old);
    recording_close(now);
    json_close(out, '}');
    return fine && (!out->failed || error_memory(error));
}

static void write_problem(Buffer *out, const char *text, bool fatal)
{
    json_open(out, '{');
    json_text_field(out, "text", text);
    json_bool_field(out, "fatal", fatal);
    json_close(out, '}');
}

// `error` may be NULL.
static void write_problems(Buffer *out, Diagnostics *found, const Error *error)
{
    Buffer line = {0};
    buffer_clear(out);
    json_open(out, '[');
    if (error && found->errors == 0)
        write_problem(out, error->message, true);
    diagnostics_sort(found);
    for (uint32_t i = 0; i < found->list.count; i++) {
        buffer_clear(&line);
        diagnostic_write(&found->list.items[i], &line);
        write_problem(out, buffer_string(&line), found->list.items[i].severity == SEVERITY_ERROR);
    }
    json_close(out, ']');
    buffer_free(&line);
}

bool watch_run(Watch *watch, Error *error)
{
    Take *take = calloc(1, sizeof *take);
    Diagnostics found = {0};
    uint64_t seed = 0;
    watch->running = true;
    bool fine = (take || error_memory(error)) && load(watch, take, &seed, &found, error) &&
                play(watch, take, seed, error);
    if (!fine || (take->play.ending != ENDING_NONE && take->play.ending != ENDING_INTERRUPTED)) {
        fine = fine && answer_data(take->play.recorder, &take->scenario->model, 0, false,
                                   PAGE_MAX_DATA, &take->data, error);
        uv_mutex_lock(&watch->lock);
        fine = fine && write_report(take, watch->good, error);
        write_problems(&watch->problems, &found, fine ? NULL : error);
        watch->attempts++;
        watch->running = false;
        if (fine) {
            Take *replaced = watch->good;
            watch->good = take;
            watch->good_attempt = watch->attempts;
            take = replaced;
        }
        uv_mutex_unlock(&watch->lock);
    }
    take_free(take);
    diagnostics_free(&found);
    return fine;
}

static void write_raw_field(Buffer *out, const char *key, const Buffer *json)
{
    json_key(out, key);
    json_raw(out, buffer_string(json));
    out->failed |= json->failed;
}

// Gives what has happened since the attempt that the page has `seen`.
static bool tell_news(void *data, const JsonValue *params, Buffer *out, Error *error)
{
    Watch *watch = data;
    uint64_t seen;
    if (!param_whole(params, "seen", UINT32_MAX, &seen, error))
        return false;
    uv_mutex_lock(&watch->lock);
    json_open(out, '{');
    json_text_field(out, "file", watch->options.path);
    json_number_field(out, "attempt", watch->attempts);
    json_bool_field(out, "running", watch->running || watch->asked);
    write_raw_field(out, "settings", &watch->settings);
    if (seen < watch->attempts)
        write_raw_field(out, "problems", &watch->problems);
    if (seen < watch->good_attempt) {
        write_raw_field(out, "report", &watch->good->report);
        write_raw_field(out, "data", &watch->good->data);
    }
    json_close(out, '}');
    uv_mutex_unlock(&watch->lock);
    return true;
}

static bool change_settings(void *data, const JsonValue *params, Buffer *out, Error *error)
{
    Watch *watch = data;
    Arena arena = {0};
    uint64_t seed;
    bool valid = read_settings(params, &arena, &(LoadOptions){0}, &seed, error);
    arena_free(&arena);
    if (!valid)
        return false;
    uv_mutex_lock(&watch->lock);
    buffer_clear(&watch->settings);
    json_tree(&watch->settings, params);
    watch->asked = true;
    uv_mutex_unlock(&watch->lock);
    json_null(out);
    return true;
}

static bool tell_why(void *data, const JsonValue *params, Buffer *out, Error *error)
{
    Watch *watch = data;
    uv_mutex_lock(&watch->lock);
    bool fine = watch->good ? answer_why(watch->good->play.recorder, params, out, error)
                            : error_set(error, ERROR_INPUT, "there is no run yet");
    uv_mutex_unlock(&watch->lock);
    return fine;
}

static const Route routes[] = {
    {"news", tell_news},
    {"settings", change_settings},
    {"why", tell_why},
    {0},
};

static void write_first_settings(const WatchOptions *options, Buffer *out)
{
    json_open(out, '{');
    json_text_field(out, "seed", options->seed);
    json_open_field(out, "params", '{');
    for (uint32_t i = 0; i < options->override_count; i++) {
        const ParamOverride *override = &options->overrides[i];
        bool overruled = false;
        for (uint32_t later = i + 1; later < options->override_count; later++)
            overruled |= strcmp(options->overrides[later].name, override->name) == 0;
        if (!overruled)
            json_text_field(out, override->name, override->value);
    }
    json_close(out, '}');
    json_close(out, '}');
}

Watch *watch_open(const WatchOptions *options, Error *error)
{
    Watch *watch = calloc(1, sizeof *watch);
    if (!watch || uv_mutex_init(&watch->lock) != 0) {
        free(watch);
        error_memory(error);
        return NULL;
    }
    watch->options = *options;
    watch->asked = true;
    write_first_settings(options, &watch->settings);
    watch->site = site_open(options->port, "watch", routes, watch, error);
    if (watch->site)
        return watch;
    watch_close(watch);
    return NULL;
}

const char *watch_address(const Watch *watch)
{
    return site_address(watch->site);
}

void watch_close(Watch *watch)
{
    if (!watch)
        return;
    site_close(watch->site);
    take_free(watch->good);
    forget_files(watch);
    free(watch->files.items);
    buffer_free(&watch->settings);
    buffer_free(&watch->problems);
    uv_mutex_destroy(&watch->lock);
    free(watch);
}
