#include "base/error.h"

#include <stdarg.h>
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

static void write_message(char message[ERROR_MESSAGE_SIZE], const char *format, va_list arguments)
{
    if (vsnprintf(message, ERROR_MESSAGE_SIZE, format, arguments) >= ERROR_MESSAGE_SIZE)
        drop_last_character(message);
}

bool error_set(Error *error, ErrorKind kind, const char *format, ...)
{
    char message[ERROR_MESSAGE_SIZE]; // an argument may be the error's own message
    va_list arguments;
    va_start(arguments, format);
    write_message(message, format, arguments);
    va_end(arguments);
    error->kind = kind;
    memcpy(error->message, message, strlen(message) + 1);
    return false;
}

bool error_memory(Error *error)
{
    return error_set(error, ERROR_MEMORY, "out of memory");
}

bool error_prefix(Error *error, const char *format, ...)
{
    char place[ERROR_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    write_message(place, format, arguments);
    va_end(arguments);
    return error_set(error, error->kind, "%s: %s", place, error->message);
}
