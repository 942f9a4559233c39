// How other agents bear on this one as the tick ends: the timed effects on its stats, who holds
// what it has claimed, and who stands in its way.
#include "explain/inquiry.h"
#include "scenario/journal_json.h"
#include "world/combat/claims.h"
#include "world/motion/blockers.h"
#include "world/sense/proximity.h"
#include "world/state/modifiers.h"

enum { HOLDERS_LISTED = 16 };

static void write_label(Buffer *out, const World *world, TextId label)
{
    json_text_field(out, "label", label ? world_text(world, label) : NULL);
}

static void write_modifier(Buffer *out, const World *world, const Modifier *modifier)
{
    json_open(out, '{');
    json_number_field(out, modifier->multiplies ? "multiply" : "add", modifier->amount);
    write_label(out, world, modifier->label);
    json_key(out, "sender");
    json_agent_name(out, world, slot_here(world, modifier->sender));
    json_number_field(out, "until", modifier->until);
    json_close(out, '}');
}

static void write_stat(Buffer *out, const World *world, Slot slot, const Variable *stat)
{
    const Target *target = target_in(world, slot);
    const Modifier *modifiers = modifiers_of(world, target);
    bool begun = false;
    for (uint32_t i = 0; i < target->modifier_count; i++) {
        if (modifiers[i].cell != stat->cell)
            continue;
        if (!begun) {
            json_open(out, '{');
            json_text_field(out, "stat", stat->name);
            json_number_field(out, "value", world_agent(world, slot).cells[stat->cell]);
            json_number_field(out, "own", modifiers[i].own);
            json_key(out, "effects");
            json_open(out, '[');
        }
        begun = true;
        write_modifier(out, world, &modifiers[i]);
    }
    if (begun) {
        json_close(out, ']');
        json_close(out, '}');
    }
}

static void write_claim(Buffer *out, const World *world, const Claim *own)
{
    uint32_t listed = 0, ahead = 0;
    bool passed = false;
    json_open(out, '{');
    json_key(out, "of");
    if (own->type == TYPE_AGENT)
        json_agent_name(out, world, slot_here(world, own->of.x));
    else
        json_value(out, world, own->type, (Value){.point = own->of});
    write_label(out, world, own->label);
    json_key(out, "held");
    json_bool(out, own->granted);
    json_number_field(out, "limit", own->limit);
    json_key(out, "holders");
    json_open(out, '[');
    for (const Claim *claim = claim_first(world, own->subject); claim;
         claim = claim_next(world, claim)) {
        if (claim->granted && listed++ < HOLDERS_LISTED)
            json_agent_name(out, world, claim->agent);
        passed |= claim == own;
        ahead += !passed && !claim->granted;
    }
    json_close(out, ']');
    json_number_field(out, "ahead", own->granted ? 0 : ahead);
    json_close(out, '}');
}

static void write_blocker(Buffer *out, World *world, Slot slot)
{
    Slot blocker =
        slot != NO_SLOT && proximity_refresh(world) ? walker_blocker(world, slot) : NO_SLOT;
    json_key(out, "blocker");
    if (blocker == NO_SLOT) {
        json_null(out);
        return;
    }
    json_open(out, '{');
    json_key(out, "agent");
    json_agent_name(out, world, blocker);
    json_key(out, "at");
    json_value(out, world, TYPE_POINT, (Value){.point = position_in(world, blocker)});
    json_close(out, '}');
}

void why_others(Buffer *out, World *world, Slot slot)
{
    slot = slot != NO_SLOT && agent_in(world, slot)->presence == PRESENCE_HERE ? slot : NO_SLOT;
    json_key(out, "stats");
    json_open(out, '[');
    if (slot != NO_SLOT && target_in(world, slot)->modifier_count > 0) {
        const AgentType *type = type_in(world, slot);
        for (uint32_t i = 0; i < type->variable_count; i++)
            write_stat(out, world, slot, &type->variables[i]);
    }
    json_close(out, ']');
    json_key(out, "claims");
    json_open(out, '[');
    for (uint32_t i = 0; slot != NO_SLOT && i < world->claims.count; i++) {
        if (world->claims.items[i].subject && world->claims.items[i].agent == slot)
            write_claim(out, world, &world->claims.items[i]);
    }
    json_close(out, ']');
    write_blocker(out, world, slot);
}
