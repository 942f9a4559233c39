// Who is near whom.
#pragma once

#include "nav/sift.h"
#include "world/state/lanes.h"

bool proximity_update(World *world);

// Readies the index, as a phase that runs on many threads must first. False if the step has failed.
static inline bool proximity_refresh(World *world)
{
    return world->proximity.ready || proximity_update(world);
}

// Before the half of the move phase in which all move.
static inline void proximity_grow_older(World *world)
{
    Proximity *proximity = &world->proximity;
    for (uint32_t used = proximity->used; used; used &= used - 1) {
        Tier *tier = &proximity->tiers[__builtin_ctz(used)];
        if (++tier->age > tier->oldest)
            tier->sorted = proximity->ready = false;
    }
    if (proximity->used >> TIER_LOOSE) {
        proximity->debt += world->due.count;
        proximity->ready &= proximity->debt <= world->present;
    }
}

// Retraces a body that has taken a stride, unless that outruns the index: then see proximity_note.
bool proximity_follow_stride(World *world, Slot slot, double step_squared);
// For the phases that run on one thread: only its motion has changed, and not by a stride.
void proximity_follow_jump(World *world, Slot slot);
// Shows in a walker's trace a change of its stance or its `steer_at`. It may be thinking.
void proximity_restate(World *world, Slot slot);
// Whether it holds every body, with a true trace.
bool proximity_is_true(const World *world);
void proximity_free(Proximity *proximity);
size_t proximity_bytes(const Proximity *proximity);

// Set in a Neighbour's tag if it was solid when the index was built.
enum { TAG_SOLID = 1 };

static inline Whereabouts whereabouts_of(const Proximity *proximity, Slot slot)
{
    return proximity->assigned && slot < proximity->whereabouts.count
               ? proximity->whereabouts.items[slot]
               : (Whereabouts){TIER_COUNT};
}

// NULL if it has none.
static inline Trace *proximity_trace(const World *world, Slot slot)
{
    Whereabouts at = whereabouts_of(&world->proximity, slot);
    return at.tier != TIER_COUNT && at.entry != NO_ENTRY
               ? &world->proximity.tiers[at.tier].traces.items[at.entry]
               : NULL;
}

static inline Vec2 trace_position(const Trace *trace, double age)
{
    return vec2_add(trace->origin, vec2_scale(trace->velocity, age));
}

// The furthest that a member can be from its entry. The rest covers rounding in distances.
static inline double tier_drift(const Tier *tier)
{
    return tier->fastest * tier->age + 1.0 / FINE_STEPS;
}

// Visits at least those whose centres are within `reach`, in no order that a result may depend on.
VISITING void proximity_visit(const World *world, Vec2 centre, double reach,
                              NeighbourVisitor *visit, void *data)
{
    for (uint32_t used = world->proximity.used; used; used &= used - 1) {
        const Tier *tier = &world->proximity.tiers[__builtin_ctz(used)];
        neighbours_visit(&tier->index, centre, reach + tier_drift(tier), visit, data);
    }
}

typedef void SolidVisitor(const Trace *trace, Vec2 place, void *data);

typedef struct {
    Sifter *sift;
    SolidVisitor *visit;
    void *data;
    const bool *has_enough; // if not NULL, the visits end soon after this is set
    const Tier *tier;
    Sieve sieve;
} SolidVisit;

VISITING void visit_solid_stretch(uint32_t first, uint32_t end, void *data)
{
    const SolidVisit *visit = data;
    const Tier *tier = visit->tier;
    for (; first < end && !(visit->has_enough && *visit->has_enough); first += SIFT_MOST) {
        Sieve sieve = visit->sieve;
        uint64_t near = visit->sift(&sieve, tier->x.items + first, tier->y.items + first,
                                    end - first < SIFT_MOST ? end - first : SIFT_MOST);
        const Trace *traces = tier->traces.items + first;
        for (double age = tier->age; near; near &= near - 1) {
            const Trace *trace = &traces[(uint32_t)__builtin_ctzll(near)];
            visit->visit(trace, trace_position(trace, age), visit->data);
        }
    }
}

// Visits at least the solid bodies whose centres are within `reach` of `centre`, and `radii` of
// their own radii more, in no order that a result may depend on.
VISITING void proximity_sift(const World *world, Vec2 centre, double reach, double radii,
                             SolidVisit visit)
{
    for (uint32_t used = world->proximity.used; used; used &= used - 1) {
        const Tier *tier = visit.tier = &world->proximity.tiers[__builtin_ctz(used)];
        double far = reach + radii * tier->widest + tier_drift(tier);
        visit.sieve = sieve_for(centre, far);
        neighbours_visit_stretches(&tier->index, centre, far, visit_solid_stretch, &visit);
    }
}

// The same, for those whose edges are within `reach`.
VISITING void proximity_visit_solid(const World *world, Vec2 centre, double reach,
                                    SolidVisitor *visit, void *data)
{
    proximity_sift(world, centre, reach, 1, (SolidVisit){SIMD_CHOICE(sift), visit, data});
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
