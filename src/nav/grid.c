// The cells are kept twice, by rows and by columns, so that a scan in any direction reads whole
// words. An edit writes the rows, and then brings all that is derived from them up to date for the
// tiles that it touched: the columns, the regions, and the counts that pick the nth walkable cell.
//
// With terrain there is also a byte for each cell, and the bits say which of those can be walked.
// One who walks other kinds, or a line of sight, gets a view: a second set of bits and regions over
// the same bytes, so that everything that reads a grid serves them too. Views hang on a list, to
// which any thread may add, and follow each edit. They are only a cache.
#include "nav/grid.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/hash.h"

enum { MOST_VIEWS_KEPT = 32 }; // through an edit; past that, those still wanted are made again

const Terrain terrain_plain = {
    .kinds = (const TerrainKind[]){{"wall", '#', TERRAIN_USUAL_HEIGHT},
                                   {"floor", '.', TERRAIN_USUAL_HEIGHT}},
    .going = (const Going[]){{1, 1}, {1, 1}},
    .kind_count = TERRAIN_BUILT_IN,
    .walks = 1 << TERRAIN_FLOOR,
    .see_through = 1 << TERRAIN_FLOOR,
    .plain = true,
};

// Cells from `left` and `top` up to, but without, `right` and `bottom`. Wide, so that no patch can
// overflow it.
typedef struct {
    int64_t left, top, right, bottom;
} CellBox;

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t most(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static CellBox patch_box(const Patch *patch)
{
    int64_t left = patch->origin.x, top = patch->origin.y;
    return (CellBox){left, top, left + patch->width, top + patch->height};
}

static CellBox grid_box(const Grid *grid)
{
    Patch bounds = grid_bounds(grid);
    return patch_box(&bounds);
}

static CellBox box_round(CellBox a, CellBox b)
{
    return (CellBox){least(a.left, b.left), least(a.top, b.top), most(a.right, b.right),
                     most(a.bottom, b.bottom)};
}

static CellBox box_overlap(CellBox a, CellBox b)
{
    return (CellBox){most(a.left, b.left), most(a.top, b.top), least(a.right, b.right),
                     least(a.bottom, b.bottom)};
}

static bool box_empty(CellBox box)
{
    return box.right <= box.left || box.bottom <= box.top;
}

static bool check_size(CellBox box, Error *error)
{
    int64_t width = box.right - box.left, height = box.bottom - box.top;
    if (box_empty(box))
        return error_set(error, ERROR_INPUT, "a map needs at least one row and one column");
    if (width > GRID_MAX_SIDE || height > GRID_MAX_SIDE || width * height > GRID_MAX_CELLS)
        return error_set(error, ERROR_INPUT,
                         "the map would be %" PRId64 " by %" PRId64
                         " cells; the limit is %d on a side and %d in all",
                         width, height, GRID_MAX_SIDE, GRID_MAX_CELLS);
    if (least(box.left, box.top) < -GRID_MAX_COORDINATE ||
        most(box.right, box.bottom) > GRID_MAX_COORDINATE)
        return error_set(error, ERROR_INPUT, "a map must lie within %d cells of (0, 0)",
                         GRID_MAX_COORDINATE);
    return true;
}

static size_t cell_bytes(const Grid *grid)
{
    return ((size_t)grid->rows.length + 2) * ((size_t)grid->rows.line_count + 2);
}

static void free_grid(Grid *grid)
{
    bits_free(&grid->rows);
    bits_free(&grid->columns);
    regions_free(&grid->regions);
    free(grid->walkable_above);
    free(grid->passages);
    if (!grid->viewed)
        free(grid->cells);
    free(grid);
}

static void drop_views(Grid *grid)
{
    for (Grid *view = atomic_exchange(&grid->next_view, NULL), *next; view; view = next) {
        next = atomic_load(&view->next_view);
        free_grid(view);
    }
}

// A grid that is all wall and has no bit set, or a view of `viewed` with none. NULL when memory
// runs out.
static Grid *allocate(CellBox box, const Terrain *terrain, const Grid *viewed)
{
    int32_t width = (int32_t)(box.right - box.left), height = (int32_t)(box.bottom - box.top);
    Grid *grid = calloc(1, sizeof *grid);
    if (!grid)
        return NULL;
    atomic_init(&grid->references, 1);
    atomic_init(&grid->next_view, NULL);
    grid->origin = (Cell){(int32_t)box.left, (int32_t)box.top};
    grid->edition = hash_bytes(&box, sizeof box, 0);
    grid->terrain = terrain;
    grid->walks = terrain->walks;
    grid->present = kind_bit(TERRAIN_WALL) | kind_bit(TERRAIN_FLOOR);
    grid->census[TERRAIN_WALL] = (uint32_t)width * (uint32_t)height;
    grid->viewed = viewed;
    grid->walkable_above = calloc((size_t)height + 1, sizeof *grid->walkable_above);
    bool made = grid->walkable_above && bits_init(&grid->rows, width, height) &&
                bits_init(&grid->columns, height, width) &&
                regions_init(&grid->regions, width, height);
    if (made && !terrain->plain) {
        grid->cells = viewed ? viewed->cells : calloc(cell_bytes(grid), 1);
        grid->passages = calloc(terrain->link_count + 1, sizeof *grid->passages);
        made = grid->cells && grid->passages;
    }
    if (made)
        return grid;
    free_grid(grid);
    return NULL;
}

// The first passage that is no less than `passage`.
static uint32_t find_passage(const Grid *grid, uint64_t passage)
{
    uint32_t low = 0;
    for (uint32_t high = grid->passage_count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (grid->passages[middle] < passage)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void list_passages(Grid *grid)
{
    grid->passage_count = 0;
    for (uint32_t i = 0; i < grid->terrain->link_count; i++) {
        const Link *link = &grid->terrain->links[i];
        uint64_t from = grid_region(grid, cell_at(link->from));
        uint64_t to = grid_region(grid, cell_at(link->to)), passage = from << 32 | to;
        uint32_t at = find_passage(grid, passage);
        if (!from || !to || from == to ||
            (at < grid->passage_count && grid->passages[at] == passage))
            continue;
        memmove(&grid->passages[at + 1], &grid->passages[at],
                (grid->passage_count++ - at) * sizeof passage);
        grid->passages[at] = passage;
    }
}

static void count_rows(Grid *grid, int32_t top, int32_t bottom)
{
    uint32_t *above = grid->walkable_above, old_total = above[bottom];
    for (int32_t y = top; y < bottom; y++) {
        above[y + 1] = above[y];
        for (int32_t x = 0; x < grid->rows.length; x += 64)
            above[y + 1] += (uint32_t)__builtin_popcountll(bits_from(&grid->rows, y, x));
    }
    uint32_t gained = above[bottom] - old_total;
    for (int32_t y = bottom; y < grid->rows.line_count; y++)
        above[y + 1] += gained;
}

// Brings all that is derived from the rows up to date, after the cells in `box` were written.
static void refresh(Grid *grid, CellBox box)
{
    int32_t left = (int32_t)box.left - grid->origin.x, right = (int32_t)box.right - grid->origin.x;
    int32_t top = (int32_t)box.top - grid->origin.y, bottom = (int32_t)box.bottom - grid->origin.y;
    TileBox tiles = {left / TILE_SIDE, top / TILE_SIDE, (right - 1) / TILE_SIDE,
                     (bottom - 1) / TILE_SIDE};
    for (int32_t y = tiles.top; y <= tiles.bottom; y++) {
        for (int32_t x = tiles.left; x <= tiles.right; x++)
            bits_transpose_block(&grid->rows, y * TILE_SIDE, x * TILE_SIDE, &grid->columns);
    }
    regions_update(&grid->regions, &grid->rows, &grid->columns, tiles);
    count_rows(grid, top, bottom);
    list_passages(grid);
}

// Sets the bits of `box` from a patch that covers it, whose rows lie `stride` bytes apart.
static void write_bits(Grid *grid, CellBox box, const Patch *patch, int64_t stride)
{
    for (int64_t y = box.top; y < box.bottom; y++) {
        for (int64_t x = box.left; x < box.right; x += BITS_SPAN) {
            int32_t count = (int32_t)least(BITS_SPAN, box.right - x);
            int64_t first = (y - patch->origin.y) * stride + x - patch->origin.x;
            uint64_t bits = !patch->kinds && kinds_have(grid->walks, patch->fill) ? UINT64_MAX : 0;
            for (int32_t i = 0; patch->kinds && i < count; i++)
                bits |= (uint64_t)kinds_have(grid->walks, patch->kinds[first + i] & CELL_KIND) << i;
            bits_write(&grid->rows, (int32_t)y - grid->origin.y, (int32_t)x - grid->origin.x, count,
                       bits);
        }
    }
    refresh(grid, box);
}

static uint8_t *cell_in(const Grid *grid, int64_t x, int64_t y)
{
    return &grid->cells[grid_index(grid, (int32_t)x - grid->origin.x, (int32_t)y - grid->origin.y)];
}

// Sets the bits of `box` from the bytes.
static void derive_bits(Grid *grid, CellBox box)
{
    Patch cells = grid_bounds(grid);
    cells.kinds = cell_in(grid, grid->origin.x, grid->origin.y);
    write_bits(grid, box, &cells, cells.width + 2);
    if (grid->viewed) {
        grid->edition = grid->viewed->edition;
        grid->present = grid->viewed->present;
    }
}

static KindSet kinds_in_column(const uint8_t *middle, ptrdiff_t stride)
{
    return kind_bit(middle[-stride] & CELL_KIND) | kind_bit(*middle & CELL_KIND) |
           kind_bit(middle[stride] & CELL_KIND);
}

static bool several(KindSet kinds)
{
    return (kinds & (kinds - 1)) != 0;
}

static void mark_mixed(Grid *grid, CellBox box)
{
    ptrdiff_t stride = grid->rows.length + 2;
    for (int64_t y = box.top; y < box.bottom; y++) {
        uint8_t *cell = cell_in(grid, box.left, y);
        KindSet behind = kinds_in_column(cell - 1, stride), here = kinds_in_column(cell, stride);
        for (int64_t x = box.left; x < box.right; x++, cell++) {
            KindSet ahead = kinds_in_column(cell + 1, stride), round = behind | here | ahead;
            *cell = (*cell & CELL_KIND) | (several(round) ? CELL_MIXED : 0) |
                    (several(round & ~kind_bit(TERRAIN_WALL)) ? CELL_MIXED_BESIDES_WALL : 0);
            behind = here;
            here = ahead;
        }
    }
}

static void write_kinds(Grid *grid, CellBox box, const Patch *patch, int64_t stride)
{
    for (int64_t y = box.top; y < box.bottom; y++) {
        uint8_t *row = cell_in(grid, box.left, y);
        int64_t first = (y - patch->origin.y) * stride + box.left - patch->origin.x;
        for (int64_t x = 0; x < box.right - box.left; x++) {
            grid->census[row[x] & CELL_KIND]--;
            row[x] = patch->kinds ? patch->kinds[first + x] & CELL_KIND : patch->fill;
            assert(row[x] < grid->terrain->kind_count);
            grid->census[row[x]]++;
        }
        grid->edition = hash_bytes(row, (size_t)(box.right - box.left), grid->edition);
    }
    CellBox near = {box.left - 1, box.top - 1, box.right + 1, box.bottom + 1};
    mark_mixed(grid, box_overlap(near, grid_box(grid)));
    grid->present = 0;
    for (uint32_t kind = 0; kind < grid->terrain->kind_count; kind++)
        grid->present |= grid->census[kind] > 0 ? kind_bit(kind) : 0;
}

static void write_patch(Grid *grid, const Patch *patch)
{
    CellBox box = box_overlap(grid_box(grid), patch_box(patch));
    assert(!box_empty(box) && atomic_load(&grid->references) == 1 && !grid->viewed);
    grid->edition = hash_bytes(&box, sizeof box, grid->edition);
    if (!grid->cells) {
        write_bits(grid, box, patch, patch->width);
        const Bits *rows = &grid->rows;
        grid->edition = hash_bytes(rows->first + (box.top - grid->origin.y) * rows->stride,
                                   (size_t)((box.bottom - box.top) * rows->stride), grid->edition);
        return;
    }
    write_kinds(grid, box, patch, patch->width);
    uint32_t views = 0;
    for (Grid *each = grid; each; each = atomic_load(&each->next_view), views++)
        derive_bits(each, box);
    if (views > MOST_VIEWS_KEPT)
        drop_views(grid);
}

Grid *grid_new(const Patch *patch, Error *error)
{
    if (!check_size(patch_box(patch), error))
        return NULL;
    Grid *grid = allocate(patch_box(patch), patch_terrain(patch), NULL);
    if (grid)
        write_patch(grid, patch);
    else
        error_memory(error);
    return grid;
}

// Two threads may make the same view at once. Only one is put on the list.
const Grid *grid_find_view(const Grid *grid, KindSet walks)
{
    assert(grid->cells);
    grid = grid->viewed ? grid->viewed : grid;
    Grid *at = (Grid *)grid, *made = NULL;
    while (at->walks != walks) {
        Grid *next = atomic_load(&at->next_view);
        if (!next && !made) {
            made = allocate(grid_box(grid), grid->terrain, grid);
            if (!made)
                return NULL;
            made->walks = walks;
            derive_bits(made, grid_box(grid));
        }
        if (!next && atomic_compare_exchange_strong(&at->next_view, &next, made))
            return made;
        at = next;
    }
    if (made)
        free_grid(made);
    return at;
}

bool grid_connect_links(Grid *grid)
{
    assert(!atomic_load(&grid->next_view));
    free(grid->passages);
    grid->passages = calloc(grid->terrain->link_count + 1, sizeof *grid->passages);
    if (grid->passages)
        list_passages(grid);
    return grid->passages != NULL;
}

Grid *grid_retain(Grid *grid)
{
    if (grid)
        atomic_fetch_add(&grid->references, 1);
    return grid;
}

void grid_release(Grid *grid)
{
    if (!grid || atomic_fetch_sub(&grid->references, 1) > 1)
        return;
    drop_views(grid);
    free_grid(grid);
}

static void copy_whole(Grid *copy, const Grid *grid)
{
    memcpy(copy->rows.memory, grid->rows.memory, bits_bytes(&grid->rows));
    memcpy(copy->columns.memory, grid->columns.memory, bits_bytes(&grid->columns));
    memcpy(copy->walkable_above, grid->walkable_above,
           ((size_t)grid->rows.line_count + 1) * sizeof *grid->walkable_above);
    regions_copy(&copy->regions, &grid->regions);
    copy->edition = grid->edition;
    if (grid->cells) {
        memcpy(copy->cells, grid->cells, cell_bytes(grid));
        memcpy(copy->census, grid->census, sizeof grid->census);
    }
}

static void copy_into_larger(Grid *copy, const Grid *grid)
{
    copy->edition ^= grid->edition;
    if (grid->cells) {
        Patch cells = grid_bounds(grid);
        cells.kinds = cell_in(grid, grid->origin.x, grid->origin.y);
        write_kinds(copy, grid_box(grid), &cells, cells.width + 2);
        derive_bits(copy, grid_box(copy)); // a gap is wall, which some can walk
        return;
    }
    Cell shift = {grid->origin.x - copy->origin.x, grid->origin.y - copy->origin.y};
    for (int32_t y = 0; y < grid->rows.line_count; y++) {
        for (int32_t x = 0; x < grid->rows.length; x += BITS_SPAN) {
            int32_t count = (int32_t)least(BITS_SPAN, grid->rows.length - x);
            bits_write(&copy->rows, y + shift.y, x + shift.x, count, bits_from(&grid->rows, y, x));
        }
    }
    refresh(copy, grid_box(grid));
}

bool grid_check_stamp(const Grid *grid, const Patch *patch, bool grow, Error *error)
{
    CellBox own = grid_box(grid), added = patch_box(patch);
    if (box_empty(added))
        return error_set(error, ERROR_INPUT, "the size must be at least 1 by 1");
    if (grow)
        return check_size(box_round(own, added), error);
    if (box_empty(box_overlap(own, added)))
        return error_set(error, ERROR_INPUT,
                         "the cells lie outside the map, which runs from (%" PRId64 ", %" PRId64
                         ") to (%" PRId64 ", %" PRId64 ")",
                         own.left, own.top, own.right - 1, own.bottom - 1);
    return true;
}

bool grid_stamp(Grid **grid, const Patch *patch, bool grow, Error *error)
{
    if (!grid_check_stamp(*grid, patch, grow, error))
        return false;
    CellBox own = grid_box(*grid), wanted = grow ? box_round(own, patch_box(patch)) : own;
    bool widens = memcmp(&own, &wanted, sizeof own) != 0;
    if (widens || atomic_load(&(*grid)->references) > 1) {
        Grid *copy = allocate(wanted, (*grid)->terrain, NULL);
        if (!copy)
            return error_memory(error);
        if (widens)
            copy_into_larger(copy, *grid);
        else
            copy_whole(copy, *grid);
        grid_release(*grid);
        *grid = copy;
    }
    write_patch(*grid, patch);
    return true;
}

Patch grid_bounds(const Grid *grid)
{
    return (Patch){grid->origin, grid->rows.length, grid->rows.line_count,
                   .terrain = grid->terrain};
}

size_t grid_bytes(const Grid *grid)
{
    size_t bytes = grid->cells ? cell_bytes(grid) : 0;
    for (const Grid *each = grid; each; each = atomic_load(&((Grid *)each)->next_view)) {
        bytes += sizeof *grid + bits_bytes(&grid->rows) + bits_bytes(&grid->columns) +
                 regions_bytes(&grid->regions) +
                 ((size_t)grid->rows.line_count + 1) * sizeof *grid->walkable_above +
                 grid->terrain->link_count * sizeof *grid->passages;
    }
    return bytes;
}

uint32_t grid_region(const Grid *grid, Cell cell)
{
    if (!grid_walkable(grid, cell))
        return 0;
    return regions_find(&grid->regions, &grid->rows, cell.x - grid->origin.x,
                        cell.y - grid->origin.y);
}

// Breadth first over the regions, each of which goes by the first passage out of it.
static bool passages_lead(const Grid *grid, uint64_t start, uint32_t goal)
{
    uint16_t queue[2 * TERRAIN_MAX_LINKS];
    uint64_t seen[2 * TERRAIN_MAX_LINKS / 64] = {0};
    uint32_t queued = 0;
    for (uint32_t taken = 0; start != goal; start = (uint32_t)grid->passages[queue[taken++]]) {
        for (uint32_t i = find_passage(grid, start << 32);
             i < grid->passage_count && grid->passages[i] >> 32 == start &&
             !(seen[i / 64] >> i % 64 & 1);
             i++) {
            seen[i / 64] |= UINT64_C(1) << i % 64;
            queue[queued++] = (uint16_t)i;
        }
        if (taken == queued)
            return false;
    }
    return true;
}

bool grid_leads(const Grid *grid, Cell from, Cell to)
{
    uint32_t start = grid_region(grid, from), goal = grid_region(grid, to);
    return start != 0 && goal != 0 &&
           (start == goal || (grid->passage_count > 0 && passages_lead(grid, start, goal)));
}

double grid_tallest(const Grid *grid, KindSet kinds)
{
    double tallest = -INFINITY;
    for (kinds &= grid->present; kinds; kinds &= kinds - 1)
        tallest = greater(tallest, grid->terrain->kinds[__builtin_ctzll(kinds)].height);
    return tallest;
}

uint32_t grid_walkable_count(const Grid *grid)
{
    return grid->walkable_above[grid->rows.line_count];
}

Cell grid_walkable_cell(const Grid *grid, uint32_t index)
{
    assert(index < grid_walkable_count(grid));
    int32_t y = 0;
    for (int32_t beyond = grid->rows.line_count; beyond - y > 1;) {
        int32_t middle = (y + beyond) / 2;
        if (grid->walkable_above[middle] <= index)
            y = middle;
        else
            beyond = middle;
    }
    int32_t to_skip = (int32_t)(index - grid->walkable_above[y]), x = 0;
    uint64_t cells = bits_from(&grid->rows, y, x);
    while (to_skip >= __builtin_popcountll(cells)) {
        to_skip -= __builtin_popcountll(cells);
        x += 64;
        cells = bits_from(&grid->rows, y, x);
    }
    for (; to_skip > 0; to_skip--)
        cells &= cells - 1;
    return (Cell){grid->origin.x + x + __builtin_ctzll(cells), grid->origin.y + y};
}

// The nearest walkable cell so far. Of two as near, it is the first row by row.
typedef struct {
    Vec2 point;
    Cell cell;
    double squared_distance;
} Nearest;

static void offer_cell(Nearest *nearest, Cell cell)
{
    Vec2 offset = vec2_sub((Vec2){cell.x + 0.5, cell.y + 0.5}, nearest->point);
    double squared = vec2_dot(offset, offset);
    bool earlier = cell.y != nearest->cell.y ? cell.y < nearest->cell.y : cell.x < nearest->cell.x;
    if (squared < nearest->squared_distance || (squared == nearest->squared_distance && earlier))
        *nearest = (Nearest){nearest->point, cell, squared};
}

// Offers the first walkable cell on each side of column `x`. False if the row is too far to matter.
static bool offer_row(Nearest *nearest, const Grid *grid, int32_t x, int32_t y)
{
    double gap = grid->origin.y + y + 0.5 - nearest->point.y;
    if (y < 0 || y >= grid->rows.line_count || gap * gap > nearest->squared_distance)
        return false;
    for (int32_t at = x; at < grid->rows.length; at += BITS_SPAN) {
        uint64_t cells = bits_from(&grid->rows, y, at);
        if (cells) {
            at += __builtin_ctzll(cells);
            offer_cell(nearest, (Cell){grid->origin.x + at, grid->origin.y + y});
            break;
        }
    }
    for (int32_t at = x - 1; at >= 0; at -= BITS_SPAN) {
        uint64_t cells = bits_until(&grid->rows, y, at);
        if (cells) {
            at -= __builtin_clzll(cells);
            offer_cell(nearest, (Cell){grid->origin.x + at, grid->origin.y + y});
            break;
        }
    }
    return true;
}

bool grid_nearest_walkable(const Grid *grid, Vec2 point, Cell *nearest)
{
    if (grid_walkable_count(grid) == 0)
        return false;
    double far = 2.0 * GRID_MAX_COORDINATE;
    point = (Vec2){lesser(greater(-far, point.x), far), lesser(greater(-far, point.y), far)};
    Cell under = cell_at(point);
    int32_t x = (int32_t)most(0, least(under.x - grid->origin.x, grid->rows.length - 1));
    int32_t y = (int32_t)most(0, least(under.y - grid->origin.y, grid->rows.line_count - 1));
    Nearest found = {.point = point, .squared_distance = INFINITY};
    for (int32_t apart = 0;; apart++) {
        bool below = offer_row(&found, grid, x, y + apart);
        bool above = offer_row(&found, grid, x, y - apart - 1);
        if (!below && !above)
            break;
    }
    *nearest = found.cell;
    return true;
}
