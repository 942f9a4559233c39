// The index of who is near whom, as a world holds it. sense/proximity.c has the method.
#pragma once

#include "nav/neighbours.h"
#include "world/state/pools.h"

typedef enum {
    TRACE_SOLID = 1,
    TRACE_FIXED = 2,
    TRACE_UNDER_WAY = 4,
    TRACE_STANDING = 8,
    TRACE_SETTLED = 16,
    TRACE_SHUFFLES = 32,
} TraceFlag;

// All that a walker reads of another body as it steers, in one cache line.
typedef struct {
    Vec2 origin, velocity; // it is `velocity` times the tier's age from `origin`
    double radius;
    float way_x, way_y;
    Tick steer_at;
    Slot slot, following;
    uint32_t flags;
} Trace;

// Some bodies, where they were when it was sorted. All columns are in the order of `index`.
typedef struct {
    Neighbours index;
    ARRAY(float) x, y; // of the solid ones, and unset for the rest
    ARRAY(Trace) traces;
    ARRAY(Slot) members; // and perhaps some who have left
    double spacing;
    double fastest, largest; // no member's step or radius is greater
    double widest;           // the same for the solid ones
    uint32_t age;            // move phases since it was sorted
    uint32_t oldest;         // past this it is sorted again
    bool sorted;
} Tier;

typedef enum { TIER_USUAL, TIER_STILL, TIER_ODD, TIER_ODDEST, TIER_LOOSE, TIER_COUNT } TierName;

enum { NO_ENTRY = (1 << 28) - 1 }; // until its tier is sorted

typedef struct {
    uint32_t tier : 3; // TIER_COUNT for none
    uint32_t entry : 28;
    uint32_t noted : 1; // it is in `changed`
} Whereabouts;

typedef struct {
    Tier tiers[TIER_COUNT];
    uint32_t used;                  // a bit for each tier that has members
    ARRAY(Whereabouts) whereabouts; // by slot
    ARRAY(Slot) changed;            // those who may no longer be where the index allows for
    ARRAY(Neighbour) things;        // scratch
    uint64_t debt;                  // the work that the loose tier has cost
    bool assigned;                  // every body is in a tier, or in `changed`
    bool ready;
    bool has_set_out; // the still tier has once been freed
} Proximity;
