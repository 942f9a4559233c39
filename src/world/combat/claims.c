// The claims on one subject form a ring, in the order in which they were made, and within a tick in
// that of their agents' spawning. Asking and letting go only change the ring and mark it. When the
// tick ends, each marked ring is gone through once, and whoever has room is granted it. Once
// there are as many holders as any claim in it allows, that skips to this tick's, which are the
// only ones left that may need an answer. So a long queue costs no more than a short one.
#include "world/combat/claims.h"

#include <string.h>

#include "base/hash.h"
#include "base/sort.h"

uint64_t claim_subject(ValueType type, Value of, TextId label)
{
    Vec3 point = type == TYPE_POINT ? of.point : (Vec3){of.scalar};
    const double words[] = {point.x + 0.0, point.y + 0.0, point.z + 0.0, type}; // no -0
    return hash_bytes(words, sizeof words, label) | 1;
}

uint32_t claim_holders(const World *world, uint64_t subject)
{
    const uint32_t *holders = table_find(&world->claim_holders, subject);
    return holders ? *holders : 0;
}

const Claim *claim_first(const World *world, uint64_t subject)
{
    const uint32_t *first = table_find(&world->first_claims, subject);
    return first ? &world->claims.items[*first] : NULL;
}

const Claim *claim_next(const World *world, const Claim *claim)
{
    const Claim *next = &world->claims.items[claim->next];
    return next != claim_first(world, claim->subject) ? next : NULL;
}

static void set_or_fail(World *world, Table *table, uint64_t key, uint32_t value)
{
    if (!table_set(table, key, value))
        lane_fail(main_lane(world));
}

static void report(World *world, const Claim *claim, EventKind kind)
{
    Lane *lane = main_lane(world);
    Event event =
        event_with(kind, claim->type == TYPE_AGENT ? slot_here(world, claim->of.x) : NO_SLOT);
    event.type = claim->type;
    event.value.point =
        claim->type == TYPE_AGENT && event.other == NO_SLOT ? UNSET_POINT : claim->of;
    const char *label = claim->label ? world_text(world, claim->label) : NULL;
    event.text = label ? lane_keep(lane, label, strlen(label) + 1) : NULL;
    lane_event(lane, claim->agent, event);
}

uint32_t claim_highest_limit(const World *world, uint64_t subject)
{
    const uint32_t *limit = table_find(&world->claim_limits, subject);
    return limit ? *limit : 0;
}

static void enqueue(World *world, Claim claim)
{
    if (world->free_claims.count == 0 &&
        !(ARRAY_RESERVE(&world->claims, world->claims.count + 1) &&
          ARRAY_PUSH(&world->free_claims, world->claims.count++))) {
        lane_fail(main_lane(world));
        return;
    }
    uint32_t index = world->free_claims.items[--world->free_claims.count];
    Claim *claims = world->claims.items;
    const uint32_t *first = table_find(&world->first_claims, claim.subject);
    claim.next = first ? *first : index;
    claim.previous = first ? claims[*first].previous : index;
    claim.fresh = true;
    claims[index] = claim;
    claims[claim.previous].next = claims[claim.next].previous = index;
    set_or_fail(world, &world->claims_by_ticket, claim_key(&claim), index);
    if (!first)
        set_or_fail(world, &world->first_claims, claim.subject, index);
    if (claim.limit > claim_highest_limit(world, claim.subject))
        set_or_fail(world, &world->claim_limits, claim.subject, claim.limit);
}

static void dequeue(World *world, uint32_t index)
{
    Claim *claims = world->claims.items, claim = claims[index];
    claims[claim.previous].next = claim.next;
    claims[claim.next].previous = claim.previous;
    claims[index] = (Claim){0};
    LANE_PUSH(main_lane(world), &world->free_claims, index);
    table_remove(&world->claims_by_ticket, claim_key(&claim));
    uint32_t *first = table_find(&world->first_claims, claim.subject);
    if (claim.next == index) {
        table_remove(&world->first_claims, claim.subject);
        table_remove(&world->claim_limits, claim.subject);
    } else if (*first == index) {
        *first = claim.next;
    }
    if (!claim.granted)
        return;
    report(world, &claim, EVENT_RELEASE);
    if (--*table_find(&world->claim_holders, claim.subject) == 0)
        table_remove(&world->claim_holders, claim.subject);
}

void file_claim(World *world, const Intent *intent)
{
    const Claim *claim = &intent->claim;
    const uint32_t *index = table_find(&world->claims_by_ticket, claim_key(claim));
    // A node lets go before its ticket is used again, so one that is filed already is letting go.
    if (index)
        dequeue(world, *index);
    else
        enqueue(world, *claim);
    LANE_PUSH(main_lane(world), &world->contested, claim->subject);
}

static void answer(World *world, Claim *claim, Standing standing)
{
    ((Ticket *)heap_at(&world->heap, (Block){claim->ticket}))->standing = standing;
    rouse(world, claim->agent);
    if (standing == STANDING_REFUSED) {
        dequeue(world, (uint32_t)(claim - world->claims.items));
        return;
    }
    claim->granted = true;
    set_or_fail(world, &world->claim_holders, claim->subject,
                claim_holders(world, claim->subject) + 1);
    report(world, claim, EVENT_CLAIM);
}

// The first of this tick's claims, in a ring that ends with `last` and does not begin with one.
static uint32_t first_fresh(const Claim *claims, uint32_t last)
{
    while (claims[claims[last].previous].fresh)
        last = claims[last].previous;
    return last;
}

static void grant_in_order(World *world, uint64_t subject)
{
    const Claim *first = claim_first(world, subject);
    if (!first)
        return;
    Claim *claims = world->claims.items;
    uint32_t holders = claim_holders(world, subject), most = claim_highest_limit(world, subject);
    uint32_t next = (uint32_t)(first - claims), last = first->previous, index;
    do {
        if (holders >= most && !claims[next].fresh)
            next = claims[last].fresh ? first_fresh(claims, last) : last;
        Claim *claim = &claims[index = next];
        next = claim->next;
        claim->fresh = false;
        if (!claim->granted && holders < claim->limit) {
            holders++;
            answer(world, claim, STANDING_GRANTED);
        } else if (!claim->granted && !claim->waits) {
            answer(world, claim, STANDING_REFUSED);
        }
    } while (index != last && lane_goes_on(main_lane(world), 1));
}

void grant_claims(World *world)
{
    uint32_t count = world->contested.count;
    world->contested.count = 0;
    if (!ARRAY_RESERVE(&world->contested, 2 * (size_t)count))
        lane_fail(main_lane(world));
    if (main_lane(world)->journal.failed || world->failure.kind != ERROR_NONE)
        return;
    const uint64_t *subjects = world->contested.items;
    sort_numbers(world->contested.items, count);
    for (uint32_t i = 0; i < count && lane_goes_on(main_lane(world), 1); i++) {
        if (i == 0 || subjects[i] != subjects[i - 1])
            grant_in_order(world, subjects[i]);
    }
}
