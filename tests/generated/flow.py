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
    values: list[str] = field(default_factory=list)  # integers that are at hand at its end
    above: list["Block"] = field(default_factory=list)  # must come before it
    is_reached: bool = False


@dataclass(frozen=True)
class Exits:
    depth: int
    jumps: tuple[Block, ...] = ()  # a break, a continue
    merge: tuple[Block, ...] = ()  # of the innermost construct, if that is a selection
    may_leave: bool = True  # not from a continue construct


class Flow:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.count = 0
        self.busy = random.choice([0.1, 0.3, 0.7])
        self.exit_rate = random.choice([0.1, 0.3])
        self.callees: list[tuple[str, str]] = []
        self.blocks: list[Block] = []
        self.loop_exits: list[Block] = []
        self.variables: list[str] = []
        self.result = ""
        functions = [self.function(f"%f{i}") for i in range(random.choice([0, 0, 1, 2, 3]))]
        self.text = "\n".join([PREAMBLE, *functions, self.function("%main"), ""])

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
        if text.split()[1] == "%int":
            self.blocks[-1].values.append(name)
        return name

    def at_hand(self, block: Block) -> str:
        return self.random.choice(block.values[-3:] * 2 + CONSTANTS)

    def place(self, storage: str) -> str:
        lane = self.random.choice(CONSTANTS)
        return self.compute(f"OpAccessChain %to_{storage} %{storage} {lane}")

    def pointer(self, storage: str) -> str:
        return self.place(storage) if self.chance(0.5) else self.random.choice(self.variables)

    def load(self, pointer: str) -> str:
        return self.compute(f"OpLoad %int {pointer}")

    def value(self) -> str:
        if self.chance(0.5):
            return self.at_hand(self.blocks[-1])
        return self.load(self.pointer("input"))

    def condition(self) -> str:
        if self.chance(0.2):
            return self.random.choice(["%true", "%false", "%switch"])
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

    def begin(self, block: Block, header: Block | None = None) -> None:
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
        while block.sources and self.chance(0.3):
            pairs = [f"{self.at_hand(source)} {source.label}" for source in block.sources]
            self.compute("OpPhi %int " + " ".join(pairs))

    def end(self, text: str, *targets: Block) -> None:
        self.emit(text.format(*[target.label for target in targets]))
        for target in dict.fromkeys(targets):
            target.sources.append(self.blocks[-1])

    def branch(self, condition: str, one: Block, other: Block) -> None:
        self.end(f"OpBranchConditional {condition} {{}} {{}}", *self.random.sample([one, other], 2))

    def leave_function(self) -> None:
        self.end("OpReturn" if self.result == "void" else f"OpReturnValue {self.value()}")

    def finish(self, exits: Exits, target: Block) -> None:
        if not exits.may_leave or not self.chance(self.exit_rate):
            self.end("OpBranch {}", target)
        elif exits.jumps and self.chance(0.6):
            self.end("OpBranch {}", self.random.choice(exits.jumps))
        elif self.chance(0.1):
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
        first = f"{self.random.choice(CONSTANTS[:2])} {self.blocks[-1].label}"
        self.end("OpBranch {}", header)
        self.begin(header)
        header.values = [v for v in header.values if v in header.sources[0].values] + [counter]
        header.lines = [f"{following} = OpIAdd %int {counter} %c1"]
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
        last = self.blocks[-1].label
        header.lines.insert(0, f"{counter} = OpPhi %int {first} {following} {last}")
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

    def function(self, name: str) -> str:
        is_main = name == "%main"
        self.result = "void" if is_main or self.chance(0.5) else "int"
        self.blocks = [Block(self.name(), is_reached=True)]
        self.variables = [self.compute("OpVariable %to_local Function %c0") for _ in range(2)]
        self.variables.append("%private")
        signature = "entry" if is_main else f"gives_{self.result}"
        lines = [f"{name} = OpFunction %{self.result} None %{signature}"]
        if not is_main:
            self.blocks[0].values.append(self.name())
            self.variables.append(self.name())
            lines += [f"{self.blocks[0].values[0]} = OpFunctionParameter %int",
                      f"{self.variables[-1]} = OpFunctionParameter %to_local"]
        self.sequence(Exits(3 if is_main else 2))
        if is_main or self.chance(0.5):
            self.emit(f"OpStore {self.place('output')} {self.value()}")
        self.leave_function()
        self.callees.append((name, self.result))
        for block in self.ordered_blocks():
            lines += [f"{block.label} = OpLabel", *block.lines]
        return "\n".join([*lines, "OpFunctionEnd"])
