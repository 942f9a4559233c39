// Plays one run from tick 0 to its end, for `run`, `test` and `sweep` alike: attaches the
// recorder, the metrics, the expectations and the coverage, and decides when it is over.
//
//     if (play_start(&play, scenario, &options, error) && play_to_end(&play, error)) read it;
//     play_free(&play);
#pragma once

#include "record/replay.h"
#include "run/coverage.h"
#include "run/expectations.h"
#include "run/metrics.h"

enum { EXPECT_SQL_SECONDS = 300 }; // for one query

// Which expectations are judged, as bits.
enum { JUDGE_PLAIN = 1, JUDGE_RATES = 2 };

typedef enum {
    RECORD_NOTHING,
    RECORD_FOR_QUERIES, // into a temporary file, and only if an `sql` expectation is judged
    RECORD_TEMPORARILY,
    RECORD_TO_PATH,
} RecordChoice;

// All that it points at must outlive the play.
typedef struct {
    uint64_t seed;
    Tick last_tick; // TICK_NEVER: the scenario's duration
    unsigned judged;
    RecordChoice record;
    const char *path;
    bool overwrite;
    // The rest may be left zero.
    Recording *origin; // is replayed, with its own scenario and seed, up to `fork_tick`
    Tick fork_tick;
    const CommandList *commands; // timed, and after `fork_tick`
    Coverage *coverage;
    Parallel parallel;
    const atomic_bool *interrupt; // ends the run between ticks once it is set
} PlayOptions;

typedef enum {
    ENDING_NONE,
    ENDING_DURATION,
    ENDING_TICKS, // at a `last_tick` other than the duration
    ENDING_STOP_WHEN,
    ENDING_INTERRUPTED,
} Ending;

// Its user may read all of it, but not move it.
typedef struct {
    Run run;
    PlayOptions options;
    Recorder *recorder;
    Replay *replay;    // until the fork
    Verdict *verdicts; // by expectation; NULL if none is judged
    uint32_t next_command;
    Ending ending;
} Play;

// The run at tick 0. It is to be freed even after a failure.
bool play_start(Play *play, const Scenario *scenario, const PlayOptions *options, Error *error);
// One tick, unless it is interrupted. Call it only while there is no ending.
bool play_step(Play *play, Error *error);
// The steps that remain. Then every verdict is settled, and the recording is closed.
bool play_to_end(Play *play, Error *error);
void play_free(Play *play);

// "duration", "ticks", "stop_when" or "interrupted".
const char *ending_name(Ending ending);
