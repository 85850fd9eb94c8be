"""Each check of rules.py finds its fault, and none finds one in the module that they start from."""
import subprocess
import tempfile
import unittest
from pathlib import Path

import rules
from assembly import Assembly

SOUND = """OpCapability Shader
OpCapability StorageInputOutput16
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %out %in
OpDecorate %rounded FPRoundingMode RTE
%void = OpTypeVoid
%signature = OpTypeFunction %void
%bool = OpTypeBool
%int = OpTypeInt 32 1
%float = OpTypeFloat 32
%half = OpTypeFloat 16
%image = OpTypeImage %float 2D 0 0 0 1 Unknown
%guard = OpConstant %int 7919
%guarded = OpConstant %int 104729
%length = OpConstant %int 16
%one = OpConstant %float 1
%count = OpSpecConstant %int 1
%sum = OpSpecConstantOp %int IAdd %count %count
%undefined = OpUndef %float
%array = OpTypeArray %int %length
%to_array = OpTypePointer Private %array
%double = OpTypeFloat 64
%pair = OpTypeVector %double 2
%to_pair = OpTypePointer Output %pair
%to_double = OpTypePointer Output %double
%nested = OpTypeArray %array %length
%to_nested = OpTypePointer Input %nested
%to_int = OpTypePointer Input %int
%to_half = OpTypePointer Output %half
%to_image = OpTypePointer UniformConstant %image
%private = OpVariable %to_array Private
%out = OpVariable %to_half Output
%in = OpVariable %to_nested Input
%doubles = OpVariable %to_pair Output
%texture = OpVariable %to_image UniformConstant
%main = OpFunction %void None %signature
%entry = OpLabel
%handle = OpLoad %image %texture
%rounded = OpFConvert %half %one
OpStore %out %rounded
%safe = OpINotEqual %bool %count %guard
OpSelectionMerge %loop None
OpBranchConditional %safe %then %loop
%then = OpLabel
%quotient = OpSDiv %int %guarded %count
%element = OpAccessChain %to_int %in %quotient %length
OpBranch %loop
%loop = OpLabel
OpLoopMerge %end %next None
OpBranch %body
%body = OpLabel
OpSelectionMerge %join None
OpSwitch %count %join 1 %case
%case = OpLabel
OpBranch %join ; leaves
%join = OpLabel
OpBranch %next
%next = OpLabel
OpBranchConditional %safe %loop %end
%end = OpLabel
OpReturn
OpFunctionEnd"""
DAMAGE = {
    rules.handle_leaves_its_block: ("OpReturn", "%n = OpImageQueryLevels %int %handle OpReturn"),
    rules.rounded_value_is_not_just_stored:
        ("OpReturn", "%wide = OpFConvert %float %rounded OpReturn"),
    rules.partial_operation_leaves_its_guard: ("%safe =", "%q = OpSDiv %int %guarded %sum %safe ="),
    rules.uses_an_undefined_value: ("%half %one", "%half %undefined"),
    rules.switch_runs_once: ("%join 1 %case", "%case"),
    rules.switches_on_a_specialization_expression: ("OpSwitch %count", "OpSwitch %sum"),
    rules.unreachable_lies_in_a_loop: ("OpBranch %join ; leaves", "OpUnreachable"),
    rules.has_a_large_private_array: ("%int 16", "%int 17"),
    rules.constant_index_precedes_a_run_time_one: ("%quotient %length", "%length %quotient"),
    rules.stores_to_a_lane_of_a_wide_output:
        ("OpReturn", "%lane = OpAccessChain %to_double %doubles %count OpReturn"),
}


def faults_in(text):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "module.spv")
        subprocess.run(["spirv-as", "-", "-o", path], input=text, text=True, check=True)
        return [fault for fault in rules.FAULTS if fault(Assembly(path))]


class Rules(unittest.TestCase):
    def test_a_sound_module(self):
        self.assertEqual(faults_in(SOUND), [])

    def test_each_fault(self):
        for fault in rules.FAULTS:
            with self.subTest(fault.__name__):
                self.assertEqual(faults_in(SOUND.replace(*DAMAGE[fault])), [fault])


if __name__ == "__main__":
    unittest.main()
