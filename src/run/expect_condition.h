// Judges `always`, `never`, `eventually` and `at_end`, tick by tick.
#pragma once

#include "run/verdict.h"

// What `eventually` with a `for` remembers. A zeroed one is empty; its owner frees `met.items`.
typedef struct {
    ARRAY(uint32_t) met; // by slot: the serial of the latest agent there that met the condition
    bool anyone;         // whether there ever was an agent of the type
} Achievers;

// Takes in the world's latest tick, and settles the verdict, which is open, if it can. It always
// can when the tick is the run's `last`. False when memory runs out.
bool expect_condition(const Expectation *expectation, World *world, bool last, Achievers *achievers,
                      Verdict *verdict);
