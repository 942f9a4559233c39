// A sound checkpoint is changed and given a new checksum, as only a forger would. It must be
// refused, or else give a world that can be stepped with no stray address.
//
// Only the build that wrote a checkpoint reads it, so an input holds the changes alone. Its first
// byte picks a fixture and a tick, and each three after that are an offset and the byte to put
// there.
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "fuzz/fuzz.h"
#include "scenario/commands.h"

enum { TICKS_SAVED = 24, TICKS_STEPPED = 3, EDIT_BYTES = 3 };

typedef struct {
    Scenario **scenarios;
    Buffer saved[TICKS_SAVED * FIXTURE_COUNT];
} Checkpoints;

static void *save_checkpoints(void)
{
    Error error;
    Checkpoints *all = calloc(1, sizeof *all);
    REQUIRE(all);
    all->scenarios = fixtures_load();
    for (size_t i = 0; i < FIXTURE_COUNT; i++) {
        World *world = world_create(&all->scenarios[i]->model, 1, NULL, &error);
        REQUIRE_DONE(world, error);
        for (size_t at = i; at < COUNT_OF(all->saved); at += FIXTURE_COUNT) {
            REQUIRE_DONE(world_step(world, NULL, 0, &error), error);
            REQUIRE(world_save(world, &all->saved[at]) && all->saved[at].length <= UINT16_MAX);
        }
        world_free(world);
    }
    return all;
}

static void free_checkpoints(void *state)
{
    Checkpoints *all = state;
    for (size_t i = 0; i < COUNT_OF(all->saved); i++)
        buffer_free(&all->saved[i]);
    fixtures_free(all->scenarios);
    free(all);
}

static void forge(Buffer *saved, const uint8_t *edits, size_t length)
{
    size_t body = saved->length - sizeof(uint64_t);
    for (size_t at = 0; at + EDIT_BYTES <= length; at += EDIT_BYTES)
        saved->bytes[(edits[at] | (size_t)edits[at + 1] << 8) % body] = (char)edits[at + 2];
    uint64_t checksum = hash_bytes(saved->bytes, body, 0);
    memcpy(saved->bytes + body, &checksum, sizeof checksum);
}

static void run(void *state, FuzzInput input)
{
    const Checkpoints *all = state;
    const uint8_t *bytes = (const uint8_t *)input.bytes;
    if (input.length == 0)
        return;
    size_t chosen = bytes[0] % COUNT_OF(all->saved);
    const Scenario *scenario = all->scenarios[chosen % FIXTURE_COUNT];
    Buffer saved = {0};
    buffer_add(&saved, all->saved[chosen].bytes, all->saved[chosen].length);
    REQUIRE(!saved.failed);
    forge(&saved, bytes + 1, input.length - 1);
    Error error;
    World *world =
        world_restore(&scenario->model, saved.bytes, saved.length, act_reader(scenario), &error);
    if (fuzz_accepted(world, &error)) {
        world_set_options(world, &(WorldOptions){.diagnostics = true});
        for (int i = 0; i < TICKS_STEPPED && world_step(world, NULL, 0, &error); i++)
            continue;
    }
    world_free(world);
    buffer_free(&saved);
}

const FuzzTarget fuzz_checkpoint = {"checkpoint", run, save_checkpoints, free_checkpoints};
