"""Runs the command in a scratch folder that holds the compiled shaders."""
import json
import os
import pty
import re
import shutil
import struct
import subprocess
import unittest
from pathlib import Path

from project import BUILD, SPIRV_DIS, SPVLINK, ScratchTest, attempt, run

VERT, COLOR, FOGGY = "mesh.vert.spv", "color.frag.spv", "foggy.frag.spv"
HISTORY = ".spvlink-build"
OP_SOURCE, OP_NAME, OP_DECORATE, OP_RETURN = 3, 5, 71, 253
UNDER_WINE = "SPVLINK_UNDER_WINE" in os.environ
posix_only = unittest.skipIf(UNDER_WINE, "needs Linux's links, limits, terminals or build tools")


def pipeline(name, *stages, **options):
    return {"name": name, "stages": list(stages), **({"options": options} if options else {})}


def instructions(path):
    """The header of a module, then each instruction, as lists of words."""
    data = Path(path).read_bytes()
    words = list(struct.unpack(f"<{len(data) // 4}I", data))
    found, at = [words[:5]], 5
    while at < len(words):
        found.append(words[at:at + (words[at] >> 16)])
        at += words[at] >> 16
    return found


def edit(path, opcode, change):
    """Replaces each instruction that has the opcode with change(its words)."""
    header, *body = instructions(path)
    for words in body:
        header += change(words) if words[0] & 0xffff == opcode else words
    Path(path).write_bytes(struct.pack(f"<{len(header)}I", *header))


def rename(path, old, new):
    """Gives what is called `old` the bytes `new` as its name."""
    def change(words):
        if struct.pack(f"<{len(words) - 2}I", *words[2:]).rstrip(b"\0") != old:
            return words
        padded = new + bytes(4 - len(new) % 4)
        return [(2 + len(padded) // 4) << 16 | OP_NAME, words[1],
                *struct.unpack(f"<{len(padded) // 4}I", padded)]
    edit(path, OP_NAME, change)


def files(folder):
    """All but a build's record of itself."""
    return {str(path.relative_to(folder)): path.read_bytes()
            for path in sorted(Path(folder).rglob("*")) if path.is_file() and path.name != HISTORY}


def code(path):
    """A module's text without the source that it embeds."""
    return re.sub(r'OpSource .*?"(\\.|[^"\\])*"', "", run(SPIRV_DIS, path), flags=re.S)


def load(path):
    return json.loads(Path(path).read_text())


class CommandTest(ScratchTest):
    def setUp(self):
        super().setUp()
        for module in (BUILD / "tests/cli").glob("*.spv"):
            shutil.copy(module, self.scratch)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.scratch)

    def spvlink(self, *arguments, status=0, **environment):
        result = attempt(SPVLINK, *arguments, **environment)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        self.assertNotIn("Sanitizer", result.stderr)
        return result

    def assertMentions(self, text, *words):
        for word in words:
            self.assertIn(word, text)

    def refused(self, arguments, *words, status=1):
        """The command fails, says these words and changes no file."""
        before = files(".")
        result = self.spvlink(*arguments, status=status)
        self.assertMentions(result.stderr, *words)
        self.assertEqual(files("."), before)
        return result

    def report(self, *arguments):
        return json.loads(self.spvlink(*arguments, "-o", "out", "--report", "-").stdout)

    def live(self, *arguments):
        return self.report(*arguments)["stages"][-1]["live_components"]

    def outputs(self, path):
        """The output locations that a module declares, with their types."""
        stage, = json.loads(self.spvlink("analyze", path).stdout)["stages"]
        return {output["location"]: output["type"]
                for output in stage["outputs"] if "location" in output}

    def manifest(self, *pipelines, path="m.json", **rest):
        Path(path).write_text(json.dumps({"format": 1, **rest, "pipelines": pipelines}, indent=1))
        return path

    def built(self, folder="out"):
        """Each pipeline's files, by its name."""
        return {item["name"]: [f"{folder}/{stage}" for stage in item["stages"]]
                for item in load(f"{folder}/pipelines.json")["pipelines"]}

    def on_terminal(self, *arguments, **environment):
        ours, theirs = pty.openpty()
        child = subprocess.Popen([SPVLINK, *arguments], stdout=theirs, stderr=theirs, env={
            **os.environ, "TERM": "xterm", "NO_COLOR": "", **environment})
        os.close(theirs)
        shown = b""
        try:
            while piece := os.read(ours, 4096):
                shown += piece
        except OSError:  # how a terminal says that its last writer has gone
            pass
        os.close(ours)
        self.assertEqual(child.wait(), 0, shown)
        return shown.decode()
