// Who is near whom.
#pragma once

#include "world/state/lanes.h"

// Nobody's step in this tick, or held from it, was longer than `fastest`.
void proximity_note_move(World *world, double fastest);
// Readies the index, as a phase that runs on many threads must first. False if the step has failed.
bool proximity_refresh(World *world);
void proximity_free(Proximity *proximity);
size_t proximity_bytes(const Proximity *proximity);

// Set in a Neighbour's tag if it was a solid walker when the index was built.
enum { TAG_SOLID = 1 };

// Fills `lane->nearby`, in slot order, with the living agents other than `self` and missiles that
// are within `range` of it and on `team`, or with `other_teams` not on it.
void agents_near(Lane *lane, Slot self, double range, TextId team, bool other_teams);
