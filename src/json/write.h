// Writes compact JSON straight into a Buffer. cJSON's printer rounds doubles and builds a tree
// first, so everything that the program emits is written with these. Commas are added as needed.
#pragma once

#include <stdint.h>

#include "base/buffer.h"
#include "base/vector.h"

// `bracket` is one of { [ to open, and } ] to close.
void json_open(Buffer *out, char bracket);
void json_close(Buffer *out, char bracket);
void json_key(Buffer *out, const char *key);

// NULL is null. Bytes that are not UTF-8 become U+FFFD.
void json_text(Buffer *out, const char *text);
void json_text_part(Buffer *out, const char *text, size_t length);
// A number that is not finite is null.
void json_number(Buffer *out, double number);
void json_bool(Buffer *out, bool truth);
void json_null(Buffer *out);
// [x,y,z], or null if it is unset.
void json_point(Buffer *out, Vec3 point);
// 16 hex digits, as a string.
void json_hash(Buffer *out, uint64_t hash);
// A number, or above 2^53 a decimal string.
void json_seed(Buffer *out, uint64_t seed);
// A value that is JSON already.
void json_raw(Buffer *out, const char *json);

// A key and its value.
void json_text_field(Buffer *out, const char *key, const char *text);
void json_number_field(Buffer *out, const char *key, double number);
void json_bool_field(Buffer *out, const char *key, bool truth);
void json_open_field(Buffer *out, const char *key, char bracket);
