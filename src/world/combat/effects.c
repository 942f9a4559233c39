#include "world/combat/effects.h"

#include "world/sense/proximity.h"
#include "world/state/fields.h"
#include "world/state/pose.h"
#include "world/state/variables.h"

Target *make_target(World *world, Slot slot)
{
    if (agent_in(world, slot)->target_row == NO_ROW) {
        Target fresh = *target_in(world, slot);
        fresh.evasion = random_stream(world->seed, ~name_id(world, origin_in(world, slot)->name));
        if (!pool_add(world, POOL_TARGETS, slot)) {
            lane_fail(main_lane(world));
            return NULL;
        }
        world->targets.items[agent_in(world, slot)->target_row] = fresh;
    }
    return &world->targets.items[agent_in(world, slot)->target_row];
}

static void count_damage(World *world, const Effect *effect)
{
    Slot sender = effect->sender;
    world->damage.items[agent_in(world, effect->receiver)->target_row].taken +=
        effect->value.scalar;
    if (sender != NO_SLOT && agent_in(world, sender)->presence == PRESENCE_HERE &&
        make_target(world, sender))
        world->damage.items[agent_in(world, sender)->target_row].dealt += effect->value.scalar;
}

static void harm(World *world, const Effect *effect)
{
    Target *target = make_target(world, effect->receiver);
    if (!target)
        return;
    double hp = cells_in(world, effect->receiver)[CELL_HP], left = hp - effect->value.scalar;
    if (hp > 0 && left <= 0)
        target->killer = effect->sender;
    if (effect->sender != NO_SLOT)
        target->last_attacker = handle_in(world, effect->sender);
    target->hit_at = world->tick;
    count_damage(world, effect);
    variable_set(main_lane(world), effect->receiver,
                 &type_in(world, effect->receiver)->variables[CELL_HP], (Value){left},
                 effect->writer);
}

void effect_land(World *world, const Effect *effect)
{
    assert(agent_in(world, effect->receiver)->presence == PRESENCE_HERE);
    Value value = effect->value;
    switch (effect->operation) {
    case OPERATION_SET:
        if (effect->variable->type == TYPE_AGENT && slot_here(world, value.scalar) == NO_SLOT)
            value.scalar = UNSET;
        variable_set(main_lane(world), effect->receiver, effect->variable, value, effect->writer);
        break;
    case OPERATION_HARM:
        harm(world, effect);
        break;
    }
}

void conclude_attack(World *world, Slot attacker, Event outcome, double damage, const char *missed)
{
    outcome.kind = missed ? EVENT_MISS : EVENT_HIT;
    outcome.number = missed ? 0 : damage;
    outcome.text = missed;
    lane_event(main_lane(world), attacker, outcome);
    if (!missed)
        effect_land(world, &(Effect){attacker, outcome.other, OPERATION_HARM, .value = {damage},
                                     .writer = "hit"});
}

// Deaths are settled after all of a tick's harm, so this is as it was before any of it.
static bool is_standing(const World *world, Slot slot)
{
    return slot != NO_SLOT && agent_in(world, slot)->alive;
}

void deliver_blow(World *world, const Intent *intent)
{
    Slot attacker = intent->agent, target = slot_here(world, intent->blow.target);
    const char *missed = NULL;
    if (!is_standing(world, target))
        missed = "target_gone";
    else if (!(vec3_distance(position_in(world, attacker), position_in(world, target)) <=
               intent->blow.range))
        missed = "out_of_range";
    else if (intent->blow.arc < 360 &&
             angle_off_nose(world, attacker, position_in(world, target)) > intent->blow.arc / 2)
        missed = "out_of_arc";
    double damage = isfinite(intent->blow.damage) ? intent->blow.damage : 0;
    conclude_attack(world, attacker, event_with(EVENT_HIT, target), damage, missed);
}

// A round arrives at once, anywhere in a disc of `spread` degrees about the target's centre.
void deliver_round(World *world, const Intent *intent)
{
    Slot shooter = intent->agent, target = slot_here(world, intent->shot.target);
    const Weapon *gun = type_in(world, shooter)->weapons[intent->shot.weapon];
    const char *missed = "target_gone";
    if (is_standing(world, target)) {
        double range = vec3_distance(position_in(world, shooter), position_in(world, target));
        double stray = gun->spread * sqrt(random_unit(&agent_in(world, shooter)->random));
        missed = stray <= trig_angle((Vec2){range, radius_in(world, target)}) ? NULL : "spread";
    }
    Event outcome = event_with(EVENT_HIT, target);
    outcome.weapon = gun;
    conclude_attack(world, shooter, outcome, gun->damage, missed);
}

void deliver_signal(World *world, const Intent *intent)
{
    Lane *lane = main_lane(world);
    // Everybody can signal everybody, and nothing else makes changes by the square of the agents.
    if (lane->journal.records.count > MAX_TICK_CHANGES) {
        if (world->failure.kind == ERROR_NONE)
            error_set(&world->failure, ERROR_INPUT,
                      "signals would pass the limit of %d changes in a tick; give them a radius",
                      MAX_TICK_CHANGES);
        return;
    }
    Effect effect = {intent->agent, .operation = OPERATION_SET, .value = intent->signal.value,
                     .writer = intent->source->label};
    uint32_t first =
        agents_near(lane, &(Vicinity){position_in(world, intent->agent), intent->signal.radius,
                                      AMONG_TEAM, intent->signal.team});
    for (uint32_t i = first; i < lane->nearby.count; i++) {
        effect.receiver = nearby_slot(lane, i);
        effect.variable =
            member_variable(intent->signal.key, agent_in(world, effect.receiver)->type);
        if (effect.variable && effect.receiver != effect.sender)
            effect_land(world, &effect);
    }
    lane->nearby.count = first;
}
