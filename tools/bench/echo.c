// The least that a libuv server can do, as a floor for the control server's round trip: it sends
// back whatever one client sends, and ends when that client does. It prints its port.
#include <stdio.h>
#include <uv.h>

enum { LANDING_SIZE = 1 << 16 };

static void offer_landing(uv_handle_t *handle, size_t suggested, uv_buf_t *space)
{
    (void)suggested;
    *space = uv_buf_init(handle->data, LANDING_SIZE);
}

static void echo(uv_stream_t *client, ssize_t length, const uv_buf_t *space)
{
    uv_buf_t bytes = uv_buf_init(space->base, length > 0 ? (unsigned)length : 0);
    if (length < 0 || (length > 0 && uv_try_write(client, &bytes, 1) != length))
        uv_stop(client->loop);
}

static void accept_client(uv_stream_t *listener, int status)
{
    uv_stream_t *client = listener->data;
    if (status != 0 || uv_accept(listener, client) != 0 || uv_tcp_nodelay(listener->data, 1) != 0 ||
        uv_read_start(client, offer_landing, echo) != 0)
        uv_stop(listener->loop);
}

int main(void)
{
    char landing[LANDING_SIZE];
    uv_loop_t *loop = uv_default_loop();
    uv_tcp_t client = {.data = landing};
    uv_tcp_t listener = {.data = &client};
    struct sockaddr_in address;
    int size = sizeof address;
    if (uv_tcp_init(loop, &client) != 0 || uv_tcp_init(loop, &listener) != 0 ||
        uv_ip4_addr("127.0.0.1", 0, &address) != 0 ||
        uv_tcp_bind(&listener, (struct sockaddr *)&address, 0) != 0 ||
        uv_listen((uv_stream_t *)&listener, 1, accept_client) != 0 ||
        uv_tcp_getsockname(&listener, (struct sockaddr *)&address, &size) != 0)
        return 1;
    printf("listening on 127.0.0.1:%d\n", ntohs(address.sin_port));
    fflush(stdout);
    uv_run(loop, UV_RUN_DEFAULT);
    return 0;
}
