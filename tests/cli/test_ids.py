"""Stripping and renumbering, in links."""
import re
import unittest
from pathlib import Path

from command import FOGGY, VERT, CommandTest, files, instructions, pipeline
from project import CORPUS, SPIRV_DIS, SPIRV_VAL, run

TOOLS = "tools.spv"


def defined_ids(path):
    return sorted(map(int, re.findall(r"%(\d+) =", run(SPIRV_DIS, "--raw-id", path))))


class Strip(CommandTest):
    def left(self, *flags):
        self.spvlink(TOOLS, "-o", "out", *flags)
        text = run(SPIRV_DIS, "out/" + TOOLS)
        return [mark for mark in ("UserSemantic", "UserType", "SPV_GOOGLE", "DebugPrintf",
                                  "non_semantic", "vertex %d", "OpName") if mark in text]

    def test_each_flag_takes_its_own(self):
        self.assertEqual(len(self.left()), 7)
        self.assertEqual(self.left("--strip-reflect"),
                         ["DebugPrintf", "non_semantic", "vertex %d", "OpName"])
        self.assertEqual(self.left("--strip-nonsemantic"), ["OpName"])

    def test_the_report_counts_what_was_stripped(self):
        stage, = self.report(TOOLS, "--strip-nonsemantic")["stages"]
        self.assertEqual(stage["before"]["bytes"], Path(TOOLS).stat().st_size)

    def test_a_shared_stage_is_stripped_if_all_agree(self):
        for other, stays in (({}, True), ({"strip_nonsemantic": True}, False)):
            self.spvlink("build", "-o", "out", self.manifest(
                pipeline("a", TOOLS, strip_reflect=True), pipeline("b", TOOLS, **other)))
            text = run(SPIRV_DIS, "out/" + TOOLS)
            self.assertEqual(("UserSemantic" in text, "DebugPrintf" in text), (stays, True))


class Ids(CommandTest):
    def test_compact_ids_have_no_gap(self):
        self.spvlink(VERT, FOGGY, "-O", "-o", "plain")
        self.spvlink(VERT, FOGGY, "-O", "--compact-ids", "-o", "out")
        ids = defined_ids("out/" + VERT)
        self.assertNotEqual(ids, defined_ids("plain/" + VERT))
        self.assertEqual(ids, list(range(1, instructions("out/" + VERT)[0][3])))

    def test_equal_code_gives_equal_bytes(self):
        """Fixing constants before or during the link declares things in another order."""
        values = ["--spec", "0=false", "--spec", "1=2", "--spec", "2=2"]
        self.spvlink(VERT, FOGGY, *values, "--compact-ids", "-o", "early")
        for flags, equal in (([], False), (["--canonicalize-ids"], True),
                             (["--canonicalize-ids", "--compact-ids"], True)):
            self.spvlink("early/" + VERT, "early/" + FOGGY, "-O", *flags, "-o", "a")
            self.spvlink(VERT, FOGGY, *values, "-O", *flags, "-o", "b")
            self.assertEqual(files("a") == files("b"), equal, flags)

    def test_the_code_stays_as_it_is(self):
        def shape(path):
            text = run(SPIRV_DIS, "--raw-id", "--no-indent", path)
            numbers = {}
            return re.sub(r"%\d+", lambda id_: str(numbers.setdefault(id_[0], len(numbers))),
                          text[text.index(" OpFunction "):])

        for modules in ([Path(TOOLS)], *(sorted((CORPUS / name).glob("*.spv")) for name in (
                "terrain", "meshlets", "non-semantic-debug-info", "decoration-groups"))):
            self.spvlink(*modules, "-o", "plain")
            for flag in ("--compact-ids", "--canonicalize-ids"):
                self.spvlink(*modules, flag, "-o", "out")
                for module in modules:
                    run(SPIRV_VAL, "--target-env", "vulkan1.2", "out/" + module.name)
                    self.assertEqual(shape("out/" + module.name), shape("plain/" + module.name))


if __name__ == "__main__":
    unittest.main()
