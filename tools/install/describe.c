// Prints the man page or the bash completion, from the tables that the program itself parses with.
//
// usage: describe man|bash
#include <stdio.h>
#include <string.h>

#include "base/version.h"
#include "cli/cli.h"

// Text for roff, which would otherwise turn hyphens and quotes into ones that a shell does not
// take, and read a line that begins with a dot as a request.
static void print_roff(const char *text)
{
    for (const char *at = text; *at; at++) {
        const char *marks = "\\-'`~^", *mark = strchr(marks, *at);
        static const char *const escapes[] = {"\\e", "\\-", "\\(aq", "\\(ga", "\\(ti", "\\(ha"};
        if (*at == '.' && (at == text || at[-1] == '\n'))
            fputs("\\&", stdout);
        if (mark)
            fputs(escapes[mark - marks], stdout);
        else
            putchar(*at);
    }
}

static void print_man_option(const Option *option)
{
    fputs(".TP\n\\fB", stdout);
    if (option->letter)
        printf("\\-%c, ", option->letter);
    print_roff(option->name);
    fputs("\\fR \\fI", stdout);
    print_roff(option->value ? option->value : "");
    fputs("\\fR\n", stdout);
    print_roff(option->help);
    putchar('\n');
}

static void print_man_subcommand(const Subcommand *subcommand)
{
    printf(".SS tickfray %s ", subcommand->name);
    print_roff(subcommand->operands);
    putchar('\n');
    print_roff(subcommand->summary);
    puts(".");
    if (subcommand->details) {
        puts(".PP");
        print_roff(subcommand->details);
    }
    for (const Option *option = subcommand->options; option && option->name; option++)
        print_man_option(option);
    puts(".PP\n.RS\n.EX");
    print_roff(subcommand->examples);
    puts(".EE\n.RE");
}

static void print_man_page(void)
{
    puts(".TH TICKFRAY 1 \"\" \"tickfray " TICKFRAY_VERSION "\" \"User Commands\"\n"
         ".nh\n.ad l\n"
         ".SH NAME\n"
         "tickfray \\- a headless, deterministic simulation server for game AI\n"
         ".SH SYNOPSIS\n"
         ".B tickfray\n.I COMMAND\n.RI [ OPTIONS ]\n"
         ".SH DESCRIPTION\n"
         "tickfray runs scenarios of agents with behaviour trees and state machines, records\n"
         "every tick to SQLite, and explains what they did.\n"
         "Results go to standard output, and progress and errors to standard error.\n"
         "Every command takes\n.BR \\-\\-help .\n"
         ".SH COMMANDS");
    for (const Subcommand *const *subcommand = subcommands; *subcommand; subcommand++)
        print_man_subcommand(*subcommand);
    puts(".SH EXIT STATUS\n"
         ".TP\n0\nFine.\n"
         ".TP\n1\nA failed expectation, or a difference.\n"
         ".TP\n2\nBad input or usage.\n"
         ".TP\n3\nA fault of the machine: disk, port or memory.\n"
         ".SH FILES\n"
         ".TP\n.I share/tickfray/scenarios\nExample scenarios, under the prefix of the install.\n"
         ".SH SEE ALSO\n.BR sqlite3 (1)");
}

// Where it offers no word, bash falls back on the names of files.
static void print_completion(void)
{
    fputs("# Bash completion for tickfray.\n"
          "_tickfray() {\n"
          "    local word=${COMP_WORDS[COMP_CWORD]} words=\n"
          "    if ((COMP_CWORD == 1)) || [[ ${COMP_WORDS[1]} == help ]]; then\n"
          "        words='help --help --version",
          stdout);
    for (const Subcommand *const *subcommand = subcommands; *subcommand; subcommand++)
        printf(" %s", (*subcommand)->name);
    puts("'\n"
         "    elif [[ $word == -* ]]; then\n"
         "        case ${COMP_WORDS[1]} in");
    for (const Subcommand *const *subcommand = subcommands; *subcommand; subcommand++) {
        printf("        %s) words='--help", (*subcommand)->name);
        for (const Option *option = (*subcommand)->options; option && option->name; option++)
            printf(" %s", option->name);
        puts("' ;;");
    }
    puts("        esac\n"
         "    fi\n"
         "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
         "}\n"
         "complete -o default -o bashdefault -F _tickfray tickfray");
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "man") == 0) {
        print_man_page();
    } else if (argc == 2 && strcmp(argv[1], "bash") == 0) {
        print_completion();
    } else {
        fputs("usage: describe man|bash\n", stderr);
        return EXIT_BAD_INPUT;
    }
    return fflush(stdout) == 0 && !ferror(stdout) ? EXIT_FINE : EXIT_MACHINE;
}
