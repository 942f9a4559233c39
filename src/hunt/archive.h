// The worlds that a hunt goes on from: for each trait, the attempt that reached it best, which is
// with the least gap and then in the fewest steps. Threads may share it while none changes it.
#pragma once

#include "hunt/attempt.h"
#include "hunt/traits.h"

enum {
    HUNT_MAX_TRAITS = 500000,
    HUNT_MAX_FAMILY_TRAITS = 50000,
    HUNT_MAX_WORLD_BYTES = 128 << 20,
};

typedef struct Kept Kept;

typedef struct {
    Kept *kept; // NULL once it has been let go, to make room
    double gap;
    uint32_t step;
    uint32_t family;
    uint32_t picks;
} Entry;

typedef struct {
    ARRAY(uint32_t) entries; // oldest first
    uint32_t holding;        // how many of them have a world
    uint32_t hand;           // the next to let go of its world
} Family;

// A zeroed one is empty.
typedef struct {
    ARRAY(Entry) entries;
    ARRAY(Family) families;
    ARRAY(uint32_t) varied; // the families of more than one trait
    Table entries_by_name, families_by_name;
    size_t bytes; // of the worlds
} Archive;

// Whether an attempt with these traits at this step is the best yet for any of them.
bool archive_wants(const Archive *archive, const Traits *traits, uint32_t step);
// Takes the attempt and leaves it empty, if it is wanted. False when memory runs out.
bool archive_offer(Archive *archive, Attempt *attempt, const Traits *traits);
// An attempt to go on from, good until the next offer; or NULL.
const Attempt *archive_pick(Archive *archive, Random *random);
void archive_free(Archive *archive);
