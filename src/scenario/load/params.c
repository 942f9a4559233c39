// Params, and the values that a caller gives them.
#include <string.h>

#include "base/number.h"
#include "base/utf8.h"
#include "scenario/load/builder.h"
#include "scenario/load/values.h"

static Constant read_param(Loader *loader, const JsonValue *json)
{
    Constant param = {.name = loader_keep(loader, json->string)};
    if (!check_form(loader, json, IS_BOOL | IS_NUMBER | IS_TEXT)) {
        builder_poison(loader, json->string);
    } else if (json_kind(json) == JSON_TEXT) {
        param.type = TYPE_TEXT;
        param.value.scalar = (double)loader_intern(loader, json->valuestring);
    } else {
        param.type = json_kind(json) == JSON_BOOL ? TYPE_BOOL : TYPE_NUMBER;
        param.value.scalar = json_kind(json) == JSON_BOOL ? cJSON_IsTrue(json) : json->valuedouble;
    }
    return param;
}

static bool is_utf8(const char *text)
{
    for (size_t left = strlen(text), size = 0; left > 0; text += size, left -= size) {
        size = utf8_size(text, left);
        if (size == 0)
            return false;
    }
    return true;
}

static bool parse_value(Loader *loader, Constant *param, const char *text, Error *error)
{
    double number = 0;
    if (param->type == TYPE_TEXT) {
        if (!is_utf8(text))
            return error_set(error, ERROR_INPUT, "the value of param '%s' is not UTF-8",
                             param->name);
        number = (double)loader_intern(loader, text);
    } else if (param->type == TYPE_BOOL) {
        number = strcmp(text, "true") == 0 || strcmp(text, "1") == 0;
        if (number == 0 && strcmp(text, "false") != 0 && strcmp(text, "0") != 0)
            return error_set(error, ERROR_INPUT, "param '%s' is true or false, not '%s'",
                             param->name, text);
    } else if (param->type == TYPE_NUMBER) {
        size_t length = number_parse(text, &number);
        if (length == 0 || text[length] != '\0' || !isfinite(number))
            return error_set(error, ERROR_INPUT, "param '%s' is a number, not '%s'%s", param->name,
                             text, text[length] == ',' ? "; write a decimal point" : "");
    }
    param->value.scalar = number + 0.0; // no -0, which would be recorded as 0
    return true;
}

static void override(Loader *loader, Constant *params, const char *name, const char *text)
{
    const Catalog *catalog = &loader->builder->catalogs[CATALOG_PARAMS];
    const Definition *definition = catalog_find(catalog, name);
    Error error;
    if (!definition) {
        Offer offer = {.suggestion.wanted = name};
        for (uint32_t i = 0; i < catalog->definitions.count; i++)
            offer_name(&offer, params[i].name);
        error_set(&error, ERROR_INPUT, "unknown param '%s'%s", name,
                  catalog->definitions.count ? offer_text(&offer) : "; it has no \"params\"");
    } else if (parse_value(loader, &params[definition - catalog->definitions.items], text,
                           &error)) {
        return;
    }
    loader_pass_on_at(loader, json_file(loader->builder->root.json), (JsonPosition){0}, &error);
}

static void override_from_json(Loader *loader, Constant *params, const JsonValue *object)
{
    if (!check_form(loader, object, IS_OBJECT))
        return;
    JSON_EACH (member, object) {
        if (!check_form(loader, member, IS_BOOL | IS_NUMBER | IS_TEXT))
            continue;
        char number[NUMBER_TEXT_SIZE];
        if (json_kind(member) == JSON_NUMBER)
            number_format(member->valuedouble, number);
        override(loader, params, member->string,
                 json_kind(member) == JSON_TEXT     ? member->valuestring
                 : json_kind(member) == JSON_NUMBER ? number
                 : cJSON_IsTrue(member)             ? "true"
                                                    : "false");
    }
}

// A param that is at fault is no name, so that no use of it is reported as well.
static void publish(Loader *loader, const Constant *params, uint32_t count)
{
    Constant *sound = LOADER_NEW(loader, Constant, count);
    ExprNames *names = &loader->builder->symbols->names;
    names->constants = sound;
    for (uint32_t i = 0; sound && i < count; i++) {
        if (params[i].type != TYPE_NONE)
            sound[names->constant_count++] = params[i];
    }
    loader->builder->scenario->params = names->constants;
    loader->builder->scenario->param_count = names->constant_count;
}

void load_params(Loader *loader)
{
    const Catalog *catalog = &loader->builder->catalogs[CATALOG_PARAMS];
    uint32_t count = catalog->definitions.count;
    if (count > MAX_PARAMS) {
        loader_too_many(loader, catalog->definitions.items[MAX_PARAMS].json, "params", MAX_PARAMS);
        return;
    }
    Constant *params = SCRATCH_NEW(loader, Constant, count);
    for (uint32_t i = 0; params && i < count; i++)
        params[i] = read_param(loader, catalog->definitions.items[i].json);
    if (loader->stopped)
        return;
    const LoadOptions *options = loader->builder->options;
    if (options->params)
        override_from_json(loader, params, options->params);
    for (uint32_t i = 0; i < options->override_count; i++)
        override(loader, params, options->overrides[i].name, options->overrides[i].value);
    publish(loader, params, count);
}
