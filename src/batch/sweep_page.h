// The page of plots for a sweep. tools/viewer/src/sweep/data.js describes its data.
#pragma once

#include "export/export.h"

// The most estimates on a page: for each metric, one for each value of a param, for each pair of
// values of two params, and for each setting.
enum { SWEEP_PAGE_MAX_ESTIMATES = 1000000 };
// The most settings that a metric's table lists.
enum { SWEEP_PAGE_MAX_SETTINGS = 1000 };

// `file` is of kind FILE_SWEEP. It may be unfinished, or one shard.
bool sweep_page(Recording *file, Outlet *outlet, Error *error);
