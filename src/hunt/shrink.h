// Makes a find short enough to read.
#pragma once

#include "hunt/hunt.h"

// Leaves the hunt with a script that breaks the same expectation, in no more moves and no later.
bool shrink(Hunt *hunt, Error *error);
