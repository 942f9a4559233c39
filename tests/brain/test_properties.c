// Seeded random trees and machines, nested in each other, run against a fake table of actions.
#include <stdlib.h>

#include "base/hash.h"
#include "brain/brain.h"
#include "support/unit.h"

enum { BRAINS = 4000, TICKS = 120, KEYS = 3, MAX_PARTS = 400, MAX_STATES = 6 };

// A node or a state of the brain under test.
typedef struct {
    uint32_t parent; // 0 for none
    bool exclusive;  // at most one of its children is active; for a state, one of its states
    bool is_state;
    bool active, acting;
    uint32_t active_children, active_rivals;
} Part;

struct Actor {
    Mind mind;
    Random random;
    double cells[KEYS];
    Part parts[MAX_PARTS]; // by Node.id, State.id and Argument.index
    uint64_t history;      // a hash of every change, with its tick
    bool written;
    uint32_t events[BRAIN_PASSED_OVER + 1], skipped;
};

static void note(Actor *actor, uint64_t what, uint64_t which)
{
    uint64_t words[] = {actor->mind.now, what, which};
    actor->history = hash_bytes(words, sizeof words, actor->history);
}

static void begin_part(Actor *actor, uint64_t id)
{
    Part *part = &actor->parts[id];
    Part *parent = &actor->parts[part->parent];
    assert_false(part->active);
    assert_true(parent->active);
    part->active = true;
    parent->active_children++;
    if (parent->exclusive && (part->is_state || !parent->is_state))
        assert_int_equal(parent->active_rivals++, 0);
}

static void end_part(Actor *actor, uint64_t id)
{
    Part *part = &actor->parts[id];
    Part *parent = &actor->parts[part->parent];
    assert_true(part->active);
    assert_int_equal(part->active_children, 0);
    assert_false(part->acting);
    part->active = false;
    parent->active_children--;
    if (parent->exclusive && (part->is_state || !parent->is_state))
        parent->active_rivals--;
}

static void report(Actor *actor, const BrainEvent *event)
{
    actor->events[event->kind]++;
    if (event->kind == BRAIN_BLOCKED || event->kind == BRAIN_PASSED_OVER)
        return;
    note(actor, event->kind, event->of_machine ? event->passage->to->id : event->node->id);
    if (event->kind == BRAIN_ENTER)
        begin_part(actor, event->node->id);
    else if (event->kind != BRAIN_TRANSITION)
        end_part(actor, event->node->id);
}

// The fake actions. Each has one argument: its part in `index`, and a small number in `count`.

typedef struct {
    Tick until;
    uint32_t owner; // shows if another node's memory overlaps this one's
} Work;

static Status work_tick(Actor *actor, const Action *action, void *state)
{
    const Work *work = state;
    Part *part = &actor->parts[action->arguments->index];
    assert_int_equal(work->owner, action->arguments->index);
    assert_true(part->active && part->acting);
    actor->mind.rest_until = work->until;
    if (actor->mind.now < work->until)
        return STATUS_RUNNING;
    part->acting = false;
    return random_below(&actor->random, 2) ? STATUS_SUCCESS : STATUS_FAILURE;
}

static Status work_start(Actor *actor, const Action *action, void *state)
{
    Work *work = state;
    Part *part = &actor->parts[action->arguments->index];
    assert_true(work->until == 0 && work->owner == 0 && !part->acting);
    *work = (Work){actor->mind.now + action->arguments->count * 4, action->arguments->index};
    part->acting = true;
    return work_tick(actor, action, state);
}

static void work_abort(Actor *actor, const Action *action, void *state)
{
    Part *part = &actor->parts[action->arguments->index];
    assert_int_equal(((Work *)state)->owner, action->arguments->index);
    assert_true(part->acting);
    part->acting = false;
}

static Status write_key(Actor *actor, const Action *action, void *state)
{
    uint32_t *runs = state;
    assert_true(actor->parts[action->arguments->index].active);
    note(actor, 'w', ++*runs);
    double *cell = &actor->cells[action->arguments->count % KEYS];
    double value = random_below(&actor->random, 3);
    actor->written |= value != *cell;
    *cell = value;
    return value > 0 ? STATUS_SUCCESS : STATUS_FAILURE;
}

static Status enter_state(Actor *actor, const Action *action, void *state)
{
    (void)state;
    begin_part(actor, action->arguments->index);
    return STATUS_SUCCESS;
}

static Status exit_state(Actor *actor, const Action *action, void *state)
{
    (void)state;
    end_part(actor, action->arguments->index);
    return STATUS_SUCCESS;
}

static const ActionType work_type = {
    .state_size = sizeof(Work), .start = work_start, .tick = work_tick, .abort = work_abort};
static const ActionType write_type = {.state_size = sizeof(uint32_t), .start = write_key};
static const ActionType enter_type = {.start = enter_state};
static const ActionType exit_type = {.start = exit_state};

static double has_ended(const Expr *expr, Scope *scope)
{
    (void)expr;
    return scope->actor->mind.focus.ended != STATUS_RUNNING;
}

// Making brains.

typedef struct {
    Arena arena;
    Random random;
    Part parts[MAX_PARTS];
    uint32_t part_count;
} Maker;

static uint32_t below(Maker *maker, uint32_t count)
{
    return random_below(&maker->random, count);
}

static const Expr *make_expr(Maker *maker, const char *const *sources, uint32_t count)
{
    static const Variable keys[KEYS] = {
        {"a", 0, TYPE_NUMBER, VARIABLE_KEY, 0},
        {"b", 0, TYPE_NUMBER, VARIABLE_KEY, 1},
        {"c", 0, TYPE_NUMBER, VARIABLE_KEY, 2},
    };
    static const ExprFunction ended = {
        .name = "ended", .form = FORM_NAME, .result = TYPE_BOOL, .scalar = has_ended};
    ExprNames names = {
        .variables = keys, .variable_count = KEYS, .functions = &ended, .function_count = 1};
    uint32_t offset;
    Error error;
    const char *source = sources[below(maker, count)];
    const Expr *expr = expr_compile(source, TYPES_ANY, &names, &maker->arena, &offset, &error);
    assert_non_null(expr);
    return expr;
}

static const Expr *make_condition(Maker *maker)
{
    static const char *const sources[] = {"a > 0",           "b > 0", "c == 1",        "a != b",
                                          "b < 2 and c > 0", "ended", "random() < 0.7"};
    return make_expr(maker, sources, COUNT_OF(sources));
}

static const Expr *make_number(Maker *maker)
{
    static const char *const sources[] = {"1", "2", "3", "9", "20", "a", "random(8)"};
    return make_expr(maker, sources, COUNT_OF(sources));
}

static uint32_t make_part(Maker *maker, uint32_t parent, bool exclusive, bool is_state)
{
    assert_true(maker->part_count + 1 < MAX_PARTS);
    maker->parts[++maker->part_count] = (Part){parent, exclusive, is_state};
    return maker->part_count;
}

static Action make_action(Maker *maker, const ActionType *type, uint32_t part)
{
    Argument *argument = ARENA_NEW(&maker->arena, Argument, 1);
    *argument = (Argument){.index = part, .count = below(maker, 6)};
    return (Action){type, argument};
}

static void make_decorators(Maker *maker, Node *node)
{
    node->decorator_count = below(maker, 4);
    Decorator *decorators = ARENA_NEW(&maker->arena, Decorator, node->decorator_count);
    for (uint32_t i = 0; i < node->decorator_count; i++) {
        Decorator *decorator = &decorators[i];
        // Conditions and cooldowns, the first two kinds, are what a sleeping brain could miss.
        decorator->kind = below(maker, below(maker, 3) ? 2 : DECORATOR_FORCE + 1);
        decorator->expr =
            decorator->kind == DECORATOR_CONDITION ? make_condition(maker) : make_number(maker);
        decorator->aborts = below(maker, ABORTS_BOTH + 1);
        decorator->notify = below(maker, NOTIFY_EVERY_TICK + 1);
        decorator->result = below(maker, 2) ? STATUS_SUCCESS : STATUS_FAILURE;
    }
    node->decorators = decorators;
}

static void make_service(Maker *maker, Node *node)
{
    Service *service = ARENA_NEW(&maker->arena, Service, 1);
    service->action = make_action(maker, &write_type, (uint32_t)node->id);
    service->interval = make_number(maker);
    service->deviation = below(maker, 2) ? make_number(maker) : NULL;
    service->on_enter = below(maker, 2);
    node->services = service;
    node->service_count = 1;
}

static const Machine *make_machine(Maker *maker, uint32_t parent, uint32_t depth);

static void make_node(Maker *maker, Node *node, uint32_t parent, uint32_t depth)
{
    node->kind =
        depth == 0 || maker->part_count > 100 ? NODE_ACTION : below(maker, NODE_MACHINE + 1);
    uint32_t part = make_part(maker, parent, node->kind != NODE_PARALLEL, false);
    node->id = part;
    node->finish = below(maker, FINISH_ANY + 1);
    node->choose = below(maker, CHOOSE_SCORE + 1);
    node->rank = make_number(maker);
    make_decorators(maker, node);
    if (below(maker, 6) == 0)
        make_service(maker, node);
    if (node->kind == NODE_ACTION) {
        node->action = make_action(maker, below(maker, 4) ? &work_type : &write_type, part);
    } else if (node->kind == NODE_MACHINE) {
        node->machine = make_machine(maker, part, depth - 1);
    } else {
        node->child_count = node->kind == NODE_SUBTREE ? 1 : 1 + below(maker, 4);
        Node *children = ARENA_NEW(&maker->arena, Node, node->child_count);
        for (uint32_t i = 0; i < node->child_count; i++)
            make_node(maker, &children[i], part, depth - 1);
        node->children = children;
    }
}

// Keeps pre-order: the parent is the state before, or one of its ancestors, or none.
static void make_state(Maker *maker, State *states, uint32_t index, uint32_t owner, uint32_t depth)
{
    State *state = &states[index];
    state->parent = index > 0 ? index - 1 : NO_STATE;
    while (state->parent != NO_STATE && below(maker, 2))
        state->parent = states[state->parent].parent;
    State *parent = state->parent == NO_STATE ? NULL : &states[state->parent];
    if (parent && (parent->initial == NO_STATE || below(maker, 2)))
        parent->initial = index;
    uint32_t part = make_part(maker, parent ? (uint32_t)parent->id : owner, true, true);
    state->id = part;
    state->initial = NO_STATE;
    state->history = below(maker, 2);
    state->final = below(maker, 8) == 0;
    Action *actions = ARENA_NEW(&maker->arena, Action, 2);
    actions[0] = make_action(maker, &enter_type, part);
    actions[1] = make_action(maker, &exit_type, part);
    state->enter = &actions[0];
    state->exit = &actions[1];
    state->enter_count = state->exit_count = 1;
    if (below(maker, 4) > 0) {
        Node *update = ARENA_NEW(&maker->arena, Node, 1);
        make_node(maker, update, part, depth);
        state->update = update;
    }
}

static const Machine *make_machine(Maker *maker, uint32_t parent, uint32_t depth)
{
    uint32_t state_count = 1 + below(maker, MAX_STATES);
    State *states = ARENA_NEW(&maker->arena, State, state_count);
    for (uint32_t i = 0; i < state_count; i++)
        make_state(maker, states, i, parent, depth);
    uint32_t transition_count = below(maker, 8);
    Transition *transitions = ARENA_NEW(&maker->arena, Transition, transition_count);
    for (uint32_t i = 0; i < transition_count; i++) {
        uint32_t *from = ARENA_NEW(&maker->arena, uint32_t, 2);
        from[0] = below(maker, state_count);
        from[1] = below(maker, state_count);
        transitions[i].from = from;
        transitions[i].from_count = below(maker, 3);
        transitions[i].to = below(maker, state_count);
        transitions[i].when = make_condition(maker);
        transitions[i].reenter = below(maker, 4) == 0;
    }
    Machine *machine = ARENA_NEW(&maker->arena, Machine, 1);
    *machine = (Machine){"", states, state_count, 0, transitions, transition_count};
    return machine;
}

static const Brain *make_brain(Maker *maker, uint64_t seed)
{
    *maker = (Maker){.random = random_stream(seed, 1), .parts[0].active = true};
    if (seed % 3 == 0)
        return brain_build(NULL, make_machine(maker, 0, 2), 1, &maker->arena);
    Node *root = ARENA_NEW(&maker->arena, Node, 1);
    make_node(maker, root, 0, 4);
    return brain_build(root, NULL, 1, &maker->arena);
}

// Running them.

static void count_leaf(const Node *leaf, void *state, void *count)
{
    assert_int_equal(((Work *)state)->owner, leaf->id);
    --*(uint32_t *)count;
}

static void assert_view_agrees(const Actor *actor, const Brain *brain, void *memory, uint32_t parts)
{
    uint32_t acting = 0;
    for (uint32_t i = 1; i <= parts; i++)
        acting += actor->parts[i].acting;
    BrainView view = brain_view(brain, memory);
    assert_true(brain_leaf(brain, view.leaf) ? actor->parts[brain_leaf(brain, view.leaf)->id].active
                                             : acting == 0);
    assert_true(!view.focus.state || actor->parts[view.focus.state->id].active);
    brain_each_leaf(brain, memory, count_leaf, &acting);
    assert_int_equal(acting, 0);
}

// Now and then a key is written from outside, or the brain is aborted, as by an `act` command.
static void disturb(Actor *actor, const Brain *brain, void *memory, Random *outside)
{
    uint32_t roll = random_below(outside, 80);
    if (roll < KEYS * 3)
        actor->cells[roll % KEYS] = floor(roll / (double)KEYS);
    else if (roll == KEYS * 3)
        brain_abort(brain, memory, &actor->mind, "told to");
    actor->written |= roll <= KEYS * 3;
}

static void live(Actor *actor, uint64_t seed, Detail detail, bool skips)
{
    Maker maker;
    const Brain *brain = make_brain(&maker, seed);
    void *memory = calloc(1, brain_memory_size(brain));
    Random outside = random_stream(seed, 2);
    *actor = (Actor){.random = random_stream(seed, 3), .cells = {1, 1, 1}};
    memcpy(actor->parts, maker.parts, sizeof maker.parts);
    Mind *mind = &actor->mind;
    *mind = (Mind){{actor->cells, &actor->random, actor}, 1, 1, detail, report};
    for (; mind->now <= TICKS; mind->now++) {
        disturb(actor, brain, memory, &outside);
        if (skips && !actor->written && mind->now < mind->wake) {
            actor->skipped++;
            continue;
        }
        actor->written = false;
        mind->wake = TICK_NEVER;
        brain_tick(brain, memory, mind);
        assert_view_agrees(actor, brain, memory, maker.part_count);
    }
    brain_abort(brain, memory, mind, "the end");
    assert_int_equal(actor->parts[0].active_children, 0);
    note(actor, 'r', actor->random.state);
    free(memory);
    arena_free(&maker.arena);
}

TEST(every_enter_has_exactly_one_exit_in_the_right_order)
{
    uint32_t events[BRAIN_PASSED_OVER + 1] = {0};
    for (uint64_t seed = 0; seed < BRAINS; seed++) {
        Actor actor;
        live(&actor, seed, DETAIL_CHECKS, false);
        const uint32_t *seen = actor.events;
        assert_int_equal(seen[BRAIN_ENTER],
                         seen[BRAIN_SUCCESS] + seen[BRAIN_FAILURE] + seen[BRAIN_ABORT]);
        for (size_t kind = 0; kind < COUNT_OF(events); kind++)
            events[kind] += seen[kind];
    }
    for (size_t kind = 0; kind < COUNT_OF(events); kind++)
        assert_true(events[kind] > BRAINS);
}

// With DETAIL_CHECKS no shortcut is taken, so this also holds those against the plain runner.
TEST(neither_sleeping_nor_explaining_changes_a_result)
{
    uint32_t skipped = 0;
    for (uint64_t seed = BRAINS; seed < (uint64_t)BRAINS * 2; seed++) {
        Actor plain;
        Actor other;
        live(&plain, seed, DETAIL_CHANGES, false);
        live(&other, seed, DETAIL_CHANGES, true);
        assert_true(other.history == plain.history);
        skipped += other.skipped;
        live(&other, seed, DETAIL_CHECKS, false);
        assert_true(other.history == plain.history);
    }
    assert_true(skipped > BRAINS * TICKS / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_enter_has_exactly_one_exit_in_the_right_order),
        cmocka_unit_test(neither_sleeping_nor_explaining_changes_a_result),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
