#include "json/json.h"

#include "base/array.h"
#include "base/random.h"
#include "support/unit.h"

static const JsonValue *parse(const char *text, JsonMode mode, Arena *arena, Error *error)
{
    return json_parse(text, strlen(text), mode, "t.json", arena, error);
}

TEST(values_and_keys_know_their_line_and_their_column_in_characters)
{
    Arena arena = {0};
    Error error;
    const JsonValue *root =
        parse("{/* é */ \"ü\": [1,\r\n  {\"b\": true}]}", JSON_LENIENT, &arena, &error);
    const JsonValue *list = json_get(root, "ü"), *truth = json_get(json_item(list, 1), "b");
    assert_int_equal(json_key_at(list).column, 10);
    assert_int_equal(json_at(list).column, 15);
    assert_false(json_fail(truth, &error, "%s", "no"));
    assert_string_equal(error.message, "t.json:2:9: ü[1].b: no");
    assert_null(json_get(root, "Ü"));
    arena_free(&arena);
}

TEST(strict_reading_refuses_what_only_files_may_have)
{
    static const char *const texts[] = {"[1,]", "[1] // c", "/**/1", "\xEF\xBB\xBF[]", "\"\t\""};
    Arena arena = {0};
    Error error;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_null(parse(texts[i], JSON_STRICT, &arena, &error));
        assert_non_null(parse(texts[i], JSON_LENIENT, &arena, &error));
    }
    arena_free(&arena);
}

TEST(what_cjson_would_let_through_is_refused)
{
    static const char *const texts[] = {"\"\\u0000\"", "\"\xC0\x80\"",
                                        "\"\\ud800\"", "\"\\udc00\\ud800\"",
                                        "\"\\u12\"",   "1e999",
                                        "01",          "1.",
                                        "-",           "[] []",
                                        "[,]",         "{,}",
                                        "\"\\",        "{\"a\":1,\"\\u0061\":2}"};
    Arena arena = {0};
    Error error;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_null(parse(texts[i], JSON_LENIENT, &arena, &error));
        assert_int_equal(error.kind, ERROR_INPUT);
    }
    assert_null(json_parse("[1]\0[", 5, JSON_STRICT, NULL, &arena, &error));
    arena_free(&arena);
}

TEST(a_duplicate_key_is_found_in_an_object_of_any_size)
{
    for (int count = 1; count < 40; count++) {
        Buffer text = {0};
        Arena arena = {0};
        Error error;
        for (int i = 0; i < count; i++)
            buffer_printf(&text, "%c\"k%d\":0", i == 0 ? '{' : ',', i);
        buffer_printf(&text, ",\"k%d\":0}", count / 2);
        assert_null(parse(text.bytes, JSON_STRICT, &arena, &error));
        assert_contains(error.message, "duplicate key");
        buffer_free(&text);
        arena_free(&arena);
    }
}

TEST(a_seed_keeps_all_64_bits)
{
    Arena arena = {0};
    Error error;
    const JsonValue *list =
        parse("[9007199254740993, \"18446744073709551615\", 18446744073709551616, 1.5, -1, \"\"]",
              JSON_STRICT, &arena, &error);
    uint64_t seed = 0;
    assert_true(json_to_seed(json_item(list, 0), &seed) && seed == (UINT64_C(1) << 53) + 1);
    assert_true(json_to_seed(json_item(list, 1), &seed) && seed == UINT64_MAX);
    for (uint32_t i = 2; i < json_count(list); i++)
        assert_false(json_to_seed(json_item(list, i), &seed));
    arena_free(&arena);
}

TEST(a_copy_outlives_its_original_and_is_written_as_it_was_read)
{
    const char *text = "{\"a\":[null,false,0.1,\"x\\n\\\"\",{},[]],\"b\":12345678901234567891}";
    Arena first = {0}, second = {0};
    Error error;
    Buffer out = {0};
    const JsonValue *copy = json_copy(parse(text, JSON_STRICT, &first, &error), &second);
    arena_free(&first);
    json_tree(&out, copy);
    assert_string_equal(out.bytes, text);
    assert_string_equal(json_file(json_get(copy, "b")), "t.json");
    buffer_free(&out);
    arena_free(&second);
}

TEST(numbers_that_cjson_would_cut_or_round_are_exact)
{
    Arena arena = {0};
    Error error;
    const JsonValue *list = parse("[999999999999999, -7, -0, -0.0, 0.25, 5000000000000001, 1E2,"
                                  " 0.000000000000000000000000000000000000000000000000000000000000"
                                  "0000000005e70]",
                                  JSON_STRICT, &arena, &error);
    const double wanted[] = {999999999999999, -7, 0, 0, 0.25, 5000000000000001, 100, 5};
    assert_int_equal(json_count(list), COUNT_OF(wanted));
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        assert_memory_equal(&json_item(list, i)->valuedouble, &wanted[i], sizeof(double));
    arena_free(&arena);
}

TEST(a_tree_is_cjsons_own_and_its_arena_counts_it_until_it_is_reset)
{
    Arena arena = {0};
    Error error;
    Buffer text = {0};
    buffer_printf(&text, "{\"a\": [1, /* two */ \"%*s\",],}", 100000, "");
    const JsonValue *root = parse(text.bytes, JSON_LENIENT, &arena, &error);
    const cJSON *second = cJSON_GetArrayItem(cJSON_GetObjectItemCaseSensitive(root, "a"), 1);
    assert_ptr_equal(second, json_item(json_get(root, "a"), 1));
    assert_true(arena.size > 100000);
    arena_reset(&arena);
    assert_true(arena.size < 100000);
    arena_free(&arena);
    buffer_free(&text);
}

// A failure of cJSON's own is taken for lack of memory, so the scan must refuse all that it would.
TEST(damaged_text_is_read_or_refused_as_bad_input)
{
    static const char sound[] = "{\"a\":[1.5e3,-2,true,null],/*c*/\"b\\u00e9\\ud83d\\ude00\":{}}";
    static const char letters[] = "{}[],:\"\\/*ue.-0d8 \n";
    Random random = {1};
    Arena arena = {0};
    for (int round = 0; round < 20000; round++) {
        char text[sizeof sound];
        memcpy(text, sound, sizeof sound);
        for (int blow = 0; blow <= round % 3; blow++) {
            uint32_t at = random_below(&random, sizeof sound - 1);
            text[at] = letters[random_below(&random, sizeof letters - 1)];
        }
        Error error;
        assert_true(parse(text, JSON_LENIENT, &arena, &error) || error.kind == ERROR_INPUT);
        arena_reset(&arena);
    }
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_and_keys_know_their_line_and_their_column_in_characters),
        cmocka_unit_test(strict_reading_refuses_what_only_files_may_have),
        cmocka_unit_test(what_cjson_would_let_through_is_refused),
        cmocka_unit_test(a_duplicate_key_is_found_in_an_object_of_any_size),
        cmocka_unit_test(a_seed_keeps_all_64_bits),
        cmocka_unit_test(a_copy_outlives_its_original_and_is_written_as_it_was_read),
        cmocka_unit_test(numbers_that_cjson_would_cut_or_round_are_exact),
        cmocka_unit_test(a_tree_is_cjsons_own_and_its_arena_counts_it_until_it_is_reset),
        cmocka_unit_test(damaged_text_is_read_or_refused_as_bad_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
