#include "web/remote.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

#include "json/write.h"

static bool lose_server(Error *error)
{
    return error_set(error, ERROR_SYSTEM, "the control server does not answer");
}

static FILE *dial(const Remote *remote)
{
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } address;
    if (uv_ip4_addr(remote->host, remote->port, &address.v4) != 0 &&
        uv_ip6_addr(remote->host, remote->port, &address.v6) != 0)
        return NULL;
    int line = socket(address.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (line < 0)
        return NULL;
    FILE *stream = connect(line, &address.any, sizeof address) == 0 ? fdopen(line, "r") : NULL;
    if (!stream)
        close(line);
    return stream;
}

static bool send_request(FILE *stream, const char *method, const Buffer *params, Error *error)
{
    Buffer request = {0};
    json_open(&request, '{');
    json_text_field(&request, "jsonrpc", "2.0");
    json_number_field(&request, "id", 1);
    json_text_field(&request, "method", method);
    json_key(&request, "params");
    json_raw(&request, buffer_string(params));
    json_close(&request, '}');
    buffer_char(&request, '\n');
    bool fine = !(request.failed || params->failed) || error_memory(error);
    for (size_t done = 0; fine && done < request.length;) {
        ssize_t sent =
            send(fileno(stream), request.bytes + done, request.length - done, MSG_NOSIGNAL);
        fine = sent > 0 || lose_server(error);
        done += (size_t)sent;
    }
    buffer_free(&request);
    return fine;
}

// Passes over notifications, which have no id.
static const JsonValue *read_result(FILE *stream, Arena *arena, Error *error)
{
    char *line = NULL;
    size_t room = 0;
    const JsonValue *reply;
    do {
        ssize_t length = getline(&line, &room, stream);
        reply = length > 0 || lose_server(error)
                    ? json_parse(line, (size_t)length, JSON_STRICT, NULL, arena, error)
                    : NULL;
    } while (reply && !json_get(reply, "id"));
    free(line);
    const JsonValue *result = json_get(reply, "result");
    if (reply && !result)
        error_set(error, ERROR_INPUT, "%s", json_get_text(json_get(reply, "error"), "message"));
    return result;
}

static bool authenticate(FILE *stream, const char *token, Arena *arena, Error *error)
{
    Buffer params = {0};
    json_open(&params, '{');
    json_text_field(&params, "token", token);
    json_close(&params, '}');
    bool sent = send_request(stream, "server.authenticate", &params, error);
    buffer_free(&params);
    return sent && read_result(stream, arena, error);
}

const JsonValue *remote_call(const Remote *remote, const char *method, const Buffer *params,
                             Arena *arena, Error *error)
{
    FILE *stream = dial(remote);
    if (!stream) {
        lose_server(error);
        return NULL;
    }
    bool sent = (!remote->token || authenticate(stream, remote->token, arena, error)) &&
                send_request(stream, method, params, error);
    const JsonValue *result = sent ? read_result(stream, arena, error) : NULL;
    fclose(stream);
    return result;
}
