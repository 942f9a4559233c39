// The grammar, by recursive descent. Each rule leaves one term on the compiler's stack.
//
//     or         = and {"or" and}
//     and        = not {"and" not}
//     not        = "not" not | comparison
//     comparison = sum [("==" | "!=" | "<" | "<=" | ">" | ">=") sum]
//     sum        = product {("+" | "-") product}
//     product    = signed {("*" | "/" | "%") signed}
//     signed     = ("-" | "+") signed | primary {"." name}
//     primary    = number | text | "true" | "false" | name ["(" [or {"," or}] ")"] | "(" or ")"
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "expr/compiler.h"
#include "expr/operators.h"

typedef bool Rule(Compiler *compiler);

static Rule parse_or;

static bool advance(Compiler *compiler)
{
    compiler->end = compiler->token.start + compiler->token.length;
    bool read = token_read(compiler->end, &compiler->token, compiler->error);
    compiler->fault = compiler->token.start;
    return read;
}

static bool next_is(const Compiler *compiler, const char *symbol)
{
    return token_is(&compiler->token, symbol);
}

static bool next_is_one_of(const Compiler *compiler, const char *signs)
{
    const Token *token = &compiler->token;
    return token->kind == TOKEN_SYMBOL && token->length == 1 && strchr(signs, *token->start);
}

static bool fail_on_token(Compiler *compiler, const char *expected)
{
    const Token *token = &compiler->token;
    const char *at = token->start;
    if (token->kind == TOKEN_END)
        return compiler_fail(compiler, at, "expected %s, but the expression ends", expected);
    if (*at == ',' && at == compiler->end && at[1] >= '0' && at[1] <= '9')
        return compiler_fail(compiler, at, "write a decimal point, as in 0.5, not a decimal comma");
    if (next_is(compiler, "not"))
        return compiler_fail(compiler, at, "expected %s", expected) ||
               compiler_advise(compiler, "here 'not' needs brackets: (not x)");
    for (const char *const *keyword = expr_keywords; *keyword; keyword++)
        if (token->kind == TOKEN_NAME && token_resembles(token, *keyword))
            return compiler_fail(compiler, at, "write '%s' in lower case, not '%.*s'", *keyword,
                                 TOKEN_TEXT_OF(token));
    return compiler_fail(compiler, at, "expected %s, but found '%.*s'", expected,
                         TOKEN_TEXT_OF(token));
}

static bool deepen(Compiler *compiler)
{
    return ++compiler->depth <= EXPR_MAX_DEPTH ||
           compiler_fail(compiler, compiler->token.start,
                         "the expression is nested more than %d deep", EXPR_MAX_DEPTH);
}

// Takes one token, and then what `rule` reads, one level deeper.
static bool parse_nested(Compiler *compiler, Rule *rule)
{
    bool parsed = deepen(compiler) && advance(compiler) && rule(compiler);
    compiler->depth--;
    return parsed;
}

static bool parse_literal(Compiler *compiler, ValueType type, double value)
{
    const char *start = compiler->token.start;
    Expr term = {.type = type};
    evaluate_as_constant(&term, (Value){.scalar = value});
    return advance(compiler) && term_push(compiler, term, 0, start);
}

static bool parse_text(Compiler *compiler)
{
    const Token *token = &compiler->token;
    char *text = ARENA_NEW(compiler->arena, char, token->length);
    if (!text)
        return error_memory(compiler->error);
    size_t length = 0;
    for (uint32_t i = 1; i + 1 < token->length; i++) {
        i += is_escape(token->start + i);
        text[length++] = token->start[i];
    }
    Texts *texts = compiler->names->texts;
    TextId id = texts ? texts_add(texts, text, compiler->error) : text_id(text);
    return id != 0 && parse_literal(compiler, TYPE_TEXT, (double)id);
}

static bool parse_arguments(Compiler *compiler)
{
    if (next_is(compiler, ")"))
        return true;
    uint32_t per_member = compiler->calling->per_member, groups = compiler->groups;
    bool parsed = parse_or(compiler);
    for (uint32_t index = 1; parsed && next_is(compiler, ","); index++) {
        compiler->groups += index == per_member;
        parsed = advance(compiler) && parse_or(compiler);
    }
    compiler->groups = groups;
    return parsed;
}

static bool parse_bracketed(Compiler *compiler, Rule *rule, const char *expected)
{
    if (!parse_nested(compiler, rule))
        return false;
    return next_is(compiler, ")") ? advance(compiler) : fail_on_token(compiler, expected);
}

static bool parse_name(Compiler *compiler)
{
    Token name = compiler->token;
    if (!advance(compiler))
        return false;
    if (!next_is(compiler, "("))
        return name_push(compiler, &name);
    const ExprFunction *function = compiler->calling = name_of_function(compiler, &name);
    uint32_t before = compiler->stack.count;
    return function && parse_bracketed(compiler, parse_arguments, "',' or ')'") &&
           term_call(compiler, function, compiler->stack.count - before, name.start);
}

static bool parse_primary(Compiler *compiler)
{
    if (compiler->token.kind == TOKEN_NUMBER)
        return parse_literal(compiler, TYPE_NUMBER, compiler->token.number);
    if (compiler->token.kind == TOKEN_TEXT)
        return parse_text(compiler);
    if (compiler->token.kind == TOKEN_NAME)
        return parse_name(compiler);
    if (next_is(compiler, "true") || next_is(compiler, "false"))
        return parse_literal(compiler, TYPE_BOOL, next_is(compiler, "true"));
    if (next_is(compiler, "("))
        return parse_bracketed(compiler, parse_or, "')'");
    return fail_on_token(compiler, "a value");
}

static bool parse_members(Compiler *compiler)
{
    const char *start = compiler->token.start;
    uint32_t depth = compiler->depth;
    if (!parse_primary(compiler))
        return false;
    while (next_is(compiler, ".")) {
        if (!deepen(compiler) || !advance(compiler))
            return false;
        Token name = compiler->token;
        if (name.kind != TOKEN_NAME)
            return fail_on_token(compiler, "a name after '.'");
        if (!advance(compiler) || !name_push_member(compiler, &name, start))
            return false;
    }
    compiler->depth = depth;
    return true;
}

static bool parse_signed(Compiler *compiler)
{
    if (!next_is_one_of(compiler, "+-"))
        return parse_members(compiler);
    const char *start = compiler->token.start;
    if (!parse_nested(compiler, parse_signed) ||
        !term_require(compiler, compiler_top(compiler, 0), TYPES_NUMBER | TYPES_POINT, "a sign"))
        return false;
    Expr term = {.kind = TERM_COMPUTED, .type = compiler_top(compiler, 0)->type};
    evaluate_as_negation(&term);
    return *start == '+' || term_push(compiler, term, 1, start);
}

static bool parse_arithmetic(Compiler *compiler, const char *signs, Rule *operand)
{
    const char *start = compiler->token.start;
    if (!operand(compiler))
        return false;
    if (!next_is_one_of(compiler, signs))
        return true;
    const char user[] = {'\'', *compiler->token.start, '\'', '\0'};
    if (!term_require(compiler, compiler_top(compiler, 0), TYPES_NUMBER | TYPES_POINT, user))
        return false;
    ValueType type = compiler_top(compiler, 0)->type;
    uint32_t count = 1;
    for (; next_is_one_of(compiler, signs); count++) {
        char sign = *compiler->token.start;
        if (!advance(compiler) || !operand(compiler) ||
            !term_require_operand(compiler, sign, &type))
            return false;
    }
    Expr term = {.kind = TERM_COMPUTED, .type = type};
    evaluate_as_arithmetic(&term, compiler_top(compiler, count - 1), count);
    return term_push(compiler, term, count, start);
}

static bool parse_product(Compiler *compiler)
{
    return parse_arithmetic(compiler, "*/%", parse_signed);
}

static bool parse_sum(Compiler *compiler)
{
    return parse_arithmetic(compiler, "+-", parse_product);
}

static const Comparator *next_comparison(const Compiler *compiler)
{
    for (const Comparator *comparison = expr_comparisons; comparison->symbol; comparison++)
        if (next_is(compiler, comparison->symbol))
            return comparison;
    return NULL;
}

static bool parse_comparison(Compiler *compiler)
{
    const char *start = compiler->token.start;
    if (!parse_sum(compiler))
        return false;
    const Comparator *comparison = next_comparison(compiler);
    if (!comparison)
        return true;
    if (!advance(compiler) || !parse_sum(compiler))
        return false;
    if (next_comparison(compiler))
        return compiler_fail(compiler, compiler->token.start, "comparisons do not chain") ||
               compiler_advise(compiler, "write a < b and b < c");
    return term_compare(compiler, comparison, start);
}

static bool parse_not(Compiler *compiler)
{
    if (!next_is(compiler, "not"))
        return parse_comparison(compiler);
    const char *start = compiler->token.start;
    Expr term = {.kind = TERM_NOT, .type = TYPE_BOOL, .scalar = evaluate_not};
    return parse_nested(compiler, parse_not) &&
           term_require(compiler, compiler_top(compiler, 0), TYPES_BOOL, "'not'") &&
           term_push(compiler, term, 1, start);
}

static bool parse_logic(Compiler *compiler, TermKind kind, Rule *operand)
{
    const char *word = kind == TERM_AND ? "and" : "or";
    const char *user = kind == TERM_AND ? "'and'" : "'or'";
    const char *start = compiler->token.start;
    if (!operand(compiler))
        return false;
    if (!next_is(compiler, word))
        return true;
    for (uint32_t count = 1; term_require(compiler, compiler_top(compiler, 0), TYPES_BOOL, user);
         count++) {
        if (!next_is(compiler, word)) {
            Expr term = {.kind = kind, .type = TYPE_BOOL};
            term.scalar = kind == TERM_AND ? evaluate_and : evaluate_or;
            return term_push(compiler, term, count, start);
        }
        if (!advance(compiler) || !operand(compiler))
            break;
    }
    return false;
}

static bool parse_and(Compiler *compiler)
{
    return parse_logic(compiler, TERM_AND, parse_not);
}

static bool parse_or(Compiler *compiler)
{
    return parse_logic(compiler, TERM_OR, parse_and);
}

static bool parse_whole(Compiler *compiler)
{
    if (!advance(compiler))
        return false;
    if (compiler->token.kind == TOKEN_END)
        return compiler_fail(compiler, compiler->end, "the expression is empty");
    if (!parse_or(compiler))
        return false;
    if (compiler->token.kind != TOKEN_END)
        return fail_on_token(compiler, "an operator");
    return term_require(compiler, compiler_top(compiler, 0), compiler->wanted, "this field");
}

const Expr *expr_compile(const char *source, TypeSet wanted, const ExprNames *names, Arena *arena,
                         uint32_t *error_offset, Error *error)
{
    *error_offset = 0;
    size_t length = strlen(source);
    if (length > EXPR_MAX_LENGTH) {
        error_set(error, ERROR_INPUT, "the expression is longer than the limit of %d bytes",
                  EXPR_MAX_LENGTH);
        return NULL;
    }
    Expr *root = ARENA_NEW(arena, Expr, 1);
    const char *copy = arena_text(arena, source, length);
    if (!root || !copy) {
        error_memory(error);
        return NULL;
    }
    Compiler compiler = {
        .names = names, .wanted = wanted, .arena = arena, .error = error, .token.start = copy};
    bool parsed = parse_whole(&compiler);
    if (parsed) {
        assert(compiler.stack.count == 1 && compiler.depth == 0);
        *root = *compiler_top(&compiler, 0);
        root->source = copy;
        root->source_length = (uint32_t)length;
    } else {
        *error_offset = (uint32_t)(compiler.fault - copy);
    }
    free(compiler.stack.items);
    return parsed ? root : NULL;
}
