#include "export/page.h"

#include <stdlib.h>
#include <zlib.h>

#include "json/write.h"

// See tools/make/viewer.mk.
extern const unsigned char viewer_html[];

enum {
    COMPRESSION_LEVEL = 4, // higher ones take several times as long, for a few percent
    LINE_BYTES = 768,      // in one line of base64
};

void page_column(Buffer *out, const char *name, Buffer *values)
{
    json_key(out, name);
    json_open(out, '[');
    buffer_add(out, buffer_string(values), values->length);
    json_close(out, ']');
    out->failed |= values->failed;
    buffer_free(values);
}

static void add_base64(Buffer *out, const unsigned char *bytes, size_t length)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < length; at += 3) {
        size_t left = length - at;
        uint32_t bits = 0;
        for (size_t i = 0; i < 3; i++)
            bits = bits << 8 | (i < left ? bytes[at + i] : 0);
        char group[4];
        for (size_t i = 0; i < 4; i++)
            group[i] = (char)(i <= left ? digits[bits >> (18 - 6 * i) & 63] : '=');
        buffer_add(out, group, sizeof group);
    }
}

bool page_write(const Buffer *json, Outlet *outlet, Error *error)
{
    uLongf length = compressBound(json->length);
    unsigned char *packed = json->failed ? NULL : malloc(length);
    bool fine = (packed && compress2(packed, &length, (const Bytef *)buffer_string(json),
                                     json->length, COMPRESSION_LEVEL) == Z_OK) ||
                error_memory(error);
    buffer_text(&outlet->text, (const char *)viewer_html);
    buffer_text(&outlet->text, "<script id=\"data\" type=\"text/plain\">\n");
    for (size_t at = 0; fine && at < length; at += LINE_BYTES) {
        add_base64(&outlet->text, packed + at, length - at < LINE_BYTES ? length - at : LINE_BYTES);
        buffer_char(&outlet->text, '\n');
        fine = outlet_ease(outlet, error);
    }
    buffer_text(&outlet->text, "</script>\n");
    free(packed);
    return fine && outlet_flush(outlet, error);
}
