#include "scenario/schema.h"

#include <cJSON.h>

#include "cli/cli.h"

// Its numbers are all short, so cJSON's printer changes none.
static void indent(Buffer *json)
{
    cJSON *parsed = cJSON_Parse(json->bytes);
    char *indented = cJSON_Print(parsed);
    buffer_clear(json);
    json->failed = !indented;
    if (indented)
        buffer_text(json, indented);
    cJSON_free(indented);
    cJSON_Delete(parsed);
}

static ExitStatus run(const Arguments *arguments)
{
    Buffer out = {0};
    schema_write(&out);
    if (!out.failed && !option_given(arguments, "--json"))
        indent(&out);
    return cli_print(&out);
}

static const Option options[] = {
    {"--json", NULL, "print it on one line"},
    {0},
};

const Subcommand subcommand_schema = {
    .name = "schema",
    .operands = "",
    .summary = "Print the JSON Schema of scenarios, for editors",
    .details = "Save it, and name it in a scenario as \"$schema\": \"./tickfray.schema.json\". An\n"
               "editor can then complete fields, explain them, and mark mistakes as you type.\n"
               "Visual Studio Code allows comments in a file that is named .jsonc.\n",
    .examples = "tickfray schema > tickfray.schema.json\n",
    .options = options,
    .run = run,
};
