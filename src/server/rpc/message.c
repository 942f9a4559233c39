#include "server/rpc/message.h"

#include <string.h>

#include "json/write.h"

static bool is_valid_id(const JsonValue *id)
{
    return json_kind(id) == JSON_NUMBER || json_kind(id) == JSON_TEXT || json_kind(id) == JSON_NULL;
}

// NULL if the envelope is sound.
static const char *envelope_flaw(const JsonValue *request)
{
    const char *version = json_get_text(request, "jsonrpc");
    const JsonValue *id = json_get(request, "id");
    const JsonValue *params = json_given(request, "params");
    if (json_kind(request) != JSON_OBJECT)
        return "a request is an object, and a batch a list of one or more of them";
    if (!version || strcmp(version, "2.0") != 0)
        return "a request must have \"jsonrpc\": \"2.0\"";
    if (!json_get_text(request, "method"))
        return "a request must have a `method`, as text";
    if (id && !is_valid_id(id))
        return "a request's `id` is text, a number or null";
    if (params && json_kind(params) != JSON_OBJECT && json_kind(params) != JSON_ARRAY)
        return "a request's `params` is an object";
    return NULL;
}

static bool check_params(const Method *method, const JsonValue *params, Fault *fault)
{
    if (json_is(params, JSON_ARRAY) && json_count(params) > 0)
        return fault_set(fault, RPC_INVALID_PARAMS, "params are named: give an object, not a list");
    return fields_check(method->params, params, &fault->error) ||
           fault_as(fault, RPC_INVALID_PARAMS);
}

const Method *message_read_request(const Method *const *methods, const JsonValue *request,
                                   bool trusted, Fault *fault)
{
    const char *flaw = envelope_flaw(request);
    if (flaw) {
        fault_set(fault, RPC_INVALID_REQUEST, "%s", flaw);
        return NULL;
    }
    const Method *method = router_find(methods, json_get_text(request, "method"), fault);
    if (!trusted && !(method && method->needs_no_token)) {
        fault_set(fault, RPC_TOKEN,
                  "this server has a token: first call server.authenticate with it as `token`");
        return NULL;
    }
    return method && check_params(method, json_given(request, "params"), fault) ? method : NULL;
}

bool message_is_notification(const JsonValue *request, RpcCode outcome)
{
    return request && !json_get(request, "id") && outcome != RPC_INVALID_REQUEST;
}

static void open_reply(const JsonValue *request, Buffer *out)
{
    const JsonValue *id = json_get(request, "id");
    json_raw(out, "{\"jsonrpc\":\"2.0\",\"id\":");
    if (id && is_valid_id(id))
        json_tree(out, id);
    else
        json_null(out);
}

void message_write_result(const JsonValue *request, const Buffer *result, Buffer *out)
{
    open_reply(request, out);
    json_key(out, "result");
    buffer_add(out, result->bytes, result->length);
    json_close(out, '}');
}

void message_write_fault(const JsonValue *request, const Fault *fault, Buffer *out)
{
    open_reply(request, out);
    json_key(out, "error");
    json_open(out, '{');
    json_number_field(out, "code", fault->code);
    json_text_field(out, "message", fault->error.message);
    if (fault->code == RPC_COMMAND) {
        json_key(out, "data");
        json_open(out, '{');
        json_number_field(out, "index", fault->index);
        json_close(out, '}');
    }
    json_close(out, '}');
    json_close(out, '}');
}

bool message_is_from_a_browser(Line line)
{
    if (line.length >= 2 && memcmp(line.bytes, "\x16\x03", 2) == 0)
        return true;
    // The target may be too long for the line to have reached its " HTTP/".
    size_t verb = 0;
    while (verb < line.length && line.bytes[verb] >= 'A' && line.bytes[verb] <= 'z' &&
           line.bytes[verb] != '[')
        verb++;
    return verb > 0 && ((line.length > verb + 1 && memcmp(line.bytes + verb, " /", 2) == 0) ||
                        memmem(line.bytes, line.length, " HTTP/", strlen(" HTTP/")));
}
