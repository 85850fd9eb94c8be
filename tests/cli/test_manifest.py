"""Reading manifests: as people save them, their options, and their mistakes."""
import json
import os
import unittest
from pathlib import Path

from command import COLOR, FOGGY, VERT, CommandTest, code, files, pipeline

BUILD = ["build", "m.json", "-o", "out"]
RELAXED = r"""// Our "pipelines", /* all of them
{
  "format": 1, /* a comment
                  of two lines */
  "pipelines": [
    {"name": "é // /* ,] 🎮", "stages": ["my shäders\\mesh.spv", "my shäders\new\ui\c.spv",],},
  ], // the end
}
"""


class AsSaved(CommandTest):
    def test_encodings_line_ends_comments_and_backslashes(self):
        os.renames(VERT, "my shäders/mesh.spv")
        os.renames(COLOR, "my shäders/new/ui/c.spv")
        for mark in ("", "\ufeff"):
            for encoding in ("utf-8", "utf-16-le", "utf-16-be"):
                for newline in ("\n", "\r\n", "\r"):
                    text = mark + RELAXED.replace("\n", newline)
                    Path("m.json").write_bytes(text.encode(encoding))
                    self.spvlink(*BUILD, "--no-validate")
                    self.assertEqual(self.built(), {"é // /* ,] 🎮": [
                        "out/my shäders/mesh.spv", "out/my shäders/new/ui/c.spv"]})
                    Path("m.json").write_bytes(text.replace("name", "nam").encode(encoding))
                    self.refused(BUILD, 'm.json:6: error: unknown key "nam"')

    def test_empty_and_nameless(self):
        self.assertIn("no pipelines", self.spvlink("build", self.manifest(), "-o", "out").stderr)
        self.assertEqual(self.built(), {})
        self.spvlink("build", self.manifest({"stages": [VERT, COLOR]}), "-o", "out")
        self.assertEqual(list(self.built()), ["#0"])


class LongLists(CommandTest):
    """These are parsed in pieces, which the padding makes one pipeline long."""

    PADDING = " " * 70000

    def write(self, entries, after=""):
        lines = f"{self.PADDING},\n".join(entries)
        Path("m.json").write_text(
            f'{{"options": {{"disable_pass": ["cse", "pack"]}}, "pipelines": [\n{lines}]{after}}}')

    def entry(self, name):
        return json.dumps({"name": name, "stages": [VERT, COLOR]})

    def test_they_are_read_whole_and_in_order(self):
        names = ["a", "],", "c", '"[']
        for last in ([], [""]):
            self.write([*map(self.entry, names), *last], ', "sharing": "split"')
            self.spvlink(*BUILD, "-j2")
            self.assertEqual(list(self.built()), names)
            self.assertEqual(json.loads(Path("out/pipelines.json").read_text())["sharing"], "split")

    def test_mistakes_keep_their_lines(self):
        for third, cause in (('{"stages": [] 1}', "expected"), ("", "unexpected token"),
                             ('{"nam": 1}', '"name"'), (self.entry("a"), "duplicate name")):
            self.write([self.entry("a"), self.entry("b"), third, self.entry("d")])
            self.refused(BUILD, "m.json:4:", cause)
        self.write([self.entry("a"), self.entry("b")], ',\n"pipelines": []')
        self.refused(BUILD, "m.json:4:", "duplicate")


class Mistakes(CommandTest):
    def mistake(self, text, *words):
        Path("m.json").write_bytes(text if isinstance(text, bytes) else text.encode())
        with self.subTest(text[:80]):
            self.refused(BUILD, *words)

    def test_syntax(self):
        self.mistake(" \n", "m.json:1:", "empty")
        self.mistake('{\n"format": 1\n"pipelines": []}', "m.json:3:", "expected")
        self.mistake('{"pipelines": [\n,]}', "m.json:2:")
        self.mistake('{\n/* open\n\n', "m.json:2:", "comment")
        self.mistake('{"pipelines": [],\n "pipelines": []}', "m.json:2:", "duplicate")
        self.mistake('{"pipelines": [\n"open\\', "m.json:2:")
        self.mistake('{\n"caf\xe9": 1}'.encode("latin-1"), "m.json:2:", "UTF-8")
        self.mistake("{}".encode("utf-32"), "m.json", "UTF-16")
        self.mistake(Path(VERT).read_bytes(), "m.json", "JSON")

    def test_limits(self):
        self.mistake("[" * 100000, "m.json:1:", "32 levels")
        self.mistake(json.dumps({"pipelines": [1] * 1000}), "further mistakes")
        os.truncate("m.json", 1 << 30)
        self.assertIn("64 MiB", self.spvlink(*BUILD, status=1).stderr)

    def test_each_gets_its_line_and_cause(self):
        for line, cause in (
                ('"stage": ["a"]', 'did you mean "stages"'), ('"stages": "a"', "must be a list"),
                ('"stages": []', "empty"), ('"stages": [7]', "a string"),
                ('"stages": [""]', "empty"),
                ('"stages": [{"entry": "a"}]', '"file" is missing'),
                ('"stages": [{"path": "a"}]', '"file"'),
                ('"stages": [{"file": "a", "stage": "pixel"}]', "frag"),
                ('"optimize": true', '"options"'), ('"name": "first"', "line 2"),
                ('"options": {"optimise": true}', 'did you mean "optimize"'),
                ('"options": {"no-fragment": true}', '"no_fragment"'),
                ('"options": {"optimize": "yes"}', "true or false"),
                ('"options": {"topology": "quads"}', "triangles"),
                ('"options": {"spec": {"FOG": 1}}', "number"),
                ('"options": {"spec": {"1": [2]}}', "a value"),
                ('"options": {"dump_passes": "../x"}', "plain name")):
            rest = "" if line.startswith('"stage') else '"stages": ["a"],'
            self.mistake('{"pipelines": [\n{"name": "first", "stages": ["]}\\""]},\n\n'
                         f'{{{rest} {line}}}]}}', "m.json:4: error: ", cause)
        self.mistake('{\n"format": 2, "pipelines": []}', "m.json:2:", "format")
        self.mistake('{\n"sharing": "all", "pipelines": []}', "m.json:2:", "split")
        self.mistake('{\n"pipeline": []}', "m.json:2:", 'did you mean "pipelines"')
        self.mistake("{}", "m.json:1:", '"pipelines" is missing')

    def test_a_bad_pipeline_gets_its_line(self):
        Path("m.json").write_text('{"pipelines": [\n\n{"name": "x", "stages": ["gone.spv"]}]}')
        self.assertIn('m.json:3: error: pipeline "x": gone.spv',
                      self.spvlink(*BUILD, status=1).stderr)


class Options(CommandTest):
    def test_each_does_what_its_flag_does(self):
        self.spvlink(VERT, FOGGY, "-o", "plain")
        for options, flags in (
                ({"optimize": True, "no_pack": True}, ["-O", "--no-pack"]),
                ({"optimize_size": True}, ["-Os"]), ({"topology": "lines"}, ["--topology=lines"]),
                ({"spec": {"0": False, "frag:2": 0.1}}, ["--spec=0=false", "--spec=2=0.1"]),
                ({"spec": ["1=-4"], "strict": None}, ["--spec=1=-4"]),
                ({"keep": ["vert:2"]}, ["--keep=vert:2"]),
                ({"color_targets": []}, ["--color-targets=none"]),
                ({"color_targets": ["r", "none"], "alpha_to_coverage": True},
                 ["--color-targets=r", "--alpha-to-coverage"]),
                ({"prune_attributes": True, "prune_bindings": True, "strip_debug": True},
                 ["--prune-attributes", "--prune-bindings", "--strip-debug"])):
            self.spvlink(VERT, FOGGY, *flags, "-o", "flags")
            self.assertNotEqual(files("flags"), files("plain"))
            for shared, own in ((options, {}), ({}, options)):
                self.manifest(pipeline("a", VERT, FOGGY, **own), options=shared)
                self.spvlink(*BUILD)
                os.remove("out/pipelines.json")
                self.assertEqual(files("out"), files("flags"), options)

    def test_a_pipeline_overrides_the_command_line_and_the_top(self):
        self.manifest(pipeline("top", VERT, FOGGY), pipeline("no such id", VERT, COLOR),
                      pipeline("own", VERT, FOGGY, strip_debug=False, spec={"1": 8}),
                      sharing="split", options={"spec": {"frag:1": 7}, "keep": ["geom:0"]})
        self.spvlink(*BUILD, "--strip-debug")
        top, own = (code(self.built()[name][1]) for name in ("top", "own"))
        self.assertEqual(("OpName" in top, "%int 7\n" in top), (False, True))
        self.assertEqual(("OpName" in own, "%int 8\n" in own), (True, True))

    def test_a_shared_value_that_no_pipeline_has(self):
        self.manifest(pipeline("a", VERT, FOGGY), options={"spec": {"9": 1}})
        self.refused(BUILD, "m.json", "constant 9")

    def test_dumps_go_under_the_output_folder(self):
        self.manifest(pipeline("a", VERT, FOGGY), pipeline("b", VERT, COLOR),
                      options={"dump_passes": "dumps", "check_passes": True})
        self.spvlink(*BUILD)
        self.assertTrue(list(Path("out/dumps/0").glob("*.spvasm")))


if __name__ == "__main__":
    unittest.main()
