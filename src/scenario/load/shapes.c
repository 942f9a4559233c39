// The scenario format: every kind of object, and its fields.
#include "scenario/load/shapes.h"

#include <assert.h>

#include "maps/map.h"
#include "scenario/scenario.h"
#include "world/actions/vocabulary.h"
#include "world/state/command.h"

const Range range_positive = {0, INFINITY, .above = true};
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
const char *const body_names[] = {"walker", "aircraft", "fixed", "none", NULL};
static const char *const weapon_kind_names[] = {"missile", "gun", NULL};
static const char *const guidance_names[] = {"pursuit", "lead", "proportional", "none", NULL};

static const Range range_going = {TERRAIN_LEAST_SPEED, TERRAIN_MOST_SPEED};
static const Range range_cost = {TERRAIN_LEAST_COST, TERRAIN_MOST_COST};
static const Range range_extent = {0, MAX_COORDINATE};

#define IS_MARKS IS_TEXT | IS_NUMBER | IS_LIST, IS_TEXT | IS_NUMBER

static const Field terrain_fields[] = {
    {"mark", "What stands for it in the map: a character, a number, a colour or a rule, or a list.",
     IS_MARKS},
    {"walk", "Whether it can be walked on.", IS_CONDITION, .fallback = true},
    {"see", "Whether it can be seen through.", IS_CONDITION, .fallback = true},
    {"speed", "Multiplies the speed of a walker whose centre is on it.", IS_AMOUNT, .fallback = 1,
     .range = &range_going},
    {"cost", "Of each unit of a path across it; 1 / speed if absent.", IS_AMOUNT,
     .range = &range_cost},
    {"height", "What flies below this crashes. If it is not see, it hides what is below this.",
     IS_AMOUNT, .range = &range_extent},
    {0},
};
const Shape shape_terrain = {"terrain", "A kind of cell.", terrain_fields};

static const Field type_terrain_fields[] = {
    {"walk", "Whether the agent can walk on it.", IS_CONDITION},
    {"speed", "Multiplies the agent's speed there.", IS_AMOUNT, .range = &range_going},
    {"cost", "Of each unit of the agent's paths across it.", IS_AMOUNT, .range = &range_cost},
    {0},
};
const Shape shape_type_terrain = {"type's terrain",
                                  "What a kind of cell is to one type; read as it asks for a path.",
                                  type_terrain_fields};

static const Field link_fields[] = {
    {"from", "Where it starts: a point, or a place of the map.", IS_PLACE, .required = true},
    {"to", "Where it ends.", IS_PLACE, .required = true},
    {"two_way", "Whether it also leads back.", IS_CONDITION},
    {"seconds", "How long it takes to cross; no time if absent.", IS_AMOUNT,
     .range = &range_extent},
    {"cost", "What it adds to a path; the straight distance if absent.", IS_AMOUNT,
     .range = &range_extent},
    {0},
};
const Shape shape_link = {"link", "A ladder, a jump or a portal.", link_fields};

#define WALLS                                                                                      \
    {                                                                                              \
        "walls", "With file: what marks its walls, or a list of such rules.", IS_MARKS             \
    }
#define LEVEL                                                                                      \
    {                                                                                              \
        "level", "With file: which of its levels; the first if absent.", IS_TEXT                   \
    }

static const Field map_fields[] = {
    {"rows", "The cells, a text for each row: '.' is floor and '#' is wall.", IS_LIST, IS_TEXT},
    {"file", "A level from Tiled, LDtk or Godot, or as CSV, PNG or text, beside this file.",
     IS_TEXT},
    WALLS,
    LEVEL,
    {"width", "With height, the size in cells of a floor with no walls.", IS_AMOUNT,
     .range = &range_side},
    {"height", "With width, the size in cells of a floor with no walls.", IS_AMOUNT,
     .range = &range_side},
    {"cell_size", "The side of a cell, in units.", IS_AMOUNT, .fallback = 1,
     .range = &range_cell_size},
    {"origin", "The column and row of the first cell.", IS_POINT},
    {"places", "Named points, [x, y], and routes, [[x, y], ...], in units.", IS_OBJECT, IS_LIST},
    {"terrain", "Kinds of cell, by name. wall and floor are built in, and can be redefined.",
     IS_OBJECT, IS_OBJECT, .shape = &shape_terrain},
    {"links", "Ways between places that are not side by side.", IS_LIST, IS_OBJECT,
     .shape = &shape_link},
    {0},
};
const Shape shape_map = {"map", "The ground that walkers are bound to.", map_fields};

static const Field key_fields[] = {
    {"type", "What the key holds.", IS_TEXT, .required = true, .choices = key_type_names},
    {"initial", "Its value as the agent spawns; text is written 'like this'.",
     IS_NULL | IS_BOOL | IS_AMOUNT | IS_POINT},
    {0},
};
const Shape shape_key = {"key", "A key of a blackboard.", key_fields};

static const char *const mover_names[] = {"world", "host", NULL};
static const Field type_fields[] = {
    {"extends", "The type from which this one takes whatever it does not give.", IS_TEXT},
    {"body", "How it moves; a walker if absent.", IS_TEXT, .choices = body_names},
    {"moved_by", "With host, only `place` moves and turns it.", IS_TEXT, .choices = mover_names},
    {"team", "The side that it is on.", IS_TEXT},
    {"solid", "Whether walkers go round it. A fixed body is solid only if it says so.",
     IS_CONDITION, .fallback = true},
    {"stats", "Numbers: max_hp, speed and the other built-in ones, and any of your own.", IS_OBJECT,
     IS_AMOUNT},
    {"blackboard", "The keys that it remembers things in, each with its type.", IS_OBJECT,
     IS_TEXT | IS_OBJECT, .choices = key_type_names, .shape = &shape_key},
    {"terrain", "For kinds of the map's terrain, its own walk, speed and cost.", IS_OBJECT,
     IS_OBJECT, .shape = &shape_type_terrain},
    {"weapons", "The names of the weapons that it carries.", IS_LIST, IS_TEXT},
    {"services",
     "Actions that run now and then while it lives, before its brain and under an act too.",
     IS_LIST, IS_OBJECT, .shape = &shape_service},
    {"tree", "Its behaviour tree: a name, or a node.", IS_TEXT | IS_OBJECT, .shape = &shape_node},
    {"machine", "Its state machine: a name, or a machine.", IS_TEXT | IS_OBJECT,
     .shape = &shape_machine},
    {0},
};
const Shape shape_type = {"type", "A kind of agent.", type_fields};

static const Field weapon_fields[] = {
    {"kind", "A missile flies to its target; a gun's round strikes at once.", IS_TEXT,
     .choices = weapon_kind_names},
    {"damage", "The hp that a hit takes.", IS_AMOUNT, .fallback = 1, .range = NOT_NEGATIVE},
    {"lock_range", "The farthest that a target may be; no limit if absent.", IS_AMOUNT,
     .fallback = INFINITY, .range = NOT_NEGATIVE},
    {"lock_cone", "The most degrees that a target may be off the nose; no limit if absent.",
     IS_AMOUNT, .fallback = INFINITY, .range = &range_angle},
    {"reload", "The least seconds between shots.", IS_AMOUNT, .range = NOT_NEGATIVE},
    {"rounds_per_minute", "The rate of fire, in place of reload.", IS_AMOUNT,
     .range = &range_positive},
    {"ammo", "The shots that an agent has; no limit if absent.", IS_AMOUNT, .fallback = INFINITY,
     .range = &range_ammo},
    {"line_of_sight", "Whether a shot misses where sight would be blocked.", IS_CONDITION},
    {"on_hit", "What else a hit does, worked out as the shooter.", IS_OBJECT,
     .shape = &shape_on_hit},
    {"spread", "The most degrees by which a gun's round strays.", IS_AMOUNT, .range = &range_angle},
    {"speed", "A missile's top speed, in units a second.", IS_AMOUNT, .range = &range_speed},
    {"acceleration", "How fast a missile gains speed; at once if absent.", IS_AMOUNT,
     .fallback = INFINITY, .range = NOT_NEGATIVE},
    {"launch_speed", "Added to the shooter's speed, for a missile that has to accelerate.",
     IS_AMOUNT, .range = &range_launch_speed},
    {"turn_rate", "How fast a missile turns, in degrees a second.", IS_AMOUNT, .fallback = 180,
     .range = NOT_NEGATIVE},
    {"boresight", "A missile loses a target that is more degrees than this off its nose.",
     IS_AMOUNT, .fallback = 180, .range = &range_angle},
    {"lifetime", "The seconds for which a missile flies.", IS_AMOUNT, .fallback = 10,
     .range = &range_positive},
    {"radius", "Added to the target's radius, for a missile's hit.", IS_AMOUNT,
     .range = NOT_NEGATIVE},
    {"guidance", "How a missile steers, or a text param that says so.", IS_TEXT | IS_EXPRESSION,
     .choices = guidance_names},
    {"lead", "For lead guidance: 0 aims at the target, 1 at the meeting point.", IS_AMOUNT,
     .fallback = 0.5, .range = &range_share},
    {"gain", "The constant of proportional guidance.", IS_AMOUNT, .fallback = 4,
     .range = NOT_NEGATIVE},
    {0},
};
const Shape shape_weapon = {"weapon", "A missile or a gun.", weapon_fields};

static const Field metric_fields[] = {
    {"end", "The value in the last tick.", IS_AMOUNT},
    {"sum", "The sum over all ticks; with event, the name of a field of it to add up.", IS_AMOUNT},
    {"min", "The least value of any tick.", IS_AMOUNT},
    {"max", "The greatest value of any tick.", IS_AMOUNT},
    {"mean", "The mean over all ticks.", IS_AMOUNT},
    {"first", "The time, in seconds, at which this condition first held.", IS_CONDITION},
    {"count", "The number of events of this kind; with node or state, of \"enter\".", IS_TEXT},
    {"event", "With sum: the kind of event whose field is added up.", IS_TEXT},
    {"node", "With count: the node whose enter, success, failure or abort is counted.", IS_TEXT},
    {"state", "With count: the state whose entries are counted.", IS_TEXT},
    {"agent", "With count or event: only those whose agent has this name, type or team.", IS_TEXT},
    {"other", "The same for an event's other agent.", IS_TEXT},
    {0},
};
const Shape shape_metric = {"metric", "One figure about a run.", metric_fields};

static const Field expectation_fields[] = {
    {"name", "What reports call it.", IS_TEXT},
    {"always", "A condition that holds in every tick.", IS_CONDITION},
    {"never", "A condition that holds in no tick.", IS_CONDITION},
    {"eventually", "A condition that holds in some tick.", IS_CONDITION},
    {"within", "With eventually: the seconds by which it must have held.", IS_AMOUNT,
     .range = NOT_NEGATIVE},
    {"at_end", "A condition that holds in the last tick.", IS_CONDITION},
    {"sql", "A query of the recording.", IS_TEXT},
    {"rows", "With sql: the rows that it must give.", IS_LIST, IS_LIST},
    {"for", "A type: the condition is checked for each agent of it or of a type that extends it.",
     IS_TEXT},
    {"rate", "[low, high]: the share of seeds in which it must hold, in place of all.", IS_LIST,
     IS_AMOUNT, .range = &range_share},
    {0},
};
const Shape shape_expectation = {"expectation", "Something that a run must show.",
                                 expectation_fields};

static const Field observation_fields[] = {
    {"value", "A number, a bool or a point.", IS_AMOUNT, .required = true},
    {"low", "The least that it can be.", IS_AMOUNT, .fallback = -INFINITY},
    {"high", "The most that it can be.", IS_AMOUNT, .fallback = INFINITY},
    {0},
};
const Shape shape_observation = {"observation", "Something that a learner sees.",
                                 observation_fields};

const Shape shape_control = {"control", "A number key that a learner sets.",
                             observation_fields + 1};

static const Field choice_fields[] = {
    {"when", "Its mask: unless this holds, choosing it does nothing.", IS_CONDITION},
    {"do", "What runs in place of the brain: a node, or the name of a tree.", IS_TEXT | IS_OBJECT,
     .shape = &shape_node},
    {"commands", "In place of do: commands, which are for the learner unless they name another.",
     IS_LIST, IS_OBJECT, .shape = &shape_command},
    {0},
};
const Shape shape_choice = {"choice", "Something that a learner can choose.", choice_fields};

static const Field environment_fields[] = {
    {"agent", "The agent that the learner steers; the expressions are its own.", IS_TEXT},
    {"agents", "In place of agent, several learners: a team, a type or a list of names.",
     IS_TEXT | IS_LIST, IS_TEXT},
    {"observations", "What a learner sees.", IS_OBJECT, IS_EXPRESSION | IS_OBJECT, .required = true,
     .shape = &shape_observation},
    {"actions", "What it can choose: for each, a list of commands or a node to do.", IS_OBJECT,
     IS_LIST | IS_OBJECT, .shape = &shape_choice, .listed = &shape_command},
    {"controls", "Number keys that it sets in every step, with their bounds.", IS_OBJECT, IS_OBJECT,
     .shape = &shape_control},
    {"info", "Numbers and bools that go with each step, but are not observed.", IS_OBJECT,
     IS_AMOUNT | IS_BOOL},
    {"reward", "The reward of a step.", IS_AMOUNT},
    {"terminated", "Ends a learner's episode.", IS_CONDITION},
    {"ticks_per_step", "The ticks in one step.", IS_AMOUNT, .fallback = 1, .range = &range_step},
    {0},
};
const Shape shape_environment = {"environment", "The scenario as an environment for learners.",
                                 environment_fields};

enum { SCENARIO_ONLY = 10 }; // the fields before those that an included file may have too

static const Field scenario_fields[] = {
    {"seed", "From 0 to 2^64 - 1; the same seed gives the same run.", IS_AMOUNT},
    {"tick_rate", "Ticks in a second.", IS_AMOUNT, .fallback = 60, .range = &range_tick_rate},
    {"duration", "The seconds for which it runs.", IS_AMOUNT, .fallback = 60,
     .range = NOT_NEGATIVE},
    {"stop_when", "A condition that ends the run early.", IS_CONDITION},
    {"map", "With none, the ground is open and unbounded.", IS_OBJECT, .shape = &shape_map},
    {"agents", "Who is there at tick 0.", IS_LIST, IS_OBJECT, .shape = &shape_agent},
    {"timeline", "Commands, each at a tick or when a condition first holds.", IS_LIST, IS_OBJECT,
     .shape = &shape_timeline_entry},
    {"metrics", "Figures about a run; a bare expression gives its value at the end.", IS_OBJECT,
     IS_EXPRESSION | IS_OBJECT, .shape = &shape_metric},
    {"expect", "What a run must show.", IS_LIST, IS_OBJECT, .shape = &shape_expectation},
    {"environment", "For reinforcement learning.", IS_OBJECT, .shape = &shape_environment},
    [SCENARIO_ONLY] = {"$schema", "Where editors find this schema.", IS_TEXT},
    {"format", "The version of this format.", IS_NUMBER, .fallback = 1, .range = &range_format},
    {"name", "What reports call it; the file's name if absent.", IS_TEXT},
    {"include", "Files of params, types, trees, machines and weapons, found beside this one.",
     IS_TEXT | IS_LIST, IS_TEXT},
    {"params", "Values that expressions can use, and that --set and --vary change.", IS_OBJECT,
     IS_NUMBER | IS_BOOL | IS_TEXT},
    {"types", "The kinds of agent.", IS_OBJECT, IS_OBJECT, .shape = &shape_type},
    {"trees", "Behaviour trees, each given by its root.", IS_OBJECT, IS_OBJECT,
     .shape = &shape_node},
    {"machines", "State machines.", IS_OBJECT, IS_OBJECT, .shape = &shape_machine},
    {"weapons", "Missiles and guns.", IS_OBJECT, IS_OBJECT, .shape = &shape_weapon},
    {0},
};
const Shape shape_scenario = {"scenario", "A tickfray scenario, or a file that one includes.",
                              scenario_fields};
const Shape shape_library = {"included file", NULL, scenario_fields + SCENARIO_ONLY};

// ---- Trees and machines ----

const char *const result_names[] = {"success", "failure", NULL};
static const char *const aborts_names[] = {"none", "self", "lower_priority", "both", NULL};
static const char *const notify_names[] = {"result_change", "value_change", "every_tick", NULL};
static const char *const finish_names[] = {"main", "main_delayed", "all", "any", NULL};
static const char *const choose_names[] = {"priority", "weight", "score", NULL};

static const Range range_times = {0, INFINITY, .whole = true};

static const Field condition_fields[] = {
    {"if", "The node is entered only if this holds.", IS_CONDITION, .required = true},
    {"aborts", "What a change interrupts: this node, later ones, both, or by default none.",
     IS_TEXT, .choices = aborts_names},
    {"notify", "What counts as a change; by default, one of the result.", IS_TEXT,
     .choices = notify_names},
    {0},
};
static const Field seconds_fields[] = {
    {"seconds", "How long.", IS_AMOUNT, .required = true, .range = NOT_NEGATIVE},
    {0},
};
static const Field times_fields[] = {
    {"times", "The most rounds; for ever if absent.", IS_AMOUNT, .range = &range_times},
    {0},
};
static const Field force_fields[] = {
    {"result", "What the parent sees; success if absent.", IS_TEXT, .choices = result_names},
    {0},
};
static const Shape decorators[] = {
    {"condition", "A gate, which can also interrupt.", condition_fields},
    {"cooldown", "Blocks the node for a while after it ends.", seconds_fields},
    {"time_limit", "Aborts the node after a while.", seconds_fields},
    {"repeat", "Runs the node again when it succeeds.", times_fields},
    {"retry", "Runs the node again when it fails.", times_fields},
    {"invert", "Swaps success and failure."},
    {"force", "Replaces the node's result.", force_fields},
    {"claim", "Runs the node only while it holds something that few may hold at once.",
     claim_fields},
    {0},
};
static const Field name_fields[] = {
    {"name", "A name, for whoever reads the file.", IS_TEXT},
    {0},
};
const Shape shape_decorator = {"decorator", "Gates, limits or repeats a node.", name_fields, "type",
                               decorators};

static const Field service_fields[] = {
    {"name", "What a recording calls it, after its node's name; its type if absent.", IS_TEXT},
    {"interval", "The seconds between runs; every tick if absent.", IS_AMOUNT,
     .range = NOT_NEGATIVE},
    {"deviation", "The most seconds by which an interval differs, either way.", IS_AMOUNT,
     .range = NOT_NEGATIVE},
    {"if", "It runs only if this holds; otherwise it waits another interval.", IS_CONDITION},
    {"on_enter", "Whether it also runs whenever its node is entered.", IS_BOOL},
    {0},
};
const Shape shape_service = {"service",
                             "An action that runs now and then while its node is active.",
                             service_fields, "type", .actions = ACTIONS_INSTANT};
const Shape shape_instant_action = {"instant action", "An action that ends at once.", name_fields,
                                    "type", .actions = ACTIONS_INSTANT};

#define CHILDREN                                                                                   \
    {                                                                                              \
        "children", "The nodes beneath it; the earlier has priority.", IS_LIST, IS_OBJECT,         \
            .required = true, .shape = &shape_node                                                 \
    }

static const Field sequence_fields[] = {CHILDREN, {0}};
static const Field selector_fields[] = {
    CHILDREN,
    {"choose", "The order in which children are tried; if absent, told by what they carry.",
     IS_TEXT, .choices = choose_names},
    {0},
};
static const Field parallel_fields[] = {
    CHILDREN,
    {"finish", "When it ends; by default, with its first child.", IS_TEXT, .choices = finish_names},
    {0},
};
static const Field subtree_fields[] = {
    {"tree", "The name of the tree.", IS_TEXT, .required = true},
    {"keys", "For each name that the tree uses, the key or stat that it means here.", IS_OBJECT,
     IS_TEXT},
    {0},
};
static const Field machine_leaf_fields[] = {
    {"machine", "A name, or a machine.", IS_TEXT | IS_OBJECT, .required = true,
     .shape = &shape_machine},
    {0},
};
static const Shape nodes[] = {
    {"sequence", "Runs its children in order until one fails.", sequence_fields},
    {"selector", "Runs its children in order until one succeeds.", selector_fields},
    {"parallel", "Runs its children side by side.", parallel_fields},
    {"subtree", "Runs another tree in its place.", subtree_fields},
    {"machine", "Runs a state machine until it reaches a final state.", machine_leaf_fields},
    {0},
};

enum { RANKS = 2 }; // the fields before those that a commanded action may have too

static const Field node_fields[] = {
    {"weight", "Under a selector: its share in a random choice.", IS_AMOUNT, .range = NOT_NEGATIVE},
    {"score", "Under a selector: the highest is tried first.", IS_AMOUNT},
    [RANKS] = {"name", "What a recording calls it; its type and number if absent.", IS_TEXT},
    {"decorators", "Conditions, limits and repeats.", IS_LIST, IS_OBJECT,
     .shape = &shape_decorator},
    {"services", "Actions that run now and then while it is active.", IS_LIST, IS_OBJECT,
     .shape = &shape_service},
    {0},
};
const Shape shape_node = {"node",     "A node of a behaviour tree.", node_fields, "type", nodes,
                          ACTIONS_ALL};
const Shape shape_act = {"action", "One action, whose values are literals.", node_fields + RANKS,
                         "type", .actions = ACTIONS_ALL};

static const Field state_fields[] = {
    {"enter", "Instant actions, run as it is entered.", IS_OBJECT | IS_LIST, IS_OBJECT,
     .shape = &shape_instant_action},
    {"update", "A tree that runs while it is active: a name, or a node.", IS_TEXT | IS_OBJECT,
     .shape = &shape_node},
    {"exit", "Instant actions, run as it is left.", IS_OBJECT | IS_LIST, IS_OBJECT,
     .shape = &shape_instant_action},
    {"states", "States nested in it.", IS_OBJECT, IS_OBJECT, .shape = &shape_state},
    {"initial", "With states: the one that is entered first.", IS_TEXT},
    {"history", "With states: whether it comes back to the one that it left.", IS_BOOL},
    {"final", "Whether the machine ends here.", IS_BOOL},
    {0},
};
const Shape shape_state = {"state", "A state of a machine.", state_fields};

static const Field transition_fields[] = {
    {"from", "A state, a list of states, or * for any.", IS_TEXT | IS_LIST, IS_TEXT,
     .required = true},
    {"to", "The state that is entered.", IS_TEXT, .required = true},
    {"when", "The condition; true if absent.", IS_CONDITION},
    {"reenter", "Whether it leaves and enters a state that is active already.", IS_BOOL},
    {0},
};
const Shape shape_transition = {"transition", "A way between states.", transition_fields};

static const Field machine_fields[] = {
    {"initial", "The state that is entered first.", IS_TEXT, .required = true},
    {"states", "Its states.", IS_OBJECT, IS_OBJECT, .required = true, .shape = &shape_state},
    {"transitions", "In each tick, the first that applies is taken.", IS_LIST, IS_OBJECT,
     .shape = &shape_transition},
    {0},
};
const Shape shape_machine = {"machine", "A state machine.", machine_fields};

// ---- Agents and commands ----

static const Range range_count = {0, MAX_AGENTS, .whole = true};
static const Range range_tick = {0, MAX_TICKS, .whole = true};

static const Field agent_fields[] = {
    {"name", "Never used twice in a run; its type's if absent.", IS_TEXT},
    {"type", "The name of its type.", IS_TEXT, .required = true},
    {"at", "A point, a place of the map, or \"random\" for a free cell.", IS_PLACE},
    {"heading", "In degrees: 0 is +x and 90 is +y.", IS_AMOUNT, .range = &range_coordinate},
    {"count", "Makes this many, named NAME_1, NAME_2 and so on.", IS_AMOUNT, .fallback = 1,
     .range = &range_count},
    {"team", "In place of its type's.", IS_TEXT},
    {"stats", "Values in place of its type's.", IS_OBJECT, IS_AMOUNT},
    {"blackboard", "Literal values that its keys start with.", IS_OBJECT, IS_LITERAL},
    {0},
};
const Shape shape_agent = {"agent", "One agent, or several alike.", agent_fields};

// Required, but for the commands of an environment, which has an agent of its own.
#define AGENT                                                                                      \
    {                                                                                              \
        "agent", "The name of the agent.", IS_TEXT                                                 \
    }

#define ADDRESSEE                                                                                  \
    AGENT,                                                                                         \
    {                                                                                              \
        "for", "In place of agent, a type: each agent of it or of a type that extends it.",        \
            IS_TEXT                                                                                \
    }

static const Field named_agent_fields[] = {ADDRESSEE, {0}};
static const Field set_fields[] = {
    ADDRESSEE,
    {"key", "A key, a stat, hp or mp.", IS_TEXT, .required = true},
    {"value", "A literal, or an agent's name; null clears.", IS_LITERAL, .required = true},
    {0},
};
static const Field act_fields[] = {
    ADDRESSEE,
    {"action", "What it does.", IS_OBJECT, .required = true, .shape = &shape_act},
    {0},
};
static const Field teleport_fields[] = {
    ADDRESSEE,
    {"to", "A point, or a place of the map.", IS_PLACE, .required = true},
    {0},
};
static const Field place_fields[] = {
    AGENT,
    {"at", "A point, or a place of the map.", IS_PLACE},
    {"heading", "In degrees; as it was if absent.", IS_AMOUNT},
    {"velocity", "In units a second; at rest if absent.", IS_POINT},
    {"packed", "In place of all those: many placements, as the C API records them.", IS_TEXT},
    {0},
};
static const Field reseed_fields[] = {
    {"seed", "From 0 to 2^64 - 1.", IS_AMOUNT, .required = true},
    {0},
};
static const Field damage_fields[] = {
    ADDRESSEE,
    {"amount", "The hp that it loses.", IS_AMOUNT, .required = true, .range = NOT_NEGATIVE},
    {0},
};
static const Field set_cells_fields[] = {
    {"at", "The column and row of the first cell.", IS_POINT, .required = true},
    {"size", "The width and height in cells; one cell if absent.", IS_POINT},
    {"walkable", "Floor if true, wall if false.", IS_BOOL},
    {"terrain", "In place of walkable: the kind of terrain that they become.", IS_TEXT},
    {0},
};
static const Field add_stage_fields[] = {
    {"at", "The column and row of the stage's first cell.", IS_POINT, .required = true},
    {"rows", "The stage's cells, as a map's rows.", IS_LIST, IS_TEXT},
    {"file", "A map file, in place of rows.", IS_TEXT},
    WALLS,
    LEVEL,
    {0},
};
static const Field finish_task_fields[] = {
    ADDRESSEE,
    {"task", "The task of the remote leaf.", IS_TEXT, .required = true},
    {"result", "How it ended; success if absent.", IS_TEXT, .choices = result_names},
    {0},
};

static const Field choose_fields[] = {
    AGENT,
    {"action", "The name of one of the environment's actions.", IS_TEXT},
    {"controls", "Values for the environment's controls.", IS_OBJECT, IS_AMOUNT},
    {0},
};

static const Shape commands[] = {
    [COMMAND_SET] = {"set", "Sets a key or a stat.", set_fields},
    [COMMAND_ACT] = {"act", "Suspends an agent's brain for one action.", act_fields},
    [COMMAND_CANCEL] = {"cancel", "Ends an act early.", named_agent_fields},
    [COMMAND_SPAWN] = {"spawn", "Adds agents.", agent_fields},
    [COMMAND_DESPAWN] = {"despawn", "Removes an agent.", named_agent_fields},
    [COMMAND_TELEPORT] = {"teleport", "Moves an agent at once.", teleport_fields},
    [COMMAND_DAMAGE] = {"damage", "Takes hp from an agent.", damage_fields},
    [COMMAND_SET_CELLS] = {"set_cells", "Changes a rectangle of cells.", set_cells_fields},
    [COMMAND_ADD_STAGE] = {"add_stage", "Stamps a map onto the grid, which grows if need be.",
                           add_stage_fields},
    [COMMAND_FINISH_TASK] = {"finish_task", "Ends a remote leaf.", finish_task_fields},
    [COMMAND_CHOOSE] = {"choose", "Takes a learner's step.", choose_fields},
    [COMMAND_PLACE] = {"place", "Says where a host has an agent.", place_fields},
    [COMMAND_RESEED] = {"reseed", "Starts every random stream afresh.", reseed_fields},
    {0},
};
const Shape shape_command = {"command", "A change from outside.", NULL, "command", commands};

static const Field timeline_fields[] = {
    {"tick", "The tick in which it applies.", IS_AMOUNT, .range = &range_tick},
    {"when", "In place of tick: it applies once, when this first holds.", IS_CONDITION},
    {0},
};
const Shape shape_timeline_entry = {"timeline entry", "A command, and when it applies.",
                                    timeline_fields, "command", commands};

// ---- Looking things up ----

const Field *shape_field(const Shape *shape, const char *name)
{
    return shape ? field_find(shape->fields, name) : NULL;
}

bool shape_allows(const Shape *shape, const ActionType *action)
{
    return shape->actions == ACTIONS_ALL || (shape->actions == ACTIONS_INSTANT && !action->tick);
}

FieldSet shape_field_set(const Shape *shape, const Shape *variant, const ActionType *action)
{
    static const Field everywhere[] = {
        {"description", "A note for whoever reads the file.", IS_TEXT},
        {0},
    };
    assert(!variant || !action);
    assert(!action || !action->fields || !action->fields[action->field_count].name);
    const Field *own = action ? action->fields : variant ? variant->fields : NULL;
    const char *title = action ? action->name : variant ? variant->name : shape->name;
    return (FieldSet){{own, shape->fields, everywhere}, shape->tag, title};
}
