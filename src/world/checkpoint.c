// Saving and restoring a world. A checkpoint is, in the machine's own byte order:
//
//     the layout    which build of the simulation wrote it
//     the fields    as state/fields.c writes them
//     the map       its cells, if they have been edited
//     the acts      the recorded form of each that is running
//     a checksum    of all the above
//
// It is only ever a cache of what simulating again would give, so no other build need read it.
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "world/phases.h"
#include "world/state/fields.h"

// Sizes cannot tell that two members of a row have changed places, or that a brain lays its memory
// out anew. So the Makefile passes a checksum of all the sources that could do such a thing.
#ifndef SIMULATION_SOURCES
#define SIMULATION_SOURCES __DATE__ " " __TIME__
#endif

uint64_t world_build_id(void)
{
    return hash_bytes(SIMULATION_SOURCES, sizeof SIMULATION_SOURCES, fields_layout());
}

static uint64_t layout_of(const Model *model)
{
    uint64_t layout = world_build_id();
    for (uint32_t i = 0; i < model->type_count; i++) {
        const uint64_t type[] = {model->types[i].id, memory_words_of(model, &model->types[i])};
        layout = hash_bytes(type, sizeof type, layout);
    }
    return layout;
}

static void save_map(const World *world, Buffer *out)
{
    Patch bounds = world->grid != world->model->grid ? grid_bounds(world->grid) : (Patch){0};
    const int32_t box[] = {bounds.origin.x, bounds.origin.y, bounds.width, bounds.height};
    buffer_add(out, box, sizeof box);
    for (int32_t y = 0; y < bounds.height; y++) {
        for (int32_t x = 0; x < bounds.width; x++)
            buffer_char(out, (char)grid_kind(world->grid, (Cell){box[0] + x, box[1] + y}));
    }
}

bool world_save(const World *world, Buffer *out)
{
    size_t start = out->length;
    uint64_t layout = layout_of(world->model);
    buffer_add(out, &layout, sizeof layout);
    fields_save(world, out);
    save_map(world, out);
    for (Row row = 0; row < world->act_commands.count; row++) {
        const char *json = world->act_commands.items[row]->json;
        buffer_add(out, json, strlen(json) + 1);
    }
    if (out->failed)
        return false;
    uint64_t checksum = hash_bytes(out->bytes + start, out->length - start, 0);
    buffer_add(out, &checksum, sizeof checksum);
    return !out->failed;
}

uint64_t world_digest(const World *world)
{
    Buffer saved = {0};
    uint64_t checksum = 0;
    if (world_save(world, &saved))
        memcpy(&checksum, saved.bytes + saved.length - sizeof checksum, sizeof checksum);
    buffer_free(&saved);
    return checksum;
}

static bool damaged(Error *error)
{
    return error_set(error, ERROR_INPUT, "the checkpoint is damaged");
}

// Leaves in `unread` what lies between the layout and the checksum.
static bool open_checkpoint(const Model *model, Unread *unread, Error *error)
{
    uint64_t layout, checksum;
    if ((size_t)(unread->end - unread->at) < sizeof layout + sizeof checksum)
        return damaged(error);
    unread->end -= sizeof checksum;
    memcpy(&checksum, unread->end, sizeof checksum);
    if (checksum != hash_bytes(unread->at, (size_t)(unread->end - unread->at), 0))
        return damaged(error);
    return (unread_copy(unread, &layout, sizeof layout) && layout == layout_of(model)) ||
           error_set(error, ERROR_INPUT, "the checkpoint is of another build or scenario");
}

static bool restore_map(World *world, Unread *unread, Error *error)
{
    int32_t box[4];
    if (!unread_copy(unread, box, sizeof box) || box[2] < 0 || box[3] < 0)
        return damaged(error);
    if (box[2] == 0)
        return true;
    Patch patch = {{box[0], box[1]}, box[2], box[3], unread_take(unread, (size_t)box[2] * box[3])};
    if (!patch.kinds || !world->grid)
        return damaged(error);
    patch.terrain = world->grid->terrain;
    for (size_t i = 0; i < (size_t)box[2] * (size_t)box[3]; i++) {
        if (patch.kinds[i] >= patch.terrain->kind_count)
            return damaged(error);
    }
    grid_release(world->grid);
    world->grid = grid_new(&patch, error);
    return world->grid != NULL;
}

static bool restore_acts(World *world, Unread *unread, CommandReader reader, Error *error)
{
    for (Row row = 0; row < world->act_commands.count; row++) {
        size_t length = strnlen(unread->at, (size_t)(unread->end - unread->at));
        const char *json = unread_take(unread, length + 1);
        if (!json)
            return damaged(error);
        world->act_commands.items[row] = reader.read(reader.data, world, json, error);
        if (!world->act_commands.items[row])
            return false;
    }
    return true;
}

// The reader looks at the world, which must be safe to look at before its acts are back. So all
// the rest is validated first.
static bool restore(World *world, Unread *unread, CommandReader reader, Error *error)
{
    return (fields_restore(world, unread) || damaged(error)) && restore_map(world, unread, error) &&
           validate_fields(world, error) && restore_acts(world, unread, reader, error) &&
           validate_acts(world, error);
}

World *world_restore(const Model *model, const void *bytes, size_t size, CommandReader reader,
                     Error *error)
{
    Unread unread = {bytes, (const char *)bytes + size};
    if (!open_checkpoint(model, &unread, error))
        return NULL;
    World *world = world_empty(model, model->grid, error);
    if (world && restore(world, &unread, reader, error))
        return world;
    world_free(world);
    return NULL;
}
