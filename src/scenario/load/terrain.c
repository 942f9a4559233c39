#include "scenario/load/terrain.h"

#include <string.h>

#include "scenario/load/builder.h"
#include "scenario/load/rewrite.h"
#include "scenario/load/values.h"
#include "world/sense/ground.h"
#include "json/write.h"

// What rows mean by themselves, and what JSON would have to escape.
#define NO_SYMBOLS ".#GS@OTW\"\\"

typedef struct {
    Terrain *terrain;
    TerrainKind *kinds;
    Going *going;
    MapKind *marks;
    const JsonValue *written[TERRAIN_MAX_KINDS]; // NULL for wall or floor, if left as it is
    Table claimed;                               // the kind of each mark
} Legend;

static const char *read_mark(Loader *loader, const JsonValue *json)
{
    if (!check_form(loader, json, IS_TEXT | IS_NUMBER))
        return NULL;
    if (json_kind(json) == JSON_TEXT) {
        if (!*json->valuestring)
            loader_fault(loader, json, "a mark cannot be empty");
        return *json->valuestring ? loader_keep(loader, json->valuestring) : NULL;
    }
    double number = json->valuedouble;
    if (!check_range(loader, json, &(Range){-0x1p53, 0x1p53, .whole = true}, &number))
        return NULL;
    Buffer text = {0};
    buffer_printf(&text, "%lld", (long long)number);
    const char *mark = loader_keep_buffer(loader, loader->arena, &text);
    buffer_free(&text);
    return mark;
}

MapMarks read_marks(Loader *loader, const JsonValue *json)
{
    if (!json)
        return (MapMarks){0};
    JsonList list = json_is(json, JSON_ARRAY) ? json_as_list(json) : (JsonList){json, 1};
    const char **items = LOADER_NEW(loader, const char *, list.count);
    uint32_t count = 0;
    for (uint32_t i = 0; items && i < list.count; i++) {
        items[count] = read_mark(loader, json_list_item(list, i));
        count += items[count] != NULL;
    }
    return (MapMarks){items, count};
}

static uint32_t kind_named(const Terrain *terrain, const char *name)
{
    uint32_t kind = 0;
    while (kind < terrain->kind_count && strcmp(terrain->kinds[kind].name, name) != 0)
        kind++;
    return kind;
}

static void set_member(KindSet *kinds, uint32_t kind, bool member)
{
    *kinds = member ? *kinds | kind_bit(kind) : *kinds & ~kind_bit(kind);
}

static uint32_t add_kind(Loader *loader, Legend *legend, const char *name)
{
    uint32_t kind = legend->terrain->kind_count++;
    loader_intern(loader, name);
    legend->marks[kind].name = name;
    legend->kinds[kind] =
        (TerrainKind){name, .height = TERRAIN_USUAL_HEIGHT * loader->scenario->model.cell_size};
    legend->going[kind] = (Going){1, 1};
    set_member(&legend->terrain->walks, kind, kind != TERRAIN_WALL);
    set_member(&legend->terrain->see_through, kind, kind != TERRAIN_WALL);
    return kind;
}

static void claim_marks(Loader *loader, Legend *legend, uint32_t kind, const JsonValue *json)
{
    MapMarks marks = legend->marks[kind].marks = read_marks(loader, json);
    for (uint32_t i = 0; i < marks.count; i++) {
        const char *mark = marks.items[i];
        const uint32_t *owner = table_find(&legend->claimed, text_id(mark));
        if (owner && *owner != kind) {
            loader_fault(loader, json, "'%s' is already the mark of '%s'", mark,
                         legend->kinds[*owner].name);
        }
        loader_remember(loader, &legend->claimed, text_id(mark), kind);
        if (!legend->kinds[kind].symbol && mark[1] == '\0' && *mark > ' ' && *mark <= '~' &&
            !strchr("\"\\", *mark))
            legend->kinds[kind].symbol = *mark;
    }
}

static void read_kind(Loader *loader, Legend *legend, const JsonValue *json)
{
    Terrain *terrain = legend->terrain;
    const char *name = loader_keep(loader, read_key_name(loader, json));
    if (!name)
        return;
    uint32_t kind = kind_named(terrain, name);
    if (kind == TERRAIN_MAX_KINDS) {
        loader_too_many(loader, json, "kinds of terrain, with wall and floor", TERRAIN_MAX_KINDS);
        return;
    }
    if (kind == terrain->kind_count)
        add_kind(loader, legend, name);
    Object object;
    if (!object_open(loader, json, &shape_terrain, &object))
        return;
    legend->written[kind] = json;
    claim_marks(loader, legend, kind, object_get(&object, "mark"));
    if (object_get(&object, "walk"))
        set_member(&terrain->walks, kind, object_bool(loader, &object, "walk"));
    if (object_get(&object, "see"))
        set_member(&terrain->see_through, kind, object_bool(loader, &object, "see"));
    set_member(&terrain->priced, kind, object_get(&object, "cost"));
    set_member(&terrain->solid, kind, object_get(&object, "height"));
    Going *going = &legend->going[kind];
    going->speed = object_number(loader, &object, "speed");
    going->cost = kinds_have(terrain->priced, kind) ? object_number(loader, &object, "cost")
                                                    : 1 / going->speed;
    if (kinds_have(terrain->solid, kind))
        legend->kinds[kind].height = object_number(loader, &object, "height");
}

static bool is_claimed(const Legend *legend, char symbol)
{
    return table_find(&legend->claimed, text_id((const char[]){symbol, '\0'}));
}

// Its initial if that is free, or else any character that is; 0 if none is.
static char spare_symbol(const Legend *legend, char initial)
{
    for (int i = 0; i <= '~' - '!' + 1; i++) {
        char symbol = (char)(i == 0 ? initial : '~' + 1 - i);
        if (symbol > ' ' && symbol <= '~' && !strchr(NO_SYMBOLS, symbol) &&
            !is_claimed(legend, symbol))
            return symbol;
    }
    return 0;
}

static void write_kind(Loader *loader, const Legend *legend, uint32_t kind, bool spare, Buffer *out)
{
    const MapMarks *marks = &legend->marks[kind].marks;
    json_key(out, legend->kinds[kind].name);
    json_open(out, '{');
    JSON_EACH (member, legend->written[kind]) {
        if (!spare || strcmp(member->string, "mark") != 0)
            rewrite_write_member(loader, member, false, out);
    }
    if (spare) {
        json_key(out, "mark");
        json_open(out, '[');
        for (uint32_t i = 0; i < marks->count; i++)
            json_text(out, marks->items[i]);
        json_text(out, (const char[]){legend->kinds[kind].symbol, '\0'});
        json_close(out, ']');
    }
    json_close(out, '}');
}

// A recording holds maps as rows, so every kind needs a character. One that has none is given a
// spare one, which the recorded scenario has as one more mark.
static void give_symbols(Loader *loader, Legend *legend, const JsonValue *json)
{
    KindSet spare = 0;
    for (uint32_t kind = 0; kind < legend->terrain->kind_count; kind++) {
        char *symbol = &legend->kinds[kind].symbol;
        if (kind < TERRAIN_BUILT_IN && !is_claimed(legend, terrain_plain.kinds[kind].symbol))
            *symbol = terrain_plain.kinds[kind].symbol;
        if (*symbol)
            continue;
        *symbol = spare_symbol(legend, *legend->kinds[kind].name);
        if (!*symbol) {
            loader_fault(loader, json, "give '%s' a mark of one ASCII character; none is left over",
                         legend->kinds[kind].name);
        }
        loader_remember(loader, &legend->claimed, text_id((const char[]){*symbol, '\0'}), kind);
        spare |= kind_bit(kind);
    }
    if (!spare)
        return;
    Buffer out = {0};
    json_open(&out, '{');
    for (uint32_t kind = 0; kind < legend->terrain->kind_count; kind++) {
        if (legend->written[kind] || kinds_have(spare, kind))
            write_kind(loader, legend, kind, kinds_have(spare, kind), &out);
    }
    json_close(&out, '}');
    rewrite_whole(loader, json, loader_keep_buffer(loader, &loader->scratch, &out));
    buffer_free(&out);
}

static bool is_set_by_a_type(const Loader *loader)
{
    const Catalog *types = &loader->builder->catalogs[CATALOG_TYPES];
    for (uint32_t i = 0; i < types->definitions.count; i++) {
        if (json_get(types->definitions.items[i].json, "terrain"))
            return true;
    }
    return false;
}

void read_terrain(Loader *loader, const Object *map)
{
    const JsonValue *json = map ? object_get(map, "terrain") : NULL;
    const JsonValue *links = map ? object_get(map, "links") : NULL;
    SymbolTable *symbols = loader->builder->symbols;
    uint32_t room = TERRAIN_BUILT_IN + json_count(json);
    Legend legend = {LOADER_NEW(loader, Terrain, 1), LOADER_NEW(loader, TerrainKind, room),
                     LOADER_NEW(loader, Going, room), LOADER_NEW(loader, MapKind, room)};
    symbols->terrain = legend.terrain;
    symbols->marks = legend.marks;
    if (!legend.terrain || !legend.kinds || !legend.going || !legend.marks)
        return;
    *legend.terrain = (Terrain){legend.kinds, legend.going};
    legend.terrain->plain = !json_count(json) && !json_count(links) && !is_set_by_a_type(loader);
    for (uint32_t kind = 0; kind < TERRAIN_BUILT_IN; kind++)
        add_kind(loader, &legend, terrain_plain.kinds[kind].name);
    JSON_EACH (kind, json) {
        if (!loader->stopped)
            read_kind(loader, &legend, kind);
    }
    give_symbols(loader, &legend, json);
    table_free(&legend.claimed);
}

static bool read_end(Loader *loader, const Object *link, const char *name, Vec2 *end)
{
    const Model *model = &loader->scenario->model;
    const JsonValue *json = object_get(link, name);
    Vec3 point;
    if (!json || !read_point(loader, json, &point))
        return false;
    *end = (Vec2){point.x / model->cell_size, point.y / model->cell_size};
    Cell cell = cell_at(*end);
    if (!grid_holds(model->grid, cell))
        return loader_fault(loader, json, "cell (%d, %d) is off the map", cell.x, cell.y);
    if (!grid_walkable(model->grid, cell) && grid_kind(model->grid, cell) == TERRAIN_WALL) {
        loader_warn(loader, json, "cell (%d, %d) is a wall, so the link is shut until that opens",
                    cell.x, cell.y);
    }
    return true;
}

bool read_links(Loader *loader, const Object *map)
{
    const JsonValue *list = object_get(map, "links");
    if (json_count(list) > TERRAIN_MAX_LINKS)
        return loader_too_many(loader, list, "links", TERRAIN_MAX_LINKS);
    Terrain *terrain = loader->builder->symbols->terrain;
    Link *links = LOADER_NEW(loader, Link, 2 * (size_t)json_count(list));
    terrain->links = links;
    JSON_EACH (json, links ? list : NULL) {
        Object object;
        Link link;
        if (!object_open(loader, json, &shape_link, &object) ||
            !read_end(loader, &object, "from", &link.from) ||
            !read_end(loader, &object, "to", &link.to))
            continue;
        link.seconds = object_number(loader, &object, "seconds");
        link.cost = object_get(&object, "cost")
                        ? object_number(loader, &object, "cost") / loader->scenario->model.cell_size
                        : vec2_distance(link.from, link.to);
        links[terrain->link_count++] = link;
        if (object_bool(loader, &object, "two_way"))
            links[terrain->link_count++] = (Link){link.to, link.from, link.cost, link.seconds};
    }
    return terrain->link_count > 0;
}

bool read_terrain_kind(Loader *loader, const JsonValue *json, const char *name, uint32_t *kind)
{
    const Terrain *terrain = loader->scenario->symbols->terrain;
    *kind = kind_named(terrain, name);
    if (*kind < terrain->kind_count)
        return true;
    *kind = TERRAIN_WALL;
    if (loader->builder && loader->builder->map_failed && terrain->plain)
        return false;
    Offer offer = {.suggestion.wanted = name};
    for (uint32_t each = 0; each < terrain->kind_count; each++)
        offer_name(&offer, terrain->kinds[each].name);
    Error error;
    error_set(&error, ERROR_INPUT, "the map has no terrain '%s'", name);
    error.code = CODE_UNKNOWN_NAME;
    if (loader->scenario->model.grid || !loader->lenient)
        offer_advise(&offer, &error);
    return loader_pass_on(loader, json, &error);
}

// ---- A type's own ----

// The nearest of a type and those that it extends gives each field.
static const JsonValue *inherited(const ScenarioBuilder *builder, uint32_t type, const char *kind,
                                  const char *field)
{
    for (; type != NO_BASE; type = builder->type_builders[type].base) {
        const JsonValue *kinds = json_get(builder->type_builders[type].object.json, "terrain");
        const JsonValue *json = json_get(json_get(kinds, kind), field);
        if (json)
            return json;
    }
    return NULL;
}

void load_footholds(Loader *loader)
{
    ScenarioBuilder *builder = loader->builder;
    const Terrain *terrain = builder->symbols->terrain;
    for (uint32_t type = 0; type < builder->scenario->model.type_count; type++) {
        KindSet *holds = &builder->types[type].terrain.may_hold;
        *holds = terrain->walks;
        for (uint32_t kind = 0; !terrain->plain && kind < terrain->kind_count; kind++) {
            const JsonValue *walk = inherited(builder, type, terrain->kinds[kind].name, "walk");
            if (walk)
                set_member(holds, kind, !cJSON_IsFalse(walk));
        }
    }
}

static void find_path_distance(const Expr *node, void *found)
{
    *(bool *)found |= node->function && strcmp(node->function->name, "path_distance") == 0;
}

static const Expr *read_override(Loader *loader, uint32_t type, const char *kind, const char *name,
                                 bool *varies)
{
    const Field *field = shape_field(&shape_type_terrain, name);
    const JsonValue *json = inherited(loader->builder, type, kind, name);
    if (!json || !check_form(loader, json, field->forms))
        return NULL;
    const Expr *expr =
        read_expression(loader, json, field->range ? TYPES_NUMBER : TYPES_BOOL, TYPE_NONE);
    if (!expr)
        return NULL;
    bool recurs = false;
    expr_walk(expr, find_path_distance, &recurs);
    if (recurs || expr->flags & EXPR_RANDOM) {
        loader_fault(loader, json, "paths go by this, so it cannot %s; keep that in a key",
                     recurs ? "ask for path_distance" : "be random");
    }
    if (field->range)
        check_if_constant(loader, json, expr, field->range);
    *varies |= !expr_is_constant(expr);
    return expr;
}

// Whether the type, or one that it extends, says anything of terrain.
static bool check_overrides(Loader *loader, uint32_t type)
{
    bool any = false;
    for (; type != NO_BASE; type = loader->builder->type_builders[type].base) {
        const Object *owner = &loader->builder->type_builders[type].object;
        JSON_EACH (json, owner->json ? object_get(owner, "terrain") : NULL) {
            Object object;
            uint32_t kind;
            object_open(loader, json, &shape_type_terrain, &object);
            any |= !loader->context.outline && read_terrain_kind(loader, json, json->string, &kind);
        }
    }
    return any;
}

void read_type_terrain(Loader *loader, uint32_t index)
{
    const Terrain *terrain = loader->scenario->symbols->terrain;
    AgentType *type = &loader->builder->types[index];
    if (terrain->plain || !check_overrides(loader, index))
        return;
    TerrainOverride *overrides = LOADER_NEW(loader, TerrainOverride, terrain->kind_count);
    Going *going = LOADER_NEW(loader, Going, terrain->kind_count);
    bool varies = false;
    for (uint32_t kind = 0; overrides && kind < terrain->kind_count; kind++) {
        const char *name = terrain->kinds[kind].name;
        overrides[kind].walk = read_override(loader, index, name, "walk", &varies);
        overrides[kind].speed = read_override(loader, index, name, "speed", &varies);
        overrides[kind].cost = read_override(loader, index, name, "cost", &varies);
    }
    if (!overrides || !going || !loader->scenario->model.grid)
        return;
    type->terrain.overrides = overrides;
    type->terrain.going = going;
    type->terrain.walks = work_out_going(terrain, type, NULL, going);
    type->terrain.varies = varies;
}
