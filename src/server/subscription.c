#include "server/subscription.h"

#include <stdlib.h>

#include "scenario/journal_json.h"
#include "server/client.h"
#include "server/filter.h"
#include "server/method.h"

enum { OUTBOX_BYTES = 1 << 17 };

// The ticks that some notifications were for.
typedef struct {
    Tick from, to;
    uint64_t records;
    bool any;
} Span;

// The session owns it, and frees it once it has no client.
struct Subscription {
    uint64_t id; // 0 for one that only follows the world, and is sent no journal
    Session *session;
    RecordFilter filter;
    bool every_tick;
    Arena arena;
    // For the session's holder.
    Subscription *next_of_session;
    Buffer outbox;
    Span held; // in the outbox
    size_t charged;
    // For the loop.
    Client *client;
    Subscription *next_of_client;
    Span missed;
};

static void span_add(Span *span, Span more)
{
    *span = (Span){span->any ? span->from : more.from, more.to, span->records + more.records, true};
}

static void open_notification(Buffer *out, const char *method)
{
    json_open(out, '{');
    json_text_field(out, "jsonrpc", "2.0");
    json_text_field(out, "method", method);
    json_key(out, "params");
}

static void open_tick(Subscription *subscription)
{
    Buffer *out = &subscription->outbox;
    open_notification(out, "world.journal");
    json_open(out, '{');
    json_number_field(out, "subscription", (double)subscription->id);
    session_write_state(subscription->session, out);
    json_key(out, "records");
    json_open(out, '[');
}

static void feed(Subscription *subscription, const World *world)
{
    const Journal *journal = world_journal(world);
    uint64_t records = 0;
    for (uint32_t seq = 0; seq < journal->records.count; seq++) {
        if (!filter_passes(&subscription->filter, world, &journal->records.items[seq]))
            continue;
        if (records++ == 0)
            open_tick(subscription);
        json_record(&subscription->outbox, world, seq);
    }
    if (records == 0 && !subscription->every_tick)
        return;
    if (records == 0)
        open_tick(subscription);
    buffer_text(&subscription->outbox, "]}}\n");
    span_add(&subscription->held, (Span){world_tick(world), world_tick(world), records, true});
}

bool subscriptions_feed(Session *session)
{
    bool roomy = true;
    for (Subscription *each = session->subscriptions; each; each = each->next_of_session) {
        if (each->id)
            feed(each, session->episode.world);
        roomy = roomy && each->outbox.length < OUTBOX_BYTES;
    }
    return roomy;
}

static void report_missed(Subscription *subscription)
{
    Buffer *out = &subscription->client->connection.output;
    open_notification(out, "world.missed");
    json_open(out, '{');
    json_number_field(out, "subscription", (double)subscription->id);
    json_number_field(out, "world", (double)subscription->session->id);
    json_number_field(out, "from_tick", subscription->missed.from);
    json_number_field(out, "to_tick", subscription->missed.to);
    json_number_field(out, "records", (double)subscription->missed.records);
    buffer_text(out, "}}\n");
    subscription->missed = (Span){0};
}

void subscriptions_report_missed(Client *client)
{
    if (!client->has_missed || client->connection.ending)
        return;
    client->has_missed = false;
    for (Subscription *each = client->subscriptions; each; each = each->next_of_client) {
        if (each->missed.any)
            report_missed(each);
    }
}

static void deliver(Subscription *subscription)
{
    Client *client = subscription->client;
    Connection *connection = &client->connection;
    if (subscription->outbox.failed || connection_is_behind(connection, SERVER_MAX_FEED_BACKLOG)) {
        span_add(&subscription->missed, subscription->held);
        client->has_missed = true;
    } else {
        subscriptions_report_missed(client);
        buffer_add(&connection->output, subscription->outbox.bytes, subscription->outbox.length);
        client_flush(client);
    }
    subscription->held = (Span){0};
    connection_recycle(&subscription->outbox);
}

static void free_subscription(Subscription *subscription)
{
    budget_charge(&subscription->session->server->budget, &subscription->charged, 0);
    buffer_free(&subscription->outbox);
    arena_free(&subscription->arena);
    free(subscription);
}

void subscriptions_deliver(Session *session)
{
    for (Subscription **link = &session->subscriptions; *link;) {
        Subscription *each = *link;
        if (!each->client) {
            *link = each->next_of_session;
            free_subscription(each);
            continue;
        }
        if (each->held.any)
            deliver(each);
        budget_charge(&session->server->budget, &each->charged,
                      sizeof *each + each->arena.size + each->outbox.capacity);
        link = &each->next_of_session;
    }
}

static void detach(Subscription *subscription)
{
    Client *client = subscription->client;
    Subscription **link = &client->subscriptions;
    while (*link != subscription)
        link = &(*link)->next_of_client;
    *link = subscription->next_of_client;
    client->subscription_count -= subscription->id != 0;
    subscription->client = NULL;
}

void subscriptions_abandon(Client *client)
{
    while (client->subscriptions)
        detach(client->subscriptions);
}

static Subscription *first_of(const Session *session, const Client *client)
{
    Subscription *each = session->subscriptions;
    while (each && each->client != client)
        each = each->next_of_session;
    return each;
}

void subscriptions_announce(Session *session, const char *method, const char *params)
{
    for (Subscription *each = session->subscriptions; each; each = each->next_of_session) {
        if (!each->client || first_of(session, each->client) != each)
            continue;
        Connection *connection = &each->client->connection;
        // Others can cause these without end, so a client that does not read must lose them too.
        if (connection_is_behind(connection, SERVER_MAX_RESULT))
            continue;
        subscriptions_report_missed(each->client);
        open_notification(&connection->output, method);
        json_raw(&connection->output, params);
        buffer_text(&connection->output, "}\n");
        client_flush(each->client);
    }
}

void subscriptions_close(Session *session)
{
    Buffer params = {0};
    if (session->subscriptions) {
        json_open(&params, '{');
        session_write_state(session, &params);
        json_close(&params, '}');
        subscriptions_announce(session, "world.closed", params.failed ? "{}" : params.bytes);
    }
    buffer_free(&params);
    for (Subscription *each = session->subscriptions; each; each = each->next_of_session) {
        if (each->client)
            detach(each);
    }
    subscriptions_deliver(session);
}

// At the end of the session's list, so that a client's notifications come in the order of its
// asking.
static void attach(Subscription *subscription, Client *client)
{
    Subscription **end = &subscription->session->subscriptions;
    while (*end)
        end = &(*end)->next_of_session;
    *end = subscription;
    if (client->connection.ending)
        return;
    subscription->client = client;
    subscription->next_of_client = client->subscriptions;
    client->subscriptions = subscription;
    client->subscription_count += subscription->id != 0;
}

static Subscription *new_subscription(Session *session, Fault *fault)
{
    if (!budget_allows(&session->server->budget, sizeof(Subscription), fault))
        return NULL;
    Subscription *subscription = calloc(1, sizeof *subscription);
    if (subscription)
        subscription->session = session;
    else
        fault_memory(fault);
    return subscription;
}

bool subscriptions_follow(Session *session, Client *client, Fault *fault)
{
    if (first_of(session, client))
        return true;
    Subscription *subscription = new_subscription(session, fault);
    if (subscription)
        attach(subscription, client);
    return subscription != NULL;
}

static Next subscribe(Call *call)
{
    if (call->client->subscription_count == SERVER_MAX_SUBSCRIPTIONS) {
        fault_set(&call->fault, RPC_LIMIT, "a connection can have at most %d subscriptions",
                  SERVER_MAX_SUBSCRIPTIONS);
        return CALL_ENDS;
    }
    Subscription *subscription = new_subscription(call->session, &call->fault);
    if (!subscription)
        return CALL_ENDS;
    if (!filter_read(&subscription->filter, call_param(call, "kinds"), call_param(call, "agents"),
                     &subscription->arena, &call->fault.error)) {
        free_subscription(subscription);
        return call_fail(call, RPC_INVALID_PARAMS);
    }
    subscription->filter.others_too = true;
    subscription->every_tick = call_flag(call, "every_tick");
    subscription->id = ++call->server->last_subscription;
    attach(subscription, call->client);
    json_open(&call->result, '{');
    json_number_field(&call->result, "subscription", (double)subscription->id);
    session_write_state(call->session, &call->result);
    json_close(&call->result, '}');
    return CALL_ENDS;
}

const Method method_subscribe = {
    .name = "world.subscribe",
    .summary = "Sends the journal of each later tick as a world.journal notification",
    .params =
        (const Param[]){
            PARAM_WORLD,
            {"kinds", IS_LIST, "Only records of these kinds, which server.info lists",
             .items = IS_TEXT},
            {"agents", IS_LIST, "Only records whose `agent` or `other` is one of these",
             .items = IS_TEXT},
            {"every_tick", IS_BOOL, "Also send the ticks that have no such record"},
            {0},
        },
    .results =
        (const Param[]){
            {"subscription", IS_WHOLE, "Its number, which each notification carries"},
            RESULT_STATE,
            {0},
        },
    .first = {subscribe, NEEDS_WORLD},
};

static Next unsubscribe(Call *call)
{
    const JsonValue *wanted = call_param(call, "subscription");
    unsigned ended = 0;
    subscriptions_report_missed(call->client);
    for (Subscription *each = call->session->subscriptions; each; each = each->next_of_session) {
        if (each->client == call->client && each->id &&
            (!wanted || wanted->number == (double)each->id)) {
            detach(each);
            ended++;
        }
    }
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
        (const Param[]){
            PARAM_WORLD,
            {"subscription", IS_WHOLE, "Only this one"},
            {0},
        },
    .results = (const Param[]){{"ended", IS_WHOLE, "How many were ended"}, {0}},
    .first = {unsubscribe, NEEDS_WORLD},
    .accepts_lost_world = true,
};
