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

// An element whose end tag is still to come.
typedef struct {
    cJSON *object; // its key is the tag; NULL for a tile among data, and all within that
    cJSON *lists[COUNT_OF(lists)]; // those that it has so far, each at its first row of that table
    Buffer text;
    bool is_tile_data;
} Element;

typedef struct {
    XML_Parser parser;
    ARRAY(Element) open;
    ARRAY(JsonPosition) positions; // of the elements, for json_adopt
    size_t value_count;
    cJSON *root; // its one member is the outermost element
    Meter *meter;
    Error *error;
    bool failed;
} XmlReader;

// Takes over `node`, which may be NULL, and gives it the position of that index.
static cJSON *add_node(cJSON *container, const char *key, cJSON *node, int position)
{
    if (!node || !container || !cJSON_AddItemToObject(container, key, node)) {
        cJSON_Delete(node);
        return NULL;
    }
    node->valueint = position;
    return node;
}

static bool add_text_member(Element *element, const char *key, const char *text)
{
    return add_node(element->object, key, cJSON_CreateString(text), element->object->valueint);
}

// Where a child with this tag goes: in the element itself, or in one of its lists.
static cJSON *container_for(Element *parent, const char *tag)
{
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        if (strcmp(lists[i].parent, parent->object->string) != 0 ||
            strcmp(lists[i].child, tag) != 0)
            continue;
        size_t first = 0;
        while (strcmp(lists[first].list, lists[i].list) != 0)
            first++;
        if (!parent->lists[first])
            parent->lists[first] = add_node(parent->object, lists[i].list, cJSON_CreateArray(),
                                            parent->object->valueint);
        return parent->lists[first];
    }
    return parent->object;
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
    bool is_tile = parent && parent->is_tile_data && strcmp(tag, "tile") == 0;
    if (is_tile)
        add_tile(parent, attributes);
    if (is_tile || (parent && !parent->object))
        return ARRAY_PUSH(&reader->open, (Element){0}) || error_memory(reader->error);
    cJSON *container = parent ? container_for(parent, tag) : reader->root;
    Element element = {
        .object = add_node(container, tag, cJSON_CreateObject(), (int)reader->positions.count),
        .text.meter = reader->meter,
        .is_tile_data = strcmp(tag, "data") == 0 || strcmp(tag, "chunk") == 0,
    };
    bool fine = element.object && meter_allows(reader->meter, JSON_VALUE_BYTES) &&
                ARRAY_PUSH(&reader->positions, position(reader)) &&
                ARRAY_PUSH(&reader->open, element);
    for (reader->value_count++; fine && *attributes; attributes += 2, reader->value_count++)
        fine = meter_allows(reader->meter, JSON_VALUE_BYTES + strlen(attributes[1])) &&
               add_text_member(&element, attributes[0], attributes[1]);
    return fine || error_memory(reader->error);
}

static bool close_element(XmlReader *reader)
{
    Element *element = &reader->open.items[--reader->open.count];
    bool fine =
        !element->is_tile_data ||
        (!element->text.failed && add_text_member(element, "data", buffer_string(&element->text)));
    buffer_free(&element->text);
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
                        .meter = arena->meter,
                        .root = cJSON_CreateObject(),
                        .error = error};
    bool fine =
        ((reader.parser && reader.root) || error_memory(error)) && run_parser(&reader, path, text);
    const JsonValue *root = NULL;
    if (!fine)
        cJSON_Delete(reader.root);
    else
        root = json_adopt(reader.root, reader.positions.items, path, arena);
    if (fine && !root)
        error_memory(error);
    for (uint32_t i = 0; i < reader.open.count; i++)
        buffer_free(&reader.open.items[i].text);
    free(reader.open.items);
    free(reader.positions.items);
    XML_ParserFree(reader.parser);
    return json_first(root);
}
