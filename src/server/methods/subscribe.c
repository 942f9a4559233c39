// The methods that start and end subscriptions.
#include "server/methods/methods.h"
#include "server/rpc/client.h"
#include "json/write.h"

static Next subscribe(Call *call)
{
    uint64_t id =
        subscriptions_add(call->session, &call->client->subscriber, call_param(call, "kinds"),
                          call_param(call, "agents"), call_flag(call, "every_tick"), &call->fault);
    if (!id)
        return CALL_ENDS;
    json_open(&call->result, '{');
    json_number_field(&call->result, "subscription", (double)id);
    session_write_state(call->session, &call->result);
    json_close(&call->result, '}');
    return CALL_ENDS;
}

// clang-format off
#define RECORD_ENVELOPE \
    {"tick", "The tick in which it happened", IS_WHOLE}, \
    {"seq", "Its place among that tick's records", IS_WHOLE}, \
    {"kind", "The name of this schema", IS_TEXT}, \
    {"agent", "Whose it is", IS_TEXT}
// clang-format on

// Each holds from the end of its tick until the agent's next of that kind.
static const RecordSchema tracks[] = {
    {"motion", "A record of world.journal. n ticks later, the agent is at position + n * step",
     (const Field[]){
         RECORD_ENVELOPE,
         {"position", "[x, y, z] as this tick ends", IS_LIST, .items = IS_NUMBER},
         {"step", "[x, y, z] that it moves in each later tick", IS_LIST, .items = IS_NUMBER},
         {0},
     }},
    {"heading",
     "A record of world.journal. In n ticks the agent turns by turn, but n * step at most",
     (const Field[]){
         RECORD_ENVELOPE,
         {"heading", "In degrees, from 0 up to 360, as this tick ends", IS_NUMBER},
         {"turn", "The degrees still to go, either way", IS_NUMBER},
         {"step", "The most degrees that it turns in a tick", IS_NUMBER},
         {0},
     }},
    {"attitude", "A record of world.journal, for one that flies",
     (const Field[]){
         RECORD_ENVELOPE,
         {"pitch", "In degrees; nose up is positive", IS_NUMBER},
         {"bank", "In degrees; positive in a turn toward higher headings", IS_NUMBER},
         {0},
     }},
    {"activity", "A record of world.journal: what the agent's brain is at",
     (const Field[]){
         RECORD_ENVELOPE,
         {"state", "Its innermost state", IS_TEXT | IS_NULL},
         {"node", "Its running leaf", IS_TEXT | IS_NULL},
         {0},
     }},
    {0},
};

const Method method_subscribe = {
    .name = "world.subscribe",
    .summary = "Sends the journal of each later tick as a world.journal notification",
    .params =
        (const Field[]){
            PARAM_WORLD,
            {"kinds", "Only records of these kinds, which server.info lists", IS_LIST,
             .items = IS_TEXT},
            {"agents", "Only records whose `agent` or `other` is one of these", IS_LIST,
             .items = IS_TEXT},
            {"every_tick", "Also send the ticks that have no such record", IS_BOOL},
            {0},
        },
    .results =
        (const Field[]){
            {"subscription", "Its number, which each notification carries", IS_WHOLE},
            RESULT_STATE,
            {0},
        },
    .records = tracks,
    .first = {subscribe, NEEDS_WORLD},
};

static Next unsubscribe(Call *call)
{
    const JsonValue *wanted = call_param(call, "subscription");
    unsigned ended = subscriptions_remove(call->session, &call->client->subscriber, wanted);
    if (wanted && ended == 0)
        return call_refuse(call, wanted, "this connection has no such subscription to the world");
    json_open(&call->result, '{');
    json_number_field(&call->result, "ended", ended);
    json_close(&call->result, '}');
    return CALL_ENDS;
}

const Method method_unsubscribe = {
    .name = "world.unsubscribe",
    .summary = "Ends this connection's subscriptions to a world",
    .params =
        (const Field[]){
            PARAM_WORLD,
            {"subscription", "Only this one", IS_WHOLE},
            {0},
        },
    .results = (const Field[]){{"ended", "How many were ended", IS_WHOLE}, {0}},
    .first = {unsubscribe, NEEDS_WORLD},
    .accepts_lost_world = true,
};
