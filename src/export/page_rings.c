// Finds the distances that matter to a brain, and works out their sizes from the recorded values.
#include <stdlib.h>
#include <string.h>

#include "export/page.h"
#include "export/page_types.h"
#include "json/write.h"

enum { MAX_RINGS = 16 }; // of one type; the page says if there are more

// Kinds of ring, as the viewer calls them.
#define SIGHT_RING "detect"
#define STRIKE_RING "attack"

// An expression, or with none, a number.
typedef struct {
    const Expr *expr;
    double number;
} Measure;

typedef struct {
    const char *kind;
    const char *label;
    uint32_t label_length;
    const Variable *key; // where a detection is written
    Measure radius, angle;
} Ring;

typedef struct {
    Ring items[MAX_RINGS];
    uint32_t count;
    bool overflowed;
} Rings;

static void check_term(const Expr *term, void *plain)
{
    if (term->type != TYPE_NUMBER || term->member)
        *(bool *)plain = false;
}

// Whether it needs nothing but the agent's own numbers.
static bool is_plain(const Expr *expr)
{
    bool plain = expr->flags == 0;
    expr_walk(expr, check_term, &plain);
    return plain;
}

static bool same_measure(Measure a, Measure b)
{
    if (!a.expr || !b.expr)
        return a.expr == b.expr && a.number == b.number;
    return a.expr->source_length == b.expr->source_length &&
           memcmp(a.expr->source, b.expr->source, a.expr->source_length) == 0;
}

static void add_ring(Rings *rings, Ring ring)
{
    if (ring.angle.expr && !is_plain(ring.angle.expr))
        ring.angle.expr = NULL;
    bool wanted = ring.radius.expr ? is_plain(ring.radius.expr) : isfinite(ring.radius.number);
    for (uint32_t i = 0; wanted && i < rings->count; i++) {
        const Ring *known = &rings->items[i];
        wanted = strcmp(known->kind, ring.kind) != 0 || known->key != ring.key ||
                 !same_measure(known->radius, ring.radius) ||
                 !same_measure(known->angle, ring.angle);
    }
    if (wanted && rings->count < MAX_RINGS)
        rings->items[rings->count++] = ring;
    else if (wanted)
        rings->overflowed = true;
}

static Argument argument_for(const Action *action, FieldRole role)
{
    for (uint32_t i = 0; i < action->type->field_count; i++) {
        if (action->type->fields[i].role == role)
            return action->arguments[i];
    }
    return (Argument){0};
}

static bool is_own_distance(const Expr *expr)
{
    return expr->function && strcmp(expr->function->name, "distance") == 0 &&
           expr->argument_count == 1;
}

// A comparison such as `distance(Target) < notice_distance`.
static void search_term(const Expr *term, void *rings)
{
    for (uint32_t side = 0; term->type == TYPE_BOOL && term->argument_count == 2 && side < 2;
         side++) {
        const Expr *limit = &term->arguments[1 - side];
        if (is_own_distance(&term->arguments[side]))
            add_ring(rings, (Ring){"threshold", limit->source, limit->source_length,
                                   .radius = {limit}, .angle = {NULL, 360}});
    }
}

static void search_action(Rings *rings, const Action *action)
{
    const char *name = action->type->name;
    const Expr *sight = argument_for(action, ROLE_SIGHT_RANGE).expr;
    const Expr *range = sight ? sight : argument_for(action, ROLE_STRIKE_RANGE).expr;
    if (range)
        add_ring(rings, (Ring){sight ? SIGHT_RING : STRIKE_RING, name, (uint32_t)strlen(name),
                               argument_for(action, ROLE_SIGHTED).variable, .radius = {range},
                               .angle = {argument_for(action, ROLE_ARC).expr, 360}});
}

static void search_machine(Rings *rings, const Machine *machine);

static void search_node(Rings *rings, const Node *node)
{
    for (uint32_t i = 0; i < node->service_count; i++)
        search_action(rings, &node->services[i].action);
    if (node->kind == NODE_ACTION)
        search_action(rings, &node->action);
    if (node->kind == NODE_MACHINE)
        search_machine(rings, node->machine);
    for (uint32_t i = 0; i < node->child_count; i++)
        search_node(rings, &node->children[i]);
    for (uint32_t i = 0; i < node->decorator_count; i++) {
        if (node->decorators[i].kind == DECORATOR_CONDITION)
            expr_walk(node->decorators[i].expr, search_term, rings);
    }
}

static void search_machine(Rings *rings, const Machine *machine)
{
    for (uint32_t i = 0; i < machine->state_count; i++) {
        const State *state = &machine->states[i];
        for (uint32_t action = 0; action < state->enter_count; action++)
            search_action(rings, &state->enter[action]);
        if (state->update)
            search_node(rings, state->update);
    }
    for (uint32_t i = 0; i < machine->transition_count; i++) {
        if (machine->transitions[i].when)
            expr_walk(machine->transitions[i].when, search_term, rings);
    }
}

static void find_rings(Rings *rings, const AgentType *type)
{
    *rings = (Rings){0};
    for (uint32_t i = 0; i < type->weapon_count; i++) {
        const Weapon *weapon = type->weapons[i];
        add_ring(rings, (Ring){STRIKE_RING, weapon->name, (uint32_t)strlen(weapon->name),
                               .radius = {NULL, weapon->lock_range},
                               .angle = {NULL, lesser(2 * weapon->lock_cone, 360)}});
    }
    if (type->served)
        search_node(rings, type->served);
    if (type->tree)
        search_node(rings, type->tree);
    if (type->machine)
        search_machine(rings, type->machine);
}

void page_type_rings(Buffer *out, const AgentType *type)
{
    Rings rings;
    find_rings(&rings, type);
    json_bool_field(out, "moreRings", rings.overflowed);
    json_key(out, "rings");
    json_open(out, '[');
    for (const Ring *ring = rings.items; ring < rings.items + rings.count; ring++) {
        json_open(out, '{');
        json_text_field(out, "kind", ring->kind);
        json_key(out, "label");
        json_text_part(out, ring->label, ring->label_length);
        json_text_field(out, "key", ring->key ? ring->key->name : NULL);
        json_close(out, '}');
    }
    json_close(out, ']');
}

static const char *const column_names[] = {"agent", "tick", "ring", "radius", "angle"};

// Follows one agent after another through its values.
typedef struct {
    Buffer columns[COUNT_OF(column_names)];
    double since; // earlier rows are not wanted
    uint32_t agent;
    const AgentType *type;
    Rings rings;
    ARRAY(double) cells;
    double written[MAX_RINGS][2]; // the radius and the angle
} Gauge;

static double measure(Measure what, double *cells)
{
    Scope scope = {.cells = cells};
    double value = what.expr ? expr_scalar(what.expr, &scope) : what.number;
    return isfinite(value) ? value : 0;
}

static void write_changes(Gauge *gauge, double tick)
{
    for (uint32_t i = 0; i < gauge->rings.count; i++) {
        double radius = measure(gauge->rings.items[i].radius, gauge->cells.items);
        double angle = measure(gauge->rings.items[i].angle, gauge->cells.items);
        if (radius == gauge->written[i][0] && angle == gauge->written[i][1])
            continue;
        gauge->written[i][0] = radius;
        gauge->written[i][1] = angle;
        if (tick < gauge->since)
            continue;
        double row[] = {gauge->agent, tick, i, radius, angle};
        for (size_t column = 0; column < COUNT_OF(row); column++)
            json_number(&gauge->columns[column], row[column]);
    }
}

static bool begin_agent(Gauge *gauge, const Model *model, const ExcerptAgent *agent)
{
    if (!gauge->type || strcmp(gauge->type->name, agent->type) != 0) {
        gauge->type = NULL;
        gauge->rings.count = 0;
        for (uint32_t i = 0; i < model->type_count && !gauge->type; i++) {
            if (strcmp(model->types[i].name, agent->type) == 0)
                find_rings(&gauge->rings, gauge->type = &model->types[i]);
        }
    }
    gauge->cells.count = 0;
    if (gauge->type && !ARRAY_APPEND(&gauge->cells, gauge->type->cells, gauge->type->cell_count))
        return false;
    memset(gauge->written, 0, sizeof gauge->written);
    write_changes(gauge, agent->spawn);
    return true;
}

static void take_value(Gauge *gauge, Rows *row)
{
    const char *name = rows_text(row, 2);
    for (uint32_t i = 0; gauge->rings.count > 0 && i < gauge->type->variable_count; i++) {
        const Variable *variable = &gauge->type->variables[i];
        if (variable->type == TYPE_NUMBER && strcmp(variable->name, name) == 0) {
            gauge->cells.items[variable->cell] = rows_number(row, 3);
            write_changes(gauge, rows_number(row, 1));
        }
    }
}

static bool gauge_agents(Gauge *gauge, const Excerpt *excerpt, const Model *model,
                         const char *values, Error *error)
{
    Buffer query = {0};
    buffer_printf(&query,
                  "SELECT agent, tick, name, value FROM (%.*s) WHERE typeof(value) != 'text'"
                  " ORDER BY agent, tick, seq",
                  (int)strcspn(values, ";"), values);
    bool stored = !query.failed;
    Rows rows = excerpt_rows(excerpt, stored ? query.bytes : values);
    bool more = stored && rows_next(&rows);
    for (; stored && gauge->agent < excerpt->agents.count; gauge->agent++) {
        stored = begin_agent(gauge, model, &excerpt->agents.items[gauge->agent]);
        for (; stored && more && rows_integer(&rows, 0) == gauge->agent; more = rows_next(&rows))
            take_value(gauge, &rows);
    }
    buffer_free(&query);
    return rows_end(&rows, error) && (stored || error_memory(error));
}

bool page_ring_table(Buffer *out, const Excerpt *excerpt, const Model *model, const char *values,
                     Error *error)
{
    Gauge gauge = {.since = excerpt->sequel ? excerpt->first + 1.0 : 0};
    bool fine = !model || gauge_agents(&gauge, excerpt, model, values, error);
    json_key(out, "rings");
    json_open(out, '{');
    for (size_t i = 0; i < COUNT_OF(column_names); i++)
        page_column(out, column_names[i], &gauge.columns[i]);
    json_close(out, '}');
    free(gauge.cells.items);
    return fine;
}
