#include "world/state/actor.h"

// What is good only during the report.
__attribute__((noinline)) static void keep_details(Lane *lane, BrainEvent *kept)
{
    const Explanation *explanation = kept->explanation;
    if (explanation) {
        size_t size = offsetof(Explanation, inputs) + explanation->count * sizeof(Input);
        kept->explanation = lane_keep(lane, explanation, size);
    }
    if (kept->of_machine)
        kept->passage = lane_keep(lane, kept->passage, sizeof *kept->passage);
}

static void report(Actor *actor, const BrainEvent *event)
{
    Lane *lane = actor->lane;
    lane->journal.has_failure |= event->kind == BRAIN_FAILURE;
    actor->stirred |= brain_event_changes_state(event->kind);
    BrainEvent *kept = &lane_record(lane, RECORD_BRAIN, actor->slot)->brain;
    *kept = *event;
    if (event->explanation || event->of_machine)
        keep_details(lane, kept);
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
