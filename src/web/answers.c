#include "web/answers.h"

#include <inttypes.h>

#include "explain/why.h"
#include "export/page.h"
#include "json/write.h"

bool param_whole(const JsonValue *params, const char *name, uint64_t most, uint64_t *whole,
                 Error *error)
{
    const JsonValue *value = json_get(params, name);
    return (value && json_to_seed(value, whole) && *whole <= most) ||
           error_set(error, ERROR_INPUT, "%s must be a whole number from 0 to %" PRIu64, name,
                     most);
}

bool answer_data(Recorder *recorder, const Model *model, Tick first, bool sequel, size_t limit,
                 Buffer *out, Error *error)
{
    const ExcerptRequest request = {.first = first, .last = TICK_NEVER};
    Excerpt excerpt = {0};
    Recording *recording = recorder_read(recorder, error);
    bool fine = recording && excerpt_open(&excerpt, recording, &request, error);
    excerpt.sequel = sequel;
    fine = fine && page_run_data(&excerpt, model, limit, out, error);
    excerpt_close(&excerpt);
    recording_close(recording);
    return fine;
}

// A tick of an agent that turns all the time takes ten times the bytes of a guard's, and only
// writing them tells.
bool answer_recent_data(Recorder *recorder, const Run *run, Tick span, size_t limit, Buffer *out,
                        Error *error)
{
    enum { SHRINKAGE = 4 };
    Tick tick = world_tick(run->world);
    Buffer data = {0};
    bool fine;
    for (span = span < tick ? span : tick;; span /= SHRINKAGE) {
        fine =
            answer_data(recorder, &run->scenario->model, tick - span, false, limit, &data, error);
        if (fine || error->kind != ERROR_INPUT || span == 0)
            break;
        buffer_clear(&data);
    }
    if (fine)
        json_raw(out, data.bytes);
    buffer_free(&data);
    return fine;
}

bool answer_why(Recorder *recorder, const JsonValue *params, Buffer *out, Error *error)
{
    const QueryLimits limits = {.seconds = WEB_WHY_SECONDS};
    WhyQuestion question = {.agent = json_get_text(params, "agent"), .limits = &limits};
    if (!question.agent)
        return error_set(error, ERROR_INPUT, "agent must be a name");
    if (!param_whole(params, "tick", MAX_TICKS, &question.tick, error))
        return false;
    Buffer text = {0};
    Recording *recording = recorder_read(recorder, error);
    bool fine = recording && why_answer(recording, &question, &text, error);
    json_text(out, buffer_string(&text));
    buffer_free(&text);
    recording_close(recording);
    return fine;
}
