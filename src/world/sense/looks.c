#include "world/sense/looks.h"

#include "world/sense/ground.h"
#include "world/state/pose.h"

enum { HALVINGS = 48 };

// Appends the nearest `room` of those who are of a team that it looks for, or of those who are not.
static void add_nearest(Actor *actor, Look *look, bool sought, uint32_t room)
{
    const World *world = actor->world;
    Overlooked *list = look->overlooked + look->count;
    uint32_t count = 0;
    for (Slot slot = 0; slot < world->agents.count; slot++) {
        const Agent *agent = agent_in(world, slot);
        if (agent->presence != PRESENCE_HERE || agent->alive == look->dead || slot == actor->slot ||
            agent->body == BODY_MISSILE || agent->body == BODY_NONE ||
            handle_in(world, slot) == look->found ||
            sought != (look->team ? agent->team == look->team : agent->team != actor->agent->team))
            continue;
        double distance = vec3_distance(place_in(world, actor->slot), position_in(world, slot));
        uint32_t at = count < room ? count++ : room;
        for (; at > 0 && distance < list[at - 1].distance; at--) {
            if (at < room)
                list[at] = list[at - 1];
        }
        if (at < room)
            list[at] = (Overlooked){slot, sought ? OVERLOOKED_OUTDONE : OVERLOOKED_TEAM, distance};
    }
    look->count += count;
}

// By halving the line until the cell in which sight ends is known.
static Cell first_to_hide(const World *world, Vec3 from, Vec3 to)
{
    Vec3 seen = from, hidden = to;
    for (int i = 0; i < HALVINGS; i++) {
        Vec3 middle = vec3_scale(vec3_add(seen, hidden), 0.5);
        *(ground_in_sight(world, from, middle) ? &seen : &hidden) = middle;
    }
    Cell before = cell_under(world, vec3_flat(seen)), after = cell_under(world, vec3_flat(hidden));
    // Sight also ends as it leaves a wall that it is under, or at the crack between two.
    const Cell suspects[] = {after, before, {before.x, after.y}, {after.x, before.y}};
    for (size_t i = 0; i < COUNT_OF(suspects); i++) {
        if (!kinds_have(world->grid->terrain->see_through, grid_kind(world->grid, suspects[i])))
            return suspects[i];
    }
    return after;
}

static Oversight test_failed(Actor *actor, const Look *look, Overlooked *one)
{
    const World *world = actor->world;
    Scope *scope = &actor->mind.scope;
    Vec3 from = place_in(world, actor->slot), to = position_in(world, one->slot);
    one->angle = angle_off_nose(world, actor->slot, to);
    if (!(one->distance <= look->range))
        return OVERLOOKED_RANGE;
    if (!(look->fov >= 360 || one->angle <= look->fov / 2))
        return OVERLOOKED_CONE;
    if (look->walls_hide && !ground_in_sight(world, from, to)) {
        one->wall = first_to_hide(world, from, to);
        return OVERLOOKED_WALL;
    }
    if (!look->where)
        return OVERLOOKED_OUTDONE;
    scope->candidate = (Value){handle_in(world, one->slot)};
    expr_explain(look->where, scope, *scope->random, &one->explanation);
    return one->explanation.holds ? OVERLOOKED_OUTDONE : OVERLOOKED_WHERE;
}

void look_report(Actor *actor, Look *look)
{
    add_nearest(actor, look, true, OVERLOOKED_SOUGHT);
    for (uint32_t i = 0; i < look->count; i++)
        look->overlooked[i].test = test_failed(actor, look, &look->overlooked[i]);
    add_nearest(actor, look, false, OVERLOOKED_UNSOUGHT);
    const Onlooker *onlooker = &actor->world->options.onlooker;
    onlooker->see(onlooker->data, actor->world, look);
}
