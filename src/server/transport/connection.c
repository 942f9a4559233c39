// Input gathers in one buffer, from whose front lines are taken; the taken part is dropped once it
// is the larger, so that moving the rest costs no more than reading it did. Output has two buffers,
// one being written and one being filled. Both directions push back: reading stops while more than
// a line's limit is untaken, and the owner stops answering while the output is behind.
#include "server/transport/connection.h"

#include <assert.h>
#include <string.h>

enum { KEEPALIVE_SECONDS = 60 };

static bool is_closing(const Connection *connection)
{
    return uv_is_closing((const uv_handle_t *)&connection->socket);
}

static size_t untaken(const Connection *connection)
{
    return connection->input.length - connection->taken;
}

size_t connection_allowance(const Connection *connection, size_t usual)
{
    bool cramped =
        usual > CONNECTION_KEPT_BYTES && !budget_allows(connection->transport->budget, 0, NULL);
    return cramped ? CONNECTION_KEPT_BYTES : usual;
}

static size_t input_limit(const Connection *connection)
{
    return connection_allowance(connection, connection->line_limit);
}

void connection_recycle(Buffer *buffer)
{
    if (buffer->capacity > CONNECTION_KEPT_BYTES)
        buffer_free(buffer);
    else
        buffer_clear(buffer);
}

static void on_closed(uv_handle_t *handle)
{
    Connection *connection = handle->data;
    buffer_free(&connection->input);
    buffer_free(&connection->output);
    buffer_free(&connection->sending);
    connection->taken = connection->searched = 0;
    budget_charge(connection->transport->budget, &connection->charged, 0);
    connection->transport->closed(connection->owner);
}

void connection_close(Connection *connection)
{
    connection->ending = true;
    if (!is_closing(connection))
        uv_close((uv_handle_t *)&connection->socket, on_closed);
}

static void on_shut_down(uv_shutdown_t *request, int status)
{
    (void)status;
    connection_close(request->handle->data);
}

static void on_written(uv_write_t *request, int status)
{
    Connection *connection = request->handle->data;
    connection_recycle(&connection->sending);
    if (status < 0)
        connection_close(connection);
    else
        connection->transport->changed(connection->owner);
}

static void offer_read_buffer(uv_handle_t *handle, size_t suggested, uv_buf_t *space)
{
    (void)suggested;
    Connection *connection = handle->data;
    *space = uv_buf_init(connection->transport->read_buffer, CONNECTION_READ_SIZE);
}

static void on_read(uv_stream_t *stream, ssize_t length, const uv_buf_t *space)
{
    Connection *connection = stream->data;
    if (length == UV_EOF)
        connection->input_ended = true;
    else if (length > 0 && !connection->ending)
        buffer_add(&connection->input, space->base, (size_t)length);
    if ((length < 0 && length != UV_EOF) || connection->input.failed)
        connection_close(connection);
    else
        connection->transport->changed(connection->owner);
}

void connection_accept(Connection *connection, uv_stream_t *listener, Transport *transport,
                       void *owner)
{
    connection->transport = transport;
    connection->owner = owner;
    connection->socket.data = connection;
    uv_tcp_init(listener->loop, &connection->socket);
    if (uv_accept(listener, (uv_stream_t *)&connection->socket) != 0) {
        connection_close(connection);
        return;
    }
    uv_tcp_nodelay(&connection->socket, true);
    uv_tcp_keepalive(&connection->socket, true, KEEPALIVE_SECONDS);
}

LineKind connection_take_line(Connection *connection, Line *line)
{
    assert(connection->searched <= untaken(connection));
    while (untaken(connection) > 0) {
        const char *start = connection->input.bytes + connection->taken;
        size_t length = untaken(connection);
        const char *end = memchr(start + connection->searched, '\n', length - connection->searched);
        *line = (Line){start, end ? (size_t)(end - start) : length};
        bool too_long = line->length > (end ? connection->line_limit : input_limit(connection));
        bool skipped = connection->skipping_line;
        if (!end && !too_long && !skipped && !connection->input_ended) {
            connection->searched = length;
            return LINE_NONE;
        }
        connection->taken += line->length + (end != NULL);
        connection->searched = 0;
        connection->skipping_line = !end;
        if (!skipped)
            return too_long ? LINE_TOO_LONG : LINE_WHOLE;
    }
    return LINE_NONE;
}

bool connection_peek_line(const Connection *connection, const char *mark, size_t *offset,
                          Line *line)
{
    while (*offset < untaken(connection)) {
        const char *start = connection->input.bytes + connection->taken + *offset;
        const char *end = memchr(start, '\n', untaken(connection) - *offset);
        if (!end)
            return false;
        *line = (Line){start, (size_t)(end - start)};
        *offset += line->length + 1;
        if (memmem(start, line->length, mark, strlen(mark)))
            return true;
    }
    return false;
}

bool connection_is_behind(const Connection *connection, size_t bytes)
{
    return connection->output.length + connection->sending.length >
           connection_allowance(connection, bytes);
}

// A short reply nearly always fits the socket, and sending it so spares the loop a turn. Nobody
// waits for so small a backlog to clear, so the owner need not be told.
static void try_short_output(Connection *connection)
{
    Buffer *output = &connection->output;
    if (output->length == 0 || output->length > CONNECTION_READ_SIZE)
        return;
    uv_buf_t bytes = {.base = output->bytes, .len = output->length};
    int sent = uv_try_write((uv_stream_t *)&connection->socket, &bytes, 1);
    if (sent > 0) {
        output->length -= (size_t)sent;
        memmove(output->bytes, output->bytes + sent, output->length + 1);
    }
}

// One write is under way at a time, and whatever was added meanwhile goes out together in the next.
static bool write_output(Connection *connection)
{
    uv_stream_t *stream = (uv_stream_t *)&connection->socket;
    if (connection->output.failed)
        return false;
    if (connection->sending.length > 0 || connection->shutting_down)
        return true;
    try_short_output(connection);
    if (connection->output.length == 0) {
        connection->shutting_down = connection->ending;
        return !connection->ending || uv_shutdown(&connection->shutdown, stream, on_shut_down) == 0;
    }
    Buffer spare = connection->sending;
    connection->sending = connection->output;
    connection->output = spare;
    uv_buf_t bytes = {.base = connection->sending.bytes, .len = connection->sending.length};
    return uv_write(&connection->write, stream, &bytes, 1, on_written) == 0;
}

static void drop_taken_input(Connection *connection)
{
    size_t left = untaken(connection);
    if (left > connection->taken)
        return;
    if (left == 0) {
        connection_recycle(&connection->input);
    } else {
        memmove(connection->input.bytes, connection->input.bytes + connection->taken, left + 1);
        connection->input.length = left;
    }
    connection->taken = 0;
}

static bool read_if_there_is_room(Connection *connection)
{
    uv_stream_t *stream = (uv_stream_t *)&connection->socket;
    // Half a line that has been searched is read on, so that it is found whole or too long.
    bool wanted = !connection->input_ended && (untaken(connection) <= input_limit(connection) ||
                                               untaken(connection) == connection->searched);
    if (wanted == connection->reading)
        return true;
    connection->reading = wanted;
    return (wanted ? uv_read_start(stream, offer_read_buffer, on_read) : uv_read_stop(stream)) == 0;
}

void connection_flush(Connection *connection)
{
    if (connection->corked || is_closing(connection))
        return;
    drop_taken_input(connection);
    if (!write_output(connection) || !read_if_there_is_room(connection))
        connection_close(connection);
    budget_charge(connection->transport->budget, &connection->charged,
                  connection->input.capacity + connection->output.capacity +
                      connection->sending.capacity);
}
