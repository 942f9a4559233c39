#include "export/page_types.h"

#include "export/graph_caption.h"
#include "json/write.h"

typedef struct {
    Buffer *out;
    Captioner captioner;
    Buffer caption;
} Outline;

// Writes the caption that was just made, as text.
static void put_caption(Outline *outline)
{
    json_text(outline->out, buffer_string(&outline->caption));
    outline->out->failed |= outline->caption.failed;
    buffer_clear(&outline->caption);
}

static void open_list(Buffer *out, const char *key)
{
    json_key(out, key);
    json_open(out, '[');
}

static void write_machine(Outline *outline, const Machine *machine);

static void write_node(Outline *outline, const char *key, const Node *node)
{
    Buffer *out = outline->out;
    if (key)
        json_key(out, key);
    json_open(out, '{');
    json_text_field(out, "name", node->name);
    json_text_field(out, "tree", node->tree);
    json_text_field(out, "type", caption_kind(node));
    json_key(out, "detail");
    caption_node(&outline->caption, &outline->captioner, node);
    put_caption(outline);
    open_list(out, "decorators");
    for (uint32_t i = 0; i < node->decorator_count; i++) {
        caption_decorator(&outline->caption, &outline->captioner, &node->decorators[i]);
        put_caption(outline);
    }
    json_close(out, ']');
    open_list(out, "services");
    for (uint32_t i = 0; i < node->service_count; i++) {
        caption_service(&outline->caption, &outline->captioner, &node->services[i]);
        put_caption(outline);
    }
    json_close(out, ']');
    open_list(out, "children");
    for (uint32_t i = 0; i < node->child_count; i++)
        write_node(outline, NULL, &node->children[i]);
    json_close(out, ']');
    if (node->kind == NODE_MACHINE)
        write_machine(outline, node->machine);
    json_close(out, '}');
}

static void write_state(Outline *outline, const Machine *machine, uint32_t index)
{
    Buffer *out = outline->out;
    const State *state = &machine->states[index];
    bool top = state->parent == NO_STATE;
    json_open(out, '{');
    json_text_field(out, "name", state->name);
    json_number_field(out, "parent", top ? NAN : (double)state->parent);
    json_bool_field(out, "initial",
                    index == (top ? machine->initial : machine->states[state->parent].initial));
    json_bool_field(out, "final", state->final);
    open_list(out, "actions");
    for (uint32_t i = 0; i < state->enter_count + state->exit_count; i++) {
        caption_state_action(&outline->caption, &outline->captioner, state, i);
        put_caption(outline);
    }
    json_close(out, ']');
    if (state->update)
        write_node(outline, "update", state->update);
    json_close(out, '}');
}

static void write_transition(Buffer *out, const Transition *transition)
{
    json_open(out, '{');
    open_list(out, "from");
    for (uint32_t i = 0; i < transition->from_count; i++)
        json_number(out, transition->from[i]);
    json_close(out, ']');
    json_number_field(out, "to", transition->to);
    json_text_field(out, "when", caption_transition(transition));
    json_close(out, '}');
}

static void write_machine(Outline *outline, const Machine *machine)
{
    Buffer *out = outline->out;
    json_key(out, "machine");
    json_open(out, '{');
    json_text_field(out, "name", machine->name);
    open_list(out, "states");
    for (uint32_t i = 0; i < machine->state_count; i++)
        write_state(outline, machine, i);
    json_close(out, ']');
    open_list(out, "transitions");
    for (uint32_t i = 0; i < machine->transition_count; i++)
        write_transition(out, &machine->transitions[i]);
    json_close(out, ']');
    json_close(out, '}');
}

static void write_variables(Buffer *out, const char *key, const AgentType *type, VariableKind kind)
{
    open_list(out, key);
    for (uint32_t i = 0; i < type->variable_count; i++) {
        const Variable *variable = &type->variables[i];
        if (variable->kind != kind)
            continue;
        json_open(out, '{');
        json_text_field(out, "name", variable->name);
        if (kind == VARIABLE_KEY)
            json_text_field(out, "type", type_name(variable->type));
        else
            json_number_field(out, "value", type->cells[variable->cell]);
        json_close(out, '}');
    }
    json_close(out, ']');
}

void page_types(Buffer *out, const Model *model)
{
    Outline outline = {.out = out, .captioner = {model}};
    open_list(out, "types");
    for (uint32_t i = 0; model && i < model->type_count; i++) {
        const AgentType *type = outline.captioner.type = &model->types[i];
        json_open(out, '{');
        json_text_field(out, "name", type->name);
        write_variables(out, "keys", type, VARIABLE_KEY);
        write_variables(out, "stats", type, VARIABLE_STAT);
        page_type_rings(out, type);
        if (type->served)
            write_node(&outline, "served", type->served);
        if (type->tree)
            write_node(&outline, "tree", type->tree);
        if (type->machine)
            write_machine(&outline, type->machine);
        json_close(out, '}');
    }
    json_close(out, ']');
    buffer_free(&outline.caption);
}
