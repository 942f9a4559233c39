#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "cli/cli.h"
#include "server/server.h"
#include "web/live.h"
#include "json/files.h"
#include "json/write.h"

enum { TOKEN_FILE_LIMIT = 4 * SERVER_MAX_TOKEN };

static bool read_token_file(const char *path, Buffer *text, const char **token, Error *error)
{
    if (!file_read_text(NULL, path, TOKEN_FILE_LIMIT, text, error))
        return false;
    while (text->length > 0 && strchr(" \t\n", text->bytes[text->length - 1]))
        text->bytes[--text->length] = '\0';
    *token = text->bytes + strspn(text->bytes, " \t\n");
    return true;
}

// `*token` may point into `text`.
static bool read_token(const Arguments *arguments, Buffer *text, const char **token, Error *error)
{
    const char *path = option_text(arguments, "--token-file");
    const char *inherited = getenv("TICKFRAY_TOKEN");
    *token = option_text(arguments, "--token");
    if (*token && path)
        return error_set(error, ERROR_INPUT, "give either --token or --token-file");
    if (path && !read_token_file(path, text, token, error))
        return false;
    if (!*token && inherited && inherited[0])
        *token = inherited;
    if (*token && (!(*token)[0] || strlen(*token) > SERVER_MAX_TOKEN))
        return error_set(error, ERROR_INPUT, "a token is 1 to %d bytes long", SERVER_MAX_TOKEN);
    return true;
}

static bool read_options(const Arguments *arguments, ServerOptions *options, Error *error)
{
    uint64_t port = SERVER_DEFAULT_PORT;
    uint64_t connections = SERVER_DEFAULT_CONNECTIONS;
    uint64_t worlds = SERVER_DEFAULT_WORLDS;
    uint64_t memory = SERVER_DEFAULT_MEMORY_MIB;
    uint64_t seconds = SERVER_DEFAULT_QUERY_SECONDS;
    if (!option_whole(arguments, "--port", 0, UINT16_MAX, &port, error) ||
        !option_whole(arguments, "--max-connections", 1, INT32_MAX, &connections, error) ||
        !option_whole(arguments, "--max-worlds", 1, INT32_MAX, &worlds, error) ||
        !option_whole(arguments, "--max-memory", 1, SIZE_MAX >> 21, &memory, error) ||
        !option_whole(arguments, "--query-seconds", 1, INT32_MAX, &seconds, error))
        return false;
    const char *host = option_text(arguments, "--host");
    *options = (ServerOptions){
        .host = host ? host : "127.0.0.1",
        .port = (uint16_t)port,
        .root = option_text(arguments, "--root"),
        .scenario = arguments->operand_count > 0 ? arguments->operands[0] : NULL,
        .max_connections = (uint32_t)connections,
        .max_worlds = (uint32_t)worlds,
        .max_memory = (size_t)memory << 20,
        .query_seconds = (double)seconds,
        .until_eof = option_given(arguments, "--until-eof"),
    };
    return true;
}

// The usual soft limit on open files is below what the limits on connections and worlds allow.
static void allow_more_open_files(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

// Leaves `*live` NULL unless the viewer was asked for.
static bool open_viewer(const Arguments *arguments, const Remote *server, Live **live, Error *error)
{
    uint64_t port = 0;
    if (!option_given(arguments, "--web") && !option_given(arguments, "--web-port"))
        return true;
    return option_whole(arguments, "--web-port", 0, UINT16_MAX, &port, error) &&
           (*live = live_open(server, (uint16_t)port, error));
}

// `live` may be NULL.
static ExitStatus announce(const char *host, uint16_t port, const Live *live, bool as_json)
{
    Buffer line = {0};
    if (as_json) {
        json_open(&line, '{');
        json_text_field(&line, "host", host);
        json_number_field(&line, "port", port);
        if (live)
            json_text_field(&line, "web", live_address(live));
        json_close(&line, '}');
    } else if (strchr(host, ':')) {
        buffer_printf(&line, "listening on [%s]:%u", host, port);
    } else {
        buffer_printf(&line, "listening on %s:%u", host, port);
    }
    if (live && !as_json)
        buffer_printf(&line, "\nviewer at %s", live_address(live));
    ExitStatus status = cli_print(&line);
    if (fflush(stdout) != 0 && errno == EBADF)
        clearerr(stdout); // whoever closed it does not want to be told
    return status;
}

static ExitStatus run(const Arguments *arguments)
{
    ServerOptions options;
    Buffer token_text = {0};
    Error error;
    Server *server = NULL;
    allow_more_open_files();
    if (read_options(arguments, &options, &error) &&
        read_token(arguments, &token_text, &options.token, &error))
        server = server_open(&options, &error);
    char host[SERVER_HOST_SIZE];
    Remote remote = {.host = host};
    Live *live = NULL;
    if (server) {
        server_address(server, host, &remote.port);
        remote.token = options.token;
    }
    ExitStatus status = server && open_viewer(arguments, &remote, &live, &error)
                            ? announce(host, remote.port, live, option_given(arguments, "--json"))
                            : cli_fail(&error);
    if (status == EXIT_FINE && !server_run(server, &error))
        status = cli_fail(&error);
    live_close(live);
    server_free(server);
    buffer_free(&token_text);
    return status;
}

const Subcommand subcommand_serve = {
    .name = "serve",
    .operands = "[SCENARIO]",
    .summary = "Let scripts step, fork and reset worlds over TCP",
    .details = "Speaks JSON-RPC 2.0, one message a line; the method rpc.discover lists the rest.\n"
               "SCENARIO is what world.create loads when it names none. The first line printed\n"
               "is 'listening on HOST:PORT'. SIGTERM or Ctrl-C completes every recording and\n"
               "ends the server.\n"
               "\n"
               "Any address but a loopback one needs a token, from TICKFRAY_TOKEN or an option,\n"
               "which clients give to server.authenticate. Nothing is encrypted.\n"
               "\n"
               "With --web, a second line gives an address on this machine at which a browser\n"
               "shows and steers the worlds.\n",
    .examples = "tickfray serve scenarios/guard.json --web\n"
                "tickfray serve --root scenarios --port 0\n",
    .options =
        (const Option[]){
            {"--port", "N", "The port, or 0 for a free one (default 7447)"},
            {"--host", "ADDRESS", "The address to listen on (default 127.0.0.1)"},
            {"--root", "DIR", "Clients read and write only here (default .)"},
            {"--token-file", "FILE", "Read the token from this file"},
            {"--token", "TEXT", "The token, which other local users can then see"},
            {"--max-connections", "N", "Refuse any more (default 1000)"},
            {"--max-worlds", "N", "Refuse any more (default 10000)"},
            {"--max-memory", "MIB", "For worlds and messages (default 2048)"},
            {"--query-seconds", "N", "The time limit of world.sql and why (default 5)"},
            {"--web", NULL, "Also serve the viewer, on a free port"},
            {"--web-port", "N", "Also serve the viewer, on this port"},
            {"--until-eof", NULL, "End when standard input, a pipe, is closed"},
            {"--json", NULL, "Print the host and port as JSON"},
            {0},
        },
    .most_operands = 1,
    .run = run,
};
