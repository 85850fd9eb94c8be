"""The C header of a build, as a compiler reads it."""
import subprocess
import unittest
from pathlib import Path

from command import COLOR, FOGGY, VERT, CommandTest, load, pipeline
from project import run

PROGRAM = r"""
#include "3d shaders.h"
#include <stdio.h>
int main(int argc, char **argv) {
    const shaders3d_shaders_pipeline *found = shaders3d_shaders_find(argv[argc - 1]);
    for (size_t i = 0; found && i < found->stage_count; i++) {
        const shaders3d_shaders_stage *stage = &found->stages[i];
        printf("%s %u %s %016llx\n", stage->stage, stage->vk_stage, stage->entry,
               (unsigned long long)stage->output_hash);
        fwrite(stage->words, 1, stage->size, stderr);
    }
    return !found;
}
"""
NAMES = ["plain", 'q"\\n??/*/\n\u00e97', "", "%s"]


class Header(CommandTest):
    def test_every_name_finds_its_modules(self):
        self.manifest(*(pipeline(name, VERT, (COLOR, FOGGY)[i % 2])
                        for i, name in enumerate(NAMES)),
                      modules=["shared.spv"])
        self.spvlink("build", "m.json", "-o", "out", "--header", "3d shaders.h", "--report", "r")
        Path("main.c").write_text(PROGRAM)
        for compiler in (["cc", "-std=c99"], ["c++", "-xc++", "-std=c++11"]):
            run(*compiler, "-Wall", "-Wextra", "-Wpedantic", "-Werror", "main.c", "-o", "main")
        for name, report in zip(NAMES, load("r")["pipelines"]):
            shown = subprocess.run(["./main", name], capture_output=True, check=True)
            self.assertEqual(shown.stderr,
                             b"".join(Path(path).read_bytes() for path in self.built()[name]))
            vertex, fragment = (stage["output_hash"] for stage in report["stages"])
            self.assertEqual(shown.stdout.decode(),
                             f"vert 1 main {vertex}\nfrag 16 main {fragment}\n")
        self.assertRegex(subprocess.run(["./main", "shared.spv"], capture_output=True).stdout,
                         b"rgen 256 trace .*\ncomp 32 count")
        self.assertEqual(subprocess.run(["./main", "none"]).returncode, 1)

    def test_it_never_replaces_an_input(self):
        self.manifest(pipeline("a", VERT, COLOR))
        self.refused(["build", "m.json", "-o", "out", "--header", "m.json"], "overwrite")


if __name__ == "__main__":
    unittest.main()
