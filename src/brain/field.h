// The one description of a member of an object that users write: a part of a scenario, an action,
// a command, or the params of a request. A table of fields ends with a zeroed one. From such tables
// json/fields.h checks objects and writes their JSON Schema, and the loader reads their values.
#pragma once

#include "expr/expr.h"

// The forms in which a value may be written. The first six are JSON's own kinds.
enum {
    IS_NULL = 1 << 0,
    IS_BOOL = 1 << 1,
    IS_NUMBER = 1 << 2,
    IS_TEXT = 1 << 3,
    IS_LIST = 1 << 4,
    IS_OBJECT = 1 << 5,
    IS_EXPRESSION = 1 << 6, // text that is compiled
    IS_POINT = 1 << 7,      // a list of two or three coordinates
    IS_WHOLE = 1 << 8,      // a whole number, 0 or more

    IS_ANY = IS_EXPRESSION - 1,
    IS_AMOUNT = IS_NUMBER | IS_EXPRESSION,
    IS_CONDITION = IS_BOOL | IS_EXPRESSION,
    IS_PLACE = IS_POINT | IS_TEXT,
    IS_LITERAL = IS_NULL | IS_BOOL | IS_NUMBER | IS_PLACE,
};

typedef struct {
    double low, high;
    bool whole;
    bool above; // `low` itself is left out
} Range;

#define AT_MOST(most) (&(const Range){-INFINITY, most})
#define NOT_NEGATIVE (&(const Range){0, INFINITY})

// For an action's field: what the loader makes of it, and which part of its Argument that fills.
typedef enum {
    FIELD_PLAIN,      // it is no action's, and its owner reads it by name
    FIELD_VALUE,      // `expr`: a literal or an expression of one of `types`
    FIELD_TEST,       // `expr`: an expression even in a command, whose other values are literals
    FIELD_ASSIGNED,   // `expr`: a value of the type of the action's first field, a key
    FIELD_KEY,        // `variable`: names a key of the agent, of one of `types`
    FIELD_VARIABLE,   // `variable`: names a key, a stat, hp or mp
    FIELD_MEMBER,     // `member`: names a key that other agents have
    FIELD_POINTS,     // `count` `points`; or a route's name, as `text` and `count` or in `variable`
    FIELD_LABEL,      // `text`: plain text, such as a team
    FIELD_CHOICE,     // `index`: one of `choices`
    FIELD_WEAPON,     // `index`: into the agent type's weapons
    FIELD_AGENT_TYPE, // `index`: into the model's types; `text`: its name
    FIELD_CHANGES,    // `changes`, `count`: values, of `types`, by the names of others' variables
    FIELD_STATS,      // the same by the stats of the type that the action's first field names
    FIELD_KEYS,       // the same by its keys
    FIELD_ON_HIT,     // `action`: an `on_hit`
    FIELD_TERRAIN,    // `index`: a kind of terrain, and `text` its name
} FieldKind;

// What an action's field means to warnings and to the viewer, which know no action by name.
typedef enum {
    ROLE_NONE,
    ROLE_TEAM_SOUGHT,  // somebody should be on it
    ROLE_SENT,         // others take this value, even when it is unset
    ROLE_TEAM_JOINED,  // somebody will be
    ROLE_SIGHT_RANGE,  // drawn as a ring round the agent
    ROLE_STRIKE_RANGE, // likewise
    ROLE_ARC,          // the angle of such a ring
    ROLE_SIGHTED,      // the key that holds whoever is seen in it
} FieldRole;

typedef struct Shape Shape;

typedef struct {
    const char *name;
    const char *help;
    unsigned forms;
    // The forms of a list's items or, if it cannot be a list, of the members of an object whose
    // keys are the author's own. With 0 nothing is said of them.
    unsigned items;
    bool required;
    // These three hold for the value, and for each of its `items`. Any may be NULL.
    const Range *range;
    const char *const *choices; // ends with NULL
    const Shape *shape;         // of an object, or of the items of a value that is a list
    const Shape *listed;        // of those items instead, where the value may also be an object
    // What stands in when it is absent.
    double fallback;           // a number, a bool or a choice's index
    const char *fallback_text; // for an action: an expression, a label or a choice

    // Only an action's fields have the rest; see the TAKES_ macros of action.h.
    FieldKind kind;
    FieldRole role;
    TypeSet types;
    ValueType candidate;   // the type of `candidate` in this field's expression, if it has one
    uint32_t least_points; // for FIELD_POINTS
    bool needs_agent;      // it means nothing unless the action's first field is an agent
} Field;

typedef enum { ACTIONS_NONE, ACTIONS_INSTANT, ACTIONS_ALL } ActionSet;

// A kind of object. One with a tag has further fields, of the variant or action that it names.
struct Shape {
    const char *name;
    const char *help;
    const Field *fields; // may be NULL
    const char *tag;
    const Shape *variants; // ends with a zeroed one; may be NULL
    ActionSet actions;
};
