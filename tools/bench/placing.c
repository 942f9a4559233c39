// usage: placing place|watch SCENARIO [RECORDING]
// A host that places all the scenario's agents where they wish to be, or only watches. Prints the
// CPU seconds, for one tick, of the call that places them, of the step, and of reading their
// wishes.
#include <string.h>

#include "stopwatch.h"
#include "tickfray.h"

enum { MOST_AGENTS = 10000, TICKS = 1200 };

int main(int count, char **words)
{
    static FrayAgent agents[MOST_AGENTS];
    static FrayVector at[MOST_AGENTS], velocities[MOST_AGENTS];
    static double headings[MOST_AGENTS];
    require(count >= 3, "usage: placing place|watch SCENARIO [RECORDING]");
    FrayError error;
    FrayModel *model = fray_model_load(words[2], NULL, NULL, &error);
    FrayWorld *world = model ? fray_world_create(model, 1, words[3], 0, &error) : NULL;
    require(world, error.message);
    size_t crowd = fray_agents_list(world, NULL, agents, MOST_AGENTS);
    require(crowd <= MOST_AGENTS, "too many agents");
    fray_agents_read(world, crowd, agents, at, headings, NULL, NULL);
    bool places = strcmp(words[1], "place") == 0;
    double placing = 0, stepping = 0, reading = 0, seconds = 1 / fray_model_tick_rate(model);
    for (int tick = 0; tick < TICKS; tick++) {
        double began = cpu_seconds();
        require(!places || fray_world_place(world, crowd, agents, at, headings, velocities, &error),
                error.message);
        double placed = cpu_seconds();
        require(fray_world_step(world, NULL, &error), error.message);
        double stepped = cpu_seconds();
        fray_agents_read(world, crowd, agents, NULL, NULL, velocities, headings);
        reading += cpu_seconds() - stepped;
        stepping += stepped - placed;
        placing += placed - began;
        for (size_t i = 0; i < crowd; i++) {
            at[i].x += velocities[i].x * seconds;
            at[i].y += velocities[i].y * seconds;
        }
    }
    require(fray_world_finish(world, &error), error.message);
    printf("{\"place\": %g, \"step\": %g, \"read\": %g, \"placements\": %zu}\n", placing / TICKS,
           stepping / TICKS, reading / TICKS, crowd * TICKS);
    fray_world_free(world);
    fray_model_free(model);
    return 0;
}
