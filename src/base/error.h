// Errors as values. A function that can fail takes an Error last, returns false or NULL, and fills
// it in. The caller owns the Error, usually on its stack.
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

typedef enum {
    ERROR_NONE,
    ERROR_INPUT,  // the user can mend it by changing a file, an option or a request
    ERROR_MEMORY, // an allocation failed
    ERROR_SYSTEM, // a fault of the machine: disk, port, threads
} ErrorKind;

enum { ERROR_MESSAGE_SIZE = 1024 };

typedef struct {
    ErrorKind kind;
    char message[ERROR_MESSAGE_SIZE]; // cut between UTF-8 characters if it is too long
} Error;

// All three return false, so that a caller can `return error_set(...)`.
bool error_set(Error *error, ErrorKind kind, const char *format, ...) PRINTF_LIKE(3, 4);
bool error_memory(Error *error);
// Puts "<place>: " in front of the message.
bool error_prefix(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);
