// SQLite groups rows by sorting them all. This has a query tally them in a hash table instead.
#pragma once

#include "record/tallies.h"

// Replaces the statement by one that gives the same rows sooner, and returns its tallies; or leaves
// it, and returns NULL. The statement must call no function that gives random values.
Grouping *regroup(sqlite3_stmt **statement);
