// Each group is a list, linked both ways through its members, which join at its end as they spawn.
// An agent has two pairs of links: one for the group of its type, and one for that of its team.
#include "world/sense/groups.h"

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
        world->populations.arrivals++;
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
