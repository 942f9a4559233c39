// The shapes of a scenario and its parts, but for brains and commands.
#include "scenario/load/shapes.h"

#include "maps/map.h"
#include "scenario/scenario.h"

const Range range_positive = {0, INFINITY, .above = true};
const Range range_not_negative = {0, INFINITY};
const Range range_share = {0, 1};
const Range range_coordinate = {-MAX_COORDINATE, MAX_COORDINATE};
const Range range_cell = {-MAX_COORDINATE, MAX_COORDINATE, .whole = true};
static const Range range_format = {SCENARIO_FORMAT, SCENARIO_FORMAT, .whole = true};
static const Range range_tick_rate = {0.001, 100000};
static const Range range_cell_size = {0.001, 1000000};
static const Range range_side = {1, GRID_MAX_SIDE, .whole = true};
static const Range range_speed = {0, MAX_SPEED, .above = true};
static const Range range_launch_speed = {0, MAX_SPEED};
static const Range range_angle = {0, 360};
static const Range range_ammo = {0, INFINITY, .whole = true};
static const Range range_step = {1, MAX_TICKS, .whole = true};

const char *const key_type_names[] = {"bool", "number", "text", "point", "agent", NULL};
const char *const metric_names[] = {"end", "sum", "min", "max", "mean", "first", "count", NULL};
const char *const expectation_names[] = {"always", "never", "eventually", "at_end", "sql", NULL};
const char *const body_names[] = {"walker", "aircraft", "fixed", NULL};
static const char *const weapon_kind_names[] = {"missile", "gun", NULL};
static const char *const guidance_names[] = {"pursuit", "lead", "proportional", NULL};

const Property property_description = {"description", "A note for whoever reads the file.",
                                       IS_TEXT};

static const Property map_properties[] = {
    {"rows", "The cells, a text for each row: '.' is floor and '#' is wall.", IS_TEXT, HOLDS_LIST},
    {"file", "A Tiled map, a Moving AI map or a file of rows, found beside this file.", IS_TEXT},
    {"walls", "For a Tiled map, the layer or property that marks its walls.", IS_TEXT},
    {"width", "With height, the size in cells of a floor with no walls.", IS_AMOUNT,
     .range = &range_side},
    {"height", "With width, the size in cells of a floor with no walls.", IS_AMOUNT,
     .range = &range_side},
    {"cell_size", "The side of a cell, in units.", IS_AMOUNT, .fallback = 1,
     .range = &range_cell_size},
    {"origin", "The column and row of the first cell.", IS_POINT},
    {"places", "Named points, [x, y], and routes, [[x, y], ...], in units.", IS_LIST, HOLDS_NAMED},
    {0},
};
const Shape shape_map = {"map", "The ground that walkers are bound to.", map_properties};

static const Property key_properties[] = {
    {"type", "What the key holds.", IS_TEXT, .required = true, .choices = key_type_names},
    {"initial", "Its value as the agent spawns; text is written 'like this'.",
     IS_NULL | IS_BOOL | IS_AMOUNT | IS_POINT},
    {0},
};
const Shape shape_key = {"key", "A key of a blackboard.", key_properties};

static const Property type_properties[] = {
    {"extends", "The type from which this one takes whatever it does not give.", IS_TEXT},
    {"body", "How it moves; a walker if absent.", IS_TEXT, .choices = body_names},
    {"team", "The side that it is on.", IS_TEXT},
    {"solid", "Whether other walkers steer round it.", IS_CONDITION, .fallback = true},
    {"stats", "Numbers: max_hp, speed and the other built-in ones, and any of your own.", IS_AMOUNT,
     HOLDS_NAMED},
    {"blackboard", "The keys that it remembers things in, each with its type.", IS_TEXT | IS_OBJECT,
     HOLDS_NAMED, .choices = key_type_names, .shape = &shape_key},
    {"weapons", "The names of the weapons that it carries.", IS_TEXT, HOLDS_LIST},
    {"tree", "Its behaviour tree: a name, or a node.", IS_TEXT | IS_OBJECT, .shape = &shape_node},
    {"machine", "Its state machine: a name, or a machine.", IS_TEXT | IS_OBJECT,
     .shape = &shape_machine},
    {0},
};
const Shape shape_type = {"type", "A kind of agent.", type_properties};

static const Property weapon_properties[] = {
    {"kind", "A missile flies to its target; a gun's round strikes at once.", IS_TEXT,
     .choices = weapon_kind_names},
    {"damage", "The hp that a hit takes.", IS_AMOUNT, .fallback = 1, .range = &range_not_negative},
    {"lock_range", "The farthest that a target may be; no limit if absent.", IS_AMOUNT,
     .fallback = INFINITY, .range = &range_not_negative},
    {"lock_cone", "The most degrees that a target may be off the nose; no limit if absent.",
     IS_AMOUNT, .fallback = INFINITY, .range = &range_angle},
    {"reload", "The least seconds between shots.", IS_AMOUNT, .range = &range_not_negative},
    {"rounds_per_minute", "The rate of fire, in place of reload.", IS_AMOUNT,
     .range = &range_positive},
    {"ammo", "The shots that an agent has; no limit if absent.", IS_AMOUNT, .fallback = INFINITY,
     .range = &range_ammo},
    {"spread", "The most degrees by which a gun's round strays.", IS_AMOUNT, .range = &range_angle},
    {"speed", "A missile's top speed, in units a second.", IS_AMOUNT, .range = &range_speed},
    {"acceleration", "How fast a missile gains speed; at once if absent.", IS_AMOUNT,
     .fallback = INFINITY, .range = &range_not_negative},
    {"launch_speed", "Added to the shooter's speed, for a missile that has to accelerate.",
     IS_AMOUNT, .range = &range_launch_speed},
    {"turn_rate", "How fast a missile turns, in degrees a second.", IS_AMOUNT, .fallback = 180,
     .range = &range_not_negative},
    {"boresight", "A missile loses a target that is more degrees than this off its nose.",
     IS_AMOUNT, .fallback = 180, .range = &range_angle},
    {"lifetime", "The seconds for which a missile flies.", IS_AMOUNT, .fallback = 10,
     .range = &range_positive},
    {"radius", "Added to the target's radius, for a missile's hit.", IS_AMOUNT,
     .range = &range_not_negative},
    {"guidance", "How a missile steers, or a text param that says so.", IS_TEXT | IS_EXPRESSION,
     .choices = guidance_names},
    {"lead", "For lead guidance: 0 aims at the target, 1 at the meeting point.", IS_AMOUNT,
     .fallback = 0.5, .range = &range_share},
    {"gain", "The constant of proportional guidance.", IS_AMOUNT, .fallback = 4,
     .range = &range_not_negative},
    {0},
};
const Shape shape_weapon = {"weapon", "A missile or a gun.", weapon_properties};

static const Property metric_properties[] = {
    {"end", "The value in the last tick.", IS_AMOUNT},
    {"sum", "The sum over all ticks.", IS_AMOUNT},
    {"min", "The least value of any tick.", IS_AMOUNT},
    {"max", "The greatest value of any tick.", IS_AMOUNT},
    {"mean", "The mean over all ticks.", IS_AMOUNT},
    {"first", "The time, in seconds, at which this condition first held.", IS_CONDITION},
    {"count", "The number of events of this kind.", IS_TEXT},
    {"agent", "With count: only events whose agent has this name, type or team.", IS_TEXT},
    {"other", "With count: only events whose other agent has this name, type or team.", IS_TEXT},
    {0},
};
const Shape shape_metric = {"metric", "One figure about a run.", metric_properties};

static const Property expectation_properties[] = {
    {"name", "What reports call it.", IS_TEXT},
    {"always", "A condition that holds in every tick.", IS_CONDITION},
    {"never", "A condition that holds in no tick.", IS_CONDITION},
    {"eventually", "A condition that holds in some tick.", IS_CONDITION},
    {"within", "With eventually: the seconds by which it must have held.", IS_AMOUNT,
     .range = &range_not_negative},
    {"at_end", "A condition that holds in the last tick.", IS_CONDITION},
    {"sql", "A query of the recording.", IS_TEXT},
    {"rows", "With sql: the rows that it must give.", IS_LIST, HOLDS_LIST},
    {"for", "A type: the condition is checked for each agent of it or of a type that extends it.",
     IS_TEXT},
    {"rate", "[low, high]: the share of seeds in which it must hold, in place of all.", IS_AMOUNT,
     HOLDS_LIST, .range = &range_share},
    {0},
};
const Shape shape_expectation = {"expectation", "Something that a run must show.",
                                 expectation_properties};

static const Property observation_properties[] = {
    {"value", "A number or a bool.", IS_AMOUNT, .required = true},
    {"low", "The least that it can be.", IS_AMOUNT, .fallback = -INFINITY},
    {"high", "The most that it can be.", IS_AMOUNT, .fallback = INFINITY},
    {0},
};
const Shape shape_observation = {"observation", "One number that the learner sees.",
                                 observation_properties};

static const Property environment_properties[] = {
    {"agent", "The agent that the learner steers; the expressions are its own.", IS_TEXT,
     .required = true},
    {"observations", "What the learner sees.", IS_EXPRESSION | IS_OBJECT, HOLDS_NAMED,
     .required = true, .shape = &shape_observation},
    {"actions", "What the learner can do: for each, a list of commands.", IS_LIST, HOLDS_NAMED,
     .required = true, .shape = &shape_command},
    {"reward", "The reward of a step.", IS_AMOUNT},
    {"terminated", "Ends an episode.", IS_CONDITION},
    {"ticks_per_step", "The ticks in one step.", IS_AMOUNT, .fallback = 1, .range = &range_step},
    {0},
};
const Shape shape_environment = {"environment", "The scenario as a Gymnasium environment.",
                                 environment_properties};

enum { SCENARIO_ONLY = 10 }; // the properties before those that an included file may have too

static const Property scenario_properties[] = {
    {"seed", "From 0 to 2^64 - 1; the same seed gives the same run.", IS_AMOUNT},
    {"tick_rate", "Ticks in a second.", IS_AMOUNT, .fallback = 60, .range = &range_tick_rate},
    {"duration", "The seconds for which it runs.", IS_AMOUNT, .fallback = 60,
     .range = &range_not_negative},
    {"stop_when", "A condition that ends the run early.", IS_CONDITION},
    {"map", "With none, the ground is open and unbounded.", IS_OBJECT, .shape = &shape_map},
    {"agents", "Who is there at tick 0.", IS_OBJECT, HOLDS_LIST, .shape = &shape_agent},
    {"timeline", "Commands, each at a tick or when a condition first holds.", IS_OBJECT, HOLDS_LIST,
     .shape = &shape_timeline_entry},
    {"metrics", "Figures about a run; a bare expression gives its value at the end.",
     IS_EXPRESSION | IS_OBJECT, HOLDS_NAMED, .shape = &shape_metric},
    {"expect", "What a run must show.", IS_OBJECT, HOLDS_LIST, .shape = &shape_expectation},
    {"environment", "For reinforcement learning.", IS_OBJECT, .shape = &shape_environment},
    [SCENARIO_ONLY] = {"$schema", "Where editors find this schema.", IS_TEXT},
    {"format", "The version of this format.", IS_NUMBER, .fallback = 1, .range = &range_format},
    {"name", "What reports call it; the file's name if absent.", IS_TEXT},
    {"include", "Files of params, types, trees, machines and weapons, found beside this one.",
     IS_TEXT, HOLDS_ONE_OR_LIST},
    {"params", "Values that expressions can use, and that --set and --vary change.",
     IS_NUMBER | IS_BOOL | IS_TEXT, HOLDS_NAMED},
    {"types", "The kinds of agent.", IS_OBJECT, HOLDS_NAMED, .shape = &shape_type},
    {"trees", "Behaviour trees, each given by its root.", IS_OBJECT, HOLDS_NAMED,
     .shape = &shape_node},
    {"machines", "State machines.", IS_OBJECT, HOLDS_NAMED, .shape = &shape_machine},
    {"weapons", "Missiles and guns.", IS_OBJECT, HOLDS_NAMED, .shape = &shape_weapon},
    {0},
};
const Shape shape_scenario = {"scenario", "A tickfray scenario, or a file that one includes.",
                              scenario_properties};
const Shape shape_library = {"included file", NULL, scenario_properties + SCENARIO_ONLY};
