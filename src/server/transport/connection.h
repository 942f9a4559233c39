// A TCP connection as lines in and bytes out, with bounded memory. It knows nothing of JSON-RPC.
// For the loop's thread alone.
#pragma once

#include <uv.h>

#include "base/buffer.h"
#include "server/base/budget.h"

enum { CONNECTION_READ_SIZE = 1 << 16, CONNECTION_KEPT_BYTES = 1 << 18 };

// What all connections share.
typedef struct {
    Budget *budget;
    void (*changed)(void *owner); // input came or ended, or output went
    void (*closed)(void *owner);  // the last call; the connection may now be freed
    char read_buffer[CONNECTION_READ_SIZE];
} Transport;

typedef struct {
    Buffer output;     // whole lines, added by the owner, which then calls connection_flush
    size_t line_limit; // the owner's to set
    bool corked;       // while its owner sets this, connection_flush does nothing
    bool input_ended;
    bool ending; // no more lines are read or added; set it to close once the output has gone
    // Private.
    Transport *transport;
    void *owner;
    uv_tcp_t socket;
    uv_write_t write;
    uv_shutdown_t shutdown;
    Buffer input, sending;
    size_t taken;    // of `input`
    size_t searched; // bytes after those that are known to hold no newline
    size_t charged;
    bool reading, skipping_line, shutting_down;
} Connection;

typedef struct {
    const char *bytes; // good until the next flush, or return to the loop
    size_t length;
} Line;

typedef enum {
    LINE_NONE,
    LINE_WHOLE,    // also the last of the input, with no newline
    LINE_TOO_LONG, // for the limit or for the budget; this is its start, and the rest is skipped
} LineKind;

// `connection` is zeroed. Even if accepting fails, it is the `closed` call that gives it back.
void connection_accept(Connection *connection, uv_stream_t *listener, Transport *transport,
                       void *owner);

LineKind connection_take_line(Connection *connection, Line *line);
// Finds the next whole line that has `mark` in it, among those not yet taken, and leaves it there.
// `*offset` is 0 after a line has been taken, and then keeps the place.
bool connection_peek_line(const Connection *connection, const char *mark, size_t *offset,
                          Line *line);

// A limit on one of its buffers: the usual one, or a small one while the budget is spent, since
// otherwise many connections could each fill theirs.
size_t connection_allowance(const Connection *connection, size_t usual);
// Whether the other side has yet to accept more than that allowance.
bool connection_is_behind(const Connection *connection, size_t bytes);
// Sends the output, and reads on if there is room.
void connection_flush(Connection *connection);
// Closes at once.
void connection_close(Connection *connection);

// Empties a buffer for its next use, giving back its memory if that has grown large.
void connection_recycle(Buffer *buffer);
