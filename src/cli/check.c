#include <stdio.h>

#include "cli/cli.h"
#include "scenario/scenario.h"
#include "json/write.h"

static void write_diagnostics(const Diagnostics *found, const char *key, Severity severity,
                              Buffer *out)
{
    json_key(out, key);
    json_open(out, '[');
    for (uint32_t i = 0; i < found->list.count; i++) {
        if (found->list.items[i].severity == severity)
            diagnostic_write_json(&found->list.items[i], out);
    }
    json_close(out, ']');
}

static void write_json(const char *path, const Diagnostics *found, Buffer *out)
{
    json_open(out, '{');
    json_text_field(out, "file", path);
    json_bool_field(out, "ok", found->errors == 0);
    write_diagnostics(found, "errors", SEVERITY_ERROR, out);
    write_diagnostics(found, "warnings", SEVERITY_WARNING, out);
    json_close(out, '}');
}

static void write_count(uint32_t count, const char *thing, Buffer *out)
{
    buffer_printf(out, "%u%s %s%s", count, count >= MAX_DIAGNOSTICS ? " or more" : "", thing,
                  count == 1 ? "" : "s");
}

// What is wrong goes to standard error, and the verdict to standard output.
static ExitStatus print_report(const char *path, const Diagnostics *found)
{
    Buffer text = {0};
    for (uint32_t i = 0; i < found->list.count; i++) {
        diagnostic_write(&found->list.items[i], &text);
        buffer_char(&text, '\n');
    }
    fflush(stdout);
    fputs(buffer_string(&text), stderr);
    if (!text.failed)
        buffer_clear(&text);
    buffer_printf(&text, "%s: ", path);
    if (found->errors > 0)
        write_count(found->errors, "error", &text);
    else
        buffer_text(&text, "ok");
    if (found->warnings > 0) {
        buffer_text(&text, ", ");
        write_count(found->warnings, "warning", &text);
    }
    return cli_print(&text);
}

// `json` is NULL unless that is asked for.
static ExitStatus check_file(const char *path, bool strict, Buffer *json)
{
    Diagnostics found = {0};
    Error error = {0};
    const LoadOptions options = {.diagnostics = &found, .accepts_library = true};
    Scenario *scenario = scenario_load(path, &options, &error);
    ExitStatus status = !scenario                      ? EXIT_BAD_INPUT
                        : strict && found.warnings > 0 ? EXIT_DIFFERENT
                                                       : EXIT_FINE;
    diagnostics_sort(&found);
    if (!scenario && error.kind != ERROR_INPUT)
        status = cli_fail(&error);
    else if (json)
        write_json(path, &found, json);
    else if (print_report(path, &found) != EXIT_FINE)
        status = EXIT_MACHINE;
    scenario_free(scenario);
    diagnostics_free(&found);
    return status;
}

static ExitStatus run(const Arguments *arguments)
{
    Buffer json = {0};
    Buffer *out = option_given(arguments, "--json") ? &json : NULL;
    json_open(&json, '{');
    json_key(&json, "files");
    json_open(&json, '[');
    ExitStatus worst = EXIT_FINE;
    for (int i = 0; i < arguments->operand_count && worst != EXIT_MACHINE; i++) {
        ExitStatus status =
            check_file(arguments->operands[i], option_given(arguments, "--strict"), out);
        worst = status > worst ? status : worst;
    }
    json_close(&json, ']');
    json_bool_field(&json, "ok", worst == EXIT_FINE);
    json_close(&json, '}');
    if (out && worst != EXIT_MACHINE)
        return cli_print(out) == EXIT_FINE ? worst : EXIT_MACHINE;
    buffer_free(&json);
    return worst;
}

const Subcommand subcommand_check = {
    .name = "check",
    .operands = "FILE...",
    .summary = "Find a scenario's errors and likely mistakes without running it",
    .details = "Each file is a scenario, or a file that scenarios include. Every error is\n"
               "reported with its file, line and column, and any error gives exit status 2.\n"
               "Warnings, such as a state that nothing reaches or a key that nothing reads,\n"
               "leave it at 0.\n",
    .examples = "tickfray check scenarios/guard.json\n"
                "tickfray check --strict scenarios/*.json\n",
    .options = (const Option[]){{"--strict", NULL, "exit with status 1 if there is a warning"},
                                {"--json", NULL, "print the errors and warnings as JSON"},
                                {0}},
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .run = run,
};
