// Builds the nodes of an expression: checks their types, and folds what is constant.
#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "expr/compiler.h"
#include "expr/operators.h"

enum { TYPES_TEXT_SIZE = 80 };

// Evaluates the term now, if nothing that it reads can change.
static void fold(Expr *term)
{
    if (term->kind == TERM_CALL || term->kind == TERM_MEMBER || term->argument_count == 0)
        return;
    for (uint32_t i = 0; i < term->argument_count; i++)
        if (!expr_is_constant(&term->arguments[i]))
            return;
    evaluate_as_constant(term, expr_value(term, &(Scope){0}));
}

bool term_push(Compiler *compiler, Expr term, uint32_t count, const char *start)
{
    assert(count <= compiler->stack.count);
    if (count > 0) {
        const Expr *arguments = compiler_top(compiler, count - 1);
        term.arguments = arena_copy(compiler->arena, arguments, count, sizeof(Expr));
        if (!term.arguments)
            return error_memory(compiler->error);
        for (uint32_t i = 0; i < count; i++)
            term.flags |= arguments[i].flags &
                          (i < expr_own_arguments(&term, count) ? ~0U : ~(unsigned)EXPR_OF_OTHER);
    }
    term.argument_count = count;
    term.source = start;
    term.source_length = (uint32_t)(compiler->end - start);
    fold(&term);
    compiler->stack.count -= count;
    return ARRAY_PUSH(&compiler->stack, term) || error_memory(compiler->error);
}

// "a number or a point"
static const char *spell_types(TypeSet types, char text[TYPES_TEXT_SIZE])
{
    static const char *const nouns[] = {
        [TYPE_BOOL] = "a bool",   [TYPE_NUMBER] = "a number", [TYPE_TEXT] = "text",
        [TYPE_POINT] = "a point", [TYPE_AGENT] = "an agent",
    };
    int length = 0;
    text[0] = '\0';
    for (unsigned type = TYPE_BOOL; type <= TYPE_AGENT; type++)
        if (types & 1U << type)
            length += snprintf(text + length, TYPES_TEXT_SIZE - (size_t)length, "%s%s",
                               length ? " or " : "", nouns[type]);
    return text;
}

static const char *advice_on_type(ValueType found, TypeSet types)
{
    if (found == TYPE_AGENT && types & TYPES_POINT)
        return "add .position for where it is";
    if (found == TYPE_TEXT && types & TYPES_AGENT)
        return "agent('name') is the agent of a name";
    if (found == TYPE_BOOL && types & TYPES_NUMBER)
        return "if(condition, 1, 0) makes a number of it";
    if (types == TYPES_BOOL)
        return "compare it with something, or test it with is_set(...)";
    return NULL;
}

static bool fail_on_type(Compiler *compiler, const Expr *term, TypeSet found, TypeSet types,
                         const char *user)
{
    char is[TYPES_TEXT_SIZE];
    char needed[TYPES_TEXT_SIZE];
    const char *quote = term->source[0] == '\'' ? "" : "'";
    const char *advice = advice_on_type(term->type, types);
    return compiler_fail(compiler, term->source, "%s needs %s, but %s%.*s%s is %s", user,
                         spell_types(types, needed), quote, TERM_TEXT(term), quote,
                         spell_types(found, is)) ||
           (advice && compiler_advise(compiler, "%s", advice));
}

// Types of agent may give one name different value types. A member has none until it is used, and
// then takes the one that fits.
static bool settle_member(Compiler *compiler, Expr *term, TypeSet types, const char *user)
{
    const ExprNames *names = compiler->names;
    TypeSet found = 0;
    for (uint32_t i = 0; i < names->member_count; i++) {
        const Member *member = &names->members[i];
        if (strcmp(member->name, term->member->name) != 0)
            continue;
        found |= 1U << member->type;
        if (types & 1U << member->type) {
            term->member = member;
            term->type = member->type;
        }
    }
    if (!(found & types))
        return fail_on_type(compiler, term, found, types, user);
    if ((found & types) == 1U << term->type)
        return true;
    char either[TYPES_TEXT_SIZE];
    return compiler_fail(compiler, term->source,
                         "'%.*s' is ambiguous here: '%s' is %s, depending on the type of agent",
                         TERM_TEXT(term), term->member->name, spell_types(found & types, either)) ||
           compiler_advise(compiler, "rename one of them");
}

bool term_require(Compiler *compiler, Expr *term, TypeSet types, const char *user)
{
    if (term->type == TYPE_NONE)
        return settle_member(compiler, term, types, user);
    return types & 1U << term->type || fail_on_type(compiler, term, 1U << term->type, types, user);
}

// Checks that the two top terms have the same type.
static bool require_alike(Compiler *compiler, const char *user)
{
    Expr *left = compiler_top(compiler, 1);
    Expr *right = compiler_top(compiler, 0);
    Expr *known = left->type != TYPE_NONE ? left : right;
    return term_require(compiler, known, TYPES_ANY, user) &&
           term_require(compiler, known == left ? right : left, 1U << known->type, user);
}

bool term_require_operand(Compiler *compiler, char sign, ValueType *type)
{
    TypeSet types = TYPES_NUMBER;
    if (sign == '+' || sign == '-')
        types = 1U << *type;
    else if (sign == '*' && *type == TYPE_NUMBER)
        types |= TYPES_POINT;

    Expr *operand = compiler_top(compiler, 0);
    if (sign == '%' && *type == TYPE_POINT)
        return compiler_fail(compiler, operand->source,
                             "'%%' needs a number before it, not a point");
    char user[TYPES_TEXT_SIZE];
    snprintf(user, sizeof user, "'%c' after a %s", sign, type_name(*type));
    if (!term_require(compiler, operand, types, user))
        return false;
    operand->sign = sign;
    if (operand->type == TYPE_POINT)
        *type = TYPE_POINT;
    return true;
}

static bool drifts_against(const Expr *call, const Expr *limit)
{
    if (!call->function || !(call->function->flags & EXPR_GRADUAL) || limit->flags)
        return false;
    for (uint32_t i = 0; i < call->argument_count; i++)
        if (call->arguments[i].flags)
            return false;
    return true;
}

bool term_compare(Compiler *compiler, const Comparator *comparison, const char *start)
{
    char user[sizeof "this '=='"];
    snprintf(user, sizeof user, "this '%s'", comparison->symbol);
    Expr *sides = compiler_top(compiler, 1);
    if ((!comparison->points && !term_require(compiler, sides, TYPES_NUMBER, user)) ||
        !require_alike(compiler, user))
        return false;
    bool gradual = comparison->gradual &&
                   (drifts_against(&sides[0], &sides[1]) || drifts_against(&sides[1], &sides[0]));
    Expr term = {.kind = TERM_COMPUTED, .type = TYPE_BOOL, .scalar = comparison->points};
    term.order = comparison->gradual ? comparison->symbol[0] : '\0';
    if (sides->type != TYPE_POINT)
        term.scalar = gradual ? comparison->gradual : binary_function(comparison->scalars, sides);
    if (!term_push(compiler, term, 2, start))
        return false;
    if (gradual)
        compiler_top(compiler, 0)->flags = EXPR_GRADUAL;
    return true;
}

static uint32_t parameter_count(const ExprFunction *function)
{
    uint32_t count = 0;
    while (count < EXPR_MAX_ARGUMENTS && function->parameters[count])
        count++;
    return count;
}

// Whether two neighbours among the top `count` terms read as one number: `0,5`.
static bool has_decimal_comma(Compiler *compiler, uint32_t count)
{
    for (uint32_t back = 0; back + 1 < count; back++) {
        const char *second = compiler_top(compiler, back)->source;
        if (second[-1] == ',' && strchr("0123456789", second[-2]) && strchr("0123456789", *second))
            return true;
    }
    return false;
}

static TermKind kind_of_call(const ExprFunction *function)
{
    for (uint32_t i = 0; i < expr_function_count; i++)
        if (function == &expr_functions[i] && !function->flags)
            return function->result == TYPE_NONE ? TERM_IF : TERM_COMPUTED;
    return TERM_CALL;
}

static bool check_arguments(Compiler *compiler, const ExprFunction *function, uint32_t count,
                            const char *start)
{
    uint32_t most = parameter_count(function);
    uint32_t least = most - function->optional;
    if (count < least || count > most) {
        if (least == most)
            (void)compiler_fail(compiler, start, "%s takes %u argument%s, not %u", function->name,
                                most, most == 1 ? "" : "s", count);
        else
            (void)compiler_fail(compiler, start, "%s takes %u to %u arguments, not %u",
                                function->name, least, most, count);
        return count > most && has_decimal_comma(compiler, count) &&
               compiler_advise(compiler, "write a decimal point, not a decimal comma");
    }
    if (kind_of_call(function) == TERM_IF && !require_alike(compiler, "the other branch of if"))
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (!term_require(compiler, compiler_top(compiler, count - 1 - i), function->parameters[i],
                          function->name))
            return false;
    return true;
}

static bool check_agent(Compiler *compiler, const ExprFunction *function, uint32_t count,
                        const char *start)
{
    const char *name = function->name;
    if (compiler->names->variables)
        return true;
    if (function->form == FORM_PROPERTY && count == 0)
        return compiler_fail(compiler, start, "there is no agent here for '%s' to belong to",
                             name) ||
               compiler_advise(compiler, "write agent('name').%s", name);
    if (function->flags & EXPR_OWN)
        return compiler_fail(compiler, start, "'%s' needs an agent, and there is none here", name);
    if (function->flags & EXPR_TARGETED && count < parameter_count(function))
        return compiler_fail(compiler, start, "there is no agent here for %s to start from",
                             name) ||
               compiler_advise(compiler, "give one as the first argument: %s(agent('name'), ...)",
                               name);
    return true;
}

bool term_call(Compiler *compiler, const ExprFunction *function, uint32_t count, const char *start)
{
    if (function->form == FORM_CALL && !check_arguments(compiler, function, count, start))
        return false;
    Expr call = {
        .kind = kind_of_call(function),
        .type = function->result,
        .flags = function->flags & (EXPR_VOLATILE | EXPR_RANDOM),
        .function = function,
        .scalar = function->scalar,
        .point = function->point,
    };
    if (call.type == TYPE_NONE)
        call.type = compiler_top(compiler, count - 2)->type;
    return check_agent(compiler, function, count, start) && term_push(compiler, call, count, start);
}

const Expr *expr_constant(ValueType type, Value value, const char *source, Arena *arena)
{
    size_t length = strlen(source);
    Expr *expr = ARENA_NEW(arena, Expr, 1);
    const char *copy = arena_text(arena, source, length);
    if (!expr || !copy)
        return NULL;
    *expr = (Expr){.type = type, .source = copy, .source_length = (uint32_t)length};
    evaluate_as_constant(expr, value);
    return expr;
}
