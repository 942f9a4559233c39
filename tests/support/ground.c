#include "support/ground.h"

#include <stdlib.h>

#include "support/unit.h"

static Ground blank(Cell origin, int32_t width, int32_t height)
{
    uint8_t *bytes = calloc((size_t)width, (size_t)height);
    assert_non_null(bytes);
    return (Ground){.cells = {origin, width, height, bytes}, .bytes = bytes};
}

static Ground finish(Ground ground)
{
    Error error;
    ground.grid = grid_new(&ground.cells, &error);
    assert_non_null(ground.grid);
    return ground;
}

Ground ground_drawn(const char *rows)
{
    int32_t width = (int32_t)strcspn(rows, "\n"), height = (int32_t)strlen(rows) / (width + 1);
    Ground ground = blank((Cell){0, 0}, width, height);
    for (int32_t i = 0; i < width * height; i++)
        ground.bytes[i] = rows[i + i / width] == '.';
    return finish(ground);
}

static void add_box(Ground *ground, Random *random)
{
    int32_t width = ground->cells.width, height = ground->cells.height;
    int32_t left = (int32_t)random_below(random, (uint32_t)width);
    int32_t top = (int32_t)random_below(random, (uint32_t)height);
    int32_t length = 1 + (int32_t)random_below(random, (uint32_t)(width + height) / 3 + 1);
    int32_t thickness = 1 + (int32_t)random_below(random, 3);
    bool upright = random_below(random, 2);
    for (int32_t y = top; y < height && y < top + (upright ? length : thickness); y++) {
        for (int32_t x = left; x < width && x < left + (upright ? thickness : length); x++)
            ground->bytes[y * width + x] = 0;
    }
}

Ground ground_random(Random *random, uint32_t most_side)
{
    static const double densities[] = {0, 0.002, 0.02, 0.1, 0.25, 0.4};
    Cell origin;
    origin.x = (int32_t)random_below(random, 200) - 150;
    origin.y = (int32_t)random_below(random, 200) - 150;
    int32_t width = 1 + (int32_t)random_below(random, most_side);
    int32_t height = 1 + (int32_t)random_below(random, most_side);
    Ground ground = blank(origin, width, height);
    double density = densities[random_below(random, sizeof densities / sizeof *densities)];
    for (int32_t i = 0; i < width * height; i++)
        ground.bytes[i] = random_unit(random) >= density;
    for (uint32_t boxes = random_below(random, (uint32_t)(width + height) / 8 + 1); boxes; boxes--)
        add_box(&ground, random);
    return finish(ground);
}

void ground_free(Ground *ground)
{
    grid_release(ground->grid);
    free(ground->bytes);
}

bool ground_open(const Ground *ground, int32_t x, int32_t y)
{
    const Patch *cells = &ground->cells;
    x -= cells->origin.x;
    y -= cells->origin.y;
    return x >= 0 && y >= 0 && x < cells->width && y < cells->height &&
           cells->kinds[y * cells->width + x];
}

Cell ground_any_cell(const Ground *ground, Random *random)
{
    Cell cell = ground->cells.origin;
    cell.x += (int32_t)random_below(random, (uint32_t)ground->cells.width);
    cell.y += (int32_t)random_below(random, (uint32_t)ground->cells.height);
    return cell;
}

static double distance_at(Vec2 from, Vec2 to, double part, Cell cell)
{
    Vec2 point = vec2_add(from, vec2_scale(vec2_sub(to, from), part));
    Vec2 nearest = {clamp(point.x, cell.x, cell.x + 1), clamp(point.y, cell.y, cell.y + 1)};
    return vec2_distance(point, nearest);
}

// The distance to a square is convex along a line, so a ternary search finds its least.
static double distance_to_cell(Vec2 from, Vec2 to, Cell cell)
{
    double low = 0, high = 1;
    for (int i = 0; i < 50; i++) {
        double third = (high - low) / 3;
        if (distance_at(from, to, low + third, cell) < distance_at(from, to, high - third, cell))
            high -= third;
        else
            low += third;
    }
    return distance_at(from, to, low, cell);
}

double ground_clearance(const Ground *ground, Vec2 from, Vec2 to, double limit)
{
    Cell low = cell_at((Vec2){lesser(from.x, to.x) - limit, lesser(from.y, to.y) - limit});
    Cell high = cell_at((Vec2){greater(from.x, to.x) + limit, greater(from.y, to.y) + limit});
    Vec2 along = vec2_sub(to, from);
    double least = limit, band = (limit + 1) * vec2_length(along);
    for (int32_t y = low.y; y <= high.y; y++) {
        for (int32_t x = low.x; x <= high.x; x++) {
            double aside = vec2_cross(along, vec2_sub((Vec2){x + 0.5, y + 0.5}, from));
            if (!ground_open(ground, x, y) && fabs(aside) <= band)
                least = lesser(least, distance_to_cell(from, to, (Cell){x, y}));
        }
    }
    return least;
}
