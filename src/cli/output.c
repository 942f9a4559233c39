// Results go to standard output and errors to standard error.
#include <stdio.h>

#include "cli/cli.h"

ExitStatus cli_fail(const Error *error)
{
    fprintf(stderr, "tickfray: %s\n", error->message);
    return error->kind == ERROR_INPUT ? EXIT_BAD_INPUT : EXIT_MACHINE;
}

ExitStatus cli_print(Buffer *text)
{
    if (text->length > 0 && text->bytes[text->length - 1] != '\n')
        buffer_char(text, '\n');
    ExitStatus status = EXIT_FINE;
    if (text->failed) {
        Error error;
        error_memory(&error);
        status = cli_fail(&error);
    } else {
        fwrite(buffer_string(text), 1, text->length, stdout); // main checks the stream at the end
    }
    buffer_free(text);
    return status;
}
