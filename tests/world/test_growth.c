// When everybody searches among everybody, the work does not grow by the square.
#include "support/unit.h"

#include <stdio.h>

#include "scenario/scenario.h"
#include "world/world.h"

static bool count_question(void *data, const World *world)
{
    (void)world;
    ++*(uint64_t *)data;
    return true;
}

typedef struct {
    const char *action;           // that the red run in every tick, with ` for "
    const char *red_at, *blue_at; // there are as many of each
    bool lasting;                 // the run is longer as they are more
} Crowding;

// A step asks its supervisor after each so much work, whatever the work is.
static uint64_t work_of(Crowding shape, int count)
{
    char text[1024];
    snprintf(text, sizeof text,
             "{`map`: {`width`: 200, `height`: 200}, `types`: {`man`: {`body`: `fixed`,"
             " `blackboard`: {`Foe`: `agent`, `N`: `number`, `At`: `point`}},"
             " `red`: {`extends`: `man`, `team`: `red`, `tree`: %s}}, `agents`: ["
             " {`type`: `red`, `count`: %d, `at`: %s},"
             " {`name`: `hero`, `type`: `man`, `team`: `gold`, `at`: [0, 0]},"
             " {`type`: `man`, `team`: `blue`, `count`: %d, `at`: %s}], `timeline`: ["
             " {`tick`: 0, `command`: `set_cells`, `at`: [190, 0], `size`: [1, 200],"
             " `walkable`: false}]}",
             shape.action, count, shape.red_at, count, shape.blue_at);
    for (char *quote = text; (quote = strchr(quote, '`'));)
        *quote = '"';
    Error error;
    Scenario *scenario = scenario_load_text(text, strlen(text), NULL, NULL, &error);
    if (!scenario)
        fail_msg("%s", error.message);
    World *world = world_create(&scenario->model, 1, NULL, &error);
    uint64_t questions = 0;
    world_set_options(world, &(WorldOptions){.supervisor = {count_question, &questions}});
    for (int tick = 0; tick < (shape.lasting ? count / 2 : 3); tick++)
        assert_true(world_step(world, NULL, 0, &error));
    world_free(world);
    scenario_free(scenario);
    return questions;
}

#define DETECT(fields) "{`type`: `detect`, `key`: `Foe`" fields "}"
#define SIGNAL(fields) "{`type`: `signal`, `key`: `N`, `to`: `tick`" fields "}"
#define SET(key, to) "{`type`: `set`, `key`: `" key "`, `to`: `" to "`}"
#define AFTER_A_DRAW(action)                                                                       \
    "{`type`: `sequence`, `children`: [" SET("N", "floor(random(0, 99))") ", " action "]}"
#define MINGLED "`random`", "`random`"
#define APART "`random`", "[-9000, 0]"
#define HEAPED "[5, 5]", "[5, 5]"

TEST(four_times_the_agents_take_nowhere_near_sixteen_times_the_work)
{
    static const Crowding shapes[] = {
        {DETECT(""), MINGLED},
        {DETECT(""), HEAPED},
        {DETECT(", `team`: `blue`"), APART},
        {DETECT(", `team`: `blue`, `fov`: 90"), APART},
        {DETECT(", `team`: `gold`, `best`: 1"), MINGLED},
        {DETECT(", `dead`: true"), MINGLED},
        {DETECT(", `line_of_sight`: true, `where`: `candidate.position.x % 3 < 1`"), MINGLED},
        {DETECT(", `line_of_sight`: true, `team`: `blue`"), "`random`", "[195, 100]"},
        {SIGNAL(""), MINGLED},
        {SIGNAL(", `radius`: 100, `team`: `blue`"), MINGLED},
        {SIGNAL(", `radius`: 1"), HEAPED},
        {"{`type`: `affect`, `team`: `gold`, `add`: {`N`: 1}}", MINGLED},
        {SET("N", "count('red', distance(other) < 1000)"), MINGLED},
        {SET("N", "count('man', other.hp >= hp)"), MINGLED},
        {SET("At", "sum('red', other.position, other != self)"), MINGLED},
        {AFTER_A_DRAW(SET("Foe", "best('red', other.N)")), MINGLED},
        {AFTER_A_DRAW(SET("N", "sum('red', other.N) % 99")), MINGLED},
        {SET("Foe", "nearest('blue', 3)"), APART},
        {SET("Foe", "nearest('red', 3)"), HEAPED},
        {"{`type`: `succeed`, `decorators`: [{`type`: `claim`, `of`: `'door'`, `wait`: true}]}",
         HEAPED, true},
    };
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        uint64_t few = work_of(shapes[i], 250), many = work_of(shapes[i], 1000);
        if (many > 6 * few)
            fail_msg("%s: %lu, and then %lu", shapes[i].action, (unsigned long)few,
                     (unsigned long)many);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(four_times_the_agents_take_nowhere_near_sixteen_times_the_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
