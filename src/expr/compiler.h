// What the parser (grammar), the names (look-up) and the terms (types and folding) share while one
// expression is compiled. Every function that returns bool fails through compiler_fail.
#pragma once

#include "base/array.h"
#include "expr/expr.h"
#include "expr/lexer.h"
#include "expr/operators.h"

typedef struct {
    const ExprNames *names;
    TypeSet wanted;
    Arena *arena;
    Error *error;
    const char *fault; // where in the source the error lies
    Token token;       // the next one
    const char *end;   // of the token before it
    uint32_t depth;
    uint32_t groups; // how many arguments round this place are evaluated for each member of one
    const ExprFunction *calling; // whose brackets are being opened
    ARRAY(Expr) stack;           // finished terms that wait for their operator
} Compiler;

#define compiler_fail(compiler, at, ...)                                                           \
    ((compiler)->fault = (at), error_set((compiler)->error, ERROR_INPUT, __VA_ARGS__), false)
// Follows that, after `||`.
#define compiler_advise(compiler, ...) (error_advise((compiler)->error, __VA_ARGS__), false)

// The arguments of "%.*s" for a node's text, and for a token's.
#define TERM_TEXT(expr) (int)(expr)->source_length, (expr)->source
#define TOKEN_TEXT_OF(token) (int)(token)->length, (token)->start

// The term `back` places beneath the top of the stack.
static inline Expr *compiler_top(Compiler *compiler, uint32_t back)
{
    return &compiler->stack.items[compiler->stack.count - 1 - back];
}

// terms.c

// Replaces the top `count` terms by `term`, with them as its arguments. Its text runs from `start`
// to the last token taken. It is folded if they are all constant.
bool term_push(Compiler *compiler, Expr term, uint32_t count, const char *start);
// Checks that `term` has one of `types`. `user` is what needs them: "'+'", "distance".
bool term_require(Compiler *compiler, Expr *term, TypeSet types, const char *user);
// Checks the top term as the next operand of arithmetic that has `*type` so far, and updates that.
bool term_require_operand(Compiler *compiler, char sign, ValueType *type);
// Compares the two top terms.
bool term_compare(Compiler *compiler, const Comparator *comparison, const char *start);
// Calls `function` with the top `count` terms.
bool term_call(Compiler *compiler, const ExprFunction *function, uint32_t count, const char *start);

// names.c

// Pushes what a bare name stands for.
bool name_push(Compiler *compiler, const Token *name);
// Replaces the top term, which begins at `start`, by its member.
bool name_push_member(Compiler *compiler, const Token *name, const char *start);
// What `name(` calls, or NULL.
const ExprFunction *name_of_function(Compiler *compiler, const Token *name);
