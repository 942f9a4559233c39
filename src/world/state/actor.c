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
    // Field by field, as it was just written: a wider read would have to wait for those writes.
    kept->kind = event->kind;
    kept->of_machine = event->of_machine;
    kept->node = event->node; // or its passage
    kept->reason = event->reason;
    kept->explanation = event->explanation;
    if (event->explanation || event->of_machine)
        keep_details(lane, kept);
}

void actor_begin(Actor *actor, Lane *lane, Slot slot)
{
    World *world = lane->world;
    // In parts, each of which the compiler fills with a few stores, and not with a slow loop.
    actor->mind.scope = (Scope){.random = &world->random, .actor = actor};
    actor->mind.now = world->tick;
    actor->mind.tick_rate = world->model->tick_rate;
    actor->mind.detail = world->options.diagnostics ? DETAIL_REASONS : DETAIL_CHANGES;
    actor->mind.report = report;
    actor->mind.focus = (StateFocus){0};
    actor->mind.reason = NULL;
    actor->mind.rest_until = actor->mind.wake = 0;
    actor->world = world;
    actor->lane = lane;
    actor->slot = NO_SLOT;
    actor->agent = NULL;
    actor->type = NULL;
    actor->stirred = actor->stranger = false;
    if (slot != NO_SLOT)
        actor_become(actor, slot);
}
