// Each body has a pace: a length that none of its steps passes. A condition on a distance leaves a
// margin, by which that distance would have to change. Its ends can only be points, the agent
// itself and those that its keys name, since anything else makes it volatile. So the agent rests
// for as long as the two fastest of those could not close the margin, whatever anybody else does.
//
// A body that jumps or outdoes its pace rouses itself, and those who watch it. Nobody keeps a list
// of them. Each watcher has a set of bits instead, one for each agent that it names, and the bits
// of those who jumped are held against all the sets once a tick. Agents share bits, which at worst
// makes somebody think for nothing.
#include "world/state/pace.h"

// So that steps that differ only by rounding, or a steady acceleration, seldom rouse anybody.
#define HEADROOM 1.05

Tick pace_next_think(const Actor *actor)
{
    World *world = actor->world;
    const AgentType *type = actor->type;
    const Mind *mind = &actor->mind;
    double fastest = pace_in(world, actor->slot), second = 0;
    AgentBits watched = 0;
    for (uint32_t i = 0; i < type->agent_key_count; i++) {
        const Variable *key = type->agent_keys[i];
        if (isnan(mind->scope.cells[key->cell]))
            continue;
        Slot other = slot_of_handle(mind->scope.cells[key->cell]);
        watched |= agent_bit(other);
        second = greater(second, lesser(fastest, pace_in(world, other)));
        fastest = greater(fastest, pace_in(world, other));
    }
    world->watching.items[actor->slot] = watched | WATCHES_ITSELF;
    double closing = fastest + second, margin = mind->scope.margin - 1.0 / FINE_STEPS;
    if (margin >= closing * (mind->wake - mind->now))
        return mind->wake;
    return mind->now + 1 + (margin > closing ? (Tick)(margin / closing) : 0);
}

void note_jump(World *world, Slot slot)
{
    if (world->watching.items[slot])
        rouse(world, slot);
    if (agent_in(world, slot)->remembered)
        __atomic_fetch_or(&world->jumped, agent_bit(slot), __ATOMIC_RELAXED);
}

void pace_raise(World *world, Slot slot, double step)
{
    if (step > pace_in(world, slot)) {
        world->paces.items[slot] = (float)(step * HEADROOM);
        note_jump(world, slot);
    }
}

// A pace falls again after a dash, but not below the body's usual one, or every halt would end by
// rousing its watchers. That of a hosted body stays, since its strides are only wishes.
void pace_review(World *world, Slot slot, double step)
{
    pace_raise(world, slot, step);
    double usual = greater(step, cells_in(world, slot)[CELL_SPEED] / world->model->tick_rate);
    if (pace_in(world, slot) > 2 * usual && !type_in(world, slot)->hosted)
        world->paces.items[slot] = (float)(usual * HEADROOM);
}

void rouse_watchers(World *world)
{
    const AgentBits *watching = world->watching.items, jumped = world->jumped;
    for (Slot slot = 0, count = world->agents.count; slot < count; slot++) {
        if (watching[slot] & jumped)
            rouse(world, slot);
    }
    world->jumped = 0;
}
