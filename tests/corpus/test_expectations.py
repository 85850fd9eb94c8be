"""Holds every pipeline in corpus/ to its expect.json, with and without -O."""
import json
import re
import unittest

from project import CORPUS, SOURCE, SPIRV_DIS, SPIRV_VAL, SPVLINK, ScratchTest, attempt, run

CASES = {path.parent.name: json.loads(path.read_text())
         for path in sorted(SOURCE.glob("corpus/*/expect.json"))}


def stage_files(folder):
    return sorted(folder.glob("*.spv"))


def disassemble(folder, stage):
    return run(SPIRV_DIS, folder / f"shader.{stage}.spv")


def without_specs(flags):
    """A constant that has been fixed is gone, and cannot be named again."""
    return [flag for before, flag in zip(["", *flags], flags) if "--spec" not in (before, flag)]


class Expectations(ScratchTest):
    def check_refused(self, name, flags, error):
        out = self.scratch / name
        result = attempt(SPVLINK, *flags, *stage_files(CORPUS / name), "-o", out)
        self.assertEqual(result.returncode, 1)
        self.assertIn(error, result.stderr.replace(f"{CORPUS / name}/", ""))
        self.assertEqual(list(out.glob("*")), [])

    def check_marks(self, marks, folder, present):
        for stage, patterns in marks.items():
            text = disassemble(folder, stage)
            faults = [mark for mark in patterns if bool(re.search(mark, text)) != present]
            self.assertEqual(faults, [], f"{stage} {'lost' if present else 'keeps'} these")

    def check_live(self, wanted, report, exactly):
        live = {stage["stage"]: stage["live_components"] for stage in report["stages"]}
        for stage, locations in wanted.items():
            if exactly:
                self.assertEqual(live[stage], locations, stage)
            for location, components in locations.items():
                self.assertLessEqual(set(components), set(live[stage].get(location, "")), stage)

    def check_linked(self, name, flags, expect):
        out, again, report = (self.scratch / (name + end) for end in ("", ".again", ".json"))
        run(SPVLINK, *flags, *stage_files(CORPUS / name), "-o", out, "--report", report)
        self.assertEqual([file.name for file in stage_files(out)],
                         [file.name for file in stage_files(CORPUS / name)])
        for file in stage_files(out):
            run(SPIRV_VAL, "--target-env", "vulkan1.2", "--scalar-block-layout", file)

        strong = "-O" in flags or "needs" not in expect
        self.check_marks(expect["keeps"], out, present=True)
        self.check_marks(expect["drops"] if strong else {}, out, present=False)
        self.check_live(expect["live"], json.loads(report.read_text()), exactly=strong)

        run(SPVLINK, *without_specs(flags), *stage_files(out), "-o", again)
        changed = [file.name for file in stage_files(out)
                   if file.read_bytes() != (again / file.name).read_bytes()]
        self.assertEqual(changed, [], "linking again changed these")

    def check_all(self, *tier):
        self.assertTrue(CASES)
        for name, expect in CASES.items():
            with self.subTest(name):
                if "error" in expect:
                    self.check_refused(name, [*tier, *expect["flags"]], expect["error"])
                else:
                    self.check_linked(name, [*tier, *expect["flags"]], expect)

    def test_default(self):
        self.check_all()

    def test_optimize(self):
        self.check_all("-O")

    def test_what_must_go_was_there(self):
        for name, expect in CASES.items():
            with self.subTest(name):
                self.check_marks(expect.get("drops", {}), CORPUS / name, present=True)


if __name__ == "__main__":
    unittest.main()
