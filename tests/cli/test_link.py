"""Linking one pipeline, with each option; eliminate; dis."""
import json
import os
import struct
import unittest
from pathlib import Path

from command import (COLOR, FOGGY, OP_DECORATE, OP_RETURN, OP_SOURCE, VERT, CommandTest, code, edit,
                     files, load, posix_only)
from project import SPIRV_VAL, run

LINKED = "out/" + VERT


class Link(CommandTest):
    def test_dead_varyings_go_and_the_summary_counts_them(self):
        result = self.spvlink(VERT, COLOR, "-o", "out")
        self.assertEqual(sorted(files("out")), [COLOR, VERT])
        self.assertEqual(self.outputs(LINKED), {0: "vec2"})
        self.assertNotRegex(code(LINKED), "Sinh|Cosh|Tanh")
        self.assertMentions(result.stdout, "vert -> frag: 4 -> 1 locations", "10 -> 2 components",
                            f"{os.path.getsize(VERT)} -> {os.path.getsize(LINKED)} bytes")
        self.assertEqual(result.stderr, "")

    def test_order_and_file_names_do_not_matter(self):
        self.spvlink(VERT, COLOR, "-o", "out")
        os.rename(VERT, "-is a.frag")
        result = self.spvlink("--quiet", "-oagain/deep/", "--", COLOR, "-is a.frag")
        self.assertEqual(Path("again/deep/-is a.frag").read_bytes(), Path(LINKED).read_bytes())
        self.assertEqual(result.stdout + result.stderr, "")

    def test_big_endian_input(self):
        self.spvlink(VERT, COLOR, "-o", "little")
        data = Path(VERT).read_bytes()
        count = len(data) // 4
        Path(VERT).write_bytes(struct.pack(f">{count}I", *struct.unpack(f"<{count}I", data)))
        self.spvlink("--strict", VERT, COLOR, "-o", "out")
        self.assertEqual(files("out"), files("little"))

    def test_open_end_and_no_fragment(self):
        self.spvlink(VERT, "-o", "out")
        self.assertEqual(sorted(self.outputs(LINKED)), [0, 1, 2, 3])
        self.assertIn("vert -> rasterizer: 4 -> 0",
                      self.spvlink(VERT, "--no-fragment", "-o", "out").stdout)
        self.assertEqual(self.outputs(LINKED), {})

    def test_topology(self):
        for topology, stays in (("points", True), ("lines", False), ("triangles", False)):
            self.spvlink(VERT, COLOR, "--topology=" + topology, "-o", "out")
            self.assertEqual("%float_2\n" in code(LINKED), stays, topology)

    def test_keep(self):
        self.spvlink(VERT, COLOR, "--keep", "vert:2", "--keep", "vert:0", "-o", "out")
        self.assertEqual(self.outputs(LINKED), {0: "vec4", 2: "vec3"})

    def test_spec_kills_a_varying(self):
        self.assertEqual(self.live(VERT, FOGGY), {"1": "xy", "3": "x"})
        for value in ("0=false", "frag:0=0", "0=bits:0"):
            self.assertEqual(self.live(VERT, FOGGY, "--spec", value), {"1": "xy"})
        self.assertIn("3", self.live(VERT, FOGGY, "--spec", "0=false", "--spec", "0=true"))

    def test_spec_values(self):
        for value, constant in (("1=-7", "%int -7"), ("1=0x10", "%int 16"), ("1=010", "%int 10"),
                                ("2=1.25", "%float 1.25"), ("2=-5e-1f", "%float -0.5"),
                                ("2=3", "%float 3"), ("2=bits:0x40a00000", "%float 5")):
            self.spvlink(VERT, FOGGY, "--spec", value, "-o", "out")
            self.assertIn(f"OpConstant {constant}\n", code("out/" + FOGGY))

    def test_fix_spec_defaults(self):
        self.spvlink(VERT, FOGGY, "--fix-spec-defaults", "-o", "out")
        self.assertNotIn("SpecId", code("out/" + FOGGY))

    def test_pruning_and_stripping_happen_only_on_request(self):
        marks = {"--prune-attributes": "Location 3", "--prune-bindings": "Binding 2",
                 "--strip-debug": "OpName"}
        for option in marks:
            self.spvlink(VERT, COLOR, option, "-o", "out")
            text = code(LINKED)
            self.assertEqual([key for key, mark in marks.items() if mark not in text], [option])

    def test_color_targets(self):
        for options, live in ((["none"], {}), (["rg"], {"0": "xy"}),
                              (["none,a,g"], {"1": "y", "3": "x"}), (["r+blend"], {"0": "xw"}),
                              (["none", "--alpha-to-coverage"], {"0": "w"})):
            self.assertEqual(self.live(VERT, "targets.frag.spv", "--color-targets", *options), live)

    def test_optimize_packs_unless_told_not_to(self):
        for options, locations in ((["-O"], 1), (["-O", "--no-pack"], 2), ([], 2)):
            boundary, = self.report(VERT, FOGGY, *options)["boundaries"]
            after = boundary["after"]
            self.assertEqual((after["locations"], after["components"]), (locations, 3))
            self.assertEqual(after["highest_location"] == 0, locations == 1)

    def test_optimize_for_size_never_grows(self):
        report = self.report(VERT, "targets.frag.spv", "-Os")
        self.assertTrue(report["optimized"])
        for stage in report["stages"]:
            self.assertLessEqual(stage["after"]["bytes"], stage["before"]["bytes"])

    def test_a_file_of_several_stages(self):
        self.spvlink("entries.spv", "--entry", "frag=../second", "-o", "out")
        self.assertEqual(sorted(files("out")), ["entries.frag.spv", "entries.vert.spv"])
        self.assertEqual(self.outputs("out/entries.vert.spv"), {1: "vec4"})
        self.assertEqual(code("out/entries.frag.spv").count("OpEntryPoint"), 1)

    def test_such_a_file_supplies_only_what_is_lacking(self):
        self.spvlink("entries.spv", "--no-fragment", "-o", "depth")
        self.assertEqual(list(files("depth")), ["entries.spv"])
        self.spvlink("entries.spv", "bent.frag.spv", "-o", "out")
        self.assertEqual(self.outputs("out/entries.spv"), {0: "vec4"})

    def test_depfile(self):
        self.spvlink(VERT, COLOR, "-o", "o ut", "--depfile", "d")
        self.assertEqual(Path("d").read_text().replace("\\\n ", "").splitlines()[0],
                         rf"o\ ut/{VERT} o\ ut/{COLOR}:  {VERT}  {COLOR}")

    @posix_only
    def test_a_report_goes_through_a_link(self):
        os.symlink("real.json", "link.json")
        self.spvlink(VERT, COLOR, "-o", "out", "--report", "link.json")
        self.assertTrue(os.path.islink("link.json"))
        self.assertEqual(load("real.json")["format"], 1)


class Passes(CommandTest):
    def dumped(self, folder, *options):
        self.spvlink("-O", VERT, FOGGY, "-o", "out", "--check-passes", "--dump-passes", folder,
                     *options)
        return {path.stem.split("-", 2)[2] for path in Path(folder).glob("*.spv")}

    def test_dumps_are_valid_and_a_disabled_pass_leaves_none(self):
        ran = self.dumped("all") & set(self.spvlink("--list-passes").stdout.split())
        self.assertTrue(ran)
        for path in Path("all").glob("*.spv"):
            run(SPIRV_VAL, path)
            self.assertIn("OpEntryPoint", path.with_suffix(".spvasm").read_text())
        self.assertFalse(ran & self.dumped("fewer", "--disable-pass", ",".join(ran)))


class Validation(CommandTest):
    def test_an_unknown_source_language_is_harmless(self):
        edit(VERT, OP_SOURCE, lambda words: [words[0], 999, *words[2:]])
        self.assertEqual(self.spvlink("--strict", VERT, COLOR, "-o", "out").stderr, "")
        self.assertMentions(self.spvlink("dis", VERT).stdout, "language 999", "OpEntryPoint")

    def test_an_invalid_input_warns_unless_strict(self):
        binding = 33
        edit(VERT, OP_DECORATE, lambda words: [] if words[2] == binding else words)
        self.refused(["--strict", VERT, "targets.frag.spv", "-o", "out"], VERT, "validation")
        self.assertMentions(self.spvlink(VERT, COLOR, "-o", "out").stderr, "warning", VERT)
        self.assertEqual(self.outputs(LINKED), {0: "vec2"})
        self.assertEqual(self.spvlink("--no-validate", VERT, COLOR, "-o", "out").stderr, "")

    def test_target_env(self):
        self.spvlink("--strict", "--target-env", "vulkan1.3", VERT, COLOR, "-o", "newer")
        self.refused(["--strict", "--target-env", "vulkan1.0", VERT, COLOR, "-o", "out"], "1.3")

    def test_a_module_on_which_some_validators_never_finish(self):
        op_extension, op_capability, descriptor_heap = 10, 17, 5128
        name = struct.unpack("<6I", b"SPV_EXT_descriptor_heap\0")
        self.spvlink("address.spv", "--strict", "-o", "plain")
        edit("address.spv", op_capability, lambda words: [*words, words[0], descriptor_heap])
        edit("address.spv", op_extension, lambda words: [*words, 7 << 16 | op_extension, *name])
        self.assertRegex(self.spvlink("address.spv", "-o", "out").stderr,
                         r"\A\Z|address.spv.*too new")
        self.assertIn("address.spv", files("out"))

    def test_a_module_from_the_future_passes_through(self):
        edit(COLOR, OP_RETURN, lambda words: [1 << 16 | 0xfff0, *words])
        result = self.spvlink(VERT, COLOR, "-o", "out", "--report", "r.json")
        self.assertMentions(result.stderr, "warning", COLOR, "too new")
        self.assertEqual(files("out")[COLOR], Path(COLOR).read_bytes())
        self.assertTrue(load("r.json")["stages"][1]["left_alone"])
        self.spvlink("eliminate", VERT, "--live", "r.json", "-o", "same.spv")
        self.assertEqual(sorted(self.outputs("same.spv")), [0, 1, 2, 3])

    def test_an_inexact_match_warns_unless_strict(self):
        self.refused(["--strict", VERT, "bent.frag.spv", "-o", "out"], "error", "color")
        self.assertIn("warning", self.spvlink(VERT, "bent.frag.spv", "-o", "out").stderr)


class Eliminate(CommandTest):
    def eliminate(self, report):
        Path("live.json").write_text(report if isinstance(report, str) else json.dumps(report))
        return ["eliminate", VERT, "--live", "live.json", "-o", "e.spv"]

    def test_declared_outputs_stay_but_their_code_goes(self):
        command = self.eliminate(self.spvlink("analyze", COLOR).stdout)
        stage, = json.loads(self.spvlink(*command, "--report", "-").stdout)["stages"]
        self.assertEqual(self.outputs("e.spv"), {0: "vec4", 1: "vec2"})
        self.assertNotRegex(code("e.spv"), "Sinh|Cosh|Tanh")
        self.assertEqual([output["name"] for output in stage["dead_outputs_kept"]], ["uv"])

    def test_a_bare_report_drops_no_declaration(self):
        self.spvlink(*self.eliminate({"stages": [{"stage": "frag", "live_locations": [1]}]}))
        self.assertEqual(sorted(self.outputs("e.spv")), [0, 1, 2, 3])
        self.assertIn("Cosh", code("e.spv"))
        self.assertNotIn("Sinh", code("e.spv"))

    def test_the_consumer_is_picked_from_a_whole_pipeline(self):
        self.spvlink(*self.eliminate(self.spvlink("analyze", VERT, FOGGY).stdout))
        self.assertEqual(sorted(self.outputs("e.spv")), [1, 3])

    def test_half_a_tessellation_pair(self):
        self.spvlink(*self.eliminate(self.spvlink("analyze", "patch.tesc.spv").stdout))
        self.assertEqual(sorted(self.outputs("e.spv")), [1])

    def test_bad_reports(self):
        optimized = self.spvlink("analyze", "-O", "packable.vert.spv", FOGGY).stdout
        for report, cause in (
                ("", "empty"), ("[]", "an object"), ({}, "stages"), ({"format": 2}, "format"),
                ({"stages": [{"stage": "vert"}]}, "can follow"), (optimized, "another producer"),
                ({"stages": [{"stage": "frag"}]}, "live_components"),
                ({"stages": [{"stage": "frag", "live_components": {"0": "rg"}}]}, "xyw"),
                ({"stages": [{"stage": "frag", "live_locations": [-1]}]}, "location")):
            self.refused(self.eliminate(report), "live.json:", cause)


class Dis(CommandTest):
    def test_to_standard_output_or_a_file(self):
        text = self.spvlink("dis", COLOR).stdout
        self.assertIn('OpEntryPoint Fragment %main "main"', text)
        self.spvlink("dis", COLOR, "-o", "color.txt")
        self.assertEqual(Path("color.txt").read_text(), text)
        self.refused(["dis", COLOR, "-o", COLOR], "overwrite")


if __name__ == "__main__":
    unittest.main()
