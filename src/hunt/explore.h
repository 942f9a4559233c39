// The search of a scenario that has an environment.
#pragma once

#include "hunt/hunt.h"

// Goes on until the steps are spent, or the hunt has a `broken`, a `tick` and a `script`.
bool explore(Hunt *hunt, Error *error);
