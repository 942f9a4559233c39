// The shapes of trees and machines.
#include "scenario/load/shapes.h"

const char *const result_names[] = {"success", "failure", NULL};
static const char *const aborts_names[] = {"none", "self", "lower_priority", "both", NULL};
static const char *const notify_names[] = {"result_change", "value_change", "every_tick", NULL};
static const char *const finish_names[] = {"main", "main_delayed", "all", "any", NULL};
static const char *const choose_names[] = {"priority", "weight", "score", NULL};

static const Range range_times = {0, INFINITY, .whole = true};

static const Property condition_properties[] = {
    {"if", "The node is entered only if this holds.", IS_CONDITION, .required = true},
    {"aborts", "What a change interrupts: this node, later ones, both, or by default none.",
     IS_TEXT, .choices = aborts_names},
    {"notify", "What counts as a change; by default, one of the result.", IS_TEXT,
     .choices = notify_names},
    {0},
};
static const Property seconds_properties[] = {
    {"seconds", "How long.", IS_AMOUNT, .required = true, .range = &range_not_negative},
    {0},
};
static const Property times_properties[] = {
    {"times", "The most rounds; for ever if absent.", IS_AMOUNT, .range = &range_times},
    {0},
};
static const Property force_properties[] = {
    {"result", "What the parent sees; success if absent.", IS_TEXT, .choices = result_names},
    {0},
};
static const Shape decorators[] = {
    {"condition", "A gate, which can also interrupt.", condition_properties},
    {"cooldown", "Blocks the node for a while after it ends.", seconds_properties},
    {"time_limit", "Aborts the node after a while.", seconds_properties},
    {"repeat", "Runs the node again when it succeeds.", times_properties},
    {"retry", "Runs the node again when it fails.", times_properties},
    {"invert", "Swaps success and failure."},
    {"force", "Replaces the node's result.", force_properties},
    {0},
};
static const Property name_properties[] = {
    {"name", "A name, for whoever reads the file.", IS_TEXT},
    {0},
};
const Shape shape_decorator = {"decorator", "Gates, limits or repeats a node.", name_properties,
                               "type", decorators};

static const Property service_properties[] = {
    {"name", "What a recording calls it, after its node's name; its type if absent.", IS_TEXT},
    {"interval", "The seconds between runs; every tick if absent.", IS_AMOUNT,
     .range = &range_not_negative},
    {"deviation", "The most seconds by which an interval differs, either way.", IS_AMOUNT,
     .range = &range_not_negative},
    {"on_enter", "Whether it also runs whenever its node is entered.", IS_BOOL},
    {0},
};
const Shape shape_service = {"service",
                             "An action that runs now and then while its node is active.",
                             service_properties, "type", .actions = ACTIONS_INSTANT};
const Shape shape_instant_action = {"instant action", "An action that ends at once.",
                                    name_properties, "type", .actions = ACTIONS_INSTANT};

#define CHILDREN                                                                                   \
    {                                                                                              \
        "children", "The nodes beneath it; the earlier has priority.", IS_OBJECT, HOLDS_LIST,      \
            .required = true, .shape = &shape_node                                                 \
    }

static const Property sequence_properties[] = {CHILDREN, {0}};
static const Property selector_properties[] = {
    CHILDREN,
    {"choose", "The order in which children are tried; if absent, told by what they carry.",
     IS_TEXT, .choices = choose_names},
    {0},
};
static const Property parallel_properties[] = {
    CHILDREN,
    {"finish", "When it ends; by default, with its first child.", IS_TEXT, .choices = finish_names},
    {0},
};
static const Property subtree_properties[] = {
    {"tree", "The name of the tree.", IS_TEXT, .required = true},
    {"keys", "For each name that the tree uses, the key or stat that it means here.", IS_TEXT,
     HOLDS_NAMED},
    {0},
};
static const Property machine_leaf_properties[] = {
    {"machine", "A name, or a machine.", IS_TEXT | IS_OBJECT, .required = true,
     .shape = &shape_machine},
    {0},
};
static const Shape nodes[] = {
    {"sequence", "Runs its children in order until one fails.", sequence_properties},
    {"selector", "Runs its children in order until one succeeds.", selector_properties},
    {"parallel", "Runs its children side by side.", parallel_properties},
    {"subtree", "Runs another tree in its place.", subtree_properties},
    {"machine", "Runs a state machine until it reaches a final state.", machine_leaf_properties},
    {0},
};

enum { RANKS = 2 }; // the properties before those that a commanded action may have too

static const Property node_properties[] = {
    {"weight", "Under a selector: its share in a random choice.", IS_AMOUNT,
     .range = &range_not_negative},
    {"score", "Under a selector: the highest is tried first.", IS_AMOUNT},
    [RANKS] = {"name", "What a recording calls it; its type and number if absent.", IS_TEXT},
    {"decorators", "Conditions, limits and repeats.", IS_OBJECT, HOLDS_LIST,
     .shape = &shape_decorator},
    {"services", "Actions that run now and then while it is active.", IS_OBJECT, HOLDS_LIST,
     .shape = &shape_service},
    {0},
};
const Shape shape_node = {"node",     "A node of a behaviour tree.", node_properties, "type", nodes,
                          ACTIONS_ALL};
const Shape shape_act = {"action", "One action, whose values are literals.",
                         node_properties + RANKS, "type", .actions = ACTIONS_ALL};

static const Property state_properties[] = {
    {"enter", "Instant actions, run as it is entered.", IS_OBJECT, HOLDS_ONE_OR_LIST,
     .shape = &shape_instant_action},
    {"update", "A tree that runs while it is active: a name, or a node.", IS_TEXT | IS_OBJECT,
     .shape = &shape_node},
    {"exit", "Instant actions, run as it is left.", IS_OBJECT, HOLDS_ONE_OR_LIST,
     .shape = &shape_instant_action},
    {"states", "States nested in it.", IS_OBJECT, HOLDS_NAMED, .shape = &shape_state},
    {"initial", "With states: the one that is entered first.", IS_TEXT},
    {"history", "With states: whether it comes back to the one that it left.", IS_BOOL},
    {"final", "Whether the machine ends here.", IS_BOOL},
    {0},
};
const Shape shape_state = {"state", "A state of a machine.", state_properties};

static const Property transition_properties[] = {
    {"from", "A state, a list of states, or * for any.", IS_TEXT, HOLDS_ONE_OR_LIST,
     .required = true},
    {"to", "The state that is entered.", IS_TEXT, .required = true},
    {"when", "The condition; true if absent.", IS_CONDITION},
    {"reenter", "Whether it leaves and enters a state that is active already.", IS_BOOL},
    {0},
};
const Shape shape_transition = {"transition", "A way between states.", transition_properties};

static const Property machine_properties[] = {
    {"initial", "The state that is entered first.", IS_TEXT, .required = true},
    {"states", "Its states.", IS_OBJECT, HOLDS_NAMED, .required = true, .shape = &shape_state},
    {"transitions", "In each tick, the first that applies is taken.", IS_OBJECT, HOLDS_LIST,
     .shape = &shape_transition},
    {0},
};
const Shape shape_machine = {"machine", "A state machine.", machine_properties};
