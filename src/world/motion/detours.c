// What a walker does when steering gets it nowhere.
//
// Paths ignore other agents, most of whom will have moved by the time that it matters. A walker
// that stalls has its way reviewed in the plan phase, at growing intervals. If only those who move
// are in the way, it goes on jostling. If those who stand round its goal are, it looks for a free
// place there, or learns that it is crowded out. If anybody else stands in the way, it takes a path
// round all who stand, and failing that one which squeezes past them. Each review in one spot is a
// setback, and a few of those end the walk. One of a pack that is about to stop where it would keep
// the rest out has a review too, and goes on to the far side.
//
// Each search looks close at hand first, which is cheap and nearly always decides. A far search
// that fails may cover the whole map, so its effort grows with the setbacks, and only the last
// before giving up is thorough; where a throng stands at the goal, none is. The effort also grows
// with each far detour of a walk, and with it the range within which others are heeded, so that a
// walker is not sent to and fro between two held doors.
#include "base/trig.h"
#include "nav/flood.h"
#include "world/motion/blockers.h"
#include "world/motion/walking.h"
#include "world/sense/proximity.h"

#define FIRST_REVIEW_SECONDS 0.45
// In radii.
#define SAME_SPOT 5.0
#define SECOND_RANK 3.0 // beyond its reach
#define NEXT_DOOR 150.0 // the most that it adds to its way for a place at the goal

// How hard a far search tries: within how many radii it heeds others, and its most nodes.
static const struct {
    double range;
    uint32_t nodes;
} efforts[MOST_EFFORT + 1] = {{0, 0}, {75, 2000}, {300, 4000}, {1200, 250000}};

enum {
    LEAST_REVIEW_TICKS = 3,
    SHORT_SEARCH_NODES = 500,
    SETBACKS_WITH_NO_WAY = 3, // by then one who only paused has moved on
    SETBACKS_WITH_A_WAY = 7,  // which it has proved unable to take
    SETBACKS_IN_A_JAM = 20,   // where it may only have been kept from trying
};

// One who has only slid sideways, as round a ring of others, is still in the same spot.
static uint32_t setbacks_here(const World *world, Slot slot)
{
    const Walker *walker = walker_in(world, slot);
    if (walker->setbacks == 0)
        return 0;
    Vec2 position = vec3_flat(position_in(world, slot)), goal = stance_in(world, slot)->goal;
    double moved =
        walker->detouring
            ? vec2_distance(position, walker->stalled_at)
            : fabs(vec2_distance(position, goal) - vec2_distance(walker->stalled_at, goal));
    return moved < SAME_SPOT * radius_in(world, slot) + walker->pace ? walker->setbacks : 0;
}

bool review_is_due(const World *world, Slot slot)
{
    const Walker *walker = walker_in(world, slot);
    Tick first = ticks_of(FIRST_REVIEW_SECONDS, world->model->tick_rate);
    first = first < LEAST_REVIEW_TICKS ? LEAST_REVIEW_TICKS : first;
    Tick waited = walker->stalled - walker->reviewed;
    if (waited < first)
        return false;
    uint32_t setbacks = setbacks_here(world, slot);
    return waited >= first << (setbacks < 2 ? setbacks : 2);
}

static double close_range(const World *world, Slot slot)
{
    double unit = search_unit(world, slot);
    return flood_range(radius_in(world, slot) / unit) * unit;
}

static bool find_close(Planner *planner, Wariness wariness, Latitude latitude)
{
    wariness.range = close_range(planner->lane->world, planner->slot);
    list_blockers(planner->lane, &planner->seeker, wariness);
    latitude.wary = latitude.close = true;
    return planner_find(planner, latitude);
}

static bool find_far(Planner *planner, Wariness wariness, Latitude latitude)
{
    const World *world = planner->lane->world;
    Slot slot = planner->slot;
    if (planner->effort == 0)
        return false;
    planner->went_far = true;
    wariness.range = efforts[planner->effort].range * radius_in(world, slot);
    if (latitude.longest > 0)
        wariness.range = lesser(wariness.range, latitude.longest);
    uint32_t nodes =
        goal_is_thronged(&planner->seeker) ? SHORT_SEARCH_NODES : efforts[planner->effort].nodes;
    if (latitude.most_nodes == 0 || latitude.most_nodes > nodes)
        latitude.most_nodes = nodes;
    list_blockers(planner->lane, &planner->seeker, wariness);
    latitude.wary = true;
    return planner_find(planner, latitude);
}

static bool find_past(Planner *planner, Wariness wariness, Latitude latitude)
{
    planner->went_far = false;
    if (latitude.partial)
        return find_far(planner, wariness, latitude);
    return find_close(planner, wariness, latitude) ||
           (planner->path.undecided && find_far(planner, wariness, latitude));
}

static Wariness wariness_of(const Planner *planner)
{
    return (Wariness){.spares_goal = !goal_has_room(&planner->seeker, NULL)};
}

// A far search that fails is the dear one. So a way with room to spare is not looked for for long,
// since the search for one that squeezes will find a long way round too.
static bool find_detour(Planner *planner, bool close_first)
{
    const World *world = planner->lane->world;
    Wariness roomy = wariness_of(planner), tight = roomy;
    Latitude latitude = {.partial = walker_in(world, planner->slot)->falls_short}, brief = latitude;
    bool (*find)(Planner *, Wariness, Latitude) = close_first ? find_past : find_far;
    tight.squeezing = true;
    brief.most_nodes = efforts[MOST_EFFORT - 1].nodes;
    return find(planner, roomy, brief) || find(planner, tight, latitude);
}

bool keep_to_detour(Planner *planner)
{
    World *world = planner->lane->world;
    Slot slot = planner->slot;
    Walker *walker = walker_in(world, slot);
    const Path *path = &planner->path;
    double close = close_range(world, slot) / 2;
    planner->seeker = seeker_of(world, slot);
    Other blocker = blocker_along(&planner->seeker, path->corners, path->on_foot,
                                  walker->effort > 0 ? INFINITY : close);
    if (!blocker.trace || has_a_place(&planner->seeker, blocker))
        return false;
    planner_keep_way(planner, path->corners, path->on_foot);
    double distance = vec2_distance(planner->seeker.position, blocker.place);
    // The search has to heed that one, and whoever last turned it back, or it would lead to them.
    double heeded =
        greater(distance, vec2_distance(planner->seeker.position, walker->stalled_at) + close);
    while (walker->effort > 0 && walker->effort < MOST_EFFORT &&
           heeded > efforts[walker->effort].range * radius_in(world, slot))
        walker->effort++;
    planner->effort = walker->effort;
    return find_detour(planner, distance < close);
}

// However much longer it is, walking it is progress.
static void take_detour(Planner *planner)
{
    Walker *walker = walker_in(planner->lane->world, planner->slot);
    walker->has_path = false;
    planner_adopt(planner);
}

// It tries the ways round the pack each time, and the first time those by another door too. False
// if there is a free place, and no throng, so that what it lacks is a way there.
static bool seek_a_place(Planner *planner)
{
    World *world = planner->lane->world;
    Slot slot = planner->slot;
    Walker *walker = walker_in(world, slot);
    Stance *stance = stance_in(world, slot);
    double radius = radius_in(world, slot);
    double distance = vec2_distance(vec3_flat(position_in(world, slot)), stance->goal);
    double longest =
        PI * (distance + 2 * radius) + (walker->setbacks == 1 ? NEXT_DOOR * radius : 0);
    // Of those who wait, only the nearest look again.
    bool looks = stance->settled ? distance < walker->within + SECOND_RANK * radius
                                 : walker->setbacks < SETBACKS_WITH_A_WAY;
    bool room = looks && goal_has_room(&planner->seeker, NULL);
    bool found = room && find_past(planner, (Wariness){0}, (Latitude){.longest = longest});
    if (room && !found && !goal_is_thronged(&planner->seeker))
        return false;
    walker->crowded_out = !found;
    if (found) {
        stance->settled = false;
        take_detour(planner);
    } else if (walker->detouring && !walker->wary && planner_find(planner, (Latitude){0})) {
        take_detour(planner); // its place was taken, and it joins those who wait
    }
    return true;
}

// Round its goal to the far side, so as not to stop in the mouth of a door.
static void make_room(Planner *planner)
{
    Vec2 place;
    planner->seeker.ignored = NO_SLOT;
    if (!goal_has_room(&planner->seeker, &place))
        return;
    planner_keep_way(planner, &place, 1);
    if (!find_close(planner, (Wariness){0}, (Latitude){.place = &place}))
        return;
    take_detour(planner);
    walker_in(planner->lane->world, planner->slot)->makes_room = true;
}

// An impatient walker goes nearer to walls than a path does, and so may have got into a pen that
// it can leave only in the same way.
static bool find_way_out(Planner *planner)
{
    Wariness tight = wariness_of(planner);
    tight.squeezing = true;
    return planner->lane->world->grid && !planner->went_far &&
           find_past(planner, tight, (Latitude){.brushes_walls = true});
}

static bool go_round(Planner *planner)
{
    Walker *walker = walker_in(planner->lane->world, planner->slot);
    if (!find_detour(planner, true) &&
        !(walker->setbacks >= SETBACKS_WITH_NO_WAY && find_way_out(planner)))
        return false;
    walker->wary = true;
    if (planner->went_far)
        walker->effort = planner->effort;
    take_detour(planner);
    return true;
}

static void give_up(Planner *planner, Other blocker)
{
    World *world = planner->lane->world;
    Walker *walker = walker_in(world, planner->slot);
    walker->was_blocked = blocker.trace;
    if (blocker.trace)
        walker->blocker = handle_in(world, blocker_to_blame(&planner->seeker, blocker.trace->slot));
    if (walker->partial && !walker->falls_short &&
        find_past(planner, wariness_of(planner), (Latitude){.partial = true}))
        take_detour(planner);
    else
        walker_fail(world, planner->slot, blocker.trace ? WALK_BLOCKED : WALK_NO_WAY);
}

// Whether it may be a place at the goal that the walker lacks, rather than a way there.
static bool is_rival(const Seeker *seeker, Other blocker)
{
    return has_a_place(seeker, blocker) ||
           (seeker->following != NO_SLOT && !(blocker.trace->flags & TRACE_FIXED) &&
            is_firm(seeker, blocker) && goal_is_thronged(seeker)) ||
           (holds_goal(seeker, blocker) && !goal_has_room(seeker, NULL));
}

void review_way(Planner *planner)
{
    World *world = planner->lane->world;
    Slot slot = planner->slot;
    Walker *walker = walker_in(world, slot);
    if (!walker->has_path || !proximity_refresh(world))
        return;
    planner->seeker = seeker_of(world, slot);
    if (would_plug_the_way(&planner->seeker)) {
        make_room(planner);
        return;
    }
    Other blocker = blocker_ahead(&planner->seeker);
    if (!blocker.trace && (walker->jostled || stance_in(world, slot)->settled))
        return;
    walker->setbacks = setbacks_here(world, slot) + 1;
    if (walker->setbacks == 1)
        walker->stalled_at = vec3_flat(position_in(world, slot));
    planner_keep_way(planner, walker_corners_left(world, walker), walker_count_left(walker));
    planner->effort = (uint8_t)lesser(greater(walker->effort + 1, walker->setbacks), MOST_EFFORT);
    bool rival = blocker.trace && !walker->falls_short && is_rival(&planner->seeker, blocker);
    if (rival && seek_a_place(planner))
        return;
    bool tries = walker->setbacks < (walker->jostled ? SETBACKS_IN_A_JAM : SETBACKS_WITH_A_WAY);
    if (tries && go_round(planner))
        return;
    if (rival && shares_goal(&planner->seeker, blocker.trace))
        walker->crowded_out = true;
    else if (walker->setbacks >= SETBACKS_WITH_NO_WAY)
        give_up(planner, blocker);
}
