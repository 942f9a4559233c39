// The C library's trigonometry differs between platforms in its last bits, so this uses arithmetic
// alone. An angle is first brought, exactly, into a range where a short series is good to the last
// place, and symmetry gives the rest.
#include "base/trig.h"

#include "base/array.h"

static double polynomial(const double *terms, size_t count, double x)
{
    double sum = terms[count - 1];
#pragma GCC unroll 8
    for (size_t i = count - 1; i-- > 0;)
        sum = sum * x + terms[i];
    return sum;
}

// Taylor series in x squared. Within 45 degrees the first term left out is below 1e-16.
static const double sine_terms[] = {
    1,
    -1 / 6.0,
    1 / 120.0,
    -1 / 5040.0,
    1 / 362880.0,
    -1 / 39916800.0,
    1 / 6227020800.0,
    -1 / 1307674368000.0,
};
static const double cosine_terms[] = {
    1,
    -1 / 2.0,
    1 / 24.0,
    -1 / 720.0,
    1 / 40320.0,
    -1 / 3628800.0,
    1 / 479001600.0,
    -1 / 87178291200.0,
    1 / 20922789888000.0,
};

Vec2 trig_direction(double degrees)
{
    if (!isfinite(degrees))
        return (Vec2){1, 0};
    // Reducing in degrees is exact, as it would not be in radians.
    double turn = fabs(degrees) <= 360 ? degrees : fmod(degrees, 360);
    double quarters = floor(turn / 90 + 0.5);
    double x = (turn - quarters * 90) * RADIANS_PER_DEGREE;
    double sine = x * polynomial(sine_terms, COUNT_OF(sine_terms), x * x);
    double cosine = polynomial(cosine_terms, COUNT_OF(cosine_terms), x * x);
    switch ((int)(quarters + 4) % 4) {
    case 0:
        return (Vec2){cosine, sine};
    case 1:
        return (Vec2){0 - sine, cosine};
    case 2:
        return (Vec2){-cosine, 0 - sine};
    default:
        return (Vec2){sine, -cosine};
    }
}

// The arctangents of 0, 1/8 ... 8/8, in degrees.
static const double eighth_angles[] = {
    0.0,
    7.125016348901798,
    14.036243467926479,
    20.556045219583467,
    26.56505117707799,
    32.005383208083494,
    36.86989764584402,
    41.18592516570965,
    45.0,
};
static const double arctangent_terms[] = {1, -1 / 3.0, 1 / 5.0, -1 / 7.0, 1 / 9.0, -1 / 11.0};

// For a slope from 0 to 1: the angle of the nearest eighth, plus a short series for the rest.
static double arctangent(double slope)
{
    int eighths = (int)(slope * 8 + 0.5);
    double nearest = eighths / 8.0;
    double x = (slope - nearest) / (1 + slope * nearest);
    double rest = x * polynomial(arctangent_terms, COUNT_OF(arctangent_terms), x * x);
    return eighth_angles[eighths] + rest * (1 / RADIANS_PER_DEGREE);
}

double trig_angle(Vec2 vector)
{
    double across = fabs(vector.x), along = fabs(vector.y);
    bool steep = along > across;
    double slope = lesser(along, across) / greater(across, along);
    if (isnan(slope))
        return 0;
    // Which octant it is in is as good as random, so it is turned back into that with no branch.
    static const double signs[] = {1, -1}, quarters[] = {0, 90};
    double angle = quarters[steep] + signs[steep] * arctangent(slope);
    angle = 2 * quarters[vector.x < 0] + signs[vector.x < 0] * angle;
    return signs[vector.y < 0] * angle;
}

double trig_angle_between(Vec3 a, Vec3 b)
{
    return trig_angle((Vec2){vec3_dot(a, b), vec3_length(vec3_cross(a, b))});
}
