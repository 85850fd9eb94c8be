"""Usage errors, and that help, the man page, the manual and the completion agree."""
import json
import re
import unittest

from command import COLOR, FOGGY, VERT, CommandTest
from project import BUILD, SOURCE, SPVLINK, attempt, run


def options_in(text):
    return set(re.findall(r"(?<![\w-])(?:--[a-z][a-z-]+|-Os?\b)", text))


class Usage(CommandTest):
    def test_errors(self):
        link = [VERT, COLOR, "-o", "out"]
        for arguments, cause in (
                ([], "usage"), ([VERT], "-o is missing"), ([VERT, "-o"], "needs a value"),
                ([*link, "--no-fragmnet"], 'did you mean "--no-fragment"'),
                ([*link, "--report", "--quiet"], "needs a value"),
                ([*link, "--quiet=1"], "no value"),
                ([*link, "--live", "x"], "not an option of link"),
                ([*link, "--topology", "quads"], "triangles"), ([*link, "--keep", "2"], "STAGE"),
                ([*link, "--keep", "vert:99999999999"], "STAGE"),
                ([*link, "--entry", "a"], "STAGE"),
                ([*link, "--spec", "1"], "ID=VALUE"), ([*link, "--spec", "1=1,5"], "a value"),
                ([*link, "--spec", "1="], "a value"), ([*link, "--spec", "1=1e999"], "a value"),
                ([*link, "--color-targets", "rgbx"], "mask"),
                ([*link, "--color-targets=r,"], "mask"),
                ([*link, "--target-env", "vulkan1.25"], "vulkan1.2"),
                ([*link, "--disable-pass", "nothing"], "--list-passes"),
                (["anaylze", VERT], 'did you mean "analyze"'), (["-O", "analyze", VERT], "first"),
                (["eliminate", VERT, "-o", "x"], "--live"), (["dis", VERT, COLOR], "too many"),
                (["build", "m.json", "-o", "out", "-j", "0"], "threads")):
            with self.subTest(arguments):
                self.assertEqual(self.refused(arguments, cause, status=2).stdout, "")

    def test_version(self):
        self.assertRegex(self.spvlink("--version").stdout, r"^spvlink \d+\.\d+\.\d+ ")

    def test_every_option_is_documented(self):
        overview = self.spvlink("--help").stdout
        commands = re.findall(r"^  spvlink (\w+) .*\n      ", overview, re.M)
        self.assertGreaterEqual(len(commands), 6)
        known = options_in(overview).union(
            *(options_in(self.spvlink(command, "--help").stdout)
              for command in commands if command != "opt"))
        page = attempt("man", "--warnings", "-l", BUILD / "cli/spvlink.1", MANWIDTH=500)
        self.assertEqual(page.stderr, "")
        self.assertEqual(options_in((BUILD / "cli/spvlink.1").read_text().replace("\\-", "-")
                                    .replace("\\fB", " ")), known)
        self.assertEqual(options_in((SOURCE / "docs/command-line.md").read_text()), known)

    def test_every_flag_of_opt_is_documented(self):
        flags = re.findall(r"^  (-[-\w]+) ", self.spvlink("opt", "--help").stdout, re.M)
        self.assertGreater(len(flags), 80)
        page = (SOURCE / "docs/from-spirv-opt.md").read_text()
        self.assertEqual(set(flags) - set(re.findall(r"`(-[-\w]+)", page)), set())

    def test_the_layers_manifest_lists_what_run_passes(self):
        layer = json.loads((BUILD / "layer/VkLayer_SPVLINK_optimize.json").read_text())["layer"]
        types = {setting["env"]: setting["type"] for setting in layer["features"]["settings"]}
        shown = self.spvlink("run", "-q", "-O", "--log", "--capture-dir", "c", "env").stdout
        self.assertEqual({name: types[name] for name in re.findall(r"VK_SPVLINK\w+", shown)}, {
            "VK_SPVLINK_OPTIMIZE_" + name: kind for name, kind in (
                ("OPTIMIZE", "BOOL"), ("LOG", "STRING"), ("REPORT_DIR", "SAVE_FOLDER"),
                ("CAPTURE_DIR", "SAVE_FOLDER"))})

    def complete(self, *words):
        script = ('source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _spvlink; '
                  'printf "%s\\n" "${COMPREPLY[@]}"')
        return sorted(run("bash", "-c", script, "-", SOURCE / "cli/spvlink.bash", SPVLINK,
                          *words).split())

    def test_completion(self):
        self.assertEqual(self.complete("an"), ["analyze"])
        self.assertEqual(self.complete("--prune"), ["--prune-attributes", "--prune-bindings"])
        self.assertEqual(self.complete("build", "--shari"), ["--sharing"])
        self.assertEqual(self.complete("--topology", "t"), ["triangles"])
        self.assertEqual(self.complete("build", "--sharing", ""), ["keep", "split"])
        self.assertEqual(self.complete("--keep", "te"), ["tesc", "tese"])
        self.assertEqual(self.complete("dis", "fog"), [FOGGY])


if __name__ == "__main__":
    unittest.main()
