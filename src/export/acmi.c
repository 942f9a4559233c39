// Tacview's text format: https://www.tacview.net/documentation/acmi/en/
//
// A unit is a metre, +x is east and +y is south. The world's origin is put at 0°N 0°E, in open sea,
// and each position is given both in degrees and as Tacview's flat U and V.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/hash.h"
#include "base/version.h"
#include "export/export.h"
#include "world/journal/manifest.h"

// At the equator, in WGS 84.
#define METRES_PER_DEGREE_EAST 111319.49
#define METRES_PER_DEGREE_NORTH 110574.28

// An agent, whose id is its index plus one. Only the properties that changed are written.
typedef struct {
    bool introduced;
    uint32_t parent, target, target_written; // ids, or 0
    double full_hp, hp;
    uint64_t transform, label; // hashes of the text last written
    const char *color;
} AcmiObject;

typedef struct {
    const Excerpt *excerpt;
    AcmiObject *objects;
    Buffer *out;
    Buffer line;   // one object's properties
    Buffer ending; // what ends the frame, once its objects have been named: events and removals
} AcmiWriter;

static const char states_query[] =
    "SELECT tick, chosen(agent), x, y, z, heading, pitch, bank, hp, coalesce(state, node)"
    " FROM agent_state WHERE tick BETWEEN ?1 AND ?2 AND chosen(agent) NOT NULL ORDER BY tick";
enum { TICK, AGENT, X, Y, Z, HEADING, PITCH, BANK, HP, LABEL };

// Launches and locks from before the first tick still tell of the missiles in flight.
static const char events_query[] =
    "SELECT tick, chosen(agent), chosen(other), kind, json_extract(data, '$.text'),"
    " json_extract(data, '$.missile') NOT NULL FROM events WHERE tick <= ?2 AND kind != 'path'"
    " AND chosen(agent) NOT NULL AND (tick >= ?1 OR kind IN ('launch', 'lock', 'unlock'))"
    " ORDER BY tick, seq";
enum { OTHER = AGENT + 1, KIND, TEXT, BY_MISSILE };

static const struct {
    const char *body, *tags;
} body_tags[] = {
    {"walker", "Ground+Light+Human+Infantry"},
    {"aircraft", "Air+FixedWing"},
    {"fixed", "Ground+AntiAircraft"},
    {"missile", "Weapon+Missile"},
};

static const char *const colors[] = {"Blue", "Red", "Green", "Orange", "Violet", "Cyan", "Yellow"};

// With no exponent, and no zeros at the end.
static void add_decimal(Buffer *out, double number, int places)
{
    int64_t scale = 1;
    for (int i = 0; i < places; i++)
        scale *= 10;
    int64_t steps = (int64_t)floor(clamp(number * (double)scale, -9e18, 9e18) + 0.5);
    int64_t part = llabs(steps) % scale;
    for (; places > 0 && part % 10 == 0; places--)
        part /= 10;
    buffer_printf(out, "%s%" PRId64, steps < 0 ? "-" : "", (int64_t)llabs(steps) / scale);
    if (places > 0)
        buffer_printf(out, ".%0*" PRId64, places, part);
}

// The format has no way to escape a backslash or a bar, so where one would be taken for syntax it
// becomes a character that looks the same. Text stays on one line.
static void add_text(Buffer *out, const char *text, bool in_event)
{
    for (; *text; text++) {
        if (*text == ',')
            buffer_text(out, "\\,");
        else if (*text == '\\' && (text[1] == ',' || text[1] == '\0'))
            buffer_text(out, "\u29F5");
        else if (*text == '|' && in_event)
            buffer_text(out, "\u2223");
        else
            buffer_char(out, (char)((unsigned char)*text < ' ' ? ' ' : *text));
    }
}

static void add_property(Buffer *out, const char *name, const char *text)
{
    buffer_printf(out, ",%s=", name);
    add_text(out, text, false);
}

static void write_header(Buffer *out, const Recording *recording)
{
    buffer_text(out, "FileType=text/acmi/tacview\n"
                     "FileVersion=2.2\n"
                     "0,ReferenceTime=2000-01-01T12:00:00Z\n"
                     "0,ReferenceLongitude=0\n"
                     "0,ReferenceLatitude=0\n"
                     "0,DataSource=tickfray " TICKFRAY_VERSION "\n"
                     "0");
    add_property(out, "Title", recording->name);
    buffer_printf(out, "\n0,Comments=Seed %" PRIu64 "\n", recording->seed);
}

// A team that is named for a colour gets it, and the others take what is left in turn.
static void choose_colors(AcmiWriter *writer)
{
    const ExcerptAgent *agents = writer->excerpt->agents.items;
    const char *owners[COUNT_OF(colors)] = {0};
    for (uint32_t i = 0; i < writer->excerpt->agents.count; i++) {
        for (size_t color = 0; agents[i].team && color < COUNT_OF(colors); color++) {
            if (strcasecmp(agents[i].team, colors[color]) == 0)
                owners[color] = agents[i].team;
        }
    }
    for (uint32_t i = 0; i < writer->excerpt->agents.count; i++) {
        const char *team = agents[i].team;
        size_t chosen = COUNT_OF(colors) - 1;
        bool owned = false;
        for (size_t color = COUNT_OF(colors); team && !owned && color-- > 0;) {
            owned = owners[color] && strcmp(owners[color], team) == 0;
            if (owned || !owners[color])
                chosen = color;
        }
        if (team && !owners[chosen])
            owners[chosen] = team;
        writer->objects[i].color = team ? colors[chosen] : NULL;
    }
}

// Health is told as a share of the hp that an agent started with.
static bool read_full_hp(AcmiWriter *writer, Error *error)
{
    Rows rows = excerpt_rows(writer->excerpt,
                             "SELECT chosen(agent), (SELECT hp FROM agent_state s WHERE s.agent ="
                             " a.agent AND tick = spawn_tick) FROM agents a"
                             " WHERE chosen(agent) NOT NULL");
    while (rows_next(&rows))
        writer->objects[rows_integer(&rows, 0)].full_hp = rows_number(&rows, 1);
    return rows_end(&rows, error);
}

static void add_transform(Buffer *out, const Rows *state)
{
    double east = rows_number(state, X);
    double north = -rows_number(state, Y);
    double yaw = fmod(rows_number(state, HEADING) + 90, 360);
    const struct {
        double value;
        int places;
    } parts[] = {
        {clamp(east / METRES_PER_DEGREE_EAST, -180, 180), 8},
        {clamp(north / METRES_PER_DEGREE_NORTH, -90, 90), 8},
        {rows_number(state, Z), 3},
        {rows_number(state, BANK), 2},
        {rows_number(state, PITCH), 2},
        {yaw, 2},
        {east, 3},
        {north, 3},
        {yaw, 2},
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        buffer_text(out, i == 0 ? ",T=" : "|");
        add_decimal(out, isnan(parts[i].value) ? 0 : parts[i].value, parts[i].places);
    }
}

static void introduce(Buffer *line, const ExcerptAgent *agent, const AcmiObject *object)
{
    for (size_t i = 0; i < COUNT_OF(body_tags); i++) {
        if (strcmp(agent->body, body_tags[i].body) == 0)
            add_property(line, "Type", body_tags[i].tags);
    }
    add_property(line, "Name", agent->type);
    add_property(line, "CallSign", agent->name);
    if (strcmp(agent->body, "aircraft") == 0)
        add_property(line, "Pilot", agent->name);
    if (agent->team) {
        add_property(line, "Coalition", agent->team);
        add_property(line, "Color", object->color);
    }
    if (object->parent)
        buffer_printf(line, ",Parent=%x", object->parent);
}

static void add_changes(Buffer *line, const ExcerptAgent *agent, AcmiObject *object, Rows *state)
{
    double hp = rows_number(state, HP);
    if (strcmp(agent->body, "missile") != 0 && (!object->introduced || hp != object->hp)) {
        buffer_text(line, ",Health=");
        add_decimal(line, hp < object->full_hp ? hp / object->full_hp : hp > 0, 4);
    }
    object->hp = hp;
    uint64_t label = rows_null(state, LABEL) ? 0 : text_id(rows_text(state, LABEL));
    if (label != object->label)
        add_property(line, "Label", rows_text(state, LABEL));
    object->label = label;
    if (object->target != object->target_written && object->target)
        buffer_printf(line, ",LockedTarget=%x,LockedTargetMode=1", object->target);
    else if (object->target != object->target_written)
        buffer_text(line, ",LockedTargetMode=0");
    object->target_written = object->target;
}

static void write_object(AcmiWriter *writer, Rows *state)
{
    uint32_t index = (uint32_t)rows_integer(state, AGENT);
    const ExcerptAgent *agent = &writer->excerpt->agents.items[index];
    AcmiObject *object = &writer->objects[index];
    Buffer *line = &writer->line;
    if (strcmp(agent->body, "none") == 0)
        return;
    add_transform(line, state);
    uint64_t transform = hash_bytes(buffer_string(line), line->length, 0);
    writer->out->failed |= line->failed;
    if (object->introduced && transform == object->transform)
        buffer_clear(line);
    object->transform = transform;
    if (!object->introduced)
        introduce(line, agent, object);
    add_changes(line, agent, object, state);
    object->introduced = true;
    if (line->length > 0)
        buffer_printf(writer->out, "%x%s\n", index + 1, line->bytes);
    writer->out->failed |= line->failed;
    buffer_clear(line);

    if (agent->despawn != rows_integer(state, TICK))
        return;
    // Tacview takes any other removal for a destruction.
    if (object->hp > 0 && strcmp(agent->body, "missile") != 0)
        buffer_printf(&writer->ending, "0,Event=LeftArea|%x|\n", index + 1);
    buffer_printf(&writer->ending, "-%x\n", index + 1);
}

static void note_missile(AcmiWriter *writer, const char *kind, uint32_t agent, uint32_t missile)
{
    AcmiObject *object = &writer->objects[missile - 1];
    if (strcmp(kind, "launch") == 0)
        object->parent = agent;
    else if (strcmp(kind, "lock") == 0)
        object->target = agent;
    else if (strcmp(kind, "unlock") == 0)
        object->target = 0;
}

static void take_event(AcmiWriter *writer, Rows *event)
{
    Buffer *out = &writer->ending;
    const char *kind = rows_text(event, KIND);
    uint32_t agent = (uint32_t)rows_integer(event, AGENT) + 1;
    uint32_t other = rows_null(event, OTHER) ? 0 : (uint32_t)rows_integer(event, OTHER) + 1;
    if (other)
        note_missile(writer, kind, agent, other);
    int64_t tick = rows_integer(event, TICK);
    if (tick < writer->excerpt->first)
        return;
    const TopicInfo *topic = topic_named(kind);
    if (topic && topic->bookmark)
        buffer_printf(out, "0,Event=Message|%x|%s\n", agent, topic->bookmark);
    if (strcmp(kind, "death") == 0) {
        buffer_printf(out, "0,Event=Destroyed|%x|\n", agent);
    } else if (strcmp(kind, "log") == 0) {
        buffer_printf(out, "0,Event=Message|%x|", agent);
        add_text(out, rows_text(event, TEXT), true);
        buffer_char(out, '\n');
    } else if (rows_integer(event, BY_MISSILE) && other) {
        buffer_printf(out, "0,Event=Timeout|SourceId:%x|AmmoCount:1|TargetId:%x|Outcome:%s\n",
                      agent, other, strcmp(kind, "hit") == 0 ? "Kill" : "Miss");
    }
}

static bool write_frames(AcmiWriter *writer, Outlet *outlet, Error *error)
{
    const Excerpt *excerpt = writer->excerpt;
    Rows states = excerpt_rows(excerpt, states_query);
    Rows events = excerpt_rows(excerpt, events_query);
    bool more_states = rows_next(&states);
    bool more_events = rows_next(&events);
    bool fine = true;
    for (Tick tick = excerpt->first; fine && tick <= excerpt->last; tick++) {
        buffer_char(writer->out, '#');
        add_decimal(writer->out, tick / excerpt->recording->tick_rate, 6);
        buffer_char(writer->out, '\n');
        for (; more_events && rows_integer(&events, TICK) <= tick; more_events = rows_next(&events))
            take_event(writer, &events);
        for (; more_states && rows_integer(&states, TICK) <= tick; more_states = rows_next(&states))
            write_object(writer, &states);
        buffer_text(writer->out, buffer_string(&writer->ending));
        writer->out->failed |= writer->ending.failed;
        buffer_clear(&writer->ending);
        fine = outlet_ease(outlet, error);
    }
    fine = rows_end(&states, error) && fine;
    return rows_end(&events, error) && fine;
}

bool export_acmi(const Excerpt *excerpt, Outlet *outlet, Error *error)
{
    AcmiWriter writer = {
        .excerpt = excerpt,
        .objects = calloc((size_t)excerpt->agents.count + 1, sizeof(AcmiObject)),
        .out = &outlet->text,
    };
    if (!writer.objects)
        return error_memory(error);
    choose_colors(&writer);
    write_header(writer.out, excerpt->recording);
    bool fine = read_full_hp(&writer, error) && write_frames(&writer, outlet, error) &&
                outlet_flush(outlet, error);
    buffer_free(&writer.line);
    buffer_free(&writer.ending);
    free(writer.objects);
    return fine;
}
