"""What must hold when a generated case is linked."""
import json
import shutil
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from cases import Case
from rules import gained_faults
from slots import first_mismatch

PROPERTIES = ["valid", "matched", "sound", "deterministic", "stable", "drawn"]
MODES: dict[str, list[str]] = {"default": [], "O": ["-O"], "Os": ["-Os"],
                               "shared": ["-O", "--shared-bindings"],
                               "fast": ["-O", "--fast-math"],
                               "both": ["-O", "--shared-bindings", "--fast-math"],
                               "portable": ["-O", "--portable", "--strip-debug"],
                               "variant": ["--fix-spec-defaults"]}
CANNOT_JUDGE = 3
Pipelines = list[list[Path]]


class Broken(Exception):
    """Its arguments are the property and the reason."""


def run(*command: object) -> subprocess.CompletedProcess[str]:
    words = [str(word) for word in command]
    try:
        return subprocess.run(words, capture_output=True, text=True, errors="replace", timeout=120)
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(words, 124, "", "timed out")


def explain(result: subprocess.CompletedProcess[str]) -> str:
    return f"exit {result.returncode}: {' '.join((result.stderr + result.stdout).split())[:400]}"


def pipeline_options(pipeline: list[Path]) -> list[str]:
    return [] if {".frag", ".comp"} & set(pipeline[-1].suffixes) else ["--no-fragment"]


def contents(pipelines: Pipelines) -> list[list[bytes]]:
    return [[path.read_bytes() for path in pipeline] for pipeline in pipelines]


@dataclass
class Trial:
    """One variant of one case, linked in one mode. `sharing` is empty for a single pipeline."""

    spvlink: Path
    case: Case
    modules: Path
    mode: str
    sharing: str
    scratch: Path
    verify_options: list[str]
    counts: Counter[str] = field(default_factory=Counter)

    def command(self, *arguments: object) -> None:
        program = self.spvlink
        if self.mode == "variant":  # see variant.c
            program = self.spvlink.parents[1] / "tests/generated/variant"
        result = run(program, *arguments, *MODES[self.mode], "--no-validate", "--quiet")
        if result.returncode:
            raise Broken("links", explain(result))

    def build(self, pipelines: Pipelines, out: Path, jobs: int) -> Pipelines:
        sources = out.with_suffix(".in")
        sources.mkdir()
        for path in {path for pipeline in pipelines for path in pipeline}:
            shutil.copy(path, sources)
        listed = [{"name": f"p{i}", "stages": [path.name for path in pipeline],
                   "options": {"no_fragment": bool(pipeline_options(pipeline))}}
                  for i, pipeline in enumerate(pipelines)]
        manifest = sources / "manifest.json"
        manifest.write_text(json.dumps({"format": 1, "sharing": self.sharing, "pipelines": listed}))
        self.command("build", manifest, "-o", out, "-j", jobs)
        built = json.loads((out / "pipelines.json").read_text())["pipelines"]
        return [[out / name for name in pipeline["stages"]] for pipeline in built]

    def link(self, pipelines: Pipelines, name: str) -> Pipelines:
        """The link named "reordered" gets its stages backwards, or a second thread."""
        out, reordered = self.scratch / name, name == "reordered"
        if self.sharing:
            return self.build(pipelines, out, 1 + reordered)
        options = self.case.options
        if name == "again" and "--spec" in options:
            options = options[2:]  # that constant is gone
        stages = pipelines[0]
        given = stages[::-1] if reordered else stages
        self.command(*given, "-o", out, *options, *pipeline_options(stages))
        return [[out / path.name for path in stages]]

    def run_validator(self, module: Path) -> subprocess.CompletedProcess[str]:
        return run("spirv-val", "--target-env", self.case.target_env, module)

    def is_valid(self, module: Path) -> bool:
        return not self.run_validator(module).returncode

    def validate(self, original: Path, linked: Path) -> None:
        if (result := self.run_validator(linked)).returncode:
            if self.is_valid(original):
                raise Broken("valid", f"{linked.name}: {explain(result)}")
            self.counts["modules whose input the validator rejects"] += 1

    def draw(self, original: list[Path], linked: list[Path]) -> None:
        against = self.scratch / "against"
        against.mkdir(exist_ok=True)
        for before, after in zip(original, linked):
            shutil.copy(after, against / before.name)
        result = run(self.spvlink, "verify", *original, "--against", against, "--no-validate",
                     *self.case.options, *pipeline_options(original), *self.verify_options,
                     *MODES[self.mode])
        if result.returncode not in (0, CANNOT_JUDGE):
            raise Broken("drawn", f"{[path.name for path in original]}: {explain(result)}")
        self.counts["cannot judge" if result.returncode else "drawn the same"] += 1

    def check(self, properties: list[str]) -> None:
        original = [[self.modules / f"{name}.spv" for name in names]
                    for names in self.case.pipelines]
        try:
            linked = self.link(original, "linked")
        except Broken as refusal:
            # Now and then glslang makes a specialization constant out of a local value.
            if "damaged" not in refusal.args[1] or all(map(self.is_valid, sum(original, []))):
                raise
            self.counts["invalid inputs refused"] += 1
            return
        sources = {after: before for pair in zip(original, linked) for before, after in zip(*pair)}
        for after, before in sources.items():
            if self.mode == "Os" and after.stat().st_size > before.stat().st_size:
                raise Broken("no growth", f"{before.name} grew")
            if "valid" in properties:
                self.validate(before, after)
            if "sound" in properties and (faults := gained_faults(before, after)):
                raise Broken("sound", f"{before.name}: {', '.join(faults)}")
        for given, pipeline in zip(original, linked) if "matched" in properties else []:
            if mismatch := first_mismatch(pipeline, may_be_shorter=bool(first_mismatch(given))):
                raise Broken("matched", mismatch)
        for pair in zip(original, linked) if "drawn" in properties else []:
            self.draw(*pair)
        result = contents(linked)
        if "deterministic" in properties and contents(self.link(original, "reordered")) != result:
            raise Broken("deterministic", "a second run gave other bytes")
        if "stable" in properties and contents(self.link(linked, "again")) != result:
            raise Broken("stable", "linking the result changed it")
