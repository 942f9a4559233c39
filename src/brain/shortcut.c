// Most ticks of a tree change nothing in it: some services run, some conditions are as they were,
// and the same leaf goes on. So for each leaf, all that lies on the way down to it is listed
// beforehand, with its place in memory worked out, and the header remembers which leaf is running.
//
// A check on that way reads only the agent's variables, or a distance, and changes nothing. At the
// first that is not quiet, or that cannot be made so simply, task.c takes over from that node. It
// alone ever changes the tree, and it does the whole tick where there is no shortcut. The tests
// hold the two ways against each other.
#include "brain/shortcut.h"

#include <stdlib.h>

#include "brain/run.h"

// Each leaf has its own copy of the lists, so a long one is not worth it.
enum { MOST_TIMERS = 8, MOST_CHECKS = 24 };

typedef struct {
    Timer timers[MOST_TIMERS];
    Check checks[MOST_CHECKS];
    ARRAY(Shortcut) shortcuts;
    const Brain *brain;
    Arena *arena;
} Survey;

// How much of the survey's lists is on the way to one node.
typedef struct {
    uint32_t timers, checks;
} Way;

// The last of the room is kept for handing over.
static void add_check(Survey *survey, Way *way, Check check)
{
    if (way->checks > 0 && survey->checks[way->checks - 1].kind == CHECK_BY_RUNNER)
        return;
    if (way->checks == MOST_CHECKS - 1 || (check.expr && check.expr->flags & EXPR_VOLATILE))
        check.kind = CHECK_BY_RUNNER;
    survey->checks[way->checks++] = check;
}

static void add_guards(Survey *survey, Way *way, const Task *task)
{
    for (uint32_t i = 0; i < task->condition_count; i++) {
        const Condition *guard = &task->conditions[i];
        if (!guard->aborts_self)
            continue;
        add_check(survey, way, (Check){CHECK_GUARD, .expr = guard->expr, .task = task});
        for (uint32_t j = 0; j < guard->cell_count; j++) {
            uint32_t value = survey->brain->lasting + guard->values + j * (uint32_t)sizeof(double);
            add_check(survey, way,
                      (Check){CHECK_KEY, value, .cell = guard->cells[j], .task = task});
        }
    }
    if (task->flags & TASK_LIMITED)
        add_check(survey, way, (Check){CHECK_BY_RUNNER, .task = task});
}

static void add_observers(Survey *survey, Way *way, const Task *task, const Task *running)
{
    const Condition *observer = task->observers;
    for (uint32_t i = 0; i < running->observers_before && i < MOST_CHECKS; i++) {
        add_check(survey, way,
                  (Check){task->kind == TASK_RANKED ? CHECK_BY_RUNNER : CHECK_OBSERVER,
                          (uint32_t)sizeof(BrainHeader) + observer->memo,
                          expr_premise(observer->expr), .expr = observer->expr, .task = task});
        observer = observer->next_observer;
    }
}

static bool add_shortcut(Survey *survey, Way way, Task *task)
{
    if (task->kind == TASK_INSTANT || task->flags & TASK_SHELTERS ||
        survey->shortcuts.count == UINT16_MAX)
        return true;
    if (task->kind == TASK_ACTION)
        add_guards(survey, &way, task);
    else
        add_check(survey, &way, (Check){CHECK_BY_RUNNER, .task = task});
    const Timer *timers = arena_copy(survey->arena, survey->timers, way.timers, sizeof *timers);
    const Check *checks = arena_copy(survey->arena, survey->checks, way.checks, sizeof *checks);
    if (!timers || !checks)
        return false;
    const Action *action = &task->node->action;
    task->shortcut = (uint16_t)(survey->shortcuts.count + 1);
    return ARRAY_PUSH(&survey->shortcuts,
                      (Shortcut){timers, timers + way.timers, checks, checks + way.checks, task,
                                 task->kind == TASK_ACTION ? action->type->tick : NULL, action,
                                 survey->brain->frames + task->body});
}

static bool survey_task(Survey *survey, Way way, Task *task)
{
    for (const Timer *timer = task->timers; timer < task->timers_end; timer++) {
        if (way.timers == MOST_TIMERS)
            return true;
        Timer *copy = &survey->timers[way.timers++];
        *copy = *timer;
        copy->due += survey->brain->lasting;
        copy->instant.state += survey->brain->lasting;
    }
    if (!is_serial(task))
        return add_shortcut(survey, way, task);
    add_guards(survey, &way, task);
    for (uint32_t i = 0; i < task->child_count; i++) {
        Way onward = way;
        add_observers(survey, &onward, task, &task->children[i]);
        if (!survey_task(survey, onward, (Task *)&task->children[i]))
            return false;
    }
    return true;
}

bool shortcuts_build(Brain *brain, Task *root, Arena *arena)
{
    Survey survey = {.brain = brain, .arena = arena};
    if (survey_task(&survey, (Way){0}, root))
        brain->shortcuts =
            arena_copy(arena, survey.shortcuts.items, survey.shortcuts.count, sizeof(Shortcut));
    free(survey.shortcuts.items);
    return brain->shortcuts != NULL;
}

uint16_t shortcut_find(const Brain *brain, const void *memory)
{
    const char *frames = (const char *)memory + brain->frames;
    for (const Task *task = brain->root;;) {
        uint32_t child = ((const Frame *)(const void *)(frames + task->frame))->child;
        if (child == BETWEEN_ROUNDS)
            return 0;
        if (!is_serial(task))
            return task->shortcut;
        task = &task->children[child];
    }
}
