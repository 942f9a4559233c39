// What an agent means to do to the rest of the world. It is formed while the agent thinks, and
// carried out in the resolve phase, once everybody has moved.
#pragma once

#include "world/state/view.h"

// In the order in which the resolve phase takes them.
typedef enum {
    INTENT_BLOW,
    INTENT_ROUND,
    INTENT_SIGNAL,
    INTENT_LAUNCH,
    INTENT_SPAWN,
    INTENT_DESPAWN,
} IntentKind;
enum { INTENT_KINDS = INTENT_DESPAWN + 1 };

typedef struct {
    IntentKind kind;
    Slot agent;
    const Action *source; // NULL for a host's
    bool withdrawn;
    union {
        struct {
            double target, damage, range, arc;
        } blow;
        struct {
            double target;
            uint32_t weapon;
        } shot; // a round or a launch
        struct {
            const Member *key;
            Value value;
            double radius;
            TextId team;
        } signal;
        struct {
            const AgentType *type;
            Vec3 at;
            uint32_t count;
            TextId team;
        } spawn;
    };
} Intent;
