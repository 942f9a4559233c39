// Textbook A* over a byte a cell, with a binary heap and the octile distance. It shares nothing
// with the real search: the tests use it as their oracle, and the benchmark as its baseline.
#pragma once

#include "nav/grid.h"

typedef struct PlainAstar PlainAstar;

// Copies the cells, which must be given. Aborts when memory runs out.
PlainAstar *plain_astar_new(const Patch *cells);
void plain_astar_free(PlainAstar *astar);

// The shortest 8-way length with no corner cut, or INFINITY. Both cells must be on the map.
double plain_astar_length(PlainAstar *astar, Cell from, Cell to);
// The same by the costs of the cells' terrain, of which the cheapest must be 1 and only wall shut.
double plain_astar_cost(PlainAstar *astar, Cell from, Cell to);
