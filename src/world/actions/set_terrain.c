// The `set_terrain` action: an agent changes the map.
#include "world/actions/actions.h"
#include "world/sense/ground.h"

enum { EDIT_AT, EDIT_TO, EDIT_SIZE };
static const Field fields[] = {
    {"at", "A point or an agent, in the first cell.", TAKES_VALUE(TYPES_PLACE), .required = true},
    {"to", "The kind of terrain that the cells become.", TAKES_TERRAIN, .required = true},
    {"size", "The width and height in cells. The default is one cell.", TAKES_VALUE(TYPES_POINT)},
    {0},
};

static int32_t whole_side(double cells)
{
    return (int32_t)lesser(cells + 0.5, GRID_MAX_SIDE);
}

static Status set_terrain(Actor *actor, const Action *action, void *state)
{
    (void)state;
    const World *world = actor->world;
    const Argument *arguments = action->arguments;
    Vec3 at = place_of(actor, arguments[EDIT_AT].expr), size = {1, 1};
    if (arguments[EDIT_SIZE].expr)
        size = expr_point(arguments[EDIT_SIZE].expr, &actor->mind.scope);
    if (!is_place(at))
        return fail_because(actor, "the place is unset");
    if (!(size.x >= 0.5 && size.y >= 0.5))
        return fail_because(actor, "the size is unset, or less than a cell");
    Intent intent = {INTENT_EDIT, .edit = {cell_under(world, vec3_flat(at)),
                                           {whole_side(size.x), whole_side(size.y)},
                                           (uint8_t)arguments[EDIT_TO].index}};
    if (!world->grid || !grid_holds(world->grid, intent.edit.at))
        return fail_because(actor, "the place is off the map");
    intend(actor, action, intent);
    return STATUS_SUCCESS;
}

const ActionType action_set_terrain = {
    .name = "set_terrain",
    .help = "Changes cells of the map at the end of the tick. Fails if the first is off it.",
    FIELDS(fields),
    .start = set_terrain,
};
