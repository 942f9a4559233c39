// A run is a stretch of walkable cells in one row of a tile, and a part is a set of runs that
// connect inside the tile. No path cuts a corner, so cells connect by their sides alone.
#include "nav/regions.h"

#include <stdlib.h>

enum {
    ROW_RUNS = TILE_SIDE / 2,         // the most that a row, or an edge, can hold
    TILE_RUNS = TILE_SIDE * ROW_RUNS, // a run's number comes from where it starts
    EDGE_PARTS = 4 * ROW_RUNS,        // labels below this are parts that reach an edge
};

// The pairs of parts that meet across one edge.
typedef struct {
    uint8_t count;
    uint8_t here[ROW_RUNS], there[ROW_RUNS];
} Seam;

// All that joining the tiles needs to know of one.
typedef struct {
    uint8_t part_count;
    Seam east, south;
} Edges;

struct Tile {
    Edges edges;
    uint16_t labels[TILE_RUNS];
};

static size_t tile_count(const Regions *regions)
{
    return (size_t)regions->across * (size_t)regions->down;
}

bool regions_init(Regions *regions, int32_t width, int32_t height)
{
    regions->across = (width + TILE_SIDE - 1) / TILE_SIDE;
    regions->down = (height + TILE_SIDE - 1) / TILE_SIDE;
    regions->tiles = calloc(tile_count(regions), sizeof *regions->tiles);
    regions->roots = calloc(tile_count(regions) * EDGE_PARTS, sizeof *regions->roots);
    return regions->tiles && regions->roots;
}

void regions_free(Regions *regions)
{
    free(regions->tiles);
    free(regions->roots);
}

size_t regions_bytes(const Regions *regions)
{
    return tile_count(regions) * (sizeof *regions->tiles + EDGE_PARTS * sizeof *regions->roots);
}

void regions_copy(Regions *regions, const Regions *source)
{
    memcpy(regions->tiles, source->tiles, tile_count(source) * sizeof *source->tiles);
    memcpy(regions->roots, source->roots, tile_count(source) * EDGE_PARTS * sizeof *source->roots);
}

// Disjoint sets, in which a parent is always less than its child.
static uint32_t find_root(uint32_t *parents, uint32_t member)
{
    while (parents[member] != member)
        member = parents[member] = parents[parents[member]];
    return member;
}

static void unite(uint32_t *parents, uint32_t a, uint32_t b)
{
    a = find_root(parents, a);
    b = find_root(parents, b);
    parents[a < b ? b : a] = a < b ? a : b;
}

static uint64_t run_starts(uint64_t cells)
{
    return cells & ~(cells << 1);
}

// The run that covers column `x` of a tile's row `y`, whose cells are given.
static uint32_t run_at(uint64_t cells, int32_t x, int32_t y)
{
    int32_t start = x - __builtin_clzll(run_starts(cells) << (63 - x));
    return (uint32_t)(y * ROW_RUNS + start / 2);
}

static void unite_runs(const uint64_t cells[TILE_SIDE], uint32_t parents[TILE_RUNS])
{
    for (int32_t y = 0; y < TILE_SIDE; y++) {
        for (uint64_t rest = run_starts(cells[y]); rest; rest &= rest - 1) {
            uint32_t run = run_at(cells[y], __builtin_ctzll(rest), y);
            parents[run] = run;
        }
        uint64_t shared = y > 0 ? cells[y] & cells[y - 1] : 0;
        for (uint64_t rest = run_starts(shared); rest; rest &= rest - 1) {
            int32_t x = __builtin_ctzll(rest);
            unite(parents, run_at(cells[y], x, y), run_at(cells[y - 1], x, y - 1));
        }
    }
}

static void label_tile(Tile *tile, const Bits *rows, int32_t left, int32_t top)
{
    uint64_t cells[TILE_SIDE] = {0};
    for (int32_t y = 0; y < TILE_SIDE && top + y < rows->line_count; y++)
        cells[y] = bits_from(rows, top + y, left);
    uint32_t parents[TILE_RUNS];
    unite_runs(cells, parents);

    for (uint32_t run = 0; run < TILE_RUNS; run++)
        tile->labels[run] = (uint16_t)(EDGE_PARTS + run);
    tile->edges.part_count = 0;
    for (int32_t y = 0; y < TILE_SIDE; y++) {
        bool whole_row = y == 0 || y == TILE_SIDE - 1;
        uint64_t on_edge = whole_row ? run_starts(cells[y]) : cells[y] & (UINT64_C(1) << 63 | 1);
        for (; on_edge; on_edge &= on_edge - 1) {
            uint32_t root = find_root(parents, run_at(cells[y], __builtin_ctzll(on_edge), y));
            if (tile->labels[root] >= EDGE_PARTS)
                tile->labels[root] = tile->edges.part_count++;
        }
    }
    for (int32_t y = 0; y < TILE_SIDE; y++) {
        for (uint64_t rest = run_starts(cells[y]); rest; rest &= rest - 1) {
            uint32_t run = run_at(cells[y], __builtin_ctzll(rest), y);
            tile->labels[run] = tile->labels[find_root(parents, run)];
        }
    }
}

static uint32_t tile_at(const Regions *regions, int32_t x, int32_t y)
{
    return (uint32_t)(y / TILE_SIDE * regions->across + x / TILE_SIDE);
}

static uint16_t label_at(const Regions *regions, const Bits *rows, int32_t x, int32_t y)
{
    uint64_t cells = bits_from(rows, y, x & -TILE_SIDE);
    uint32_t run = run_at(cells, x & (TILE_SIDE - 1), y & (TILE_SIDE - 1));
    return regions->tiles[tile_at(regions, x, y)].labels[run];
}

// Where a stretch of cells starts that is walkable both on `line` and on the next.
static uint64_t crossings(const Bits *bits, int32_t line, int32_t at)
{
    if (line + 1 >= bits->line_count)
        return 0;
    return run_starts(bits_from(bits, line, at) & bits_from(bits, line + 1, at));
}

static void seam_add(Seam *seam, uint16_t here, uint16_t there)
{
    for (uint8_t i = 0; i < seam->count; i++) {
        if (seam->here[i] == here && seam->there[i] == there)
            return;
    }
    seam->here[seam->count] = (uint8_t)here;
    seam->there[seam->count++] = (uint8_t)there;
}

// Whether the seams are other than they were.
static bool sew_tile(Regions *regions, const Bits *rows, const Bits *columns, int32_t left,
                     int32_t top)
{
    int32_t right = left + TILE_SIDE - 1, bottom = top + TILE_SIDE - 1;
    Edges *edges = &regions->tiles[tile_at(regions, left, top)].edges;
    Edges sewn = {.part_count = edges->part_count};
    for (uint64_t rest = crossings(columns, right, top); rest; rest &= rest - 1) {
        int32_t y = top + __builtin_ctzll(rest);
        seam_add(&sewn.east, label_at(regions, rows, right, y),
                 label_at(regions, rows, right + 1, y));
    }
    for (uint64_t rest = crossings(rows, bottom, left); rest; rest &= rest - 1) {
        int32_t x = left + __builtin_ctzll(rest);
        seam_add(&sewn.south, label_at(regions, rows, x, bottom),
                 label_at(regions, rows, x, bottom + 1));
    }
    bool differs = memcmp(edges, &sewn, sizeof sewn) != 0;
    *edges = sewn;
    return differs;
}

// Parts of one label lie together: most tiles use only their first, so a join reads few pages.
static uint32_t part_number(const Regions *regions, uint32_t tile, uint32_t label)
{
    return label * (uint32_t)tile_count(regions) + tile;
}

static void join_seam(Regions *regions, const Seam *seam, uint32_t tile, uint32_t next_tile)
{
    for (uint8_t i = 0; i < seam->count; i++) {
        unite(regions->roots, part_number(regions, tile, seam->here[i]),
              part_number(regions, next_tile, seam->there[i]));
    }
}

static void join_tiles(Regions *regions)
{
    uint32_t count = (uint32_t)tile_count(regions), *roots = regions->roots;
    for (uint32_t tile = 0; tile < count; tile++) {
        for (uint32_t label = 0; label < regions->tiles[tile].edges.part_count; label++)
            roots[part_number(regions, tile, label)] = part_number(regions, tile, label);
    }
    for (uint32_t tile = 0; tile < count; tile++) {
        const Edges *edges = &regions->tiles[tile].edges;
        join_seam(regions, &edges->east, tile, tile + 1);
        join_seam(regions, &edges->south, tile, tile + (uint32_t)regions->across);
    }
    for (uint32_t tile = 0; tile < count; tile++) {
        for (uint32_t label = 0; label < regions->tiles[tile].edges.part_count; label++) {
            uint32_t part = part_number(regions, tile, label);
            roots[part] = find_root(roots, part);
        }
    }
}

void regions_update(Regions *regions, const Bits *rows, const Bits *columns, TileBox changed)
{
    bool edges_differ = false;
    for (int32_t y = changed.top; y <= changed.bottom; y++) {
        for (int32_t x = changed.left; x <= changed.right; x++) {
            Tile *tile = &regions->tiles[y * regions->across + x];
            uint8_t old_count = tile->edges.part_count;
            label_tile(tile, rows, x * TILE_SIDE, y * TILE_SIDE);
            edges_differ |= tile->edges.part_count != old_count;
        }
    }
    // The tiles to the west and north hold the seams on those sides.
    for (int32_t y = changed.top - (changed.top > 0); y <= changed.bottom; y++) {
        for (int32_t x = changed.left - (changed.left > 0); x <= changed.right; x++)
            edges_differ |= sew_tile(regions, rows, columns, x * TILE_SIDE, y * TILE_SIDE);
    }
    if (edges_differ)
        join_tiles(regions);
}

uint32_t regions_find(const Regions *regions, const Bits *rows, int32_t x, int32_t y)
{
    uint32_t label = label_at(regions, rows, x, y);
    uint32_t part = part_number(regions, tile_at(regions, x, y), label);
    return 1 + (label < EDGE_PARTS ? regions->roots[part] : part);
}
