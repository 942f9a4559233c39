#include "export/graph.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "export/graph_caption.h"
#include "export/graph_notation.h"

enum { LABEL_WIDTH = 44 }; // bytes, after which a line breaks at its next space

typedef struct {
    Buffer *out;
    const Notation *notation;
    Captioner captioner;
    Buffer label; // of whatever is drawn next
    uint32_t ids; // used so far
} Drawing;

// Starts another line of the label.
static Buffer *next_line(Drawing *drawing)
{
    Buffer *label = &drawing->label;
    if (label->length > 0 && label->bytes[label->length - 1] != '\n')
        buffer_char(label, '\n');
    return label;
}

// The label, broken into short lines. It is good until the next one is begun.
static const char *take_label(Drawing *drawing)
{
    Buffer *label = &drawing->label;
    drawing->out->failed |= label->failed;
    size_t length = label->length;
    if (length == 0)
        return "";
    for (size_t at = 0, start = 0; at < length; at++) {
        if (label->bytes[at] == ' ' && at - start >= LABEL_WIDTH)
            label->bytes[at] = '\n';
        if (label->bytes[at] == '\n')
            start = at + 1;
    }
    if (label->bytes[length - 1] == '\n')
        label->bytes[length - 1] = '\0';
    label->length = 0;
    return label->bytes;
}

static void draw_figure(Drawing *drawing, uint32_t id, GraphFigure figure)
{
    drawing->notation->node(drawing->out, id, figure, take_label(drawing));
}

static void draw_edge(Drawing *drawing, uint32_t from, uint32_t to, EdgeKind kind,
                      const char *label)
{
    buffer_text(&drawing->label, label);
    drawing->notation->edge(drawing->out, from, to, kind, take_label(drawing));
}

static void open_group(Drawing *drawing)
{
    drawing->notation->group(drawing->out, drawing->ids++, take_label(drawing));
}

static uint32_t draw_machine(Drawing *drawing, const Machine *machine);

// These return the id that an edge to the thing leads to.
static uint32_t draw_node(Drawing *drawing, const Node *node)
{
    for (uint32_t i = 0; i < node->decorator_count; i++)
        caption_decorator(next_line(drawing), &drawing->captioner, &node->decorators[i]);
    buffer_text(next_line(drawing), node->name);
    if (!strchr(node->name, '#')) // a name that was made up holds the type already
        buffer_printf(&drawing->label, " (%s)", caption_kind(node));
    caption_node(next_line(drawing), &drawing->captioner, node);
    for (uint32_t i = 0; i < node->service_count; i++)
        caption_service(next_line(drawing), &drawing->captioner, &node->services[i]);
    uint32_t id = drawing->ids++;
    draw_figure(drawing, id, node->kind == NODE_ACTION ? FIGURE_ACTION : FIGURE_COMPOSITE);
    for (uint32_t i = 0; i < node->child_count; i++)
        draw_edge(drawing, id, draw_node(drawing, &node->children[i]), EDGE_CHILD, "");
    if (node->kind == NODE_MACHINE)
        draw_edge(drawing, id, draw_machine(drawing, node->machine), EDGE_RUNS, "");
    return id;
}

// State i has the id `first` + i. One that nests others is a group, of itself and them.
static void draw_states(Drawing *drawing, const Machine *machine, uint32_t parent, uint32_t first)
{
    for (uint32_t i = 0; i < machine->state_count; i++) {
        const State *state = &machine->states[i];
        if (state->parent != parent)
            continue;
        if (state->initial != NO_STATE)
            open_group(drawing);
        buffer_text(&drawing->label, state->name);
        for (uint32_t action = 0; action < state->enter_count + state->exit_count; action++)
            caption_state_action(next_line(drawing), &drawing->captioner, state, action);
        draw_figure(drawing, first + i, state->final ? FIGURE_FINAL_STATE : FIGURE_STATE);
        if (state->update)
            draw_edge(drawing, first + i, draw_node(drawing, state->update), EDGE_RUNS, "update");
        if (state->initial == NO_STATE)
            continue;
        draw_states(drawing, machine, i, first);
        draw_edge(drawing, first + i, first + state->initial, EDGE_RUNS,
                  state->history ? "initial, then history" : "initial");
        buffer_text(drawing->out, drawing->notation->group_closing);
    }
}

// Transitions are numbered, since the first that applies is the one taken.
static uint32_t draw_machine(Drawing *drawing, const Machine *machine)
{
    uint32_t start = drawing->ids;
    uint32_t any = start + 1;
    uint32_t first = start + 2;
    drawing->ids = first + machine->state_count;
    draw_figure(drawing, start, FIGURE_START);
    draw_states(drawing, machine, NO_STATE, first);
    draw_edge(drawing, start, first + machine->initial, EDGE_TRANSITION, "");
    bool any_drawn = false;
    for (uint32_t i = 0; i < machine->transition_count; i++) {
        const Transition *transition = &machine->transitions[i];
        if (transition->from_count == 0 && !any_drawn) {
            buffer_text(&drawing->label, "any state");
            draw_figure(drawing, any, FIGURE_ANY_STATE);
            any_drawn = true;
        }
        for (uint32_t from = 0; from == 0 || from < transition->from_count; from++) {
            buffer_printf(&drawing->label, "%u: ", i + 1);
            draw_edge(drawing, transition->from_count ? first + transition->from[from] : any,
                      first + transition->to, EDGE_TRANSITION, caption_transition(transition));
        }
    }
    return start;
}

static const char *brain_name(const AgentType *type)
{
    return type->tree ? type->tree->tree : type->machine->name;
}

static void draw_brain(Drawing *drawing, const AgentType *type)
{
    drawing->captioner.type = type;
    if (type->tree)
        draw_node(drawing, type->tree);
    else
        draw_machine(drawing, type->machine);
}

// A hash of a brain's name and diagram, or 0 if the type has no brain. The name alone would not do:
// a tree that is written in place is named for its type, and one in `trees` may be called the same.
static uint64_t likeness(const Drawing *drawing, const AgentType *type)
{
    if (!type->brain)
        return 0;
    Buffer text = {0};
    Drawing trial = {.out = &text, .notation = drawing->notation, .captioner = drawing->captioner};
    draw_brain(&trial, type);
    uint64_t hash = hash_bytes(buffer_string(&text), text.length, text_id(brain_name(type)));
    drawing->out->failed |= text.failed;
    buffer_free(&trial.label);
    buffer_free(&text);
    return hash | 1;
}

// Draws the first type's brain, and zeroes the likeness of each later type that shares it.
static void draw_shared(Drawing *drawing, const AgentType *types, uint64_t *likenesses,
                        uint32_t count)
{
    buffer_printf(&drawing->label, "%s %s (used by %s", types->tree ? "tree" : "machine",
                  brain_name(types), types->name);
    for (uint32_t later = 1; later < count; later++) {
        if (likenesses[later] == likenesses[0]) {
            buffer_printf(&drawing->label, ", %s", types[later].name);
            likenesses[later] = 0;
        }
    }
    buffer_char(&drawing->label, ')');
    open_group(drawing);
    draw_brain(drawing, types);
    buffer_text(drawing->out, drawing->notation->group_closing);
}

uint32_t graph_write(Buffer *out, GraphFormat format, const Model *model, const AgentType *only)
{
    Drawing drawing = {.out = out, .notation = &graph_notations[format], .captioner = {model}};
    const AgentType *types = only ? only : model->types;
    uint32_t count = only ? 1 : model->type_count;
    uint64_t *likenesses = calloc((size_t)count + 1, sizeof *likenesses);
    if (!likenesses) {
        out->failed = true;
        return 0;
    }
    for (uint32_t i = 0; i < count; i++)
        likenesses[i] = likeness(&drawing, &types[i]);
    uint32_t brains = 0;
    buffer_text(out, drawing.notation->opening);
    for (uint32_t i = 0; i < count; i++) {
        if (likenesses[i] != 0) {
            draw_shared(&drawing, types + i, likenesses + i, count - i);
            brains++;
        }
    }
    buffer_text(out, drawing.notation->closing);
    buffer_free(&drawing.label);
    free(likenesses);
    return brains;
}
