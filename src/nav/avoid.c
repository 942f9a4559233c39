// avoid.h gives the two rules, and obstacles.c works out how far each lets the walker go in every
// direction of a fan about its wish. Directions are then held against the walls, which is dearer,
// from the one that is worth most downward.
#include "nav/avoid.h"

#include "base/array.h"
#include "base/trig.h"
#include "nav/sight.h"

// In cells, the most distance that is kept from walls.
#define MOST_CLEARANCE 64.0

// In radii. It must not press between a wall and a building where no path could lead it back.
#define CLEARANCE_BY_A_BUILDING 0.75

// The impatience at which it has conceded half of what it ever will.
#define CONCEDES_BERTH 1.0
#define CONCEDES_CLEARANCE 2.0
#define CONCEDES_DIRECTION 24.0

// How many times dearer than its way the ground may be that it swerves onto, until it concedes.
#define AFFORDABLE 2.0

#define CROWDED 8.0 // others
// Degrees to its right: when it is that crowded, and besides when it is held up head on.
#define CROWDED_LEAN 15.0
#define OPPOSED_LEAN 30.0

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

bool avoid_survey(Steering *steering)
{
    steering->steerer =
        (Steerer){(float)steering->radius, (float)steering->pace,
                  (float)steering->way.x,  (float)steering->way.y,
                  (float)steering->wish.x, (float)steering->wish.y,
                  (float)steering->look,   (float)conceded(steering->impatience, CONCEDES_BERTH)};
    SIMD_CALL(survey, &steering->steerer, steering->obstacles, &steering->survey);
    return !steering->survey.crossed;
}

bool avoid_allows(const Steering *steering, Vec2 first, Vec2 last)
{
    StrideEnds ends = {(float)first.x, (float)first.y, (float)last.x, (float)last.y};
    return SIMD_CALL(is_safe, steering->obstacles, &steering->survey, &ends);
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

// Where a walker makes for in one stride, and how far ahead it looks.
typedef struct {
    Vec2 wish;
    double look, clearance;
} Aim;

static Aim aim_of(const Steering *steering, Random whim)
{
    Aim aim = {steering->wish, steering->look,
               avoid_clearance(steering->radius, steering->impatience)};
    if (steering->by_a_building)
        aim.clearance = greater(aim.clearance, CLEARANCE_BY_A_BUILDING * steering->radius);
    double lean = lesser(steering->obstacles->count, CROWDED) * (CROWDED_LEAN / CROWDED);
    lean += OPPOSED_LEAN * steering->survey.opposed * steering->steerer.squeeze;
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
    if (!(aim.look > 0))
        return (Vec2){0};
    Outlook outlook = {(float)aim.wish.x, (float)aim.wish.y, (float)aim.look,
                       (float)lesser(steering->pace * steering->ticks, aim.look),
                       (float)(vec2_cross(aim.wish, steering->velocity) / steering->pace)};
    Choices choices;
    SIMD_CALL(choices, &steering->steerer, steering->obstacles, &steering->survey, &outlook,
              &choices);
    // Part of a stride may fit where a whole one does not, as when lining up with a door.
    for (uint32_t shortened = 0;;) {
        uint32_t best = 0;
        float most = 0;
        for (uint32_t i = 0; i < SWERVES; i++) {
            best = choices.worth[i] > most ? i : best;
            most = float_greater(most, choices.worth[i]);
        }
        if (most == 0)
            return (Vec2){0};
        Vec2 direction = {choices.fan.x[best], choices.fan.y[best]};
        Vec2 stride = vec2_scale(direction, choices.length[best]);
        if (keeps_off_walls(steering, stride, aim.clearance) && is_affordable(steering, stride))
            return vec2_scale(stride, 1.0 / steering->ticks);
        choices.length[best] /= 3;
        choices.worth[best] = shortened >> best & 1 ? 0 : choices.worth[best] / 10;
        shortened |= 1U << best;
    }
}
