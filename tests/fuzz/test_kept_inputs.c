// Each file in kept/TARGET once made that target fail, or shows it at work. A target that fails
// aborts, so each file's name is printed first.
#include <glob.h>
#include <stdio.h>

#include "fuzz/fuzz.h"
#include "support/unit.h"

static void replay(const FuzzTarget *target)
{
    char pattern[64];
    glob_t found;
    snprintf(pattern, sizeof pattern, "tests/fuzz/kept/%s/*", target->name);
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    void *state = target->open ? target->open() : NULL;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        Error error;
        Buffer input = {0};
        fprintf(stderr, "%s\n", found.gl_pathv[i]);
        assert_true(file_read(NULL, found.gl_pathv[i], 1 << 20, &input, &error));
        target->run(state, (FuzzInput){buffer_string(&input), input.length});
        buffer_free(&input);
    }
    if (target->close)
        target->close(state);
    globfree(&found);
}

TEST(kept_inputs_do_no_harm)
{
    for (const FuzzTarget *const *target = fuzz_targets; *target; target++)
        replay(*target);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(kept_inputs_do_no_harm)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
