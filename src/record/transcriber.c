// Turns a tick's journal into rows for the tables that tables.sql explains.
//
// A record becomes a row of a log, which says what happened; or of a track, which says how an agent
// stands from now on; or both. Two things keep the rows few and small. Texts that recur are
// numbered by a dictionary, and so are whole runs of node events. And a track gets a row only when
// it changes, and at the start of an epoch, which bounds how far back a query must look.
#include "record/transcriber.h"

#include <assert.h>
#include <stdlib.h>

#include "base/hash.h"
#include "record/aliases.h"
#include "record/landmarks.h"
#include "scenario/journal_json.h"
#include "scenario/placements.h"

enum {
    DICTIONARY_SIZE = 1 << 16, // entries, after which it starts afresh
    MAX_PHRASE_STEPS = 24,
    // A commit goes on with the layer before, unless that has this many bytes and ticks. The second
    // bounds the layers that a query may have to search.
    LAYER_BYTES = 1 << 20,
    LAYER_TICKS = 12,
    // So many records ahead, an agent's trail is asked into the cache, and then what that points
    // at.
    TRAIL_AHEAD = 16,
    LANDMARKS_AHEAD = 8,
    MOST_LINES_AHEAD = 8,
};

// Numbers things by their hashes. What it has forgotten gets a new number when it is met again.
typedef struct {
    Table numbers;
    uint32_t latest;
} Dictionary;

// What is remembered of the agent in a slot.
typedef struct {
    double extent;
    double span;        // the id of its row in raw_spans, while it has a state
    const State *state; // two machines may each have a state of one name
    uint32_t serial;
    bool aloft;           // whether its extent of raw_climbs has a row
    const Variable *keys; // its type's first
    ARRAY(double) writes; // for each key, the id of its latest write, or NaN
    Landmarks landmarks;
} Trail;

// The latest row of raw_layers.
typedef struct {
    double first, shift;
    size_t bytes; // of the rows of its ticks, while they were pending
} Layer;

struct Transcriber {
    ARRAY(Trail) trails;
    Trail nobody;       // for the records of no agent
    Table node_numbers; // by address: where each is in its type's landmarks_list_nodes
    Dictionary words, phrases;
    Buffer json;
    double next_extent, epoch_extent; // the second is the first of this epoch
    Layer layer;
    bool large;
    double first; // the id of this tick's first record
    // These hold for one tick.
    const World *world;
    const Record *records;
    Pending *pending;
    double tick, offset;
};

Transcriber *transcriber_new(const Model *model)
{
    Transcriber *transcriber = calloc(1, sizeof *transcriber);
    NodeList nodes = {0};
    bool fine = transcriber != NULL;
    for (uint32_t type = 0; fine && type < model->type_count; type++) {
        nodes.count = 0;
        fine = landmarks_list_nodes(&model->types[type], &nodes);
        for (uint32_t i = 0; fine && i < nodes.count; i++)
            fine = table_set(&transcriber->node_numbers, (uintptr_t)nodes.items[i], i);
    }
    free(nodes.items);
    if (fine)
        return transcriber;
    transcriber_free(transcriber);
    return NULL;
}

void transcriber_free(Transcriber *transcriber)
{
    if (!transcriber)
        return;
    for (uint32_t i = 0; i < transcriber->trails.count; i++) {
        free(transcriber->trails.items[i].writes.items);
        free(transcriber->trails.items[i].landmarks.items);
    }
    table_free(&transcriber->node_numbers);
    free(transcriber->trails.items);
    table_free(&transcriber->words.numbers);
    table_free(&transcriber->phrases.numbers);
    buffer_free(&transcriber->json);
    free(transcriber);
}

// Whether the thing was known already. If not, the caller spells it out.
static bool look_up(Transcriber *self, Dictionary *dictionary, uint64_t hash, double *number)
{
    const uint32_t *known = table_find(&dictionary->numbers, hash);
    if (known) {
        *number = *known;
        return true;
    }
    if (dictionary->numbers.count == DICTIONARY_SIZE)
        table_free(&dictionary->numbers);
    *number = ++dictionary->latest;
    self->pending->failed |= !table_set(&dictionary->numbers, hash, dictionary->latest);
    return false;
}

// `id` is the text's own TextId, which saves reading it.
static double known_word(Transcriber *self, TextId id, const char *text)
{
    double number = 0;
    if (!look_up(self, &self->words, id, &number)) {
        assert(id == text_id(text));
        PENDING_ADD(self->pending, TABLE_WORDS, number, pending_text(self->pending, text));
    }
    return number;
}

static double word(Transcriber *self, const char *text)
{
    return text ? known_word(self, text_id(text), text) : NAN;
}

static double state_word(Transcriber *self, const State *state)
{
    return state ? known_word(self, state->id, state->name) : NAN;
}

// The cell for what was written to `json`, which is emptied.
static double take_json(Transcriber *self)
{
    self->pending->failed |= self->json.failed;
    double cell = pending_text(self->pending, buffer_string(&self->json));
    buffer_clear(&self->json);
    return cell;
}

static double id_of(const Transcriber *self, const Record *record)
{
    return self->first + (double)(record - self->records);
}

static uint64_t place_in_run(const Transcriber *self, const Record *record)
{
    return place_of((Tick)self->tick, (uint32_t)(record - self->records));
}

static void mark(Transcriber *self, Trail *trail, uint64_t subject)
{
    self->pending->failed |= !landmarks_note(&trail->landmarks, subject, (Tick)self->tick, 0);
}

static uint32_t node_number(const Transcriber *self, const Node *node)
{
    const uint32_t *number = table_find(&self->node_numbers, (uintptr_t)node);
    return number ? *number : ACT_NODE;
}

static void mark_event(Transcriber *self, const Record *record, Trail *trail)
{
    EventKind kind = record->event->kind;
    if (kind == EVENT_DEATH)
        mark(self, trail, SUBJECT_TOPIC + TOPIC_DEATH);
    if (!(topics[kind].traits & TRAIT_LOCK))
        return;
    Trail *missile = &self->trails.items[record->event->other];
    assert(missile != trail);
    uint64_t place = place_in_run(self, record);
    self->pending->failed |=
        !landmarks_note_lock(&trail->landmarks, missile->serial, kind, place) ||
        !landmarks_note_lock(&missile->landmarks, missile->serial, kind, place);
}

static double inputs_cell(Transcriber *self, const Record *record)
{
    const Explanation *explanation = record->brain.explanation;
    if (!explanation)
        return NAN;
    if (aliases_write(&self->json, explanation))
        PENDING_ADD(self->pending, TABLE_ALIASES, id_of(self, record), take_json(self));
    json_inputs(&self->json, self->world, explanation);
    return take_json(self);
}

static double agent_cell(const Transcriber *self, Slot slot)
{
    return slot == NO_SLOT ? 0 : self->trails.items[slot].serial;
}

static double sender_cell(const Transcriber *self, const Record *record)
{
    return record_sender(record) == NO_SLOT ? NAN : agent_cell(self, record_sender(record));
}

// Keys are a type's last variables.
static const Variable *first_key(const AgentType *type, uint32_t *count)
{
    const Variable *end = type->variables + type->variable_count;
    const Variable *first = end;
    while (first[-1].kind == VARIABLE_KEY)
        first--;
    *count = (uint32_t)(end - first);
    return first;
}

static void track_motion(Transcriber *self, Trail *trail, Motion motion)
{
    Vec3 at = vec3_scale(motion.position, FINE_STEPS);
    Vec3 step = vec3_scale(motion.velocity, FINE_STEPS);
    double id = trail->extent + self->offset;
    PENDING_ADD(self->pending, TABLE_MOTIONS, id, at.x, at.y, step.x, step.y);
    trail->aloft |= at.z != 0 || step.z != 0;
    if (trail->aloft)
        PENDING_ADD(self->pending, TABLE_CLIMBS, id, at.z, step.z);
}

static void track_heading(Transcriber *self, const Trail *trail, const Heading *heading)
{
    PENDING_ADD(self->pending, TABLE_HEADINGS, trail->extent + self->offset, heading->angle,
                heading->turn, heading->turn != 0 ? heading->rate : 0);
}

static void track_attitude(Transcriber *self, const Trail *trail, int32_t pitch, int32_t bank)
{
    PENDING_ADD(self->pending, TABLE_ATTITUDES, trail->extent + self->offset, pitch, bank);
}

static void track_vitals(Transcriber *self, const Trail *trail, const double *cells)
{
    PENDING_ADD(self->pending, TABLE_VITALS, trail->extent + self->offset, cells[CELL_HP],
                cells[CELL_MP]);
}

static void track_activity(Transcriber *self, const Trail *trail, const State *state,
                           const Node *leaf)
{
    double state_cell = state_word(self, state);
    double leaf_cell = word(self, leaf ? leaf->name : NULL);
    PENDING_ADD(self->pending, TABLE_ACTIVITIES, trail->extent + self->offset, state_cell,
                leaf_cell);
}

static void track_key(Transcriber *self, const Trail *trail, uint32_t key)
{
    PENDING_ADD(self->pending, TABLE_VALUES,
                trail->extent + (double)key * EPOCH_TICKS + self->offset, trail->writes.items[key]);
}

static void assign_extent(Transcriber *self, Trail *trail)
{
    trail->extent = self->next_extent;
    trail->aloft = false;
    self->next_extent += (double)(trail->writes.count > 0 ? trail->writes.count : 1) * EPOCH_TICKS;
    PENDING_ADD(self->pending, TABLE_ROSTER, (self->tick - self->offset) / EPOCH_TICKS,
                trail->serial, trail->extent);
}

static void begin_layer(Transcriber *self, double shift)
{
    self->layer = (Layer){self->tick, shift};
    PENDING_ADD(self->pending, TABLE_LAYERS, self->tick, shift);
}

// For the first tick of a commit, within an epoch.
static void resume_epoch(Transcriber *self)
{
    const Layer *layer = &self->layer;
    if (!self->large || layer->bytes < LAYER_BYTES || self->tick - layer->first < LAYER_TICKS)
        return;
    PENDING_ADD(self->pending, TABLE_LAYER_ENDS, layer->first, self->next_extent);
    begin_layer(self, layer->shift + self->next_extent - self->epoch_extent);
}

// This tick's own records follow, and replace what they touch.
static void begin_epoch(Transcriber *self)
{
    self->epoch_extent = self->next_extent;
    begin_layer(self, self->layer.shift);
    for (Slot slot = 0; slot < world_slot_count(self->world); slot++) {
        AgentView agent = world_agent(self->world, slot);
        if (agent.presence == PRESENCE_NONE || agent.spawn_tick == self->tick)
            continue;
        Trail *trail = &self->trails.items[slot];
        assign_extent(self, trail);
        track_motion(self, trail, agent.motion);
        track_heading(self, trail, &agent.heading);
        track_vitals(self, trail, agent.cells);
        if (agent.pitch != 0 || agent.bank != 0)
            track_attitude(self, trail, agent.pitch, agent.bank);
        if (agent.state || agent.leaf)
            track_activity(self, trail, agent.state, agent.leaf);
        for (uint32_t key = 0; key < trail->writes.count; key++) {
            if (!isnan(trail->writes.items[key]))
                track_key(self, trail, key);
        }
    }
}

static bool is_fine(double steps)
{
    return steps >= 0 && steps <= 0x1p52 && steps == (double)(int64_t)steps;
}

static void log_event(Transcriber *self, const Record *record)
{
    Topic topic = record_topic(record);
    Vec2 goal = {NAN, NAN};
    if (topic == TOPIC_PATH && record->event->corner_count == 1)
        goal = vec2_scale(record->event->corners[0], FINE_STEPS);
    double data = NAN;
    if (!is_fine(goal.x) || !is_fine(goal.y)) {
        json_event_data(&self->json, self->world, record);
        data = take_json(self);
        goal = (Vec2){NAN, NAN};
    }
    PENDING_ADD(self->pending, TABLE_EVENTS, id_of(self, record), self->tick, topic,
                agent_cell(self, record->agent), agent_cell(self, record_other(record)), data,
                goal.x, goal.y);
}

static void begin_life(Transcriber *self, const Record *record, Trail *trail)
{
    Pending *pending = self->pending;
    AgentView agent = world_agent(self->world, record->agent);
    uint32_t key_count = 0;
    trail->keys = first_key(agent.type, &key_count);
    if (!ARRAY_RESERVE(&trail->writes, key_count)) {
        pending->failed = true;
        return;
    }
    for (trail->writes.count = 0; trail->writes.count < key_count;)
        trail->writes.items[trail->writes.count++] = NAN;
    trail->serial = agent.serial;
    trail->state = NULL;
    trail->landmarks.count = 0;
    assign_extent(self, trail);
    char name[AGENT_NAME_SIZE];
    PENDING_ADD(pending, TABLE_AGENTS, agent.serial,
                pending_text(pending, world_agent_name(self->world, record->agent, name)),
                pending_text(pending, agent.type->name),
                pending_text(pending, agent.team ? world_text(self->world, agent.team) : NULL),
                pending_text(pending, body_name(agent.type->body)), self->tick, TICK_NEVER);
    log_event(self, record);
}

static void log_key(Transcriber *self, const Record *record, Trail *trail)
{
    const Variable *variable = record->change.variable;
    uint32_t key = (uint32_t)(variable - trail->keys);
    assert(key < trail->writes.count);
    Value value = record_after(record);
    double *latest = &trail->writes.items[key];
    if (isnan(*latest) && !value_is_set(value))
        return;
    char name[AGENT_NAME_SIZE];
    double text = pending_text(self->pending, value_text(self->world, variable->type, value, name));
    if (variable->type == TYPE_POINT && value_is_set(value)) {
        json_point(&self->json, value.point);
        text = take_json(self);
    }
    double key_word = known_word(self, variable->id, variable->name);
    PENDING_ADD(self->pending, TABLE_WRITES, id_of(self, record), self->tick, trail->serial,
                key_word, word(self, record->change.writer), *latest, text,
                variable->type == TYPE_BOOL ? value.scalar : NAN,
                variable->type == TYPE_NUMBER ? value.scalar : NAN, sender_cell(self, record));
    *latest = id_of(self, record);
    track_key(self, trail, key);
}

static void log_stat(Transcriber *self, const Record *record, const Trail *trail)
{
    const Variable *variable = record->change.variable;
    bool vital = variable->kind == VARIABLE_VITAL;
    if (vital)
        track_vitals(self, trail, world_agent(self->world, record->agent).cells);
    double stat = known_word(self, variable->id, variable->name);
    PENDING_ADD(self->pending, TABLE_STATS, id_of(self, record), self->tick, trail->serial, stat,
                word(self, record->change.writer), vital, record->change.before,
                record->change.after, sender_cell(self, record));
}

static void change_span(Transcriber *self, const Record *record, Trail *trail, const State *state)
{
    if (trail->state)
        PENDING_ADD(self->pending, TABLE_SPAN_ENDS, trail->span, self->tick - 1);
    trail->state = state;
    trail->span = id_of(self, record);
    mark(self, trail, SUBJECT_SPAN);
    if (state)
        PENDING_ADD(self->pending, TABLE_SPANS, trail->span, trail->serial, state_word(self, state),
                    self->tick);
}

static void log_transition(Transcriber *self, const Record *record, Trail *trail)
{
    const BrainEvent *event = &record->brain;
    double machine = word(self, event->passage->machine->name);
    double from = state_word(self, event->passage->from);
    double to = state_word(self, event->passage->to);
    double reason = word(self, event->reason);
    PENDING_ADD(self->pending, TABLE_TRANSITIONS, id_of(self, record), self->tick, trail->serial,
                machine, from, to, reason, inputs_cell(self, record));
    mark(self, trail, SUBJECT_TOPIC + TOPIC_TRANSITION);
    if (event->passage->to == trail->state) // entered again
        change_span(self, record, trail, event->passage->to);
}

static bool is_step(const Record *record)
{
    return record->kind == RECORD_BRAIN && !record->brain.of_machine &&
           record->brain.kind != BRAIN_PASSED_OVER;
}

typedef enum { NO_CONDITION, CONDITION_FAILED, CONDITION_HELD } Grounds;

// Only the node at which an abort starts has its condition's inputs recorded.
static Grounds grounds_of(const BrainEvent *event)
{
    if (event->kind != BRAIN_ABORT || !event->explanation)
        return NO_CONDITION;
    return event->explanation->holds ? CONDITION_HELD : CONDITION_FAILED;
}

static void spell_phrase(Transcriber *self, double phrase, const Record *first, const Record *end)
{
    Pending *pending = self->pending;
    for (const Record *step = first; step < end; step++) {
        if (!is_step(step))
            continue;
        const BrainEvent *event = &step->brain;
        Grounds grounds = grounds_of(event);
        double held = grounds == NO_CONDITION ? NAN : (double)(grounds == CONDITION_HELD);
        PENDING_ADD(pending, TABLE_PHRASES, phrase, (double)(step - first),
                    pending_text(pending, event->node->tree),
                    pending_text(pending, event->node->name),
                    pending_text(pending, brain_event_name(event->kind)),
                    pending_text(pending, event->reason), held, node_number(self, event->node));
    }
}

// Takes the node events among the agent's records from `first` on, and returns where they end.
static const Record *log_decision(Transcriber *self, const Record *first, const Record *end)
{
    Landmarks *landmarks = &self->trails.items[first->agent].landmarks;
    uint64_t steps[MAX_PHRASE_STEPS][3];
    uint32_t count = 0;
    const Record *step = first;
    do {
        if (!is_step(step))
            continue;
        const BrainEvent *event = &step->brain;
        uint32_t number = node_number(self, event->node);
        self->pending->failed |=
            !landmarks_note_node(landmarks, number, event, place_in_run(self, step));
        // A node's id is that of "tree/name", and either of those may have a slash in it.
        steps[count][0] = event->node->id + ((uint64_t)number << 8) + strlen(event->node->name);
        steps[count][1] = event->reason ? text_id(event->reason) : 0;
        steps[count++][2] = (uint64_t)(step - first) << 8 | event->kind << 2 | grounds_of(event);
        if (grounds_of(event) != NO_CONDITION)
            PENDING_ADD(self->pending, TABLE_INPUTS, id_of(self, step), inputs_cell(self, step));
    } while (++step < end && step->agent == first->agent && count < MAX_PHRASE_STEPS);
    double phrase = 0;
    if (!look_up(self, &self->phrases, hash_bytes(steps, count * sizeof *steps, 0) | 1, &phrase))
        spell_phrase(self, phrase, first, step);
    PENDING_ADD(self->pending, TABLE_DECISIONS, id_of(self, first), self->tick,
                agent_cell(self, first->agent), phrase);
    return step;
}

static void log_command(Transcriber *self, const Record *record)
{
    Pending *pending = self->pending;
    json_command(&self->json, record->command.applied);
    PENDING_ADD(pending, TABLE_COMMANDS, id_of(self, record), self->tick,
                pending_text(pending, command_source_name(record->command.source)),
                take_json(self));
}

// Node events are not taken here, but several at a time, by log_decision.
static void take_record(Transcriber *self, const Record *record)
{
    Trail *trail = record->agent == NO_SLOT ? &self->nobody : &self->trails.items[record->agent];
    switch (record->kind) {
    case RECORD_SPAWN:
        begin_life(self, record, trail);
        break;
    case RECORD_DESPAWN:
        PENDING_ADD(self->pending, TABLE_AGENT_ENDS, trail->serial, self->tick);
        log_event(self, record);
        break;
    case RECORD_MOTION:
        track_motion(self, trail, record_motion(record));
        break;
    case RECORD_HEADING:
        track_heading(self, trail, &record->heading);
        break;
    case RECORD_ATTITUDE:
        track_attitude(self, trail, record->attitude.pitch, record->attitude.bank);
        break;
    case RECORD_VARIABLE:
        mark(self, trail, SUBJECT_VARIABLE + record->change.variable->id);
        if (record->change.variable->kind == VARIABLE_KEY)
            log_key(self, record, trail);
        else
            log_stat(self, record, trail);
        break;
    case RECORD_BRAIN:
        if (record->brain.kind == BRAIN_TRANSITION)
            log_transition(self, record, trail);
        break;
    case RECORD_ACTIVITY:
        track_activity(self, trail, record->activity.state, record->activity.leaf);
        if (trail->state != record->activity.state)
            change_span(self, record, trail, record->activity.state);
        break;
    case RECORD_COMMAND:
        log_command(self, record);
        break;
    case RECORD_MAP:
        log_event(self, record);
        break;
    case RECORD_EVENT:
        mark_event(self, record, trail);
        log_event(self, record);
        break;
    }
}

// In a large world, waiting for these would be most of the time that a record takes.
static void fetch_ahead(const Transcriber *self, const Record *record, const Record *end)
{
    if (end - record <= TRAIL_AHEAD)
        return;
    const Record *far = record + TRAIL_AHEAD, *near = record + LANDMARKS_AHEAD;
    if (far->agent != NO_SLOT) {
        __builtin_prefetch(&self->trails.items[far->agent].extent);
        __builtin_prefetch(&self->trails.items[far->agent].landmarks.count);
    }
    if (far->kind == RECORD_EVENT)
        __builtin_prefetch(&far->event->corners);
    if (near->kind == RECORD_EVENT)
        __builtin_prefetch(near->event->corners);
    if ((near->kind != RECORD_BRAIN && near->kind != RECORD_VARIABLE) ||
        (near[-1].agent == near->agent && near[-1].kind == near->kind))
        return;
    const Trail *trail = &self->trails.items[near->agent];
    size_t bytes = trail->landmarks.count * sizeof(Landmark);
    for (size_t at = 0; at < bytes && at < (size_t)MOST_LINES_AHEAD * CACHE_LINE; at += CACHE_LINE)
        __builtin_prefetch((const char *)trail->landmarks.items + at);
    if (near->kind == RECORD_VARIABLE)
        __builtin_prefetch(trail->writes.items);
}

static void take_records(Transcriber *self, const Record *end)
{
    const Record *undecided = self->records; // node events before this one are in a decision
    for (const Record *record = self->records; record < end && !self->pending->failed; record++) {
        fetch_ahead(self, record, end);
        if (!is_step(record))
            take_record(self, record);
        else if (record >= undecided)
            undecided = log_decision(self, record, end);
    }
}

void transcribe_tick(Transcriber *self, const World *world, Pending *pending)
{
    const Journal *journal = world_journal(world);
    uint32_t count = journal->records.count;
    self->world = world;
    self->records = journal->records.items;
    self->pending = pending;
    self->tick = world_tick(world);
    self->offset = world_tick(world) % EPOCH_TICKS;
    for (Slot slots = world_slot_count(world); self->trails.count < slots;) {
        if (!ARRAY_PUSH(&self->trails, (Trail){0})) {
            pending->failed = true;
            return;
        }
    }
    self->large |= self->tick == 0 && world_slot_count(world) >= LARGE_WORLD;
    pending->large = self->large;
    size_t bytes_before = pending_bytes(pending);
    if (self->offset == 0)
        begin_epoch(self);
    else if (pending->cells[TABLE_TICKS].count == 0)
        resume_epoch(self);
    pending->shift = self->layer.shift;
    if (count > 0)
        take_records(self, self->records + count);
    char hash[HASH_TEXT_SIZE];
    hash_format(world_hash(world), hash);
    PENDING_ADD(pending, TABLE_TICKS, self->tick, pending_text(pending, hash), self->first,
                self->first + count - 1);
    self->first += count;
    self->layer.bytes += pending_bytes(pending) - bytes_before;
}

void transcriber_save_landmarks(const Transcriber *self, const World *world, Buffer *out)
{
    for (Slot slot = 0; slot < world_slot_count(world); slot++) {
        char name[AGENT_NAME_SIZE];
        if (world_agent(world, slot).presence == PRESENCE_HERE)
            landmarks_save(out, text_id(world_agent_name(world, slot, name)),
                           &self->trails.items[slot].landmarks);
    }
}
