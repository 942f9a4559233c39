// Errors as values. A function that can fail takes an Error last, returns false or NULL, and fills
// it in. The caller owns the Error, usually on its stack.
//
// The message is for people: a cause, and perhaps advice after it. Code never reads it. Whatever a
// caller has to decide on is in the other members.
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

typedef enum {
    ERROR_NONE,
    ERROR_INPUT,  // the user can mend it by changing a file, an option or a request
    ERROR_MEMORY, // an allocation failed
    ERROR_SYSTEM, // a fault of the machine: disk, port, threads
} ErrorKind;

// The errors of input that some caller tells from the rest.
typedef enum {
    CODE_OTHER,
    CODE_UNKNOWN_NAME,  // of a key or a stat, which another file might yet define
    CODE_UNKNOWN_FIELD, // of an object
} ErrorCode;

typedef enum {
    ADVICE_NONE,
    ADVICE_GENERAL,
    ADVICE_NEAR_NAME, // "did you mean"
    ADVICE_ASSUMED,   // how to say otherwise than what was assumed of a map
} Advice;

enum { ERROR_MESSAGE_SIZE = 1024 };

typedef struct {
    ErrorKind kind;
    ErrorCode code;
    Advice advice;
    uint32_t index;                   // of the item at fault, from a function that takes a list
    uint32_t cause_length;            // of the message, without what was appended to it
    char message[ERROR_MESSAGE_SIZE]; // cut between UTF-8 characters if it is too long
} Error;

// All of these return false, so that a caller can `return error_set(...) || error_advise(...)`.

// These two begin an error, with no code, advice or index.
bool error_set(Error *error, ErrorKind kind, const char *format, ...) PRINTF_LIKE(3, 4);
bool error_memory(Error *error);
// Puts "<place>: " in front of the message.
bool error_prefix(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);
// Adds a circumstance, which is no part of the cause.
bool error_append(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);
// Adds "; <advice>".
bool error_advise(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);

// error_set for a function that takes a `format` and its arguments itself.
void error_set_list(Error *error, ErrorKind kind, const char *format, va_list arguments)
    PRINTF_LIKE(3, 0);
#define ERROR_SET_FORMATTED(error, kind, format)                                                   \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        error_set_list(error, kind, format, arguments);                                            \
        va_end(arguments);                                                                         \
    } while (0)
