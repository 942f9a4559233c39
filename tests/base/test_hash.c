#include "support/unit.h"

#include "base/hash.h"
#include "base/random.h"

#define XXH_INLINE_ALL
#define XXH_VECTOR XXH_SCALAR
#include <xxhash.h>

TEST(every_form_gives_the_bits_of_the_scalar_one)
{
    static uint64_t words[1100];
    Random random = random_stream(1, 1);
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        words[i] = random_bits(&random);
    for (size_t length = 0; length <= sizeof words; length += 1 + length / 40) {
        uint64_t seed = length % 5 ? random_bits(&random) : 0;
        assert_true(hash_bytes(words, length, seed) == XXH3_64bits_withSeed(words, length, seed));
        assert_true(hash_word(*words, seed) == XXH3_64bits_withSeed(words, sizeof *words, seed));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_gives_the_bits_of_the_scalar_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
