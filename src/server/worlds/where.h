// The `where` of a pattern: values that a record's fields must have.
#pragma once

#include "world/world.h"
#include "json/json.h"

// Whether each member of `where` equals that member of record `seq` as clients see it, or of its
// `data`. `*failed` is set if memory runs out.
bool where_matches(const JsonValue *where, const World *world, uint32_t seq, bool *failed);
