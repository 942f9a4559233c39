// The shapes of agents and commands.
#include "scenario/load/shapes.h"
#include "world/command.h"

static const Range range_count = {0, MAX_AGENTS, .whole = true};
static const Range range_tick = {0, MAX_TICKS, .whole = true};

static const Property agent_properties[] = {
    {"name", "Never used twice in a run; its type's if absent.", AS_TEXT},
    {"type", "The name of its type.", AS_TEXT, .required = true},
    {"at", "A point, a place of the map, or \"random\" for a free cell.", AS_PLACE},
    {"heading", "In degrees: 0 is +x and 90 is +y.", AS_AMOUNT, .range = &range_coordinate},
    {"count", "Makes this many, named NAME_1, NAME_2 and so on.", AS_AMOUNT, .fallback = 1,
     .range = &range_count},
    {"team", "In place of its type's.", AS_TEXT},
    {"stats", "Values in place of its type's.", AS_AMOUNT, HOLDS_NAMED},
    {"blackboard", "Literal values that its keys start with.", AS_LITERAL, HOLDS_NAMED},
    {0},
};
const Shape shape_agent = {"agent", "One agent, or several alike.", agent_properties};

// Required, but for the commands of an environment, which has an agent of its own.
#define AGENT                                                                                      \
    {                                                                                              \
        "agent", "The name of the agent.", AS_TEXT                                                 \
    }

static const Property named_agent_properties[] = {AGENT, {0}};
static const Property set_properties[] = {
    AGENT,
    {"key", "A key, a stat, hp or mp.", AS_TEXT, .required = true},
    {"value", "A literal, or an agent's name; null clears.", AS_LITERAL, .required = true},
    {0},
};
static const Property act_properties[] = {
    AGENT,
    {"action", "What it does.", AS_OBJECT, .required = true, .shape = &shape_act},
    {0},
};
static const Property teleport_properties[] = {
    AGENT,
    {"to", "A point, or a place of the map.", AS_PLACE, .required = true},
    {0},
};
static const Property damage_properties[] = {
    AGENT,
    {"amount", "The hp that it loses.", AS_AMOUNT, .required = true, .range = &range_not_negative},
    {0},
};
static const Property set_cells_properties[] = {
    {"at", "The column and row of the first cell.", AS_POINT, .required = true},
    {"size", "The width and height in cells; one cell if absent.", AS_POINT},
    {"walkable", "Floor if true, wall if false.", AS_BOOL, .required = true},
    {0},
};
static const Property add_stage_properties[] = {
    {"at", "The column and row of the stage's first cell.", AS_POINT, .required = true},
    {"rows", "The stage's cells, as a map's rows.", AS_TEXT, HOLDS_LIST},
    {"file", "A map file, in place of rows.", AS_TEXT},
    {"walls", "For a Tiled map, the layer or property that marks its walls.", AS_TEXT},
    {0},
};
static const Property finish_task_properties[] = {
    AGENT,
    {"task", "The task of the remote leaf.", AS_TEXT, .required = true},
    {"result", "How it ended; success if absent.", AS_TEXT, .choices = result_names},
    {0},
};

static const Shape commands[] = {
    [COMMAND_SET] = {"set", "Sets a key or a stat.", set_properties},
    [COMMAND_ACT] = {"act", "Suspends an agent's brain for one action.", act_properties},
    [COMMAND_CANCEL] = {"cancel", "Ends an act early.", named_agent_properties},
    [COMMAND_SPAWN] = {"spawn", "Adds agents.", agent_properties},
    [COMMAND_DESPAWN] = {"despawn", "Removes an agent.", named_agent_properties},
    [COMMAND_TELEPORT] = {"teleport", "Moves an agent at once.", teleport_properties},
    [COMMAND_DAMAGE] = {"damage", "Takes hp from an agent.", damage_properties},
    [COMMAND_SET_CELLS] = {"set_cells", "Opens or closes a rectangle of cells.",
                           set_cells_properties},
    [COMMAND_ADD_STAGE] = {"add_stage", "Stamps a map onto the grid, which grows if need be.",
                           add_stage_properties},
    [COMMAND_FINISH_TASK] = {"finish_task", "Ends a remote leaf.", finish_task_properties},
    {0},
};
const Shape shape_command = {"command", "A change from outside.", NULL, "command", commands};

static const Property timeline_properties[] = {
    {"tick", "The tick in which it applies.", AS_AMOUNT, .range = &range_tick},
    {"when", "In place of tick: it applies once, when this first holds.", AS_CONDITION},
    {0},
};
const Shape shape_timeline_entry = {"timeline entry", "A command, and when it applies.",
                                    timeline_properties, "command", commands};
