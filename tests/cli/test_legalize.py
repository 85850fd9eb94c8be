"""Each case of legalize/cases.txt becomes valid and computes what its plain form does, or is
refused with its message."""
import os
import re
import unittest
from pathlib import Path

from command import CommandTest, code
from project import SPIRV_VAL, attempt, run

FOLDER = Path(__file__).parent / "legalize"


class Legalize(CommandTest):
    def compile(self, source, module):
        Path("case.comp").write_text((FOLDER / "prelude.hlsl").read_text() + source)
        run("glslangValidator", "-V", "-D", "-e", "main", "-Od", "case.comp", "-o", module)

    def check(self, source, sections):
        self.compile(source, "raw.spv")
        arguments = ["opt", "--legalize-hlsl", "raw.spv", "-o", "out/plain.spv"]
        if "refused" in sections:
            self.assertRegex(self.refused(arguments, "raw.spv").stderr, sections["refused"].strip())
            return
        self.spvlink(*arguments)
        run(SPIRV_VAL, "--target-env", "vulkan1.0", "out/plain.spv")
        for verb, check in (("keeps", self.assertRegex), ("lacks", self.assertNotRegex)):
            if verb in sections:
                check(code("out/plain.spv"), sections[verb].strip())
        if "plain" in sections:
            self.compile(sections["plain"], "plain.spv")
            self.assertEqual(attempt(SPIRV_VAL, "plain.spv").stderr, "")
            self.spvlink("verify", "plain.spv", "--against", "out", "--trials", "4")

    def test_cases(self):
        os.environ["GALLIVM_PERF"] = "nopt"
        cases = re.split(r"^== ", (FOLDER / "cases.txt").read_text(), flags=re.M)[1:]
        self.assertGreater(len(cases), 30)
        for case in cases:
            title, _, body = case.partition("\n")
            source, *rest = re.split(r"^-- (\w+)", body, flags=re.M)
            with self.subTest(title):
                self.assertLessEqual(set(rest[::2]), {"plain", "refused", "keeps", "lacks"})
                self.check(source, dict(zip(rest[::2], rest[1::2])))


if __name__ == "__main__":
    unittest.main()
