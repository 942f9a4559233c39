// Tells the standard views and tables, as the releases write them, from those that were changed.
#pragma once

#include "record/recording.h"

// Whether a view's definition is one that this release or an earlier one writes into a recording.
bool view_is_known(const char *definition);

// A table or a view in a file.
typedef struct {
    const char *name; // in lower case
    const char *definition;
    bool computed; // reading it runs SQL: a view, a virtual table, or one with a generated column
} Relation;

// Whether it has a standard name, and is not as any release that we know wrote it.
bool relation_is_edited(const Recording *recording, Relation relation);
