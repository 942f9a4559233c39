// The arithmetic of steering: how far a walker gets, in each of several directions, among others.
// avoid.h gives the two rules. Lengths are in the world's units, and velocities are per tick.
#pragma once

#include "nav/simd.h"

enum {
    MAX_OBSTACLES = 32, // about as many as can stand within reach of a stride
    OBSTACLE_ROOM = MAX_OBSTACLES + MOST_SIMD_LANES,
    SWERVES = 13,
    FAN_ROOM = 16,
};

// In any order. What lies past `count` may be read, and has no effect.
typedef struct {
    uint32_t count;
    float x[OBSTACLE_ROOM], y[OBSTACLE_ROOM]; // from the walker that steers
    float velocity_x[OBSTACLE_ROOM], velocity_y[OBSTACLE_ROOM];
    float way_x[OBSTACLE_ROOM], way_y[OBSTACLE_ROOM]; // where its path leads; zero if nowhere
    float radius[OBSTACLE_ROOM];
    float held[OBSTACLE_ROOM]; // the ticks left of its stride; negative if it chooses one now
    float firm[OBSTACLE_ROOM]; // above 0 if there is no squeezing past it
} Obstacles;

typedef struct {
    float radius, pace;
    float way_x, way_y;
    float wish_x, wish_y;
    float look;    // how far it looks that way
    float squeeze; // from 0 to 1, how much of its distance from others it has conceded
} Steerer;

typedef struct {
    // For the soft rule: its squared distance less that of touching, and the inverse of that.
    float apart[OBSTACLE_ROOM], nearness[OBSTACLE_ROOM];
    // For the hard rule: a stride's length along the normal, times `tightness`, may be at most 1.
    float normal_x[OBSTACLE_ROOM], normal_y[OBSTACLE_ROOM], tightness[OBSTACLE_ROOM];
    bool opposed; // somebody ahead is going the other way
    bool crossed; // by the soft rule, it would not get as far along its wish as it looks
} Survey;

typedef struct {
    float x[FAN_ROOM], y[FAN_ROOM];
    // How far the walker gets that way by each rule, or INFINITY.
    float soft[FAN_ROOM], hard[FAN_ROOM];
} Fan;

// Where a stride is after its first tick, and after its last.
typedef struct {
    float first_x, first_y, last_x, last_y;
} StrideEnds;

typedef struct {
    float wish_x, wish_y;
    float look, stride; // how far it looks, and the most that it goes
    float drift;        // the share of its pace at which it is going to the right of its wish
} Outlook;

// The strides that it might take: straight on, and then ever wider to each side.
typedef struct {
    Fan fan;
    float length[FAN_ROOM], worth[FAN_ROOM];
} Choices;

void survey_plain(const Steerer *steerer, const Obstacles *obstacles, Survey *survey);
void survey_simd(const Steerer *steerer, const Obstacles *obstacles, Survey *survey);
// Whether the hard rule allows a stride.
bool is_safe_plain(const Obstacles *obstacles, const Survey *survey, const StrideEnds *ends);
bool is_safe_simd(const Obstacles *obstacles, const Survey *survey, const StrideEnds *ends);
void choices_plain(const Steerer *steerer, const Obstacles *obstacles, const Survey *survey,
                   const Outlook *outlook, Choices *choices);
void choices_simd(const Steerer *steerer, const Obstacles *obstacles, const Survey *survey,
                  const Outlook *outlook, Choices *choices);
