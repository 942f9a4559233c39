// Bodies are sorted by where they stand, and that is done again only now and then. In between, the
// ticks that have passed and the longest step bound how far anybody can have drifted from there. A
// query reaches that much further, and then measures true positions, so the age of the index never
// shows in a result.
//
// Those bounds must not be set by one extreme body, so bodies are kept in tiers, each sorted by
// itself: the usual ones, two of those that are much wider or faster, and, where most stand still,
// one of those that do, which never needs sorting again. Whoever is new, or outgrows the bounds of
// its tier, goes to the loose one. When that has cost as much as assigning everybody afresh would,
// that is done.
//
// Beside each entry is a trace of what walkers read of that body, so that a walker finds its
// neighbours side by side in memory. A trace changes only with a new stride or a new order.
#include "world/sense/proximity.h"

#include <stdlib.h>
#include <string.h>

#include "base/sort.h"
#include "nav/sift.h"

// A bucket is this many mean radii wide, and a tier is sorted again after a drift of this share.
#define RADII_PER_BUCKET 8.0
#define LEAST_SPACING 0.5
#define MOST_DRIFT 0.25
// Times the mean: a body that is wider or faster than this is odd.
#define ODD 4.0

enum {
    FEW = 8,           // to look at all of so few costs less than to sort them again
    MANY = 64,         // fewer are not worth parting into tiers
    MOST_SPARE = 4096, // room for more is not kept in reserve
    MOSTLY_STILL = 8,  // to each one that moves
    OLDEST = 4096,     // ticks, so that a trace's origin is exact
    LOOKS_IN_A_UNIT_OF_WORK = 1024,
};

#define TIER_ARRAYS(X) X(tier->x) X(tier->y) X(tier->traces) X(tier->members)
#define PROXIMITY_ARRAYS(X) X(proximity->whereabouts) X(proximity->changed) X(proximity->things)
#define FREE(array) free((array).items);

static uint32_t team_tag(TextId team)
{
    return (uint32_t)team & ~(uint32_t)TAG_SOLID;
}

static bool is_indexed(const World *world, Slot slot)
{
    const Agent *agent = agent_in(world, slot);
    return agent->presence == PRESENCE_HERE && agent->body != BODY_MISSILE &&
           agent->body != BODY_NONE;
}

// A hosted body moves by being placed, whatever its velocity.
static double step_of(const World *world, Slot slot)
{
    Vec3 velocity = motion_in(world, slot)->velocity;
    bool moves = !vec3_equal(velocity, (Vec3){0}) ||
                 (world->hosted.count > 0 && type_in(world, slot)->hosted);
    return moves ? world->paces.items[slot] : 0;
}

// The part of a trace that can change between strides.
static inline void state_intent(const World *world, Slot slot, Trace *trace)
{
    bool solid = world->solid.items[slot];
    if (!solid || agent_in(world, slot)->body != BODY_WALKER) {
        trace->way_x = trace->way_y = 0;
        trace->steer_at = 0;
        trace->following = NO_SLOT;
        trace->flags = solid ? TRACE_SOLID | TRACE_FIXED | TRACE_STANDING : 0;
        return;
    }
    const Stance *stance = stance_in(world, slot);
    bool under_way = stance->status == WALK_UNDER_WAY;
    Vec2 way = under_way ? stance->way : (Vec2){0};
    trace->way_x = (float)way.x;
    trace->way_y = (float)way.y;
    trace->steer_at = world->steer_at.items[slot];
    trace->following = stance->following;
    trace->flags = TRACE_SOLID | TRACE_UNDER_WAY * under_way |
                   TRACE_STANDING * ((under_way ^ 1) | stance->settled | stance->halted) |
                   TRACE_SETTLED * stance->settled | TRACE_SHUFFLES * stance->shuffles;
}

static inline void state_motion(const Motion *motion, double age, Trace *trace)
{
    Pair velocity = pair_load(&motion->velocity);
    pair_store(&trace->origin, pair_load(&motion->position) - velocity * age);
    pair_store(&trace->velocity, velocity);
}

static inline void write_trace(const World *world, Slot slot, uint32_t age, Trace *trace)
{
    state_motion(motion_in(world, slot), age, trace);
    trace->radius = radius_in(world, slot);
    trace->slot = slot;
    state_intent(world, slot, trace);
}

void proximity_restate(World *world, Slot slot)
{
    Trace *trace = proximity_trace(world, slot);
    if (trace)
        state_intent(world, slot, trace);
}

bool proximity_follow_stride(World *world, Slot slot, double step_squared)
{
    Whereabouts at = whereabouts_of(&world->proximity, slot);
    if (at.tier == TIER_COUNT)
        return true;
    const Tier *tier = &world->proximity.tiers[at.tier];
    if (at.entry != NO_ENTRY)
        write_trace(world, slot, tier->age, &tier->traces.items[at.entry]);
    return step_squared <= tier->fastest * tier->fastest;
}

// Whether a tier still allows for where the body of one of its entries is, and how it moves.
static inline bool allows_motion(const Tier *tier, uint32_t entry, const Motion *motion)
{
    if (entry >= tier->index.sorted.count)
        return false;
    Pair drift =
        pair_load(&motion->position) - pair_load(&tier->index.sorted.items[entry].position);
    double most = tier->fastest * tier->age;
    return pair_squared(drift) <= most * most &&
           vec3_dot(motion->velocity, motion->velocity) <= tier->fastest * tier->fastest;
}

void proximity_follow_jump(World *world, Slot slot)
{
    Whereabouts at = whereabouts_of(&world->proximity, slot);
    const Tier *tier = world->proximity.tiers + at.tier;
    const Motion *motion = motion_in(world, slot);
    if (at.tier != TIER_COUNT && allows_motion(tier, at.entry, motion))
        state_motion(motion, tier->age, &tier->traces.items[at.entry]);
    else
        proximity_note(world, slot);
}

// Whether the index still allows for all that a body is.
static bool still_holds(const World *world, Slot slot)
{
    Whereabouts at = whereabouts_of(&world->proximity, slot);
    if (at.tier == TIER_COUNT || !is_indexed(world, slot))
        return at.tier == TIER_COUNT && !is_indexed(world, slot);
    const Tier *tier = &world->proximity.tiers[at.tier];
    bool solid = world->solid.items[slot];
    return allows_motion(tier, at.entry, motion_in(world, slot)) &&
           radius_in(world, slot) <= (solid ? tier->widest : tier->largest) &&
           (tier->index.sorted.items[at.entry].tag | TAG_SOLID * !solid) ==
               (team_tag(agent_in(world, slot)->team) | TAG_SOLID);
}

static bool make_room(Tier *tier, uint32_t count)
{
    if (!ARRAY_RESERVE(&tier->x, count + SIFT_WIDTH) ||
        !ARRAY_RESERVE(&tier->y, count + SIFT_WIDTH) || !ARRAY_RESERVE(&tier->traces, count))
        return false;
    for (uint32_t i = count; i < count + SIFT_WIDTH; i++)
        tier->x.items[i] = tier->y.items[i] = NAN;
    return true;
}

// Drops those who have left, lists the rest in `things`, and finds the tier's bounds. Returns how
// many are moving.
static uint32_t survey_members(World *world, TierName name)
{
    Proximity *proximity = &world->proximity;
    Tier *tier = &proximity->tiers[name];
    uint32_t count = 0, moving = 0;
    double radii = 0;
    tier->fastest = tier->largest = tier->widest = 0;
    for (uint32_t i = 0; i < tier->members.count; i++) {
        Slot slot = tier->members.items[i];
        Whereabouts *at = &proximity->whereabouts.items[slot];
        if (at->tier == name && !is_indexed(world, slot))
            at->tier = TIER_COUNT;
        if (at->tier != name)
            continue;
        bool solid = world->solid.items[slot];
        double radius = radius_in(world, slot), step = step_of(world, slot);
        tier->members.items[count] = slot;
        proximity->things.items[count++] =
            (Neighbour){vec3_flat(position_in(world, slot)), slot,
                        team_tag(agent_in(world, slot)->team) | solid};
        tier->fastest = greater(tier->fastest, step);
        tier->largest = greater(tier->largest, radius);
        tier->widest = greater(tier->widest, solid ? radius : 0);
        radii += radius;
        moving += step > 0;
    }
    tier->members.count = count;
    tier->spacing = greater(LEAST_SPACING, count > 0 ? RADII_PER_BUCKET * radii / count : 0);
    return moving;
}

static bool is_mostly_still(uint32_t count, uint32_t moving)
{
    return count > MANY && moving * MOSTLY_STILL < count;
}

static bool sort_tier(World *world, TierName name)
{
    Proximity *proximity = &world->proximity;
    Tier *tier = &proximity->tiers[name];
    if (!ARRAY_RESERVE(&proximity->things, tier->members.count))
        return false;
    uint32_t moving = survey_members(world, name), count = tier->members.count;
    if (!make_room(tier, count) ||
        !neighbours_build(&tier->index, proximity->things.items, count, tier->spacing))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        const Neighbour *thing = &proximity->things.items[i];
        uint32_t entry = tier->index.entries.items[i];
        proximity->whereabouts.items[thing->id].entry = entry;
        tier->x.items[entry] = thing->tag & TAG_SOLID ? (float)thing->position.x : NAN;
        tier->y.items[entry] = (float)thing->position.y;
        write_trace(world, thing->id, 0, &tier->traces.items[entry]);
    }
    tier->age = 0;
    double lasts = count > FEW ? tier->spacing * MOST_DRIFT / tier->fastest : OLDEST;
    tier->oldest = tier->fastest > 0 ? (uint32_t)lesser(lasts, OLDEST) : MAX_TICKS;
    tier->sorted = true;
    proximity->used = (proximity->used & ~(1U << name)) | (uint32_t)(count > 0) << name;
    if (name == TIER_LOOSE)
        proximity->debt += count;
    if (name == TIER_USUAL && moving > 0 && is_mostly_still(count, moving))
        proximity->debt = UINT32_MAX;
    return true;
}

static bool join_tier(Proximity *proximity, Slot slot, TierName name)
{
    proximity->whereabouts.items[slot] = (Whereabouts){name, NO_ENTRY};
    proximity->tiers[name].sorted = false;
    return ARRAY_PUSH(&proximity->tiers[name].members, slot);
}

// Moves the odd members of one tier to another, and in the usual tier the still ones too.
static bool part_tier(World *world, TierName name, TierName odd)
{
    Proximity *proximity = &world->proximity;
    const Slot *members = proximity->tiers[name].members.items;
    uint32_t count = proximity->tiers[name].members.count, moving = 0;
    if (count <= MANY)
        return true;
    double radii = 0, steps = 0;
    for (uint32_t i = 0; i < count; i++) {
        double step = step_of(world, members[i]);
        radii += radius_in(world, members[i]);
        steps += step;
        moving += step > 0;
    }
    bool parts_still = name == TIER_USUAL && is_mostly_still(count, moving);
    for (uint32_t i = 0; i < count; i++) {
        double step = step_of(world, members[i]);
        bool is_odd =
            radius_in(world, members[i]) * count > ODD * radii || step * moving > ODD * steps;
        if ((is_odd || (parts_still && step == 0)) &&
            !join_tier(proximity, members[i], is_odd ? odd : TIER_STILL))
            return false;
    }
    return true;
}

static bool cover_slots(World *world)
{
    Proximity *proximity = &world->proximity;
    if (!ARRAY_RESERVE(&proximity->whereabouts, world->agents.count))
        return false;
    while (proximity->whereabouts.count < world->agents.count)
        proximity->whereabouts.items[proximity->whereabouts.count++] = (Whereabouts){TIER_COUNT};
    return true;
}

static void tier_free(Tier *tier)
{
    neighbours_free(&tier->index);
    TIER_ARRAYS(FREE)
    *tier = (Tier){.sorted = true};
}

static bool assign_tiers(World *world)
{
    Proximity *proximity = &world->proximity;
    for (Tier *tier = proximity->tiers; tier < proximity->tiers + TIER_COUNT; tier++) {
        tier->members.count = tier->index.sorted.count = 0;
        tier->sorted = true;
    }
    proximity->whereabouts.count = proximity->used = proximity->debt = 0;
    if (!cover_slots(world))
        return false;
    for (Slot slot = 0; slot < world->agents.count; slot++) {
        if (is_indexed(world, slot) && !join_tier(proximity, slot, TIER_USUAL))
            return false;
    }
    bool parted = part_tier(world, TIER_USUAL, TIER_ODD) && part_tier(world, TIER_ODD, TIER_ODDEST);
    // Everybody starts out still. A large world gives back the room for that, once.
    Tier *still = &proximity->tiers[TIER_STILL];
    if (!proximity->has_set_out && still->members.count == 0 &&
        still->members.capacity > MOST_SPARE) {
        tier_free(still);
        proximity->has_set_out = true;
    }
    return parted;
}

// Its old entry stays, at a place that no query reaches.
static bool set_loose(World *world, Slot slot)
{
    Proximity *proximity = &world->proximity;
    Whereabouts at = proximity->whereabouts.items[slot];
    if (at.tier == TIER_LOOSE) {
        proximity->tiers[TIER_LOOSE].sorted = false;
        return true;
    }
    if (at.tier != TIER_COUNT) {
        Tier *tier = &proximity->tiers[at.tier];
        tier->index.sorted.items[at.entry].position.x = tier->x.items[at.entry] = NAN;
    }
    return join_tier(proximity, slot, TIER_LOOSE);
}

static bool follow_changes(World *world)
{
    const Proximity *proximity = &world->proximity;
    bool whole = cover_slots(world);
    for (uint32_t i = 0; whole && i < proximity->changed.count; i++) {
        Slot slot = proximity->changed.items[i];
        proximity->whereabouts.items[slot].noted = false;
        Whereabouts at = proximity->whereabouts.items[slot];
        if (!still_holds(world, slot))
            whole = set_loose(world, slot);
        else if (at.tier != TIER_COUNT)
            write_trace(world, slot, proximity->tiers[at.tier].age, proximity_trace(world, slot));
    }
    return whole;
}

bool proximity_update(World *world)
{
    Proximity *proximity = &world->proximity;
    bool whole = proximity->assigned && proximity->debt <= world->present ? follow_changes(world)
                                                                          : assign_tiers(world);
    proximity->changed.count = 0;
    for (TierName name = 0; whole && name < TIER_COUNT; name++)
        whole = proximity->tiers[name].sorted || sort_tier(world, name);
    proximity->ready = proximity->assigned = whole;
    if (!whole)
        lane_fail(main_lane(world));
    return whole;
}

bool proximity_is_true(const World *world)
{
    const Proximity *proximity = &world->proximity;
    for (Slot slot = 0; slot < world->agents.count; slot++) {
        Whereabouts at = whereabouts_of(proximity, slot);
        if (!is_indexed(world, slot))
            continue;
        if (!still_holds(world, slot))
            return false;
        const Tier *tier = &proximity->tiers[at.tier];
        const Trace *kept = &tier->traces.items[at.entry];
        Trace trace;
        write_trace(world, slot, 0, &trace);
        if (kept->flags != trace.flags ||
            (trace.flags & TRACE_SOLID &&
             !(vec2_equal(trace_position(kept, tier->age), trace.origin) &&
               vec2_equal(kept->velocity, trace.velocity) && kept->radius == trace.radius &&
               kept->way_x == trace.way_x && kept->way_y == trace.way_y &&
               kept->steer_at == trace.steer_at && kept->following == trace.following)))
            return false;
    }
    return true;
}

void proximity_free(Proximity *proximity)
{
    for (Tier *tier = proximity->tiers; tier < proximity->tiers + TIER_COUNT; tier++)
        tier_free(tier);
    PROXIMITY_ARRAYS(FREE)
}

size_t proximity_bytes(const Proximity *proximity)
{
    size_t bytes = 0;
#define ADD(array) bytes += ARRAY_BYTES(&(array));
    for (const Tier *tier = proximity->tiers; tier < proximity->tiers + TIER_COUNT; tier++) {
        bytes += neighbours_bytes(&tier->index);
        TIER_ARRAYS(ADD)
    }
    PROXIMITY_ARRAYS(ADD)
#undef ADD
    return bytes;
}

double proximity_spacing(World *world)
{
    const Proximity *proximity = &world->proximity;
    return proximity_refresh(world) && proximity->used
               ? proximity->tiers[__builtin_ctz(proximity->used)].spacing
               : LEAST_SPACING;
}

double proximity_longest_reach(const World *world)
{
    double longest = 0;
    for (uint32_t used = world->proximity.used; used; used &= used - 1) {
        const Tier *tier = &world->proximity.tiers[__builtin_ctz(used)];
        longest = greater(longest, tier->largest + tier->fastest);
    }
    return longest;
}

typedef struct {
    Lane *lane;
    Vicinity vicinity;
} Collecting;

static inline bool is_among(const World *world, Slot slot, const Vicinity *vicinity)
{
    bool on_team = agent_in(world, slot)->team == vicinity->name;
    switch (vicinity->among) {
    case AMONG_TEAM:
        return on_team;
    case AMONG_OTHER_TEAMS:
        return !on_team;
    case AMONG_GROUP:
        return on_team || type_in(world, slot)->id == vicinity->name;
    case AMONG_ALL:
        break;
    }
    return true;
}

// A handle sorts as its serial does, and still tells the slot.
static inline void collect(const Neighbour *neighbour, void *data)
{
    Collecting *collecting = data;
    Vicinity *vicinity = &collecting->vicinity;
    vicinity->seen++;
    if (vicinity->among == AMONG_TEAM && team_tag(neighbour->tag) != team_tag(vicinity->name))
        return;
    Lane *lane = collecting->lane;
    const World *world = lane->world;
    Slot slot = neighbour->id;
    const Agent *agent = agent_in(world, slot);
    if (agent->alive != vicinity->dead && agent->presence == PRESENCE_HERE &&
        is_among(world, slot, vicinity) &&
        vec3_distance(position_in(world, slot), vicinity->centre) <= vicinity->range)
        LANE_PUSH(lane, &lane->nearby,
                  vicinity->in_spawn_order ? (uint64_t)handle_in(world, slot) : slot);
}

uint32_t agents_near(Lane *lane, Vicinity *vicinity)
{
    uint32_t first = lane->nearby.count;
    // It may have to look at everybody.
    int32_t work = 1 + (int32_t)(lane->world->present / LOOKS_IN_A_UNIT_OF_WORK);
    if (!(vicinity->range >= 0) || isnan(vicinity->centre.x) || !lane_goes_on(lane, work) ||
        !proximity_refresh(lane->world))
        return first;
    Collecting collecting = {lane, *vicinity};
    for (uint32_t used = lane->world->proximity.used; used; used &= used - 1) {
        const Tier *tier = &lane->world->proximity.tiers[__builtin_ctz(used)];
        neighbours_visit(&tier->index, vec3_flat(vicinity->centre),
                         vicinity->range + tier_drift(tier), collect, &collecting);
    }
    vicinity->seen = collecting.vicinity.seen;
    uint32_t count = lane->nearby.count - first;
    if (count > 1 && ARRAY_RESERVE(&lane->nearby, first + 2 * (size_t)count))
        sort_numbers(lane->nearby.items + first, count);
    else if (count > 1)
        lane_fail(lane);
    return first;
}
