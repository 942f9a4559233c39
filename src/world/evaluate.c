// Evaluates many expressions of one agent at once, between two ticks.
#include "world/state/actor.h"
#include "world/world.h"

void world_evaluate_together(World *world, const Expr *const *exprs, uint32_t count, Slot slot,
                             Value *values)
{
    Actor actor;
    actor_begin(&actor, main_lane(world), slot);
    if (actor.type->brain)
        actor.mind.focus =
            brain_view(actor.type->brain, agent_brain_memory(world, actor.agent)).focus;
    Scope *scope = &actor.mind.scope;
    SharedAnswers shared;
    shared.known = 0;
    scope->shared = &shared;
    const Random before = random_stream(scope->random->state, world->tick);
    Random random;
    scope->random = &random;
    for (uint32_t i = 0; i < count; i++) {
        random = before;
        values[i] = exprs[i] ? expr_value(exprs[i], scope) : (Value){UNSET};
    }
}
