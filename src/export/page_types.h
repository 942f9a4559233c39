// What a replay page takes from the model: each type's keys and stats, the diagram of its brain,
// and the rings that are drawn around its agents.
#pragma once

#include "export/excerpt.h"

// The member `types`. With no model it is empty.
void page_types(Buffer *out, const Model *model);

// The members `rings` and `moreRings` of a type: how far it detects and strikes, and the distances
// that its conditions test; and whether some of those were left out.
void page_type_rings(Buffer *out, const AgentType *type);
// The table `rings`: their sizes for each agent over time, since they may be expressions over stats
// and keys. `values` is the query for the page's table of that name. `model` may be NULL.
bool page_ring_table(Buffer *out, const Excerpt *excerpt, const Model *model, const char *values,
                     Error *error);
