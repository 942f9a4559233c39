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

#define LONGEST_STRIDE_SECONDS 0.15
#define MOST_STRIDE_TICKS 30.0
// Two walkers touch, for the purpose of stopping, within this many times the sum of their radii.
#define TOUCHING 1.25
// And one stands on the other's goal within this many times.
#define ON_THE_GOAL 0.55

// A stride of several ticks is never longer than the radius, which avoid_reach relies on.
uint32_t crowd_stride_ticks(const World *world, double radius, double pace)
{
    double longest = ticks_of(LONGEST_STRIDE_SECONDS, world->model->tick_rate);
    return (uint32_t)clamp(radius / pace, 1, lesser(longest, MOST_STRIDE_TICKS));
}

typedef struct {
    const Seeker *seeker;
    double reach; // for one of no size
    const Tier *tier;
    Sieve sieve;
    Crowd *crowd;
    uint32_t buried_by;
    uint32_t furthest; // of a full count; MAX_OBSTACLES until that is known
} Gathering;

static bool is_further(const Crowd *crowd, uint32_t a, uint32_t b)
{
    const Trace *one = crowd->traces[a], *other = crowd->traces[b];
    const Vec2 *offsets = crowd->offsets;
    double first = vec2_dot(offsets[a], offsets[a]) - one->radius * one->radius;
    double second = vec2_dot(offsets[b], offsets[b]) - other->radius * other->radius;
    return first > second || (first == second && one->slot > other->slot);
}

__attribute__((noinline)) static void drop_furthest(Gathering *gathering)
{
    Crowd *crowd = gathering->crowd;
    if (gathering->furthest == MAX_OBSTACLES) {
        gathering->furthest = 0;
        for (uint32_t i = 1; i < MAX_OBSTACLES; i++)
            gathering->furthest =
                is_further(crowd, i, gathering->furthest) ? i : gathering->furthest;
    }
    if (is_further(crowd, MAX_OBSTACLES, gathering->furthest))
        return;
    crowd->traces[gathering->furthest] = crowd->traces[MAX_OBSTACLES];
    crowd->offsets[gathering->furthest] = crowd->offsets[MAX_OBSTACLES];
    gathering->furthest = MAX_OBSTACLES;
}

// Whether a neighbour counts is as good as random, so it is written down first and counted after,
// with no branch to mispredict.
static void notice(Gathering *gathering, const Trace *traces, uint64_t near)
{
    const Seeker seeker = *gathering->seeker;
    const double age = gathering->tier->age, least_reach = gathering->reach;
    Crowd *crowd = gathering->crowd;
    uint32_t count = crowd->obstacles.count, buried_by = 0;
    for (; near; near &= near - 1) {
        const Trace *trace = &traces[__builtin_ctzll(near)];
        Vec2 offset = vec2_sub(trace_position(trace, age), seeker.position);
        double distance = vec2_dot(offset, offset), touch = seeker.radius + trace->radius;
        double reach = least_reach + REACH_PER_RADIUS * trace->radius;
        uint32_t counts = (distance < reach * reach) & ((trace->flags & TRACE_SOLID) != 0) &
                          (trace->slot != seeker.slot) & (trace->slot != seeker.ignored);
        crowd->traces[count] = trace;
        crowd->offsets[count] = offset;
        count += counts;
        buried_by += counts & (4 * distance < touch * touch);
        if (count > MAX_OBSTACLES) {
            drop_furthest(gathering);
            count--;
        }
    }
    crowd->obstacles.count = count;
    gathering->buried_by += buried_by;
}

static inline void sift_stretch(uint32_t first, uint32_t end, void *data)
{
    Gathering *gathering = data;
    const Tier *tier = gathering->tier;
    for (; first < end && gathering->buried_by < MAX_OBSTACLES; first += SIFT_MOST) {
        uint64_t near =
            SIMD_CALL(sift, &gathering->sieve, tier->x.items + first, tier->y.items + first,
                      end - first < SIFT_MOST ? end - first : SIFT_MOST);
        notice(gathering, tier->traces.items + first, near);
    }
}

// Where in a tier to look for those who matter to a stride.
static double reach_in(const Tier *tier, double least_reach)
{
    return least_reach + REACH_PER_RADIUS * tier->widest + tier_drift(tier);
}

// One who is going nowhere claims no ground, even if a host is moving it.
static void list_obstacles(const Seeker seeker, Crowd *crowd)
{
    Obstacles *obstacles = &crowd->obstacles;
    uint32_t flags = 0;
    const int64_t now = seeker.world->tick;
    for (size_t i = 0, count = obstacles->count; i < count; i++) {
        const Trace *trace = crowd->traces[i];
        Vec2 offset = crowd->offsets[i];
        obstacles->x[i] = (float)offset.x;
        obstacles->y[i] = (float)offset.y;
        obstacles->velocity_x[i] = (float)trace->velocity.x;
        obstacles->velocity_y[i] = (float)trace->velocity.y;
        obstacles->way_x[i] = trace->way_x;
        obstacles->way_y[i] = trace->way_y;
        obstacles->radius[i] = (float)trace->radius;
        int64_t held = trace->steer_at - now;
        obstacles->held[i] =
            (float)((held - (held == 0)) * ((trace->flags & TRACE_UNDER_WAY) != 0));
        obstacles->firm[i] = is_firm(&seeker, (Other){trace, vec2_add(seeker.position, offset)});
        flags |= trace->flags;
    }
    crowd->flags = flags;
}

void crowd_gather(const Seeker *seeker, double stride, Crowd *crowd)
{
    const Proximity *proximity = &seeker->world->proximity;
    Gathering gathering = {seeker, avoid_reach(seeker->radius, stride), .crowd = crowd,
                           .furthest = MAX_OBSTACLES};
    crowd->obstacles.count = 0;
    for (uint32_t used = proximity->used; used; used &= used - 1) {
        const Tier *tier = gathering.tier = &proximity->tiers[__builtin_ctz(used)];
        double reach = reach_in(tier, gathering.reach);
        gathering.sieve = sieve_for(seeker->position, reach);
        neighbours_visit_stretches(&tier->index, seeker->position, reach, sift_stretch, &gathering);
    }
    if (gathering.buried_by >= MAX_OBSTACLES)
        crowd->obstacles.count = 0;
    list_obstacles(*seeker, crowd);
}

FETCHING void fetch_stretch(uint32_t first, uint32_t end, void *data)
{
    enum { MOST = 16 };
    const Tier *tier = data;
    __builtin_prefetch(tier->x.items + first);
    __builtin_prefetch(tier->y.items + first);
    __builtin_prefetch(tier->x.items + end + SIFT_WIDTH - 1);
    __builtin_prefetch(tier->y.items + end + SIFT_WIDTH - 1);
    for (uint32_t i = first; i < end && i < first + MOST; i++)
        __builtin_prefetch(&tier->traces.items[i]);
}

void crowd_fetch(const World *world, Slot slot)
{
    const Proximity *proximity = &world->proximity;
    const Tier *tier = &proximity->tiers[TIER_USUAL];
    double radius = radius_in(world, slot);
    neighbours_visit_stretches(&tier->index, vec3_flat(position_in(world, slot)),
                               reach_in(tier, avoid_reach(radius, radius)), fetch_stretch,
                               (void *)tier);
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
