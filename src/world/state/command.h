// Commands: the only way to change a world from outside. A command is constant once it is built,
// names agents by name, and belongs to no world, so the same one can be given to many.
#pragma once

#include <stdatomic.h>

#include "world/journal/journal.h"
#include "world/state/model.h"

typedef enum {
    COMMAND_SET,
    COMMAND_ACT,
    COMMAND_CANCEL,
    COMMAND_SPAWN,
    COMMAND_DESPAWN,
    COMMAND_TELEPORT,
    COMMAND_DAMAGE,
    COMMAND_SET_CELLS,
    COMMAND_ADD_STAGE,
    COMMAND_FINISH_TASK,
    COMMAND_CHOOSE,
    COMMAND_PLACE,
    COMMAND_RESEED,
} CommandKind;

// A literal for a variable. For a key of type agent, the value is the TextId of the agent's name,
// unless it is `by_handle`.
typedef struct {
    const Variable *variable;
    Value value;
    bool by_handle;
} Assignment;

// A name that the world makes up is a type's name, this mark and a count: "goblin#3". No name that
// an author gives has the mark in it.
#define MADE_NAME_MARK '#'

typedef struct {
    bool numbered;  // the names are NAME_1 to NAME_count, as whenever `count` is written
    uint32_t count; // 1 if not numbered
    bool at_random;
    Vec3 at;
    double heading;
    TextId team; // 0: the type's
    const Assignment *overrides;
    uint32_t override_count;
} Spawn;

// One of the environment's actions, as one learner takes it.
typedef struct {
    const char *name;
    const Expr *when;   // its mask; may be NULL
    const Command *act; // runs its node to `do`, and serves all of one type; may be NULL
    const Command *const *commands;
    uint32_t command_count;
} LearnerAction;

enum { HEADING_KEPT = -1 };

// Where a host has an agent. All is on the world's lattices, and the velocity is that of a tick.
typedef struct {
    double agent; // its handle; unset if the command names it
    Motion motion;
    int32_t heading; // or HEADING_KEPT
} Placement;

// Memory that commands share. A world holds on to it for as long as it needs one of them, as it
// does while an `act` runs.
typedef struct {
    atomic_uint references;
    Arena arena;
    Texts texts; // spells the TextIds in its commands that the model cannot
} CommandStore;

struct Command {
    CommandKind kind;
    CommandStore *store; // NULL if the model owns the command
    const char *json;    // the form in which it is recorded, which loads to the same command
    const char *agent;   // the name; NULL for the map's commands
    // The type of `agent` for which a set or an act was resolved, or the type to spawn.
    const AgentType *type;
    // With `for`, which is `type`: by type, what each agent is given, or NULL. None names an agent.
    const Command *const *by_type;
    union {
        Assignment set;
        // A tree of one node, called "act". An agent in a field is compiled as `agent('name')`.
        const Brain *act;
        Spawn spawn;
        Vec3 teleport;
        // Either one, of `agent`, or any number. Those of the C API have no `json`: see
        // json_command.
        struct {
            const Placement *items;
            uint32_t count;
        } place;
        uint64_t seed;
        double damage;
        Patch patch; // in cells; set_cells and add_stage
        struct {
            TextId task;
            Status result;
        } finish_task;
        struct {
            const LearnerAction *choice; // the scenario's; NULL if it only sets controls
            const Assignment *controls;
            uint32_t control_count;
        } choose;
    };
    // Texts that the command may leave behind in a world: its text values, teams and labels.
    const TextId *texts;
    uint32_t text_count;
};

// With one reference. NULL when memory runs out.
CommandStore *command_store_new(void);
// Both accept NULL.
void command_store_retain(CommandStore *store);
void command_store_release(CommandStore *store);
