// Why a request failed: an Error, and the JSON-RPC code under which the client gets it.
#pragma once

#include <stdint.h>

#include "base/error.h"

typedef enum {
    RPC_FINE = 0,
    RPC_PARSE = -32700,
    RPC_INVALID_REQUEST = -32600,
    RPC_UNKNOWN_METHOD = -32601,
    RPC_INVALID_PARAMS = -32602,
    RPC_INTERNAL = -32603,
    RPC_UNKNOWN_WORLD = -32001,
    RPC_SCENARIO = -32002,
    RPC_COMMAND = -32003,
    RPC_FILE = -32004,
    RPC_LIMIT = -32005,
    RPC_TOKEN = -32006,
    RPC_CANCELLED = -32007,
    RPC_STATE = -32008,
    RPC_QUERY = -32009,
} RpcCode;

typedef struct {
    RpcCode code;
    uint32_t index; // with RPC_COMMAND, of the command at fault
    Error error;
} Fault;

// All of these return false.
bool fault_set(Fault *fault, RpcCode code, const char *format, ...) PRINTF_LIKE(3, 4);
// Gives a code to the error that is there already. A fault of the machine is RPC_INTERNAL instead.
bool fault_as(Fault *fault, RpcCode code);
bool fault_memory(Fault *fault);
bool fault_cancelled(Fault *fault);
