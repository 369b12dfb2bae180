"""Where a dtype that Ascend lacks enters a kernel: a cast or constructor that picks it, or a pointer that has it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from triton_ascend_lint.kernel.attributes import TypeOfValue
from triton_ascend_lint.kernel.certainty import follows_unknown_dtype
from triton_ascend_lint.kernel.ops.memory import ACCESSES
from triton_ascend_lint.plugin import CheckedFile, Note, Op, Trace, launch_notes, listed, words
from triton_ascend_lint.target.dtypes import FP8, UNSUPPORTED, DType, in_order


class Entry(NamedTuple):
    op: Op
    dtype: DType
    #: The parameters that bring it in; none when the kernel picks the dtype itself.
    parameters: tuple[str, ...] = ()

    @property
    def is_optional(self) -> bool:
        """Whether the host passes it only on some of its paths, which tal cannot tie to the kernel's flags."""
        value = self.op.operand if self.op.name in ACCESSES else self.op.result
        return bool(self._deciding) and not value.types.within(FP8 | UNSUPPORTED)

    @property
    def subject(self) -> str:
        """The first clause of a message."""
        dtype, names = self.dtype, listed(self.parameters)
        if self.op.name == "param":
            return words("`{name}` is {dtype}", name=self.op.label, dtype=dtype)
        if self.parameters and self.is_optional:
            return words("{names} can point to {dtype}", names=names, dtype=dtype)
        if self.parameters:
            return words("{names} points to {dtype}", names=names, dtype=dtype)
        if self.op.result.pointer:
            return words("this pointer is cast to {dtype}", dtype=dtype)
        made = (
            words("cast to {dtype}", dtype=dtype)
            if self.op.name == "cast"
            else words("created as {dtype}", dtype=dtype)
        )
        return (
            words("this value can be {made}", made=made)
            if self.is_optional
            else words("this value is {made}", made=made)
        )

    @property
    def notes(self) -> list[Note]:
        return [note for name in self._deciding for note in launch_notes(self.op.trace, name)]

    @property
    def _deciding(self) -> tuple[str, ...]:
        """The parameters that it comes through, one that holds the dtype itself included."""
        chosen = self.op.args.get("dtype")
        return (chosen.op.label,) if chosen and chosen.op and chosen.op.name == "param" else self.parameters


def entries(file: CheckedFile, dtypes: frozenset[DType]) -> Iterator[Entry]:
    for trace in file.traces:
        yield from _passed(trace, dtypes)
        for op in trace.find("cast", "zeros", "full"):
            found = op.result.types.stated & dtypes
            is_same = op.name == "cast" and op.operand.types.within(dtypes)
            is_copied = isinstance(op.args["dtype"].denotes, TypeOfValue)
            if found and not is_same and not is_copied and not follows_unknown_dtype(op):
                yield Entry(op, in_order(found)[0])


def _passed(trace: Trace, dtypes: frozenset[DType]) -> Iterator[Entry]:
    """A pointer counts at its first access: one that is unused, or cast to another type first, does no harm."""
    pointers = set()
    for name, op in trace.parameters.items():
        if found := op.result.types.stated & dtypes:
            if op.result.pointer:
                pointers.add(name)
            elif op.users and not op.result.constexpr:
                yield Entry(op, in_order(found)[0], (name,))
    for op in trace.find(*ACCESSES) if pointers else ():
        address = op.operand
        names = pointers & address.pointer.bases if address.pointer else set()
        if names and (found := address.types.stated & dtypes):
            pointers -= names
            yield Entry(op, in_order(found)[0], tuple(sorted(names)))
