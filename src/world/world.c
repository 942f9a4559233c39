// Making, copying, freeing and reading worlds.
#include "world/world.h"

#include <stdlib.h>

#include "world/pose.h"
#include "world/proximity.h"
#include "world/roster.h"
#include "world/step.h"
#include "world/think.h"

static World *new_world(const Model *model, Grid *grid, Error *error)
{
    World *world = calloc(1, sizeof *world);
    if (world) {
        world->model = model;
        world->grid = grid_retain(grid);
        if (lanes_begin(world))
            return world;
    }
    world_free(world);
    error_memory(error);
    return NULL;
}

World *world_create(const Model *model, uint64_t seed, const WorldOptions *options, Error *error)
{
    World *world = new_world(model, model->grid, error);
    if (!world)
        return NULL;
    world->seed = seed;
    world->random = random_stream(seed, 0);
    if (options)
        world_set_options(world, options);
    for (uint32_t i = 0; i < model->trigger_count; i++)
        LANE_PUSH(main_lane(world), &world->triggered, TICK_NEVER);
    if (main_lane(world)->journal.failed ? error_memory(error) : run_tick_zero(world, error))
        return world;
    world_free(world);
    return NULL;
}

static bool copy_state(World *copy, const World *world)
{
    bool copied = heap_copy(&copy->heap, &world->heap) && texts_copy(&copy->texts, &world->texts);
#define COPY(Type, name)                                                                           \
    copied = copied && ARRAY_APPEND(&copy->name, world->name.items, world->name.count);
    WORLD_ARRAYS(COPY)
#undef COPY
#define COPY(name) copied = copied && table_copy(&copy->name, &world->name);
    WORLD_TABLES(COPY)
#undef COPY
    for (Slot slot = 0; slot < copy->agents.count; slot++) {
        if (agent_in(copy, slot)->order)
            command_store_retain(agent_in(copy, slot)->order->store);
    }
    return copied;
}

World *world_fork(const World *world, Error *error)
{
    World *copy = new_world(world->model, world->grid, error);
    if (!copy)
        return NULL;
    copy->seed = world->seed;
    copy->hash = world->hash;
    copy->tick = world->tick;
    copy->random = world->random;
    copy->serials = world->serials;
    copy->present = world->present;
    copy->timeline_next = world->timeline_next;
    copy->longest_step = world->longest_step;
    copy->all_roused = world->all_roused;
    if (copy_state(copy, world))
        return copy;
    world_free(copy);
    error_memory(error);
    return NULL;
}

void world_free(World *world)
{
    if (!world)
        return;
    for (Slot slot = 0; slot < world->agents.count; slot++) {
        if (agent_in(world, slot)->order)
            command_store_release(agent_in(world, slot)->order->store);
    }
    release_held_stores(world);
#define FREE(Type, name) free(world->name.items);
    WORLD_ARRAYS(FREE)
#undef FREE
#define FREE(name) table_free(&world->name);
    WORLD_TABLES(FREE)
#undef FREE
    heap_free(&world->heap);
    texts_free(&world->texts);
    grid_release(world->grid);
    lanes_free(world);
    free(world->fates.items);
    free(world->held.items);
    table_free(&world->taken_cells);
    proximity_free(&world->proximity);
    free(world);
}

size_t world_bytes(const World *world)
{
    size_t bytes = sizeof *world + heap_bytes(&world->heap) + texts_bytes(&world->texts) +
                   lanes_bytes(world) + proximity_bytes(&world->proximity);
#define ADD(Type, name) bytes += ARRAY_BYTES(&world->name);
    WORLD_ARRAYS(ADD)
#undef ADD
#define ADD(name) bytes += table_bytes(&world->name);
    WORLD_TABLES(ADD)
#undef ADD
    return bytes + (world->grid != world->model->grid ? grid_bytes(world->grid) : 0);
}

void world_set_options(World *world, const WorldOptions *options)
{
    world->options = *options;
    world->options.watched = NULL; // the caller's text need not outlive this call
    world->watched = options->watched ? text_id(options->watched) : 0;
}

const Model *world_model(const World *world)
{
    return world->model;
}

uint64_t world_seed(const World *world)
{
    return world->seed;
}

Tick world_tick(const World *world)
{
    return world->tick;
}

uint64_t world_hash(const World *world)
{
    return world->hash;
}

const Journal *world_journal(const World *world)
{
    return &main_lane(world)->journal;
}

const Grid *world_grid(const World *world)
{
    return world->grid;
}

const char *world_text(const World *world, TextId id)
{
    const char *text = texts_find(&world->model->texts, id);
    return text ? text : texts_find(&world->texts, id);
}

Slot world_slot_count(const World *world)
{
    return world->agents.count;
}

AgentView world_agent(const World *world, Slot slot)
{
    const Agent *agent = agent_in(world, slot);
    const Pose *pose = pose_in(world, slot);
    return (AgentView){
        .presence = agent->presence,
        .serial = serial_of_handle(agent->handle),
        .handle = agent->handle,
        .type = agent->type,
        .team = agent->team,
        .spawn_tick = agent->spawn_tick,
        .motion = pose->motion,
        .heading = pose->heading,
        .pitch = pitch_in(world, slot),
        .bank = agent->type->body == BODY_AIRCRAFT ? world->bodies.items[slot].aircraft.bank : 0,
        .cells = agent->presence != PRESENCE_NONE ? agent_cells(world, agent) : NULL,
        .leaf = agent->leaf,
        .state = agent->state,
    };
}

const char *world_agent_name(const World *world, Slot slot, char name[AGENT_NAME_SIZE])
{
    name_format(world, agent_in(world, slot)->name, name);
    return name;
}

Slot world_find_agent(const World *world, const char *name)
{
    const uint32_t *slot = table_find(&world->slots_by_name, text_id(name));
    return slot ? *slot : NO_SLOT;
}

Value world_evaluate(World *world, const Expr *expr, Slot slot, Explanation *explanation)
{
    Actor actor;
    actor_begin(&actor, main_lane(world), slot);
    Scope *scope = &actor.mind.scope;
    if (actor.agent && actor.agent->type->brain && expr->flags & EXPR_VOLATILE)
        actor.mind.focus =
            brain_view(actor.agent->type->brain, agent_brain_memory(world, actor.agent)).focus;
    // The stream itself stays where it is, so the tick is mixed in to give each tick its own draw.
    Random before = random_stream(scope->random->state, world->tick), random = before;
    scope->random = &random;
    Value value = expr_value(expr, scope);
    if (explanation)
        expr_explain(expr, scope, before, explanation);
    return value;
}
