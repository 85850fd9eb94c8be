"""spvlink opt, on spirv-opt's command line."""
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from command import OP_RETURN, VERT, CommandTest, code, edit
from project import SOURCE, SPVLINK, run

TUNED = "tuned.comp.spv"


class Opt(CommandTest):
    def opt(self, *flags, module=TUNED):
        self.spvlink("opt", *flags, module, "-o", "out.spv")
        return code("out.spv")

    def test_optimize_prunes_unless_told_to_preserve(self):
        text = self.opt("-O")
        self.assertIn("Cosh", text)
        self.assertNotRegex(text, "Sinh|OpFunctionCall|Binding 1|SpecId 2")
        self.assertIn("Binding 1", self.opt("--preserve-bindings", "-O"))
        self.assertIn("SpecId 2", self.opt("-Os", "--preserve-spec-constants"))

    def test_both_ends_are_open(self):
        self.opt("-O", module=VERT)
        self.assertEqual(self.outputs("out.spv"), self.outputs(VERT))

    def test_a_flag_does_only_its_own_work(self):
        self.assertMentions(self.opt(), "Sinh", "OpFunctionCall", "OpName")
        stripped = self.opt("--strip-debug")
        self.assertIn("Sinh", stripped)
        self.assertNotRegex(stripped, "OpName|OpLine|OpString")
        swept = self.opt("--eliminate-dead-code-aggressive")
        self.assertIn("OpFunctionCall", swept)
        self.assertNotIn("Sinh", swept)

    def test_every_flag_works_or_is_refused_by_name(self):
        sections = self.spvlink("opt", "--help").stdout.split("\n\n")
        _, same, cleaning, refused = [re.findall(r"^  (--[-\w]+) $", text, re.M)
                                      for text in sections[:4]]
        self.assertGreater(min(map(len, (same, cleaning, refused))), 15)
        for flag in same + cleaning:
            with self.subTest(flag):
                self.assertIn("Cosh", self.opt(flag))
        for flag in refused:
            self.refused(["opt", "-O", flag, TUNED, "-o", "new.spv"], flag, status=2)

    def test_constants(self):
        text = self.opt("--set-spec-const-default-value", "1:7 2:1.5 9:1")
        self.assertMentions(text, "OpSpecConstant %int 7", "OpSpecConstant %float 1.5")
        text = self.opt("--set-spec-const-default-value=1:7", "--freeze-spec-const")
        self.assertIn("OpConstant %int 7", text)
        self.assertNotIn("SpecId", text)
        self.refused(["opt", "--set-spec-const-default-value", "1=7", TUNED, "-o", "x"], "1:100",
                     status=2)

    def test_pipes_the_other_name_and_the_same_file(self):
        self.opt("-O")
        expected, given = Path("out.spv").read_bytes(), Path(TUNED).read_bytes()
        alias = Path(SPVLINK).with_name("spvlink-opt")
        for operands in (["-"], []):
            piped = subprocess.run([alias, "-O", *operands, "-o", "-"], input=given,
                                   capture_output=True, check=True)
            self.assertEqual(piped.stdout, expected)
        run(alias, "--target-env=vulkan1.1", TUNED, "-O", "-o", TUNED)
        self.assertEqual(Path(TUNED).read_bytes(), expected)

    def test_a_file_of_flags(self):
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            Path("flags").write_text("# ours\r\n-O\r\n  --preserve-bindings", encoding=encoding)
            self.assertEqual(self.opt("-Oconfig=flags"), self.opt("-O", "--preserve-bindings"))
        Path("flags").write_text("--graphics-robust-access")
        self.refused(["opt", "-Oconfig=flags", TUNED, "-o", "x"], "flags: --graphics", status=2)
        Path("flags").write_text("-Oconfig=flags")
        self.refused(["opt", "-Oconfig=flags", TUNED, "-o", "x"], "cannot hold", status=2)

    def test_mistakes(self):
        self.refused(["opt", "--strip-debgu", TUNED, "-o", "x"], '"--strip-debug"', status=2)
        self.refused(["opt", TUNED, VERT, "-o", "x"], "one module", status=2)
        self.refused(["opt", TUNED], "-o", status=2)
        self.refused(["opt", "none.spv", "-o", "x"], "none.spv", "No such file")
        shutil.copy(TUNED, "bad.spv")
        edit("bad.spv", OP_RETURN, lambda words: [])
        self.refused(["opt", "-O", "bad.spv", "-o", "x"], "bad.spv")
        self.refused(["opt", "--target-env=vulkan1.0", TUNED, "-o", "x"], TUNED, "validation")
        self.opt("--target-env=vulkan1.0", "--skip-validation")

    def test_entry_points_that_disagree_on_a_volatile_builtin(self):
        self.refused(["opt", "--spread-volatile-semantics", "shared.spv", "-o", "x"],
                     "shared.spv", "SubgroupSize", '"trace"', '"count"')
        self.assertMentions(self.opt("-O", module="shared.spv"), "Volatile", '"trace"', '"count"')

    def test_the_memory_model_marks_the_loads_of_one_entry_point(self):
        source = (SOURCE / "tests/cli/shaders/shared.spvasm").read_text()
        Path("model.spvasm").write_text(
            source.replace("Logical GLSL450", "Logical Vulkan").replace(
                "OpExtension", 'OpCapability VulkanMemoryModel\n'
                'OpExtension "SPV_KHR_vulkan_memory_model"\nOpExtension'))
        run("spirv-as", "--target-env", "vulkan1.1", "model.spvasm", "-o", "model.spv")
        head, trace, count = self.opt("--spread-volatile-semantics", module="model.spv").split(
            "= OpFunction ")
        self.assertEqual(["Volatile" in part for part in (head, trace, count)],
                         [False, True, False])


if __name__ == "__main__":
    unittest.main()
