// Commands from outside a scenario: a client's, a recording's, or a file's.
#pragma once

#include "scenario/scenario.h"
#include "world/world.h"

// Any part may be left zero.
typedef struct {
    // Tells the type of each agent that it holds. An agent may also be one that the same list
    // spawns, one of the scenario's, or a made name. world_check_commands says whether it is there.
    const World *world;
    // Already queued for the same tick, so that the agents which they spawn can be named too.
    const Command *const *earlier;
    uint32_t earlier_count;
    const FileReader *reader; // for the `file` of add_stage
    const char *beside;       // a file, beside which that one lies
    // It was read once before, and may name agents who are not known now. A command for one of
    // those can only have been refused, which changes nothing, so it is left out.
    bool recorded;
    // Entries of a timeline: each has a `tick`, and its numbers may be expressions over params.
    bool timed;
    Meter *meter; // for all that reading takes
} CommandOptions;

typedef struct {
    CommandStore *store; // owns the rest; release it with command_store_release
    const Command *const *commands;
    const Tick *ticks; // if timed, one for each command, and both are in order of tick; else NULL
    uint32_t count;
} CommandList;

// Reads one command, or a list of them, and keeps nothing of `json`. After a failure the list is
// zeroed, and the error is placed as json_fail places it, with the command's `index`. `options`
// may be NULL.
bool commands_read(const Scenario *scenario, const JsonValue *json, const CommandOptions *options,
                   CommandList *list, Error *error);
// The same for text, such as a command's recorded form.
bool commands_read_text(const Scenario *scenario, const char *text, const CommandOptions *options,
                        CommandList *list, Error *error);
// Reads a file that holds a timeline: a list of entries, each with a `tick`. `world` may be NULL.
bool commands_load(const Scenario *scenario, const char *path, const World *world,
                   CommandList *list, Error *error);

// For world_restore.
CommandReader act_reader(const Scenario *scenario);
