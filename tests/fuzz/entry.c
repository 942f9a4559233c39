// What libFuzzer calls: `fuzzer --target=NAME [--seconds=N] [its own options] FOLDER... | FILE...`.
// libFuzzer's own limits are of wall time, which says little on a busy machine. Ours, on the whole
// run and on each input, are of processor time.
//
// Changing bytes at random nearly always breaks a document's syntax, and so tests little beyond
// its parser. Most changes here are therefore made to whole values: numbers, quoted texts, and
// what stands in brackets.
#include <ctype.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "fuzz/fuzz.h"

int LLVMFuzzerInitialize(int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *out, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

enum { SECONDS_AN_INPUT = 60 };

// libFuzzer passes no state from call to call.
// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables)
static const FuzzTarget *target;
static void *state;
static timer_t input_timer;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

static void close_target(void)
{
    if (target->close)
        target->close(state);
}

static timer_t make_timer(int signal)
{
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = signal};
    REQUIRE(timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) == 0);
    return timer;
}

// 0 stops it.
static void set_timer(timer_t timer, long seconds)
{
    REQUIRE(timer_settime(timer, 0, &(struct itimerspec){.it_value = {seconds}}, NULL) == 0);
}

// What follows `start` in the word that begins so, or `otherwise`.
static const char *option(char **words, const char *start, const char *otherwise)
{
    for (; *words; words++) {
        if (strncmp(*words, start, strlen(start)) == 0)
            return *words + strlen(start);
    }
    return otherwise;
}

// libFuzzer ends well on SIGUSR1, and on SIGABRT keeps the input as a fault.
int LLVMFuzzerInitialize(int *count, char ***words)
{
    (void)count;
    for (const FuzzTarget *const *each = fuzz_targets; *each; each++) {
        if (strcmp((*each)->name, option(*words, "--target=", "")) == 0)
            target = *each;
    }
    if (!target)
        fuzz_abort("--target=NAME is given", NULL);
    state = target->open ? target->open() : NULL;
    input_timer = make_timer(SIGABRT);
    set_timer(make_timer(SIGUSR1), strtol(option(*words, "--seconds=", "0"), NULL, 10));
    return atexit(close_target);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    set_timer(input_timer, SECONDS_AN_INPUT);
    target->run(state, (FuzzInput){(const char *)data, size});
    set_timer(input_timer, 0);
    return 0;
}

typedef enum { SPAN_NUMBER, SPAN_TEXT, SPAN_BRACKETS, SPAN_KINDS } SpanKind;

typedef struct {
    size_t start, length;
} Span;

// The length of the value of that kind which begins at `at`, or 0.
static size_t span_length(FuzzInput input, size_t at, SpanKind kind)
{
    const unsigned char *bytes = (const unsigned char *)input.bytes;
    size_t end = at + 1;
    if (kind == SPAN_NUMBER && isdigit(bytes[at]) && (at == 0 || !isalnum(bytes[at - 1]))) {
        while (end < input.length && (isdigit(bytes[end]) || bytes[end] == '.'))
            end++;
        return end - at;
    }
    if (kind == SPAN_TEXT && bytes[at] == '"' && at >= 2 && !isalnum(bytes[at - 1]) &&
        end < input.length && isalpha(bytes[end])) {
        while (end < input.length && bytes[end] != '"')
            end += bytes[end] == '\\' ? 2 : 1;
        return end < input.length ? end + 1 - at : 0;
    }
    if (kind != SPAN_BRACKETS || !bytes[at] || !strchr("[{(", bytes[at]))
        return 0;
    int depth = 1;
    for (; end < input.length && depth > 0; end++)
        depth += bytes[end] ? !!strchr("[{(", bytes[end]) - !!strchr("]})", bytes[end]) : 0;
    return depth == 0 ? end - at : 0;
}

static Span pick_span(FuzzInput input, SpanKind kind, Random *random)
{
    for (size_t tries = 0; tries < input.length; tries++) {
        size_t at = random_below(random, (uint32_t)input.length);
        size_t length = span_length(input, at, kind);
        if (length > 0)
            return (Span){at, length};
    }
    return (Span){0};
}

// Writes something to take the place of `old`, with values that `donor` holds.
static void write_replacement(FuzzInput old, SpanKind kind, FuzzInput donor, Random *random,
                              Buffer *out)
{
    static const char *const edges[] = {
        "0",      "1",          "-1",          "2",          "0.5",        "1e-9",
        "1e-300", "5e-324",     "63",          "64",         "127",        "128",
        "255",    "360",        "1000",        "65536",      "1e6",        "1e9",
        "-1e9",   "2147483647", "-2147483648", "4294967295", "4294967296", "9007199254740993",
        "9e18",   "-9e18",      "1e150",       "1e308",      "-1e308",     "1e999",
        "null",   "true",       "\"\"",        "[]",         "{}"};
    uint32_t choice = random_below(random, 8);
    Span other = pick_span(donor, choice == 0 ? random_below(random, SPAN_KINDS) : kind, random);
    if (choice == 1 || (kind == SPAN_NUMBER && choice > 2)) {
        buffer_text(out, edges[random_below(random, COUNT_OF(edges))]);
    } else if (kind == SPAN_TEXT && choice > 4 && buffer_room(out, old.length + 32)) {
        memcpy(out->bytes, old.bytes, old.length);
        size_t inside =
            LLVMFuzzerMutate((uint8_t *)out->bytes + 1, old.length - 2, old.length + 30);
        buffer_end_at(out, out->bytes + 1 + inside);
        buffer_char(out, '"');
    } else {
        if (kind == SPAN_BRACKETS && choice > 4) {
            buffer_add(out, old.bytes, old.length);
            buffer_char(out, ',');
        }
        buffer_add(out, donor.bytes + other.start, other.length);
    }
}

// Writes `input` with one value replaced, and returns its length; or 0.
static size_t replace_value(FuzzInput input, FuzzInput donor, Random *random, uint8_t *out,
                            size_t room)
{
    SpanKind kind = random_below(random, SPAN_KINDS);
    Span old = pick_span(input, kind, random);
    if (old.length == 0)
        return 0;
    Buffer value = {0};
    write_replacement((FuzzInput){input.bytes + old.start, old.length}, kind, donor, random,
                      &value);
    size_t end = old.start + old.length;
    size_t length = input.length - old.length + value.length;
    if (length <= room) {
        memmove(out + old.start + value.length, input.bytes + end, input.length - end);
        memmove(out, input.bytes, old.start);
        memcpy(out + old.start, buffer_string(&value), value.length);
    }
    buffer_free(&value);
    return length <= room ? length : 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    Random random = random_stream(seed, 0);
    FuzzInput input = {(const char *)data, size};
    size_t length = random_below(&random, 5) ? replace_value(input, input, &random, data, room) : 0;
    return length ? length : LLVMFuzzerMutate(data, size, room);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *out, size_t room, unsigned seed)
{
    Random random = random_stream(seed, 0);
    return replace_value((FuzzInput){(const char *)first, first_size},
                         (FuzzInput){(const char *)second, second_size}, &random, out, room);
}
