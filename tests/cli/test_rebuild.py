"""A rebuild redoes only what changed, and --clean removes only what is ours."""
import os
import shutil
import unittest
from pathlib import Path

from command import COLOR, FOGGY, HISTORY, VERT, CommandTest, code, files, pipeline

DOCUMENTS = ["--report", "{}/r.json", "--html", "{}/r.html", "--header", "{}/r.h"]


class Rebuild(CommandTest):
    def setUp(self):
        super().setUp()
        shutil.copy(VERT, "other.vert.spv")
        self.pipelines = [pipeline("color", VERT, COLOR),
                          pipeline("foggy", "other.vert.spv", FOGGY)]
        self.manifest(*self.pipelines)

    def build(self, *options, out="out"):
        return self.spvlink("build", "m.json", "-o", out, *options,
                            *(word.format(out) for word in DOCUMENTS))

    def assertAsIfCold(self, *options):
        shutil.rmtree("cold", ignore_errors=True)
        warm, cold = self.build(*options), self.build(*options, out="cold")
        self.assertEqual((files("out"), warm.stderr), (files("cold"), cold.stderr))

    def test_only_what_changed_is_linked_again(self):
        """Results are recorded under their keys, so what is redone shows in those."""
        def keys():
            return Path("out", HISTORY).read_text().splitlines()[2::2]

        self.build()
        first = keys()
        os.utime(COLOR, (1, 1))
        self.assertIn("0 written, 4 unchanged", self.build().stdout)
        self.assertEqual(keys(), first)
        shutil.copy(COLOR, FOGGY)
        self.assertAsIfCold()
        self.assertEqual([old == new for old, new in zip(first, keys())], [True, False])

    def test_every_change_shows(self):
        self.build()
        for options in (["-O"], ["-O", "--topology", "triangles"], ["--color-targets", "r"],
                        ["--color-targets", "g"], ["--sharing", "split"], ["--keep", "vert:1"], []):
            self.assertAsIfCold("--clean", *options)
        for change in ({"name": "renamed"}, {"user": [1]}, {"stages": [VERT, FOGGY]}):
            self.pipelines[1].update(change)
            self.manifest(*self.pipelines)
            self.assertAsIfCold("--clean")

    def test_an_output_that_was_changed_or_lost_is_made_again(self):
        self.build()
        shutil.copy(VERT, "out")
        os.remove("out/" + FOGGY)
        self.assertAsIfCold()

    def test_a_damaged_or_foreign_record_costs_only_time(self):
        self.build("-O", out="foreign")
        self.build()
        good = Path("out", HISTORY).read_bytes()
        for record in (b"", good[:len(good) // 2], good.replace(b"color", b"cover"),
                       os.urandom(999),
                       Path("foreign", HISTORY).read_bytes()):
            Path("out", HISTORY).write_bytes(record)
            self.assertAsIfCold()

    def test_a_result_that_is_used_again_is_still_protected(self):
        self.spvlink("build", "m.json", "-o", "out", "--report", "r.json")
        self.refused(["build", "m.json", "-o", "out", "--report", "out/" + COLOR], "two outputs")

    def test_a_result_that_has_become_an_input_is_refused_as_in_a_cold_build(self):
        self.build()
        os.link("out/" + COLOR, "linked.frag.spv")
        self.manifest(*self.pipelines, pipeline("again", "other.vert.spv", "linked.frag.spv"))
        self.refused(["build", "m.json", "-o", "out",
                      *(word.format("out") for word in DOCUMENTS)], "overwrite the input")

    def test_the_record_forgets_a_pipeline_that_has_gone(self):
        self.build()
        self.manifest(self.pipelines[0])
        self.build()
        self.assertEqual(len(Path("out", HISTORY).read_text().splitlines()[2::2]), 1)

    def test_clean_removes_only_our_own_files(self):
        os.mkdir("deep")
        shutil.copy(FOGGY, "deep")
        self.manifest(*self.pipelines, pipeline("deep", VERT, "deep/" + FOGGY))
        self.build()
        shutil.copy(VERT, "out/theirs.spv")
        Path("out", FOGGY).write_bytes(b"edited since")
        self.manifest(self.pipelines[0])
        self.build()
        self.assertIn("other.vert.spv", files("out"))
        self.assertIn("removed 2 modules", self.build("--clean").stdout)
        self.assertEqual([name for name in files("out") if name.endswith(".spv")],
                         [COLOR, FOGGY, VERT, "theirs.spv"])
        self.assertFalse(os.path.exists("out/deep"))

    def test_nothing_is_cleaned_after_a_failure(self):
        self.build()
        os.remove(FOGGY)
        result = self.spvlink("build", "m.json", "-o", "out", "--clean", status=1)
        self.assertIn("nothing is removed", result.stderr)
        self.assertIn("OpEntryPoint", code("out/" + FOGGY))


if __name__ == "__main__":
    unittest.main()
