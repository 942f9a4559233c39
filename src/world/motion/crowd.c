// Gathering sifts the columns of the proximity index for those who may be within reach of a stride,
// and then measures each by its trace. It keeps the MAX_OBSTACLES nearest, with ties going to the
// lower slot, so the set does not depend on the order in which the index offers them.
//
// Steering never brings two within half the sum of their radii. A walker that has a full count as
// near as that was put down in a pile, where there is no steering round anybody. It heeds nobody
// until it has walked out, and so a pile costs no more than its size.
#include "world/motion/crowd.h"

#include "nav/avoid.h"
#include "nav/sift.h"
#include "world/motion/blockers.h"
#include "world/sense/proximity.h"

// Two walkers touch, for the purpose of stopping, within this many times the sum of their radii.
#define TOUCHING 1.25
// And one stands on the other's goal within this many times.
#define ON_THE_GOAL 0.55

typedef struct {
    Vec2 position;
    double radius;
    double reach; // for one of no size
    Slot self, ignored;
    uint32_t count;
    Crowd *crowd;
    struct Overflow *overflow;
} Gathering;

// What is known once the count is full.
typedef struct Overflow {
    uint32_t checked, buried_by;
    uint32_t furthest; // MAX_OBSTACLES until that is known
    bool buried;
} Overflow;

static bool is_further(const Crowd *crowd, uint32_t a, uint32_t b)
{
    const Trace *one = crowd->traces[a], *other = crowd->traces[b];
    const Vec2 *offsets = crowd->offsets;
    double first = vec2_dot(offsets[a], offsets[a]) - one->radius * one->radius;
    double second = vec2_dot(offsets[b], offsets[b]) - other->radius * other->radius;
    return first > second || (first == second && one->slot > other->slot);
}

static void drop_furthest(Crowd *crowd, Overflow *overflow)
{
    if (overflow->furthest == MAX_OBSTACLES) {
        overflow->furthest = 0;
        for (uint32_t i = 1; i < MAX_OBSTACLES; i++)
            overflow->furthest = is_further(crowd, i, overflow->furthest) ? i : overflow->furthest;
    }
    if (is_further(crowd, MAX_OBSTACLES, overflow->furthest))
        return;
    crowd->traces[overflow->furthest] = crowd->traces[MAX_OBSTACLES];
    crowd->offsets[overflow->furthest] = crowd->offsets[MAX_OBSTACLES];
    overflow->furthest = MAX_OBSTACLES;
}

// There is a full count, or one more.
__attribute__((noinline, cold)) static void meet_overflow(Crowd *crowd, uint32_t count,
                                                          double radius, Overflow *overflow)
{
    for (uint32_t i = overflow->checked; i < count; i++) {
        double touch = radius + crowd->traces[i]->radius;
        overflow->buried_by += 4 * vec2_dot(crowd->offsets[i], crowd->offsets[i]) < touch * touch;
    }
    overflow->checked = MAX_OBSTACLES;
    overflow->buried = overflow->buried_by >= MAX_OBSTACLES;
    if (count > MAX_OBSTACLES)
        drop_furthest(crowd, overflow);
}

// Whether a neighbour is near enough is as good as random, so it is written down first and counted
// after, with no branch to mispredict.
VISITING void notice(const Trace *trace, Vec2 place, void *data)
{
    Gathering *gathering = data;
    Crowd *crowd = gathering->crowd;
    Vec2 offset = vec2_sub(place, gathering->position);
    double reach = gathering->reach + REACH_PER_RADIUS * trace->radius;
    crowd->traces[gathering->count] = trace;
    crowd->offsets[gathering->count] = offset;
    gathering->count += (vec2_dot(offset, offset) < reach * reach) & trace->flags & TRACE_SOLID &
                        (trace->slot != gathering->self) & (trace->slot != gathering->ignored);
    if (gathering->count >= MAX_OBSTACLES) {
        meet_overflow(crowd, gathering->count, gathering->radius, gathering->overflow);
        gathering->count = MAX_OBSTACLES;
    }
}

// One who is going nowhere claims no ground, even if a host is moving it.
VISITING void list_obstacles(const Seeker *seeker, bool takes_a_place, Crowd *crowd)
{
    Obstacles *obstacles = &crowd->obstacles;
    uint32_t flags = 0;
    const int64_t now = seeker->world->tick;
    const Firmness firmness = firmness_for(seeker);
    for (size_t i = 0, count = obstacles->count; i < count; i++) {
        const Trace *trace = crowd->traces[i];
        Pair offset = pair_load(&crowd->offsets[i]);
        obstacles->x[i] = (float)offset[0];
        obstacles->y[i] = (float)offset[1];
        obstacles->velocity_x[i] = (float)trace->velocity.x;
        obstacles->velocity_y[i] = (float)trace->velocity.y;
        obstacles->way_x[i] = trace->way_x;
        obstacles->way_y[i] = trace->way_y;
        obstacles->radius[i] = (float)trace->radius;
        int64_t held = trace->steer_at - now;
        obstacles->held[i] =
            (float)((held - (held == 0)) * ((trace->flags & TRACE_UNDER_WAY) != 0));
        obstacles->firm[i] = (float)(takes_a_place ? firm_flags(&firmness, trace, offset)
                                                   : trace->flags & TRACE_FIXED);
        flags |= trace->flags;
    }
    crowd->flags = flags;
}

VISITING void gather(const Seeker *seeker, double stride, Crowd *crowd, Sifter *sift)
{
    Overflow overflow = {.furthest = MAX_OBSTACLES};
    Gathering gathering = {seeker->position,
                           seeker->radius,
                           avoid_reach(seeker->radius, stride),
                           seeker->slot,
                           seeker->ignored,
                           0,
                           crowd,
                           &overflow};
    proximity_sift(seeker->world, seeker->position, gathering.reach, REACH_PER_RADIUS,
                   (SolidVisit){sift, notice, &gathering, &overflow.buried});
    crowd->obstacles.count = overflow.buried ? 0 : gathering.count;
    if (seeker->takes_a_place)
        list_obstacles(seeker, true, crowd);
    else
        list_obstacles(seeker, false, crowd);
}

// One for each sifter, so that it is inlined.

static void gather_plain(const Seeker *seeker, double stride, Crowd *crowd)
{
    gather(seeker, stride, crowd, sift_plain);
}

#ifdef SIMD_LANES
SIMD static void gather_simd(const Seeker *seeker, double stride, Crowd *crowd)
{
    gather(seeker, stride, crowd, sift_simd);
}
#endif

void crowd_gather(const Seeker *seeker, double stride, Crowd *crowd)
{
    SIMD_CALL(gather, seeker, stride, crowd);
}

FETCHING void fetch_stretch(uint32_t first, uint32_t end, void *data)
{
    enum { MOST = 16 };
    const Tier *tier = data;
    __builtin_prefetch(tier->x.items + first);
    __builtin_prefetch(tier->y.items + first);
    __builtin_prefetch(tier->x.items + first + SIFT_WIDTH - 1);
    __builtin_prefetch(tier->y.items + first + SIFT_WIDTH - 1);
    const Trace *trace = tier->traces.items + first;
    for (const Trace *last = trace + (end - first < MOST ? end - first : MOST); trace < last;
         trace++)
        __builtin_prefetch(trace);
}

void crowd_fetch(const World *world, Slot slot)
{
    const Proximity *proximity = &world->proximity;
    const Tier *tier = &proximity->tiers[TIER_USUAL];
    double radius = radius_in(world, slot);
    neighbours_visit_stretches(&tier->index, vec3_flat(position_in(world, slot)),
                               avoid_reach(radius, radius) + REACH_PER_RADIUS * tier->widest +
                                   tier_drift(tier),
                               fetch_stretch, (void *)tier);
}

// Somebody in the way stands on the goal. Or one who holds the goal is in the way, and there has
// proved to be no place left.
bool crowd_fills_goal(const World *world, Slot slot, const Crowd *crowd)
{
    const Walker *walker = walker_in(world, slot);
    const Stance *stance = stance_in(world, slot);
    if (walker->within > 0 && !stance->settled && !walker->crowded_out)
        return false;
    Vec2 position = vec3_flat(position_in(world, slot));
    Vec2 to_goal = vec2_sub(stance->goal, position), ahead = vec2_sub(walker->corner, position);
    Seeker seeker = seeker_of(world, slot);
    double radius = seeker.radius;
    double overstep = greater(walker->pace - radius, 0); // so fast a walker turns aside sooner
    for (uint32_t i = 0; i < crowd->obstacles.count; i++) {
        const Trace *other = crowd->traces[i];
        Vec2 offset = crowd->offsets[i];
        double touch = radius + other->radius;
        double near = touch + (TOUCHING - 1) * lesser(touch, 2 * radius) + overstep;
        if (!(other->flags & TRACE_STANDING) || vec2_dot(offset, offset) > near * near ||
            vec2_dot(offset, ahead) <= 0 ||
            !holds_goal(&seeker, (Other){other, vec2_add(position, offset)}))
            continue;
        double left = vec2_distance(offset, to_goal);
        if (walker->within == 0 && left < ON_THE_GOAL * touch)
            return true;
        // The further off, the longer it tries, or the crowd would grow a tail toward newcomers.
        bool has_tried = walker->impatience * touch * touch > vec2_dot(to_goal, to_goal);
        if (stance->settled || (walker->crowded_out && has_tried))
            return true;
    }
    return false;
}

bool crowd_is_moving(const Crowd *crowd)
{
    for (uint32_t i = 0; i < crowd->obstacles.count; i++) {
        if (!(crowd->traces[i]->flags & (TRACE_STANDING | TRACE_SHUFFLES)))
            return true;
    }
    return false;
}
