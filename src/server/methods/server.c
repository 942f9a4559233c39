// The methods of the server itself and of the protocol.
#include <string.h>

#include "base/version.h"
#include "scenario/journal_json.h"
#include "server/methods/methods.h"
#include "server/rpc/client.h"

static const Field no_results[] = {{0}};

static Next reply_with_nothing(Call *call)
{
    json_raw(&call->result, "{}");
    return CALL_ENDS;
}

// The time that this takes depends on the length of `given` alone.
static bool tokens_match(const char *given, const char *token)
{
    size_t length = strlen(given);
    size_t token_length = strlen(token);
    volatile size_t difference = length ^ token_length;
    for (size_t i = 0; i < length; i++)
        difference |= (unsigned char)(given[i] ^ token[i % token_length]);
    return difference == 0;
}

static Next authenticate(Call *call)
{
    Client *client = call->client;
    const char *token = call->server->options.token;
    if (token && !tokens_match(call_param(call, "token")->valuestring, token)) {
        fault_set(&call->fault, RPC_TOKEN, "that is not this server's token");
        client_dismiss(client);
        return CALL_ENDS;
    }
    client_trust(client);
    return reply_with_nothing(call);
}

const Method method_authenticate = {
    .name = "server.authenticate",
    .summary = "Gives the server's token, if it has one; a wrong one closes the connection",
    .params =
        (const Field[]){{"token", "As the server was given it", IS_TEXT, .required = true}, {0}},
    .results = no_results,
    .first = {authenticate, 0},
    .needs_no_token = true,
};

static void write_limits(const ServerOptions *options, Buffer *out)
{
    json_open(out, '{');
    json_number_field(out, "line_bytes", SERVER_MAX_LINE);
    json_number_field(out, "batch", SERVER_MAX_BATCH);
    json_number_field(out, "connections", options->max_connections);
    json_number_field(out, "worlds", options->max_worlds);
    json_number_field(out, "memory_bytes", (double)options->max_memory);
    json_number_field(out, "query_seconds", options->query_seconds);
    json_close(out, '}');
}

static Next info(Call *call)
{
    const Server *server = call->server;
    Buffer *out = &call->result;
    json_open(out, '{');
    json_text_field(out, "version", TICKFRAY_VERSION);
    json_number_field(out, "rules", TICKFRAY_RULES);
    json_text_field(out, "root", server->root.folder.text);
    json_text_field(out, "scenario", server->options.scenario);
    json_number_field(out, "connections", server->client_count);
    json_number_field(out, "worlds", server->sessions.open.count);
    json_number_field(out, "memory_bytes", (double)atomic_load(&server->budget.used));
    json_key(out, "limits");
    write_limits(&server->options, out);
    json_key(out, "kinds");
    json_open(out, '[');
    for (int topic = 0; topic < TOPIC_COUNT; topic++)
        json_text(out, topics[topic].name);
    json_close(out, ']');
    json_key(out, "fields");
    json_open(out, '[');
    for (uint32_t i = 0; i < AGENT_FIELD_COUNT; i++)
        json_text(out, agent_field_names[i]);
    json_close(out, ']');
    json_close(out, '}');
    return CALL_ENDS;
}

const Method method_info = {
    .name = "server.info",
    .summary = "Tells the server's version, load and limits",
    .results =
        (const Field[]){
            {"version", "Of the program", IS_TEXT},
            {"rules", "The number of the simulation's rules", IS_WHOLE},
            {"root", "The folder under which it reads and writes", IS_TEXT},
            {"scenario", "For a world.create that names none", IS_TEXT | IS_NULL},
            {"connections", "How many are open", IS_WHOLE},
            {"worlds", "How many there are", IS_WHOLE},
            {"memory_bytes", "What counts toward the memory limit", IS_WHOLE},
            {"limits", "line_bytes, batch, connections, worlds, memory_bytes and query_seconds",
             IS_OBJECT},
            {"kinds", "The kinds of record in a journal", IS_LIST, .items = IS_TEXT},
            {"fields", "The fields of an agent that can be observed", IS_LIST, .items = IS_TEXT},
            {0},
        },
    .first = {info, 0},
};

void server_stop(Server *server)
{
    if (server->stopping)
        return;
    server->stopping = true;
    uv_close((uv_handle_t *)&server->listener, NULL);
    uv_timer_stop(&server->accept_again);
    for (uint32_t i = 0; i < server->sessions.open.count; i++)
        playback_stop(server->sessions.open.items[i]);
    // A client that this releases is freed only later, by the loop.
    for (Client *client = server->clients; client; client = client->next)
        client_dismiss(client);
}

static Next shut_down(Call *call)
{
    server_stop(call->server);
    return reply_with_nothing(call);
}

const Method method_shutdown = {
    .name = "server.shutdown",
    .summary = "Cancels every request; the server then completes its recordings and exits",
    .results = no_results,
    .first = {shut_down, 0},
};

static bool names_busy_message(const JsonValue *params, const Client *client)
{
    const JsonValue *id = json_get(params, "id");
    if (json_kind(client->message) == JSON_OBJECT)
        return json_equal(id, json_get(client->message, "id"));
    JSON_EACH (request, client->message) {
        if (json_equal(id, json_get(request, "id")))
            return true;
    }
    return false;
}

// Its work is done while it waits. By the time that its own turn comes, there is nothing to cancel.
const Method method_cancel_request = {
    .name = "rpc.cancel",
    .summary = "Cancels an earlier request of this connection, with the rest of its batch",
    .params = (const Field[]){{"id", "That request's", IS_NUMBER | IS_TEXT, .required = true}, {0}},
    .results = no_results,
    .first = {reply_with_nothing, 0},
    .interrupts = names_busy_message,
};

static Next discover(Call *call)
{
    router_describe(methods, &call->result);
    return CALL_ENDS;
}

const Method method_discover = {
    .name = "rpc.discover",
    .summary = "Gives the OpenRPC document of these methods",
    .first = {discover, 0},
};
