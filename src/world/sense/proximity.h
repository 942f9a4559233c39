// Who is near whom.
#pragma once

#include "world/state/lanes.h"

bool proximity_update(World *world);

// Readies the index, as a phase that runs on many threads must first. False if the step has failed.
static inline bool proximity_refresh(World *world)
{
    return world->proximity.ready || proximity_update(world);
}

// Round the half of the move phase in which all move.
void proximity_begin_move(World *world);
void proximity_end_move(World *world);
// Retraces a body that has taken a stride, unless that outruns the index: then see proximity_note.
bool proximity_follow_stride(World *world, Slot slot, double step_squared);
// Brings a body's trace up to date. Its own lane may do that, while nobody steers.
void proximity_retrace(World *world, Slot slot);
// Whether it holds every body, with a true trace.
bool proximity_is_true(const World *world);
void proximity_free(Proximity *proximity);
size_t proximity_bytes(const Proximity *proximity);

// Set in a Neighbour's tag if it was solid when the index was built.
enum { TAG_SOLID = 1 };

// As it would be in a tier of that age.
Trace trace_of(const World *world, Slot slot, uint32_t age);

static inline Vec2 trace_position(const Trace *trace, uint32_t age)
{
    return vec2_add(trace->origin, vec2_scale(trace->velocity, age));
}

// The furthest that a member can be from its entry. The rest covers rounding in distances.
static inline double tier_drift(const Tier *tier)
{
    return tier->fastest * tier->age + 1.0 / FINE_STEPS;
}

typedef enum { BY_CENTRES, BY_SOLID_EDGES } Measure;

// Visits at least those who are within `reach` of `centre`, in no order that a result may depend
// on.
VISITING void proximity_visit(const World *world, Vec2 centre, double reach, Measure measure,
                              NeighbourVisitor *visit, void *data)
{
    for (uint32_t used = world->proximity.used; used; used &= used - 1) {
        const Tier *tier = &world->proximity.tiers[__builtin_ctz(used)];
        double more = tier_drift(tier) + (measure == BY_SOLID_EDGES ? tier->widest : 0);
        neighbours_visit(&tier->index, centre, reach + more, visit, data);
    }
}

// No body's radius and step come to more than this.
double proximity_longest_reach(const World *world);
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
