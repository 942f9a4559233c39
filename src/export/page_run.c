// The data of a replay page: some facts, the types, and the tables that page.sql selects.
#include <stdlib.h>
#include <string.h>

#include "export/page.h"
#include "export/page_types.h"
#include "record/query.h"
#include "world/journal/manifest.h"
#include "json/write.h"

extern const unsigned char src_export_page_sql[];

#define TABLE_MARK "\n-- table: "
#define SEQUEL_MARK "-- sequel:"

enum { MAX_COLUMNS = 8 };

typedef struct {
    const Excerpt *excerpt;
    size_t limit;
    Buffer *json;
} Page;

static bool refuse_size(const Page *page, Error *error)
{
    const Excerpt *excerpt = page->excerpt;
    // One that is borrowed is no file, from which `view` could take a part.
    const char *advice = excerpt->recording->borrowed
                             ? "end the run sooner with --ticks N"
                             : "choose a part with --ticks A:B or --agents NAMES";
    return error_set(error, ERROR_INPUT,
                     "%s is too large for one page: %u agents over ticks %u to %u come to more "
                     "than %zu MB of data; %s",
                     excerpt->recording->path, excerpt->agents.count, excerpt->first, excerpt->last,
                     page->limit >> 20, advice);
}

// -1 if there is none.
static int find_column(const Rows *rows, const char *wanted)
{
    for (int i = 0; i < sqlite3_column_count(rows->statement); i++) {
        const char *name = sqlite3_column_name(rows->statement, i);
        if (name && strcmp(name, wanted) == 0)
            return i;
    }
    return -1;
}

// Column by column, since like values side by side compress far better than rows do.
static bool write_table(Page *page, const char *query, Error *error)
{
    Buffer columns[MAX_COLUMNS] = {0};
    Rows rows = excerpt_rows(page->excerpt, query);
    int count = sqlite3_column_count(rows.statement);
    size_t size = page->json->length;
    int dated = page->excerpt->sequel ? find_column(&rows, "tick") : -1;
    while (size <= page->limit && rows_next(&rows)) {
        if (dated >= 0 && rows_integer(&rows, dated) <= page->excerpt->first)
            continue;
        size = page->json->length;
        for (int i = 0; i < count; i++) {
            query_json_value(&columns[i], rows.statement, i);
            size += columns[i].length;
        }
    }
    json_open(page->json, '{');
    for (int i = 0; i < count; i++) {
        const char *name = sqlite3_column_name(rows.statement, i);
        page->json->failed |= !name;
        page_column(page->json, name, &columns[i]);
    }
    json_close(page->json, '}');
    return rows_end(&rows, error) && (size <= page->limit || refuse_size(page, error));
}

// NULL when memory runs out.
static char *copy_script(bool sequel)
{
    char *script = strdup((const char *)src_export_page_sql);
    for (char *mark = script; sequel && mark && (mark = strstr(mark, SEQUEL_MARK));)
        memset(mark, ' ', strlen(SEQUEL_MARK));
    return script;
}

static bool write_tables(Page *page, const char *script, const Model *model, Error *error)
{
    for (const char *name = script; (name = strstr(name, TABLE_MARK));) {
        name += strlen(TABLE_MARK);
        const char *query = strchr(name, '\n');
        json_text_part(page->json, name, (size_t)(query - name));
        buffer_char(page->json, ':');
        if (!write_table(page, query, error))
            return false;
    }
    const char *values = strstr(script, TABLE_MARK "values\n");
    return page_ring_table(page->json, page->excerpt, model, values, error);
}

static void write_terrain(Buffer *out, const Terrain *terrain)
{
    json_key(out, "kinds");
    json_open(out, '[');
    for (uint32_t kind = 0; kind < terrain->kind_count; kind++) {
        json_open(out, '{');
        json_text_field(out, "name", terrain->kinds[kind].name);
        json_text_field(out, "symbol", (const char[]){terrain->kinds[kind].symbol, '\0'});
        json_key(out, "walk");
        json_bool(out, kinds_have(terrain->walks, kind));
        json_key(out, "see");
        json_bool(out, kinds_have(terrain->see_through, kind));
        json_number_field(out, "speed", terrain->going[kind].speed);
        json_number_field(out, "cost", terrain->going[kind].cost);
        if (kinds_have(terrain->solid, kind))
            json_number_field(out, "height", terrain->kinds[kind].height);
        json_close(out, '}');
    }
    json_close(out, ']');
    json_key(out, "links");
    json_open(out, '[');
    for (uint32_t i = 0; i < terrain->link_count; i++) {
        const Link *link = &terrain->links[i];
        const double ends[] = {link->from.x, link->from.y, link->to.x, link->to.y};
        json_open(out, '[');
        for (size_t j = 0; j < COUNT_OF(ends); j++)
            json_number(out, ends[j]);
        json_close(out, ']');
    }
    json_close(out, ']');
}

static void write_map(Buffer *out, const Model *model)
{
    json_number_field(out, "cellSize", model ? model->cell_size : 1);
    json_key(out, "map");
    if (!model || !model->grid) {
        json_null(out);
        return;
    }
    Patch bounds = grid_bounds(model->grid);
    buffer_printf(out, "{\"at\":[%d,%d],\"size\":[%d,%d],\"rows\":[", bounds.origin.x,
                  bounds.origin.y, bounds.width, bounds.height);
    for (int32_t y = bounds.origin.y; y < bounds.origin.y + bounds.height; y++) {
        json_raw(out, "\"");
        for (int32_t x = bounds.origin.x; x < bounds.origin.x + bounds.width; x++)
            buffer_char(out, bounds.terrain->kinds[grid_kind(model->grid, (Cell){x, y})].symbol);
        buffer_char(out, '"');
    }
    json_close(out, ']');
    write_terrain(out, bounds.terrain);
    json_close(out, '}');
}

// A scenario that needs a host program, or that this release refuses, still gives its map when the
// rest is left out. `*scenario` is NULL if even that fails. False only for a fault of the machine.
static bool load_what_can_be(Recording *recording, Scenario **scenario, Error *error)
{
    *scenario = recording_scenario(recording, NULL, error);
    if (*scenario || error->kind != ERROR_INPUT)
        return *scenario;
    Rows rows = rows_start(recording->database,
                           "SELECT json_group_object(part.key, json(part.value))"
                           " FROM meta, json_each(meta.value) part"
                           " WHERE meta.key = 'scenario' AND part.key IN ('params', 'map')");
    const char *text = rows_next(&rows) ? rows_text(&rows, 0) : "{}";
    LoadOptions options = {.reader = &no_files};
    *scenario = scenario_load_text(text, strlen(text), NULL, &options, error);
    bool fine = *scenario || error->kind == ERROR_INPUT;
    return rows_end(&rows, error) && fine;
}

// What the manifest says of each kind of event.
static void write_kinds(Buffer *out)
{
    json_key(out, "kinds");
    json_open(out, '{');
    for (const TopicInfo *topic = topics; topic < topics + TOPIC_COUNT; topic++) {
        if (!topic->sentence)
            continue;
        json_key(out, topic->name);
        json_open(out, '{');
        json_text_field(out, "label", topic->label ? topic->label : topic->name);
        json_bool_field(out, "suffered", topic->traits & TRAIT_SUFFERED);
        json_bool_field(out, "lock", topic->traits & TRAIT_LOCK);
        json_bool_field(out, "plan", topic->traits & TRAIT_PLAN);
        json_close(out, '}');
    }
    json_close(out, '}');
}

static void write_facts(Buffer *out, const Excerpt *excerpt)
{
    const Recording *recording = excerpt->recording;
    json_text_field(out, "kind", "run");
    json_text_field(out, "name", recording->name);
    json_text_field(out, "status", recording->status);
    json_key(out, "seed");
    json_seed(out, recording->seed);
    json_number_field(out, "tickRate", recording->tick_rate);
    json_number_field(out, "first", excerpt->first);
}

bool page_run_data(const Excerpt *excerpt, const Model *model, size_t limit, Buffer *out,
                   Error *error)
{
    Page page = {excerpt, limit, out};
    json_open(out, '{');
    if (!excerpt->sequel) {
        write_facts(out, excerpt);
        write_kinds(out);
        write_map(out, model);
        page_types(out, model);
    }
    json_number_field(out, "last", excerpt->last);
    char *script = copy_script(excerpt->sequel);
    bool fine = script ? write_tables(&page, script, model, error) : error_memory(error);
    free(script);
    json_close(out, '}');
    return fine && (!out->failed || error_memory(error));
}

bool page_of_run(const Excerpt *excerpt, size_t limit, Outlet *outlet, Error *error)
{
    Scenario *scenario = NULL;
    Buffer json = {0};
    bool fine = load_what_can_be(excerpt->recording, &scenario, error) &&
                page_run_data(excerpt, scenario ? &scenario->model : NULL, limit, &json, error);
    scenario_free(scenario);
    fine = fine && page_write(&json, outlet, error);
    buffer_free(&json);
    return fine;
}
