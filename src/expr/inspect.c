// Looking into a compiled expression: what it is made of, and why it has its value.
//
// Evaluation keeps no trail, since few results are ever asked about. To explain one, the expression
// is gone through again from the same state of the random stream, with the same short cuts, noting
// each input once and the term that settled the result.
#include <string.h>

#include "expr/operators.h"

bool expr_is_constant(const Expr *expr)
{
    return expr->kind == TERM_CONSTANT;
}

uint32_t expr_premise(const Expr *condition)
{
    if (condition->kind == TERM_AND)
        return expr_premise(condition->arguments);
    if (condition->kind == TERM_VARIABLE)
        return condition->cell;
    if (condition->kind != TERM_COMPUTED || condition->scalar != evaluate_is_set)
        return NO_PREMISE;
    const Expr *value = condition->arguments; // a handle is above 0, and so is the id of a text
    bool positive = value->type == TYPE_AGENT || value->type == TYPE_TEXT;
    return value->kind == TERM_VARIABLE && positive ? value->cell : NO_PREMISE;
}

void expr_walk(const Expr *expr, void (*visit)(const Expr *node, void *data), void *data)
{
    visit(expr, data);
    for (uint32_t i = 0; i < expr->argument_count; i++)
        expr_walk(&expr->arguments[i], visit, data);
}

static bool is_input(const Expr *expr, Value value)
{
    // That agent('hero') is the hero says nothing; that it is unset does.
    if (expr->kind == TERM_CALL && expr->type == TYPE_AGENT && expr->argument_count == 1 &&
        expr_is_constant(expr->arguments))
        return !value_is_set(value);
    return expr->param || expr->kind == TERM_VARIABLE || expr->kind == TERM_MEMBER ||
           expr->kind == TERM_CALL;
}

static void add_input(Explanation *explanation, const Expr *expr, Value value)
{
    for (uint32_t i = 0; i < explanation->count; i++) {
        const Expr *known = explanation->inputs[i].expr;
        if (known->source_length == expr->source_length &&
            memcmp(known->source, expr->source, expr->source_length) == 0)
            return;
    }
    if (explanation->count < EXPR_MAX_INPUTS)
        explanation->inputs[explanation->count++] = (Input){expr, value};
}

static Value trace(const Expr *expr, Scope *scope, Explanation *explanation);

static bool trace_holds(const Expr *expr, Scope *scope, Explanation *explanation)
{
    return trace(expr, scope, explanation).scalar == 1;
}

// An `or` is settled by its first true term, and an `and` by its first false one.
static bool trace_logic(const Expr *expr, Scope *scope, Explanation *explanation)
{
    bool settling = expr->kind == TERM_OR;
    for (uint32_t i = 0; i < expr->argument_count; i++)
        if (trace_holds(&expr->arguments[i], scope, explanation) == settling)
            return settling;
    explanation->decider = expr;
    return !settling;
}

// Evaluates as the node's own function would, and leaves the stream where that would.
static Value trace(const Expr *expr, Scope *scope, Explanation *explanation)
{
    if (expr->kind == TERM_AND || expr->kind == TERM_OR)
        return (Value){.scalar = trace_logic(expr, scope, explanation)};
    Value value;
    if (expr->kind == TERM_IF) {
        bool first = trace_holds(expr->arguments, scope, explanation);
        value = trace(&expr->arguments[first ? 1 : 2], scope, explanation);
    } else {
        Random before = *scope->random;
        for (uint32_t i = 0; i < expr_own_arguments(expr, expr->argument_count); i++)
            trace(&expr->arguments[i], scope, explanation);
        *scope->random = before;
        value = expr_value(expr, scope);
    }
    if (is_input(expr, value))
        add_input(explanation, expr, value);
    explanation->decider = expr;
    return value;
}

void expr_explain(const Expr *expr, Scope *scope, Random random, Explanation *explanation)
{
    // The scope itself is lent, not a copy, since the world's functions may reach it by the actor.
    Random *stream = scope->random;
    scope->random = &random;
    explanation->count = 0;
    explanation->holds = trace_holds(expr, scope, explanation);
    scope->random = stream;
}
