"""What a kernel does with each parameter, which says what a plausible value for it is."""

from __future__ import annotations

from triton_ascend_lint.kernel.trace import Op, Trace
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.kernel.types import TypeRef
from triton_ascend_lint.symbolic.expr import Atom, Expr
from triton_ascend_lint.target.dtypes import FLOATS, INT32, INT64, DType

#: A value for each option of an operation that takes a string.
_STRING_OPTIONS = {"input_precision": "ieee", "cache_modifier": "", "eviction_policy": "", "padding_option": "zero"}


class Roles:
    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        #: For each parameter that sizes a tile, the most axes that such a tile has.
        self.tile_ranks: dict[str, int] = {}
        self.extents: list[Expr] = []
        makers = [op for op in trace.find("arange", Trait.CREATES, Trait.WINDOWS, "reshape") if op.args]
        self._stepping = {each for op in trace.find("loop", "advance", "mul") for each in self._stepping_in(op)}
        ranks: dict[Expr, int] = {}
        for op in trace.ops:
            shape = [each for each in getattr(op.result, "shape", None) or () if each.constant != 1]
            ranks.update({each: max(len(shape), ranks.get(each, 0)) for each in shape})
        for op in makers:
            pointer = op.result.pointer
            shape = list(pointer.block.shape if pointer and pointer.block else op.result.shape or ())
            self.extents += shape
            sizing = op.args.get("block_shape") or op.args.get("shape") or op.args.get("end")
            for name in (name for part in (sizing.parts if sizing else ()) for name in _parameters_of(part.op)):
                self.tile_ranks[name] = max(self.tile_ranks.get(name, 1), *(ranks.get(each, 1) for each in shape), 1)

    def is_stepped(self, name: str) -> bool:
        """Whether a loop or the grid steps by it, so that its tile need not cover a whole axis."""
        return name in self._stepping

    @staticmethod
    def _stepping_in(op: Op) -> list[str]:
        if op.name != "mul":
            step = op.args.get("step") or op.args.get("offsets")
            return [name for each in (step.parts if step else ()) for name in _parameters_of(each.op)]
        counts = any(
            each.kind in ("pid", "loop", "programs")
            for value in op.inputs
            if value.expr and not value.shape
            for each in value.expr.atoms()
        )
        return [name for each in op.inputs for name in _parameters_of(each.op)] if counts else []

    def _uses(self, name: str) -> list[tuple[Op, str]]:
        """Each operation that takes the parameter itself, with the argument that it is there."""
        param = self._trace.parameters[name]
        return [(op, argument) for op in param.users for argument, value in op.args.items() if value.op is param]

    def _compared_with(self, name: str) -> list[object]:
        tests = (op for op, _ in self._uses(name) if op.name in ("static_test", "eq", "ne"))
        return [each.denotes or each.constant for op in tests for each in op.inputs if each.op is None]

    def is_dtype(self, name: str) -> bool:
        is_asked_for = any(argument in ("dtype", "out_dtype", "element_ty") for _, argument in self._uses(name))
        return is_asked_for or any(isinstance(each, TypeRef) for each in self._compared_with(name))

    def strings(self, name: str) -> list[str]:
        options = [_STRING_OPTIONS[argument] for _, argument in self._uses(name) if argument in _STRING_OPTIONS]
        return options + [each for each in self._compared_with(name) if isinstance(each, str)]

    def codes(self, name: str) -> list[int]:
        """The numbers that it is compared with, when that is all that it is for."""
        is_code = all(op.name in ("eq", "ne") for op, _ in self._uses(name))
        return [each for each in self._compared_with(name) if isinstance(each, int)] if is_code else []

    def is_flag(self, name: str) -> bool:
        return all(
            op.is_a(Trait.LOGIC, "branch", "bool_chain") or argument == "condition" for op, argument in self._uses(name)
        )

    def meets_floats(self, name: str) -> bool:
        param = self._trace.parameters[name]
        if param.users and all(op.name == "cast" and op.result.types.within(FLOATS) for op in param.users):
            return True
        for op in param.downstream(lambda each: each.is_a(Trait.ARITHMETIC, "neg", "scalar") and not each.result.shape):
            if op.is_a(Trait.MATH) or any(each.types.within(FLOATS) for each in op.inputs if not each.pointer):
                return True
        return False

    def is_unrolled(self, name: str) -> bool:
        loops = (op for op in self._trace.find("loop") if op.label == "static_range")
        return any(name in _parameters_of(op.args["stop"].op) for op in loops)

    def is_accessed(self, name: str) -> bool:
        pointers = (op.operand.pointer for op in self._trace.find(Trait.ACCESSES))
        return any(each and name in each.bases for each in pointers)

    def integers_in(self, name: str) -> DType | None:
        """The dtype of a pointer whose values become addresses, or are copied as they are into a tensor of integers."""
        loads = (op for op in self._trace.find("load") if op.operand.pointer and name in op.operand.pointer.bases)
        for op in (op for load in loads for op in load.downstream(lambda each: each.name == "merge")):
            if op.name == "cast" and op.result.pointer:
                return INT64
            if op.name == "store" and op.operand.types.only in (INT32, INT64):
                return op.operand.types.only
        return None

    def unit_strides(self, integers: dict[str, Atom]) -> set[str]:
        """Of some unknown integers, those that are 1 when each tensor is contiguous.

        In an access whose lanes all have a stride, that is the last one in the parameters' order.
        """
        order, last, others = list(dict.fromkeys(integers.values())), set(), set()
        for op in self._trace.find(Trait.ACCESSES, "make_block_ptr"):
            if "strides" in op.args:
                steps = [each.as_expr() for each in op.args["strides"].parts]
            elif op.operand.expr is not None and op.operand.shape:
                steps = _steps_of_lanes(op.operand.expr)
            else:
                continue
            found = [atom for atom in order if any(each.atom == atom for each in steps)]
            if found and all(each.constant is None for each in steps):
                last.add(found.pop())
            others.update(found)
        return {name for name, atom in integers.items() if atom in last - others}


def _steps_of_lanes(address: Expr) -> list[Expr]:
    return [address.coefficient(each) for each in address.factors() if each.axes]


def _parameters_of(op: Op | None) -> list[str]:
    """The `constexpr` parameters that a constant is made from."""
    sources = (op, *op.upstream(lambda each: each.result.constexpr)) if op and op.result.constexpr else ()
    return [each.label for each in sources if each.name == "param" and each.result.constexpr]
