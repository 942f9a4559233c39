// What the parts of `why` share. The answer is put together as JSON, and the text for people is
// made from that, so the two always say the same.
//
//     why.c          what the recorded rows say of the agent
//     why_branch.c   its running nodes and its latest abort
//     why_inputs.c   the values that a condition read, and who wrote them
//     why_choices.c  the branches and transitions not taken, by simulating again
//     why_text.c     the text
#pragma once

#include "explain/why.h"
#include "json/write.h"

typedef struct {
    Recording *recording;
    const WhyQuestion *question;
    const char *type; // the agent's
    Buffer *out;
    Arena arena;
    Error *error;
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

// Each of these writes members of the answer.
bool why_branch(Inquiry *inquiry);
bool why_choices(Inquiry *inquiry);
// Writes a list of {name, stands_for, value, written: {tick, writer}}, for the members of a JSON
// object whose values were read at that moment. `aliases` is as aliases.h writes it. For either,
// NULL or "" is an empty object.
bool why_inputs(Inquiry *inquiry, const char *inputs, const char *aliases, Moment moment);

void why_text(const JsonValue *answer, Buffer *out);
