"""Compiles cases into a cache, a folder to a case, with one subfolder for each variant."""
import hashlib
import shutil
import subprocess
import tempfile
from pathlib import Path

from assembly import Assembly
from cases import Case

VARIANTS = ["plain", "optimized"]


def folder_of(cache: Path, case: Case) -> Path:
    """Named after the sources too, so a changed generator never meets stale modules."""
    digest = hashlib.sha256("".join([case.target_env, *case.sources.values()]).encode())
    return cache / f"{case.name}-{digest.hexdigest()[:8]}"


def add_rounding_modes(path: Path, target_env: str) -> None:
    """GLSL cannot say how a conversion rounds; other compilers do, for 16-bit outputs."""
    module = Assembly(path)
    decorations = "".join(
        f"OpDecorate {inst.result} FPRoundingMode RTE\n" for inst in module.code
        if inst.op == "OpFConvert" and module.is_half(module.type_of(inst.result))
        and all(map(module.is_output_store, module.users(inst.result))))
    subprocess.run(["spirv-as", "--target-env", target_env, "-", "-o", path], text=True, check=True,
                   input=module.text.replace("OpDecorate", decorations + "OpDecorate", 1))


def optimize(plain: Path, optimized: Path, target_env: str) -> None:
    """On a few valid modules spirv-opt fails, crashes or never ends. Those stay as they are."""
    try:
        subprocess.run(["spirv-opt", "-O", "--skip-validation", f"--target-env={target_env}",
                        plain, "-o", optimized], check=True, timeout=5)
    except subprocess.SubprocessError as error:
        print(error)
        shutil.copy(plain, optimized)


def store(cache: Path, case: Case, scratch: Path) -> None:
    folder = scratch / case.name
    for variant in VARIANTS:
        (folder / variant).mkdir(parents=True)
    for name in case.sources:
        plain, optimized = (folder / variant / f"{name}.spv" for variant in VARIANTS)
        # glslc drops the extensions of some stages from its output's name.
        next(scratch.glob(f"{case.name}-{name.split('.')[0]}.*spv")).rename(plain)
        optimize(plain, optimized, case.target_env)
        if "types_float16" in case.sources[name]:
            add_rounding_modes(plain, case.target_env)
    if not folder_of(cache, case).exists():
        folder.rename(folder_of(cache, case))


def compile_missing(cache: Path, cases: list[Case]) -> None:
    """One glslc process takes many shaders, since starting it costs more than a shader does."""
    missing = [case for case in cases if not folder_of(cache, case).exists()]
    for target_env in sorted({case.target_env for case in missing}):
        batch = [case for case in missing if case.target_env == target_env]
        sources = {f"{case.name}-{name}": text for case in batch
                   for name, text in case.sources.items()}
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            for name, text in sources.items():
                Path(scratch, name).write_text(text)
            commands = [["spirv-as", "--target-env", target_env, name, "-o", f"{name}.spv"]
                        for name in sources if name.endswith(".spvasm")]
            for command in commands or [["glslc", "-c", f"--target-env={target_env}", *sources]]:
                subprocess.run(command, cwd=scratch, check=True)
            for case in batch:
                store(cache, case, Path(scratch))
