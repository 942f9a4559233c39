#include "server/worlds/history.h"

#include <stdlib.h>
#include <string.h>

#include "json/write.h"

static void write_client_commands(const Journal *journal, Buffer *out)
{
    for (uint32_t i = 0; i < journal->records.count; i++) {
        const Record *record = &journal->records.items[i];
        if (record->kind != RECORD_COMMAND || record->command.source != SOURCE_CLIENT)
            continue;
        if (out->length == 0)
            json_open(out, '[');
        json_raw(out, record->command.applied->json);
    }
    if (out->length > 0)
        json_close(out, ']');
}

bool history_add(History **history, const World *world, Budget *budget)
{
    if (*history && (*history)->tick >= world_tick(world))
        return true;
    Buffer commands = {0};
    write_client_commands(world_journal(world), &commands);
    size_t size = sizeof(History) + commands.length + 1;
    bool none = commands.length == 0 && !commands.failed;
    History *entry = none || commands.failed ? NULL : malloc(size);
    if (entry) {
        *entry = (History){.earlier = *history, .references = 1, .tick = world_tick(world)};
        memcpy(entry->commands, commands.bytes, commands.length + 1);
        budget_charge(budget, &entry->charged, size);
        *history = entry;
    }
    buffer_free(&commands);
    return none || entry;
}

History *history_retain(History *history)
{
    if (history)
        atomic_fetch_add(&history->references, 1);
    return history;
}

void history_release(History *history, Budget *budget)
{
    while (history && atomic_fetch_sub(&history->references, 1) == 1) {
        History *earlier = history->earlier;
        budget_charge(budget, &history->charged, 0);
        free(history);
        history = earlier;
    }
}
