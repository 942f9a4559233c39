// A walker's strides.
//
// With nobody in the way, a walker follows its path at a constant velocity, so a leg costs one
// record however long it is. A solid one looks round once a stride, which lasts a few ticks. If the
// path is not clear for that long, it leaves it for the best direction that nav/avoid.h finds, and
// rejoins it afterwards.
//
// That alone deadlocks in doors and packs, so a walker counts its strides without progress, `jam`,
// and the higher the count, the more it is ready to do: keep right of those who oppose it, squeeze
// past others, press to the wall, try a direction at random, and at last settle for where it is if
// the goal is crowded. Progress takes the count down again. Where all round it stand still, waiting
// cannot help, so it counts `barred` too: it skirts them one way, then the other, and then gives
// up.
#include "world/motion/walking.h"

#include "world/motion/bodies.h"
#include "world/motion/crowd.h"
#include "world/motion/footing.h"
#include "world/sense/ground.h"
#include "world/state/pose.h"

// A rounded velocity drifts off the leg by up to half a fine step a tick, so it is aimed again.
enum { AIM_TICKS = 256 };

// In strides without progress.
enum {
    JAM_SQUEEZED = 2,   // it is fully squeezed
    JAM_PRESSING = 6,   // it presses to the wall
    JAM_RESTLESS = 16,  // it tries other ways
    JAM_STUCK = 32,     // it settles short of a crowded goal
    JAM_HOPELESS = 400, // others no longer count on it; the back of a long queue stalls for less
};
// In strides for which it is barred: it skirts to the right, then to the left, which takes it back
// past where it began, and then gives up.
enum { BARRED_RIGHT = 12, BARRED_LEFT = 40, BARRED_FOR_GOOD = 100 };
enum { STRIDES_IN_A_SHAKE = 4, STRIDES_IN_A_WAIT = 2 };
enum { THRONG = 7 }; // others within reach
#define KEEP_RIGHT_DEGREES 50.0
// In radii: how far past its next corner a walker looks to tell which way it is going.
#define WAY_AHEAD 5.0
// In radii: how near its target a follower is nearly there.
#define CLOSING_IN 10.0

// One tick along the path, and how the walk would go on from there.
typedef struct {
    Vec2 position, velocity;
    Vec2 from, corner;
    uint32_t next;
    Tick aimed_at;
    uint32_t more_ticks; // for which the velocity can then be held
    bool arrived;
} Course;

static Vec2 snap_flat(Vec2 point)
{
    return (Vec2){snap(point.x), snap(point.y)};
}

static Vec2 toward(Vec2 from, Vec2 to, double length)
{
    Vec2 offset = vec2_sub(to, from);
    double distance = vec2_length(offset);
    return distance > 0 ? vec2_scale(offset, length / distance) : offset;
}

static void aim(Course *course, double pace, double remaining, Tick now)
{
    Vec2 target = course->corner;
    double beyond = remaining - pace * AIM_TICKS;
    if (beyond > 0)
        target = vec2_add(target, toward(target, course->from, beyond));
    course->velocity = snap_flat(toward(course->position, target, pace));
    course->aimed_at = now;
}

// Spends the tick's distance on reaching the corner, and what is left on the legs after it.
static void round_corners(const World *world, const Walker *walker, Course *course,
                          double remaining)
{
    double left = walker->pace;
    do {
        left = greater(left - remaining, 0);
        course->position = course->from = course->corner;
        course->arrived = course->next == walker->count;
        if (course->arrived) {
            course->velocity = (Vec2){0};
            return;
        }
        course->corner = walker_corners(world, walker)[course->next++];
        remaining = vec2_distance(course->from, course->corner);
    } while (remaining <= left);
    course->position =
        snap_flat(vec2_add(course->from, toward(course->from, course->corner, left)));
    aim(course, walker->pace, remaining - left, world->tick);
}

static Course follow_path(const World *world, const Walker *walker, const Motion *motion)
{
    Tick now = world->tick;
    Course course = {vec3_flat(motion->position),
                     vec3_flat(motion->velocity),
                     walker->from,
                     walker->corner,
                     walker->next,
                     walker->aimed_at};
    Tick held = course.aimed_at <= now ? now - course.aimed_at : 0;
    double remaining = vec2_distance(course.position, course.corner);
    // Rounding must not cost a walk a tick.
    if (remaining <= walker->pace + lesser((held + 1.0) / FINE_STEPS, walker->pace / 2)) {
        round_corners(world, walker, &course, remaining);
    } else {
        if (course.aimed_at == TICK_NEVER || held >= AIM_TICKS)
            aim(&course, walker->pace, remaining, now);
        course.position = vec2_add(course.position, course.velocity);
    }
    if (!course.arrived) {
        double sure =
            vec2_distance(course.position, course.corner) - (AIM_TICKS + 1.0) / FINE_STEPS;
        course.more_ticks =
            (uint32_t)clamp(sure / walker->pace, 0, AIM_TICKS - 1 - (now - course.aimed_at));
    }
    return course;
}

static void set_out(const World *world, Stride *stride, Vec2 position, Vec2 velocity,
                    uint32_t more_ticks)
{
    const Motion *motion = motion_in(world, stride->agent);
    Vec2 step = vec2_sub(position, vec3_flat(motion->position));
    stride->motion =
        (Motion){{position.x, position.y, motion->position.z}, {velocity.x, velocity.y, 0}};
    stride->steer_at = world->tick + 1 + more_ticks;
    // It turns toward a new velocity, or toward the only step of a very short walk.
    Vec2 held = vec3_flat(motion->velocity), none = {0};
    Vec2 way = vec2_equal(velocity, none) && vec2_equal(held, none) ? step : velocity;
    Tick turned_at = walker_in(world, stride->agent)->turned_at;
    if (turned_at == world->tick) {
        stride->steer_at = world->tick + 1; // to see if it may turn back
        return;
    }
    if (vec2_equal(way, none) || (vec2_equal(way, held) && turned_at + 1 != world->tick))
        return;
    stride->facing = heading_of(way);
    stride->turn_rate = fine_turn_rate(world, cells_in(world, stride->agent)[CELL_TURN_RATE]);
}

static void note_progress(Walker *walker, double remaining, double stride)
{
    if (remaining < walker->nearest - stride / 8) {
        walker->nearest = remaining;
        walker->barred = 0;
        walker->jam =
            walker->jam > JAM_PRESSING + 2 ? JAM_PRESSING + 2 : walker->jam - (walker->jam > 0);
    } else {
        walker->jam++;
    }
}

static void keep_to_course(const World *world, Walker *walker, const Course *course, Stride *stride)
{
    if (course->next != walker->next)
        walker->nearest = INFINITY;
    walker->from = course->from;
    walker->corner = course->corner;
    walker->next = course->next;
    walker->aimed_at = course->aimed_at;
    set_out(world, stride, course->position, course->velocity, course->more_ticks);
    if (course->arrived) {
        walker->has_path = false;
        // With a search pending, this was the path to an earlier goal.
        stride->status = walker->wants_path ? WALK_UNDER_WAY : WALK_ARRIVED;
        stride->steer_at = TICK_NEVER;
    }
}

// A follower that is nearly there waits its turn, or a pack would press itself solid.
static bool is_patient(const Walker *walker, double radius)
{
    return walker->following != NO_SLOT && walker->next == walker->count &&
           walker->nearest < CLOSING_IN * radius && walker->jam < JAM_RESTLESS;
}

static double squeeze_of(const Walker *walker, double radius)
{
    if (is_patient(walker, radius))
        return 0;
    return lesser(walker->jam * (1.0 / JAM_SQUEEZED), 1);
}

// Half its radius from each wall lets two pass in a door. Getting past one who stands in the middle
// of it takes more.
static double clearance_of(const Walker *walker, double radius)
{
    return radius * (walker->jam >= JAM_PRESSING ? 0.1 : 1 - squeeze_of(walker, radius) / 2);
}

// After a detour, makes for the next corner if it can, since somebody may stand on this one.
static void rejoin_path(Lane *lane, Slot slot, Walker *walker)
{
    const World *world = lane->world;
    Vec3 position = position_in(world, slot);
    double radius = radius_in(world, slot);
    walker->from = vec3_flat(position);
    if (walker->next < walker->count) {
        Vec2 after = walker_corners(world, walker)[walker->next];
        if (walker_fits(world, slot, walker->from, after, clearance_of(walker, radius)) &&
            walker_may_cut(world, slot, walker->from, after)) {
            walker->corner = after;
            walker->next++;
            walker->nearest = vec2_distance(walker->from, after);
        }
    }
    walker->astray = !walker_fits(world, slot, walker->from, walker->corner, radius);
    if (walker->astray && !walker_fits(world, slot, walker->from, walker->corner, radius / 4))
        walker_ask_for_path(lane, slot);
}

// Toward a point some way along the path, so that all who queue for a door agree on the direction,
// from whichever side they close in on it.
static Vec2 way_of(const World *world, const Walker *walker, Vec2 position, double radius)
{
    Vec2 ahead = walker->corner;
    if (walker->next < walker->count)
        ahead = vec2_add(
            ahead, toward(ahead, walker_corners(world, walker)[walker->next], WAY_AHEAD * radius));
    return toward(position, ahead, 1);
}

// Field by field, to leave the large survey untouched.
static void describe(const World *world, Slot slot, uint32_t ticks, Steering *steering)
{
    const Walker *walker = walker_in(world, slot);
    const Motion *motion = motion_in(world, slot);
    Vec2 position = vec3_flat(motion->position);
    double radius = radius_in(world, slot);
    steering->grid = footing_in(world, slot).grid;
    steering->cell_size = world->model->cell_size;
    steering->position = position;
    steering->velocity = vec3_flat(motion->velocity);
    steering->radius = radius;
    steering->pace = walker->pace;
    steering->ticks = ticks;
    steering->wish = toward(position, walker->corner, 1);
    steering->way = way_of(world, walker, position, radius);
    steering->look =
        lesser(avoid_look(radius, walker->pace * ticks), vec2_distance(position, walker->corner));
    steering->squeeze = squeeze_of(walker, radius);
    steering->clearance = clearance_of(walker, radius);
}

// A jam that squeezing does not clear is shaken loose: for a few strides at a time, some of those
// in it give way in a direction of their own. The draw is from no agent's stream, so a crowd
// changes nobody's rolls.
static void shake_loose(const World *world, Slot slot, Steering *steering)
{
    uint32_t spell = world->tick / (STRIDES_IN_A_SHAKE * steering->ticks);
    const Name *name = &origin_in(world, slot)->name;
    Random random = random_stream(spell, name->stem + name->number);
    if (random_unit(&random) < 0.5)
        return;
    steering->wish = vec2_rotate(steering->wish, trig_direction(random_between(&random, 60, 300)));
    steering->look = avoid_look(steering->radius, steering->pace * steering->ticks);
}

// In a jam with others who come the opposite way, all lean to their right, and two lanes form.
static void keep_right(const Crowd *crowd, Steering *steering)
{
    bool opposed = false;
    for (uint32_t i = 0; steering->squeeze > 0 && i < crowd->count; i++) {
        const Obstacle *obstacle = &crowd->obstacles[i];
        opposed |= vec2_dot(obstacle->way, steering->way) < 0 &&
                   vec2_dot(obstacle->offset, steering->way) > 0;
    }
    if (opposed)
        steering->wish =
            vec2_rotate(steering->wish, trig_direction(KEEP_RIGHT_DEGREES * steering->squeeze));
}

// At a crowded goal a walk to a point is over, while a follower waits for a place.
static bool settle(const World *world, Walker *walker, const Crowd *crowd, uint32_t ticks,
                   Stride *stride)
{
    bool follows = walker->following != NO_SLOT;
    if (walker->wants_path || !(follows || walker->next == walker->count) ||
        !crowd_fills_goal(world, stride->agent, crowd, walker->jam >= JAM_STUCK))
        return false;
    stride->settled = true;
    stride->way = (Vec2){0};
    walker->jam = walker->barred = 0;
    walker->has_path = follows;
    if (follows)
        stride->steer_at = world->tick + ticks;
    else
        stride->status = WALK_ARRIVED;
    return true;
}

static Vec2 jostle(const World *world, Slot slot, const Crowd *crowd, Steering *steering)
{
    keep_right(crowd, steering);
    if (walker_in(world, slot)->jam >= JAM_RESTLESS)
        shake_loose(world, slot, steering);
    return steering->look > 0 ? avoid_velocity(steering) : (Vec2){0};
}

static void make_detour(const World *world, Walker *walker, const Crowd *crowd, Steering *steering,
                        Stride *stride)
{
    walker->astray = true;
    walker->aimed_at = TICK_NEVER;
    if (settle(world, walker, crowd, steering->ticks, stride))
        return;
    stride->hopeless = walker->jam >= JAM_HOPELESS;
    bool barred = walker->jam > 0 && crowd_stands_still(world, crowd);
    walker->barred += barred;
    if (walker->barred >= BARRED_FOR_GOOD) {
        stride->status = WALK_HEMMED_IN;
        return;
    }
    Vec2 velocity = snap_flat(barred && walker->barred >= BARRED_RIGHT
                                  ? avoid_skirting(steering, walker->barred < BARRED_LEFT)
                                  : jostle(world, stride->agent, crowd, steering));
    bool waits = steering->patient && velocity.x == 0 && velocity.y == 0;
    uint32_t ticks = waits ? STRIDES_IN_A_WAIT * steering->ticks : steering->ticks;
    set_out(world, stride, vec2_add(steering->position, velocity), velocity, ticks - 1);
}

static void choose_stride(Lane *lane, Stride *stride)
{
    const World *world = lane->world;
    Slot slot = stride->agent;
    Walker *walker = walker_in(world, slot);
    const Stance *stance = stance_in(world, slot);
    stride->status = stance->status;
    if (stance->status != WALK_UNDER_WAY || !walker->has_path || walker->pace == 0) {
        walker->aimed_at = TICK_NEVER;
        stride->settled = stance->settled;
        return;
    }
    if (walker->astray)
        rejoin_path(lane, slot, walker);
    Course course = follow_path(world, walker, motion_in(world, slot));
    if (!world->solid.items[slot]) {
        keep_to_course(world, walker, &course, stride);
        return;
    }

    double radius = radius_in(world, slot);
    uint32_t ticks = crowd_stride_ticks(world, radius, walker->pace);
    if (course.more_ticks >= ticks)
        course.more_ticks = ticks - 1;
    Crowd crowd;
    crowd_gather(world, slot, ticks, &crowd);
    if (crowd.count == 0 && !walker->astray) {
        walker->jam = walker->barred = 0;
        keep_to_course(world, walker, &course, stride);
        return;
    }
    Steering steering;
    describe(world, slot, ticks, &steering);
    // A small pack gains by working its way round; in a throng there is nowhere to get to.
    steering.patient = is_patient(walker, radius) && crowd.count >= THRONG;
    stride->way = steering.way;
    note_progress(walker, vec2_distance(steering.position, walker->corner), walker->pace * ticks);
    Vec2 first = vec2_sub(course.position, steering.position);
    Vec2 last = vec2_add(first, vec2_scale(course.velocity, course.more_ticks));
    avoid_survey(&steering, crowd.obstacles, crowd.count);
    if (!walker->astray && avoid_allows(&steering, first, last))
        keep_to_course(world, walker, &course, stride);
    else
        make_detour(world, walker, &crowd, &steering, stride);
}

static void walker_decide(Lane *lane, Stride *stride)
{
    bool has_terrain = ground_has_terrain(lane->world);
    bool steady = !has_terrain || footing_set_pace(lane->world, stride->agent);
    choose_stride(lane, stride);
    if (has_terrain)
        footing_limit_stride(lane->world, stride, steady);
}

// Shows other walkers what was decided.
static void walker_conclude(Lane *lane, const Stride *stride)
{
    Stance *stance = stance_in(lane->world, stride->agent);
    stance->way = stride->way;
    stance->settled = stride->settled;
    stance->hopeless = stride->hopeless;
    if (stance->status == stride->status)
        return;
    stance->status = stride->status;
    rouse(lane->world, stride->agent);
}

static void walker_begin(World *world, Slot slot)
{
    walker_in(world, slot)->following = NO_SLOT;
}

static void walker_release(World *world, Slot slot)
{
    heap_give_back(&world->heap, &walker_in(world, slot)->path);
}

const BodyRules walker_rules = {
    .pool = POOL_WALKERS,
    .begin = walker_begin,
    .decide = walker_decide,
    .conclude = walker_conclude,
    .stop = walker_stop,
    .displace = walker_lose_path,
    .release = walker_release,
};
