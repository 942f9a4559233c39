// Formats that people may take for a map, and that we do not read. Each is refused by its name, and
// so is never read as a drawing just because it has a '#' in it.
#include <string.h>

#include "maps/reading.h"

#define AS_PNG "save it as PNG, a pixel to a cell"
#define AS_GRID "export its walls as CSV, or as a PNG with a pixel to a cell"
#define FROM_ABOVE "draw its walls from above as a PNG, a pixel to a cell"
#define FROM_TILED "give the .tmx or .tmj that Tiled saves"
#define UNPACK "unpack it, and give the map in it"
#define SPACES " \t\n"

// A literal and its length, since it may hold a NUL.
#define BYTES(literal) literal, sizeof(literal) - 1

static const struct {
    size_t offset;
    const char *signature;
    size_t length;
    const char *name, *advice;
} binary_formats[] = {
    {0, BYTES("\xFF\xD8\xFF"), "a JPEG image", AS_PNG},
    {0, BYTES("GIF87a"), "a GIF image", AS_PNG},
    {0, BYTES("GIF89a"), "a GIF image", AS_PNG},
    {8, BYTES("WEBPVP8"), "a WebP image", AS_PNG},
    {0, BYTES("II*\0"), "a TIFF image", AS_PNG},
    {0, BYTES("MM\0*"), "a TIFF image", AS_PNG},
    {0, BYTES("8BPS\0"), "a Photoshop image", AS_PNG},
    {0, BYTES("gimp xcf"), "a GIMP image", AS_PNG},
    {0, BYTES("%PDF-"), "a PDF document", AS_PNG},
    {0, BYTES("PK\3\4"), "a ZIP archive, or an Excel or OpenDocument spreadsheet",
     "unpack it, or save the sheet as CSV"},
    {0, BYTES("\xD0\xCF\x11\xE0"), "an Excel spreadsheet", "save the sheet as CSV"},
    {0, BYTES("\x1F\x8B"), "a gzip archive, or a REXPaint image",
     "unpack it, or export it from REXPaint as text"},
    {0, BYTES("\x28\xB5\x2F\xFD"), "a zstd archive", UNPACK},
    {0, BYTES("7z\xBC\xAF"), "a 7-Zip archive", UNPACK},
    {0, BYTES("RSRC\0"), "a binary Godot scene or resource", "save the scene as .tscn"},
    {0, BYTES("RSCC"), "a binary Godot scene or resource", "save the scene as .tscn"},
    {0, BYTES("GDPC"), "a Godot pack", "give a scene's .tscn"},
    {0, BYTES("\xC1\x83\x2A\x9E"), "an Unreal level or asset", FROM_ABOVE},
    {0, BYTES("UnityFS"), "a Unity bundle", AS_GRID},
    {0, BYTES("\4\bo:\rRPG::Map"), "an RPG Maker map", AS_GRID},
    {0, BYTES("tBIN10"), "a tIDE map", "open it in Tiled, and save it as .tmx"},
    {0, BYTES("IWAD"), "a Doom WAD", FROM_ABOVE},
    {0, BYTES("PWAD"), "a Doom WAD", FROM_ABOVE},
    {0, BYTES("IBSP"), "a Quake BSP level", FROM_ABOVE},
    {0, BYTES("VBSP"), "a Source BSP level", FROM_ABOVE},
    {0, BYTES("TESM"), "a Recast navigation mesh", FROM_ABOVE},
    {0, BYTES("glTF"), "a glTF model", FROM_ABOVE},
    {0, BYTES("Kaydara FBX"), "an FBX model", FROM_ABOVE},
    {0, BYTES("BLENDER"), "a Blender file", FROM_ABOVE},
    {0, BYTES("\x93NUMPY"), "a NumPy array", "save it as CSV, with savetxt"},
    {0, BYTES("SQLite format 3"), "an SQLite database, such as a recording", "give the map's file"},
};

// The text begins with `start`, and has `sign` anywhere.
static const struct {
    const char *start, *sign, *name, *advice;
} text_formats[] = {
    {"%YAML", "unity3d.com", "a Unity scene or prefab", AS_GRID},
    {"[gd_resource", "", "a Godot resource", "give the .tscn of the scene that uses it"},
    {"", "\nconfig_version=", "a Godot project", "give the .tscn of one of its scenes"},
    {"{", "\"ogmoVersion\"", "an Ogmo level or project", AS_GRID},
    {"<level", "", "an Ogmo level", AS_GRID},
    {"{", "\"GMRoom\"", "a GameMaker room", AS_GRID},
    {"{", "\"tilesetId\"", "an RPG Maker map", AS_GRID},
    {"{", "\"mapWidth\"", "a Sprite Fusion map", "export it for Tiled, as .tmx"},
    {"{", "\"tileswide\"", "a Pyxel Edit map", AS_GRID},
    {"{", "\"pixels_per_grid\"", "a Universal VTT map", FROM_ABOVE},
    {"{", "\"bufferViews\"", "a glTF model", FROM_ABOVE},
    {"{", "\"uniqueIdentifer\"", "a summary from LDtk's simple export",
     "give the .ldtk, or a layer's .csv"},
    {"{", "\"onlyShowAdjacentMaps\"", "a Tiled world", "give one of its maps"},
    {"{", "\"fileName\"", "a Tiled world", "give one of its maps"},
    {"{", "\"folders\"", "a Tiled project", "give one of its maps"},
    {"return", "tiledversion", "a Tiled map exported as Lua", FROM_TILED},
    {"(function", "TileMaps", "a Tiled map exported as JavaScript", FROM_TILED},
    {"[header]", "tilewidth=", "a Flare map", FROM_TILED},
    {"tile_set:", "", "a Defold tile map", AS_GRID},
    {"<", "<TileSheets", "a tIDE map", "open it in Tiled, and save it as .tmx"},
    {"<", "<svg", "an SVG drawing", AS_PNG},
    {"<", "<osm", "an OpenStreetMap extract", FROM_ABOVE},
    {"pico-8 cartridge", "", "a PICO-8 cartridge", AS_GRID},
    {"versioninfo", "", "a Hammer level", FROM_ABOVE},
    {"", "\"worldspawn\"", "a Quake map", FROM_ABOVE},
    {"", "\nvn ", "a Wavefront OBJ model", FROM_ABOVE},
    {"", "\nf 1", "a Wavefront OBJ model", FROM_ABOVE},
    {"; FBX", "", "an FBX model", FROM_ABOVE},
    {"", "occupied_thresh:", "a ROS map's description", "save the image that it names as PNG"},
    {"version 1", ".map", "a Moving AI list of queries", "give the .map that it names"},
};

static bool refuse(const char *path, const char *name, const char *advice, Error *error)
{
    return error_set(error, ERROR_INPUT, "%s: this is %s, which is not read as a map; %s", path,
                     name, advice);
}

static bool has_at(const Buffer *bytes, size_t offset, const char *signature, size_t length)
{
    return bytes->length >= offset + length &&
           memcmp(bytes->bytes + offset, signature, length) == 0;
}

bool foreign_check_bytes(const char *path, const Buffer *bytes, Error *error)
{
    for (size_t i = 0; i < COUNT_OF(binary_formats); i++) {
        if (has_at(bytes, binary_formats[i].offset, binary_formats[i].signature,
                   binary_formats[i].length))
            return refuse(path, binary_formats[i].name, binary_formats[i].advice, error);
    }
    // These have signatures so short that text could have them too.
    if (has_at(bytes, 0, BYTES("BM")) && has_at(bytes, 6, BYTES("\0\0\0\0")))
        return refuse(path, "a BMP image", AS_PNG, error);
    if (has_at(bytes, 3, BYTES("\0\xE0\xA5")))
        return refuse(path, "an Aseprite image", AS_PNG, error);
    const char *text = buffer_string(bytes);
    if (text[0] == 'P' && text[1] >= '1' && text[1] <= '7' && text[2] && strchr(" \r\n", text[2]))
        return refuse(path, "a Netpbm image (PBM, PGM or PPM)", AS_PNG, error);
    return true;
}

// A drawing may begin with '[' too, but not go on and end as a list does.
static bool is_list(const char *text)
{
    const char *end = strrchr(text, ']');
    return text[0] == '[' && end && end[1 + strspn(end + 1, SPACES ",;")] == '\0' &&
           strchr("[{\"'-0123456789", text[1 + strspn(text + 1, SPACES)]);
}

bool foreign_check_text(const char *path, const char *text, Error *error)
{
    text += strspn(text, SPACES);
    for (size_t i = 0; i < COUNT_OF(text_formats); i++) {
        const char *start = text_formats[i].start;
        if (strncmp(text, start, strlen(start)) == 0 && strstr(text, text_formats[i].sign))
            return refuse(path, text_formats[i].name, text_formats[i].advice, error);
    }
    return !is_list(text) ||
           refuse(path, "a list in JSON or in code",
                  "save numbers as CSV, and give rows of text as a scenario's `rows`", error);
}
