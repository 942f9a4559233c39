// One request being carried out. A method is a chain of stages, each of which returns the next and
// says what that one needs; this module waits for those things and runs it where it belongs.
#pragma once

#include <stdatomic.h>

#include "server/base/fault.h"
#include "server/rpc/state.h"
#include "json/json.h"

typedef struct Method Method;

enum {
    NEEDS_WORKER = 1, // it may block or take long
    NEEDS_WORLD = 2,  // nobody else uses the session's world meanwhile
    // Also, from now until the call ends, no other call that needs the turn gets the world. Those
    // that move a world in time ask for this, so that they happen one after another.
    NEEDS_TURN = 4 | NEEDS_WORLD,
    // Those who wait for the world go first. Otherwise a call keeps it from stage to stage.
    AFTER_OTHERS = 8,
    // With NEEDS_WORKER: it is held to the same rules, but tried on the loop's own thread.
    LIKELY_QUICK = 16,
    AFTER_PARTS = 32, // all the parts that the call has started have ended
};

typedef struct Next {
    struct Next (*stage)(Call *call);
    unsigned needs;
} Next;

// The call has ended: with `fault`, if that has a code, and otherwise with `result`.
#define CALL_ENDS ((Next){0})

// Whoever starts a call fills in the first group, in memory that is otherwise zeroed.
struct Call {
    Server *server;
    Client *client; // NULL for the server's own calls
    const Method *method;
    const JsonValue *params; // checked against the method's; may be NULL
    Arena *arena;            // lasts as long as the call
    void (*ended)(Call *call);

    Session *session; // the one that its `world` names, if it has that param
    void *state;      // the method's own, zeroed
    atomic_bool cancelled;
    bool active;
    Loan loan; // for the stage that is running
    Buffer result;
    Fault fault;

    Next next;
    uint32_t slices; // of work that it has had
    bool recovering; // its world, which was set back
    WorkItem work_item;
    Call *behind; // in the session's queue

    Call *whole, *next_part; // of a part
    Call *parts;
    uint32_t active_parts;
    bool awaits_parts;
};

// `ended` is called on the loop, perhaps before this returns. `session` may be NULL.
void call_start(Call *call, Session *session);
// Starts a call as a part of another, from a stage of that one on the loop, or again from the
// part's own `ended`. This is how a call works on many worlds. Cancelling the whole cancels its
// parts.
void call_start_part(Call *whole, Call *part, Session *session);
// Whether the call, or a part of it, is at work on that world or waits for it.
bool call_uses(const Call *call, const Session *session);
// A stage that is running notices this itself. A call that is waiting for its world ends soon.
void call_cancel(Call *call);

// NULL if it was not given.
const JsonValue *call_param(const Call *call, const char *name);
// False unless it was given as true.
bool call_flag(const Call *call, const char *name);
// For stages: these set the fault and return CALL_ENDS. The first gives a code to the error that is
// already in `call->fault`.
Next call_fail(Call *call, RpcCode code);
Next call_refuse(Call *call, const JsonValue *param, const char *message);

// NEEDS_WORKER, with LIKELY_QUICK if a tick or a copy of the call's world is likely to be quicker
// than the trip.
unsigned call_worker_if_slow(const Call *call);

// Steps the call's world for one slice, wherever its stage is running. False after a fault.
bool call_advance(Call *call, StepGoal *goal);
