"""Compute and ray-tracing modules, and those that are in no pipeline."""
import os
import shutil
import unittest

from command import COLOR, VERT, CommandTest, code, files, load, pipeline
from project import run
from schemas import validator

TUNED = "tuned.comp.spv"


class Lone(CommandTest):
    def combine(self, path):
        run("spirv-link", "--target-env", "vulkan1.1", VERT, COLOR, TUNED, "-o", path)

    def test_a_compute_module_is_a_pipeline(self):
        stage, = self.report("-O", "--spec", "comp:1=5", TUNED)["stages"]
        self.assertEqual(stage["stage"], "comp")
        self.assertNotRegex(code("out/" + TUNED), "Sinh|SpecId 1")

    def test_a_library_of_entry_points_stays_together_unless_one_is_chosen(self):
        self.spvlink("shared.spv", "-o", "out")
        self.assertMentions(code("out/shared.spv"), '"trace"', '"count"')
        result = self.spvlink("shared.spv", "--entry", "comp=count", "-o", "out")
        self.assertIn("no result has its entry point rgen=trace", result.stderr)
        self.assertNotIn("RayGeneration", code("out/shared.spv"))

    def test_no_entry_point_is_dropped_without_a_word(self):
        self.combine("all.spv")
        self.manifest(pipeline("drawn", "all.spv"))
        for arguments in (["all.spv"], ["build", "m.json"]):
            result = self.spvlink(*arguments, "-q", "-o", "out")
            self.assertMentions(result.stderr, "warning: all.spv", "comp=main")

    def test_a_folder_keeps_every_entry_point(self):
        os.mkdir("in")
        self.combine("in/all.spv")
        shutil.copy("shared.spv", "in")
        self.assertEqual(self.spvlink("build", "-q", "in", "-o", "out").stderr, "")
        self.assertEqual(list(files("out")), ["all.comp.spv", "all.frag.spv", "all.vert.spv",
                                              "pipelines.json", "shared.spv"])
        self.spvlink("build", "out", "-o", "again")
        self.assertEqual(list(files("again")), list(files("out")))

    def test_verify_finds_stages_that_opt_left_in_one_file(self):
        run("spirv-link", "--target-env", "vulkan1.1", VERT, COLOR, "-o", "all.spv")
        os.mkdir("out")
        verify = ["verify", "all.spv", "--against", "out", "--trials", "4"]
        self.refused(verify, "all.vert.spv")
        self.spvlink("opt", "-O", "all.spv", "-o", "out/all.spv")
        self.assertIn("same", self.spvlink(*verify).stdout)

        self.spvlink("all.spv", "-o", "out")
        shutil.copy("bent.frag.spv", "out/all.frag.spv")
        self.assertIn("different", self.spvlink(*verify, status=1).stdout)

    def test_a_manifest_lists_modules(self):
        self.manifest(pipeline("color", VERT, COLOR), options={"color_targets": ["r"]}, modules=[
            VERT, {"name": "work", "file": TUNED, "user": 7,
                   "options": {"optimize": True, "spec": {"1": 3}}}])
        for sharing in ("keep", "split"):
            self.spvlink("build", "m.json", "--sharing", sharing, "-o", "out", "--report", "r.json")
            validator("report").validate(load("r.json"))
            whole, work = load("out/pipelines.json")["modules"]
            self.assertEqual((whole["name"], work["name"], work["user"]), (VERT, "work", 7))
            self.assertEqual(self.outputs("out/" + whole["file"]), self.outputs(VERT))
            self.assertLess(len(self.outputs(self.built()["color"][0])), len(self.outputs(VERT)))
            self.assertNotRegex(code("out/" + work["file"]), "OpFunctionCall|SpecId 1")

    def test_mistakes_in_the_list(self):
        for modules, cause in (([3], "a string"), ([{"name": "a"}], '"file" is missing'),
                               ([{"file": TUNED, "stages": []}], 'unknown key "stages"'),
                               ([TUNED, TUNED], "duplicate name")):
            self.refused(["build", self.manifest(modules=modules), "-o", "out"], "m.json:", cause)


if __name__ == "__main__":
    unittest.main()
