// What a walker does when steering gets it nowhere.
//
// Paths ignore other agents, most of whom will have moved by the time that it matters. A walker
// that stalls has its way reviewed in the plan phase, at growing intervals. If only those who move
// are in the way, it goes on jostling. If those who stand round its goal are, it looks for a free
// place there, or learns that it is crowded out. If anybody else stands in the way, it takes a path
// round all who stand. Each review in one spot is a setback, and a few of those end the walk.
//
// A search for a goal that is fenced off covers the whole map before it fails, and in a battle
// thousands would make one. So where a throng stands at the goal, searches are kept short. And in a
// populous world a detour heeds only those who are near, and need not be the best.
#include "base/trig.h"
#include "world/motion/blockers.h"
#include "world/motion/walking.h"
#include "world/sense/proximity.h"

#define FIRST_REVIEW_SECONDS 0.45
#define SAME_SPOT 5.0           // radii
#define WARY_OF 1000.0          // radii, within which a detour allows for those who stand
#define SHORT_SEARCH_RANGE 30.0 // radii
#define SECOND_RANK 3.0         // radii beyond its reach
#define HASTILY_WARY_OF 75.0
#define NEXT_DOOR 150.0 // radii, the most that it adds to its way for a place at the goal

enum {
    LEAST_REVIEW_TICKS = 3,
    POPULOUS = 1000, // agents
    SHORT_SEARCH_NODES = 500,
    SETBACKS_WITH_NO_WAY = 3, // by then one who only paused has moved on
    SETBACKS_WITH_A_WAY = 7,  // which it has proved unable to take
    SETBACKS_IN_A_JAM = 20,   // where it may only have been kept from trying
};

// One who has only slid sideways, as round a ring of others, is still in the same spot.
static uint32_t setbacks_here(const World *world, Slot slot)
{
    const Walker *walker = walker_in(world, slot);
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

static bool find_past(Planner *planner, Wariness wariness, Latitude latitude)
{
    const World *world = planner->lane->world;
    if (goal_is_thronged(world, planner->slot)) {
        double range = SHORT_SEARCH_RANGE * radius_in(world, planner->slot);
        wariness.range = lesser(wariness.range, range);
        latitude.most_nodes = SHORT_SEARCH_NODES;
    }
    latitude.hasty = world->present > POPULOUS;
    if (latitude.hasty)
        wariness.range = lesser(wariness.range, HASTILY_WARY_OF * radius_in(world, planner->slot));
    list_blockers(planner->lane, planner->slot, wariness);
    latitude.wary = true;
    return planner_find(planner, latitude);
}

static Wariness wariness_of(const World *world, Slot slot)
{
    return (Wariness){WARY_OF * radius_in(world, slot), .spares_goal = !goal_has_room(world, slot)};
}

// A search that fails is the dear one, so it first asks whether there is any way at all.
bool find_detour(Planner *planner)
{
    const World *world = planner->lane->world;
    Wariness roomy = wariness_of(world, planner->slot), tight = roomy;
    Latitude latitude = {.partial = walker_in(world, planner->slot)->falls_short};
    tight.squeezing = true;
    return find_past(planner, tight, latitude) &&
           (world->present > POPULOUS || find_past(planner, roomy, latitude) ||
            find_past(planner, tight, latitude));
}

// However much longer it is, walking it is progress.
static void take_detour(Planner *planner)
{
    Walker *walker = walker_in(planner->lane->world, planner->slot);
    walker->has_path = false;
    planner_adopt(planner);
}

// It tries the ways round the pack each time, and the first time those by another door too.
static void seek_a_place(Planner *planner)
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
    bool found = stance->settled ? distance < walker->within + SECOND_RANK * radius
                                 : walker->setbacks < SETBACKS_WITH_A_WAY;
    found = found && goal_has_room(world, slot) &&
            find_past(planner, (Wariness){longest}, (Latitude){.longest = longest});
    walker->crowded_out = !found;
    if (found) {
        stance->settled = false;
        take_detour(planner);
    } else if (walker->detouring && !walker->wary && planner_find(planner, (Latitude){0})) {
        take_detour(planner); // its place was taken, and it joins those who wait
    }
}

static void give_up(Planner *planner, Slot blocker)
{
    World *world = planner->lane->world;
    Walker *walker = walker_in(world, planner->slot);
    walker->blocker = blocker != NO_SLOT
                          ? handle_in(world, blocker_to_blame(world, planner->slot, blocker))
                          : UNSET;
    if (walker->partial && !walker->falls_short &&
        find_past(planner, wariness_of(world, planner->slot), (Latitude){.partial = true}))
        take_detour(planner);
    else
        walker_fail(world, planner->slot, blocker != NO_SLOT ? WALK_BLOCKED : WALK_NO_WAY);
}

// One of the target's own side is not after a place by it, however near it stands.
static bool guards_target(const World *world, Slot slot, Slot blocker)
{
    Slot target = walker_in(world, slot)->following;
    return target != NO_SLOT && agent_in(world, blocker)->team == agent_in(world, target)->team &&
           agent_in(world, blocker)->team != agent_in(world, slot)->team &&
           !goal_is_thronged(world, slot);
}

// Whether it is a place at the goal that the walker lacks, rather than a way there.
static bool is_rival(const World *world, Slot slot, Slot blocker)
{
    const Walker *walker = walker_in(world, slot);
    bool packed = walker->following != NO_SLOT && goal_is_thronged(world, slot) &&
                  (is_firm(world, slot, blocker) && agent_in(world, blocker)->body == BODY_WALKER);
    return !walker->falls_short && !guards_target(world, slot, blocker) &&
           (packed || has_a_place(world, slot, blocker) ||
            (holds_goal(world, slot, blocker) && !goal_has_room(world, slot)));
}

void review_way(Planner *planner)
{
    World *world = planner->lane->world;
    Slot slot = planner->slot;
    Walker *walker = walker_in(world, slot);
    if (!walker->has_path || !proximity_refresh(world))
        return;
    Slot blocker = walker_blocker(world, slot);
    if (blocker == NO_SLOT && (walker->jostled || stance_in(world, slot)->settled))
        return;
    walker->setbacks = setbacks_here(world, slot) + 1;
    if (walker->setbacks == 1)
        walker->stalled_at = vec3_flat(position_in(world, slot));
    if (blocker != NO_SLOT && is_rival(world, slot, blocker)) {
        seek_a_place(planner);
    } else if (walker->setbacks < (walker->jostled ? SETBACKS_IN_A_JAM : SETBACKS_WITH_A_WAY) &&
               find_detour(planner)) {
        walker->wary = true;
        take_detour(planner);
    } else if (walker->setbacks >= SETBACKS_WITH_NO_WAY) {
        give_up(planner, blocker);
    }
}
