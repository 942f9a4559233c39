// The shapes of agents and commands.
#include "scenario/load/shapes.h"
#include "world/state/command.h"

static const Range range_count = {0, MAX_AGENTS, .whole = true};
static const Range range_tick = {0, MAX_TICKS, .whole = true};

static const Property agent_properties[] = {
    {"name", "Never used twice in a run; its type's if absent.", IS_TEXT},
    {"type", "The name of its type.", IS_TEXT, .required = true},
    {"at", "A point, a place of the map, or \"random\" for a free cell.", IS_PLACE},
    {"heading", "In degrees: 0 is +x and 90 is +y.", IS_AMOUNT, .range = &range_coordinate},
    {"count", "Makes this many, named NAME_1, NAME_2 and so on.", IS_AMOUNT, .fallback = 1,
     .range = &range_count},
    {"team", "In place of its type's.", IS_TEXT},
    {"stats", "Values in place of its type's.", IS_AMOUNT, HOLDS_NAMED},
    {"blackboard", "Literal values that its keys start with.", IS_LITERAL, HOLDS_NAMED},
    {0},
};
const Shape shape_agent = {"agent", "One agent, or several alike.", agent_properties};

// Required, but for the commands of an environment, which has an agent of its own.
#define AGENT                                                                                      \
    {                                                                                              \
        "agent", "The name of the agent.", IS_TEXT                                                 \
    }

static const Property named_agent_properties[] = {AGENT, {0}};
static const Property set_properties[] = {
    AGENT,
    {"key", "A key, a stat, hp or mp.", IS_TEXT, .required = true},
    {"value", "A literal, or an agent's name; null clears.", IS_LITERAL, .required = true},
    {0},
};
static const Property act_properties[] = {
    AGENT,
    {"action", "What it does.", IS_OBJECT, .required = true, .shape = &shape_act},
    {0},
};
static const Property teleport_properties[] = {
    AGENT,
    {"to", "A point, or a place of the map.", IS_PLACE, .required = true},
    {0},
};
static const Property damage_properties[] = {
    AGENT,
    {"amount", "The hp that it loses.", IS_AMOUNT, .required = true, .range = &range_not_negative},
    {0},
};
static const Property set_cells_properties[] = {
    {"at", "The column and row of the first cell.", IS_POINT, .required = true},
    {"size", "The width and height in cells; one cell if absent.", IS_POINT},
    {"walkable", "Floor if true, wall if false.", IS_BOOL, .required = true},
    {0},
};
static const Property add_stage_properties[] = {
    {"at", "The column and row of the stage's first cell.", IS_POINT, .required = true},
    {"rows", "The stage's cells, as a map's rows.", IS_TEXT, HOLDS_LIST},
    {"file", "A map file, in place of rows.", IS_TEXT},
    {"walls", "For a Tiled map, the layer or property that marks its walls.", IS_TEXT},
    {0},
};
static const Property finish_task_properties[] = {
    AGENT,
    {"task", "The task of the remote leaf.", IS_TEXT, .required = true},
    {"result", "How it ended; success if absent.", IS_TEXT, .choices = result_names},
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
    {"tick", "The tick in which it applies.", IS_AMOUNT, .range = &range_tick},
    {"when", "In place of tick: it applies once, when this first holds.", IS_CONDITION},
    {0},
};
const Shape shape_timeline_entry = {"timeline entry", "A command, and when it applies.",
                                    timeline_properties, "command", commands};
