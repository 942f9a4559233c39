// The tick's hash. The records that change state are spelled as 64-bit words, field by field, so
// that no padding, address or slot counts, and the words are hashed with the previous tick's hash
// as the seed. What is spelled, and in which order, is part of the rules: a change here changes
// every golden hash.
#include "world/journal/journal.h"

#include <string.h>

#include "base/hash.h"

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
static inline uint64_t *put_bits(uint64_t *out, double number)
{
    number += 0.0; // turns -0 into 0
    memcpy(out, &number, sizeof *out);
    return out + 1;
}

static inline uint64_t *put_number(uint64_t *out, double number)
{
    return isnan(number) ? put_word(out, UINT64_MAX) : put_bits(out, number);
}

static inline uint64_t *put_point(uint64_t *out, Vec3 point)
{
    return put_number(put_number(put_number(out, point.x), point.y), point.z);
}

static inline uint64_t *put_value(uint64_t *out, ValueType type, const VariableChange *change)
{
    if (type == TYPE_POINT) {
        Vec3 point = change->points->after;
        return isnan(point.x) ? put_number(out, point.x) : put_point(out, point);
    }
    return type == TYPE_AGENT && !isnan(change->after)
               ? put_word(out, serial_of_handle(change->after))
               : put_number(out, change->after);
}

// A record starts with the id of its kind and its agent's serial.
static inline uint64_t head_of(RecordKind kind, const double *handles, Slot agent)
{
    return (uint64_t)kind << 32 | serial_of_handle(handles[agent]);
}

static inline uint64_t *put_head(uint64_t *out, RecordKind kind, const double *handles, Slot agent)
{
    return put_word(out, head_of(kind, handles, agent));
}

// Each hashed kind of record has a function here, named for its member.

static uint64_t *put_identity(uint64_t *out, const double *handles, const Record *record)
{
    const Identity *agent = &record->identity;
    out = put_word(put_head(out, RECORD_SPAWN, handles, record->agent), agent->name.stem);
    out = put_pair(out, (int32_t)agent->name.number, agent->name.mark);
    return put_word(put_word(out, agent->type), agent->team);
}

static uint64_t *put_nothing(uint64_t *out, const double *handles, const Record *record)
{
    return put_head(out, record->kind, handles, record->agent);
}

static uint64_t *put_patch(uint64_t *out, const double *handles, const Record *record)
{
    (void)handles;
    const Patch *patch = record->patch;
    out = put_pair(put_pair(out, RECORD_MAP, 0), patch->origin.x, patch->origin.y);
    out = put_pair(out, patch->width, patch->height);
    size_t cells = (size_t)patch->width * (size_t)patch->height;
    return put_word(out, patch->kinds ? hash_bytes(patch->kinds, cells, 0) : patch->fill);
}

static inline uint64_t *put_motion(uint64_t *out, const double *handles, const Record *record)
{
    out = put_head(out, RECORD_MOTION, handles, record->agent);
    Motion motion = record_motion(record);
    return put_point(put_point(out, motion.position), motion.velocity);
}

static inline uint64_t *put_heading(uint64_t *out, const double *handles, const Record *record)
{
    out = put_head(out, RECORD_HEADING, handles, record->agent);
    out = put_pair(out, record->heading.angle, record->heading.turn);
    return put_word(out, (uint32_t)record->heading.rate);
}

static inline uint64_t *put_attitude(uint64_t *out, const double *handles, const Record *record)
{
    out = put_head(out, RECORD_ATTITUDE, handles, record->agent);
    return put_pair(out, record->attitude.pitch, record->attitude.bank);
}

static inline uint64_t *put_variable(uint64_t *out, const double *handles, const Record *record)
{
    // The variable's id is a hash already, so it needs no word of its own.
    return put_word(out,
                    head_of(RECORD_VARIABLE, handles, record->agent) ^ record->change.variable->id);
}

static inline uint64_t *put_change(uint64_t *out, const double *handles, const Record *record)
{
    out = put_variable(out, handles, record);
    return put_value(out, record->change.variable->type, &record->change);
}

static inline uint64_t *put_brain(uint64_t *out, const double *handles, const Record *record)
{
    const BrainEvent *event = &record->brain;
    if (!brain_event_changes_state(event->kind))
        return out;
    out = put_word(put_head(out, RECORD_BRAIN, handles, record->agent), event->kind);
    return put_word(out, event->of_machine ? event->passage->to->id : event->node->id);
}

static inline uint64_t *put_record(uint64_t *out, const double *handles, const Record *record)
{
    if (record->plain) // the commonest, spared the jump and the tests of its value
        return put_bits(put_variable(out, handles, record), record->change.after);
    // NOLINTBEGIN(bugprone-branch-clone): the unhashed kinds are alike
    switch (record->kind) {
#define HASHED(member) put_##member(out, handles, record)
#define UNHASHED(member) out
#define RECORD(KIND, id, Type, member, hashing)                                                    \
    case RECORD_##KIND:                                                                            \
        return hashing(member);
#include "world/journal/manifest.def"
    }
    // NOLINTEND(bugprone-branch-clone)
    __builtin_unreachable();
}

uint64_t hash_records(const Journal *journal, Tick tick, uint64_t previous, const double *handles)
{
    uint64_t words[BLOCK_WORDS + MOST_WORDS];
    uint64_t *out = put_word(words, tick);
    uint64_t hash = previous;
    const Record *end = journal->records.items + journal->records.count;
    for (const Record *record = journal->records.items; record < end; record++) {
        out = put_record(out, handles, record);
        if (out >= words + BLOCK_WORDS) {
            hash = hash_bytes(words, BLOCK_WORDS * sizeof *words, hash);
            memcpy(words, words + BLOCK_WORDS, MOST_WORDS * sizeof *words);
            out -= BLOCK_WORDS;
        }
    }
    return hash_bytes(words, (size_t)(out - words) * sizeof *words, hash);
}
