// Maps that are a picture, a pixel to a cell. Colours are taken as they are stored, with no gamma
// or profile, since that is how a paint program's picker shows them. One row is held at a time.
#include <png.h>
#include <stdlib.h>
#include <string.h>

#include "maps/reading.h"

enum { SIGNATURE_SIZE = 8, CHANNELS = 4, HALF = 128 };

typedef struct {
    MapReading *reading;
    const Buffer *bytes;
    size_t offset;
    Legend legend;
    bool is_used[TERRAIN_MAX_KINDS];
    bool lacks_memory;
    Error *error;
} Picture;

bool png_map_recognise(const Buffer *bytes)
{
    return bytes->length >= SIGNATURE_SIZE &&
           png_sig_cmp((png_const_bytep)bytes->bytes, 0, SIGNATURE_SIZE) == 0;
}

static uint64_t key_of_colour(unsigned long rgb)
{
    return rgb + 1;
}

// "#rrggbb", or "#rgb".
static uint64_t key_of_mark(const char *mark)
{
    size_t digits = mark[0] == '#' ? strspn(mark + 1, "0123456789abcdefABCDEF") : 0;
    if ((digits != 3 && digits != 6) || mark[1 + digits] != '\0')
        return 0;
    unsigned long rgb = strtoul(mark + 1, NULL, 16);
    if (digits == 3)
        rgb = ((rgb & 0xF00) << 8 | (rgb & 0xF0) << 4 | (rgb & 0xF)) * 0x11;
    return key_of_colour(rgb);
}

static uint8_t kind_of_pixel(const Legend *legend, const uint8_t pixel[CHANNELS])
{
    unsigned red = pixel[0], green = pixel[1], blue = pixel[2];
    bool is_dark = 299 * red + 587 * green + 114 * blue < 1000 * HALF; // luma, by BT.601
    return pixel[3] < HALF
               ? TERRAIN_FLOOR
               : legend_kind(legend, key_of_colour(red << 16 | green << 8 | blue), is_dark);
}

static void on_read(png_structp png, png_bytep out, size_t length)
{
    Picture *picture = png_get_io_ptr(png);
    if (length > picture->bytes->length - picture->offset)
        png_error(png, "it is cut short");
    memcpy(out, picture->bytes->bytes + picture->offset, length);
    picture->offset += length;
}

static png_voidp on_allocate(png_structp png, png_alloc_size_t size)
{
    void *memory = malloc(size);
    ((Picture *)png_get_mem_ptr(png))->lacks_memory |= !memory;
    return memory;
}

static void on_free(png_structp png, png_voidp memory)
{
    (void)png;
    free(memory);
}

static void on_error(png_structp png, png_const_charp message)
{
    Picture *picture = png_get_error_ptr(png);
    if (picture->lacks_memory)
        error_memory(picture->error);
    else
        error_set(picture->error, ERROR_INPUT, "the PNG is damaged: %s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message)
{
    (void)png, (void)message;
}

// An interlaced picture comes as seven smaller ones, each of pixels that are evenly spaced.
static void read_pass(Picture *picture, png_structp png, Cell first, Cell step, uint8_t *row,
                      uint8_t *kinds)
{
    const Patch *cells = &picture->reading->map->cells;
    for (int32_t y = first.y; y < cells->height && first.x < cells->width; y += step.y) {
        png_read_row(png, row, NULL);
        const uint8_t *pixel = row;
        for (int32_t x = first.x; x < cells->width; x += step.x, pixel += CHANNELS) {
            uint8_t kind = kind_of_pixel(&picture->legend, pixel);
            kinds[y * cells->width + x] = kind;
            picture->is_used[kind] = true;
        }
    }
}

static bool read_pixels(Picture *picture, png_structp png, png_infop info)
{
    png_set_read_fn(png, picture, on_read);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); // ours are lower, and say more
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1); // all but the pixels'
    png_read_info(png, info);
    uint32_t width = png_get_image_width(png, info);
    uint8_t *kinds = map_make_cells(picture->reading, (Cell){0, 0}, width,
                                    png_get_image_height(png, info), picture->error);
    if (!kinds)
        return false;
    uint8_t *row = arena_take(&picture->reading->scratch, width, CHANNELS);
    if (!row)
        return error_memory(picture->error);
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xFF, PNG_FILLER_AFTER);
    png_read_update_info(png, info);
    assert(png_get_rowbytes(png, info) == (size_t)width * CHANNELS);
    if (png_get_interlace_type(png, info) == PNG_INTERLACE_NONE) {
        read_pass(picture, png, (Cell){0, 0}, (Cell){1, 1}, row, kinds);
        return true;
    }
    for (int pass = 0; pass < PNG_INTERLACE_ADAM7_PASSES; pass++) {
        read_pass(picture, png, (Cell){PNG_PASS_START_COL(pass), PNG_PASS_START_ROW(pass)},
                  (Cell){PNG_PASS_COL_OFFSET(pass), PNG_PASS_ROW_OFFSET(pass)}, row, kinds);
    }
    return true;
}

// libpng reports an error by a jump to here.
static bool try_pixels(Picture *picture, png_structp png, png_infop info)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    return read_pixels(picture, png, info);
}

// A colour that is a shade off looks right to the eye, and marks nothing.
static bool warn_of_unused_colours(const Picture *picture, Error *error)
{
    const MapOptions *options = picture->reading->options;
    for (uint32_t kind = 0; kind < options->kind_count; kind++) {
        const MapKind *marked = &options->kinds[kind];
        for (uint32_t i = 0; i < marked->marks.count && !picture->is_used[kind]; i++) {
            if (key_of_mark(marked->marks.items[i]) != 0 &&
                !map_warn(picture->reading, error, "no pixel is '%s', the mark of '%s'",
                          marked->marks.items[i], marked->name))
                return false;
        }
    }
    return true;
}

bool png_map_read(MapReading *reading, const Buffer *bytes, Error *error)
{
    static const MarkSyntax syntax = {"a colour, such as '#ff0000'", key_of_mark};
    Picture picture = {.reading = reading, .bytes = bytes, .error = error};
    png_structp png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, &picture, on_error,
                                               on_warning, &picture, on_allocate, on_free);
    png_infop info = png_create_info_struct(png);
    bool fine = (info || error_memory(error)) &&
                legend_make(reading->options, &syntax, &picture.legend, error) &&
                try_pixels(&picture, png, info) && warn_of_unused_colours(&picture, error);
    legend_describe(&picture.legend, "dark, opaque pixels", reading->map);
    png_destroy_read_struct(&png, &info, NULL);
    table_free(&picture.legend.kinds);
    return fine || error_prefix(error, "%s", reading->path);
}
