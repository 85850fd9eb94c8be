"""examples/glslang_link.cpp gives valid, linked modules from GLSL and from HLSL."""
import unittest

from command import CommandTest, code
from project import BUILD, SOURCE, SPIRV_VAL, attempt, run

EXAMPLES = SOURCE / "examples"


class GlslangExample(CommandTest):
    def link(self, fragment):
        run(BUILD / "examples/glslang_link", EXAMPLES / "material.vert", EXAMPLES / fragment,
            "a.vert.spv", "a.frag.spv")
        for module in "a.vert.spv", "a.frag.spv":
            run(SPIRV_VAL, "--target-env", "vulkan1.0", module)

    def test_glsl(self):
        self.link("material.frag")
        self.assertNotRegex(code("a.frag.spv"), "OpVariable .* Function")
        self.assertIn("OpKill", code("a.frag.spv"))

    def test_hlsl(self):
        run("glslangValidator", "-V", "-D", "-Od", "-e", "main", "-S", "frag",
            EXAMPLES / "textured.frag.hlsl", "-o", "raw.spv")
        self.assertTrue(attempt(SPIRV_VAL, "--target-env", "vulkan1.0", "raw.spv").returncode)
        self.link("textured.frag.hlsl")
        self.assertIn("OpImageSampleImplicitLod", code("a.frag.spv"))
        self.assertEqual(self.outputs("a.vert.spv"), {0: "vec2"})


if __name__ == "__main__":
    unittest.main()
