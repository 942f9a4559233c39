#include "world/state/pose.h"

#include "world/state/pace.h"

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
}

void pose_halt(World *world, Slot slot)
{
    set_motion(main_lane(world), slot, (Motion){.position = position_in(world, slot)});
    set_heading(main_lane(world), slot, (Heading){.angle = heading_in(world, slot)->angle});
    world->steer_at.items[slot] = TICK_NEVER;
    proximity_note(world, slot);
}
