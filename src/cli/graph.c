// `graph`: a scenario's brains as the source of a diagram.
#include "export/graph.h"

#include <string.h>

#include "base/suggest.h"
#include "cli/output_file.h"
#include "json/write.h"

static bool choose_format(const char *name, GraphFormat *format, Error *error)
{
    bool dot = !name || strcmp(name, "dot") == 0 || strcmp(name, "graphviz") == 0;
    *format = dot ? GRAPH_DOT : GRAPH_MERMAID;
    return dot || strcmp(name, "mermaid") == 0 ||
           error_set(error, ERROR_INPUT, "--to must be dot or mermaid, not '%s'", name);
}

static bool draw(const Arguments *arguments, const Scenario *scenario, GraphFormat format,
                 Buffer *out, Error *error)
{
    const char *path = arguments->operands[0];
    const char *name = option_text(arguments, "--type");
    const AgentType *type = name ? scenario_find_type(scenario, name) : NULL;
    if (name && !type) {
        Suggestion suggestion = {.wanted = name};
        for (uint32_t i = 0; i < scenario->model.type_count; i++)
            suggestion_offer(&suggestion, scenario->model.types[i].name);
        return error_set(error, ERROR_INPUT, "%s has no type '%s'%s", path, name,
                         suggestion_text(&suggestion));
    }
    if (graph_write(out, format, &scenario->model, type) > 0 || out->failed)
        return !out->failed || error_memory(error);
    if (type)
        return error_set(error, ERROR_INPUT, "%s: '%s' has no tree or machine", path, name);
    return error_set(error, ERROR_INPUT, "%s: no type has a tree or a machine", path);
}

static ExitStatus deliver(const Arguments *arguments, const Buffer *source)
{
    Error error;
    OutputFile written;
    if (!output_file_open(&written, option_text(arguments, "--output"), arguments->operands[0],
                          &error))
        return cli_fail(&error);
    Buffer *out = &written.outlet.text;
    if (option_given(arguments, "--json") && !written.path) {
        json_open(out, '{');
        json_text_field(out, "source", buffer_string(source));
        buffer_text(out, "}\n");
    } else {
        buffer_text(out, buffer_string(source));
    }
    bool fine = output_file_close(&written, outlet_flush(&written.outlet, &error), &error);
    return output_file_report(&written, arguments, fine ? NULL : &error);
}

static ExitStatus run(const Arguments *arguments)
{
    Error error;
    GraphFormat format;
    if (!choose_format(option_text(arguments, "--to"), &format, &error))
        return cli_fail(&error);
    Scenario *scenario = scenario_load(arguments->operands[0], NULL, &error);
    Buffer source = {0};
    bool fine = scenario && draw(arguments, scenario, format, &source, &error);
    ExitStatus status = fine ? deliver(arguments, &source) : cli_fail(&error);
    buffer_free(&source);
    scenario_free(scenario);
    return status;
}

static const Option options[] = {
    {"--to", "FORMAT", "dot, for Graphviz (the default), or mermaid"},
    {"--type", "NAME", "only this type's tree or machine"},
    {"--output", "OUT", "write this file, replacing any other, instead of printing", 'o'},
    {"--json", NULL, "print {\"source\": ...}, or with -o, {\"output\": ..., \"bytes\": ...}"},
    {0},
};

const Subcommand subcommand_graph = {
    .name = "graph",
    .operands = "SCENARIO",
    .summary = "Print a scenario's trees and machines for Graphviz or Mermaid",
    .details = "Each tree or machine that a type uses is drawn once, with its subtrees in place.\n"
               "Transitions are numbered in the order in which they are tried.\n",
    .examples = "tickfray graph scenarios/guard.json | dot -Tsvg -o guard.svg\n"
                "tickfray graph scenarios/monsters.json --to mermaid\n",
    .options = options,
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
