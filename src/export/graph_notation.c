#include "export/graph_notation.h"

#include <string.h>

// Graphviz reads escapes after a backslash and, even in plain labels, HTML's entities.
static void dot_label(Buffer *out, const char *label)
{
    buffer_text(out, "label=\"");
    for (; *label; label++) {
        if (*label == '"' || *label == '\\')
            buffer_printf(out, "\\%c", *label);
        else if (*label == '\n')
            buffer_text(out, "\\n");
        else if (*label == '&')
            buffer_text(out, "&amp;");
        else
            buffer_char(out, (char)((unsigned char)*label < ' ' ? ' ' : *label));
    }
    buffer_char(out, '"');
}

static void dot_group(Buffer *out, uint32_t id, const char *label)
{
    buffer_printf(out, "  subgraph cluster_%u {\n    ", id);
    dot_label(out, label);
    buffer_text(out, ";\n");
}

static void dot_node(Buffer *out, uint32_t id, GraphFigure figure, const char *label)
{
    static const char *const looks[] = {
        [FIGURE_COMPOSITE] = ", ordering=out", // children stay in order of priority
        [FIGURE_ACTION] = ", fillcolor=\"#e7f6ec\"",
        [FIGURE_STATE] = ", fillcolor=\"#e3eefc\"",
        [FIGURE_FINAL_STATE] = ", fillcolor=\"#e3eefc\", peripheries=2",
        [FIGURE_ANY_STATE] = ", style=\"rounded,dashed\"",
        [FIGURE_START] = ", shape=point, width=0.15, fillcolor=black",
    };
    buffer_printf(out, "    n%u [", id);
    dot_label(out, label);
    buffer_printf(out, "%s];\n", looks[figure]);
}

static void dot_edge(Buffer *out, uint32_t from, uint32_t to, EdgeKind kind, const char *label)
{
    static const char *const looks[] = {
        [EDGE_CHILD] = "arrowhead=none",
        [EDGE_TRANSITION] = "color=\"#2f6fc0\"",
        [EDGE_RUNS] = "arrowhead=none, style=dotted",
    };
    buffer_printf(out, "    n%u -> n%u [%s", from, to, looks[kind]);
    if (*label) {
        buffer_text(out, ", ");
        dot_label(out, label);
    }
    buffer_text(out, "];\n");
}

static bool is_letter(char byte)
{
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || (byte & 0x80);
}

static bool is_word(char byte)
{
    return is_letter(byte) || (byte >= '0' && byte <= '9');
}

// Mermaid reads a label as Markdown and as HTML, so only what is inert in both stands for itself.
// It also takes any line that has "direction LR" in it, even within quotes, for that statement.
static bool mermaid_plain(const char *label, const char *at)
{
    if (strncmp(at, "direction", strlen("direction")) == 0)
        return false;
    if (at == label || at[-1] == '\n')
        return is_letter(*at);
    if (*at == '_')
        return is_word(at[-1]) && is_word(at[1]);
    if (*at == ':')
        return at[1] == ' ';
    return is_word(*at) || strchr(" .,()=+-/'", *at);
}

static void mermaid_label(Buffer *out, const char *label)
{
    buffer_text(out, *label ? "\"" : "\" ");
    for (const char *at = label; *at; at++) {
        if (*at == '\n')
            buffer_text(out, "<br>");
        else if (mermaid_plain(label, at))
            buffer_char(out, *at);
        else
            buffer_printf(out, "#%d;", *at < ' ' ? ' ' : *at);
    }
    buffer_char(out, '"');
}

static void mermaid_group(Buffer *out, uint32_t id, const char *label)
{
    buffer_printf(out, "  subgraph n%u [", id);
    mermaid_label(out, label);
    buffer_text(out, "]\n    direction TB\n");
}

static void mermaid_node(Buffer *out, uint32_t id, GraphFigure figure, const char *label)
{
    static const char *const brackets[][2] = {
        [FIGURE_COMPOSITE] = {"[", "]"},   [FIGURE_ACTION] = {"(", ")"},
        [FIGURE_STATE] = {"([", "])"},     [FIGURE_FINAL_STATE] = {"[[", "]]"},
        [FIGURE_ANY_STATE] = {"{{", "}}"}, [FIGURE_START] = {"((", "))"},
    };
    buffer_printf(out, "    n%u%s", id, brackets[figure][0]);
    mermaid_label(out, label);
    buffer_printf(out, "%s\n", brackets[figure][1]);
}

static void mermaid_edge(Buffer *out, uint32_t from, uint32_t to, EdgeKind kind, const char *label)
{
    static const char *const lines[] = {
        [EDGE_CHILD] = "---", [EDGE_TRANSITION] = "-->", [EDGE_RUNS] = "-.-"};
    buffer_printf(out, "    n%u %s", from, lines[kind]);
    if (*label) {
        buffer_char(out, '|');
        mermaid_label(out, label);
        buffer_char(out, '|');
    }
    buffer_printf(out, " n%u\n", to);
}

const Notation graph_notations[] = {
    [GRAPH_DOT] = {"digraph {\n"
                   "  graph [fontname=Helvetica, style=rounded, color=gray70];\n"
                   "  node [fontname=Helvetica, fontsize=11, shape=box, style=\"rounded,filled\","
                   " fillcolor=gray96, color=gray50];\n"
                   "  edge [fontname=Helvetica, fontsize=10, color=gray50];\n",
                   "}\n", "  }\n", dot_group, dot_node, dot_edge},
    [GRAPH_MERMAID] = {"flowchart TB\n", "", "  end\n", mermaid_group, mermaid_node, mermaid_edge},
};
