// avoid.h gives the two rules. A survey turns the neighbours into half-planes for the hard one, and
// moving discs for the soft one. Directions are then tried in a fan about the wish, the straightest
// first, and the search stops as soon as no wider one could be worth more than the best so far.
#include "nav/avoid.h"

#include "base/array.h"
#include "base/trig.h"
#include "nav/sight.h"

// Shares of the sum of two radii. The hard limit has a margin for the rounding of velocities.
#define HARD_SHARE 0.5
#define HARD_MARGIN 0.0005
#define SQUEEZED_SHARE 0.53
#define ONCOMING_SHARE 1.15 // one who is coming this way may swerve back
// Bounds, in cells, of the distance kept from walls.
#define LEAST_CLEARANCE 0.02
#define MOST_CLEARANCE 64.0

// The impatience at which it has conceded half of what it ever will.
#define CONCEDES_BERTH 1.0
#define CONCEDES_CLEARANCE 2.0
#define CONCEDES_DIRECTION 24.0

// How many times dearer than its way the ground may be that it swerves onto, until it concedes.
#define AFFORDABLE 2.0

// Degrees to its right: among a full count of hazards, and besides when it is held up head on.
#define CROWDED_LEAN 15.0
#define OPPOSED_LEAN 30.0

// A shorter share of a stride than this is not worth taking; standing is what ends jitter.
#define LEAST_STRIDE 0.15
// Everybody prefers the same side, so that two who meet head on do not mirror each other.
#define OTHER_SIDE_WORTH 0.85
// And the side that they are already passing on.
#define TURNING_BACK_WORTH 0.7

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

// From 0 toward 1.
static double conceded(uint32_t impatience, double half)
{
    double squared = (double)impatience * impatience;
    return squared / (squared + half * half);
}

// Half its radius lets two pass in a door. Getting past one who stands in the middle takes more.
double avoid_clearance(double radius, uint32_t impatience)
{
    return radius * greater(1 - conceded(impatience, CONCEDES_CLEARANCE), 0.1);
}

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
    double share = obstacle->firm ? 1 : HARD_SHARE;
    double gap = greater(distance - share * (steering->radius + obstacle->radius) - HARD_MARGIN, 0);
    return (Limit){vec2_scale(nearest, 1 / distance), obstacle->deciding ? gap / 2 : gap};
}

// How near the walker is willing to come to an obstacle. Pressing on those who are ahead in the
// same queue would only pack it so tight that nobody could get through from the other side.
static double berth(const Steering *steering, const Obstacle *obstacle, double squeeze)
{
    double share = 1;
    if (vec2_dot(obstacle->velocity, obstacle->offset) < 0)
        share = ONCOMING_SHARE;
    bool queues_ahead = vec2_dot(steering->way, obstacle->way) > 0 &&
                        vec2_dot(vec2_add(steering->way, obstacle->way), obstacle->offset) > 0;
    double jammed = queues_ahead || obstacle->firm ? 1 : SQUEEZED_SHARE;
    return (share + (jammed - share) * squeeze) * (steering->radius + obstacle->radius);
}

void avoid_survey(Steering *steering, const Obstacle *obstacles, uint32_t count)
{
    double stride = steering->pace * steering->ticks;
    double squeeze = conceded(steering->impatience, CONCEDES_BERTH);
    steering->hazard_count = steering->limit_count = 0;
    steering->opposed = false;
    for (const Obstacle *obstacle = obstacles; obstacle < obstacles + count; obstacle++) {
        double distance_squared = vec2_dot(obstacle->offset, obstacle->offset);
        // Its claim is no longer than its radius, so from further off it cannot limit a stride.
        double binding =
            2 * stride + steering->radius + (obstacle->firm ? 2 : 1.5) * obstacle->radius;
        if (distance_squared < binding * binding) {
            Limit limit = hard_limit(steering, obstacle);
            steering->limits[steering->limit_count] = limit;
            steering->limit_count += limit.room < 2 * stride;
        }
        if (steering->hazard_count < MAX_HAZARDS) {
            double touch = berth(steering, obstacle, squeeze);
            steering->opposed |= vec2_dot(obstacle->way, steering->way) < 0 &&
                                 vec2_dot(obstacle->offset, steering->way) > 0;
            steering->hazards[steering->hazard_count++] = (Hazard){
                obstacle->offset, obstacle->velocity, greater(distance_squared - touch * touch, 0)};
        }
    }
}

// Where a walker makes for in one stride, and how far ahead it looks.
typedef struct {
    Vec2 wish;
    double look, clearance;
} Aim;

// How far the walker gets in a direction, at full speed, before it touches somebody. Which hazards
// are in the way is as good as random, so they are listed without a branch and measured after.
static double free_distance(const Steering *steering, Vec2 direction, double look)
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
    double free = look;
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
    return free_distance(steering, steering->wish, steering->look) >= steering->look;
}

// One that is already too near a wall may stay as near, but get no nearer.
static bool keeps_off_walls(const Steering *steering, Vec2 stride, double clearance)
{
    if (!steering->grid)
        return true;
    double scale = 1 / steering->cell_size;
    double wanted = clamp(clearance * scale, LEAST_CLEARANCE, MOST_CLEARANCE);
    Vec2 from = vec2_scale(steering->position, scale),
         to = vec2_add(from, vec2_scale(stride, scale));
    double after = sight_clearance(steering->grid, to, wanted);
    if (after < wanted - SIGHT_SLACK &&
        (after < LEAST_CLEARANCE || after < sight_clearance(steering->grid, from, wanted)))
        return false;
    return sight_fits(steering->grid, from, to, wanted);
}

static double cost_after(const Steering *steering, Vec2 stride)
{
    Vec2 end = vec2_scale(vec2_add(steering->position, stride), 1 / steering->cell_size);
    return grid_walkable(steering->grid, cell_at(end))
               ? steering->going[grid_kind(steering->grid, cell_at(end))].cost
               : 0;
}

static bool is_affordable(const Steering *steering, Vec2 stride)
{
    if (!steering->going)
        return true;
    Vec2 straight = vec2_scale(steering->wish, vec2_length(stride));
    double usual = greater(cost_after(steering, (Vec2){0}), cost_after(steering, straight));
    double reluctance = 1 - conceded(steering->impatience, CONCEDES_DIRECTION);
    return cost_after(steering, stride) * reluctance <= AFFORDABLE * usual;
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
static void consider(const Steering *steering, const Aim *aim, Vec2 swerve, Direction *best)
{
    Vec2 wish = aim->wish;
    double worth = swerve.y < 0 ? swerve.x * OTHER_SIDE_WORTH : swerve.x;
    if (swerve.y * vec2_cross(wish, steering->velocity) < -0.1 * fabs(swerve.y) * steering->pace)
        worth *= TURNING_BACK_WORTH;
    if (worth <= best->worth)
        return;
    Vec2 direction = vec2_rotate(wish, swerve);
    double full = lesser(steering->pace * steering->ticks, aim->look);
    double free = free_distance(steering, direction, aim->look);
    if (free < LEAST_STRIDE * full)
        return;
    double length =
        hard_distance(steering->limits, steering->limit_count, direction, lesser(free, full));
    if (length < LEAST_STRIDE * full)
        return;
    double open = (length < full ? length : free) / aim->look;
    worth *= open * open * open;
    // Part of a stride may fit where a whole one does not, as when lining up with a door.
    for (int tries = 0; tries < 2 && worth > best->worth; tries++) {
        if (keeps_off_walls(steering, vec2_scale(direction, length), aim->clearance) &&
            is_affordable(steering, vec2_scale(direction, length)))
            *best = (Direction){vec2_scale(direction, length), worth};
        length /= 3;
        worth /= 10;
    }
}

static Aim aim_of(const Steering *steering, Random whim)
{
    Aim aim = {steering->wish, steering->look,
               avoid_clearance(steering->radius, steering->impatience)};
    double lean = steering->hazard_count * (CROWDED_LEAN / MAX_HAZARDS);
    if (steering->opposed)
        lean += OPPOSED_LEAN * conceded(steering->impatience, CONCEDES_BERTH);
    // At most half of those in a jam give way at a time, so that the rest can use the room.
    if (2 * random_unit(&whim) < conceded(steering->impatience, CONCEDES_DIRECTION)) {
        lean += random_between(&whim, 60, 300);
        aim.look = avoid_look(steering->radius, steering->pace * steering->ticks);
    }
    aim.wish = vec2_rotate(aim.wish, trig_direction(lean));
    return aim;
}

Vec2 avoid_velocity(const Steering *steering, Random whim)
{
    Aim aim = aim_of(steering, whim);
    Direction best = {0};
    for (size_t i = 0; aim.look > 0 && i < COUNT_OF(swerves) && swerves[i].x > best.worth; i++) {
        consider(steering, &aim, swerves[i], &best);
        if (i > 0)
            consider(steering, &aim, (Vec2){swerves[i].x, -swerves[i].y}, &best);
    }
    return vec2_scale(best.stride, 1.0 / steering->ticks);
}
