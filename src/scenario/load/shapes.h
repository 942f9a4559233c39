// The scenario format as tables. Checking, defaults, "did you mean" and the JSON Schema all read
// them, together with the actions' own tables of fields.
#pragma once

#include "brain/action.h"
#include "json/json.h"

enum { SCENARIO_FORMAT = 1 };

// What a value may be written as, besides the kinds of json.h.
enum {
    IS_EXPRESSION = IS_OBJECT << 1, // text that is compiled
    IS_POINT = IS_OBJECT << 2,      // a list of two or three coordinates

    IS_AMOUNT = IS_NUMBER | IS_EXPRESSION,
    IS_CONDITION = IS_BOOL | IS_EXPRESSION,
    IS_PLACE = IS_POINT | IS_TEXT,
    IS_LITERAL = IS_NULL | IS_BOOL | IS_NUMBER | IS_PLACE,
};

// How many such values a property holds.
typedef enum { HOLDS_ONE, HOLDS_LIST, HOLDS_ONE_OR_LIST, HOLDS_NAMED } Holds;

typedef struct {
    double low, high;
    bool whole;
    bool above; // `low` itself is left out
} Range;

typedef struct Shape Shape;

typedef struct {
    const char *name;
    const char *help;
    unsigned forms;
    Holds holds;
    bool required;
    double fallback;            // of a number, a bool or a choice's index
    const Range *range;         // NULL: any number
    const char *const *choices; // ends with NULL
    const Shape *shape;         // of an object, or of the items of a value that is a list
} Property;

typedef enum { ACTIONS_NONE, ACTIONS_INSTANT, ACTIONS_ALL } ActionSet;

// A kind of object. One with a tag has further properties, of the variant or action that it names.
struct Shape {
    const char *name;
    const char *help;
    const Property *properties; // ends with a zeroed one; may be NULL
    const char *tag;
    const Shape *variants; // ends with a zeroed one; may be NULL
    ActionSet actions;
};

extern const Shape shape_scenario, shape_library, shape_map, shape_type, shape_key, shape_weapon,
    shape_agent, shape_metric, shape_expectation, shape_environment, shape_observation;
// The variants of these two are in the order of CommandKind.
extern const Shape shape_command, shape_timeline_entry;
// A node's variants are in the order of NodeKind, from NODE_SEQUENCE; a decorator's in that of
// DecoratorKind.
extern const Shape shape_node, shape_decorator, shape_service, shape_instant_action, shape_act,
    shape_machine, shape_state, shape_transition;

// Every object may have one.
extern const Property property_description;

extern const Range range_positive, range_not_negative, range_share, range_coordinate, range_cell;

// These end with NULL, and are in the order of their enums: key types from TYPE_BOOL, and results
// from STATUS_SUCCESS.
extern const char *const body_names[], *const key_type_names[];
extern const char *const metric_names[], *const result_names[];

// How an action's field is written.
Property field_property(const Field *field);
// NULL if the shape, which may be NULL, has none of that name.
const Property *shape_property(const Shape *shape, const char *name);
// Whether the tag of such an object may name the action.
bool shape_allows(const Shape *shape, const ActionType *action);
bool forms_allow(unsigned forms, JsonKind kind);

// Visits all that an object may hold, but for its tag. `variant` and `action` may be NULL.
typedef void PropertyVisitor(const Property *property, void *data);
void each_property(const Shape *shape, const Shape *variant, const ActionType *action,
                   PropertyVisitor *visit, void *data);
