#include "base/number.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_DIGITS = 400, MAX_EXPONENT = 100000, SHORT_PRECISION = 15, FULL_PRECISION = 17 };

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static size_t format_whole(uint64_t whole, char *text)
{
    size_t length = 1;
    for (uint64_t rest = whole; rest >= 10; rest /= 10)
        length++;
    for (size_t i = length; i-- > 0; whole /= 10)
        text[i] = (char)('0' + whole % 10);
    return length;
}

// Whole numbers and positions, which are multiples of 1/65536, have a short exact expansion. They
// are most of what is printed, and printf takes ten times as long.
static size_t format_exactly(double number, char *text)
{
    uint64_t whole = (uint64_t)fabs(number);
    uint32_t fraction = (uint32_t)((fabs(number) - (double)whole) * 65536);
    size_t length = 0;
    if (number < 0)
        text[length++] = '-';
    length += format_whole(whole, text + length);
    if (fraction != 0)
        text[length++] = '.';
    for (; fraction != 0; fraction = fraction * 10 & 0xFFFF)
        text[length++] = (char)('0' + (fraction * 10 >> 16));
    text[length] = '\0';
    return length;
}

static size_t format_rounded(double number, int precision, char *text)
{
    char local[NUMBER_TEXT_SIZE];
    snprintf(local, sizeof local, "%.*g", precision, number);
    size_t length = 0;
    for (const char *at = local; *at; at++) {
        if (is_digit(*at) || *at == 'e' || *at == '+' || *at == '-')
            text[length++] = *at;
        else if (length == 0 || text[length - 1] != '.') // the locale's point, of any length
            text[length++] = '.';
    }
    text[length] = '\0';
    return length;
}

size_t number_format(double number, char text[NUMBER_TEXT_SIZE])
{
    if (fabs(number) <= 0x1p53 && floor(number * 65536) == number * 65536)
        return format_exactly(number, text);
    for (int precision = SHORT_PRECISION; precision < FULL_PRECISION; precision++) {
        double back = 0;
        size_t length = format_rounded(number, precision, text);
        if (number_parse(text, &back) && back == number)
            return length;
    }
    return format_rounded(number, FULL_PRECISION, text);
}

// Adds the exponent at `at`, if there is one, and returns where it ends.
static const char *read_exponent(const char *at, int *exponent)
{
    if (*at != 'e' && *at != 'E')
        return at;
    const char *digit = at + 1 + (at[1] == '+' || at[1] == '-');
    if (!is_digit(*digit))
        return at;
    int size = 0;
    for (; is_digit(*digit); digit++)
        size = size < MAX_EXPONENT ? size * 10 + (*digit - '0') : size;
    *exponent += at[1] == '-' ? -size : size;
    return digit;
}

// strtod expects the locale's decimal point, so it is given none: 1.25 goes in as 125e-2.
size_t number_parse(const char *text, double *number)
{
    char digits[MAX_DIGITS + 16];
    size_t count = 0;
    int exponent = 0;
    bool after_point = false;
    const char *at = text + (*text == '-');
    for (; is_digit(*at) || (*at == '.' && !after_point && is_digit(at[1])); at++) {
        if (count == MAX_DIGITS)
            return 0;
        if (*at == '.') {
            after_point = true;
        } else {
            digits[count++] = *at;
            exponent -= after_point;
        }
    }
    if (count == 0)
        return 0;
    at = read_exponent(at, &exponent);
    snprintf(digits + count, sizeof digits - count, "e%d", exponent);
    double size = strtod(digits, NULL);
    *number = *text == '-' ? -size : size;
    return (size_t)(at - text);
}
