// Scenarios written at random, which between them use the whole vocabulary of the world.
#pragma once

#include "base/buffer.h"

// Appends the text of a sound scenario, which is always the same for one seed.
void random_scenario(Buffer *out, uint64_t seed);
