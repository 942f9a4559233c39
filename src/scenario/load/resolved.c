// Writes the scenario as one text that needs no other file.
#include <string.h>

#include "scenario/load/draft.h"
#include "scenario/load/rewrite.h"
#include "json/write.h"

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
    const Catalog *catalog = &loader->draft->catalogs[kind];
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
    Draft *draft = loader->draft;
    if (loader->faults > 0)
        return;
    Buffer out = {0};
    json_open(&out, '{');
    json_text_field(&out, "name", draft->scenario->name);
    json_number_field(&out, "format", SCENARIO_FORMAT);
    for (CatalogKind kind = 0; kind < CATALOGS; kind++)
        write_catalog(loader, kind, &out);
    JSON_EACH (member, draft->root.json) {
        if (draft->map_json && strcmp(member->key, "map") == 0) {
            json_key(&out, member->key);
            json_raw(&out, draft->map_json);
        } else if (!shape_property(&shape_library, member->key)) {
            rewrite_write_member(loader, member, false, &out);
        }
    }
    json_close(&out, '}');
    draft->scenario->resolved = loader_keep_buffer(loader, loader->arena, &out);
    buffer_free(&out);
}
