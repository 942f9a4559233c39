#include "base/shell.h"

#include <string.h>

static bool is_plain(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
           strchr("_-+=.,:/@", c);
}

static void add_quoted(Buffer *out, const char *word)
{
    bool plain = *word != '\0' && *word != '=';
    for (const char *c = word; *c; c++)
        plain = plain && is_plain(*c);
    if (plain) {
        buffer_text(out, word);
        return;
    }
    buffer_char(out, '\'');
    for (const char *c = word; *c; c++) {
        if (*c == '\'')
            buffer_text(out, "'\\''");
        else
            buffer_char(out, *c);
    }
    buffer_char(out, '\'');
}

void shell_word(Buffer *out, const char *word)
{
    buffer_char(out, ' ');
    add_quoted(out, word);
}

void shell_path(Buffer *out, const char *path)
{
    buffer_text(out, *path == '-' ? " ./" : " ");
    add_quoted(out, path);
}
