// `export`: a recording in another tool's format.
#include "export/export.h"

#include <string.h>
#include <strings.h>

#include "base/suggest.h"
#include "cli/excerpt_options.h"
#include "cli/output_file.h"

typedef struct {
    const char *name, *ending;
    bool (*write)(const Excerpt *excerpt, Outlet *outlet, Error *error); // NULL: it holds views
    bool is_database;
} Format;

static const Format formats[] = {
    {"acmi", ".acmi", export_acmi},
    {"csv", ".csv", NULL},
    {"sqlite", ".sqlite", NULL, true},
    {"trace", ".json", export_trace},
};

// What --to names, or else what the output's ending means.
static const Format *choose_format(const Arguments *arguments, Error *error)
{
    const char *name = option_text(arguments, "--to");
    const char *output = option_text(arguments, "--output");
    const char *ending = output ? strrchr(output, '.') : NULL;
    Suggestion suggestion = {.wanted = name ? name : ""};
    for (const Format *format = formats; format < formats + COUNT_OF(formats); format++) {
        if (name ? strcmp(name, format->name) == 0
                 : ending && strcasecmp(ending, format->ending) == 0)
            return format;
        suggestion_offer(&suggestion, format->name);
    }
    if (name)
        error_set(error, ERROR_INPUT, "--to must be acmi, csv, sqlite or trace, not '%s'%s", name,
                  suggestion_text(&suggestion));
    else
        error_set(error, ERROR_INPUT,
                  "export needs --to acmi, --to csv, --to sqlite or --to trace");
    return NULL;
}

static bool check_options(const Arguments *arguments, const Format *format, Error *error)
{
    const char *output = option_text(arguments, "--output");
    if ((format->write || format->is_database) && option_given(arguments, "--view"))
        return error_set(error, ERROR_INPUT, "--view is only for --to csv");
    if (option_given(arguments, "--json") && (!output || strcmp(output, "-") == 0))
        return error_set(error, ERROR_INPUT, "--json needs -o FILE, for the export itself");
    return true;
}

static bool is_interrupted(void *output)
{
    return *((const OutputFile *)output)->interrupted;
}

static bool write_database(Recording *file, const Excerpt *excerpt, OutputFile *output,
                           Error *error)
{
    sqlite3 *database = output_file_database(output, error);
    QueryLimits limits = {.cancelled = is_interrupted, .data = output};
    DatabaseSize size = {0};
    bool whole = database && export_tables(file, excerpt, &limits, database, error) &&
                 database_size(database, &size, error);
    sqlite3_close(database);
    output->bytes = (uint64_t)size.used;
    return whole;
}

static bool write_export(const Arguments *arguments, const Format *format, Recording *file,
                         OutputFile *written, Error *error)
{
    bool sweep = file->kind == FILE_SWEEP;
    const char *view = option_text(arguments, "--view");
    if (!view)
        view = sweep ? "runs" : "agent_state";
    Excerpt excerpt = {0};
    bool fine = option_excerpt(arguments, file, &excerpt, error) &&
                output_file_open(written, option_text(arguments, "--output"), file->path, error);
    if (fine) {
        Outlet *outlet = &written->outlet;
        const Excerpt *part = sweep ? NULL : &excerpt;
        bool whole = format->write         ? format->write(part, outlet, error)
                     : format->is_database ? write_database(file, part, written, error)
                                           : export_csv(file, view, part, outlet, error);
        fine = output_file_close(written, whole, error);
    }
    excerpt_close(&excerpt);
    return fine;
}

static ExitStatus run(const Arguments *arguments)
{
    Error error;
    const Format *format = choose_format(arguments, &error);
    if (!format || !check_options(arguments, format, &error))
        return cli_fail(&error);
    unsigned kinds = format->write ? FILE_RECORDING : FILE_RECORDING | FILE_SWEEP;
    Recording *file = recording_open(arguments->operands[0], kinds, &error);
    OutputFile written = {0};
    bool fine = file && write_export(arguments, format, file, &written, &error);
    recording_close(file);
    return output_file_report(&written, arguments, fine ? NULL : &error);
}

static const Option options[] = {
    {"--to", "FORMAT", "acmi, csv, sqlite or trace; by default, told by the ending"},
    {"--output", "OUT", "write this file, replacing any other, instead of printing", 'o'},
    {"--view", "NAME", "for csv: the SQL view; by default agent_state, or a sweep's runs"},
    OPTION_TICK_RANGE,
    OPTION_AGENTS,
    {"--json", NULL, "print {\"output\": ..., \"bytes\": ...}"},
    {0},
};

const Subcommand subcommand_export = {
    .name = "export",
    .operands = "FILE",
    .summary = "Write a recording for Tacview, Perfetto, a spreadsheet or SQL tools",
    .details = "acmi is Tacview's format, version 2.2: flights, locks, shots and deaths.\n"
               "\n"
               "trace is Chrome's trace JSON, which Perfetto opens: each agent's states, running\n"
               "nodes and events.\n"
               "\n"
               "csv is one SQL view of a recording or a sweep. Text that a spreadsheet would\n"
               "take for a formula gets a ' in front.\n"
               "\n"
               "sqlite is every view as a plain table with indexes, for other tools' SQL.\n",
    .examples = "tickfray export dogfight.db --to acmi -o dogfight.acmi\n"
                "tickfray export run.db --to trace --agents guard -o trace.json\n"
                "tickfray export run.db --to csv --view transitions -o transitions.csv\n"
                "tickfray export run.db --to sqlite -o run.sqlite\n",
    .options = options,
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
