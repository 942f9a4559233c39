#include "scenario/load/values.h"

#include <string.h>

#include "scenario/load/names.h"
#include "scenario/load/object.h"
#include "scenario/load/rewrite.h"

static const char *check_name(Loader *loader, const JsonValue *json, JsonPosition at,
                              const char *name)
{
    size_t length = 0;
    while ((unsigned char)name[length] >= ' ')
        length++;
    if (name[length] != '\0')
        loader_fault_at(loader, json, at, "a name cannot hold a control character");
    else if (length == 0)
        loader_fault_at(loader, json, at, "a name cannot be empty");
    else if (length > MAX_NAME_LENGTH)
        loader_fault_at(loader, json, at, "the name is over the limit of %d bytes",
                        MAX_NAME_LENGTH);
    else
        return name;
    return NULL;
}

const char *read_name(Loader *loader, const JsonValue *json)
{
    return check_form(loader, json, IS_TEXT)
               ? check_name(loader, json, json_at(json), json->valuestring)
               : NULL;
}

const char *read_key_name(Loader *loader, const JsonValue *member)
{
    return check_name(loader, member, json_key_at(member), member->string);
}

bool check_no_mark(Loader *loader, const JsonValue *json, const char *name)
{
    return !strchr(name, MADE_NAME_MARK) ||
           loader_fault(loader, json,
                        "'%s' has a '%c' in it, which is kept for the names of agents "
                        "that others spawn or launch",
                        name, MADE_NAME_MARK);
}

const char *read_path(Loader *loader, const JsonValue *json, const char *beside)
{
    if (!check_form(loader, json, IS_TEXT))
        return NULL;
    if (json->valuestring[0] == '\0') {
        loader_fault(loader, json, "the name of a file cannot be empty");
        return NULL;
    }
    if (strpbrk(json->valuestring, "\b\f\n\r\t")) {
        loader_fault(loader, json,
                     "a backslash in this path was read as an escape, such as \\t or "
                     "\\n; write / or \\\\");
        return NULL;
    }
    Buffer built = {0};
    file_beside(beside, json->valuestring, &built);
    const char *path = loader_keep_buffer(loader, &loader->scratch, &built);
    buffer_free(&built);
    return path;
}

static const char *text_of_param(const Scenario *scenario, const char *name)
{
    for (uint32_t i = 0; i < scenario->param_count; i++) {
        const Constant *param = &scenario->params[i];
        if (param->type == TYPE_TEXT && strcmp(param->name, name) == 0)
            return texts_find(&scenario->model.texts, (TextId)param->value.scalar);
    }
    return NULL;
}

bool read_choice(Loader *loader, const JsonValue *json, const char *const *choices, bool by_param,
                 uint32_t *index)
{
    if (!check_form(loader, json, IS_TEXT))
        return false;
    const char *held = by_param ? text_of_param(loader->scenario, json->valuestring) : NULL;
    const char *text = held ? held : json->valuestring;
    for (*index = 0; choices[*index]; ++*index) {
        if (strcmp(choices[*index], text) == 0)
            return true;
    }
    Offer offer = {.suggestion.wanted = text};
    for (; *choices; choices++)
        offer_name(&offer, *choices);
    return loader_fault(loader, json, "unknown choice '%s'%s", text, offer_text(&offer));
}

bool check_range(Loader *loader, const JsonValue *json, const Range *range, double *number)
{
    double nearest = floor(*number + 0.5);
    if (range->whole && json_kind(json) == JSON_TEXT && fabs(*number - nearest) < 1e-6)
        *number = nearest;
    Error error;
    return range_check(range, *number, &error) || loader_pass_on(loader, json, &error);
}

bool check_if_constant(Loader *loader, const JsonValue *json, const Expr *expr, const Range *range)
{
    double number = expr_is_constant(expr) ? expr->constant.scalar : UNSET;
    return isnan(number) || check_range(loader, json, range, &number);
}

bool read_number(Loader *loader, const JsonValue *json, const Range *range, double *number)
{
    if (!check_form(loader, json, loader->literal_numbers ? IS_NUMBER : IS_AMOUNT))
        return false;
    Value value = {.scalar = json->valuedouble};
    if (json_kind(json) == JSON_TEXT && !read_constant(loader, json, TYPE_NUMBER, &value))
        return false;
    *number = value.scalar + 0.0; // no -0, which would be recorded as 0
    if (range && !check_range(loader, json, range, number))
        return false;
    if (json_kind(json) == JSON_TEXT)
        rewrite_value(loader, json, TYPE_NUMBER, (Value){.scalar = *number});
    return true;
}

bool read_pair(Loader *loader, const JsonValue *json, const Range *range, Cell *pair)
{
    if (json_count(json) != 2)
        return loader_fault(loader, json, "expected two numbers of cells, not %u",
                            json_count(json));
    double x, y;
    if (!read_number(loader, json_item(json, 0), range, &x) ||
        !read_number(loader, json_item(json, 1), range, &y))
        return false;
    *pair = (Cell){(int32_t)x, (int32_t)y};
    return true;
}

bool check_coordinates(Loader *loader, const JsonValue *json)
{
    if (json_count(json) == 2 || json_count(json) == 3)
        return true;
    return loader_fault(
        loader, json, "a point is [x, y] or [x, y, z], not a list of %u%s", json_count(json),
        json_count(json) > 3 ? "; a number has a decimal point, not a decimal comma" : "");
}

static bool read_named_point(Loader *loader, const JsonValue *json, Vec3 *point)
{
    const Place *place = symbols_place(loader->scenario->symbols, json->valuestring);
    Value value;
    if (place && place->count > 1)
        return loader_fault(loader, json, "'%s' is a route, not a point", place->name);
    if (place)
        value.point = place->points[0];
    else if (loader->literal_numbers || !strpbrk(json->valuestring, "(+-*/"))
        return report_unknown_place(loader, json);
    else if (!read_constant(loader, json, TYPE_POINT, &value))
        return false;
    *point = vec3_add(value.point, (Vec3){0}); // no -0
    rewrite_value(loader, json, TYPE_POINT, value);
    return check_range(loader, json, &range_coordinate, &point->x) &&
           check_range(loader, json, &range_coordinate, &point->y) &&
           check_range(loader, json, &range_coordinate, &point->z);
}

bool read_point(Loader *loader, const JsonValue *json, Vec3 *point)
{
    if (json_kind(json) == JSON_TEXT)
        return read_named_point(loader, json, point);
    if (!check_form(loader, json, IS_POINT) || !check_coordinates(loader, json))
        return false;
    double coordinates[3] = {0};
    bool fine = true;
    for (uint32_t i = 0; i < json_count(json); i++)
        fine &= read_number(loader, json_item(json, i), &range_coordinate, &coordinates[i]);
    *point = (Vec3){coordinates[0], coordinates[1], coordinates[2]};
    return fine;
}

static bool read_bool(Loader *loader, const JsonValue *json, Value *value)
{
    if (!check_form(loader, json, loader->literal_numbers ? IS_BOOL : IS_CONDITION))
        return false;
    if (json_kind(json) == JSON_BOOL) {
        value->scalar = cJSON_IsTrue(json);
        return true;
    }
    if (!read_constant(loader, json, TYPE_BOOL, value))
        return false;
    rewrite_value(loader, json, TYPE_BOOL, *value);
    return true;
}

void read_seed(Loader *loader, const JsonValue *json, uint64_t *seed)
{
    static const Range exact = {0, 0x1p53, .whole = true};
    double number;
    if (json_to_seed(json, seed))
        return;
    if (json_kind(json) == JSON_NUMBER ||
        json->valuestring[strspn(json->valuestring, "0123456789")] == '\0')
        loader_fault(loader, json, "expected a whole number from 0 to 18446744073709551615");
    else if (read_number(loader, json, &exact, &number))
        *seed = (uint64_t)number;
}

bool read_literal(Loader *loader, const JsonValue *json, ValueType type, Value *value)
{
    *value = (Value){.point = UNSET_POINT};
    if (json_kind(json) == JSON_NULL)
        return true;
    if (type == TYPE_BOOL)
        return read_bool(loader, json, value);
    if (type == TYPE_NUMBER)
        return read_number(loader, json, NULL, &value->scalar);
    if (type == TYPE_POINT)
        return read_point(loader, json, &value->point);
    if (!check_form(loader, json, IS_TEXT) ||
        (type == TYPE_AGENT && !read_agent_value(loader, json)))
        return false;
    value->scalar = (double)loader_intern(loader, json->valuestring);
    return true;
}
