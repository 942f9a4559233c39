#include "export/export.h"

#include "platform/sql.h"

enum { DRAIN_SIZE = 1 << 16 };

bool outlet_flush(Outlet *outlet, Error *error)
{
    if (outlet->text.failed)
        return error_memory(error);
    bool drained = outlet->drain(&outlet->text, outlet->data, error);
    buffer_clear(&outlet->text);
    return drained;
}

bool outlet_ease(Outlet *outlet, Error *error)
{
    bool small = outlet->text.length < DRAIN_SIZE && !outlet->text.failed;
    return small || outlet_flush(outlet, error);
}

static bool add_conditions(Buffer *sql, const char *view, const Excerpt *excerpt, Error *error)
{
    enum { TICK, SPAN, AGENT, OTHER };
    Rows rows = rows_start(excerpt->recording->database,
                           "SELECT sum(name = 'tick'), sum(name = 'from_tick'),"
                           " sum(name = 'agent'), sum(name = 'other') FROM pragma_table_info(?1)");
    rows_bind_text(&rows, 1, view);
    if (rows_next(&rows)) {
        buffer_text(sql, " WHERE true");
        if (rows_integer(&rows, TICK))
            buffer_printf(sql, " AND tick BETWEEN %u AND %u", excerpt->first, excerpt->last);
        if (rows_integer(&rows, SPAN))
            buffer_printf(sql, " AND to_tick >= %u AND from_tick <= %u", excerpt->first,
                          excerpt->last);
        if (rows_integer(&rows, AGENT) && !excerpt->everyone)
            buffer_printf(sql, " AND (chosen(agent) NOT NULL%s)",
                          rows_integer(&rows, OTHER) ? " OR chosen(other) NOT NULL" : "");
    }
    return rows_end(&rows, error);
}

bool export_query(Buffer *sql, const char *view, const Excerpt *excerpt, Error *error)
{
    buffer_text(sql, "SELECT * FROM ");
    sql_name(sql, view);
    return (!excerpt || add_conditions(sql, view, excerpt, error)) &&
           (!sql->failed || error_memory(error));
}

bool export_csv(Recording *file, const char *view, const Excerpt *excerpt, Outlet *outlet,
                Error *error)
{
    Buffer sql = {0};
    QueryOutput output = {QUERY_CSV, &outlet->text, outlet->drain, outlet->data};
    bool fine = export_query(&sql, view, excerpt, error) &&
                query_print(file, sql.bytes, NULL, &output, error);
    buffer_free(&sql);
    return fine;
}
