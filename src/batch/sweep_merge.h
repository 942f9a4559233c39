// Joins the shards of a sweep into the file that one machine would have written.
#pragma once

#include <stdint.h>

#include "base/error.h"

// Nothing is written unless these are all the shards of one sweep, each complete and given once.
bool sweep_merge(const char *const *shards, uint32_t count, const char *output, bool overwrite,
                 Error *error);
