// The names of events, and the tick's hash. What is hashed, and in which order, is part of the
// rules: a change here changes every golden hash.
#include "world/journal/journal.h"

#include <string.h>

#include "base/hash.h"

const char *event_name(EventKind kind)
{
    static const char *const names[] = {
        [EVENT_DEATH] = "death",
        [EVENT_HIT] = "hit",
        [EVENT_MISS] = "miss",
        [EVENT_LAUNCH] = "launch",
        [EVENT_LOCK] = "lock",
        [EVENT_UNLOCK] = "unlock",
        [EVENT_MISSILE_WARNING] = "missile_warning",
        [EVENT_EVADE] = "evade",
        [EVENT_EVADE_SKIPPED] = "evade_skipped",
        [EVENT_WAYPOINT] = "waypoint",
        [EVENT_PATH] = "path",
        [EVENT_LOG] = "log",
        [EVENT_TASK] = "task",
        [EVENT_TASK_ABORTED] = "task_aborted",
        [EVENT_REFUSED] = "refused",
    };
    return names[kind];
}

// Words are hashed a block at a time. No record has more than MOST_WORDS.
enum { BLOCK_WORDS = 1024, MOST_WORDS = 8 };

// Each of these writes at `out`, and returns where the next word goes.

static inline uint64_t *put_word(uint64_t *out, uint64_t word)
{
    *out = word;
    return out + 1;
}

static inline uint64_t *put_pair(uint64_t *out, int32_t high, int32_t low)
{
    return put_word(out, (uint64_t)(uint32_t)high << 32 | (uint32_t)low);
}

// The signs of zero and the bits of NaN differ between platforms, and mean nothing here.
static inline uint64_t *put_number(uint64_t *out, double number)
{
    number += 0.0; // turns -0 into 0
    memcpy(out, &number, sizeof *out);
    return isnan(number) ? put_word(out, UINT64_MAX) : out + 1;
}

static inline uint64_t *put_point(uint64_t *out, Vec3 point)
{
    return put_number(put_number(put_number(out, point.x), point.y), point.z);
}

static inline uint64_t *put_value(uint64_t *out, ValueType type, const Value *value)
{
    if (type < TYPE_POINT || isnan(value->scalar))
        return put_number(out, value->scalar);
    return type == TYPE_POINT ? put_point(out, value->point)
                              : put_word(out, serial_of_handle(value->scalar));
}

static uint64_t *put_spawn(uint64_t *out, const Identity *agent)
{
    out = put_word(out, agent->name.stem);
    out = put_pair(out, (int32_t)agent->name.number, agent->name.mark);
    return put_word(put_word(out, agent->type), agent->team);
}

static uint64_t *put_patch(uint64_t *out, const Patch *patch)
{
    out = put_pair(out, patch->origin.x, patch->origin.y);
    out = put_pair(out, patch->width, patch->height);
    size_t cells = (size_t)patch->width * (size_t)patch->height;
    return put_word(out, patch->walkable ? hash_bytes(patch->walkable, cells, 0) : patch->fill);
}

static inline uint64_t *put_head(uint64_t *out, Handles handles, const Record *record)
{
    double handle = handles.first[record->agent * handles.stride];
    return put_pair(out, (int32_t)record->kind, (int32_t)serial_of_handle(handle));
}

// Puts nothing for a record that does not change state.
static inline uint64_t *put_record(uint64_t *out, Handles handles, const Record *record)
{
    if (record->kind == RECORD_VARIABLE) {
        out = put_head(out, handles, record);
        out[-1] ^= record->change.variable->id; // a hash already, so it needs no word of its own
        return put_value(out, record->change.variable->type, &record->change.after);
    }
    switch (record->kind) {
    case RECORD_SPAWN:
        return put_spawn(put_head(out, handles, record), &record->identity);
    case RECORD_DESPAWN:
        return put_head(out, handles, record);
    case RECORD_MOTION:
        out = put_point(put_head(out, handles, record), record->motion.position);
        return put_point(out, record->motion.velocity);
    case RECORD_HEADING:
        out = put_pair(put_head(out, handles, record), record->heading.angle, record->heading.turn);
        return put_word(out, (uint32_t)record->heading.rate);
    case RECORD_ATTITUDE:
        return put_pair(put_head(out, handles, record), record->attitude.pitch,
                        record->attitude.bank);
    case RECORD_BRAIN:
        if (record->brain.kind > BRAIN_TRANSITION)
            return out;
        out = put_word(put_head(out, handles, record), record->brain.kind);
        return put_word(out, record->brain.node ? record->brain.node->id : record->brain.to->id);
    case RECORD_MAP:
        return put_patch(put_pair(out, RECORD_MAP, 0), record->patch);
    default:
        return out;
    }
}

uint64_t journal_hash(const Journal *journal, Tick tick, uint64_t previous, Handles handles)
{
    uint64_t words[BLOCK_WORDS + MOST_WORDS];
    uint64_t *out = put_word(words, tick);
    uint64_t hash = previous;
    const Record *record = journal->records.items;
    for (uint32_t left = journal->records.count; left > 0; left--) {
        out = put_record(out, handles, record++);
        if (out >= words + BLOCK_WORDS) {
            hash = hash_bytes(words, BLOCK_WORDS * sizeof *words, hash);
            memcpy(words, words + BLOCK_WORDS, MOST_WORDS * sizeof *words);
            out -= BLOCK_WORDS;
        }
    }
    return hash_bytes(words, (size_t)(out - words) * sizeof *words, hash);
}
