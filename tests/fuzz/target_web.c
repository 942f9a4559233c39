// The input is what a page asks of the viewer's port. Its first line is `watch` or `live`, and each
// other is a request: `METHOD NAME BODY`. These go over loopback to a site of the target's own,
// with its token. A live site has a server behind it, with one world.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

#include "fuzz/fuzz.h"
#include "server/server.h"
#include "web/live.h"
#include "web/watch.h"

// A page may ask for a billion ticks, so an answer is waited for only this long.
enum { PATIENCE_SECONDS = 1, MOST_REQUESTS = 8, TICKS = 12, MOST_CHECKED = 1 << 16 };

static int dial(uint16_t port)
{
    struct sockaddr_in address;
    const struct timeval patience = {PATIENCE_SECONDS};
    int line = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    uv_ip4_addr("127.0.0.1", port, &address);
    REQUIRE(connect(line, (struct sockaddr *)&address, sizeof address) == 0);
    REQUIRE(setsockopt(line, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) == 0);
    return line;
}

// No request is the site's fault, and what it gives as JSON is JSON.
static void check_answer(const char *answer)
{
    const char *body = strstr(answer, "\r\n\r\n"), *type = strstr(answer, "application/json");
    if (strncmp(answer, "HTTP/1.1 500", strlen("HTTP/1.1 500")) == 0) {
        fprintf(stderr, "%s\n", answer);
        fuzz_abort("the site does not fail", NULL);
    }
    if (body && type && type < body && strlen(body) < MOST_CHECKED)
        fuzz_require_json(body, strlen(body));
}

// Takes the next line off `*lines`. False if there is none, or if its answer is too long in coming.
static bool ask(const char *address, char **lines)
{
    char *body = strsep(lines, "\n"), *method = strsep(&body, " "), *name = strsep(&body, " "),
         *path;
    if (!body)
        return false;
    unsigned long port = strtoul(strrchr(address, ':') + 1, &path, 10);
    Buffer text = {0};
    buffer_printf(&text,
                  "%s %s%s HTTP/1.1\r\nHost: 127.0.0.1:%lu\r\nConnection: close\r\n"
                  "Content-Length: %zu\r\n\r\n%s",
                  method, path, name, port, strlen(body), body);
    int line = dial((uint16_t)port);
    send(line, text.bytes, text.length, MSG_NOSIGNAL);
    buffer_clear(&text);
    char piece[1 << 14];
    ssize_t length;
    while ((length = read(line, piece, sizeof piece)) > 0)
        buffer_add(&text, piece, (size_t)length);
    if (length == 0)
        check_answer(buffer_string(&text));
    close(line);
    buffer_free(&text);
    return length == 0;
}

// The scenario runs again after new settings, which may well be refused.
static void ask_watch(char *lines)
{
    Error error;
    const atomic_bool interrupt = false;
    const WatchOptions options = {FIXTURE_SCENARIO, .last_tick = TICKS, .interrupt = &interrupt};
    Watch *watch = watch_open(&options, &error);
    REQUIRE_DONE(watch, error);
    for (int i = 0; i < MOST_REQUESTS && lines; i++) {
        bool is_setting = strncmp(lines, "POST settings ", strlen("POST settings ")) == 0;
        if (ask(watch_address(watch), &lines) && is_setting)
            fuzz_accepted(watch_run(watch, &error), &error);
    }
    watch_close(watch);
}

static void serve(void *server)
{
    Error error;
    REQUIRE_DONE(server_run(server, &error), error);
}

static void call(const Remote *remote, const char *method)
{
    Error error;
    Arena arena = {0};
    REQUIRE_DONE(remote_call(remote, method, &(Buffer){"{}", 2}, &arena, &error), error);
    arena_free(&arena);
}

static void ask_live(char *lines)
{
    Error error;
    Scratch root = scratch_make();
    const ServerOptions options = {
        "127.0.0.1",           .root = root.folder, .scenario = FIXTURE_SCENARIO,
        .max_connections = 64, .max_worlds = 1,     .max_memory = 32 << 20};
    char host[SERVER_HOST_SIZE];
    Remote remote = {host};
    uv_thread_t thread;
    sigset_t signals; // freeing a server blocks those that end a program
    pthread_sigmask(SIG_BLOCK, NULL, &signals);
    Server *server = server_open(&options, &error);
    REQUIRE_DONE(server, error);
    server_address(server, host, &remote.port);
    REQUIRE(uv_thread_create(&thread, serve, server) == 0);
    call(&remote, "world.create");
    Live *live = live_open(&remote, 0, &error);
    REQUIRE_DONE(live, error);
    for (int i = 0; i < MOST_REQUESTS && ask(live_address(live), &lines); i++)
        continue;
    call(&remote, "server.shutdown");
    uv_thread_join(&thread);
    live_close(live);
    server_free(server);
    pthread_sigmask(SIG_SETMASK, &signals, NULL);
    scratch_remove(&root);
}

static void run(void *state, FuzzInput input)
{
    (void)state;
    char *text = strndup(input.bytes, input.length), *lines = text;
    REQUIRE(text);
    const char *site = strsep(&lines, "\n");
    if (strcmp(site, "watch") == 0)
        ask_watch(lines);
    else if (strcmp(site, "live") == 0)
        ask_live(lines);
    free(text);
}

const FuzzTarget fuzz_web = {"web", run};
