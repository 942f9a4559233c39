// Searches back through a recording in a time that does not grow with its length: over the ticks
// since the latest checkpoint, and then at the one tick which that checkpoint names. With no
// checkpoint, the first part is the whole past.
#include "explain/inquiry.h"

// A checkpoint holds no landmarks of an agent that had gone, so the one before its end must serve.
static Tick last_tick_of(const Inquiry *inquiry, const char *agent, Tick tick)
{
    Rows rows =
        rows_start(inquiry->recording->database,
                   "SELECT despawn_tick FROM agents WHERE agent = ?1 AND despawn_tick < ?2");
    rows_bind_text(&rows, 1, agent);
    rows_bind_integer(&rows, 2, tick);
    Tick last = rows_next(&rows) ? (Tick)rows_integer(&rows, 0) : tick;
    Error unheard;
    return rows_end(&rows, &unheard) ? last : 0;
}

Past inquiry_past(Inquiry *inquiry, const char *agent, Tick tick)
{
    tick = last_tick_of(inquiry, agent, tick);
    if (tick == 0)
        return (Past){0};
    Checkpoint *checkpoint = &inquiry->checkpoint;
    if (tick <= checkpoint->tick || tick > inquiry->checkpoint_serves) {
        checkpoint_free(checkpoint);
        *checkpoint = checkpoint_read(inquiry->recording, tick - 1, NULL);
        inquiry->checkpoint_serves = tick;
    }
    return (Past){checkpoint->tick > 0 ? checkpoint->tick + 1 : 0,
                  landmarks_of(&checkpoint->landmarks, text_id(agent))};
}

Lookback lookback_start(Inquiry *inquiry, const char *query, const char *agent, Tick tick,
                        uint64_t subject)
{
    Past past = inquiry_past(inquiry, agent, tick);
    const Landmark *landmark = landmarks_find(past.landmarks, subject);
    Rows rows = rows_start(inquiry->recording->database, query);
    rows_bind_text(&rows, 1, agent);
    rows_bind_integer(&rows, 2, tick);
    rows_bind_integer(&rows, 3, past.since);
    rows_bind_integer(&rows, 4, tick);
    return (Lookback){rows, landmark ? landmark->tick : TICK_NEVER};
}

bool lookback_next(Lookback *lookback)
{
    Rows *rows = &lookback->rows;
    if (rows_next(rows))
        return true;
    if (rows->status != SQLITE_DONE || lookback->landmark == TICK_NEVER)
        return false;
    rows->status = sqlite3_reset(rows->statement);
    rows_bind_integer(rows, 3, lookback->landmark);
    rows_bind_integer(rows, 4, lookback->landmark);
    lookback->landmark = TICK_NEVER;
    return rows_next(rows);
}
