// Trees, machines and their actions, read for the loader's context.
#pragma once

#include "scenario/load/builder.h"

// A tree by its name, or a node in place, which is then called `name`. NULL after a fault.
const Node *read_tree(Loader *loader, const JsonValue *json, const char *name);
const Node *read_defined_tree(Loader *loader, Definition *definition);
// The same for a machine.
const Machine *read_machine(Loader *loader, const JsonValue *json, const char *name);
const Machine *read_defined_machine(Loader *loader, Definition *definition);
// The one node that an `act` command runs.
const Node *read_act(Loader *loader, const JsonValue *json);
// What an environment's action is to `do`. One written in place is the tree "choose/ACTION".
const Node *read_chosen_tree(Loader *loader, const JsonValue *json, const char *action);

// `object` has an action. `label` must last.
Action read_action(Loader *loader, const Object *object, const char *label);
// `owner` is the name of its node or type.
void read_service(Loader *loader, const JsonValue *json, const char *owner, Service *service);
// NULL after a fault.
const Action *read_on_hit(Loader *loader, const JsonValue *json, const char *label);
// A lasting "first/second".
const char *join_names(Loader *loader, const char *first, const char *second);

// Counts a node or a state and goes a level deeper, unless that passes a limit.
bool enter_part(Loader *loader, const JsonValue *json);
void leave_part(Loader *loader);
// Begins to read a named tree or machine. False if there is no need, in an outline.
bool enter_definition(Loader *loader, Definition *definition, Context *outer);
void leave_definition(Loader *loader, Definition *definition, const Context *outer);
// The definition that `json` names, unless that is being read already.
Definition *find_definition(Loader *loader, CatalogKind kind, const JsonValue *json);
