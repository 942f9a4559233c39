#include "server/base/fault.h"

#include <stdarg.h>
#include <stdio.h>

bool fault_set(Fault *fault, RpcCode code, const char *format, ...)
{
    char message[2 * ERROR_MESSAGE_SIZE]; // longer, so that error_set does the cutting
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fault->code = code;
    return error_set(&fault->error, ERROR_INPUT, "%s", message);
}

bool fault_as(Fault *fault, RpcCode code)
{
    fault->code = fault->error.kind == ERROR_INPUT ? code : RPC_INTERNAL;
    return false;
}

bool fault_memory(Fault *fault)
{
    error_memory(&fault->error);
    return fault_as(fault, RPC_INTERNAL);
}

bool fault_cancelled(Fault *fault)
{
    return fault_set(fault, RPC_CANCELLED, "the request was cancelled");
}
