// Delta debugging (Zeller and Hildebrandt, 2002), with two edits: to cut steps out, so that all
// later moves come sooner, and to drop moves and leave the rest where they are. An edit stands if
// a run from tick 0 still breaks the expectation, and no later. Spans are halved until neither
// edit helps. Then short spans are tried at every offset, since a detour can only go as a whole.
#include "hunt/shrink.h"

#include <stdlib.h>

enum { LONGEST_DETOUR = 16, LEAST_ALLOWANCE = 100000 };

typedef enum { EDIT_CUT_STEPS, EDIT_DROP_MOVES } EditKind;

typedef struct {
    EditKind kind;
    uint32_t first, count; // of steps, or of moves
} Edit;

typedef struct {
    Hunt *hunt;
    uint64_t allowance; // the steps that it may still play
    uint32_t edits;     // how many have stood
    bool failed;
    Error *error;
} Shrinker;

// False if the edit removes the move.
static bool apply(Edit edit, uint32_t index, Move *move)
{
    uint32_t place = edit.kind == EDIT_CUT_STEPS ? move->step : index;
    if (place < edit.first)
        return true;
    if (place - edit.first < edit.count)
        return false;
    if (edit.kind == EDIT_CUT_STEPS)
        move->step -= edit.count;
    return true;
}

// Moves that are no longer allowed are left out.
static bool play_edited(Shrinker *shrinker, Attempt *attempt, Edit edit)
{
    const Hunt *hunt = shrinker->hunt;
    uint32_t next = 0;
    while (!attempt_is_over(attempt) && world_tick(attempt->run.world) < hunt->tick) {
        for (; next < hunt->script.moves.count; next++) {
            Move move = hunt->script.moves.items[next];
            if (!apply(edit, next, &move))
                continue;
            if (move.step > attempt->step)
                break;
            if (attempt_allows(attempt, move) && !attempt_move(attempt, move, shrinker->error))
                return false;
        }
        if (!attempt_step(attempt, shrinker->error))
            return false;
        shrinker->allowance -= shrinker->allowance > 0;
    }
    return true;
}

static bool may_go_on(const Shrinker *shrinker)
{
    return !shrinker->failed && shrinker->allowance > 0 && !hunt_is_interrupted(shrinker->hunt);
}

// Returns whether it stands.
static bool try_edit(Shrinker *shrinker, uint64_t seed, Edit edit)
{
    Hunt *hunt = shrinker->hunt;
    Attempt attempt;
    shrinker->failed =
        !attempt_start(&attempt, hunt->scenario, seed, hunt->broken, shrinker->error) ||
        !play_edited(shrinker, &attempt, edit);
    bool stands = !shrinker->failed && attempt.broken == hunt->broken &&
                  world_tick(attempt.run.world) <= hunt->tick;
    if (stands) {
        Script longer = hunt->script;
        hunt->script = attempt.script;
        hunt->tick = world_tick(attempt.run.world);
        attempt.script = longer;
        shrinker->edits++;
    }
    attempt_free(&attempt);
    return stands;
}

// An edit that begins below this changes the script.
static uint32_t extent(const Script *script, EditKind kind)
{
    uint32_t count = script->moves.count;
    return kind == EDIT_CUT_STEPS && count > 0 ? script->moves.items[count - 1].step + 1 : count;
}

static void try_spans(Shrinker *shrinker, EditKind kind, uint32_t count, uint32_t stride)
{
    const Script *script = &shrinker->hunt->script;
    for (Edit edit = {kind, 0, count}; edit.first < extent(script, kind) && may_go_on(shrinker);) {
        if (!try_edit(shrinker, script->seed, edit))
            edit.first += stride;
    }
}

static void try_halves(Shrinker *shrinker, EditKind kind)
{
    for (uint32_t count = extent(&shrinker->hunt->script, kind); count > 0; count /= 2)
        try_spans(shrinker, kind, count, count);
}

bool shrink(Hunt *hunt, Error *error)
{
    uint64_t steps = hunt->options.steps;
    Shrinker shrinker = {hunt, steps > LEAST_ALLOWANCE ? steps : LEAST_ALLOWANCE, .error = error};
    uint32_t before;
    do {
        before = shrinker.edits;
        if (hunt->script.seed != hunt->options.seed && may_go_on(&shrinker))
            try_edit(&shrinker, hunt->options.seed, (Edit){0});
        try_halves(&shrinker, EDIT_CUT_STEPS);
        try_halves(&shrinker, EDIT_DROP_MOVES);
        for (uint32_t count = 2; shrinker.edits == before && count <= LONGEST_DETOUR; count++)
            try_spans(&shrinker, EDIT_CUT_STEPS, count, 1);
    } while (shrinker.edits > before);
    return !shrinker.failed;
}
