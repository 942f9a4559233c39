// The part of reading commands that needs the scenario's `environment`.
#pragma once

#include "scenario/load/object.h"

// Fills in a `choose`, whose agent has been read.
void read_choose(Loader *loader, const Object *object, Command *command);
