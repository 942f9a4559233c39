// What the parts of `why` share. The answer is put together as JSON, and the text for people is
// made from that, so the two always say the same.
//
//     why.c          what the recorded rows say of the agent
//     why_branch.c   its running nodes and its latest abort
//     why_inputs.c   the values that a condition read, and who wrote them
//     why_choices.c  the branches and transitions not taken, by simulating again
//     why_looks.c    whom its `detect` actions passed over, in the same simulation
//     why_others.c   effects on it, claims and who is in its way, from the same
//     why_text.c     the text
//     lookback.c     searches for the latest row of some sort
#pragma once

#include "explain/why.h"
#include "record/checkpoint.h"
#include "record/landmarks.h"
#include "json/write.h"

typedef struct {
    Recording *recording;
    const WhyQuestion *question;
    const char *type; // the agent's
    Buffer *out;
    Arena arena;
    Error *error;
    Checkpoint checkpoint;  // the one last read, without its world
    Tick checkpoint_serves; // the last tick known to come before the next one
} Inquiry;

// A place among all the rows of a recording.
typedef struct {
    int64_t tick, seq;
} Moment;

#define END_OF_TICK(tick) ((Moment){tick, INT64_MAX})

// Starts a query in which ?1 is the agent and ?2 the tick.
Rows inquiry_rows(const Inquiry *inquiry, const char *query);
// Writes the current row's first `count` columns as members, under their names.
void inquiry_columns(Inquiry *inquiry, Rows *rows, int count);

// An agent's past up to some tick: every row from `since` on, and before that only its landmarks.
typedef struct {
    Tick since;
    SavedLandmarks landmarks; // good until the next past or lookback
} Past;

Past inquiry_past(Inquiry *inquiry, const char *agent, Tick tick);

// The rows of a query that looks for an agent's latest record of a subject. ?1 is the agent, ?2 the
// tick, and ?3 to ?4 the ticks to search, which go further back as the rows run out.
typedef struct {
    Rows rows;
    Tick landmark; // still to be searched, or TICK_NEVER
} Lookback;

Lookback lookback_start(Inquiry *inquiry, const char *query, const char *agent, Tick tick,
                        uint64_t subject);
bool lookback_next(Lookback *lookback);

// Each of these writes members of the answer.
bool why_branch(Inquiry *inquiry);
bool why_choices(Inquiry *inquiry);
// Writes a list of {name, stands_for, value, written: {tick, writer, sender}}, for the members of a
// JSON object whose values were read at that moment. `aliases` is as aliases.h writes it. For
// either, NULL or "" is an empty object.
bool why_inputs(Inquiry *inquiry, const char *inputs, const char *aliases, Moment moment);

// The looks of this many ticks count, up to and with the one asked about.
enum { LOOKS_TICKS = 128 };

// A zeroed one is empty.
typedef struct {
    ARRAY(Buffer) latest;
    Table places; // in `latest`, by the action's address
    bool failed;
} Looks;

Onlooker looks_onlooker(Looks *looks, Tick tick);
void looks_free(Looks *looks);
// These two write members of the answer, which are empty for NO_SLOT.
void looks_write(const Looks *looks, Buffer *out);
void why_others(Buffer *out, World *world, Slot slot);

void why_text(const JsonValue *answer, Buffer *out);
