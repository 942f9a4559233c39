#include "run/verdict.h"

#include <inttypes.h>

#include "json/write.h"

void verdict_free(Verdict *verdict)
{
    buffer_free(&verdict->message);
    buffer_free(&verdict->values);
    *verdict = (Verdict){0};
}

void expectation_describe(const Expectation *expectation, Buffer *out)
{
    if (expectation->name)
        buffer_printf(out, "%s: ", expectation->name);
    buffer_printf(out, "%s %s", expectation_names[expectation->kind], expectation->source);
    if (expectation->kind == EXPECT_EVENTUALLY && expectation->within != TICK_NEVER)
        buffer_printf(out, ", by tick %" PRIu32, expectation->within);
    if (expectation->for_type)
        buffer_printf(out, ", for each %s", expectation->for_type);
    if (expectation->has_rate)
        buffer_printf(out, ", in %g%% to %g%% of seeds", 100 * expectation->low_rate,
                      100 * expectation->high_rate);
}

void expectation_write_fields(const Expectation *expectation, Buffer *out)
{
    json_text_field(out, "name", expectation->name);
    json_text_field(out, "kind", expectation_names[expectation->kind]);
    json_text_field(out, "source", expectation->source);
    json_text_field(out, "for", expectation->for_type);
    json_text_field(out, "file", expectation->file);
    json_number_field(out, "line", expectation->line);
}

void verdict_describe(const Verdict *verdict, uint64_t seed, Buffer *out)
{
    buffer_printf(out, "seed %" PRIu64 ", tick %" PRIu32 "%s%s: %s", seed, verdict->tick,
                  *verdict->agent ? ", agent " : "", verdict->agent,
                  buffer_string(&verdict->message));
}

void verdict_write_fields(const Verdict *verdict, uint64_t seed, Buffer *out)
{
    json_key(out, "seed");
    json_seed(out, seed);
    json_number_field(out, "tick", verdict->tick);
    json_text_field(out, "agent", *verdict->agent ? verdict->agent : NULL);
    json_text_field(out, "message", buffer_string(&verdict->message));
    json_key(out, "values");
    json_raw(out, verdict->values.length > 0 ? verdict->values.bytes : "null");
}

const char *verdict_name(VerdictKind kind)
{
    return kind == VERDICT_HELD ? "passed" : kind == VERDICT_FAILED ? "failed" : "not judged";
}
