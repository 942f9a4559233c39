// Types of agent: what they inherit, and their variables. Their brains are read later, once every
// type's variables are known.
#include <string.h>

#include "scenario/load/builder.h"
#include "scenario/load/names.h"
#include "scenario/load/values.h"

// A type and those that it extends, the most basic first.
typedef struct {
    const Object *objects[MAX_EXTENDS_DEPTH + 1];
    uint32_t count;
} Lineage;

// A type's variables, as they are declared.
typedef struct {
    AgentType *type;
    TypeBuilder *builder;
    Variable *variables;
    double *cells;
} VariableLayout;

static void read_base(Loader *loader, uint32_t index)
{
    ScenarioBuilder *builder = loader->builder;
    TypeBuilder *type = &builder->type_builders[index];
    const JsonValue *name = object_get(&type->object, "extends");
    const AgentType *base = name ? read_type(loader, name) : NULL;
    type->broken = !type->object.json || (json_get(type->object.json, "extends") && !base);
    if (!base)
        return;
    if (type_is_kind_of(base, &builder->types[index])) {
        loader_fault(loader, name, "cycle: type '%s' would extend itself, by way of '%s'",
                     builder->types[index].name, base->name);
        type->broken = true;
        return;
    }
    type->base = base->index;
    builder->types[index].base = base;
    builder->type_builders[base->index].extended = true;
}

static bool trace_lineage(Loader *loader, uint32_t index, Lineage *lineage)
{
    TypeBuilder *builders = loader->builder->type_builders;
    lineage->count = 0;
    for (uint32_t at = index; at != NO_BASE; at = builders[at].base) {
        if (lineage->count++ > MAX_EXTENDS_DEPTH) {
            return loader_too_many(loader, builders[index].object.json, "levels of 'extends'",
                                   MAX_EXTENDS_DEPTH);
        }
        builders[index].broken |= builders[at].broken;
    }
    for (uint32_t at = index, left = lineage->count; left > 0; at = builders[at].base)
        lineage->objects[--left] = &builders[at].object;
    return true;
}

// The nearest that gives the field, or else the most basic.
static const Object *giver_of(const Lineage *lineage, const char *name)
{
    uint32_t i = lineage->count - 1;
    while (i > 0 && !object_get(lineage->objects[i], name))
        i--;
    return lineage->objects[i];
}

static uint32_t add_variable(Loader *loader, VariableLayout *layout, const char *name,
                             ValueType type, VariableKind kind)
{
    uint32_t index = layout->type->variable_count++;
    layout->variables[index] = (Variable){name, loader_intern(loader, name), type, kind};
    layout->cells[index] = UNSET;
    return index;
}

// `room` is the most variables that the author adds.
static bool begin_layout(Loader *loader, VariableLayout *layout, size_t room)
{
    AgentType *type = layout->type;
    uint32_t builtins = builtin_count(type->body);
    room += builtins;
    type->variables = layout->variables = LOADER_NEW(loader, Variable, room);
    type->cells = layout->cells = LOADER_NEW(loader, double, 3 * room);
    layout->builder->origins = SCRATCH_NEW(loader, const JsonValue *, room);
    layout->builder->initials = SCRATCH_NEW(loader, const JsonValue *, room);
    if (loader->stopped)
        return false;
    for (uint32_t i = 0; i < builtins; i++) {
        const BuiltinVariable *builtin = &builtin_variables[i];
        add_variable(loader, layout, builtin->name, TYPE_NUMBER, builtin->kind);
        layout->cells[i] = builtin->kind == VARIABLE_VITAL ? UNSET : builtin->fallback;
    }
    return true;
}

// Stats come before keys and take one cell each, so theirs are in place already.
static void end_layout(Loader *loader, VariableLayout *layout)
{
    AgentType *type = layout->type;
    const Variable **agent_keys = LOADER_NEW(loader, const Variable *, type->variable_count);
    type->agent_keys = agent_keys;
    for (uint32_t i = 0; i < type->variable_count; i++) {
        Variable *variable = &layout->variables[i];
        variable->cell = type->cell_count;
        type->cell_count += type_cells(variable->type);
        if (agent_keys && variable->type == TYPE_AGENT)
            agent_keys[type->agent_key_count++] = variable;
        if (variable->kind == VARIABLE_KEY)
            variable_write(variable, layout->cells, (Value){.point = UNSET_POINT});
    }
    type->initials = LOADER_NEW(loader, const Expr *, type->variable_count);
}

static bool check_declared_name(Loader *loader, const JsonValue *json, const char *what)
{
    if (!read_key_name(loader, json))
        return false;
    // The advice is about the param, since a built-in stat cannot be renamed.
    if (catalog_find(&loader->builder->catalogs[CATALOG_PARAMS], json->string)) {
        loader_fault_at(loader, json, json_key_at(json),
                        "'%s' is both a %s and a param; rename the param, say to "
                        "'base_%s', and write that wherever its value is meant",
                        json->string, what, json->string);
    }
    return true;
}

static bool has_room(Loader *loader, const VariableLayout *layout, const JsonValue *json)
{
    return layout->type->variable_count < builtin_count(layout->type->body) + MAX_VARIABLES ||
           loader_too_many(loader, json, "stats and keys in a type", MAX_VARIABLES);
}

static void declare_stat(Loader *loader, VariableLayout *layout, const JsonValue *json)
{
    if (loader->stopped || !check_declared_name(loader, json, "stat"))
        return;
    const Variable *known = type_variable(layout->type, json->string);
    if (known && known->kind == VARIABLE_VITAL) {
        loader_fault_at(loader, json, json_key_at(json), "'%s' starts full; did you mean 'max_%s'?",
                        json->string, json->string);
        return;
    }
    const char *name = known ? known->name : loader_keep(loader, json->string);
    if (!known && (!name || !has_room(loader, layout, json)))
        return;
    uint32_t index = known ? (uint32_t)(known - layout->variables)
                           : add_variable(loader, layout, name, TYPE_NUMBER, VARIABLE_STAT);
    if (!layout->builder->origins[index])
        layout->builder->origins[index] = json;
    Range range = variable_range(layout->type, &layout->variables[index]);
    double number;
    if (read_number(loader, json, &range, &number))
        layout->cells[index] = number;
}

// TYPE_NONE after a fault.
static ValueType read_key_type(Loader *loader, const JsonValue *json)
{
    Object key;
    uint32_t choice;
    if (!check_form(loader, json, IS_TEXT | IS_OBJECT))
        return TYPE_NONE;
    if (json_kind(json) == JSON_OBJECT)
        json = object_open(loader, json, &shape_key, &key) ? object_get(&key, "type") : NULL;
    bool known = json && read_choice(loader, json, key_type_names, false, &choice);
    return known ? TYPE_BOOL + choice : TYPE_NONE;
}

static void declare_key(Loader *loader, VariableLayout *layout, const JsonValue *json)
{
    if (loader->stopped || !check_declared_name(loader, json, "key"))
        return;
    ValueType type = read_key_type(loader, json);
    if (type == TYPE_NONE) {
        builder_poison(loader, json->string);
        return;
    }
    const Variable *known = type_variable(layout->type, json->string);
    uint32_t index = known ? (uint32_t)(known - layout->variables) : 0;
    if (known && known->kind == VARIABLE_STAT && layout->builder->origins[index]) {
        loader_fault_at(loader, json, json_key_at(json),
                        "'%s' is both a key and a stat; rename one of them", json->string);
    }
    if (!known || known->kind != VARIABLE_KEY) {
        const char *name = loader_keep(loader, json->string);
        if (!name || !has_room(loader, layout, json))
            return;
        index = add_variable(loader, layout, name, type, VARIABLE_KEY);
        layout->builder->origins[index] = json;
    }
    layout->variables[index].type = type;
    layout->builder->initials[index] = json_get(json, "initial");
}

static void check_order(Loader *loader, const VariableLayout *layout, uint32_t low, uint32_t high)
{
    if (layout->cells[low] > layout->cells[high]) {
        loader_fault(loader, layout->builder->object.json, "%s is above %s",
                     layout->variables[low].name, layout->variables[high].name);
    }
}

static void read_variables(Loader *loader, const Lineage *lineage, VariableLayout *layout)
{
    size_t room = 0;
    for (uint32_t i = 0; i < lineage->count; i++) {
        room += json_count(object_get(lineage->objects[i], "stats"));
        room += json_count(object_get(lineage->objects[i], "blackboard"));
    }
    if (!begin_layout(loader, layout, room < MAX_VARIABLES ? room : MAX_VARIABLES))
        return;
    for (uint32_t i = 0; i < lineage->count; i++) {
        JSON_EACH (stat, object_get(lineage->objects[i], "stats"))
            declare_stat(loader, layout, stat);
    }
    for (uint32_t i = 0; i < lineage->count; i++) {
        JSON_EACH (key, object_get(lineage->objects[i], "blackboard"))
            declare_key(loader, layout, key);
    }
    if (layout->type->body == BODY_AIRCRAFT) {
        check_order(loader, layout, CELL_MIN_SPEED, CELL_MAX_SPEED);
        check_order(loader, layout, CELL_MIN_ALTITUDE, CELL_MAX_ALTITUDE);
    }
    end_layout(loader, layout);
}

static void read_weapon_list(Loader *loader, const JsonValue *list, AgentType *type)
{
    ScenarioBuilder *builder = loader->builder;
    const Definition *first = builder->catalogs[CATALOG_WEAPONS].definitions.items;
    const Weapon **weapons = LOADER_NEW(loader, const Weapon *, json_count(list));
    type->weapons = weapons;
    JSON_EACH (name, weapons ? list : NULL) {
        const Definition *definition = catalog_read(loader, CATALOG_WEAPONS, "weapon", name);
        if (!definition)
            continue;
        const Weapon *weapon = &builder->weapons[definition - first];
        uint32_t at = 0;
        while (at < type->weapon_count && weapons[at] != weapon)
            at++;
        if (at < type->weapon_count)
            loader_fault(loader, name, "weapon '%s' is listed twice", weapon->name);
        else
            weapons[type->weapon_count++] = weapon;
    }
}

static const JsonValue *find_brain(Loader *loader, const Lineage *lineage)
{
    static const char *const kinds[] = {"tree", "machine", NULL};
    for (uint32_t i = lineage->count; i-- > 0;) {
        const Object *object = lineage->objects[i];
        if (object_get(object, "tree") || object_get(object, "machine")) {
            int kind = object_which(loader, object, kinds);
            return kind < 0 ? NULL : object_get(object, kinds[kind]);
        }
    }
    return NULL;
}

static void build_type(Loader *loader, uint32_t index)
{
    AgentType *type = &loader->builder->types[index];
    TypeBuilder *builder = &loader->builder->type_builders[index];
    Lineage lineage;
    if (!trace_lineage(loader, index, &lineage))
        return;
    type->body = object_choice(loader, giver_of(&lineage, "body"), "body");
    type->team = loader_intern(loader, object_name(loader, giver_of(&lineage, "team"), "team"));
    type->hosted = object_choice(loader, giver_of(&lineage, "moved_by"), "moved_by");
    const Object *solid = giver_of(&lineage, "solid");
    type->solid =
        object_bool(loader, solid, "solid") &&
        (type->body == BODY_WALKER || (type->body == BODY_FIXED && object_get(solid, "solid")));
    if (type->team)
        loader_remember(loader, &loader->builder->teams, type->team, 0);
    read_variables(loader, &lineage, &(VariableLayout){type, builder});
    read_weapon_list(loader, object_get(giver_of(&lineage, "weapons"), "weapons"), type);
    builder->brain = find_brain(loader, &lineage);
}

// Where a weapon and a type share a name, it means the type.
static AgentType *add_type(Loader *loader, const char *name)
{
    ScenarioBuilder *builder = loader->builder;
    uint32_t index = builder->scenario->model.type_count++;
    builder->types[index] =
        (AgentType){loader_keep(loader, name), loader_intern(loader, name), index};
    builder->type_builders[index].base = NO_BASE;
    if (!table_find(&builder->symbols->types_by_name, text_id(name)))
        loader_remember(loader, &builder->symbols->types_by_name, text_id(name), index);
    return &builder->types[index];
}

static void add_missile_type(Loader *loader, Weapon *weapon)
{
    AgentType *type = add_type(loader, weapon->name);
    type->body = BODY_MISSILE;
    weapon->agent_type = type->index;
    VariableLayout layout = {type, &loader->builder->type_builders[type->index]};
    if (!begin_layout(loader, &layout, 0))
        return;
    layout.cells[CELL_MAX_HP] = 1;
    layout.cells[CELL_SPEED] = weapon->speed;
    layout.cells[CELL_TURN_RATE] = weapon->turn_rate;
    layout.cells[CELL_RADIUS] = weapon->radius;
    end_layout(loader, &layout);
}

void load_types(Loader *loader)
{
    ScenarioBuilder *builder = loader->builder;
    const Definition *definitions = builder->catalogs[CATALOG_TYPES].definitions.items;
    uint32_t count = builder->catalogs[CATALOG_TYPES].definitions.count;
    uint32_t weapon_count = builder->catalogs[CATALOG_WEAPONS].definitions.count;
    if (count > MAX_TYPES) {
        loader_too_many(loader, definitions[MAX_TYPES].json, "types", MAX_TYPES);
        return;
    }
    builder->scenario->model.types = builder->types =
        LOADER_NEW(loader, AgentType, count + weapon_count);
    builder->symbols->abstract = LOADER_NEW(loader, bool, count + weapon_count);
    builder->type_builders = SCRATCH_NEW(loader, TypeBuilder, count + weapon_count);
    for (uint32_t i = 0; i < count && !loader->stopped; i++) {
        add_type(loader, definitions[i].json->string);
        check_no_mark(loader, definitions[i].json, definitions[i].json->string);
        object_open(loader, definitions[i].json, &shape_type, &builder->type_builders[i].object);
    }
    for (uint32_t i = 0; i < count && !loader->stopped; i++)
        read_base(loader, i);
    for (uint32_t i = 0; i < count && !loader->stopped; i++)
        build_type(loader, i);
    for (uint32_t i = 0; i < weapon_count && !loader->stopped; i++) {
        if (builder->weapons[i].kind == WEAPON_MISSILE)
            add_missile_type(loader, &builder->weapons[i]);
    }
}

static uint64_t member_key(const Variable *variable)
{
    return variable->id << 3 | variable->type;
}

// Each member spans only the types that have it, so that names of one type alone cost little.
static void fill_members(Loader *loader, Table *indexes, Member *members)
{
    const Model *model = &loader->scenario->model;
    for (uint32_t i = 0; i < model->type_count; i++) {
        for (uint32_t j = 0; j < model->types[i].variable_count; j++) {
            const Variable *variable = &model->types[i].variables[j];
            Member *member = &members[*table_find(indexes, member_key(variable))];
            if (!member->name)
                *member = (Member){variable->name, variable->type, .first_type = i};
            member->type_count = i + 1 - member->first_type;
        }
    }
    for (uint32_t i = 0; i < indexes->count; i++)
        members[i].by_type = LOADER_NEW(loader, const Variable *, members[i].type_count);
    for (uint32_t i = 0; i < model->type_count && !loader->stopped; i++) {
        for (uint32_t j = 0; j < model->types[i].variable_count; j++) {
            const Variable *variable = &model->types[i].variables[j];
            Member *member = &members[*table_find(indexes, member_key(variable))];
            member->by_type[i - member->first_type] = variable;
        }
    }
}

void load_members(Loader *loader)
{
    const Model *model = &loader->scenario->model;
    ExprNames *names = &loader->builder->symbols->names;
    Table indexes = {0};
    for (uint32_t i = 0; i < model->type_count; i++) {
        for (uint32_t j = 0; j < model->types[i].variable_count; j++) {
            uint64_t key = member_key(&model->types[i].variables[j]);
            if (!table_find(&indexes, key))
                loader_remember(loader, &indexes, key, indexes.count);
        }
    }
    Member *members = LOADER_NEW(loader, Member, indexes.count);
    if (!loader->stopped)
        fill_members(loader, &indexes, members);
    names->members = members;
    names->member_count = loader->stopped ? 0 : indexes.count;
    table_free(&indexes);
}
