// Placements as commands have them, and the packed text in which many are recorded as one `place`.
#pragma once

#include "base/buffer.h"
#include "world/state/command.h"

// The nearest multiple of 1/65536 to a number within the world's bounds. Beside this constant a
// double has no finer digits, so adding it rounds, with no branch on the sign.
static inline double nearest_fine(double number)
{
    const double large = 0x1.8p36;
    return number + large - large;
}

// All are within their limits. `velocity` is in units a second, and `heading` in degrees or unset.
static inline Placement placement_of(const Model *model, double handle, Vec3 at, Vec3 velocity,
                                     double heading)
{
    double rate = model->tick_rate;
    Placement placement = {handle,
                           {{nearest_fine(at.x), nearest_fine(at.y), nearest_fine(at.z)},
                            {nearest_fine(velocity.x / rate), nearest_fine(velocity.y / rate),
                             nearest_fine(velocity.z / rate)}},
                           HEADING_KEPT};
    if (!isnan(heading)) {
        double degrees = nearest_fine(fabs(heading) < 360 ? heading : fmod(heading, 360));
        placement.heading = ((int32_t)(degrees * FINE_STEPS) + FULL_TURN) % FULL_TURN;
    }
    return placement;
}

// Appends the text, which needs no escaping. `count` is 1 to MAX_AGENTS.
void placements_pack(const Placement *placements, uint32_t count, Buffer *out);
// The count that a text holds, or 0 if it is not one.
uint32_t placements_count(const char *text);
// Fills in that many. False if some number in it is out of range.
bool placements_unpack(const char *text, Placement *placements);

// The form in which a command is recorded. For one that has no `json`, it is made now.
void json_command(Buffer *out, const Command *command);
