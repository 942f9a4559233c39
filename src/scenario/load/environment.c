// The scenario as an environment for learners, and the command `choose`, which takes its actions.
//
// Names mean different things to different types, so the expressions and the nodes to `do` are
// compiled once for each type among the learners. A list of commands names its agent, and is read
// for each learner. So is every `choose` with no controls, which leaves a step nothing to build.
#include "scenario/load/environment.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scenario/load/brains.h"
#include "scenario/load/command.h"
#include "scenario/load/names.h"
#include "scenario/load/rewrite.h"
#include "scenario/load/values.h"
#include "json/write.h"

typedef struct {
    Loader *loader;
    Object object;
    Environment *environment;
    ARRAY(Learner) learners;
    Table first_of_type; // learners, by their type's index
} EnvironmentReader;

static const JsonValue *part(const EnvironmentReader *reader, const char *name)
{
    return object_get(&reader->object, name);
}

// ---- Who learns ----

static void add_learner(EnvironmentReader *reader, const JsonValue *json, const char *name)
{
    Loader *loader = reader->loader;
    Table *by_name = &reader->environment->learners_by_name;
    if (table_find(by_name, text_id(name)))
        loader_fault(loader, json, "'%s' is listed twice", name);
    else if (reader->learners.count == MAX_LEARNERS)
        loader_too_many(loader, json, "learners", MAX_LEARNERS);
    else if (!ARRAY_PUSH(&reader->learners, ((Learner){loader_keep(loader, name)})))
        loader_out_of_memory(loader);
    else
        loader_remember(loader, by_name, text_id(name), reader->learners.count - 1);
}

static void add_named(EnvironmentReader *reader, const JsonValue *json)
{
    if (read_agent(reader->loader, json))
        add_learner(reader, json, json->valuestring);
}

static void add_group(EnvironmentReader *reader, const JsonValue *json)
{
    Loader *loader = reader->loader;
    const AgentType *type = scenario_find_type(loader->scenario, json->valuestring);
    Offer offer = {.suggestion.wanted = json->valuestring};
    for (uint32_t i = 0; i < loader->agents->entries.count; i++) {
        const NameEntry *entry = &loader->agents->entries.items[i];
        if (!entry->type)
            continue;
        bool belongs = entry->team == text_id(json->valuestring) ||
                       (type && type_is_kind_of(entry->type, type));
        for (uint32_t nth = 1; belongs && nth <= entry->count && !loader->stopped; nth++) {
            char name[AGENT_NAME_SIZE];
            snprintf(name, sizeof name, entry->numbered ? "%s_%u" : "%s", entry->name, nth);
            add_learner(reader, json, name);
        }
        suggestion_offer(&offer.suggestion, entry->type->name);
        if (texts_find(loader->texts, entry->team))
            suggestion_offer(&offer.suggestion, texts_find(loader->texts, entry->team));
    }
    if (reader->learners.count == 0 && loader->faults == 0) {
        const char *advice = offer_text(&offer);
        loader_fault(loader, json, "no agent has the team or type '%s'%s", json->valuestring,
                     *advice ? advice : "; agents' names go in a list");
    }
}

static void find_learners(EnvironmentReader *reader)
{
    static const char *const ways[] = {"agent", "agents", NULL};
    int way = object_which(reader->loader, &reader->object, ways);
    const JsonValue *json = way >= 0 ? part(reader, ways[way]) : NULL;
    if (json_is(json, JSON_TEXT))
        (way == 0 ? add_named : add_group)(reader, json);
    JSON_EACH (name, json)
        add_named(reader, name);
}

// ---- What they see and set ----

static Dimension read_bounds(Loader *loader, const Object *object, const char *name)
{
    Dimension dimension = {name, object_number(loader, object, "low")};
    dimension.high = object_number(loader, object, "high");
    if (dimension.low > dimension.high)
        loader_fault(loader, object->json, "'low' is above 'high'");
    return dimension;
}

static const Expr *read_observation(Loader *loader, const JsonValue *json, Dimension *dimension)
{
    const TypeSet wanted = TYPES_BOOL | TYPES_NUMBER | TYPES_POINT;
    Object object;
    *dimension = (Dimension){json->string, -INFINITY, INFINITY};
    if (!read_key_name(loader, json) || !check_form(loader, json, IS_EXPRESSION | IS_OBJECT))
        return NULL;
    if (json_kind(json) == JSON_TEXT)
        return read_expression(loader, json, wanted, TYPE_NONE);
    if (!object_open(loader, json, &shape_observation, &object))
        return NULL;
    *dimension = read_bounds(loader, &object, json->string);
    return object_expression(loader, &object, "value", wanted);
}

static void add_dimensions(Loader *loader, Dimension whole, ValueType type, Dimension *dimensions,
                           uint32_t *count)
{
    for (uint32_t axis = 0; axis < type_cells(type); axis++) {
        char name[AGENT_NAME_SIZE];
        snprintf(name, sizeof name, type == TYPE_POINT ? "%s.%c" : "%s", whole.name, "xyz"[axis]);
        dimensions[(*count)++] = (Dimension){loader_keep(loader, name), whole.low, whole.high};
    }
}

// The first learner's role lays out the dimensions, and the others must fit them.
static void read_observations(EnvironmentReader *reader, Role *role)
{
    Loader *loader = reader->loader;
    Environment *environment = reader->environment;
    const JsonValue *list = part(reader, "observations");
    const Role *first = reader->learners.items[0].role;
    Dimension *dimensions = first ? NULL : LOADER_NEW(loader, Dimension, 3 * json_count(list));
    for (uint32_t i = 0; i < json_count(list) && !loader->stopped; i++) {
        Dimension whole;
        const Expr *expr = role->outputs[i] = read_observation(loader, json_item(list, i), &whole);
        const Expr *model = first ? first->outputs[i] : NULL;
        if (expr && !first) {
            add_dimensions(loader, whole, expr->type, dimensions, &environment->observation_count);
            environment->observations = dimensions;
        } else if (expr && model && type_cells(expr->type) != type_cells(model->type)) {
            loader_fault(loader, json_item(list, i), "it is a %s for type '%s', but a %s for '%s'",
                         type_name(expr->type), role->type->name, type_name(model->type),
                         first->type->name);
        }
    }
}

static void read_infos(EnvironmentReader *reader, const Expr **exprs)
{
    static const char *const taken[] = {"tick", "hash", "action_mask", "active", "rewards"};
    Loader *loader = reader->loader;
    JSON_EACH (json, part(reader, "info")) {
        for (size_t i = 0; i < COUNT_OF(taken); i++) {
            if (strcmp(json->string, taken[i]) == 0)
                loader_fault(loader, json, "a step's info has '%s'; choose another name", taken[i]);
        }
        *exprs++ = check_form(loader, json, IS_AMOUNT | IS_BOOL)
                       ? read_expression(loader, json, TYPES_BOOL | TYPES_NUMBER, TYPE_NONE)
                       : NULL;
    }
}

static void read_control_keys(EnvironmentReader *reader, Role *role)
{
    Loader *loader = reader->loader;
    const JsonValue *list = part(reader, "controls");
    const Variable **keys = LOADER_NEW(loader, const Variable *, json_count(list));
    role->controls = keys;
    JSON_EACH (json, keys ? list : NULL) {
        const Variable *key = *keys++ = read_variable(loader, json, json->string, KINDS_KEY);
        if (key && key->type != TYPE_NUMBER)
            loader_fault(loader, json, "a control is a key of type number, but '%s' is of type %s",
                         key->name, type_name(key->type));
    }
}

static void read_controls(EnvironmentReader *reader)
{
    Loader *loader = reader->loader;
    const JsonValue *list = part(reader, "controls");
    Dimension *controls = LOADER_NEW(loader, Dimension, json_count(list));
    reader->environment->controls = controls;
    JSON_EACH (json, controls ? list : NULL) {
        Object object;
        Dimension *control = &controls[reader->environment->control_count++];
        *control = (Dimension){loader_keep(loader, json->string), -INFINITY, INFINITY};
        if (object_open(loader, json, &shape_control, &object))
            *control = read_bounds(loader, &object, control->name);
    }
}

static const Role *read_role(EnvironmentReader *reader)
{
    Loader *loader = reader->loader;
    Role *role = LOADER_NEW(loader, Role, 1);
    const Expr **outputs = LOADER_NEW(loader, const Expr *, reader->environment->output_count);
    if (!role || !outputs)
        return NULL;
    *role = (Role){loader->context.type, outputs};
    const Expr **infos = outputs + json_count(part(reader, "observations"));
    read_observations(reader, role);
    read_infos(reader, infos);
    read_control_keys(reader, role);
    infos[reader->environment->info_count] =
        object_expression(loader, &reader->object, "reward", TYPES_BOOL | TYPES_NUMBER);
    role->terminated = object_expression(loader, &reader->object, "terminated", TYPES_BOOL);
    return role;
}

// ---- What they do ----

static void read_command_list(EnvironmentReader *reader, const JsonValue *list,
                              LearnerAction *choice)
{
    Loader *loader = reader->loader;
    const Command **commands = LOADER_NEW(loader, const Command *, json_count(list));
    choice->commands = commands;
    JSON_EACH (json, commands ? list : NULL) {
        Object object;
        const Command *command = object_open(loader, json, &shape_command, &object)
                                     ? read_command(loader, &object)
                                     : NULL;
        if (!command)
            continue;
        commands[choice->command_count++] = command;
        if (reader->learners.count == 1)
            rewrite_text(loader, json, command->json);
    }
}

// A checkpoint keeps a running node as the `choose` that starts it.
static const Command *read_node_to_do(Loader *loader, const JsonValue *json, const Command *choose,
                                      const char *name)
{
    const Node *node = read_chosen_tree(loader, json, name);
    Command *act = node && loader->faults == 0 ? LOADER_NEW(loader, Command, 1) : NULL;
    if (!act)
        return NULL;
    *act =
        (Command){COMMAND_ACT, .json = choose->json, .agent = choose->agent, .type = choose->type,
                  .act = brain_build(node, NULL, loader->scenario->model.tick_rate, loader->arena)};
    if (!act->act)
        loader_out_of_memory(loader);
    return act;
}

// `alike` is the same action of an earlier learner of this type, or NULL.
static void read_action_of(EnvironmentReader *reader, const JsonValue *json,
                           const LearnerAction *alike, const Command *choose, LearnerAction *choice)
{
    static const char *const ways[] = {"do", "commands", NULL};
    Loader *loader = reader->loader;
    Object object;
    if (!check_form(loader, json, IS_LIST | IS_OBJECT))
        return;
    if (json_kind(json) == JSON_ARRAY) {
        read_command_list(reader, json, choice);
    } else if (object_open(loader, json, &shape_choice, &object)) {
        object_which(loader, &object, ways);
        read_command_list(reader, object_get(&object, "commands"), choice);
        choice->when = alike ? alike->when : object_expression(loader, &object, "when", TYPES_BOOL);
        if (alike)
            choice->act = alike->act;
        else if (object_get(&object, "do"))
            choice->act = read_node_to_do(loader, object_get(&object, "do"), choose, choice->name);
    }
}

static Command make_choose(Loader *loader, const Learner *learner, const LearnerAction *choice)
{
    Buffer *out = &loader->written;
    buffer_clear(out);
    json_open(out, '{');
    json_text_field(out, "command", "choose");
    json_text_field(out, "agent", learner->name);
    if (choice)
        json_text_field(out, "action", choice->name);
    json_close(out, '}');
    return (Command){COMMAND_CHOOSE, .json = loader_keep_buffer(loader, loader->arena, out),
                     .agent = learner->name, .type = loader->context.type, .choose = {choice}};
}

static void read_actions(EnvironmentReader *reader, Learner *learner, const Learner *alike)
{
    Loader *loader = reader->loader;
    const JsonValue *list = part(reader, "actions");
    uint32_t count = json_count(list);
    LearnerAction *choices = LOADER_NEW(loader, LearnerAction, count);
    Command *chooses = LOADER_NEW(loader, Command, count + 1);
    for (uint32_t i = 0; i < count && !loader->stopped; i++) {
        choices[i].name = reader->environment->actions[i];
        chooses[i] = make_choose(loader, learner, &choices[i]);
        read_action_of(reader, json_item(list, i), alike ? alike->chooses[i].choose.choice : NULL,
                       &chooses[i], &choices[i]);
    }
    if (chooses)
        chooses[count] = make_choose(loader, learner, NULL);
    learner->chooses = chooses;
}

static void add_masks(const Environment *environment, const Learner *learner)
{
    const Expr **outputs = learner->role->outputs;
    const Expr **masks = outputs + environment->output_count - environment->action_count;
    for (uint32_t i = 0; i < environment->action_count; i++)
        masks[i] = learner->chooses[i].choose.choice->when;
    expr_share(outputs, environment->output_count);
}

static void read_learner(EnvironmentReader *reader, uint32_t index)
{
    Loader *loader = reader->loader;
    Learner *learner = &reader->learners.items[index];
    const AgentType *type;
    find_agent(loader, learner->name, &type);
    const uint32_t *first = table_find(&reader->first_of_type, type->id);
    const Learner *alike = first ? &reader->learners.items[*first] : NULL;
    if (!alike)
        loader_remember(loader, &reader->first_of_type, type->id, index);
    loader->context = (Context){type, .outline = !is_resolvable(loader, type), .shared = index > 0};
    loader->default_agent = learner->name;
    learner->role = alike ? alike->role : read_role(reader);
    read_actions(reader, learner, alike);
    if (!alike && loader->faults == 0)
        add_masks(reader->environment, learner);
    loader->context = (Context){0};
    loader->default_agent = NULL;
}

// ---- The whole ----

static const char *const *read_names(Loader *loader, const JsonValue *list, uint32_t *count)
{
    const char **names = LOADER_NEW(loader, const char *, json_count(list));
    JSON_EACH (json, names ? list : NULL) {
        read_key_name(loader, json);
        names[(*count)++] = loader_keep(loader, json->string);
    }
    return names;
}

static void check_parts(EnvironmentReader *reader)
{
    static const char *const lists[] = {"agents", "observations", "actions"};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const JsonValue *json = part(reader, lists[i]);
        if (json && json_kind(json) != JSON_TEXT && json_count(json) == 0)
            loader_fault(reader->loader, json, "expected at least one");
    }
    if (json_count(part(reader, "controls")) == 0)
        object_require(reader->loader, &reader->object, "actions");
}

static void write_dimensions(const char *key, const Dimension *dimensions, uint32_t count,
                             Buffer *out)
{
    json_open_field(out, key, '[');
    for (uint32_t i = 0; i < count; i++) {
        json_open(out, '{');
        json_text_field(out, "name", dimensions[i].name);
        json_number_field(out, "low", dimensions[i].low);
        json_number_field(out, "high", dimensions[i].high);
        json_close(out, '}');
    }
    json_close(out, ']');
}

static void write_names(const char *key, const char *const *names, uint32_t count, Buffer *out)
{
    json_open_field(out, key, '[');
    for (uint32_t i = 0; i < count; i++)
        json_text(out, names[i]);
    json_close(out, ']');
}

static void write_layout(const Scenario *scenario, Buffer *out)
{
    const Environment *environment = scenario->environment;
    json_open(out, '{');
    json_open_field(out, "learners", '[');
    for (uint32_t i = 0; i < environment->learner_count; i++)
        json_text(out, environment->learners[i].name);
    json_close(out, ']');
    write_dimensions("observations", environment->observations, environment->observation_count,
                     out);
    write_names("actions", environment->actions, environment->action_count, out);
    write_dimensions("controls", environment->controls, environment->control_count, out);
    write_names("infos", environment->infos, environment->info_count, out);
    json_number_field(out, "steps_per_second",
                      scenario->model.tick_rate / environment->ticks_per_step);
    json_close(out, '}');
}

static void keep_results(EnvironmentReader *reader)
{
    Loader *loader = reader->loader;
    Environment *environment = reader->environment;
    Learner *learners = LOADER_NEW(loader, Learner, reader->learners.count);
    for (uint32_t i = 0; learners && i < reader->learners.count; i++)
        learners[environment->learner_count++] = reader->learners.items[i];
    environment->learners = learners;
    if (loader->faults > 0)
        return;
    Buffer text = {0};
    rewrite_write(loader, reader->object.json, true, &text);
    environment->declared = loader_keep_buffer(loader, loader->arena, &text);
    buffer_clear(&text);
    write_layout(loader->scenario, &text);
    environment->layout = loader_keep_buffer(loader, loader->arena, &text);
    buffer_free(&text);
}

void load_environment(Loader *loader)
{
    const JsonValue *json = object_get(&loader->builder->root, "environment");
    EnvironmentReader reader = {loader};
    if (!json || !object_open(loader, json, &shape_environment, &reader.object))
        return;
    Environment *environment = reader.environment = LOADER_NEW(loader, Environment, 1);
    if (!environment)
        return;
    loader->builder->scenario->environment = environment;
    check_parts(&reader);
    environment->ticks_per_step = (Tick)object_number(loader, &reader.object, "ticks_per_step");
    environment->infos = read_names(loader, part(&reader, "info"), &environment->info_count);
    environment->actions = read_names(loader, part(&reader, "actions"), &environment->action_count);
    for (uint32_t i = 0; i < environment->action_count && !loader->stopped; i++)
        loader_remember(loader, &environment->actions_by_name, text_id(environment->actions[i]), i);
    environment->output_count = json_count(part(&reader, "observations")) +
                                environment->info_count + 1 + environment->action_count;
    read_controls(&reader);
    find_learners(&reader);
    for (uint32_t i = 0; i < reader.learners.count && !loader->stopped; i++)
        read_learner(&reader, i);
    keep_results(&reader);
    free(reader.learners.items);
    table_free(&reader.first_of_type);
}

// ---- The command `choose` ----

static const Learner *read_chooser(Loader *loader, const Object *object, const Command *command)
{
    const Environment *environment = loader->scenario->environment;
    if (loader->default_agent) {
        loader_fault(loader, object->json, "an action cannot choose another");
    } else if (!environment) {
        if (!loader->builder || !json_get(loader->builder->root.json, "environment"))
            loader_fault(loader, object->json,
                         "choose needs an \"environment\", and the scenario has none");
    } else if (command->agent && environment->learner_count > 0) {
        const uint32_t *index = table_find(&environment->learners_by_name, text_id(command->agent));
        if (index && environment->learners[*index].role->type == command->type)
            return &environment->learners[*index];
        loader_fault(loader, json_get(object->json, "agent"),
                     "'%s' is not one of the environment's agents", command->agent);
    }
    return NULL;
}

static const LearnerAction *read_chosen(Loader *loader, const JsonValue *json,
                                        const Learner *learner)
{
    const Environment *environment = loader->scenario->environment;
    const uint32_t *index = table_find(&environment->actions_by_name, text_id(json->valuestring));
    if (index)
        return learner->chooses[*index].choose.choice;
    Offer offer = {.suggestion.wanted = json->valuestring};
    for (uint32_t i = 0; i < environment->action_count; i++)
        offer_name(&offer, environment->actions[i]);
    loader_fault(loader, json, "the environment has no action '%s'%s", json->valuestring,
                 offer_text(&offer));
    return NULL;
}

static bool read_setting(Loader *loader, const JsonValue *json, const Role *role,
                         Assignment *setting)
{
    const Environment *environment = loader->scenario->environment;
    Offer offer = {.suggestion.wanted = json->string};
    for (uint32_t i = 0; i < environment->control_count; i++) {
        const Dimension *control = &environment->controls[i];
        if (strcmp(control->name, json->string) == 0) {
            setting->variable = role->controls[i];
            return read_number(loader, json, &(Range){control->low, control->high},
                               &setting->value.scalar);
        }
        offer_name(&offer, control->name);
    }
    return loader_fault(loader, json, "the environment has no control '%s'%s", json->string,
                        offer_text(&offer));
}

void read_choose(Loader *loader, const Object *object, Command *command)
{
    const Learner *learner = read_chooser(loader, object, command);
    const JsonValue *action = object_get(object, "action"), *list = object_get(object, "controls");
    if (!learner || loader->stopped)
        return;
    if (learner->chooses[0].choose.choice && !json_get(object->json, "controls"))
        object_require(loader, object, "action");
    command->choose.choice = action ? read_chosen(loader, action, learner) : NULL;
    Assignment *settings = LOADER_NEW(loader, Assignment, json_count(list));
    command->choose.controls = settings;
    JSON_EACH (json, settings ? list : NULL) {
        command->choose.control_count +=
            read_setting(loader, json, learner->role, &settings[command->choose.control_count]);
    }
}
