#include "scenario/load/rewrite.h"

#include "maps/map.h"
#include "scenario/load/builder.h"
#include "json/write.h"
#include <string.h>

static void add(Loader *loader, const JsonValue *json, Rewrite rewrite)
{
    if (ARRAY_PUSH(&loader->rewrites, rewrite))
        loader_remember(loader, &loader->rewrites_by_value, address_key(json),
                        loader->rewrites.count - 1);
    else
        loader_out_of_memory(loader);
}

void rewrite_text(Loader *loader, const JsonValue *json, const char *text)
{
    add(loader, json, (Rewrite){.json = text, .folded = true});
}

void rewrite_whole(Loader *loader, const JsonValue *json, const char *text)
{
    add(loader, json, (Rewrite){.json = text});
}

void rewrite_value(Loader *loader, const JsonValue *json, ValueType type, Value value)
{
    Buffer text = {0};
    if (type == TYPE_POINT)
        json_point(&text, value.point);
    else if (type == TYPE_BOOL)
        json_bool(&text, value.scalar == 1);
    else
        json_number(&text, value.scalar);
    rewrite_text(loader, json, loader_keep_buffer(loader, &loader->scratch, &text));
    buffer_free(&text);
}

void rewrite_file(Loader *loader, const JsonValue *object, const Patch *cells)
{
    Buffer rows = {.meter = loader->arena->meter};
    for (int32_t row = 0; row < cells->height; row++) {
        buffer_text(&rows, row == 0 ? "[\"" : "\",\"");
        map_write_row(cells, row, &rows);
    }
    buffer_text(&rows, "\"]");
    add(loader, json_get(object, "file"),
        (Rewrite){"rows", loader_keep_buffer(loader, &loader->scratch, &rows)});
    buffer_free(&rows);
    if (json_get(object, "walls"))
        add(loader, json_get(object, "walls"), (Rewrite){0});
    if (json_get(object, "level"))
        add(loader, json_get(object, "level"), (Rewrite){0});
}

static const Rewrite *find(const Loader *loader, const JsonValue *json, bool fold)
{
    const uint32_t *index = table_find(&loader->rewrites_by_value, address_key(json));
    const Rewrite *rewrite = index ? &loader->rewrites.items[*index] : NULL;
    return rewrite && (fold || !rewrite->folded) ? rewrite : NULL;
}

void rewrite_write(const Loader *loader, const JsonValue *json, bool fold, Buffer *out)
{
    const Rewrite *rewrite = find(loader, json, fold);
    if (rewrite && rewrite->json) {
        json_raw(out, rewrite->json);
    } else if (json_kind(json) == JSON_OBJECT) {
        json_open(out, '{');
        JSON_EACH (member, json)
            rewrite_write_member(loader, member, fold, out);
        json_close(out, '}');
    } else if (json_kind(json) == JSON_ARRAY) {
        json_open(out, '[');
        JSON_EACH (item, json)
            rewrite_write(loader, item, fold, out);
        json_close(out, ']');
    } else {
        json_tree(out, json);
    }
}

void rewrite_write_member(const Loader *loader, const JsonValue *member, bool fold, Buffer *out)
{
    const Rewrite *rewrite = find(loader, member, fold);
    if (rewrite && !rewrite->json)
        return;
    json_key(out, rewrite && rewrite->key ? rewrite->key : member->string);
    rewrite_write(loader, member, fold, out);
}

// ---- The whole scenario, as one text that needs no other file ----

static void write_param(const Scenario *scenario, const Constant *param, Buffer *out)
{
    json_key(out, param->name);
    if (param->type == TYPE_TEXT)
        json_text(out, texts_find(&scenario->model.texts, (TextId)param->value.scalar));
    else if (param->type == TYPE_BOOL)
        json_bool(out, param->value.scalar == 1);
    else
        json_number(out, param->value.scalar);
}

static void write_catalog(const Loader *loader, CatalogKind kind, Buffer *out)
{
    const Catalog *catalog = &loader->builder->catalogs[kind];
    if (catalog->definitions.count == 0)
        return;
    json_key(out, catalog_fields[kind]);
    json_open(out, '{');
    for (uint32_t i = 0; i < catalog->definitions.count; i++) {
        if (kind == CATALOG_PARAMS)
            write_param(loader->scenario, &loader->scenario->params[i], out);
        else
            rewrite_write_member(loader, catalog->definitions.items[i].json, false, out);
    }
    json_close(out, '}');
}

void write_resolved(Loader *loader)
{
    ScenarioBuilder *builder = loader->builder;
    if (loader->faults > 0)
        return;
    Buffer out = {.meter = loader->arena->meter};
    json_open(&out, '{');
    json_text_field(&out, "name", builder->scenario->name);
    json_number_field(&out, "format", SCENARIO_FORMAT);
    for (CatalogKind kind = 0; kind < CATALOGS; kind++)
        write_catalog(loader, kind, &out);
    JSON_EACH (member, builder->root.json) {
        if (builder->map_json && strcmp(member->string, "map") == 0) {
            json_key(&out, member->string);
            json_raw(&out, builder->map_json);
        } else if (!shape_field(&shape_library, member->string)) {
            rewrite_write_member(loader, member, false, &out);
        }
    }
    json_close(&out, '}');
    builder->scenario->resolved = loader_keep_buffer(loader, loader->arena, &out);
    buffer_free(&out);
}
