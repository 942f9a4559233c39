// The table of subcommands.
#include <stddef.h>

#include "cli/cli.h"

extern const Subcommand subcommand_new;
extern const Subcommand subcommand_check;
extern const Subcommand subcommand_run;
extern const Subcommand subcommand_test;
extern const Subcommand subcommand_hunt;
extern const Subcommand subcommand_sweep;
extern const Subcommand subcommand_merge;
extern const Subcommand subcommand_sql;
extern const Subcommand subcommand_why;
extern const Subcommand subcommand_replay;
extern const Subcommand subcommand_diff;
extern const Subcommand subcommand_view;
extern const Subcommand subcommand_watch;
extern const Subcommand subcommand_export;
extern const Subcommand subcommand_graph;
extern const Subcommand subcommand_serve;
extern const Subcommand subcommand_map;
extern const Subcommand subcommand_path;
extern const Subcommand subcommand_schema;

const Subcommand *const subcommands[] = {
    &subcommand_new,    &subcommand_check, &subcommand_watch, &subcommand_run,    &subcommand_test,
    &subcommand_hunt,   &subcommand_sweep, &subcommand_merge, &subcommand_sql,    &subcommand_why,
    &subcommand_replay, &subcommand_diff,  &subcommand_view,  &subcommand_export, &subcommand_graph,
    &subcommand_serve,  &subcommand_map,   &subcommand_path,  &subcommand_schema, NULL,
};
