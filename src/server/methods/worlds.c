// The methods that make, remake and end worlds.
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/methods/methods.h"
#include "server/rpc/client.h"
#include "server/worlds/subscription.h"
#include "json/write.h"

// An episode on its way into a session, or for a reset out of one.
typedef struct {
    Episode episode;
    uint64_t seed;
    bool has_seed;
    bool reserved;          // a place among the server's worlds
    Conditions breakpoints; // for a reset with `params`: the session's, for the new scenario
} PendingEpisode;

// clang-format off
#define PARAM_SEED \
    {"seed", "Up to 2^64 - 1; above 2^53, as decimal text", IS_WHOLE | IS_TEXT}
#define PARAMS_RECORD \
    {"record", "A path under the root, to record the run to from tick 0", IS_TEXT}, \
    {"overwrite", "Replace a recording that is at that path", IS_BOOL}
// clang-format on

static void clean_up_pending(Call *call)
{
    PendingEpisode *pending = call->state;
    call->server->sessions.reserved -= pending->reserved;
    conditions_free(&pending->breakpoints);
    if (pending->episode.budget)
        episode_end(&pending->episode);
}

static bool prepare(Call *call, PendingEpisode *pending)
{
    const JsonValue *seed = call_param(call, "seed");
    pending->episode.budget = &call->server->budget;
    pending->has_seed = seed != NULL;
    if (!seed || json_to_seed(seed, &pending->seed))
        return true;
    call_refuse(call, seed, "a seed is a whole number from 0 to 2^64 - 1");
    return false;
}

static bool reserve_place(Call *call, PendingEpisode *pending)
{
    Server *server = call->server;
    if (server->sessions.open.count + server->sessions.reserved >= server->options.max_worlds)
        return fault_set(&call->fault, RPC_LIMIT,
                         "the server has its limit of %u worlds; close some, or start it with a "
                         "higher --max-worlds",
                         server->options.max_worlds);
    server->sessions.reserved++;
    pending->reserved = true;
    return true;
}

// Even when asked to overwrite, a client cannot destroy a file that is not a recording.
static bool check_replaceable(const RecordTarget *target, Fault *fault)
{
    struct stat status;
    if (stat(target->path, &status) != 0)
        return true;
    if (!target->overwrite)
        return fault_set(fault, RPC_FILE,
                         "%s exists; choose another path, or pass \"overwrite\": true",
                         target->name);
    Recording *recording =
        status.st_size > 0 ? recording_open(target->path, FILE_RECORDING, &fault->error) : NULL;
    recording_close(recording);
    return status.st_size == 0 || recording ||
           fault_set(fault, RPC_FILE, "%s is not a readable recording, so it is not overwritten",
                     target->name);
}

static bool find_target(Call *call, RealPath *real, RecordTarget *target)
{
    const JsonValue *name = call_param(call, "record");
    *target =
        (RecordTarget){name ? name->valuestring : NULL, real->text, call_flag(call, "overwrite")};
    if (!name)
        return true;
    if (!root_find_database(&call->server->root, name->valuestring, true, real, &call->fault.error))
        return fault_as(&call->fault, RPC_FILE);
    return check_replaceable(target, &call->fault);
}

// After a failure on a worker, so that the loop does not have to wait for a recorder.
static Next abandon(PendingEpisode *pending)
{
    episode_end(&pending->episode);
    return CALL_ENDS;
}

static Next add_world(Call *call)
{
    PendingEpisode *pending = call->state;
    const Session *session = session_add(&call->server->sessions, &pending->episode, &call->fault);
    if (session) {
        json_open(&call->result, '{');
        session_write_state(session, &call->result);
        json_close(&call->result, '}');
    }
    return CALL_ENDS;
}

Scenario *server_load_default(const Server *server, const JsonValue *params, Meter *meter,
                              Error *error)
{
    const FileReader reader = root_reader(&server->root);
    const LoadOptions options = {
        .params = params, .meter = meter, .reader = server->scenario.text[0] ? &reader : NULL};
    return scenario_load(options.reader ? server->scenario.text : server->options.scenario,
                         &options, error);
}

static Scenario *load_scenario(Call *call)
{
    const Server *server = call->server;
    const JsonValue *source = call_param(call, "scenario");
    const FileReader reader = root_reader(&server->root);
    const LoadOptions options = {
        .params = call_param(call, "params"), .reader = &reader, .meter = &call->loan.meter};
    Error *error = &call->fault.error;
    RealPath real;
    if (json_is(source, JSON_TEXT) &&
        !root_find(&server->root, source->valuestring, &real, error)) {
        fault_as(&call->fault, RPC_FILE);
        return NULL;
    }
    Scenario *scenario = !source ? server_load_default(server, options.params, options.meter, error)
                         : json_kind(source) == JSON_TEXT
                             ? scenario_load(source->valuestring, &options, error)
                             : scenario_load_json(source, &options, error);
    if (!scenario)
        fault_as(&call->fault, RPC_SCENARIO);
    return scenario;
}

static Next load_world(Call *call)
{
    PendingEpisode *pending = call->state;
    Episode *episode = &pending->episode;
    RealPath real;
    RecordTarget target;
    Scenario *scenario = find_target(call, &real, &target) ? load_scenario(call) : NULL;
    bool fine = scenario && episode_adopt_scenario(episode, scenario, &call->fault) &&
                episode_begin(episode, pending->has_seed ? pending->seed : scenario->seed,
                              (Cancellation){&call->cancelled}, &call->fault) &&
                (!target.name || (episode_may_record(episode, &call->fault) &&
                                  episode_start_recording(episode, &target, &call->fault)));
    return fine ? (Next){add_world, 0} : abandon(pending);
}

static Next create(Call *call)
{
    if (!call_param(call, "scenario") && !call->server->options.scenario) {
        fault_set(&call->fault, RPC_INVALID_PARAMS,
                  "params: 'scenario' is missing, and the server was started without one");
        return CALL_ENDS;
    }
    bool fine = prepare(call, call->state) && reserve_place(call, call->state);
    return fine ? (Next){load_world, NEEDS_WORKER} : CALL_ENDS;
}

const Method method_create = {
    .name = "world.create",
    .summary = "Loads a scenario, and makes a world at tick 0",
    .params =
        (const Field[]){
            {"scenario",
             "A path under the root, or the scenario itself; by default the server's own",
             IS_TEXT | IS_OBJECT},
            PARAM_SEED,
            {"params", "Values for the scenario's params", IS_OBJECT},
            PARAMS_RECORD,
            {0},
        },
    .results = method_state_results,
    .first = {create, 0},
    .state_size = sizeof(PendingEpisode),
    .clean_up = clean_up_pending,
};

static Next record_fork(Call *call)
{
    PendingEpisode *pending = call->state;
    RealPath real;
    RecordTarget target;
    bool fine =
        find_target(call, &real, &target) &&
        episode_record(&pending->episode, &target, (Cancellation){&call->cancelled}, &call->fault);
    return fine ? (Next){add_world, 0} : abandon(pending);
}

// It is a command like any other, so that the fork's history and recording have it.
static bool queue_reseed(Call *call, PendingEpisode *pending)
{
    char text[64];
    snprintf(text, sizeof text, "{\"command\":\"reseed\",\"seed\":\"%" PRIu64 "\"}", pending->seed);
    return run_queue_text(&pending->episode.run, text, NULL, &call->fault.error) ||
           fault_as(&call->fault, RPC_INTERNAL);
}

static Next after_forking(Call *call)
{
    PendingEpisode *pending = call->state;
    if (pending->has_seed && !queue_reseed(call, pending))
        return abandon(pending);
    return call_param(call, "record") ? (Next){record_fork, NEEDS_WORKER} : (Next){add_world, 0};
}

static Next copy_world(Call *call)
{
    PendingEpisode *pending = call->state;
    bool fine = episode_fork(&pending->episode, &call->session->episode, &call->fault);
    return fine ? after_forking(call) : abandon(pending);
}

static Next schedule_copy(Call *call)
{
    allocator_advise(&call->server->allocator);
    return (Next){copy_world, NEEDS_WORLD | call_worker_if_slow(call)};
}

static Next replay_recording(Call *call)
{
    PendingEpisode *pending = call->state;
    const JsonValue *tick = call_param(call, "tick");
    RealPath real;
    if (!root_find_database(&call->server->root, call_param(call, "recording")->valuestring, false,
                            &real, &call->fault.error))
        return call_fail(call, RPC_FILE);
    bool fine = episode_from_recording(
        &pending->episode, real.text, tick ? (Tick)tick->valuedouble : TICK_NEVER,
        &call->loan.meter, (Cancellation){&call->cancelled}, &call->fault);
    return fine ? after_forking(call) : abandon(pending);
}

static Next fork_world(Call *call)
{
    if (!call->session == !call_param(call, "recording")) {
        fault_set(&call->fault, RPC_INVALID_PARAMS, "params: give either 'world' or 'recording'");
        return CALL_ENDS;
    }
    if (call->session && call_param(call, "tick"))
        return call_refuse(call, call_param(call, "tick"),
                           "a world forks where it stands; a tick goes with 'recording'");
    if (!prepare(call, call->state) || !reserve_place(call, call->state))
        return CALL_ENDS;
    return call->session ? (Next){schedule_copy, NEEDS_WORLD}
                         : (Next){replay_recording, NEEDS_WORKER};
}

const Method method_fork = {
    .name = "world.fork",
    .summary = "Makes a new world that goes on from another, or from a tick of a recording",
    .params =
        (const Field[]){
            {"world", "The world to copy", IS_WHOLE},
            {"recording", "Instead, a path under the root", IS_TEXT},
            {"tick", "Of the recording; by default its last", IS_WHOLE,
             .range = AT_MOST(MAX_TICKS)},
            {"seed", "For its random streams from the next tick on; above 2^53, as decimal text",
             IS_WHOLE | IS_TEXT},
            PARAMS_RECORD,
            {0},
        },
    .results = method_state_results,
    .first = {fork_world, 0},
    .state_size = sizeof(PendingEpisode),
    .clean_up = clean_up_pending,
};

static Next end_episode(Call *call)
{
    PendingEpisode *pending = call->state;
    if (!episode_stop_recording(&pending->episode, &call->fault))
        error_prefix(&call->fault.error, "the run has ended, but its recording is incomplete");
    return abandon(pending);
}

static Next swap_episodes(Call *call)
{
    PendingEpisode *pending = call->state;
    Session *session = call->session;
    unsigned worker = call_worker_if_slow(call);
    Episode old = session->episode;
    session->episode = pending->episode;
    session->episode.resets = old.resets + 1;
    pending->episode = old;
    playback_stop(session);
    if (pending->breakpoints.given) {
        conditions_free(&session->breakpoints);
        session->breakpoints = pending->breakpoints;
        pending->breakpoints = (Conditions){0};
    }
    conditions_rearm(&session->breakpoints);
    subscriptions_attach(session);
    method_reply_with_state(call);
    return (Next){end_episode, worker};
}

// A world that has failed has said so already. Any other whose recording cannot be completed fails
// now, in place of being reset, so that the news is not lost; the next reset then succeeds.
static bool complete_old_recording(Episode *old, Fault *fault)
{
    bool had_failed = old->failure != NULL;
    if (episode_stop_recording(old, fault) || had_failed) {
        fault->code = RPC_FINE;
        return true;
    }
    old->failure = strdup(fault->error.message);
    return error_prefix(&fault->error,
                        "the world was not reset, since its recording is incomplete") ||
           error_advise(&fault->error, "reset it again to go on without");
}

// The scenario is loaded again from its own text, so a file that has changed since is not read.
static bool choose_scenario(Call *call, Episode *episode, const Episode *old)
{
    const LoadOptions options = {
        .params = call_param(call, "params"), .reader = &no_files, .meter = &call->loan.meter};
    if (!options.params) {
        episode_share_scenario(episode, old);
        return true;
    }
    const char *text = old->run.scenario->resolved;
    Scenario *scenario = scenario_load_text(text, strlen(text), NULL, &options, &call->fault.error);
    return scenario ? episode_adopt_scenario(episode, scenario, &call->fault)
                    : fault_as(&call->fault, RPC_SCENARIO);
}

// Their expressions were compiled for the old scenario.
static bool carry_breakpoints_over(Call *call, PendingEpisode *pending)
{
    const JsonValue *given = call->session->breakpoints.given;
    const Run *run = &pending->episode.run;
    if (!given || !call_param(call, "params"))
        return true;
    return breakpoints_read(&pending->breakpoints, given, run->scenario, run->world,
                            &call->fault.error) ||
           error_prefix(&call->fault.error, "the world's breakpoints do not fit these params") ||
           fault_as(&call->fault, RPC_INVALID_PARAMS);
}

static bool change_recordings(Episode *episode, Episode *old, const RecordTarget *target,
                              Fault *fault)
{
    if (!target->name)
        return complete_old_recording(old, fault);
    bool same_file = old->recorder && strcmp(target->path, old->recording_path) == 0;
    if (same_file) {
        if (!recorder_check_unshared(old->recorder, &fault->error))
            return fault_as(fault, RPC_FILE);
        run_detach(&old->run, old->recorder);
        old->recorder = NULL;
    }
    if (!episode_start_recording(episode, target, fault)) {
        if (same_file && !old->failure)
            old->failure = strdup("its recording was ended by a reset that then failed");
        return false;
    }
    if (complete_old_recording(old, fault))
        return true;
    episode_end(episode);
    unlink(target->path);
    return false;
}

// The old episode and all files stay as they are until the new one has begun, so that a refusal
// loses nothing.
static Next begin_new_episode(Call *call)
{
    PendingEpisode *pending = call->state;
    Episode *episode = &pending->episode, *old = &call->session->episode;
    Fault *fault = &call->fault;
    RealPath real;
    RecordTarget target;
    episode->credit = episode_holding(old);
    bool fine = find_target(call, &real, &target) && choose_scenario(call, episode, old) &&
                episode_begin(episode, pending->has_seed ? pending->seed : old->seed,
                              (Cancellation){&call->cancelled}, fault) &&
                carry_breakpoints_over(call, pending) &&
                (!target.name || episode_may_record(episode, fault)) &&
                change_recordings(episode, old, &target, fault);
    return fine ? (Next){swap_episodes, NEEDS_WORLD} : abandon(pending);
}

static Next reset(Call *call)
{
    if (!prepare(call, call->state))
        return CALL_ENDS;
    bool has_files = call_param(call, "record") || call->session->episode.recorder;
    return (Next){begin_new_episode,
                  NEEDS_WORLD | (has_files ? NEEDS_WORKER : call_worker_if_slow(call))};
}

const Method method_reset = {
    .name = "world.reset",
    .summary = "Takes a world back to tick 0, paused, and completes its recording",
    .params =
        (const Field[]){
            PARAM_WORLD,
            PARAM_SEED,
            {"params", "New values for some of the scenario's params, which stay for later resets",
             IS_OBJECT},
            PARAMS_RECORD,
            {0},
        },
    .results = method_state_results,
    .first = {reset, NEEDS_TURN},
    .state_size = sizeof(PendingEpisode),
    .clean_up = clean_up_pending,
    .accepts_lost_world = true,
};

static Next remove_world(Call *call)
{
    PendingEpisode *pending = call->state;
    Session *session = call->session;
    unsigned worker = session->episode.recorder ? NEEDS_WORKER : call_worker_if_slow(call);
    playback_stop(session);
    method_reply_with_state(call);
    session_remove(session);
    session->closed = true;
    pending->episode = session->episode;
    session->episode = (Episode){.budget = pending->episode.budget};
    return (Next){end_episode, worker};
}

static Next close_world(Call *call)
{
    clients_cancel_long_calls(call->server, call->session);
    playback_stop(call->session);
    return (Next){remove_world, NEEDS_TURN};
}

const Method method_close = {
    .name = "world.close",
    .summary = "Frees a world and completes its recording, cancelling any step of it",
    .params = (const Field[]){PARAM_WORLD, {0}},
    .results = method_state_results,
    .first = {close_world, 0},
    .state_size = sizeof(PendingEpisode),
    .accepts_lost_world = true,
    .uncancellable = true,
};

static void write_listing(const Session *session, Buffer *out)
{
    json_open(out, '{');
    json_number_field(out, "world", (double)session->id);
    json_number_field(out, "tick", session->tick);
    json_key(out, "hash");
    json_hash(out, session->hash);
    json_text_field(out, "scenario", session->episode.run.scenario->name);
    json_key(out, "seed");
    json_seed(out, session->episode.seed);
    json_text_field(out, "record", session->episode.recording_name);
    json_bool_field(out, "playing", session->playback != NULL);
    json_close(out, '}');
}

static Next list(Call *call)
{
    Buffer *out = &call->result;
    json_open(out, '{');
    json_key(out, "worlds");
    json_open(out, '[');
    for (uint32_t i = 0; i < call->server->sessions.open.count; i++)
        write_listing(call->server->sessions.open.items[i], out);
    json_close(out, ']');
    json_close(out, '}');
    return CALL_ENDS;
}

const Method method_list = {
    .name = "world.list",
    .summary = "Lists the server's worlds",
    .results =
        (const Field[]){
            {"worlds", "Each has world, tick, hash, scenario, seed, record and playing", IS_LIST,
             .items = IS_OBJECT},
            {0},
        },
    .first = {list, 0},
};
