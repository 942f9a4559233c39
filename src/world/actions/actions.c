// What several actions share.
#include "world/actions/actions.h"

void choosing_offer(Actor *actor, Choosing *choosing, Value candidate, double distance)
{
    Scope *scope = &actor->mind.scope;
    scope->candidate = candidate;
    if (choosing->where && !expr_holds(choosing->where, scope))
        return;
    double score = choosing->best ? expr_scalar(choosing->best, scope) : 0;
    if (isnan(score))
        score = -INFINITY;
    if (choosing->found &&
        (score < choosing->score || (score == choosing->score && distance >= choosing->distance)))
        return;
    *choosing = (Choosing){choosing->where, choosing->best, true, candidate, score, distance};
}

Waypoints waypoints_in(Actor *actor, const Action *action, int field)
{
    const Argument *argument = &action->arguments[field];
    const Model *model = actor->world->model;
    if (!argument->variable && !argument->text)
        return (Waypoints){argument->points, .count = argument->count};
    double name = argument->variable ? actor->mind.scope.cells[argument->variable->cell]
                                     : (double)argument->text;
    if (isnan(name))
        return (Waypoints){.lacking = "the route is unset"};
    const uint32_t *index =
        model->places_by_name ? table_find(model->places_by_name, (TextId)name) : NULL;
    if (!index)
        return (Waypoints){.lacking = "the map has no route of that name"};
    return (Waypoints){.named = model->places[*index].points, model->places[*index].count};
}

uint32_t route_resume(Actor *actor, const Argument *progress, uint32_t count)
{
    double index = progress->variable ? actor->mind.scope.cells[progress->variable->cell] : 0;
    return index > 0 ? (uint32_t)lesser(index, count) : 0;
}

void route_announce(Actor *actor, const Action *action, const Argument *progress, uint32_t index,
                    Vec3 point)
{
    if (progress->variable)
        actor_write(actor, progress->variable, (Value){index}, action->label);
    if (isnan(point.x))
        return;
    Event event = event_with(EVENT_WAYPOINT, NO_SLOT);
    event.type = TYPE_POINT;
    event.value.point = point;
    lane_event(actor->lane, actor->slot, event);
}
