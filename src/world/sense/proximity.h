// Who is near whom.
#pragma once

#include "world/state/lanes.h"

// Nobody's step in this tick, or held from it, was longer than `fastest`.
void proximity_note_move(World *world, double fastest);
// Readies the index, as a phase that runs on many threads must first. False if the step has failed.
bool proximity_refresh(World *world);
void proximity_free(Proximity *proximity);
size_t proximity_bytes(const Proximity *proximity);

// Set in a Neighbour's tag if it was solid when the index was built.
enum { TAG_SOLID = 1 };

// A distance within which a handful of agents usually stand. It depends on the age of the index.
double proximity_spacing(World *world);

typedef enum { AMONG_ALL, AMONG_TEAM, AMONG_OTHER_TEAMS, AMONG_GROUP } Among;

// Some of the agents within `range` of `centre`. Missiles and those with no body are never there.
typedef struct {
    Vec3 centre;
    double range;
    Among among;
    TextId name;         // of that team or group
    bool dead;           // in place of the living
    bool in_spawn_order; // in place of the order of slots
    uint32_t seen;       // set to how many were looked at, which depends on the age of the index
} Vicinity;

// Adds them to `lane->nearby`, and returns where they begin. That is a stack, so that one query can
// be made in the course of another: the caller sets its count back to there when it is done.
uint32_t agents_near(Lane *lane, Vicinity *vicinity);

static inline Slot nearby_slot(const Lane *lane, uint32_t index)
{
    return (Slot)(lane->nearby.items[index] % MAX_SLOTS);
}
