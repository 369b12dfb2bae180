"""Where a dtype that Ascend lacks enters a kernel: a cast or constructor that picks it, or a pointer that has it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from triton_ascend_lint.plugin import CheckedFile, Note, Op, Trace, Trait, launch_notes, listed, words
from triton_ascend_lint.plugin.dtypes import FP8, UNSUPPORTED, in_order
from triton_ascend_lint.plugin.queries import follows_unknown_dtype


class Entry(NamedTuple):
    op: Op
    dtype: str
    #: The parameters that bring it in; none when the kernel picks the dtype itself.
    parameters: tuple[str, ...] = ()

    @property
    def is_optional(self) -> bool:
        """Whether the host passes it only on some of its paths, which tal cannot tie to the kernel's flags."""
        value = self.op.operand if self.op.is_a(Trait.ACCESSES) else self.op.result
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


def entries(file: CheckedFile, dtypes: frozenset[str]) -> Iterator[Entry]:
    for trace in file.traces:
        yield from _passed(trace, dtypes)
        for op in (each for each in trace.find("cast", Trait.CREATES) if "dtype" in each.args):
            found = op.result.types.stated & dtypes
            is_same = op.name == "cast" and op.operand.types.within(dtypes)
            is_copied = op.args["dtype"].is_dtype_of_value
            if found and not is_same and not is_copied and not follows_unknown_dtype(op):
                yield Entry(op, in_order(found)[0])


def _passed(trace: Trace, dtypes: frozenset[str]) -> Iterator[Entry]:
    """A pointer counts at its first access: one that is unused, or cast to another type first, does no harm."""
    pointers = set()
    for name, op in trace.parameters.items():
        if found := op.result.types.stated & dtypes:
            if op.result.pointer:
                pointers.add(name)
            elif op.users and not op.result.constexpr:
                yield Entry(op, in_order(found)[0], (name,))
    for op in trace.find(Trait.ACCESSES) if pointers else ():
        address = op.operand
        names = pointers & address.pointer.bases if address.pointer else set()
        if names and (found := address.types.stated & dtypes):
            pointers -= names
            yield Entry(op, in_order(found)[0], tuple(sorted(names)))
