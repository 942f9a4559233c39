// Runs trees and machines. A Brain is constant and shared; all that one agent remembers is in a
// block of plain bytes that the world owns, zeroed at first and copied to fork.
#pragma once

#include "base/tick.h"
#include "brain/node.h"

typedef struct Brain Brain;

// Exactly one of `tree` and `machine` is given. NULL when memory runs out.
const Brain *brain_build(const Node *tree, const Machine *machine, double tick_rate, Arena *arena);
// A multiple of 8.
size_t brain_memory_size(const Brain *brain);

// X(KIND, id, name, whether it changes state). Those that do are always reported, and their ids are
// hashed, so an id is for ever.
//
// BLOCKED, from DETAIL_REASONS: a gate kept a node from being entered. It is too common to be worth
// an explanation below DETAIL_CHECKS.
//
// PASSED_OVER, from DETAIL_CHECKS: an observer or a transition was looked at and did not fire. If
// its explanation `holds`, the condition was true before too, or the transition's `to` is active.
// For an observer whose way is shut, the reason and explanation are those of the shut gate.
#define BRAIN_EVENTS(X)                                                                            \
    X(ENTER, 0, "enter", true)                                                                     \
    X(SUCCESS, 1, "success", true)                                                                 \
    X(FAILURE, 2, "failure", true)                                                                 \
    X(ABORT, 3, "abort", true)                                                                     \
    X(TRANSITION, 4, "transition", true)                                                           \
    X(BLOCKED, 5, "blocked", false)                                                                \
    X(PASSED_OVER, 6, "passed_over", false)

#define AS_ENUMERATOR(KIND, id, name, changes) BRAIN_##KIND = (id),
#define AS_NAME(KIND, id, name, changes) [id] = (name),
#define AS_TEST(KIND, id, name, changes) || ((changes) && kind == (id))

typedef enum { BRAIN_EVENTS(AS_ENUMERATOR) } BrainEventKind;

// NULL for a number that is no kind.
static inline const char *brain_event_name(BrainEventKind kind)
{
    static const char *const names[] = {BRAIN_EVENTS(AS_NAME)};
    return kind < sizeof names / sizeof *names ? names[kind] : NULL;
}

static inline bool brain_event_changes_state(BrainEventKind kind)
{
    return false BRAIN_EVENTS(AS_TEST);
}

#undef AS_ENUMERATOR
#undef AS_NAME
#undef AS_TEST

// The reason of the one abort that is routine, and that nothing decided.
#define REASON_PARALLEL_ENDED "the parallel ended"

typedef enum { DETAIL_CHANGES, DETAIL_REASONS, DETAIL_CHECKS } Detail;

// What a machine's event is about.
typedef struct {
    const Machine *machine;
    const State *from, *to;       // innermost states; `from` is NULL at the start
    const Transition *transition; // NULL at the start
} Passage;

typedef struct {
    BrainEventKind kind;
    bool of_machine; // and so it has a `passage`, and no `node`
    union {
        const Node *node;
        const Passage *passage; // good only during the report
    };
    // The rest is filled in from DETAIL_REASONS, though a failed action always has its reason.
    // `reason` is a condition's text or a fixed phrase,
    // and may be NULL. `explanation` is NULL unless a condition decided, and good only during the
    // report.
    const char *reason;
    const Explanation *explanation;
} BrainEvent;

// What `state`, `time_in_state`, `done` and `failed` mean at the moment.
typedef struct {
    const State *state; // the machine's innermost active state; NULL outside a machine
    Tick entered;       // this and `ended` belong to the state whose code is being evaluated
    Status ended;       // how its `update` last ended; STATUS_RUNNING if it has not
} StateFocus;

// One agent's brain at work, set up by the world for each call.
typedef struct {
    Scope scope;
    Tick now;
    double tick_rate;
    Detail detail;
    void (*report)(Actor *actor, const BrainEvent *event);
    StateFocus focus; // kept by the runner
    // An action may set these two. The runner resets them before each call of an action.
    const char *reason; // why it failed: static text, or text of the model
    Tick rest_until;    // its ticks before this one would do nothing, unless the agent is roused
    // The runner lowers this to the first tick in which running again could have any effect, given
    // that the agent's variables stay as they are and nothing rouses it, and that the scope's
    // `margin` is not used up. The world sets it to
    // TICK_NEVER first, and may skip the ticks before it. One that has passed means the next.
    Tick wake;
} Mind;

// One tick. Returns how the tree ended, or STATUS_RUNNING, as a machine always does.
Status brain_tick(const Brain *brain, void *memory, Mind *mind);
// Runs only those services of the root that are due. It leaves the mind's `focus` as it is.
void brain_serve(const Brain *brain, void *memory, Mind *mind);
// Aborts every running node and exits every active state. The next tick starts afresh.
void brain_abort(const Brain *brain, void *memory, Mind *mind, const char *reason);

// Where a brain stands between ticks. Leaves and states are numbered from 1, so that a world can
// keep them as plain data, and 0 is none.
typedef struct {
    uint32_t leaf;  // the first running one
    uint32_t state; // the innermost active state, of the first running machine
    StateFocus focus;
} BrainView;

BrainView brain_view(const Brain *brain, const void *memory);
// NULL if the brain has none of that number.
const Node *brain_leaf(const Brain *brain, uint32_t number);
const State *brain_state(const Brain *brain, uint32_t number);
// Whether every child and state that the memory names as active, or as history, is in the brain.
bool brain_is_sound(const Brain *brain, const void *memory);

// Calls `visit` for each running action, in pre-order.
typedef void LeafVisitor(const Node *leaf, void *state, void *data);
void brain_each_leaf(const Brain *brain, void *memory, LeafVisitor *visit, void *data);
