// The weapons that types carry.
#include "scenario/load/builder.h"
#include "scenario/load/values.h"
#include "world/actions/vocabulary.h"

static void warn_of_unused(Loader *loader, const Object *object, WeaponKind kind)
{
    static const char *const of_missiles[] = {
        "speed",  "acceleration", "launch_speed", "turn_rate", "boresight", "lifetime",
        "radius", "guidance",     "lead",         "gain",      NULL};
    static const char *const of_guns[] = {"spread", NULL};
    for (const char *const *name = kind == WEAPON_GUN ? of_missiles : of_guns; *name; name++) {
        const JsonValue *json = object_get(object, *name);
        if (json) {
            loader_warn(loader, json, "a %s makes no use of '%s'",
                        kind == WEAPON_GUN ? "gun" : "missile", *name);
        }
    }
}

static double read_reload(Loader *loader, const Object *object)
{
    static const char *const ways[] = {"reload", "rounds_per_minute", NULL};
    double reload = object_number(loader, object, "reload");
    double rate = object_number(loader, object, "rounds_per_minute");
    if (rate > 0)
        object_which(loader, object, ways);
    return rate > 0 ? 60 / rate : reload;
}

static void read_flight(Loader *loader, const Object *object, Weapon *weapon)
{
    weapon->speed = object_number(loader, object, "speed");
    weapon->acceleration = object_number(loader, object, "acceleration");
    weapon->launch_speed = object_number(loader, object, "launch_speed");
    weapon->turn_rate = object_number(loader, object, "turn_rate");
    weapon->boresight = object_number(loader, object, "boresight");
    weapon->lifetime = object_number(loader, object, "lifetime");
    weapon->radius = object_number(loader, object, "radius");
    weapon->guidance = object_choice(loader, object, "guidance");
    weapon->lead = object_number(loader, object, "lead");
    weapon->gain = object_number(loader, object, "gain");
}

static void read_weapon(Loader *loader, const JsonValue *json, Weapon *weapon)
{
    weapon->name = loader_keep(loader, json->string);
    check_no_mark(loader, json, json->string);
    uint32_t faults = loader->faults;
    Object object;
    if (!object_open(loader, json, &shape_weapon, &object))
        return;
    weapon->kind = object_choice(loader, &object, "kind");
    bool understood = loader->faults == faults;
    weapon->damage = object_number(loader, &object, "damage");
    weapon->lock_range = object_number(loader, &object, "lock_range");
    weapon->lock_cone = object_number(loader, &object, "lock_cone");
    weapon->reload = read_reload(loader, &object);
    weapon->ammo = object_number(loader, &object, "ammo");
    weapon->spread = object_number(loader, &object, "spread");
    weapon->line_of_sight = object_bool(loader, &object, "line_of_sight");
    if (object_get(&object, "on_hit")) // its values are read for each type that carries it
        object_open(loader, object_get(&object, "on_hit"), &shape_on_hit, &(Object){0});
    read_flight(loader, &object, weapon);
    if (understood && weapon->kind == WEAPON_MISSILE && !json_get(json, "speed"))
        loader_fault(loader, json, "a missile needs 'speed'");
    if (understood)
        warn_of_unused(loader, &object, weapon->kind);
}

void load_weapons(Loader *loader)
{
    ScenarioBuilder *builder = loader->builder;
    const Catalog *catalog = &builder->catalogs[CATALOG_WEAPONS];
    if (catalog->definitions.count > MAX_TYPES) {
        loader_too_many(loader, catalog->definitions.items[MAX_TYPES].json, "weapons", MAX_TYPES);
        return;
    }
    builder->weapons = LOADER_NEW(loader, Weapon, catalog->definitions.count);
    for (uint32_t i = 0; !loader->stopped && i < catalog->definitions.count; i++)
        read_weapon(loader, catalog->definitions.items[i].json, &builder->weapons[i]);
}
