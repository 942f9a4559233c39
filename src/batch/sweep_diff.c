// Each setting is compared by itself, since settings share their seeds and so are not independent.
// Its pairs are read twice. The first reading sums up each metric and each expectation. The second
// ranks the pairs by how far they moved, which for a metric is counted in its standard deviations
// over both sweeps, so that its unit does not matter.
#include "batch/sweep_diff.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "batch/suite.h"
#include "batch/sweep_file.h"
#include "batch/sweep_summary.h"
#include "explain/diff.h"
#include "record/query.h"
#include "json/write.h"

enum { A, B, SIDES };
enum { UNJUDGED = -1 };

// What else counts in a pair's movement, in standard deviations.
#define UNMEASURED_CHANGE 2.0 // to or from unset, or of a text
#define TURNED_VERDICT 3.0
#define CHANGED_STATUS 1e9

// Which runs of B go with those of A.
typedef struct {
    const SweepPlan *plans[SIDES];
    uint32_t places[MAX_VARIED_PARAMS]; // of each of B's params among A's
    Table steps[MAX_VARIED_PARAMS];     // of each of B's params, by the hash of the value
} Pairing;

// A metric that both have.
typedef struct {
    const char *name;
    int columns[SIDES]; // of `runs`
    bool numeric;
    // Over a setting's pairs.
    Sample sides[SIDES], pooled, difference;
    uint32_t changed;
} MetricChange;

// Expectations are known by their names, or else by their words.
typedef struct {
    const char *label;
    int now[SIDES]; // in the pair that was read last: 1, 0 or UNJUDGED
    // Over a setting's pairs.
    uint32_t runs[SIDES], held[SIDES], broke, mended;
    double low[SIDES], high[SIDES]; // the share of runs in which it must hold
} VerdictChange;

typedef struct {
    uint32_t run;
    double movement;
} Mover;

typedef struct {
    const SweepDiff *diff;
    Buffer *out;
    Pairing pairing;
    Rows rows[SIDES], verdicts[SIDES];
    ARRAY(MetricChange) metrics;
    ARRAY(VerdictChange) expectations;
    Table labels; // places in `expectations`, by hash
    Arena arena;
    uint32_t all_pairs, all_differ, changed_settings;
    // Of one setting.
    uint32_t setting, pairs, differ, mover_count;
    Mover movers[DIFF_SEEDS_LISTED + 1];
} Differ;

static uint64_t key_of(const char *text)
{
    return hash_bytes(text, strlen(text), 0) | 1;
}

static uint32_t find_column(const SweepColumn *columns, uint32_t count, const char *name)
{
    uint32_t place = 0;
    while (place < count && strcmp(columns[place].name, name) != 0)
        place++;
    return place;
}

static bool pairing_start(Pairing *pairing, const DiffSide *a, const DiffSide *b, Error *error)
{
    *pairing = (Pairing){{a->plan, b->plan}};
    bool alike = a->plan->param_count == b->plan->param_count;
    for (uint32_t i = 0; alike && i < b->plan->param_count; i++) {
        const SweepColumn *param = &b->plan->params[i];
        pairing->places[i] = find_column(a->plan->params, a->plan->param_count, param->name);
        alike = pairing->places[i] < a->plan->param_count;
        for (uint32_t step = 0; step < param->value_count; step++) {
            if (!table_set(&pairing->steps[i], key_of(param->values[step]), step))
                return error_memory(error);
        }
    }
    return alike || error_set(error, ERROR_INPUT,
                              "%s and %s vary different params, so their runs cannot be paired",
                              a->path, b->path);
}

static void pairing_free(Pairing *pairing)
{
    for (int i = 0; i < MAX_VARIED_PARAMS; i++)
        table_free(&pairing->steps[i]);
}

// 0 if B's plan has no such run.
static uint32_t pair_of(const Pairing *pairing, uint32_t run)
{
    const SweepPlan *a = pairing->plans[A], *b = pairing->plans[B];
    ParamOverride values[MAX_VARIED_PARAMS];
    sweep_setting_values(a, sweep_run_setting(a, run), values);
    uint32_t setting = 0;
    for (uint32_t i = 0; i < b->param_count; i++) {
        const uint32_t *step =
            table_find(&pairing->steps[i], key_of(values[pairing->places[i]].value));
        if (!step)
            return 0;
        setting = setting * b->params[i].value_count + *step;
    }
    uint64_t seed = sweep_run_seed(a, run) - b->first_seed;
    return seed < b->seeds ? setting * b->seeds + (uint32_t)seed + 1 : 0;
}

bool sweep_find_pair(const DiffSide *a, const DiffSide *b, uint32_t run, uint32_t *pair,
                     Error *error)
{
    Pairing pairing;
    bool started = pairing_start(&pairing, a, b, error);
    *pair = started ? pair_of(&pairing, run) : 0;
    pairing_free(&pairing);
    return started &&
           (*pair != 0 ||
            error_set(error, ERROR_INPUT,
                      "%s has no run with the values and the seed of run %" PRIu32 " of %s",
                      b->path, run, a->path));
}

// Readies a statement for another search, unless it has failed.
static void search_run(Rows *rows, uint32_t run)
{
    if (rows->status == SQLITE_ROW || rows->status == SQLITE_DONE)
        rows->status = sqlite3_reset(rows->statement);
    rows_bind_integer(rows, 1, run);
}

// Reads the side's first row from `run` on, and returns its run or 0.
static uint32_t read_row(Differ *self, int side, uint32_t run)
{
    Rows *rows = &self->rows[side];
    search_run(rows, run);
    int64_t found = rows_next(rows) ? rows_integer(rows, RUNS_RUN) : 0;
    return found >= run && found <= sweep_run_count(self->pairing.plans[side]) ? (uint32_t)found
                                                                               : 0;
}

static VerdictChange *find_expectation(Differ *self, const char *label)
{
    const uint32_t *place = table_find(&self->labels, key_of(label));
    if (place)
        return &self->expectations.items[*place];
    VerdictChange added = {arena_text(&self->arena, label, strlen(label)), {UNJUDGED, UNJUDGED}};
    return added.label && ARRAY_PUSH(&self->expectations, added) &&
                   table_set(&self->labels, key_of(label), self->expectations.count - 1)
               ? &self->expectations.items[self->expectations.count - 1]
               : NULL;
}

// Expectations with one name hold together or not at all.
static void read_verdicts(Differ *self, int side, uint32_t run)
{
    for (uint32_t i = 0; i < self->expectations.count; i++)
        self->expectations.items[i].now[side] = UNJUDGED;
    Rows *rows = &self->verdicts[side];
    if (!rows->statement)
        return;
    search_run(rows, run);
    while (rows_next(rows)) {
        VerdictChange *change = find_expectation(self, rows_text(rows, 0));
        if (!change) {
            rows->status = SQLITE_NOMEM;
            return;
        }
        change->now[side] = change->now[side] != 0 && rows_integer(rows, 1);
        change->low[side] = rows_number(rows, 2);
        change->high[side] = rows_number(rows, 3);
    }
}

// Reads the next pair of the setting, from A's `run` on, and returns its run or 0.
static uint32_t read_pair(Differ *self, uint32_t run)
{
    for (; (run = read_row(self, A, run)) != 0; run++) {
        if (sweep_run_setting(self->pairing.plans[A], run) != self->setting)
            return 0;
        uint32_t pair = pair_of(&self->pairing, run);
        if (pair != 0 && read_row(self, B, pair) == pair) {
            read_verdicts(self, A, run);
            read_verdicts(self, B, pair);
            return run;
        }
    }
    return 0;
}

static bool cells_differ(Differ *self, int a_column, int b_column)
{
    Rows *a = &self->rows[A], *b = &self->rows[B];
    bool texts = sqlite3_column_type(a->statement, a_column) == SQLITE_TEXT;
    if (rows_null(a, a_column) || rows_null(b, b_column))
        return rows_null(a, a_column) != rows_null(b, b_column);
    if (texts != (sqlite3_column_type(b->statement, b_column) == SQLITE_TEXT))
        return true;
    return texts ? strcmp(rows_text(a, a_column), rows_text(b, b_column)) != 0
                 : rows_number(a, a_column) != rows_number(b, b_column);
}

static bool runs_differ(Differ *self)
{
    return cells_differ(self, RUNS_HASH, RUNS_HASH) || cells_differ(self, RUNS_TICKS, RUNS_TICKS);
}

static bool metric_differs(Differ *self, const MetricChange *metric)
{
    return cells_differ(self, metric->columns[A], metric->columns[B]);
}

static bool has_turned(const VerdictChange *change)
{
    return change->now[A] != UNJUDGED && change->now[B] != UNJUDGED &&
           change->now[A] != change->now[B];
}

static double metric_number(const Differ *self, const MetricChange *metric, int side)
{
    return metric->numeric ? rows_number(&self->rows[side], metric->columns[side]) : NAN;
}

static void tally_pair(Differ *self)
{
    self->pairs++;
    self->differ += runs_differ(self);
    for (uint32_t i = 0; i < self->metrics.count; i++) {
        MetricChange *metric = &self->metrics.items[i];
        metric->changed += metric_differs(self, metric);
        double difference = metric_number(self, metric, B) - metric_number(self, metric, A);
        sample_add(&metric->difference, difference);
        for (int side = A; isfinite(difference) && side < SIDES; side++) {
            sample_add(&metric->sides[side], metric_number(self, metric, side));
            sample_add(&metric->pooled, metric_number(self, metric, side));
        }
    }
    for (uint32_t i = 0; i < self->expectations.count; i++) {
        VerdictChange *change = &self->expectations.items[i];
        for (int side = A; side < SIDES; side++) {
            change->runs[side] += change->now[side] != UNJUDGED;
            change->held[side] += change->now[side] == 1;
        }
        change->broke += has_turned(change) && change->now[A];
        change->mended += has_turned(change) && change->now[B];
    }
}

static double measure_movement(Differ *self)
{
    double movement = cells_differ(self, RUNS_STATUS, RUNS_STATUS) ? CHANGED_STATUS : 0;
    for (uint32_t i = 0; i < self->metrics.count; i++) {
        const MetricChange *metric = &self->metrics.items[i];
        if (!metric_differs(self, metric))
            continue;
        double deviation = sqrt(metric->pooled.squares / (double)metric->pooled.count);
        double steps =
            fabs(metric_number(self, metric, B) - metric_number(self, metric, A)) / deviation;
        movement += isfinite(steps) ? steps : UNMEASURED_CHANGE;
    }
    for (uint32_t i = 0; i < self->expectations.count; i++)
        movement += has_turned(&self->expectations.items[i]) ? TURNED_VERDICT : 0;
    return movement;
}

// Of pairs that moved equally, the earlier comes first.
static void rank_pair(Differ *self, uint32_t run)
{
    Mover mover = {run, measure_movement(self)};
    if (mover.movement == 0 && !runs_differ(self))
        return;
    uint32_t place = self->mover_count;
    for (; place > 0 && self->movers[place - 1].movement < mover.movement; place--)
        self->movers[place] = self->movers[place - 1];
    self->movers[place] = mover;
    self->mover_count += self->mover_count < DIFF_SEEDS_LISTED;
}

static void write_cells(Differ *self, const char *key, int a_column, int b_column)
{
    json_open_field(self->out, key, '{');
    json_key(self->out, "a");
    query_json_value(self->out, self->rows[A].statement, a_column);
    json_key(self->out, "b");
    query_json_value(self->out, self->rows[B].statement, b_column);
    json_close(self->out, '}');
}

static void write_turned(Differ *self, const char *key, int held_in)
{
    json_open_field(self->out, key, '[');
    for (uint32_t i = 0; i < self->expectations.count; i++) {
        const VerdictChange *change = &self->expectations.items[i];
        if (has_turned(change) && change->now[held_in])
            json_text(self->out, change->label);
    }
    json_close(self->out, ']');
}

static void write_mover(Differ *self, uint32_t run)
{
    Buffer *out = self->out;
    uint64_t seed = sweep_run_seed(self->pairing.plans[A], run);
    json_open(out, '{');
    json_key(out, "seed");
    json_seed(out, seed);
    if (cells_differ(self, RUNS_STATUS, RUNS_STATUS))
        write_cells(self, "status", RUNS_STATUS, RUNS_STATUS);
    json_open_field(out, "metrics", '{');
    for (uint32_t i = 0; i < self->metrics.count; i++) {
        const MetricChange *metric = &self->metrics.items[i];
        if (metric_differs(self, metric))
            write_cells(self, metric->name, metric->columns[A], metric->columns[B]);
    }
    json_close(out, '}');
    write_turned(self, "broke", A);
    write_turned(self, "mended", B);
    Buffer command = {0};
    buffer_printf(&command, "%s %s %" PRIu64, self->diff->command,
                  self->diff->by_run ? "--run" : "--seed", self->diff->by_run ? run : seed);
    json_text_field(out, "command", buffer_string(&command));
    out->failed |= command.failed;
    buffer_free(&command);
    json_close(out, '}');
}

static void write_metric(const MetricChange *metric, Buffer *out)
{
    json_open_field(out, metric->name, '{');
    json_number_field(out, "changed", metric->changed);
    json_number_field(out, "a", estimate_mean(&metric->sides[A]).mean);
    json_number_field(out, "b", estimate_mean(&metric->sides[B]).mean);
    json_open_field(out, "difference", '{');
    estimate_write_fields(estimate_mean(&metric->difference), out);
    json_close(out, '}');
    json_close(out, '}');
}

// As `test` would find over these seeds.
static VerdictKind outcome_of(const VerdictChange *change, int side)
{
    if (change->runs[side] == 0)
        return VERDICT_UNJUDGED;
    double share = (double)change->held[side] / change->runs[side];
    return share >= change->low[side] - RATE_TOLERANCE &&
                   share <= change->high[side] + RATE_TOLERANCE
               ? VERDICT_HELD
               : VERDICT_FAILED;
}

static bool has_changed(const VerdictChange *change)
{
    return change->broke + change->mended > 0 || outcome_of(change, A) != outcome_of(change, B);
}

static void write_expectation(const VerdictChange *change, Buffer *out)
{
    json_open(out, '{');
    json_text_field(out, "expectation", change->label);
    for (int side = A; side < SIDES; side++) {
        json_open_field(out, side == A ? "a" : "b", '{');
        json_text_field(out, "status", verdict_name(outcome_of(change, side)));
        json_number_field(out, "runs", change->runs[side]);
        json_number_field(out, "held", change->held[side]);
        json_close(out, '}');
    }
    json_number_field(out, "broke", change->broke);
    json_number_field(out, "mended", change->mended);
    json_close(out, '}');
}

static void write_setting(Differ *self)
{
    Buffer *out = self->out;
    json_open(out, '{');
    sweep_setting_write(self->pairing.plans[A], self->setting, out);
    json_number_field(out, "pairs", self->pairs);
    json_number_field(out, "differ", self->differ);
    json_open_field(out, "metrics", '{');
    for (uint32_t i = 0; i < self->metrics.count; i++)
        write_metric(&self->metrics.items[i], out);
    json_close(out, '}');
    json_open_field(out, "expectations", '[');
    for (uint32_t i = 0; i < self->expectations.count; i++) {
        if (has_changed(&self->expectations.items[i]))
            write_expectation(&self->expectations.items[i], out);
    }
    json_close(out, ']');
    json_open_field(out, "moved", '[');
    for (uint32_t i = 0; i < self->mover_count; i++) {
        if (read_pair(self, self->movers[i].run))
            write_mover(self, self->movers[i].run);
    }
    json_close(out, ']');
    json_close(out, '}');
}

static void compare_setting(Differ *self, uint32_t first)
{
    self->setting = sweep_run_setting(self->pairing.plans[A], first);
    self->pairs = self->differ = self->mover_count = self->expectations.count = 0;
    table_free(&self->labels);
    arena_reset(&self->arena);
    for (uint32_t i = 0; i < self->metrics.count; i++) {
        MetricChange *metric = &self->metrics.items[i];
        *metric =
            (MetricChange){metric->name, {metric->columns[A], metric->columns[B]}, metric->numeric};
    }
    for (uint32_t run = first; (run = read_pair(self, run)) != 0; run++)
        tally_pair(self);
    for (uint32_t run = first; (run = read_pair(self, run)) != 0; run++)
        rank_pair(self, run);

    bool changed = self->mover_count > 0;
    for (uint32_t i = 0; i < self->expectations.count; i++)
        changed |= has_changed(&self->expectations.items[i]);
    self->all_pairs += self->pairs;
    self->all_differ += self->differ;
    self->changed_settings += changed;
    uint32_t most = self->diff->most_settings;
    if (most == 0 ? self->pairs > 0 : changed && self->changed_settings <= most)
        write_setting(self);
}

static bool match_metrics(Differ *self)
{
    const SweepPlan *a = self->pairing.plans[A], *b = self->pairing.plans[B];
    int first = RUNS_FIXED_COLUMNS + (int)a->param_count;
    for (uint32_t i = 0; i < a->metric_count; i++) {
        uint32_t place = find_column(b->metrics, b->metric_count, a->metrics[i].name);
        if (place == b->metric_count)
            continue;
        bool numeric =
            sweep_is_summarized(&a->metrics[i]) && sweep_is_summarized(&b->metrics[place]);
        MetricChange metric = {a->metrics[i].name, {first + (int)i, first + (int)place}, numeric};
        if (!ARRAY_PUSH(&self->metrics, metric))
            return false;
    }
    return true;
}

static bool write_side(const DiffSide *side, const char *key, Buffer *out, Error *error)
{
    json_open_field(out, key, '{');
    json_text_field(out, "file", side->path);
    json_number_field(out, "rules", side->plan->rules);
    json_number_field(out, "ticks",
                      side->plan->ticks == TICK_NEVER ? NAN : (double)side->plan->ticks);
    json_bool_field(out, "judged", side->judged);
    Rows rows =
        rows_start(side->rows, "SELECT count(*), total(status <> '" RUN_OK "') FROM results");
    if (rows_next(&rows)) {
        json_number_field(out, "runs", rows_number(&rows, 0));
        json_number_field(out, "failed", rows_number(&rows, 1));
    }
    json_close(out, '}');
    return rows_end(&rows, error);
}

static bool compare_settings(Differ *self, Error *error)
{
    const DiffSide *sides = self->diff->sides;
    for (int side = A; side < SIDES; side++) {
        self->rows[side] = rows_start(sides[side].rows,
                                      "SELECT * FROM results WHERE run >= ?1 ORDER BY run LIMIT 1");
        if (sides[A].judged && sides[B].judged && sides[side].verdicts)
            self->verdicts[side] =
                rows_start(sides[side].verdicts,
                           "SELECT expectation, held, ifnull(low_rate, 1), ifnull(high_rate, 1)"
                           " FROM kept_verdicts WHERE run = ?1 AND held NOTNULL ORDER BY number");
    }
    json_open_field(self->out, "settings", '[');
    for (uint32_t run = 1; (run = read_row(self, A, run)) != 0;) {
        compare_setting(self, run);
        run = (self->setting + 1) * sides[A].plan->seeds + 1;
    }
    json_close(self->out, ']');
    bool fine = true;
    for (int side = A; side < SIDES; side++) {
        fine = rows_end(&self->verdicts[side], error) && fine;
        fine = rows_end(&self->rows[side], error) && fine;
    }
    return fine &&
           (self->all_pairs > 0 ||
            error_set(error, ERROR_INPUT, "no run of %s has the values and the seed of one of %s",
                      sides[A].path, sides[B].path));
}

bool sweep_diff_write(const SweepDiff *diff, Buffer *out, bool *same, Error *error)
{
    const DiffSide *a = &diff->sides[A], *b = &diff->sides[B];
    Differ self = {diff, out};
    json_open(out, '{');
    bool fine = pairing_start(&self.pairing, a, b, error) &&
                (match_metrics(&self) || error_memory(error)) && write_side(a, "a", out, error) &&
                write_side(b, "b", out, error) &&
                diff_write_inputs(a->plan->resolved, b->plan->resolved, out, error) &&
                compare_settings(&self, error);
    *same = self.changed_settings == 0;
    json_number_field(out, "pairs", self.all_pairs);
    json_number_field(out, "differ", self.all_differ);
    json_number_field(out, "changed_settings", self.changed_settings);
    json_bool_field(out, "same", *same);
    json_close(out, '}');
    pairing_free(&self.pairing);
    free(self.metrics.items);
    free(self.expectations.items);
    table_free(&self.labels);
    arena_free(&self.arena);
    return fine && (!out->failed || error_memory(error));
}
