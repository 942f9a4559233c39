// Plays a world in real time. The ticks that are due are counted from the moment that play began,
// so lateness never adds up; a world that cannot keep pace runs as fast as it can.
#pragma once

#include "server/session.h"

// For the loop. A slice that is under way ends at its next tick. Does nothing if it is not playing.
void player_stop(Session *session);
