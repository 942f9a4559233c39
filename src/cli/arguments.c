// Checks a command line against a subcommand's table of options.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/suggest.h"
#include "cli/cli.h"

// A negative number is an operand, and so is a lone dash.
static bool looks_like_option(const char *word)
{
    return word[0] == '-' && word[1] != '\0' && !(word[1] >= '0' && word[1] <= '9');
}

static const Option *find_option(const Subcommand *subcommand, const char *name, Error *error)
{
    Suggestion suggestion = {.wanted = name};
    for (const Option *option = subcommand->options; option && option->name; option++) {
        if (strcmp(option->name, name) == 0 || (name[1] == option->letter && name[2] == '\0'))
            return option;
        suggestion_offer(&suggestion, option->name);
    }
    error_set(error, ERROR_INPUT, "unknown option '%s'%s", name, suggestion_text(&suggestion));
    return NULL;
}

// Takes the option at words[*at], and its value from after an '=' or from the next word.
static bool take_option(Arguments *arguments, char **words, int count, int *at, Error *error)
{
    const char *word = words[*at], *equals = strchr(word, '=');
    char name[SUGGESTION_MAX_LENGTH];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    const Option *option = find_option(arguments->subcommand, name, error);
    if (!option)
        return false;
    if (!option->repeats && option_given(arguments, option->name))
        return error_set(error, ERROR_INPUT, "%s is given twice", name);
    if (!option->value && equals)
        return error_set(error, ERROR_INPUT, "%s takes no value", name);
    if (option->value && !equals && *at + 1 == count)
        return error_set(error, ERROR_INPUT, "%s needs a value: %s %s", name, name, option->value);
    const char *value = equals ? equals + 1 : option->value ? words[++*at] : "";
    arguments->options[arguments->option_count++] = (GivenOption){option, value};
    return true;
}

bool arguments_parse(const Subcommand *subcommand, char **words, int count, Arguments *arguments,
                     Error *error)
{
    *arguments = (Arguments){
        .subcommand = subcommand,
        .operands = calloc((size_t)count + 1, sizeof *arguments->operands),
        .options = calloc((size_t)count + 1, sizeof *arguments->options),
    };
    if (!arguments->operands || !arguments->options)
        return error_memory(error);
    bool options_ended = false;
    for (int at = 0; at < count; at++) {
        if (options_ended || !looks_like_option(words[at]))
            arguments->operands[arguments->operand_count++] = words[at];
        else if (strcmp(words[at], "--") == 0)
            options_ended = true;
        else if (!take_option(arguments, words, count, &at, error))
            return false;
    }
    if (arguments->operand_count < subcommand->least_operands)
        return error_set(error, ERROR_INPUT, "%s needs %s", subcommand->name, subcommand->operands);
    if (arguments->operand_count > subcommand->most_operands)
        return error_set(error, ERROR_INPUT, "'%s' is one argument too many for %s",
                         arguments->operands[subcommand->most_operands], subcommand->name);
    return true;
}

void arguments_free(Arguments *arguments)
{
    free(arguments->operands);
    free(arguments->options);
}

const char *option_nth(const Arguments *arguments, const char *name, int nth)
{
    for (int i = 0; i < arguments->option_count; i++) {
        if (strcmp(arguments->options[i].option->name, name) == 0 && nth-- == 0)
            return arguments->options[i].value;
    }
    return NULL;
}

const char *option_text(const Arguments *arguments, const char *name)
{
    return option_nth(arguments, name, 0);
}

bool option_given(const Arguments *arguments, const char *name)
{
    return option_text(arguments, name) != NULL;
}

bool parse_whole(const char *word, const char *what, uint64_t low, uint64_t high, uint64_t *value,
                 Error *error)
{
    uint64_t whole = 0;
    bool valid = *word != '\0';
    for (const char *digit = word; valid && *digit; digit++) {
        valid = *digit >= '0' && *digit <= '9' && !__builtin_mul_overflow(whole, 10, &whole) &&
                !__builtin_add_overflow(whole, *digit - '0', &whole);
    }
    if (!valid || whole < low || whole > high)
        return error_set(error, ERROR_INPUT,
                         "%s must be a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                         what, low, high, word);
    *value = whole;
    return true;
}

bool option_whole(const Arguments *arguments, const char *name, uint64_t low, uint64_t high,
                  uint64_t *value, Error *error)
{
    const char *word = option_text(arguments, name);
    return !word || parse_whole(word, name, low, high, value, error);
}
