// The counted memory that commands live in.
#include <stdlib.h>

#include "world/state/command.h"

CommandStore *command_store_new(void)
{
    CommandStore *store = calloc(1, sizeof *store);
    if (store)
        atomic_init(&store->references, 1);
    return store;
}

void command_store_retain(CommandStore *store)
{
    if (store)
        atomic_fetch_add(&store->references, 1);
}

void command_store_release(CommandStore *store)
{
    if (!store || atomic_fetch_sub(&store->references, 1) > 1)
        return;
    arena_free(&store->arena);
    texts_free(&store->texts);
    free(store);
}
