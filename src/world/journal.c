// The names of events, and the tick's hash. What is hashed, and in which order, is part of the
// rules: a change here changes every golden hash.
#include <string.h>

#include "base/hash.h"
#include "world/lanes.h"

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

enum { HASHER_WORDS = 256 };

typedef struct {
    uint64_t hash;
    uint32_t count;
    uint64_t words[HASHER_WORDS];
} Hasher;

static void flush(Hasher *hasher)
{
    hasher->hash = hash_bytes(hasher->words, hasher->count * sizeof(uint64_t), hasher->hash);
    hasher->count = 0;
}

static inline void add_word(Hasher *hasher, uint64_t word)
{
    hasher->words[hasher->count++] = word;
    if (hasher->count == HASHER_WORDS)
        flush(hasher);
}

static inline void add_pair(Hasher *hasher, int32_t high, int32_t low)
{
    add_word(hasher, (uint64_t)(uint32_t)high << 32 | (uint32_t)low);
}

// The signs of zero and the bits of NaN differ between platforms, and mean nothing here.
static inline void add_number(Hasher *hasher, double number)
{
    uint64_t word = isnan(number) ? UINT64_MAX : 0;
    if (number < 0 || number > 0)
        memcpy(&word, &number, sizeof word);
    add_word(hasher, word);
}

static inline void add_point(Hasher *hasher, Vec3 point)
{
    add_number(hasher, point.x);
    add_number(hasher, point.y);
    add_number(hasher, point.z);
}

static void add_value(Hasher *hasher, ValueType type, Value value)
{
    if (!value_is_set(value))
        add_number(hasher, UNSET);
    else if (type == TYPE_POINT)
        add_point(hasher, value.point);
    else if (type == TYPE_AGENT)
        add_word(hasher, serial_of_handle(value.scalar));
    else
        add_number(hasher, value.scalar);
}

static void add_spawn(Hasher *hasher, const Agent *agent)
{
    add_word(hasher, agent->name.stem);
    add_pair(hasher, (int32_t)agent->name.number, agent->name.mark);
    add_word(hasher, agent->type->id);
    add_word(hasher, agent->team);
}

static void add_patch(Hasher *hasher, const Patch *patch)
{
    add_pair(hasher, patch->origin.x, patch->origin.y);
    add_pair(hasher, patch->width, patch->height);
    size_t cells = (size_t)patch->width * (size_t)patch->height;
    add_word(hasher, patch->walkable ? hash_bytes(patch->walkable, cells, 0) : patch->fill);
}

static bool changes_state(const Record *record)
{
    if (record->kind == RECORD_BRAIN)
        return record->brain.kind <= BRAIN_TRANSITION;
    return record->kind <= RECORD_MAP;
}

static void add_record(Hasher *hasher, const World *world, const Record *record)
{
    const Agent *agent = record->kind == RECORD_MAP ? NULL : agent_in(world, record->agent);
    add_pair(hasher, (int32_t)record->kind, agent ? (int32_t)serial_of_handle(agent->handle) : 0);
    switch (record->kind) {
    case RECORD_SPAWN:
        add_spawn(hasher, agent);
        break;
    case RECORD_MOTION:
        add_point(hasher, record->motion.position);
        add_point(hasher, record->motion.velocity);
        break;
    case RECORD_HEADING:
        add_pair(hasher, record->heading.angle, record->heading.turn);
        add_word(hasher, (uint32_t)record->heading.rate);
        break;
    case RECORD_ATTITUDE:
        add_pair(hasher, record->attitude.pitch, record->attitude.bank);
        break;
    case RECORD_VARIABLE:
        add_word(hasher, record->change.variable->id);
        add_value(hasher, record->change.variable->type, record->change.after);
        break;
    case RECORD_BRAIN:
        add_word(hasher, record->brain.kind);
        add_word(hasher, record->brain.node ? record->brain.node->id : record->brain.to->id);
        break;
    case RECORD_MAP:
        add_patch(hasher, record->patch);
        break;
    default:
        break;
    }
}

uint64_t journal_hash(const World *world)
{
    const Journal *journal = world_journal(world);
    Hasher hasher;
    hasher.hash = world->hash;
    hasher.count = 0;
    add_word(&hasher, world->tick);
    for (uint32_t i = 0; i < journal->records.count; i++) {
        if (changes_state(&journal->records.items[i]))
            add_record(&hasher, world, &journal->records.items[i]);
    }
    flush(&hasher);
    return hasher.hash;
}
