// Two kinds of warning come from here.
//
// Flow: each node is given the set of ways in which it may end, from the leaves up, so a child that
// follows one which cannot hand over is never tried. A machine's states are flooded from the
// initial one along its transitions, whatever their conditions. Wherever there is doubt, more is
// taken to be possible, so a warning is never wrong.
//
// Names: while the scenario is read, each variable that is read and each agent or team that is
// mentioned is noted. At the end these are held against what was declared.
#include <string.h>

#include "scenario/load/names.h"
#include "scenario/load/warnings.h"
#include <stdio.h>

// ---- Flow ----

// The ways in which a node may end. Where there is doubt, both.
enum { MAY_SUCCEED = 1, MAY_FAIL = 2, MAY_DO_EITHER = 3 };

static unsigned endings_of_action(const ActionType *action)
{
    return (action->never_succeeds ? 0 : MAY_SUCCEED) | (action->never_fails ? 0 : MAY_FAIL);
}

static unsigned endings_of(const Node *node);

// The ending on which a composite tries its next child, or 0 if it has no fixed order.
static unsigned goes_on_after(const Node *node)
{
    if (node->kind == NODE_SEQUENCE)
        return MAY_SUCCEED;
    return node->kind == NODE_SELECTOR && node->choose == CHOOSE_PRIORITY ? MAY_FAIL : 0;
}

static unsigned endings_undecorated(const Node *node)
{
    if (node->kind == NODE_ACTION)
        return endings_of_action(node->action.type);
    if (node->kind == NODE_SUBTREE && node->child_count == 1)
        return endings_of(node->children);
    unsigned onward = goes_on_after(node), endings = 0;
    if (!onward)
        return MAY_DO_EITHER;
    for (uint32_t i = 0; i < node->child_count; i++) {
        unsigned child = endings_of(&node->children[i]);
        endings |= child & ~onward;
        if (!(child & onward))
            return endings;
    }
    return endings | onward;
}

static unsigned endings_under(const Decorator *decorator, unsigned endings)
{
    switch (decorator->kind) {
    case DECORATOR_REPEAT:
        return decorator->expr ? endings | MAY_SUCCEED : endings & MAY_FAIL;
    case DECORATOR_RETRY:
        return decorator->expr ? endings | MAY_FAIL : endings & MAY_SUCCEED;
    case DECORATOR_INVERT:
        return (endings & MAY_SUCCEED ? MAY_FAIL : 0) | (endings & MAY_FAIL ? MAY_SUCCEED : 0);
    case DECORATOR_FORCE:
        return !endings ? 0 : decorator->result == STATUS_SUCCESS ? MAY_SUCCEED : MAY_FAIL;
    default:
        return endings | MAY_FAIL;
    }
}

// With several decorators their order matters, and this does not try to follow it.
static unsigned endings_of(const Node *node)
{
    if (node->decorator_count > 1)
        return MAY_DO_EITHER;
    unsigned endings = endings_undecorated(node);
    return node->decorator_count == 1 ? endings_under(node->decorators, endings) : endings;
}

void warn_about_body(Loader *loader, const Object *action)
{
    const AgentType *type = loader->context.type;
    unsigned bodies = action->action->bodies;
    if (bodies && !(bodies >> type->body & 1)) {
        loader_warn(loader, action->json,
                    "%s always fails, since the body of type '%s' is not \"%s\"",
                    action->action->name, type->name, body_names[__builtin_ctz(bodies)]);
    }
}

typedef struct {
    const Variable *key;
    bool read;
} KeySearch;

static void find_key(const Expr *expr, void *data)
{
    KeySearch *search = data;
    search->read |= expr->variable == search->key;
}

// Whether a condition on the way to the node reads the key. In a machine, a transition may have.
static bool may_be_guarded(const Context *context, const Variable *key)
{
    KeySearch search = {key, context->in_machine};
    for (const Ancestry *at = context->ancestry; at; at = at->above) {
        for (uint32_t i = 0; i < at->node->decorator_count; i++) {
            if (at->node->decorators[i].expr)
                expr_walk(at->node->decorators[i].expr, find_key, &search);
        }
    }
    return search.read;
}

void warn_about_service(Loader *loader, const JsonValue *json, const Service *service)
{
    const Action *action = &service->action;
    if (!loader_warns(loader) || !action->arguments || json_get(json, "if"))
        return;
    const AgentType *type = loader->context.type;
    for (uint32_t i = 0; i < action->type->field_count; i++) {
        const Expr *sent =
            action->type->fields[i].role == ROLE_SENT ? action->arguments[i].expr : NULL;
        const Variable *key = sent ? sent->variable : NULL;
        if (key && key->kind == VARIABLE_KEY && !type->initials[key - type->variables] &&
            !may_be_guarded(&loader->context, key)) {
            loader_warn(loader, json,
                        "while '%s' is unset this sends that too, and erases what others know; add "
                        "\"if\": \"is_set(%.*s)\"",
                        key->name, (int)sent->source_length, sent->source);
        }
    }
}

static void check_branches(Loader *loader, const JsonValue *children, const Node *parallel)
{
    for (uint32_t i = 0; i < parallel->child_count; i++) {
        const Node *branch = &parallel->children[i];
        for (uint32_t j = 0; j < branch->decorator_count; j++) {
            if (branch->decorators[j].aborts == ABORTS_LOWER_PRIORITY) {
                loader_warn(loader, json_item(json_get(json_item(children, i), "decorators"), j),
                            "this never interrupts: no branch of a parallel has a lower priority "
                            "than another");
            }
        }
    }
}

void warn_about_children(Loader *loader, const JsonValue *children, const Node *node)
{
    if (!loader_warns(loader))
        return;
    if (node->kind == NODE_PARALLEL)
        check_branches(loader, children, node);
    unsigned onward = goes_on_after(node);
    for (uint32_t i = 0; onward && i + 1 < node->child_count; i++) {
        if (!(endings_of(&node->children[i]) & onward)) {
            loader_warn(loader, json_item(children, i + 1),
                        "'%s' is never tried, since '%s' cannot %s", node->children[i + 1].name,
                        node->children[i].name, onward == MAY_FAIL ? "fail" : "succeed");
            return;
        }
    }
}

static bool is_sound(const Machine *machine)
{
    bool sound = machine->initial != NO_STATE;
    for (uint32_t i = 0; i < machine->transition_count; i++) {
        const Transition *transition = &machine->transitions[i];
        sound = sound && transition->from && transition->to != NO_STATE;
        for (uint32_t j = 0; sound && j < transition->from_count; j++)
            sound = transition->from[j] != NO_STATE;
    }
    return sound;
}

typedef struct {
    bool active;  // in some run
    bool entered; // as a transition's target, and so down to an innermost state
} StateReach;

static void enter(const Machine *machine, StateReach *reach, uint32_t state)
{
    for (uint32_t up = state; up != NO_STATE; up = machine->states[up].parent)
        reach[up].active = true;
    for (uint32_t down = state; down != NO_STATE; down = machine->states[down].initial)
        reach[down] = (StateReach){true, true};
}

static bool may_fire(const Machine *machine, const StateReach *reach, const Transition *transition)
{
    for (uint32_t i = 0; i < transition->from_count; i++) {
        uint32_t from = transition->from[i];
        if (reach[from].active && !machine->states[from].final)
            return true;
    }
    return transition->from_count == 0;
}

static void explore(const Machine *machine, StateReach *reach)
{
    enter(machine, reach, machine->initial);
    for (bool grew = true; grew;) {
        grew = false;
        for (uint32_t i = 0; i < machine->transition_count; i++) {
            const Transition *transition = &machine->transitions[i];
            if (!reach[transition->to].entered && may_fire(machine, reach, transition)) {
                enter(machine, reach, transition->to);
                grew = true;
            }
        }
    }
}

void warn_about_machine(Loader *loader, const Machine *machine, const JsonValue *const *states,
                        const JsonValue *transitions)
{
    if (!loader_warns(loader) || loader->stopped || !is_sound(machine))
        return;
    StateReach *reach = SCRATCH_NEW(loader, StateReach, machine->state_count);
    if (!reach)
        return;
    explore(machine, reach);
    for (uint32_t i = 0; i < machine->state_count; i++) {
        uint32_t parent = machine->states[i].parent;
        if (!reach[i].active && (parent == NO_STATE || reach[parent].active))
            loader_warn(loader, states[i], "nothing reaches the state '%s'", states[i]->string);
    }
    for (uint32_t i = 0; i < machine->transition_count; i++) {
        const Transition *transition = &machine->transitions[i];
        const State *from =
            transition->from_count == 1 ? &machine->states[*transition->from] : NULL;
        if (from && from->final) {
            loader_warn(loader, json_item(transitions, i),
                        "this is never taken, since '%s' is final", from->name);
        }
    }
}

// ---- Names ----

// Ids are below 2^53, so with this bit one can share a table with addresses.
static uint64_t name_key(TextId id)
{
    return id | UINT64_C(1) << 63;
}

void warnings_note_mention(Loader *loader, MentionKind kind, const JsonValue *json, TextId name)
{
    if (loader_warns(loader) &&
        !ARRAY_PUSH(&loader->builder->mentions, (Mention){kind, json, name, loader->context.type}))
        loader_out_of_memory(loader);
}

// As in `terrain(position) == 'mudd'`, which is never so.
static void warn_of_unknown_terrain(Loader *loader, const JsonValue *json, const Expr *call,
                                    const Expr *text)
{
    if (!call->function || strcmp(call->function->name, "terrain") != 0 || call->function->data ||
        text->type != TYPE_TEXT || !expr_is_constant(text) || !value_is_set(text->constant))
        return;
    const Terrain *terrain = loader->scenario->symbols->terrain;
    const char *name = texts_find(loader->texts, (TextId)text->constant.scalar);
    Offer offer = {.suggestion.wanted = name};
    for (uint32_t kind = 0; name && kind < terrain->kind_count; kind++) {
        if (strcmp(terrain->kinds[kind].name, name) == 0)
            return;
        offer_name(&offer, terrain->kinds[kind].name);
    }
    if (!name || !loader->scenario->model.grid)
        return;
    Error warning;
    error_set(&warning, ERROR_INPUT, "the map has no terrain '%s'", name);
    offer_advise(&offer, &warning);
    loader_warn_of(loader, json, &warning);
}

void warnings_note_expression(Loader *loader, const JsonValue *json, const Expr *node)
{
    if (!loader->diagnostics)
        return;
    if (node->variable)
        loader_remember(loader, &loader->builder->reads, address_key(node->variable), 0);
    if (node->member)
        loader_remember(loader, &loader->builder->reads, name_key(text_id(node->member->name)), 0);
    for (int i = 0; node->type == TYPE_BOOL && node->argument_count == 2 && i < 2; i++)
        warn_of_unknown_terrain(loader, json, &node->arguments[i], &node->arguments[1 - i]);
    if (!node->function || node->argument_count == 0)
        return;
    const Expr *name = &node->arguments[0];
    if (name->type != TYPE_TEXT || !expr_is_constant(name) || !value_is_set(name->constant))
        return;
    if (strcmp(node->function->name, "agent") == 0)
        warnings_note_mention(loader, MENTION_AGENT, json, (TextId)name->constant.scalar);
    if (node->function->per_member > 0)
        warnings_note_mention(loader, MENTION_GROUP, json, (TextId)name->constant.scalar);
}

// Whether it sets a key to a fixed text, such as an animation's name. That is for whoever watches.
static bool sets_label(const Action *action)
{
    for (uint32_t i = 0; i < action->type->field_count; i++) {
        const Expr *value = action->arguments[i].expr;
        if (value && action->type->fields[i].kind == FIELD_ASSIGNED)
            return value->type == TYPE_TEXT && expr_is_constant(value);
    }
    return false;
}

void warnings_note_spawn(Loader *loader, const AgentType *type, TextId name, const JsonValue *stats)
{
    if (!loader_warns(loader) || !loader->builder || !type->cells)
        return;
    uint32_t unset = 0;
    for (uint32_t cell = 0; cell < builtin_count(type->body); cell++) {
        const JsonValue *own = json_get(stats, builtin_variables[cell].name);
        unset |= (uint32_t)(own ? json_is(own, JSON_NULL) : isnan(type->cells[cell])) << cell;
    }
    loader->builder->type_builders[type->index].left_unset |= unset;
    if (name)
        loader_remember(loader, &loader->builder->left_unset, name, unset);
}

void warnings_note_set(Loader *loader, const Variable *variable)
{
    const AgentType *type = loader->context.type;
    if (loader_warns(loader) && loader->builder && variable->cell < builtin_count(type->body))
        loader->builder->type_builders[type->index].set_later |= 1U << variable->cell;
}

static void note_stats(Loader *loader, const Object *object, const Action *action)
{
    const AgentType *user = loader->context.type;
    if (action->type->safeguard.risk && action->type->bodies >> user->body & 1 &&
        !ARRAY_PUSH(&loader->builder->risks,
                    (Risk){object->json, action->type, user, loader->context.agent}))
        loader_out_of_memory(loader);
    for (uint32_t i = 0; i < action->type->field_count; i++) {
        const Field *field = &action->type->fields[i];
        const Argument *first = action->arguments;
        if (field->kind == FIELD_STATS && first->text)
            warnings_note_spawn(loader, &loader->scenario->model.types[first->index], 0,
                                object_get(object, field->name));
        else if (field->kind == FIELD_ASSIGNED && first->variable)
            warnings_note_set(loader, first->variable);
    }
}

void warnings_note_action(Loader *loader, const Object *object, const Action *action)
{
    if (loader_warns(loader) && loader->builder)
        note_stats(loader, object, action);
    for (uint32_t i = 0; loader->diagnostics && i < action->type->field_count; i++) {
        const Argument *argument = &action->arguments[i];
        const Field *field = &action->type->fields[i];
        // An action only writes a key that it requires; an optional one is its memory.
        bool read = !field->required || field->kind == FIELD_POINTS || sets_label(action);
        if (argument->variable && read)
            loader_remember(loader, &loader->builder->reads, address_key(argument->variable), 0);
        if (argument->text && field->role == ROLE_TEAM_JOINED)
            loader_remember(loader, &loader->builder->teams, argument->text, 0);
        if (argument->text && field->role == ROLE_TEAM_SOUGHT)
            warnings_note_mention(loader, MENTION_TEAM, object_get(object, field->name),
                                  argument->text);
    }
}

static bool is_word_byte(char byte)
{
    return byte & 0x80 || byte == '_' || (byte >= '0' && byte <= '9') ||
           ((byte | ' ') >= 'a' && (byte | ' ') <= 'z');
}

void warnings_note_text(Loader *loader, const char *text)
{
    while (loader->diagnostics && *text) {
        int length = 0;
        while (is_word_byte(text[length]))
            length++;
        char word[MAX_NAME_LENGTH + 1];
        snprintf(word, sizeof word, "%.*s", length, text);
        loader_remember(loader, &loader->builder->reads, name_key(text_id(word)), 0);
        text += length > 0 ? length : 1;
    }
}

// An included file's type that this scenario leaves unused is another scenario's concern.
static bool is_of_concern(const ScenarioBuilder *builder, const AgentType *type)
{
    const TypeBuilder *known = &builder->type_builders[type->index];
    const JsonValue *json = known->object.json;
    return !known->broken && json &&
           (known->spawned || json_parent(json_parent(json)) == builder->root.json);
}

// A declaration is read if it is in any of the types that inherit it.
static void credit_declarations(Loader *loader, const AgentType *type)
{
    ScenarioBuilder *builder = loader->builder;
    const TypeBuilder *known = &builder->type_builders[type->index];
    for (uint32_t i = 0; i < type->variable_count; i++) {
        const Variable *variable = &type->variables[i];
        if (known->origins[i] &&
            (known->broken || table_find(&builder->reads, address_key(variable)) ||
             table_find(&builder->reads, name_key(variable->id))))
            loader_remember(loader, &builder->reads, address_key(known->origins[i]), 0);
    }
}

static void warn_of_unread(Loader *loader, const AgentType *type)
{
    const ScenarioBuilder *builder = loader->builder;
    for (uint32_t i = builtin_count(type->body); i < type->variable_count; i++) {
        const JsonValue *origin = builder->type_builders[type->index].origins[i];
        const Variable *variable = &type->variables[i];
        if (table_find(&builder->reads, address_key(origin)))
            continue;
        Suggestion builtin = {.wanted = variable->name};
        for (uint32_t j = 0; variable->kind == VARIABLE_STAT && j < builtin_count(type->body); j++)
            suggestion_offer(&builtin, builtin_variables[j].name);
        Error warning;
        error_set(&warning, ERROR_INPUT, "nothing reads the %s '%s'",
                  variable->kind == VARIABLE_KEY ? "key" : "stat", variable->name);
        suggestion_advise(&builtin, &warning);
        loader_warn_of(loader, origin, &warning);
    }
}

static void offer_groups(const Model *model, MentionKind kind, Suggestion *suggestion)
{
    for (uint32_t i = 0; i < model->type_count; i++) {
        if (model->types[i].team)
            suggestion_offer(suggestion, texts_find(&model->texts, model->types[i].team));
        if (kind != MENTION_TEAM)
            suggestion_offer(suggestion, model->types[i].name);
    }
}

static void check_mention(Loader *loader, const Mention *mention)
{
    static const char *const subjects[] = {"no agent is called", "nobody is on the team",
                                           "there is no team or type",
                                           "there is no agent, team or type"};
    const Scenario *scenario = loader->scenario;
    const char *name = texts_find(&scenario->model.texts, mention->name);
    MentionKind kind = mention->kind;
    if (!name || (mention->user && !is_of_concern(loader->builder, mention->user)))
        return;
    if ((kind != MENTION_AGENT && table_find(&loader->builder->teams, mention->name)) ||
        (kind >= MENTION_GROUP && scenario_find_type(scenario, name)) ||
        ((kind == MENTION_AGENT || kind == MENTION_ANY) && find_agent(loader, name, NULL)))
        return;
    Error warning;
    error_set(&warning, ERROR_INPUT, "%s '%s'", subjects[kind], name);
    if (kind == MENTION_AGENT) {
        advise_on_agent(loader, name, &warning);
    } else {
        Suggestion group = {.wanted = name};
        offer_groups(&scenario->model, kind, &group);
        suggestion_advise(&group, &warning);
    }
    loader_warn_of(loader, mention->json, &warning);
}

// A type that is spawned is judged by its agents, and a base that is not by its children.
static void check_risk(Loader *loader, const Risk *risk)
{
    const TypeBuilder *known = &loader->builder->type_builders[risk->user->index];
    uint32_t cell = risk->action->safeguard.cell;
    const uint32_t *own =
        risk->agent ? table_find(&loader->builder->left_unset, risk->agent) : NULL;
    bool lacks = known->spawned
                     ? (own ? *own : known->left_unset) >> cell & 1
                     : !known->extended && risk->user->cells && isnan(risk->user->cells[cell]);
    if (lacks && !(known->set_later >> cell & 1)) {
        loader_warn(loader, risk->json, "%stype '%s' has no %s, so in %s it may %s",
                    known->spawned ? "an agent of " : "", risk->user->name,
                    builtin_variables[cell].name, risk->action->name, risk->action->safeguard.risk);
    }
}

void warn_about_names(Loader *loader)
{
    const ScenarioBuilder *builder = loader->builder;
    const Model *model = &loader->scenario->model;
    if (!loader_warns(loader))
        return;
    for (uint32_t i = 0; i < model->type_count; i++)
        credit_declarations(loader, &model->types[i]);
    // After a fault, what went unread may be the very part that reads a name.
    for (uint32_t i = 0; i < model->type_count && loader->faults == 0; i++) {
        if (is_of_concern(builder, &model->types[i]))
            warn_of_unread(loader, &model->types[i]);
    }
    for (uint32_t i = 0; i < builder->risks.count; i++)
        check_risk(loader, &builder->risks.items[i]);
    // A file with no agents is there to be included, by a scenario that brings them.
    bool peopled =
        json_get(builder->root.json, "agents") || json_get(builder->root.json, "timeline");
    for (uint32_t i = 0; peopled && i < builder->mentions.count && loader_warns(loader); i++)
        check_mention(loader, &builder->mentions.items[i]);
}
