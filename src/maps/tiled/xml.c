// Reads Tiled's XML into the shape of its JSON. An element becomes an object: its attributes and
// children are members, and the text within it is the member "data".
#include <expat.h>
#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"
#include "maps/tiled/tiled.h"

// The children that the JSON gathers into lists.
static const struct {
    const char *parent, *child, *list;
} lists[] = {
    {"map", "tileset", "tilesets"},   {"map", "layer", "layers"},
    {"map", "objectgroup", "layers"}, {"map", "group", "layers"},
    {"group", "layer", "layers"},     {"group", "objectgroup", "layers"},
    {"group", "group", "layers"},     {"objectgroup", "object", "objects"},
    {"tileset", "tile", "tiles"},     {"data", "chunk", "chunks"},
};

typedef ARRAY(JsonValue) Values;

// An element whose end tag is still to come.
typedef struct {
    JsonValue value; // its key is the tag
    Values members;
    Buffer text;
    bool is_tile_data;
} Element;

typedef struct {
    XML_Parser parser;
    Arena *arena;
    ARRAY(Element) open;
    size_t value_count;
    JsonValue *root;
    Error *error;
    bool failed;
} XmlReader;

// Copies values to their place for good, and tells their own items where that is.
static bool settle(Arena *arena, const Values *values, JsonValue *container)
{
    JsonValue *items = ARENA_NEW(arena, JsonValue, values->count);
    if (!items)
        return false;
    for (uint32_t i = 0; i < values->count; i++) {
        items[i] = values->items[i];
        items[i].parent = container;
        for (uint32_t k = 0; k < items[i].count; k++)
            ((JsonValue *)items[i].items)[k].parent = &items[i];
    }
    container->items = items;
    container->count = values->count;
    return true;
}

static const char *list_for(const char *parent, const JsonValue *child)
{
    for (size_t i = 0; i < COUNT_OF(lists) && child->kind == JSON_OBJECT; i++) {
        if (strcmp(lists[i].parent, parent) == 0 && strcmp(lists[i].child, child->key) == 0)
            return lists[i].list;
    }
    return NULL;
}

// Replaces the members that belong in the list `name` with that list, if there are any.
static bool gather(Arena *arena, Element *element, const char *name)
{
    Values *members = &element->members, items = {0};
    uint32_t kept = 0;
    bool fine = true;
    for (uint32_t i = 0; i < members->count && fine; i++) {
        const char *list = list_for(element->value.key, &members->items[i]);
        if (list && strcmp(list, name) == 0)
            fine = ARRAY_PUSH(&items, members->items[i]);
        else
            members->items[kept++] = members->items[i];
    }
    members->count = kept;
    JsonValue list = {.kind = JSON_ARRAY, .key = name, .at = element->value.at};
    fine =
        fine && (items.count == 0 || (settle(arena, &items, &list) && ARRAY_PUSH(members, list)));
    free(items.items);
    return fine;
}

static bool add_text_member(Arena *arena, Element *element, const char *key, const char *text)
{
    JsonValue member = {.kind = JSON_TEXT, .at = element->value.at};
    member.key = arena_text(arena, key, strlen(key));
    member.text = arena_text(arena, text, strlen(text));
    return member.key && member.text && ARRAY_PUSH(&element->members, member);
}

static bool finish_element(Arena *arena, Element *element)
{
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        if (strcmp(lists[i].parent, element->value.key) == 0 &&
            !gather(arena, element, lists[i].list))
            return false;
    }
    if (element->is_tile_data &&
        !add_text_member(arena, element, "data", buffer_string(&element->text)))
        return false;
    return !element->text.failed && settle(arena, &element->members, &element->value);
}

static void free_element(Element *element)
{
    free(element->members.items);
    buffer_free(&element->text);
}

static Element *innermost(XmlReader *reader)
{
    return reader->open.count > 0 ? &reader->open.items[reader->open.count - 1] : NULL;
}

static JsonPosition position(const XmlReader *reader)
{
    return (JsonPosition){(uint32_t)XML_GetCurrentLineNumber(reader->parser),
                          (uint32_t)XML_GetCurrentColumnNumber(reader->parser) + 1};
}

// The oldest encoding has an element for each tile. Their ids are gathered as if they were CSV.
static void add_tile(Element *data, const char **attributes)
{
    while (*attributes && strcmp(attributes[0], "gid") != 0)
        attributes += 2;
    buffer_text(&data->text, *attributes ? attributes[1] : "0");
    buffer_char(&data->text, ',');
}

static bool open_element(XmlReader *reader, const char *tag, const char **attributes)
{
    if (reader->open.count == JSON_MAX_DEPTH || reader->value_count > JSON_MAX_VALUES) {
        return error_set(reader->error, ERROR_INPUT,
                         "the XML is over the limit of %d levels, or of %d elements and attributes",
                         JSON_MAX_DEPTH, JSON_MAX_VALUES);
    }
    Element *parent = innermost(reader);
    if (parent && parent->is_tile_data && strcmp(tag, "tile") == 0) {
        add_tile(parent, attributes);
        return ARRAY_PUSH(&reader->open, (Element){0}) || error_memory(reader->error);
    }
    Element element = {
        .value = {.kind = JSON_OBJECT,
                  .key = arena_text(reader->arena, tag, strlen(tag)),
                  .at = position(reader)},
        .is_tile_data = strcmp(tag, "data") == 0 || strcmp(tag, "chunk") == 0,
    };
    bool fine = element.value.key && ARRAY_PUSH(&reader->open, element);
    for (reader->value_count++; fine && *attributes; attributes += 2, reader->value_count++)
        fine = add_text_member(reader->arena, innermost(reader), attributes[0], attributes[1]);
    return fine || error_memory(reader->error);
}

// The outermost element is kept as the one item of a root, whose key is the file's name.
static bool close_element(XmlReader *reader)
{
    Element element = reader->open.items[--reader->open.count];
    Element *parent = innermost(reader);
    bool fine = true;
    if (element.value.key) {
        fine = finish_element(reader->arena, &element) &&
               (parent ? ARRAY_PUSH(&parent->members, element.value)
                       : settle(reader->arena, &(Values){&element.value, 1, 1}, reader->root));
    }
    free_element(&element);
    return fine || error_memory(reader->error);
}

static void stop(XmlReader *reader)
{
    reader->failed = true;
    XML_StopParser(reader->parser, XML_FALSE);
}

static void on_start(void *data, const char *tag, const char **attributes)
{
    XmlReader *reader = data;
    if (!reader->failed && !open_element(reader, tag, attributes))
        stop(reader);
}

static void on_end(void *data, const char *tag)
{
    (void)tag;
    XmlReader *reader = data;
    if (!reader->failed && !close_element(reader))
        stop(reader);
}

static void on_text(void *data, const char *text, int length)
{
    Element *element = innermost(data);
    if (element && element->is_tile_data)
        buffer_add(&element->text, text, (size_t)length);
}

// Tiled writes none, and they can make a small file expand without end.
static void on_doctype(void *data, const char *name, const char *system, const char *public,
                       int declares)
{
    (void)name, (void)system, (void)public;
    XmlReader *reader = data;
    if (declares) {
        error_set(reader->error, ERROR_INPUT, "a DOCTYPE with declarations is not supported");
        stop(reader);
    }
}

static bool is_utf8(const Buffer *text)
{
    size_t offset = 0, size = 1;
    for (; offset < text->length && size > 0; offset += size)
        size = utf8_size(text->bytes + offset, text->length - offset);
    return offset == text->length;
}

static bool run_parser(XmlReader *reader, const char *path, const Buffer *text)
{
    XML_SetUserData(reader->parser, reader);
    XML_SetElementHandler(reader->parser, on_start, on_end);
    XML_SetCharacterDataHandler(reader->parser, on_text);
    XML_SetStartDoctypeDeclHandler(reader->parser, on_doctype);
    size_t blank = strspn(text->bytes, " \t\n"); // XML allows nothing before its declaration
    if (XML_Parse(reader->parser, text->bytes + blank, (int)(text->length - blank), XML_TRUE))
        return true;
    enum XML_Error code = XML_GetErrorCode(reader->parser);
    if (code == XML_ERROR_NO_MEMORY)
        return error_memory(reader->error);
    if (code == XML_ERROR_NO_ELEMENTS)
        error_set(reader->error, ERROR_INPUT, "the XML is cut short");
    else if (!reader->failed)
        error_set(reader->error, ERROR_INPUT, "bad XML: %s", XML_ErrorString(code));
    JsonPosition at = position(reader);
    return error_prefix(reader->error, "%s:%u:%u", path, at.line, at.column);
}

const JsonValue *tiled_parse_xml(const char *path, const Buffer *text, Arena *arena, Error *error)
{
    // Decoding has already turned UTF-16 into UTF-8, whatever the declaration still says.
    XmlReader reader = {.parser = XML_ParserCreate(is_utf8(text) ? "UTF-8" : NULL),
                        .arena = arena,
                        .root = ARENA_NEW(arena, JsonValue, 1),
                        .error = error};
    const char *file = arena_text(arena, path, strlen(path));
    bool fine = (reader.parser && reader.root && file) || error_memory(error);
    if (fine) {
        *reader.root = (JsonValue){.kind = JSON_ARRAY, .key = file};
        fine = run_parser(&reader, path, text);
    }
    for (uint32_t i = 0; i < reader.open.count; i++)
        free_element(&reader.open.items[i]);
    free(reader.open.items);
    XML_ParserFree(reader.parser);
    return fine ? reader.root->items : NULL;
}
