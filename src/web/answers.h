// What a served page asks of a run that is being recorded, or has been. Each appends one JSON
// value. The caller keeps other threads from the recorder meanwhile.
#pragma once

#include "record/recorder.h"

enum { WEB_WHY_SECONDS = 5 }; // for simulating again

// The page's data, from tick `first` to the latest. A `sequel` is for a page that has all up to
// `first` already.
bool answer_data(Recorder *recorder, const Model *model, Tick first, bool sequel, Buffer *out,
                 Error *error);
// What `tickfray why` prints for the `agent` and the `tick` in `params`, as text.
bool answer_why(Recorder *recorder, const JsonValue *params, Buffer *out, Error *error);
