#include "world/state/view.h"

#include <string.h>

#include "base/number.h"
#include "world/state/pose.h"

const Model *world_model(const World *world)
{
    return world->model;
}

uint64_t world_seed(const World *world)
{
    return world->first_seed;
}

Tick world_tick(const World *world)
{
    return world->tick;
}

uint64_t world_hash(const World *world)
{
    return world->hash;
}

const Journal *world_journal(const World *world)
{
    return &main_lane(world)->journal;
}

const Grid *world_grid(const World *world)
{
    return world->grid;
}

const char *world_text(const World *world, TextId id)
{
    const char *text = texts_find(&world->model->texts, id);
    return text ? text : texts_find(&world->texts, id);
}

Slot world_slot_count(const World *world)
{
    return world->agents.count;
}

const Node *leaf_in(const World *world, Slot slot)
{
    const Agent *agent = agent_in(world, slot);
    if (agent->leaf & LEAF_OF_ACT) {
        // There is no command yet while a checkpoint's are being read.
        const Command *command = world->act_commands.items[agent->act_row];
        return command ? brain_leaf(command->act, agent->leaf & ~LEAF_OF_ACT) : NULL;
    }
    return agent->leaf ? brain_leaf(type_in(world, slot)->brain, agent->leaf) : NULL;
}

AgentView world_agent(const World *world, Slot slot)
{
    const Agent *agent = agent_in(world, slot);
    const AgentType *type = type_in(world, slot);
    return (AgentView){
        .presence = agent->presence,
        .serial = serial_of_handle(handle_in(world, slot)),
        .handle = handle_in(world, slot),
        .type = type,
        .team = agent->team,
        .spawn_tick = origin_in(world, slot)->spawn_tick,
        .motion = *motion_in(world, slot),
        .heading = *heading_in(world, slot),
        .pitch = attitude_in(world, slot)->pitch,
        .bank = attitude_in(world, slot)->bank,
        .cells = agent->presence != PRESENCE_NONE ? agent_cells(world, agent) : NULL,
        .leaf = leaf_in(world, slot),
        .state = agent->state ? brain_state(type->brain, agent->state) : NULL,
    };
}

BodyView world_body(const World *world, Slot slot)
{
    Vec3 step = motion_in(world, slot)->velocity;
    int32_t heading = heading_in(world, slot)->angle, wanted = heading;
    if (type_in(world, slot)->hosted && agent_in(world, slot)->alive) {
        const Hosted *hosted = hosted_in(world, slot);
        Heading turning = {heading, turn_between(heading, hosted->facing), hosted->turn_rate};
        step = hosted->step;
        wanted = heading_after_a_tick(turning).angle;
    }
    return (BodyView){place_in(world, slot), vec3_scale(step, world->model->tick_rate),
                      degrees_of(heading), degrees_of(wanted)};
}

void name_format(const World *world, Name name, char text[AGENT_NAME_SIZE])
{
    const char *stem = world_text(world, name.stem);
    size_t length = strlen(stem);
    assert(length <= MAX_NAME_LENGTH);
    memcpy(text, stem, length + 1);
    if (name.mark) {
        char digits[NUMBER_TEXT_SIZE];
        text[length] = (char)name.mark;
        memcpy(text + length + 1, digits, number_format(name.number, digits) + 1);
    }
}

TextId name_id(const World *world, Name name)
{
    char text[AGENT_NAME_SIZE];
    name_format(world, name, text);
    return text_id(text);
}

const char *world_agent_name(const World *world, Slot slot, char name[AGENT_NAME_SIZE])
{
    name_format(world, origin_in(world, slot)->name, name);
    return name;
}

Slot world_find_agent(const World *world, const char *name)
{
    const uint32_t *slot = table_find(&world->slots_by_name, text_id(name));
    return slot ? *slot : NO_SLOT;
}

bool world_holds(const World *world, double handle)
{
    return slot_here(world, handle) != NO_SLOT;
}

bool world_has_had_agent(const World *world, const char *name)
{
    return table_find(&world->slots_by_name, text_id(name)) != NULL;
}
