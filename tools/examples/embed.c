// Embeds tickfray, and teaches it one action: a spell that drains hp for as long as it is held.
//
//     cc embed.c $(pkg-config --cflags --libs tickfray) -o embed && ./embed duel.db
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <tickfray.h>

static const char scenario[] =
    "{\"tick_rate\": 10, \"duration\": 2,"
    " \"types\": {\"troll\": {}, \"witch\": {\"tree\": {\"type\": \"sequence\", \"children\": ["
    "     {\"type\": \"drain\", \"target\": \"agent('troll')\", \"total\": 30},"
    "     {\"type\": \"idle\"}]}}},"
    " \"agents\": [{\"name\": \"witch\", \"type\": \"witch\", \"at\": [0, 0]},"
    "            {\"name\": \"troll\", \"type\": \"troll\", \"at\": [5, 0]}]}";

enum { TARGET, TOTAL, RATE, FIELD_COUNT };

static const FrayField drain_fields[] = {
    [TARGET] = {"target", FRAY_AGENT, NULL},
    [TOTAL] = {"total", FRAY_NUMBER, NULL},
    [RATE] = {"rate", FRAY_NUMBER, "20"}, // hp a second
};

// The state, how much has been drained so far, lives in the world and so forks with it.
static FrayStatus drain_step(FrayCall *call, void *state)
{
    double *drained = state;
    FrayValue target = fray_call_argument(call, TARGET);
    if (target.type == FRAY_UNSET)
        return FRAY_FAILURE;
    double amount = fray_call_argument(call, RATE).number / fray_call_tick_rate(call);
    fray_call_damage(call, target.agent, amount);
    *drained += amount;
    return *drained >= fray_call_argument(call, TOTAL).number ? FRAY_SUCCESS : FRAY_RUNNING;
}

static const FrayAction drain = {.name = "drain",
                                 .fields = drain_fields,
                                 .field_count = FIELD_COUNT,
                                 .state_size = sizeof(double),
                                 .start = drain_step,
                                 .tick = drain_step};

static void require(bool fine, const FrayError *error)
{
    if (!fine) {
        fprintf(stderr, "%s\n", error->message);
        exit(EXIT_FAILURE);
    }
}

static void report(const char *what, const FrayWorld *world)
{
    FrayValue hp = fray_agent_get(world, fray_agent_find(world, "troll"), "hp");
    printf("%s: the troll has %g hp at tick %" PRIu64 "\n", what, hp.number,
           fray_world_tick(world));
}

int main(int argc, char **argv)
{
    const char *recording = argc > 1 ? argv[1] : "duel.db";
    FrayError error;
    FrayHost *host = fray_host_create(0, &error);
    require(host && fray_host_add_action(host, &drain, &error), &error);
    FrayModel *model = fray_model_parse(scenario, NULL, host, &error);
    require(model, &error);
    FrayWorld *world = fray_world_create(model, fray_model_seed(model), recording, 0, &error);
    require(world, &error);

    for (int i = 0; i < 5; i++)
        require(fray_world_step(world, NULL, &error), &error);

    // What if the witch were struck down now?
    FrayWorld *fork = fray_world_fork(world, &error);
    const char *blow = "{\"command\": \"damage\", \"agent\": \"witch\", \"amount\": 100}";
    require(fork && fray_world_step(fork, blow, &error), &error);
    while (!fray_world_ended(fork))
        require(fray_world_step(fork, NULL, &error), &error);
    report("fork", fork);

    while (!fray_world_ended(world))
        require(fray_world_step(world, NULL, &error), &error);
    require(fray_world_finish(world, &error), &error);
    report("run", world);

    FrayWorld *replayed = fray_replay(recording, FRAY_LAST_TICK, host, 0, &error);
    require(replayed, &error);
    report("replay", replayed);

    fray_world_free(replayed);
    fray_world_free(fork);
    fray_world_free(world);
    fray_model_free(model);
    fray_host_free(host);
    return EXIT_SUCCESS;
}
