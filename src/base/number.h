// Doubles to and from text, exactly, and whatever the host's locale is.
#pragma once

#include <stddef.h>

enum { NUMBER_TEXT_SIZE = 40 };

// Writes a finite number in JSON's syntax, with digits enough to read back the same double, and
// returns the length.
size_t number_format(double number, char text[NUMBER_TEXT_SIZE]);

// Reads `-12`, `.5` or `1.5e-3` from the front of `text` and returns the bytes used, or 0 if there
// is no number or it has over 400 digits. One that is too large for a double reads as infinity.
size_t number_parse(const char *text, double *number);
