// The scenario format as tables. Checking, defaults, "did you mean" and the JSON Schema all read
// them, together with the actions' own tables of fields.
#pragma once

#include "brain/action.h"
#include "json/fields.h"

enum { SCENARIO_FORMAT = 1 };

extern const Shape shape_scenario, shape_library, shape_map, shape_type, shape_key, shape_weapon,
    shape_agent, shape_metric, shape_expectation, shape_environment, shape_observation,
    shape_control, shape_choice;
extern const Shape shape_terrain, shape_type_terrain, shape_link;
// The variants of these two are in the order of CommandKind.
extern const Shape shape_command, shape_timeline_entry;
// A node's variants are in the order of NodeKind, from NODE_SEQUENCE; a decorator's in that of
// DecoratorKind.
extern const Shape shape_node, shape_decorator, shape_service, shape_instant_action, shape_act,
    shape_machine, shape_state, shape_transition;

extern const Range range_positive, range_share, range_coordinate, range_cell;

// These end with NULL, and are in the order of their enums: key types from TYPE_BOOL, and results
// from STATUS_SUCCESS.
extern const char *const body_names[], *const key_type_names[];
extern const char *const metric_names[], *const result_names[];

// NULL if the shape, which may be NULL, has none of that name.
const Field *shape_field(const Shape *shape, const char *name);
// Whether the tag of such an object may name the action.
bool shape_allows(const Shape *shape, const ActionType *action);
// All that an object of the shape may hold. At most one of `variant` and `action` is not NULL.
FieldSet shape_field_set(const Shape *shape, const Shape *variant, const ActionType *action);
