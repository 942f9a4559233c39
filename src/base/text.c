#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"

TextId text_id(const char *text)
{
    TextId id = hash_bytes(text, strlen(text), 0) >> 11;
    return id != 0 ? id : 1;
}

TextId texts_add(Texts *texts, const char *text, Error *error)
{
    TextId id = text_id(text);
    const char *known = texts_find(texts, id);
    if (known) {
        if (strcmp(known, text) == 0)
            return id;
        error_set(error, ERROR_INPUT, "'%s' and '%s' have the same hash; change one", known, text);
        return 0;
    }
    uint32_t offset = texts->bytes.count;
    size_t size = strlen(text) + 1;
    if (ARRAY_APPEND(&texts->bytes, text, size) && table_set(&texts->offsets, id, offset))
        return id;
    error_memory(error);
    return 0;
}

const char *texts_find(const Texts *texts, TextId id)
{
    const uint32_t *offset = table_find(&texts->offsets, id);
    return offset ? texts->bytes.items + *offset : NULL;
}

size_t texts_bytes(const Texts *texts)
{
    return table_bytes(&texts->offsets) + ARRAY_BYTES(&texts->bytes);
}

void texts_free(Texts *texts)
{
    table_free(&texts->offsets);
    free(texts->bytes.items);
    *texts = (Texts){0};
}
