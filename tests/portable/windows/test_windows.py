"""What is particular to Windows, and that the command gives the same bytes there."""
import os
import shutil
import subprocess
import unittest
from pathlib import Path

from command import COLOR, FOGGY, VERT, CommandTest, files, pipeline
from project import BUILD, CORPUS, SPVLINK, attempt, run

NATIVE = BUILD / "bin/spvlink"
LINK = [VERT, COLOR]
FOREIGN = "\u30b7\u30a7\u30fc\u30c0\u30fc \u00e9\u0436"  # in no one code page


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


class Paths(CommandTest):
    def setUp(self):
        super().setUp()
        run(NATIVE, *LINK, "-o", "native")
        self.expected = files("native")

    def test_folders_are_made_for_backslashes(self):
        for folder, made in (("a\\b\\c", "a/b/c"), ("d\\e/f\\", "d/e/f"),
                             (windows_path(self.scratch / "g/h"), "g/h")):
            self.spvlink(".\\" + VERT, windows_path(self.scratch / COLOR), "-o", folder)
            self.assertEqual(files(made), self.expected)

    def test_a_manifest_may_have_backslashes(self):
        os.mkdir("sub")
        self.spvlink("build", self.manifest(pipeline("a", "..\\" + VERT, "..\\" + COLOR),
                                            path="sub/m.json").replace("/", "\\"), "-o", "out")
        self.assertCountEqual([Path(path).read_bytes() for path in self.built()["a"]],
                              self.expected.values())

    def test_long_paths(self):
        folder = Path(*["a folder with a long name " + str(i) for i in range(14)])
        self.spvlink(*LINK, "-o", folder)
        self.assertEqual(files(folder), self.expected)
        self.spvlink(folder / VERT, folder / COLOR, "-o", windows_path(self.scratch / folder / "b"))
        self.assertEqual(files(folder / "b"), self.expected)

    def test_names_outside_the_code_page(self):
        os.mkdir(FOREIGN)
        shutil.copy(VERT, f"{FOREIGN}/{FOREIGN}.vert.spv")
        shutil.copy(COLOR, f"{FOREIGN}/{FOREIGN}.frag.spv")
        self.spvlink("build", FOREIGN, "-o", "out")
        self.assertEqual(list(self.built()), [FOREIGN])
        self.refused([FOREIGN + ".spv", "-o", "out"], FOREIGN + ".spv")

    def test_no_spelling_leads_onto_an_input(self):
        for folder in (".\\", "new\\..", self.scratch, windows_path(self.scratch).lower()):
            self.refused([*LINK, "-o", folder], "overwrite")
        self.refused([*LINK, "-o", "out", "--report", COLOR.upper()], "overwrite")

    def test_the_environment_is_unicode(self):
        """Wine hands a variable that starts with VK_ to a program only if WINE comes before it."""
        self.spvlink("run", "-q", "--", "cmd", "/c", "exit", "7", status=7,
                     WINEVK_SPVLINK_OPTIMIZE_REPORT_DIR=FOREIGN + "\\reports")
        self.assertTrue(Path(FOREIGN, "reports").is_dir())


class SameBytes(CommandTest):
    def test_the_corpus(self):
        for tier in ([], ["-O"]):
            for program, folder in (NATIVE, "native"), (SPVLINK, "windows"):
                run(program, "build", CORPUS / "manifest.json", *tier, "-o", folder)
            self.assertEqual(*({name: data for name, data in files(folder).items()
                                if not name.startswith(".")} for folder in ("windows", "native")))

    def test_standard_output_is_not_translated(self):
        self.assertEqual(*(subprocess.check_output([program, "analyze", VERT])
                           for program in (SPVLINK, NATIVE)))


class Verify(CommandTest):
    def test_same_and_different(self):
        self.assertIn("llvmpipe", self.spvlink("verify", *LINK, "--against", ".").stdout)
        self.spvlink(VERT, FOGGY, "-O", "--spec", "0=true", "--verify", "--trials", "4",
                     "-o", "out")
        shutil.copy(VERT, "out")
        shutil.copy(FOGGY, "out/" + COLOR)
        result = attempt(SPVLINK, "verify", *LINK, "--against", "out", "--images", "pictures")
        self.assertEqual(result.returncode, 1, result.stdout + result.stderr)
        self.assertEqual(Path("pictures/after.png").read_bytes()[:4], b"\x89PNG")


if __name__ == "__main__":
    unittest.main()
