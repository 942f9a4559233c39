// What a host program's own actions and expression functions can do with the agent they run for.
#pragma once

#include "world/state/view.h"

Mind *actor_mind(Actor *actor);
const AgentType *actor_type(const Actor *actor); // NULL where there is no agent
// While agents think, only its constant parts, names and texts, may be read through view.h.
const World *actor_world(const Actor *actor);
// The model's `host_state_size` bytes, zeroed at spawn. Functions only read them.
void *actor_host_state(Actor *actor);

// Where an agent stood after this tick's commands; unset if the handle is.
Vec3 actor_position_of(const Actor *actor, double handle);
double actor_handle(const Actor *actor);

// As variable_set, for one of the agent's own variables.
void actor_write(Actor *actor, const Variable *variable, Value value, const char *writer);
// Takes hp from `target` in this tick's resolve phase, as a blow does.
void actor_damage(Actor *actor, double target, double amount);
