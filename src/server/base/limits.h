// The server's limits. Those named DEFAULT can be changed with an option of `serve`.
#pragma once

enum {
    SERVER_DEFAULT_PORT = 7447,
    SERVER_DEFAULT_CONNECTIONS = 1000,
    SERVER_DEFAULT_WORLDS = 10000,
    SERVER_DEFAULT_MEMORY_MIB = 2048,
    SERVER_DEFAULT_QUERY_SECONDS = 5,

    SERVER_MAX_LINE = 8 << 20,           // bytes; also how far input is read ahead
    SERVER_MAX_UNTRUSTED_LINE = 4096,    // before a connection has given the token
    SERVER_MAX_TOKEN = 512,              // bytes
    SERVER_TOKEN_SECONDS = 10,           // to give it in
    SERVER_MAX_BATCH = 50000,            // requests
    SERVER_MAX_RESULT = 64 << 20,        // bytes of a query's rows, or of a batch's replies
    SERVER_HISTORY_PART = 1 << 20,       // bytes of commands, after which world.history breaks off
    SERVER_MAX_BACKLOG = 4 << 20,        // unsent bytes, past which a client's requests wait
    SERVER_MAX_FEED_BACKLOG = 2 << 20,   // and past which it misses its subscriptions
    SERVER_MAX_SUBSCRIPTIONS = 1000,     // of one connection
    SERVER_MAX_CONDITIONS = 1000,        // in one `until`, or one world's breakpoints
    SERVER_MAX_OBSERVED_GROUPS = 100,    // patterns, teams and types in one observation
    SERVER_MAX_QUEUED_COMMANDS = 100000, // for one tick
    SERVER_MAX_WORKERS = 256,            // threads; further long requests wait for one
};
