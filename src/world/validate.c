// What is true of every world between two steps. Each check relies only on those before it, so
// that any bytes at all can be given to it, as a checkpoint's are.
#include "world/combat/claims.h"
#include "world/motion/bodies.h"
#include "world/motion/walking.h"
#include "world/phases.h"
#include "world/sense/groups.h"
#include "world/state/fields.h"
#include "world/state/modifiers.h"
#include "world/state/pose.h"

#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return error_set(error, ERROR_INPUT, "a world is unsound: %s", #condition);            \
    } while (0)

// What the agents add up to, to be held against what the world says of itself.
typedef struct {
    uint32_t here, leaving, unheld, holds, locked, listed, bodies, targets, acts, modified;
    uint64_t members; // once for each of its groups
    uint64_t blocks;  // their fingerprints
} Census;

static bool is_handle(const World *world, double handle)
{
    return handle >= MAX_SLOTS && handle < 0x1p53 && slot_of_handle(handle) < world->agents.count &&
           serial_of_handle(handle) <= world->serials;
}

static bool is_on_lattice(Vec3 point)
{
    Vec3 steps = vec3_scale(point, FINE_STEPS);
    return fabs(steps.x) + fabs(steps.y) + fabs(steps.z) < 0x1p53 && floor(steps.x) == steps.x &&
           floor(steps.y) == steps.y && floor(steps.z) == steps.z;
}

static bool is_within_pace(const World *world, Slot slot)
{
    Vec3 velocity = motion_in(world, slot)->velocity;
    double pace = world->paces.items[slot];
    return vec3_dot(velocity, velocity) <= pace * pace;
}

static bool is_a_bit_a_slot(const World *world, const uint64_t *words, uint32_t count)
{
    uint32_t in_last = world->agents.count % 64;
    return count == (world->agents.count + 63) / 64 &&
           (in_last == 0 || words[count - 1] >> in_last == 0);
}

static bool is_missile(const World *world, Slot slot)
{
    return slot < world->agents.count && agent_in(world, slot)->presence != PRESENCE_NONE &&
           agent_in(world, slot)->body == BODY_MISSILE;
}

static bool check_texts(const World *world, Error *error)
{
    const Texts *texts = &world->texts;
    REQUIRE(texts->bytes.count == 0 || texts->bytes.items[texts->bytes.count - 1] == '\0');
    for (const TableEntry *text = NULL; (text = table_next(&texts->offsets, text));)
        REQUIRE(text->value < texts->bytes.count);
    return true;
}

// What holds for a slot even when it is free.
static bool check_slot(const World *world, Slot slot, Error *error)
{
    const Agent *agent = agent_in(world, slot);
    REQUIRE(agent->type < world->model->type_count && agent->presence <= PRESENCE_HERE);
    const AgentType *type = type_in(world, slot);
    REQUIRE(agent->body == type->body);
    REQUIRE(is_handle(world, handle_in(world, slot)));
    REQUIRE(slot_of_handle(handle_in(world, slot)) == slot);
    const char *stem = world_text(world, origin_in(world, slot)->name.stem);
    REQUIRE(stem && strlen(stem) <= MAX_NAME_LENGTH);
    REQUIRE(agent->team == 0 || world_text(world, agent->team));
    REQUIRE(!agent->alive || agent->presence == PRESENCE_HERE);
    REQUIRE(world->solid.items[slot] == (agent->alive && type->solid));
    REQUIRE(!agent->state || (type->brain && brain_state(type->brain, agent->state)));
    REQUIRE(world->paces.items[slot] >= 0);
    REQUIRE(agent->public_state == agent->state);
    if (agent->leaf & LEAF_OF_ACT)
        REQUIRE(agent->act_row != NO_ROW);
    else
        REQUIRE(!agent->leaf || (type->brain && brain_leaf(type->brain, agent->leaf)));
    const Heading *heading = heading_in(world, slot);
    REQUIRE(is_on_lattice(position_in(world, slot)));
    REQUIRE(is_on_lattice(motion_in(world, slot)->velocity));
    REQUIRE(!agent->alive || agent->body == BODY_MISSILE || is_within_pace(world, slot));
    REQUIRE(heading->angle >= 0 && heading->angle < FULL_TURN && heading->rate >= 0);
    REQUIRE(heading->turn >= -FULL_TURN / 2 && heading->turn <= FULL_TURN / 2);
    REQUIRE(heading->turn == 0 || world->turning.items[slot / 64] >> slot % 64 & 1);
    REQUIRE(vec3_equal(motion_in(world, slot)->velocity, (Vec3){0}) ||
            world->moving.items[slot / 64] >> slot % 64 & 1);
    return true;
}

static bool check_reading(const World *world, const TerrainReading *reading, Error *error)
{
    for (uint32_t i = 0; reading_is_taken(reading) && i < world->grid->terrain->kind_count; i++) {
        const Going *going = &reading->going[i];
        REQUIRE(going->speed >= TERRAIN_LEAST_SPEED && going->speed <= TERRAIN_MOST_SPEED);
        REQUIRE(going->cost >= TERRAIN_LEAST_COST && going->cost <= TERRAIN_MOST_COST);
    }
    return true;
}

static bool check_wish(const Hosted *hosted, Error *error)
{
    REQUIRE(is_on_lattice(hosted->step) && is_on_lattice(hosted->velocity));
    REQUIRE(hosted->facing >= 0 && hosted->facing < FULL_TURN && hosted->turn_rate >= 0);
    return true;
}

// The list has every hosted agent that is here, and no other, in the order in which they came.
static bool check_hosted(const World *world, Error *error)
{
    uint32_t unlisted = 0;
    for (Slot slot = 0; slot < world->agents.count; slot++)
        unlisted +=
            agent_in(world, slot)->presence == PRESENCE_HERE && type_in(world, slot)->hosted;
    for (uint32_t i = 0; i < world->hosted.count; i++) {
        double handle = world->hosted.items[i];
        REQUIRE(is_handle(world, handle) && (i == 0 || handle > world->hosted.items[i - 1]));
        Slot slot = slot_here(world, handle);
        REQUIRE(slot == NO_SLOT || (type_in(world, slot)->hosted && unlisted-- > 0));
    }
    REQUIRE(unlisted == 0);
    return true;
}

static bool check_memory(const World *world, Slot slot, Error *error)
{
    const Agent *agent = agent_in(world, slot);
    const AgentType *type = type_in(world, slot);
    REQUIRE(agent->memory.words == memory_words_of(world->model, type));
    REQUIRE(heap_holds(&world->heap, agent->memory));
    REQUIRE(agent->cell_count == type->cell_count);
    REQUIRE(agent->brain_offset == brain_offset_of(world->model, type));
    REQUIRE(!type->brain || brain_is_sound(type->brain, agent_brain_memory(world, agent)));
    REQUIRE(!type->hosted || check_wish(hosted_in(world, slot), error));
    const double *cells = agent_cells(world, agent), *shown = agent_public_cells(world, agent);
    for (uint32_t i = 0; i < type->variable_count; i++) {
        const Variable *variable = &type->variables[i];
        Value value = variable_read(variable, cells);
        REQUIRE(value_equal(variable->type, value, variable_read(variable, shown)));
        if (variable->type == TYPE_AGENT && value_is_set(value))
            REQUIRE(is_handle(world, value.scalar) &&
                    world->naming.items[slot] & agent_bit(slot_of_handle(value.scalar)));
    }
    REQUIRE(cells[CELL_HP] >= 0 && cells[CELL_HP] <= cells[CELL_MAX_HP]);
    REQUIRE(agent->presence != PRESENCE_HERE || agent->alive == (cells[CELL_HP] > 0));
    REQUIRE(radius_in(world, slot) == cells[CELL_RADIUS]);
    return !type->terrain.varies || check_reading(world, terrain_reading_in(world, slot), error);
}

static bool count_agent(const World *world, Slot slot, Census *census, Error *error)
{
    const Agent *agent = agent_in(world, slot);
    census->holds += origin_in(world, slot)->holds;
    census->bodies += agent->body_row != NO_ROW;
    census->targets += agent->target_row != NO_ROW;
    census->acts += agent->act_row != NO_ROW;
    if (agent->presence == PRESENCE_NONE) {
        census->unheld += origin_in(world, slot)->holds == 0;
        census->blocks += block_fingerprint(agent->memory);
        REQUIRE(agent->body_row == NO_ROW && agent->target_row == NO_ROW &&
                agent->act_row == NO_ROW);
        REQUIRE(origin_in(world, slot)->holds > 0 || agent->memory.words == 0);
        return origin_in(world, slot)->holds == 0 || check_memory(world, slot, error);
    }
    REQUIRE((agent->body_row != NO_ROW) == (body_rules(world, slot)->pool != POOL_NONE));
    census->here += agent->presence == PRESENCE_HERE;
    census->leaving += agent->presence == PRESENCE_LEAVING;
    census->blocks += block_fingerprint(agent->memory);
    TextId names[2];
    census->members += agent->presence == PRESENCE_HERE ? groups_of(world, slot, names) : 0;
    return check_memory(world, slot, error);
}

static bool is_spot(Vec2 point)
{
    return is_on_lattice((Vec3){point.x, point.y, 0});
}

// The numbers from which its next strides are worked out.
static bool check_way(const World *world, const Walker *walker, const Stance *stance, Error *error)
{
    REQUIRE(vec2_dot(stance->way, stance->way) < 2);
    REQUIRE(walker->pace >= 0 && walker->pace < INFINITY);
    REQUIRE(stance->status != WALK_UNDER_WAY || is_spot(stance->goal));
    REQUIRE(is_spot(walker->from) && is_spot(walker->corner));
    for (uint32_t i = 0; walker->has_path && i < walker_count_left(walker); i++)
        REQUIRE(is_spot(walker_corners_left(world, walker)[i]));
    return true;
}

static bool check_walker(const World *world, Slot slot, Census *census, Error *error)
{
    REQUIRE(agent_in(world, slot)->body == BODY_WALKER);
    const Walker *walker = walker_in(world, slot);
    REQUIRE(heap_holds(&world->heap, walker->path));
    Slot following = stance_in(world, slot)->following;
    REQUIRE(following == NO_SLOT || following < world->agents.count);
    REQUIRE(walker->effort <= MOST_EFFORT);
    REQUIRE(!walker->has_path || world->wayfaring.items[slot / 64] >> slot % 64 & 1);
    REQUIRE(walker->next <= walker->count && (walker->next > 0 || !walker->has_path));
    REQUIRE(walker->count <= 1 ||
            walker->count * sizeof(Vec2) <= walker->path.words * sizeof(double));
    REQUIRE(walker->queued ||
            !(walker->wants_path || walker->wants_review || walker->wants_shortcut));
    REQUIRE(!walker->was_blocked || is_handle(world, walker->blocker));
    REQUIRE(walker->link <= (world->grid ? world->grid->terrain->link_count : 0));
    REQUIRE(walker->link != 0 || walker->crosses_at == 0);
    census->blocks += block_fingerprint(walker->path);
    return check_way(world, walker, stance_in(world, slot), error);
}

static bool check_missile(const World *world, Slot slot, Census *census, Error *error)
{
    REQUIRE(agent_in(world, slot)->body == BODY_MISSILE);
    const Missile *missile = missile_in(world, slot);
    REQUIRE(missile->shooter < world->agents.count);
    REQUIRE(origin_in(world, missile->shooter)->holds > 0);
    REQUIRE(missile->weapon < type_in(world, missile->shooter)->weapon_count);
    REQUIRE(missile->unsettled || missile->target == NO_SLOT);
    census->locked += missile->target != NO_SLOT;
    return true;
}

static bool check_modifiers(const World *world, Slot slot, Census *census, Error *error)
{
    const Target *target = target_in(world, slot);
    const AgentType *type = type_in(world, slot);
    REQUIRE(heap_holds(&world->heap, target->modifiers));
    REQUIRE(target->modifier_count * sizeof(Modifier) <= target->modifiers.words * sizeof(double));
    census->blocks += block_fingerprint(target->modifiers);
    if (agent_in(world, slot)->presence != PRESENCE_HERE)
        return true;
    census->modified += target->modifier_count > 0;
    for (uint32_t i = 0; i < target->modifier_count; i++) {
        const Modifier *modifier = &modifiers_of(world, target)[i];
        REQUIRE(modifier->cell < type->variable_count);
        REQUIRE(type->variables[modifier->cell].kind == VARIABLE_STAT);
        REQUIRE(!modifier->ended && modifier->until >= target->next_ending);
    }
    return true;
}

static bool check_target(const World *world, Slot slot, Census *census, Error *error)
{
    const Target *target = target_in(world, slot);
    REQUIRE(target->killer == NO_SLOT);
    REQUIRE(isnan(target->last_attacker) || is_handle(world, target->last_attacker));
    REQUIRE(target->first_missile == NO_SLOT || agent_in(world, slot)->alive);
    Slot previous = NO_SLOT;
    for (Slot at = target->first_missile; at != NO_SLOT; at = missile_in(world, at)->next) {
        REQUIRE(is_missile(world, at));
        REQUIRE(missile_in(world, at)->target == slot);
        REQUIRE(missile_in(world, at)->previous == previous);
        previous = at;
        census->listed++;
    }
    return check_modifiers(world, slot, census, error);
}

// Every row links to a slot that links back. With as many links as rows, the reverse holds too.
static bool check_pools(const World *world, Census *census, Error *error)
{
    REQUIRE(census->bodies == world->walkers.count + world->aircraft.count + world->missiles.count);
    REQUIRE(census->targets == world->targets.count && census->acts == world->acts.count);
    for (Row row = 0; row < world->aircraft.count; row++)
        REQUIRE(agent_in(world, world->aircraft_slots.items[row])->body == BODY_AIRCRAFT);
    for (Row row = 0; row < world->acts.count; row++) {
        REQUIRE(world->acts.items[row].running);
        REQUIRE(heap_holds(&world->heap, world->acts.items[row].memory));
        census->blocks += block_fingerprint(world->acts.items[row].memory);
    }
    bool sound = true;
    for (Row row = 0; sound && row < world->walkers.count; row++)
        sound = check_walker(world, world->walker_slots.items[row], census, error);
    for (Row row = 0; sound && row < world->missiles.count; row++)
        sound = check_missile(world, world->missile_slots.items[row], census, error);
    for (Row row = 0; sound && row < world->targets.count; row++)
        sound = check_target(world, world->target_slots.items[row], census, error);
    return sound;
}

static bool has_presence(const World *world, Slot slot, Presence presence)
{
    return slot < world->agents.count && agent_in(world, slot)->presence == presence;
}

static bool check_lists(const World *world, const Census *census, Error *error)
{
    REQUIRE(world->free_slots.count == census->unheld && world->leaving.count == census->leaving);
    for (uint32_t i = 0; i < world->free_slots.count; i++)
        REQUIRE(has_presence(world, world->free_slots.items[i], PRESENCE_NONE));
    for (uint32_t i = 0; i < world->leaving.count; i++)
        REQUIRE(has_presence(world, world->leaving.items[i], PRESENCE_LEAVING));
    for (uint32_t i = 0; i < world->in_flight.count; i++)
        REQUIRE(is_missile(world, world->in_flight.items[i]));
    for (uint32_t i = 0; i < world->searches.count; i++) {
        REQUIRE(is_handle(world, world->searches.items[i]));
        Slot slot = slot_here(world, world->searches.items[i]);
        REQUIRE(slot == NO_SLOT || agent_in(world, slot)->body == BODY_WALKER);
    }
    uint32_t modified = 0;
    for (uint32_t i = 0; i < world->modified.count; i++) {
        REQUIRE(is_handle(world, world->modified.items[i]));
        Slot slot = slot_here(world, world->modified.items[i]);
        REQUIRE(slot == NO_SLOT || target_in(world, slot)->modifier_count > 0);
        modified += slot != NO_SLOT;
    }
    REQUIRE(modified == census->modified);
    REQUIRE(world->triggered.count == world->model->trigger_count);
    return true;
}

static bool check_group(const World *world, const Group *group, Error *error)
{
    REQUIRE(group_named(world, group->name) == group);
    uint32_t members = 0, living = 0;
    Slot last = NO_SLOT;
    for (Slot at = group->first; at != NO_SLOT; last = at, at = group_next(world, group, at)) {
        REQUIRE(has_presence(world, at, PRESENCE_HERE));
        TextId names[2];
        uint32_t count = groups_of(world, at, names);
        REQUIRE(count > 0 && (names[0] == group->name || names[count - 1] == group->name));
        REQUIRE(world->memberships.items[at].links[names[0] != group->name].previous == last);
        REQUIRE(last == NO_SLOT || handle_in(world, last) < handle_in(world, at));
        members++;
        living += agent_in(world, at)->alive;
    }
    REQUIRE(group->last == last && group->members == members && group->living == living);
    return true;
}

static bool lies_in(Block block, uint32_t word, size_t size)
{
    return word >= block.start &&
           (word - block.start) * sizeof(double) + size <= block.words * sizeof(double);
}

static bool check_claim(const World *world, const Claim *claim, Error *error)
{
    REQUIRE(has_presence(world, claim->agent, PRESENCE_HERE));
    const Agent *agent = agent_in(world, claim->agent);
    REQUIRE(lies_in(agent->memory, claim->ticket, sizeof(Ticket)) ||
            (agent->act_row != NO_ROW &&
             lies_in(world->acts.items[agent->act_row].memory, claim->ticket, sizeof(Ticket))));
    const Ticket *ticket = heap_at(&world->heap, (Block){claim->ticket});
    REQUIRE(ticket->subject == claim->subject);
    REQUIRE(ticket->standing == (claim->granted ? STANDING_GRANTED : STANDING_ASKED));
    REQUIRE((claim->granted || claim->waits) && !claim->fresh);
    REQUIRE(claim->limit <= claim_highest_limit(world, claim->subject));
    REQUIRE(claim->type == TYPE_TEXT || claim->type == TYPE_POINT || claim->type == TYPE_AGENT);
    const uint32_t *index = table_find(&world->claims_by_ticket, claim_key(claim));
    REQUIRE(index && *index == claim - world->claims.items);
    REQUIRE(claim->next < world->claims.count);
    const Claim *next = &world->claims.items[claim->next];
    REQUIRE(next->previous == *index && next->subject == claim->subject);
    return true;
}

static bool check_claims(const World *world, Error *error)
{
    uint32_t queued = 0, held = 0;
    for (const TableEntry *first = NULL; (first = table_next(&world->first_claims, first));) {
        REQUIRE(first->value < world->claims.count);
        uint32_t holders = 0;
        for (const Claim *claim = claim_first(world, first->key); claim;
             claim = claim_next(world, claim)) {
            REQUIRE(claim->subject == first->key && queued++ < world->claims.count);
            if (!check_claim(world, claim, error))
                return false;
            holders += claim->granted != 0;
        }
        REQUIRE(claim_holders(world, first->key) == holders);
        held += holders > 0;
    }
    for (uint32_t i = 0; i < world->free_claims.count; i++) {
        uint32_t index = world->free_claims.items[i];
        REQUIRE(index < world->claims.count && world->claims.items[index].subject == 0);
    }
    REQUIRE(queued + world->free_claims.count == world->claims.count);
    REQUIRE(queued == world->claims_by_ticket.count && held == world->claim_holders.count);
    return true;
}

static bool check_totals(const World *world, const Census *census, Error *error)
{
    uint64_t named = 0, members = 0;
    for (const TableEntry *name = NULL; (name = table_next(&world->slots_by_name, name));) {
        REQUIRE(name->value == NO_SLOT || has_presence(world, name->value, PRESENCE_HERE));
        named += name->value != NO_SLOT;
    }
    for (const TableEntry *group = NULL; (group = table_next(&world->groups_by_name, group));)
        REQUIRE(group->value < world->groups.count);
    for (uint32_t i = 0; i < world->groups.count; i++) {
        if (!check_group(world, &world->groups.items[i], error))
            return false;
        members += world->groups.items[i].members;
    }
    REQUIRE(world->present == census->here && named == census->here && members == census->members);
    REQUIRE(census->holds == world->missiles.count && census->locked == census->listed);
    REQUIRE(heap_is_tiled(&world->heap, census->blocks));
    return true;
}

bool validate_fields(const World *world, Error *error)
{
    REQUIRE(world->tick <= MAX_TICKS && world->timeline_next <= world->model->timeline_count);
    REQUIRE(world->agents.count <= MAX_SLOTS);
    REQUIRE(pools_are_linked(world));
    REQUIRE(is_a_bit_a_slot(world, world->moving.items, world->moving.count));
    REQUIRE(is_a_bit_a_slot(world, world->turning.items, world->turning.count));
    REQUIRE(is_a_bit_a_slot(world, world->wayfaring.items, world->wayfaring.count));
    Census census = {0};
    bool sound = check_texts(world, error);
    for (Slot slot = 0; sound && slot < world->agents.count; slot++)
        sound = check_slot(world, slot, error) && count_agent(world, slot, &census, error);
    return sound && check_pools(world, &census, error) && check_lists(world, &census, error) &&
           check_claims(world, error) && check_totals(world, &census, error) &&
           check_hosted(world, error);
}

bool validate_acts(const World *world, Error *error)
{
    for (Row row = 0; row < world->acts.count; row++) {
        Slot slot = world->act_slots.items[row];
        const Command *command = world->act_commands.items[row];
        REQUIRE(command->kind == COMMAND_ACT && command->type == type_in(world, slot));
        REQUIRE(world->acts.items[row].memory.words * sizeof(double) ==
                brain_memory_size(command->act));
        REQUIRE(brain_is_sound(command->act, agent_act_memory(world, agent_in(world, slot))));
    }
    return true;
}

bool world_validate(const World *world, Error *error)
{
    return validate_fields(world, error) && validate_acts(world, error);
}
