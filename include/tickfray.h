// tickfray's C API: run scenarios inside your own program, with your own actions and functions.
//
// There is no global state. A model is constant, and any number of threads may share it; a world is
// used by one thread at a time. Handles may be freed in any order, and every `free` accepts NULL.
// A function that can fail returns false or NULL and fills in `error`, unless that is NULL. Text is
// UTF-8, and none that you pass in is kept. Later releases add functions, flags and enumerators,
// but change none that is here, and no structure.
#ifndef TICKFRAY_H
#define TICKFRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

typedef struct FrayHost FrayHost;   // your own actions and functions
typedef struct FrayModel FrayModel; // a loaded scenario
typedef struct FrayWorld FrayWorld; // one run of a model
typedef struct FrayCall FrayCall;   // one call of an action or function of yours

// Such as "0.1.0".
const char *fray_version(void);

// ---- Errors and values ----

typedef enum {
    FRAY_ERROR_INPUT = 1, // a bad scenario, command, file or argument
    FRAY_ERROR_MEMORY,
    FRAY_ERROR_SYSTEM,   // a fault of the machine, such as a full disk
    FRAY_ERROR_MISMATCH, // a replay differs from its recording
} FrayErrorKind;

typedef struct {
    FrayErrorKind kind;
    char message[1024];
} FrayError;

// One agent for the whole of a run, its forks included, and never another. 0 is no agent.
typedef uint64_t FrayAgent;

typedef enum { FRAY_UNSET, FRAY_BOOL, FRAY_NUMBER, FRAY_TEXT, FRAY_POINT, FRAY_AGENT } FrayType;

// The members that `type` does not use are zero. Text from a world is good until its next step.
typedef struct {
    FrayType type;
    double number; // a bool is 0 or 1
    double x, y, z;
    const char *text;
    FrayAgent agent;
} FrayValue;

// ---- Models ----

// `params` is a JSON object that overrides the scenario's params. It and `host` may be NULL.
FrayModel *fray_model_load(const char *path, const char *params, FrayHost *host, FrayError *error);
// The same from a scenario's text. Files that it names are found from the working folder.
FrayModel *fray_model_parse(const char *text, const char *params, FrayHost *host, FrayError *error);
void fray_model_free(FrayModel *model);

uint64_t fray_model_seed(const FrayModel *model);
double fray_model_tick_rate(const FrayModel *model);

// ---- Worlds ----

enum {
    FRAY_DIAGNOSTICS = 1, // journal reasons, paths and logs too, as a recorded world always does
    FRAY_OVERWRITE = 2,   // the recording may replace a file
};

// The world at tick 0. Unless `recording` is NULL, the run is written to that file.
FrayWorld *fray_world_create(FrayModel *model, uint64_t seed, const char *recording, unsigned flags,
                             FrayError *error);
// A copy that goes on as the original would. It is not recorded, and its journal starts empty.
FrayWorld *fray_world_fork(const FrayWorld *world, FrayError *error);
// A recording that was not finished is closed as interrupted.
void fray_world_free(FrayWorld *world);

// One tick. `commands` is NULL, or JSON: a command or a list of them. If one is refused, none
// applies and nothing steps. After any other failure the world can only be freed.
bool fray_world_step(FrayWorld *world, const char *commands, FrayError *error);
// Completes the recording, if there is one. Later steps are not recorded.
bool fray_world_finish(FrayWorld *world, FrayError *error);

uint64_t fray_world_tick(const FrayWorld *world);
// Of all that has happened so far. Equal runs have equal hashes, on any machine.
uint64_t fray_world_hash(const FrayWorld *world);
// Whether the scenario's duration has passed, or its `stop_when` holds. Stepping may still go on.
bool fray_world_ended(FrayWorld *world);

#define FRAY_LAST_TICK UINT64_MAX

// Simulates a recording again up to `tick`, checking every tick's hash, and returns that world.
// `host` must have the actions and functions that the run used, and may otherwise be NULL.
FrayWorld *fray_replay(const char *recording, uint64_t tick, FrayHost *host, unsigned flags,
                       FrayError *error);

// ---- Agents ----

enum { FRAY_NAME_SIZE = 256 };

// The agent after `previous`, the first after 0, and 0 after the last.
FrayAgent fray_agent_next(const FrayWorld *world, FrayAgent previous);
// 0 if there is none of that name.
FrayAgent fray_agent_find(const FrayWorld *world, const char *name);
// Returns `name`, or NULL if the agent left the world before the latest tick.
const char *fray_agent_name(const FrayWorld *world, FrayAgent agent, char name[FRAY_NAME_SIZE]);
// A key or a stat, or else one of hp, mp, position, heading, state, node, type and team. It is
// unset if there is no such name or no such agent.
FrayValue fray_agent_get(const FrayWorld *world, FrayAgent agent, const char *name);

// ---- Many agents at once, with no JSON ----
//
// What `fray_world_place` and `fray_world_set` ask for is a command. It applies in the next step,
// in the order of the calls and before that step's own commands, and is recorded like them. A call
// that fails asks for nothing.

typedef struct {
    double x, y, z;
} FrayVector;

// Returns how many agents are of that type or team, or with NULL how many there are, and lists the
// first `capacity` of them.
size_t fray_agents_list(const FrayWorld *world, const char *group, FrayAgent *agents,
                        size_t capacity);
// Fills in `count` items of each array that is not NULL, with NaN for an agent that has gone, and
// returns how many have not. The desires of an agent that is `moved_by` its host are what it would
// have done in the latest tick; those of any other are its velocity and its heading.
size_t fray_agents_read(const FrayWorld *world, size_t count, const FrayAgent *agents,
                        FrayVector *positions, double *headings, FrayVector *desired_velocities,
                        double *desired_headings);

// The `place` command for `count` agents, in degrees and in units a second. With no `headings` they
// keep theirs, and with no `velocities` they stand. One that has gone by then is passed over.
bool fray_world_place(FrayWorld *world, size_t count, const FrayAgent *agents,
                      const FrayVector *positions, const double *headings,
                      const FrayVector *velocities, FrayError *error);
// The `set` command, for a key, a stat, hp or mp. An unset value clears a key.
bool fray_world_set(FrayWorld *world, FrayAgent agent, const char *name, FrayValue value,
                    FrayError *error);

// A compiled expression. It is constant, and serves every world of its model.
typedef struct FrayExpression FrayExpression;

// For agents of that type, with their keys and stats; or with NULL for no agent.
FrayExpression *fray_expression_compile(FrayModel *model, const char *source, const char *type,
                                        FrayError *error);
void fray_expression_free(FrayExpression *expression);
// It changes nothing. Text in the value is good until the next step, while the expression lasts.
bool fray_world_evaluate(FrayWorld *world, const FrayExpression *expression, FrayAgent agent,
                         FrayValue *value, FrayError *error);

// The way that a walker of `radius` would take, as corners that end in the goal, at the height of
// `from`. It gives their `count`, which is 0 if there is no way, and the first `capacity` of them.
bool fray_world_path(FrayWorld *world, FrayVector from, FrayVector to, double radius,
                     FrayVector *corners, size_t capacity, size_t *count, FrayError *error);

// ---- The journal: what changed in the latest tick ----

size_t fray_journal_count(const FrayWorld *world);
// Such as "hit", "key" or "transition". NULL past the last record.
const char *fray_journal_kind(const FrayWorld *world, size_t index);
// The whole record as a JSON object, good until this is next called for the world.
const char *fray_journal_json(FrayWorld *world, size_t index, FrayError *error);

// ---- Environments: many worlds that learners step ----

// Worlds of a scenario that has an `environment`. One thread at a time may use it.
typedef struct FrayEnvironment FrayEnvironment;

// How many of each a world has. `json` names them in order, with their bounds.
typedef struct {
    size_t learners, observations, actions, controls, infos;
    const char *json;
} FrayLayout;

enum {
    FRAY_MOVE_STEP,  // one step, or none if its episode has ended
    FRAY_MOVE_RESET, // a new episode
    FRAY_MOVE_HOLD,  // nothing: its rows are filled as it stands
};

// Your own arrays, each with its rows world by world. Any may be NULL, but for the `actions` and
// `controls` of an environment that has them, if a world is to step.
typedef struct {
    // These are read.
    const int32_t *actions; // [world][learner]
    const double *controls; // [world][learner][control]
    const uint8_t *moves;   // [world]; by default a step, or a reset if its episode has ended
    const uint64_t *seeds;  // [world], for a reset; by default the last plus the number of worlds
    // These are filled in.
    float *observations;             // [world][learner][observation]
    double *rewards;                 // [world][learner]
    uint8_t *terminated, *truncated; // [world][learner]; they hold until the reset
    uint8_t *active;                 // [world][learner]: whether the next step takes its action
    uint8_t *masks;                  // [world][learner][action]
    double *infos;                   // [world][learner][info]
    uint8_t *ended;                  // [world]: all its learners are terminated or truncated
    uint64_t *ticks, *hashes;        // [world]
} FrayStep;

// World i begins at tick 0, with the model's seed plus i. With 0 `threads`, it takes as many as
// there are cores and as the worlds are worth. A host's actions are called on all of them.
FrayEnvironment *fray_environment_create(FrayModel *model, size_t worlds, unsigned threads,
                                         FrayError *error);
void fray_environment_free(FrayEnvironment *environment);
// Its text is good until the environment is freed.
FrayLayout fray_environment_layout(const FrayEnvironment *environment);

// Makes each world's move, and fills in the arrays. If an action, a control or a move is invalid,
// nothing moves. If a world fails, the others still move, and that one has ended.
bool fray_environment_step(FrayEnvironment *environment, const FrayStep *step, FrayError *error);

// One of its worlds, to read or fork, until that is reset or replaced. NULL past the last.
FrayWorld *fray_environment_world(FrayEnvironment *environment, size_t index);
// Takes over a world in place of one of its own, and frees it if this fails. It may be a fork, or
// recorded until its reset, or of another model with the same layout, from which it is then reset.
bool fray_environment_replace(FrayEnvironment *environment, size_t index, FrayWorld *world,
                              FrayError *error);

// ---- Your own actions and expression functions ----
//
// Runs stay reproducible only if these depend on nothing but what `call` gives them and constant
// `data`. They are called on the thread that steps the world, and must not use its handle.

typedef enum { FRAY_RUNNING, FRAY_SUCCESS, FRAY_FAILURE } FrayStatus;

typedef struct {
    const char *name;
    FrayType type;
    const char *fallback; // an expression that stands in when it is absent; NULL if it is required
} FrayField;

// A node type for trees, machines and the `act` command. `state` is `state_size` bytes that are
// zeroed before `start`. They are aligned to 8 and copied by a fork, so keep no pointers in them.
typedef struct {
    const char *name;
    const FrayField *fields;
    size_t field_count;
    size_t state_size;
    FrayStatus (*start)(FrayCall *call, void *state);
    // Every later tick. With none the action ends at once, may also be a service, an `enter` or an
    // `exit`, and keeps its state from one run to the next.
    FrayStatus (*tick)(FrayCall *call, void *state);
    void (*abort)(FrayCall *call, void *state); // if it is stopped while running; may be NULL
    void *data;
} FrayAction;

// A function for expressions. It may be called any number of times, so it must change nothing.
typedef struct {
    const char *name;
    const FrayType *parameters;
    size_t parameter_count; // at most 8
    FrayType result;        // a value of any other type counts as unset
    FrayValue (*evaluate)(const FrayCall *call);
    bool agentless; // it may be used where there is no agent, as in `stop_when`
    void *data;
} FrayFunction;

// Every agent gets `agent_state_size` bytes, zeroed as it spawns and copied by a fork.
FrayHost *fray_host_create(size_t agent_state_size, FrayError *error);
void fray_host_free(FrayHost *host);
// The description is copied. It serves models loaded later, and hides a built-in of the same name.
bool fray_host_add_action(FrayHost *host, const FrayAction *action, FrayError *error);
bool fray_host_add_function(FrayHost *host, const FrayFunction *function, FrayError *error);

// The present value of a field or a parameter, by its place in the description.
FrayValue fray_call_argument(const FrayCall *call, size_t index);
void *fray_call_data(const FrayCall *call);
uint64_t fray_call_tick(const FrayCall *call);
double fray_call_tick_rate(const FrayCall *call);
// The agent that the call is for, its bytes, and its own keys, stats, hp and mp. With no agent they
// are 0, NULL and unset.
FrayAgent fray_call_agent(const FrayCall *call);
const void *fray_call_agent_state(const FrayCall *call);
FrayValue fray_call_get(const FrayCall *call, const char *name);
// Where any agent stood as this tick's thinking began.
FrayValue fray_call_position(const FrayCall *call, FrayAgent agent);

// The rest is for actions alone.
void *fray_call_edit_agent_state(FrayCall *call);
// False, with no change, if the agent has no such key or stat, if the value has another type, or if
// it is text that neither the scenario nor a command has spelled. An unset value clears a key,
// and so does a number that is not finite.
bool fray_call_set(FrayCall *call, const char *name, FrayValue value);
// Takes hp from `target` later in this tick, as a blow does.
void fray_call_damage(FrayCall *call, FrayAgent target, double amount);
// Uniform in [0, 1), from the agent's own stream.
double fray_call_random(FrayCall *call);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

#endif
