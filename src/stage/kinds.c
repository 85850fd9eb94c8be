#include "stage/kinds.h"

#define KIND(name) (1U << SPVLINK_STAGE_##name)

/* clang-format off */
const struct sl_kind sl_kinds[SL_STAGE_KINDS] = {
    {.name = "", .long_name = ""},
    {"vert", "vertex", SpvExecutionModelVertex, 0, SL_WITH_VERTICES, {SL_ATTRIBUTES, SL_VARYINGS},
     KIND(TESS_CONTROL) | KIND(GEOMETRY) | KIND(FRAGMENT), 0},
    {"tesc", "tessellation control", SpvExecutionModelTessellationControl, 0, SL_WITH_VERTICES,
     {SL_VARYINGS, SL_VARYINGS}, KIND(TESS_EVALUATION),
     SL_ARRAYED_INPUTS | SL_ARRAYED_OUTPUTS | SL_SHARES_OUTPUTS},
    {"tese", "tessellation evaluation", SpvExecutionModelTessellationEvaluation, 0, SL_WITH_VERTICES,
     {SL_VARYINGS, SL_VARYINGS}, KIND(GEOMETRY) | KIND(FRAGMENT), SL_ARRAYED_INPUTS},
    {"geom", "geometry", SpvExecutionModelGeometry, 0, SL_WITH_VERTICES, {SL_VARYINGS, SL_VARYINGS},
     KIND(FRAGMENT), SL_ARRAYED_INPUTS | SL_EMITS_VERTICES},
    {"task", "task", SpvExecutionModelTaskEXT, SpvExecutionModelTaskNV, SL_WITH_MESHES,
     {SL_NOTHING, SL_TASK_PAYLOAD}, KIND(MESH), SL_HAS_WORKGROUP},
    {"mesh", "mesh", SpvExecutionModelMeshEXT, SpvExecutionModelMeshNV, SL_WITH_MESHES,
     {SL_TASK_PAYLOAD, SL_VARYINGS}, KIND(FRAGMENT),
     SL_ARRAYED_OUTPUTS | SL_SHARES_OUTPUTS | SL_HAS_WORKGROUP},
    {"frag", "fragment", SpvExecutionModelFragment, 0, SL_WITH_VERTICES | SL_WITH_MESHES,
     {SL_VARYINGS, SL_ATTACHMENTS}, 0, SL_RUNS_PER_FRAGMENT},
    {"comp",  "compute",        .model = SpvExecutionModelGLCompute, .traits = SL_HAS_WORKGROUP},
    {"rgen",  "ray generation", .model = SpvExecutionModelRayGenerationKHR},
    {"rint",  "intersection",   .model = SpvExecutionModelIntersectionKHR},
    {"rahit", "any-hit",        .model = SpvExecutionModelAnyHitKHR},
    {"rchit", "closest-hit",    .model = SpvExecutionModelClosestHitKHR},
    {"rmiss", "miss",           .model = SpvExecutionModelMissKHR},
    {"rcall", "callable",       .model = SpvExecutionModelCallableKHR},
};
/* clang-format on */

const char *spvlink_stage_name(spvlink_stage_kind kind)
{
    return (uint32_t)kind < SL_STAGE_KINDS ? sl_kinds[kind].name : "";
}
