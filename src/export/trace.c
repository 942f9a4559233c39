// Chrome's Trace Event Format, which Perfetto opens.
//
// The slices of one thread must nest. A node goes on its parent's thread if no sibling is there
// already, and otherwise on a free one, so each further branch of a parallel gets its own.
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "export/export.h"
#include "json/write.h"

// A tier is one of an agent's threads.
enum { TIER_EVENTS, TIER_STATES, TIER_NODES }; // further tiers hold nodes too

typedef struct {
    TextId tree, node;
    uint32_t tier;
} Slice;

// An agent's running nodes, in the order entered.
typedef ARRAY(Slice) Running;

typedef struct {
    const Excerpt *excerpt;
    Outlet *outlet;
    Running *running; // by agent
    Table threads;    // their ids, by agent and tier
    Table kinship;    // the keys that kin() gives for each node under its parent
    Texts names;
    bool begun; // the slices that were running before the first tick have been written
} Tracer;

static double microseconds(const Tracer *tracer, int64_t tick)
{
    return floor((double)tick * 1e6 / tracer->excerpt->recording->tick_rate + 0.5);
}

static void open_event(Buffer *out, const char *phase, const char *name, uint32_t process,
                       uint32_t thread)
{
    buffer_text(out, ",\n");
    json_open(out, '{');
    json_text_field(out, "ph", phase);
    json_text_field(out, "name", name);
    json_number_field(out, "pid", process);
    json_number_field(out, "tid", thread);
}

static void open_arguments(Buffer *out)
{
    json_key(out, "args");
    json_open(out, '{');
}

static void close_event(Buffer *out)
{
    buffer_text(out, "}}");
}

static void write_name(Buffer *out, const char *kind, uint32_t process, uint32_t thread,
                       const char *name)
{
    open_event(out, "M", kind, process, thread);
    open_arguments(out);
    json_text_field(out, "name", name);
    close_event(out);
}

// Process 1 is the world, and the agents follow.
static uint32_t process_of(int64_t agent)
{
    return (uint32_t)(agent + 2);
}

// Threads are named when first used. Their ids come after those of the processes.
static uint32_t thread_of(Tracer *tracer, uint32_t process, uint32_t tier)
{
    static const char *const names[] = {"events", "states", "nodes", "parallel nodes"};
    uint64_t key = (uint64_t)process << 32 | tier;
    const uint32_t *known = table_find(&tracer->threads, key);
    if (known)
        return *known;
    uint32_t thread = process_of(tracer->excerpt->agents.count) + tracer->threads.count;
    Buffer *out = &tracer->outlet->text;
    out->failed |= !table_set(&tracer->threads, key, thread);
    write_name(out, "thread_name", process, thread, names[tier <= TIER_NODES ? tier : 3]);
    return thread;
}

// Leaves the event open, for a duration or a scope.
static void open_timed(Tracer *tracer, const char *phase, const char *name, int64_t agent,
                       uint32_t tier, int64_t tick)
{
    static const char *const categories[] = {"event", "state", "node"};
    Buffer *out = &tracer->outlet->text;
    uint32_t thread = thread_of(tracer, process_of(agent), tier);
    open_event(out, phase, name, process_of(agent), thread);
    json_text_field(out, "cat", categories[tier < TIER_NODES ? tier : TIER_NODES]);
    json_number_field(out, "ts", microseconds(tracer, tick));
}

// The text of a column from `first` on, under its name, unless it is NULL.
static void add_columns(Buffer *out, Rows *rows, int first)
{
    for (int column = first; column < sqlite3_column_count(rows->statement); column++) {
        if (!rows_null(rows, column))
            json_text_field(out, sqlite3_column_name(rows->statement, column),
                            rows_text(rows, column));
    }
}

// Not as `X` events: in a trace that has any, Perfetto sorts each `E` before every `B` of its time,
// which mispairs the nodes that begin and end in one tick.
static bool write_states(Tracer *tracer, Error *error)
{
    Rows rows = excerpt_rows(tracer->excerpt,
                             "SELECT chosen(agent), state, max(from_tick, ?1), min(to_tick, ?2)"
                             " FROM state_spans WHERE to_tick >= ?1 AND from_tick <= ?2"
                             " AND chosen(agent) NOT NULL AND state NOT NULL ORDER BY from_tick");
    Buffer *out = &tracer->outlet->text;
    bool fine = true;
    while (fine && rows_next(&rows)) {
        int64_t from = rows_integer(&rows, 2);
        int64_t to = rows_integer(&rows, 3);
        const char *state = rows_text(&rows, 1);
        open_timed(tracer, "B", state, rows_integer(&rows, 0), TIER_STATES, from);
        open_arguments(out);
        json_number_field(out, "from_tick", (double)from);
        close_event(out);
        open_timed(tracer, "E", state, rows_integer(&rows, 0), TIER_STATES, to + 1);
        open_arguments(out);
        json_number_field(out, "to_tick", (double)to);
        close_event(out);
        fine = outlet_ease(tracer->outlet, error);
    }
    return rows_end(&rows, error) && fine;
}

// The query gives the agent, the tick and the name, and then the arguments.
static bool write_instants(Tracer *tracer, const char *query, Error *error)
{
    Rows rows = excerpt_rows(tracer->excerpt, query);
    Buffer *out = &tracer->outlet->text;
    bool fine = true;
    while (fine && rows_next(&rows)) {
        int64_t tick = rows_integer(&rows, 1);
        open_timed(tracer, "i", rows_text(&rows, 2), rows_integer(&rows, 0), TIER_EVENTS, tick);
        json_text_field(out, "s", "t");
        open_arguments(out);
        json_number_field(out, "tick", (double)tick);
        add_columns(out, &rows, 3);
        close_event(out);
        fine = outlet_ease(tracer->outlet, error);
    }
    return rows_end(&rows, error) && fine;
}

static uint64_t kin(const char *type, TextId tree, TextId node, TextId parent)
{
    TextId names[] = {text_id(type), tree, node, parent};
    return hash_bytes(names, sizeof names, 0) | 1;
}

static bool read_kinship(Tracer *tracer, Error *error)
{
    Rows rows = excerpt_rows(tracer->excerpt,
                             "SELECT type, tree, node, parent FROM nodes WHERE parent NOT NULL");
    bool stored = true;
    while (stored && rows_next(&rows)) {
        uint64_t key = kin(rows_text(&rows, 0), text_id(rows_text(&rows, 1)),
                           text_id(rows_text(&rows, 2)), text_id(rows_text(&rows, 3)));
        stored = table_set(&tracer->kinship, key, 0);
    }
    return rows_end(&rows, error) && (stored || error_memory(error));
}

// The innermost slice of a tier, or NULL.
static Slice *tier_top(const Running *running, uint32_t tier)
{
    for (uint32_t i = running->count; i-- > 0;) {
        if (running->items[i].tier == tier)
            return &running->items[i];
    }
    return NULL;
}

static uint32_t choose_tier(const Tracer *tracer, uint32_t agent, TextId tree, TextId node)
{
    const Running *running = &tracer->running[agent];
    const char *type = tracer->excerpt->agents.items[agent].type;
    for (uint32_t i = running->count; i-- > 0;) {
        const Slice *slice = &running->items[i];
        if (table_find(&tracer->kinship, kin(type, tree, node, slice->node)) &&
            tier_top(running, slice->tier) == slice)
            return slice->tier;
    }
    uint32_t tier = TIER_NODES;
    while (tier_top(running, tier))
        tier++;
    return tier;
}

// Leaves the arguments open.
static void open_edge(Tracer *tracer, const char *phase, uint32_t agent, Slice slice, int64_t tick)
{
    open_timed(tracer, phase, texts_find(&tracer->names, slice.node), agent, slice.tier, tick);
    open_arguments(&tracer->outlet->text);
}

static void write_begin(Tracer *tracer, uint32_t agent, Slice slice, int64_t tick)
{
    Buffer *out = &tracer->outlet->text;
    open_edge(tracer, "B", agent, slice, tick);
    json_text_field(out, "tree", texts_find(&tracer->names, slice.tree));
    json_number_field(out, "from_tick", (double)tick);
    close_event(out);
}

static void begin_running(Tracer *tracer)
{
    for (uint32_t agent = 0; !tracer->begun && agent < tracer->excerpt->agents.count; agent++) {
        for (uint32_t i = 0; i < tracer->running[agent].count; i++)
            write_begin(tracer, agent, tracer->running[agent].items[i], tracer->excerpt->first);
    }
    tracer->begun = true;
}

static void end_running(Tracer *tracer)
{
    const Excerpt *excerpt = tracer->excerpt;
    for (uint32_t agent = 0; agent < excerpt->agents.count; agent++) {
        Tick gone = excerpt->agents.items[agent].despawn;
        Tick last = gone < excerpt->last ? gone : excerpt->last;
        for (uint32_t i = tracer->running[agent].count; i-- > 0;) {
            open_edge(tracer, "E", agent, tracer->running[agent].items[i], (int64_t)last + 1);
            close_event(&tracer->outlet->text);
        }
    }
}

static const char nodes_query[] =
    "SELECT chosen(agent), tick, tree, node, event AS result, reason, inputs FROM node_events"
    " WHERE tick <= ?2 AND event != 'blocked' AND chosen(agent) NOT NULL ORDER BY tick, seq";
enum { AGENT, TICK, TREE, NODE, RESULT };

static void end_slice(Tracer *tracer, Rows *row, uint32_t agent, Slice ended)
{
    Running *running = &tracer->running[agent];
    for (uint32_t i = running->count; i-- > 0;) {
        Slice *slice = &running->items[i];
        if (slice->tree != ended.tree || slice->node != ended.node ||
            tier_top(running, slice->tier) != slice)
            continue;
        if (tracer->begun) {
            open_edge(tracer, "E", agent, *slice, rows_integer(row, TICK));
            json_number_field(&tracer->outlet->text, "to_tick", rows_number(row, TICK));
            add_columns(&tracer->outlet->text, row, RESULT);
            close_event(&tracer->outlet->text);
        }
        memmove(slice, slice + 1, (--running->count - i) * sizeof *slice);
        return;
    }
}

static bool take_node_event(Tracer *tracer, Rows *row, Error *error)
{
    uint32_t agent = (uint32_t)rows_integer(row, AGENT);
    Slice slice = {.tree = texts_add(&tracer->names, rows_text(row, TREE), error)};
    if (!slice.tree || !(slice.node = texts_add(&tracer->names, rows_text(row, NODE), error)))
        return false;
    if (rows_integer(row, TICK) >= tracer->excerpt->first)
        begin_running(tracer);
    if (strcmp(rows_text(row, RESULT), "enter") != 0) {
        end_slice(tracer, row, agent, slice);
        return true;
    }
    slice.tier = choose_tier(tracer, agent, slice.tree, slice.node);
    if (tracer->begun)
        write_begin(tracer, agent, slice, rows_integer(row, TICK));
    return ARRAY_PUSH(&tracer->running[agent], slice) || error_memory(error);
}

static bool write_nodes(Tracer *tracer, Error *error)
{
    Rows rows = excerpt_rows(tracer->excerpt, nodes_query);
    bool fine = true;
    while (fine && rows_next(&rows))
        fine = take_node_event(tracer, &rows, error) && outlet_ease(tracer->outlet, error);
    begin_running(tracer);
    end_running(tracer);
    return rows_end(&rows, error) && fine;
}

static void write_processes(const Excerpt *excerpt, Buffer *out)
{
    buffer_text(out, "{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n"
                     "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":1,\"tid\":1,\"args\":{");
    json_text_field(out, "name", excerpt->recording->name);
    close_event(out);
    for (uint32_t i = 0; i < excerpt->agents.count; i++)
        write_name(out, "process_name", process_of(i), process_of(i),
                   excerpt->agents.items[i].name);
}

bool export_trace(const Excerpt *excerpt, Outlet *outlet, Error *error)
{
    static const char events[] =
        "SELECT ifnull(chosen(agent), -1), tick, kind, other, nullif(data, '{}') AS data"
        " FROM events WHERE tick BETWEEN ?1 AND ?2 AND (agent IS NULL OR chosen(agent) NOT NULL)";
    static const char transitions[] =
        "SELECT chosen(agent), tick, 'transition', from_state, to_state, reason, inputs"
        " FROM transitions WHERE tick BETWEEN ?1 AND ?2 AND chosen(agent) NOT NULL";
    Tracer tracer = {
        .excerpt = excerpt,
        .outlet = outlet,
        .running = calloc((size_t)excerpt->agents.count + 1, sizeof(Running)),
    };
    if (!tracer.running)
        return error_memory(error);
    write_processes(excerpt, &outlet->text);
    bool fine = read_kinship(&tracer, error) && write_states(&tracer, error) &&
                write_nodes(&tracer, error) && write_instants(&tracer, transitions, error) &&
                write_instants(&tracer, events, error);
    buffer_text(&outlet->text, "\n]}\n");
    for (uint32_t i = 0; i < excerpt->agents.count; i++)
        free(tracer.running[i].items);
    free(tracer.running);
    table_free(&tracer.threads);
    table_free(&tracer.kinship);
    texts_free(&tracer.names);
    return fine && outlet_flush(outlet, error);
}
