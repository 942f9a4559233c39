// The values of expressions and blackboards, and the variables that hold them.
//
// Types are checked at load, so a value carries no tag. Every type but the point is one double: a
// bool is 0 or 1, text is its TextId, an agent is its handle. NaN is unset, in x for a point.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/text.h"
#include "base/vector.h"

typedef enum { TYPE_NONE, TYPE_BOOL, TYPE_NUMBER, TYPE_TEXT, TYPE_POINT, TYPE_AGENT } ValueType;

// A set of types.
typedef unsigned TypeSet;
enum {
    TYPES_BOOL = 1 << TYPE_BOOL,
    TYPES_NUMBER = 1 << TYPE_NUMBER,
    TYPES_TEXT = 1 << TYPE_TEXT,
    TYPES_POINT = 1 << TYPE_POINT,
    TYPES_AGENT = 1 << TYPE_AGENT,
    TYPES_PLACE = TYPES_POINT | TYPES_AGENT,
    TYPES_ANY = TYPES_BOOL | TYPES_NUMBER | TYPES_TEXT | TYPES_PLACE,
};

typedef union {
    double scalar;
    Vec3 point;
} Value;

#define UNSET ((double)NAN)
#define UNSET_POINT ((Vec3){UNSET, UNSET, UNSET})

static inline const char *type_name(ValueType type)
{
    static const char *const names[] = {"nothing", "bool", "number", "text", "point", "agent"};
    return names[type];
}

// How many doubles a value takes.
static inline uint32_t type_cells(ValueType type)
{
    return type == TYPE_POINT ? 3 : 1;
}

static inline bool value_is_set(Value value)
{
    return !isnan(value.scalar);
}

// Here, unlike in an expression, unset equals unset.
static inline bool value_equal(ValueType type, Value a, Value b)
{
    if (!value_is_set(a))
        return !value_is_set(b);
    return type == TYPE_POINT ? vec3_equal(a.point, b.point) : a.scalar == b.scalar;
}

typedef enum {
    VARIABLE_KEY,
    VARIABLE_STAT,
    VARIABLE_VITAL, // hp and mp
} VariableKind;

// One key, stat or vital of one type of agent. An agent holds them all in one array of cells.
typedef struct {
    const char *name;
    TextId id; // of the name
    ValueType type;
    VariableKind kind;
    uint32_t cell;
} Variable;

static inline Value variable_read(const Variable *variable, const double *cells)
{
    const double *cell = cells + variable->cell;
    if (variable->type == TYPE_POINT)
        return (Value){.point = {cell[0], cell[1], cell[2]}};
    return (Value){.scalar = cell[0]};
}

static inline void variable_write(const Variable *variable, double *cells, Value value)
{
    double *cell = cells + variable->cell;
    cell[0] = value.scalar;
    if (variable->type == TYPE_POINT) {
        cell[1] = value.point.y;
        cell[2] = value.point.z;
    }
}

// A variable of an agent whose type is only known while running, as in `Target.hp`. There is one
// for each name and value type in the model.
typedef struct {
    const char *name;
    ValueType type;
    // From the first type of agent that has it to the last; NULL where one between lacks it.
    const Variable **by_type;
    uint32_t first_type, type_count;
} Member;

// NULL if the type with that index lacks it.
static inline const Variable *member_variable(const Member *member, uint32_t type)
{
    uint32_t place = type - member->first_type;
    return place < member->type_count ? member->by_type[place] : NULL;
}
