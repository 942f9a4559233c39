// The functions that need no world.
#include "base/array.h"
#include "base/trig.h"
#include "expr/operators.h"

static double argument(const Expr *expr, uint32_t index, Scope *scope)
{
    return expr_scalar(&expr->arguments[index], scope);
}

static double extreme(const Expr *expr, Scope *scope, double (*pick)(double, double))
{
    double result = argument(expr, 0, scope);
    for (uint32_t i = 1; i < expr->argument_count; i++) {
        double next = argument(expr, i, scope);
        result = isunordered(result, next) ? UNSET : pick(result, next);
    }
    return result;
}

static double call_min(const Expr *expr, Scope *scope)
{
    return extreme(expr, scope, lesser);
}

static double call_max(const Expr *expr, Scope *scope)
{
    return extreme(expr, scope, greater);
}

static double call_abs(const Expr *expr, Scope *scope)
{
    return fabs(argument(expr, 0, scope));
}

static double call_clamp(const Expr *expr, Scope *scope)
{
    double value = argument(expr, 0, scope);
    double low = argument(expr, 1, scope);
    double high = argument(expr, 2, scope);
    return isunordered(low, high) ? UNSET : clamp(value, low, high);
}

static double call_floor(const Expr *expr, Scope *scope)
{
    return floor(argument(expr, 0, scope));
}

static double call_sqrt(const Expr *expr, Scope *scope)
{
    double square = argument(expr, 0, scope);
    return square >= 0 ? sqrt(square) : UNSET;
}

static double call_sin(const Expr *expr, Scope *scope)
{
    double degrees = argument(expr, 0, scope);
    return isfinite(degrees) ? trig_direction(degrees).y : UNSET;
}

static double call_cos(const Expr *expr, Scope *scope)
{
    double degrees = argument(expr, 0, scope);
    return isfinite(degrees) ? trig_direction(degrees).x : UNSET;
}

static double call_atan2(const Expr *expr, Scope *scope)
{
    double y = argument(expr, 0, scope);
    double x = argument(expr, 1, scope);
    return isfinite(x) && isfinite(y) ? trig_angle((Vec2){x, y}) : UNSET;
}

static double call_dot(const Expr *expr, Scope *scope)
{
    Vec3 first = expr_point(&expr->arguments[0], scope);
    return vec3_dot(first, expr_point(&expr->arguments[1], scope));
}

static double call_length(const Expr *expr, Scope *scope)
{
    return vec3_length(expr_point(expr->arguments, scope));
}

static Vec3 call_point(const Expr *expr, Scope *scope)
{
    double x = argument(expr, 0, scope);
    double y = argument(expr, 1, scope);
    double z = expr->argument_count > 2 ? argument(expr, 2, scope) : 0;
    return whole_point((Vec3){x, y, z});
}

static double call_random(const Expr *expr, Scope *scope)
{
    uint32_t count = expr->argument_count;
    double low = count == 2 ? argument(expr, 0, scope) : 0;
    double high = count > 0 ? argument(expr, count - 1, scope) : 1;
    return random_between(scope->random, low, high);
}

static const Expr *branch(const Expr *expr, Scope *scope)
{
    return &expr->arguments[expr_holds(expr->arguments, scope) ? 1 : 2];
}

static double call_if_scalar(const Expr *expr, Scope *scope)
{
    return expr_scalar(branch(expr, scope), scope);
}

static Vec3 call_if_point(const Expr *expr, Scope *scope)
{
    return expr_point(branch(expr, scope), scope);
}

#define THREE_NUMBERS TYPES_NUMBER, TYPES_NUMBER, TYPES_NUMBER
#define EIGHT_NUMBERS THREE_NUMBERS, THREE_NUMBERS, TYPES_NUMBER, TYPES_NUMBER

const ExprFunction expr_functions[] = {
    {.name = "is_set",
     .help = "Whether a value is set.",
     .result = TYPE_BOOL,
     .parameters = {TYPES_ANY},
     .scalar = evaluate_is_set},
    {.name = "min",
     .help = "The least of two or more numbers.",
     .result = TYPE_NUMBER,
     .parameters = {EIGHT_NUMBERS},
     .optional = 6,
     .scalar = call_min},
    {.name = "max",
     .help = "The greatest of two or more numbers.",
     .result = TYPE_NUMBER,
     .parameters = {EIGHT_NUMBERS},
     .optional = 6,
     .scalar = call_max},
    {.name = "abs",
     .help = "A number without its sign.",
     .result = TYPE_NUMBER,
     .parameters = {TYPES_NUMBER},
     .scalar = call_abs},
    {.name = "clamp",
     .help = "clamp(x, low, high): x, kept within the two limits.",
     .result = TYPE_NUMBER,
     .parameters = {THREE_NUMBERS},
     .scalar = call_clamp},
    {.name = "floor",
     .help = "A number rounded down to a whole one.",
     .result = TYPE_NUMBER,
     .parameters = {TYPES_NUMBER},
     .scalar = call_floor},
    {.name = "sqrt",
     .help = "The square root; unset below zero.",
     .result = TYPE_NUMBER,
     .parameters = {TYPES_NUMBER},
     .scalar = call_sqrt},
    {.name = "sin",
     .help = "The sine of an angle in degrees.",
     .result = TYPE_NUMBER,
     .parameters = {TYPES_NUMBER},
     .scalar = call_sin},
    {.name = "cos",
     .help = "The cosine of an angle in degrees.",
     .result = TYPE_NUMBER,
     .parameters = {TYPES_NUMBER},
     .scalar = call_cos},
    {.name = "atan2",
     .help = "atan2(y, x): the direction of that point, from -180 to 180 degrees.",
     .result = TYPE_NUMBER,
     .parameters = {TYPES_NUMBER, TYPES_NUMBER},
     .scalar = call_atan2},
    {.name = "dot",
     .help = "The dot product of two points.",
     .result = TYPE_NUMBER,
     .parameters = {TYPES_POINT, TYPES_POINT},
     .scalar = call_dot},
    {.name = "length",
     .help = "How far a point is from the origin.",
     .result = TYPE_NUMBER,
     .parameters = {TYPES_POINT},
     .scalar = call_length},
    {.name = "point",
     .help = "point(x, y) or point(x, y, z).",
     .result = TYPE_POINT,
     .parameters = {THREE_NUMBERS},
     .optional = 1,
     .point = call_point},
    {.name = "random",
     .help = "random(), random(high) or random(low, high): uniform, by default from 0 up to 1.",
     .result = TYPE_NUMBER,
     .parameters = {TYPES_NUMBER, TYPES_NUMBER},
     .optional = 2,
     .flags = EXPR_VOLATILE | EXPR_RANDOM,
     .scalar = call_random},
    {.name = "if",
     .help = "if(condition, a, b): a if the condition holds, and otherwise b.",
     .result = TYPE_NONE,
     .parameters = {TYPES_BOOL, TYPES_ANY, TYPES_ANY},
     .scalar = call_if_scalar,
     .point = call_if_point},
};

const uint32_t expr_function_count = COUNT_OF(expr_functions);
