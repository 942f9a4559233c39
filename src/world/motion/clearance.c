// An aircraft looks along its nose, and along the turn that it means to fly. Each solid cell there
// gives a least altitude: a little over its height from the lead distance in, and falling away on a
// slope further out, so that a climb starts early and stays gentle. For a cell that is inside the
// lead and above the line of flight there is no time for that. It asks for the pitch of the tangent
// from the tightest pull-up to its top.
// If only the turn makes that steep, the turn waits until the aircraft has climbed.
#include "world/motion/clearance.h"

#include "nav/line.h"
#include "world/sense/ground.h"
#include "world/state/pose.h"

#define CLIMB_SLOPE 0.5
#define STEEP_DEGREES 30.0
#define DRIFT_DEGREES 5.0  // either side of the nose, for a course that creeps
#define CHORD_DEGREES 15.0 // a turn is followed in chords of no more than this
#define LEAD_RADII 2.0     // the lead is this many radii of its turn,
#define LEAD_STEPS 12.0    // and this many ticks of flight
#define MARGIN_RADII 0.02  // and likewise the margin over a cell
#define MARGIN_STEPS 0.5
#define SHARED_TURN 1.5 // how much wider a pull-up is when heading takes its share of the turn rate

typedef struct {
    const World *world;
    double altitude, radius, lead, margin;
    Vec2 nose; // along the track, and up
    Clearance found;
} Lookout;

static double margin_of(double radius, double step)
{
    return MARGIN_RADII * radius + MARGIN_STEPS * step;
}

// Unset unless the cell is solid.
static double height_of(const Grid *grid, Cell cell)
{
    uint8_t kind = grid_kind(grid, cell);
    return kinds_have(grid->terrain->solid, kind) && grid_holds(grid, cell)
               ? grid->terrain->kinds[kind].height
               : UNSET;
}

double clearance_over(const World *world, Vec2 point, double radius, double step)
{
    if (!ground_stops_flight(world) || !(radius < MAX_COORDINATE))
        return UNSET;
    return height_of(world->grid, cell_under(world, point)) + margin_of(radius, step);
}

// `top` is as seen from the aircraft: along the track, and up.
static double pitch_to_clear(const Lookout *lookout, Vec2 top)
{
    double radius = SHARED_TURN * lookout->radius;
    Vec2 from_centre = vec2_sub(top, (Vec2){-lookout->nose.y * radius, lookout->nose.x * radius});
    double squared = vec2_dot(from_centre, from_centre) - radius * radius;
    if (squared <= 0)
        return 90;
    return trig_angle(vec2_rotate(from_centre, (Vec2){sqrt(squared), radius}));
}

static void see_cell(Lookout *lookout, double height, double distance)
{
    Clearance *found = &lookout->found;
    double top = height + lookout->margin;
    double altitude = top - CLIMB_SLOPE * greater(distance - lookout->lead, 0);
    if (!(found->altitude >= altitude))
        found->altitude = altitude;
    Vec2 offset = {distance, top - lookout->altitude};
    if (distance > 0 && distance < lookout->lead && offset.y > lookout->margin / 2 &&
        vec2_cross(lookout->nose, offset) > 0)
        found->pitch = greater(found->pitch, pitch_to_clear(lookout, offset));
}

// Returns where the leg ends. `flown` is how far along the track it starts.
static Vec2 look_along(Lookout *lookout, Vec2 from, double heading, double flown, double length)
{
    const World *world = lookout->world;
    const Grid *grid = world->grid;
    Vec2 to = vec2_add(from, vec2_scale(trig_direction(heading), length));
    Line line;
    for (bool more = line_begin(&line, grid, in_cells(world, from), in_cells(world, to)); more;
         more = line_next(&line)) {
        double height = height_of(grid, line_cell(&line));
        if (!isnan(height))
            see_cell(lookout, height, flown + length * line.entered);
    }
    return to;
}

// Along a turn on a circle of `radius`, and then straight on.
static void look_round(Lookout *lookout, Vec2 at, double heading, double turn, double radius,
                       double range)
{
    int chords = 1 + (int)(fabs(turn) / CHORD_DEGREES);
    double each = turn / chords, length = radius * fabs(each) * RADIANS_PER_DEGREE;
    for (int i = 0; i < chords; i++)
        at = look_along(lookout, at, heading + (i + 0.5) * each, i * length, length);
    look_along(lookout, at, heading + turn, chords * length, greater(range - chords * length, 0));
}

Clearance clearance_ahead(const World *world, Slot slot, double turn, double radius, double step)
{
    Clearance none = {UNSET, -90};
    if (!ground_stops_flight(world) || !(radius < MAX_COORDINATE))
        return none;
    Vec3 position = position_in(world, slot);
    Lookout lookout = {world,
                       position.z,
                       radius,
                       LEAD_RADII * radius + LEAD_STEPS * step,
                       margin_of(radius, step),
                       trig_direction(degrees_of(attitude_in(world, slot)->pitch)),
                       none};
    // What is further off than this asks for an altitude from which even a dive can be pulled out
    // of.
    double deficit =
        grid_tallest(world->grid, world->grid->terrain->solid) - position.z + 2 * radius;
    if (deficit + lookout.margin + 3 * step < 0)
        return none;
    double range = lookout.lead + greater(deficit + lookout.margin, 0) / CLIMB_SLOPE;
    double heading = degrees_of(heading_in(world, slot)->angle);
    Vec2 at = vec3_flat(position);
    look_along(&lookout, at, heading, 0, range);
    double straight_on = lookout.found.pitch;
    look_along(&lookout, at, heading - DRIFT_DEGREES, 0, lookout.lead);
    look_along(&lookout, at, heading + DRIFT_DEGREES, 0, lookout.lead);
    if (fabs(turn) > DRIFT_DEGREES) {
        look_round(&lookout, at, heading, turn, radius, range);
        look_round(&lookout, at, heading, turn, SHARED_TURN * radius, range);
    }
    lookout.found.holds_heading = lookout.found.pitch > greater(straight_on, STEEP_DEGREES);
    return lookout.found;
}
