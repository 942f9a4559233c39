#include "nav/goal.h"

#include "nav/sight.h"

int32_t block_side(double radius)
{
    return -cell_line(-lesser(greater(1, 2 * (radius - SIGHT_SLACK)), GRID_MAX_SIDE));
}

bool goal_is_near(const Goal *goal, Vec2 place, Vec2 *end)
{
    const PathQuery *query = goal->query;
    Vec2 offset = vec2_sub(query->to, place);
    double most = query->reach + goal->last_leg;
    if (vec2_dot(offset, offset) > most * most)
        return false;
    double distance = vec2_length(offset);
    *end = distance <= query->reach
               ? place
               : vec2_sub(query->to, vec2_scale(offset, query->reach / distance));
    if (goal->grid &&
        (sight_clearance(goal->grid, *end, goal->clearance) < goal->clearance - SIGHT_SLACK ||
         !sight_fits(goal->grid, place, *end, query->radius)))
        return false;
    return !query->accepts || query->accepts(query->data, *end);
}

void goal_blocks(const Goal *goal, Cell *low, Cell *high)
{
    const Grid *grid = goal->grid;
    double far = goal->query->reach + goal->last_leg, half = goal->side * 0.5;
    Vec2 to = vec2_sub(goal->query->to, (Vec2){grid->origin.x + half, grid->origin.y + half});
    *low = cell_at((Vec2){greater(to.x - far, 0), greater(to.y - far, 0)});
    *high = cell_at((Vec2){lesser(to.x + far, grid->rows.length - goal->side),
                           lesser(to.y + far, grid->rows.line_count - goal->side)});
}

static bool can_be_reached(const Goal *goal)
{
    const Grid *grid = goal->grid;
    Cell low, high, from = cell_at(goal->query->from);
    goal_blocks(goal, &low, &high);
    for (int32_t y = grid->origin.y + low.y; y <= grid->origin.y + high.y; y++) {
        for (int32_t x = grid->origin.x + low.x; x <= grid->origin.x + high.x; x++) {
            Vec2 centre = {x + goal->side * 0.5, y + goal->side * 0.5}, end;
            if (grid_box_open(grid, (Cell){x, y}, (Cell){x + goal->side - 1, y + goal->side - 1}) &&
                grid_leads(grid, from, (Cell){x, y}) && goal_is_near(goal, centre, &end))
                return true;
        }
    }
    return false;
}

bool goal_prepare(Goal *goal, const Grid *grid, const PathQuery *query)
{
    int32_t side = block_side(query->radius);
    *goal = (Goal){grid, query, side, query->radius, 1};
    if (query->reach == 0) { // it is sent to the point, however near to a wall that is
        goal->clearance = 0;
        goal->last_leg += 0.75 * side;
    }
    if (!grid || can_be_reached(goal))
        return true;
    if (side > 1 || goal->clearance <= LEAST_CLEARANCE)
        return false;
    goal->clearance = LEAST_CLEARANCE;
    return can_be_reached(goal);
}

bool goal_is_parted(const Grid *grid, const PathQuery *query)
{
    Goal goal = {grid, query, 1, .last_leg = 0.5};
    Vec2 reach = {query->reach, query->reach};
    if (grid_box_open(grid, cell_at(vec2_sub(query->to, reach)),
                      cell_at(vec2_add(query->to, reach))))
        return false;
    Cell low, high;
    goal_blocks(&goal, &low, &high);
    for (int32_t y = grid->origin.y + low.y; y <= grid->origin.y + high.y; y++) {
        for (int32_t x = grid->origin.x + low.x; x <= grid->origin.x + high.x; x++) {
            Vec2 centre = {x + 0.5, y + 0.5};
            if (grid_walkable(grid, (Cell){x, y}) &&
                vec2_distance(centre, query->to) <= query->reach + goal.last_leg &&
                !sight_fits(grid, centre, query->to, query->radius))
                return true;
        }
    }
    return false;
}

Vec2 goal_edge_of_block(const Goal *goal, Vec2 centre)
{
    double room = greater(goal->side * 0.5 - goal->query->radius, 0);
    Vec2 to = goal->query->to;
    return (Vec2){clamp(to.x, centre.x - room, centre.x + room),
                  clamp(to.y, centre.y - room, centre.y + room)};
}
