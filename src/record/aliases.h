// A subtree may read the agent's keys and stats under names of its own. A condition's inputs have
// those names, and writes have the agent's, so `why` needs to know which stands for which.
#pragma once

#include "base/buffer.h"
#include "expr/expr.h"

// Writes an object such as {"Prey": "Target"} and returns true, if any input has such a name.
bool aliases_write(Buffer *out, const Explanation *explanation);
