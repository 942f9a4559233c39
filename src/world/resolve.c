// The resolve phase. The tick's intents are carried out kind by kind: effects and claims in the
// order in which their senders spawned, and the rest in that in which they were formed. Missiles
// close in between the healing and the harm. Deaths are settled after all of a round's harm, so two
// agents can kill each other. An `on_hit`, and the `exit`s of whoever dies or despawns, may form
// intents in turn; those make another round.
#include "base/sort.h"
#include "world/combat/claims.h"
#include "world/combat/effects.h"
#include "world/combat/missiles.h"
#include "world/combat/signals.h"
#include "world/phases.h"
#include "world/roster.h"
#include "world/sense/ground.h"
#include "world/sense/populations.h"
#include "world/state/modifiers.h"
#include "world/state/pose.h"
#include "world/state/variables.h"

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
    const Grid *grid = footing_of_type(world, type).grid;
    Vec3 centre = ground_nearest(world, grid, snap_point(intent->spawn.at));
    return ground_connects(world, grid, vec3_flat(centre), vec3_flat(at)) ? at : centre;
}

static void summon(World *world, const Intent *intent)
{
    for (uint32_t i = 0; i < intent->spawn.count; i++) {
        Arrival arrival = {
            .type = intent->spawn.type,
            .name = made_name(world, intent->spawn.type),
            .team = intent->spawn.team,
            .at = place_in_group(world, intent, i),
            .heading = isfinite(intent->spawn.heading)
                           ? intent->spawn.heading
                           : degrees_of(heading_in(world, intent->agent)->angle),
        };
        Slot slot = roster_add(world, &arrival);
        if (slot == NO_SLOT)
            return;
        roster_equip(world, slot, intent->spawn.overrides, intent->spawn.override_count);
        if (i == 0 && intent->spawn.key &&
            agent_in(world, intent->agent)->presence == PRESENCE_HERE)
            variable_set(main_lane(world), intent->agent, intent->spawn.key,
                         (Value){handle_in(world, slot)}, intent->source->label);
    }
}

static void launch(World *world, const Intent *intent)
{
    Slot shooter = intent->agent;
    Missile missile = missile_leaving(world, intent);
    const AgentType *type = &world->model->types[missile_weapon(world, &missile)->agent_type];
    Arrival arrival = {
        .type = type,
        .name = made_name(world, type),
        .team = agent_in(world, shooter)->team,
        .at = position_in(world, shooter),
        .heading = trig_angle(vec3_flat(missile.nose)),
    };
    Slot slot = roster_add(world, &arrival);
    if (slot == NO_SLOT)
        return;
    *missile_in(world, slot) = missile;
    origin_in(world, shooter)->holds++;
    LANE_PUSH(main_lane(world), &world->in_flight, slot);
    set_attitude(main_lane(world), slot, (Attitude){pitch_of(missile.nose), 0});
    roster_equip(world, slot, NULL, 0);
    missile_launch(world, slot);
}

static void vanish(World *world, const Intent *intent)
{
    roster_despawn(world, intent->agent);
}

static void affect(World *world, const Intent *intent)
{
    const Effect *effect = &intent->effect;
    if (!agent_in(world, effect->receiver)->alive)
        return;
    if (effect->operation == OPERATION_LOCK)
        missile_decoy(world, effect->receiver, slot_placed(world, effect->value.scalar));
    else
        deliver_effect(world, intent);
}

static void (*const carry_out[INTENT_KINDS])(World *world, const Intent *intent) = {
    [INTENT_SET] = affect,        [INTENT_MULTIPLY] = affect,     [INTENT_ADD] = affect,
    [INTENT_TIMED] = affect,      [INTENT_HEAL] = affect,         [INTENT_HARM] = affect,
    [INTENT_BLOW] = deliver_blow, [INTENT_ROUND] = deliver_round, [INTENT_SIGNAL] = deliver_signal,
    [INTENT_EDIT] = deliver_edit, [INTENT_CLAIM] = file_claim,    [INTENT_LAUNCH] = launch,
    [INTENT_SPAWN] = summon,      [INTENT_DESPAWN] = vanish,
};

// An item of the agenda is one number, which sorts by kind, then by rank, and then by index.
enum { INDEX_BITS = 28, KIND_SHIFT = INDEX_BITS + 32 };
static_assert(INTENT_KINDS <= 1 << (64 - KIND_SHIFT) && MAX_TICK_INTENTS < 1 << INDEX_BITS,
              "all three fit");

typedef struct {
    World *world;
    uint32_t next;  // on the agenda
    uint32_t taken; // how many of the tick's intents have been on one
} Round;

static void begin_round(Round *round)
{
    World *world = round->world;
    Lane *lane = main_lane(world);
    uint32_t first = round->taken;
    round->taken = lane->intents.count;
    round->next = world->agenda.count = 0;
    if (round->taken == first)
        return;
    if (round->taken > MAX_TICK_INTENTS) {
        (void)world_fail(
            world,
            "effects and shots would pass the limit of %d in a tick; give each affect a radius",
            MAX_TICK_INTENTS);
        return;
    }
    if (!ARRAY_RESERVE(&world->agenda, 2 * (size_t)(round->taken - first))) {
        lane_fail(lane);
        return;
    }
    for (uint32_t i = first; i < round->taken; i++) {
        const Intent *intent = &lane->intents.items[i];
        bool ranked = intent->kind < INTENT_BLOW || intent->kind == INTENT_CLAIM;
        uint64_t rank = ranked ? serial_of_handle(handle_in(world, intent->agent)) : 0;
        world->agenda.items[world->agenda.count++] =
            (uint64_t)intent->kind << KIND_SHIFT | rank << INDEX_BITS | i;
    }
    sort_numbers(world->agenda.items, world->agenda.count);
}

static const Intent *intent_on_agenda(World *world, uint32_t place)
{
    return &main_lane(world)->intents.items[world->agenda.items[place] % (1U << INDEX_BITS)];
}

// Receivers lie all over memory, and each step of the way to what an effect changes tells the next.
FETCHING void fetch_receivers(World *world, uint32_t next)
{
    if (next + 4 * FETCH_AHEAD >= world->agenda.count ||
        world->agenda.items[next + 4 * FETCH_AHEAD] >> KIND_SHIFT > INTENT_HARM)
        return;
    __builtin_prefetch(intent_on_agenda(world, next + 4 * FETCH_AHEAD));
    __builtin_prefetch(
        agent_in(world, intent_on_agenda(world, next + 3 * FETCH_AHEAD)->effect.receiver));
    Slot later = intent_on_agenda(world, next + 2 * FETCH_AHEAD)->effect.receiver;
    __builtin_prefetch(cells_in(world, later));
    __builtin_prefetch(target_in(world, later));
    Slot sooner = intent_on_agenda(world, next + FETCH_AHEAD)->effect.receiver;
    fetch_modifiers(world, target_in(world, sooner));
}

static inline void carry_out_before(Round *round, unsigned kind)
{
    World *world = round->world;
    while (round->next < world->agenda.count &&
           world->agenda.items[round->next] >> KIND_SHIFT < kind &&
           lane_goes_on(main_lane(world), 1)) {
        fetch_receivers(world, round->next);
        Intent intent = *intent_on_agenda(world, round->next++); // a copy, since more may be added
        if (!intent.withdrawn)
            carry_out[intent.kind](world, &intent);
    }
}

// A maximum may dip while timed effects begin and end, so only its last value caps hp or mp.
static void turn_timed_effects(Round *round)
{
    World *world = round->world;
    Lane *lane = main_lane(world);
    uint32_t first = round->next;
    carry_out_before(round, INTENT_TIMED + 1);
    if (world->modified.count > 0)
        end_timed_effects(world);
    for (uint32_t i = first; i < round->next; i++) {
        const Effect *effect = &intent_on_agenda(world, i)->effect;
        if (is_maximum(effect->variable) && agent_in(world, effect->receiver)->alive)
            cap_vital(lane, effect->receiver, effect->variable, effect->writer, effect->sender);
    }
}

static void fly_missiles(World *world)
{
    for (uint32_t i = 0; i < world->in_flight.count; i++) {
        if (missile_is_spent(world, world->in_flight.items[i]))
            roster_despawn(world, world->in_flight.items[i]);
    }
}

static void sweep_missiles(World *world)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < world->in_flight.count; i++) {
        if (agent_in(world, world->in_flight.items[i])->presence == PRESENCE_HERE)
            world->in_flight.items[kept++] = world->in_flight.items[i];
    }
    world->in_flight.count = kept;
}

void resolve(World *world)
{
    Round round = {world};
    for (bool first = true; first || round.taken < main_lane(world)->intents.count; first = false) {
        begin_round(&round);
        carry_out_before(&round, INTENT_TIMED);
        turn_timed_effects(&round);
        carry_out_before(&round, INTENT_HARM);
        if (first)
            fly_missiles(world);
        carry_out_before(&round, INTENT_SIGNAL);
        settle_fates(world);
        if (round.next < world->agenda.count) {
            still_begin(world);
            carry_out_before(&round, INTENT_SIGNAL + 1);
            still_end(world);
            carry_out_before(&round, INTENT_KINDS);
            settle_fates(world);
        }
    }
    if (world->contested.count > 0)
        grant_claims(world);
    sweep_missiles(world);
    forget_despawned(world);
}
