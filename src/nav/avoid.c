// avoid.h gives the two rules. A survey turns the neighbours into half-planes for the hard one, and
// moving discs for the soft one. Directions are then tried in a fan about the wish, the straightest
// first, and the search stops as soon as no wider one could be worth more than the best so far.
#include "nav/avoid.h"

#include "base/array.h"
#include "nav/sight.h"

// Shares of the sum of two radii. The hard limit has a margin for the rounding of velocities.
#define HARD_SHARE 0.5
#define HARD_MARGIN 0.0005
#define SQUEEZED_SHARE 0.53
#define ONCOMING_SHARE 1.15 // one who is coming this way may swerve back
// Bounds, in cells, of the distance kept from walls.
#define LEAST_CLEARANCE 0.02
#define MOST_CLEARANCE 64.0

// A shorter share of a stride than this is not worth taking; standing is what ends jitter.
#define LEAST_STRIDE 0.15
// Everybody prefers the same side, so that two who meet head on do not mirror each other.
#define OTHER_SIDE_WORTH 0.85
// And the side that they are already passing on.
#define TURNING_BACK_WORTH 0.7

enum { NOTCHES_IN_A_TURN = 24 }; // of the least swerve

// The least for which a patient walker moves: an open way at 60 degrees is worth more, on any side.
#define WORTH_MOVING_FOR 0.27

// Cosines and sines of 0, 15, 30, 45, 60, 75 and 87 degrees.
static const Vec2 swerves[] = {
    {1, 0},
    {0.9659258262890683, 0.25881904510252074},
    {0.8660254037844387, 0.5},
    {0.7071067811865476, 0.7071067811865476},
    {0.5, 0.8660254037844387},
    {0.25881904510252074, 0.9659258262890683},
    {0.05233595624294397, 0.9986295347545738},
};

static Limit hard_limit(const Steering *steering, const Obstacle *obstacle)
{
    Vec2 nearest = obstacle->offset;
    double toward = -vec2_dot(nearest, obstacle->claim);
    if (toward > 0)
        nearest = vec2_add(
            nearest, vec2_scale(obstacle->claim,
                                lesser(toward / vec2_dot(obstacle->claim, obstacle->claim), 1)));
    double distance = vec2_length(nearest);
    if (distance == 0) // they were put in one place, and any way out will do
        return (Limit){.room = INFINITY};
    double gap =
        greater(distance - HARD_SHARE * (steering->radius + obstacle->radius) - HARD_MARGIN, 0);
    return (Limit){vec2_scale(nearest, 1 / distance), obstacle->deciding ? gap / 2 : gap};
}

// How near the walker is willing to come to an obstacle. Pressing on those who are ahead in the
// same queue would only pack it so tight that nobody could get through from the other side.
static double berth(const Steering *steering, const Obstacle *obstacle)
{
    double share = 1;
    if (vec2_dot(obstacle->velocity, obstacle->offset) < 0)
        share = ONCOMING_SHARE;
    bool queues_ahead = vec2_dot(steering->way, obstacle->way) > 0 &&
                        vec2_dot(vec2_add(steering->way, obstacle->way), obstacle->offset) > 0;
    double jammed = queues_ahead ? 1 : SQUEEZED_SHARE;
    return (share + (jammed - share) * steering->squeeze) * (steering->radius + obstacle->radius);
}

void avoid_survey(Steering *steering, const Obstacle *obstacles, uint32_t count)
{
    double stride = steering->pace * steering->ticks;
    steering->hazard_count = steering->limit_count = 0;
    for (const Obstacle *obstacle = obstacles; obstacle < obstacles + count; obstacle++) {
        double distance_squared = vec2_dot(obstacle->offset, obstacle->offset);
        // Its claim is no longer than its radius, so from further off it cannot limit a stride.
        double binding = 2 * stride + steering->radius + 1.5 * obstacle->radius;
        if (distance_squared < binding * binding) {
            Limit limit = hard_limit(steering, obstacle);
            steering->limits[steering->limit_count] = limit;
            steering->limit_count += limit.room < 2 * stride;
        }
        if (steering->hazard_count < MAX_HAZARDS) {
            double touch = berth(steering, obstacle);
            steering->hazards[steering->hazard_count++] = (Hazard){
                obstacle->offset, obstacle->velocity, greater(distance_squared - touch * touch, 0)};
        }
    }
}

// How far the walker gets in a direction, at full speed, before it touches somebody. Which hazards
// are in the way is as good as random, so they are listed without a branch and measured after.
static double free_distance(const Steering *steering, Vec2 direction)
{
    struct {
        double apart, closing, discriminant;
    } ahead[MAX_HAZARDS];
    uint32_t count = 0;
    Vec2 velocity = vec2_scale(direction, steering->pace);
    for (uint32_t i = 0; i < steering->hazard_count; i++) {
        const Hazard *hazard = &steering->hazards[i];
        Vec2 relative = vec2_sub(velocity, hazard->velocity);
        double closing = vec2_dot(relative, hazard->offset);
        double discriminant = closing * closing - vec2_dot(relative, relative) * hazard->apart;
        ahead[count].apart = hazard->apart;
        ahead[count].closing = closing;
        ahead[count].discriminant = discriminant;
        // One who comes from behind has to look out for itself.
        count += lesser(lesser(closing, discriminant), vec2_dot(direction, hazard->offset)) > 0;
    }
    double free = steering->look;
    for (uint32_t i = 0; i < count; i++)
        free = lesser(free, steering->pace * ahead[i].apart /
                                (ahead[i].closing + sqrt(ahead[i].discriminant)));
    return free;
}

bool avoid_allows(const Steering *steering, Vec2 first, Vec2 last)
{
    for (uint32_t i = 0; i < steering->limit_count; i++) {
        const Limit *limit = &steering->limits[i];
        if (greater(vec2_dot(first, limit->normal), vec2_dot(last, limit->normal)) > limit->room)
            return false;
    }
    return free_distance(steering, steering->wish) >= steering->look;
}

// One that is already too near a wall may stay as near, but get no nearer.
static bool keeps_off_walls(const Steering *steering, Vec2 stride)
{
    if (!steering->grid)
        return true;
    double scale = 1 / steering->cell_size;
    double wanted = clamp(steering->clearance * scale, LEAST_CLEARANCE, MOST_CLEARANCE);
    Vec2 from = vec2_scale(steering->position, scale),
         to = vec2_add(from, vec2_scale(stride, scale));
    double after = sight_clearance(steering->grid, to, wanted);
    if (after < wanted - SIGHT_SLACK &&
        (after < LEAST_CLEARANCE || after < sight_clearance(steering->grid, from, wanted)))
        return false;
    return sight_fits(steering->grid, from, to, wanted);
}

typedef struct {
    Vec2 stride;
    double worth;
} Direction;

static double hard_distance(const Limit *limits, uint32_t count, Vec2 direction, double distance)
{
    for (uint32_t i = 0; i < count; i++) {
        double along = vec2_dot(direction, limits[i].normal);
        distance = lesser(distance, along > 0 ? limits[i].room / along : distance);
    }
    return distance;
}

// A direction is worth the share of it that is toward the goal, and much less if it is not open as
// far as the walker looks, so that it swerves early and keeps its speed.
static void consider(const Steering *steering, Vec2 swerve, Direction *best)
{
    Vec2 wish = steering->wish;
    double worth = swerve.y < 0 ? swerve.x * OTHER_SIDE_WORTH : swerve.x;
    if (swerve.y * vec2_cross(wish, steering->velocity) < -0.1 * fabs(swerve.y) * steering->pace)
        worth *= TURNING_BACK_WORTH;
    if (worth <= best->worth)
        return;
    Vec2 direction = vec2_rotate(wish, swerve);
    double full = lesser(steering->pace * steering->ticks, steering->look);
    double free = free_distance(steering, direction);
    if (free < LEAST_STRIDE * full)
        return;
    double length =
        hard_distance(steering->limits, steering->limit_count, direction, lesser(free, full));
    if (length < LEAST_STRIDE * full)
        return;
    double open = (length < full ? length : free) / steering->look;
    worth *= open * open * open;
    // Part of a stride may fit where a whole one does not, as when lining up with a door.
    for (int tries = 0; tries < 2 && worth > best->worth; tries++) {
        if (keeps_off_walls(steering, vec2_scale(direction, length)))
            *best = (Direction){vec2_scale(direction, length), worth};
        length /= 3;
        worth /= 10;
    }
}

Vec2 avoid_velocity(const Steering *steering)
{
    Direction best = {.worth = steering->patient ? WORTH_MOVING_FOR : 0};
    for (size_t i = 0; i < COUNT_OF(swerves) && swerves[i].x > best.worth; i++) {
        consider(steering, swerves[i], &best);
        if (i > 0)
            consider(steering, (Vec2){swerves[i].x, -swerves[i].y}, &best);
    }
    return vec2_scale(best.stride, 1.0 / steering->ticks);
}

Vec2 avoid_skirting(const Steering *steering, bool to_the_right)
{
    Vec2 notch = {swerves[1].x, to_the_right ? swerves[1].y : -swerves[1].y};
    Vec2 direction = steering->wish;
    double full = lesser(steering->pace * steering->ticks, steering->look);
    for (int i = 0; i < NOTCHES_IN_A_TURN; i++, direction = vec2_rotate(direction, notch)) {
        double length = hard_distance(steering->limits, steering->limit_count, direction, full);
        Vec2 stride = vec2_scale(direction, length);
        if (length > LEAST_STRIDE * full && free_distance(steering, direction) >= steering->look &&
            keeps_off_walls(steering, stride))
            return vec2_scale(stride, 1.0 / steering->ticks);
    }
    return avoid_velocity(steering);
}
