// What stands behind the handles of include/tickfray.h. A world holds a reference to its model, and
// a model to its host, which is why they may be freed in any order.
#pragma once

#include <stdatomic.h>

#include "record/recorder.h"
#include "tickfray.h"

enum { HOST_MAX_STATE_SIZE = 1 << 16, HOST_MAX_FIELDS = 32 };

struct FrayHost {
    atomic_uint references;
    size_t agent_state_size;
    ARRAY(const ActionType *) actions;
    ARRAY(ExprFunction) functions;
    Arena arena; // all that those point at
};

struct FrayModel {
    atomic_uint references;
    Scenario *scenario;
    FrayHost *host; // may be NULL
};

struct FrayWorld {
    FrayModel *model;
    Run run;
    Recorder *recorder; // one of its observers; may be NULL
    WorldOptions options;
    bool broken;    // a step failed part-way
    Buffer json;    // what fray_journal_json last gave
    Buffer scratch; // for the recorded form of a typed command
};

struct FrayCall {
    Scope *scope;
    const Action *action;        // NULL for a function
    const FrayValue *parameters; // a function's, each evaluated once
    uint32_t argument_count;
    void *data;
};

// Hands an error to the caller, who may have passed NULL, and returns false.
bool api_fail(FrayError *out, const Error *error);

// The options that load a scenario with the host's vocabulary. `host` may be NULL.
LoadOptions host_load_options(const FrayHost *host);
// Takes the scenario, also if it fails. NULL, with the error left as it is, if the scenario is.
FrayModel *model_adopt(Scenario *scenario, FrayHost *host, Error *error);

// False, with an error, if a step of it has failed.
bool check_whole(const FrayWorld *world, Error *error);
// The same if the agent is not here.
bool find_present(const World *world, FrayAgent agent, Slot *slot, Error *error);

static inline Vec3 vector_import(FrayVector vector)
{
    return (Vec3){vector.x, vector.y, vector.z};
}

static inline FrayVector vector_export(Vec3 vector)
{
    return (FrayVector){vector.x, vector.y, vector.z};
}

static inline bool point_is_in_bounds(Vec3 point)
{
    return fabs(point.x) <= MAX_COORDINATE && fabs(point.y) <= MAX_COORDINATE &&
           fabs(point.z) <= MAX_COORDINATE;
}

// Says that one is not, and returns false.
bool refuse_point(Error *error);

FrayValue value_export(const World *world, ValueType type, Value value);
// The handle, which need not be that of an agent; unset for 0.
double agent_import(FrayAgent agent);
// False unless the value is unset, or of `type` and one that the world can hold.
bool value_import(const World *world, ValueType type, FrayValue given, Value *value);
// A key, a stat, hp or mp; or NULL.
const Variable *variable_named(const AgentType *type, const char *name);
