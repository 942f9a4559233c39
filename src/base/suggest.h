// "Did you mean": of the names offered, the one nearest to a name that was not found.
//
//     Suggestion suggestion = {.wanted = name};
//     for (each known name) suggestion_offer(&suggestion, known);
//     error_set(error, ERROR_INPUT, "unknown key '%s'%s", name, suggestion_text(&suggestion));
#pragma once

#include <stddef.h>

#include "base/error.h"

enum { SUGGESTION_MAX_LENGTH = 128 }; // longer names are never suggested

typedef struct {
    const char *wanted;
    unsigned cost;
    char text[SUGGESTION_MAX_LENGTH + 24];
} Suggestion;

// Letter case is free, and a swap of neighbours is one edit. The first of equals wins.
void suggestion_offer(Suggestion *suggestion, const char *name);
// "; did you mean 'Target'?", or "" if nothing was near enough.
const char *suggestion_text(const Suggestion *suggestion);
// Adds that text to an error, and marks it as ADVICE_NEAR_NAME. Returns false.
bool suggestion_advise(const Suggestion *suggestion, Error *error);

// What to say after "unknown ...": the nearest of the names offered, or else all, if they are few.
typedef struct {
    Suggestion suggestion;
    char list[480];
    size_t length;
} Offer;

void offer_name(Offer *offer, const char *name);
const char *offer_text(const Offer *offer);
// Adds that text to an error as its advice. Returns false.
bool offer_advise(const Offer *offer, Error *error);
