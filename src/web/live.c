#include "web/live.h"

#include <stdlib.h>
#include <string.h>
#include <uv.h>

#include "export/page.h"
#include "web/answers.h"
#include "web/mirror.h"
#include "web/site.h"
#include "json/write.h"

struct Live {
    Remote remote;
    Site *site;
    uv_mutex_t lock; // guards the rest
    Mirror mirrors[LIVE_MAX_MIRRORS];
    uint64_t used[LIVE_MAX_MIRRORS]; // when each last was
};

// A page steers worlds, but makes and closes none.
static const char *const page_methods[] = {
    "world.list", "world.describe", "world.pause",           "world.step",
    "world.play", "world.command",  "world.set_breakpoints",
};

static bool pass_call_on(void *data, const JsonValue *call, Buffer *out, Error *error)
{
    const Live *live = data;
    const char *method = json_get_text(call, "method");
    bool allowed = false;
    for (size_t i = 0; method && i < COUNT_OF(page_methods); i++)
        allowed |= strcmp(method, page_methods[i]) == 0;
    if (!allowed || !json_is(json_get(call, "params"), JSON_OBJECT))
        return error_set(error, ERROR_INPUT, "a page may not make that call");
    Arena arena = {0};
    Buffer params = {0};
    json_tree(&params, json_get(call, "params"));
    const JsonValue *result = remote_call(&live->remote, method, &params, &arena, error);
    if (result)
        json_tree(out, result);
    buffer_free(&params);
    arena_free(&arena);
    return result != NULL;
}

// That of the `world` in `params`, which takes the place of the one that has been idle longest.
static Mirror *find_mirror(Live *live, const JsonValue *params, Error *error)
{
    uint64_t world;
    if (!param_whole(params, "world", UINT64_MAX, &world, error))
        return NULL;
    size_t chosen = 0;
    for (size_t i = 0; i < LIVE_MAX_MIRRORS && live->mirrors[chosen].world != world; i++) {
        if (live->mirrors[i].world == world || live->used[i] < live->used[chosen])
            chosen = i;
    }
    Mirror *mirror = &live->mirrors[chosen];
    if (mirror->world != world)
        mirror_clear(mirror);
    mirror->world = world;
    live->used[chosen] = uv_hrtime();
    return mirror;
}

// A page that has this run up to a recent tick gets the rest. Any other starts afresh.
static bool write_ticks(Mirror *mirror, const JsonValue *had, Buffer *out, Error *error)
{
    uint64_t resets = 0;
    uint64_t last = 0;
    if (had && (!param_whole(had, "resets", UINT64_MAX, &resets, error) ||
                !param_whole(had, "last", MAX_TICKS, &last, error)))
        return false;
    Tick tick = world_tick(mirror->run.world);
    Tick span = LIVE_MAX_AGENT_TICKS / (world_slot_count(mirror->run.world) + 1);
    span = span < LIVE_MAX_TICKS ? span : LIVE_MAX_TICKS;
    bool sequel = had && resets == mirror->resets && last + span >= tick;
    bool fine = true;
    json_open(out, '{');
    json_number_field(out, "resets", (double)mirror->resets);
    json_number_field(out, "behind", mirror->goal - tick);
    if (!sequel) {
        json_key(out, "data");
        fine = answer_recent_data(mirror->recorder, &mirror->run, span, PAGE_MAX_DATA, out, error);
    } else if (last < tick) {
        json_key(out, "rows");
        fine = answer_data(mirror->recorder, &mirror->scenario->model, (Tick)last, true,
                           PAGE_MAX_DATA, out, error);
    }
    json_close(out, '}');
    return fine;
}

static bool tell_ticks(void *data, const JsonValue *params, Buffer *out, Error *error)
{
    Live *live = data;
    uv_mutex_lock(&live->lock);
    Mirror *mirror = find_mirror(live, params, error);
    bool stay = cJSON_IsTrue(json_get(params, "stay"));
    bool fine = mirror && mirror_catch_up(mirror, &live->remote, stay, error) &&
                write_ticks(mirror, json_given(params, "had"), out, error);
    uv_mutex_unlock(&live->lock);
    return fine;
}

static bool tell_why(void *data, const JsonValue *params, Buffer *out, Error *error)
{
    Live *live = data;
    uv_mutex_lock(&live->lock);
    Mirror *mirror = find_mirror(live, params, error);
    bool fine = mirror &&
                (mirror->recorder || mirror_catch_up(mirror, &live->remote, true, error)) &&
                answer_why(mirror->recorder, params, out, error);
    uv_mutex_unlock(&live->lock);
    return fine;
}

static const Route routes[] = {
    {"call", pass_call_on},
    {"ticks", tell_ticks},
    {"why", tell_why},
    {0},
};

Live *live_open(const Remote *remote, uint16_t port, Error *error)
{
    Live *live = calloc(1, sizeof *live);
    if (!live || uv_mutex_init(&live->lock) != 0) {
        free(live);
        error_memory(error);
        return NULL;
    }
    live->remote = *remote;
    live->site = site_open(port, "live", routes, live, error);
    if (live->site)
        return live;
    live_close(live);
    return NULL;
}

const char *live_address(const Live *live)
{
    return site_address(live->site);
}

void live_close(Live *live)
{
    if (!live)
        return;
    site_close(live->site);
    for (size_t i = 0; i < LIVE_MAX_MIRRORS; i++)
        mirror_clear(&live->mirrors[i]);
    uv_mutex_destroy(&live->lock);
    free(live);
}
