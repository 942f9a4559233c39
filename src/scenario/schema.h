// The scenario format as a JSON Schema (draft 7), for editors. It is made from the tables that the
// loader itself reads. What it cannot say, such as whether a name exists, only loading checks.
#pragma once

#include "base/buffer.h"

void schema_write(Buffer *out);
