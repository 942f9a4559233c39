// What the subcommands share. Each is one file that defines a Subcommand, and one row in
// subcommands.c; parsing, help, the man page and completion all read these tables.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"

typedef enum {
    EXIT_FINE,
    EXIT_DIFFERENT, // a failed expectation, or a difference
    EXIT_BAD_INPUT,
    EXIT_MACHINE,
} ExitStatus;

typedef struct {
    const char *name;  // "--seed"
    const char *value; // "N"; NULL for a flag
    const char *help;
    char letter;  // 'o' for -o, or 0
    bool repeats; // may be given more than once
} Option;

typedef struct Subcommand Subcommand;

typedef struct {
    const Option *option;
    const char *value;
} GivenOption;

// A command line, checked against the subcommand's table.
typedef struct {
    const Subcommand *subcommand;
    const char **operands;
    int operand_count;
    GivenOption *options;
    int option_count;
} Arguments;

enum { ANY_NUMBER = INT32_MAX };

struct Subcommand {
    const char *name;
    const char *operands;  // "SCENARIO"
    const char *summary;   // one short line, with no full stop
    const char *details;   // paragraphs, wrapped at 80 columns; may be NULL
    const char *examples;  // whole command lines, each ending in a newline
    const Option *options; // ends with a zeroed one; may be NULL
    int least_operands, most_operands;
    ExitStatus (*run)(const Arguments *arguments);
};

// In the order of the help; ends with NULL.
extern const Subcommand *const subcommands[];

// `words` are those after the subcommand's name. Free the result even after a failure.
bool arguments_parse(const Subcommand *subcommand, char **words, int count, Arguments *arguments,
                     Error *error);
void arguments_free(Arguments *arguments);

bool option_given(const Arguments *arguments, const char *name);
// The value of the option's `nth` use, from 0, or NULL.
const char *option_nth(const Arguments *arguments, const char *name, int nth);
const char *option_text(const Arguments *arguments, const char *name);
// Leaves `*value` as it is if the option is absent.
bool option_whole(const Arguments *arguments, const char *name, uint64_t low, uint64_t high,
                  uint64_t *value, Error *error);
// The same for any word; `what` names it in the error.
bool parse_whole(const char *word, const char *what, uint64_t low, uint64_t high, uint64_t *value,
                 Error *error);

void help_overview(Buffer *out);
void help_subcommand(const Subcommand *subcommand, Buffer *out);

// Prints the error to standard error, and returns the status for its kind.
ExitStatus cli_fail(const Error *error);
// Prints the text to standard output, ending it with a newline if it lacks one, and frees it.
ExitStatus cli_print(Buffer *text);
