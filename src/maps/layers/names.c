#include "maps/layers/names.h"

#include <string.h>

#include "maps/layers/level.h"

bool name_is_collision(const char *name)
{
    return map_is_word(name, "collision") || map_is_word(name, "collisions");
}

bool name_is_wall(const char *name)
{
    return map_is_word(name, "wall") || map_is_word(name, "walls");
}

static bool is_capital(char letter)
{
    return letter >= 'A' && letter <= 'Z';
}

static bool is_letter(char letter)
{
    return is_capital(letter) || (letter >= 'a' && letter <= 'z');
}

// In any of the ways to join words: "is_solid", "isSolid", "issolid".
static bool begins_word(const char *name, const char *at)
{
    return at == name || !is_letter(at[-1]) || (is_capital(*at) && !is_capital(at[-1])) ||
           (at == name + 2 && map_begins_with(name, "is"));
}

// Whether the word that lies from `start` up to `end` is denied by one before it or after it.
static bool is_denied(const char *name, const char *start, const char *end)
{
    static const char *const before[] = {"no",      "non",      "not",    "un",      "never",
                                         "dont",    "doesnt",   "cant",   "cannot",  "without",
                                         "disable", "disabled", "ignore", "ignores", "skip"};
    while (start > name && !is_letter(start[-1]))
        start--;
    for (size_t i = 0; i < COUNT_OF(before); i++) {
        size_t length = strlen(before[i]);
        if ((size_t)(start - name) >= length && map_begins_with(start - length, before[i]) &&
            begins_word(name, start - length))
            return true;
    }
    for (; *end; end++) {
        if (map_begins_with(end, "disabled") || (map_is_word(end, "off") && begins_word(name, end)))
            return true;
    }
    return false;
}

static bool affirms(const char *name, const char *word, bool must_begin_word)
{
    if (strnlen(name, LEVEL_MAX_NAME + 1) > LEVEL_MAX_NAME)
        return false;
    for (const char *at = name; *at; at++) {
        if (map_begins_with(at, word) && (!must_begin_word || begins_word(name, at)))
            return !is_denied(name, at, at + strlen(word));
    }
    return false;
}

bool name_says_solid(const char *name)
{
    return affirms(name, "collide", false) || affirms(name, "solid", false);
}

bool name_suggests_walls(const char *name)
{
    static const char *const words[] = {"collision", "collid",  "wall",  "obstacle",
                                        "block",     "barrier", "fence", "impassable"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (affirms(name, words[i], true))
            return true;
    }
    return name_says_solid(name);
}
