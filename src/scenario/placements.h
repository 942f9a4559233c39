// Placements as commands have them, and the packed text in which many are recorded as one `place`.
#pragma once

#include "base/buffer.h"
#include "world/state/command.h"

// `velocity` is in units a second, and `heading` in degrees or unset.
Placement placement_of(const Model *model, double handle, Vec3 at, Vec3 velocity, double heading);

// Appends the text, which needs no escaping. `count` is 1 to MAX_AGENTS.
void placements_pack(const Placement *placements, uint32_t count, Buffer *out);
// The count that a text holds, or 0 if it is not one.
uint32_t placements_count(const char *text);
// Fills in that many. False if some number in it is out of range.
bool placements_unpack(const char *text, Placement *placements);

// The form in which a command is recorded. For one that has no `json`, it is made now.
void json_command(Buffer *out, const Command *command);
