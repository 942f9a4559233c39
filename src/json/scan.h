// The pass that comes before cJSON, for json.c alone. It does what cJSON cannot: says where each
// token lies, reads numbers exactly, drops comments, and names the cause of a mistake.
#pragma once

#include "base/array.h"
#include "json/json.h"

// One for each key and each value, in the order written.
typedef struct {
    JsonPosition at;
    double number;                            // NaN unless it is one
    uint32_t spelling_start, spelling_length; // in `plain`; no length unless it is to be kept
} JsonMark;

// Zeroed at first. Its owner frees both parts, even after a failure.
typedef struct {
    // Standard JSON. A number is null here, or its digits as a string if a double may round them.
    Buffer plain;
    ARRAY(JsonMark) marks;
    uint32_t value_count;
    size_t text_bytes; // enough for all the strings of `plain`, each with a NUL
} JsonScan;

// `text` is UTF-8 with a NUL at `length`.
bool json_scan(const char *text, size_t length, JsonMode mode, JsonScan *scan, JsonPosition *fault,
               Error *error);
