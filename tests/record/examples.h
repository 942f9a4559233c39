// Runs a check on every example scenario.
#pragma once

#include <glob.h>

#include "scenario/scenario.h"
#include "support/unit.h"

#define assert_done(call, error)                                                                   \
    do {                                                                                           \
        if (!(call))                                                                               \
            fail_msg("%s: %s", #call, (error).message);                                            \
    } while (0)

// Files that only hold parts for others to include have no agents, and are passed over.
static inline void for_each_example(void (*check)(const Scenario *scenario))
{
    glob_t found;
    assert_int_equal(glob("scenarios/*.json", 0, NULL, &found), 0);
    glob("scenarios/*/*.json", GLOB_APPEND, NULL, &found);
    int checked = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        Error error;
        Scenario *scenario = scenario_load(found.gl_pathv[i], NULL, &error);
        assert_done(scenario, error);
        if (scenario->model.agent_count > 0) {
            check(scenario);
            checked++;
        }
        scenario_free(scenario);
    }
    globfree(&found);
    assert_true(checked > 0);
}
