// The comparison of two sweeps, for people.
#pragma once

#include "base/buffer.h"

enum { DIFF_SETTINGS_SHOWN = 20 };

// `report` is what sweep_diff_write wrote.
bool diff_text_write(const char *report, Buffer *out, Error *error);
