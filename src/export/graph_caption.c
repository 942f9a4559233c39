#include "export/graph_caption.h"

#include <string.h>

#include "scenario/load/shapes.h"

static const char *choice_name(const Shape *shape, const char *field, unsigned choice)
{
    return shape_field(shape, field)->choices[choice];
}

static const Shape *node_shape(const Node *node)
{
    return &shape_node.variants[node->kind - NODE_SEQUENCE];
}

const char *caption_kind(const Node *node)
{
    return node->kind == NODE_ACTION ? node->action.type->name : node_shape(node)->name;
}

// NULL if it is absent, or is no single text.
static const char *argument_text(const Captioner *captioner, const Field *field,
                                 const Argument *argument)
{
    const Model *model = captioner->model;
    switch (field->kind) {
    case FIELD_KEY:
    case FIELD_VARIABLE:
        return argument->variable ? argument->variable->name : NULL;
    case FIELD_MEMBER:
        return argument->member ? argument->member->name : NULL;
    case FIELD_TERRAIN:
    case FIELD_LABEL:
        return argument->text ? texts_find(&model->texts, argument->text) : NULL;
    case FIELD_CHOICE:
        return field->choices[argument->index];
    case FIELD_WEAPON:
        return argument->index < captioner->type->weapon_count
                   ? captioner->type->weapons[argument->index]->name
                   : NULL;
    case FIELD_AGENT_TYPE:
        return model->types[argument->index].name;
    case FIELD_VALUE:
    case FIELD_TEST:
    case FIELD_ASSIGNED:
        return argument->expr ? argument->expr->source : NULL;
    case FIELD_POINTS:
        return argument->variable ? argument->variable->name : NULL;
    case FIELD_PLAIN:
    case FIELD_CHANGES:
    case FIELD_STATS:
    case FIELD_KEYS:
    case FIELD_ON_HIT:
        break;
    }
    return NULL;
}

// Starts the next of the items that begin at `start`.
static void add_item(Buffer *out, size_t start, const char *name)
{
    buffer_printf(out, "%s%s: ", out->length > start ? ", " : "", name);
}

static void add_changes(Buffer *out, const Argument *argument)
{
    for (const Change *change = argument->changes; change < argument->changes + argument->count;
         change++) {
        const char *name = change->member     ? change->member->name
                           : change->variable ? change->variable->name
                                              : "locked_on";
        buffer_printf(out, "%s%s: %s", change == argument->changes ? "{" : ", ", name,
                      change->value->source);
    }
    buffer_char(out, '}');
}

static void add_arguments(Buffer *out, const Captioner *captioner, const Action *action)
{
    size_t start = out->length;
    for (uint32_t i = 0; i < action->type->field_count; i++) {
        const Field *field = &action->type->fields[i];
        const Argument *argument = &action->arguments[i];
        const char *text = argument_text(captioner, field, argument);
        if (field->kind == FIELD_POINTS && argument->count > 0) {
            add_item(out, start, field->name);
            buffer_printf(out, "%u point%s", argument->count, argument->count == 1 ? "" : "s");
        } else if (argument->changes && argument->count > 0) {
            add_item(out, start, field->name);
            add_changes(out, argument);
        } else if (argument->action) {
            add_item(out, start, field->name);
            buffer_char(out, '{');
            add_arguments(out, captioner, argument->action);
            buffer_char(out, '}');
        } else if (text && !(field->fallback_text && strcmp(text, field->fallback_text) == 0)) {
            add_item(out, start, field->name);
            buffer_text(out, text);
        }
    }
}

static void add_action(Buffer *out, const Captioner *captioner, const Action *action)
{
    buffer_text(out, action->type->name);
    if (action->type->field_count == 0)
        return;
    buffer_text(out, " (");
    add_arguments(out, captioner, action);
    buffer_char(out, ')');
}

void caption_node(Buffer *out, const Captioner *captioner, const Node *node)
{
    size_t start = out->length;
    if (node->kind == NODE_ACTION)
        add_arguments(out, captioner, &node->action);
    else if (node->kind == NODE_PARALLEL && node->finish != FINISH_MAIN)
        buffer_printf(out, "finish: %s", choice_name(node_shape(node), "finish", node->finish));
    else if (node->kind == NODE_SELECTOR && node->choose != CHOOSE_PRIORITY)
        buffer_printf(out, "choose: %s", choice_name(node_shape(node), "choose", node->choose));
    else if (node->kind == NODE_SUBTREE)
        buffer_printf(out, "tree: %s", node->children[0].tree);
    else if (node->kind == NODE_MACHINE)
        buffer_printf(out, "machine: %s", node->machine->name);
    if (node->rank) {
        add_item(out, start, "ranked by");
        buffer_text(out, node->rank->source);
    }
}

void caption_decorator(Buffer *out, const Captioner *captioner, const Decorator *decorator)
{
    if (decorator->kind == DECORATOR_CLAIM) {
        add_action(out, captioner, &decorator->claim);
        return;
    }
    const Shape *shape = &shape_decorator.variants[decorator->kind];
    buffer_text(out, decorator->kind == DECORATOR_CONDITION ? "if" : shape->name);
    if (decorator->expr)
        buffer_printf(out, " %s", decorator->expr->source);
    if (decorator->expr && shape_field(shape, "seconds"))
        buffer_text(out, " s");
    if (decorator->kind == DECORATOR_FORCE)
        buffer_printf(out, " %s", choice_name(shape, "result", decorator->result - STATUS_SUCCESS));
    if (decorator->kind != DECORATOR_CONDITION || decorator->aborts == ABORTS_NONE)
        return;
    buffer_printf(out, " (aborts %s", choice_name(shape, "aborts", decorator->aborts));
    if (decorator->notify != NOTIFY_RESULT_CHANGE)
        buffer_printf(out, ", %s", choice_name(shape, "notify", decorator->notify));
    buffer_char(out, ')');
}

void caption_service(Buffer *out, const Captioner *captioner, const Service *service)
{
    if (service->interval)
        buffer_printf(out, "every %s s: ", service->interval->source);
    else
        buffer_text(out, "every tick: ");
    add_action(out, captioner, &service->action);
    if (service->condition)
        buffer_printf(out, " if %s", service->condition->source);
}

void caption_state_action(Buffer *out, const Captioner *captioner, const State *state,
                          uint32_t index)
{
    bool entering = index < state->enter_count;
    buffer_text(out, entering ? "enter: " : "exit: ");
    add_action(out, captioner,
               entering ? &state->enter[index] : &state->exit[index - state->enter_count]);
}

const char *caption_transition(const Transition *transition)
{
    return transition->when ? transition->when->source : "true";
}
