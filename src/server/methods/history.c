// The method that tells all that a world's run is a function of. It holds the world only to note
// where that stands: a history is constant, and is written out afterwards.
#include <stdlib.h>

#include "server/base/limits.h"
#include "server/methods/methods.h"
#include "server/worlds/session.h"
#include "json/write.h"

typedef struct {
    History *history;
    Tick tick;
} HistoryRequest;

static void let_history_go(Call *call)
{
    HistoryRequest *request = call->state;
    history_release(request->history, &call->server->budget);
    request->history = NULL;
}

static Next write_commands(Call *call)
{
    HistoryRequest *request = call->state;
    const JsonValue *after = call_param(call, "after");
    ARRAY(const History *) later = {0}; // the earliest last
    Buffer *out = &call->result;
    for (const History *entry = request->history;
         entry && entry->tick > (after ? after->valuedouble : 0); entry = entry->earlier)
        out->failed |= !ARRAY_PUSH(&later, entry);

    json_open_field(out, "commands", '[');
    for (size_t start = out->length;
         later.count > 0 && out->length - start < SERVER_HISTORY_PART;) {
        const History *entry = later.items[--later.count];
        json_open(out, '{');
        json_number_field(out, "tick", entry->tick);
        json_key(out, "commands");
        json_raw(out, entry->commands);
        json_close(out, '}');
    }
    json_close(out, ']');
    json_number_field(out, "through",
                      later.count > 0 ? later.items[later.count - 1]->tick - 1 : request->tick);
    json_close(out, '}');
    free(later.items);
    let_history_go(call);
    return CALL_ENDS;
}

static Next note_state(Call *call)
{
    const Episode *episode = &call->session->episode;
    Buffer *out = &call->result;
    *(HistoryRequest *)call->state =
        (HistoryRequest){history_retain(episode->history), world_tick(episode->run.world)};
    json_open(out, '{');
    session_write_state(call->session, out);
    json_number_field(out, "resets", (double)episode->resets);
    json_key(out, "seed");
    json_seed(out, episode->seed);
    json_key(out, "scenario");
    json_raw(out, call_flag(call, "scenario") ? episode->run.scenario->resolved : "null");
    return (Next){write_commands, NEEDS_WORKER};
}

const Method method_history = {
    .name = "world.history",
    .summary = "Gives the scenario, seed and commands from which a world can be simulated again",
    .params =
        (const Field[]){
            PARAM_WORLD,
            {"after", "Only the commands after this tick", IS_WHOLE, .range = AT_MOST(MAX_TICKS)},
            {"scenario", "Whether to give the scenario too", IS_BOOL},
            {0},
        },
    .results =
        (const Field[]){
            RESULT_STATE,
            {"resets", "How many times the world has been reset", IS_WHOLE},
            {"seed", "Above 2^53, as decimal text", IS_WHOLE | IS_TEXT},
            {"scenario", "It needs no other file", IS_OBJECT | IS_NULL},
            {"commands", "Each has a `tick`, and the `commands` that clients gave for it", IS_LIST,
             .items = IS_OBJECT},
            {"through", "The last tick that those cover; if it is not `tick`, ask for the rest",
             IS_WHOLE},
            {0},
        },
    .first = {note_state, NEEDS_WORLD},
    .state_size = sizeof(HistoryRequest),
    .clean_up = let_history_go,
};
