#include "maps/godot/document.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/number.h"
#include "maps/layers/level.h"

#define BLANKS " \t"
#define SPACES " \t\n"

typedef struct {
    GodotDocument *document;
    char *at;
    uint32_t line;
    ARRAY(GodotSection) sections;
    ARRAY(GodotEntry) entries;
} Parser;

bool godot_fail(const GodotDocument *document, uint32_t line, Error *error, const char *format, ...)
{
    ERROR_SET_FORMATTED(error, ERROR_INPUT, format);
    return error_prefix(error, "%s:%u", document->path, line);
}

// ---- Parsing ----

// Ends the text before the next character, and steps over and returns that.
static char cut(Parser *parser)
{
    char next = *parser->at;
    parser->line += next == '\n';
    if (next)
        *parser->at++ = '\0';
    return next;
}

static void skip_spaces(Parser *parser)
{
    for (; *parser->at && strchr(SPACES, *parser->at); parser->at++)
        parser->line += *parser->at == '\n';
}

// Moves to the first of `ends` that is outside all quotes and brackets. False if the text ends
// within some.
static bool skip_to(Parser *parser, const char *ends)
{
    size_t depth = 0;
    bool is_quoted = false, is_escaped = false;
    for (char next; (next = *parser->at); parser->at++) {
        if (!is_quoted && depth == 0 && strchr(ends, next))
            break;
        parser->line += next == '\n';
        if (next == '"' && !is_escaped)
            is_quoted = !is_quoted;
        else if (!is_quoted && strchr("([{", next))
            depth++;
        else if (!is_quoted && depth > 0 && strchr(")]}", next))
            depth--;
        is_escaped = is_quoted && !is_escaped && next == '\\';
    }
    return depth == 0 && !is_quoted;
}

static void trim_end(char *start, char *end)
{
    while (end > start && strchr(BLANKS, end[-1]))
        *--end = '\0';
}

// Reads `key = value`, and sets `*end` to whichever of `ends` follows it.
static bool read_entry(Parser *parser, const char *ends, char *end, Error *error)
{
    uint32_t line = parser->line;
    char *key = parser->at;
    if (!skip_to(parser, "=\n") || *parser->at != '=')
        return godot_fail(parser->document, line, error, "this is not 'key = value'");
    trim_end(key, parser->at);
    cut(parser);
    char *value = parser->at += strspn(parser->at, BLANKS);
    if (!skip_to(parser, ends))
        return godot_fail(parser->document, line, error, "the value of '%s' is cut short", key);
    trim_end(value, parser->at);
    *end = cut(parser);
    parser->sections.items[parser->sections.count - 1].count++;
    return ARRAY_PUSH(&parser->entries, (GodotEntry){key, value, line}) || error_memory(error);
}

static bool is_within_limit(const Parser *parser)
{
    return parser->sections.count + parser->entries.count <= GODOT_MAX_ENTRIES;
}

static bool read_heading(Parser *parser, Error *error)
{
    GodotSection section = {.tag = ++parser->at, .line = parser->line};
    if (!ARRAY_PUSH(&parser->sections, section))
        return error_memory(error);
    parser->at += strcspn(parser->at, SPACES "]");
    for (char end = cut(parser); end != ']' && is_within_limit(parser);) {
        skip_spaces(parser);
        if (!*parser->at)
            return godot_fail(parser->document, section.line, error, "this heading is cut short");
        if (*parser->at == ']')
            end = cut(parser);
        else if (!read_entry(parser, SPACES "]", &end, error))
            return false;
    }
    GodotSection *added = &parser->sections.items[parser->sections.count - 1];
    added->attribute_count = added->count;
    return true;
}

static bool read_sections(Parser *parser, Error *error)
{
    for (skip_spaces(parser); *parser->at; skip_spaces(parser)) {
        char end;
        if (*parser->at == ';')
            parser->at += strcspn(parser->at, "\n");
        else if (*parser->at != '[' && parser->sections.count == 0)
            return godot_fail(parser->document, parser->line, error,
                              "this is not a Godot resource");
        else if (*parser->at == '[' ? !read_heading(parser, error)
                                    : !read_entry(parser, "\n", &end, error))
            return false;
        if (!is_within_limit(parser)) {
            return godot_fail(parser->document, parser->line, error,
                              "the file is over the limit of %d sections and values",
                              GODOT_MAX_ENTRIES);
        }
    }
    return true;
}

// An id is a text, or in older files a number.
static uint64_t resource_key(bool is_external, const char *id)
{
    id += strspn(id, BLANKS "\"");
    return hash_bytes(id, strcspn(id, BLANKS "\")"), is_external) | 1;
}

static bool keep_sections(const Parser *parser, Arena *arena)
{
    GodotDocument *document = parser->document;
    const GodotEntry *entries =
        arena_copy(arena, parser->entries.items, parser->entries.count, sizeof *entries);
    GodotSection *sections =
        arena_copy(arena, parser->sections.items, parser->sections.count, sizeof *sections);
    if (!entries || !sections)
        return false;
    document->sections = sections;
    document->count = parser->sections.count;
    for (uint32_t i = 0; i < document->count; entries += sections[i++].count) {
        sections[i].entries = entries;
        const GodotEntry *id = godot_attribute(&sections[i], "id");
        bool is_external = strcmp(sections[i].tag, "ext_resource") == 0;
        if (id && !table_set(&document->resources, resource_key(is_external, id->value), i))
            return false;
    }
    return true;
}

bool godot_parse(const char *path, char *text, Arena *arena, GodotDocument *document, Error *error)
{
    *document = (GodotDocument){.path = path};
    Parser parser = {.document = document, .line = 1};
    parser.at = text;
    bool fine =
        read_sections(&parser, error) && (keep_sections(&parser, arena) || error_memory(error));
    free(parser.sections.items);
    free(parser.entries.items);
    return fine;
}

// ---- Values ----

static const GodotEntry *find(const GodotEntry *entries, uint32_t count, const char *key)
{
    for (uint32_t i = 0; i < count; i++) {
        if (strcmp(entries[i].key, key) == 0)
            return &entries[i];
    }
    return NULL;
}

const GodotEntry *godot_attribute(const GodotSection *section, const char *key)
{
    return find(section->entries, section->attribute_count, key);
}

const GodotEntry *godot_property(const GodotSection *section, const char *key)
{
    return find(section->entries + section->attribute_count,
                section->count - section->attribute_count, key);
}

const GodotSection *godot_resource(const GodotDocument *document, const GodotEntry *entry)
{
    const char *bracket = entry ? strchr(entry->value, '(') : NULL;
    const uint32_t *index = bracket ? table_find(&document->resources,
                                                 resource_key(entry->value[0] == 'E', bracket + 1))
                                    : NULL;
    return index ? &document->sections[*index] : NULL;
}

bool godot_has_type(const GodotSection *section, const char *type)
{
    const GodotEntry *own = godot_attribute(section, "type");
    size_t length = strlen(type);
    return own && own->value[0] == '"' && strncmp(own->value + 1, type, length) == 0 &&
           own->value[1 + length] == '"';
}

const char *godot_text(const GodotEntry *entry, Arena *arena)
{
    const char *from = entry ? entry->value + (entry->value[0] == '&') : "";
    if (*from != '"')
        return from;
    char *text = arena_take(arena, strlen(from), 1), *to = text;
    for (from++; text && *from && *from != '"'; from++) {
        from += *from == '\\' && from[1];
        *to++ = *from;
    }
    return text;
}

// Steps over the number at `*text`, and over a comma after it.
static bool take_number(const char **text, double *number)
{
    *text += strspn(*text, SPACES);
    size_t length = number_parse(*text, number);
    *text += length + strspn(*text + length, SPACES);
    *text += **text == ',';
    return length > 0 && fabs(*number) <= LEVEL_MAX_COORDINATE;
}

bool godot_numbers(const GodotDocument *document, const GodotEntry *entry, double *numbers,
                   size_t count, Error *error)
{
    if (!entry)
        return true;
    const char *bracket = strchr(entry->value, '('), *text = bracket ? bracket + 1 : entry->value;
    for (size_t i = 0; i < count; i++) {
        if (!take_number(&text, &numbers[i])) {
            return godot_fail(document, entry->line, error, "'%s' must be %s, within %.0f of zero",
                              entry->key, count == 1 ? "a number" : "numbers",
                              LEVEL_MAX_COORDINATE);
        }
    }
    return true;
}

bool godot_bytes(const GodotDocument *document, const GodotEntry *entry, Buffer *bytes,
                 Error *error)
{
    static const char opening[] = "PackedByteArray(";
    bool fine = strncmp(entry->value, opening, strlen(opening)) == 0;
    const char *text = fine ? entry->value + strlen(opening) : "";
    text += strspn(text, SPACES);
    if (*text == '"') {
        return map_decode_base64(text + 1, strcspn(text + 1, "\""), bytes, error) ||
               error_prefix(error, "%s:%u", document->path, entry->line);
    }
    for (double byte; fine && *text != ')'; text += strspn(text, SPACES)) {
        fine = take_number(&text, &byte) && byte >= 0 && byte <= UINT8_MAX;
        buffer_char(bytes, (char)(fine ? (uint8_t)byte : 0));
    }
    if (!fine)
        return godot_fail(document, entry->line, error, "'%s' must be a list of bytes", entry->key);
    return !bytes->failed || error_memory(error);
}
