#include "world/state/actor.h"

static void report(Actor *actor, const BrainEvent *event)
{
    const Passage *passage = NULL;
    if (event->of_machine && !(passage = lane_keep(actor->lane, event->passage, sizeof *passage)))
        return;
    BrainEvent *kept = &lane_record(actor->lane, RECORD_BRAIN, actor->slot)->brain;
    *kept = *event;
    if (passage)
        kept->passage = passage;
    if (event->explanation) {
        size_t size = offsetof(Explanation, inputs) + event->explanation->count * sizeof(Input);
        kept->explanation = lane_keep(actor->lane, event->explanation, size);
    }
    actor->lane->journal.has_failure |= event->kind == BRAIN_FAILURE;
    actor->stirred |= brain_event_changes_state(event->kind);
}

void actor_begin(Actor *actor, Lane *lane, Slot slot)
{
    World *world = lane->world;
    *actor = (Actor){
        .mind = {.scope = {.random = &world->random, .actor = actor},
                 .now = world->tick,
                 .tick_rate = world->model->tick_rate,
                 .detail = world->options.diagnostics ? DETAIL_REASONS : DETAIL_CHANGES,
                 .report = report},
        .world = world,
        .lane = lane,
        .slot = NO_SLOT,
    };
    if (slot != NO_SLOT)
        actor_become(actor, slot);
}
