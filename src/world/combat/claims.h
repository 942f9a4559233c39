// Claims: a limited number of agents at a time hold a thing, and the rest fail or queue.
#pragma once

#include "world/state/lanes.h"

typedef enum { STANDING_NONE, STANDING_ASKED, STANDING_GRANTED, STANDING_REFUSED } Standing;

// What a node remembers of its claim, in its brain's memory. The world writes the answer there.
typedef struct {
    uint64_t subject;
    uint64_t standing; // a Standing
} Ticket;

// What tells the claims on one thing, under one label or 0, from all others. Never 0.
uint64_t claim_subject(ValueType type, Value of, TextId label);

// These three may be called while agents think.
uint32_t claim_holders(const World *world, uint64_t subject);
// Those who hold it and those who wait, in the order in which they asked. NULL past the last.
const Claim *claim_first(const World *world, uint64_t subject);
const Claim *claim_next(const World *world, const Claim *claim);

// No claim in its queue has a higher limit than this.
uint32_t claim_highest_limit(const World *world, uint64_t subject);

// Puts an INTENT_CLAIM's claim in its queue, or takes it out.
void file_claim(World *world, const Intent *intent);
// For the end of the tick: answers in every queue that has changed.
void grant_claims(World *world);

// How `claims_by_ticket` knows it.
static inline uint64_t claim_key(const Claim *claim)
{
    return ~((uint64_t)claim->ticket * MAX_SLOTS + claim->agent);
}
