// Turns each tick's journal into pending rows. It remembers a little of each agent that is present,
// and a bounded number of the words and phrases that it has already spelled out.
#pragma once

#include "record/pending.h"
#include "world/world.h"

typedef struct Transcriber Transcriber;

// NULL when memory runs out.
Transcriber *transcriber_new(const Model *model);
void transcriber_free(Transcriber *transcriber); // accepts NULL

// Every tick from 0, in order. A lack of memory shows in `pending`.
void transcribe_tick(Transcriber *self, const World *world, Pending *pending);
// Appends the landmarks of the world's agents, as they are after the tick last transcribed.
void transcriber_save_landmarks(const Transcriber *self, const World *world, Buffer *out);
