#include "web/site.h"

#include <errno.h>
#include <inttypes.h>
#include <microhttpd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

#include "export/page.h"
#include "json/write.h"

enum { TOKEN_BYTES = 16, PREFIX_LENGTH = 2 * TOKEN_BYTES + 2, IDLE_SECONDS = 30 };

struct Site {
    struct MHD_Daemon *daemon;
    uint16_t port;
    char prefix[PREFIX_LENGTH + 1]; // "/TOKEN/"
    char address[PREFIX_LENGTH + sizeof "http://127.0.0.1:65535"];
    Buffer page;
    const Route *routes;
    void *data;
};

static const char *const standing_headers[][2] = {
    {"Cache-Control", "no-store"},
    {"Content-Security-Policy", "frame-ancestors 'none'"},
    {"Referrer-Policy", "same-origin"},
    {"X-Content-Type-Options", "nosniff"},
};

static enum MHD_Result respond(struct MHD_Connection *connection, unsigned status, const char *type,
                               const char *body)
{
    struct MHD_Response *response =
        MHD_create_response_from_buffer(strlen(body), (void *)body, MHD_RESPMEM_MUST_COPY);
    if (!response)
        return MHD_NO;
    bool fine = MHD_add_response_header(response, "Content-Type", type);
    for (size_t i = 0; fine && i < COUNT_OF(standing_headers); i++)
        fine = MHD_add_response_header(response, standing_headers[i][0], standing_headers[i][1]);
    fine = fine && MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return fine ? MHD_YES : MHD_NO;
}

static enum MHD_Result refuse(struct MHD_Connection *connection, unsigned status, const char *why)
{
    return respond(connection, status, "text/plain; charset=utf-8", why);
}

// Whether `text`, which may be NULL, is `scheme` and then this site's host and port.
static bool names_site(const Site *site, const char *text, const char *scheme)
{
    static const char *const hosts[] = {"127.0.0.1", "localhost"};
    for (size_t i = 0; text && i < COUNT_OF(hosts); i++) {
        char own[sizeof site->address];
        snprintf(own, sizeof own, "%s%s:%u", scheme, hosts[i], site->port);
        if (strcmp(text, own) == 0)
            return true;
    }
    return false;
}

// Takes the same time however much of it is right.
static bool has_token(const Site *site, const char *path)
{
    if (strlen(path) < PREFIX_LENGTH)
        return false;
    volatile unsigned char differences = 0;
    for (size_t i = 0; i < PREFIX_LENGTH; i++)
        differences |= (unsigned char)(path[i] ^ site->prefix[i]);
    return differences == 0;
}

// Why the request may not be heard, or NULL. A browser gives no origin when it opens an address.
static const char *find_objection(const Site *site, struct MHD_Connection *connection,
                                  const char *path)
{
    const char *host = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Host");
    const char *origin = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Origin");
    if (!names_site(site, host, ""))
        return "the host must be 127.0.0.1 or localhost, with the port that tickfray printed";
    if (origin && !names_site(site, origin, "http://"))
        return "a page from elsewhere may not use this one";
    return has_token(site, path) ? NULL : "open the whole address that tickfray printed";
}

static const Route *find_route(const Site *site, const char *name)
{
    for (const Route *route = site->routes; route->name; route++) {
        if (strcmp(route->name, name) == 0)
            return route;
    }
    return NULL;
}

static enum MHD_Result answer(const Site *site, struct MHD_Connection *connection,
                              const Route *route, const Buffer *body)
{
    Arena arena = {0};
    Buffer reply = {0};
    Error error;
    const JsonValue *params =
        json_parse(buffer_string(body), body->length, JSON_STRICT, NULL, &arena, &error);
    bool fine = params && route->answer(site->data, params, &reply, &error) &&
                (!reply.failed || error_memory(&error));
    enum MHD_Result result =
        fine ? respond(connection, MHD_HTTP_OK, "application/json", buffer_string(&reply))
             : refuse(connection,
                      error.kind == ERROR_INPUT ? MHD_HTTP_BAD_REQUEST
                                                : MHD_HTTP_INTERNAL_SERVER_ERROR,
                      error.message);
    buffer_free(&reply);
    arena_free(&arena);
    return result;
}

// The library calls this once for the headers, once for each piece of the body, and once at its
// end. `*state` is the body so far.
static enum MHD_Result on_request(void *data, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *piece,
                                  size_t *length, void **state)
{
    (void)version;
    const Site *site = data;
    const char *objection = find_objection(site, connection, path);
    if (objection)
        return refuse(connection, MHD_HTTP_FORBIDDEN, objection);
    const char *name = path + PREFIX_LENGTH;
    if (!*name && strcmp(method, MHD_HTTP_METHOD_GET) == 0)
        return respond(connection, MHD_HTTP_OK, "text/html; charset=utf-8", site->page.bytes);
    const Route *route = find_route(site, name);
    if (!route || strcmp(method, MHD_HTTP_METHOD_POST) != 0)
        return refuse(connection, MHD_HTTP_NOT_FOUND, "there is no such page");

    Buffer *body = *state;
    if (!body)
        return (*state = calloc(1, sizeof *body)) ? MHD_YES : MHD_NO;
    if (*length > 0) {
        body->failed |= *length > SITE_MAX_BODY - body->length;
        buffer_add(body, piece, *length);
        *length = 0;
        return MHD_YES;
    }
    return body->failed ? refuse(connection, MHD_HTTP_CONTENT_TOO_LARGE, "the request is too long")
                        : answer(site, connection, route, body);
}

static void on_request_end(void *data, struct MHD_Connection *connection, void **state,
                           enum MHD_RequestTerminationCode reason)
{
    (void)data, (void)connection, (void)reason;
    if (*state)
        buffer_free(*state);
    free(*state);
}

static bool keep_text(const Buffer *text, void *page, Error *error)
{
    buffer_add(page, buffer_string(text), text->length);
    return !((Buffer *)page)->failed || error_memory(error);
}

static bool write_page(Site *site, const char *mode, Error *error)
{
    Buffer json = {0};
    Outlet outlet = {.drain = keep_text, .data = &site->page};
    json_open(&json, '{');
    json_text_field(&json, "kind", mode);
    json_close(&json, '}');
    bool fine = page_write(&json, &outlet, error);
    buffer_free(&outlet.text);
    buffer_free(&json);
    return fine;
}

static bool draw_token(Site *site, Error *error)
{
    uint64_t halves[TOKEN_BYTES / sizeof(uint64_t)];
    int status = uv_random(NULL, NULL, halves, sizeof halves, 0, NULL);
    if (status != 0)
        return error_set(error, ERROR_SYSTEM, "cannot make a token: %s", uv_strerror(status));
    snprintf(site->prefix, sizeof site->prefix, "/%016" PRIx64 "%016" PRIx64 "/", halves[0],
             halves[1]);
    return true;
}

// The socket is our own, so that the port is known before any request, and so is a failure's cause.
static bool start_daemon(Site *site, uint16_t port, Error *error)
{
    struct sockaddr_in address;
    socklen_t size = sizeof address;
    const int yes = 1;
    uv_ip4_addr("127.0.0.1", port, &address);
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0 || setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0 ||
        bind(listener, (struct sockaddr *)&address, size) != 0 ||
        listen(listener, SITE_MAX_CONNECTIONS) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &size) != 0) {
        int status = uv_translate_sys_error(errno);
        if (listener >= 0)
            close(listener);
        return error_set(error, ERROR_SYSTEM, "cannot serve the viewer on port %u: %s%s", port,
                         uv_strerror(status),
                         status == UV_EADDRINUSE ? "; port 0 picks a free one" : "");
    }
    site->port = ntohs(address.sin_port);
    snprintf(site->address, sizeof site->address, "http://127.0.0.1:%u%s", site->port,
             site->prefix);
    site->daemon = MHD_start_daemon(
        MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC, 0, NULL, NULL,
        on_request, site, MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_NOTIFY_COMPLETED,
        on_request_end, NULL, MHD_OPTION_CONNECTION_LIMIT, (unsigned)SITE_MAX_CONNECTIONS,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS, MHD_OPTION_END);
    return site->daemon || error_set(error, ERROR_SYSTEM, "cannot start the viewer's server");
}

Site *site_open(uint16_t port, const char *mode, const Route *routes, void *data, Error *error)
{
    Site *site = malloc(sizeof *site);
    if (!site) {
        error_memory(error);
        return NULL;
    }
    *site = (Site){.routes = routes, .data = data};
    if (write_page(site, mode, error) && draw_token(site, error) && start_daemon(site, port, error))
        return site;
    site_close(site);
    return NULL;
}

const char *site_address(const Site *site)
{
    return site->address;
}

void site_close(Site *site)
{
    if (!site)
        return;
    if (site->daemon)
        MHD_stop_daemon(site->daemon);
    buffer_free(&site->page);
    free(site);
}
