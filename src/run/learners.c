// After each tick only the conditions that end a learner's episode are evaluated. The rest is
// evaluated as a step ends, or for one learner in the tick in which it is done.
#include "run/learners.h"

#include <assert.h>
#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "json/write.h"

typedef struct {
    Slot slot; // NO_SLOT until it spawns
    double handle;
} Seat;

typedef struct {
    Learners shown; // first, so that it leads here
    Seat *seats;
    Value *outputs; // scratch
    uint32_t done;  // how many are
    Buffer json;    // scratch
    size_t bytes;   // of the arrays, which follow it
} Progress;

static double or_zero(double number)
{
    return isnan(number) || number == 0 ? 0 : number; // and never -0
}

static double clip(double number, const Dimension *bounds)
{
    return number < bounds->low ? bounds->low : number > bounds->high ? bounds->high : number;
}

static float observed(double number, const Dimension *bounds)
{
    double clipped = clip(or_zero(number), bounds);
    return (float)(fabs(clipped) <= FLT_MAX ? clipped : clipped * INFINITY);
}

static void fill_rows(Progress *progress, const Run *run, size_t index)
{
    const Environment *environment = run->scenario->environment;
    const Expr *const *expr = environment->learners[index].role->outputs;
    const Value *value = progress->outputs;
    Learners *shown = &progress->shown;
    world_evaluate_together(run->world, expr, environment->output_count,
                            progress->seats[index].slot, progress->outputs);

    float *row = shown->observations + index * environment->observation_count;
    for (uint32_t i = 0; i < environment->observation_count; expr++, value++) {
        const Dimension *bounds = &environment->observations[i];
        row[i++] = observed(value->scalar, bounds);
        if ((*expr)->type == TYPE_POINT) {
            row[i++] = observed(value_is_set(*value) ? value->point.y : 0, bounds);
            row[i++] = observed(value_is_set(*value) ? value->point.z : 0, bounds);
        }
    }
    for (uint32_t i = 0; i < environment->info_count; i++, expr++, value++)
        shown->infos[index * environment->info_count + i] = or_zero(value->scalar);
    shown->rewards[index] = world_tick(run->world) > 0 ? or_zero(value->scalar) : 0;
    for (uint32_t i = 0; i < environment->action_count; i++)
        shown->masks[index * environment->action_count + i] =
            !expr[1 + i] || value[1 + i].scalar > 0;
}

void learners_look(Run *run)
{
    for (uint32_t i = 0; i < run->scenario->environment->learner_count; i++) {
        if (run->learners->active[i])
            fill_rows((Progress *)run->learners, run, i);
    }
}

typedef enum { SEAT_AWAITED, SEAT_TAKEN, SEAT_LEFT } SeatState;

static SeatState find_seat(Seat *seat, const World *world, const Learner *learner)
{
    if (seat->slot != NO_SLOT)
        return world_holds(world, seat->handle) ? SEAT_TAKEN : SEAT_LEFT;
    Slot slot = world_find_agent(world, learner->name);
    if (slot == NO_SLOT)
        return world_has_had_agent(world, learner->name) ? SEAT_LEFT : SEAT_AWAITED;
    AgentView agent = world_agent(world, slot);
    if (agent.type != learner->role->type) // a client has spawned another under its name
        return SEAT_LEFT;
    *seat = (Seat){slot, agent.handle};
    return SEAT_TAKEN;
}

// Nobody is done at tick 0, so that every episode has a step.
static void judge(Progress *progress, Run *run, uint32_t index)
{
    const Learner *learner = &run->scenario->environment->learners[index];
    Learners *shown = &progress->shown;
    Seat *seat = &progress->seats[index];
    SeatState state = find_seat(seat, run->world, learner);
    Tick now = world_tick(run->world);
    const Expr *condition = learner->role->terminated;
    bool terminated = state == SEAT_LEFT || run_is_stopped(run) ||
                      (state == SEAT_TAKEN && condition &&
                       world_evaluate(run->world, condition, seat->slot, NULL).scalar > 0);
    bool done = now > 0 && (terminated || now >= run->scenario->duration);
    shown->active[index] = state == SEAT_TAKEN && !done;
    if (!done)
        return;
    shown->terminated[index] = terminated;
    shown->truncated[index] = !terminated;
    progress->done++;
    if (state == SEAT_TAKEN)
        fill_rows(progress, run, index);
}

static bool observe(void *data, Run *run, Error *error)
{
    (void)error;
    Progress *progress = data;
    Learners *shown = &progress->shown;
    uint32_t count = run->scenario->environment->learner_count;
    for (uint32_t i = 0; i < count; i++) {
        if (!shown->terminated[i] && !shown->truncated[i])
            judge(progress, run, i);
    }
    shown->ended = progress->done == count;
    if (world_tick(run->world) == shown->step_ends)
        learners_look(run);
    return true;
}

static void release(void *data)
{
    Progress *progress = data;
    buffer_free(&progress->json);
    free(progress);
}

static void *carve(char **memory, size_t bytes)
{
    *memory += bytes;
    return *memory - bytes;
}

// One allocation, with the widest items first.
static Progress *progress_new(const Environment *environment)
{
    size_t count = environment->learner_count;
    size_t infos = environment->info_count * sizeof(double);
    size_t observations = environment->observation_count * sizeof(float);
    size_t each = sizeof(Seat) + sizeof(double) + infos + observations + environment->action_count;
    size_t outputs = environment->output_count * sizeof(Value);
    size_t bytes = outputs + count * (each + 3);
    Progress *progress = calloc(1, sizeof *progress + bytes);
    if (!progress)
        return NULL;
    progress->bytes = bytes;
    char *memory = (char *)(progress + 1);
    progress->outputs = carve(&memory, outputs);
    progress->seats = carve(&memory, count * sizeof(Seat));
    progress->shown.rewards = carve(&memory, count * sizeof(double));
    progress->shown.infos = carve(&memory, count * infos);
    progress->shown.observations = carve(&memory, count * observations);
    progress->shown.masks = carve(&memory, count * environment->action_count);
    progress->shown.terminated = carve(&memory, count);
    progress->shown.truncated = carve(&memory, count);
    progress->shown.active = carve(&memory, count);
    for (size_t i = 0; i < count; i++)
        progress->seats[i].slot = NO_SLOT;
    return progress;
}

static bool attach(Run *run, Progress *progress, Error *error)
{
    run->learners = &progress->shown;
    return run_attach(run, (Observer){observe, progress, release}, error);
}

bool learners_attach(Run *run, Error *error)
{
    if (run->learners)
        return true;
    if (!run->scenario->environment)
        return error_set(error, ERROR_INPUT, "the scenario '%s' has no `environment`",
                         run->scenario->name);
    Progress *progress = progress_new(run->scenario->environment);
    if (!progress)
        return error_memory(error);
    progress->shown.step_ends = world_tick(run->world);
    return attach(run, progress, error);
}

bool learners_fork(Run *copy, const Run *run, Error *error)
{
    const Progress *original = (const Progress *)run->learners;
    Progress *progress = progress_new(run->scenario->environment);
    if (!progress)
        return error_memory(error);
    memcpy(progress + 1, original + 1, original->bytes);
    progress->done = original->done;
    progress->shown.step_ends = original->shown.step_ends;
    return attach(copy, progress, error);
}

bool learners_match(const Environment *first, const Environment *second, Error *error)
{
    const struct {
        const char *things;
        uint32_t first, second;
    } counts[] = {
        {"learners", first->learner_count, second->learner_count},
        {"observations", first->observation_count, second->observation_count},
        {"actions", first->action_count, second->action_count},
        {"controls", first->control_count, second->control_count},
        {"infos", first->info_count, second->info_count},
    };
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        if (counts[i].first != counts[i].second)
            return error_set(error, ERROR_INPUT, "its environment has %u %s, where %u are needed",
                             counts[i].second, counts[i].things, counts[i].first);
    }
    return true;
}

bool learners_check(const Environment *environment, const int32_t *actions, const double *controls,
                    Error *error)
{
    uint32_t action_count = environment->action_count, control_count = environment->control_count;
    if ((action_count > 0 && !actions) || (control_count > 0 && !controls))
        return error_set(error, ERROR_INPUT, "a step needs %s",
                         action_count > 0 && !actions ? "actions" : "controls");
    for (size_t i = 0; i < environment->learner_count; i++) {
        const char *name = environment->learners[i].name;
        if (action_count > 0 && (actions[i] < 0 || (uint32_t)actions[i] >= action_count))
            return error_set(error, ERROR_INPUT, "action %d of '%s' is not one of 0 to %u",
                             actions[i], name, action_count - 1);
        for (uint32_t j = 0; j < control_count; j++) {
            if (!isfinite(controls[i * control_count + j]))
                return error_set(error, ERROR_INPUT, "control '%s' of '%s' is not finite",
                                 environment->controls[j].name, name);
        }
    }
    return true;
}

// A copy of `plain` in the store, that also sets the controls. NULL when memory runs out.
static const Command *with_controls(const Run *run, const Learner *learner, const Command *plain,
                                    const double *values, CommandStore *store)
{
    const Environment *environment = run->scenario->environment;
    Command *command = arena_take(&store->arena, 1, sizeof *command);
    Assignment *settings = arena_take(&store->arena, environment->control_count, sizeof *settings);
    if (!command || !settings)
        return NULL;
    Buffer *json = &((Progress *)run->learners)->json;
    buffer_clear(json);
    buffer_add(json, plain->json, strlen(plain->json) - 1); // left open
    json_open_field(json, "controls", '{');
    for (uint32_t i = 0; i < environment->control_count; i++) {
        double value = or_zero(clip(values[i], &environment->controls[i]));
        settings[i] = (Assignment){learner->role->controls[i], {value}};
        json_number_field(json, environment->controls[i].name, value);
    }
    buffer_text(json, "}}");
    *command = *plain;
    command->store = store;
    command->json = json->failed ? NULL : arena_text(&store->arena, json->bytes, json->length);
    command->choose.controls = settings;
    command->choose.control_count = environment->control_count;
    return command->json ? command : NULL;
}

bool learners_choose(Run *run, const int32_t *actions, const double *controls, Error *error)
{
    const Environment *environment = run->scenario->environment;
    Learners *shown = run->learners;
    assert(!shown->ended);
    CommandStore *store = environment->control_count > 0 ? command_store_new() : NULL;
    bool fine = store || environment->control_count == 0;
    uint32_t queued = run->queued.count;
    for (size_t i = 0; fine && i < environment->learner_count; i++) {
        shown->rewards[i] = 0;
        if (!shown->active[i])
            continue;
        const Learner *learner = &environment->learners[i];
        const Command *command = &learner->chooses[environment->action_count > 0 ? actions[i] : 0];
        if (store)
            command = with_controls(run, learner, command,
                                    controls + i * environment->control_count, store);
        fine = command && run_queue(run, &command, 1, error);
    }
    command_store_release(store);
    if (!fine)
        run_unqueue(run, queued);
    shown->step_ends = world_tick(run->world) + environment->ticks_per_step;
    return fine || error_memory(error);
}

bool learners_choose_one(Run *run, uint32_t learner, uint32_t action, const double *controls,
                         Error *error)
{
    const Environment *environment = run->scenario->environment;
    const Learner *chooser = &environment->learners[learner];
    const Command *command = &chooser->chooses[action];
    if (environment->control_count == 0)
        return run_queue(run, &command, 1, error);
    CommandStore *store = command_store_new();
    command = store ? with_controls(run, chooser, command, controls, store) : NULL;
    bool queued = command ? run_queue(run, &command, 1, error) : error_memory(error);
    command_store_release(store);
    return queued;
}

bool learners_step_is_over(const Run *run)
{
    return run->learners->ended || world_tick(run->world) >= run->learners->step_ends;
}

bool learners_step(Run *run, const int32_t *actions, const double *controls, Error *error)
{
    bool fine = learners_choose(run, actions, controls, error);
    while (fine && !learners_step_is_over(run))
        fine = run_step(run, error);
    return fine;
}
