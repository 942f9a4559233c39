#include "cli/progress.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
#include <uv.h>

enum { BAR_WIDTH = 20, REDRAW_NANOSECONDS = 200000000, SIGNAL_STATUS = 128 };

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): a handler can reach nothing else
static atomic_bool interrupted;
static atomic_int caught_signal;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

Progress progress_start(const char *unit, uint64_t done)
{
    uint64_t now = uv_hrtime();
    return (Progress){unit, isatty(STDERR_FILENO), false, now, now, done};
}

double progress_seconds(const Progress *progress)
{
    return (double)(uv_hrtime() - progress->started) / 1e9;
}

static void draw_time_left(double seconds)
{
    uint64_t whole = (uint64_t)seconds + 1;
    if (whole >= 3600)
        fprintf(stderr, ", %" PRIu64 " h %" PRIu64 " min left", whole / 3600, whole % 3600 / 60);
    else if (whole >= 60)
        fprintf(stderr, ", %" PRIu64 " min %" PRIu64 " s left", whole / 60, whole % 60);
    else
        fprintf(stderr, ", %" PRIu64 " s left", whole);
}

void progress_update(void *progress, uint64_t done, uint64_t total)
{
    Progress *line = progress;
    if (!line->terminal || done >= total || uv_hrtime() - line->last_drawn < REDRAW_NANOSECONDS)
        return;
    line->last_drawn = uv_hrtime();
    line->drawn = true;
    char bar[BAR_WIDTH + 1] = "";
    for (uint64_t i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < done * BAR_WIDTH / total ? '#' : '.';
    fprintf(stderr, "\r[%s] %" PRIu64 " of %" PRIu64 " %s", bar, done, total, line->unit);
    if (done > line->done_at_start)
        draw_time_left(progress_seconds(line) * (double)(total - done) /
                       (double)(done - line->done_at_start));
    fputs("\033[K", stderr);
}

void progress_clear(Progress *progress)
{
    if (progress->drawn)
        fputs("\r\033[K", stderr);
    progress->drawn = false;
}

static void on_signal(int number)
{
    caught_signal = number;
    interrupted = true;
}

const atomic_bool *interrupt_watch(void)
{
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    return &interrupted;
}

ExitStatus interrupt_status(ExitStatus status)
{
    return interrupted ? (ExitStatus)(SIGNAL_STATUS + caught_signal) : status;
}
