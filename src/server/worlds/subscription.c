#include "server/worlds/subscription.h"

#include <stdlib.h>

#include "scenario/journal_json.h"
#include "server/base/limits.h"
#include "server/worlds/filter.h"

enum { OUTBOX_BYTES = 1 << 17 };

// The ticks that some notifications were for.
typedef struct {
    Tick from, to;
    uint64_t records;
    bool any;
} TickSpan;

// The session owns it, and frees it once it has no subscriber.
struct Subscription {
    uint64_t id; // 0 for one that only follows the world, and is sent no journal
    Session *session;
    RecordFilter filter;
    bool every_tick;
    Arena arena;
    // For the session's holder.
    Subscription *next_of_session;
    Buffer outbox;
    TickSpan held; // in the outbox
    size_t charged;
    // For the loop.
    Subscriber *subscriber;
    Subscription *next_of_subscriber;
    TickSpan missed;
};

static void span_add(TickSpan *span, TickSpan more)
{
    *span =
        (TickSpan){span->any ? span->from : more.from, more.to, span->records + more.records, true};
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

static void charge(Subscription *subscription)
{
    budget_charge(subscription->session->table->budget, &subscription->charged,
                  sizeof *subscription + subscription->arena.size + subscription->outbox.capacity);
}

// One tick's records can be many times the size of the world.
static void write_record(Subscription *subscription, const World *world, uint32_t seq)
{
    Buffer *outbox = &subscription->outbox;
    if (outbox->failed)
        return;
    size_t capacity = outbox->capacity;
    json_record(outbox, world, seq);
    if (outbox->capacity == capacity || outbox->length < OUTBOX_BYTES)
        return;
    charge(subscription);
    // Delivering makes a second copy.
    outbox->failed |= !budget_lets_grow(subscription->session->table->budget, outbox->capacity,
                                        outbox->capacity, NULL);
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
        write_record(subscription, world, seq);
    }
    if (records == 0 && !subscription->every_tick)
        return;
    if (records == 0)
        open_tick(subscription);
    buffer_text(&subscription->outbox, "]}}\n");
    span_add(&subscription->held, (TickSpan){world_tick(world), world_tick(world), records, true});
}

// An outbox that runs out of memory, or of the budget, only makes its subscriber miss the tick.
static bool feed_all(void *data, Run *run, Error *error)
{
    (void)error;
    const Session *session = data;
    for (Subscription *each = session->subscriptions; each; each = each->next_of_session) {
        if (each->id)
            feed(each, run->world);
    }
    return true;
}

void subscriptions_attach(Session *session)
{
    run_attach(&session->episode.run, (Observer){feed_all, session}, NULL);
}

bool subscriptions_have_room(const Session *session)
{
    const Subscription *each = session->subscriptions;
    while (each && each->outbox.length < OUTBOX_BYTES)
        each = each->next_of_session;
    return !each;
}

static void report_missed(Subscription *subscription)
{
    Buffer *out = &subscription->subscriber->connection->output;
    open_notification(out, "world.missed");
    json_open(out, '{');
    json_number_field(out, "subscription", (double)subscription->id);
    json_number_field(out, "world", (double)subscription->session->id);
    json_number_field(out, "from_tick", subscription->missed.from);
    json_number_field(out, "to_tick", subscription->missed.to);
    json_number_field(out, "records", (double)subscription->missed.records);
    buffer_text(out, "}}\n");
    subscription->missed = (TickSpan){0};
}

void subscriptions_report_missed(Subscriber *subscriber)
{
    if (!subscriber->has_missed || subscriber->connection->ending)
        return;
    subscriber->has_missed = false;
    for (Subscription *each = subscriber->subscriptions; each; each = each->next_of_subscriber) {
        if (each->missed.any)
            report_missed(each);
    }
}

static void deliver(Subscription *subscription)
{
    Subscriber *subscriber = subscription->subscriber;
    Connection *connection = subscriber->connection;
    if (subscription->outbox.failed || connection_is_behind(connection, SERVER_MAX_FEED_BACKLOG)) {
        span_add(&subscription->missed, subscription->held);
        subscriber->has_missed = true;
    } else {
        subscriptions_report_missed(subscriber);
        buffer_add(&connection->output, subscription->outbox.bytes, subscription->outbox.length);
        connection_flush(connection);
    }
    subscription->held = (TickSpan){0};
    connection_recycle(&subscription->outbox);
}

static void free_subscription(Subscription *subscription)
{
    budget_charge(subscription->session->table->budget, &subscription->charged, 0);
    buffer_free(&subscription->outbox);
    arena_free(&subscription->arena);
    free(subscription);
}

void subscriptions_deliver(Session *session)
{
    for (Subscription **link = &session->subscriptions; *link;) {
        Subscription *each = *link;
        if (!each->subscriber) {
            *link = each->next_of_session;
            free_subscription(each);
            continue;
        }
        if (each->held.any)
            deliver(each);
        charge(each);
        link = &each->next_of_session;
    }
}

static void detach(Subscription *subscription)
{
    Subscriber *subscriber = subscription->subscriber;
    Subscription **link = &subscriber->subscriptions;
    while (*link != subscription)
        link = &(*link)->next_of_subscriber;
    *link = subscription->next_of_subscriber;
    subscriber->subscription_count -= subscription->id != 0;
    subscription->subscriber = NULL;
}

void subscriptions_abandon(Subscriber *subscriber)
{
    while (subscriber->subscriptions)
        detach(subscriber->subscriptions);
}

static Subscription *first_of(const Session *session, const Subscriber *subscriber)
{
    Subscription *each = session->subscriptions;
    while (each && each->subscriber != subscriber)
        each = each->next_of_session;
    return each;
}

void subscriptions_announce(Session *session, const char *method, const char *params)
{
    for (Subscription *each = session->subscriptions; each; each = each->next_of_session) {
        if (!each->subscriber || first_of(session, each->subscriber) != each)
            continue;
        Connection *connection = each->subscriber->connection;
        // Others can cause these without end, so a subscriber that does not read must lose them
        // too.
        if (connection_is_behind(connection, SERVER_MAX_RESULT))
            continue;
        subscriptions_report_missed(each->subscriber);
        open_notification(&connection->output, method);
        json_raw(&connection->output, params);
        buffer_text(&connection->output, "}\n");
        connection_flush(connection);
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
        if (each->subscriber)
            detach(each);
    }
    subscriptions_deliver(session);
}

// At the end of the session's list, so that a subscriber's notifications come in the order of its
// asking.
static void attach(Subscription *subscription, Subscriber *subscriber)
{
    Subscription **end = &subscription->session->subscriptions;
    while (*end)
        end = &(*end)->next_of_session;
    *end = subscription;
    if (subscriber->connection->ending)
        return;
    subscription->subscriber = subscriber;
    subscription->next_of_subscriber = subscriber->subscriptions;
    subscriber->subscriptions = subscription;
    subscriber->subscription_count += subscription->id != 0;
}

static Subscription *new_subscription(Session *session, Fault *fault)
{
    if (!budget_allows(session->table->budget, sizeof(Subscription), fault))
        return NULL;
    Subscription *subscription = calloc(1, sizeof *subscription);
    if (subscription)
        subscription->session = session;
    else
        fault_memory(fault);
    return subscription;
}

bool subscriptions_follow(Session *session, Subscriber *subscriber, Fault *fault)
{
    if (first_of(session, subscriber))
        return true;
    Subscription *subscription = new_subscription(session, fault);
    if (subscription)
        attach(subscription, subscriber);
    return subscription != NULL;
}

uint64_t subscriptions_add(Session *session, Subscriber *subscriber, const JsonValue *kinds,
                           const JsonValue *agents, bool every_tick, Fault *fault)
{
    if (subscriber->subscription_count == SERVER_MAX_SUBSCRIPTIONS) {
        fault_set(fault, RPC_LIMIT, "a connection can have at most %d subscriptions",
                  SERVER_MAX_SUBSCRIPTIONS);
        return 0;
    }
    Subscription *subscription = new_subscription(session, fault);
    if (!subscription)
        return 0;
    if (!filter_read(&subscription->filter, kinds, agents, &subscription->arena, &fault->error)) {
        free_subscription(subscription);
        fault_as(fault, RPC_INVALID_PARAMS);
        return 0;
    }
    subscription->filter.others_too = true;
    subscription->every_tick = every_tick;
    subscription->id = ++session->table->last_subscription;
    attach(subscription, subscriber);
    return subscription->id;
}

unsigned subscriptions_remove(Session *session, Subscriber *subscriber, const JsonValue *id)
{
    unsigned ended = 0;
    subscriptions_report_missed(subscriber);
    for (Subscription *each = session->subscriptions; each; each = each->next_of_session) {
        if (each->subscriber == subscriber && each->id &&
            (!id || id->valuedouble == (double)each->id)) {
            detach(each);
            ended++;
        }
    }
    return ended;
}
