// Tells what a suite found, once it has run and kept its failures.
#pragma once

#include "batch/suite.h"

// For people: a line for each scenario, each failure in full, the coverage, and a last line.
void suite_write_text(const Suite *suite, Buffer *out);
// One object.
void suite_write_json(const Suite *suite, Buffer *out);
// JUnit XML: a testsuite for each scenario, with a testcase for each expectation.
void suite_write_junit(const Suite *suite, Buffer *out);

uint32_t suite_count(const Suite *suite, CaseStatus status);
// Appends what is known of a check that did not pass, as lines that each begin with `indent`.
void check_describe(const Case *one, uint32_t index, const char *indent, Buffer *out);
// The same for a scenario that could not be loaded or run.
void case_describe_error(const Case *one, const char *indent, Buffer *out);
