// Evaluation. There is no interpreter: each node of an expression holds the C function that
// computes it, chosen once as it is compiled, for its operator and for what its operands are. Unset
// is NaN, so arithmetic passes it on by itself.
#include "expr/operators.h"

static double constant_scalar(const Expr *expr, Scope *scope)
{
    (void)scope;
    return expr->constant.scalar;
}

static Vec3 constant_point(const Expr *expr, Scope *scope)
{
    (void)scope;
    return expr->constant.point;
}

void evaluate_as_constant(Expr *expr, Value value)
{
    expr->kind = TERM_CONSTANT;
    expr->constant = value;
    expr->scalar = constant_scalar;
    expr->point = constant_point;
}

static double variable_scalar(const Expr *expr, Scope *scope)
{
    return scope->cells[expr->cell];
}

static Vec3 variable_point(const Expr *expr, Scope *scope)
{
    const double *cell = scope->cells + expr->cell;
    return (Vec3){cell[0], cell[1], cell[2]};
}

void evaluate_as_variable(Expr *expr, const Variable *variable)
{
    expr->kind = TERM_VARIABLE;
    expr->type = variable->type;
    expr->variable = variable;
    expr->cell = variable->cell;
    expr->scalar = variable_scalar;
    expr->point = variable_point;
}

static double candidate_scalar(const Expr *expr, Scope *scope)
{
    (void)expr;
    return scope->candidate.scalar;
}

static Vec3 candidate_point(const Expr *expr, Scope *scope)
{
    (void)expr;
    return scope->candidate.point;
}

void evaluate_as_candidate(Expr *expr)
{
    expr->kind = TERM_CALL;
    expr->flags = EXPR_VOLATILE;
    expr->scalar = candidate_scalar;
    expr->point = candidate_point;
}

static double read_other(const Expr *expr, Scope *scope)
{
    (void)expr;
    return scope->other;
}

void evaluate_as_other(Expr *expr)
{
    *expr = (Expr){.kind = TERM_OTHER,
                   .type = TYPE_AGENT,
                   .flags = EXPR_VOLATILE | EXPR_OF_OTHER,
                   .scalar = read_other};
}

static double quotient(double a, double b)
{
    return b == 0 ? UNSET : a / b;
}

static double any_modulo(double a, double b)
{
    if (b == 0 || !isfinite(a))
        return UNSET;
    double rest = fmod(a, b);
    if (rest == 0 || (rest < 0) == (b < 0))
        return rest;
    return rest + b == b ? 0 : rest + b;
}

static inline bool is_small_whole(double number)
{
    return number >= 1 && number < 0x1p31 && number == (int32_t)number;
}

// The result has the divisor's sign, so that an index or a heading wraps round below zero too.
static inline double modulo(double a, double b)
{
    // Counters and timers take this path, which is exact and several times faster than fmod.
    if (a >= 0 && a < 0x1p31 && is_small_whole(b))
        return (int32_t)a % (int32_t)b + (a - (int32_t)a);
    return any_modulo(a, b);
}

static double combine(char sign, double a, double b)
{
    switch (sign) {
    case '+':
        return a + b;
    case '-':
        return a - b;
    case '*':
        return a * b;
    case '/':
        return quotient(a, b);
    default:
        return modulo(a, b);
    }
}

// An operator has a function for each pair of ways to read its operands, since most are variables
// or constants, which cost less to read than to call.
#define READ_variable(operand) scope->cells[(operand).cell]
#define READ_constant(operand) (operand).constant.scalar
#define READ_other(operand) expr_scalar(&(operand), scope)

#define SHAPE(name, left, right, result)                                                           \
    static double name##_##left##_##right(const Expr *expr, Scope *scope)                          \
    {                                                                                              \
        const Expr *operands = expr->arguments;                                                    \
        double a = READ_##left(operands[0]);                                                       \
        double b = READ_##right(operands[1]);                                                      \
        return result;                                                                             \
    }

// Two constants are folded at once, so they need no function of their own.
#define BINARY(name, result)                                                                       \
    SHAPE(name, variable, variable, result)                                                        \
    SHAPE(name, variable, constant, result)                                                        \
    SHAPE(name, variable, other, result)                                                           \
    SHAPE(name, constant, variable, result)                                                        \
    SHAPE(name, constant, other, result)                                                           \
    SHAPE(name, other, variable, result)                                                           \
    SHAPE(name, other, constant, result)                                                           \
    SHAPE(name, other, other, result)                                                              \
    static const Binary name = {{                                                                  \
        {name##_variable_variable, name##_variable_constant, name##_variable_other},               \
        {name##_constant_variable, name##_other_other, name##_constant_other},                     \
        {name##_other_variable, name##_other_constant, name##_other_other},                        \
    }};

// The commonest, `n % 10`, for which the divisor is known to be a small whole number.
static double wrap_by_whole(const Expr *expr, Scope *scope)
{
    double a = expr_scalar(expr->arguments, scope), b = expr->arguments[1].constant.scalar;
    if (a >= 0 && a < 0x1p31)
        return (int32_t)a % (int32_t)b + (a - (int32_t)a);
    return any_modulo(a, b);
}

BINARY(add, (a + b))
BINARY(subtract, (a - b))
BINARY(multiply, (a * b))
BINARY(divide, quotient(a, b))
BINARY(wrap, modulo(a, b))
BINARY(less, (a < b))
BINARY(at_most, (a <= b))
BINARY(more, (a > b))
BINARY(at_least, (a >= b))
BINARY(equal, (a == b))
BINARY(unequal, (a < b || a > b)) // unlike C's, false if either is unset

#define GRADUAL(name, result)                                                                      \
    static double name(const Expr *expr, Scope *scope)                                             \
    {                                                                                              \
        double a = expr_scalar(&expr->arguments[0], scope);                                        \
        double b = expr_scalar(&expr->arguments[1], scope);                                        \
        scope->margin = lesser(scope->margin, fabs(a - b));                                        \
        return result;                                                                             \
    }

GRADUAL(gradually_less, (a < b))
GRADUAL(gradually_at_most, (a <= b))
GRADUAL(gradually_more, (a > b))
GRADUAL(gradually_at_least, (a >= b))

static int shape_of(const Expr *operand)
{
    return operand->kind == TERM_VARIABLE ? 0 : operand->kind == TERM_CONSTANT ? 1 : 2;
}

ScalarFunction *binary_function(const Binary *binary, const Expr operands[2])
{
    return binary->by_shapes[shape_of(&operands[0])][shape_of(&operands[1])];
}

// A chain is one node however long it is, so its length costs no stack.
static double number_chain(const Expr *expr, Scope *scope)
{
    double result = expr_scalar(&expr->arguments[0], scope);
    for (uint32_t i = 1; i < expr->argument_count; i++)
        result = combine(expr->arguments[i].sign, result, expr_scalar(&expr->arguments[i], scope));
    return result;
}

// Beside a point, a number stands for itself on every axis.
static Vec3 as_point(const Expr *expr, Scope *scope)
{
    if (expr->type == TYPE_POINT)
        return expr_point(expr, scope);
    double number = expr_scalar(expr, scope);
    return (Vec3){number, number, number};
}

static Vec3 point_chain(const Expr *expr, Scope *scope)
{
    Vec3 a = as_point(&expr->arguments[0], scope);
    for (uint32_t i = 1; i < expr->argument_count; i++) {
        char sign = expr->arguments[i].sign;
        Vec3 b = as_point(&expr->arguments[i], scope);
        a = (Vec3){combine(sign, a.x, b.x), combine(sign, a.y, b.y), combine(sign, a.z, b.z)};
    }
    return whole_point(a);
}

void evaluate_as_arithmetic(Expr *expr, const Expr *operands, uint32_t count)
{
    static const Binary *const pairs[] = {
        ['+'] = &add, ['-'] = &subtract, ['*'] = &multiply, ['/'] = &divide, ['%'] = &wrap,
    };
    const Binary *pair = pairs[(unsigned char)operands[1].sign];
    expr->scalar = count == 2 ? binary_function(pair, operands) : number_chain;
    if (count == 2 && pair == &wrap && operands[1].kind == TERM_CONSTANT &&
        is_small_whole(operands[1].constant.scalar))
        expr->scalar = wrap_by_whole;
    expr->point = point_chain;
}

// Subtracting from zero gives no negative zero.
static double negate_scalar(const Expr *expr, Scope *scope)
{
    return 0 - expr_scalar(expr->arguments, scope);
}

static Vec3 negate_point(const Expr *expr, Scope *scope)
{
    return vec3_sub((Vec3){0}, expr_point(expr->arguments, scope));
}

void evaluate_as_negation(Expr *expr)
{
    expr->scalar = negate_scalar;
    expr->point = negate_point;
}

static double equal_points(const Expr *expr, Scope *scope)
{
    Vec3 a = expr_point(&expr->arguments[0], scope);
    Vec3 b = expr_point(&expr->arguments[1], scope);
    return vec3_equal(a, b);
}

static double unequal_points(const Expr *expr, Scope *scope)
{
    Vec3 a = expr_point(&expr->arguments[0], scope);
    Vec3 b = expr_point(&expr->arguments[1], scope);
    return !isnan(a.x) && !isnan(b.x) && !vec3_equal(a, b);
}

const Comparator expr_comparisons[] = {
    {"==", &equal, equal_points},
    {"!=", &unequal, unequal_points},
    {"<", &less, NULL, gradually_less},
    {"<=", &at_most, NULL, gradually_at_most},
    {">", &more, NULL, gradually_more},
    {">=", &at_least, NULL, gradually_at_least},
    {NULL},
};

static inline bool holds(const Expr *term, Scope *scope)
{
    return term->variable ? scope->cells[term->cell] > 0 : expr_holds(term, scope);
}

double evaluate_and(const Expr *expr, Scope *scope)
{
    const Expr *end = expr->arguments + expr->argument_count;
    for (const Expr *term = expr->arguments; term < end; term++)
        if (!holds(term, scope))
            return 0;
    return 1;
}

double evaluate_or(const Expr *expr, Scope *scope)
{
    const Expr *end = expr->arguments + expr->argument_count;
    for (const Expr *term = expr->arguments; term < end; term++)
        if (holds(term, scope))
            return 1;
    return 0;
}

double evaluate_not(const Expr *expr, Scope *scope)
{
    return !holds(expr->arguments, scope);
}

double evaluate_is_set(const Expr *expr, Scope *scope)
{
    const Expr *value = expr->arguments;
    if (value->variable)
        return !isnan(scope->cells[value->cell]);
    return !isnan(value->type == TYPE_POINT ? expr_point(value, scope).x
                                            : expr_scalar(value, scope));
}

double evaluate_x(const Expr *expr, Scope *scope)
{
    return expr_point(expr->arguments, scope).x;
}

double evaluate_y(const Expr *expr, Scope *scope)
{
    return whole_point(expr_point(expr->arguments, scope)).y;
}

double evaluate_z(const Expr *expr, Scope *scope)
{
    return whole_point(expr_point(expr->arguments, scope)).z;
}
