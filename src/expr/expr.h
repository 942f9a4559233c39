// Expressions: compiled and type-checked once into a constant tree, in which each node points at
// the function that evaluates it. The language knows operators, variables and pure functions; names
// such as `distance` come from a table that the world supplies.
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/random.h"
#include "expr/value.h"

typedef struct Actor Actor; // the world's view of the agent that is evaluating
typedef struct Expr Expr;

enum { EXPR_MAX_LENGTH = 4096, EXPR_MAX_DEPTH = 64, EXPR_MAX_ARGUMENTS = 8 };

enum { EXPR_SHARED_ROOM = 64 };

// See expr_share.
typedef struct {
    uint64_t known; // as bits
    double answers[EXPR_SHARED_ROOM];
} SharedAnswers;

// What an expression is evaluated against.
typedef struct {
    double *cells; // the agent's variables; NULL when there is no agent
    Random *random;
    Actor *actor;
    Value candidate;
    double other;          // the member of a group that is being asked about
    double margin;         // see EXPR_GRADUAL
    SharedAnswers *shared; // may be NULL
} Scope;

typedef double ScalarFunction(const Expr *expr, Scope *scope);
typedef Vec3 PointFunction(const Expr *expr, Scope *scope);

// What an expression depends on, besides constants and the agent's own variables.
enum {
    EXPR_VOLATILE = 1, // anything else, so that its value may differ in the next tick
    EXPR_RANDOM = 2,   // a draw from the scope's stream
    EXPR_TARGETED = 4, // for a function: the agent itself, unless given its most arguments
    EXPR_OWN = 8,      // for a function: the agent itself, always
    // For a volatile function: while its arguments keep their values, its result drifts no faster
    // than the world knows. A node that orders such a call against a steady value has this flag in
    // place of EXPR_VOLATILE, and lowers the scope's `margin` to the drift that would change it.
    EXPR_GRADUAL = 16,
    EXPR_OF_OTHER = 32, // the `other` of the nearest call round it that goes through a group
};

typedef enum {
    FORM_CALL,     // `name(arguments)`
    FORM_NAME,     // `name`
    FORM_PROPERTY, // `name` of the agent itself, with no argument, or `agent.name`, with one
} FunctionForm;

// One row of a table of functions.
typedef struct {
    const char *name;
    const char *help;
    FunctionForm form;
    ValueType result;                       // TYPE_NONE: that of its second argument
    TypeSet parameters[EXPR_MAX_ARGUMENTS]; // ends at the first 0
    uint32_t optional;                      // how many of the last parameters may be left out
    unsigned flags;
    ScalarFunction *scalar; // whichever of the two fits `result`
    PointFunction *point;
    const void *data; // a host program's own
    // If it goes through a group, the first argument that it evaluates for each member; else 0.
    uint32_t per_member;
} ExprFunction;

// The functions that the language has by itself. A table given in ExprNames shadows them.
extern const ExprFunction expr_functions[];
extern const uint32_t expr_function_count;

typedef enum {
    TERM_VARIABLE,
    TERM_CONSTANT, // a literal, a param, or what was folded from them, which keeps its arguments
    TERM_MEMBER,
    TERM_CALL,     // of a function that reads or draws something
    TERM_COMPUTED, // any other operator or function: it reads only its arguments, and all of them
    TERM_AND,
    TERM_OR,
    TERM_NOT,
    TERM_IF,
    TERM_OTHER,
} TermKind;

struct Expr {
    TermKind kind;
    char sign;  // the operator before this node, where it is a later operand of + - * / %
    char order; // '<' or '>', where it compares two numbers that way, with or without '='
    bool param; // whether it names a Constant
    ScalarFunction *scalar; // whichever of the two fits `type`
    PointFunction *point;
    const Expr *arguments; // operands too
    uint32_t argument_count;
    uint32_t cell; // of `variable`, or among SharedAnswers
    ValueType type;
    unsigned
        flags; // EXPR_VOLATILE, _RANDOM, _GRADUAL and _OF_OTHER, of this node and all beneath it
    Value constant;
    const Variable *variable;     // set if this node reads one of the agent's own
    const Member *member;         // set if it reads that of the agent in arguments[0]
    const ExprFunction *function; // set if it is a call
    const char *source;           // this node's text; NUL-terminated only at the root
    uint32_t source_length;
};

static inline double expr_scalar(const Expr *expr, Scope *scope)
{
    return expr->scalar(expr, scope);
}

static inline Vec3 expr_point(const Expr *expr, Scope *scope)
{
    return expr->point(expr, scope);
}

static inline Value expr_value(const Expr *expr, Scope *scope)
{
    if (expr->type == TYPE_POINT)
        return (Value){.point = expr_point(expr, scope)};
    return (Value){.scalar = expr_scalar(expr, scope)};
}

// As a condition: unset is false.
static inline bool expr_holds(const Expr *expr, Scope *scope)
{
    return expr_scalar(expr, scope) > 0;
}

// A param, or a named point of the map.
typedef struct {
    const char *name;
    ValueType type;
    Value value;
} Constant;

// A subtree's name for one of the agent's variables.
typedef struct {
    const char *name;
    const Variable *variable;
} Alias;

// The names that an expression may use. Aliases shadow constants, those variables (a later one an
// earlier), and those functions (an earlier one a later). Any part may be left zero.
typedef struct {
    const Alias *aliases;
    uint32_t alias_count;
    const Variable *variables; // NULL where there is no agent, as in `stop_when`
    uint32_t variable_count;
    const Constant *constants;
    uint32_t constant_count;
    const ExprFunction *functions;
    uint32_t function_count;
    const Member *members;
    uint32_t member_count;
    ScalarFunction *member_scalar; // these evaluate a node that has a `member`
    PointFunction *member_point;
    ValueType candidate; // TYPE_NONE where `candidate` means nothing
    Texts *texts;        // takes the text literals
} ExprNames;

// Compiles `source`, whose type must be in `wanted`, into `arena`. On failure `*error_offset` is
// the byte of `source` at which the fault lies.
const Expr *expr_compile(const char *source, TypeSet wanted, const ExprNames *names, Arena *arena,
                         uint32_t *error_offset, Error *error);

// A literal, whose text is `source`. NULL when memory runs out.
const Expr *expr_constant(ValueType type, Value value, const char *source, Arena *arena);
// Whether it was folded to `expr->constant`, as all arithmetic on literals and params is.
bool expr_is_constant(const Expr *expr);
// The cell of a variable that a condition looks at first, and is false at once unless that is above
// 0, as with `Alarm`, or `is_set(Target) and ...`; or NO_PREMISE.
uint32_t expr_premise(const Expr *condition);
#define NO_PREMISE UINT32_MAX
// Whether an expression can spell `text` as a name: letters of any script, digits and `_`, with no
// digit first, and none of the language's five keywords.
bool expr_is_name(const char *text);

// Edits expressions that were compiled with the same names, any of which may be NULL. In a scope
// that has `shared`, they then make each call about a group once between them.
void expr_share(const Expr *const *exprs, uint32_t count);

// Calls `visit` for `expr` and every node beneath it, parents first.
void expr_walk(const Expr *expr, void (*visit)(const Expr *node, void *data), void *data);

// One value that an expression read: a variable, a member, or a call such as `distance(Target)`.
typedef struct {
    const Expr *expr; // gives its text and type, and the variable if it is one
    Value value;
} Input;

enum { EXPR_MAX_INPUTS = 16 };

// Why an expression had its value.
typedef struct {
    const Expr *decider; // the smallest part that settled it: the first false term of an `and`
    bool holds;          // the value itself, as a condition
    uint32_t count;
    Input inputs[EXPR_MAX_INPUTS]; // in the order read, each text once; later ones are dropped
} Explanation;

// Evaluates `expr` again to explain it. `random` is the stream as it was before the evaluation that
// is being explained; the scope's own stream is left alone.
void expr_explain(const Expr *expr, Scope *scope, Random random, Explanation *explanation);
