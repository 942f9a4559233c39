// The `detect` action: perception.
#include "world/actions/actions.h"
#include "world/sense/ground.h"
#include "world/sense/looks.h"
#include "world/sense/proximity.h"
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

static double look(Actor *actor, const Action *action, bool dead)
{
    const World *world = actor->world;
    const Argument *arguments = action->arguments;
    double range = number_or(actor, action, DETECT_RANGE, INFINITY);
    double fov = number_or(actor, action, DETECT_FOV, 360);
    bool walls_hide = number_in(actor, action, DETECT_LINE_OF_SIGHT) == 1;
    TextId team = arguments[DETECT_TEAM].text;
    Vec3 position = place_in(world, actor->slot);
    Lane *lane = actor->lane;
    uint32_t first =
        agents_near(lane, &(Vicinity){position, range, team ? AMONG_TEAM : AMONG_OTHER_TEAMS,
                                      team ? team : actor->agent->team, dead});

    Choosing choosing = {arguments[DETECT_WHERE].expr, arguments[DETECT_BEST].expr};
    for (uint32_t i = first; i < lane->nearby.count; i++) {
        Slot slot = nearby_slot(lane, i);
        Vec3 place = position_in(world, slot);
        double distance = vec3_distance(position, place);
        if (slot == actor->slot ||
            (choosing.found && !choosing.best && distance >= choosing.distance))
            continue;
        if ((fov >= 360 || angle_off_nose(world, actor->slot, place) <= fov / 2) &&
            (!walls_hide || ground_in_sight(world, position, place)))
            choosing_offer(actor, &choosing, (Value){handle_in(world, slot)}, distance);
    }
    lane->nearby.count = first;
    double found = choosing.found ? choosing.chosen.scalar : UNSET;
    if (look_is_wanted(actor))
        look_report(actor,
                    &(Look){action, team, range, fov, walls_hide, dead, choosing.where, found});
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
