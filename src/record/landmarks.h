// An agent's landmarks say where in its past the latest record of each sort lies: the last write of
// each variable, the last event of each node, and so on. A recording's logs are in order of time
// alone, which is what makes them cheap to write. Each checkpoint holds everybody's landmarks, so a
// search backwards reads the ticks since the checkpoint and then goes straight to the one that
// matters.
#pragma once

#include "base/buffer.h"
#include "world/world.h"

// What a landmark is about: one of these, plus a number.
#define SUBJECT_NODE (UINT64_C(1) << 56)     // its place in landmarks_list_nodes, or ACT_NODE
#define SUBJECT_VARIABLE (UINT64_C(2) << 56) // the TextId of its name
#define SUBJECT_TOPIC (UINT64_C(3) << 56)    // a transition or a death
#define SUBJECT_SPAN (UINT64_C(4) << 56)     // nothing: the start of a row of state_spans
#define SUBJECT_ABORT (UINT64_C(5) << 56)    // nothing: an abort that something decided
#define SUBJECT_LOCK (UINT64_C(6) << 56)     // tells the events of missiles' locks apart
#define SUBJECT_SORT(subject) ((subject) >> 56 << 56)
#define ACT_NODE UINT32_MAX

// A record's place in the whole run, which sorts as time does.
static inline uint64_t place_of(Tick tick, uint32_t seq)
{
    return (uint64_t)tick << 32 | seq;
}

typedef struct {
    uint64_t subject;
    uint64_t place; // of an abort or a lock's event; for a node, of its latest try; otherwise 0
    Tick tick;
    uint16_t kind;     // a node's BrainEventKind, or a lock's EventKind
    uint16_t reasoned; // whether a node's event had a reason
} Landmark;

typedef ARRAY(Landmark) Landmarks; // by subject

// These three return false when memory runs out.
bool landmarks_note(Landmarks *landmarks, uint64_t subject, Tick tick, uint64_t place);
bool landmarks_note_node(Landmarks *landmarks, uint32_t node, const BrainEvent *event,
                         uint64_t place);
// Keeps at least the locks that still hold, and the LOCKS_REMEMBERED that were last to end.
bool landmarks_note_lock(Landmarks *landmarks, uint32_t missile_serial, EventKind kind,
                         uint64_t place);
enum { LOCKS_REMEMBERED = 3 };

typedef ARRAY(const Node *) NodeList;

// Appends every node of the type's brain, in pre-order, as `nodes` has them. False when memory runs
// out.
bool landmarks_list_nodes(const AgentType *type, NodeList *nodes);

// Appends one agent's to those of a checkpoint.
void landmarks_save(Buffer *out, TextId name, const Landmarks *landmarks);

typedef struct {
    const Landmark *items;
    uint32_t count;
} SavedLandmarks;

// There are none for an agent that is not among the saved.
SavedLandmarks landmarks_of(const Buffer *saved, TextId name);
// NULL if there is none.
const Landmark *landmarks_find(SavedLandmarks landmarks, uint64_t subject);
