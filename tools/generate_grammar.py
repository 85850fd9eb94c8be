#!/usr/bin/env python3
"""Prints src/ir/grammar_tables.c from the grammar files of SPIRV-Headers.

    generate_grammar.py INCLUDE/spirv/unified1 > src/ir/grammar_tables.c

The grammar gives each instruction's layout. What an instruction does is listed here: one that no
pattern names is taken to have effects. Extensions are understood only once they are listed here.
"""
import json
import re
import sys
from pathlib import Path
from typing import Any

Entry = dict[str, Any]

DENSE_OPS = 404

LANEWISE_ARITHMETIC = """
    Convert[SU]ToF [USF]Convert QuantizeToF16 [SF]Negate [IF]Add [IF]Sub [IF]Mul FDiv FRem FMod
    VectorTimesScalar MatrixTimesScalar IsNan IsInf Logical.* Select I(Not)?Equal
    [US](Greater|Less)Than(Equal)? F(Ord|Unord).* Shift.* Bitwise.* Not BitField.* BitReverse
    BitCount CopyObject CopyLogical FmaKHR"""
OTHER_ARITHMETIC = """
    Composite(Construct|Extract|Insert) VectorShuffle Transpose Bitcast VectorTimesMatrix
    MatrixTimes(Vector|Matrix) OuterProduct Dot IAddCarry ISubBorrow [US]MulExtended Any All
    (S|U|SU)Dot(AccSat)? ImageSparseTexelsResident"""
LANEWISE_SUBGROUP = """GroupNonUniform(Broadcast|Shuffle|Bitwise|Logical|Rotate).*
    GroupNonUniform([IF](Add|Mul)|[SUF](Min|Max)|QuadBroadcast|QuadSwap)"""
DERIVATIVES = "DPd[xy].* Fwidth.*"
IMPLICIT_LOD = "Image(Sparse)?Sample.*ImplicitLod ImageQueryLod Image(Sparse)?(Dref)?Gather"
# For some operands their behaviour is undefined, where others at worst give a poison value.
PARTIAL = "ConvertFTo[SU] [US]Div [US]Mod SRem"
STABLE = f"""{LANEWISE_ARITHMETIC} {OTHER_ARITHMETIC} {PARTIAL}
    Vector(Extract|Insert)Dynamic (InBounds)?(Ptr)?AccessChain ArrayLength Convert(PtrToU|UToPtr)
    Ptr(Equal|NotEqual|Diff) Image Image(Sparse)?Sample.*ExplicitLod Image(Sparse)?Fetch
    ImageQuery(Size|SizeLod|Levels|Samples) ImageTexelPointer RawAccessChainNV
    Untyped(.*AccessChainKHR|ArrayLengthKHR|ImageTexelPointerEXT) BufferPointerEXT
    CooperativeMatrixLength.* CompositeConstructReplicateEXT"""
QUERY_RESULTS = "RayQuery(Get|Is).*"
READS_QUERY = f"{QUERY_RESULTS} RayQueryProceedKHR"
WRITES_QUERY = "RayQuery(Initialize|Terminate|GenerateIntersection|ConfirmIntersection|Proceed)KHR"

FLAGS = {
    "SL_PURE": f"""{STABLE} {DERIVATIVES} {IMPLICIT_LOD} {QUERY_RESULTS} Undef Variable Load
        Phi FunctionParameter SampledImage Image(Sparse)?Read GroupNonUniform.* Subgroup.*KHR
        IsHelperInvocationEXT Fragment(Mask)?FetchAMD ConvertUToAccelerationStructureKHR
        HitObject(Is|Get(?!Attributes)).* CooperativeMatrix(Load|MulAdd).*""",
    "SL_STABLE": STABLE,
    "SL_HARMLESS": f"{LANEWISE_ARITHMETIC} {OTHER_ARITHMETIC} {DERIVATIVES} Phi Undef",
    "SL_LANEWISE": f"{LANEWISE_ARITHMETIC} {DERIVATIVES} {LANEWISE_SUBGROUP} {PARTIAL}",
    "SL_DERIVATIVE": f"{DERIVATIVES} {IMPLICIT_LOD}",
    "SL_COMMUTES": "IAdd IMul I(Not)?Equal Bitwise.* Logical(Or|And|Equal|NotEqual)",
    "SL_TERMINATOR": """Branch BranchConditional Switch Kill Return ReturnValue Unreachable
        TerminateInvocation EmitMeshTasksEXT IgnoreIntersectionKHR TerminateRayKHR""",
    "SL_FORWARD": """Phi (Loop|Selection)Merge Branch BranchConditional Switch FunctionCall
        TypeForwardPointer ExtInstWithForwardRefsKHR ExecutionMode(Id)? EntryPoint Source""",
    "SL_TYPE": "Type(?!ForwardPointer).*",
    "SL_CONSTANT": "Constant(True|False|Composite|Null)?",
    "SL_READS_QUERY": READS_QUERY,
    "SL_WRITES_QUERY": WRITES_QUERY,
}

# The first that names an opcode applies; any other is SL_IMMOVABLE.
MOTIONS = {
    "SL_ANYWHERE": f"{LANEWISE_ARITHMETIC} {OTHER_ARITHMETIC}",
    "SL_UNDER_GUARD": f"{STABLE} Load",
    "SL_WITHIN_BLOCK": f"{DERIVATIVES} {IMPLICIT_LOD} Phi SampledImage",
}

SECTIONS = {
    "SL_PREAMBLE": """Capability Extension ExtInstImport MemoryModel EntryPoint ExecutionMode(Id)?
        String Source.* ModuleProcessed""",
    "SL_NOTE": "(Member)?Name (Member)?Decorate(Id|IdEXT|String)? Group(Member)?Decorate",
    "SL_GLOBAL": "Type.* (Spec)?Constant.* DecorationGroup",
    "SL_GLOBAL_OR_CODE": "Variable UntypedVariableKHR Undef ExtInst.* (No)?Line Nop",
}

# The reader works out these layouts itself.
IRREGULAR = """EntryPoint Switch SpecConstantOp ExtInst.* (No)?Line Nop Extension String
    (Member)?Name Group(Member)?Decorate"""

# Known to the grammar, but they change rules that the passes rely on.
FOREIGN_OPS = """.*(INTEL|ALTERA|AMDX|ARM|QCOM|VALVE) .*NV Untyped(Prefetch|GroupAsyncCopy)KHR
    SizeOf TypeVectorIdEXT .*Data.*KHR AbortKHR PoisonKHR FreezeKHR Lifetime.* TypeOpaque"""
# The exceptions to those.
VENDOR_OPS = """RawAccessChainNV .*HitObject.*NV Reorder.*NV Trace.*NV RayQuery.*NV
    (IgnoreIntersection|TerminateRay|ExecuteCallable)NV TypeCooperativeMatrixNV
    CooperativeMatrix(Load|Store|MulAdd|Length)NV"""
FOREIGN_MODES = ".*(INTEL|ALTERA|AMDX|QCOM) ArithmeticPoisonKHR"
INTERFACE_DECORATIONS = """RelaxedPrecision Block BuiltIn NoPerspective Flat Patch Centroid Sample
    Invariant Volatile Stream Location Component Index Offset XfbBuffer XfbStride NoContraction
    PerPrimitiveEXT PerVertexKHR NonUniform UserSemantic UserTypeGOOGLE RowMajor ColMajor
    MatrixStride ArrayStride Restrict Aliased Coherent NonWritable NonReadable RestrictPointer
    AliasedPointer Uniform"""

EXTENSIONS = """
    AMD_gcn_shader AMD_gpu_shader_half_float AMD_gpu_shader_half_float_fetch AMD_gpu_shader_int16
    AMD_shader_ballot AMD_shader_early_and_late_fragment_tests AMD_shader_fragment_mask
    AMD_shader_image_load_store_lod AMD_shader_trinary_minmax AMD_texture_gather_bias_lod
    ARM_core_builtins EXT_demote_to_helper_invocation EXT_descriptor_indexing
    EXT_fragment_fully_covered EXT_fragment_invocation_density EXT_fragment_shader_interlock
    EXT_mesh_shader EXT_opacity_micromap EXT_physical_storage_buffer EXT_shader_atomic_float16_add
    EXT_shader_atomic_float_add EXT_shader_atomic_float_min_max EXT_shader_image_int64
    EXT_shader_stencil_export EXT_shader_tile_image EXT_shader_viewport_index_layer
    GOOGLE_decorate_string GOOGLE_hlsl_functionality1 GOOGLE_user_type KHR_16bit_storage
    KHR_8bit_storage KHR_compute_shader_derivatives KHR_device_group KHR_expect_assume
    KHR_float_controls KHR_float_controls2 KHR_fma KHR_fragment_shader_barycentric
    KHR_fragment_shading_rate KHR_integer_dot_product KHR_maximal_reconvergence KHR_multiview
    KHR_no_integer_wrap_decoration KHR_non_semantic_info KHR_physical_storage_buffer
    KHR_post_depth_coverage KHR_quad_control KHR_ray_query KHR_ray_tracing
    KHR_ray_tracing_position_fetch KHR_relaxed_extended_instruction KHR_shader_ballot
    KHR_shader_clock KHR_shader_draw_parameters KHR_storage_buffer_storage_class KHR_subgroup_rotate
    KHR_subgroup_uniform_control_flow KHR_subgroup_vote KHR_terminate_invocation
    KHR_variable_pointers KHR_vulkan_memory_model KHR_workgroup_memory_explicit_layout
    NV_compute_shader_derivatives NV_fragment_shader_barycentric NV_shader_sm_builtins
    NV_shading_rate EXT_descriptor_heap EXT_replicated_composites EXT_shader_invocation_reorder
    KHR_cooperative_matrix KHR_ray_cull_mask KHR_untyped_pointers NV_cluster_acceleration_structure
    NV_cooperative_matrix NV_linear_swept_spheres NV_raw_access_chains NV_ray_tracing
    NV_ray_tracing_motion_blur NV_shader_atomic_fp16_vector NV_shader_invocation_reorder
    NV_shader_subgroup_partitioned EXT_shader_subgroup_partitioned"""

# src/eliminate/capabilities.c recognizes the uses of these that the grammar does not state.
DROPPABLE = """
    Geometry Tessellation MeshShadingEXT Float16 Float64 Int64 Int16 Int8 TessellationPointSize
    GeometryPointSize ImageGatherExtended ClipDistance CullDistance SampleRateShading
    SparseResidency MinLod ImageQuery DerivativeControl InterpolationFunction MultiViewport
    GroupNonUniform GroupNonUniformVote GroupNonUniformArithmetic GroupNonUniformBallot
    GroupNonUniformShuffle GroupNonUniformShuffleRelative GroupNonUniformClustered
    GroupNonUniformQuad ShaderLayer ShaderViewportIndex FragmentShadingRateKHR SubgroupBallotKHR
    DrawParameters SubgroupVoteKHR StorageBuffer16BitAccess UniformAndStorageBuffer16BitAccess
    StoragePushConstant16 StorageInputOutput16 DeviceGroup MultiView StorageBuffer8BitAccess
    UniformAndStorageBuffer8BitAccess StoragePushConstant8 RayQueryKHR ShaderViewportIndexLayerEXT
    FragmentFullyCoveredEXT FragmentBarycentricKHR FragmentDensityEXT ShaderNonUniform
    DemoteToHelperInvocation Sampled1D Image1D SampledBuffer ImageBuffer SampledCubeArray
    ImageCubeArray InputAttachment""".split()

GLSL_LANEWISE = """Round.* Trunc [FS]Abs [FS]Sign Floor Ceil Fract Radians Degrees A?(Sin|sin)h?
    A?(Cos|cos)h? A?(Tan|tan)h? Atan2 Pow Exp2? Log2? Sqrt InverseSqrt [FUSN](Min|Max|Clamp) [FI]Mix
    Step SmoothStep Fma Ldexp Find.* Modf Frexp"""
GLSL_FLAGS = {
    "SL_PURE": "(?!Modf$|Frexp$).*",
    "SL_STABLE|SL_HARMLESS": "(?!Modf$|Frexp$|InterpolateAt).*",
    "SL_LANEWISE": GLSL_LANEWISE,
}


def named(patterns: str, name: str) -> bool:
    return any(re.fullmatch(pattern, name) for pattern in patterns.split())


def first_naming(table: dict[str, str], name: str, default: str) -> str:
    return next((key for key, patterns in table.items() if named(patterns, name)), default)


def flags_of(table: dict[str, str], name: str) -> str:
    return "|".join(flag for flag, patterns in table.items() if named(patterns, name)) or "0"


def operands_of(instruction: Entry) -> list[Entry]:
    return [operand for operand in instruction.get("operands", [])
            if operand["kind"] not in ("IdResult", "IdResultType")]


def literal_mask(name: str, operands: list[Entry]) -> int:
    """Bit n is set if operand n is not an id. Bit 31 stands for all later ones."""
    ids = [operand["kind"].startswith("Id") or operand["kind"] == "PairIdRefIdRef"
           for operand in operands]
    rest_are_ids = name in ("DecorateId", "MemberDecorateIdEXT", "ExecutionModeId")
    if operands:
        last = operands[-1]
        rest_are_ids |= last["kind"] == "ImageOperands"
        rest_are_ids |= last.get("quantifier") == "*" and ids[-1]
    ids += [rest_are_ids] * (32 - len(ids))
    return sum(1 << at for at, is_id in enumerate(ids) if not is_id)


def plain_counts(name: str, layout: list[str], least: int) -> int:
    """How many operand counts, from the least on, make it a value that is read without ado."""
    if ("SL_HAS_TYPE" not in layout or not named(FLAGS["SL_PURE"], name)
            or named(FLAGS["SL_FORWARD"], name) or name in ("Variable", "FunctionParameter")):
        return 0
    if "SL_IRREGULAR" in layout:
        return int("SL_MEMORY_OPERANDS" in layout)
    return 32 - least


class Tables:
    def __init__(self, folder: Path) -> None:
        self.core = json.loads((folder / "spirv.core.grammar.json").read_text())
        self.glsl = json.loads((folder / "extinst.glsl.std.450.grammar.json").read_text())
        self.debug = json.loads((folder / "extinst.opencl.debuginfo.100.grammar.json").read_text())
        self.kinds = {kind["kind"]: kind.get("enumerants", [])
                      for kind in self.core["operand_kinds"]}
        self.capabilities = {entry["enumerant"]: entry for entry in self.kinds["Capability"]}
        self.sets = [0]

    @staticmethod
    def bits(capabilities: list[str]) -> int:
        return sum(1 << DROPPABLE.index(name) for name in set(capabilities) if name in DROPPABLE)

    def needs(self, entry: Entry) -> int:
        bits = self.bits(entry.get("capabilities", []))
        if bits not in self.sets:
            self.sets.append(bits)
        return self.sets.index(bits)

    def implied(self, capability: str) -> list[str]:
        parents = self.capabilities[capability].get("capabilities", [])
        return parents + [name for parent in parents for name in self.implied(parent)]

    def op_row(self, instruction: Entry) -> str:
        name, operands = instruction["opname"][2:], operands_of(instruction)
        kinds = [operand["kind"] for operand in instruction.get("operands", [])]
        layout = [flag for flag, present in (
            ("SL_HAS_TYPE", "IdResultType" in kinds), ("SL_HAS_ID", "IdResult" in kinds),
            ("SL_IRREGULAR", named(IRREGULAR, name) or "MemoryAccess" in kinds),
            ("SL_MEMORY_OPERANDS", "MemoryAccess" in kinds)) if present]
        section = first_naming(SECTIONS, name, "SL_CODE")
        least = sum("quantifier" not in operand for operand in operands)
        return (f"{{{literal_mask(name, operands):#x},{instruction['opcode']},"
                f"{flags_of(FLAGS, name)},{section},{'|'.join(layout) or 0},{least},"
                f"{self.needs(instruction)},{plain_counts(name, layout, least)},"
                f"{first_naming(MOTIONS, name, 'SL_IMMOVABLE')}}}")

    def print_ops(self) -> None:
        known = {entry["opcode"]: entry for entry in self.core["instructions"]
                 if not named(FOREIGN_OPS, entry["opname"][2:])
                 or named(VENDOR_OPS, entry["opname"][2:])}
        opcodes = sorted({*range(DENSE_OPS), *known})
        unknown = "{{0,{},0,SL_UNKNOWN_OP,0,0,0,0,0}}".format
        print_array("const struct sl_op_info sl_ops[]",
                    [self.op_row(known[op]) if op in known else unknown(op) for op in opcodes]
                    + [unknown(0)])
        print_array("const char *const sl_op_names[]",
                    [f'"{known[op]["opname"]}"' if op in known else '""' for op in opcodes]
                    + ['""'])
        print(f"const size_t sl_op_count = {len(opcodes)};")
        print_array("const struct sl_glsl_info sl_glsl_ops[GLSLstd450Count]", [
            f'[{entry["opcode"]}]={{"{entry["opname"]}",{flags_of(GLSL_FLAGS, entry["opname"])},'
            f'{len(entry["operands"])}}}' for entry in self.glsl["instructions"]])
        extended = [{"kind": "IdRef"}, {"kind": "LiteralExtInstInteger"}]
        print_array("const uint32_t sl_opencl_debug_literals[SL_OPENCL_DEBUG_OPS]", [
            f'[{entry["opcode"]}]={literal_mask("", extended + operands_of(entry)):#x}'
            for entry in self.debug["instructions"]])

    def print_enumeration(self, name: str, entries: list[Entry]) -> None:
        by_value = {int(str(entry["value"]), 0): entry for entry in entries}
        print_array(f"static const struct sl_enumerant {name}[]",
                    [f'{{"{entry["enumerant"]}",{value},{self.needs(entry)}}}'
                     for value, entry in sorted(by_value.items())])
        print(f"const struct sl_enumeration sl_{name} = {{{name}, {len(by_value)}}};")

    def provides(self, extension: str) -> int:
        names = [name for name, entry in self.capabilities.items()
                 if extension in entry.get("extensions", [])]
        return self.bits(names) if set(names) <= set(DROPPABLE) else 0

    def print_all(self) -> None:
        version = "{major_version}.{minor_version}, revision {revision}".format(**self.core)
        print(f"/* Generated by tools/generate_grammar.py from SPIR-V {version}. */")
        print('#include "ir/grammar.h"\n\n/* clang-format off */')
        self.print_ops()
        self.print_enumeration("builtins", self.kinds["BuiltIn"])
        self.print_enumeration("execution_models", self.kinds["ExecutionModel"])
        self.print_enumeration("image_operands", self.kinds["ImageOperands"])
        self.print_enumeration("execution_modes", [
            entry for entry in self.kinds["ExecutionMode"]
            if not named(FOREIGN_MODES, entry["enumerant"])])
        self.print_enumeration("decorations", [
            entry for entry in self.kinds["Decoration"]
            if named(INTERFACE_DECORATIONS, entry["enumerant"])])
        print_array("const struct sl_capability sl_droppable_capabilities[]", [
            f"{{{self.capabilities[name]['value']},{self.bits(self.implied(name)):#x}}}"
            for name in DROPPABLE])
        print(f"const size_t sl_droppable_capability_count = {len(DROPPABLE)};")
        print_array("const uint64_t sl_capability_sets[]", [f"{bits:#x}" for bits in self.sets])
        extensions = sorted("SPV_" + name for name in EXTENSIONS.split())
        print_array("const struct sl_extension sl_extensions[]",
                    [f'{{"{name}",{self.provides(name):#x}}}' for name in extensions])
        print(f"const size_t sl_extension_count = {len(extensions)};")


def print_array(declaration: str, rows: list[str]) -> None:
    print(f"\n{declaration} = {{\n" + "".join(f"{row},\n" for row in rows) + "};")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    Tables(Path(sys.argv[1])).print_all()
