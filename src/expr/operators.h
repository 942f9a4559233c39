// The functions that evaluate operators and leaves, for the compiler to choose from. Each evaluates
// its operands from left to right, one to a statement, since any of them may draw a random number.
#pragma once

#include "expr/expr.h"

// Each of these makes `expr` evaluate as a node of that sort.
void evaluate_as_constant(Expr *expr, Value value);
void evaluate_as_variable(Expr *expr, const Variable *variable);
void evaluate_as_candidate(Expr *expr);
void evaluate_as_other(Expr *expr);
// For two or more operands, joined by their signs.
void evaluate_as_arithmetic(Expr *expr, const Expr *operands, uint32_t count);
void evaluate_as_negation(Expr *expr);

ScalarFunction evaluate_and, evaluate_or, evaluate_not, evaluate_is_set;
ScalarFunction evaluate_x, evaluate_y, evaluate_z;

// An operator on two numbers.
typedef struct {
    ScalarFunction *by_shapes[3][3];
} Binary;

// The quickest of its functions for those operands.
ScalarFunction *binary_function(const Binary *binary, const Expr operands[2]);

typedef struct {
    const char *symbol;
    const Binary *scalars;
    ScalarFunction *points;  // NULL for those that order, and so take only numbers
    ScalarFunction *gradual; // of those; see EXPR_GRADUAL
} Comparator;

// Ends with a row of NULLs.
extern const Comparator expr_comparisons[];

// How many of a node's `count` arguments it evaluates just once, and not for each member of a
// group.
static inline uint32_t expr_own_arguments(const Expr *expr, uint32_t count)
{
    uint32_t per_member = expr->function ? expr->function->per_member : 0;
    return per_member > 0 && per_member < count ? per_member : count;
}

// A point that lacks a coordinate is unset as a whole.
static inline Vec3 whole_point(Vec3 point)
{
    return isnan(point.x) || isnan(point.y) || isnan(point.z) ? UNSET_POINT : point;
}
