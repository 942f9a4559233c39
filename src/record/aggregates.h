// The aggregates that an analyst expects and SQLite lacks: median, percentile and stddev. Each is
// also a window function.
#pragma once

#include "platform/database.h"

bool aggregates_add(sqlite3 *database, Error *error);
