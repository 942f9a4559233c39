#include "record/known_views.h"

#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/hash.h"

extern const unsigned char src_record_tables_sql[];
extern const unsigned char src_record_views_sql[];
extern const unsigned char src_record_views_large_sql[];

// The definitions in earlier releases, where those differ from today's.
static const struct {
    const char *name;
    uint64_t hash;
} earlier_views[] = {
    {"ticks", 0xBBB0297AB19AA27B},
    {"agents", 0x559C90BC427C9EA7},
    {"raw_lives", 0xB57EA202897A55F4},
    {"agent_state", 0xB03B9F4BB0D5727A},
    {"blackboard", 0x56965F92FA8550F5},
    {"blackboard_changes", 0x02D61A20BAB9E0DE},
    {"raw_stat_changes", 0x1A8E12EDAD1E142A},
    {"stat_changes", 0x58B8AEEB4530A299},
    {"vital_changes", 0xFAED0898AEFE2624},
    {"transitions", 0x11DAE7D3FA60FD3D},
    {"state_spans", 0x85F877A28B8673E7},
    {"raw_node_events", 0x593E28007F641DC3},
    {"events", 0x02575531813E197C},
    {"commands", 0xA8A5382BB32EE9F9},
    {"raw_lanes", 0xDC0B8E94BAD54D93},
    {"track_motions", 0xAD9F91B33348D843},
    {"track_headings", 0x72A3D1F53A9F0DCD},
    {"track_climbs", 0x1292FE5E29524921},
    {"track_attitudes", 0x7E480F2E6774E51F},
    {"track_activities", 0x907D92B6C64D3D56},
};

bool view_is_known(const char *definition)
{
    size_t length = strlen(definition);
    const char *own = strstr((const char *)src_record_views_sql, definition);
    own = own ? own : strstr((const char *)src_record_views_large_sql, definition);
    bool known = own && own[length] == ';';
    uint64_t hash = hash_bytes(definition, length, 0);
    for (size_t i = 0; i < COUNT_OF(earlier_views); i++)
        known |= hash == earlier_views[i].hash;
    return known;
}

static bool creates(const unsigned char *script, const char *kind, const char *name)
{
    char opening[64];
    return snprintf(opening, sizeof opening, "CREATE %s %s (", kind, name) < (int)sizeof opening &&
           strstr((const char *)script, opening);
}

static bool edited_in_recording(Relation relation)
{
    bool view = creates(src_record_views_sql, "VIEW", relation.name);
    for (size_t i = 0; i < COUNT_OF(earlier_views); i++)
        view |= strcmp(relation.name, earlier_views[i].name) == 0;
    return view ? !view_is_known(relation.definition)
                : relation.computed && creates(src_record_tables_sql, "TABLE", relation.name);
}

static bool may_be_kept(const char *view)
{
    return strcmp(view, "verdicts") == 0 || creates(src_record_views_sql, "VIEW", view);
}

// A sweep's standard views only rename a table. The name of one that it does not keep is free.
static bool edited_in_sweep(sqlite3 *database, Relation relation)
{
    const char *name = relation.name, *definition = relation.definition;
    if (!relation.computed)
        return false;
    static const char *const tables[] = {"meta", "columns", "grid", "results"};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        if (strcmp(name, tables[i]) == 0)
            return true;
    }
    if (strcmp(name, "runs") == 0)
        return strcmp(definition, "CREATE VIEW runs AS SELECT * FROM results") != 0;
    if (strncmp(name, "kept_", strlen("kept_")) == 0)
        return may_be_kept(name + strlen("kept_"));
    char table[64], standard[192];
    snprintf(table, sizeof table, "kept_%s", name);
    snprintf(standard, sizeof standard, "CREATE VIEW %s AS SELECT * FROM %s", name, table);
    return may_be_kept(name) && strcmp(definition, standard) != 0 &&
           sqlite3_table_column_metadata(database, "main", table, NULL, NULL, NULL, NULL, NULL,
                                         NULL) == SQLITE_OK;
}

bool relation_is_edited(const Recording *recording, Relation relation)
{
    return recording->kind == FILE_SWEEP ? edited_in_sweep(recording->database, relation)
                                         : edited_in_recording(relation);
}
