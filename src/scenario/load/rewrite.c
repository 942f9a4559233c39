#include "scenario/load/rewrite.h"

#include "maps/map.h"
#include "json/write.h"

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
    Buffer rows = {0};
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
    } else if (json->kind == JSON_OBJECT) {
        json_open(out, '{');
        JSON_EACH (member, json)
            rewrite_write_member(loader, member, fold, out);
        json_close(out, '}');
    } else if (json->kind == JSON_ARRAY) {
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
    json_key(out, rewrite && rewrite->key ? rewrite->key : member->key);
    rewrite_write(loader, member, fold, out);
}
