// Lays a tree or a machine out as program.h describes, in one pass in pre-order.
//
// Frames are placed as on a call stack. A node's comes after its parent's; the children of a
// sequence or a selector, and sibling states, all start at the same offset, while a parallel's lie
// end to end. An agent therefore pays for the deepest branch, and not for the whole tree. Observers
// are chained in pre-order too, which makes those that can interrupt a child a prefix of its
// parent's chain.
#include "brain/program.h"

#include <assert.h>
#include <stdlib.h>

#include "brain/shortcut.h"

// The observers that can reach one another's ancestors, as a list under construction.
typedef struct {
    const Condition **tail;
    uint32_t count;
} Reach;

typedef struct {
    Arena *arena;
    double tick_rate;
    Reach reach;
    size_t memos, lasting, frames; // the size of each area so far
    ARRAY(const Node *) leaves;
    ARRAY(const State *) states;
} BrainBuilder;

static size_t aligned(size_t size)
{
    return (size + 7) & ~(size_t)7;
}

// `size` is that of a Tick, or a multiple of 8.
static uint32_t take_lasting(BrainBuilder *builder, size_t size)
{
    assert(size == sizeof(Tick) || size == aligned(size));
    size_t offset = size == sizeof(Tick) ? builder->lasting : aligned(builder->lasting);
    builder->lasting = offset + size;
    return (uint32_t)offset;
}

// Takes `size` bytes of the frames at `*top`.
static uint32_t take_frame(BrainBuilder *builder, size_t *top, size_t size)
{
    size_t offset = *top;
    *top += aligned(size);
    if (*top > builder->frames)
        builder->frames = *top;
    return (uint32_t)offset;
}

static Instant build_instant(BrainBuilder *builder, const Action *action)
{
    size_t size = action->type->state_size;
    return (Instant){action->type->start, action, size ? take_lasting(builder, aligned(size)) : 0,
                     action->type->as_key_write ? action->type->as_key_write(action)
                                                : (KeyWrite){0}};
}

typedef struct {
    uint32_t *cells; // NULL while counting
    uint32_t count;
} KeyCells;

static void add_key_cells(const Expr *expr, void *data)
{
    KeyCells *keys = data;
    if (!expr->variable || expr->variable->kind != VARIABLE_KEY)
        return;
    for (uint32_t i = 0; i < type_cells(expr->type); i++, keys->count++)
        if (keys->cells)
            keys->cells[keys->count] = expr->variable->cell + i;
}

static bool build_watched_keys(BrainBuilder *builder, Condition *condition)
{
    KeyCells keys = {0};
    expr_walk(condition->expr, add_key_cells, &keys);
    keys = (KeyCells){ARENA_NEW(builder->arena, uint32_t, keys.count)};
    if (!keys.cells)
        return false;
    expr_walk(condition->expr, add_key_cells, &keys);
    condition->cells = keys.cells;
    condition->cell_count = keys.count;
    condition->values = take_lasting(builder, keys.count * sizeof(double));
    return true;
}

static bool build_condition(BrainBuilder *builder, Task *task, const Decorator *decorator,
                            Condition *condition)
{
    Aborts aborts = decorator->aborts;
    *condition = (Condition){
        .expr = decorator->expr,
        .aborts_self = aborts == ABORTS_SELF || aborts == ABORTS_BOTH,
        .observes = aborts == ABORTS_LOWER_PRIORITY || aborts == ABORTS_BOTH,
        .notify = decorator->notify,
        .task = task,
    };
    if (condition->aborts_self)
        task->flags |= TASK_GUARDED;
    if (condition->observes) {
        condition->memo = (uint32_t)builder->memos++;
        *builder->reach.tail = condition;
        builder->reach = (Reach){&condition->next_observer, builder->reach.count + 1};
    }
    return aborts == ABORTS_NONE || condition->notify != NOTIFY_VALUE_CHANGE ||
           build_watched_keys(builder, condition);
}

static void change_results(Task *task, const Decorator *decorator)
{
    for (Status result = STATUS_SUCCESS; result <= STATUS_FAILURE; result++) {
        Status opposite = task->seen[result] == STATUS_SUCCESS ? STATUS_FAILURE : STATUS_SUCCESS;
        task->seen[result] = decorator->kind == DECORATOR_FORCE ? decorator->result : opposite;
    }
}

static bool build_decorators(BrainBuilder *builder, Task *task, size_t *top)
{
    const Node *node = task->node;
    Condition *conditions = ARENA_NEW(builder->arena, Condition, node->decorator_count);
    if (!conditions)
        return false;
    task->conditions = conditions;
    task->frame = take_frame(builder, top, sizeof(Frame));
    size_t claims = 0;
    for (uint32_t i = 0; i < node->decorator_count; i++) {
        const Decorator *decorator = &node->decorators[i];
        switch (decorator->kind) {
        case DECORATOR_CONDITION:
            if (!build_condition(builder, task, decorator, &conditions[task->condition_count++]))
                return false;
            break;
        case DECORATOR_COOLDOWN:
            task->flags |= TASK_COOLS;
            break;
        case DECORATOR_TIME_LIMIT:
            task->flags |= TASK_LIMITED;
            break;
        case DECORATOR_REPEAT:
        case DECORATOR_RETRY:
            task->flags |= TASK_LOOPS;
            take_frame(builder, top, sizeof(Loop));
            break;
        case DECORATOR_INVERT:
        case DECORATOR_FORCE:
            change_results(task, decorator);
            break;
        case DECORATOR_CLAIM:
            task->flags |= TASK_CLAIMS;
            claims += decorator->claim.type->state_size;
            break;
        }
    }
    task->claims = take_frame(builder, top, claims);
    if (task->flags & TASK_COOLS)
        task->cooldown = take_lasting(builder, sizeof(Tick));
    return true;
}

static Timer build_timer(BrainBuilder *builder, const Service *service)
{
    Timer timer = {.instant = build_instant(builder, &service->action), .service = service};
    timer.due = take_lasting(builder, sizeof(Tick));
    if (!service->deviation && (!service->interval || expr_is_constant(service->interval))) {
        double seconds = service->interval ? service->interval->constant.scalar : 0;
        timer.period = seconds > 0 ? ticks_of(seconds, builder->tick_rate) : 1;
    }
    timer.only_writes = timer.period > 0 && timer.instant.write.value && !service->condition;
    return timer;
}

static bool build_timers(BrainBuilder *builder, Task *task)
{
    const Node *node = task->node;
    Timer *timers = ARENA_NEW(builder->arena, Timer, node->service_count);
    if (!timers)
        return false;
    for (uint32_t i = 0; i < node->service_count; i++) {
        timers[i] = build_timer(builder, &node->services[i]);
        task->flags |= TASK_SERVED;
    }
    task->timers = timers;
    task->timers_end = timers + node->service_count;
    return true;
}

static bool build_task(BrainBuilder *builder, Task *task, const Node *node, size_t *top);

// Builds a node whose observers reach no further than itself.
static bool build_apart(BrainBuilder *builder, Task *task, const Node *node, size_t *top)
{
    const Condition *first = NULL;
    Reach outer = builder->reach;
    builder->reach = (Reach){&first};
    bool built = build_task(builder, task, node, top);
    builder->reach = outer;
    return built;
}

static bool build_children(BrainBuilder *builder, Task *task, size_t *top)
{
    const Node *node = task->node;
    Task *children = ARENA_NEW(builder->arena, Task, node->child_count);
    if (!children)
        return false;
    Reach before = builder->reach;
    size_t shared_base = *top;
    for (uint32_t i = 0; i < node->child_count; i++) {
        Task *child = &children[i];
        child->parent = task;
        child->observers_before = builder->reach.count - before.count;
        size_t end = shared_base;
        bool built = task->kind == TASK_PARALLEL
                         ? build_apart(builder, child, &node->children[i], top)
                         : build_task(builder, child, &node->children[i], &end);
        if (!built)
            return false;
        *top = end > *top ? end : *top;
        if (child->flags & TASK_SERVED)
            task->flags |= TASK_SERVED | TASK_SHELTERS;
    }
    task->children = children;
    task->child_count = node->child_count;
    task->observers = *before.tail;
    // Under a selector by weight or score any child may come before any other.
    for (uint32_t i = 0; task->kind == TASK_RANKED && i < node->child_count; i++)
        children[i].observers_before = builder->reach.count - before.count;
    return true;
}

static const Instant *build_instants(BrainBuilder *builder, const Action *actions, uint32_t count)
{
    Instant *instants = ARENA_NEW(builder->arena, Instant, count);
    for (uint32_t i = 0; instants && i < count; i++)
        instants[i] = build_instant(builder, &actions[i]);
    return instants;
}

static bool build_vertex(BrainBuilder *builder, Vertex *vertex, const Vertex *parent, size_t *top)
{
    const State *state = vertex->state;
    vertex->depth = parent ? parent->depth + 1 : 1;
    vertex->final_depth = state->final ? vertex->depth : parent ? parent->final_depth : 0;
    vertex->frame = take_frame(builder, top, sizeof(StateFrame));
    vertex->enter = build_instants(builder, state->enter, state->enter_count);
    vertex->exit = build_instants(builder, state->exit, state->exit_count);
    const Vertex **path = ARENA_NEW(builder->arena, const Vertex *, vertex->depth);
    if (!path || !vertex->enter || !vertex->exit || !ARRAY_PUSH(&builder->states, state))
        return false;
    vertex->number = builder->states.count;
    for (uint32_t i = 0; i < vertex->depth; i++)
        path[i] = parent && i < parent->depth ? parent->path[i] : vertex;
    vertex->path = path;
    if (!state->update)
        return true;
    Task *update = ARENA_NEW(builder->arena, Task, 1);
    vertex->update = update;
    return update && build_apart(builder, update, state->update, top);
}

static const Chart *build_chart(BrainBuilder *builder, const Machine *machine, size_t *top)
{
    Chart *chart = ARENA_NEW(builder->arena, Chart, 1);
    Vertex *vertices = ARENA_NEW(builder->arena, Vertex, machine->state_count);
    size_t *ends = ARENA_NEW(builder->arena, size_t, machine->state_count);
    if (!chart || !vertices || !ends)
        return NULL;
    *chart = (Chart){.machine = machine, .vertices = vertices, .frame_size = sizeof(uint32_t)};
    for (uint32_t i = 0; i < machine->state_count; i++) {
        vertices[i].state = &machine->states[i];
        if (machine->states[i].history) {
            vertices[i].history = (uint32_t)*top + chart->frame_size;
            chart->frame_size += sizeof(uint32_t);
        }
    }
    chart->frame = take_frame(builder, top, chart->frame_size);

    size_t base = *top;
    for (uint32_t i = 0; i < machine->state_count; i++) {
        uint32_t parent = machine->states[i].parent;
        assert(parent == NO_STATE || parent < i);
        ends[i] = parent == NO_STATE ? base : ends[parent];
        if (!build_vertex(builder, &vertices[i], parent == NO_STATE ? NULL : &vertices[parent],
                          &ends[i]))
            return NULL;
        *top = ends[i] > *top ? ends[i] : *top;
    }
    return chart;
}

static bool build_body(BrainBuilder *builder, Task *task, size_t *top)
{
    const Node *node = task->node;
    if (node->kind == NODE_ACTION) {
        const ActionType *type = node->action.type;
        task->kind = type->tick ? TASK_ACTION : TASK_INSTANT;
        task->body = type->tick ? take_frame(builder, top, type->state_size)
                                : build_instant(builder, &node->action).state;
        return true;
    }
    if (node->kind == NODE_MACHINE) {
        task->kind = TASK_MACHINE;
        task->chart = build_chart(builder, node->machine, top);
        return task->chart != NULL;
    }
    task->kind = TASK_SERIES;
    task->goes_on = node->kind == NODE_SELECTOR ? STATUS_FAILURE : STATUS_SUCCESS;
    if (node->kind == NODE_PARALLEL) {
        task->kind = TASK_PARALLEL;
        task->body = take_frame(builder, top, node->child_count);
    } else if (node->kind == NODE_SELECTOR && node->choose != CHOOSE_PRIORITY) {
        task->kind = TASK_RANKED;
        task->body = take_frame(builder, top, node->child_count * sizeof(Rank));
    }
    return build_children(builder, task, top);
}

// Its frames begin at `*top`, which is left where the last of them ends.
static bool build_task(BrainBuilder *builder, Task *task, const Node *node, size_t *top)
{
    task->node = node;
    if (node->child_count == 0) {
        if (!ARRAY_PUSH(&builder->leaves, node))
            return false;
        task->number = builder->leaves.count;
    }
    task->seen[STATUS_SUCCESS] = STATUS_SUCCESS;
    task->seen[STATUS_FAILURE] = STATUS_FAILURE;
    if (!build_decorators(builder, task, top) || !build_timers(builder, task))
        return false;
    task->memos = (uint32_t)builder->memos;
    bool built = build_body(builder, task, top);
    task->memo_count = (uint32_t)builder->memos - task->memos;
    return built;
}

const Brain *brain_build(const Node *tree, const Machine *machine, double tick_rate, Arena *arena)
{
    assert(!tree != !machine);
    BrainBuilder builder = {arena, tick_rate};
    Brain *brain = ARENA_NEW(arena, Brain, 1);
    if (!brain)
        return NULL;
    size_t top = 0;
    Task *root = tree ? ARENA_NEW(arena, Task, 1) : NULL;
    if (tree) {
        brain->root = root && build_apart(&builder, root, tree, &top) ? root : NULL;
    } else {
        brain->chart = build_chart(&builder, machine, &top);
    }
    brain->leaf_count = builder.leaves.count;
    brain->leaves = arena_copy(arena, builder.leaves.items, brain->leaf_count, sizeof(Node *));
    brain->state_count = builder.states.count;
    brain->states = arena_copy(arena, builder.states.items, brain->state_count, sizeof(State *));
    free(builder.leaves.items);
    free(builder.states.items);
    size_t lasting = aligned(sizeof(BrainHeader) + builder.memos);
    size_t frames = lasting + aligned(builder.lasting);
    size_t size = frames + builder.frames;
    if ((!brain->root && !brain->chart) || !brain->leaves || !brain->states || size > UINT32_MAX)
        return NULL;
    brain->lasting = (uint32_t)lasting;
    brain->frames = (uint32_t)frames;
    brain->size = (uint32_t)size;
    return !root || shortcuts_build(brain, root, arena) ? brain : NULL;
}

size_t brain_memory_size(const Brain *brain)
{
    return brain->size;
}

const Node *brain_leaf(const Brain *brain, uint32_t number)
{
    return number - 1 < brain->leaf_count ? brain->leaves[number - 1] : NULL;
}

const State *brain_state(const Brain *brain, uint32_t number)
{
    return number - 1 < brain->state_count ? brain->states[number - 1] : NULL;
}
