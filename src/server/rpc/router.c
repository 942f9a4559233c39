#include "server/rpc/router.h"

#include <string.h>

#include "base/suggest.h"
#include "base/version.h"
#include "json/write.h"

const Method *router_find(const Method *const *methods, const char *name, Fault *fault)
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

static void describe_params(const Field *params, Buffer *out)
{
    json_open(out, '[');
    for (const Field *param = params; param && param->name; param++) {
        json_open(out, '{');
        json_text_field(out, "name", param->name);
        json_text_field(out, "description", param->help);
        json_bool_field(out, "required", param->required);
        json_key(out, "schema");
        json_open(out, '{');
        field_write_schema(&(SchemaWriter){out}, param);
        json_close(out, '}');
        json_close(out, '}');
    }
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
        field_set_write_schema(&(SchemaWriter){out},
                               &(FieldSet){{method->results}, .complete = true}, NULL);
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

static void describe_records(const Method *const *methods, Buffer *out)
{
    json_open(out, '{');
    for (const Method *const *method = methods; *method; method++) {
        for (const RecordSchema *record = (*method)->records; record && record->kind; record++) {
            json_open_field(out, record->kind, '{');
            json_text_field(out, "description", record->help);
            json_text_field(out, "type", "object");
            field_set_write_schema(&(SchemaWriter){out},
                                   &(FieldSet){{record->fields}, .complete = true}, NULL);
            json_close(out, '}');
        }
    }
    json_close(out, '}');
}

void router_describe(const Method *const *methods, Buffer *out)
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
    json_key(out, "schemas");
    describe_records(methods, out);
    json_key(out, "errors");
    describe_errors(out);
    json_close(out, '}');
    json_close(out, '}');
}
