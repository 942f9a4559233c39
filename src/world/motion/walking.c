// A walker's strides.
//
// With nobody in the way, a walker follows its path at a constant velocity, so a leg costs one
// record however long it is. A solid one looks round once a stride, which lasts a few ticks. If the
// path is not clear for that long, it leaves it for the best direction that nav/avoid.h finds, and
// rejoins it afterwards.
//
// Steering sees only a few radii ahead. So a walker also counts the time for which it has got
// nowhere, and when that runs long has its way reviewed (detours.c), which finds it a path round
// those who stand, tells it to settle for where it is, or ends the walk.
#include "world/motion/walking.h"

#include "nav/avoid.h"
#include "world/motion/blockers.h"
#include "world/motion/bodies.h"
#include "world/motion/crowd.h"
#include "world/motion/footing.h"
#include "world/sense/ground.h"
#include "world/state/pose.h"

// A rounded velocity drifts off the leg by up to half a fine step a tick, so it is aimed again.
enum { AIM_TICKS = 256 };

// Progress leaves it no more impatient than this, and takes one off for each stride.
enum { LINGERING_IMPATIENCE = 8 };
enum { STRIDES_IN_A_WHIM = 4 };
// In radii: how far past its next corner a walker looks to tell which way it is going.
#define WAY_AHEAD 5.0
// And how far a cut is checked for those who stand.
#define CUT_CHECKED_FOR 30.0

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

static inline void aim(Course *course, double pace, double remaining, Tick now)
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

// For a stride of up to `ticks`.
static void follow_path(const World *world, const Walker *walker, const Motion *motion,
                        uint32_t ticks, Course *course)
{
    Tick now = world->tick;
    *course = (Course){vec3_flat(motion->position),
                       vec3_flat(motion->velocity),
                       walker->from,
                       walker->corner,
                       walker->next,
                       walker->aimed_at};
    Tick held = course->aimed_at <= now ? now - course->aimed_at : 0;
    double remaining = vec2_distance(course->position, course->corner);
    // Rounding must not cost a walk a tick.
    if (remaining <= walker->pace + lesser((held + 1.0) / FINE_STEPS, walker->pace / 2)) {
        round_corners(world, walker, course, remaining);
    } else {
        if (course->aimed_at == TICK_NEVER || held >= AIM_TICKS)
            aim(course, walker->pace, remaining, now);
        course->position = vec2_add(course->position, course->velocity);
    }
    if (course->arrived)
        return;
    uint32_t most = sooner(ticks, AIM_TICKS - (now - course->aimed_at)) - 1;
    double sure = vec2_distance(course->position, course->corner) - (AIM_TICKS + 1.0) / FINE_STEPS;
    // Far from the corner, as it mostly is, nothing waits for the division.
    course->more_ticks =
        sure > walker->pace * (most + 1) ? most : (uint32_t)clamp(sure / walker->pace, 0, most);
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

static void note_progress(Walker *walker, double remaining, uint32_t ticks)
{
    if (remaining < walker->nearest - walker->pace * ticks / 2) {
        walker->nearest = remaining;
        walker->stalled = walker->reviewed = 0;
        walker->impatience = walker->impatience > LINGERING_IMPATIENCE
                                 ? LINGERING_IMPATIENCE
                                 : walker->impatience - (walker->impatience > 0);
    } else {
        walker->impatience++;
        walker->stalled += ticks;
    }
}

static void pass_corner(const World *world, Walker *walker)
{
    Vec2 after = walker_corners(world, walker)[walker->next++];
    walker->beyond -= vec2_distance(walker->corner, after);
    walker->corner = after;
}

static void keep_to_course(const World *world, Walker *walker, const Course *course, Stride *stride)
{
    while (walker->next < course->next)
        pass_corner(world, walker);
    walker->from = course->from;
    walker->aimed_at = course->aimed_at;
    set_out(world, stride, course->position, course->velocity, course->more_ticks);
    if (course->arrived) {
        walker->has_path = walker->makes_room = false;
        // With a search pending, this was the path to an earlier goal.
        stride->status = walker->wants_path    ? WALK_UNDER_WAY
                         : walker->falls_short ? WALK_FELL_SHORT
                                               : WALK_ARRIVED;
        stride->steer_at = TICK_NEVER;
    }
}

// A path that was planned round those who stand must not be cut short through them.
static bool may_cut_corner(const World *world, Slot slot, const Walker *walker, Vec2 after)
{
    double radius = radius_in(world, slot);
    if (!walker_fits(world, slot, walker->from, after,
                     avoid_clearance(radius, walker->impatience)) ||
        !walker_may_cut(world, slot, walker->from, after))
        return false;
    if (!walker->detouring || vec2_distance(walker->from, walker->corner) < radius / 2)
        return true;
    Seeker seeker = seeker_of(world, slot);
    return !blocker_along(&seeker, &after, 1, CUT_CHECKED_FOR * radius).trace;
}

// After a swerve, makes for the next corner if it can, since somebody may stand on this one.
static void rejoin_path(Lane *lane, Slot slot, Walker *walker)
{
    const World *world = lane->world;
    Vec3 position = position_in(world, slot);
    double radius = radius_in(world, slot);
    walker->from = vec3_flat(position);
    if (walker->next < walker->count) {
        Vec2 after = walker_corners(world, walker)[walker->next];
        if (may_cut_corner(world, slot, walker, after))
            pass_corner(world, walker);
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
    Footing footing = footing_in(world, slot);
    steering->grid = footing.grid;
    steering->going = ground_has_terrain(world) ? footing.going : NULL;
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
    steering->impatience = walker->impatience;
}

// The draw is from no agent's stream, so a crowd changes nobody's rolls.
static Random whim_of(const World *world, Slot slot, uint32_t ticks)
{
    const Name *name = &origin_in(world, slot)->name;
    return random_stream(world->tick / (STRIDES_IN_A_WHIM * ticks), name->stem + name->number);
}

// At a crowded goal a walk to a point is over, while a follower waits for a place.
static bool settle(const World *world, Walker *walker, const Crowd *crowd, uint32_t ticks,
                   Stride *stride)
{
    bool follows = stance_in(world, stride->agent)->following != NO_SLOT;
    // The crowd may well reach back round a corner.
    bool may_be_there = follows || walker->crowded_out || walker->next == walker->count;
    if (walker->wants_path || !may_be_there || !crowd_fills_goal(world, stride->agent, crowd))
        return false;
    stride->settled = true;
    stride->way = (Vec2){0};
    walker->impatience = 0;
    walker->has_path = follows;
    walker->makes_room = false;
    if (follows)
        stride->steer_at = world->tick + ticks;
    else
        stride->status = WALK_ARRIVED;
    return true;
}

static void swerve(Lane *lane, Walker *walker, const Crowd *crowd, const Steering *steering,
                   Stride *stride)
{
    const World *world = lane->world;
    walker->astray = true;
    walker->aimed_at = TICK_NEVER;
    if (walker->stalled > 0 && review_is_due(world, stride->agent))
        walker_ask_for_review(lane, stride->agent, crowd_is_moving(crowd));
    if (settle(world, walker, crowd, steering->ticks, stride))
        return;
    Random whim =
        walker->impatience > 0 ? whim_of(world, stride->agent, steering->ticks) : (Random){0};
    Vec2 velocity = snap_flat(avoid_velocity(steering, whim));
    set_out(world, stride, vec2_add(steering->position, velocity), velocity, steering->ticks - 1);
}

static bool is_safe(const Steering *steering, const Course *course)
{
    Vec2 first = vec2_sub(course->position, steering->position);
    return avoid_allows(steering, first,
                        vec2_add(first, vec2_scale(course->velocity, course->more_ticks)));
}

// The stride of a solid walker that is under way.
static void steer(Lane *lane, Walker *walker, Stride *stride)
{
    const World *world = lane->world;
    Slot slot = stride->agent;
    Seeker seeker = seeker_of(world, slot);
    uint32_t ticks = crowd_stride_ticks(world, seeker.radius, walker->pace);
    if (seeker.within > 0 && would_plug_the_way(&seeker))
        walker_ask_for_review(lane, slot, true);
    Crowd crowd;
    Steering steering;
    describe(world, slot, ticks, &steering); // first, so that its roots are taken meanwhile
    crowd_gather(&seeker, walker->pace * ticks, &crowd);
    bool alone = crowd.obstacles.count == 0 && !walker->astray, goes_on = true;
    if (alone) {
        walker->impatience = walker->stalled = walker->reviewed = 0;
    } else {
        steering.obstacles = &crowd.obstacles;
        steering.by_a_building = crowd.flags & TRACE_FIXED;
        stride->way = steering.way;
        note_progress(walker, walker_way_left(walker, steering.position), ticks);
        goes_on = avoid_survey(&steering) && !walker->astray;
    }
    Course course;
    if (goes_on)
        follow_path(world, walker, motion_in(world, slot), ticks, &course);
    if (goes_on && (alone || is_safe(&steering, &course)))
        keep_to_course(world, walker, &course, stride);
    else
        swerve(lane, walker, &crowd, &steering, stride);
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
        stride->halted = walker->pace == 0;
        return;
    }
    if (walker->astray)
        rejoin_path(lane, slot, walker);
    if (world->solid.items[slot]) {
        steer(lane, walker, stride);
        return;
    }
    Course course;
    follow_path(world, walker, motion_in(world, slot), AIM_TICKS, &course);
    keep_to_course(world, walker, &course, stride);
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
    stance->halted = stride->halted;
    if (stance->status == stride->status)
        return;
    stance->status = stride->status;
    rouse(lane->world, stride->agent);
}

static void walker_begin(World *world, Slot slot)
{
    stance_in(world, slot)->following = NO_SLOT;
    stance_in(world, slot)->goal = (Vec2){UNSET, UNSET};
    note_wayfarer(world, slot);
}

static void walker_stray(World *world, Slot slot, bool far)
{
    Walker *walker = walker_in(world, slot);
    walker->aimed_at = TICK_NEVER;
    note_wayfarer(world, slot);
    if (far && walker->has_path) {
        walker->astray = true;
        walker_reconsider(world, slot);
    }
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
    .stray = walker_stray,
    .release = walker_release,
};
