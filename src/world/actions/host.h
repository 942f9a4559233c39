// What a host program's own actions and expression functions can do with the agent they run for.
#pragma once

#include "world/world.h"

Mind *actor_mind(Actor *actor);
Slot actor_slot(const Actor *actor);
const AgentType *actor_type(const Actor *actor); // NULL where there is no agent
// While agents think, only its constant parts, names and texts, may be read through world.h.
const World *actor_world(const Actor *actor);
// The model's `host_state_size` bytes, zeroed at spawn. Functions only read them.
void *actor_host_state(Actor *actor);

// Where an agent stood after this tick's commands; unset if the handle is.
Vec3 actor_position_of(const Actor *actor, double handle);
double actor_handle(const Actor *actor);

// Sets one of the agent's own variables, and journals it if that is a change. A number that is not
// finite becomes unset; hp and mp stay between 0 and their maximum.
void actor_write(Actor *actor, const Variable *variable, Value value, const char *writer);
// Takes hp from `target` in this tick's resolve phase, as a blow does.
void actor_damage(Actor *actor, double target, double amount);
