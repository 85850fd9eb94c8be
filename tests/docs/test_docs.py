"""Runs the manual against an installation.

Each page gets an empty folder with the corpus in build/corpus and the files of SAMPLES. Its `sh`
blocks run there in order, and a `c` block with an #include has to compile. A comment on the line
before a block changes that:

    <!-- file: NAME -->        save the block under that name
    <!-- output -->            the `sh` block before has printed these lines
    <!-- not run: WHY -->      leave the block alone
"""
import re
import shutil
import unittest

from project import BUILD, CMAKE, CORPUS, SOURCE, ScratchTest, environment_for, run

PAGES = [SOURCE / "README.md", *sorted(SOURCE.glob("docs/*.md"))]
BLOCK = re.compile(r"^(?:<!-- ([^\n]*) -->\n)?```(\w*)\n(.*?)^```$", re.M | re.S)
SAMPLES = {"mesh.vert.spv": "skinned-pbr/shader.vert.spv",
           "pbr.frag.spv": "skinned-pbr/shader.frag.spv",
           "shadow.frag.spv": "skinned-pbr-shadow/shader.frag.spv"}


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Manual(ScratchTest):
    def follow(self, page, prefix):
        folder = self.scratch / page.stem
        shutil.copytree(CORPUS, folder / "build/corpus")
        for name, source in SAMPLES.items():
            shutil.copy(CORPUS / source, folder / name)

        printed = ""
        for note, language, text in BLOCK.findall(page.read_text()):
            if note.startswith("not run: "):
                continue
            if note.startswith("file: "):
                path = folder / note.removeprefix("file: ")
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text)
            elif note == "output":
                self.assertIn(text, printed)
            elif language == "sh":
                printed = run("bash", "-euc", "exec 2>&1\n" + text, cwd=folder,
                              **environment_for(prefix))
            if language == "c" and "#include" in text:
                (folder / "block.c").write_text(text)
                run("cc", "-std=c11", "-Wall", "-Werror", "-fsyntax-only",
                    f"-I{prefix}/include", folder / "block.c")

    def test_commands_and_examples(self):
        prefix = self.scratch / "prefix"
        run(CMAKE, "--install", BUILD, "--prefix", prefix)
        for page in PAGES:
            with self.subTest(page.name):
                self.follow(page, prefix)

    def test_links_lead_somewhere(self):
        for page in PAGES:
            prose = BLOCK.sub("", page.read_text())
            for name, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
                with self.subTest(page=page.name, link=name):
                    target = page.parent / name if name else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def test_readme_lists_every_page(self):
        readme = PAGES[0].read_text()
        self.assertEqual([page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme],
                         [])


if __name__ == "__main__":
    unittest.main()
