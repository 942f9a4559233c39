#include <assert.h>
#include <string.h>

#include "explain/inquiry.h"
#include "record/wording.h"
#include "world/journal/manifest.h"

enum { NOTE_COLUMN = 40 };

// How a node ended, or "now" for a condition as it stands.
static void say_step(Buffer *out, const JsonValue *step)
{
    static const struct {
        BrainEventKind kind;
        const char *sentence;
    } sentences[] = {
        {BRAIN_ENTER, "{node} entered"},   {BRAIN_SUCCESS, "{node} succeeded"},
        {BRAIN_FAILURE, "{node} failed"},  {BRAIN_ABORT, "{node} aborted"},
        {BRAIN_BLOCKED, "{node} blocked"},
    };
    const char *event = json_get_text(step, "event");
    const char *sentence = "now";
    for (size_t i = 0; event && i < COUNT_OF(sentences); i++) {
        if (strcmp(brain_event_name(sentences[i].kind), event) == 0)
            sentence = sentences[i].sentence;
    }
    wording_fill(out, step, sentence);
}

static bool has(const JsonValue *object, const char *key)
{
    const JsonValue *value = json_get(object, key);
    return value && json_kind(value) != JSON_NULL &&
           (json_kind(value) != JSON_ARRAY || json_count(value) > 0);
}

static bool is_true(const JsonValue *object, const char *key)
{
    const JsonValue *value = json_get(object, key);
    return json_is(value, JSON_BOOL) && cJSON_IsTrue(value);
}

static double number_in(const JsonValue *object, const char *key)
{
    const JsonValue *value = json_get(object, key);
    return json_is(value, JSON_NUMBER) ? value->valuedouble : NAN;
}

static bool text_is(const JsonValue *object, const char *key, const char *text)
{
    const char *own = json_get_text(object, key);
    return own && text && strcmp(own, text) == 0;
}

// Moves to the column in which lines have their "since" and "written".
static void tab(Buffer *out)
{
    int width = 0;
    for (size_t at = out->length; at > 0 && out->bytes[at - 1] != '\n'; at--)
        width += (out->bytes[at - 1] & 0xC0) != 0x80;
    buffer_printf(out, "%*s", width < NOTE_COLUMN - 2 ? NOTE_COLUMN - width : 2, "");
}

static void say_inputs(Buffer *out, const JsonValue *inputs, int indent)
{
    JSON_EACH (input, inputs) {
        buffer_printf(out, "%*s", indent, "");
        wording_fill(out, input,
                     has(input, "stands_for") ? "{name} ({stands_for}) = {value}"
                                              : "{name} = {value}");
        if (has(input, "written")) {
            tab(out);
            wording_fill(out, input, "written at tick {written.tick} by {written.writer}");
            if (has(json_get(input, "written"), "sender"))
                wording_fill(out, input, ", sent by {written.sender}");
        }
        buffer_char(out, '\n');
    }
}

static void say_heading(Buffer *out, const JsonValue *answer)
{
    const JsonValue *body = json_get(answer, "body");
    wording_fill(out, answer, "{agent} ({type}) at tick {tick}");
    char time[32];
    sqlite3_snprintf(sizeof time, time, "%.2f", number_in(answer, "time"));
    buffer_printf(out, ", %s s\n", time);
    wording_fill(out, body,
                 !has(body, "x")             ? "  with no body"
                 : number_in(body, "z") == 0 ? "  at ({x}, {y}), heading {heading}"
                                             : "  at ({x}, {y}, {z}), heading {heading}");
    wording_fill(out, body, ", hp {hp}");
    wording_fill(out, body, number_in(body, "mp") > 0 ? ", mp {mp}\n" : "\n");
    const JsonValue *death = json_get(answer, "death");
    if (has(death, "killer") && number_in(death, "tick") == number_in(answer, "tick"))
        wording_fill(out, death, "  killed by {killer} in this tick, after it had thought\n");
    else if (has(death, "killer"))
        wording_fill(out, death, "  killed by {killer} at tick {tick}\n");
    else if (has(answer, "crash"))
        wording_fill(out, answer, "  flew into the terrain at tick {crash.tick}\n");
    else if (has(answer, "death"))
        wording_fill(out, death, "  dead since tick {tick}\n");
}

static bool is_chosen(const char *tree)
{
    return tree && strncmp(tree, "choose/", strlen("choose/")) == 0;
}

static void say_doing(Buffer *out, const JsonValue *answer)
{
    buffer_text(out, "\nDoing\n");
    if (has(answer, "state")) {
        wording_fill(out, answer, "  state {state.name}");
        tab(out);
        wording_fill(out, answer, "since tick {state.since}\n");
    } else if (has(answer, "launch")) {
        wording_fill(out, answer, "  flying, launched by {launch.shooter}");
        tab(out);
        wording_fill(out, answer, "since tick {launch.tick}\n");
    } else if (!has(answer, "running")) {
        buffer_text(out, number_in(answer, "tick") == 0 ? "  nothing yet: brains start at tick 1\n"
                                                        : "  nothing: no node is running\n");
    }
    JSON_EACH (node, json_get(answer, "running")) {
        buffer_printf(out, "%*s", 2 * (1 + has(answer, "state") + (int)number_in(node, "depth")),
                      "");
        wording_fill(out, node, "{node}");
        tab(out);
        wording_fill(out, node, "since tick {since}");
        if (text_is(node, "tree", "act"))
            buffer_text(out, ", by an act command, which suspends the brain");
        else if (number_in(node, "depth") == 0 && is_chosen(json_get_text(node, "tree")))
            buffer_text(out, ", by a choose command, which suspends the brain");
        buffer_char(out, '\n');
    }
}

static void say_transition(Buffer *out, const JsonValue *transition)
{
    wording_fill(out, transition,
                 has(transition, "from_state") ? "  tick {tick}: {from_state} -> {to_state}"
                                               : "  tick {tick}: {machine} started in {to_state}");
    wording_fill(out, transition, has(transition, "reason") ? ", as `{reason}` held\n" : "\n");
    say_inputs(out, json_get(transition, "inputs"), 6);
}

static void say_abort(Buffer *out, const JsonValue *abort, bool by_transition)
{
    wording_fill(out, abort, "  tick {tick}: {node} was aborted");
    wording_fill(out, abort, has(abort, "with") ? " (with {with})" : "");
    const char *cause = by_transition              ? " by that transition\n"
                        : !has(abort, "reason")    ? "\n"
                        : !has(abort, "holds")     ? ": {reason}\n"
                        : !is_true(abort, "holds") ? ", as `{reason}` became false\n"
                        : is_true(abort, "restarted")
                            ? " to restart, as a key of `{reason}` changed\n"
                            : ", as `{reason}` became true\n";
    wording_fill(out, abort, cause);
    if (!by_transition)
        say_inputs(out, json_get(abort, "inputs"), 6);
}

// A line for each tick. Left out are aborts that have had a line of their own, and all that came
// before the tick `since`.
static void say_steps(Buffer *out, const JsonValue *steps, const JsonValue *abort, double since)
{
    double line = NAN;
    JSON_EACH (step, steps) {
        double tick = number_in(step, "tick");
        bool said = tick == number_in(abort, "tick") && text_is(step, "event", "abort") &&
                    text_is(step, "reason", json_get_text(abort, "reason"));
        if (said || tick < since)
            continue;
        wording_fill(out, step,
                     tick == line  ? ", "
                     : isnan(line) ? "  tick {tick}: "
                                   : "\n  tick {tick}: ");
        line = tick;
        say_step(out, step);
        if (!text_is(step, "event", "blocked") && has(step, "reason"))
            wording_fill(out, step, " ({reason})");
    }
    buffer_text(out, isnan(line) ? "" : "\n");
}

static void say_because(Buffer *out, const JsonValue *answer)
{
    const JsonValue *transition = json_get(answer, "transition");
    const JsonValue *abort = json_get(answer, "abort");
    if (has(answer, "transition") || has(answer, "steps"))
        buffer_text(out, "\nBecause\n");
    // An abort from before the latest transition belongs to a state that has been left.
    if (has(answer, "transition"))
        say_transition(out, transition);
    if (has(answer, "abort") && !(number_in(abort, "tick") < number_in(transition, "tick")))
        say_abort(out, abort,
                  number_in(abort, "tick") == number_in(transition, "tick") &&
                      text_is(abort, "reason", json_get_text(transition, "reason")));
    say_steps(out, json_get(answer, "steps"), abort, number_in(transition, "tick"));
}

static const char *verdict_of(const JsonValue *check, const JsonValue *choice)
{
    bool now = text_is(check, "event", "watched") || text_is(check, "event", "unwatched");
    if (!has(check, "holds"))
        return has(check, "reason") ? ": {reason}" : "";
    if (text_is(check, "false_part", json_get_text(check, "reason")))
        return now ? ": `{reason}` is false" : ": `{reason}` was false";
    if (has(check, "false_part"))
        return now ? ": `{false_part}` is false, in `{reason}`"
                   : ": `{false_part}` was false, in `{reason}`";
    if (!now)
        return ": `{reason}` became true";
    if (has(choice, "transition_to"))
        return ": `{reason}` holds, but that state is active already";
    return text_is(check, "event", "watched")
               ? ": `{reason}` holds, but it did before too, and only a change interrupts"
               : ": `{reason}` holds, but it is not being watched: only a condition that aborts "
                 "lower_priority or both interrupts";
}

static void say_choice(Buffer *out, const JsonValue *choice)
{
    wording_fill(out, choice, has(choice, "branch") ? "  {branch}" : "  -> {transition_to}");
    wording_fill(out, choice, has(choice, "score") ? ", whose score is now {score}" : "");
    wording_fill(out, choice, has(choice, "weight") ? ", whose weight is now {weight}" : "");
    buffer_text(out, has(choice, "checks") ? "\n" : ": not tried\n");
    JSON_EACH (check, json_get(choice, "checks")) {
        bool now = text_is(check, "event", "watched") || text_is(check, "event", "unwatched");
        wording_fill(out, check, now ? "    " : "    tick {tick}: ");
        say_step(out, check);
        if (now && has(check, "node") && !text_is(check, "node", json_get_text(choice, "branch")))
            wording_fill(out, check, ", for {node}");
        wording_fill(out, check, verdict_of(check, choice));
        buffer_char(out, '\n');
        say_inputs(out, json_get(check, "inputs"), 6);
    }
}

// The columns are those of `events`, in their order, though the answer has other names for some.
static void say_event(Buffer *out, const JsonValue *event)
{
    static const char *const names[] = {"tick", "kind", "agent", "other", "data"};
    assert(json_count(event) == COUNT_OF(names));
    JsonValue columns[COUNT_OF(names)];
    JsonValue row = {.type = cJSON_Object, .child = columns};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        columns[i] = *json_item(event, i);
        columns[i].string = (char *)names[i];
        columns[i].next = i + 1 < COUNT_OF(names) ? &columns[i + 1] : NULL;
    }
    const char *kind = json_get_text(&row, "kind");
    const TopicInfo *topic = kind ? topic_named(kind) : NULL; // a newer release may have more
    wording_fill(out, &row, topic && topic->sentence ? topic->sentence : "{kind}: {data}");
}

static void say_events(Buffer *out, const char *title, const JsonValue *events)
{
    if (json_first(events))
        buffer_printf(out, "\n%s\n", title);
    JSON_EACH (event, events) {
        wording_fill(out, event, "  tick {tick}: ");
        say_event(out, event);
        buffer_char(out, '\n');
    }
}

static void say_overlooked(Buffer *out, const JsonValue *one)
{
    static const char *const sentences[][2] = {
        {"team", "is of team {team}, which it does not look for"},
        {"range", "is out of range, which is {range}"},
        {"cone", "is outside the cone: {angle} degrees off the nose, and it sees {half_fov}"},
        {"wall", "is hidden by {terrain} in cell {cell}"},
        {"where", "fails `where`: `{false_part}` is false"},
        {"outdone", "is seen too, but is not the nearest or the best"},
    };
    wording_fill(out, one, "    {agent}, {distance} away, ");
    for (size_t i = 0; i < COUNT_OF(sentences); i++) {
        if (text_is(one, "test", sentences[i][0]))
            wording_fill(out, one, sentences[i][1]);
    }
    buffer_char(out, '\n');
    JSON_EACH (input, json_get(one, "inputs")) {
        buffer_printf(out, "      %s = ", input->string);
        wording_value(out, input);
        buffer_char(out, '\n');
    }
}

static void say_looks(Buffer *out, const JsonValue *looks)
{
    buffer_text(out, json_first(looks) ? "\nLooking\n" : "");
    JSON_EACH (look, looks) {
        wording_fill(out, look,
                     has(look, "found") ? "  tick {tick}: {detect} found {found}\n"
                                        : "  tick {tick}: {detect} found nobody\n");
        JSON_EACH (one, json_get(look, "passed_over"))
            say_overlooked(out, one);
    }
}

static void say_stats(Buffer *out, const JsonValue *stats)
{
    buffer_text(out, json_first(stats) ? "\nTimed effects\n" : "");
    JSON_EACH (stat, stats) {
        wording_fill(out, stat, "  {stat} = {value}, from its own {own}\n");
        JSON_EACH (effect, json_get(stat, "effects")) {
            wording_fill(out, effect,
                         has(effect, "add") ? "    plus {add}" : "    times {multiply}");
            wording_fill(out, effect, has(effect, "label") ? " ({label})" : "");
            tab(out);
            wording_fill(out, effect, "until tick {until}");
            wording_fill(out, effect, has(effect, "sender") ? ", sent by {sender}\n" : "\n");
        }
    }
}

static void say_claim(Buffer *out, const JsonValue *claim)
{
    wording_fill(out, claim, is_true(claim, "held") ? "  holds" : "  waits for");
    wording_fill(out, claim,
                 has(claim, "of") ? " the claim on {of}" : " the claim on one who has despawned");
    wording_fill(out, claim, has(claim, "label") ? " ({label})" : "");
    const JsonValue *holders = is_true(claim, "held") ? NULL : json_get(claim, "holders");
    JSON_EACH (holder, holders) {
        buffer_text(out, holder == json_first(holders) ? ", held by " : ", ");
        wording_value(out, holder);
    }
    wording_fill(out, claim,
                 number_in(claim, "ahead") > 0 ? "; {ahead} ahead in the queue\n" : "\n");
}

void why_text(const JsonValue *answer, Buffer *out)
{
    say_heading(out, answer);
    say_doing(out, answer);
    JSON_EACH (claim, json_get(answer, "claims"))
        say_claim(out, claim);
    if (has(answer, "blocker"))
        wording_fill(out, answer,
                     "  getting nowhere: {blocker.agent} is in the way, at {blocker.at}\n");
    say_because(out, answer);
    if (has(answer, "not_simulated"))
        wording_fill(out, answer, "\nNot taken\n  not known: {not_simulated}\n");
    else if (has(answer, "not_taken"))
        buffer_text(out, "\nNot taken\n");
    JSON_EACH (choice, json_get(answer, "not_taken"))
        say_choice(out, choice);
    say_looks(out, json_get(answer, "looks"));
    say_stats(out, json_get(answer, "stats"));
    say_events(out, "Missiles", json_get(answer, "missiles"));
    say_events(out, "In this tick", json_get(answer, "events"));
    if (has(answer, "blackboard"))
        buffer_text(out, "\nBlackboard\n");
    say_inputs(out, json_get(answer, "blackboard"), 2);
}
