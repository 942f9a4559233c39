// The parts of a call that do not mention `other` have one value for all the members, and are its
// inputs. If the rest reads nothing of the asker, the inputs say all that there is to the question.
// Each lane keeps its answers in a small hash table, in which those of an earlier still count as
// absent, and one that nobody has asked for again gives way to a new one.
#include "world/actions/questions.h"

#include <string.h>

#include "base/hash.h"
#include "world/actions/queries.h"

enum { ANSWERS_KEPT = 512, MOST_PROBES = 8 };

typedef struct {
    Scope *scope;
    const Expr *inputs[MOST_QUESTION_INPUTS];
    uint32_t count, cells;
} Reading;

static bool is_self(const Expr *expr)
{
    return expr->function && expr->function->scalar == get_self;
}

static bool compares_other_with_self(const Expr *expr)
{
    const Expr *sides = expr->arguments;
    return expr->kind == TERM_COMPUTED && expr->type == TYPE_BOOL && expr->argument_count == 2 &&
           ((sides[0].kind == TERM_OTHER && is_self(&sides[1])) ||
            (sides[1].kind == TERM_OTHER && is_self(&sides[0])));
}

static bool mentions_self(const Expr *expr)
{
    for (uint32_t i = 0; i < expr->argument_count; i++) {
        if (mentions_self(&expr->arguments[i]))
            return true;
    }
    return is_self(expr);
}

// As in `other.Target.hp`, by which the asker could count in any member's share.
static bool may_read_unpublished(const Expr *expr, const Actor *actor)
{
    if (!actor->agent || expr->argument_count == 0 || expr->arguments->kind == TERM_OTHER)
        return false;
    if (!expr->member)
        return expr->function && function_reads_unpublished(expr->function);
    const Variable *own = member_variable(expr->member, actor->agent->type);
    return own && memcmp(actor->mind.scope.cells + own->cell,
                         agent_public_cells(actor->world, actor->agent) + own->cell,
                         type_cells(own->type) * sizeof(double)) != 0;
}

static bool find_inputs(Reading *reading, const Expr *expr)
{
    if (expr_is_constant(expr) || compares_other_with_self(expr))
        return true;
    if (!(expr->flags & EXPR_OF_OTHER)) {
        reading->cells += type_cells(expr->type);
        if (reading->cells > MOST_QUESTION_INPUTS || mentions_self(expr))
            return false;
        reading->inputs[reading->count++] = expr;
        return true;
    }
    if ((expr->function && call_reads_asker(expr)) ||
        may_read_unpublished(expr, reading->scope->actor))
        return false;
    for (uint32_t i = 0; i < expr->argument_count; i++) {
        if (!find_inputs(reading, &expr->arguments[i]))
            return false;
    }
    return true;
}

bool question_is_shared(const Expr *call, Scope *scope, Question *question)
{
    const World *world = scope->actor->world;
    Reading reading = {scope};
    if (!world->populations.still || call->flags & (EXPR_RANDOM | EXPR_OF_OTHER))
        return false;
    for (uint32_t i = 0; i < call->argument_count; i++) {
        if (!find_inputs(&reading, &call->arguments[i]))
            return false;
    }
    // Between steps, a client's expressions come and go.
    *question =
        (Question){call, world->stepping ? 0 : hash_bytes(call->source, call->source_length, 0)};
    double *cell = question->inputs;
    for (uint32_t i = 0; i < reading.count; cell += type_cells(reading.inputs[i++]->type)) {
        Value value = expr_value(reading.inputs[i], scope);
        memcpy(cell, &value, type_cells(reading.inputs[i]->type) * sizeof *cell);
    }
    return true;
}

static uint64_t home_of(const Question *question)
{
    return hash_bytes(question, sizeof *question, 0);
}

// Bit for bit, so that an unset input equals itself.
static bool are_alike(const void *question, const void *other)
{
    return memcmp(question, other, sizeof(Question)) == 0;
}

const Summary *answer_to(Lane *lane, const Question *question)
{
    uint64_t home = home_of(question);
    for (uint64_t i = 0; lane->answers.capacity > 0 && i < MOST_PROBES; i++) {
        Answer *answer = &lane->answers.items[(home + i) % ANSWERS_KEPT];
        if (are_alike(&answer->question, question) &&
            answer->still == lane->world->populations.still) {
            answer->reused = true;
            return &answer->summary;
        }
    }
    return NULL;
}

void answer_keep(Lane *lane, const Question *question, const Summary *summary)
{
    if (lane->answers.capacity == 0) {
        if (!ARRAY_RESERVE(&lane->answers, ANSWERS_KEPT)) {
            lane_fail(lane);
            return;
        }
        memset(lane->answers.items, 0, ARRAY_BYTES(&lane->answers));
    }
    uint64_t home = home_of(question), still = lane->world->populations.still;
    Answer *place = NULL;
    for (uint64_t i = 0; i < MOST_PROBES && !(place && place->still != still); i++) {
        Answer *answer = &lane->answers.items[(home + i) % ANSWERS_KEPT];
        if (answer->still != still || !answer->reused)
            place = answer;
    }
    if (place && !lane->journal.failed)
        *place = (Answer){*question, *summary, still};
}
