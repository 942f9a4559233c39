// Text that is built piece by piece. A zeroed Buffer is empty. When memory runs out `failed` is set
// and later pieces are dropped, so a writer checks once, at the end.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"
#include "base/meter.h"

typedef struct {
    char *bytes; // NUL-terminated, or NULL while nothing was added
    size_t length, capacity;
    bool failed;
    Meter *meter; // its owner's to set; may be NULL
} Buffer;

// For buffer_room.
bool buffer_grow(Buffer *buffer, size_t length);

// The end of the text, with room after it for `length` bytes and a NUL; or NULL. Whoever writes
// there calls buffer_end_at with where they stopped.
static inline char *buffer_room(Buffer *buffer, size_t length)
{
    bool roomy = !buffer->failed && buffer->capacity - buffer->length > length;
    return roomy || buffer_grow(buffer, length) ? buffer->bytes + buffer->length : NULL;
}

static inline void buffer_end_at(Buffer *buffer, char *end)
{
    *end = '\0';
    buffer->length = (size_t)(end - buffer->bytes);
}

static inline void buffer_char(Buffer *buffer, char character)
{
    char *end = buffer_room(buffer, 1);
    if (end) {
        *end = character;
        buffer_end_at(buffer, end + 1);
    }
}

void buffer_add(Buffer *buffer, const void *bytes, size_t length);
void buffer_text(Buffer *buffer, const char *text);
// As number_format writes it. Use this for doubles: printf's follow the host's locale.
void buffer_number(Buffer *buffer, double number);
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);

// The text so far; never NULL.
const char *buffer_string(const Buffer *buffer);
// Empties it and forgets a failure, but keeps its memory.
void buffer_clear(Buffer *buffer);
void buffer_free(Buffer *buffer);
