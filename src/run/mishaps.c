#include "run/mishaps.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "json/write.h"

#define NO_TOTAL UINT32_MAX

// Its place, or NO_TOTAL if there is no room for another reason.
// Sets `failed` when memory runs out.
static uint32_t count_one(Mishaps *mishaps, uint64_t key, const Mishap *like, bool *failed)
{
    const uint32_t *known = table_find(&mishaps->places, key | 1);
    uint32_t place = known ? *known : mishaps->list.count;
    if (!known && like->reason && place >= MISHAPS_COUNTED) // a scenario has only so many nodes
        return NO_TOTAL;
    if (!known) {
        Mishap first = *like;
        first.node = arena_text(&mishaps->arena, like->node, strlen(like->node));
        if (like->reason)
            first.reason = arena_text(&mishaps->arena, like->reason, strlen(like->reason));
        *failed = !first.node || !first.reason != !like->reason ||
                  !ARRAY_PUSH(&mishaps->list, first) ||
                  !table_set(&mishaps->places, key | 1, place);
        if (*failed)
            return NO_TOTAL;
    }
    mishaps->list.items[place].count++;
    return place;
}

static bool note_failure(Mishaps *mishaps, const World *world, const Record *record)
{
    const BrainEvent *event = &record->brain;
    Mishap like = {world_agent(world, record->agent).type, event->node->name, NULL, NO_TOTAL};
    uint64_t key = hash_bytes(&event->node->id, sizeof event->node->id, like.type->index);
    bool failed = false;
    like.total = count_one(mishaps, key, &like, &failed);
    if (like.total == NO_TOTAL)
        return !failed;
    Mishap *total = &mishaps->list.items[like.total];
    if (total->count <= MISHAP_LEAST) {
        world_agent_name(world, record->agent, total->agent);
        total->tick = world_tick(world);
    }
    like.reason = event->reason ? event->reason : "";
    count_one(mishaps, hash_bytes(like.reason, strlen(like.reason), key), &like, &failed);
    return !failed;
}

static bool observe(void *data, Run *run, Error *error)
{
    const Journal *journal = world_journal(run->world);
    if (!journal->has_failure || world_tick(run->world) <= ((Mishaps *)data)->since)
        return true;
    for (uint32_t seq = 0; seq < journal->records.count; seq++) {
        const Record *record = &journal->records.items[seq];
        const BrainEvent *event = &record->brain;
        if (record->kind == RECORD_BRAIN && event->kind == BRAIN_FAILURE &&
            event->node->kind == NODE_ACTION && !event->node->action.type->asks &&
            !note_failure(data, run->world, record))
            return error_memory(error);
    }
    return true;
}

bool mishaps_attach(Mishaps *mishaps, Run *run, Error *error)
{
    return run_attach(run, (Observer){observe, mishaps}, error);
}

// Of those with this `total`, the commonest after `last`, which may be NULL. Of equals, the first.
static const Mishap *next_commonest(const Mishaps *mishaps, uint32_t total, const Mishap *last)
{
    const Mishap *best = NULL;
    for (uint32_t i = 0; i < mishaps->list.count; i++) {
        const Mishap *one = &mishaps->list.items[i];
        bool later = !last || one->count < last->count || (one->count == last->count && one > last);
        if (one->total == total && later && (!best || one->count > best->count))
            best = one;
    }
    return best && (total != NO_TOTAL || best->count >= MISHAP_LEAST) ? best : NULL;
}

void mishaps_describe(const Mishaps *mishaps, Buffer *out)
{
    if (next_commonest(mishaps, NO_TOTAL, NULL))
        buffer_text(out, "Failing again and again:\n");
    const Mishap *node = NULL;
    for (int i = 0; i < MISHAP_NODES && (node = next_commonest(mishaps, NO_TOTAL, node)); i++) {
        buffer_printf(out, "  %s (%s), %" PRIu64 " times, as for %s at tick %" PRIu32 "\n",
                      node->node, node->type->name, node->count, node->agent, node->tick);
        uint32_t total = (uint32_t)(node - mishaps->list.items);
        const Mishap *why = NULL;
        for (int j = 0; j < MISHAP_REASONS && (why = next_commonest(mishaps, total, why)); j++) {
            buffer_printf(out, "    %" PRIu64 ": %s\n", why->count,
                          *why->reason ? why->reason : "it gave no reason");
        }
    }
}

void mishaps_write_json(const Mishaps *mishaps, Buffer *out)
{
    json_open(out, '[');
    const Mishap *node = NULL;
    for (int i = 0; i < MISHAP_NODES && (node = next_commonest(mishaps, NO_TOTAL, node)); i++) {
        json_open(out, '{');
        json_text_field(out, "type", node->type->name);
        json_text_field(out, "node", node->node);
        json_number_field(out, "failures", (double)node->count);
        json_text_field(out, "agent", node->agent);
        json_number_field(out, "tick", node->tick);
        json_key(out, "reasons");
        json_open(out, '[');
        uint32_t total = (uint32_t)(node - mishaps->list.items);
        const Mishap *why = NULL;
        for (int j = 0; j < MISHAP_REASONS && (why = next_commonest(mishaps, total, why)); j++) {
            json_open(out, '{');
            json_text_field(out, "reason", *why->reason ? why->reason : NULL);
            json_number_field(out, "failures", (double)why->count);
            json_close(out, '}');
        }
        json_close(out, ']');
        json_close(out, '}');
    }
    json_close(out, ']');
}

void mishaps_free(Mishaps *mishaps)
{
    free(mishaps->list.items);
    table_free(&mishaps->places);
    arena_free(&mishaps->arena);
}
