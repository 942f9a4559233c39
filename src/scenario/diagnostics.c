#include "scenario/diagnostics.h"

#include <stdlib.h>
#include <string.h>

#include "json/write.h"

static const char *keep(Diagnostics *diagnostics, const char *text)
{
    return arena_text(&diagnostics->texts, text, strlen(text));
}

bool diagnostics_add(Diagnostics *diagnostics, const Diagnostic *diagnostic)
{
    Diagnostic copy = *diagnostic;
    copy.file = diagnostic->file ? keep(diagnostics, diagnostic->file) : NULL;
    copy.path = keep(diagnostics, diagnostic->path);
    copy.message = keep(diagnostics, diagnostic->message);
    if ((diagnostic->file && !copy.file) || !copy.path || !copy.message ||
        !ARRAY_PUSH(&diagnostics->list, copy))
        return false;
    if (diagnostic->severity == SEVERITY_ERROR)
        diagnostics->errors++;
    else
        diagnostics->warnings++;
    return true;
}

static int compare(const void *first, const void *second)
{
    const Diagnostic *a = first, *b = second;
    int by_file = strcmp(a->file ? a->file : "", b->file ? b->file : "");
    if (by_file != 0)
        return by_file;
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    if (a->column != b->column)
        return a->column < b->column ? -1 : 1;
    return strcmp(a->message, b->message);
}

void diagnostics_sort(Diagnostics *diagnostics)
{
    if (diagnostics->list.count > 0)
        qsort(diagnostics->list.items, diagnostics->list.count, sizeof(Diagnostic), compare);
}

void diagnostics_free(Diagnostics *diagnostics)
{
    free(diagnostics->list.items);
    arena_free(&diagnostics->texts);
    *diagnostics = (Diagnostics){0};
}

void diagnostic_write(const Diagnostic *diagnostic, Buffer *out)
{
    if (diagnostic->file && diagnostic->line > 0)
        buffer_printf(out, "%s:%u:%u: ", diagnostic->file, diagnostic->line, diagnostic->column);
    else if (diagnostic->file)
        buffer_printf(out, "%s: ", diagnostic->file);
    else if (diagnostic->line > 0 && diagnostic->path[0] == '\0')
        buffer_printf(out, "line %u, column %u: ", diagnostic->line, diagnostic->column);
    if (diagnostic->severity == SEVERITY_WARNING)
        buffer_text(out, "warning: ");
    if (diagnostic->path[0] != '\0')
        buffer_printf(out, "%s: ", diagnostic->path);
    buffer_text(out, diagnostic->message);
}

void diagnostic_write_json(const Diagnostic *diagnostic, Buffer *out)
{
    json_open(out, '{');
    json_text_field(out, "file", diagnostic->file);
    json_number_field(out, "line", diagnostic->line);
    json_number_field(out, "column", diagnostic->column);
    json_text_field(out, "path", diagnostic->path);
    json_text_field(out, "message", diagnostic->message);
    json_close(out, '}');
}
