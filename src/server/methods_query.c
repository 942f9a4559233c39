// The methods that read a world's past. They hold the world only to commit its recording, or if it
// has none to fork it, so that it can go on while they run.
#include "explain/why.h"
#include "server/method.h"
#include "server/session.h"

typedef bool Answerer(Call *call, Recording *recording, const QueryLimits *limits);

typedef struct {
    Answerer *answerer;
    Recording *recording;
    Episode stand_in; // a fork of a world that is not recorded
} Querying;

static bool is_cancelled(void *call)
{
    return atomic_load(&((Call *)call)->cancelled);
}

static bool record_stand_in(Call *call, Querying *querying)
{
    const Destination destination = {.temporary = true};
    const Patience patience = {&call->cancelled,
                               uv_hrtime() + (uint64_t)(call->server->options.query_seconds * 1e9)};
    if (!episode_record(&querying->stand_in, &destination, patience, &call->fault))
        return false;
    querying->recording = recorder_read(querying->stand_in.recorder, &call->fault.error);
    return querying->recording || fault_as(&call->fault, RPC_FILE);
}

static Next answer(Call *call)
{
    Querying *querying = call->state;
    const QueryLimits limits = {.seconds = call->server->options.query_seconds,
                                .result_bytes = SERVER_MAX_RESULT,
                                .cancelled = is_cancelled,
                                .data = call};
    if ((querying->recording || record_stand_in(call, querying)) &&
        !querying->answerer(call, querying->recording, &limits)) {
        if (is_cancelled(call))
            fault_cancelled(&call->fault);
        else if (call->fault.error.kind == ERROR_MEMORY)
            budget_refuse(&call->server->budget, &call->fault);
        else
            fault_as(&call->fault, RPC_QUERY);
    }
    recording_close(querying->recording);
    episode_end(&querying->stand_in);
    // What is printed for the command line ends in a newline, which here would end the message.
    while (call->result.length > 0 && call->result.bytes[call->result.length - 1] == '\n')
        call->result.bytes[--call->result.length] = '\0';
    return CALL_ENDS;
}

static bool find_past(Episode *episode, Querying *querying, Fault *fault)
{
    if (!episode->recorder)
        return (episode->world || episode_can_step(episode, fault)) &&
               episode_fork(&querying->stand_in, episode, fault);
    // A recorder that has failed cannot flush, but what it wrote can still be read.
    if (recorder_flush(episode->recorder, &fault->error) || episode->failure)
        querying->recording =
            recording_open(episode->recording_path, FILE_RECORDING, &fault->error);
    return querying->recording || fault_as(fault, RPC_FILE);
}

static Next ask(Call *call, Answerer *answerer)
{
    Querying *querying = call->state;
    *querying = (Querying){.answerer = answerer, .stand_in.budget = &call->server->budget};
    if (find_past(&call->session->episode, querying, &call->fault))
        return (Next){answer, NEEDS_WORKER};
    episode_end(&querying->stand_in);
    return CALL_ENDS;
}

static bool run_query(Call *call, Recording *recording, const QueryLimits *limits)
{
    const QueryOutput output = {.format = QUERY_JSON, .text = &call->result};
    return query_print(recording, call_param(call, "query")->text, limits, &output,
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
    .runs_long = true,
};

static bool explain(Call *call, Recording *recording, const QueryLimits *limits)
{
    const JsonValue *tick = call_param(call, "tick");
    const WhyQuestion question = {
        .agent = call_param(call, "agent")->text,
        .tick = tick ? (uint64_t)tick->number : recording->last_tick,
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
        (const Param[]){
            PARAM_WORLD,
            {"agent", IS_TEXT, "Its name", .required = true},
            {"tick", IS_WHOLE, "By default the latest", .most = MAX_TICKS},
            {0},
        },
    .first = {why, NEEDS_WORLD | NEEDS_WORKER},
    .state_size = sizeof(Querying),
    .accepts_lost_world = true,
    .runs_long = true,
};
