// Small vectors, passed by value.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <string.h>

typedef struct {
    double x, y;
} Vec2;

typedef struct {
    double x, y, z;
} Vec3;

// These stand in for fmin and fmax, whose treatment of signed zeros differs between platforms.
static inline double lesser(double a, double b)
{
    return b < a ? b : a;
}

static inline double greater(double a, double b)
{
    return b > a ? b : a;
}

static inline double clamp(double value, double low, double high)
{
    return lesser(greater(value, low), high);
}

static inline Vec2 vec2_add(Vec2 a, Vec2 b)
{
    return (Vec2){a.x + b.x, a.y + b.y};
}

static inline Vec2 vec2_sub(Vec2 a, Vec2 b)
{
    return (Vec2){a.x - b.x, a.y - b.y};
}

static inline Vec2 vec2_scale(Vec2 a, double factor)
{
    return (Vec2){a.x * factor, a.y * factor};
}

static inline double vec2_dot(Vec2 a, Vec2 b)
{
    return a.x * b.x + a.y * b.y;
}

static inline double vec2_cross(Vec2 a, Vec2 b)
{
    return a.x * b.y - a.y * b.x;
}

static inline double vec2_length(Vec2 a)
{
    return sqrt(vec2_dot(a, a));
}

static inline double vec2_distance(Vec2 a, Vec2 b)
{
    return vec2_length(vec2_sub(a, b));
}

static inline bool vec2_equal(Vec2 a, Vec2 b)
{
    return a.x == b.x && a.y == b.y;
}

// `a` turned by the angle of the unit vector `turn`.
static inline Vec2 vec2_rotate(Vec2 a, Vec2 turn)
{
    return (Vec2){a.x * turn.x - a.y * turn.y, a.x * turn.y + a.y * turn.x};
}

// The two coordinates of a Vec2, which every processor that tickfray runs on can take at once.
typedef double Pair __attribute__((vector_size(sizeof(Vec2))));

static inline Pair pair_load(const void *from)
{
    Pair pair;
    memcpy(&pair, from, sizeof pair);
    return pair;
}

static inline void pair_store(void *to, Pair pair)
{
    memcpy(to, &pair, sizeof pair);
}

static inline double pair_squared(Pair pair)
{
    pair *= pair;
    return pair[0] + pair[1];
}

// The point on the ground beneath `a`.
static inline Vec2 vec3_flat(Vec3 a)
{
    return (Vec2){a.x, a.y};
}

static inline Vec3 vec3_add(Vec3 a, Vec3 b)
{
    return (Vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline Vec3 vec3_sub(Vec3 a, Vec3 b)
{
    return (Vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline Vec3 vec3_scale(Vec3 a, double factor)
{
    return (Vec3){a.x * factor, a.y * factor, a.z * factor};
}

static inline double vec3_dot(Vec3 a, Vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Vec3 vec3_cross(Vec3 a, Vec3 b)
{
    return (Vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double vec3_length(Vec3 a)
{
    return sqrt(vec3_dot(a, a));
}

static inline double vec3_distance(Vec3 a, Vec3 b)
{
    return vec3_length(vec3_sub(a, b));
}

static inline bool vec3_equal(Vec3 a, Vec3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

// `a` at length 1, or `fallback` if it is too short to have a direction.
static inline Vec3 vec3_direction(Vec3 a, Vec3 fallback)
{
    double length = vec3_length(a);
    return length > 1e-12 ? vec3_scale(a, 1 / length) : fallback;
}
