// The input is all that one client sends to a new server, whose root is a scratch folder. There is
// no socket: the bytes are put where the connection would have read them, and the replies, each of
// which must be a line of JSON, are taken from where it would have sent them.
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "fuzz/fuzz.h"
#include "server/methods/methods.h"
#include "server/rpc/client.h"
#include "server/server.h"

// A client may ask for a billion ticks. After this much processor time the server is stopped, and
// it is a fault if it does not stop.
enum { PATIENCE = CLOCKS_PER_SEC / 2, LOOK_MILLISECONDS = 10 };

static Server *start_server(const Scratch *root)
{
    Error error;
    Server *server = calloc(1, sizeof *server);
    REQUIRE(server && uv_loop_init(&server->loop) == 0);
    const ServerOptions options = {.scenario = FIXTURE_SCENARIO,
                                   .max_connections = 1,
                                   .max_worlds = 8,
                                   .max_memory = 32 << 20,
                                   .query_seconds = 1};
    server_init(server, &options);
    uv_tcp_init(&server->loop, &server->listener);
    uv_timer_init(&server->loop, &server->accept_again);
    REQUIRE_DONE(root_open(&server->root, root->folder, &error), error);
    REQUIRE_DONE(executor_start(&server->executor, &server->loop, &error), error);
    return server;
}

// Its handle is closed before it was ever opened, so that flushing leaves the output where it is.
static Client *add_client(Server *server, FuzzInput input)
{
    Client *client = client_create(server);
    REQUIRE(client);
    Connection *connection = &client->connection;
    connection->transport = &server->transport;
    connection->owner = client;
    uv_tcp_init(&server->loop, &connection->socket);
    uv_close((uv_handle_t *)&connection->socket, NULL);
    buffer_add(&connection->input, input.bytes, input.length);
    return client;
}

static void take_replies(Buffer *output)
{
    // No input is large enough for this, so the server would have mistaken some other failure for
    // it.
    REQUIRE(!strstr(buffer_string(output), "\"message\":\"out of memory\""));
    for (const char *line = buffer_string(output); *line;) {
        const char *end = strchr(line, '\n');
        REQUIRE(end);
        if (end - line < 1 << 16)
            fuzz_require_json(line, (size_t)(end - line));
        line = end + 1;
    }
    buffer_clear(output);
}

static void wake(uv_timer_t *timer)
{
    (void)timer;
}

static void converse(Server *server, Client *client)
{
    Connection *connection = &client->connection;
    uv_timer_t *look = &server->accept_again;
    clock_t start = clock();
    uv_timer_start(look, wake, LOOK_MILLISECONDS, LOOK_MILLISECONDS);
    for (;;) {
        // The end of the input is shown only here. A slow request that saw it would send a space,
        // to learn whether anyone is still there, and that must be flushed before a reply follows
        // it.
        connection->input_ended = true;
        server->transport.changed(client);
        connection->input_ended = false;
        take_replies(&connection->output);
        if (connection->ending && !client->call.active)
            break;
        if (clock() - start > PATIENCE)
            server_stop(server);
        uv_run(&server->loop, UV_RUN_ONCE);
    }
    server_stop(server);
    buffer_free(&connection->input);
    buffer_free(&connection->output);
    server->transport.closed(client);
}

static void run(void *state, FuzzInput input)
{
    (void)state;
    static const char *const files[] = {"yard.json", "parts.json", "stage.txt", "marsh.json"};
    Scratch root = scratch_make();
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        char from[PATH_MAX];
        char to[PATH_MAX];
        uv_fs_t request;
        snprintf(from, sizeof from, FIXTURES "/%s", files[i]);
        REQUIRE(uv_fs_copyfile(NULL, &request, from, scratch_path(&root, files[i], to), 0, NULL) ==
                0);
        uv_fs_req_cleanup(&request);
    }
    Error error;
    sigset_t signals; // freeing a server blocks those that end a program
    pthread_sigmask(SIG_BLOCK, NULL, &signals);
    Server *server = start_server(&root);
    converse(server, add_client(server, input));
    REQUIRE_DONE(server_run(server, &error), error);
    REQUIRE(atomic_load(&server->budget.used) == 0 && atomic_load(&server->budget.lent) == 0);
    server_free(server);
    pthread_sigmask(SIG_SETMASK, &signals, NULL);
    scratch_remove(&root);
}

const FuzzTarget fuzz_rpc = {"rpc", run};
