// Simulates a recording again, a tick at a time, from its scenario, seed and commands, and checks
// each tick's hash against the recorded one.
#pragma once

#include "record/recorder.h"

typedef struct Replay Replay;

// The world at tick 0. `scenario` is from recording_scenario, and `options` may be NULL. The
// recording and the scenario must outlive the replay. To record it anew, ask for diagnostics, and
// call recorder_open with replay_world before the first step.
Replay *replay_open(Recording *recording, const Scenario *scenario, const WorldOptions *options,
                    Error *error);
void replay_free(Replay *replay); // accepts NULL

World *replay_world(const Replay *replay);
// The caller now owns the world, and can only free the replay.
World *replay_take_world(Replay *replay);

// Whether the world's hash is the recorded one for its tick.
bool replay_matches(const Replay *replay);

// One tick, which must be in the recording. A mismatch is no failure here.
bool replay_step(Replay *replay, Error *error);

// After a mismatch, writes what differs as compare_tick does, with the recorded value as `a`. To
// find out, it simulates up to that tick once more.
bool replay_explain(const Replay *replay, Buffer *out, Error *error);

// Steps up to `tick`, giving each tick to `recorder` unless that is NULL. It fails at a mismatch,
// saying where, and whether other rules are why. To stay responsive, call it with rising ticks.
bool replay_advance(Replay *replay, Tick tick, Recorder *recorder, Error *error);
