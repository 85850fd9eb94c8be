"""Where the benchmark's pipelines come from. Each source gives {name: stage files}."""
import json
import re
import struct
import subprocess
import sys
from pathlib import Path

Pipelines = dict[str, list[Path]]

INSTALLED_MAME = Path("/usr/share/games/mame/bgfx")
MAGIC, OP_FUNCTION, OP_FUNCTION_END = (struct.pack("<I", word)
                                       for word in (0x07230203, 0x50036, 0x10038))
STRING = r'("(?:\\.|[^"\\])*")'


def read_loose_json(path: Path) -> dict:
    """Reads JSON that may have comments and trailing commas."""
    data = path.read_bytes()
    text = data.decode(json.detect_encoding(data))
    for extra in r"//[^\n]*|/\*.*?\*/", r",(?=\s*[\]}])":
        text = re.sub(f"{STRING}|{extra}", lambda found: found[1] or "", text, flags=re.S)
    return json.loads(text)


def manifest(path: Path) -> Pipelines:
    """Takes the stages and leaves the options, which SPIRV-Tools has no match for."""
    def file(stage: object) -> Path:
        name = stage["file"] if isinstance(stage, dict) else str(stage)
        return path.parent / name.replace("\\", "/")

    try:
        return {pipeline.get("name", str(index)): [file(stage) for stage in pipeline["stages"]]
                for index, pipeline in enumerate(read_loose_json(path)["pipelines"])}
    except (OSError, ValueError) as error:
        sys.exit(f"{path}: {error}")
    except (KeyError, TypeError, AttributeError):
        sys.exit(f"{path}: not a manifest; `spvlink check {path}` says why")


def embedded_module(container: bytes) -> bytes:
    """A module ends at the first OpFunctionEnd that no OpFunction follows."""
    start = container.index(MAGIC)
    at, last = start + 20, b""
    while last != OP_FUNCTION_END or container.startswith(OP_FUNCTION, at):
        last = container[at:at + 4]
        at += 4 * max(1, struct.unpack("<I", last)[0] >> 16)
    return container[start:at]


def mame_data(cache: Path) -> Path:
    """The bgfx folder of Debian's mame-data, unpacked into the cache unless it is installed."""
    unpacked = cache / INSTALLED_MAME.relative_to("/")
    if INSTALLED_MAME.is_dir():
        return INSTALLED_MAME
    if not unpacked.is_dir():
        try:
            subprocess.run(["apt-get", "download", "mame-data"], cwd=cache, check=True,
                           stdout=sys.stderr)
            subprocess.run(["dpkg-deb", "-x", max(cache.glob("*.deb")), cache], check=True)
        except (OSError, subprocess.CalledProcessError):
            sys.exit("Debian's mame-data could not be fetched. Run `apt-get update` first.")
    return unpacked


def mame(cache: Path) -> Pipelines:
    """The distinct vertex and fragment pairs that MAME's effects name."""
    (cache / "modules").mkdir(parents=True, exist_ok=True)
    root = mame_data(cache)
    pipelines: Pipelines = {}
    seen = set()
    for effect in sorted((root / "effects").rglob("*.json")):
        names = dict(re.findall(r'"(vertex|fragment|pixel)"\s*:\s*"(.*?)"',
                                effect.read_text(errors="replace")))
        containers = [root / f"shaders/spirv/{name}.bin"
                      for name in (names.get("vertex"), names.get("fragment", names.get("pixel")))]
        if not all(container.is_file() for container in containers):
            continue
        modules = tuple(embedded_module(container.read_bytes()) for container in containers)
        if modules in seen:
            continue
        seen.add(modules)
        files = [cache / f"modules/{len(seen)}.{stage}.spv" for stage in ("vert", "frag")]
        for file, module in zip(files, modules):
            file.write_bytes(module)
        pipelines[str(effect.relative_to(root))] = files
    return pipelines


def filament_tool(*command: object, cwd: Path) -> str:
    try:
        return subprocess.run([str(word) for word in command], cwd=cwd, check=True,
                              capture_output=True, text=True).stdout
    except FileNotFoundError:
        sys.exit("This needs Debian's libfilament-tools.")
    except subprocess.CalledProcessError as error:
        sys.exit(f"{command[0]} failed: {error.stderr}")


def filament(cache: Path) -> Pipelines:
    """Each fragment variant of each material, unoptimized, after its vertex variant."""
    depth, fog_and_shadow_filter = 0x10, 0x60  # bits of a variant; a vertex stage ignores the last
    pipelines: Pipelines = {}
    for material in sorted(Path(__file__).resolve().with_name("materials").glob("*.mat")):
        folder = cache / material.stem
        folder.mkdir(parents=True, exist_ok=True)
        filament_tool("matc", "-g", "-a", "vulkan", "-p", "desktop", "-o", "package", material,
                      cwd=folder)
        listing = filament_tool("matinfo", "package", cwd=folder)
        files = {}
        for index, stage, variant in re.findall(r"#(\d+) +\w+ +([vf]s) (0x\w+)", listing):
            filament_tool("matinfo", f"--dump-binary={index}", "package", cwd=folder)
            files[stage, int(variant, 16)] = (folder / "out.spv").replace(
                folder / f"{stage}_{variant}.spv")
        for (stage, bits), file in files.items():
            if stage == "fs":
                vertex = files["vs", bits if bits & depth else bits & ~fog_and_shadow_filter]
                pipelines[f"{material.stem}/{bits:02x}"] = [vertex, file]
    return pipelines


NAMED = {"corpus": lambda build: manifest(build / "corpus/manifest.json"),
         "mame": lambda build: mame(build / "bench/mame"),
         "filament": lambda build: filament(build / "bench/filament")}


def find(source: str, build: Path) -> Pipelines:
    """One of NAMED, or else a manifest."""
    return NAMED[source](build) if source in NAMED else manifest(Path(source))
