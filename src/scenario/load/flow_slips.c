// Nodes and states that no run can reach, or that can do nothing.
#include <string.h>

#include "scenario/load/slips.h"

// The ways in which a node may end. Where there is doubt, both.
enum { MAY_SUCCEED = 1, MAY_FAIL = 2, MAY_DO_EITHER = 3 };

static unsigned endings_of_action(const Loader *loader, const ActionType *action)
{
    static const struct {
        const char *name;
        unsigned endings;
    } certain[] = {{"idle", 0},           {"fail", MAY_FAIL},   {"succeed", MAY_SUCCEED},
                   {"wait", MAY_SUCCEED}, {"log", MAY_SUCCEED}, {"set", MAY_SUCCEED},
                   {"clear", MAY_SUCCEED}};
    if (glossary_is_host_action(loader->scenario->glossary, action))
        return MAY_DO_EITHER;
    for (size_t i = 0; i < COUNT_OF(certain); i++) {
        if (strcmp(certain[i].name, action->name) == 0)
            return certain[i].endings;
    }
    return MAY_DO_EITHER;
}

static unsigned endings_of(const Loader *loader, const Node *node);

// The ending on which a composite tries its next child, or 0 if it has no fixed order.
static unsigned goes_on_after(const Node *node)
{
    if (node->kind == NODE_SEQUENCE)
        return MAY_SUCCEED;
    return node->kind == NODE_SELECTOR && node->choose == CHOOSE_PRIORITY ? MAY_FAIL : 0;
}

static unsigned endings_undecorated(const Loader *loader, const Node *node)
{
    if (node->kind == NODE_ACTION)
        return endings_of_action(loader, node->action.type);
    if (node->kind == NODE_SUBTREE && node->child_count == 1)
        return endings_of(loader, node->children);
    unsigned onward = goes_on_after(node), endings = 0;
    if (!onward)
        return MAY_DO_EITHER;
    for (uint32_t i = 0; i < node->child_count; i++) {
        unsigned child = endings_of(loader, &node->children[i]);
        endings |= child & ~onward;
        if (!(child & onward))
            return endings;
    }
    return endings | onward;
}

static unsigned endings_under(const Decorator *decorator, unsigned endings)
{
    switch (decorator->kind) {
    case DECORATOR_REPEAT:
        return decorator->expr ? endings | MAY_SUCCEED : endings & MAY_FAIL;
    case DECORATOR_RETRY:
        return decorator->expr ? endings | MAY_FAIL : endings & MAY_SUCCEED;
    case DECORATOR_INVERT:
        return (endings & MAY_SUCCEED ? MAY_FAIL : 0) | (endings & MAY_FAIL ? MAY_SUCCEED : 0);
    case DECORATOR_FORCE:
        return !endings ? 0 : decorator->result == STATUS_SUCCESS ? MAY_SUCCEED : MAY_FAIL;
    default:
        return endings | MAY_FAIL;
    }
}

// With several decorators their order matters, and this does not try to follow it.
static unsigned endings_of(const Loader *loader, const Node *node)
{
    if (node->decorator_count > 1)
        return MAY_DO_EITHER;
    unsigned endings = endings_undecorated(loader, node);
    return node->decorator_count == 1 ? endings_under(node->decorators, endings) : endings;
}

void slips_check_body(Loader *loader, const Object *action)
{
    static const struct {
        const char *action;
        Body body;
    } needs[] = {{"move_to", BODY_WALKER},
                 {"walk_route", BODY_WALKER},
                 {"fly_route", BODY_AIRCRAFT},
                 {"pursue", BODY_AIRCRAFT},
                 {"break_turn", BODY_AIRCRAFT}};
    const AgentType *type = loader->context.type;
    for (size_t i = 0; loader_warns(loader) && i < COUNT_OF(needs); i++) {
        if (strcmp(needs[i].action, action->action->name) == 0 && needs[i].body != type->body) {
            loader_warn(loader, action->json,
                        "%s always fails, since the body of type '%s' is not "
                        "\"%s\"",
                        needs[i].action, type->name, body_names[needs[i].body]);
        }
    }
}

static void check_branches(Loader *loader, const JsonValue *children, const Node *parallel)
{
    for (uint32_t i = 0; i < parallel->child_count; i++) {
        const Node *branch = &parallel->children[i];
        for (uint32_t j = 0; j < branch->decorator_count; j++) {
            if (branch->decorators[j].aborts == ABORTS_LOWER_PRIORITY) {
                loader_warn(loader, &json_get(&children->items[i], "decorators")->items[j],
                            "this never interrupts: no branch of a parallel has a lower priority "
                            "than another");
            }
        }
    }
}

void slips_check_children(Loader *loader, const JsonValue *children, const Node *node)
{
    if (!loader_warns(loader))
        return;
    if (node->kind == NODE_PARALLEL)
        check_branches(loader, children, node);
    unsigned onward = goes_on_after(node);
    for (uint32_t i = 0; onward && i + 1 < node->child_count; i++) {
        if (!(endings_of(loader, &node->children[i]) & onward)) {
            loader_warn(loader, &children->items[i + 1],
                        "'%s' is never tried, since '%s' cannot %s", node->children[i + 1].name,
                        node->children[i].name, onward == MAY_FAIL ? "fail" : "succeed");
            return;
        }
    }
}

static bool is_sound(const Machine *machine)
{
    bool sound = machine->initial != NO_STATE;
    for (uint32_t i = 0; i < machine->transition_count; i++) {
        const Transition *transition = &machine->transitions[i];
        sound = sound && transition->from && transition->to != NO_STATE;
        for (uint32_t j = 0; sound && j < transition->from_count; j++)
            sound = transition->from[j] != NO_STATE;
    }
    return sound;
}

typedef struct {
    bool active;  // in some run
    bool entered; // as a transition's target, and so down to an innermost state
} Reach;

static void enter(const Machine *machine, Reach *reach, uint32_t state)
{
    for (uint32_t up = state; up != NO_STATE; up = machine->states[up].parent)
        reach[up].active = true;
    for (uint32_t down = state; down != NO_STATE; down = machine->states[down].initial)
        reach[down] = (Reach){true, true};
}

static bool may_fire(const Machine *machine, const Reach *reach, const Transition *transition)
{
    for (uint32_t i = 0; i < transition->from_count; i++) {
        uint32_t from = transition->from[i];
        if (reach[from].active && !machine->states[from].final)
            return true;
    }
    return transition->from_count == 0;
}

static void explore(const Machine *machine, Reach *reach)
{
    enter(machine, reach, machine->initial);
    for (bool grew = true; grew;) {
        grew = false;
        for (uint32_t i = 0; i < machine->transition_count; i++) {
            const Transition *transition = &machine->transitions[i];
            if (!reach[transition->to].entered && may_fire(machine, reach, transition)) {
                enter(machine, reach, transition->to);
                grew = true;
            }
        }
    }
}

void slips_check_machine(Loader *loader, const Machine *machine, const JsonValue *const *states,
                         const JsonValue *transitions)
{
    if (!loader_warns(loader) || loader->stopped || !is_sound(machine))
        return;
    Reach *reach = SCRATCH_NEW(loader, Reach, machine->state_count);
    if (!reach)
        return;
    explore(machine, reach);
    for (uint32_t i = 0; i < machine->state_count; i++) {
        uint32_t parent = machine->states[i].parent;
        if (!reach[i].active && (parent == NO_STATE || reach[parent].active))
            loader_warn(loader, states[i], "nothing reaches the state '%s'", states[i]->key);
    }
    for (uint32_t i = 0; i < machine->transition_count; i++) {
        const Transition *transition = &machine->transitions[i];
        const State *from =
            transition->from_count == 1 ? &machine->states[*transition->from] : NULL;
        if (from && from->final) {
            loader_warn(loader, &transitions->items[i], "this is never taken, since '%s' is final",
                        from->name);
        }
    }
}
