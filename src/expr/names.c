// Finds what a name in an expression stands for, or says what was probably meant.
#include <stdio.h>
#include <string.h>

#include "base/suggest.h"
#include "expr/compiler.h"
#include "expr/operators.h"

// Sets of FunctionForm.
enum {
    FORMS_CALL = 1 << FORM_CALL,
    FORMS_PROPERTY = 1 << FORM_PROPERTY,
    FORMS_BARE = 1 << FORM_NAME | FORMS_PROPERTY,
};

// The caller's functions and then the language's own; NULL past the last.
static const ExprFunction *function_at(const ExprNames *names, uint32_t index)
{
    if (index < names->function_count)
        return &names->functions[index];
    index -= names->function_count;
    return index < expr_function_count ? &expr_functions[index] : NULL;
}

static const ExprFunction *find_function(const ExprNames *names, const Token *name, unsigned forms)
{
    const ExprFunction *function = NULL;
    for (uint32_t i = 0; (function = function_at(names, i)); i++)
        if (forms & 1U << function->form && token_is(name, function->name))
            break;
    return function;
}

static const Variable *find_alias(const ExprNames *names, const Token *name)
{
    for (uint32_t i = 0; i < names->alias_count; i++)
        if (token_is(name, names->aliases[i].name))
            return names->aliases[i].variable;
    return NULL;
}

// From the last, since an author's variables follow the built-in ones.
static const Variable *find_variable(const ExprNames *names, const Token *name)
{
    for (uint32_t i = names->variable_count; i-- > 0;)
        if (token_is(name, names->variables[i].name))
            return &names->variables[i];
    return NULL;
}

static const Constant *find_constant(const ExprNames *names, const Token *name)
{
    for (uint32_t i = 0; i < names->constant_count; i++)
        if (token_is(name, names->constants[i].name))
            return &names->constants[i];
    return NULL;
}

static const Member *find_member(const ExprNames *names, const Token *name)
{
    for (uint32_t i = 0; i < names->member_count; i++)
        if (token_is(name, names->members[i].name))
            return &names->members[i];
    return NULL;
}

// A Suggestion for a token, which is not NUL-terminated.
typedef struct {
    char wanted[SUGGESTION_MAX_LENGTH + 1];
    Suggestion suggestion;
} Guess;

static Suggestion *guess_begin(Guess *guess, const Token *name)
{
    snprintf(guess->wanted, sizeof guess->wanted, "%.*s", TOKEN_TEXT_OF(name));
    guess->suggestion = (Suggestion){.wanted = guess->wanted};
    return &guess->suggestion;
}

static void offer_functions(Suggestion *suggestion, const ExprNames *names, unsigned forms)
{
    const ExprFunction *function = NULL;
    for (uint32_t i = 0; (function = function_at(names, i)); i++)
        if (forms & 1U << function->form)
            suggestion_offer(suggestion, function->name);
}

static void offer_bare_names(Suggestion *suggestion, const ExprNames *names)
{
    for (uint32_t i = 0; i < names->alias_count; i++)
        suggestion_offer(suggestion, names->aliases[i].name);
    for (uint32_t i = 0; i < names->variable_count; i++)
        suggestion_offer(suggestion, names->variables[i].name);
    for (uint32_t i = 0; i < names->constant_count; i++)
        suggestion_offer(suggestion, names->constants[i].name);
    offer_functions(suggestion, names, FORMS_BARE);
    if (names->candidate != TYPE_NONE)
        suggestion_offer(suggestion, "candidate");
    for (const char *const *keyword = expr_keywords; *keyword; keyword++)
        suggestion_offer(suggestion, *keyword);
}

static bool means_unset(const Token *name)
{
    static const char *const words[] = {"null", "nil", "none", "unset", "nullptr", "undefined"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (token_resembles(name, words[i]))
            return true;
    return false;
}

static bool advise_on_name(Compiler *compiler, const Token *name)
{
    if (means_unset(name))
        return compiler_advise(
            compiler, "is_set(x) tests for an unset value, and the clear action makes one");
    if (token_is(name, "candidate"))
        return compiler_advise(compiler, "it has a meaning only in a 'where' or a 'best'");
    if (token_is(name, "other"))
        return compiler_advise(compiler, "it has a meaning only where count, sum, best or nearest "
                                         "goes through a group");
    Guess guess;
    Suggestion *suggestion = guess_begin(&guess, name);
    offer_bare_names(suggestion, compiler->names);
    if (compiler->groups > 0)
        suggestion_offer(suggestion, "other");
    if (*suggestion_text(suggestion))
        return suggestion_advise(suggestion, compiler->error);
    bool compared = compiler->stack.count > 0;
    TypeSet types = compared ? 1U << compiler_top(compiler, 0)->type : compiler->wanted;
    if (types & TYPES_TEXT)
        return compiler_advise(compiler, "text goes in single quotes, 'like this'");
    return types & TYPES_AGENT && compiler_advise(compiler, "an agent is written agent('name')");
}

static bool fail_as_unknown(Compiler *compiler, const char *words, const Token *name)
{
    (void)compiler_fail(compiler, name->start, "%s '%.*s'", words, TOKEN_TEXT_OF(name));
    compiler->error->code = CODE_UNKNOWN_NAME;
    return false;
}

static bool fail_on_name(Compiler *compiler, const Token *name)
{
    const ExprNames *names = compiler->names;
    const ExprFunction *function = find_function(names, name, FORMS_CALL);
    if (function)
        return compiler_fail(compiler, name->start, "'%s' is a function", function->name) ||
               compiler_advise(compiler, "write %s(...)", function->name);
    const Member *member = find_member(names, name);
    if (member && !names->variables)
        return compiler_fail(compiler, name->start, "there is no agent here for '%s' to belong to",
                             member->name) ||
               compiler_advise(compiler, "write agent('name').%s", member->name);
    return fail_as_unknown(compiler, "unknown name", name) || advise_on_name(compiler, name);
}

bool name_push(Compiler *compiler, const Token *name)
{
    const ExprNames *names = compiler->names;
    const Variable *variable = find_alias(names, name);
    const Constant *constant = variable ? NULL : find_constant(names, name);
    if (!variable && !constant)
        variable = find_variable(names, name);
    Expr term = {0};
    if (compiler->groups > 0 && token_is(name, "other")) {
        if (variable || constant)
            return compiler_fail(compiler, name->start,
                                 "here 'other' is each member of the group, but it is also a name "
                                 "of your own") ||
                   compiler_advise(compiler, "rename yours");
        evaluate_as_other(&term);
    } else if (variable) {
        evaluate_as_variable(&term, variable);
    } else if (constant) {
        term = (Expr){.type = constant->type, .param = true};
        evaluate_as_constant(&term, constant->value);
    } else if (names->candidate != TYPE_NONE && token_is(name, "candidate")) {
        term.type = names->candidate;
        evaluate_as_candidate(&term);
    } else {
        const ExprFunction *function = find_function(names, name, FORMS_BARE);
        return function ? term_call(compiler, function, 0, name->start)
                        : fail_on_name(compiler, name);
    }
    return term_push(compiler, term, 0, name->start);
}

static ScalarFunction *find_axis(const Token *name)
{
    if (token_is(name, "x"))
        return evaluate_x;
    if (token_is(name, "y"))
        return evaluate_y;
    return token_is(name, "z") ? evaluate_z : NULL;
}

static bool push_coordinate(Compiler *compiler, const Token *name, const char *start)
{
    Expr term = {.kind = TERM_COMPUTED, .type = TYPE_NUMBER, .scalar = find_axis(name)};
    if (!term.scalar)
        return compiler_fail(compiler, name->start, "a point has x, y and z, but no '%.*s'",
                             TOKEN_TEXT_OF(name));
    return term_push(compiler, term, 1, start);
}

static bool fail_on_member(Compiler *compiler, const Token *name)
{
    const ExprNames *names = compiler->names;
    if (find_axis(name))
        return compiler_fail(compiler, name->start, "an agent has no '%c'", *name->start) ||
               compiler_advise(compiler, "write .position.%c", *name->start);
    Guess guess;
    Suggestion *suggestion = guess_begin(&guess, name);
    for (uint32_t i = 0; i < names->member_count; i++)
        suggestion_offer(suggestion, names->members[i].name);
    offer_functions(suggestion, names, FORMS_PROPERTY);
    return fail_as_unknown(compiler, "no agent has a key, stat or property", name) ||
           suggestion_advise(suggestion, compiler->error);
}

static bool has_namesake(const ExprNames *names, const Member *member)
{
    for (const Member *later = member + 1; later < names->members + names->member_count; later++)
        if (strcmp(later->name, member->name) == 0)
            return true;
    return false;
}

bool name_push_member(Compiler *compiler, const Token *name, const char *start)
{
    const ExprNames *names = compiler->names;
    Expr *owner = compiler_top(compiler, 0);
    TypeSet types = TYPES_PLACE;
    if (owner->type == TYPE_NONE)
        types = find_axis(name) ? TYPES_POINT : TYPES_AGENT;
    if (!term_require(compiler, owner, types, "'.'"))
        return false;
    if (owner->type == TYPE_POINT)
        return push_coordinate(compiler, name, start);

    const Member *member = find_member(names, name);
    if (!member) {
        const ExprFunction *property = find_function(names, name, FORMS_PROPERTY);
        return property ? term_call(compiler, property, 1, start) : fail_on_member(compiler, name);
    }
    Expr term = {
        .kind = TERM_MEMBER,
        .type = has_namesake(names, member) ? TYPE_NONE : member->type,
        .flags = EXPR_VOLATILE,
        .member = member,
        .scalar = names->member_scalar,
        .point = names->member_point,
    };
    return term_push(compiler, term, 1, start);
}

static bool fail_on_function(Compiler *compiler, const Token *name)
{
    const ExprNames *names = compiler->names;
    const ExprFunction *bare = find_function(names, name, FORMS_BARE);
    if (bare && bare->form == FORM_PROPERTY)
        return compiler_fail(compiler, name->start, "'%s' is not a function", bare->name) ||
               compiler_advise(compiler, "write %s, or Target.%s for another agent's", bare->name,
                               bare->name);
    if (bare || find_variable(names, name) || find_constant(names, name))
        return compiler_fail(compiler, name->start, "'%.*s' is not a function",
                             TOKEN_TEXT_OF(name)) ||
               compiler_advise(compiler, "leave out the brackets, or put an operator before them");
    Guess guess;
    Suggestion *suggestion = guess_begin(&guess, name);
    offer_functions(suggestion, names, FORMS_CALL);
    suggestion_offer(suggestion, "not");
    return compiler_fail(compiler, name->start, "unknown function '%.*s'", TOKEN_TEXT_OF(name)) ||
           suggestion_advise(suggestion, compiler->error);
}

const ExprFunction *name_of_function(Compiler *compiler, const Token *name)
{
    const ExprFunction *function = find_function(compiler->names, name, FORMS_CALL);
    if (!function)
        fail_on_function(compiler, name);
    return function;
}
