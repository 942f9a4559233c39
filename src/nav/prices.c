#include "nav/prices.h"

#include "nav/line.h"
#include "nav/sight.h"

Prices prices_of(const Grid *grid, const Going *going)
{
    Prices prices = {going ? going : grid->terrain->going, INFINITY};
    double dearest = 0;
    for (KindSet kinds = grid->walks & grid->present; kinds; kinds &= kinds - 1) {
        prices.cheapest = lesser(prices.cheapest, prices.going[__builtin_ctzll(kinds)].cost);
        dearest = greater(dearest, prices.going[__builtin_ctzll(kinds)].cost);
    }
    prices.even = dearest <= prices.cheapest;
    return prices;
}

typedef struct {
    double cost, dearest;
} Toll;

// Adds what a line costs: its length in each cell, times that cell's cost.
static void add_toll(const Grid *grid, const Going *going, Vec2 from, Vec2 to, Toll *toll)
{
    Line line;
    double length = vec2_distance(from, to);
    for (bool more = line_begin(&line, grid, from, to); more; more = line_next(&line)) {
        double cost = going[grid_kind(grid, line_cell(&line))].cost;
        toll->cost += cost * length * (line.left - line.entered);
        if (line.left > line.entered)
            toll->dearest = greater(toll->dearest, cost);
    }
}

double path_line_cost(const Grid *grid, const Going *going, Vec2 from, Vec2 to)
{
    Prices prices = prices_of(grid, going);
    if (prices.even)
        return vec2_distance(from, to);
    Toll toll = {0};
    add_toll(grid, prices.going, from, to, &toll);
    return toll.cost / prices.cheapest;
}

bool path_may_cut(const Grid *grid, const Going *going, Vec2 from, Vec2 corner, Vec2 to)
{
    Prices prices = prices_of(grid, going);
    if (prices.even)
        return true;
    Toll legs = {0}, cut = {0};
    add_toll(grid, prices.going, from, corner, &legs);
    add_toll(grid, prices.going, corner, to, &legs);
    add_toll(grid, prices.going, from, to, &cut);
    return cut.dearest <= legs.dearest && cut.cost <= legs.cost * (1 + 0x1p-40);
}

bool line_is_cheapest(const Grid *grid, const Prices *prices, Vec2 from, Vec2 to)
{
    double to_a_link = INFINITY, from_there = INFINITY;
    for (uint32_t i = 0; i < grid->terrain->link_count; i++) {
        const Link *link = &grid->terrain->links[i];
        to_a_link = lesser(to_a_link, prices->cheapest * vec2_distance(from, link->from));
        from_there =
            lesser(from_there, link->cost + prices->cheapest * vec2_distance(link->to, to));
    }
    Toll toll = {0};
    if (!prices->even)
        add_toll(grid, prices->going, from, to, &toll);
    return toll.dearest <= prices->cheapest &&
           to_a_link + from_there >= prices->cheapest * vec2_distance(from, to);
}

bool path_is_straight(const Grid *grid, const PathQuery *query)
{
    if (!sight_fits(grid, query->from, query->to, query->radius))
        return false;
    if (grid->terrain->plain)
        return true;
    Prices prices = prices_of(grid, query->going);
    return line_is_cheapest(grid, &prices, query->from, query->to);
}
