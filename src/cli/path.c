// tickfray path: shortest distances between cells, for one pair or a Moving AI .scen file of them.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/number.h"
#include "cli/map.h"
#include "nav/path.h"
#include "json/write.h"

#define BLANKS " \t"

enum { SCEN_MAX_FILE_SIZE = 64 << 20 };

// The fields that end a line of a .scen file. Before them stand a bucket and the map's name, which
// may have spaces in it.
enum { SCEN_WIDTH, SCEN_HEIGHT, SCEN_X1, SCEN_Y1, SCEN_X2, SCEN_Y2, SCEN_LENGTH, SCEN_NUMBERS };

typedef struct {
    Cell from, to;
} Endpoints;

typedef struct {
    Patch map;
    ARRAY(Endpoints) queries;
    bool other_size; // the file was written for a map of another size
} PathRequests;

static bool read_number(const char *word, double *number)
{
    return *word && number_parse(word, number) == strlen(word);
}

static bool read_coordinate(const char *word, const char *name, int32_t first, int32_t count,
                            int32_t *coordinate, Error *error)
{
    double number;
    if (!read_number(word, &number) || number != floor(number))
        return error_set(error, ERROR_INPUT, "%s must be a whole number, not '%s'", name, word);
    if (number < first || number > first + count - 1)
        return error_set(error, ERROR_INPUT, "%s is %s, but the map runs from %d to %d", name, word,
                         first, first + count - 1);
    *coordinate = (int32_t)number;
    return true;
}

static bool add_query(PathRequests *requests, const char *const words[4], Error *error)
{
    const Patch *map = &requests->map;
    Endpoints query;
    return read_coordinate(words[0], "X1", map->origin.x, map->width, &query.from.x, error) &&
           read_coordinate(words[1], "Y1", map->origin.y, map->height, &query.from.y, error) &&
           read_coordinate(words[2], "X2", map->origin.x, map->width, &query.to.x, error) &&
           read_coordinate(words[3], "Y2", map->origin.y, map->height, &query.to.y, error) &&
           (ARRAY_PUSH(&requests->queries, query) || error_memory(error));
}

static bool read_scen_line(PathRequests *requests, char *line, Error *error)
{
    const char *fields[SCEN_NUMBERS] = {0};
    size_t count = 0;
    for (char *rest, *word = strtok_r(line, BLANKS, &rest); word;
         word = strtok_r(NULL, BLANKS, &rest)) {
        if (count++ == 0 && strcasecmp(word, "version") == 0)
            return true;
        memmove(fields, fields + 1, sizeof fields - sizeof *fields);
        fields[SCEN_NUMBERS - 1] = word;
    }
    if (count == 0)
        return true;
    double width, height;
    if (count < 2 + SCEN_NUMBERS || !read_number(fields[SCEN_WIDTH], &width) ||
        !read_number(fields[SCEN_HEIGHT], &height))
        return error_set(error, ERROR_INPUT,
                         "a query needs nine fields, parted by tabs or spaces: bucket, map, width, "
                         "height, X1, Y1, X2, Y2 and length");
    requests->other_size |= width != requests->map.width || height != requests->map.height;
    return add_query(requests, fields + SCEN_X1, error);
}

static bool read_scen(PathRequests *requests, const char *path, Error *error)
{
    Buffer text = {0};
    bool fine = file_read_text(NULL, path, SCEN_MAX_FILE_SIZE, &text, error);
    char *rest = text.bytes;
    for (uint32_t line = 1; fine && rest; line++) {
        fine = read_scen_line(requests, strsep(&rest, "\n"), error) ||
               error_prefix(error, "%s:%u", path, line);
    }
    buffer_free(&text);
    if (fine && requests->queries.count == 0)
        return error_set(error, ERROR_INPUT, "%s: the file has no queries", path);
    if (fine && requests->other_size)
        fprintf(stderr, "warning: %s was written for a map that is not %d by %d cells\n", path,
                requests->map.width, requests->map.height);
    return fine;
}

static bool write_lengths(const PathRequests *requests, const Grid *grid, bool json, Buffer *out)
{
    Search *search = search_new();
    bool fine = search != NULL;
    for (uint32_t i = 0; fine && i < requests->queries.count; i++) {
        const Endpoints *query = &requests->queries.items[i];
        double length;
        fine = path_cost(search, grid, NULL, query->from, query->to, &length);
        if (json) {
            json_number(out, length);
            continue;
        }
        if (length == INFINITY)
            buffer_text(out, "none");
        else
            buffer_number(out, length);
        buffer_char(out, '\n');
    }
    search_free(search);
    return fine;
}

static void answer(const PathRequests *requests, const Grid *grid, bool json, Buffer *out)
{
    if (json) {
        json_open(out, '{');
        json_key(out, "lengths");
        json_open(out, '[');
    }
    out->failed |= !write_lengths(requests, grid, json, out);
    if (json) {
        json_close(out, ']');
        json_close(out, '}');
    }
}

static bool read_questions(const Arguments *arguments, OperandMap *operand, PathRequests *requests,
                           Error *error)
{
    const char *scen = option_text(arguments, "--scen");
    if (arguments->operand_count != (scen ? 1 : 5))
        return error_set(error, ERROR_INPUT,
                         "path needs either MAP X1 Y1 X2 Y2 or MAP --scen FILE");
    if (!operand_map_load(arguments, operand, error))
        return false;
    requests->map = grid_bounds(operand->grid);
    return scen ? read_scen(requests, scen, error)
                : add_query(requests, arguments->operands + 1, error);
}

static ExitStatus run(const Arguments *arguments)
{
    OperandMap operand = {0};
    PathRequests requests = {0};
    Buffer out = {0};
    Error error;
    bool fine = read_questions(arguments, &operand, &requests, &error);
    if (fine)
        answer(&requests, operand.grid, option_given(arguments, "--json"), &out);
    free(requests.queries.items);
    operand_map_free(&operand);
    return fine ? cli_print(&out) : cli_fail(&error);
}

static const Option options[] = {
    {"--scen", "FILE", "answer each query of a Moving AI .scen file"},
    OPTIONS_OF_MAPS,
    {"--json", NULL, "print {\"lengths\": [...]}, with null where there is no way"},
    {0},
};

const Subcommand subcommand_path = {
    .name = "path",
    .operands = "MAP [X1 Y1 X2 Y2]",
    .summary = "Print the shortest distance between cells of a map",
    .details = "A path moves in eight directions and never cuts a wall's corner. X is a column\n"
               "and Y is a row. Each length, in cells, is printed on a line of its own, or\n"
               "'none' if there is no way. MAP may be a scenario, and then a length is the\n"
               "least cost over its terrain and links.\n",
    .examples = "tickfray path arena.map 1 11 20 30\n"
                "tickfray path arena.map --scen arena.map.scen\n",
    .options = options,
    .least_operands = 1,
    .most_operands = 5,
    .run = run,
};
