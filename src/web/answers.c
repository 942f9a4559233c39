#include "web/answers.h"

#include "explain/why.h"
#include "export/page.h"
#include "web/site.h"
#include "json/write.h"

bool answer_data(Recorder *recorder, const Model *model, Tick first, bool sequel, Buffer *out,
                 Error *error)
{
    const ExcerptRequest request = {.first = first, .last = TICK_NEVER};
    Excerpt excerpt = {0};
    Recording *recording = recorder_read(recorder, error);
    bool fine = recording && excerpt_open(&excerpt, recording, &request, error);
    excerpt.sequel = sequel;
    fine = fine && page_run_data(&excerpt, model, PAGE_MAX_DATA, out, error);
    excerpt_close(&excerpt);
    recording_close(recording);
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
