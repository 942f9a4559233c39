// A copy of one of the server's worlds, for a page to look at. A run is a function of scenario,
// seed and commands, so the mirror asks for those and simulates it again, into a temporary
// recording. The world itself does nothing for the page but to say where it stands, and never waits
// for it.
#pragma once

#include "record/recorder.h"
#include "web/remote.h"

// One that is zeroed but for `world` is empty. It may not move once it has caught up.
typedef struct {
    uint64_t world;
    uint64_t resets; // that the world had had when this run of it began
    Tick goal;       // where the world was last heard to be
    Scenario *scenario;
    Run run;
    Recorder *recorder;
} Mirror;

// Follows the world for a short while at most, so it may still be behind. If the world has been
// reset it starts again, unless it is to `stay` with the run that it has. After a failure it is
// empty.
bool mirror_catch_up(Mirror *mirror, const Remote *remote, bool stay, Error *error);
// Leaves it empty, of the same world.
void mirror_clear(Mirror *mirror);
