// The outermost SELECT is rewritten, as tallies.h explains, from
//
//     SELECT node, avg(hp) FROM agent_state WHERE x > 5 GROUP BY 1
//
// to
//
//     SELECT node, tickfray_avg(tickfray_group, 0, hp) AS "avg(hp)"
//     FROM agent_state CROSS JOIN tickfray_tally(node, hp) WHERE x > 5 GROUP BY 1
//
// min() and max() stay as they are, since the rows that they need still reach them. SQLite has
// accepted the query already, so it is enough to know words, brackets and commas; expressions are
// only copied. A query with anything that is not provided for here is left alone. So is one in
// which a name might come to mean something else, and one that SQLite would then plan in another
// way.
#include "record/regroup.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "platform/sql.h"
#include "record/virtual.h"

typedef struct {
    const char *start, *end;
    uint32_t after; // the next token, or for a '(' the one after its ')'
} Token;

// Tokens, from the first up to the end.
typedef struct {
    uint32_t first, end;
} Span;

typedef struct {
    sqlite3_stmt *statement;
    ARRAY(Token) tokens;                      // the last is empty
    uint32_t start, results, from, where;     // where each part begins; the last ends the FROM
    Span keys;                                // of the GROUP BY
    Span arguments[TALLY_MOST_ARGUMENTS + 1]; // an empty one is the value of count(*)
    TallyShape shape;
    Buffer out;
    const char *copied; // how far the query has gone into `out`
} Query;

static const struct {
    const char *name;
    TallyKind kind;
} tallied[] = {
    {"count", TALLY_COUNT}, {"sum", TALLY_SUM}, {"total", TALLY_SUM},
    {"avg", TALLY_SUM},     {"min", TALLY_MIN}, {"max", TALLY_MAX},
};

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || byte == '$' || (byte & 0x80);
}

static bool is_quote(char byte)
{
    return byte && strchr("'\"`[", byte);
}

static const char *past(const char *text, const char *ending)
{
    const char *found = strstr(text, ending);
    return found ? found + strlen(ending) : text + strlen(text);
}

static const char *skip_space(const char *at)
{
    for (;;) {
        if (isspace((unsigned char)*at))
            at++;
        else if (strncmp(at, "--", 2) == 0)
            at = past(at, "\n");
        else if (strncmp(at, "/*", 2) == 0)
            at = past(at + 2, "*/");
        else
            return at;
    }
}

static const char *token_end(const char *at)
{
    if (*at == '[')
        return past(at, "]");
    if (is_quote(*at)) {
        const char quote[] = {*at, '\0'};
        while (*at == quote[0]) // one that is doubled stands for itself
            at = past(at + 1, quote);
        return at;
    }
    if (!is_word_byte(*at))
        return at + 1;
    while (is_word_byte(*at))
        at++;
    return at;
}

// While a '(' is open, its `after` is the one that was open before it.
static bool read_tokens(Query *query, const char *sql)
{
    uint32_t open = 0;
    const char *at = skip_space(sql);
    for (; *at && *at != ';'; at = skip_space(token_end(at))) {
        uint32_t place = query->tokens.count;
        if (!ARRAY_PUSH(&query->tokens, (Token){at, token_end(at), *at == '(' ? open : place + 1}))
            return false;
        if (*at == '(') {
            open = place;
        } else if (*at == ')') {
            Token *opening = &query->tokens.items[open];
            open = opening->after;
            opening->after = place + 1;
        }
    }
    return open == 0 && ARRAY_PUSH(&query->tokens, (Token){at, at, query->tokens.count});
}

static uint32_t last_token(const Query *query)
{
    return query->tokens.count - 1;
}

// Whether the token is one of the words, which have a space after each.
static bool is(const Query *query, uint32_t place, const char *words)
{
    const Token *token =
        &query->tokens.items[place < last_token(query) ? place : last_token(query)];
    int length = (int)(token->end - token->start);
    for (; *words; words = strchr(words, ' ') + 1) {
        if (sqlite3_strnicmp(words, token->start, length) == 0 && words[length] == ' ')
            return true;
    }
    return false;
}

// Whether the token is that name, with or without quotes.
static bool spells(const Token *token, const char *name)
{
    int quoted = is_quote(*token->start);
    for (const char *at = token->start + quoted; at < token->end - quoted; at++, name++) {
        if (sqlite3_strnicmp(at, name, 1) != 0)
            return false;
        at += quoted && *at == token->end[-1];
    }
    return !*name;
}

// The first of the words that is in no brackets, or else the span's end.
static uint32_t find(const Query *query, Span span, const char *words)
{
    uint32_t place = span.first;
    while (place < span.end && !is(query, place, words))
        place = query->tokens.items[place].after;
    return place < span.end ? place : span.end;
}

static bool has_anywhere(const Query *query, Span span, const char *words)
{
    while (span.first < span.end && !is(query, span.first, words))
        span.first++;
    return span.first < span.end;
}

static bool find_clauses(Query *query)
{
    uint32_t end = last_token(query);
    query->start = is(query, 0, "explain ") && is(query, 1, "query ") ? 3 : 0;
    uint32_t select = find(query, (Span){0, end}, "select ");
    query->results = select + 1 + is(query, select + 1, "distinct all ");
    query->from = find(query, (Span){query->results, end}, "from ");
    query->where = find(query, (Span){query->from, end}, "where group ");
    uint32_t keys = find(query, (Span){query->where, end}, "group ") + 2;
    query->keys = (Span){keys, find(query, (Span){keys, end}, "having order limit ")};
    // A key in one of the last four may be the number of a result.
    return keys < end && !is(query, query->from - 1, "distinct ") &&
           find(query, (Span){0, end}, "union except intersect window right full ") == end &&
           !has_anywhere(query, (Span){query->results, query->from}, "select values filter ") &&
           !has_anywhere(query, (Span){keys, end}, "select values filter ") &&
           !has_anywhere(query, query->keys, "collate likely unlikely likelihood ");
}

static Span item_at(const Query *query, uint32_t first, uint32_t end)
{
    return (Span){first, find(query, (Span){first, end}, ", ")};
}

// A result that ends in its own name has that as an alias, unless it is just a column.
static Span without_alias(const Query *query, Span result, int column)
{
    const char *name = sqlite3_column_name(query->statement, column);
    const Token *last = &query->tokens.items[result.end - 1];
    if (!name || result.end - result.first < 2 || is(query, result.end - 2, ". "))
        return result;
    if (is(query, result.end - 2, "as "))
        return (Span){result.first, result.end - 2};
    return (Span){result.first, result.end - spells(last, name)};
}

static bool add_key(Query *query, Span key)
{
    const Token *tokens = query->tokens.items;
    bool named = false; // if not, it may be a result's number in a form such as (1) or 0x1
    for (uint32_t i = key.first; i < key.end; i++)
        named |= is_quote(*tokens[i].start) ||
                 (is_word_byte(*tokens[i].start) && !isdigit((unsigned char)*tokens[i].start));
    if (!named) {
        char *end = NULL;
        long number = strtol(tokens[key.first].start, &end, 10);
        if (end != tokens[key.end - 1].end || number < 1 ||
            number > sqlite3_column_count(query->statement))
            return false;
        key = item_at(query, query->results, query->from);
        for (long i = 1; i < number; i++)
            key = item_at(query, key.end + 1, query->from);
        if (key.first >= key.end)
            return false;
        key = without_alias(query, key, (int)number - 1);
    }
    query->arguments[query->shape.key_count++] = key;
    return query->shape.key_count <= TALLY_MOST_ARGUMENTS;
}

static size_t span_bytes(const Query *query, Span span)
{
    const Token *tokens = query->tokens.items;
    return span.first < span.end ? (size_t)(tokens[span.end - 1].end - tokens[span.first].start)
                                 : 0;
}

static void add_span(const Query *query, Span span, Buffer *out)
{
    if (span.first < span.end)
        buffer_add(out, query->tokens.items[span.first].start, span_bytes(query, span));
    else
        buffer_char(out, '1');
}

// Its place among the values, or -1 if there is no room.
static int add_value(Query *query, Span value, TallyKind kind)
{
    TallyShape *shape = &query->shape;
    Span *values = &query->arguments[shape->key_count];
    const Token *tokens = query->tokens.items;
    size_t bytes = span_bytes(query, value);
    for (int i = 0; i < shape->value_count; i++) {
        if (shape->kinds[i] == kind && span_bytes(query, values[i]) == bytes &&
            memcmp(tokens[values[i].first].start, tokens[value.first].start, bytes) == 0)
            return i;
    }
    if (shape->key_count + shape->value_count == TALLY_MOST_ARGUMENTS)
        return -1;
    values[shape->value_count] = value;
    shape->kinds[shape->value_count] = kind;
    return shape->value_count++;
}

static void copy_up_to(Query *query, const char *place)
{
    buffer_add(&query->out, query->copied, (size_t)(place - query->copied));
    query->copied = place;
}

// Also true where SQLite was built with no list of its functions.
static bool may_be_aggregate(const Query *query, const Token *name)
{
    Rows rows = rows_start(sqlite3_db_handle(query->statement),
                           "SELECT 1 FROM pragma_function_list WHERE type <> 's'"
                           " AND name = lower(trim(?1, '\"`[]'))");
    if (rows.status == SQLITE_OK)
        rows.status = sqlite3_bind_text(rows.statement, 1, name->start,
                                        (int)(name->end - name->start), SQLITE_STATIC);
    bool found = rows_next(&rows);
    Error unheeded;
    return !rows_end(&rows, &unheeded) || found;
}

// Takes the call whose name is at `place`.
static bool rewrite_call(Query *query, uint32_t place)
{
    const Token *tokens = query->tokens.items, *name = &tokens[place];
    Span value = {place + 2, tokens[place + 1].after - 1};
    if (is(query, value.end + 1, "over ") && is(query, value.end + 2, "( ")) // or it is an alias
        return true;
    size_t which = 0;
    while (which < COUNT_OF(tallied) && !spells(name, tallied[which].name))
        which++;
    if (which == COUNT_OF(tallied))
        return !may_be_aggregate(query, name);
    if (find(query, value, ", ") < value.end) // min() and max() of several are no aggregates
        return true;
    if (find(query, value, "distinct all order ") < value.end)
        return false;
    value.first += is(query, value.first, "* ");
    TallyKind kind = tallied[which].kind;
    int number = add_value(query, value, kind);
    if (number < 0 || kind == TALLY_MIN || kind == TALLY_MAX)
        return number >= 0;
    copy_up_to(query, name->start);
    buffer_printf(&query->out, " tickfray_%s(tickfray_group, %d, ", tallied[which].name, number);
    add_span(query, value, &query->out);
    query->copied = tokens[value.end].start;
    return true;
}

static bool rewrite_calls(Query *query, Span span)
{
    for (uint32_t place = span.first; place + 1 < span.end; place++) {
        const char *start = query->tokens.items[place].start;
        if (start >= query->copied && (is_word_byte(*start) || is_quote(*start)) &&
            is(query, place + 1, "( ") && !rewrite_call(query, place))
            return false;
    }
    return true;
}

// SQLite reads "hit" as a text, and `true` as 1, unless they name something. A result cannot see
// the aliases, but its copy among the tally's arguments can.
static bool may_capture_constant(const Query *query, uint32_t alias, const char *name)
{
    for (uint32_t place = query->results; place < query->from; place++) {
        const Token *token = &query->tokens.items[place];
        if (place != alias && (*token->start == '"' || is(query, place, "true false ")) &&
            !is(query, place - 1, ". ") && spells(token, name))
            return true;
    }
    return false;
}

static bool is_mentioned(const Query *query, const char *name)
{
    uint32_t place = query->results;
    while (place < last_token(query) && !spells(&query->tokens.items[place], name))
        place++;
    return place < last_token(query);
}

// Beside the tally's own it would be ambiguous, and in quotes then be taken for a text.
static bool mentions_rowid(const Query *query)
{
    return is_mentioned(query, "rowid") || is_mentioned(query, "oid") ||
           is_mentioned(query, "_rowid_");
}

// A result that changes is given the name that it had, which nothing must then refer to.
static bool rewrite_results(Query *query)
{
    int column = 0;
    for (Span result = {.end = query->results - 1}; result.end < query->from; column++) {
        result = item_at(query, result.end + 1, query->from);
        const char *before = query->copied, *name = sqlite3_column_name(query->statement, column);
        if (!name || is(query, result.end - 1, "* ") || !rewrite_calls(query, result))
            return false;
        bool aliased = without_alias(query, result, column).end < result.end;
        if (aliased && may_capture_constant(query, result.end - 1, name))
            return false;
        if (!aliased && query->copied != before) {
            if (is_mentioned(query, name))
                return false;
            copy_up_to(query, query->tokens.items[result.end - 1].end);
            buffer_text(&query->out, " AS ");
            sql_name(&query->out, name);
        }
    }
    return true;
}

// The values are known only once HAVING and ORDER BY are rewritten, so the join goes in last.
static bool rewrite(Query *query, Buffer *sql)
{
    for (Span key = {.end = query->keys.first - 1}; key.end < query->keys.end;) {
        key = item_at(query, key.end + 1, query->keys.end);
        if (!add_key(query, key))
            return false;
    }
    const Token *tokens = query->tokens.items;
    query->copied = tokens[query->start].start;
    if (!rewrite_results(query))
        return false;
    copy_up_to(query, tokens[query->where - 1].end);
    size_t joint = query->out.length;
    if (!rewrite_calls(query, (Span){query->keys.end, last_token(query)}))
        return false;
    copy_up_to(query, tokens[last_token(query)].end);
    if (query->out.failed)
        return false;
    buffer_add(sql, query->out.bytes, joint);
    for (int i = 0; i < query->shape.key_count + query->shape.value_count; i++) {
        buffer_text(sql, i > 0 ? ", " : " CROSS JOIN tickfray_tally(");
        add_span(query, query->arguments[i], sql);
    }
    buffer_printf(sql, ")%s", query->out.bytes + joint);
    return !sql->failed;
}

// Adds the steps of a query's plan to `steps`, but for the tally and for subqueries that give
// values, which its arguments may repeat. Returns whether the tally is the innermost loop, and a
// sort for the GROUP BY follows it. SQLite might put a loop for an EXISTS within it, and then rows
// would be counted before they were tested.
static bool read_plan(sqlite3 *database, const char *sql, Buffer *steps)
{
    Rows rows = plan_start(database, sql);
    int64_t level = -1, subquery = INT64_MAX; // the id of a step is above that of its parent
    bool sorts = false, innermost = true;
    while (rows_next(&rows)) {
        const char *step = rows_text(&rows, PLAN_DETAIL);
        int64_t parent = rows_integer(&rows, PLAN_PARENT);
        if (parent >= subquery)
            continue;
        subquery = INT64_MAX;
        if (strstr(step, "SCALAR SUBQUERY") || strstr(step, "LIST SUBQUERY")) {
            subquery = rows_integer(&rows, PLAN_ID);
        } else if (strstr(step, "tickfray_tally")) {
            level = parent;
        } else {
            buffer_printf(steps, "%s\n", step);
            sorts |= parent == level && strstr(step, "FOR GROUP BY");
            innermost &= parent != level || !plan_is_loop(step);
        }
    }
    Error unheeded;
    return rows_end(&rows, &unheeded) && sorts && innermost;
}

// With any other change to the plan, rows might come in another order, and a column that is not
// grouped would show another of them. SQLite drops the ORDER BY of a subquery that is joined.
static bool only_adds_tally(sqlite3_stmt *statement, const char *rewritten)
{
    sqlite3 *database = sqlite3_db_handle(statement);
    Buffer before = {0}, after = {0};
    read_plan(database, sqlite3_sql(statement), &before);
    bool same = read_plan(database, rewritten, &after) && !before.failed && !after.failed &&
                strcmp(buffer_string(&before), buffer_string(&after)) == 0;
    buffer_free(&before);
    buffer_free(&after);
    return same;
}

// Prepares `text`, which holds the rewritten SELECT from `start` on.
static Grouping *replace(sqlite3_stmt **statement, const Query *query, const char *text,
                         size_t start)
{
    sqlite3 *database = sqlite3_db_handle(*statement);
    Grouping *grouping = grouping_new(database, &query->shape);
    sqlite3_stmt *quicker = NULL;
    if (!grouping || !only_adds_tally(query->statement, text + start) ||
        sqlite3_prepare_v2(database, text, -1, &quicker, NULL) != SQLITE_OK) {
        grouping_free(grouping);
        return NULL;
    }
    sqlite3_finalize(*statement);
    *statement = quicker;
    return grouping;
}

Grouping *regroup(sqlite3_stmt **statement)
{
    const char *sql = sqlite3_sql(*statement);
    sqlite3 *database = sqlite3_db_handle(*statement);
    Query query = {*statement};
    Buffer text = {0};
    Grouping *grouping = NULL;
    if (count_mentions(sql, "group") && !strstr(sql, "tickfray_") && read_tokens(&query, sql) &&
        find_clauses(&query) && !mentions_rowid(&query)) {
        // EXPLAIN QUERY PLAN has columns of its own, and is to show what would be run.
        const char *select = query.tokens.items[query.start].start;
        Rows explained = query.start > 0 ? rows_start(database, select) : (Rows){0};
        query.statement = explained.statement ? explained.statement : *statement;
        buffer_add(&text, sql, (size_t)(select - sql));
        if (explained.status == SQLITE_OK && rewrite(&query, &text))
            grouping = replace(statement, &query, text.bytes, (size_t)(select - sql));
        sqlite3_finalize(explained.statement);
    }
    free(query.tokens.items);
    buffer_free(&query.out);
    buffer_free(&text);
    return grouping;
}
