#include <stdlib.h>

#include "base/buffer.h"
#include "expr/expr.h"
#include "support/unit.h"

// A world of one other agent, whose handle is 7, whose members are all 42, and who is 3 away.
enum { OTHER = 7 };

static const Variable variables[] = {
    {"hp", 0, TYPE_NUMBER, VARIABLE_VITAL, 0},      {"Gap", 0, TYPE_NUMBER, VARIABLE_KEY, 1},
    {"Seen", 0, TYPE_BOOL, VARIABLE_KEY, 2},        {"Target", 0, TYPE_AGENT, VARIABLE_KEY, 3},
    {"Home", 0, TYPE_POINT, VARIABLE_KEY, 4},       {"Lost", 0, TYPE_NUMBER, VARIABLE_KEY, 7},
    {"Nowhere", 0, TYPE_POINT, VARIABLE_KEY, 8},    {"Unsure", 0, TYPE_BOOL, VARIABLE_KEY, 7},
    {"здоровье", 0, TYPE_NUMBER, VARIABLE_STAT, 0}, {"max", 0, TYPE_NUMBER, VARIABLE_KEY, 1},
    {"time", 0, TYPE_NUMBER, VARIABLE_KEY, 1},
};
static const Constant constants[] = {{"reach", TYPE_NUMBER, {.scalar = 2.5}}};
static const Alias aliases[] = {{"Prey", &variables[3]}};
static const Member members[] = {
    {"hp", TYPE_NUMBER}, {"Target", TYPE_AGENT}, {"Mood", TYPE_NUMBER}, {"Mood", TYPE_TEXT}};

static double three(const Expr *expr, Scope *scope)
{
    (void)expr, (void)scope;
    return 3;
}

static double other(const Expr *expr, Scope *scope)
{
    return expr_scalar(expr->arguments, scope) == (double)text_id("other") ? OTHER : UNSET;
}

static double member(const Expr *expr, Scope *scope)
{
    return expr_scalar(expr->arguments, scope) == OTHER ? 42 : UNSET;
}

static const ExprFunction functions[] = {
    {"distance",
     "",
     FORM_CALL,
     TYPE_NUMBER,
     {TYPES_PLACE, TYPES_PLACE},
     1,
     EXPR_VOLATILE | EXPR_TARGETED | EXPR_GRADUAL,
     three},
    {"agent", "", FORM_CALL, TYPE_AGENT, {TYPES_TEXT}, 0, EXPR_VOLATILE, other},
    {"heading", "", FORM_PROPERTY, TYPE_NUMBER, {TYPES_AGENT}, 1, EXPR_VOLATILE, three},
    {"time", "", FORM_NAME, TYPE_NUMBER, {0}, 0, EXPR_VOLATILE, three},
    {"time_in_state", "", FORM_NAME, TYPE_NUMBER, {0}, 0, EXPR_OWN, three},
};

typedef struct {
    Arena arena;
    Texts texts;
    ExprNames names;
    double cells[11];
    Random random;
    Scope scope;
    Error error;
    uint32_t offset;
} Fixture;

static int set_up(void **state)
{
    Fixture *f = *state = calloc(1, sizeof(Fixture));
    if (!f)
        return -1;
    *f = (Fixture){.cells = {80, 10, 1, OTHER, 1, 2, 3, UNSET, UNSET, UNSET, UNSET}};
    f->names = (ExprNames){aliases,   COUNT_OF(aliases),
                           variables, COUNT_OF(variables),
                           constants, COUNT_OF(constants),
                           functions, COUNT_OF(functions),
                           members,   COUNT_OF(members),
                           member,    NULL,
                           TYPE_NONE, &f->texts};
    f->scope = (Scope){.cells = f->cells, .random = &f->random};
    return 0;
}

static int tear_down(void **state)
{
    Fixture *f = *state;
    arena_free(&f->arena);
    texts_free(&f->texts);
    free(f);
    return 0;
}

static const Expr *attempt(Fixture *f, const char *source)
{
    return expr_compile(source, TYPES_ANY, &f->names, &f->arena, &f->offset, &f->error);
}

static const Expr *compile(Fixture *f, const char *source)
{
    const Expr *expr = attempt(f, source);
    if (!expr)
        fail_msg("%s: %s", source, f->error.message);
    return expr;
}

static double value_of(Fixture *f, const char *source)
{
    return expr_value(compile(f, source), &f->scope).scalar;
}

static void assert_all_hold(Fixture *f, const char *const *sources)
{
    for (; *sources; sources++)
        if (value_of(f, *sources) != 1)
            fail_msg("%s does not hold", *sources);
}

#define ALL_HOLD(...) assert_all_hold(*state, (const char *const[]){__VA_ARGS__, NULL})

static void assert_refused(Fixture *f, const char *source, uint32_t offset, const char *message)
{
    if (attempt(f, source))
        fail_msg("%s was accepted", source);
    assert_contains(f->error.message, message);
    if (f->offset != offset)
        fail_msg("%s: the fault is put at %u, not %u", source, f->offset, offset);
}

static void operators_bind_as_in_arithmetic(void **state)
{
    ALL_HOLD("Gap + 2 * 3 == 16", "(Gap + 2) * 3 == 36", "Gap - 4 - 3 == 3", "Gap / 5 * 2 == 4",
             "-Gap * 2 == -20", "Gap - -1 == +11", "Gap * 2 % 7 == 6", "1.5e1 + .5 == 15.5",
             "not Gap > 10", "Seen or Seen and false", "not false and Seen", "Gap >= 10",
             "Gap <= 10", "Gap != 9", "Seen == true");
}

static void the_remainder_has_the_sign_of_the_divisor(void **state)
{
    ALL_HOLD("7.25 % 2 == 1.25", "-1 % 4 == 3", "1 % -4 == -3", "-8 % 4 == 0", "5.5 % 1.5 == 1",
             "-1e-30 % 360 < 360", "1e15 % 7 == 6");
}

static void the_quick_remainder_equals_fmod(void **state)
{
    Fixture *f = *state;
    const Expr *expr = compile(f, "hp % Gap"), *by_constant = compile(f, "hp % 360");
    for (int i = 0; i < 10000; i++) {
        f->cells[0] = random_unit(&f->random) * (i % 2 ? 1000 : 3e9);
        f->cells[1] = 1 + random_below(&f->random, 500);
        assert_true(expr_scalar(expr, &f->scope) == fmod(f->cells[0], f->cells[1]));
        assert_true(expr_scalar(by_constant, &f->scope) == fmod(f->cells[0], 360));
    }
}

static void a_premise_is_a_variable_without_which_nothing_else_is_read(void **state)
{
    Fixture *f = *state;
    assert_int_equal(expr_premise(compile(f, "Seen")), 2);
    assert_int_equal(expr_premise(compile(f, "(is_set(Target) and Seen) and Gap < 3")), 3);
    const char *const others[] = {"not Seen",    "Seen or Gap < 3", "random() < 1 and Seen",
                                  "is_set(Gap)", "is_set(Home)",    "is_set(Target.Target)"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_int_equal(expr_premise(compile(f, others[i])), NO_PREMISE);
}

static void unset_spreads_through_arithmetic_and_compares_false(void **state)
{
    ALL_HOLD("not is_set(Lost + 1)", "not is_set(Gap / 0)", "not is_set(Gap % 0)",
             "not is_set(Home / 0)", "not is_set(min(1, Lost))", "not is_set(max(Lost, 1, 2))",
             "not is_set(clamp(1, Lost, 2))", "not is_set(clamp(Lost, 1, 2))",
             "not is_set(sqrt(-1))", "not is_set(point(1, Lost))", "not is_set(Nowhere.y)",
             "not Lost == Lost", "not Lost != 1", "not Lost < 1", "not Lost >= 1",
             "not Nowhere != Home", "not Nowhere == Nowhere", "not Unsure", "not Unsure == false",
             "Unsure or Seen", "if(Unsure, 1, 2) == 2", "not is_set(agent('nobody').hp)");
}

static void points_add_scale_and_compare(void **state)
{
    ALL_HOLD("Home + point(1, 1) == point(2, 3, 3)", "Home - Home == point(0, 0)",
             "2 * 3 * Home / 2 == point(3, 6, 9)", "-Home == Home * -1", "Home != point(1, 2)",
             "Home.x + Home.y * Home.z == 7", "(Home * 2).z == 6",
             "if(Seen, Home, Nowhere) == Home");
}

static void pure_functions_give_their_values(void **state)
{
    ALL_HOLD("min(Gap, 3, 7) == 3", "max(Gap, 3) == 10", "abs(-Gap) == 10", "floor(-0.5) == -1",
             "clamp(Gap, 0, 4) == 4", "clamp(-1, 0, 4) == 0", "sqrt(Gap + 6) == 4",
             "if(Gap > 20, 'far', 'near') == 'near'", "random(5, 6) >= 5", "random(0.25) < 0.25");
}

static void text_may_hold_quotes_and_any_script(void **state)
{
    Fixture *f = *state;
    TextId id = (TextId)value_of(f, "'it\\'s \\\\ 日本'");
    assert_string_equal(texts_find(&f->texts, id), "it's \\ 日本");
    ALL_HOLD("'' != 'a'", "здоровье\u00A0== 80");
    assert_true(expr_is_name("здоровье") && expr_is_name("_a1"));
    assert_false(expr_is_name("1a") || expr_is_name("a b") || expr_is_name("or") ||
                 expr_is_name(""));
}

static void an_authors_name_shadows_a_built_in_but_not_a_call(void **state)
{
    ALL_HOLD("time == 10", "max(max, 11) == 11", "Prey == Target");
}

static void members_and_properties_are_read_from_any_agent(void **state)
{
    Fixture *f = *state;
    f->names.candidate = TYPE_AGENT;
    f->scope.candidate.scalar = OTHER;
    ALL_HOLD("Target.hp == 42", "agent('other').hp == candidate.hp", "Target.heading == heading");
}

static void a_member_of_several_types_takes_the_one_its_use_needs(void **state)
{
    Fixture *f = *state;
    assert_int_equal(compile(f, "Target.Mood + 1")->arguments[0].type, TYPE_NUMBER);
    assert_int_equal(compile(f, "Target.Mood == 'calm'")->arguments[0].member->type, TYPE_TEXT);
    assert_refused(f, "is_set(Target.Mood)", 7, "ambiguous");
    assert_refused(f, "not Target.Mood", 4, "is a number or text");
}

static void literals_and_params_are_folded(void **state)
{
    Fixture *f = *state;
    const Expr *expr = compile(f, "point(reach * 2, min(1, 2)).x + 1");
    assert_true(expr_is_constant(expr) && expr->constant.scalar == 6);
    assert_false(expr_is_constant(compile(f, "random(1, 2)")));
    assert_int_equal(compile(f, "Gap > reach")->flags, 0);
    assert_int_equal(compile(f, "1 + Target.hp")->flags, EXPR_VOLATILE);
    assert_true(compile(f, "Seen and random() < 1")->flags & EXPR_RANDOM);
}

static void a_distance_against_a_steady_limit_leaves_its_margin(void **state)
{
    Fixture *f = *state;
    const Expr *expr = compile(f, "Gap > distance(Target) and not distance(Home) <= reach");
    assert_int_equal(expr->flags, EXPR_GRADUAL);
    f->scope.margin = INFINITY;
    assert_true(expr_holds(expr, &f->scope) && f->scope.margin == 0.5);
    ALL_HOLD("not distance(Target) >= Lost");
    assert_true(f->scope.margin == 0.5);
    const char *const others[] = {"distance(Target) == 3", "distance(Target) < heading",
                                  "distance(Target) + 1 < 3", "distance(Target.Target) < 3",
                                  "distance(Target)"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_int_equal(compile(f, others[i])->flags, EXPR_VOLATILE);
}

static void draws_are_made_from_left_to_right_and_only_if_reached(void **state)
{
    Fixture *f = *state;
    Random twin = f->random;
    double first = random_unit(&twin);
    double second = random_unit(&twin);
    assert_true(value_of(f, "random() - random()") == first - second);
    ALL_HOLD("Seen or random() < 1", "if(Seen, true, random() < 1)");
    assert_true(f->random.state == twin.state);
}

static void errors_name_the_place_and_the_cause(void **state)
{
    static const struct {
        const char *source;
        uint32_t offset;
        const char *message;
    } cases[] = {
        {"is_set(Traget)", 7, "unknown name 'Traget'; did you mean 'Target'?"},
        {"distnce(Target)", 0, "did you mean 'distance'?"},
        {"Target.Hp", 7, "did you mean 'hp'?"},
        {"Target.x", 7, ".position.x"},
        {"Home.w", 5, "x, y and z"},
        {"Seen && Seen", 5, "'and'"},
        {"Seen || Seen", 5, "'or'"},
        {"!Seen", 0, "'not'"},
        {"Gap = 1", 4, "'=='"},
        {"Gap ≤ 1", 4, "'<='"},
        {"Seen AND Seen", 5, "'and' in lower case"},
        {"NOT Seen", 0, "did you mean 'not'?"},
        {"Seen == True", 8, "did you mean 'true'?"},
        {"Target == null", 10, "is_set"},
        {"agent(\"a\")", 6, "double quotes"},
        {"agent(‘a’)", 6, "curly quotes"},
        {"'it's'", 0, "backslash"},
        {"'open", 0, "no closing"},
        {"'a' == calm", 7, "single quotes"},
        {"Gap < 0,5", 7, "decimal comma"},
        {"abs(0,5)", 0, "decimal comma"},
        {"1 < Gap < 3", 8, "do not chain"},
        {"Gap > 2s", 6, "no unit"},
        {"1e999", 0, "too large"},
        {"Gap and Seen", 0, "needs a bool, but 'Gap' is a number"},
        {"Home - Target", 7, ".position"},
        {"Home * Home", 7, "needs a number"},
        {"1 / Home", 4, "needs a number"},
        {"Home % 2", 7, "not a point"},
        {"'a' < 'b'", 0, "needs a number"},
        {"if(Seen, 1, 'a')", 12, "needs a number"},
        {"distance('other')", 9, "agent('name')"},
        {"clamp(1, 2)", 0, "takes 3 arguments, not 2"},
        {"random < 1", 0, "is a function"},
        {"heading(Target)", 0, "Target.heading"},
        {"candidate.hp", 0, "'where'"},
        {"(Gap + 1", 8, "expected ')'"},
        {"Gap +", 5, "expected a value"},
        {"Gap Gap", 4, "expected an operator"},
        {"  ", 0, "empty"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(*state, cases[i].source, cases[i].offset, cases[i].message);
}

static void an_agents_own_names_are_refused_where_there_is_no_agent(void **state)
{
    Fixture *f = *state;
    f->names.variables = NULL;
    f->names.variable_count = 0;
    assert_refused(f, "hp < 1", 0, "agent('name').hp");
    assert_refused(f, "1 + heading", 4, "agent('name').heading");
    assert_refused(f, "time_in_state", 0, "needs an agent");
    assert_refused(f, "distance(agent('a'))", 0, "first argument");
    ALL_HOLD("distance(agent('a'), point(0, 0)) == time");
}

static const char *repeated(Fixture *f, const char *piece, int times, const char *last)
{
    Buffer buffer = {0};
    for (int i = 0; i < times; i++)
        buffer_text(&buffer, piece);
    buffer_text(&buffer, last);
    const char *text = arena_text(&f->arena, buffer.bytes, buffer.length);
    buffer_free(&buffer);
    return text;
}

static void chains_may_be_long_but_nesting_is_limited(void **state)
{
    Fixture *f = *state;
    const Expr *chain = compile(f, repeated(f, "hp+", 1300, "1"));
    assert_int_equal(chain->argument_count, 1301);
    assert_true(expr_scalar(chain, &f->scope) == 80 * 1300 + 1);
    assert_refused(f, repeated(f, "1+", EXPR_MAX_LENGTH, "1"), 0, "longer than");
    const char *const openers[] = {"(", "-", "not ", "abs(", "Target."};
    for (size_t i = 0; i < COUNT_OF(openers); i++) {
        assert_null(attempt(f, repeated(f, openers[i], 500, "hp")));
        assert_contains(f->error.message, "nested more than");
    }
}

// "decider: input=value input=value"
static void assert_explained(Fixture *f, const char *source, const char *wanted)
{
    Explanation explanation;
    expr_explain(compile(f, source), &f->scope, f->random, &explanation);
    Buffer text = {0};
    buffer_add(&text, explanation.decider->source, explanation.decider->source_length);
    buffer_char(&text, ':');
    for (uint32_t i = 0; i < explanation.count; i++) {
        const Input *input = &explanation.inputs[i];
        buffer_printf(&text, " %.*s=%g", (int)input->expr->source_length, input->expr->source,
                      input->value.scalar);
    }
    assert_string_equal(buffer_string(&text), wanted);
    buffer_free(&text);
}

static void an_explanation_has_what_was_read_and_the_part_that_decided(void **state)
{
    assert_explained(*state, "Seen and distance(Target) < reach * 1 and hp > 0",
                     "distance(Target) < reach * 1: Seen=1 Target=7 distance(Target)=3 reach=2.5");
    assert_explained(*state, "Gap < 0 or (Seen and Gap < 5)",
                     "Gap < 0 or (Seen and Gap < 5): Gap=10 Seen=1");
    assert_explained(*state, "agent('other').hp > 0 or Seen",
                     "agent('other').hp > 0: agent('other').hp=42");
}

static void explaining_repeats_the_draws_and_leaves_the_stream_alone(void **state)
{
    Fixture *f = *state;
    const Expr *expr = compile(f, "random() < 0.5 and random(0, 2) + random(1) < 1.5");
    for (int i = 0; i < 100; i++) {
        Random before = f->random;
        bool holds = expr_holds(expr, &f->scope);
        Random after = f->random;
        Explanation explanation;
        expr_explain(expr, &f->scope, before, &explanation);
        assert_true(explanation.holds == holds && f->random.state == after.state);
        assert_true(explanation.inputs[0].value.scalar == random_unit(&before));
        if (explanation.count > 1)
            assert_true(explanation.inputs[1].value.scalar == 2 * random_unit(&before));
    }
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(operators_bind_as_in_arithmetic),
        CASE(the_remainder_has_the_sign_of_the_divisor),
        CASE(the_quick_remainder_equals_fmod),
        CASE(a_premise_is_a_variable_without_which_nothing_else_is_read),
        CASE(unset_spreads_through_arithmetic_and_compares_false),
        CASE(points_add_scale_and_compare),
        CASE(pure_functions_give_their_values),
        CASE(text_may_hold_quotes_and_any_script),
        CASE(an_authors_name_shadows_a_built_in_but_not_a_call),
        CASE(members_and_properties_are_read_from_any_agent),
        CASE(a_member_of_several_types_takes_the_one_its_use_needs),
        CASE(literals_and_params_are_folded),
        CASE(a_distance_against_a_steady_limit_leaves_its_margin),
        CASE(draws_are_made_from_left_to_right_and_only_if_reached),
        CASE(errors_name_the_place_and_the_cause),
        CASE(an_agents_own_names_are_refused_where_there_is_no_agent),
        CASE(chains_may_be_long_but_nesting_is_limited),
        CASE(an_explanation_has_what_was_read_and_the_part_that_decided),
        CASE(explaining_repeats_the_draws_and_leaves_the_stream_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
