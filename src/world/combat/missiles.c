// The missiles that are locked on one agent form a list, linked both ways through their own rows.
// Missile and target both move in straight lines during a tick, so warnings and hits go by the
// closest that they came, and no speed is high enough to pass through a target unnoticed.
#include "world/combat/missiles.h"

#include "world/combat/effects.h"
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
    missile->previous = NO_SLOT;
    missile->next = *first;
    if (*first != NO_SLOT)
        missile_in(world, *first)->previous = slot;
    *first = slot;
    lane_event(main_lane(world), target, event_with(EVENT_LOCK, slot));
}

// Every missile comes here exactly once: with the reason why it has `missed`, or NULL for a hit.
static void unlock(World *world, Slot slot, const char *missed)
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
    event.text = missed ? missed : "hit";
    lane_event(main_lane(world), target, event);
    event = event_with(EVENT_HIT, target);
    event.missile = slot;
    conclude_attack(world, missile->shooter, event, missile_weapon(world, missile)->damage, missed);
}

void missile_give_up(World *world, Slot slot, const char *reason)
{
    if (missile_in(world, slot)->target != NO_SLOT)
        unlock(world, slot, reason);
}

void missiles_lose_target(World *world, Slot target)
{
    while (target_in(world, target)->first_missile != NO_SLOT)
        unlock(world, target_in(world, target)->first_missile, "target_gone");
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

Missile missile_leaving(const World *world, Slot shooter, uint32_t weapon_index, Slot target)
{
    const Weapon *weapon = type_in(world, shooter)->weapons[weapon_index];
    const Motion *motion = motion_in(world, shooter);
    Missile missile = {
        .nose = nose_in(world, shooter),
        .speed = lesser(weapon->speed, MAX_SPEED),
        .shooter = shooter,
        .weapon = weapon_index,
        .target = NO_SLOT,
        .expires_at = world->tick + ticks_of(weapon->lifetime, world->model->tick_rate),
    };
    if (agent_in(world, shooter)->body != BODY_AIRCRAFT)
        missile.nose =
            vec3_direction(vec3_sub(position_in(world, target), motion->position), missile.nose);
    if (isfinite(weapon->acceleration)) {
        double carried = vec3_length(motion->velocity) * world->model->tick_rate;
        missile.speed = clamp(carried + weapon->launch_speed, 0, missile.speed);
    }
    return missile;
}

void missile_launch(World *world, Slot slot, Slot target)
{
    const Missile *missile = missile_in(world, slot);
    Event launch = event_with(EVENT_LAUNCH, slot);
    launch.weapon = missile_weapon(world, missile);
    lane_event(main_lane(world), missile->shooter, launch);
    if (!make_target(world, target))
        return;
    lock(world, slot, target);
    if (agent_in(world, target)->alive)
        warn_once(world, slot,
                  vec3_distance(position_in(world, missile->shooter), position_in(world, target)));
    else // it died in this very tick
        unlock(world, slot, "target_gone");
}

// The least distance between two agents during the tick in which both have just moved straight.
static double closest_approach(const Motion *a, const Motion *b)
{
    Vec3 offset = vec3_sub(b->position, a->position), step = vec3_sub(b->velocity, a->velocity);
    double opening = vec3_dot(offset, step);
    double back = opening > 0 ? lesser(opening / vec3_dot(step, step), 1) : 0;
    return vec3_length(vec3_sub(offset, vec3_scale(step, back)));
}

// Returns whether it hit.
static bool close_in(World *world, Slot slot)
{
    const Missile *missile = missile_in(world, slot);
    const Weapon *weapon = missile_weapon(world, missile);
    const Motion *motion = motion_in(world, slot), *quarry = motion_in(world, missile->target);
    double passed = closest_approach(motion, quarry);
    warn_once(world, slot, passed);
    if (passed <= radius_in(world, missile->target) + weapon->radius) {
        unlock(world, slot, NULL);
        return true;
    }
    if (trig_angle_between(missile->nose, vec3_sub(quarry->position, motion->position)) >
        weapon->boresight)
        unlock(world, slot, "boresight");
    return false;
}

bool missile_is_spent(World *world, Slot slot)
{
    const Missile *missile = missile_in(world, slot);
    return (missile->target != NO_SLOT && close_in(world, slot)) ||
           world->tick >= missile->expires_at;
}
