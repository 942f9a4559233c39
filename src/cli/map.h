// For the subcommands whose first operand is a map file, or a scenario that has a map.
#pragma once

#include "cli/cli.h"
#include "maps/map.h"
#include "scenario/scenario.h"

// clang-format off
#define OPTIONS_OF_MAPS \
    {"--walls", "RULE", "what the walls are, such as a layer; may be repeated", .repeats = true}, \
    {"--level", "NAME", "which level of an LDtk project (default: the first)"}
// clang-format on

typedef struct {
    Grid *grid;
    Map map;            // zeroed for a scenario
    Scenario *scenario; // NULL for a map file
    Arena arena;
} OperandMap;

// Reads it as those options say, and prints its warnings. Free it after a failure too.
bool operand_map_load(const Arguments *arguments, OperandMap *operand, Error *error);
void operand_map_free(OperandMap *operand);
