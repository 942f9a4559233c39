#include "base/error.h"

#include <stdio.h>
#include <string.h>

// A message that was cut short must stay valid UTF-8, because it travels in JSON.
static void drop_last_character(char *message)
{
    size_t length = strlen(message);
    while (length > 0 && ((unsigned char)message[length - 1] & 0xC0) == 0x80)
        length--;
    message[length > 0 ? length - 1 : 0] = '\0';
}

void error_set_list(Error *error, ErrorKind kind, const char *format, va_list arguments)
{
    Error fresh = {.kind = kind}; // an argument may be the error's own message
    if (vsnprintf(fresh.message, ERROR_MESSAGE_SIZE, format, arguments) >= ERROR_MESSAGE_SIZE)
        drop_last_character(fresh.message);
    fresh.cause_length = (uint32_t)strlen(fresh.message);
    *error = fresh;
}

bool error_set(Error *error, ErrorKind kind, const char *format, ...)
{
    ERROR_SET_FORMATTED(error, kind, format);
    return false;
}

bool error_memory(Error *error)
{
    return error_set(error, ERROR_MEMORY, "out of memory");
}

// Rewrites the message alone. The first `cause_length` bytes of the new one are its cause.
static bool join(Error *error, const char *first, const char *between, const char *second,
                 size_t cause_length)
{
    Error joined;
    error_set(&joined, error->kind, "%s%s%s", first, between, second);
    memcpy(error->message, joined.message, ERROR_MESSAGE_SIZE);
    error->cause_length = (uint32_t)strnlen(error->message, cause_length);
    return false;
}

bool error_prefix(Error *error, const char *format, ...)
{
    Error place;
    ERROR_SET_FORMATTED(&place, ERROR_NONE, format);
    return join(error, place.message, ": ", error->message,
                place.cause_length + strlen(": ") + error->cause_length);
}

bool error_append(Error *error, const char *format, ...)
{
    Error more;
    ERROR_SET_FORMATTED(&more, ERROR_NONE, format);
    return join(error, error->message, "", more.message, error->cause_length);
}

bool error_advise(Error *error, const char *format, ...)
{
    Error advice;
    ERROR_SET_FORMATTED(&advice, ERROR_NONE, format);
    error->advice = ADVICE_GENERAL;
    return join(error, error->message, "; ", advice.message, error->cause_length);
}
