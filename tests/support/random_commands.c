#include "support/random_commands.h"

#include <stdio.h>

// One of a few names, of which some are yet to spawn, or else whoever is in a random slot.
static const char *pick_name(const World *world, Random *random, char name[AGENT_NAME_SIZE])
{
    Slot slot = random_below(random, world_slot_count(world));
    if (random_below(random, 2) && world_agent(world, slot).presence == PRESENCE_HERE)
        return world_agent_name(world, slot, name);
    snprintf(name, AGENT_NAME_SIZE, "a%u", random_below(random, 8));
    return name;
}

static void write_aimed_command(Buffer *out, const World *world, Random *random, unsigned x,
                                unsigned y)
{
    char name[AGENT_NAME_SIZE];
    buffer_printf(out, "\"agent\":\"%s\",\"command\":", pick_name(world, random, name));
    unsigned kind = random_below(random, 18);
    if (kind < 3)
        buffer_text(out, "\"finish_task\",\"task\":\"job\"");
    else if (kind < 5)
        buffer_printf(out, "\"damage\",\"amount\":%u", 30 + 30 * x);
    else if (kind == 5)
        buffer_printf(out, "\"set\",\"key\":\"%s\",\"value\":%u", y % 2 ? "hp" : "max_hp", 50 * x);
    else if (kind == 6)
        buffer_printf(out, "\"set\",\"key\":\"Foe\",\"value\":\"%s\"",
                      pick_name(world, random, name));
    else if (kind == 7)
        buffer_printf(out, "\"set\",\"key\":\"Mood\",\"value\":\"mood %u\"", x);
    else if (kind == 8)
        buffer_printf(out, "\"act\",\"action\":{\"type\":\"move_to\",\"to\":[%u.5,9.5]}", x);
    else if (kind == 9)
        buffer_text(out, "\"act\",\"action\":{\"type\":\"remote\",\"task\":\"job\"}");
    else if (kind == 10)
        buffer_text(out, x == 0 ? "\"despawn\"" : "\"cancel\"");
    else if (kind == 11)
        buffer_printf(out,
                      "\"act\",\"action\":{\"type\":\"attack\",\"target\":\"%s\",\"range\":9,"
                      "\"damage\":1,\"recovery\":1,\"combo\":20}",
                      pick_name(world, random, name));
    else if (kind < 15) // also into walls, and off the map
        buffer_printf(out, "\"place\",\"at\":[%d.5,%u],\"velocity\":[%u,-1]", 3 * (int)x - 1, 2 * y,
                      y);
    else
        buffer_printf(out, "\"teleport\",\"to\":[%u.5,%u.5]", x, y);
}

static void write_command(Buffer *out, const World *world, Random *random)
{
    unsigned x = random_below(random, 3);
    unsigned y = random_below(random, 3);
    unsigned kind = random_below(random, 12);
    buffer_char(out, '{');
    if (kind < 2)
        buffer_printf(out, "\"command\":\"set_cells\",\"at\":[%u,%u],\"walkable\":%s", x, y,
                      kind ? "true" : "false");
    else if (kind == 2)
        buffer_printf(out, "\"command\":\"add_stage\",\"at\":[-%u,%u],\"rows\":[\".#.\"]", x, y);
    else if (kind == 3)
        buffer_printf(out,
                      "\"command\":\"spawn\",\"name\":\"a%u\",\"type\":\"rover\",\"at\":[%u,%u]",
                      random_below(random, 8), x, y);
    else
        write_aimed_command(out, world, random, x, y);
    buffer_char(out, '}');
}

CommandList random_commands(const Scenario *scenario, const World *world, Random *random,
                            uint32_t most)
{
    CommandList list;
    Buffer text = {0};
    Error error;
    do {
        buffer_clear(&text);
        for (uint32_t left = 1 + random_below(random, most); left > 0; left--) {
            buffer_char(&text, text.length > 0 ? ',' : '[');
            write_command(&text, world, random);
        }
        buffer_char(&text, ']');
    } while (!commands_read_text(scenario, text.bytes, &(CommandOptions){world}, &list, &error));
    buffer_free(&text);
    return list;
}
