// What a served page asks of a run that is being recorded, or has been. Each appends one JSON
// value. The caller keeps other threads from the recorder meanwhile.
#pragma once

#include "record/recorder.h"
#include "json/json.h"

enum { WEB_WHY_SECONDS = 5 }; // for simulating again

// Reads a member of a request's params.
bool param_whole(const JsonValue *params, const char *name, uint64_t most, uint64_t *whole,
                 Error *error);

// The page's data, from tick `first` to the latest. A `sequel` is for a page that has all up to
// `first` already. More than `limit` bytes is an error of input.
bool answer_data(Recorder *recorder, const Model *model, Tick first, bool sequel, size_t limit,
                 Buffer *out, Error *error);
// That of the run's latest `span` ticks, or of fewer if those would pass the limit.
bool answer_recent_data(Recorder *recorder, const Run *run, Tick span, size_t limit, Buffer *out,
                        Error *error);
// What `tickfray why` prints for the `agent` and the `tick` in `params`, as text.
bool answer_why(Recorder *recorder, const JsonValue *params, Buffer *out, Error *error);
