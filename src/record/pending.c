#include "record/pending.h"

#include <math.h>
#include <stdlib.h>

double pending_text(Pending *pending, const char *text)
{
    if (!text)
        return NAN;
    size_t start = pending->texts.length;
    buffer_add(&pending->texts, text, strlen(text) + 1);
    pending->failed |= pending->texts.failed;
    return (double)start;
}

size_t pending_bytes(const Pending *pending)
{
    size_t cells = 0;
    for (int table = 0; table < TABLE_COUNT; table++)
        cells += pending->cells[table].count;
    return cells * sizeof(double) + pending->texts.length;
}

void pending_clear(Pending *pending)
{
    for (int table = 0; table < TABLE_COUNT; table++)
        pending->cells[table].count = 0;
    buffer_clear(&pending->texts);
    pending->failed = false;
}

void pending_free(Pending *pending)
{
    for (int table = 0; table < TABLE_COUNT; table++)
        free(pending->cells[table].items);
    buffer_free(&pending->texts);
    *pending = (Pending){0};
}
