#include "support/unit.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "base/number.h"
#include "base/random.h"
#include "base/suggest.h"
#include "base/text.h"
#include "base/utf8.h"

static void assert_formats(double number, const char *wanted)
{
    char text[NUMBER_TEXT_SIZE];
    assert_int_equal(number_format(number, text), strlen(wanted));
    assert_string_equal(text, wanted);
}

TEST(numbers_are_written_short_and_whole)
{
    assert_formats(0, "0");
    assert_formats(-12.5, "-12.5");
    assert_formats(0.1, "0.1");
    assert_formats(5000000000000001, "5000000000000001");
    assert_formats(1.0 / 65536, "0.0000152587890625");
    assert_formats(1e300, "1e+300");
}

TEST(every_double_reads_back_the_same)
{
    Random random = {3};
    for (int i = 0; i < 50000; i++) {
        uint64_t bits = random_bits(&random);
        double number, back = 0;
        memcpy(&number, &bits, sizeof number);
        if (i % 2)
            number = (double)(int64_t)bits / 0x1p27 / (double)(1 << i % 30);
        if (!isfinite(number))
            continue;
        char text[NUMBER_TEXT_SIZE];
        size_t length = number_format(number, text);
        assert_int_equal(number_parse(text, &back), length);
        assert_near(back, number, 0);
        assert_near(strtod(text, NULL), number, 0);
    }
}

TEST(a_number_ends_where_its_syntax_does)
{
    double number = 0;
    assert_int_equal(number_parse("2.x", &number), 1);
    assert_int_equal(number_parse("3else", &number), 1);
    assert_int_equal(number_parse("-.5e1,", &number), 5);
    assert_near(number, -5, 0);
    assert_int_equal(number_parse("-x", &number), 0);
    assert_int_equal(number_parse("1e99999999999", &number), 13);
    assert_true(isinf(number));
}

TEST(a_long_error_is_cut_between_characters)
{
    for (int lead = 0; lead < 3; lead++) {
        Buffer text = {0};
        buffer_printf(&text, "%*s", lead, "");
        for (int i = 0; i < ERROR_MESSAGE_SIZE; i++)
            buffer_text(&text, "兵");
        Error error;
        error_set(&error, ERROR_INPUT, "%s", text.bytes);
        error_prefix(&error, "file");
        size_t length = strlen(error.message);
        for (size_t at = 0; at < length; at += utf8_size(error.message + at, length - at))
            assert_int_not_equal(utf8_size(error.message + at, length - at), 0);
        buffer_free(&text);
    }
}

TEST(malformed_utf8_has_no_size)
{
    const char *const malformed[] = {"\x80", "\xC0\x80", "\xED\xA0\x80", "\xF4\x90\x80\x80",
                                     "\xE5\x85"};
    for (size_t i = 0; i < COUNT_OF(malformed); i++)
        assert_int_equal(utf8_size(malformed[i], strlen(malformed[i])), 0);
    assert_int_equal(utf8_size("\xF0\x9F\x9A\x80", 4), 4);
}

static void assert_suggests(const char *wanted, const char *text)
{
    const char *const names[] = {"Target", "Targets", "detect_range", "hp"};
    Suggestion suggestion = {.wanted = wanted};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        suggestion_offer(&suggestion, names[i]);
    assert_string_equal(suggestion_text(&suggestion), text);
}

TEST(the_nearest_name_is_suggested_if_it_is_near)
{
    assert_suggests("Traget", "; did you mean 'Target'?");
    assert_suggests("TARGETS", "; did you mean 'Targets'?");
    assert_suggests("detect-range", "; did you mean 'detect_range'?");
    assert_suggests("speed", "");
    assert_suggests("", "");
}

TEST(a_pool_spells_the_texts_that_it_was_given)
{
    Texts texts = {0};
    Error error;
    TextId guard = texts_add(&texts, "guard", &error), empty = texts_add(&texts, "", &error);
    assert_true(texts_add(&texts, "guard", &error) == guard);
    assert_string_equal(texts_find(&texts, guard), "guard");
    assert_string_equal(texts_find(&texts, empty), "");
    assert_null(texts_find(&texts, text_id("hero")));
    texts_free(&texts);
}

TEST(an_error_keeps_its_code_and_its_cause_under_a_place_and_advice)
{
    Error error;
    error_set(&error, ERROR_INPUT, "unknown name 'a; b'");
    error.code = CODE_UNKNOWN_NAME;
    error.index = 3;
    Suggestion suggestion = {.wanted = "hreo"};
    suggestion_advise(&suggestion, &error);
    assert_int_equal(error.advice, ADVICE_NONE);
    suggestion_offer(&suggestion, "hero");
    suggestion_advise(&suggestion, &error);
    error_prefix(&error, "line %d", 7);
    assert_string_equal(error.message, "line 7: unknown name 'a; b'; did you mean 'hero'?");
    assert_int_equal(error.cause_length, strlen("line 7: unknown name 'a; b'"));
    assert_true(error.code == CODE_UNKNOWN_NAME && error.advice == ADVICE_NEAR_NAME);
    assert_int_equal(error.index, 3);
    error_set(&error, ERROR_INPUT, "%s", error.message);
    assert_true(error.code == CODE_OTHER && error.advice == ADVICE_NONE && error.index == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_written_short_and_whole),
        cmocka_unit_test(every_double_reads_back_the_same),
        cmocka_unit_test(a_number_ends_where_its_syntax_does),
        cmocka_unit_test(a_long_error_is_cut_between_characters),
        cmocka_unit_test(an_error_keeps_its_code_and_its_cause_under_a_place_and_advice),
        cmocka_unit_test(malformed_utf8_has_no_size),
        cmocka_unit_test(the_nearest_name_is_suggested_if_it_is_near),
        cmocka_unit_test(a_pool_spells_the_texts_that_it_was_given),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
