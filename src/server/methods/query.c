// The methods that read a world's past. They hold the world only to commit its recording, or if it
// has none to fork it, so that it can go on while they run.
#include "explain/why.h"
#include "server/methods/methods.h"
#include "server/worlds/session.h"

typedef bool Answerer(Call *call, Recording *recording, const QueryLimits *limits);

typedef struct {
    Answerer *answerer;
    Recording *recording;
    Episode fork; // a fork of a world that is not recorded
} QueryRequest;

static bool is_cancelled(void *call)
{
    return atomic_load(&((Call *)call)->cancelled);
}

static bool record_copy(Call *call, QueryRequest *request)
{
    const RecordTarget target = {.temporary = true};
    const Cancellation cancellation = {
        &call->cancelled, uv_hrtime() + (uint64_t)(call->server->options.query_seconds * 1e9)};
    if (!episode_record(&request->fork, &target, cancellation, &call->fault))
        return false;
    request->recording = recorder_read(request->fork.recorder, &call->fault.error);
    return request->recording || fault_as(&call->fault, RPC_FILE);
}

static Next answer(Call *call)
{
    QueryRequest *request = call->state;
    const QueryLimits limits = {.seconds = call->server->options.query_seconds,
                                .result_bytes = SERVER_MAX_RESULT,
                                .cancelled = is_cancelled,
                                .data = call};
    if ((request->recording || record_copy(call, request)) &&
        !request->answerer(call, request->recording, &limits)) {
        if (is_cancelled(call))
            fault_cancelled(&call->fault);
        else if (call->fault.error.kind == ERROR_MEMORY)
            budget_refuse(&call->server->budget, &call->fault);
        else
            fault_as(&call->fault, RPC_QUERY);
    }
    recording_close(request->recording);
    episode_end(&request->fork);
    // What is printed for the command line ends in a newline, which here would end the message.
    while (call->result.length > 0 && call->result.bytes[call->result.length - 1] == '\n')
        call->result.bytes[--call->result.length] = '\0';
    return CALL_ENDS;
}

static bool find_past(Call *call, QueryRequest *request, Fault *fault)
{
    Episode *episode = &call->session->episode;
    if (!episode->recorder)
        return episode_recover(episode, (Cancellation){&call->cancelled}, fault) &&
               (episode->run.world || episode_can_step(episode, fault)) &&
               episode_fork(&request->fork, episode, fault);
    // A recorder that has failed cannot flush, but what it wrote can still be read.
    if (recorder_flush(episode->recorder, &fault->error) || episode->failure)
        request->recording = recording_open(episode->recording_path, FILE_RECORDING, &fault->error);
    return request->recording || fault_as(fault, RPC_FILE);
}

static Next ask(Call *call, Answerer *answerer)
{
    QueryRequest *request = call->state;
    *request = (QueryRequest){.answerer = answerer, .fork.budget = &call->server->budget};
    if (find_past(call, request, &call->fault))
        return (Next){answer, NEEDS_WORKER};
    episode_end(&request->fork);
    return CALL_ENDS;
}

static bool run_query(Call *call, Recording *recording, const QueryLimits *limits)
{
    const QueryOutput output = {.format = QUERY_JSON, .text = &call->result};
    return query_print(recording, call_param(call, "query")->valuestring, limits, &output,
                       &call->fault.error);
}

static Next sql(Call *call)
{
    return ask(call, run_query);
}

const Method method_sql = {
    .name = "world.sql",
    .summary = "Queries a world's run so far, read-only and within a time limit",
    .params =
        (const Field[]){
            PARAM_WORLD,
            {"query", "One SQL statement", IS_TEXT, .required = true},
            {0},
        },
    .results =
        (const Field[]){
            {"columns", "Their names", IS_LIST, .items = IS_TEXT},
            {"rows", "Each a list of values", IS_LIST, .items = IS_LIST},
            {0},
        },
    .first = {sql, NEEDS_WORLD | NEEDS_WORKER},
    .state_size = sizeof(QueryRequest),
    .accepts_lost_world = true,
    .runs_long = true,
};

static bool explain(Call *call, Recording *recording, const QueryLimits *limits)
{
    const JsonValue *tick = call_param(call, "tick");
    const WhyQuestion question = {
        .agent = call_param(call, "agent")->valuestring,
        .tick = tick ? (uint64_t)tick->valuedouble : recording->last_tick,
        .json = true,
        .limits = limits,
    };
    return why_answer(recording, &question, &call->result, &call->fault.error);
}

static Next why(Call *call)
{
    return ask(call, explain);
}

const Method method_why = {
    .name = "world.why",
    .summary = "Explains what an agent was doing, as `why --json` does",
    .params =
        (const Field[]){
            PARAM_WORLD,
            {"agent", "Its name", IS_TEXT, .required = true},
            {"tick", "By default the latest", IS_WHOLE, .range = AT_MOST(MAX_TICKS)},
            {0},
        },
    .first = {why, NEEDS_WORLD | NEEDS_WORKER},
    .state_size = sizeof(QueryRequest),
    .accepts_lost_world = true,
    .runs_long = true,
};
