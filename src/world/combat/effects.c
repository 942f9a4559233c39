#include "world/combat/effects.h"

#include <string.h>

#include "world/sense/ground.h"
#include "world/state/actor.h"
#include "world/state/fields.h"
#include "world/state/modifiers.h"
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

static Slot attacker_of(const World *world, const Effect *effect)
{
    Slot named = slot_here(world, effect->by);
    return named != NO_SLOT ? named : effect->sender;
}

static void add_damage(World *world, Slot slot, Damage more)
{
    DamageCount *count = &world->damage.items[agent_in(world, slot)->target_row];
    Damage before = count->tick == world->tick ? count->in_tick : (Damage){0};
    *count = (DamageCount){{count->total.dealt + more.dealt, count->total.taken + more.taken},
                           {before.dealt + more.dealt, before.taken + more.taken},
                           world->tick};
}

static void count_damage(World *world, Slot attacker, Slot victim, double damage)
{
    add_damage(world, victim, (Damage){.taken = damage});
    if (attacker != NO_SLOT && agent_in(world, attacker)->presence == PRESENCE_HERE &&
        make_target(world, attacker))
        add_damage(world, attacker, (Damage){.dealt = damage});
}

static void apply(World *world, const Effect *effect, const Variable *variable, Value value)
{
    variable_receive(main_lane(world), effect->receiver, variable, value, effect->writer,
                     effect->sender);
}

// `left` is the hp less the damage, as exactly as the caller knows it.
static void harm(World *world, const Effect *effect, double damage, double left)
{
    Target *target = make_target(world, effect->receiver);
    if (!target)
        return;
    Slot attacker = attacker_of(world, effect);
    if (cells_in(world, effect->receiver)[CELL_HP] > 0 && left <= 0)
        target->killer = attacker;
    if (attacker != NO_SLOT)
        target->last_attacker = handle_in(world, attacker);
    target->hit_at = world->tick;
    count_damage(world, attacker, effect->receiver, damage);
    apply(world, effect, &type_in(world, effect->receiver)->variables[CELL_HP], (Value){left});
}

// What a set, a multiply or an add makes of the variable's own value.
static Value outcome_of(const World *world, const Effect *effect)
{
    const Variable *variable = effect->variable;
    Value value = effect->value;
    if (effect->operation == OPERATION_SET) {
        bool gone = variable->type == TYPE_AGENT && slot_here(world, value.scalar) == NO_SLOT;
        return gone ? (Value){UNSET} : value;
    }
    Value own = variable_read(variable, cells_in(world, effect->receiver));
    if (variable->kind == VARIABLE_STAT)
        own.scalar = own_value(world, effect->receiver, variable->cell);
    if (effect->operation == OPERATION_MULTIPLY)
        return (Value){own.scalar * value.scalar};
    if (!value_is_set(own))
        return value;
    return variable->type == TYPE_POINT ? (Value){.point = vec3_add(own.point, value.point)}
                                        : (Value){own.scalar + value.scalar};
}

static bool make_room_for_modifier(World *world, Target *target, Slot slot)
{
    if (target->modifier_count == MAX_TIMED_EFFECTS) {
        char name[AGENT_NAME_SIZE];
        return world_fail(
            world, "'%s' would pass the limit of %d timed effects on one agent; give them a label",
            world_agent_name(world, slot, name), MAX_TIMED_EFFECTS);
    }
    size_t used = target->modifier_count * sizeof(Modifier);
    if (used < target->modifiers.words * sizeof(double))
        return true;
    Block larger;
    if (!heap_take(&world->heap, used > 0 ? 2 * used : sizeof(Modifier), &larger)) {
        lane_fail(main_lane(world));
        return false;
    }
    memcpy(heap_at(&world->heap, larger), modifiers_of(world, target), used);
    heap_give_back(&world->heap, &target->modifiers);
    target->modifiers = larger;
    return true;
}

// Those that it replaces stay, marked as ended, until end_timed_effects. So a stat that both have
// does not fall back in between. It is for the caller to cap hp and mp, after that.
static void hold(World *world, const Effect *effect)
{
    Slot slot = effect->receiver;
    Target *target = make_target(world, slot);
    if (!target || !make_room_for_modifier(world, target, slot))
        return;
    Modifier *modifiers = modifiers_of(world, target);
    if (target->modifier_count == 0) {
        LANE_PUSH(main_lane(world), &world->modified, handle_in(world, slot));
        target->next_ending = TICK_NEVER;
    }
    for (uint32_t i = 0; effect->first && effect->label && i < target->modifier_count; i++) {
        if (modifiers[i].label == effect->label) {
            modifiers[i].ended = true;
            target->next_ending = world->tick;
        }
    }
    double own = own_value(world, slot, effect->variable->cell);
    Tick until = world->tick + effect->ticks;
    modifiers[target->modifier_count++] = (Modifier){effect->label,
                                                     handle_in(world, effect->sender),
                                                     effect->value.scalar,
                                                     own,
                                                     effect->variable->cell,
                                                     until,
                                                     effect->operation == OPERATION_MULTIPLY};
    target->next_ending = until < target->next_ending ? until : target->next_ending;
    variable_receive_uncapped(main_lane(world), slot, effect->variable, (Value){own},
                              effect->writer, effect->sender);
}

// A stat's cell is also its index among the variables.
static void end_modifiers(World *world, Slot slot, Target *target)
{
    Modifier *modifiers = modifiers_of(world, target);
    for (uint32_t i = 0; i < target->modifier_count; i++)
        modifiers[i].ended |= modifiers[i].until <= world->tick;
    for (uint32_t i = 0; i < target->modifier_count; i++) {
        if (modifiers[i].ended)
            variable_set(main_lane(world), slot,
                         &type_in(world, slot)->variables[modifiers[i].cell],
                         (Value){modifiers[i].own}, "expired");
    }
    uint32_t kept = 0;
    target->next_ending = TICK_NEVER;
    for (uint32_t i = 0; i < target->modifier_count; i++) {
        if (modifiers[i].ended)
            continue;
        if (modifiers[i].until < target->next_ending)
            target->next_ending = modifiers[i].until;
        modifiers[kept++] = modifiers[i];
    }
    target->modifier_count = kept;
}

static Slot modified_slot(const World *world, uint32_t index)
{
    return slot_of_handle(world->modified.items[index]);
}

FETCHING void fetch_modified(const World *world, uint32_t index)
{
    if (index + 4 * FETCH_AHEAD >= world->modified.count)
        return;
    __builtin_prefetch(agent_in(world, modified_slot(world, index + 4 * FETCH_AHEAD)));
    __builtin_prefetch(target_in(world, modified_slot(world, index + 2 * FETCH_AHEAD)));
    Slot soon = modified_slot(world, index + FETCH_AHEAD);
    if (target_in(world, soon)->next_ending <= world->tick) {
        fetch_modifiers(world, target_in(world, soon));
        __builtin_prefetch(cells_in(world, soon));
    }
}

void end_timed_effects(World *world)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < world->modified.count; i++) {
        fetch_modified(world, i);
        Slot slot = slot_here(world, world->modified.items[i]);
        if (slot == NO_SLOT)
            continue;
        Target *target = &world->targets.items[agent_in(world, slot)->target_row];
        if (target->next_ending <= world->tick)
            end_modifiers(world, slot, target);
        if (target->modifier_count > 0)
            world->modified.items[kept++] = world->modified.items[i];
    }
    world->modified.count = kept;
}

void effect_land(World *world, const Effect *effect)
{
    assert(agent_in(world, effect->receiver)->presence == PRESENCE_HERE);
    assert(effect->operation != OPERATION_LOCK);
    double amount = effect->value.scalar;
    if (effect->operation == OPERATION_HARM)
        harm(world, effect, amount, cells_in(world, effect->receiver)[CELL_HP] - amount);
    else if (effect->ticks > 0)
        hold(world, effect);
    else
        apply(world, effect, effect->variable, outcome_of(world, effect));
}

// However it is written, taking hp is a hit.
void deliver_effect(World *world, const Intent *intent)
{
    const Effect *effect = &intent->effect;
    double hp = cells_in(world, effect->receiver)[CELL_HP];
    double left = effect->variable->cell == CELL_HP ? outcome_of(world, effect).scalar : UNSET;
    if (!(left < hp || intent->kind == INTENT_HARM)) {
        effect_land(world, effect);
        return;
    }
    Event hit = event_with(EVENT_HIT, effect->receiver);
    hit.number = intent->kind == INTENT_HARM ? -effect->value.scalar : hp - greater(left, 0);
    lane_event(main_lane(world), attacker_of(world, effect), hit);
    harm(world, effect, hit.number, greater(left, 0));
}

void follow_through(World *world, Slot attacker, const Action *on_hit, Impact impact)
{
    if (!on_hit)
        return;
    Actor actor;
    actor_begin(&actor, main_lane(world), attacker);
    on_hit->type->start(&actor, on_hit, &impact);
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

static bool is_blocked(const World *world, Slot attacker, Slot target)
{
    return !ground_in_sight(world, position_in(world, attacker), position_in(world, target));
}

void deliver_blow(World *world, const Intent *intent)
{
    Slot attacker = intent->agent, target = slot_here(world, intent->blow.target);
    const char *missed = NULL;
    if (!is_standing(world, target))
        missed = "target_gone";
    else if (!(vec3_distance(place_in(world, attacker), place_in(world, target)) <=
               intent->blow.range))
        missed = "out_of_range";
    else if (intent->blow.arc < 360 &&
             angle_off_nose(world, attacker, position_in(world, target)) > intent->blow.arc / 2)
        missed = "out_of_arc";
    else if (intent->blow.line_of_sight && is_blocked(world, attacker, target))
        missed = "blocked";
    double damage = isfinite(intent->blow.damage) ? intent->blow.damage : 0;
    conclude_attack(world, attacker, event_with(EVENT_HIT, target), damage, missed);
    if (!missed)
        follow_through(world, attacker, intent->blow.on_hit,
                       (Impact){target, position_in(world, target)});
}

// A round arrives at once, anywhere in a disc of `spread` degrees about the target's centre.
void deliver_round(World *world, const Intent *intent)
{
    Slot shooter = intent->agent, target = slot_here(world, intent->shot.target);
    const Weapon *gun = type_in(world, shooter)->weapons[intent->shot.weapon];
    const char *missed = "target_gone";
    if (is_standing(world, target) && gun->line_of_sight && is_blocked(world, shooter, target)) {
        missed = "blocked";
    } else if (is_standing(world, target)) {
        double range = vec3_distance(position_in(world, shooter), position_in(world, target));
        double stray = gun->spread * sqrt(random_unit(&agent_in(world, shooter)->random));
        missed = stray <= trig_angle((Vec2){range, radius_in(world, target)}) ? NULL : "spread";
    }
    Event outcome = event_with(EVENT_HIT, target);
    outcome.weapon = gun;
    conclude_attack(world, shooter, outcome, gun->damage, missed);
    if (!missed)
        follow_through(world, shooter, type_in(world, shooter)->on_hits[intent->shot.weapon],
                       (Impact){target, position_in(world, target)});
}
