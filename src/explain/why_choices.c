// The branches and transitions not taken. A recording does not hold what a blocked node's condition
// read, so the run is simulated again with the agent watched, keeping the latest outcome of each of
// its nodes. That starts from the checkpoint before the tick, whose landmarks give the outcomes so
// far but not their conditions. If the answer needs one of those, the ticks before that outcome are
// simulated too, from their own checkpoint.
#include <stdlib.h>

#include "explain/inquiry.h"
#include "record/aliases.h"
#include "record/replay.h"
#include "scenario/journal_json.h"

enum { TICKS_BETWEEN_CHECKS = 16 };

// A condition as it was evaluated. It has no text where none decided.
typedef struct {
    const char *text;
    const Expr *decider;
    bool holds;
    const char *inputs, *aliases; // JSON
} Evaluation;

// Holds an evaluation's texts.
typedef struct {
    Buffer inputs, aliases;
} Readings;

// The latest that happened to one of the agent's nodes.
typedef struct {
    const Node *node;
    bool met; // whether anything has
    BrainEventKind kind;
    Tick tick;
    uint64_t order; // the place of its latest try
    bool unread;    // it has a reason that lies before the checkpoint
    Evaluation evaluation;
    Readings readings;
    bool reported;
} Outcome;

typedef struct {
    Inquiry *inquiry;
    const Scenario *scenario;
    QueryClock *clock;
    Tick tick;
    Onlooker onlooker;
    Run run;
    World *world; // the run's
    Slot slot;
    ARRAY(Outcome) outcomes; // the brain's nodes in pre-order, and then those of `act` commands
    Table places;            // of outcomes, by the node's address
    Readings scratch;
    bool failed; // the error is set
    bool lost;   // the error says why an earlier tick could not be simulated
} Watch;

static void readings_free(Readings *readings)
{
    buffer_free(&readings->inputs);
    buffer_free(&readings->aliases);
}

static Outcome *outcome_of(const Watch *watch, const Node *node)
{
    const uint32_t *place = table_find(&watch->places, (uintptr_t)node);
    return place && watch->outcomes.items[*place].met ? &watch->outcomes.items[*place] : NULL;
}

// NULL, with the error set, when memory runs out.
static Outcome *make_outcome(Watch *watch, const Node *node)
{
    const uint32_t *place = table_find(&watch->places, (uintptr_t)node);
    if (place)
        return &watch->outcomes.items[*place];
    if (ARRAY_PUSH(&watch->outcomes, (Outcome){.node = node}) &&
        table_set(&watch->places, (uintptr_t)node, watch->outcomes.count - 1))
        return &watch->outcomes.items[watch->outcomes.count - 1];
    error_memory(watch->inquiry->error);
    return NULL;
}

static bool begin_outcomes(Watch *watch, const Checkpoint *checkpoint)
{
    const Inquiry *inquiry = watch->inquiry;
    const AgentType *type = scenario_find_type(watch->scenario, inquiry->type);
    SavedLandmarks landmarks =
        landmarks_of(&checkpoint->landmarks, text_id(inquiry->question->agent));
    NodeList nodes = {0};
    bool fine = !type || landmarks_list_nodes(type, &nodes) || error_memory(inquiry->error);
    for (uint32_t i = 0; fine && i < nodes.count; i++) {
        Outcome *outcome = make_outcome(watch, nodes.items[i]);
        const Landmark *last = landmarks_find(landmarks, SUBJECT_NODE + i);
        if (outcome && last && brain_event_name(last->kind))
            *outcome =
                (Outcome){outcome->node, true, last->kind, last->tick, last->place, last->reasoned};
        fine = outcome != NULL;
    }
    free(nodes.items);
    return fine;
}

static Evaluation evaluation_of(Watch *watch, const char *text, const Explanation *explanation,
                                Readings *readings)
{
    if (!explanation)
        return (Evaluation){.text = text};
    buffer_clear(&readings->inputs);
    json_inputs(&readings->inputs, watch->world, explanation);
    buffer_clear(&readings->aliases);
    aliases_write(&readings->aliases, explanation);
    Evaluation evaluation = {text, explanation->decider, explanation->holds};
    if (readings->inputs.failed || readings->aliases.failed) {
        watch->inquiry->out->failed = true;
    } else {
        evaluation.inputs = buffer_string(&readings->inputs);
        evaluation.aliases = buffer_string(&readings->aliases);
    }
    return evaluation;
}

static bool note_event(Watch *watch, const BrainEvent *event, uint32_t seq)
{
    Outcome *outcome = make_outcome(watch, event->node);
    if (!outcome)
        return false;
    outcome->met = true;
    outcome->unread = false;
    outcome->kind = event->kind;
    outcome->tick = world_tick(watch->world);
    if (event->kind == BRAIN_ENTER || event->kind == BRAIN_BLOCKED)
        outcome->order = place_of(outcome->tick, seq);
    outcome->evaluation =
        evaluation_of(watch, event->reason, event->explanation, &outcome->readings);
    return true;
}

// The next of the agent's brain events in this tick, from `*seq` on, or NULL.
static const BrainEvent *next_event(const Watch *watch, uint32_t *seq)
{
    const Journal *journal = world_journal(watch->world);
    while (*seq < journal->records.count) {
        const Record *record = &journal->records.items[(*seq)++];
        if (record->kind == RECORD_BRAIN && record->agent == watch->slot)
            return &record->brain;
    }
    return NULL;
}

static Replay *begin_watch(Watch *watch)
{
    Inquiry *inquiry = watch->inquiry;
    WorldOptions options = {.diagnostics = true, .watched = inquiry->question->agent};
    options.onlooker = watch->onlooker;
    Tick first = watch->onlooker.see ? watch->onlooker.from : watch->tick;
    Checkpoint checkpoint =
        checkpoint_read(inquiry->recording, first - (first > 0), watch->scenario);
    Replay *replay = begin_outcomes(watch, &checkpoint)
                         ? replay_resume(&watch->run, inquiry->recording, watch->scenario,
                                         &checkpoint, watch->tick, &options, inquiry->error)
                         : NULL;
    checkpoint_free(&checkpoint);
    watch->world = watch->run.world;
    watch->slot = NO_SLOT;
    return replay;
}

static void end_watch(Watch *watch)
{
    for (uint32_t i = 0; i < watch->outcomes.count; i++)
        readings_free(&watch->outcomes.items[i].readings);
    free(watch->outcomes.items);
    table_free(&watch->places);
    readings_free(&watch->scratch);
    run_free(&watch->run);
}

static bool simulate(Watch *watch)
{
    Inquiry *inquiry = watch->inquiry;
    Replay *replay = begin_watch(watch);
    if (!replay)
        return false;
    for (Tick tick = world_tick(watch->world); tick <= watch->tick; tick++) {
        if ((tick % TICKS_BETWEEN_CHECKS == 0 &&
             !query_clock_check(watch->clock, inquiry->error)) ||
            !replay_advance(replay, tick, inquiry->error))
            return false;
        // In its last tick an agent can no longer be found by name, but it keeps its slot.
        if (watch->slot == NO_SLOT)
            watch->slot = world_find_agent(watch->world, inquiry->question->agent);
        uint32_t seq = 0;
        for (const BrainEvent *event;
             watch->slot != NO_SLOT && (event = next_event(watch, &seq));) {
            if (!event->of_machine && event->kind != BRAIN_PASSED_OVER &&
                !note_event(watch, event, seq - 1))
                return false;
        }
    }
    return true;
}

// Simulates up to `tick`, and takes from that the reasons of all the outcomes that it reaches.
static void read_reasons(Watch *watch, Tick tick)
{
    Watch earlier = {watch->inquiry, watch->scenario, watch->clock, tick};
    watch->lost = watch->lost || !simulate(&earlier);
    for (uint32_t i = 0; !watch->lost && i < watch->outcomes.count; i++) {
        Outcome *outcome = &watch->outcomes.items[i];
        Outcome *then = outcome->unread ? outcome_of(&earlier, outcome->node) : NULL;
        if (!then || then->unread || then->tick != outcome->tick)
            continue;
        outcome->unread = false;
        outcome->evaluation = then->evaluation;
        outcome->readings = then->readings;
        then->readings = (Readings){0};
    }
    end_watch(&earlier);
}

// `what` is how the node ended, or "watched" or "unwatched" for a condition as it stands.
static void write_check(Watch *watch, Tick tick, const char *node, const char *what,
                        const Evaluation *evaluation)
{
    Buffer *out = watch->inquiry->out;
    const Expr *decider = evaluation->decider;
    json_open(out, '{');
    json_number_field(out, "tick", tick);
    json_text_field(out, "node", node);
    json_text_field(out, "event", what);
    json_text_field(out, "reason", evaluation->text);
    json_key(out, "holds");
    json_raw(out, !decider ? "null" : evaluation->holds ? "true" : "false");
    json_key(out, "false_part");
    if (decider && !evaluation->holds)
        json_text_part(out, decider->source, decider->source_length);
    else
        json_null(out);
    json_key(out, "inputs");
    watch->failed |=
        !why_inputs(watch->inquiry, evaluation->inputs, evaluation->aliases, END_OF_TICK(tick));
    json_close(out, '}');
}

static void write_passed_over(Watch *watch, const BrainEvent *event)
{
    Evaluation seen = evaluation_of(watch, event->reason, event->explanation, &watch->scratch);
    write_check(watch, watch->tick, event->of_machine ? NULL : event->node->name, "watched", &seen);
}

// Follows a composite's failure down to the nodes that were blocked, aborted or failed themselves.
static void write_last_try(Watch *watch, Outcome *outcome)
{
    bool passed_on = false;
    for (uint32_t i = 0; outcome->kind == BRAIN_FAILURE && i < outcome->node->child_count; i++) {
        Outcome *child = outcome_of(watch, &outcome->node->children[i]);
        if (child && child->order > outcome->order && child->kind != BRAIN_SUCCESS) {
            write_last_try(watch, child);
            passed_on = true;
        }
    }
    outcome->reported = true;
    if (!passed_on && outcome->unread)
        read_reasons(watch, outcome->tick);
    if (!passed_on)
        write_check(watch, outcome->tick, outcome->node->name, brain_event_name(outcome->kind),
                    &outcome->evaluation);
}

static bool contains(const Node *node, const Node *wanted)
{
    for (uint32_t i = 0; node != wanted && i < node->child_count; i++) {
        if (contains(&node->children[i], wanted))
            return true;
    }
    return node == wanted;
}

// The branch's observers as they were in this tick, and its own other conditions as they are now.
static void write_present(Watch *watch, const Node *branch)
{
    bool observed = false;
    uint32_t seq = 0;
    for (const BrainEvent *event; (event = next_event(watch, &seq));) {
        if (event->kind == BRAIN_PASSED_OVER && !event->of_machine &&
            contains(branch, event->node)) {
            write_passed_over(watch, event);
            observed |= event->node == branch;
        }
    }
    for (uint32_t i = 0; i < branch->decorator_count; i++) {
        const Decorator *gate = &branch->decorators[i];
        if (gate->kind != DECORATOR_CONDITION ||
            (observed && gate->aborts >= ABORTS_LOWER_PRIORITY))
            continue;
        Explanation explanation;
        world_evaluate(watch->world, gate->expr, watch->slot, &explanation);
        Evaluation now = evaluation_of(watch, gate->expr->source, &explanation, &watch->scratch);
        write_check(watch, watch->tick, branch->name, "unwatched", &now);
    }
}

static void begin_choice(Watch *watch, const char *kind, const char *name)
{
    Buffer *out = watch->inquiry->out;
    json_open(out, '{');
    json_text_field(out, kind, name);
    json_key(out, "checks");
    json_open(out, '[');
}

static void write_branch(Watch *watch, const Node *branch, const Node *parent)
{
    Buffer *out = watch->inquiry->out;
    Outcome *outcome = outcome_of(watch, branch);
    begin_choice(watch, "branch", branch->name);
    if (outcome)
        write_last_try(watch, outcome);
    if (!outcome || outcome->tick < watch->tick)
        write_present(watch, branch);
    json_close(out, ']');
    if (parent && parent->choose != CHOOSE_PRIORITY && branch->rank) {
        json_key(out, parent->choose == CHOOSE_SCORE ? "score" : "weight");
        json_value(out, watch->world, TYPE_NUMBER,
                   world_evaluate(watch->world, branch->rank, watch->slot, NULL));
    }
    json_close(out, '}');
}

// Whether the node is running, or ended well in this very tick.
static bool was_taken(const Watch *watch, const Outcome *outcome)
{
    return outcome && (outcome->kind == BRAIN_ENTER ||
                       (outcome->kind == BRAIN_SUCCESS && outcome->tick == watch->tick));
}

static void write_selector(Watch *watch, const Node *selector)
{
    for (uint32_t i = 0; i < selector->child_count; i++) {
        const Node *child = &selector->children[i];
        if (!was_taken(watch, outcome_of(watch, child)))
            write_branch(watch, child, selector);
        else if (selector->choose == CHOOSE_PRIORITY)
            return;
    }
}

static void write_transitions(Watch *watch)
{
    uint32_t seq = 0;
    for (const BrainEvent *event; (event = next_event(watch, &seq));) {
        if (event->kind != BRAIN_PASSED_OVER || !event->of_machine)
            continue;
        begin_choice(watch, "transition_to", event->passage->to->name);
        write_passed_over(watch, event);
        json_close(watch->inquiry->out, ']');
        json_close(watch->inquiry->out, '}');
    }
}

// From the root down.
static void write_not_taken(Watch *watch)
{
    write_transitions(watch);
    for (uint32_t i = 0; i < watch->outcomes.count; i++) {
        const Outcome *outcome = &watch->outcomes.items[i];
        if (!outcome->met)
            continue;
        bool refused = outcome->tick == watch->tick && !outcome->reported &&
                       (outcome->kind == BRAIN_FAILURE || outcome->kind == BRAIN_BLOCKED);
        if (!refused && !was_taken(watch, outcome))
            continue;
        if (outcome->node->kind == NODE_SELECTOR && outcome->kind != BRAIN_BLOCKED)
            write_selector(watch, outcome->node);
        else if (refused)
            write_branch(watch, outcome->node, NULL);
    }
}

// Whatever but a lack of memory keeps the run from being simulated becomes part of the answer.
bool why_choices(Inquiry *inquiry)
{
    const WhyQuestion *question = inquiry->question;
    Error *error = inquiry->error;
    Scenario *scenario = NULL;
    if (question->rows_only)
        error_set(error, ERROR_INPUT, "only the recorded rows were asked for");
    else
        scenario = recording_scenario(inquiry->recording, question->host, error);
    QueryClock clock = query_clock_start(question->limits);
    Looks looks = {0};
    Tick tick = (Tick)question->tick;
    Watch watch = {inquiry, scenario, &clock, tick, looks_onlooker(&looks, tick)};
    bool simulated = scenario && simulate(&watch);

    // The list is held back, since more may be simulated while it is written.
    Buffer *out = inquiry->out;
    Buffer list = {0};
    inquiry->out = &list;
    json_open(&list, '[');
    if (simulated && watch.slot != NO_SLOT)
        write_not_taken(&watch);
    json_close(&list, ']');
    inquiry->out = out;
    out->failed |= list.failed;
    simulated = simulated && !watch.lost;
    json_text_field(out, "not_simulated", simulated ? NULL : error->message);
    json_key(out, "not_taken");
    json_raw(out, simulated ? buffer_string(&list) : "[]");
    looks_write(simulated ? &looks : &(Looks){0}, out);
    why_others(out, watch.world, simulated ? watch.slot : NO_SLOT);

    looks_free(&looks);
    buffer_free(&list);
    end_watch(&watch);
    scenario_free(scenario);
    return !watch.failed && (simulated || error->kind != ERROR_MEMORY);
}
