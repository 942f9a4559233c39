// The missiles that are locked on one agent form a list, linked both ways through their own rows.
// Missile and target both move in straight lines during a tick, so warnings and hits go by the
// closest that they came, and no speed is high enough to pass through a target unnoticed.
// One with no guidance locks on to nobody, and hits whoever it touches first on that line.
#include "world/combat/missiles.h"

#include "world/combat/effects.h"
#include "world/sense/ground.h"
#include "world/sense/proximity.h"
#include "world/state/pose.h"

// A locked agent has its row already.
static Target *locked_target(const World *world, Slot slot)
{
    assert(agent_in(world, slot)->target_row != NO_ROW);
    return &world->targets.items[agent_in(world, slot)->target_row];
}

static void lock(World *world, Slot slot, Slot target)
{
    Missile *missile = missile_in(world, slot);
    Slot *first = &locked_target(world, target)->first_missile;
    missile->target = target;
    missile->unsettled = true;
    missile->warned = missile->overshot = false;
    missile->previous = NO_SLOT;
    missile->next = *first;
    if (*first != NO_SLOT)
        missile_in(world, *first)->previous = slot;
    *first = slot;
    lane_event(main_lane(world), target, event_with(EVENT_LOCK, slot));
}

static void unlock(World *world, Slot slot, const char *reason)
{
    Missile *missile = missile_in(world, slot);
    Slot target = missile->target;
    assert(target != NO_SLOT);
    if (missile->previous != NO_SLOT)
        missile_in(world, missile->previous)->next = missile->next;
    else
        locked_target(world, target)->first_missile = missile->next;
    if (missile->next != NO_SLOT)
        missile_in(world, missile->next)->previous = missile->previous;
    missile->target = NO_SLOT;

    Event event = event_with(EVENT_UNLOCK, slot);
    event.text = reason;
    lane_event(main_lane(world), target, event);
}

// Its one outcome: a hit on `other`, or a miss for the reason `missed`.
static void settle(World *world, Slot slot, Slot other, const char *missed)
{
    Missile *missile = missile_in(world, slot);
    assert(missile->unsettled);
    missile->unsettled = false;
    if (missile->target != NO_SLOT)
        unlock(world, slot, missed ? missed : "hit");
    Event outcome = event_with(EVENT_HIT, other);
    outcome.missile = slot;
    conclude_attack(world, missile->shooter, outcome, missile_weapon(world, missile)->damage,
                    missed);
}

void missile_give_up(World *world, Slot slot, const char *reason)
{
    const Missile *missile = missile_in(world, slot);
    if (missile->unsettled)
        settle(world, slot,
               missile->target != NO_SLOT ? missile->target : slot_here(world, missile->intended),
               reason);
}

void missile_decoy(World *world, Slot slot, Slot target)
{
    const Missile *missile = missile_in(world, slot);
    if (missile_weapon(world, missile)->guidance == GUIDANCE_NONE || target == missile->target)
        return;
    if (target == NO_SLOT || target == slot || !agent_in(world, target)->alive) {
        missile_give_up(world, slot, "decoyed");
    } else if (make_target(world, target)) {
        if (missile->target != NO_SLOT)
            unlock(world, slot, "decoyed");
        lock(world, slot, target);
    }
}

void missiles_lose_target(World *world, Slot target)
{
    while (target_in(world, target)->first_missile != NO_SLOT)
        missile_give_up(world, target_in(world, target)->first_missile, "target_gone");
}

Slot nearest_missile(const World *world, Slot target)
{
    Slot nearest = NO_SLOT;
    double least = INFINITY;
    for (Slot slot = target_in(world, target)->first_missile; slot != NO_SLOT;
         slot = missile_in(world, slot)->next) {
        double distance = vec3_distance(position_in(world, slot), position_in(world, target));
        if (distance <= least) { // the list is newest first, and the oldest of equals wins
            least = distance;
            nearest = slot;
        }
    }
    return nearest;
}

// `passed` is the least distance during the tick, so one that flies right through the warning
// distance still warns.
static void warn_once(World *world, Slot slot, double passed)
{
    Missile *missile = missile_in(world, slot);
    const double *cells = cells_in(world, missile->target);
    if (missile->warned || !(passed < cells[CELL_WARNING_DISTANCE]))
        return;
    missile->warned = true;
    Event warning = event_with(EVENT_MISSILE_WARNING, slot);
    warning.limit = cells[CELL_WARNING_DISTANCE];
    warning.number = vec3_distance(position_in(world, slot), position_in(world, missile->target));
    if (warning.number >= warning.limit)
        warning.number = passed;
    lane_event(main_lane(world), missile->target, warning);

    Target *target = locked_target(world, missile->target);
    Event roll = event_with(EVENT_EVADE_SKIPPED, slot);
    roll.number = random_unit(&target->evasion);
    roll.limit = cells[CELL_EVASION_RATE];
    if (roll.number < roll.limit) {
        roll.kind = EVENT_EVADE;
        target->evaded_at = world->tick;
    }
    lane_event(main_lane(world), missile->target, roll);
}

Missile missile_leaving(const World *world, const Intent *launch)
{
    Slot shooter = launch->agent;
    const Weapon *weapon = type_in(world, shooter)->weapons[launch->shot.weapon];
    const Motion *motion = motion_in(world, shooter);
    bool guided = weapon->guidance != GUIDANCE_NONE;
    Missile missile = {
        .nose = nose_in(world, shooter),
        .aim = guided ? position_in(world, slot_of_handle(launch->shot.target)) : launch->shot.aim,
        .intended = launch->shot.target,
        .speed = lesser(weapon->speed, MAX_SPEED),
        .shooter = shooter,
        .weapon = launch->shot.weapon,
        .target = NO_SLOT,
        .expires_at = world->tick + ticks_of(weapon->lifetime, world->model->tick_rate),
        .unsettled = !guided,
    };
    if (!guided || agent_in(world, shooter)->body != BODY_AIRCRAFT)
        missile.nose = vec3_direction(vec3_sub(missile.aim, motion->position), missile.nose);
    if (isfinite(weapon->acceleration)) {
        double carried = vec3_length(motion->velocity) * world->model->tick_rate;
        missile.speed = clamp(carried + weapon->launch_speed, 0, missile.speed);
    }
    return missile;
}

void missile_launch(World *world, Slot slot)
{
    const Missile *missile = missile_in(world, slot);
    Event launch = event_with(EVENT_LAUNCH, slot);
    launch.weapon = missile_weapon(world, missile);
    lane_event(main_lane(world), missile->shooter, launch);
    if (launch.weapon->guidance == GUIDANCE_NONE)
        return;
    Slot target = slot_of_handle(missile->intended);
    if (!make_target(world, target))
        return;
    lock(world, slot, target);
    if (agent_in(world, target)->alive)
        warn_once(world, slot, vec3_distance(position_in(world, missile->shooter), missile->aim));
    else // it died in this very tick
        missile_give_up(world, slot, "target_gone");
}

// Where a body was, that share of a tick ago.
static Vec3 earlier(const Motion *motion, double back)
{
    return vec3_sub(motion->position, vec3_scale(motion->velocity, back));
}

typedef struct {
    double distance; // the least between two bodies during the tick in which both have just moved
    double back;     // how long before its end that was, as a share of it
} Approach;

static Approach closest_approach(const Motion *a, const Motion *b)
{
    Motion relative = {vec3_sub(b->position, a->position), vec3_sub(b->velocity, a->velocity)};
    double opening = vec3_dot(relative.position, relative.velocity);
    double back =
        opening > 0 ? lesser(opening / vec3_dot(relative.velocity, relative.velocity), 1) : 0;
    return (Approach){vec3_length(earlier(&relative, back)), back};
}

// Whom a missile would strike in this tick, if nothing were in the way, and where.
static Impact strike_on_target(World *world, Slot slot)
{
    const Missile *missile = missile_in(world, slot);
    const Motion *motion = motion_in(world, slot);
    Approach approach = closest_approach(motion, motion_in(world, missile->target));
    warn_once(world, slot, approach.distance);
    if (approach.distance <=
        radius_in(world, missile->target) + missile_weapon(world, missile)->radius)
        return (Impact){missile->target, earlier(motion, approach.back)};
    return (Impact){NO_SLOT, motion->position};
}

// How long before the end of the tick two bodies came within `reach`, or -1 if they did not.
static double first_touch(const Motion *a, const Motion *b, double reach)
{
    Approach approach = closest_approach(a, b);
    if (approach.distance > reach)
        return -1;
    Vec3 offset = vec3_sub(b->position, a->position), step = vec3_sub(b->velocity, a->velocity);
    double speed = vec3_dot(step, step), opening = vec3_dot(offset, step);
    double root =
        sqrt(greater(opening * opening - speed * (vec3_dot(offset, offset) - reach * reach), 0));
    return speed > 0 ? clamp((opening + root) / speed, 0, 1) : 1;
}

static Impact strike_on_anybody(World *world, Slot slot)
{
    Lane *lane = main_lane(world);
    const Missile *missile = missile_in(world, slot);
    const Motion *motion = motion_in(world, slot);
    double radius = missile_weapon(world, missile)->radius, earliest = -1;
    TextId team = agent_in(world, slot)->team;
    Impact impact = {NO_SLOT, motion->position};
    if (!proximity_refresh(world))
        return impact;
    double range = vec3_length(motion->velocity) / 2 + radius + proximity_longest_reach(world);
    uint32_t first = agents_near(lane, &(Vicinity){earlier(motion, 0.5), range,
                                                   team ? AMONG_OTHER_TEAMS : AMONG_ALL, team,
                                                   .in_spawn_order = true});
    for (uint32_t i = first; i < lane->nearby.count; i++) {
        Slot other = nearby_slot(lane, i);
        double back =
            first_touch(motion, motion_in(world, other), radius + radius_in(world, other));
        if (other != missile->shooter && back > earliest) {
            earliest = back;
            impact = (Impact){other, earlier(motion, back)};
        }
    }
    lane->nearby.count = first;
    return impact;
}

// Whether it met the terrain before it came within reach of anybody. `impact` is then where it did.
static bool crashes(const World *world, Slot slot, Impact *impact)
{
    double share = ground_impact(world, slot);
    if (share > 1)
        return false;
    const Motion *motion = motion_in(world, slot);
    Vec3 at = earlier(motion, 1 - share);
    if (impact->struck != NO_SLOT) {
        double reach = radius_in(world, impact->struck) +
                       missile_weapon(world, missile_in(world, slot))->radius;
        if (first_touch(motion, motion_in(world, impact->struck), reach) >= 1 - share)
            return false;
    }
    *impact = (Impact){NO_SLOT, at};
    return true;
}

// Why a flight is over with no hit, or NULL if it is not. What stops one moves `impact` back to
// where it was last in the open.
static const char *end_of_flight(const World *world, Slot slot, Impact *impact)
{
    const Missile *missile = missile_in(world, slot);
    const Weapon *weapon = missile_weapon(world, missile);
    if (crashes(world, slot, impact))
        return "terrain";
    Vec3 from = earlier(motion_in(world, slot), 1);
    Vec3 to = impact->struck != NO_SLOT ? position_in(world, impact->struck) : impact->at;
    if (weapon->line_of_sight && !ground_in_sight(world, from, to)) {
        *impact = (Impact){NO_SLOT, from};
        return "blocked";
    }
    bool arrived = weapon->guidance == GUIDANCE_NONE && vec3_equal(impact->at, missile->aim);
    return arrived && impact->struck == NO_SLOT ? "landed" : NULL;
}

bool missile_is_spent(World *world, Slot slot)
{
    if (agent_in(world, slot)->presence != PRESENCE_HERE)
        return false;
    const Missile *missile = missile_in(world, slot);
    const Weapon *weapon = missile_weapon(world, missile);
    Impact impact = missile->target != NO_SLOT ? strike_on_target(world, slot)
                    : missile->unsettled       ? strike_on_anybody(world, slot)
                                               : (Impact){NO_SLOT, position_in(world, slot)};
    const char *ended = end_of_flight(world, slot, &impact);
    if (impact.struck != NO_SLOT)
        settle(world, slot, impact.struck, NULL);
    else if (ended)
        missile_give_up(world, slot, ended);
    else if (missile->target != NO_SLOT &&
             trig_angle_between(missile->nose, vec3_sub(position_in(world, missile->target),
                                                        impact.at)) > weapon->boresight)
        missile_give_up(world, slot, "boresight");
    bool spent = impact.struck != NO_SLOT || ended || world->tick >= missile->expires_at;
    if (spent)
        follow_through(world, missile->shooter,
                       type_in(world, missile->shooter)->on_hits[missile->weapon], impact);
    return spent;
}
