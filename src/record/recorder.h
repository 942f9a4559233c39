// Writes a run to a SQLite file. The caller's thread only copies each tick's journal into a bounded
// queue; a thread of the recorder's own writes it out, and commits within a second even if no more
// ticks come. One thread uses a recorder at a time.
#pragma once

#include "record/recording.h"
#include "run/run.h"

typedef struct Recorder Recorder;

// Starts with `world`, which is at tick 0 and has diagnostics on. A file at `path` is an error
// unless `overwrite` is set, and so is one that another recorder is writing. With no `path` the
// recording is temporary: recorder_read alone reaches it, and it leaves nothing behind. The
// scenario must outlive the recorder.
Recorder *recorder_open(const char *path, bool overwrite, const Scenario *scenario,
                        const World *world, Error *error);
// The same for a run's world, as an observer that takes each later tick. The run then owns it.
Recorder *recorder_attach(Run *run, const char *path, bool overwrite, Error *error);

// Call it after every step. Once writing has failed, this and the rest fail with the same error,
// and the file stays readable up to its last commit.
bool recorder_take(Recorder *recorder, const World *world, Error *error);
// Whether the queue is so full that the next recorder_take may have to wait for the disk.
bool recorder_would_wait(Recorder *recorder);

// Adds or replaces a row of `meta`. These are understood elsewhere: `metrics`, a JSON object;
// `stopped`, why the run ended, and `error`; `forked_from` and `forked_at`.
bool recorder_note(Recorder *recorder, const char *key, const char *value, Error *error);
bool recorder_note_tick(Recorder *recorder, const char *key, Tick tick, Error *error);
bool recorder_note_metrics(Recorder *recorder, const Run *run, Error *error);

// Waits until all that was taken is committed, so that other connections see it.
bool recorder_flush(Recorder *recorder, Error *error);

// Flushes, and opens what has been recorded so far; also after recorder_finish. Close it before the
// recorder is used again.
Recording *recorder_read(Recorder *recorder, Error *error);

// Fails if anyone else has its file open, so that another recorder could not replace that.
bool recorder_check_unshared(Recorder *recorder, Error *error);

// Writes the rest and the `status`, and folds the write-ahead log into the one file. Nothing more
// can be taken. A run that was cut short is `interrupted`, and otherwise as good as any.
bool recorder_finish(Recorder *recorder, bool interrupted, Error *error);

// Accepts NULL. A recording that was not finished is finished as interrupted, if that can be done.
void recorder_free(Recorder *recorder);
