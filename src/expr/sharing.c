// Lets expressions that are evaluated together ask each question about a group only once.
//
// Calls that are written alike are given one place in a SharedAnswers. The first to be evaluated
// fills it in, and the others read it. What lies inside such a call depends on `other`, and what is
// random differs each time, so neither is shared.
#include <string.h>

#include "expr/expr.h"

typedef struct {
    const Expr *firsts[EXPR_SHARED_ROOM];
    uint32_t count;
} Questions;

static double evaluate_shared(const Expr *expr, Scope *scope)
{
    SharedAnswers *shared = scope->shared;
    if (!shared)
        return expr->function->scalar(expr, scope);
    if (!(shared->known >> expr->cell & 1)) {
        shared->answers[expr->cell] = expr->function->scalar(expr, scope);
        shared->known |= UINT64_C(1) << expr->cell;
    }
    return shared->answers[expr->cell];
}

static bool are_alike(const Expr *first, const Expr *second)
{
    return first->source_length == second->source_length &&
           memcmp(first->source, second->source, first->source_length) == 0;
}

static void share(Expr *expr, Questions *questions)
{
    if (!expr->function || !expr->function->per_member) {
        for (uint32_t i = 0; i < expr->argument_count; i++)
            share((Expr *)&expr->arguments[i], questions);
        return;
    }
    if (expr->type == TYPE_POINT || expr->flags & EXPR_RANDOM ||
        expr->scalar != expr->function->scalar)
        return;
    uint32_t place = 0;
    while (place < questions->count && !are_alike(questions->firsts[place], expr))
        place++;
    if (place == EXPR_SHARED_ROOM)
        return;
    if (place == questions->count)
        questions->firsts[questions->count++] = expr;
    expr->cell = place;
    expr->scalar = evaluate_shared;
}

void expr_share(const Expr *const *exprs, uint32_t count)
{
    Questions questions = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (exprs[i])
            share((Expr *)exprs[i], &questions);
    }
}
