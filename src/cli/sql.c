// tickfray sql: a read-only query on a recording or a sweep.
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "cli/cli.h"
#include "record/query.h"

// A failure of the stream is reported once, by main.
static bool write_out(const Buffer *text, void *data, Error *error)
{
    (void)data;
    return fwrite(buffer_string(text), 1, text->length, stdout) == text->length ||
           error_set(error, ERROR_SYSTEM, "the query was stopped");
}

// SQLite ends a -- comment only at a line feed.
static void mend_bare_returns(Buffer *sql)
{
    if (strchr(buffer_string(sql), '\n'))
        return;
    for (size_t i = 0; i < sql->length; i++) {
        if (sql->bytes[i] == '\r')
            sql->bytes[i] = '\n';
    }
}

static bool read_standard_input(Buffer *sql, Error *error)
{
    char block[4096];
    for (size_t count = sizeof block; count == sizeof block && sql->length <= QUERY_MAX_LENGTH;) {
        count = fread(block, 1, sizeof block, stdin);
        buffer_add(sql, block, count);
    }
    if (ferror(stdin))
        return error_set(error, ERROR_INPUT, "cannot read the query: %s", strerror(errno));
    if (sql->failed)
        return error_memory(error);
    mend_bare_returns(sql);
    return strlen(buffer_string(sql)) == sql->length ||
           error_set(error, ERROR_INPUT, "the query has a NUL byte in it; save it as UTF-8");
}

static bool print_query(Recording *recording, const char *given, QueryFormat format, Error *error)
{
    Buffer piped = {0};
    Buffer text = {0};
    bool is_piped = strcmp(given, "-") == 0;
    QueryOutput output = {.format = format, .text = &text, .drain = write_out};
    bool fine =
        (!is_piped || read_standard_input(&piped, error)) &&
        query_print(recording, is_piped ? buffer_string(&piped) : given, NULL, &output, error);
    if (fine && format == QUERY_JSON)
        putchar('\n');
    buffer_free(&piped);
    buffer_free(&text);
    return fine;
}

static ExitStatus run(const Arguments *arguments)
{
    Error error;
    bool csv = option_given(arguments, "--csv");
    bool json = option_given(arguments, "--json");
    if (csv && json) {
        error_set(&error, ERROR_INPUT, "give --csv or --json, not both");
        return cli_fail(&error);
    }
    Recording *recording =
        recording_open(arguments->operands[0], FILE_RECORDING | FILE_SWEEP, &error);
    if (!recording)
        return cli_fail(&error);
    const char *query = arguments->operand_count > 1 ? arguments->operands[1] : query_list_views;
    QueryFormat format = json ? QUERY_JSON : csv ? QUERY_CSV : QUERY_TABLE;
    bool fine = print_query(recording, query, format, &error);
    recording_close(recording);
    return fine ? EXIT_FINE : cli_fail(&error);
}

static const Option options[] = {
    {"--csv", NULL, "print CSV, with a header"},
    {"--json", NULL, "print {\"columns\": [...], \"rows\": [[...], ...]}"},
    {0},
};

const Subcommand subcommand_sql = {
    .name = "sql",
    .operands = "FILE [QUERY]",
    .summary = "Query a recording or a sweep",
    .details = "The file is only read, and may still be being written. With no QUERY, the views\n"
               "and their columns are listed; with - the query is read from standard input.\n"
               "A table rounds numbers to 10 digits; CSV and JSON have them exactly.",
    .examples =
        "tickfray sql run.db\n"
        "tickfray sql run.db \"select agent, x, y, node from agent_state where tick = 600\"\n"
        "tickfray sql run.db \"select * from events where kind = 'death'\" --csv\n",
    .options = options,
    .least_operands = 1,
    .most_operands = 2,
    .run = run,
};
