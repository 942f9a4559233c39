#include "world/state/pose.h"

#include "world/state/pace.h"

// In degrees, for a slope from 0 to 1, to within 3e-9: the polynomial that meets the arctangent at
// twelve Chebyshev nodes. Estrin's scheme lets its terms be worked out side by side.
static double rough_arctangent(double slope)
{
    double u = slope * slope, u2 = u * u, u4 = u2 * u2;
    double low = (57.29577950903172 - 19.098592000793655 * u) +
                 (11.459099238350605 - 8.184022149395114 * u) * u2;
    double middle = (6.355203727804956 - 5.141821791262628 * u) +
                    (4.141498459447584 - 3.0914901372461836 * u) * u2;
    double high = (1.9380996552036085 - 0.9068961409304656 * u) +
                  (0.2711513909217197 - 0.0380097632645169 * u) * u2;
    return slope * (low + middle * u4 + high * (u4 * u4));
}

// The rough angle rounds as the true one does, unless it is all but half way between two steps.
int32_t heading_of(Vec2 direction)
{
    const double doubt = 0.001, rounder = 0x1.8p52;
    double across = fabs(direction.x), along = fabs(direction.y);
    double steps = rough_arctangent(lesser(along, across) / greater(across, along)) * FINE_STEPS;
    double nearest = steps + rounder - rounder;
    if (!(fabs(steps - nearest) < 0.5 - doubt))
        return wrap_angle(fine_of(trig_angle(direction)));
    // Which octant it is in is as good as random, so it is turned back into that with no branch.
    int32_t fine = (int32_t)nearest;
    fine += (FULL_TURN / 4 - 2 * fine) & -(along > across);
    fine += (FULL_TURN / 2 - 2 * fine) & -(direction.x < 0);
    return fine + ((FULL_TURN - 2 * fine) & -((direction.y < 0) & (fine > 0)));
}

Vec3 direction_of(int32_t heading, int32_t pitch)
{
    Vec2 level = trig_direction(degrees_of(heading)), climb = trig_direction(degrees_of(pitch));
    return (Vec3){level.x * climb.x, level.y * climb.x, climb.y};
}

double angle_off_nose(const World *world, Slot slot, Vec3 point)
{
    Vec3 offset = vec3_sub(point, position_in(world, slot));
    if (body_flies(agent_in(world, slot)->body))
        return trig_angle_between(nose_in(world, slot), offset);
    if (offset.x == 0 && offset.y == 0)
        return 0;
    int32_t bearing = turn_between(heading_in(world, slot)->angle, heading_of(vec3_flat(offset)));
    return fabs(degrees_of(bearing));
}

void set_attitude(Lane *lane, Slot slot, Attitude attitude)
{
    Attitude *held = attitude_in(lane->world, slot);
    if (held->pitch == attitude.pitch && held->bank == attitude.bank)
        return;
    *held = attitude;
    lane_record(lane, RECORD_ATTITUDE, slot)->attitude = attitude;
}

// A record made before the move phase says where the agent is when the tick ends, unless another
// follows. That holds only for an agent at rest, which is why these two leave it so.
void pose_place(World *world, Slot slot, Vec3 position)
{
    if (type_in(world, slot)->hosted)
        return;
    set_motion(main_lane(world), slot, (Motion){.position = snap_point(position)});
    steer_now(world, slot);
    proximity_note(world, slot);
    note_jump(world, slot);
    note_wayfarer(world, slot);
}

void pose_halt(World *world, Slot slot)
{
    set_motion(main_lane(world), slot, (Motion){.position = position_in(world, slot)});
    set_heading(main_lane(world), slot, (Heading){.angle = heading_in(world, slot)->angle});
    world->steer_at.items[slot] = TICK_NEVER;
    proximity_note(world, slot);
}
