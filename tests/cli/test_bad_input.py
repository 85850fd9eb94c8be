"""Each refusal exits with 1, names the file and the cause, and writes nothing."""
import os
import resource
import shutil
import subprocess
import unittest
from pathlib import Path

from command import COLOR, FOGGY, VERT, CommandTest, posix_only
from project import SOURCE, SPVLINK


class BadInput(CommandTest):
    def link_refused(self, stages, *words):
        self.refused([*stages, "-o", "out"], *words)

    def test_files_that_are_not_modules(self):
        module, shaders = Path(COLOR).read_bytes(), SOURCE / "tests/cli/shaders"
        for content, cause in ((b"", "empty"), (module[:-1], "truncated"),
                               (module[:8], "truncated"),
                               (module[:400], ""), (module[:20], ""), (module[:-8], ""),
                               (module[:20] + bytes(64), "only zeros"),
                               (module + bytes(12), f"cut the file to {len(module)} bytes"),
                               (module + bytes(1), "1 zero byte of padding"),
                               (module.decode("latin-1").encode("utf-16"), "PowerShell"),
                               (b"\x89PNG\0\0\0\0", "magic"),
                               ((shaders / "color.frag").read_bytes(), "glslangValidator -V"),
                               ((shaders / "entries.spvasm").read_bytes(), "spirv-as"),
                               (b"float4 main() : SV_Target;", "dxc"), (b"DXBC\0\0\0\0", "dxc"),
                               (b'{"pipelines": []}', "spvlink build")):
            Path("bad.spv").write_bytes(content)
            with self.subTest(content[:24], size=len(content)):
                self.link_refused([VERT, "bad.spv"], "bad.spv", cause)
                self.refused(["analyze", "bad.spv"], "bad.spv", cause)

    def test_a_module_that_crashes_the_validator(self):
        self.link_refused([VERT, "no_image.spv", "--strict"], "no_image.spv")
        self.refused(["opt", "no_image.spv", "-o", "out.spv"], "no_image.spv")

    def test_missing_file_and_folder(self):
        os.mkdir("folder.spv")
        self.link_refused([VERT, "gone.spv"], "gone.spv", "No such file")
        self.link_refused([VERT, "folder.spv"], "folder.spv", "a folder")

    def test_a_huge_file_is_not_read(self):
        with open("huge.spv", "wb") as file:
            file.truncate(1 << 30)
        self.assertMentions(self.spvlink("dis", "huge.spv", status=1).stderr, "huge.spv", "256 MiB")

    def test_stages_that_form_no_pipeline(self):
        self.link_refused([VERT, "work.comp.spv"], "work.comp.spv", "compute")
        self.link_refused([VERT, COLOR, FOGGY], "repeated", COLOR, FOGGY)
        self.link_refused([VERT, VERT], "repeated", VERT)
        self.link_refused([VERT, "patch.tesc.spv", FOGGY], "patch.tesc.spv", "evaluation")
        self.link_refused([VERT, COLOR, "--no-fragment"], COLOR, "fragment")

    def test_entry_points(self):
        self.link_refused(["entries.spv"], "entries.spv", "--entry frag=", "first", "../second")
        self.link_refused(["entries.spv", "--entry", "frag=third"], "third", "first")
        self.link_refused([VERT, COLOR, "--entry", "vert=other"], VERT, "other", "main")
        self.link_refused([VERT, COLOR, "--entry", "geom=main"], "geom")

    def test_mismatch_names_both_sides(self):
        self.link_refused([VERT, "mismatch.frag.spv"], VERT, "mismatch.frag.spv", "ocation 1",
                          " vec2", "ivec2", "uv", "texel")

    def test_options_that_name_nothing(self):
        self.link_refused([VERT, FOGGY, "--spec", "77=1"], "77")
        self.link_refused([VERT, FOGGY, "--spec", "1=1.5"], FOGGY)
        self.link_refused([VERT, FOGGY, "--keep", "vert:19"], "19")

    def test_two_inputs_with_one_name(self):
        os.mkdir("other")
        shutil.copy(COLOR, "other/" + VERT)
        self.link_refused([VERT, "other/" + VERT], "other/" + VERT, "file name")

    def test_an_input_is_never_overwritten(self):
        os.symlink(".", "here")
        self.refused([VERT, COLOR, "-o", "."], VERT, "overwrite")
        self.refused([VERT, COLOR, "-o", "here/"], VERT, "overwrite")
        self.refused([VERT, COLOR, "-o", "out", "--report", COLOR], COLOR, "overwrite")
        self.refused([VERT, COLOR, "-o", "out", "--html", "./out/" + COLOR], "two outputs")

    def test_outputs_appear_together_or_not_at_all(self):
        self.refused([VERT, COLOR, "-o", FOGGY + "/out"], FOGGY, "Not a directory")
        self.refused([VERT, COLOR, "-o", "out", "--report", FOGGY + "/r.json"], FOGGY)
        os.makedirs("out/" + COLOR)
        Path("out", VERT).write_text("earlier")
        self.link_refused([VERT, COLOR], COLOR, "folder")

    @posix_only
    def test_a_write_that_fails_halfway(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300))
        manifest = self.manifest({"name": "a", "stages": [VERT, COLOR]})
        for arguments in ([VERT, COLOR], ["build", manifest]):
            result = subprocess.run([SPVLINK, *arguments, "-o", "out"], preexec_fn=limit,
                                    capture_output=True, text=True)
            self.assertEqual(result.returncode, 1)
            self.assertIn("cannot write", result.stderr)
            self.assertFalse(Path("out").exists())

    def test_names_cannot_drive_the_terminal(self):
        self.assertNotIn("\033", self.spvlink("dis", "\033[2J.spv", status=1).stderr)


if __name__ == "__main__":
    unittest.main()
