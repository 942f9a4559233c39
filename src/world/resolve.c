// The resolve phase. Missiles close in, and then the tick's intents are carried out kind by kind,
// each kind in the order in which they were formed. Deaths are settled after all of a round's harm,
// so two agents can kill each other. Whoever dies or despawns runs its states' `exit`s, which may
// form intents in turn; those make another round.
#include "world/combat/effects.h"
#include "world/combat/missiles.h"
#include "world/phases.h"
#include "world/roster.h"
#include "world/sense/ground.h"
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
            .heading = degrees_of(heading_in(world, intent->agent)->angle),
        };
        Slot slot = roster_add(world, &arrival);
        if (slot == NO_SLOT)
            return;
        roster_equip(world, slot, NULL, 0);
    }
}

static void launch(World *world, const Intent *intent)
{
    Slot shooter = intent->agent, target = slot_of_handle(intent->shot.target);
    Missile missile = missile_leaving(world, shooter, intent->shot.weapon, target);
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
    missile_launch(world, slot, target);
}

static void vanish(World *world, const Intent *intent)
{
    roster_despawn(world, intent->agent);
}

static const struct {
    void (*carry_out)(World *world, const Intent *intent);
    bool settles; // who lives and who dies is settled after the last of them
} stages[INTENT_KINDS] = {
    [INTENT_BLOW] = {deliver_blow},     [INTENT_ROUND] = {deliver_round, true},
    [INTENT_SIGNAL] = {deliver_signal}, [INTENT_LAUNCH] = {launch},
    [INTENT_SPAWN] = {summon},          [INTENT_DESPAWN] = {vanish, true},
};

// Moves the intents that stand onto the agenda, with a counting sort that keeps the order within
// each kind. `ends` takes where each kind ends.
static void draw_up_agenda(World *world, uint32_t ends[INTENT_KINDS])
{
    Lane *lane = main_lane(world);
    const Intent *intents = lane->intents.items;
    uint32_t count = lane->intents.count, sizes[INTENT_KINDS] = {0};
    lane->intents.count = 0;
    if (!ARRAY_RESERVE(&world->agenda, count)) {
        lane_fail(lane);
        count = 0;
    }
    for (uint32_t i = 0; i < count; i++)
        sizes[intents[i].kind] += !intents[i].withdrawn;
    for (uint32_t kind = 0, start = 0; kind < INTENT_KINDS; start += sizes[kind++])
        ends[kind] = start;
    for (uint32_t i = 0; i < count; i++) {
        if (!intents[i].withdrawn)
            world->agenda.items[ends[intents[i].kind]++] = intents[i];
    }
}

static void carry_out_round(World *world)
{
    uint32_t ends[INTENT_KINDS];
    draw_up_agenda(world, ends);
    for (uint32_t kind = 0, next = 0; kind < INTENT_KINDS; kind++) {
        for (; next < ends[kind] && lane_goes_on(main_lane(world), 1); next++)
            stages[kind].carry_out(world, &world->agenda.items[next]);
        if (stages[kind].settles)
            settle_fates(world);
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
    Lane *lane = main_lane(world);
    for (uint32_t i = 0; i < world->in_flight.count; i++) {
        if (missile_is_spent(world, world->in_flight.items[i]))
            roster_despawn(world, world->in_flight.items[i]);
    }
    if (lane->intents.count == 0)
        settle_fates(world);
    while (lane->intents.count > 0)
        carry_out_round(world);
    sweep_missiles(world);
    forget_despawned(world);
}
