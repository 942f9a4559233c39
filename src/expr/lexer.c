// Splits an expression into tokens, one at a time. It also knows the symbols of other languages, so
// as to say what to write instead.
#include "expr/lexer.h"

#include <string.h>

#include "base/array.h"
#include "base/number.h"
#include "expr/expr.h"

const char *const expr_keywords[] = {"and", "or", "not", "true", "false", NULL};

// Word processors and web pages leave the last three behind.
static const char *const spaces[] = {" ", "\t", "\r", "\n", "\u00A0", "\u202F", "\u3000"};

#define STRAIGHT_QUOTES "text goes in straight single quotes, 'like this', not in "

typedef struct {
    const char *text;
    const char *refusal; // NULL if the language has it
    const char *advice;  // may be NULL
} Symbol;

// Each comes before any that it begins with.
static const Symbol symbols[] = {
    {"===", "write '==' in place of '==='"},
    {"!==", "write '!=' in place of '!=='"},
    {"=<", "write '<=' in place of '=<'"},
    {"=>", "write '>=' in place of '=>'"},
    {"<>", "write '!=' in place of '<>'"},
    {"~=", "write '!=' in place of '~='"},
    {"&&", "write 'and' in place of '&&'"},
    {"||", "write 'or' in place of '||'"},
    {"**", "there is no '**'", "multiply, or use sqrt(x)"},
    {"=="},
    {"!="},
    {"<="},
    {">="},
    {"<"},
    {">"},
    {"+"},
    {"-"},
    {"*"},
    {"/"},
    {"%"},
    {"("},
    {")"},
    {","},
    {"."},
    {"=", "write '==' to compare, in place of '='", "only the set action assigns"},
    {"&", "write 'and' in place of '&'"},
    {"|", "write 'or' in place of '|'"},
    {"!", "write 'not' in place of '!'"},
    {"^", "there is no '^'", "multiply, or use sqrt(x)"},
    {"?", "write if(condition, a, b) in place of '?' and ':'"},
    {"[", "in an expression a point is written point(x, y), with no '['"},
    {"\"", STRAIGHT_QUOTES "double quotes"},
    {"`", STRAIGHT_QUOTES "backquotes"},
    {"´", STRAIGHT_QUOTES "accents"},
    {"‘", STRAIGHT_QUOTES "curly quotes"},
    {"’", STRAIGHT_QUOTES "curly quotes"},
    {"“", STRAIGHT_QUOTES "curly quotes"},
    {"”", STRAIGHT_QUOTES "curly quotes"},
    {"„", STRAIGHT_QUOTES "curly quotes"},
    {"≤", "write '<=' in place of '≤'"},
    {"≥", "write '>=' in place of '≥'"},
    {"≠", "write '!=' in place of '≠'"},
    {"×", "write '*' in place of '×'"},
    {"÷", "write '/' in place of '÷'"},
    {"−", "write a plain '-' in place of the minus sign '−'"},
    {"–", "write a plain '-' in place of the dash '–'"},
    {"—", "write a plain '-' in place of the dash '—'"},
    {"（", "write '(' in place of the full-width '（'"},
    {"）", "write ')' in place of the full-width '）'"},
    {"，", "write ',' in place of the full-width '，'"},
    {"°", "angles are in degrees already", "leave out the '°'"},
};

static bool starts_with(const char *text, const char *prefix)
{
    return *text == *prefix && strncmp(text, prefix, strlen(prefix)) == 0;
}

static size_t space_length(const char *at)
{
    for (size_t i = 0; i < COUNT_OF(spaces); i++)
        if (starts_with(at, spaces[i]))
            return strlen(spaces[i]);
    return 0;
}

static const Symbol *symbol_at(const char *at)
{
    for (size_t i = 0; i < COUNT_OF(symbols); i++)
        if (starts_with(at, symbols[i].text))
            return &symbols[i];
    return NULL;
}

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static bool is_name_byte(const char *at)
{
    if ((unsigned char)*at >= 0x80)
        return !symbol_at(at) && !space_length(at);
    return (*at >= 'a' && *at <= 'z') || (*at >= 'A' && *at <= 'Z') || *at == '_' || is_digit(*at);
}

bool token_is(const Token *token, const char *text)
{
    return strncmp(token->start, text, token->length) == 0 && text[token->length] == '\0';
}

bool token_resembles(const Token *token, const char *word)
{
    for (uint32_t i = 0; i < token->length; i++)
        if ((token->start[i] | ' ') != word[i])
            return false;
    return word[token->length] == '\0';
}

static void read_word(Token *token)
{
    token->kind = TOKEN_NAME;
    while (is_name_byte(token->start + token->length))
        token->length++;
    for (const char *const *keyword = expr_keywords; *keyword; keyword++)
        if (token_is(token, *keyword))
            token->kind = TOKEN_SYMBOL;
}

static bool read_number(Token *token, Error *error)
{
    token->kind = TOKEN_NUMBER;
    token->length = (uint32_t)number_parse(token->start, &token->number);
    if (token->length == 0 || isinf(token->number))
        return error_set(error, ERROR_INPUT, "this number is too large, or has too many digits");
    if (is_name_byte(token->start + token->length))
        return error_set(error, ERROR_INPUT,
                         "a number takes no unit or suffix, and a name cannot start with a digit");
    return true;
}

bool is_escape(const char *at)
{
    return at[0] == '\\' && (at[1] == '\'' || at[1] == '\\');
}

static bool read_text(Token *token, Error *error)
{
    const char *at = token->start + 1;
    while (*at && *at != '\'')
        at += is_escape(at) ? 2 : 1;
    if (!*at || at[1] == '\'' || is_name_byte(at + 1))
        return error_set(error, ERROR_INPUT, "this text has no closing straight quote") ||
               error_advise(error, "a quote inside text needs a "
                                   "backslash before it, which JSON writes twice: 'it\\\\'s'");
    token->kind = TOKEN_TEXT;
    token->length = (uint32_t)(at + 1 - token->start);
    return true;
}

static bool read_symbol(Token *token, Error *error)
{
    const Symbol *symbol = symbol_at(token->start);
    char character = *token->start;
    if (!symbol && (character < ' ' || character > '~'))
        return error_set(error, ERROR_INPUT, "unexpected control character %d", character);
    if (!symbol)
        return error_set(error, ERROR_INPUT, "unexpected '%c'", character);
    if (symbol->refusal)
        return error_set(error, ERROR_INPUT, "%s", symbol->refusal) ||
               (symbol->advice && error_advise(error, "%s", symbol->advice));
    token->kind = TOKEN_SYMBOL;
    token->length = (uint32_t)strlen(symbol->text);
    return true;
}

bool token_read(const char *at, Token *token, Error *error)
{
    while (space_length(at))
        at += space_length(at);
    *token = (Token){.kind = TOKEN_END, .start = at};
    if (*at == '\0')
        return true;
    if (is_digit(*at) || (*at == '.' && is_digit(at[1])))
        return read_number(token, error);
    if (*at == '\'')
        return read_text(token, error);
    if (!is_name_byte(at))
        return read_symbol(token, error);
    read_word(token);
    return true;
}

bool expr_is_name(const char *text)
{
    Token token = {.start = text};
    read_word(&token);
    return token.kind == TOKEN_NAME && token.length > 0 && !text[token.length] && !is_digit(*text);
}
