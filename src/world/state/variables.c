#include "world/state/variables.h"

#include "world/state/modifiers.h"

const BuiltinVariable builtin_variables[AIRCRAFT_CELLS] = {
    {"hp", "Hit points. At 0 the agent is dead.", VARIABLE_VITAL, UNSET, 0, INFINITY},
    {"mp", "Magic points, which attacks may cost.", VARIABLE_VITAL, UNSET, 0, INFINITY},
    {"max_hp", "The hp that it starts with, and the most that it can have.", VARIABLE_STAT, 100, 0,
     INFINITY},
    {"max_mp", "The mp that it starts with, and the most that it can have.", VARIABLE_STAT, 0, 0,
     INFINITY},
    {"speed", "Units a second: a walker's pace, an aircraft's cruise.", VARIABLE_STAT, 3, 0,
     MAX_SPEED},
    {"turn_rate", "Degrees a second.", VARIABLE_STAT, 360, 0, INFINITY},
    {"radius", "Its size, to walls, other walkers, missiles and guns.", VARIABLE_STAT, 0.4, 0,
     MAX_COORDINATE},
    {"warning_distance", "A locked missile nearer than this gives a warning.", VARIABLE_STAT, 0, 0,
     INFINITY},
    {"evasion_rate", "The share of missile warnings that it evades.", VARIABLE_STAT, 0, 0, 1},
    {"min_speed", "The slowest that an aircraft flies.", VARIABLE_STAT, UNSET, 0, MAX_SPEED},
    {"max_speed", "The fastest that an aircraft flies.", VARIABLE_STAT, UNSET, 0, MAX_SPEED},
    {"acceleration", "The most that an aircraft's speed changes in a second.", VARIABLE_STAT, UNSET,
     0, INFINITY},
    {"min_altitude", "The lowest that an aircraft flies.", VARIABLE_STAT, UNSET, -MAX_COORDINATE,
     MAX_COORDINATE},
    {"max_altitude", "The highest that an aircraft flies.", VARIABLE_STAT, UNSET, -MAX_COORDINATE,
     MAX_COORDINATE},
};

Value finite_or_unset(ValueType type, Value value)
{
    if (type != TYPE_POINT)
        return (Value){.scalar = isfinite(value.scalar) ? value.scalar : UNSET};
    Vec3 point = value.point;
    return (Value){
        .point = isfinite(point.x) && isfinite(point.y) && isfinite(point.z) ? point : UNSET_POINT};
}

// The simulation's own variables stay in range, and those that it cannot do without stay set: in
// place of an unset number, they keep `held`.
static double within_bounds(const World *world, Slot slot, uint32_t cell, double number,
                            double held)
{
    if (cell >= (agent_in(world, slot)->body == BODY_AIRCRAFT ? AIRCRAFT_CELLS : COMMON_CELLS))
        return number;
    if (isnan(number))
        return cell < COMMON_CELLS ? held : UNSET;
    double high = cell == CELL_HP   ? cells_in(world, slot)[CELL_MAX_HP]
                  : cell == CELL_MP ? cells_in(world, slot)[CELL_MAX_MP]
                                    : builtin_variables[cell].high;
    return clamp(number, builtin_variables[cell].low, high);
}

static bool store(Lane *lane, Slot slot, const Variable *variable, Value after, const char *writer,
                  Slot sender)
{
    double *cells = cells_in(lane->world, slot);
    Value before = variable_read(variable, cells);
    after = finite_or_unset(variable->type, after);
    after.scalar = within_bounds(lane->world, slot, variable->cell, after.scalar, before.scalar);
    if (value_equal(variable->type, before, after))
        return false;
    VariableChange change = {variable, writer, {before.scalar}, after.scalar};
    if (variable->type == TYPE_POINT) {
        PointChange points = {before.point, after.point};
        if (!(change.points = lane_keep(lane, &points, sizeof points)))
            return false;
    }
    variable_write(variable, cells, after);
    Record *record = lane_record(lane, RECORD_VARIABLE, slot);
    record->sent_by = sender + 1;
    record->change = change;
    return true;
}

bool variable_receive_uncapped(Lane *lane, Slot slot, const Variable *variable, Value value,
                               const char *writer, Slot sender)
{
    const World *world = lane->world;
    uint32_t cell = variable->cell;
    if (variable->kind == VARIABLE_STAT && target_in(world, slot)->modifier_count > 0) {
        double own = finite_or_unset(TYPE_NUMBER, value).scalar;
        own = within_bounds(world, slot, cell, own, own_value(world, slot, cell));
        value.scalar = modified_value(world, slot, cell, own);
    }
    return store(lane, slot, variable, value, writer, sender);
}

void cap_vital(Lane *lane, Slot slot, const Variable *changed, const char *writer, Slot sender)
{
    if (!is_maximum(changed))
        return;
    const Variable *vital =
        &type_in(lane->world, slot)->variables[changed->cell == CELL_MAX_HP ? CELL_HP : CELL_MP];
    Value value = variable_read(vital, cells_in(lane->world, slot));
    store(lane, slot, vital, value, writer, sender);
}

void variable_receive(Lane *lane, Slot slot, const Variable *variable, Value value,
                      const char *writer, Slot sender)
{
    if (variable_receive_uncapped(lane, slot, variable, value, writer, sender))
        cap_vital(lane, slot, variable, writer, sender);
}

void variable_set_scalar(Actor *actor, const Variable *variable, double value, const char *writer)
{
    variable_set(actor->lane, actor->slot, variable, (Value){.scalar = value}, writer);
}

void write_plain_key(Actor *actor, const KeyWrite *write, double value)
{
    Journal *journal = &actor->lane->journal;
    if (!isfinite(value) || journal->records.count == journal->records.capacity) {
        variable_set_scalar(actor, write->key, value, write->writer);
        return;
    }
    double *cell = &actor->mind.scope.cells[write->cell];
    Record *record = &journal->records.items[journal->records.count++];
    record->kind = RECORD_VARIABLE;
    record->plain = true;
    record->sent_by = 0;
    record->agent = actor->slot;
    record->change = (VariableChange){write->key, write->writer, {*cell}, value};
    *cell = value;
}

// What the world keeps in step with a built-in variable.
static void follow_builtin(World *world, Slot slot, uint32_t cell, double value)
{
    if (cell == CELL_HP && (value > 0) != agent_in(world, slot)->alive) {
        LANE_PUSH(main_lane(world), &world->fates, slot);
    } else if (cell == CELL_RADIUS) {
        world->radii.items[slot] = value;
        proximity_note(world, slot);
    }
}

static void note_naming(World *world, Slot slot, Slot named)
{
    world->naming.items[slot] |= agent_bit(named);
    agent_in(world, named)->remembered = true;
}

static void publish_other(World *world, const Record *record)
{
    Agent *agent = agent_in(world, record->agent);
    if (record->kind == RECORD_ACTIVITY) {
        agent->public_state = agent->state;
        return;
    }
    const Variable *variable = record->change.variable;
    double value = record->change.after;
    variable_write(variable, agent_public_cells(world, agent), record_after(record));
    rouse(world, record->agent);
    if (variable->cell < COMMON_CELLS)
        follow_builtin(world, record->agent, variable->cell, value);
    else if (variable->type == TYPE_AGENT && !isnan(value))
        note_naming(world, record->agent, slot_of_handle(value));
}

// An agent's records come together, so its cells are found once for all that follow `record`.
static inline const Record *publish_plain(World *world, const Record *record, const Record *end)
{
    Slot slot = record->agent;
    double *cells = agent_public_cells(world, agent_in(world, slot));
    if (world->think_at.items[slot] != 0)
        rouse(world, slot);
    do
        cells[record->change.variable->cell] = record->change.after;
    while (++record < end && record->agent == slot && record->plain);
    return record;
}

void publish_unseen(World *world)
{
    const Journal *journal = &main_lane(world)->journal;
    const Record *record = journal->records.items + world->published;
    const Record *end = journal->records.items + journal->records.count;
    world->published = journal->records.count;
    while (record < end) {
        if (record->plain) {
            record = publish_plain(world, record, end);
            continue;
        }
        if (record->kind == RECORD_VARIABLE || record->kind == RECORD_ACTIVITY)
            publish_other(world, record);
        record++;
    }
}

static void forget_in(World *world, Slot slot)
{
    const AgentType *type = type_in(world, slot);
    world->naming.items[slot] = 0;
    for (uint32_t i = 0; i < type->agent_key_count; i++) {
        const Variable *key = type->agent_keys[i];
        Slot named = slot_here(world, cells_in(world, slot)[key->cell]);
        if (named != NO_SLOT)
            world->naming.items[slot] |= agent_bit(named);
        else
            variable_set(main_lane(world), slot, key, (Value){.scalar = UNSET}, "despawn");
    }
}

void forget_leavers(World *world)
{
    AgentBits gone = 0;
    for (; world->forgotten < world->leaving.count; world->forgotten++) {
        Slot slot = world->leaving.items[world->forgotten];
        gone |= agent_in(world, slot)->remembered ? agent_bit(slot) : 0;
    }
    const AgentBits *naming = world->naming.items;
    for (Slot slot = 0, count = gone ? world->agents.count : 0; slot < count; slot++) {
        if (naming[slot] & gone && agent_in(world, slot)->presence == PRESENCE_HERE)
            forget_in(world, slot);
    }
    publish_changes(world);
}
