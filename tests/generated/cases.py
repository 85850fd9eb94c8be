"""A seed gives a pipeline, or a set of pipelines that share stages."""
from dataclasses import dataclass, field
from functools import partial
from random import Random

from affine import Affine
from boundaries import Boundary
from counting import Counting
from declarations import as_read, draw_varyings
from flow import Flow
from moves import Moves
from shapes import Shapes
from stages import Shader

ROUTES = {"vert frag": 10, "vert geom frag": 3, "vert tesc tese frag": 2,
          "vert tesc tese geom frag": 2, "mesh frag": 1, "task mesh frag": 1.5,
          "vert geom": 0.3, "vert tesc tese": 0.3}
MOVING_ROUTES = {"vert frag": 4, "vert geom frag": 1, "vert tesc tese frag": 2, "mesh frag": 1,
                 "frag": 1, "comp": 1}
SPECIAL_RATES = {"tesc": "patch ", "mesh": "perprimitiveEXT "}


@dataclass
class Case:
    name: str
    target_env: str
    sources: dict[str, str] = field(default_factory=dict)  # by file name
    pipelines: list[list[str]] = field(default_factory=list)  # file names, in stage order
    options: list[str] = field(default_factory=list)  # for the link and for verify

    def add(self, shader: Shader) -> str:
        name = f"s{len(self.sources)}.{shader.stage}"
        self.sources[name] = shader.text
        return name


def make_pipeline(seed: int) -> Case:
    name = f"pipeline-{seed}"
    random = Random(name)
    shapes = Shapes(random)
    route = random.choices(list(ROUTES), list(ROUTES.values()))[0].split()
    old_target = "mesh" not in route and random.random() < 0.5
    case = Case(name, "vulkan1.0" if old_target else "vulkan1.2")
    payload = shapes.struct(8) if "task" in route else None
    inputs, names = None, []
    for stage in route:
        rate = SPECIAL_RATES.get(stage, "")
        outputs = None if stage in ("task", "frag") else Boundary(shapes, rate)
        names.append(case.add(Shader(shapes, stage, inputs, outputs, payload)))
        inputs = outputs
    case.pipelines.append(names)
    if "frag" in route and random.random() < 0.2:
        case.options += ["--spec", random.choice(["0=true", "0=false", "1=1", "1=3"])]
    if random.random() < 0.3:
        case.options += ["--topology", "triangles"]
    return case


def make_set(seed: int) -> Case:
    """Producers and consumers on one boundary, which a middle stage may have on both sides."""
    name = f"set-{seed}"
    random = Random(name)
    shapes = Shapes(random)
    case = Case(name, "vulkan1.2")
    last = Boundary(shapes)

    def shaders(stage: str, inputs: Boundary | None, outputs: Boundary | None,
                count: int) -> list[str]:
        return [case.add(Shader(shapes, stage, inputs, outputs)) for _ in range(count)]

    direct = shaders("vert", None, last, random.randint(1, 2))
    fronts = [[vertex] for vertex in direct]
    middle = random.choices(["", "geom", "tess", "mesh"], [5, 2, 1, 1])[0]
    if middle == "mesh":
        fronts.append(shaders("mesh", None, last, 1))
    elif middle:
        first = last if random.random() < 0.5 else Boundary(shapes)
        feeders = direct if first is last else shaders("vert", None, first, random.randint(1, 2))
        if middle == "geom":
            rest = shaders("geom", first, last, 1)
        else:
            patches = Boundary(shapes, SPECIAL_RATES["tesc"])
            rest = shaders("tesc", first, patches, 1) + shaders("tese", patches, last, 1)
        fronts += [[feeder, *rest] for feeder in feeders]
    fragments = shaders("frag", last, None, random.randint(2, 3))
    pairs = {(i, random.choice(fragments)) for i in range(len(fronts))}
    pairs |= {(random.randrange(len(fronts)), fragment) for fragment in fragments}
    case.pipelines = [[*fronts[i], fragment] for i, fragment in sorted(pairs)]
    if random.random() < 0.3:
        case.pipelines.append(random.choice(fronts))
    return case


def make_compute(seed: int) -> Case:
    name = f"compute-{seed}"
    case = Case(name, "vulkan1.2" if seed % 2 else "vulkan1.0")
    case.pipelines.append([case.add(Shader(Shapes(Random(name)), "comp", None, None))])
    return case


def make_counting(seed: int) -> Case:
    name = f"counting-{seed}"
    random = Random(name)
    route = random.choices(["vert frag", "vert geom frag", "frag"], [3, 1, 2])[0].split()
    sources = {f"s{i}.{stage}": Counting(random, stage).text for i, stage in enumerate(route)}
    return Case(name, "vulkan1.2" if seed % 2 else "vulkan1.0", sources, [list(sources)])


def make_flow(seed: int) -> Case:
    name, file = f"flow-{seed}", "s0.frag.spvasm"
    return Case(name, "vulkan1.1", {file: Flow(Random(name)).module()}, [[file]])


def make_moves(seed: int, entries: int = 1) -> Case:
    name = f"{'moves' if entries == 1 else 'entries'}-{seed}"
    random = Random(name)
    route = random.choices(list(MOVING_ROUTES), list(MOVING_ROUTES.values()))[0].split()
    sources, outputs = {}, draw_varyings(random, "", route[0]) * (route[0] in ("vert", "frag"))
    for i, (stage, consumer) in enumerate(zip(route, [*route[1:], ""])):
        inputs = as_read(random, outputs, stage)
        outputs = draw_varyings(random, stage, consumer) * (stage != "comp")
        sources[f"s{i}.{stage}.spvasm"] = Moves(random, stage, inputs, outputs, entries).module()
    return Case(name, "vulkan1.2", sources, [list(sources)])


def make_affine(seed: int) -> Case:
    name = f"affine-{seed}"
    route = ["vert", "frag"] if seed % 4 else ["vert", "geom", "frag"]
    texts = Affine(Random(name), route).sources
    sources = {f"s{i}.{stage}": text for i, (stage, text) in enumerate(zip(route, texts))}
    return Case(name, "vulkan1.2", sources, [list(sources)])


MAKERS = {"pipeline": make_pipeline, "set": make_set, "compute": make_compute,
          "counting": make_counting, "flow": make_flow, "moves": make_moves,
          "entries": partial(make_moves, entries=3), "affine": make_affine}
