// Simulates a recording again, a tick at a time. A replay is a run's source, which gives the
// recorded commands, and an observer of it, which checks each tick's hash against the recorded one.
#pragma once

#include "record/checkpoint.h"
#include "record/recorder.h"

typedef struct Replay Replay;

// Starts `run` at tick 0, as run_start does. `scenario` is from recording_scenario. The run owns
// the replay, and must stay where it is, and the recording open, until it is freed or run_detach
// lets it go on alone.
Replay *replay_start(Run *run, Recording *recording, const Scenario *scenario,
                     const WorldOptions *options, Error *error);

// The same, but from the checkpoint, whose world it takes; it must not be stepped beyond `last`.
// The ticks before are neither checked nor shown to observers.
Replay *replay_resume(Run *run, Recording *recording, const Scenario *scenario,
                      Checkpoint *checkpoint, Tick last, const WorldOptions *options, Error *error);

// The same from the latest checkpoint before `last`, or from tick 0 if there is none.
Replay *replay_start_near(Run *run, Recording *recording, const Scenario *scenario, Tick last,
                          const WorldOptions *options, Error *error);

// Whether the world's hash is the recorded one for its tick. A mismatch does not fail run_step.
bool replay_matches(const Replay *replay);

// Starts `run`, and steps it to `last` or to the first hash that differs. If none does, the rows
// are compared too. `*differs_at` is TICK_NEVER, or else `difference` gets what differs there, as
// compare_tick writes it, with the recorded value as `a`.
bool replay_check(Run *run, Recording *recording, const Scenario *scenario, Tick last,
                  Tick *differs_at, Buffer *difference, Error *error);

// Steps up to `tick`. It fails at a mismatch, saying where, and whether other rules are why. To
// stay responsive, call it with rising ticks.
bool replay_advance(Replay *replay, Tick tick, Error *error);
