// The `detect` action: perception. Plainly, it tries everybody in range, in the order of their
// slots. Among many it looks outward, and stops at the first who passes its tests; but not with
// `best`, nor with a `where` that draws random numbers, since the order of those draws is part of
// the rules.
#include "world/actions/actions.h"
#include "world/sense/ground.h"
#include "world/sense/looks.h"
#include "world/sense/outward.h"
#include "world/sense/search.h"
#include "world/state/pose.h"

enum {
    DETECT_KEY,
    DETECT_RANGE,
    DETECT_TEAM,
    DETECT_FOV,
    DETECT_LINE_OF_SIGHT,
    DETECT_MEMORY,
    DETECT_WHERE,
    DETECT_BEST,
    DETECT_DEAD
};
static const Field fields[] = {
    {"key", "Takes the agent, or is unset if there is none.", TAKES_KEY(TYPES_AGENT),
     .required = true, .role = ROLE_SIGHTED},
    {"range", "The furthest, between centres. The default is no limit.", TAKES_AMOUNT,
     .role = ROLE_SIGHT_RANGE},
    {"team", "The team to look for. The default is any other than the agent's.", TAKES_LABEL,
     .role = ROLE_TEAM_SOUGHT},
    {"fov", "The whole angle of view, in degrees. The default is all round.", TAKES_AMOUNT,
     .role = ROLE_ARC},
    {"line_of_sight", "Whether walls hide.", TAKES_VALUE(TYPES_BOOL)},
    {"memory", "Seconds for which a living target that is lost is kept.", TAKES_AMOUNT},
    {"where", "A condition that the `candidate` agent must meet.", TAKES_TEST(TYPES_BOOL),
     .candidate = TYPE_AGENT},
    {"best", "Takes the `candidate` for which this is highest, instead of the nearest.",
     TAKES_TEST(TYPES_NUMBER), .candidate = TYPE_AGENT},
    {"dead", "Whether it finds the dead, in place of the living.", TAKES_VALUE(TYPES_BOOL)},
    {0},
};

typedef struct {
    double target;
    uint64_t seen_at; // a Tick, widened so that there is no padding
} Sighting;

enum { FEW_TRIES = 3 }; // that it usually takes to find one who passes a test

typedef struct {
    Vicinity vicinity;
    double fov;
    bool walls_hide;
    Choosing choosing;
} Looking;

// Returns whether it is a wall that hides the agent.
static inline bool consider(Actor *actor, Looking *looking, Slot slot)
{
    const World *world = actor->world;
    const Choosing *choosing = &looking->choosing;
    Vec3 position = looking->vicinity.centre, place = position_in(world, slot);
    double distance = vec3_distance(position, place);
    if (slot == actor->slot ||
        (choosing->found && !choosing->best && distance >= choosing->distance) ||
        !(looking->fov >= 360 || angle_off_nose(world, actor->slot, place) <= looking->fov / 2))
        return false;
    if (looking->walls_hide && !ground_in_sight(world, position, place))
        return true;
    choosing_offer(actor, &looking->choosing, (Value){handle_in(world, slot)}, distance);
    return false;
}

// False if it gives up, as so many have failed.
static bool look_outward(Actor *actor, Looking *looking, const KdTree *tree)
{
    const Choosing *choosing = &looking->choosing;
    Outward search;
    outward_begin(&search, actor->lane, &looking->vicinity, tree, actor->lane->nearby.count,
                  actor->slot, looking->walls_hide || choosing->where ? FEW_TRIES : 1);
    if (looking->fov < 360)
        outward_narrow(&search, looking->fov / 2);
    Slot slot;
    while ((slot = outward_next(&search)) != NO_SLOT) {
        if (consider(actor, looking, slot))
            outward_note_hidden(&search, position_in(actor->world, slot));
        if (choosing->found || outward_is_slow(&search))
            break;
    }
    outward_end(&search);
    return choosing->found || slot == NO_SLOT;
}

static void choose(Actor *actor, Looking *looking)
{
    Lane *lane = actor->lane;
    uint32_t first = lane->nearby.count;
    double margin = actor->mind.scope.margin; // on which who happens to be tried must not tell
    const Choosing *choosing = &looking->choosing;
    Inquiry inquiry = {looking->fov >= 0 && !choosing->best &&
                       !(choosing->where && choosing->where->flags & EXPR_RANDOM)};
    do {
        const KdTree *tree = search_tree_or_list(lane, &looking->vicinity, &inquiry);
        if (tree && !(inquiry.nearest_will_do && look_outward(actor, looking, tree)))
            search_all(lane, &looking->vicinity, NULL);
        for (uint32_t i = first; i < lane->nearby.count; i++)
            consider(actor, looking, nearby_slot(lane, i));
        lane->nearby.count = first;
    } while (inquiry.partial && !choosing->found);
    actor->mind.scope.margin = margin;
}

static double look(Actor *actor, const Action *action, bool dead)
{
    const Argument *arguments = action->arguments;
    double range = number_or(actor, action, DETECT_RANGE, INFINITY);
    double fov = number_or(actor, action, DETECT_FOV, 360);
    bool walls_hide = number_in(actor, action, DETECT_LINE_OF_SIGHT) == 1;
    TextId team = arguments[DETECT_TEAM].text;
    const Expr *where = arguments[DETECT_WHERE].expr, *best = arguments[DETECT_BEST].expr;
    Looking looking = {{place_in(actor->world, actor->slot), range,
                        team ? AMONG_TEAM : AMONG_OTHER_TEAMS, team ? team : actor->agent->team,
                        dead},
                       fov,
                       walls_hide,
                       {where, best}};
    choose(actor, &looking);
    double found = looking.choosing.found ? looking.choosing.chosen.scalar : UNSET;
    if (look_is_wanted(actor))
        look_report(actor, &(Look){action, team, range, fov, walls_hide, dead, where, found});
    return found;
}

static bool remembers(Actor *actor, const Action *action, Sighting *sighting, double known,
                      bool dead)
{
    Slot slot = slot_here(actor->world, known);
    Tick memory = ticks_in(actor, action, DETECT_MEMORY);
    if (memory == 0 || slot == NO_SLOT || agent_in(actor->world, slot)->alive == dead)
        return false;
    // A target that something else put in the key, such as an alarm, counts as seen just now.
    if (sighting->target != known)
        *sighting = (Sighting){known, actor->mind.now};
    return actor->mind.now - sighting->seen_at <= memory;
}

static Status detect(Actor *actor, const Action *action, void *state)
{
    Sighting *sighting = state;
    const Variable *key = action->arguments[DETECT_KEY].variable;
    bool dead = number_in(actor, action, DETECT_DEAD) == 1;
    double seen = look(actor, action, dead);
    if (isnan(seen) && remembers(actor, action, sighting, actor->mind.scope.cells[key->cell], dead))
        return STATUS_SUCCESS;
    *sighting = (Sighting){seen, actor->mind.now};
    actor_write(actor, key, (Value){seen}, action->label);
    return isnan(seen) ? fail_because(actor, "nobody is detected") : STATUS_SUCCESS;
}

const ActionType action_detect = {
    .name = "detect",
    .help = "Sets a key to the nearest living agent that it perceives. As a leaf, fails if none.",
    FIELDS(fields),
    .asks = true,
    .state_size = sizeof(Sighting),
    .start = detect,
};
