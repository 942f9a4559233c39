// Trigonometry in degrees that gives the same bits on every platform, as the C library's does not.
// Sines and cosines are within 1e-15 of the truth and angles within 1e-13 degrees; multiples of 90
// degrees are exact.
#pragma once

#include "base/vector.h"

#define PI 3.141592653589793
#define RADIANS_PER_DEGREE (PI / 180)

// The unit vector at an angle: x is its cosine and y its sine.
Vec2 trig_direction(double degrees);
// The angle of a vector, from -180 to 180. That of the zero vector is 0.
double trig_angle(Vec2 vector);
// The angle between two vectors, from 0 to 180.
double trig_angle_between(Vec3 a, Vec3 b);
