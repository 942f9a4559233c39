#include "server/worlds/forecast.h"

// An agent's rows in the world's arrays and tables, and the journal's records of its arrival.
enum { AGENT_BYTES = 640 };

static size_t forecast_command(const Model *model, const Command *command)
{
    const LearnerAction *choice = command->kind == COMMAND_CHOOSE ? command->choose.choice : NULL;
    if (choice)
        return forecast_commands(model, choice->commands, choice->command_count);
    if (command->kind != COMMAND_SPAWN)
        return 0;
    const AgentType *type = command->type;
    size_t each = AGENT_BYTES + 2 * sizeof(double) * type->cell_count + model->host_state_size +
                  (type->brain ? brain_memory_size(type->brain) : 0);
    return each * command->spawn.count;
}

size_t forecast_commands(const Model *model, const Command *const *commands, uint32_t count)
{
    size_t bytes = 0;
    for (uint32_t i = 0; i < count; i++)
        bytes += forecast_command(model, commands[i]);
    return bytes;
}

// The place in the timeline of the first command that is not before `tick`.
static uint32_t first_due(const Model *model, Tick tick)
{
    uint32_t low = 0;
    for (uint32_t high = model->timeline_count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (model->timeline[middle].tick < tick)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t forecast_tick(const Model *model, Tick tick)
{
    size_t bytes = tick == 0 ? forecast_commands(model, model->agents, model->agent_count) : 0;
    for (uint32_t i = first_due(model, tick);
         i < model->timeline_count && model->timeline[i].tick == tick; i++)
        bytes += forecast_command(model, model->timeline[i].command);
    return bytes;
}
