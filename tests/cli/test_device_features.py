"""The validator allows what a device feature allows, since the device is not known."""
import unittest
from pathlib import Path

from command import CommandTest
from project import SPIRV_VAL, attempt, run

MODULE = """
OpCapability Shader
OpCapability ImageGatherExtended
OpCapability Int64
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %input %output
OpExecutionMode %main OriginUpperLeft
OpDecorate %input Location 0
OpDecorate %input Flat
OpDecorate %output Location 0
OpDecorate %texture DescriptorSet 0
OpDecorate %texture Binding 0
%void = OpTypeVoid
%function = OpTypeFunction %void
%int = OpTypeInt 32 1
%long = OpTypeInt 64 1
%float = OpTypeFloat 32
%vec4 = OpTypeVector %float 4
%image = OpTypeImage %float 2D 0 0 0 1 Unknown
%ivec2 = OpTypeVector %int 2
%input_pointer = OpTypePointer Input %ivec2
%output_pointer = OpTypePointer Output %vec4
%image_pointer = OpTypePointer UniformConstant %image
%input = OpVariable %input_pointer Input
%output = OpVariable %output_pointer Output
%texture = OpVariable %image_pointer UniformConstant
%main = OpFunction %void None %function
%start = OpLabel
%place = OpLoad %ivec2 %input
{}
OpStore %output %color
OpReturn
OpFunctionEnd
"""


class DeviceFeatures(CommandTest):
    def expect_allowed(self, flag, body):
        if flag not in attempt(SPIRV_VAL, "--help").stdout:
            self.skipTest("SPIRV-Tools is older than the feature")
        Path("new.spvasm").write_text(MODULE.format(body))
        run(Path(SPIRV_VAL).with_name("spirv-as"), "--target-env", "vulkan1.1", "new.spvasm",
            "-o", "new.spv")
        self.assertNotEqual(attempt(SPIRV_VAL, "--target-env", "vulkan1.1", "new.spv").returncode,
                            0)
        self.assertEqual(self.spvlink("--strict", "-q", "new.spv", "-o", "out").stderr, "")

    def test_maintenance8_allows_an_offset_that_is_no_constant(self):
        self.expect_allowed("--allow-offset-texture-operand", """
            %loaded = OpLoad %image %texture
            %color = OpImageFetch %vec4 %loaded %place Offset %place""")

    def test_maintenance9_allows_bit_operations_of_other_widths(self):
        self.expect_allowed("--allow-vulkan-32-bit-bitwise", """
            %wide = OpBitcast %long %place
            %count = OpBitCount %int %wide
            %shade = OpConvertSToF %float %count
            %color = OpCompositeConstruct %vec4 %shade %shade %shade %shade""")


if __name__ == "__main__":
    unittest.main()
