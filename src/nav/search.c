#include "nav/search.h"

#include <stdlib.h>

#include "nav/sight.h"

enum { CELLS_PER_WORK = 4 }; // of a straight line that is checked

Search *search_new(void)
{
    return calloc(1, sizeof(Search));
}

void search_free(Search *search)
{
    if (!search)
        return;
    frontier_free(&search->frontier);
    weighted_free(&search->weighted);
    lattice_free(&search->lattice);
    free(search->flood);
    free(search->hops.items);
    table_free(&search->known.indexes);
    free(search->known.lengths.items);
    free(search->corners.items);
    free(search);
}

size_t search_bytes(const Search *search)
{
    return sizeof *search + frontier_bytes(&search->frontier) + weighted_bytes(&search->weighted) +
           lattice_bytes(&search->lattice) + (search->flood ? sizeof *search->flood : 0) +
           ARRAY_BYTES(&search->hops) + table_bytes(&search->known.indexes) +
           ARRAY_BYTES(&search->known.lengths) + ARRAY_BYTES(&search->corners);
}

uint64_t search_count(const Search *search)
{
    return search->searches;
}

bool footprint_fits(Footprint *footprint, Vec2 from, Vec2 to)
{
    double cells = lesser(GRID_MAX_SIDE, fabs(to.x - from.x) + fabs(to.y - from.y));
    footprint->work += 1 + (uint32_t)cells / CELLS_PER_WORK;
    return !footprint->grid || sight_fits(footprint->grid, from, to, footprint->radius);
}

Vec2 footprint_centre(const Footprint *footprint, Cell block)
{
    Cell origin = footprint->grid->origin;
    return (Vec2){origin.x + block.x + footprint->side * 0.5,
                  origin.y + block.y + footprint->side * 0.5};
}

// Whether the walker can slide between a point and a block's centre. Inside the block it always
// may: it overlaps a wall there only because it stands, or was sent, too near to one.
static bool enters_block(Footprint *footprint, Vec2 point, Cell block)
{
    int32_t last = footprint->side - 1;
    if (!bits_box_open(&footprint->grid->rows, block.y, block.y + last, block.x, block.x + last))
        return false;
    Cell under = from_origin(footprint->grid, cell_at(point));
    bool inside = under.x >= block.x && under.x <= block.x + last && under.y >= block.y &&
                  under.y <= block.y + last;
    return inside || footprint_fits(footprint, point, footprint_centre(footprint, block));
}

bool footprint_block_near(Footprint *footprint, Vec2 point, Cell *block)
{
    Cell under = *block = from_origin(footprint->grid, cell_at(point));
    if (footprint->side == 1)
        return true;
    double nearest = INFINITY;
    for (int32_t y = under.y - footprint->side; y <= under.y + 1; y++) {
        for (int32_t x = under.x - footprint->side; x <= under.x + 1; x++, footprint->work++) {
            double distance = vec2_distance(point, footprint_centre(footprint, (Cell){x, y}));
            if (distance < nearest && enters_block(footprint, point, (Cell){x, y})) {
                nearest = distance;
                *block = (Cell){x, y};
            }
        }
    }
    return nearest < INFINITY;
}

// A flood has few discs, and the lattice an index of its many.
static bool clears(const Search *search, const PathQuery *among, Vec2 from, Vec2 to)
{
    return !among || (among->onward ? discs_clear(among, from, to)
                                    : lattice_clears(&search->lattice, among->discs, from, to));
}

bool search_add_corner(Search *search, Footprint *footprint, Vec2 corner)
{
    const Vec2 *corners = search->corners.items;
    uint32_t *count = &search->corners.count;
    if (vec2_equal(corners[*count - 1], corner))
        return true;
    while (
        *count >= footprint->anchor + 2 && footprint_fits(footprint, corners[*count - 2], corner) &&
        clears(search, footprint->among, corners[*count - 2], corner) &&
        (footprint->prices.even || path_may_cut(footprint->grid, footprint->prices.going,
                                                corners[*count - 2], corners[*count - 1], corner)))
        --*count;
    return ARRAY_PUSH(&search->corners, corner);
}

bool search_list_hops(Search *search, Footprint *footprint)
{
    const Grid *grid = footprint->grid;
    search->hops.count = 0;
    for (uint32_t i = 0; i < grid->terrain->link_count; i++) {
        const Link *link = &grid->terrain->links[i];
        Hop hop = {.link = (uint16_t)i};
        if (grid_walkable(grid, cell_at(link->from)) && grid_walkable(grid, cell_at(link->to)) &&
            footprint_block_near(footprint, link->from, &hop.from) &&
            footprint_block_near(footprint, link->to, &hop.to) && !ARRAY_PUSH(&search->hops, hop))
            return false;
    }
    return true;
}

bool search_add_link(Search *search, Footprint *footprint, const Link *link, Path *path)
{
    // Even one who stands on the link already has a corner to go to.
    if (!search_add_corner(search, footprint, link->from) ||
        (search->corners.count == 1 && !ARRAY_PUSH(&search->corners, link->from)))
        return false;
    if (!path->link)
        *path = (Path){.link = link, .on_foot = search->corners.count - 1};
    footprint->anchor = search->corners.count;
    return ARRAY_PUSH(&search->corners, link->to);
}

// One who is there already still has a corner to go to.
bool search_add_end(Search *search, Footprint *footprint, Vec2 end)
{
    return search_add_corner(search, footprint, end) &&
           (search->corners.count > 1 || ARRAY_PUSH(&search->corners, end));
}

bool footprint_find_start(Footprint *footprint, Vec2 from, Cell *start)
{
    return grid_walkable(footprint->grid, cell_at(from)) && footprint->side <= PATH_MAX_WIDTH &&
           footprint_block_near(footprint, from, start);
}
