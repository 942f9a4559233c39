// Writes pending rows to a recording's tables.
#pragma once

#include "platform/database.h"
#include "record/pending.h"

typedef struct Store Store;

// Gives an empty database the tables and views of a recording.
bool store_lay_out(sqlite3 *database, uint32_t agent_count, bool large, Error *error);

// The store owns the connection from here on, even if this fails.
Store *store_open(sqlite3 *database, Error *error);
void store_close(Store *store); // accepts NULL
sqlite3 *store_database(const Store *store);

// A lower bound on the bytes of the file, checkpoints aside, which does not depend on how the rows
// were split between calls.
int64_t store_least_bytes(const Store *store);

// All of the rows or none, in one transaction.
bool store_write(Store *store, const Pending *pending, Error *error);
