"""Every pipeline of the corpus draws the same after a link, with and without -O."""
import json
import os
from pathlib import Path

from harness import SAME, DrawingTest, lacks_capability, main, spvlink

# No more than this many may be beyond the driver.
MOST_SKIPPED = 8
# Lavapipe 26.2 drops primitives of this original, and draws them once its unread outputs are
# deleted from the source by hand.
MISDRAWN = {"mesh-per-primitive"}


class Corpus(DrawingTest):
    def draw_all(self, *level):
        cases = sorted(Path(os.environ["CORPUS_SOURCE"]).glob("*/expect.json"))
        drawn, skipped = 0, []
        for case in cases:
            name, expected = case.parent.name, json.loads(case.read_text())
            if "error" in expected or name in MISDRAWN:
                continue
            files = sorted(Path(os.environ["CORPUS"], name).glob("*.spv"))
            options = [*level, *expected["flags"]]
            with self.subTest(name):
                link = spvlink(*options, *files, "-o", self.folder / name)
                self.assertEqual(link.returncode, 0, link.stderr)
                result = spvlink("verify", *options, *files, "--against", self.folder / name,
                                 "--trials", 12)
                if lacks_capability(result):
                    skipped.append(name)
                    continue
                self.assertEqual(result.returncode, SAME, result.stdout + result.stderr)
                drawn += 1
        print(f"drew {drawn} pipelines; beyond the driver: {', '.join(skipped) or 'none'}")
        self.assertGreater(drawn, len(cases) // 2)
        self.assertLessEqual(len(skipped), MOST_SKIPPED)

    def test_default(self):
        self.draw_all()

    def test_optimized(self):
        self.draw_all("-O")


if __name__ == "__main__":
    main()
