// A model's trees and machines as the source of a diagram.
#pragma once

#include "base/buffer.h"
#include "world/state/model.h"

typedef enum { GRAPH_DOT, GRAPH_MERMAID } GraphFormat;

// Appends a box for each brain, which types that share it share too. `only` may be NULL, for every
// type. Returns how many brains there were.
uint32_t graph_write(Buffer *out, GraphFormat format, const Model *model, const AgentType *only);
