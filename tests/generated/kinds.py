"""The types of shaders that are written in assembly. Each is known by the name of its id."""
from functools import cache

SCALARS = {"bool": "OpTypeBool", "int": "OpTypeInt 32 1", "uint": "OpTypeInt 32 0",
           "long": "OpTypeInt 64 1", "float": "OpTypeFloat 32"}
VECTORS = {f"{scalar}{n}": [scalar] * n for scalar in SCALARS for n in (2, 3, 4)}
MATRICES = {f"mat{columns}x{rows}": [f"float{rows}"] * columns
            for columns in (2, 3) for rows in (2, 3)}
ARRAYS = {"ints": ["int"] * 2, "int2s": ["int2"] * 3, "float3s": ["float3"] * 2,
          "floats": ["float"] * 3, "grid": ["ints"] * 2, "Pairs": ["Pair"] * 2,
          "levels": ["float"] * 4, "many": ["int3"] * 23, "Large2": ["Large"] * 2}
STRUCTS = {"Pair": ["int", "int2"], "Twin": ["int", "int2"], "Light": ["float3", "float", "mat2x2"],
           "Nest": ["Pair", "ints", "float2"], "Large": ["int", "many", "float2"],
           "Carried": ["uint2", "uint2"]}
PARTS = {**dict.fromkeys(SCALARS, []), **VECTORS, **MATRICES, **ARRAYS, **STRUCTS}
TWINS = {"Pair": "Twin", "Twin": "Pair"}
# These pass the 64 and the 128 scalars that a mask holds.
LARGE = ["many", "Large", "Large2"]


def lanes(kind: str) -> int:
    return len(VECTORS.get(kind, [kind]))


def scalar_of(kind: str) -> str:
    return scalar_of(PARTS[kind][0]) if PARTS[kind] else kind


def vector(scalar: str, count: int) -> str:
    return f"{scalar}{count}" if count > 1 else scalar


def locations(kind: str) -> int:
    if kind in SCALARS or kind in VECTORS:
        return 1 + (kind in ("long3", "long4"))
    return sum(map(locations, PARTS[kind]))


@cache
def paths(whole: str, part: str) -> list[list[int]]:
    """The lists of indices that lead from the one type to the other."""
    inner = [[i, *path] for i, kind in enumerate(PARTS[whole]) for path in paths(kind, part)]
    return [[]] if whole == part else inner


def type_text(kind: str) -> str:
    parts = PARTS[kind]
    if kind in ARRAYS:
        return f"OpTypeArray %{parts[0]} %c{len(parts)}"
    if kind in STRUCTS:
        return "OpTypeStruct " + " ".join(f"%{part}" for part in parts)
    return SCALARS.get(kind) or (f"OpType{'Vector' if kind in VECTORS else 'Matrix'} "
                                 f"%{parts[0]} {len(parts)}")
