// The fuzz targets: each gives one of our readers any bytes, uses what it accepts, and aborts if a
// promise is broken. libFuzzer drives them through entry.c, and test_kept_inputs.c replays the
// inputs that once found a fault. They run from the project's top folder.
#pragma once

#include <limits.h>

#include "scenario/scenario.h"

#define FIXTURES "tests/fuzz/fixtures"
#define FIXTURE_SCENARIO FIXTURES "/yard.json"

typedef struct {
    const char *bytes; // with no NUL after them
    size_t length;
} FuzzInput;

typedef struct {
    const char *name;
    void (*run)(void *state, FuzzInput input);
    void *(*open)(void); // makes what all inputs share; this and `close` may be NULL
    void (*close)(void *state);
} FuzzTarget;

extern const FuzzTarget fuzz_scenario, fuzz_expression, fuzz_commands, fuzz_rpc, fuzz_web;
extern const FuzzTarget fuzz_recording, fuzz_sweep, fuzz_checkpoint;
extern const FuzzTarget fuzz_text, fuzz_tiled, fuzz_ldtk, fuzz_godot, fuzz_csv, fuzz_png;
extern const FuzzTarget *const fuzz_targets[]; // all of them, and then NULL

#define REQUIRE(promise) ((promise) ? (void)0 : fuzz_abort(#promise, NULL))
#define REQUIRE_DONE(call, error) ((call) ? (void)0 : fuzz_abort(#call, &(error)))
_Noreturn void fuzz_abort(const char *promise, const Error *error);

// Passes `fine` on. A refusal must blame the input, and say something.
bool fuzz_accepted(bool fine, const Error *error);
void fuzz_require_json(const char *text, size_t length);

// Serves `input` as the file "input", and the fixtures and the examples' libraries by the last part
// of their paths. It reaches nothing else.
FileReader fuzz_reader(const FuzzInput *input);

// An array of the fixtures' scenarios, the yard first.
enum { FIXTURE_COUNT = 2 };
void *fixtures_load(void);
void fixtures_free(void *scenarios);

// A new folder, for files alone.
typedef struct {
    char folder[PATH_MAX / 2];
} Scratch;

Scratch scratch_make(void);
const char *scratch_path(const Scratch *scratch, const char *name, char path[PATH_MAX]);
void scratch_remove(const Scratch *scratch);
