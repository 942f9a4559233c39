// Describes the members of a JSON object. From one list of Params come both the checking of a
// request and its schema in the OpenRPC document.
#pragma once

#include "json/json.h"

// What a param may be, besides the kinds of json.h.
enum {
    IS_WHOLE = IS_OBJECT << 1, // a whole number, 0 or more
    IS_ANY = IS_WHOLE - 1,
};

// A list of them ends with a zeroed one.
typedef struct {
    const char *name;
    unsigned kinds;
    const char *help;
    bool required;
    unsigned items; // the kinds in a list; 0 is any
    double most;    // of a number; 0 is no limit
} Param;

// `object` may be NULL, for an empty one. A member that is null counts as absent.
bool params_check(const Param *params, const JsonValue *object, Error *error);
// NULL if it is absent or null.
const JsonValue *params_get(const JsonValue *object, const char *name);
bool params_equal(const JsonValue *a, const JsonValue *b);
// Puts the place of `value` in front of an error of input, and returns false.
bool params_place_error(const JsonValue *value, Error *error);

// The members of the param's JSON Schema, without their braces.
void params_write_schema(const Param *param, Buffer *out);
