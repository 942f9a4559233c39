// The `find_point` action: somewhere to go.
#include "world/actions/actions.h"
#include "world/sense/ground.h"
#include "world/state/pose.h"

enum { FIND_KEY, FIND_AROUND, FIND_RADIUS, FIND_WHERE, FIND_BEST };
static const Field fields[] = {
    {"key", "Takes the point.", TAKES_KEY(TYPES_POINT), .required = true},
    {"around", "A point or an agent. The default is the agent itself.", TAKES_VALUE(TYPES_PLACE)},
    {"radius", "How far from there.", TAKES_AMOUNT, .required = true},
    {"where", "A condition that the `candidate` point must meet.", TAKES_TEST(TYPES_BOOL),
     .candidate = TYPE_POINT},
    {"best", "Of the `candidate` points, the one for which this is highest.",
     TAKES_TEST(TYPES_NUMBER), .candidate = TYPE_POINT},
    {0},
};

// Random points tried before every cell is. A `best` tries every cell of a disc up to this size.
enum { SAMPLES = 32, BEST_SAMPLES = 128 };
#define SMALL_DISC_CELLS 16.0

typedef struct {
    Actor *actor;
    Vec3 centre;
    double radius;
    Vec2 position;
    bool bound;       // by walls
    const Grid *grid; // as they are to it
    Choosing choosing;
} Finding;

static double keep_inside(double at, double low, bool wall_below, bool wall_above, double margin)
{
    return clamp(at, wall_below ? low + margin : low, wall_above ? low + 1 - margin : low + 1);
}

// Moves a point within its cell so that the walker can stand there without overlapping a wall.
static Vec2 off_the_walls(const Finding *finding, Vec2 point)
{
    const World *world = finding->actor->world;
    double margin = lesser(radius_in(world, finding->actor->slot) / world->model->cell_size, 0.5);
    Vec2 at = in_cells(world, point);
    Cell cell = cell_at(at);
    int32_t side_x = at.x - cell.x < 0.5 ? -1 : 1, side_y = at.y - cell.y < 0.5 ? -1 : 1;
    bool corner = !grid_walkable(finding->grid, (Cell){cell.x + side_x, cell.y + side_y});
    bool wall_x = corner || !grid_walkable(finding->grid, (Cell){cell.x + side_x, cell.y});
    bool wall_y = corner || !grid_walkable(finding->grid, (Cell){cell.x, cell.y + side_y});
    at.x = keep_inside(at.x, cell.x, wall_x && side_x < 0, wall_x && side_x > 0, margin);
    at.y = keep_inside(at.y, cell.y, wall_y && side_y < 0, wall_y && side_y > 0, margin);
    return vec2_scale(at, world->model->cell_size);
}

// Of equally good points, the one with the least `rank` is kept.
static void offer(Finding *finding, Vec2 point, double rank)
{
    Vec3 candidate = snap_point((Vec3){point.x, point.y, finding->centre.z});
    point = vec3_flat(candidate);
    if (vec2_distance(point, vec3_flat(finding->centre)) <= finding->radius &&
        (!finding->bound ||
         ground_connects(finding->actor->world, finding->grid, finding->position, point)))
        choosing_offer(finding->actor, &finding->choosing, (Value){.point = candidate}, rank);
}

static void try_samples(Finding *finding, int count)
{
    Random *random = finding->actor->mind.scope.random;
    for (int i = 0; i < count && (finding->choosing.best || !finding->choosing.found); i++) {
        Vec2 offset;
        do {
            offset.x = random_between(random, -1, 1);
            offset.y = random_between(random, -1, 1);
        } while (vec2_dot(offset, offset) > 1);
        Vec2 point = vec2_add(vec3_flat(finding->centre), vec2_scale(offset, finding->radius));
        if (finding->bound && !ground_walkable(finding->actor->world, finding->grid, point))
            continue;
        point = finding->bound ? off_the_walls(finding, point) : point;
        offer(finding, point, vec2_distance(point, finding->position));
    }
}

// Offers each cell's centre, or where that is outside the disc, a point of the cell that is inside.
static void try_every_cell(Finding *finding)
{
    const World *world = finding->actor->world;
    Patch bounds = grid_bounds(world->grid);
    Vec2 centre = in_cells(world, vec3_flat(finding->centre));
    double size = world->model->cell_size, radius = finding->radius / size;
    double right = bounds.origin.x + bounds.width - 1, bottom = bounds.origin.y + bounds.height - 1;
    Cell low = cell_at((Vec2){clamp(centre.x - radius, bounds.origin.x, right),
                              clamp(centre.y - radius, bounds.origin.y, bottom)});
    Cell high = cell_at((Vec2){clamp(centre.x + radius, bounds.origin.x, right),
                               clamp(centre.y + radius, bounds.origin.y, bottom)});
    Random order = {random_bits(finding->actor->mind.scope.random)};
    for (int32_t y = low.y; y <= high.y; y++) {
        for (int32_t x = low.x; x <= high.x; x++) {
            if (!grid_walkable(finding->grid, (Cell){x, y}))
                continue;
            Vec2 at = {x + 0.5, y + 0.5};
            bool outside = vec2_distance(at, centre) > radius;
            if (outside && finding->choosing.best && radius >= 1)
                continue;
            if (outside)
                at = (Vec2){clamp(centre.x, x + 0.02, x + 0.98),
                            clamp(centre.y, y + 0.02, y + 0.98)};
            at = vec2_scale(at, size);
            offer(finding, at,
                  finding->choosing.best ? vec2_distance(at, finding->position)
                                         : random_unit(&order) + outside);
        }
    }
}

static Status find_point(Actor *actor, const Action *action, void *state)
{
    (void)state;
    const World *world = actor->world;
    const Argument *arguments = action->arguments;
    Going going[TERRAIN_MAX_KINDS];
    Finding finding = {
        .actor = actor,
        .position = vec3_flat(position_in(world, actor->slot)),
        .bound = world->grid && actor->agent->body == BODY_WALKER,
        .grid = footing_now(actor, going).grid,
        .choosing = {arguments[FIND_WHERE].expr, arguments[FIND_BEST].expr},
    };
    finding.centre = place_of(actor, arguments[FIND_AROUND].expr);
    finding.radius = number_in(actor, action, FIND_RADIUS);
    if (!is_place(finding.centre) || !(finding.radius >= 0))
        return fail_because(actor, "the centre or the radius is unset");
    finding.centre = snap_point(finding.centre);
    finding.radius = lesser(finding.radius, MAX_COORDINATE);

    double cells = finding.radius / world->model->cell_size;
    if (!(finding.bound && finding.choosing.best && cells >= 2 && cells <= SMALL_DISC_CELLS))
        try_samples(&finding, finding.choosing.best ? BEST_SAMPLES : SAMPLES);
    if (finding.bound && !finding.choosing.found)
        try_every_cell(&finding);
    if (!finding.choosing.found)
        return fail_because(actor, "no reachable point in the radius will do");
    actor_write(actor, arguments[FIND_KEY].variable, finding.choosing.chosen, action->label);
    return STATUS_SUCCESS;
}

const ActionType action_find_point = {
    .name = "find_point",
    .help =
        "Picks a reachable point within a radius, at random or by `best`. Fails if there is none.",
    FIELDS(fields),
    .start = find_point,
};
