// UTF-8, the encoding of all text inside the program.
#pragma once

#include <stddef.h>

// The bytes in the character at `text`, of which `length`, at least 1, may be read. 0 if they are
// not well-formed: cut short, overlong, a surrogate, or past U+10FFFF.
size_t utf8_size(const char *text, size_t length);
