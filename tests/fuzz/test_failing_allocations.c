// Each job is done again and again, with its first allocation failing, then its second, and so on.
// It must end in an error of memory, or else with the result that it has when nothing fails, and
// must free all that it took. The linker sends our allocations here; see tools/make/fuzz.mk.
#include <cJSON.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "fuzz/fuzz.h"
#include "maps/map.h"
#include "scenario/commands.h"
#include "support/unit.h"
#include "tickfray.h"

// Allocations are numbered from 1, and those from `first` to `last` fail.
static struct {
    atomic_long made, unfreed, first, last;
} plan; // NOLINT(cppcoreguidelines-avoid-non-const-global-variables): malloc takes no context

static bool may_allocate(void)
{
    long number = ++plan.made;
    return number < plan.first || number > plan.last;
}

static void *counted(void *block)
{
    plan.unfreed += block != NULL;
    return block;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
#define WRAP(Result, name, ...)                                                                    \
    Result __real_##name(__VA_ARGS__);                                                             \
    Result __wrap_##name(__VA_ARGS__);                                                             \
    __attribute__((used)) Result __wrap_##name(__VA_ARGS__)

WRAP(void *, malloc, size_t size)
{
    return may_allocate() ? counted(__real_malloc(size)) : NULL;
}

WRAP(void *, aligned_alloc, size_t alignment, size_t size)
{
    return may_allocate() ? counted(__real_aligned_alloc(alignment, size)) : NULL;
}

WRAP(void *, calloc, size_t count, size_t size)
{
    return may_allocate() ? counted(__real_calloc(count, size)) : NULL;
}

WRAP(void *, realloc, void *old, size_t size)
{
    void *block = may_allocate() ? __real_realloc(old, size) : NULL;
    return old ? block : counted(block);
}

WRAP(char *, strdup, const char *text)
{
    return may_allocate() ? counted(__real_strdup(text)) : NULL;
}

WRAP(void, free, void *block)
{
    plan.unfreed -= block != NULL;
    __real_free(block);
}

// An arena seldom needs a new block, but with other input it could at any of its callers.
WRAP(void *, arena_take, Arena *arena, size_t count, size_t size)
{
    return may_allocate() ? __real_arena_take(arena, count, size) : NULL;
}

WRAP(void *, arena_copy, Arena *arena, const void *items, size_t count, size_t size)
{
    return may_allocate() ? __real_arena_copy(arena, items, count, size) : NULL;
}

WRAP(char *, arena_text, Arena *arena, const char *text, size_t length)
{
    return may_allocate() ? __real_arena_text(arena, text, length) : NULL;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

// `*digest` stands for all that it gave.
typedef bool Job(const void *data, uint64_t *digest, Error *error);

// Returns how many allocations it made.
static long attempt(Job *job, const void *data, long first, long last, uint64_t *digest)
{
    Error error = {0};
    uint64_t got = 0;
    plan.made = plan.unfreed = 0;
    plan.first = first;
    plan.last = last;
    bool done = job(data, &got, &error);
    plan.last = 0;
    if (!done && (error.kind != ERROR_MEMORY || last == 0))
        fail_msg("with allocation %ld failing, the error was: %s", first, error.message);
    if (done && last > 0 && got != *digest)
        fail_msg("with allocation %ld failing, there was no error but another result", first);
    if (plan.unfreed != 0)
        fail_msg("with allocation %ld failing, %ld were not freed", first, (long)plan.unfreed);
    if (last == 0)
        *digest = got;
    return plan.made;
}

static void fail_each_allocation(Job *job, const void *data)
{
    uint64_t digest;
    long count = attempt(job, data, 0, 0, &digest);
    assert_true(count > 10);
    for (long number = 1; number <= count; number++) {
        attempt(job, data, number, number, &digest);
        if (number % 4 == 0) // and sometimes all those after it too
            attempt(job, data, number, LONG_MAX, &digest);
    }
}

static void digest_text(uint64_t *digest, const char *text)
{
    *digest = hash_bytes(text, strlen(text), *digest);
}

static const char orders[] =
    "[{\"command\": \"spawn\", \"name\": \"extra\", \"type\": \"guard\", \"count\": 20, "
    "  \"at\": \"random\"},"
    " {\"command\": \"set\", \"agent\": \"guard_1\", \"key\": \"Word\", \"value\": \"new words\"},"
    " {\"command\": \"add_stage\", \"at\": [-2, -2], \"rows\": [\"...\", \"#..\", \"...\"]},"
    " {\"command\": \"act\", \"agent\": \"hero\", \"action\": {\"type\": \"move_to\", "
    "  \"to\": \"tower\"}}]";

enum { ORDERS_TICK = 8, FORK_TICK = 12, LAST_TICK = 24 };

// The world is run with nothing failing, to show that the model is whole.
static bool load_yard(const void *data, uint64_t *digest, Error *error)
{
    (void)data;
    Diagnostics found = {0};
    const ParamOverride reach = {"reach", "7"};
    const LoadOptions options = {&reach, 1, .diagnostics = &found};
    Scenario *scenario = scenario_load(FIXTURE_SCENARIO, &options, error);
    *digest = found.warnings;
    diagnostics_free(&found);
    if (!scenario)
        return false;
    long made = plan.made;
    plan.last = 0;
    World *world = world_create(&scenario->model, 1, NULL, error);
    while (world_tick(world) < LAST_TICK)
        assert_true(world_step(world, NULL, 0, error));
    *digest ^= world_hash(world);
    digest_text(digest, scenario->resolved);
    digest_text(digest, scenario->environment->declared);
    digest_text(digest, scenario->environment->layout);
    world_free(world);
    scenario_free(scenario);
    plan.made = made;
    return true;
}

TEST(loading_fails_cleanly)
{
    fail_each_allocation(load_yard, NULL);
}

static bool check_faulty_text(const void *text, uint64_t *digest, Error *error)
{
    Diagnostics found = {0};
    assert_null(scenario_load_text(text, strlen(text), "faulty",
                                   &(LoadOptions){.diagnostics = &found}, error));
    for (uint32_t i = 0; i < found.list.count; i++)
        digest_text(digest, found.list.items[i].message);
    diagnostics_free(&found);
    return error->kind == ERROR_INPUT;
}

TEST(reporting_errors_fails_cleanly)
{
    fail_each_allocation(
        check_faulty_text,
        "{\"tick_rate\": -1, \"durration\": 1, \"include\": [], \"types\": {\"a\": "
        "{\"tree\": {\"type\": \"check\", \"if\": \"hpp > 1\"}}}, \"agents\": "
        "[{\"type\": \"b\"}, {\"type\": \"a\", \"at\": \"nowhere\"}]}");
}

static bool read_map(const char *path, uint64_t *digest, Error *error)
{
    Arena arena = {0};
    Map map;
    const FileReader reader = fuzz_reader(&(FuzzInput){"", 0});
    bool fine = map_load(path, NULL, &reader, &arena, &map, error);
    if (fine) {
        *digest = hash_bytes(map.cells.kinds, (size_t)map.cells.width * (size_t)map.cells.height,
                             *digest + map.object_count);
        digest_text(digest, map.walls ? map.walls : "");
        *digest += map.warning_count;
    }
    arena_free(&arena);
    return fine;
}

static bool read_maps(const void *data, uint64_t *digest, Error *error)
{
    (void)data;
    static const char *const files[] = {"field.tmx", "field.ldtk", "field.tscn",
                                        "field.png", "field.csv",  "cave.txt"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (!read_map(files[i], digest, error))
            return false;
    }
    return true;
}

TEST(reading_a_map_fails_cleanly)
{
    fail_each_allocation(read_maps, NULL);
}

static bool step_to(World *world, Tick tick, uint64_t *digest, Error *error)
{
    while (world_tick(world) < tick) {
        if (!world_step(world, NULL, 0, error))
            return false;
        *digest = *digest * 31 + world_hash(world) + world_journal(world)->records.count;
    }
    return true;
}

static bool step_with_orders(const Scenario *scenario, World *world, Error *error)
{
    CommandList list;
    uint32_t refused;
    if (!commands_read_text(scenario, orders, &(CommandOptions){.world = world}, &list, error))
        return false;
    bool fine = world_check_commands(world, list.commands, list.count, &refused, error) &&
                world_step(world, list.commands, list.count, error);
    command_store_release(list.store);
    return fine;
}

static bool run_yard(const void *data, uint64_t *digest, Error *error)
{
    const Scenario *scenario = data;
    const WorldOptions options = {.diagnostics = true, .watched = "guard_1"};
    World *world = world_create(&scenario->model, 1, &options, error);
    bool fine = world && step_to(world, ORDERS_TICK, digest, error) &&
                step_with_orders(scenario, world, error) &&
                step_to(world, FORK_TICK, digest, error);
    World *fork = fine ? world_fork(world, error) : NULL;
    world_free(world);
    fine = fork && step_to(fork, LAST_TICK, digest, error);
    world_free(fork);
    return fine;
}

TEST(creating_stepping_and_forking_fail_cleanly)
{
    Error error;
    Scenario *scenario = scenario_load(FIXTURE_SCENARIO, NULL, &error);
    assert_non_null(scenario);
    fail_each_allocation(run_yard, scenario);
    scenario_free(scenario);
}

static FrayStatus strike(FrayCall *call, void *state)
{
    (void)state;
    fray_call_damage(call, fray_call_agent(call), fray_call_argument(call, 0).number);
    return FRAY_SUCCESS;
}

static FrayValue luck(const FrayCall *call)
{
    return (FrayValue){FRAY_NUMBER, .number = (double)fray_call_tick(call)};
}

static FrayHost *make_host(FrayError *error)
{
    const FrayField force = {"force", FRAY_NUMBER, "1"};
    FrayHost *host = fray_host_create(8, error);
    if (host &&
        fray_host_add_action(host, &(FrayAction){"strike", &force, 1, .start = strike}, error) &&
        fray_host_add_function(host, &(FrayFunction){"luck", NULL, 0, FRAY_NUMBER, luck}, error))
        return host;
    fray_host_free(host);
    return NULL;
}

static bool step_and_read(FrayWorld *world, const char *commands, uint64_t *digest,
                          FrayError *error)
{
    if (!fray_world_step(world, commands, error))
        return false;
    for (size_t i = 0; i < fray_journal_count(world); i++) {
        const char *json = fray_journal_json(world, i, error);
        if (!json)
            return false;
        digest_text(digest, json);
    }
    *digest ^= fray_world_hash(world);
    return true;
}

// With a path, the run is recorded there and replayed.
static bool use_api(const void *path, uint64_t *digest, Error *error)
{
    static const char text[] =
        "{\"params\": {\"n\": 1}, \"types\": {\"a\": {\"tree\": {\"type\": "
        "\"strike\", \"force\": \"luck()\"}}}, \"agents\": [{\"type\": \"a\", \"count\": \"n\"}]}";
    static const char order[] = "{\"command\": \"damage\", \"agent\": \"a_2\", \"amount\": 3}";
    FrayError fault = {0};
    FrayHost *host = make_host(&fault);
    FrayModel *model = host ? fray_model_parse(text, "{\"n\": 2}", host, &fault) : NULL;
    FrayWorld *world = model ? fray_world_create(model, 1, path, FRAY_OVERWRITE, &fault) : NULL;
    FrayWorld *copy = NULL;
    if (world && step_and_read(world, order, digest, &fault) && fray_world_finish(world, &fault))
        copy = path ? fray_replay(path, FRAY_LAST_TICK, host, 0, &fault)
                    : fray_world_fork(world, &fault);
    bool fine = copy && step_and_read(copy, NULL, digest, &fault);
    fray_host_free(host);
    fray_model_free(model);
    fray_world_free(world);
    fray_world_free(copy);
    return fine || error_set(error, fault.kind == FRAY_ERROR_MEMORY ? ERROR_MEMORY : ERROR_INPUT,
                             "%s", fault.message);
}

TEST(the_public_api_fails_cleanly)
{
    fail_each_allocation(use_api, NULL);
}

TEST(recording_and_replaying_fail_cleanly)
{
    char path[PATH_MAX];
    Scratch scratch = scratch_make();
    fail_each_allocation(use_api, scratch_path(&scratch, "run.db", path));
    scratch_remove(&scratch);
}

int main(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){__wrap_malloc, __wrap_free});
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loading_fails_cleanly),
        cmocka_unit_test(reporting_errors_fails_cleanly),
        cmocka_unit_test(reading_a_map_fails_cleanly),
        cmocka_unit_test(creating_stepping_and_forking_fail_cleanly),
        cmocka_unit_test(the_public_api_fails_cleanly),
        cmocka_unit_test(recording_and_replaying_fail_cleanly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
