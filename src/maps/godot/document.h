// The text in which Godot saves scenes and resources: sections such as `[node name="Walls"]`, each
// followed by lines of `key = value`. Values are only delimited here, and read when they are
// needed.
#pragma once

#include "maps/reading.h"

enum { GODOT_MAX_ENTRIES = 1 << 22 }; // sections, their attributes and their lines, in one file

typedef struct {
    const char *key, *value; // the value as it is written
    uint32_t line;
} GodotEntry;

typedef struct {
    const char *tag;
    const GodotEntry *entries; // its heading's attributes, and then its lines
    uint32_t attribute_count, count, line;
} GodotSection;

typedef struct {
    const char *path;
    const GodotSection *sections;
    uint32_t count;
    Table resources; // the sections that have an id, by their tag and that; the caller frees this
} GodotDocument;

// Cuts the text in place, and points into it and `arena`.
bool godot_parse(const char *path, char *text, Arena *arena, GodotDocument *document, Error *error);

// These give NULL if there is none.
const GodotEntry *godot_attribute(const GodotSection *section, const char *key);
const GodotEntry *godot_property(const GodotSection *section, const char *key);
// The section that `SubResource("id")` or `ExtResource("id")` refers to.
const GodotSection *godot_resource(const GodotDocument *document, const GodotEntry *entry);

bool godot_has_type(const GodotSection *section, const char *type);
// Without quotes and escapes, if it has them; "" if `entry` is NULL. NULL when memory runs out.
const char *godot_text(const GodotEntry *entry, Arena *arena);
// Reads a number, or the `count` in such as `Vector2(1, 2)`. Does nothing if `entry` is NULL.
bool godot_numbers(const GodotDocument *document, const GodotEntry *entry, double *numbers,
                   size_t count, Error *error);
// Reads a `PackedByteArray`, of numbers or of base64.
bool godot_bytes(const GodotDocument *document, const GodotEntry *entry, Buffer *bytes,
                 Error *error);
// Sets an input error, "file:line: message", and returns false.
bool godot_fail(const GodotDocument *document, uint32_t line, Error *error, const char *format, ...)
    PRINTF_LIKE(4, 5);
