#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/shell.h"
#include "cli/cli.h"
#include "json/write.h"

extern const unsigned char src_cli_starter_json[];

static bool write_starter(const char *path, Error *error)
{
    FILE *file = fopen(path, "wx");
    if (!file && errno == EEXIST)
        return error_set(error, ERROR_INPUT, "%s exists already; give another name", path);
    if (!file) {
        bool machine = errno == ENOSPC || errno == EDQUOT || errno == EIO || errno == ENOMEM;
        return error_set(error, machine ? ERROR_SYSTEM : ERROR_INPUT, "%s: %s", path,
                         strerror(errno));
    }
    bool written = fputs((const char *)src_cli_starter_json, file) >= 0;
    if (fclose(file) == 0 && written)
        return true;
    error_set(error, ERROR_SYSTEM, "%s: %s", path, strerror(errno));
    remove(path);
    return false;
}

static ExitStatus run(const Arguments *arguments)
{
    const char *path = arguments->operand_count > 0 ? arguments->operands[0] : "scenario.json";
    Error error;
    if (!write_starter(path, &error))
        return cli_fail(&error);
    Buffer out = {0};
    if (option_given(arguments, "--json")) {
        json_open(&out, '{');
        json_text_field(&out, "file", path);
        json_close(&out, '}');
    } else {
        buffer_printf(&out, "Wrote %s. To run it:\n  tickfray run", path);
        shell_path(&out, path);
        buffer_text(&out, " -o run.db\n");
    }
    return cli_print(&out);
}

static const Option options[] = {
    {"--json", NULL, "print {\"file\": ...}"},
    {0},
};

const Subcommand subcommand_new = {
    .name = "new",
    .operands = "[FILE]",
    .summary = "Write a starter scenario",
    .details = "It has a map, a guard with a behaviour tree, a hero and expectations, with\n"
               "comments that explain each. FILE is scenario.json unless it is given. A file\n"
               "that exists is never overwritten.\n",
    .examples = "tickfray new gatehouse.json\n",
    .options = options,
    .most_operands = 1,
    .run = run,
};
