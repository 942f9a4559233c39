#include "world/resolve.h"

#include "world/ground.h"
#include "world/missiles.h"
#include "world/pose.h"
#include "world/proximity.h"
#include "world/roster.h"
#include "world/variables.h"

// Deaths are settled after all of a tick's harm, so the attacker and the target are both judged
// alive or dead as they were before any of it.
static void conclude_attack(World *world, Slot attacker, Event outcome, double damage,
                            const char *missed)
{
    outcome.kind = missed ? EVENT_MISS : EVENT_HIT;
    outcome.number = missed ? 0 : damage;
    outcome.text = missed;
    lane_event(main_lane(world), attacker, outcome);
    if (!missed)
        roster_wound(world, outcome.other, attacker, damage, "hit");
}

static bool is_standing(const World *world, Slot slot)
{
    return slot != NO_SLOT && agent_in(world, slot)->alive;
}

static void land_blow(World *world, const Intent *intent)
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
static void land_round(World *world, const Intent *intent)
{
    Slot shooter = intent->agent, target = slot_here(world, intent->shot.target);
    const Weapon *gun = intent->shot.weapon;
    const char *missed = "target_gone";
    if (is_standing(world, target)) {
        double range = vec3_distance(position_in(world, shooter), position_in(world, target));
        double stray = gun->spread * sqrt(random_unit(&agent_in(world, shooter)->random));
        missed =
            stray <= trig_angle((Vec2){range, agent_in(world, target)->radius}) ? NULL : "spread";
    }
    Event outcome = event_with(EVENT_HIT, target);
    outcome.weapon = gun;
    conclude_attack(world, shooter, outcome, gun->damage, missed);
}

static void send_signal(World *world, const Intent *intent)
{
    Lane *lane = main_lane(world);
    // Everybody can signal everybody, and nothing else makes changes by the square of the agents.
    world->flooded |= lane->journal.records.count > MAX_TICK_CHANGES;
    if (world->flooded)
        return;
    agents_near(lane, intent->agent, intent->signal.radius, intent->signal.team, false);
    for (uint32_t i = 0; i < lane->nearby.count; i++) {
        Slot slot = lane->nearby.items[i];
        const Variable *key =
            member_variable(intent->signal.key, agent_in(world, slot)->type->index);
        Value value = intent->signal.value;
        if (key && key->type == TYPE_AGENT && slot_here(world, value.scalar) == NO_SLOT)
            value.scalar = UNSET;
        if (key)
            variable_set(lane, slot, key, value, intent->signal.writer);
    }
}

// The first stands at the point and the rest wind outward by the golden angle, which leaves each
// about a diameter from the next.
static Vec3 place_in_group(const World *world, const Intent *intent, uint32_t index)
{
    const AgentType *type = intent->spawn.type;
    Vec2 offset =
        vec2_scale(trig_direction(137.5 * index), 2 * type->cells[CELL_RADIUS] * sqrt(index));
    Vec3 at = snap_point(vec3_add(intent->spawn.at, (Vec3){offset.x, offset.y, 0}));
    if (type->body != BODY_WALKER)
        return at;
    Vec3 centre = ground_nearest(world, snap_point(intent->spawn.at));
    return ground_connects(world, vec3_flat(centre), vec3_flat(at)) ? at : centre;
}

static void summon(World *world, const Intent *intent)
{
    for (uint32_t i = 0; i < intent->spawn.count; i++) {
        Arrival arrival = {
            .type = intent->spawn.type,
            .name = made_name(world, intent->spawn.type),
            .team = intent->spawn.team,
            .at = place_in_group(world, intent, i),
            .heading = degrees_of(pose_in(world, intent->agent)->heading.angle),
        };
        Slot slot = roster_add(world, &arrival);
        if (slot == NO_SLOT)
            return;
        roster_equip(world, slot, NULL, 0);
    }
}

static void launch(World *world, const Intent *intent)
{
    missile_launch(world, intent->agent, slot_of_handle(intent->shot.target), intent->shot.weapon);
}

static void vanish(World *world, const Intent *intent)
{
    roster_despawn(world, intent->agent);
}

// Each stage of the phase carries out the intents of its kind, in the order they were formed.
static void carry_out(World *world, IntentKind kind, void (*effect)(World *, const Intent *),
                      uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i++) {
        if (main_lane(world)->intents.items[i].kind == kind) {
            Intent intent = main_lane(world)->intents.items[i]; // the effect may add more
            effect(world, &intent);
        }
    }
}

void resolve(World *world)
{
    missiles_resolve(world);
    // An agent that dies or despawns runs its states' `exit`s, which may form intents in turn.
    uint32_t first = 0;
    do {
        uint32_t end = main_lane(world)->intents.count;
        carry_out(world, INTENT_BLOW, land_blow, first, end);
        carry_out(world, INTENT_ROUND, land_round, first, end);
        settle_fates(world);
        carry_out(world, INTENT_SIGNAL, send_signal, first, end);
        carry_out(world, INTENT_LAUNCH, launch, first, end);
        carry_out(world, INTENT_SPAWN, summon, first, end);
        carry_out(world, INTENT_DESPAWN, vanish, first, end);
        settle_fates(world);
        first = end;
    } while (first < main_lane(world)->intents.count);
    missiles_sweep(world);
    forget_despawned(world);
}
