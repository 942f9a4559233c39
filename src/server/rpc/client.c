// Whatever happens to a client (input, output sent, a call ended, a worker back) leads to `serve`,
// which goes on from where it was: the next request of the batch, or else the next line. It stops
// when a call has to wait, when the client is behind with reading its replies, or after a slice of
// time. Replies are held back until then, and while calls are likely to be quick for up to a slice
// more, and so go out in one write.
//
// Later requests wait unread behind a slow one. So that one of them can still cancel it, a timer
// looks ahead through the input for as long as a message is under way.
#include "server/rpc/client.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "server/rpc/message.h"
#include "server/worlds/subscription.h"
#include "json/write.h"

enum {
    SERVING_SLICE = 2000000, // nanoseconds for one client's requests, before others have a turn
    QUICK_LINE = 1 << 16,    // bytes; a longer one is parsed on a worker
    WATCH_MILLISECONDS = 20,
    PROBE_MILLISECONDS = 250,
    LINGER_MILLISECONDS = 1000, // for a dismissed client to take its last replies
};

static void serve(void *data);

static bool in_batch(const Client *client)
{
    return json_is(client->message, JSON_ARRAY) && json_count(client->message) > 0;
}

static void send_fault(Client *client, const Fault *fault)
{
    if (client->connection.ending)
        return;
    message_write_fault(NULL, fault, &client->connection.output);
    buffer_char(&client->connection.output, '\n');
}

static void end_message(Client *client)
{
    Buffer *replies = &client->batch_replies;
    if (replies->length > 0 && !client->connection.ending) {
        buffer_text(replies, "]\n");
        buffer_add(&client->connection.output, replies->bytes, replies->length);
    }
    client->connection.output.failed |= replies->failed;
    connection_recycle(replies);
    if (client->arena.size > CONNECTION_KEPT_BYTES)
        arena_free(&client->arena);
    arena_reset(&client->arena);
    budget_charge(&client->server->budget, &client->charged, 0);
    client->message = client->request = NULL;
    client->message_cancelled = false;
    if (client->trusted && !client->dismissed) // otherwise the timer is for hanging up
        uv_timer_stop(&client->timer);
}

// Answers the request whose turn it is, with the call's result or fault, and moves on.
static void answer(Client *client)
{
    Call *call = &client->call;
    bool batched = in_batch(client);
    if (!message_is_notification(client->request, call->fault.code) && !client->connection.ending) {
        subscriptions_report_missed(&client->subscriber);
        Buffer *out = batched ? &client->batch_replies : &client->connection.output;
        if (batched && out->length == 0)
            json_open(out, '[');
        if (call->fault.code)
            message_write_fault(client->request, &call->fault, out);
        else
            message_write_result(client->request, &call->result, out);
        if (!batched)
            buffer_char(out, '\n');
    }
    connection_recycle(&call->result);
    client->request = batched ? client->request->next : NULL;
    if (!client->request)
        end_message(client);
}

static void on_call_ended(Call *call)
{
    answer(call->client);
    serve(call->client);
}

static bool may_start(Client *client, Fault *fault)
{
    if (client->message_cancelled || client->dismissed)
        return fault_cancelled(fault);
    size_t replies = client->batch_replies.length;
    if (replies > SERVER_MAX_RESULT)
        return fault_set(fault, RPC_LIMIT, "the batch's replies have passed the limit of %d MiB",
                         SERVER_MAX_RESULT >> 20);
    return replies <= connection_allowance(&client->connection, SERVER_MAX_RESULT) ||
           budget_refuse(&client->server->budget, fault);
}

static void start_request(Client *client)
{
    assert(client->request && !client->call.active);
    Call *call = &client->call;
    call->method = message_read_request(client->server->methods, client->request, client->trusted,
                                        &call->fault);
    call->params = json_given(client->request, "params");
    const JsonValue *world = call_param(call, "world");
    Session *session = NULL;
    if (!call->method || !may_start(client, &call->fault) ||
        (world && !(session = session_find(&client->server->sessions, world, &call->fault)))) {
        answer(client);
        return;
    }
    budget_charge(&client->server->budget, &client->charged,
                  client->arena.size + client->batch_replies.capacity);
    client->peeked = 0;
    call_start(call, session);
}

static bool is_blank(Line line)
{
    for (size_t i = 0; i < line.length; i++) {
        if (line.bytes[i] != ' ' && line.bytes[i] != '\t' && line.bytes[i] != '\r')
            return false;
    }
    return true;
}

static void refuse_long_line(Client *client, Line line)
{
    Fault fault;
    if (line.length <= client->connection.line_limit)
        budget_refuse(&client->server->budget, &fault);
    else
        fault_set(&fault, RPC_LIMIT, "a line can be at most %zu bytes long%s",
                  client->connection.line_limit,
                  client->trusted ? "; put large scenarios and maps in files under the root"
                                  : " until the token has been given");
    send_fault(client, &fault);
}

static void parse_line(void *data)
{
    Client *client = data;
    Loan *loan = &client->call.loan;
    *loan = loan_open(&client->server->budget);
    client->arena.meter = &loan->meter;
    client->parsed = json_parse(client->line.bytes, client->line.length, JSON_STRICT, NULL,
                                &client->arena, &client->call.fault.error);
    client->arena.meter = NULL;
}

static void begin_message(Client *client)
{
    const JsonValue *message = client->parsed;
    Fault *fault = &client->call.fault;
    loan_repay(&client->call.loan);
    if (client->call.loan.refused) {
        budget_refuse(&client->server->budget, fault);
    } else if (!message) {
        error_prefix(&fault->error, "each line must be one JSON value");
        fault_as(fault, RPC_PARSE);
    } else if (json_kind(message) == JSON_ARRAY && json_count(message) > SERVER_MAX_BATCH) {
        fault_set(fault, RPC_LIMIT, "a batch can hold at most %d requests", SERVER_MAX_BATCH);
    } else {
        client->message = message;
        client->request = in_batch(client) ? json_first(message) : message;
        client->probed_at = uv_now(&client->server->loop);
        return;
    }
    send_fault(client, fault);
    end_message(client);
}

static void resume(void *data)
{
    Client *client = data;
    client->yielded = false;
    if (client->work_item.work)
        begin_message(client);
    serve(client);
}

static void read_line(Client *client, Line line)
{
    char *copy =
        line.length > QUICK_LINE ? arena_text(&client->arena, line.bytes, line.length) : NULL;
    client->line = (Line){copy ? copy : line.bytes, line.length};
    if (copy) {
        client->yielded = true;
        client->work_item = (WorkItem){.work = parse_line, .done = resume, .data = client};
        executor_submit(&client->server->executor, &client->work_item);
    } else {
        parse_line(client);
        begin_message(client);
    }
}

// False if no line has come.
static bool take_message(Client *client)
{
    Line line;
    LineKind kind = connection_take_line(&client->connection, &line);
    if (kind == LINE_NONE || (kind == LINE_WHOLE && is_blank(line)))
        return kind != LINE_NONE;
    if (!client->spoken && message_is_from_a_browser(line)) {
        connection_close(&client->connection);
        return false;
    }
    client->spoken = true;
    if (kind == LINE_TOO_LONG)
        refuse_long_line(client, line);
    else
        read_line(client, line);
    return true;
}

static bool interrupts(const Client *client, Line line)
{
    Arena arena = {0};
    Fault fault;
    const JsonValue *request =
        json_parse(line.bytes, line.length, JSON_STRICT, NULL, &arena, &fault.error);
    const Method *method =
        request ? message_read_request(client->server->methods, request, client->trusted, &fault)
                : NULL;
    bool does =
        method && method->interrupts && method->interrupts(json_given(request, "params"), client);
    arena_free(&arena);
    return does;
}

// A client that has only finished sending looks the same as one that has gone, until it is written
// to. A space before its next reply does the first no harm, and makes the second's socket fail.
static void probe(Client *client)
{
    Connection *connection = &client->connection;
    uint64_t now = uv_now(&client->server->loop);
    if (!connection->input_ended || connection->ending || connection_is_behind(connection, 0) ||
        !json_get(client->request, "id") || now - client->probed_at < PROBE_MILLISECONDS)
        return;
    client->probed_at = now;
    buffer_char(&connection->output, ' ');
    connection_flush(connection);
}

// While a message takes long, looks out for reasons to cancel it.
static void watch(uv_timer_t *timer)
{
    Client *client = timer->data;
    Line line;
    while (!client->message_cancelled &&
           connection_peek_line(&client->connection, ".cancel", &client->peeked, &line)) {
        if (line.length <= QUICK_LINE && interrupts(client, line)) {
            client->message_cancelled = true;
            call_cancel(&client->call);
        }
    }
    probe(client);
    connection_flush(&client->connection);
}

static void on_timer_closed(uv_handle_t *handle)
{
    Client *client = handle->data;
    end_message(client);
    arena_free(&client->arena);
    buffer_free(&client->batch_replies);
    buffer_free(&client->call.result);
    free(client);
}

static void release(Client *client)
{
    assert(client->closed && !client->subscriber.subscriptions);
    client->released = true;
    *client->link = client->next;
    if (client->next)
        client->next->link = client->link;
    client->server->client_count--;
    uv_close((uv_handle_t *)&client->timer, on_timer_closed);
}

// Carries out requests until one has to wait, or there are none, or others should have a turn.
static void work_through_requests(Client *client)
{
    Connection *connection = &client->connection;
    uint64_t deadline = uv_hrtime() + SERVING_SLICE;
    while (!client->call.active && !client->yielded && !connection->ending) {
        if (client->request) {
            start_request(client);
        } else if (!client->dismissed && connection_is_behind(connection, SERVER_MAX_BACKLOG)) {
            return;
        } else if (client->dismissed || !take_message(client)) {
            connection->ending |= client->dismissed || connection->input_ended;
            return;
        }
        if (!client->call.active && !client->yielded && uv_hrtime() > deadline) {
            client->yielded = true;
            client->work_item = (WorkItem){.done = resume, .data = client};
            executor_defer(&client->server->executor, &client->work_item);
        }
    }
}

static void serve(void *data)
{
    Client *client = data;
    Connection *connection = &client->connection;
    if (connection->corked || client->released)
        return;
    connection->corked = true;
    if (!connection_is_behind(connection, SERVER_MAX_FEED_BACKLOG))
        subscriptions_report_missed(&client->subscriber);
    work_through_requests(client);
    connection->corked = false;

    if (connection->ending)
        subscriptions_abandon(&client->subscriber);
    if (client->message && !uv_is_active((uv_handle_t *)&client->timer))
        uv_timer_start(&client->timer, watch, WATCH_MILLISECONDS, WATCH_MILLISECONDS);
    uint64_t now = uv_hrtime();
    if (!(client->call.active && client->call.work_item.likely_quick &&
          now - client->flushed_at < SERVING_SLICE)) {
        client->flushed_at = now;
        connection_flush(connection);
    }
    if (client->closed && !client->call.active && !client->yielded)
        release(client);
}

// A request whose reply nobody can get is cancelled. A notification never wanted one, and goes on.
static void on_closed(void *data)
{
    Client *client = data;
    client->closed = true;
    if (json_get(client->request, "id"))
        call_cancel(&client->call);
    serve(client);
}

void clients_attach(Transport *transport)
{
    transport->changed = serve;
    transport->closed = on_closed;
}

static void hang_up(uv_timer_t *timer)
{
    Client *client = timer->data;
    if (client->call.active) // its reply is still to come
        uv_timer_start(timer, hang_up, LINGER_MILLISECONDS, 0);
    else
        connection_close(&client->connection);
}

void client_trust(Client *client)
{
    client->trusted = true;
    client->connection.line_limit = SERVER_MAX_LINE;
    uv_timer_stop(&client->timer);
}

void client_dismiss(Client *client)
{
    client->dismissed = true;
    uv_timer_start(&client->timer, hang_up, LINGER_MILLISECONDS, 0);
    call_cancel(&client->call);
    serve(client);
}

void clients_cancel_long_calls(Server *server, const Session *session)
{
    for (Client *client = server->clients; client; client = client->next) {
        if (call_uses(&client->call, session) &&
            (client->call.method->runs_long || client->call.recovering))
            call_cancel(&client->call);
    }
}

Client *client_create(Server *server)
{
    Client *client = calloc(1, sizeof *client);
    if (!client)
        return NULL;
    client->server = server;
    client->subscriber.connection = &client->connection;
    client->trusted = !server->options.token;
    client->call =
        (Call){.server = server, .client = client, .arena = &client->arena, .ended = on_call_ended};
    client->next = server->clients;
    client->link = &server->clients;
    if (client->next)
        client->next->link = &client->next;
    server->clients = client;
    client->timer.data = client;
    uv_timer_init(&server->loop, &client->timer);
    if (!client->trusted)
        uv_timer_start(&client->timer, hang_up, (uint64_t)SERVER_TOKEN_SECONDS * 1000, 0);
    client->connection.line_limit = client->trusted ? SERVER_MAX_LINE : SERVER_MAX_UNTRUSTED_LINE;
    server->client_count++;
    return client;
}

bool client_accept(Server *server)
{
    Client *client = client_create(server);
    if (!client)
        return false;
    connection_accept(&client->connection, (uv_stream_t *)&server->listener, &server->transport,
                      client);

    if (server->client_count > server->options.max_connections) {
        Fault fault;
        fault_set(&fault, RPC_LIMIT,
                  "the server has its limit of %u connections; --max-connections raises it",
                  server->options.max_connections);
        send_fault(client, &fault);
        client_dismiss(client);
    }
    serve(client);
    return true;
}
