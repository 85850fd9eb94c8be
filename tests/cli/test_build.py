"""spvlink build: sharing, failures, rebuilds and folders."""
import itertools
import os
import shutil
import string
import sys
import time
import unittest
from pathlib import Path

from command import (COLOR, FOGGY, OP_SOURCE, UNDER_WINE, VERT, CommandTest, code, edit, files,
                     load, pipeline, posix_only)
from project import BUILD, CORPUS, SOURCE, SPVLINK, attempt, run

OP_SOURCE_EXTENSION, OP_EXECUTION_MODE = 4, 16
BOTH = (pipeline("color", VERT, COLOR), pipeline("foggy", FOGGY, VERT))


class Keep(CommandTest):
    def build(self, *pipelines, status=0, **rest):
        return self.spvlink("build", self.manifest(*pipelines, **rest), "-o", "out", status=status)

    def test_a_shared_stage_serves_every_pipeline(self):
        result = self.build(*BOTH, pipeline("shadow", VERT, no_fragment=True))
        self.assertEqual(list(files("out")), [COLOR, FOGGY, VERT, "pipelines.json"])
        self.assertEqual(self.outputs("out/" + VERT), {0: "vec2", 1: "vec2", 3: "float"})
        self.assertEqual(load("out/pipelines.json")["pipelines"],
                         [*BOTH, pipeline("shadow", VERT, no_fragment=True)])
        self.assertMentions(result.stdout, "built 3 of 3", "3 -> 3 modules")
        self.assertMentions(result.stderr, 'note: pipeline "shadow"', "cancels no_fragment")

    def test_a_large_result_is_validated_unless_it_is_its_input(self):
        self.build(pipeline("a", VERT, COLOR), options={"strip_debug": True})
        source, origin = [4098 << 16 | OP_SOURCE_EXTENSION, *[0x61616161] * 4096, 0], 7

        def pad_and_break(words):
            return [*words[:2], origin + 1, *source] if words[2] == origin else words
        edit("out/" + COLOR, OP_EXECUTION_MODE, pad_and_break)
        manifest = self.manifest(pipeline("a", "out/" + VERT, "out/" + COLOR))
        self.assertEqual(self.spvlink("build", manifest, "-o", "same").stderr, "")
        self.assertEqual(Path("same/out", COLOR).read_bytes(), Path("out", COLOR).read_bytes())
        for option, status in ("--strict", 1), ("--strip-debug", 0):
            said = self.spvlink("build", manifest, "-o", "other", option, status=status).stderr
            self.assertMentions(said, COLOR, "fails validation")

    def test_a_constant_crosses_only_if_all_producers_agree(self):
        constant = pipeline("constant", "packable.vert.spv", FOGGY)
        for others, crosses in (([], True), ([BOTH[1]], False)):
            self.build(constant, *others, options={"optimize": True})
            self.assertEqual("%float 0.5" in code("out/" + FOGGY), crosses)
            self.spvlink("check", "out/pipelines.json")

    def test_a_value_is_fixed_only_where_all_users_agree(self):
        self.build(pipeline("a", VERT, {"file": FOGGY, "spec": {"0": False, "1": 5}}),
                   pipeline("b", VERT, FOGGY, spec={"0": False, "1": 6}))
        self.assertNotIn("SpecId 0", code("out/" + FOGGY))
        self.assertIn("SpecId 1", code("out/" + FOGGY))
        self.assertEqual([item["options"] for item in load("out/pipelines.json")["pipelines"]],
                         [{"spec": {"frag:1": 5}}, {"spec": {"1": 6}}])

    def test_paths_never_leave_the_folder(self):
        os.makedirs("game/lists")
        shutil.copy(COLOR, "game")
        absolute = "Z:" * UNDER_WINE + str(self.scratch / VERT)
        manifest = self.manifest(pipeline("../../x", absolute, "./../" + COLOR),
                                 pipeline("same", "../../game/../" + VERT, "..//" + COLOR),
                                 path="game/lists/m.json")
        self.spvlink("build", manifest, "-o", "out")
        self.assertEqual(list(files("out")), ["game/" + COLOR, VERT, "pipelines.json"])

    def test_several_entry_points_give_several_files(self):
        shutil.copy(VERT, "entries.vert.spv")
        self.build(pipeline("a", "entries.spv", entry={"frag": "first"}),
                   pipeline("b", {"file": "entries.spv", "stage": "vert"},
                            {"file": "entries.spv", "entry": "../second"}),
                   pipeline("c", "entries.vert.spv", COLOR))
        self.assertEqual(self.built(), {
            "a": ["out/entries.vert.vs.spv", "out/entries.frag.first.spv"],
            "b": ["out/entries.vert.vs.spv", "out/entries.frag.___second.spv"],
            "c": ["out/entries.vert.spv", "out/" + COLOR]})

    def test_inputs_and_the_manifest_are_not_overwritten(self):
        self.refused(["build", self.manifest(*BOTH, path="pipelines.json"), "-o", "."], "overwrite")
        os.remove("pipelines.json")
        before = Path(VERT).read_bytes()
        result = self.spvlink("build", self.manifest(*BOTH), "-o", ".", status=1)
        self.assertIn("overwrite", result.stderr)
        self.assertEqual(Path(VERT).read_bytes(), before)


class EitherWay(CommandTest):
    def test_split_gives_the_best_modules_and_stores_equal_ones_once(self):
        shutil.copy(VERT, "copy.spv")
        manifest = self.manifest(*BOTH, pipeline("copy", "copy.spv", COLOR), sharing="split")
        self.spvlink("build", manifest, "-o", "out")
        self.spvlink(VERT, FOGGY, "-o", "alone")
        built = self.built()
        self.assertEqual(built["copy"], built["color"])
        self.assertEqual(len(files("out")), 5)
        for path, name in zip(built["foggy"], (FOGGY, VERT)):
            self.spvlink("opt", "--canonicalize-ids", "--compact-ids", "alone/" + name,
                         "-o", "same")
            self.assertEqual(Path(path).read_bytes(), Path("same").read_bytes())

    def test_a_bad_pipeline_stops_no_other(self):
        manifest = self.manifest(pipeline("mismatch", VERT, "mismatch.frag.spv"), *BOTH,
                                 pipeline("missing", VERT, "gone.spv"),
                                 pipeline("no id", VERT, FOGGY, spec={"9": 1}),
                                 pipeline("no fit", VERT, FOGGY, spec={"1": 0.5}),
                                 pipeline("strict", VERT, "bent.frag.spv", strict=True))
        for sharing in ("keep", "split"):
            result = self.spvlink("build", manifest, "-o", sharing, "--sharing", sharing, status=1)
            self.assertEqual(list(self.built(sharing)), ["color", "foggy"])
            for name in ("mismatch", "missing", "no id", "no fit", "strict"):
                self.assertEqual(result.stderr.count(f'error: pipeline "{name}"'), 1, result.stderr)
            self.spvlink("check", sharing)

    def test_the_same_bytes_for_any_number_of_threads(self):
        for sharing in ("keep", "split"):
            for jobs in ("-j1", "-j7"):
                self.spvlink("build", CORPUS / "manifest.json", "-O", "--no-validate", jobs,
                             "--sharing", sharing, "-o", sharing + jobs,
                             "--report", sharing + jobs + "/report.json")
            self.assertEqual(files(sharing + "-j1"), files(sharing + "-j7"))

    def test_unchanged_outputs_are_not_rewritten(self):
        for sharing in ("keep", "split"):
            command = ("build", self.manifest(*BOTH, sharing=sharing), "-o", sharing)
            self.spvlink(*command)
            good, damaged = files(sharing), Path(self.built(sharing)["color"][1])
            damaged.write_bytes(bytes(damaged.stat().st_size))
            for path in Path(sharing).iterdir():
                os.utime(path, (1, 1))
            self.assertIn("1 written", self.spvlink(*command).stdout)
            self.assertEqual([path for path in Path(sharing).iterdir() if path.stat().st_mtime > 1],
                             [damaged])
            self.assertEqual(files(sharing), good)

    def test_more_input_than_stays_in_memory(self):
        op_source_extension, length = 4, 60000
        padding = [length << 16 | op_source_extension, *[0x20202020] * (length - 2), 0]
        edit(VERT, OP_SOURCE, lambda words: words + padding * 10)
        count = (280 << 20) // os.path.getsize(VERT)
        for i in range(count):
            os.symlink(VERT, f"{i}.spv")
        manifest = self.manifest(*(pipeline(str(i), f"{i}.spv", COLOR) for i in range(count)))
        self.spvlink("build", manifest, "-o", "out", "--sharing", "split", "--no-validate")
        self.assertEqual((len(self.built()), len(files("out"))), (count, 3))

    def test_the_benchmark_builds_its_manifest(self):
        table = run(sys.executable, "-B", SOURCE / "bench/manifest_scale.py", "--build", BUILD,
                    "--no-build", "--repeats", 1, "--pipelines", 40)
        self.assertRegex(table, r"40 on 1 thread.*\n.*\n\| keep .* MB \|\n\| split ")

    @posix_only
    def test_progress_only_on_a_terminal(self):
        command = ("build", self.manifest(*BOTH), "-o", "out")
        self.assertRegex(self.on_terminal(*command), r"\rlinking \[#+\] 2/2")
        self.assertEqual(self.on_terminal(*command, "--quiet"), "")
        self.assertEqual(self.spvlink(*command).stderr, "")


@posix_only
class Depfile(CommandTest):
    NAME = "a b#c$d:é.spv"

    def rebuilds(self, tool):
        """Runs the tool, and says whether it ran spvlink."""
        return "built " in attempt(tool).stdout

    def follow(self, tool):
        os.rename(COLOR, self.NAME)
        self.manifest(pipeline("a", VERT, self.NAME))
        self.assertEqual([self.rebuilds(tool), self.rebuilds(tool)], [True, False])
        for changed in (self.NAME, "m.json"):
            time.sleep(0.02)  # past the granularity of file times
            os.utime(changed)
            time.sleep(0.02)
            self.assertEqual([self.rebuilds(tool), self.rebuilds(tool)], [True, False], changed)
        os.remove("out/" + VERT)
        self.assertEqual([self.rebuilds(tool), self.rebuilds(tool)], [True, False])
        self.assertTrue(os.path.exists("out/" + VERT))
        time.sleep(0.02)
        shutil.copy("mismatch.frag.spv", self.NAME)
        self.assertEqual([self.rebuilds(tool), self.rebuilds(tool)], [True, True])
        os.remove(self.NAME)
        self.manifest(pipeline("a", VERT, FOGGY))
        self.assertIn("built 1 of 1", run(tool))

    def write_rules(self, ninja_outputs="", deps=""):
        command = f"'{SPVLINK}' build m.json -o out --depfile d"
        Path("Makefile").write_text(f"out/pipelines.json:\n\t{command}\n-include d\n")
        Path("build.ninja").write_text(
            f"rule link\n  command = {command}\n  depfile = d\n  restat = 1\n{deps}"
            f"build out/pipelines.json {ninja_outputs}: link\n")

    def test_make(self):
        self.write_rules()
        self.follow("make")

    def test_ninja(self):
        self.write_rules(deps="  deps = gcc\n")
        self.follow("ninja")

    def test_ninja_with_a_declared_module(self):
        self.write_rules("| out/" + VERT)
        self.follow("ninja")

    def test_each_character_is_followed_or_warned_of(self):
        self.write_rules()
        for tool, mark in itertools.product(("make", "ninja"), [*string.punctuation, " ", "é"]):
            name = f"x{mark}y.spv".replace("/", "")
            shutil.copy(COLOR, name)
            self.manifest(pipeline("a", VERT, name), options={"no_validate": True})
            shutil.rmtree("out", ignore_errors=True)
            with self.subTest(tool=tool, name=name):
                first = attempt(tool)
                self.assertEqual(first.returncode, 0)
                self.assertEqual(self.rebuilds(tool), "every time" in first.stdout + first.stderr)
                os.utime(name, (time.time() + 9, time.time() + 9))
                self.assertTrue(self.rebuilds(tool))
            os.remove(name)

    def test_a_name_that_would_become_a_command(self):
        os.rename(COLOR, "a;b\n.spv")
        manifest = self.manifest(pipeline("a", VERT, "a;b\n.spv"))
        self.assertIn("every time", self.spvlink("build", manifest, "-o", "out", "--depfile",
                                                 "d").stderr)
        self.assertNotIn(";", Path("d").read_text())


class Folder(CommandTest):
    def fill(self, source, *names):
        for name in names:
            Path("in", name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, Path("in", name))

    def test_pairs_by_stem(self):
        self.fill(VERT, "a.vert.spv", "deep/vs_b.spv", "cVS_x.spv", "d/vert.spv", "FXAAVS.SPV",
                  "mesh.vert.spv", "lonely.vert.spv")
        self.fill(COLOR, "a.frag.spv", "deep/fs_b.spv", "cPS_x.spv", "d/frag.spv", "FXAAPS.SPV",
                  "mesh.frag.spv", "deep/a.frag.spv")
        self.fill("work.comp.spv", "a.comp.spv", "notes.txt")
        os.symlink("..", "in/deep/loop")
        for _ in range(2):
            result = self.spvlink("build", "in", "-o", "in/out")
            self.assertEqual(sorted(self.built("in/out")),
                             ["FXAA", "a", "c_x", "d", "deep/b", "mesh"])
        self.assertIn("paired a: a.frag.spv + a.vert.spv\n", result.stdout)
        self.assertIn("alone lonely.vert.spv: no fragment stage has its stem\n", result.stdout)
        self.assertEqual(sorted(item["file"] for item in load("in/out/pipelines.json")["modules"]),
                         ["a.comp.spv", "deep/a.frag.spv", "lonely.vert.spv"])
        self.assertEqual(self.outputs("in/out/lonely.vert.spv"), self.outputs(VERT))
        self.assertEqual(self.outputs("in/out/deep/vs_b.spv"), {0: "vec2"})

    def test_a_damaged_file_stops_no_other(self):
        self.fill(VERT, "a.vert.spv")
        self.fill(COLOR, "a.frag.spv")
        Path("in/b.spv").touch()
        self.assertIn("empty", self.spvlink("build", "in", "-o", "out", status=1).stderr)
        self.assertEqual(list(self.built()), ["a"])

    def test_nothing_to_build(self):
        self.fill(VERT, "notes.txt")
        self.refused(["build", "in", "-o", "out"], "in: it holds no .spv files")

    def test_stages_that_do_not_fit_are_written_alone(self):
        self.fill(VERT, "a.vert.spv")
        self.fill("mismatch.frag.spv", "a.frag.spv")
        self.assertIn("each is optimized alone", self.spvlink("build", "in", "-o", "out").stderr)
        self.assertEqual(list(files("out")), ["a.frag.spv", "a.vert.spv", "pipelines.json"])
        self.assertEqual(self.outputs("out/a.vert.spv"), self.outputs(VERT))
        self.spvlink("build", "--strict", "in", "-o", "strict", status=1)
        self.spvlink("check", "in", status=1)

    def test_a_manifest_in_the_folder_wins(self):
        self.manifest(*BOTH, path="pipelines.json")
        self.spvlink("build", ".", "-o", "out")
        self.assertEqual(list(self.built()), ["color", "foggy"])


if __name__ == "__main__":
    unittest.main()
