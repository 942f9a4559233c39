// For the subcommands whose first operand is a map.
#pragma once

#include "cli/cli.h"
#include "maps/map.h"

// clang-format off
#define OPTIONS_OF_MAPS \
    {"--walls", "RULE", "what the walls are, such as a layer; may be repeated", .repeats = true}, \
    {"--level", "NAME", "which level of an LDtk project (default: the first)"}
// clang-format on

// Reads it as those options say, and prints its warnings.
bool cli_load_map(const Arguments *arguments, Arena *arena, Map *map, Error *error);
