// Single values of a document: names, numbers, literals and expressions. Each reader takes a value
// of any kind, and reports what is wrong with it.
#pragma once

#include "scenario/load/loader.h"
#include "scenario/load/shapes.h"

// An author's name for something, as a value or as a member's key. The text is the document's.
const char *read_name(Loader *loader, const JsonValue *json);
const char *read_key_name(Loader *loader, const JsonValue *member);
// Refuses, in a name that agents are called by, the mark of names that the world makes up.
bool check_no_mark(Loader *loader, const JsonValue *json, const char *name);
// The path, in scratch memory, of a file that is named relative to the one at `beside`.
const char *read_path(Loader *loader, const JsonValue *json, const char *beside);
// `by_param` lets it be the name of a text param that holds the choice.
bool read_choice(Loader *loader, const JsonValue *json, const char *const *choices, bool by_param,
                 uint32_t *index);

// Rounds a number that arithmetic left just beside a whole one, if the range asks for that.
bool check_range(Loader *loader, const JsonValue *json, const Range *range, double *number);
// The same for an expression, if its value is known already.
bool check_if_constant(Loader *loader, const JsonValue *json, const Expr *expr, const Range *range);
// In these, a number may be an expression over params. `range` may be NULL.
bool read_number(Loader *loader, const JsonValue *json, const Range *range, double *number);
bool read_pair(Loader *loader, const JsonValue *json, const Range *range, Cell *pair);
void read_seed(Loader *loader, const JsonValue *json, uint64_t *seed);
// A list of coordinates, or a place of the map.
bool read_point(Loader *loader, const JsonValue *json, Vec3 *point);
// Null is unset, and an agent is the TextId of its name.
bool read_literal(Loader *loader, const JsonValue *json, ValueType type, Value *value);
// Reports a list that is not two or three long.
bool check_coordinates(Loader *loader, const JsonValue *json);

// These compile for the loader's context. A number, a bool or a list stands for itself; text is an
// expression. In an outline they return NULL.
const Expr *read_expression(Loader *loader, const JsonValue *json, TypeSet wanted,
                            ValueType candidate);
// In a command, text is a literal or names an agent or a place; elsewhere this is read_expression.
const Expr *read_operand(Loader *loader, const JsonValue *json, TypeSet wanted);
// The value of an expression over params.
bool read_constant(Loader *loader, const JsonValue *json, ValueType type, Value *value);
// An expression of a table's, in which no name of the author's shadows a built-in one.
const Expr *compile_builtin(Loader *loader, const JsonValue *json, const char *source,
                            TypeSet wanted);
// The characters in the first bytes of a text, for the column of a fault.
uint32_t count_characters(const char *text, uint32_t bytes);
