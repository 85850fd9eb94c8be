"""Fragment shaders in assembly, with all the structured control flow that SPIR-V allows.

Compilers each use a part of that. Most blocks are empty, so that a branch often matters only for
what it skips.
"""
from dataclasses import dataclass, field, replace
from random import Random

PREAMBLE = """OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %input %output
OpExecutionMode %main OriginUpperLeft
OpDecorate %input Location 0
OpDecorate %input Flat
OpDecorate %output Location 0
OpDecorate %switch SpecId 0
OpDecorate %other SpecId 1
OpDecorate %count SpecId 2
%void = OpTypeVoid
%bool = OpTypeBool
%int = OpTypeInt 32 1
%ivec4 = OpTypeVector %int 4
%to_local = OpTypePointer Function %int
%to_private = OpTypePointer Private %int
%to_input = OpTypePointer Input %int
%to_output = OpTypePointer Output %int
%to_inputs = OpTypePointer Input %ivec4
%to_outputs = OpTypePointer Output %ivec4
%entry = OpTypeFunction %void
%gives_void = OpTypeFunction %void %int %to_local
%gives_int = OpTypeFunction %int %int %to_local
%true = OpConstantTrue %bool
%false = OpConstantFalse %bool
%switch = OpSpecConstantTrue %bool
%other = OpSpecConstantFalse %bool
%count = OpSpecConstant %int 1
%c0 = OpConstant %int 0
%c1 = OpConstant %int 1
%c2 = OpConstant %int 2
%c3 = OpConstant %int 3
%zeros = OpConstantNull %ivec4
%input = OpVariable %to_inputs Input
%output = OpVariable %to_outputs Output %zeros
%private = OpVariable %to_private Private %c1"""
CONSTANTS = ["%c0", "%c1", "%c2", "%c3"]


@dataclass(eq=False)
class Block:
    label: str
    lines: list[str] = field(default_factory=list)
    sources: list["Block"] = field(default_factory=list)
    values: list[str] = field(default_factory=list)  # those that are at hand at its end
    above: list["Block"] = field(default_factory=list)  # must come before it
    is_reached: bool = False


@dataclass(frozen=True)
class Exits:
    depth: int
    jumps: tuple[Block, ...] = ()  # a break, a continue
    merge: tuple[Block, ...] = ()  # of the innermost construct, if that is a selection
    may_leave: bool = True  # not from a continue construct


class Flow:
    may_discard = True
    depth = 3  # of the constructs in main

    def __init__(self, random: Random) -> None:
        self.random = random
        self.count = 0
        self.busy = random.choice([0.1, 0.3, 0.7])
        self.exit_rate = random.choice([0.1, 0.3])
        self.callees: list[tuple[str, str]] = []
        self.type_of: dict[str, str] = {}
        self.blocks: list[Block] = []
        self.loop_exits: list[Block] = []
        self.variables: list[str] = []
        self.result = ""
        self.entries = ["%main"]

    def module(self) -> str:
        names = [f"%f{i}" for i in range(self.random.choice([0, 0, 1, 2, 3]))]
        functions = [self.function(name) for name in names + self.entries]
        return "\n".join([self.preamble(), *functions, ""])

    def preamble(self) -> str:
        return PREAMBLE

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def name(self) -> str:
        self.count += 1
        return f"%n{self.count}"

    def new_block(self) -> Block:
        return Block(self.name())

    def emit(self, text: str) -> None:
        self.blocks[-1].lines.append(text)

    def compute(self, text: str) -> str:
        name = self.name()
        self.emit(f"{name} = {text}")
        self.type_of[name] = text.split()[1][1:]
        self.blocks[-1].values.append(name)
        return name

    def values_in(self, block: Block, kind: str) -> list[str]:
        return [value for value in block.values if self.type_of[value] == kind]

    def at_hand(self, block: Block, kind: str) -> str:
        return self.random.choice(self.values_in(block, kind)[-3:] * 2 + [*CONSTANTS, "%count"])

    def any_kind(self) -> str:
        return "int"

    def place(self, storage: str) -> str:
        lane = self.random.choice(CONSTANTS)
        return self.compute(f"OpAccessChain %to_{storage} %{storage} {lane}")

    def pointer(self, storage: str) -> str:
        return self.place(storage) if self.chance(0.5) else self.random.choice(self.variables)

    def load(self, pointer: str) -> str:
        return self.compute(f"OpLoad %int {pointer}")

    def value(self, kind: str = "int") -> str:
        if self.chance(0.5):
            return self.at_hand(self.blocks[-1], kind)
        return self.load(self.pointer("input"))

    def condition(self) -> str:
        if self.chance(0.3):
            return self.random.choice(["%true", "%false", "%switch", "%switch", "%other"])
        left = self.load(self.place("input")) if self.chance(0.6) else self.value()
        comparison = self.random.choice(["OpIEqual", "OpSLessThan"])
        return self.compute(f"{comparison} %bool {left} {self.value()}")

    def work(self) -> None:
        while self.chance(self.busy):
            value = self.value()
            if self.chance(0.4):
                operation = self.random.choice(["OpIAdd", "OpIMul"])
                value = self.compute(f"{operation} %int {value} {self.value()}")
            if self.callees and self.chance(0.3):
                callee, result = self.random.choice(self.callees)
                self.compute(f"OpFunctionCall %{result} {callee} {value} {self.variables[0]}")
            elif self.chance(0.8):
                self.emit(f"OpStore {self.pointer('output')} {value}")

    def begin(self, block: Block, header: Block | None = None, phi_rate: float = 0.3) -> None:
        reached = [source for source in block.sources if source.is_reached]
        block.is_reached = bool(reached)
        if reached:
            block.values = [v for v in reached[0].values if all(v in s.values for s in reached)]
            block.above = [b for b in [*reached[0].above, reached[0]]
                           if all(b in [*s.above, s] for s in reached)]
        else:
            block.above = list(self.blocks)
        block.above += [header] if header else []
        self.blocks.append(block)
        while block.sources and self.chance(phi_rate):
            kind = self.any_kind()
            pairs = [f"{self.at_hand(source, kind)} {source.label}" for source in block.sources]
            self.compute(f"OpPhi %{kind} " + " ".join(pairs))

    def end(self, text: str, *targets: Block) -> None:
        self.emit(text.format(*[target.label for target in targets]))
        for target in dict.fromkeys(targets):
            target.sources.append(self.blocks[-1])

    def branch(self, condition: str, one: Block, other: Block) -> None:
        self.end(f"OpBranchConditional {condition} {{}} {{}}", *self.random.sample([one, other], 2))

    def leave_function(self) -> None:
        is_void = self.result == "void"
        self.end("OpReturn" if is_void else f"OpReturnValue {self.value(self.result)}")

    def finish(self, exits: Exits, target: Block) -> None:
        if not exits.may_leave or not self.chance(self.exit_rate):
            self.end("OpBranch {}", target)
        elif exits.jumps and self.chance(0.6):
            self.end("OpBranch {}", self.random.choice(exits.jumps))
        elif self.may_discard and self.chance(0.1):
            self.end("OpKill")
        else:
            self.leave_function()

    def arm(self, block: Block, exits: Exits, target: Block) -> None:
        self.begin(block)
        self.sequence(exits)
        self.finish(exits, target)

    def selection(self, exits: Exits) -> None:
        condition, header, merge = self.condition(), self.blocks[-1], self.new_block()
        arms = [self.new_block() for _ in range(self.random.randint(1, 2))]
        self.emit(f"OpSelectionMerge {merge.label} None")
        self.branch(condition, arms[0], arms[1] if arms[1:] else
                    self.random.choice([merge, merge, merge, arms[0], *exits.jumps]))
        for block in arms:
            self.arm(block, replace(exits, depth=exits.depth - 1, merge=(merge,)), merge)
        self.begin(merge, header)

    def switch(self, exits: Exits) -> None:
        selector, header, merge = self.value(), self.blocks[-1], self.new_block()
        cases = [self.new_block() for _ in range(self.random.randint(1, 3))]
        labelled = [case for case in cases for _ in range(1 + self.chance(0.2))]
        default = labelled.pop() if self.chance(0.5) else merge
        literals = self.random.sample(range(6), len(labelled))
        self.emit(f"OpSelectionMerge {merge.label} None")
        pairs = " ".join(f"{literal} {{}}" for literal in literals)
        self.end(f"OpSwitch {selector} {{}} {pairs}", default, *labelled)
        inner = replace(exits, depth=exits.depth - 1, merge=(),
                        jumps=(merge, *[jump for jump in exits.jumps if jump in self.loop_exits]))
        for case, following in zip(cases, [*cases[1:], merge]):
            self.arm(case, inner, following if self.chance(0.3) else merge)
        self.begin(merge, header)

    def loop(self, exits: Exits) -> None:
        """Its counter is tested in the header, after that, or before the back edge."""
        header, body, again, merge = (self.new_block() for _ in range(4))
        counter, following, bound = self.name(), self.name(), self.value()
        carried, kind, before = self.name(), self.any_kind(), self.blocks[-1]
        self.type_of |= {counter: "int", carried: kind}
        self.end("OpBranch {}", header)
        self.begin(header, phi_rate=0)
        header.values += [counter, carried]
        self.emit(f"{following} = OpIAdd %int {counter} %c1")
        self.work()
        limit = self.compute(f"OpBitwiseAnd %int {bound} %c3")
        goes_on = self.chance(0.5)
        comparison = "OpSLessThan" if goes_on else "OpSGreaterThanEqual"
        test = self.compute(f"{comparison} %bool {counter} {limit}")
        where = self.random.choice(["header", "body", "back", "header", "body", "back", "alone"])

        def go_to(block: Block, is_tested: bool) -> None:
            if is_tested:
                targets = (block, merge) if goes_on else (merge, block)
                self.end(f"OpBranchConditional {test} {{}} {{}}", *targets)
            else:
                self.end("OpBranch {}", block)

        self.emit(f"OpLoopMerge {merge.label} {(header if where == 'alone' else again).label} None")
        if where != "alone":
            go_to(body, where == "header")
            if where == "body":
                self.begin(body)
                go_to(body := self.new_block(), True)
            self.loop_exits += [merge, again]
            jumps = (merge, again) if exits.may_leave else ()
            self.arm(body, Exits(exits.depth - 1, jumps, may_leave=exits.may_leave), again)
            self.begin(again, header)
            if again.is_reached:
                self.sequence(Exits(exits.depth - 2, may_leave=False))
        go_to(header, where in ("back", "alone"))
        last = self.blocks[-1]
        for phi, first, later in [(counter, self.random.choice(CONSTANTS[:2]), following),
                                  (carried, self.at_hand(before, kind), self.at_hand(last, kind))]:
            pairs = f"{first} {before.label} {later} {last.label}"
            header.lines.insert(0, f"{phi} = OpPhi %{self.type_of[phi]} {pairs}")
        self.begin(merge, header)

    def sequence(self, exits: Exits) -> None:
        self.work()
        for _ in range(self.random.choice([0, 1, 1, 2]) + (exits.depth == 3)):
            ways_out = exits.jumps + exits.merge
            if ways_out and exits.may_leave and self.chance(0.25):
                rest = self.new_block()
                self.branch(self.condition(), self.random.choice(ways_out), rest)
                self.begin(rest)
            elif exits.depth > 0:
                self.random.choices([self.selection, self.loop, self.switch], [3, 2, 1])[0](exits)
            self.work()

    def ordered_blocks(self) -> list[Block]:
        """As they were made, or in any order in which each follows its dominators."""
        if self.chance(0.6):
            return self.blocks
        placed: list[Block] = []
        while ready := [block for block in self.blocks
                        if block not in placed and all(above in placed for above in block.above)]:
            placed.append(self.random.choice(ready))
        return placed

    def parameter(self, kind: str) -> str:
        name = self.name()
        self.type_of[name] = kind
        self.blocks[0].values.append(name)
        return f"{name} = OpFunctionParameter %{kind}"

    def open_function(self, name: str) -> list[str]:
        """Declares its variables, and returns the lines that come before its first block."""
        self.variables = [self.compute("OpVariable %to_local Function %c0") for _ in range(2)]
        self.variables.append("%private")
        self.result = "void" if name == "%main" or self.chance(0.5) else "int"
        if name == "%main":
            return ["%main = OpFunction %void None %entry"]
        parameters = [self.parameter("int"), self.parameter("to_local")]
        self.variables.append(self.blocks[0].values[-1])
        return [f"{name} = OpFunction %{self.result} None %gives_{self.result}", *parameters]

    def conclude(self, name: str) -> None:
        if name == "%main" or self.chance(0.5):
            self.emit(f"OpStore {self.place('output')} {self.value()}")

    def function(self, name: str) -> str:
        self.blocks = [Block(self.name(), is_reached=True)]
        lines = self.open_function(name)
        self.sequence(Exits(self.depth if name in self.entries else self.depth - 1))
        self.conclude(name)
        self.leave_function()
        self.callees += [(name, self.result)] * (name not in self.entries)
        for block in self.ordered_blocks():
            lines += [f"{block.label} = OpLabel", *block.lines]
        return "\n".join([*lines, "OpFunctionEnd"])
