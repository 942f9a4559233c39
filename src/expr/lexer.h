// Cuts an expression into tokens, and knows the spellings that people bring from other languages.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

typedef enum {
    TOKEN_END,
    TOKEN_NUMBER,
    TOKEN_TEXT, // with its quotes
    TOKEN_NAME,
    TOKEN_SYMBOL, // an operator, a bracket, a comma, a dot, or a keyword
} TokenKind;

typedef struct {
    TokenKind kind;
    const char *start; // within the source
    uint32_t length;
    double number;
} Token;

// Reads the first token at or after `at`. `token->start` is set even on failure.
bool token_read(const char *at, Token *token, Error *error);
bool token_is(const Token *token, const char *text);
// Whether it is `word`, which is in lower case, in any case.
bool token_resembles(const Token *token, const char *word);
// Whether text has a backslash at `at` that stands for the character after it.
bool is_escape(const char *at);

// Ends with NULL.
extern const char *const expr_keywords[];
