#include "world/combat/weapons.h"

#include "world/state/pose.h"

enum { MOST_ROUNDS_A_TICK = 100 };

// A round that falls due at any time before the next tick is fired in this one.
static bool is_reloaded(const WeaponState *held, Tick now)
{
    return held->ready_at < now + 1 - 1e-6;
}

const char *weapon_hindrance(const Actor *actor, uint32_t weapon_index, Aim aim)
{
    const World *world = actor->world;
    const Weapon *weapon = actor->type->weapons[weapon_index];
    const WeaponState *held = &agent_weapons(world, actor->agent)[weapon_index];
    if (!actor->agent->alive)
        return "dead";
    if (actor->agent->body == BODY_NONE)
        return "it has no body";
    if (aim.agent == NO_SLOT ? isnan(aim.at.x) || !weapon_takes_points(weapon)
                             : aim.agent == actor->slot || !agent_in(world, aim.agent)->alive)
        return "no living target";
    if (held->fired + 1 > weapon->ammo)
        return "out of ammo";
    if (!is_reloaded(held, actor->mind.now))
        return "reloading";
    if (vec3_distance(position_in(world, actor->slot), aim.at) > weapon->lock_range)
        return "out of lock range";
    if (weapon->lock_cone < 180 && angle_off_nose(world, actor->slot, aim.at) > weapon->lock_cone)
        return "outside the lock cone";
    return NULL;
}

// A gun that is fired in every tick keeps its true rate, although that is no whole number of ticks.
void weapon_fire(Actor *actor, const Action *action, uint32_t weapon_index, Aim aim)
{
    const Weapon *weapon = actor->type->weapons[weapon_index];
    WeaponState *held = &agent_weapons(actor->world, actor->agent)[weapon_index];
    Intent shot = {weapon->kind == WEAPON_GUN ? INTENT_ROUND : INTENT_LAUNCH,
                   .shot = {aim.agent != NO_SLOT ? handle_in(actor->world, aim.agent) : UNSET,
                            snap_point(aim.at), weapon_index}};
    Tick now = actor->mind.now;
    if (weapon->kind != WEAPON_GUN) {
        intend(actor, action, shot);
        held->fired++;
        held->ready_at = now + ticks_of(weapon->reload, actor->mind.tick_rate);
        return;
    }
    double period = greater(weapon->reload * actor->mind.tick_rate, 1.0 / MOST_ROUNDS_A_TICK);
    held->ready_at = greater(held->ready_at, now);
    do {
        intend(actor, action, shot);
        held->fired++;
        held->ready_at += weapon->reload > 0 ? period : 0;
    } while (weapon->reload > 0 && is_reloaded(held, now) && held->fired + 1 <= weapon->ammo);
}
