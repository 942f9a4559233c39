// Each group is a list, linked both ways through its members, which join at its end as they spawn.
// An agent has two pairs of links: one for the group of its type, and one for that of its team.
#include "world/sense/groups.h"

#include "world/sense/proximity.h"

uint32_t groups_of(const World *world, Slot slot, TextId names[2])
{
    const Agent *agent = agent_in(world, slot);
    names[0] = type_in(world, slot)->id;
    names[1] = agent->team;
    if (agent->body == BODY_MISSILE)
        return 0;
    return agent->team == 0 || agent->team == names[0] || agent->body == BODY_NONE ? 1 : 2;
}

static GroupLinks *links_in(const World *world, const Group *group, Slot slot)
{
    return &world->memberships.items[slot].links[type_in(world, slot)->id != group->name];
}

static Group *find_group(const World *world, TextId name)
{
    const uint32_t *index = table_find(&world->groups_by_name, name);
    return index ? &world->groups.items[*index] : NULL;
}

const Group *group_named(const World *world, TextId name)
{
    return find_group(world, name);
}

Slot group_next(const World *world, const Group *group, Slot slot)
{
    return links_in(world, group, slot)->next;
}

bool groups_join(World *world, Slot slot)
{
    TextId names[2];
    for (uint32_t i = 0, count = groups_of(world, slot, names); i < count; i++) {
        if (!find_group(world, names[i]) &&
            !(ARRAY_PUSH(&world->groups, (Group){names[i], NO_SLOT, NO_SLOT}) &&
              table_set(&world->groups_by_name, names[i], world->groups.count - 1)))
            return false;
        Group *group = find_group(world, names[i]);
        *links_in(world, group, slot) = (GroupLinks){group->last, NO_SLOT};
        *(group->last != NO_SLOT ? &links_in(world, group, group->last)->next : &group->first) =
            slot;
        group->last = slot;
        group->members++;
    }
    return true;
}

void groups_leave(World *world, Slot slot)
{
    TextId names[2];
    for (uint32_t i = 0, count = groups_of(world, slot, names); i < count; i++) {
        Group *group = find_group(world, names[i]);
        GroupLinks own = *links_in(world, group, slot);
        *(own.previous != NO_SLOT ? &links_in(world, group, own.previous)->next : &group->first) =
            own.next;
        *(own.next != NO_SLOT ? &links_in(world, group, own.next)->previous : &group->last) =
            own.previous;
        group->members--;
    }
}

void groups_count_life(World *world, Slot slot, int change)
{
    TextId names[2];
    for (uint32_t i = 0, count = groups_of(world, slot, names); i < count; i++)
        find_group(world, names[i])->living += (uint32_t)change;
}

uint32_t members_near(Lane *lane, const Group *group, Vec3 centre, double range, uint64_t *work)
{
    const World *world = lane->world;
    uint32_t first = lane->nearby.count;
    if (range < INFINITY && group->members > SMALL_GROUP) {
        Vicinity vicinity = {centre, range, AMONG_GROUP, group->name, .in_spawn_order = true};
        agents_near(lane, &vicinity);
        *work += vicinity.seen;
        return first;
    }
    *work += group->members;
    if (!lane_goes_on(lane, 1 + (int32_t)(group->members / SMALL_GROUP)))
        return first;
    for (Slot slot = group->first; slot != NO_SLOT; slot = group_next(world, group, slot)) {
        if (agent_in(world, slot)->alive &&
            (range == INFINITY || vec3_distance(place_in(world, slot), centre) <= range))
            LANE_PUSH(lane, &lane->nearby, slot);
    }
    return first;
}
