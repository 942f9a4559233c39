// Gathering keeps the MAX_OBSTACLES nearest solid bodies within reach of a stride, with ties going
// to the lower slot, so the set does not depend on the order in which the index offers them.
#include "world/motion/crowd.h"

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
    const Motion *motions;
    const double *radii;
    const Flag *solid;
    Slot self, following;
    Vec2 position;
    double radius, stride;
    Crowd *crowd;
    double distances[MAX_OBSTACLES + 1]; // squared, less the other's squared radius
} Gathering;

static inline bool is_further(const Gathering *gathering, uint32_t a, uint32_t b)
{
    const double *distances = gathering->distances;
    const Slot *slots = gathering->crowd->slots;
    return distances[a] > distances[b] || (distances[a] == distances[b] && slots[a] > slots[b]);
}

static inline uint32_t furthest_of(const Gathering *gathering, uint32_t count)
{
    uint32_t furthest = 0;
    for (uint32_t i = 1; i < count; i++)
        furthest = is_further(gathering, i, furthest) ? i : furthest;
    return furthest;
}

static inline void exchange(Gathering *gathering, uint32_t a, uint32_t b)
{
    Slot *slots = gathering->crowd->slots, slot = slots[a];
    double *distances = gathering->distances, distance = distances[a];
    slots[a] = slots[b];
    distances[a] = distances[b];
    slots[b] = slot;
    distances[b] = distance;
}

// Whether a neighbour counts is as good as random, so it is written down first and counted after,
// with no branch to mispredict.
static inline void notice(const Neighbour *neighbour, void *data)
{
    Gathering *gathering = data;
    Crowd *crowd = gathering->crowd;
    Slot slot = neighbour->id;
    if (!(neighbour->tag & TAG_SOLID))
        return;
    Vec2 offset = vec2_sub(vec3_flat(gathering->motions[slot].position), gathering->position);
    double distance = vec2_dot(offset, offset);
    double radius = gathering->radii[slot];
    double reach = avoid_reach(gathering->radius, gathering->stride, radius);
    crowd->slots[crowd->count] = slot;
    gathering->distances[crowd->count] = distance - radius * radius;
    crowd->count += (distance < reach * reach) & gathering->solid[slot] &
                    (slot != gathering->self) & (slot != gathering->following);
    if (crowd->count > MAX_OBSTACLES) {
        exchange(gathering, furthest_of(gathering, crowd->count), MAX_OBSTACLES);
        crowd->count--;
    }
}

static void bring_nearest_forward(Gathering *gathering)
{
    uint32_t furthest = furthest_of(gathering, MAX_HAZARDS);
    for (uint32_t i = MAX_HAZARDS; i < gathering->crowd->count; i++) {
        if (is_further(gathering, furthest, i)) {
            exchange(gathering, furthest, i);
            furthest = furthest_of(gathering, MAX_HAZARDS);
        }
    }
}

static Obstacle obstacle_of(const World *world, Slot slot, Vec2 origin)
{
    const Motion *motion = motion_in(world, slot);
    const Stance *stance = stance_of_solid(world, slot);
    Obstacle obstacle = {
        .offset = vec2_sub(vec3_flat(motion->position), origin),
        .radius = radius_in(world, slot),
        .firm = agent_in(world, slot)->body != BODY_WALKER,
    };
    if (stance->status == WALK_UNDER_WAY) {
        Tick steer_at = world->steer_at.items[slot];
        obstacle.velocity = vec3_flat(motion->velocity);
        obstacle.way = stance->way;
        obstacle.deciding = steer_at <= world->tick;
        if (!obstacle.deciding)
            obstacle.claim = vec2_scale(obstacle.velocity, steer_at - world->tick);
    }
    return obstacle;
}

void crowd_gather(const World *world, Slot slot, uint32_t ticks, Crowd *crowd)
{
    const Walker *walker = walker_in(world, slot);
    const Proximity *proximity = &world->proximity;
    Gathering gathering;
    gathering.motions = world->motions.items;
    gathering.radii = world->radii.items;
    gathering.solid = world->solid.items;
    gathering.self = slot;
    gathering.following = stance_in(world, slot)->following;
    gathering.position = vec3_flat(position_in(world, slot));
    gathering.radius = radius_in(world, slot);
    gathering.stride = walker->pace * ticks;
    gathering.crowd = crowd;
    crowd->count = 0;
    double reach = avoid_reach(gathering.radius, gathering.stride, proximity->widest);
    neighbours_visit(&proximity->index, gathering.position, reach + proximity->drift, notice,
                     &gathering);
    if (crowd->count > MAX_HAZARDS)
        bring_nearest_forward(&gathering);
    for (uint32_t i = 0; i < crowd->count; i++)
        crowd->obstacles[i] = obstacle_of(world, crowd->slots[i], gathering.position);
    bool takes_a_place = walker->within > 0 || stance_in(world, slot)->following != NO_SLOT;
    for (uint32_t i = 0; takes_a_place && i < crowd->count; i++)
        crowd->obstacles[i].firm = is_firm(world, slot, crowd->slots[i]);
}

// Somebody in the way stands on the goal. Or one who holds the goal is in the way, and there has
// proved to be no place left.
bool crowd_fills_goal(const World *world, Slot slot, const Crowd *crowd)
{
    const Walker *walker = walker_in(world, slot);
    const Stance *stance = stance_in(world, slot);
    Vec2 position = vec3_flat(position_in(world, slot));
    Vec2 to_goal = vec2_sub(stance->goal, position), ahead = vec2_sub(walker->corner, position);
    for (uint32_t i = 0; i < crowd->count; i++) {
        const Obstacle *other = &crowd->obstacles[i];
        double touch = radius_in(world, slot) + other->radius;
        double near = other->radius + (TOUCHING - 1) * lesser(touch, 2 * radius_in(world, slot));
        near += radius_in(world, slot);
        if (vec2_dot(other->offset, other->offset) > near * near ||
            vec2_dot(other->offset, ahead) <= 0 || !holds_goal(world, slot, crowd->slots[i]))
            continue;
        double left = vec2_distance(other->offset, to_goal);
        if (walker->within == 0 && left < ON_THE_GOAL * touch)
            return true;
        // The further off, the longer it tries, or the crowd would grow a tail toward newcomers.
        bool has_tried = walker->impatience * touch * touch > vec2_dot(to_goal, to_goal);
        if (stance->settled || (walker->crowded_out && has_tried))
            return true;
    }
    return false;
}

bool crowd_is_moving(const World *world, const Crowd *crowd)
{
    for (uint32_t i = 0; i < crowd->count; i++) {
        if (!stays_in_the_way(stance_of_solid(world, crowd->slots[i])))
            return true;
    }
    return false;
}
