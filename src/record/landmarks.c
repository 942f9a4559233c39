#include "record/landmarks.h"

#include <assert.h>
#include <string.h>

// A lock's subject has its missile's serial above these bits, which count that missile's events.
enum { LOCK_EVENT_BITS = 20 };

// Before each agent's landmarks, when they are saved.
typedef struct {
    TextId name;
    uint64_t count;
} SavedAgent;

// How many come before `subject`. It runs for nearly every record, and has no branch to mispredict.
static uint32_t rank_of(const Landmark *items, uint32_t count, uint64_t subject)
{
    uint32_t low = 0;
    for (uint32_t left = count; left > 1; left -= left / 2)
        low += items[low + left / 2 - 1].subject < subject ? left / 2 : 0;
    return low + (count > 0 && items[low].subject < subject);
}

// NULL when memory runs out.
static Landmark *find_or_add(Landmarks *landmarks, uint64_t subject)
{
    uint32_t rank = rank_of(landmarks->items, landmarks->count, subject);
    if (rank < landmarks->count && landmarks->items[rank].subject == subject)
        return &landmarks->items[rank];
    if (!ARRAY_RESERVE(landmarks, landmarks->count + 1))
        return NULL;
    Landmark *added = &landmarks->items[rank];
    memmove(added + 1, added, (landmarks->count++ - rank) * sizeof *added);
    *added = (Landmark){subject};
    return added;
}

bool landmarks_note(Landmarks *landmarks, uint64_t subject, Tick tick, uint64_t place)
{
    Landmark *landmark = find_or_add(landmarks, subject);
    if (landmark)
        *landmark = (Landmark){subject, place, tick};
    return landmark != NULL;
}

bool landmarks_note_node(Landmarks *landmarks, uint32_t node, const BrainEvent *event,
                         uint64_t place)
{
    Landmark *landmark = find_or_add(landmarks, SUBJECT_NODE + node);
    if (!landmark)
        return false;
    if (event->kind == BRAIN_ENTER || event->kind == BRAIN_BLOCKED)
        landmark->place = place;
    landmark->tick = (Tick)(place >> 32);
    landmark->kind = event->kind;
    landmark->reasoned = event->reason || event->explanation;
    bool decided = event->kind == BRAIN_ABORT &&
                   !(event->reason && strcmp(event->reason, REASON_PARALLEL_ENDED) == 0);
    return !decided || landmarks_note(landmarks, SUBJECT_ABORT, landmark->tick, place);
}

// The tick of the last of the LOCKS_REMEMBERED latest unlocks, or 0 if there are fewer.
static Tick oldest_remembered_unlock(const Landmarks *landmarks, uint32_t first)
{
    Tick latest[LOCKS_REMEMBERED] = {0}; // falling
    for (uint32_t i = first; i < landmarks->count; i++) {
        Tick tick = landmarks->items[i].kind == EVENT_UNLOCK ? landmarks->items[i].tick : 0;
        for (int j = 0; j < LOCKS_REMEMBERED; j++) {
            Tick later = tick > latest[j] ? tick : latest[j];
            tick = tick > latest[j] ? latest[j] : tick;
            latest[j] = later;
        }
    }
    return latest[LOCKS_REMEMBERED - 1];
}

// Locks sort last, and each missile's events lie together in order of time.
static void forget_old_locks(Landmarks *landmarks)
{
    Landmark *items = landmarks->items;
    uint32_t kept = rank_of(items, landmarks->count, SUBJECT_LOCK);
    Tick oldest = oldest_remembered_unlock(landmarks, kept);
    for (uint32_t first = kept, end; first < landmarks->count; first = end) {
        uint64_t missile = items[first].subject >> LOCK_EVENT_BITS;
        end = rank_of(items + first, landmarks->count - first, (missile + 1) << LOCK_EVENT_BITS);
        end += first;
        if (items[end - 1].kind == EVENT_UNLOCK && items[end - 1].tick < oldest)
            continue;
        memmove(&items[kept], &items[first], (end - first) * sizeof *items);
        kept += end - first;
    }
    landmarks->count = kept;
}

bool landmarks_note_lock(Landmarks *landmarks, uint32_t missile_serial, EventKind kind,
                         uint64_t place)
{
    if (landmarks->count == landmarks->capacity) {
        forget_old_locks(landmarks);
        // So that the next such pass is paid for by the events until then.
        if (!ARRAY_RESERVE(landmarks, landmarks->count + landmarks->count / 2))
            return false;
    }
    uint64_t first = SUBJECT_LOCK + ((uint64_t)missile_serial << LOCK_EVENT_BITS);
    uint32_t earlier = rank_of(landmarks->items, landmarks->count, first + (1 << LOCK_EVENT_BITS)) -
                       rank_of(landmarks->items, landmarks->count, first);
    assert(earlier < 1 << LOCK_EVENT_BITS);
    Landmark *landmark = find_or_add(landmarks, first + earlier);
    if (landmark)
        *landmark = (Landmark){first + earlier, place, (Tick)(place >> 32), kind};
    return landmark != NULL;
}

static bool list_brain(const Node *tree, const Machine *machine, NodeList *nodes)
{
    bool fine = !tree || ARRAY_PUSH(nodes, tree);
    for (uint32_t i = 0; fine && tree && i < tree->child_count; i++)
        fine = list_brain(&tree->children[i], NULL, nodes);
    if (tree && tree->kind == NODE_MACHINE)
        machine = tree->machine;
    for (uint32_t i = 0; fine && machine && i < machine->state_count; i++)
        fine = list_brain(machine->states[i].update, NULL, nodes);
    return fine;
}

bool landmarks_list_nodes(const AgentType *type, NodeList *nodes)
{
    return list_brain(type->tree, type->machine, nodes);
}

void landmarks_save(Buffer *out, TextId name, const Landmarks *landmarks)
{
    if (landmarks->count == 0)
        return;
    buffer_add(out, &(SavedAgent){name, landmarks->count}, sizeof(SavedAgent));
    buffer_add(out, landmarks->items, landmarks->count * sizeof(Landmark));
}

SavedLandmarks landmarks_of(const Buffer *saved, TextId name)
{
    for (size_t at = 0; saved->length - at >= sizeof(SavedAgent);) {
        const SavedAgent *agent = (const void *)(saved->bytes + at);
        at += sizeof *agent;
        if (agent->count > (saved->length - at) / sizeof(Landmark))
            break;
        if (agent->name == name)
            return (SavedLandmarks){(const void *)(agent + 1), (uint32_t)agent->count};
        at += agent->count * sizeof(Landmark);
    }
    return (SavedLandmarks){0};
}

const Landmark *landmarks_find(SavedLandmarks landmarks, uint64_t subject)
{
    uint32_t rank = rank_of(landmarks.items, landmarks.count, subject);
    bool found = rank < landmarks.count && landmarks.items[rank].subject == subject;
    return found ? &landmarks.items[rank] : NULL;
}
