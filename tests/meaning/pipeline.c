#include "machine.h"

static uint32_t runs_of(SpvExecutionModel model)
{
    switch (model) {
    case SpvExecutionModelVertex:
    case SpvExecutionModelTessellationEvaluation:
        return 3;
    case SpvExecutionModelFragment:
        return 2;
    case SpvExecutionModelTessellationControl:
    case SpvExecutionModelGeometry:
    case SpvExecutionModelTaskEXT:
    case SpvExecutionModelMeshEXT:
    case SpvExecutionModelGLCompute:
        return 1;
    default:
        return 0;
    }
}

enum outcome run_pipeline(const struct program *stages, size_t count, struct world *world)
{
    struct vertices given = {0};
    enum outcome outcome = DONE;
    for (size_t i = 0; i < count && outcome == DONE; i++) {
        struct vertices made = {0};
        struct machine machine;
        machine.program = &stages[i];
        machine.model = stages[i].entry->args[0];
        machine.world = world;
        machine.given = i ? &given : NULL;
        machine.made = &made;
        machine.feeds_rasterizer =
            i + 1 == count || stages[i + 1].entry->args[0] == SpvExecutionModelFragment;
        const uint32_t runs = runs_of(machine.model);
        outcome = runs ? DONE : UNSUPPORTED;
        for (machine.run = 0; machine.run < runs && outcome == DONE; machine.run++)
            outcome = run_stage(&machine);
        clear_cells(&given.cells);
        given = made;
    }
    clear_cells(&given.cells);
    return outcome;
}
