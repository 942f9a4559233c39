// Text as editors save it, to UTF-8 with LF.
#include <stdint.h>
#include <string.h>

#include "json/files.h"

typedef enum { ENCODING_BYTES, ENCODING_UTF16_LITTLE, ENCODING_UTF16_BIG } Encoding;

// Every format that we read begins with an ASCII character, so UTF-16 shows even without its mark.
static Encoding find_encoding(const Buffer *text)
{
    if (text->length < 2)
        return ENCODING_BYTES;
    uint8_t first = (uint8_t)text->bytes[0], second = (uint8_t)text->bytes[1];
    if ((first == 0xFF && second == 0xFE) || (first != 0 && second == 0))
        return ENCODING_UTF16_LITTLE;
    if ((first == 0xFE && second == 0xFF) || (first == 0 && second != 0))
        return ENCODING_UTF16_BIG;
    return ENCODING_BYTES;
}

static uint32_t unit_at(const Buffer *text, size_t offset, Encoding encoding)
{
    uint32_t first = (uint8_t)text->bytes[offset], second = (uint8_t)text->bytes[offset + 1];
    return encoding == ENCODING_UTF16_BIG ? first << 8 | second : second << 8 | first;
}

static void add_utf8(Buffer *out, uint32_t code)
{
    static const uint8_t leads[] = {0, 0xC0, 0xE0, 0xF0};
    unsigned trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    buffer_char(out, (char)(leads[trailing] | code >> 6 * trailing));
    while (trailing-- > 0)
        buffer_char(out, (char)(0x80 | (code >> 6 * trailing & 0x3F)));
}

static bool convert_utf16(const Buffer *text, Encoding encoding, Buffer *out, Error *error)
{
    if (text->length % 2 != 0)
        return error_set(error, ERROR_INPUT, "the UTF-16 text ends in the middle of a character");
    size_t line = 1;
    for (size_t offset = 0; offset < text->length; offset += 2) {
        uint32_t code = unit_at(text, offset, encoding);
        uint32_t next = offset + 2 < text->length ? unit_at(text, offset + 2, encoding) : 0;
        if ((code & 0xFC00) == 0xD800 && (next & 0xFC00) == 0xDC00) {
            code = 0x10000 + ((code & 0x3FF) << 10 | (next & 0x3FF));
            offset += 2;
        } else if ((code & 0xF800) == 0xD800) {
            return error_set(error, ERROR_INPUT, "line %zu holds half of a UTF-16 character", line);
        }
        line += code == '\n';
        add_utf8(out, code);
    }
    return !out->failed || error_memory(error);
}

static void drop_mark_and_returns(Buffer *text)
{
    const char *from = text->bytes;
    while (strncmp(from, "\xEF\xBB\xBF", 3) == 0)
        from += 3;
    char *to = text->bytes;
    for (; *from; from++) {
        if (*from != '\r')
            *to++ = *from;
        else if (from[1] != '\n')
            *to++ = '\n';
    }
    *to = '\0';
    text->length = (size_t)(to - text->bytes);
}

bool file_decode(Buffer *text, Error *error)
{
    Encoding encoding = find_encoding(text);
    if (encoding != ENCODING_BYTES) {
        Buffer converted = {0};
        bool fine = convert_utf16(text, encoding, &converted, error);
        buffer_free(text);
        *text = converted;
        if (!fine)
            return false;
    }
    buffer_text(text, ""); // gives an empty file its terminator
    if (text->failed)
        return error_memory(error);
    if (strlen(text->bytes) != text->length)
        return error_set(error, ERROR_INPUT, "this is not text in UTF-8 or UTF-16: it holds a NUL");
    drop_mark_and_returns(text);
    return true;
}
