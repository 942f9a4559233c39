// Runs a scenario from C++, and prints its final hash.
#include <tickfray.h>

#include <cinttypes>
#include <cstdio>

int main(int, char **argv)
{
    FrayError error{};
    FrayModel *model = fray_model_load(argv[1], nullptr, nullptr, &error);
    FrayWorld *world =
        model ? fray_world_create(model, fray_model_seed(model), nullptr, 0, &error) : nullptr;
    bool fine = world != nullptr;
    while (fine && !fray_world_ended(world))
        fine = fray_world_step(world, nullptr, &error);
    if (fine)
        std::printf("%016" PRIx64 "\n", fray_world_hash(world));
    else
        std::puts(error.message);
    fray_world_free(world);
    fray_model_free(model);
}
