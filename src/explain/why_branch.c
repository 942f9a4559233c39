// Which nodes are running, and since when. No row says so: the agent's node events are played
// forward, from the nodes that the checkpoint has as running, adding one at each `enter` and
// removing it at its end. The last abort that something decided is noted on the way.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "explain/inquiry.h"

enum { NO_PARENT = -1 };

typedef struct {
    TextId tree, node;
    int64_t since;
    int64_t number; // tells the uses of a subtree apart; ACT_NODE if it is not known
    int parent;     // among the running nodes
} Running;

// Where the agent's node events have led.
typedef struct {
    ARRAY(Running) running; // in the order entered
    Texts names;
    int64_t latest_tick;
    Moment abort; // the latest that something decided; its tick is 0 if there was none
} ActiveBranch;

static bool follow_event(Inquiry *inquiry, ActiveBranch *branch, Rows *rows)
{
    const char *event = rows_text(rows, 4);
    Running node = {texts_add(&branch->names, rows_text(rows, 2), inquiry->error),
                    texts_add(&branch->names, rows_text(rows, 3), inquiry->error),
                    rows_integer(rows, 0), rows_integer(rows, 6), NO_PARENT};
    if (!node.tree || !node.node)
        return false;
    branch->latest_tick = node.since;
    if (strcmp(event, "enter") == 0)
        return ARRAY_PUSH(&branch->running, node) || error_memory(inquiry->error);
    if (strcmp(event, "blocked") == 0)
        return true;
    if (strcmp(event, "abort") == 0 && strcmp(rows_text(rows, 5), REASON_PARALLEL_ENDED) != 0)
        branch->abort = (Moment){node.since, rows_integer(rows, 1)};
    Running *items = branch->running.items;
    for (uint32_t i = branch->running.count; i-- > 0;) {
        if (items[i].tree == node.tree && items[i].node == node.node &&
            items[i].number == node.number) {
            memmove(&items[i], &items[i + 1], (--branch->running.count - i) * sizeof *items);
            break;
        }
    }
    return true;
}

// The agent's node events that pass `test`. An older recording has no numbers for its nodes.
static Rows node_events(const Inquiry *inquiry, const char *test)
{
    static const char format[] = "SELECT tick, seq, tree, node, event, reason, %s"
                                 " FROM raw_node_events WHERE agent = ?1 AND %s ORDER BY tick, seq";
    char query[256];
    snprintf(query, sizeof query, format, "number", test);
    Rows rows = inquiry_rows(inquiry, query);
    if (rows.status != SQLITE_ERROR)
        return rows;
    snprintf(query, sizeof query, format, "0xFFFFFFFF", test);
    return inquiry_rows(inquiry, query);
}

// Ends `rows`.
static bool follow_rows(Inquiry *inquiry, ActiveBranch *branch, Rows *rows)
{
    bool fine = true;
    while (fine && rows_next(rows))
        fine = follow_event(inquiry, branch, rows);
    return rows_end(rows, inquiry->error) && fine;
}

static int compare_places(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a;
    uint64_t second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

// Brings the branch to where it stood at the checkpoint, by entering the nodes that were running.
static bool follow_landmarks(Inquiry *inquiry, ActiveBranch *branch, SavedLandmarks landmarks)
{
    uint64_t *entries = ARENA_NEW(&inquiry->arena, uint64_t, landmarks.count + 1);
    if (!entries)
        return error_memory(inquiry->error);
    uint32_t count = 0;
    Tick latest = 0;
    for (uint32_t i = 0; i < landmarks.count; i++) {
        const Landmark *landmark = &landmarks.items[i];
        if (landmark->subject == SUBJECT_ABORT)
            branch->abort = (Moment){landmark->tick, (uint32_t)landmark->place};
        if (SUBJECT_SORT(landmark->subject) != SUBJECT_NODE)
            continue;
        latest = landmark->tick > latest ? landmark->tick : latest;
        if (landmark->kind == BRAIN_ENTER)
            entries[count++] = landmark->place;
    }
    qsort(entries, count, sizeof *entries, compare_places);
    for (uint32_t i = 0; i < count; i++) {
        Rows rows = node_events(inquiry, "tick = ?3 AND seq = ?4");
        rows_bind_integer(&rows, 3, (int64_t)(entries[i] >> 32));
        rows_bind_integer(&rows, 4, (uint32_t)entries[i]);
        if (!follow_rows(inquiry, branch, &rows))
            return false;
    }
    branch->latest_tick = latest;
    return true;
}

static bool follow_events(Inquiry *inquiry, ActiveBranch *branch)
{
    Past past = inquiry_past(inquiry, inquiry->question->agent, (Tick)inquiry->question->tick);
    if (!follow_landmarks(inquiry, branch, past.landmarks))
        return false;
    Rows rows = node_events(inquiry, "tick BETWEEN ?3 AND ?2");
    rows_bind_integer(&rows, 3, past.since);
    return follow_rows(inquiry, branch, &rows);
}

// By name alone, a subtree that is used twice has two parents, and the last one entered is taken.
static bool find_parent(Inquiry *inquiry, ActiveBranch *branch, uint32_t index)
{
    Running *items = branch->running.items;
    bool numbered = items[index].number != ACT_NODE;
    Rows rows = rows_start(
        inquiry->recording->database,
        numbered
            ? "SELECT parent FROM track_parents WHERE type = ?1 AND number = ?4 AND parent >= 0"
            : "SELECT parent FROM nodes WHERE type = ?1 AND tree = ?2 AND node = ?3");
    rows_bind_text(&rows, 1, inquiry->type);
    rows_bind_text(&rows, 2, texts_find(&branch->names, items[index].tree));
    rows_bind_text(&rows, 3, texts_find(&branch->names, items[index].node));
    if (numbered)
        rows_bind_integer(&rows, 4, items[index].number);
    while (rows_next(&rows)) {
        for (int i = items[index].parent + 1; i < (int)index; i++) {
            if (numbered ? items[i].number == rows_integer(&rows, 0)
                         : items[i].node == text_id(rows_text(&rows, 0)))
                items[index].parent = i;
        }
    }
    return rows_end(&rows, inquiry->error);
}

static void write_running(const ActiveBranch *branch, int parent, int depth, Buffer *out)
{
    for (int i = parent + 1; i < (int)branch->running.count; i++) {
        const Running *node = &branch->running.items[i];
        if (node->parent != parent)
            continue;
        json_open(out, '{');
        json_text_field(out, "tree", texts_find(&branch->names, node->tree));
        json_text_field(out, "node", texts_find(&branch->names, node->node));
        json_number_field(out, "since", (double)node->since);
        json_number_field(out, "depth", depth);
        json_close(out, '}');
        write_running(branch, i, depth + 1, out);
    }
}

// An abort ends a node's descendants first, so its rows run up to the node that it started from.
static bool write_aborted_beneath(Inquiry *inquiry, Moment abort, const char *reason)
{
    Rows rows =
        inquiry_rows(inquiry, "SELECT node, event = 'abort' AND reason IS ?5 FROM node_events"
                              " WHERE agent = ?1 AND tick = ?3 AND seq < ?4"
                              " ORDER BY seq DESC");
    rows_bind_integer(&rows, 3, abort.tick);
    rows_bind_integer(&rows, 4, abort.seq);
    rows_bind_text(&rows, 5, reason);
    json_key(inquiry->out, "with");
    json_open(inquiry->out, '[');
    while (rows_next(&rows) && rows_integer(&rows, 1))
        json_text(inquiry->out, rows_text(&rows, 0));
    json_close(inquiry->out, ']');
    return rows_end(&rows, inquiry->error);
}

static bool write_abort(Inquiry *inquiry, Moment abort)
{
    Buffer *out = inquiry->out;
    Rows rows = inquiry_rows(
        inquiry,
        "SELECT tick, node, reason, inputs, held, (SELECT node = e.node AND event = 'enter'"
        "  FROM node_events WHERE agent = ?1 AND tick = ?3 AND seq > ?4 ORDER BY seq),"
        " (SELECT aliases FROM track_aliases WHERE tick = ?3 AND seq = ?4)"
        " FROM raw_node_events e WHERE agent = ?1 AND tick = ?3 AND seq = ?4"
        " AND event = 'abort'");
    rows_bind_integer(&rows, 3, abort.tick);
    rows_bind_integer(&rows, 4, abort.seq);
    json_key(out, "abort");
    bool fine = true;
    if (rows_next(&rows)) {
        json_open(out, '{');
        inquiry_columns(inquiry, &rows, 3);
        json_key(out, "holds");
        json_raw(out, rows_null(&rows, 4) ? "null" : rows_integer(&rows, 4) ? "true" : "false");
        json_bool_field(out, "restarted", rows_integer(&rows, 5));
        fine = write_aborted_beneath(inquiry, abort, rows_optional_text(&rows, 2));
        json_key(out, "inputs");
        fine = fine && why_inputs(inquiry, rows_text(&rows, 3), rows_text(&rows, 6), abort);
        json_close(out, '}');
    } else {
        json_null(out);
    }
    return rows_end(&rows, inquiry->error) && fine;
}

// The tick in which the first running leaf was entered.
static int64_t leaf_tick(const ActiveBranch *branch)
{
    int leaf = NO_PARENT;
    for (int i = 0; i < (int)branch->running.count; i++) {
        if (branch->running.items[i].parent == leaf)
            leaf = i;
    }
    return leaf == NO_PARENT ? branch->latest_tick : branch->running.items[leaf].since;
}

static bool write_steps(Inquiry *inquiry, const ActiveBranch *branch)
{
    Rows rows = inquiry_rows(inquiry, "SELECT tick, node, event, reason FROM node_events"
                                      " WHERE agent = ?1 AND tick IN (?3, ?4) ORDER BY tick, seq");
    rows_bind_integer(&rows, 3, leaf_tick(branch));
    rows_bind_integer(&rows, 4, branch->latest_tick);
    json_key(inquiry->out, "steps");
    json_open(inquiry->out, '[');
    while (rows_next(&rows)) {
        json_open(inquiry->out, '{');
        inquiry_columns(inquiry, &rows, 4);
        json_close(inquiry->out, '}');
    }
    json_close(inquiry->out, ']');
    return rows_end(&rows, inquiry->error);
}

bool why_branch(Inquiry *inquiry)
{
    ActiveBranch branch = {0};
    bool fine = follow_events(inquiry, &branch);
    for (uint32_t i = 0; fine && i < branch.running.count; i++)
        fine = find_parent(inquiry, &branch, i);
    if (fine) {
        json_key(inquiry->out, "running");
        json_open(inquiry->out, '[');
        write_running(&branch, NO_PARENT, 0, inquiry->out);
        json_close(inquiry->out, ']');
        fine = write_abort(inquiry, branch.abort) && write_steps(inquiry, &branch);
    }
    free(branch.running.items);
    texts_free(&branch.names);
    return fine;
}
