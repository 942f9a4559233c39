// A scenario: the model that a world runs, and what its author says about running and judging it.
// It is constant once loaded, owns all that it points at, and is shared by any number of threads.
#pragma once

#include "scenario/diagnostics.h"
#include "scenario/environment.h"
#include "world/journal/journal.h"
#include "world/state/command.h"
#include "json/files.h"
#include "json/json.h"

typedef enum {
    METRIC_END,
    METRIC_SUM,
    METRIC_MIN,
    METRIC_MAX,
    METRIC_MEAN,
    METRIC_FIRST, // the time, in seconds, at which a condition first held
    METRIC_COUNT, // of events, each as 1 or as one of its fields
} MetricKind;

// Matches an agent that has this name, or this team, or one of these types.
typedef struct {
    const char *name;  // NULL: there is no filter
    TextId id;         // of the name
    const bool *types; // by type index: the type of that name, and those that extend it
} AgentFilter;

typedef struct {
    const char *name;
    MetricKind kind;
    // Of no agent. A number or a bool; for METRIC_END any type; NULL for METRIC_COUNT.
    const Expr *expr;
    // The rest is for METRIC_COUNT.
    Topic counted;
    const char *field;  // to add up; NULL counts 1 for each
    const char *part;   // for TOPIC_NODE a node's name, and for TOPIC_TRANSITION a state's
    BrainEventKind did; // what that node did
    AgentFilter agent, other;
} Metric;

typedef enum {
    EXPECT_ALWAYS,
    EXPECT_NEVER,
    EXPECT_EVENTUALLY,
    EXPECT_AT_END,
    EXPECT_SQL,
} ExpectationKind;

// As a scenario spells them, by kind.
extern const char *const expectation_names[];

typedef struct {
    ExpectationKind kind;
    const char *name;   // the author's, or NULL
    const char *source; // the condition or the query, as written
    const char *file;   // may be NULL
    uint32_t line;
    const Expr *expr;           // of no agent; NULL for a query, and if there is a `for_type`
    const char *for_type;       // or NULL
    const Expr *const *by_type; // with `for_type`, by type index; NULL for a type it leaves out
    Tick within;                // the last tick that counts for `eventually`, or TICK_NEVER
    const JsonValue *rows;      // of a query: a list of lists of null, bools, numbers and text
    bool has_rate;
    double low_rate, high_rate; // shares of seeds, from 0 to 1
} Expectation;

typedef struct SymbolTable SymbolTable;

typedef struct {
    Model model;
    const char *name;        // the author's, or else the file's without its ending
    const char *description; // may be NULL
    uint64_t seed;
    Tick duration;
    const Expr *stop_when;  // of no agent; may be NULL
    const Constant *params; // numbers, bools and text, which `model.texts` spells
    uint32_t param_count;
    const Metric *metrics;
    uint32_t metric_count;
    const Expectation *expectations;
    uint32_t expectation_count;
    const Environment *environment; // may be NULL
    const char *const *host_names;  // the host's actions and functions that it uses
    uint32_t host_name_count;
    // JSON that loads to this same scenario with no other file: includes are merged, maps are rows,
    // and params have the values that they were given.
    const char *resolved;
    const SymbolTable *symbols; // the names, for later expressions and commands
    Arena arena;
} Scenario;

// `--set name=value`. The value is read as the type that the param has in the scenario.
typedef struct {
    const char *name, *value;
} ParamOverride;

// Any part may be left zero.
typedef struct {
    const ParamOverride *overrides; // a later one wins
    uint32_t override_count;
    const JsonValue *params; // more overrides, as an object
    const FileReader *reader;
    const char *beside; // for text and values: a file, beside which the files that they name lie
    // A host's own, which shadow the built-in ones. The arrays are copied; what they point at must
    // outlive the scenario.
    const ActionType *const *actions;
    uint32_t action_count;
    const ExprFunction *functions;
    uint32_t function_count;
    size_t host_state_size;
    Meter *meter; // for all that loading takes
    // With a list, loading goes on past an error and also looks for likely mistakes.
    Diagnostics *diagnostics;
    // The file is loaded only to be checked. If it holds nothing but definitions, their brains may
    // use keys and stats which it leaves to the files that include it.
    bool accepts_library;
} LoadOptions;

// All three accept NULL options. The error is the first: "file:line:column: path: message".
Scenario *scenario_load(const char *path, const LoadOptions *options, Error *error);
// `file`, which may be NULL, names the text in errors.
Scenario *scenario_load_text(const char *text, size_t length, const char *file,
                             const LoadOptions *options, Error *error);
// Keeps nothing of `json`.
Scenario *scenario_load_json(const JsonValue *json, const LoadOptions *options, Error *error);
void scenario_free(Scenario *scenario); // accepts NULL

// The memory that it holds, its grid included.
size_t scenario_bytes(const Scenario *scenario);
// NULL if there is none of that name.
const AgentType *scenario_find_type(const Scenario *scenario, const char *name);

// Compiles an expression into `arena`, for agents of `type` or, with NULL, for no agent. `texts`
// takes its text literals, which the model may not be able to spell. The error gives the column.
const Expr *scenario_compile(const Scenario *scenario, const char *source, TypeSet wanted,
                             const AgentType *type, Arena *arena, Texts *texts, Error *error);
