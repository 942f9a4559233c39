// A way round discs. It starts from the open place that wedge.c finds. With onward corners it is
// looked for close at hand, by flood.c. Without, lattice.c searches, unless a flood shows at once
// that the goal is shut in.
#include <stdlib.h>
#include <string.h>

#include "nav/search.h"
#include "nav/wedge.h"

static bool find_close_at_hand(Search *search, Footprint *footprint, const LatticeQuery *among,
                               Path *path)
{
    const PathQuery *query = among->goal->query;
    const Flood *flood = search->flood;
    FloodVerdict verdict =
        flood_search(search->flood, among->goal, among->anchor, &footprint->work);
    path->undecided = verdict == FLOOD_UNDECIDED;
    if (verdict != FLOOD_FOUND)
        return true;
    bool enough_memory = ARRAY_PUSH(&search->corners, query->from);
    for (uint32_t i = flood->count - 1; enough_memory && i > 0; i--)
        enough_memory = search_add_corner(search, footprint, flood->way[i]);
    if (!enough_memory || !search_add_end(search, footprint, flood->way[0]))
        return false;
    const Vec2 *rest = query->onward + flood->onward;
    uint32_t count = query->onward_count - flood->onward;
    return count == 0 || (search_add_corner(search, footprint, rest[0]) &&
                          ARRAY_APPEND(&search->corners, rest + 1, count - 1));
}

static bool find_from_open_place(Search *search, Footprint *footprint, const PathQuery *query,
                                 Path *path)
{
    const Grid *grid = footprint->grid;
    const Lattice *lattice = &search->lattice;
    Goal goal;
    LatticeQuery among = {&goal, query->from, .cheapest = footprint->prices.cheapest};
    Cell start;
    if ((!goal_prepare(&goal, grid, query) && !query->partial) ||
        (grid && !footprint_find_start(footprint, query->from, &start)))
        return true;
    if (grid) {
        if (!search_list_hops(search, footprint))
            return false;
        among.anchor = footprint_centre(footprint, start);
        among.going = footprint->prices.even ? NULL : footprint->prices.going;
        among.hops = search->hops.items;
        among.hop_count = search->hops.count;
    }
    search->searches++;
    if (!search->flood && !(search->flood = malloc(sizeof *search->flood)))
        return false;
    if (query->onward) {
        path->undecided = among.hop_count > 0 || among.going;
        return path->undecided || find_close_at_hand(search, footprint, &among, path);
    }
    if (among.hop_count == 0 && !query->partial &&
        flood_finds_goal_sealed(search->flood, &goal, among.anchor, &footprint->work))
        return true;
    if (!lattice_search(&search->lattice, &among, &footprint->work))
        return false;
    if (lattice->way.count == 0)
        return true;
    if (!ARRAY_PUSH(&search->corners, query->from))
        return false;
    for (uint32_t i = lattice->way.count - 1; i > 0; i--) {
        const Waypoint *waypoint = &lattice->way.items[i];
        if ((waypoint->link && !search_add_link(search, footprint, waypoint->link, path)) ||
            !search_add_corner(search, footprint, waypoint->place))
            return false;
    }
    path->falls_short = lattice->falls_short;
    return search_add_end(search, footprint, lattice->way.items[0].place);
}

// Where it backs out to is a corner, unless it can make for the next one as it stands.
bool find_among_discs(Search *search, Footprint *footprint, const PathQuery *query, Path *path)
{
    PathQuery freed = *query;
    freed.from = wedge_exit(footprint->grid, query);
    if (!find_from_open_place(search, footprint, &freed, path))
        return false;
    uint32_t count = search->corners.count;
    if (count == 0 || vec2_equal(freed.from, query->from) ||
        (!(path->link && path->on_foot == 0) &&
         footprint_fits(footprint, query->from, search->corners.items[1]) &&
         discs_clear(query, query->from, search->corners.items[1])))
        return true;
    if (!ARRAY_PUSH(&search->corners, query->from))
        return false;
    memmove(search->corners.items + 1, search->corners.items, count * sizeof(Vec2));
    path->on_foot++;
    return true;
}
