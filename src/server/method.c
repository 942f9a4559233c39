#include "server/method.h"

#include <string.h>

#include "base/suggest.h"
#include "base/version.h"
#include "server/session.h"
#include "json/write.h"

extern const Method method_create, method_fork, method_reset, method_close, method_list;
extern const Method method_step, method_command, method_set_breakpoints, method_cancel;
extern const Method method_play, method_pause;
extern const Method method_subscribe, method_unsubscribe;
extern const Method method_observe, method_describe, method_eval, method_path;
extern const Method method_why, method_sql;
extern const Method method_authenticate, method_info, method_shutdown;
extern const Method method_cancel_request, method_discover;

const Method *const methods[] = {
    &method_create,
    &method_step,
    &method_observe,
    &method_describe,
    &method_fork,
    &method_reset,
    &method_close,
    &method_list,
    &method_play,
    &method_pause,
    &method_command,
    &method_cancel,
    &method_subscribe,
    &method_unsubscribe,
    &method_set_breakpoints,
    &method_eval,
    &method_path,
    &method_why,
    &method_sql,
    &method_authenticate,
    &method_info,
    &method_shutdown,
    &method_cancel_request,
    &method_discover,
    NULL,
};

const Method *method_find(const char *name, Fault *fault)
{
    for (const Method *const *method = methods; *method; method++) {
        if (strcmp((*method)->name, name) == 0)
            return *method;
    }
    Suggestion suggestion = {.wanted = name};
    for (const Method *const *method = methods; *method; method++)
        suggestion_offer(&suggestion, (*method)->name);
    const char *hint = suggestion_text(&suggestion);
    fault_set(fault, RPC_UNKNOWN_METHOD, "unknown method '%s'%s", name,
              hint[0] ? hint : "; rpc.discover lists them");
    return NULL;
}

const Param method_state_results[] = {RESULT_STATE, {0}};

Next method_reply_with_state(Call *call)
{
    json_open(&call->result, '{');
    session_write_state(call->session, &call->result);
    json_close(&call->result, '}');
    return CALL_ENDS;
}

static void describe_params(const Param *params, Buffer *out)
{
    json_open(out, '[');
    for (const Param *param = params; param && param->name; param++) {
        json_open(out, '{');
        json_text_field(out, "name", param->name);
        json_text_field(out, "description", param->help);
        json_bool_field(out, "required", param->required);
        json_key(out, "schema");
        json_open(out, '{');
        params_write_schema(param, out);
        json_close(out, '}');
        json_close(out, '}');
    }
    json_close(out, ']');
}

static void describe_members(const Param *members, Buffer *out)
{
    json_key(out, "properties");
    json_open(out, '{');
    for (const Param *member = members; member->name; member++) {
        json_key(out, member->name);
        json_open(out, '{');
        json_text_field(out, "description", member->help);
        params_write_schema(member, out);
        json_close(out, '}');
    }
    json_close(out, '}');
    json_key(out, "required");
    json_open(out, '[');
    for (const Param *member = members; member->name; member++)
        json_text(out, member->name);
    json_close(out, ']');
}

static void describe_method(const Method *method, Buffer *out)
{
    json_open(out, '{');
    json_text_field(out, "name", method->name);
    json_text_field(out, "summary", method->summary);
    json_text_field(out, "paramStructure", "by-name");
    json_key(out, "params");
    describe_params(method->params, out);
    json_key(out, "result");
    json_open(out, '{');
    json_text_field(out, "name", "result");
    json_key(out, "schema");
    json_open(out, '{');
    json_text_field(out, "type", "object");
    if (method->results)
        describe_members(method->results, out);
    json_close(out, '}');
    json_close(out, '}');
    json_close(out, '}');
}

static const struct {
    const char *name;
    RpcCode code;
    const char *message;
} own_errors[] = {
    {"UnknownWorld", RPC_UNKNOWN_WORLD, "The world has been closed, or never was"},
    {"Scenario", RPC_SCENARIO, "The scenario does not load"},
    {"Command", RPC_COMMAND, "A command cannot apply; data.index tells which"},
    {"File", RPC_FILE, "A path leads outside the root, or its file cannot be used as asked"},
    {"Limit", RPC_LIMIT, "One of the server's limits would be passed"},
    {"Token", RPC_TOKEN, "The token has not been given, or is wrong"},
    {"Cancelled", RPC_CANCELLED, "The request was cancelled before it had a result"},
    {"State", RPC_STATE, "The world is playing, or has failed"},
    {"Query", RPC_QUERY, "The query could not be answered"},
};

static void describe_errors(Buffer *out)
{
    json_open(out, '{');
    for (size_t i = 0; i < COUNT_OF(own_errors); i++) {
        json_key(out, own_errors[i].name);
        json_open(out, '{');
        json_number_field(out, "code", own_errors[i].code);
        json_text_field(out, "message", own_errors[i].message);
        json_close(out, '}');
    }
    json_close(out, '}');
}

void methods_describe(Buffer *out)
{
    json_open(out, '{');
    json_text_field(out, "openrpc", "1.2.6");
    json_key(out, "info");
    json_open(out, '{');
    json_text_field(out, "title", "tickfray");
    json_text_field(out, "description", "JSON-RPC 2.0 over TCP, one message a line");
    json_text_field(out, "version", TICKFRAY_VERSION);
    json_close(out, '}');
    json_key(out, "methods");
    json_open(out, '[');
    for (const Method *const *method = methods; *method; method++)
        describe_method(*method, out);
    json_close(out, ']');
    json_key(out, "components");
    json_open(out, '{');
    json_key(out, "errors");
    describe_errors(out);
    json_close(out, '}');
    json_close(out, '}');
}
