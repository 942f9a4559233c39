#include "server/base/scratch.h"

#include <sqlite3.h>

#include "server/base/limits.h"

bool scratch_confine(const Root *root, size_t max_memory, Error *error)
{
    // The limit is wide enough for all the recorders that the budget admits, and a result besides.
    sqlite3_hard_heap_limit64((sqlite3_int64)max_memory + SERVER_MAX_RESULT);
    sqlite3_temp_directory = sqlite3_mprintf("%s", root->folder.text);
    return sqlite3_temp_directory || error_memory(error);
}

void scratch_release(void)
{
    sqlite3_free(sqlite3_temp_directory);
    sqlite3_temp_directory = NULL;
    sqlite3_hard_heap_limit64(0);
}
