// Behaviour trees. Each use of a named tree is read anew, so that it is resolved for its user.
#include <stdio.h>
#include <string.h>

#include "scenario/load/brains.h"
#include "scenario/load/names.h"
#include "scenario/load/values.h"
#include "scenario/load/warnings.h"
#include "world/actions/vocabulary.h"

// The tree whose nodes are being read.
typedef struct {
    const char *name;
    const char *root_name; // if the author gives none; NULL to number it as any other
    uint32_t count;        // of its nodes so far
} Tree;

const char *join_names(Loader *loader, const char *first, const char *second)
{
    char joined[2 * AGENT_NAME_SIZE];
    snprintf(joined, sizeof joined, "%s/%s", first ? first : "", second);
    return loader_keep(loader, joined);
}

static void read_decorator(Loader *loader, const JsonValue *json, Decorator *decorator)
{
    Object object;
    if (!object_open(loader, json, &shape_decorator, &object))
        return;
    decorator->kind = (DecoratorKind)(object.variant - shape_decorator.variants);
    switch (decorator->kind) {
    case DECORATOR_CONDITION:
        decorator->expr = object_expression(loader, &object, "if", TYPES_BOOL);
        decorator->aborts = object_choice(loader, &object, "aborts");
        decorator->notify = object_choice(loader, &object, "notify");
        break;
    case DECORATOR_COOLDOWN:
    case DECORATOR_TIME_LIMIT:
        decorator->expr = object_expression(loader, &object, "seconds", TYPES_NUMBER);
        break;
    case DECORATOR_REPEAT:
    case DECORATOR_RETRY:
        decorator->expr = object_expression(loader, &object, "times", TYPES_NUMBER);
        break;
    case DECORATOR_FORCE:
        decorator->result = STATUS_SUCCESS + object_choice(loader, &object, "result");
        break;
    case DECORATOR_CLAIM:
        object.action = &action_claim;
        decorator->claim = read_action(loader, &object, action_claim.name);
        break;
    case DECORATOR_INVERT:
        break;
    }
}

void read_service(Loader *loader, const JsonValue *json, const char *owner, Service *service)
{
    Object object;
    if (!object_open(loader, json, &shape_service, &object))
        return;
    const char *name = object_name(loader, &object, "name");
    const char *label = join_names(loader, owner, name ? name : object.action->name);
    service->action = read_action(loader, &object, label);
    service->interval = object_expression(loader, &object, "interval", TYPES_NUMBER);
    service->deviation = object_expression(loader, &object, "deviation", TYPES_NUMBER);
    service->on_enter = object_bool(loader, &object, "on_enter");
    if (!field_find(object.action->fields, "if"))
        service->condition = object_expression(loader, &object, "if", TYPES_BOOL);
    warn_about_service(loader, json, service);
}

static void read_attachments(Loader *loader, const Object *object, Node *node)
{
    JsonList list = json_as_list(object_get(object, "decorators"));
    Decorator *decorators = LOADER_NEW(loader, Decorator, list.count);
    node->decorators = decorators;
    for (; decorators && node->decorator_count < list.count; node->decorator_count++)
        read_decorator(loader, json_list_item(list, node->decorator_count), decorators++);

    list = json_as_list(object_get(object, "services"));
    Service *services = LOADER_NEW(loader, Service, list.count);
    node->services = services;
    for (; services && node->service_count < list.count; node->service_count++)
        read_service(loader, json_list_item(list, node->service_count), node->name, services++);
}

static void name_node(Loader *loader, const Object *object, Tree *tree, Node *node)
{
    char numbered[AGENT_NAME_SIZE];
    const char *name = object_name(loader, object, "name");
    if (!name && tree->count == 0)
        name = tree->root_name;
    if (!name) {
        snprintf(numbered, sizeof numbered, "%s#%u", json_get_text(object->json, "type"),
                 tree->count);
        name = numbered;
    }
    tree->count++;
    node->name = loader_keep(loader, name);
    node->tree = tree->name;
    char both[2 * AGENT_NAME_SIZE];
    snprintf(both, sizeof both, "%s/%s", tree->name, name);
    node->id = text_id(both);
}

// The field that a selector's children are ranked by.
static const char *const rank_names[] = {NULL, "weight", "score"};

static Choose read_choose(Loader *loader, const Object *object)
{
    if (object_get(object, "choose"))
        return object_choice(loader, object, "choose");
    JSON_EACH (child, object_get(object, "children")) {
        for (Choose choose = CHOOSE_WEIGHT; choose <= CHOOSE_SCORE; choose++) {
            if (json_get(child, rank_names[choose]))
                return choose;
        }
    }
    return CHOOSE_PRIORITY;
}

static const Expr *read_rank(Loader *loader, const Object *object, Choose parent)
{
    for (Choose choose = CHOOSE_WEIGHT; choose <= CHOOSE_SCORE; choose++) {
        const JsonValue *json = json_get(object->json, rank_names[choose]);
        if (json && choose != parent && shape_field(object->shape, json->string)) {
            loader_fault_at(loader, json, json_key_at(json),
                            "'%s' needs a parent that is a selector and chooses by %s",
                            json->string, json->string);
        }
    }
    if (parent == CHOOSE_PRIORITY)
        return NULL;
    return object_expression(loader, object, rank_names[parent], TYPES_NUMBER);
}

static void read_node(Loader *loader, const Object *object, Tree *tree, Choose parent, Node *node);

static void read_children(Loader *loader, const Object *object, Tree *tree, Node *node)
{
    const JsonValue *list = object_get(object, "children");
    if (!list)
        return;
    if (json_count(list) == 0)
        loader_fault(loader, list, "a %s needs at least one child", object->variant->name);
    if (json_count(list) > MAX_NODES)
        loader_too_many(loader, list, "nodes in one brain", MAX_NODES);
    Node *children = loader->stopped ? NULL : LOADER_NEW(loader, Node, json_count(list));
    if (!children)
        return;
    node->children = children;
    node->child_count = json_count(list);
    uint32_t faults = loader->faults;
    for (uint32_t i = 0; i < json_count(list); i++) {
        Object child;
        if (object_open(loader, json_item(list, i), &shape_node, &child))
            read_node(loader, &child, tree, node->choose, &children[i]);
    }
    if (loader->faults == faults && !loader->context.outline)
        warn_about_children(loader, list, node);
}

// A subtree's names come before those of the subtrees round it, which go on meaning what they did.
static bool add_aliases(Loader *loader, const JsonValue *keys)
{
    Context *context = &loader->context;
    if (json_count(keys) + context->alias_count > MAX_VARIABLES)
        return loader_too_many(loader, keys, "remapped keys", MAX_VARIABLES);
    Alias *aliases = SCRATCH_NEW(loader, Alias, (size_t)json_count(keys) + context->alias_count);
    uint32_t count = 0;
    JSON_EACH (key, aliases ? keys : NULL) {
        if (read_key_name(loader, key) && check_form(loader, key, IS_TEXT)) {
            aliases[count] =
                (Alias){key->string, read_variable(loader, key, key->valuestring, KINDS_ANY)};
            count += aliases[count].variable != NULL;
        }
    }
    if (count < json_count(keys))
        return false;
    for (uint32_t i = 0; i < context->alias_count; i++)
        aliases[count++] = context->aliases[i];
    context->aliases = aliases;
    context->alias_count = count;
    return true;
}

static void read_subtree(Loader *loader, const Object *object, Node *node)
{
    const JsonValue *name = object_get(object, "tree"), *keys = object_get(object, "keys");
    Context outer = loader->context;
    if (keys && !add_aliases(loader, keys))
        loader->context.outline = true;
    node->children = name ? read_tree(loader, name, NULL) : NULL;
    node->child_count = node->children != NULL;
    loader->context = outer;
}

static void read_node(Loader *loader, const Object *object, Tree *tree, Choose parent, Node *node)
{
    if (!enter_part(loader, object->json))
        return;
    name_node(loader, object, tree, node);
    const Ancestry *above = loader->context.ancestry;
    loader->context.ancestry = &(Ancestry){node, above};
    node->rank = read_rank(loader, object, parent);
    read_attachments(loader, object, node);
    node->kind =
        object->action ? NODE_ACTION : NODE_SEQUENCE + (object->variant - shape_node.variants);
    if (node->kind == NODE_SELECTOR)
        node->choose = read_choose(loader, object);
    if (node->kind == NODE_PARALLEL)
        node->finish = object_choice(loader, object, "finish");

    if (node->kind == NODE_ACTION)
        node->action = read_action(loader, object, node->name);
    else if (node->kind == NODE_SUBTREE)
        read_subtree(loader, object, node);
    else if (node->kind != NODE_MACHINE)
        read_children(loader, object, tree, node);
    else if (object_get(object, "machine"))
        node->machine = read_machine(loader, object_get(object, "machine"), node->name);
    loader->context.ancestry = above;
    leave_part(loader);
}

static const Node *read_root(Loader *loader, const JsonValue *json, const Shape *shape, Tree tree)
{
    Object object;
    tree.name = loader_keep(loader, tree.name);
    Node *root = LOADER_NEW(loader, Node, 1);
    if (!tree.name || !root || !object_open(loader, json, shape, &object))
        return NULL;
    read_node(loader, &object, &tree, CHOOSE_PRIORITY, root);
    return root;
}

const Node *read_defined_tree(Loader *loader, Definition *definition)
{
    Context outer;
    if (!enter_definition(loader, definition, &outer))
        return NULL;
    const Node *root =
        read_root(loader, definition->json, &shape_node, (Tree){definition->json->string});
    leave_definition(loader, definition, &outer);
    return root;
}

const Node *read_tree(Loader *loader, const JsonValue *json, const char *name)
{
    if (json_kind(json) != JSON_TEXT)
        return read_root(loader, json, &shape_node, (Tree){name});
    Definition *definition = find_definition(loader, CATALOG_TREES, json);
    return definition ? read_defined_tree(loader, definition) : NULL;
}

const Node *read_act(Loader *loader, const JsonValue *json)
{
    loader->node_count = 0;
    return read_root(loader, json, &shape_act, (Tree){"act"});
}

const Node *read_chosen_tree(Loader *loader, const JsonValue *json, const char *action)
{
    loader->node_count = 0;
    if (json_kind(json) == JSON_TEXT)
        return read_tree(loader, json, NULL);
    return read_root(loader, json, &shape_node,
                     (Tree){join_names(loader, "choose", action), action});
}
