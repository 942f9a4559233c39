// Does for JSON what cJSON cannot, and builds no tree.
//
// It is one pass over the tokens, with a stack of the open brackets and a note of what is due next.
// That is enough to
//   - note the line and column of every key and value;
//   - name the place and the likely cause of a mistake, where cJSON gives a rough offset, and that
//     in a global;
//   - refuse what cJSON lets through: bytes that are not UTF-8, \u0000, half a surrogate pair, 01,
//     1e999, text after the end, and more values than the limit, before memory is taken for them;
//   - blank out, in cJSON's copy of the text, the comments and trailing commas that it refuses;
//   - read the numbers that it would get wrong: a fraction, which it reads in the host's locale,
//     and a long number, which it rounds or cuts. Each of those becomes a 0 in its copy.
#include "json/scan.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "base/utf8.h"

enum { EXACT_DIGITS = 15 }; // a whole number of no more is below 2^53

typedef enum { DUE_VALUE, DUE_KEY, DUE_COLON, DUE_COMMA, DUE_END } Due;

typedef struct {
    char closer;
    uint32_t line;
} Bracket;

typedef struct {
    const char *start, *at, *end;
    const char *line_start; // moved on by each byte that continues a character
    uint32_t line, depth;
    bool lenient;
    Due due;
    Bracket open[JSON_MAX_DEPTH];
    JsonPosition key_at; // of the member whose value is due
    Arena *arena;
    JsonScan *scan;
    JsonPosition *fault;
    Error *error;
} Scanner;

#define CURLY_QUOTES "curly quotes are not JSON; write straight ones (\")"
#define BAD_NUMBER "a number is written like 5, -0.5 or 1e-3"

// What people write where a token should begin.
static const struct {
    const char *start, *cause;
} near_misses[] = {
    {"\u201C", CURLY_QUOTES},
    {"\u201D", CURLY_QUOTES},
    {"\u201E", CURLY_QUOTES},
    {"\u2018", CURLY_QUOTES},
    {"\u2019", CURLY_QUOTES},
    {"'", "single quotes are not JSON; write double ones (\")"},
    {"\xC2\xA0", "this is a no-break space (U+00A0); write a plain one"},
    {"\u202F", "this is a narrow no-break space (U+202F); write a plain one"},
    {"\u3000", "this is an ideographic space (U+3000); write a plain one"},
    {"\u200B", "there is an invisible zero-width space (U+200B) here; delete it"},
    {"\uFEFF", "there is an invisible byte order mark (U+FEFF) here; delete it"},
    {"\u2212", "this is a typographic minus (U+2212); write -"},
    {"\u2013", "this is a dash (U+2013); write -"},
    {"\uFF0C", "this is a full-width comma (U+FF0C); write a plain one"},
    {"\uFF1A", "this is a full-width colon (U+FF1A); write a plain one"},
    {"#", "a comment begins with //, not with #"},
    {"//", "comments are only allowed in files"},
    {"/*", "comments are only allowed in files"},
    {"=", "a key is followed by ':', not by '='"},
    {";", "items are parted by ',', not by ';'"},
    {"```", "this is a Markdown fence; delete its line"},
    {"<<<<<<<", "a merge conflict was left here"},
};

static JsonPosition here(const Scanner *scanner)
{
    return (JsonPosition){scanner->line, (uint32_t)(scanner->at - scanner->line_start) + 1};
}

#define FAIL(scanner, ...)                                                                         \
    (*(scanner)->fault = here(scanner), error_set((scanner)->error, ERROR_INPUT, __VA_ARGS__))

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static bool is_letter(char character)
{
    return ((character | ' ') >= 'a' && (character | ' ') <= 'z') || character == '_';
}

static void pass_byte(Scanner *scanner)
{
    unsigned char byte = (unsigned char)*scanner->at++;
    if (byte == '\n') {
        scanner->line++;
        scanner->line_start = scanner->at;
    } else if ((byte & 0xC0) == 0x80) {
        scanner->line_start++;
    }
}

// Puts spaces in cJSON's copy of the text, and returns the first of them.
static char *blank_out(Scanner *scanner, const char *start, size_t length)
{
    return memset(scanner->scan->standard.bytes + (start - scanner->start), ' ', length);
}

static bool skip_comment(Scanner *scanner)
{
    bool block = scanner->at[1] == '*';
    const char *end = strstr(scanner->at + 2, block ? "*/" : "\n");
    if (!end && block)
        return FAIL(scanner, "this comment is never closed with */");
    end = !end ? scanner->end : block ? end + 2 : end;
    blank_out(scanner, scanner->at, (size_t)(end - scanner->at));
    while (scanner->at < end)
        pass_byte(scanner);
    return true;
}

static bool skip_blanks(Scanner *scanner)
{
    for (;;) {
        const char *at = scanner->at;
        if (*at == ' ' || *at == '\n' || *at == '\t' || *at == '\r')
            pass_byte(scanner);
        else if (!scanner->lenient || *at != '/' || (at[1] != '/' && at[1] != '*'))
            return true;
        else if (!skip_comment(scanner))
            return false;
    }
}

// A text that was closed with a curly quote runs on, and the fault shows later in its line.
static bool follows_curly_quote(const Scanner *scanner)
{
    for (const char *at = scanner->at; at > scanner->start && at[-1] != '\n'; at--) {
        if (starts_with(at - 1, "\u201D") || starts_with(at - 1, "\u201C"))
            return true;
    }
    return false;
}

static bool is_decimal_comma(const Scanner *scanner)
{
    const char *at = scanner->at;
    return scanner->due == DUE_KEY && is_digit(*at) && at - scanner->start >= 2 && at[-1] == ',' &&
           is_digit(at[-2]);
}

static bool refuse_out_of_turn(Scanner *scanner)
{
    const char *at = scanner->at;
    switch (scanner->due) {
    case DUE_VALUE:
        if (*at == '+' || *at == '.')
            return FAIL(scanner, BAD_NUMBER);
        if (is_letter(*at))
            return FAIL(scanner, "text needs double quotes; only true, false and null, in lower "
                                 "case, go without");
        return FAIL(scanner, "expected a value");
    case DUE_KEY:
        return FAIL(scanner, "expected a key in double quotes");
    case DUE_COLON:
        return FAIL(scanner, "expected ':' after the key");
    case DUE_COMMA:
        return FAIL(scanner, "expected ',' or the '%c' that closes what line %u opened",
                    scanner->open[scanner->depth - 1].closer,
                    scanner->open[scanner->depth - 1].line);
    default:
        return FAIL(scanner, "there is more after the end of the JSON");
    }
}

static bool refuse_token(Scanner *scanner)
{
    if (scanner->at == scanner->end && scanner->depth == 0)
        return FAIL(scanner, "expected JSON, but it is empty");
    if (scanner->at == scanner->end) {
        Bracket last = scanner->open[scanner->depth - 1];
        return FAIL(scanner, "it ends before the '%c' that closes what line %u opened", last.closer,
                    last.line);
    }
    for (size_t i = 0; i < COUNT_OF(near_misses); i++) {
        if (starts_with(scanner->at, near_misses[i].start))
            return FAIL(scanner, "%s", near_misses[i].cause);
    }
    if (is_decimal_comma(scanner))
        return FAIL(scanner, "a number has a decimal point, not a decimal comma: 2.5 for 2,5");
    if (follows_curly_quote(scanner))
        return FAIL(scanner, CURLY_QUOTES);
    return refuse_out_of_turn(scanner);
}

// The code unit of the \uXXXX at `at`, or -1.
static long code_unit(const char *at)
{
    char digits[5] = {0};
    if (at[0] != '\\' || at[1] != 'u')
        return -1;
    for (int i = 0; i < 4; i++) {
        if (!isxdigit((unsigned char)at[2 + i]))
            return -1;
        digits[i] = at[2 + i];
    }
    return strtol(digits, NULL, 16);
}

static bool pass_escape(Scanner *scanner)
{
    const char *at = scanner->at;
    if (at[1] != '\0' && strchr("\"\\/bfnrt", at[1])) {
        scanner->at += 2;
        return true;
    }
    long unit = code_unit(at);
    if (unit < 0)
        return FAIL(scanner, "this backslash begins no escape; write \\\\, or / in a path");
    if (unit == 0)
        return FAIL(scanner, "text cannot hold \\u0000");
    bool paired = unit >> 10 == 0x36 && code_unit(at + 6) / 1024 == 0x37;
    if (unit >> 11 == 0x1B && !paired)
        return FAIL(scanner, "\\u%04lX is half of a surrogate pair", unit);
    scanner->at += paired ? 12 : 6;
    return true;
}

static bool pass_character(Scanner *scanner)
{
    unsigned char byte = (unsigned char)*scanner->at;
    if (byte == '\\')
        return pass_escape(scanner);
    if (byte == '\n' || scanner->at == scanner->end) {
        return FAIL(scanner, follows_curly_quote(scanner)
                                 ? CURLY_QUOTES
                                 : "a text is not closed with \" before its line ends");
    }
    if (byte < ' ' && !(byte == '\t' && scanner->lenient))
        return FAIL(scanner, "text cannot hold the control character U+%04X unescaped", byte);
    size_t size = byte < 0x80 ? 1 : utf8_size(scanner->at, (size_t)(scanner->end - scanner->at));
    if (size == 0)
        return FAIL(scanner, "byte 0x%02X is not UTF-8; save the text as UTF-8", byte);
    scanner->at += size;
    scanner->line_start += size - 1;
    return true;
}

static bool scan_text(Scanner *scanner)
{
    scanner->at++;
    while (*scanner->at != '"') {
        if (!pass_character(scanner))
            return false;
    }
    scanner->at++;
    return true;
}

// A place within a text can be told from the text alone, unless it has escapes.
static bool scan_text_value(Scanner *scanner, JsonNote *note)
{
    const char *inside = scanner->at + 1;
    if (!scan_text(scanner))
        return false;
    size_t length = (size_t)(scanner->at - 1 - inside);
    if (!scanner->lenient || !memchr(inside, '\\', length))
        return true;
    note->spelling = arena_text(scanner->arena, inside, length);
    return note->spelling || error_memory(scanner->error);
}

static bool take_number(Scanner *scanner, size_t length, double value)
{
    JsonNumber number = {scanner->scan->notes.count - 1, value};
    if (value >= 0x1p53 && strspn(scanner->at, "0123456789") == length) {
        number.digits = arena_text(scanner->arena, scanner->at, length);
        if (!number.digits)
            return error_memory(scanner->error);
    }
    *blank_out(scanner, scanner->at, length) = '0';
    return ARRAY_PUSH(&scanner->scan->numbers, number) || error_memory(scanner->error);
}

static bool scan_number(Scanner *scanner)
{
    const char *start = scanner->at, *digits = start + (*start == '-'), *end = digits;
    while (is_digit(*end))
        end++;
    bool simple = end - digits <= EXACT_DIGITS && *end != '.' && !is_letter(*end);
    double value = 0;
    size_t length = simple ? (size_t)(end - start) : number_parse(start, &value);
    if (length == 0 && is_digit(*digits))
        return FAIL(scanner, "this number has too many digits");
    if (!is_digit(*digits) || start[length] == '.' || is_letter(start[length]))
        return FAIL(scanner, BAD_NUMBER);
    if (digits[0] == '0' && is_digit(digits[1]))
        return FAIL(scanner, "a number cannot begin with a needless 0");
    if (isinf(value))
        return FAIL(scanner, "this number is too large");
    if (!simple && !take_number(scanner, length, value))
        return false;
    scanner->at += length;
    return true;
}

static bool scan_word(Scanner *scanner)
{
    static const char *const words[] = {"true", "false", "null"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (starts_with(scanner->at, words[i]) && !is_letter(scanner->at[strlen(words[i])])) {
            scanner->at += strlen(words[i]);
            return true;
        }
    }
    return refuse_token(scanner);
}

static void await_item(Scanner *scanner)
{
    scanner->due = scanner->open[scanner->depth - 1].closer == '}' ? DUE_KEY : DUE_VALUE;
}

static void end_value(Scanner *scanner)
{
    scanner->due = scanner->depth > 0 ? DUE_COMMA : DUE_END;
}

static bool at_closer(const Scanner *scanner)
{
    return *scanner->at == scanner->open[scanner->depth - 1].closer;
}

static bool scan_opener(Scanner *scanner)
{
    if (scanner->depth == JSON_MAX_DEPTH)
        return FAIL(scanner, "nesting is deeper than the limit of %d levels", JSON_MAX_DEPTH);
    scanner->open[scanner->depth++] = (Bracket){*scanner->at == '{' ? '}' : ']', scanner->line};
    scanner->at++;
    if (!skip_blanks(scanner))
        return false;
    if (at_closer(scanner))
        scanner->due = DUE_COMMA;
    else
        await_item(scanner);
    return true;
}

static bool scan_value(Scanner *scanner)
{
    if (scanner->scan->notes.count == JSON_MAX_VALUES)
        return FAIL(scanner, "there are more values than the limit of %d", JSON_MAX_VALUES);
    JsonNote *note = meter_allows(scanner->arena->meter, JSON_VALUE_BYTES)
                         ? ARRAY_ADD(&scanner->scan->notes)
                         : NULL;
    if (!note)
        return error_memory(scanner->error);
    *note = (JsonNote){.at = here(scanner), .key_at = scanner->key_at};
    scanner->key_at = (JsonPosition){0};
    char first = *scanner->at;
    if (first == '{' || first == '[')
        return scan_opener(scanner);
    bool fine = first == '"'                      ? scan_text_value(scanner, note)
                : first == '-' || is_digit(first) ? scan_number(scanner)
                                                  : scan_word(scanner);
    end_value(scanner);
    return fine;
}

static bool scan_comma_or_closer(Scanner *scanner)
{
    if (at_closer(scanner)) {
        scanner->at++;
        scanner->depth--;
        end_value(scanner);
        return true;
    }
    if (*scanner->at != ',')
        return refuse_token(scanner);
    const char *comma = scanner->at++;
    if (!skip_blanks(scanner))
        return false;
    if (at_closer(scanner)) {
        blank_out(scanner, comma, 1);
        return scanner->lenient || FAIL(scanner, "a trailing comma is only allowed in files");
    }
    await_item(scanner);
    return true;
}

static bool scan_token(Scanner *scanner)
{
    if (scanner->due == DUE_VALUE)
        return scan_value(scanner);
    if (scanner->due == DUE_COMMA)
        return scan_comma_or_closer(scanner);
    if (scanner->due == DUE_KEY && *scanner->at == '"') {
        scanner->due = DUE_COLON;
        scanner->key_at = here(scanner);
        return scan_text(scanner);
    }
    if (scanner->due != DUE_COLON || *scanner->at != ':')
        return refuse_token(scanner);
    scanner->at++;
    scanner->due = DUE_VALUE;
    return true;
}

bool json_scan(const char *text, size_t length, JsonMode mode, Arena *arena, JsonScan *scan,
               JsonPosition *fault, Error *error)
{
    assert(text[length] == '\0');
    buffer_add(&scan->standard, text, length);
    if (scan->standard.failed)
        return error_memory(error);
    Scanner scanner = {.start = text,
                       .at = text,
                       .end = text + length,
                       .line_start = text,
                       .line = 1,
                       .lenient = mode == JSON_LENIENT,
                       .arena = arena,
                       .scan = scan,
                       .fault = fault,
                       .error = error};
    while (skip_blanks(&scanner)) {
        if (scanner.due == DUE_END && scanner.at == scanner.end)
            return true;
        if (!scan_token(&scanner))
            break;
    }
    return false;
}
