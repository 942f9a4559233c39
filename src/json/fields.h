// Checks JSON objects against tables of fields, and writes the JSON Schema that says the same.
#pragma once

#include "brain/field.h"
#include "json/json.h"

// NULL if the table, which may be NULL, has none of that name.
const Field *field_find(const Field *table, const char *name);

bool forms_allow(unsigned forms, const JsonValue *value);
// These two give the cause alone, with no place.
bool forms_check(unsigned forms, const JsonValue *value, Error *error);
bool range_check(const Range *range, double number, Error *error);

enum { FIELD_SET_TABLES = 3 };

// All that one kind of object may hold.
typedef struct {
    const Field *tables[FIELD_SET_TABLES]; // any may be NULL
    const char *tag;                       // a member that the caller has seen to; may be NULL
    const char *title;                     // what errors call such an object; may be NULL
    // Its values are all that they seem, so items and ranges are checked at once, and null counts
    // as absent. Otherwise those wait for whoever works out each value.
    bool literal;
    bool complete; // for a schema: every field is there, as in what we write ourselves
} FieldSet;

#define FIELD_SET_EACH(field, set)                                                                 \
    for (int table_ = 0; table_ < FIELD_SET_TABLES; table_++)                                      \
        for (const Field *field = (set)->tables[table_]; field && field->name; field++)

const Field *field_set_find(const FieldSet *set, const char *name);
// Whether the object has an unknown member that was probably meant to be `name`.
bool field_set_is_misspelled(const FieldSet *set, const JsonValue *object, const char *name);
// Fails if the member is absent, unless it is misspelled, of which another error tells.
bool field_set_require(const FieldSet *set, const JsonValue *object, const char *name,
                       Error *error);

// Hears the cause of a fault in `value`, or with CODE_UNKNOWN_FIELD in its key. False ends the
// check.
typedef bool FieldListener(void *data, const JsonValue *value, const Error *error);
// Finds the members that are unknown or of the wrong form, and then those that are missing. False
// if the listener ended it.
bool field_set_check(const FieldSet *set, const JsonValue *object, FieldListener *listen,
                     void *data);
// Checks a literal object as far as its first fault, which is placed as json_fail places it. Both
// `table` and `object` may be NULL, for empty ones.
bool fields_check(const Field *table, const JsonValue *object, Error *error);

typedef struct SchemaWriter SchemaWriter;

struct SchemaWriter {
    Buffer *out;
    void (*refer)(SchemaWriter *writer, const Shape *shape);    // needed if a field has a shape
    void (*annotate)(SchemaWriter *writer, const Field *field); // adds keywords; may be NULL
};

// These write keywords, with no braces round them: those of one field's value, and an object's
// "properties" and "required". `tag_help` describes the set's tag, if it has one.
void field_write_schema(SchemaWriter *writer, const Field *field);
void field_set_write_schema(SchemaWriter *writer, const FieldSet *set, const char *tag_help);
