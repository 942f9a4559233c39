// "Did you mean": the candidate that is the fewest edits away, where case does not count, nor does
// the choice between a hyphen, a space and an underscore.
#include "base/suggest.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static int folded(char character)
{
    if (character == '-' || character == ' ')
        return '_';
    return character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character;
}

static bool alike(char a, char b)
{
    return folded(a) == folded(b);
}

static unsigned least(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

// The optimal string alignment distance, with the last three rows of its table.
static unsigned count_edits(const char *a, unsigned a_length, const char *b, unsigned b_length)
{
    unsigned rows[3][SUGGESTION_MAX_LENGTH + 1] = {{0}};
    for (unsigned j = 0; j <= b_length; j++)
        rows[0][j] = j;
    for (unsigned i = 1; i <= a_length; i++) {
        unsigned *row = rows[i % 3];
        const unsigned *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (unsigned j = 1; j <= b_length; j++) {
            unsigned replaced = above[j - 1] + !alike(a[i - 1], b[j - 1]);
            row[j] = least(replaced, least(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) && alike(a[i - 2], b[j - 1]))
                row[j] = least(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

void suggestion_offer(Suggestion *suggestion, const char *name)
{
    size_t wanted_length = strlen(suggestion->wanted), length = strlen(name);
    size_t allowed = (wanted_length + 1) / 3;
    if (wanted_length > SUGGESTION_MAX_LENGTH || length > SUGGESTION_MAX_LENGTH ||
        length > wanted_length + allowed || wanted_length > length + allowed)
        return;
    unsigned cost =
        count_edits(suggestion->wanted, (unsigned)wanted_length, name, (unsigned)length);
    if (cost > allowed || (suggestion->text[0] != '\0' && cost >= suggestion->cost))
        return;
    suggestion->cost = cost;
    snprintf(suggestion->text, sizeof suggestion->text, "; did you mean '%s'?", name);
}

const char *suggestion_text(const Suggestion *suggestion)
{
    return suggestion->text;
}

bool suggestion_advise(const Suggestion *suggestion, Error *error)
{
    if (suggestion->text[0] != '\0')
        error->advice = ADVICE_NEAR_NAME;
    return error_append(error, "%s", suggestion->text);
}

void offer_name(Offer *offer, const char *name)
{
    suggestion_offer(&offer->suggestion, name);
    if (offer->length < sizeof offer->list) {
        offer->length +=
            (size_t)snprintf(offer->list + offer->length, sizeof offer->list - offer->length,
                             "%s%s", offer->length == 0 ? "; expected one of: " : ", ", name);
    }
}

const char *offer_text(const Offer *offer)
{
    const char *nearest = suggestion_text(&offer->suggestion);
    return *nearest || offer->length >= sizeof offer->list ? nearest : offer->list;
}

bool offer_advise(const Offer *offer, Error *error)
{
    if (*suggestion_text(&offer->suggestion))
        return suggestion_advise(&offer->suggestion, error);
    if (*offer_text(offer))
        error->advice = ADVICE_GENERAL;
    return error_append(error, "%s", offer_text(offer));
}
