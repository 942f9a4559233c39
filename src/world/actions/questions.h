// Tells when many agents are asking the same of a group, so that it is gone through only once.
#pragma once

#include "world/state/lanes.h"

// Whether all who ask this question now would get one answer, but for what each adds to it as a
// member. That is the answer for a `stranger`, who sees only what is public and is nobody's `self`.
bool question_is_shared(const Expr *call, Scope *scope, Question *question);

// NULL if the lane has not kept one in this still.
const Summary *answer_to(Lane *lane, const Question *question);
// It may be forgotten again, if very many different questions are asked.
void answer_keep(Lane *lane, const Question *question, const Summary *summary);
