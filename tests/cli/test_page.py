"""The page of --html, used in headless Chromium."""
import html
import json
import re
import unittest
from pathlib import Path

from command import COLOR, FOGGY, VERT, CommandTest, pipeline, rename
from project import run

HOSTILE = '</script><!--<script><img src=x onerror="document.title=1">&amp;\u2028DATA_GOES_HERE'
PRELUDE = """
const all = selector => [...document.querySelectorAll(selector)];
const texts = selector => all(selector).map(element => element.textContent);
const names = () => texts(".pipeline button");
const click = label => all("button").find(button => button.textContent === label).click();
const type = (id, text) => {
  document.getElementById(id).value = text;
  document.getElementById(id).dispatchEvent(new Event("input"));
};
"""


class Page(CommandTest):
    def browse(self, steps):
        """Runs the steps after the page's own script, and gives what they return."""
        probe = (f"<script>{{ {PRELUDE} const seen = (() => {{ {steps} }})();"
                 "document.documentElement.textContent = `SEEN${JSON.stringify(seen)}`; }</script>")
        Path("probed.html").write_text(Path("page.html").read_text() + probe)
        dom = run("chromium", "--headless", "--no-sandbox", "--disable-gpu", "--dump-dom",
                  "--disable-background-networking", "--disable-component-update",
                  f"--user-data-dir={self.scratch}/profile",
                  (self.scratch / "probed.html").as_uri())
        return json.loads(html.unescape(re.search(r">SEEN(.*)</html>", dom, re.S)[1]))

    def test_one_pipeline_with_hostile_names(self):
        rename(VERT, b"normal", HOSTILE.encode())
        rename(VERT, b"direction", HOSTILE.encode() + b"\xff")
        Path(COLOR).rename("<b>.spv")
        self.spvlink(VERT, "<b>.spv", "-o", "out", "--html", "page.html")
        self.assertNotRegex(Path("page.html").read_text(), r"https?:|<link|<img")
        title, intruders, cells, items, totals = self.browse("""
            return [document.title, all("img, h1 b, td b").length, texts(".grid td"),
                    texts(".detail li"), texts("#totals b")];""")
        self.assertEqual((title, intruders), (f"spvlink: {VERT} + <b>.spv", 0))
        self.assertEqual(cells[:2], ["\xa0\xa0xx", "color"])
        self.assertIn(HOSTILE, cells)
        self.assertIn(f"location 3: vec3 {HOSTILE}\ufffd", items)
        self.assertIn("vert, set 1, binding 2: bend", items)
        self.assertEqual(totals[:3], ["1", "10 → 2", "4 → 1"])

    def test_the_bytes_of_a_build_that_grew(self):
        self.manifest(*(pipeline(str(i), VERT, FOGGY, spec={"1": i}) for i in range(20)))
        self.spvlink("build", "m.json", "-o", "out", "--sharing", "split", "--html", "page.html")
        before, after = (sum(path.stat().st_size for path in paths)
                         for paths in (map(Path, (VERT, FOGGY)), Path("out").glob("*.spv")))
        self.assertRegex(self.browse('return texts("#totals div").pop();'),
                         f"{before:,} → {after:,}[0-9.]+% more")

    def test_the_view_by_module(self):
        self.manifest(pipeline("plain", VERT, COLOR), pipeline(HOSTILE, VERT, FOGGY))
        self.spvlink("build", "m.json", "-o", "out", "--html", "page.html")
        modules, found, detail, intruders = self.browse("""
            const by = document.getElementById("by");
            by.selectedIndex = 1;
            by.dispatchEvent(new Event("input"));
            by.dispatchEvent(new Event("change"));
            const modules = names();
            type("filter", "mesh");
            return [modules, names(), texts(".detail")[0], all("img").length];""")
        self.assertCountEqual(modules, [f"{VERT} (vert)", f"{COLOR} (frag)", f"{FOGGY} (frag)"])
        self.assertEqual((found, intruders), ([f"{VERT} (vert)"], 0))
        self.assertMentions(detail, "plain", HOSTILE)

    def test_the_chart_of_times(self):
        self.manifest(pipeline(HOSTILE, VERT, COLOR))
        self.spvlink("build", "m.json", "-o", "out")
        self.spvlink("measure", "m.json", "--against", "out", "--device", "lavapipe",
                     "--trials", "6", "--html", "page.html", GALLIVM_PERF="nopt")
        names, caveats, widths = self.browse("""
            return [texts("h2"), texts(".caveat").join(), all(".bar").map(bar => bar.offsetWidth)];
            """)
        self.assertEqual(names, [HOSTILE])
        self.assertIn("CPU", caveats)
        self.assertGreaterEqual(sum(width > 0 for width in widths), 6)

    def test_ten_thousand_pipelines(self):
        self.manifest(*(pipeline(f"p{i}", VERT, FOGGY) for i in range(9998)),
                      pipeline(HOSTILE, VERT, COLOR), pipeline("broken", "gone.spv"),
                      sharing="split")
        self.spvlink("build", "m.json", "-o", "out", "--html", "page.html", status=1)
        seen = self.browse("""
            const seen = {elements: all("*").length, first: names().slice(0, 3)};
            click("broken"); seen.error = texts(".detail")[0];
            click("Next"); seen.range = texts("#range")[0];
            click("Pipeline"); click("Pipeline"); seen.last = names()[0];
            type("filter", "P123 foggy"); seen.filtered = names().length;
            type("filter", ""); type("least", "8"); seen.wasteful = names();
            return seen;""")
        self.assertLess(seen.pop("elements"), 2000)
        self.assertIn("gone.spv", seen.pop("error"))
        self.assertEqual(seen, {"first": ["broken", HOSTILE, "p0"], "range": "101–200 of 10,000",
                                "last": "p9997", "filtered": 11, "wasteful": [HOSTILE]})


if __name__ == "__main__":
    unittest.main()
