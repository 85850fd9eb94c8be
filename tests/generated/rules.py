"""What the validator lets through: rules that it does not check, and shapes that drivers fail on.

Compilers make some of these too, so a result is only held to have no kind that its input lacks.
"""
from collections.abc import Callable, Iterable
from itertools import combinations
from pathlib import Path

from assembly import Assembly, Instruction
from statements import GUARD_MARK, GUARDED_MARK

HANDLE_TYPES = ("OpTypeImage", "OpTypeSampler", "OpTypeSampledImage")
LARGE_ARRAY = 16  # elements
ARRAYED = {"TessellationControl": ["Input", "Output"], "TessellationEvaluation": ["Input"],
           "Geometry": ["Input"], "MeshEXT": ["Output"]}


def reach(starts: list[str], step: Callable[[str], Iterable[str]]) -> set[str]:
    found, pending = set(), list(starts)
    while pending:
        if (label := pending.pop()) not in found:
            found.add(label)
            pending += step(label)
    return found


def handle_leaves_its_block(module: Assembly) -> bool:
    homes = {inst.result: label for label, block in module.blocks.items() for inst in block
             if inst.result and module.type_of(inst.result).op in HANDLE_TYPES}
    return any(homes[name] != label or inst.op in ("OpPhi", "OpSelect")
               for label, block in module.blocks.items() for inst in block
               for name in inst.operands if name in homes)


def rounded_value_is_not_just_stored(module: Assembly) -> bool:
    return not all(module.is_output_store(user) for inst in module.code
                   if inst.op == "OpDecorate" and inst.operands[1] == "FPRoundingMode"
                   for user in module.users(inst.operands[0]))


def takes(module: Assembly, inst: Instruction, mark: int) -> bool:
    return any(module.op(name) == "OpConstant" and module.definitions[name].operands[1] == str(mark)
               for name in inst.operands)


def partial_operation_leaves_its_guard(module: Assembly) -> bool:
    """The generator marks a guard's comparison, and what it guards, each with a constant."""
    def around_guards(label: str) -> list[str]:
        last = module.blocks[label][-1]
        if last.op == "OpBranchConditional" and module.merge_of(label):
            if takes(module, module.definitions[last.operands[0]], GUARD_MARK):
                return module.merge_of(label)
        return module.successors(label)

    def is_guarded_kind(inst: Instruction) -> bool:
        if inst.op == "OpConvertFToS":
            return takes(module, module.definitions[inst.operands[1]], GUARDED_MARK)
        return inst.op == "OpSDiv" and takes(module, inst, GUARDED_MARK)

    return any(is_guarded_kind(inst) for label in reach(module.entries, around_guards)
               for inst in module.blocks[label])


def uses_an_undefined_value(module: Assembly) -> bool:
    undefined = {inst.result for inst in module.code if inst.op == "OpUndef"}
    return any(undefined.intersection(inst.operands)
               or (inst.op == "OpVectorShuffle" and str(2**32 - 1) in inst.operands)
               for inst in module.code if inst.op not in ("OpName", "OpDecorate"))


def switch_runs_once(module: Assembly) -> bool:
    return any(inst.op == "OpSwitch" and len(inst.operands) == 2 for inst in module.code)


def switches_on_a_specialization_expression(module: Assembly) -> bool:
    return any(inst.op == "OpSwitch" and module.op(inst.operands[0]) == "OpSpecConstantOp"
               for inst in module.code)


def unreachable_lies_in_a_loop(module: Assembly) -> bool:
    def body(header: str, merge: str) -> set[str]:
        return reach([header], lambda label: {*module.successors(label), *module.merge_of(label)}
                     - {merge})

    return any(module.blocks[label][-1].op == "OpUnreachable"
               for header, block in module.blocks.items() for inst in block
               if inst.op == "OpLoopMerge" for label in body(header, inst.operands[0]))


def has_a_large_private_array(module: Assembly) -> bool:
    pointees = [module.definitions[module.type_of(inst.result).operands[1]] for inst in module.code
                if inst.op == "OpVariable" and inst.operands[1] == "Private"]
    return any(int(module.definitions[pointee.operands[1]].operands[1]) > LARGE_ARRAY
               for pointee in pointees if pointee.op == "OpTypeArray")


def steps(module: Assembly, chain: Instruction) -> Iterable[tuple[Instruction, Instruction]]:
    """Each index, after the type that it chooses from."""
    type_ = module.definitions[module.type_of(chain.operands[1]).operands[1]]
    for index in (module.definitions[name] for name in chain.operands[2:]):
        yield type_, index
        member = int(index.operands[1]) if type_.op == "OpTypeStruct" else 0
        type_ = module.definitions[type_.operands[member]]


def constant_index_precedes_a_run_time_one(module: Assembly) -> bool:
    """Within an input or output. The index of a vertex does not count."""
    model = next(inst.operands[0] for inst in module.code if inst.op == "OpEntryPoint")
    arrayed = ARRAYED.get(model, [])

    def has_that_order(chain: Instruction, skipped: int) -> bool:
        indices = [index for type_, index in steps(module, chain)
                   if type_.op in ("OpTypeArray", "OpTypeMatrix")][skipped:]
        return any(earlier.op == "OpConstant" and earlier.operands[1] != "0"
                   and "Constant" not in later.op for earlier, later in combinations(indices, 2))

    return any(has_that_order(inst, storage in arrayed)
               for inst in module.code if inst.op == "OpAccessChain"
               and (storage := module.type_of(inst.result).operands[0]) in ("Input", "Output"))


def stores_to_a_lane_of_a_wide_output(module: Assembly) -> bool:
    def is_wide_vector(type_: Instruction) -> bool:
        return (type_.op == "OpTypeVector"
                and module.definitions[type_.operands[0]].operands[0] == "64")

    return any(is_wide_vector(type_) for inst in module.code if inst.op == "OpAccessChain"
               and module.type_of(inst.result).operands[0] == "Output"
               for type_, _ in steps(module, inst))


FAULTS = [handle_leaves_its_block, rounded_value_is_not_just_stored,
          partial_operation_leaves_its_guard, uses_an_undefined_value, switch_runs_once,
          switches_on_a_specialization_expression, unreachable_lies_in_a_loop,
          has_a_large_private_array, constant_index_precedes_a_run_time_one,
          stores_to_a_lane_of_a_wide_output]


def gained_faults(original: Path, linked: Path) -> list[str]:
    after = Assembly(linked)
    found = [fault for fault in FAULTS if fault(after)]
    return [fault.__name__.replace("_", " ") for fault in found if not fault(Assembly(original))]
