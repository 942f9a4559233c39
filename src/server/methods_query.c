// The methods that read a world's recording. They hold the world only to commit what it has
// recorded, so that it can go on while they run.
#include "record/why.h"
#include "server/method.h"
#include "server/session.h"

typedef struct {
    Recording *recording;
    QueryLimits limits;
} Querying;

static bool is_cancelled(void *call)
{
    return atomic_load(&((Call *)call)->cancelled);
}

static bool open_recording(Call *call)
{
    const Episode *episode = &call->session->episode;
    Querying *querying = call->state;
    Error *error = &call->fault.error;
    if (!episode->recorder)
        return fault_set(&call->fault, RPC_STATE,
                         "the world is not being recorded; world.fork with `record` gives a copy "
                         "that is, from tick 0");
    // A recorder that has failed cannot flush, but what it wrote can still be read.
    if (recorder_flush(episode->recorder, error) || episode->failure)
        querying->recording = recording_open(episode->recording_path, FILE_RECORDING, error);
    querying->limits = (QueryLimits){.seconds = call->server->options.query_seconds,
                                     .result_bytes = SERVER_MAX_RESULT,
                                     .cancelled = is_cancelled,
                                     .data = call};
    return querying->recording || fault_as(&call->fault, RPC_FILE);
}

static Next end_query(Call *call, bool answered)
{
    Querying *querying = call->state;
    recording_close(querying->recording);
    if (!answered && is_cancelled(call))
        fault_cancelled(&call->fault);
    else if (!answered)
        fault_as(&call->fault, RPC_QUERY);
    // What is printed for the command line ends in a newline, which here would end the message.
    while (call->result.length > 0 && call->result.bytes[call->result.length - 1] == '\n')
        call->result.bytes[--call->result.length] = '\0';
    return CALL_ENDS;
}

static Next run_query(Call *call)
{
    Querying *querying = call->state;
    const QueryOutput output = {.format = QUERY_JSON, .text = &call->result};
    return end_query(call, query_print(querying->recording, call_param(call, "query")->text,
                                       &querying->limits, &output, &call->fault.error));
}

static Next sql(Call *call)
{
    return open_recording(call) ? (Next){run_query, NEEDS_WORKER} : CALL_ENDS;
}

const Method method_sql = {
    .name = "world.sql",
    .summary = "Queries a world's recording so far, read-only and within a time limit",
    .params =
        (const Param[]){
            PARAM_WORLD,
            {"query", IS_TEXT, "One SQL statement", .required = true},
            {0},
        },
    .results =
        (const Param[]){
            {"columns", IS_LIST, "Their names", .items = IS_TEXT},
            {"rows", IS_LIST, "Each a list of values", .items = IS_LIST},
            {0},
        },
    .first = {sql, NEEDS_WORLD | NEEDS_WORKER},
    .state_size = sizeof(Querying),
    .accepts_lost_world = true,
};

static Next explain(Call *call)
{
    Querying *querying = call->state;
    const JsonValue *tick = call_param(call, "tick");
    const WhyQuestion question = {
        .agent = call_param(call, "agent")->text,
        .tick = tick ? (uint64_t)tick->number : querying->recording->last_tick,
        .json = true,
        .limits = &querying->limits,
    };
    return end_query(call,
                     why_answer(querying->recording, &question, &call->result, &call->fault.error));
}

static Next why(Call *call)
{
    return open_recording(call) ? (Next){explain, NEEDS_WORKER} : CALL_ENDS;
}

const Method method_why = {
    .name = "world.why",
    .summary = "Explains from a world's recording what an agent was doing, as `why --json` does",
    .params =
        (const Param[]){
            PARAM_WORLD,
            {"agent", IS_TEXT, "Its name", .required = true},
            {"tick", IS_WHOLE, "By default the latest", .most = MAX_TICKS},
            {0},
        },
    .first = {why, NEEDS_WORLD | NEEDS_WORKER},
    .state_size = sizeof(Querying),
    .accepts_lost_world = true,
};
