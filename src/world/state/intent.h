// What an agent means to do to the rest of the world. It is formed while the agent thinks, and
// carried out in the resolve phase, once everybody has moved.
#pragma once

#include "world/state/pools.h"

typedef enum {
    OPERATION_SET,
    OPERATION_MULTIPLY,
    OPERATION_ADD,
    OPERATION_HARM, // the value is taken from hp
    OPERATION_LOCK, // a missile turns to the agent that is the value
} Operation;

// Something done to an agent: by whom, to whom, what, and for how long. See combat/effects.h.
typedef struct {
    Slot sender; // NO_SLOT for a command
    Slot receiver;
    Operation operation;
    Tick ticks;               // for which it holds on a stat; 0 is for good
    const Variable *variable; // the receiver's, unless the operation says which
    Value value;
    const char *writer; // as the views of changes give it
    double by;          // if this agent is here, it has dealt any harm in the sender's place
    TextId label;       // of a timed one, or 0
    bool first;         // of the timed ones that come together, and so it replaces their label
} Effect;

// In the order in which the resolve phase takes them. Those down to INTENT_HARM hold an effect.
typedef enum {
    INTENT_SET,
    INTENT_MULTIPLY,
    INTENT_ADD,
    INTENT_TIMED,
    INTENT_HEAL, // any other add to hp or mp
    INTENT_HARM,
    INTENT_BLOW,
    INTENT_ROUND,
    INTENT_SIGNAL,
    INTENT_EDIT,
    INTENT_CLAIM, // asks for one, or lets it go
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
        Effect effect;
        Claim claim;
        struct {
            double target, damage, range, arc;
            const Action *on_hit; // may be NULL
            bool line_of_sight;
        } blow;
        struct {
            double target; // unset for a shot at a point
            Vec3 aim;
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
            double heading; // unset: the parent's
            const Assignment *overrides;
            uint32_t override_count;
            const Variable *key; // the parent's, for the first child; may be NULL
        } spawn;
        struct {
            Cell at, size;
            uint8_t kind;
        } edit;
    };
} Intent;
