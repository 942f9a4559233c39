// A pick first draws a family, so that the twelve states of a lock get as much of the work as ten
// thousand cells do. Of a few of its traits it then takes the least picked, or the least gap. When
// the worlds outgrow their memory, the family that holds most lets go of its oldest.
#include "hunt/archive.h"

#include <assert.h>
#include <stdlib.h>

enum { CANDIDATES = 6, NEWEST = 4 };

struct Kept {
    Attempt attempt;
    size_t bytes;
    uint32_t holders;
};

static bool wants(const Archive *archive, const Trait *trait, uint32_t step)
{
    const uint32_t *known = table_find(&archive->entries_by_name, trait->name);
    if (known) {
        const Entry *entry = &archive->entries.items[*known];
        if (trait->gap != entry->gap)
            return trait->gap < entry->gap;
        return step < entry->step || (step == entry->step && !entry->kept);
    }
    const uint32_t *family = table_find(&archive->families_by_name, trait->family);
    return archive->entries.count < HUNT_MAX_TRAITS &&
           (!family || archive->families.items[*family].entries.count < HUNT_MAX_FAMILY_TRAITS);
}

bool archive_wants(const Archive *archive, const Traits *traits, uint32_t step)
{
    for (uint32_t i = 0; i < traits->list.count; i++) {
        if (wants(archive, &traits->list.items[i], step))
            return true;
    }
    return false;
}

// Adds it if it is new. NULL when memory runs out.
static Entry *entry_of(Archive *archive, const Trait *trait)
{
    const uint32_t *known = table_find(&archive->entries_by_name, trait->name);
    if (known)
        return &archive->entries.items[*known];
    known = table_find(&archive->families_by_name, trait->family);
    uint32_t index = archive->entries.count, number = known ? *known : archive->families.count;
    if (!known && !(ARRAY_PUSH(&archive->families, (Family){0}) &&
                    table_set(&archive->families_by_name, trait->family, number)))
        return NULL;
    Family *family = &archive->families.items[number];
    bool added = ARRAY_PUSH(&archive->entries, (Entry){.family = number}) &&
                 ARRAY_PUSH(&family->entries, index) &&
                 (family->entries.count != 2 || ARRAY_PUSH(&archive->varied, number)) &&
                 table_set(&archive->entries_by_name, trait->name, index);
    return added ? &archive->entries.items[index] : NULL;
}

static void release(Archive *archive, Kept *kept)
{
    if (--kept->holders > 0)
        return;
    archive->bytes -= kept->bytes;
    attempt_free(&kept->attempt);
    free(kept);
}

static void let_go(Archive *archive, Entry *entry)
{
    if (!entry->kept)
        return;
    archive->families.items[entry->family].holding--;
    release(archive, entry->kept);
    entry->kept = NULL;
}

static void make_room(Archive *archive)
{
    while (archive->bytes > HUNT_MAX_WORLD_BYTES) {
        Family *fullest = archive->families.items;
        for (uint32_t i = 1; i < archive->families.count; i++) {
            if (archive->families.items[i].holding > fullest->holding)
                fullest = &archive->families.items[i];
        }
        assert(fullest->holding > 0);
        for (uint32_t held = fullest->holding; fullest->holding == held;) {
            let_go(archive, &archive->entries.items[fullest->entries.items[fullest->hand]]);
            fullest->hand = (fullest->hand + 1) % fullest->entries.count;
        }
    }
}

bool archive_offer(Archive *archive, Attempt *attempt, const Traits *traits)
{
    uint32_t step = attempt->step;
    if (!archive_wants(archive, traits, step))
        return true;
    Kept *kept = malloc(sizeof *kept);
    if (!kept)
        return false;
    size_t bytes =
        sizeof *kept + world_bytes(attempt->run.world) + ARRAY_BYTES(&attempt->script.moves);
    *kept = (Kept){*attempt, bytes, .holders = 1};
    *attempt = (Attempt){0};
    archive->bytes += bytes;
    bool fine = true;
    for (uint32_t i = 0; fine && i < traits->list.count; i++) {
        const Trait *trait = &traits->list.items[i];
        if (!wants(archive, trait, step))
            continue;
        Entry *entry = entry_of(archive, trait);
        fine = entry != NULL;
        if (!entry)
            break;
        let_go(archive, entry);
        uint32_t picks = trait->gap < entry->gap ? 0 : entry->picks;
        *entry = (Entry){kept, trait->gap, step, entry->family, picks};
        archive->families.items[entry->family].holding++;
        kept->holders++;
    }
    release(archive, kept);
    make_room(archive);
    return fine;
}

// One time in three, a family that has grown of late.
static const Family *pick_family(const Archive *archive, Random *random)
{
    uint32_t count = archive->entries.count, number;
    if (random_below(random, 3) == 0) {
        uint32_t age = random_below(random, count > NEWEST ? NEWEST : count);
        number = archive->entries.items[count - 1 - age].family;
    } else {
        number = archive->varied.items[random_below(random, archive->varied.count)];
    }
    return &archive->families.items[number];
}

const Attempt *archive_pick(Archive *archive, Random *random)
{
    if (archive->varied.count == 0)
        return NULL;
    const Family *family = pick_family(archive, random);
    uint32_t count = family->entries.count;
    bool by_gap = random_below(random, 2);
    Entry *best = NULL;
    for (uint32_t i = 0; i < CANDIDATES; i++) {
        uint32_t age = random_below(random, i == 0 && count > NEWEST ? NEWEST : count);
        Entry *entry = &archive->entries.items[family->entries.items[count - 1 - age]];
        if (entry->kept &&
            (!best || (by_gap && entry->gap != best->gap ? entry->gap < best->gap
                                                         : entry->picks < best->picks)))
            best = entry;
    }
    if (!best)
        return NULL;
    best->picks++;
    return &best->kept->attempt;
}

void archive_free(Archive *archive)
{
    for (uint32_t i = 0; i < archive->entries.count; i++)
        let_go(archive, &archive->entries.items[i]);
    assert(archive->bytes == 0);
    for (uint32_t i = 0; i < archive->families.count; i++)
        free(archive->families.items[i].entries.items);
    free(archive->entries.items);
    free(archive->families.items);
    free(archive->varied.items);
    table_free(&archive->entries_by_name);
    table_free(&archive->families_by_name);
    *archive = (Archive){0};
}
