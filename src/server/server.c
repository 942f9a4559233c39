#include "server/server.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "server/base/scratch.h"
#include "server/methods/methods.h"
#include "server/rpc/client.h"

enum { LISTEN_BACKLOG = 1024, ACCEPT_AGAIN_MILLISECONDS = 100 };

static const int stop_signals[STOP_SIGNAL_COUNT] = {SIGTERM, SIGINT, SIGHUP};

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} Address;

static bool is_loopback(const Address *address)
{
    if (address->any.sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
    return ntohl(address->v4.sin_addr.s_addr) >> 24 == 127;
}

// Names are not looked up, so that which address is meant never depends on a resolver.
static bool read_address(const ServerOptions *options, Address *address, Error *error)
{
    const char *host = strcmp(options->host, "localhost") == 0 ? "127.0.0.1" : options->host;
    if (uv_ip4_addr(host, options->port, &address->v4) != 0 &&
        uv_ip6_addr(host, options->port, &address->v6) != 0)
        return error_set(error, ERROR_INPUT, "--host takes an IP address or localhost, not '%s'",
                         host);
    if (!is_loopback(address) && !options->token)
        return error_set(error, ERROR_INPUT,
                         "%s is not a loopback address, so clients must give a token: set "
                         "TICKFRAY_TOKEN, or use --token-file or --token",
                         host);
    return true;
}

// Whoever starts the server may name a scenario anywhere. But one that lies under a root which they
// chose is among the files that the root is there to contain.
static bool check_default_scenario(Server *server, Error *error)
{
    const ServerOptions *options = &server->options;
    RealPath real;
    if (!options->scenario)
        return true;
    if (options->root && realpath(options->scenario, real.text) &&
        root_find(&server->root, real.text, &real, error))
        server->scenario = real;
    Scenario *scenario = server_load_default(server, NULL, NULL, error);
    scenario_free(scenario);
    return scenario != NULL;
}

// libuv offers no further connection until this one is accepted.
static void accept_client(uv_timer_t *timer)
{
    if (!client_accept(timer->data))
        uv_timer_start(timer, accept_client, ACCEPT_AGAIN_MILLISECONDS, 0);
}

static void on_connection(uv_stream_t *listener, int status)
{
    Server *server = listener->data;
    if (status == 0)
        accept_client(&server->accept_again);
}

static bool start_listening(Server *server, const Address *address, Error *error)
{
    server->listener.data = server->accept_again.data = server;
    uv_timer_init(&server->loop, &server->accept_again);
    uv_tcp_init(&server->loop, &server->listener);
    int status = uv_tcp_bind(&server->listener, &address->any, 0);
    if (status == 0)
        status = uv_listen((uv_stream_t *)&server->listener, LISTEN_BACKLOG, on_connection);
    return status == 0 || error_set(error, ERROR_SYSTEM, "cannot listen on port %u of %s: %s%s",
                                    server->options.port, server->options.host, uv_strerror(status),
                                    status == UV_EADDRINUSE ? "; --port 0 picks a free one" : "");
}

static void on_signal(uv_signal_t *handle, int number)
{
    (void)number;
    server_stop(handle->data);
}

// The handles stay open while recordings are being closed, so that a second signal does no harm.
static bool catch_signals(Server *server, Error *error)
{
    signal(SIGPIPE, SIG_IGN);
    for (int i = 0; i < STOP_SIGNAL_COUNT; i++) {
        struct sigaction before;
        if (stop_signals[i] == SIGHUP && sigaction(SIGHUP, NULL, &before) == 0 &&
            before.sa_handler == SIG_IGN)
            continue; // as under nohup
        uv_signal_t *handle = &server->signals[i];
        handle->data = server;
        if (uv_signal_init(&server->loop, handle) != 0 ||
            uv_signal_start(handle, on_signal, stop_signals[i]) != 0)
            return error_set(error, ERROR_SYSTEM, "cannot catch signals");
        uv_unref((uv_handle_t *)handle);
    }
    return true;
}

static void offer_read_buffer(uv_handle_t *handle, size_t suggested, uv_buf_t *space)
{
    (void)suggested;
    Server *server = handle->data;
    *space = uv_buf_init(server->transport.read_buffer, CONNECTION_READ_SIZE);
}

static void on_standard_input(uv_stream_t *stream, ssize_t length, const uv_buf_t *space)
{
    (void)space;
    if (length < 0)
        server_stop(stream->data);
}

static bool watch_standard_input(Server *server, Error *error)
{
    uv_pipe_t *input = &server->standard_input;
    input->data = server;
    if (uv_guess_handle(0) != UV_NAMED_PIPE || uv_pipe_init(&server->loop, input, false) != 0 ||
        uv_pipe_open(input, 0) != 0 ||
        uv_read_start((uv_stream_t *)input, offer_read_buffer, on_standard_input) != 0)
        return error_set(error, ERROR_INPUT, "--until-eof needs a pipe as standard input");
    uv_unref((uv_handle_t *)input);
    return true;
}

void server_init(Server *server, const ServerOptions *options)
{
    server->options = *options;
    server->methods = methods;
    server->budget.limit = options->max_memory;
    server->sessions.budget = server->transport.budget = &server->budget;
    clients_attach(&server->transport);
    allocator_tune(&server->allocator, options->max_memory);
}

Server *server_open(const ServerOptions *options, Error *error)
{
    Server *server = calloc(1, sizeof *server);
    int status = server ? uv_loop_init(&server->loop) : UV_ENOMEM;
    if (status != 0) {
        free(server);
        error_set(error, ERROR_SYSTEM, "cannot start the server: %s", uv_strerror(status));
        return NULL;
    }
    server_init(server, options);

    Address address;
    if (read_address(options, &address, error) &&
        root_open(&server->root, options->root ? options->root : ".", error) &&
        scratch_confine(&server->root, options->max_memory, error) &&
        check_default_scenario(server, error) &&
        executor_start(&server->executor, &server->loop, error) && catch_signals(server, error) &&
        (!options->until_eof || watch_standard_input(server, error)) &&
        start_listening(server, &address, error))
        return server;
    server_free(server);
    return NULL;
}

void server_address(const Server *server, char host[SERVER_HOST_SIZE], uint16_t *port)
{
    Address address = {0};
    int size = sizeof address;
    uv_tcp_getsockname(&server->listener, &address.any, &size);
    bool v6 = address.any.sa_family == AF_INET6;
    if (v6)
        uv_ip6_name(&address.v6, host, SERVER_HOST_SIZE);
    else
        uv_ip4_name(&address.v4, host, SERVER_HOST_SIZE);
    *port = ntohs(v6 ? address.v6.sin6_port : address.v4.sin_port);
}

bool server_run(Server *server, Error *error)
{
    executor_run(&server->executor);
    bool fine = true;
    while (server->sessions.open.count > 0) {
        Session *session = server->sessions.open.items[server->sessions.open.count - 1];
        Fault fault;
        if (!episode_stop_recording(&session->episode, &fault) && fine) {
            *error = fault.error;
            fine = false;
        }
        session_remove(session);
    }
    return fine;
}

static void close_handle(uv_handle_t *handle, void *data)
{
    (void)data;
    if (!uv_is_closing(handle))
        uv_close(handle, NULL);
}

// Closing a signal's handle brings back its default, which would turn a clean exit into a death.
static void hold_signals(void)
{
    sigset_t held;
    sigemptyset(&held);
    for (int i = 0; i < STOP_SIGNAL_COUNT; i++)
        sigaddset(&held, stop_signals[i]);
    pthread_sigmask(SIG_BLOCK, &held, NULL);
}

void server_free(Server *server)
{
    if (!server)
        return;
    executor_stop(&server->executor);
    hold_signals();
    uv_walk(&server->loop, close_handle, NULL);
    uv_run(&server->loop, UV_RUN_DEFAULT);
    uv_loop_close(&server->loop);
    scratch_release();
    free(server->sessions.open.items);
    free(server);
}
