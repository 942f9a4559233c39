#include "support/plain_astar.h"

#include <stdlib.h>

// Whole-number costs, so that equal estimates tie exactly. A diagonal step is out by 1e-11.
#define STRAIGHT (INT64_C(1) << 32)
#define DIAGONAL INT64_C(6074001000)

typedef struct {
    int64_t cost;
    uint32_t reached, closed; // the number of the last search in which it was
} Visit;

typedef struct {
    int64_t estimate;
    int32_t remaining; // in cells
    int32_t cell;
} Entry;

// The arrays have a border of walls, and serve every search without being cleared.
struct PlainAstar {
    Cell origin;
    int32_t stride;
    uint8_t *open;
    Visit *visits;
    Entry *heap;
    size_t heap_count;
    uint32_t search;
    int64_t halves[2][TERRAIN_MAX_KINDS]; // a kind's share of a straight and a diagonal step
};

static void *must_allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        abort();
    return memory;
}

PlainAstar *plain_astar_new(const Patch *cells)
{
    PlainAstar *astar = must_allocate(1, sizeof *astar);
    size_t width = (size_t)cells->width, height = (size_t)cells->height;
    size_t count = (width + 2) * (height + 2);
    astar->origin = cells->origin;
    astar->stride = cells->width + 2;
    astar->open = must_allocate(count, 1);
    astar->visits = must_allocate(count, sizeof *astar->visits);
    astar->heap = must_allocate(8 * count, sizeof *astar->heap);
    for (size_t y = 0; y < height; y++)
        memcpy(&astar->open[(y + 1) * (width + 2) + 1], &cells->kinds[y * width], width);
    const Terrain *terrain = patch_terrain(cells);
    for (uint32_t kind = 0; kind < terrain->kind_count; kind++) {
        astar->halves[0][kind] = (int64_t)(terrain->going[kind].cost * STRAIGHT / 2);
        astar->halves[1][kind] = (int64_t)(terrain->going[kind].cost * DIAGONAL / 2);
    }
    return astar;
}

void plain_astar_free(PlainAstar *astar)
{
    free(astar->open);
    free(astar->visits);
    free(astar->heap);
    free(astar);
}

// Ties go to the cell nearer the goal.
static bool before(Entry a, Entry b)
{
    return a.estimate - (a.remaining < b.remaining) < b.estimate;
}

static void push(PlainAstar *astar, Entry entry)
{
    size_t at = astar->heap_count++;
    for (; at > 0 && before(entry, astar->heap[(at - 1) / 2]); at = (at - 1) / 2)
        astar->heap[at] = astar->heap[(at - 1) / 2];
    astar->heap[at] = entry;
}

static int32_t pop(PlainAstar *astar)
{
    Entry *heap = astar->heap, top = heap[0], last = heap[--astar->heap_count];
    size_t at = 0;
    for (size_t child = 1; child < astar->heap_count; child = 2 * at + 1) {
        child += child + 1 < astar->heap_count && before(heap[child + 1], heap[child]);
        if (!before(heap[child], last))
            break;
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = last;
    return top.cell;
}

// `gap` is from the cell to the goal.
static void reach(PlainAstar *astar, int32_t cell, int64_t cost, Cell gap)
{
    Visit *visit = &astar->visits[cell];
    if (visit->reached == astar->search && visit->cost <= cost)
        return;
    visit->cost = cost;
    visit->reached = astar->search;
    int32_t across = abs(gap.x), down = abs(gap.y);
    int64_t remaining =
        (across + down) * STRAIGHT + (across < down ? across : down) * (DIAGONAL - 2 * STRAIGHT);
    push(astar, (Entry){cost + remaining, across + down, cell});
}

// Compiled twice, so that lengths pay nothing for costs.
static inline __attribute__((always_inline)) double search(PlainAstar *astar, Cell from, Cell to,
                                                           bool weighted)
{
    static const Cell steps[] = {{1, 0}, {-1, 0}, {0, 1},  {0, -1},
                                 {1, 1}, {-1, 1}, {1, -1}, {-1, -1}};
    const uint8_t *open = astar->open;
    int32_t stride = astar->stride;
    Cell end = {to.x - astar->origin.x + 1, to.y - astar->origin.y + 1};
    int32_t goal = end.y * stride + end.x;
    int32_t start = goal + (from.y - to.y) * stride + from.x - to.x;
    if (!open[start] || !open[goal])
        return INFINITY;
    astar->search++;
    astar->heap_count = 0;
    reach(astar, start, 0, (Cell){to.x - from.x, to.y - from.y});
    while (astar->heap_count > 0) {
        int32_t cell = pop(astar);
        Visit *visit = &astar->visits[cell];
        if (cell == goal)
            return (double)visit->cost / STRAIGHT;
        if (visit->closed == astar->search)
            continue;
        visit->closed = astar->search;
        Cell gap = {end.x - cell % stride, end.y - cell / stride};
        for (int i = 0; i < 8; i++) {
            int32_t across = steps[i].x, down = steps[i].y * stride;
            if (!open[cell + across + down] || !open[cell + across] || !open[cell + down])
                continue;
            const int64_t *halves = astar->halves[i >= 4];
            int64_t step = weighted ? halves[open[cell]] + halves[open[cell + across + down]]
                           : i < 4  ? STRAIGHT
                                    : DIAGONAL;
            reach(astar, cell + across + down, visit->cost + step,
                  (Cell){gap.x - steps[i].x, gap.y - steps[i].y});
        }
    }
    return INFINITY;
}

double plain_astar_length(PlainAstar *astar, Cell from, Cell to)
{
    return search(astar, from, to, false);
}

double plain_astar_cost(PlainAstar *astar, Cell from, Cell to)
{
    return search(astar, from, to, true);
}
