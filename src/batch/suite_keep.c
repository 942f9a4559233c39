// Leaves a recording and a command for each failure. Runs repeat exactly, so none has to be kept
// before it is known to fail.
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/shell.h"
#include "batch/play.h"
#include "batch/suite.h"

static const char *take_text(Suite *suite, Buffer *text)
{
    const char *copy = text->failed ? NULL : arena_text(&suite->arena, text->bytes, text->length);
    buffer_free(text);
    return copy;
}

// One run shows a plain failure, but a rate takes all its seeds.
static const char *make_command(Suite *suite, const Case *one, uint32_t seed, bool rate)
{
    Buffer command = {0}, word = {0};
    buffer_text(&command, rate ? "tickfray test" : "tickfray run");
    shell_path(&command, one->path);
    buffer_printf(&command, " --seed %" PRIu64, one->first_seed + (rate ? 0 : seed));
    if (rate)
        buffer_printf(&command, " --seeds %" PRIu32, one->seeds);
    for (uint32_t i = 0; i < one->override_count; i++) {
        buffer_clear(&word);
        buffer_printf(&word, "%s=%s", one->overrides[i].name, one->overrides[i].value);
        buffer_text(&command, " --set");
        shell_word(&command, buffer_string(&word));
        command.failed |= word.failed;
    }
    buffer_free(&word);
    return take_text(suite, &command);
}

// How many earlier scenarios have this file name too, in other folders.
static uint32_t count_namesakes(const Suite *suite, const Case *one, Buffer *stem)
{
    uint32_t count = 0;
    Buffer other = {0};
    for (const Case *earlier = suite->cases; earlier < one; earlier++) {
        buffer_clear(&other);
        path_stem(earlier->path, &other);
        count += strcasecmp(buffer_string(&other), buffer_string(stem)) == 0;
        stem->failed |= other.failed;
    }
    buffer_free(&other);
    return count;
}

static const char *make_path(Suite *suite, const Case *one, uint64_t seed)
{
    Buffer stem = {0}, path = {0};
    path_stem(one->path, &stem);
    uint32_t namesakes = count_namesakes(suite, one, &stem);
    buffer_printf(&path, "%s/%s-seed-%" PRIu64, suite->options.keep, buffer_string(&stem), seed);
    if (namesakes > 0)
        buffer_printf(&path, ".%" PRIu32, namesakes + 1);
    buffer_text(&path, ".db");
    path.failed |= stem.failed;
    buffer_free(&stem);
    return take_text(suite, &path);
}

static const char *find_recording(const Case *one, uint32_t seed)
{
    for (uint32_t i = 0; i < case_check_count(one); i++) {
        if (one->checks[i].evidence.recording && one->checks[i].example == seed)
            return one->checks[i].evidence.recording;
    }
    return NULL;
}

static bool record_run(Suite *suite, const Case *one, uint32_t seed, Evidence *evidence,
                       Error *error)
{
    evidence->recording = find_recording(one, seed);
    if (evidence->recording)
        return true;
    PlayOptions options = {
        .seed = one->first_seed + seed,
        .last_tick = TICK_NEVER,
        .record = RECORD_TO_PATH,
        .path = make_path(suite, one, one->first_seed + seed),
        .overwrite = true,
        .interrupt = suite->options.work.interrupt,
    };
    if (!options.path)
        return error_memory(error);
    if (mkdir(suite->options.keep, 0777) != 0 && errno != EEXIST)
        return error_set(error, ERROR_INPUT, "%s: cannot create the folder: %s",
                         suite->options.keep, uv_strerror(uv_translate_sys_error(errno)));
    Play play;
    bool played = play_start(&play, one->scenario, &options, error) && play_to_end(&play, error);
    // A run that meets its error again leaves the ticks before it, if it had any.
    bool repeated = !played && seed == one->error_seed && error->kind == ERROR_INPUT;
    if (repeated && !play.run.world) {
        play_free(&play);
        return true;
    }
    if (played || (repeated && play.recorder && recorder_finish(play.recorder, true, error)))
        evidence->recording = options.path;
    play_free(&play);
    return evidence->recording != NULL;
}

bool suite_keep_failures(Suite *suite, Error *error)
{
    bool kept = true;
    for (Case *one = suite->cases; one < suite->cases + suite->case_count; one++) {
        for (uint32_t i = 0; i < case_check_count(one); i++) {
            Check *check = &one->checks[i];
            if (check->kind != VERDICT_FAILED)
                continue;
            bool rate = one->scenario->expectations[i].has_rate;
            check->evidence.command = make_command(suite, one, check->example, rate);
            if (!check->evidence.command)
                return error_memory(error);
            kept = kept && record_run(suite, one, check->example, &check->evidence, error);
        }
        if (one->status != CASE_ERROR || one->error_seed == NO_SEED)
            continue;
        one->evidence.command = make_command(suite, one, one->error_seed, false);
        if (!one->evidence.command)
            return error_memory(error);
        kept = kept && record_run(suite, one, one->error_seed, &one->evidence, error);
    }
    return kept;
}
