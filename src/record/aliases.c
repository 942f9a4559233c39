#include "record/aliases.h"

#include <string.h>

#include "json/write.h"

static bool is_alias(const Expr *expr)
{
    if (!expr->variable || memchr(expr->source, '.', expr->source_length))
        return false;
    const char *name = expr->variable->name;
    return strlen(name) != expr->source_length ||
           memcmp(name, expr->source, expr->source_length) != 0;
}

bool aliases_write(Buffer *out, const Explanation *explanation)
{
    bool any = false;
    for (uint32_t i = 0; i < explanation->count; i++) {
        const Expr *expr = explanation->inputs[i].expr;
        if (!is_alias(expr))
            continue;
        if (!any)
            json_open(out, '{');
        any = true;
        json_text_part(out, expr->source, expr->source_length);
        buffer_char(out, ':');
        json_text(out, expr->variable->name);
    }
    if (any)
        json_close(out, '}');
    return any;
}
