"""A module as spirv-dis prints it."""
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Instruction:
    result: str  # empty if it has none
    op: str
    operands: list[str]  # the result's type comes first


class Assembly:
    def __init__(self, path: Path) -> None:
        self.text = subprocess.run(["spirv-dis", "--raw-id", "--no-header", path], check=True,
                                   capture_output=True, text=True).stdout
        self.code: list[Instruction] = []
        self.blocks: dict[str, list[Instruction]] = {}
        self.entries: list[str] = []  # each function's first block
        block = None
        for words in filter(None, map(str.split, self.text.splitlines())):
            result, _, op, *operands = words if "=" in words[1:2] else ["", "", *words]
            self.code.append(Instruction(result, op, operands))
            if op == "OpLabel":
                self.entries += [result] * (block is None)
                block = self.blocks[result] = []
            elif op == "OpFunctionEnd":
                block = None
            elif block is not None:
                block.append(self.code[-1])
        self.definitions = {inst.result: inst for inst in self.code if inst.result}

    def op(self, name: str) -> str:
        return self.definitions[name].op if name in self.definitions else ""

    def type_of(self, value: str) -> Instruction:
        return self.definitions[self.definitions[value].operands[0]]

    def users(self, value: str) -> list[Instruction]:
        return [inst for block in self.blocks.values() for inst in block if value in inst.operands]

    def is_output_store(self, inst: Instruction) -> bool:
        return inst.op == "OpStore" and self.type_of(inst.operands[0]).operands[0] == "Output"

    def is_half(self, type_: Instruction) -> bool:
        if type_.op == "OpTypeVector":
            type_ = self.definitions[type_.operands[0]]
        return type_.op == "OpTypeFloat" and type_.operands == ["16"]

    def merge_of(self, label: str) -> list[str]:
        """The merge block that a header names, and a loop's continue target."""
        return [name for inst in self.blocks[label] if inst.op.endswith("Merge")
                for name in inst.operands if name in self.blocks]

    def successors(self, label: str) -> list[str]:
        return [name for name in self.blocks[label][-1].operands if name in self.blocks]
