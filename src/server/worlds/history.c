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

// False when memory runs out.
static bool add_entry(History **history, Tick tick, const Buffer *commands, Budget *budget)
{
    size_t size = sizeof(History) + commands->length + 1;
    History *entry = commands->failed ? NULL : malloc(size);
    if (!entry)
        return false;
    *entry = (History){.earlier = *history, .references = 1, .tick = tick};
    entry->total = size + (*history ? (*history)->total : 0);
    memcpy(entry->commands, commands->bytes, commands->length + 1);
    budget_charge(budget, &entry->charged, size);
    *history = entry;
    return true;
}

bool history_add(History **history, const World *world, Budget *budget)
{
    if (*history && (*history)->tick >= world_tick(world))
        return true;
    Buffer commands = {0};
    write_client_commands(world_journal(world), &commands);
    bool none = commands.length == 0 && !commands.failed;
    bool fine = none || add_entry(history, world_tick(world), &commands, budget);
    buffer_free(&commands);
    return fine;
}

bool history_read(History **history, Recording *recording, Tick last, Budget *budget, Error *error)
{
    Rows rows =
        rows_start(recording->database, "SELECT tick, command FROM commands WHERE source = 'client'"
                                        " AND tick <= ?1 ORDER BY tick, seq");
    rows_bind_integer(&rows, 1, last);
    Buffer commands = {0};
    bool fine = true;
    for (bool more = rows_next(&rows); more && fine;) {
        Tick tick = (Tick)rows_integer(&rows, 0);
        buffer_clear(&commands);
        json_open(&commands, '[');
        for (; more && rows_integer(&rows, 0) == tick; more = rows_next(&rows))
            json_raw(&commands, rows_text(&rows, 1));
        json_close(&commands, ']');
        fine = add_entry(history, tick, &commands, budget);
    }
    buffer_free(&commands);
    return rows_end(&rows, error) && (fine || error_memory(error));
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
