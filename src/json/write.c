#include "json/write.h"

#include <inttypes.h>
#include <string.h>

#include "base/hash.h"
#include "base/utf8.h"

// A comma is due unless this is the first thing in the text, a line, a container or a member.
static inline void separate(Buffer *out)
{
    int last = out->length > 0 ? out->bytes[out->length - 1] : '\n';
    if (last != ':' && last != '{' && last != '[' && last != ',' && last != '\n')
        buffer_char(out, ',');
}

void json_open(Buffer *out, char bracket)
{
    separate(out);
    buffer_char(out, bracket);
}

void json_close(Buffer *out, char bracket)
{
    buffer_char(out, bracket);
}

void json_key(Buffer *out, const char *key)
{
    json_text(out, key);
    buffer_char(out, ':');
}

static void escape(Buffer *out, unsigned char byte)
{
    if (byte == '"' || byte == '\\')
        buffer_printf(out, "\\%c", byte);
    else if (byte == '\n')
        buffer_text(out, "\\n");
    else
        buffer_printf(out, "\\u%04x", byte < 0x80 ? byte : 0xFFFD);
}

void json_text_part(Buffer *out, const char *text, size_t length)
{
    separate(out);
    buffer_char(out, '"');
    size_t copied = 0;
    for (size_t at = 0; at < length;) {
        unsigned char byte = (unsigned char)text[at];
        size_t size = byte < 0x80 ? 1 : utf8_size(text + at, length - at);
        if (size > 0 && byte >= ' ' && byte != '"' && byte != '\\') {
            at += size;
            continue;
        }
        buffer_add(out, text + copied, at - copied);
        escape(out, byte);
        copied = ++at;
    }
    buffer_add(out, text + copied, length - copied);
    buffer_char(out, '"');
}

// Nearly all text is a short name with nothing to escape, and this writes that in one pass.
static bool write_plain_name(Buffer *out, const char *text)
{
    enum { SHORT_NAME = 48 };
    char *start = buffer_room(out, SHORT_NAME + 2);
    if (!start)
        return false;
    size_t length = 0;
    for (;
         length < SHORT_NAME && text[length] >= '#' && text[length] <= '~' && text[length] != '\\';
         length++)
        start[1 + length] = text[length];
    if (text[length] != '\0')
        return false;
    start[0] = start[1 + length] = '"';
    buffer_end_at(out, start + length + 2);
    return true;
}

void json_text(Buffer *out, const char *text)
{
    separate(out);
    if (!text)
        json_null(out);
    else if (!write_plain_name(out, text))
        json_text_part(out, text, strlen(text));
}

void json_number(Buffer *out, double number)
{
    separate(out);
    if (isfinite(number))
        buffer_number(out, number);
    else
        buffer_text(out, "null");
}

void json_bool(Buffer *out, bool truth)
{
    json_raw(out, truth ? "true" : "false");
}

void json_null(Buffer *out)
{
    json_raw(out, "null");
}

void json_point(Buffer *out, Vec3 point)
{
    if (isnan(point.x)) {
        json_null(out);
        return;
    }
    json_open(out, '[');
    json_number(out, point.x);
    json_number(out, point.y);
    json_number(out, point.z);
    json_close(out, ']');
}

void json_hash(Buffer *out, uint64_t hash)
{
    char text[HASH_TEXT_SIZE];
    hash_format(hash, text);
    json_text(out, text);
}

void json_seed(Buffer *out, uint64_t seed)
{
    const char *quote = seed > UINT64_C(1) << 53 ? "\"" : "";
    separate(out);
    buffer_printf(out, "%s%" PRIu64 "%s", quote, seed, quote);
}

void json_raw(Buffer *out, const char *json)
{
    separate(out);
    buffer_text(out, json);
}

void json_text_field(Buffer *out, const char *key, const char *text)
{
    json_key(out, key);
    json_text(out, text);
}

void json_number_field(Buffer *out, const char *key, double number)
{
    json_key(out, key);
    json_number(out, number);
}

void json_bool_field(Buffer *out, const char *key, bool truth)
{
    json_key(out, key);
    json_bool(out, truth);
}

void json_open_field(Buffer *out, const char *key, char bracket)
{
    json_key(out, key);
    json_open(out, bracket);
}
