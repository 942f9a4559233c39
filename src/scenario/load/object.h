// Objects of a document, checked against their shapes.
#pragma once

#include "scenario/load/loader.h"
#include "scenario/load/shapes.h"

typedef struct {
    const JsonValue *json; // NULL if it could not be opened
    const Shape *shape;
    const Shape *variant; // one of these two, if the shape has a tag
    const ActionType *action;
    FieldSet fields;
} Object;

// Reports fields that are unknown, missing or of the wrong kind. False if it is no object, or its
// tag names nothing; with lesser faults it can still be read.
bool object_open(Loader *loader, const JsonValue *json, const Shape *shape, Object *object);

// NULL if the field is absent, or of a kind that object_open reported.
const JsonValue *object_get(const Object *object, const char *name);
// Which one of these fields, which end with NULL, it has. Reports none or several, and returns -1.
int object_which(Loader *loader, const Object *object, const char *const *names);
// Reports a field that is absent, though its table lets it be.
void object_require(Loader *loader, const Object *object, const char *name);
// Reports `name` if it is there and `needed` is not.
void object_needs(Loader *loader, const Object *object, const char *name, const char *needed);

// These give the table's fallback for a field that is absent or at fault.
double object_number(Loader *loader, const Object *object, const char *name);
bool object_bool(Loader *loader, const Object *object, const char *name);
uint32_t object_choice(Loader *loader, const Object *object, const char *name);
// These give NULL.
const char *object_name(Loader *loader, const Object *object, const char *name);
const Expr *object_expression(Loader *loader, const Object *object, const char *name,
                              TypeSet wanted);

// Reports a value that is written in none of `forms`.
bool check_form(Loader *loader, const JsonValue *json, unsigned forms);
