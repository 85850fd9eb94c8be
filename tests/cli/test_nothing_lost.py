"""Inputs and earlier results survive aliased paths, full disks, signals and kills."""
import os
import resource
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

from command import COLOR, FOGGY, VERT, CommandTest, files, load, pipeline
from project import SPVLINK

LINK = [VERT, COLOR]


def with_small_disk(size, *arguments):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    return subprocess.run([SPVLINK, *arguments], capture_output=True, text=True, preexec_fn=limit)


class Aliases(CommandTest):
    def test_no_path_leads_onto_an_input(self):
        os.makedirs("deep/er")
        os.symlink("deep/er", "down")
        os.symlink("new/../" + COLOR, "dangling")
        os.link(COLOR, "hard")
        for folder in ("new/..", "new/er/../..", "down/../..", "new/../down/../..",
                       str(self.scratch / "new/../")):
            self.refused([*LINK, "-o", folder], "overwrite")
            self.refused(["build", self.manifest(pipeline("a", *LINK)), "-o", folder], "overwrite")
        for path in ("new/../" + COLOR, "dangling", "hard", "down/../../" + COLOR):
            for option in ("--report", "--html", "--depfile"):
                self.refused([*LINK, "-o", "new", option, path], "overwrite")
                self.refused(["build", "m.json", "-o", "new", option, path], "overwrite")
            self.refused(["dis", COLOR, "-o", path], "overwrite")
        self.assertFalse(Path("new").exists())

    def test_no_two_outputs_share_a_place(self):
        os.symlink("out", "later")
        manifest = self.manifest(pipeline("a", *LINK))
        for command in (LINK, ["build", manifest]):
            for path in ("out/" + VERT, "later/" + VERT, "x/../out/" + COLOR):
                self.refused([*command, "-o", "out", "--report", path], "two outputs")
            self.refused([*command, "-o", "out", "--report", "out"], "folder")
            self.refused([*command, "-o", "out", "--report", "r", "--html", "./r"], "two outputs")
        self.refused(["build", manifest, "-o", "out", "--html", "out/pipelines.json"], "two")

    def test_a_harmless_detour_works(self):
        self.spvlink(*LINK, "-o", "new/../out")
        self.assertEqual(sorted(files("new/../out")), [COLOR, VERT])

    def test_a_folder_is_not_built_into_itself(self):
        os.mkdir("sh")
        shutil.copy(VERT, "sh/a.vert.spv")
        shutil.copy(COLOR, "sh/a.frag.spv")
        for folder in ("sh", "sh/new/.."):
            for sharing in ("keep", "split"):
                self.refused(["build", "sh", "-o", folder, "--sharing", sharing], "overwrite")

    def test_a_name_that_is_not_utf8(self):
        os.mkdir("sh")
        for stem in (b"sh/good", b"sh/caf\xe9"):
            shutil.copy(VERT, os.fsdecode(stem + b".vert.spv"))
            shutil.copy(COLOR, os.fsdecode(stem + b".frag.spv"))
        for sharing in ("keep", "split"):
            result = self.spvlink("build", "sh", "-o", sharing, "--sharing", sharing, status=1)
            self.assertMentions(result.stderr, "sh/caf", "not UTF-8")
            self.assertEqual((list(self.built(sharing)), len(files(sharing))), (["good"], 3))

    def test_standard_output_by_name_is_not_replaced(self):
        with open("log", "a") as log:
            print("earlier", file=log, flush=True)
            subprocess.run([SPVLINK, "dis", COLOR, "-o", "/dev/stdout"], stdout=log, check=True)
        self.assertRegex(Path("log").read_text(), "^earlier\n; SPIR-V")


class Rebuilds(CommandTest):
    """A folder of results is rebuilt so that every module changes."""

    COUNT = 150

    def setUp(self):
        super().setUp()
        for i in range(self.COUNT):
            os.link(VERT, f"{i}.vert.spv")
            os.link(FOGGY, f"{i}.frag.spv")
        self.manifest(*(pipeline(str(i), f"{i}.vert.spv", f"{i}.frag.spv")
                        for i in range(self.COUNT)))
        os.mkfifo("pipe")
        self.first = ["build", "m.json", "-o", "out", "-q", "--no-validate"]
        self.second = [*self.first, "-O"]
        self.spvlink(*self.second)
        self.new = files("out")
        self.spvlink(*self.first)
        self.old = files("out")

    def start(self, moment, *arguments):
        child = subprocess.Popen([SPVLINK, *self.second, *arguments])
        while child.poll() is None and not moment():
            pass
        return child

    def start_until_all_is_staged(self):
        """The build then waits for a reader of its report."""
        return self.start(lambda: len(os.listdir("out")) > 4 * self.COUNT, "--report", "pipe")

    def test_a_full_disk_changes_nothing_and_is_said_once(self):
        for size in (300, 8000):  # too small for a module, and for the report alone
            result = with_small_disk(size, *self.second, "--report", "r.json")
            self.assertEqual((result.returncode, result.stderr.count("\n")), (1, 1), result.stderr)
            self.assertEqual(files("out"), self.old)

    def test_a_report_behind_a_link_is_not_cut_short(self):
        Path("real.json").write_text("earlier")
        os.symlink("real.json", "link.json")
        self.assertEqual(with_small_disk(300, "analyze", VERT, "-o", "link.json").returncode, 1)
        self.assertEqual(Path("real.json").read_text(), "earlier")

    def test_nothing_built_keeps_the_manifest(self):
        self.refused(["build", self.manifest(pipeline("a", "gone.spv")), "-o", "out"], "gone.spv")

    def test_a_signal_leaves_no_temporaries(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) == signal.SIG_IGN:
                continue
            child = self.start_until_all_is_staged()
            child.send_signal(number)
            self.assertEqual(child.wait(), -number)
            self.assertEqual(files("out"), self.old)

    def test_a_signal_at_any_time_leaves_all_or_nothing(self):
        for moment in (lambda: len(os.listdir("out")) > len(self.old), self.has_first_result):
            child = self.start(moment)
            child.terminate()
            child.wait()
            self.assertIn(files("out"), (self.old, self.new))

    def test_the_next_build_clears_up_after_a_kill(self):
        child = self.start_until_all_is_staged()
        child.kill()
        child.wait()
        self.assertGreater(len(files("out")), len(self.old))
        running = Path(f"out/.spvlink-{os.getpid()}-0.tmp")
        running.touch()
        self.spvlink(*self.first)
        running.unlink()
        self.assertEqual(files("out"), self.old)

    def has_first_result(self):
        return Path("out/0.vert.spv").read_bytes() != self.old["0.vert.spv"]

    def test_a_kill_among_the_renames_leaves_no_manifest_over_a_mixture(self):
        child = self.start(self.has_first_result)
        child.kill()
        child.wait()
        left = {name: data for name, data in files("out").items() if not name.startswith(".")}
        self.assertTrue(left == self.new or "pipelines.json" not in left)

    def test_builds_into_one_folder_take_turns(self):
        children = [subprocess.Popen([SPVLINK, *command]) for command in (self.second, self.first)]
        self.assertEqual([child.wait() for child in children], [0, 0])
        self.assertIn(files("out"), (self.old, self.new))
        self.assertEqual(len(load("out/pipelines.json")["pipelines"]), self.COUNT)


if __name__ == "__main__":
    unittest.main()
