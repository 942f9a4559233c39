#include "world/missiles.h"

#include "world/flight.h"
#include "world/pose.h"
#include "world/roster.h"

static void lock(World *world, Slot slot, Slot target)
{
    Missile *missile = missile_in(world, slot);
    Slot *first = &agent_in(world, target)->first_missile;
    missile->target = target;
    missile->previous = NO_SLOT;
    missile->next = *first;
    if (*first != NO_SLOT)
        missile_in(world, *first)->previous = slot;
    *first = slot;
    lane_event(main_lane(world), target, event_with(EVENT_LOCK, slot));
}

// Every missile comes here exactly once.
static void unlock(World *world, Slot slot, EventKind outcome, const char *reason)
{
    Missile *missile = missile_in(world, slot);
    Slot target = missile->target;
    if (missile->previous != NO_SLOT)
        missile_in(world, missile->previous)->next = missile->next;
    else
        agent_in(world, target)->first_missile = missile->next;
    if (missile->next != NO_SLOT)
        missile_in(world, missile->next)->previous = missile->previous;
    missile->target = NO_SLOT;

    Event event = event_with(EVENT_UNLOCK, slot);
    event.text = reason;
    lane_event(main_lane(world), target, event);
    event = event_with(outcome, target);
    event.missile = slot;
    event.number = outcome == EVENT_HIT ? missile->weapon->damage : 0;
    event.text = outcome == EVENT_HIT ? NULL : reason;
    lane_event(main_lane(world), missile->shooter, event);
}

void missile_give_up(World *world, Slot slot, const char *reason)
{
    if (missile_in(world, slot)->target != NO_SLOT)
        unlock(world, slot, EVENT_MISS, reason);
}

void missiles_lose_target(World *world, Slot target)
{
    while (agent_in(world, target)->first_missile != NO_SLOT)
        missile_give_up(world, agent_in(world, target)->first_missile, "target_gone");
}

Slot nearest_missile(const World *world, Slot target)
{
    Slot nearest = NO_SLOT;
    double least = INFINITY;
    for (Slot slot = agent_in(world, target)->first_missile; slot != NO_SLOT;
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
    Agent *target = agent_in(world, missile->target);
    const double *cells = agent_cells(world, target);
    if (missile->warned || !(passed < cells[CELL_WARNING_DISTANCE]))
        return;
    missile->warned = true;
    Event warning = event_with(EVENT_MISSILE_WARNING, slot);
    warning.limit = cells[CELL_WARNING_DISTANCE];
    warning.number = vec3_distance(position_in(world, slot), position_in(world, missile->target));
    if (warning.number >= warning.limit)
        warning.number = passed;
    lane_event(main_lane(world), missile->target, warning);

    Event roll = event_with(EVENT_EVADE_SKIPPED, slot);
    roll.number = random_unit(&target->evasion);
    roll.limit = cells[CELL_EVASION_RATE];
    if (roll.number < roll.limit) {
        roll.kind = EVENT_EVADE;
        target->evaded_at = world->tick;
    }
    lane_event(main_lane(world), missile->target, roll);
}

static Missile missile_leaving(const World *world, Slot shooter, Slot target, const Weapon *weapon)
{
    const Pose *pose = pose_in(world, shooter);
    Missile missile = {
        .weapon = weapon,
        .nose = direction_of(pose->heading.angle, pitch_in(world, shooter)),
        .speed = lesser(weapon->speed, MAX_SPEED),
        .shooter = shooter,
        .expires_at = world->tick + ticks_of(weapon->lifetime, world->model->tick_rate),
    };
    if (agent_in(world, shooter)->type->body != BODY_AIRCRAFT)
        missile.nose = vec3_direction(vec3_sub(position_in(world, target), pose->motion.position),
                                      missile.nose);
    if (isfinite(weapon->acceleration)) {
        double carried = vec3_length(pose->motion.velocity) * world->model->tick_rate;
        missile.speed = clamp(carried + weapon->launch_speed, 0, missile.speed);
    }
    missile.pitch = pitch_of(missile.nose);
    return missile;
}

void missile_launch(World *world, Slot shooter, Slot target, const Weapon *weapon)
{
    Missile missile = missile_leaving(world, shooter, target, weapon);
    const AgentType *type = &world->model->types[weapon->agent_type];
    Arrival arrival = {
        .type = type,
        .name = made_name(world, type),
        .team = agent_in(world, shooter)->team,
        .at = position_in(world, shooter),
        .heading = trig_angle(vec3_flat(missile.nose)),
    };
    Lane *lane = main_lane(world);
    Slot slot = roster_add(world, &arrival);
    if (slot == NO_SLOT)
        return;
    *missile_in(world, slot) = missile;
    agent_in(world, shooter)->holds++;
    LANE_PUSH(lane, &world->missiles, slot);
    if (missile.pitch != 0)
        lane_record(lane, RECORD_ATTITUDE, slot)->attitude = (Attitude){missile.pitch, 0};
    roster_equip(world, slot, NULL, 0);

    Event launch = event_with(EVENT_LAUNCH, slot);
    launch.weapon = weapon;
    lane_event(lane, shooter, launch);
    lock(world, slot, target);
    if (agent_in(world, target)->alive)
        warn_once(world, slot, vec3_distance(arrival.at, position_in(world, target)));
    else // it died in this very tick
        missile_give_up(world, slot, "target_gone");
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
    Slot target = missile->target;
    const Motion *motion = &pose_in(world, slot)->motion, *quarry = &pose_in(world, target)->motion;
    double passed = closest_approach(motion, quarry);
    warn_once(world, slot, passed);
    if (passed <= agent_in(world, target)->radius + missile->weapon->radius) {
        unlock(world, slot, EVENT_HIT, "hit");
        roster_wound(world, target, missile->shooter, missile->weapon->damage, "hit");
        return true;
    }
    if (trig_angle_between(missile->nose, vec3_sub(quarry->position, motion->position)) >
        missile->weapon->boresight)
        missile_give_up(world, slot, "boresight");
    return false;
}

void missiles_resolve(World *world)
{
    for (uint32_t i = 0; i < world->missiles.count; i++) {
        Slot slot = world->missiles.items[i];
        const Missile *missile = missile_in(world, slot);
        bool hit = missile->target != NO_SLOT && close_in(world, slot);
        if (hit || world->tick >= missile->expires_at)
            roster_despawn(world, slot);
    }
}

void missiles_sweep(World *world)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < world->missiles.count; i++) {
        if (agent_in(world, world->missiles.items[i])->presence == PRESENCE_HERE)
            world->missiles.items[kept++] = world->missiles.items[i];
    }
    world->missiles.count = kept;
}
