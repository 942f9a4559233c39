// The pass that comes before cJSON, for json.c alone.
#pragma once

#include "base/array.h"
#include "json/json.h"

// A number that cJSON is not left to read.
typedef struct {
    uint32_t index; // of its note
    double value;
    const char *digits; // of a whole number of 2^53 or more; otherwise NULL
} JsonNumber;

// Zeroed at first. Its owner frees all three parts, even after a failure.
typedef struct {
    Buffer standard;       // the text for cJSON, byte for byte but for what has been blanked
    ARRAY(JsonNote) notes; // one for each value, in the order written, with its places and spelling
    ARRAY(JsonNumber) numbers;
} JsonScan;

// `text` is UTF-8 with a NUL at `length`. Spellings and digits go to `arena`.
bool json_scan(const char *text, size_t length, JsonMode mode, Arena *arena, JsonScan *scan,
               JsonPosition *fault, Error *error);
