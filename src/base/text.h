// Text as the simulation holds it: a 53-bit hash of its content, which fits a double. Comparing,
// storing and hashing text then needs no pool and does not depend on what else was ever spelled. A
// pool is only for spelling an id out again.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/array.h"
#include "base/error.h"
#include "base/table.h"

typedef uint64_t TextId; // 0 is no text

TextId text_id(const char *text);

// A zeroed pool is empty.
typedef struct {
    Table offsets;
    ARRAY(char) bytes;
} Texts;

// The id, or 0 when memory runs out or, once in 2^53 pairs, another text has the same id.
TextId texts_add(Texts *texts, const char *text, Error *error);
// Good until the next addition. NULL if the pool lacks it.
const char *texts_find(const Texts *texts, TextId id);

size_t texts_bytes(const Texts *texts);
void texts_free(Texts *texts);
