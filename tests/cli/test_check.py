"""check: findings, severities, budgets, the baseline, JSON and SARIF."""
import json
import os
import re
import shutil
import unittest
from pathlib import Path

from command import COLOR, FOGGY, VERT, CommandTest, files, load, pipeline, rename
from project import SOURCE
from schemas import validator

BOTH = (pipeline("color", VERT, COLOR), pipeline("foggy", VERT, FOGGY))
DEPTH = pipeline("depth", VERT, no_fragment=True)
REPORT, BASELINE = validator("check"), validator("baseline")


class Text(CommandTest):
    def test_clean(self):
        before = files(".")
        self.assertEqual(self.spvlink("check", "--strict", VERT, "targets.frag.spv").stderr, "")
        self.assertEqual(files("."), before)

    def test_waste_fails_only_when_strict(self):
        lines = self.spvlink("check", VERT, COLOR).stderr.splitlines()
        self.assertEqual(len(lines), 4)
        for line in lines:
            self.assertRegex(line, r"^mesh\.vert:\d+: warning: vert output .* \[waste\]$")
        self.assertRegex("\n".join(lines), r"vec4 color at location 0 is partly .*: 0\.zw ")
        self.refused(["check", "--strict", VERT, COLOR], "error: vert output vec3 normal")

    def test_mismatches(self):
        self.assertRegex(self.refused(["check", VERT, "mismatch.frag.spv"], "texel").stderr,
                         r"^mismatch\.frag:\d+: error: ")
        self.refused(["check", VERT, "bent.frag.spv"], "error", "color")

    def test_read_but_never_written(self):
        self.assertMentions(self.spvlink("check", "unwritten.vert.spv", FOGGY).stderr,
                            "warning", "fog", "never")
        self.refused(["check", "--strict", "unwritten.vert.spv", FOGGY], "error", "fog")

    def test_without_lines_the_module_is_the_place(self):
        self.assertRegex(self.spvlink("check", "entries.spv", "--entry", "frag=first").stderr,
                         r"^entries\.spv: warning: vert output vec4 at location 1 is unused")

    def test_manifest(self):
        manifest = self.manifest(pipeline("good", VERT, COLOR), pipeline("again", VERT, COLOR),
                                 pipeline("bad", VERT, "mismatch.frag.spv"))
        result = self.refused(["check", manifest], 'pipeline "bad"', "texel")
        self.assertEqual(result.stderr.count("normal"), 1)
        self.assertIn("checked 3 pipelines: 1 failed, 2 passed", result.stdout)
        self.spvlink("check", self.manifest(pipeline("good", VERT, COLOR), path="list"))


class Gate(CommandTest):
    def findings(self, *arguments, status=0, code=None):
        report = json.loads(self.spvlink("check", *arguments, "--report", "-",
                                         status=status).stdout)
        REPORT.validate(report)
        return [{**finding, "module": module["file"]} for module in report["modules"]
                for finding in module["findings"] if code in (None, finding["code"])]

    def brief(self, *arguments, keys=("subject", "pipelines"), **rest):
        return [tuple(finding.get(key) for key in keys)
                for finding in self.findings(*arguments, **rest)]


class Findings(Gate):
    def test_each_stands_once_under_its_module(self):
        manifest = self.manifest(*(pipeline(f"{kind}{i}", VERT, frag) for i in range(20)
                                   for kind, frag in (("c", COLOR), ("f", FOGGY))))
        lines = self.spvlink("check", manifest).stderr.splitlines()
        self.assertEqual((lines[0], len(lines)), (f"In {VERT}:", 6))
        self.assertIn('(pipelines "c0", "f0" and 38 more) [waste]', lines[1])
        self.assertEqual(self.findings(manifest, "-j1"), self.findings(manifest, "-j7"))

    def test_waste_is_what_no_pipeline_needs(self):
        manifest = self.manifest(*BOTH)
        self.assertEqual(self.brief(manifest, code="waste", keys=("subject", "amount")),
                         [("color", 2), ("normal", 3)])
        self.assertEqual(self.brief(manifest, code="shared-waste"),
                         [("color", ["foggy"]), ("uv", ["color"]), ("fog", ["color"])])

    def test_outputs_of_one_name_stay_apart(self):
        rename(VERT, b"normal", b"fog")
        self.assertEqual(self.brief(VERT, COLOR, keys=("subject",)),
                         [("color",), ("uv",), ("location 2",), ("location 3",)])

    def test_the_result_is_judged_as_a_build_makes_it(self):
        blind = pipeline("blind", VERT, COLOR, color_targets=[])
        manifest = self.manifest(BOTH[0], blind, DEPTH)
        self.assertEqual(self.brief(manifest, code="sharing-cost"),
                         [("color_targets", ["blind"]), ("no_fragment", ["depth"])])
        self.assertEqual(self.findings(manifest, code="empty-fragment"), [])
        split = self.brief(manifest, "--sharing", "split", keys=("code", "pipelines"))
        self.assertIn(("empty-fragment", ["blind"]), split)
        self.assertNotIn("sharing-cost", dict(split))

    def test_severities(self):
        for level, status in ("off", 0), ("note", 0), ("warning", 0), ("error", 1):
            found = self.findings(VERT, COLOR, "--strict", "--severity", "waste=" + level,
                                  status=status)
            self.assertEqual({item["severity"] for item in found}, {level} - {"off"})
        self.assertEqual(self.brief(VERT, FOGGY, "--severity=waste=off", "--severity",
                                    "unused-attribute=note", "--severity", "unused-binding=note",
                                    keys=("subject",)),
                         [("set 1, binding 2",), ("paint",), ("direction",)])
        self.spvlink("check", VERT, "mismatch.frag.spv", "--severity", "mismatch=warning")

    def test_a_pipelines_own_severity_wins(self):
        manifest = self.manifest(pipeline("lax", VERT, COLOR, severity={"waste": "note"}), BOTH[1],
                                 options={"severity": {"waste": "error", "shared-waste": "off"}})
        self.assertIn("1 failed, 1 passed", self.spvlink("check", manifest, status=1).stdout)
        self.spvlink("check", manifest, "--severity", "waste=warning")
        self.spvlink("build", manifest, "-o", "out")

    def test_mistakes(self):
        for option, value, cause in (
                ("--severity", "wast=off", "--help"), ("--severity", "waste=fatal", "warning"),
                ("--severity", "refused=off", "cannot pass"), ("--budget", "size=1", "bytes"),
                ("--budget", "bytes=-1", "whole number"), ("--budget", "ps:bytes=1", "frag")):
            self.refused(["check", VERT, option, value], cause, status=2)
        self.refused(["check", self.manifest(*BOTH, options={"budget": {"locations": 1.5}})],
                     "m.json:5", "whole number")
        self.refused(["check", VERT, "--update-baseline"], "--baseline", status=2)
        self.refused(["check", VERT, "--sarif", VERT], "overwrite")

    def test_the_manual_has_every_code(self):
        listed = self.spvlink("check", "--help").stdout.split("Codes:")[1].split("\n\n")[0]
        manual = (SOURCE / "docs/check.md").read_text()
        self.assertEqual(re.findall(r"^\| `([a-z-]+)` \| (\w+)", manual, re.M),
                         re.findall(r"^  (\S+) +(\w+)", listed, re.M))


class Budgets(Gate):
    def test_at_the_limit_and_past_it(self):
        for stage in self.report("-O", VERT, FOGGY)["stages"]:
            kind, after = stage["stage"], stage["after"]
            side = "input_" if kind == "frag" else "output_"
            for what in "locations", "components", "instructions", "bytes":
                size = after.get(what) or after[side + what]
                check = ("-O", VERT, FOGGY, "--budget")
                self.spvlink("check", *check, f"{kind}:{what}={size}")
                self.assertEqual(self.brief(*check, f"{kind}:{what}={size - 1}", status=1,
                                            code="budget", keys=("stage", "subject", "amount")),
                                 [(kind, what, size)])

    def test_a_shared_stage_counts_all_that_it_carries(self):
        options = {"budget": {"locations": 2}}
        self.assertEqual(self.brief(self.manifest(*BOTH, options=options), status=1, code="budget",
                                    keys=("module", "amount")), [(VERT, 3)])
        self.spvlink("check", "m.json", "--sharing", "split")
        self.spvlink("check", "m.json", "--budget", "vert:locations=none")


class Baseline(Gate):
    CHECK = ("check", "m.json", "--strict", "--baseline", "ci/accepted.json")

    def setUp(self):
        super().setUp()
        self.manifest(BOTH[1], pipeline("bad", VERT, "mismatch.frag.spv"))
        self.spvlink(*self.CHECK, "--update-baseline")

    def test_only_what_is_new_fails(self):
        BASELINE.validate(load("ci/accepted.json"))
        result = self.spvlink(*self.CHECK)
        self.assertEqual(result.stderr, "")
        self.assertIn("accepts 3 findings\n", result.stdout)
        self.manifest(BOTH[1], pipeline("worse", "unwritten.vert.spv", "mismatch.frag.spv"))
        result = self.refused(self.CHECK, '"worse"')
        self.assertIn("lists 1 that did not occur", result.stdout)
        self.assertNotIn("waste", result.stderr)

    def test_it_holds_without_lines_and_from_another_folder(self):
        self.spvlink(VERT, "--strip-debug", "-o", "stripped")
        shutil.copy("stripped/" + VERT, VERT)
        self.spvlink(*self.CHECK, "--update-baseline")
        shutil.copytree(".", "moved")
        os.chdir("moved/ci")
        self.spvlink("check", self.scratch / "moved/m.json", "--strict", "--baseline=accepted.json")

    def test_an_accepted_finding_may_shrink_but_not_grow(self):
        check = (*self.CHECK, "--budget", "locations=0", "--severity", "waste=off")
        self.spvlink(*check, "--update-baseline")
        self.spvlink(*check, "--spec", "0=false")
        self.refused([*check, "--keep", "vert:2"], "the baseline accepts 2, not 3")

    def test_an_update_keeps_reasons(self):
        baseline = load("ci/accepted.json")
        baseline["accepted"][0].update(reason="ticket 7", module="..\\mismatch.frag.spv")
        Path("ci/accepted.json").write_text(json.dumps(baseline), encoding="utf-16")
        self.assertEqual(self.brief(*self.CHECK[1:], code="mismatch", keys=("accepted", "reason")),
                         [(True, "ticket 7")])
        self.spvlink(*self.CHECK, "--update-baseline")
        self.assertEqual(load("ci/accepted.json")["accepted"][0]["reason"], "ticket 7")

    def test_a_pipeline_that_was_not_checked_is_never_accepted(self):
        os.remove(FOGGY)
        self.refused([*self.CHECK, "--update-baseline"], FOGGY, "not updated")

    def test_bad_baselines(self):
        entry = {"code": "waste", "module": VERT}
        for accepted, cause in (
                ({}, "must be a list"), ([1], "an object"), ([{"code": "waste"}], '"module"'),
                ([{**entry, "code": "wast"}], 'mean "waste"'),
                ([{**entry, "amount": "2"}], "number"),
                ([{**entry, "ammount": 2}], 'mean "amount"'), ([{**entry, "subject": 2}], "string"),
                ([{**entry, "code": "refused"}], "cannot be accepted")):
            Path("b.json").write_text(json.dumps({"accepted": accepted}))
            self.refused(["check", VERT, "--baseline", "b.json"], "b.json:1", cause)
        self.refused(["check", VERT, "--baseline", "m.json", "--update-baseline"], "not a baseline")
        self.refused(["check", VERT, "--baseline", "none.json"], "none.json", "--update-baseline")


class Sarif(CommandTest):
    def results(self, *arguments, status=0):
        self.spvlink("check", *arguments, "--sarif", "log.sarif", status=status)
        log = load("log.sarif")
        run, = log["runs"]
        self.assertEqual(log["version"], "2.1.0")
        for result in run["results"]:
            self.assertEqual(run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"],
                             result["ruleId"])
        return run["results"]

    def test_a_failure_is_written_with_its_place(self):
        result, = self.results(VERT, "mismatch.frag.spv", status=1)
        self.assertEqual((result["ruleId"], result["level"], result["locations"]), (
            "mismatch", "error", [{"physicalLocation": {
                "artifactLocation": {"uri": "mismatch.frag"}, "region": {"startLine": 7}}}]))

    def test_names_stay_text(self):
        rename(VERT, b"normal", b'{0}[a](javascript:b)"\xff')
        os.rename(VERT, "a b#:é.spv")
        result = self.results(self.scratch / "a b#:é.spv", FOGGY)[1]
        self.assertIn('{{0}}\\[a\\](javascript:b)"\ufffd', result["message"]["text"])
        self.assertEqual(result["analysisTarget"], {"uri": "a%20b%23%3A%C3%A9.spv"})

    def test_accepted_findings_are_suppressed_and_keep_their_fingerprints(self):
        first = self.results(VERT, FOGGY, "--baseline", "b.json", "--update-baseline")
        second = self.results(VERT, FOGGY, "--baseline", "b.json", "--spec", "0=false")
        self.assertEqual([result["suppressions"] for result in second],
                         [[{"kind": "external"}]] * 2 + [[]])
        prints = [str(result["partialFingerprints"]) for result in first + second]
        self.assertEqual((prints[:2], len(set(prints))), (prints[2:4], 3))


if __name__ == "__main__":
    unittest.main()
