"""Read what the compiler's programs print: errors, the UB in use, lane-by-lane loops and dropped masks."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from triton_ascend_lint.words import words

#: The number of a lifted function and a line of its file, innermost first. Triton's own files are left out.
Places = tuple[tuple[int, int], ...]

_PLACE = re.compile(r'tal_(\d+)\.py"?:(\d+)')
_DUMP = re.compile(r"^// -----// IR Dump (Before|After) (.*)", re.MULTILINE)
_ERROR = re.compile(r"^(.*?)(?:error|LLVM ERROR): (?!External hivmc)(.*)", re.MULTILINE)
_OVERFLOW = re.compile(r"(\w+) overflow, requires (\d+) bits while (\d+) bits")
_BUFFER = re.compile(r"pointer_cast\(([^)]*)\)[^:\n]*: memref<((?:\d+x)*)[a-z]+(\d+)\w*,[^\n]*?address_space<ub>")
_ACCESS = re.compile(r"tt\.(load|store|atomic_rmw) ([^:{\n]*)([^\n]*)")
_NOT_SCALAR = re.compile(r"hivm\.hir\.(?!copy|pointer_cast|set_flag|wait_flag|pipe_barrier)|space<gm>")
_BUFFERS = {
    "ub": words("the Unified Buffer"),
    "cc": words("the matrix unit's L0C buffer"),
    "cbuf": words("the matrix unit's L1 buffer"),
}


class Failure(NamedTuple):
    message: str
    places: Places = ()
    #: The buffer that overflowed, as the compiler names it, and the bytes that it needs.
    buffer: str = ""
    needed: int = 0


def places_in(text: str) -> Places:
    return tuple((int(index), int(line)) for index, line in _PLACE.findall(text))


def dumps_in(log: str) -> dict[str, tuple[str, str]]:
    """The last dump before a pass and the last after it, each as its heading and its IR."""
    parts = _DUMP.split(log)
    return {when: (heading, text) for when, heading, text in zip(parts[1::3], parts[2::3], parts[3::3], strict=True)}


def reached_the_end(log: str) -> bool:
    """The back end's exit status says nothing without CANN, whose `hivmc` it runs last. A failed pass dumps too."""
    after = dumps_in(log).get("After")
    return after is not None and "Failed" not in after[0]


def failure_in(log: str) -> Failure | None:
    if overflow := _OVERFLOW.search(log):
        needed, room = int(overflow[2]) // 8, int(overflow[3]) // 8
        message = words(
            "{name} overflow: it needs {needed} bytes of {buffer}, which has {room}",
            name=overflow[1],
            needed=needed,
            buffer=_BUFFERS.get(overflow[1]) or words("the buffer {name}", name=overflow[1]),
            room=room,
        )
        return Failure(message, (), overflow[1], needed)
    errors = sorted(_ERROR.findall(log), key=lambda each: each[1].startswith("Failed to run"))
    if errors:
        return Failure(errors[0][1].strip()[:300], places_in(errors[0][0]))
    assertion = re.search(r"Assertion `.*' failed|UNREACHABLE.*", log)
    return Failure(assertion[0][:300]) if assertion else None


def ub_in_use(final: str) -> int:
    """The end of the highest buffer. One that is multibuffered has several offsets."""
    ends = [0]
    for offsets, shape, bits in _BUFFER.findall(final):
        size = -(-math.prod(int(each) for each in shape.split("x") if each) * int(bits) // 8)
        ends += (int(each) + size for each in re.findall(r"%c(\d+)_i64", offsets))
    return max(ends)


class _Loop(NamedTuple):
    #: The line that closes it, which has its attributes and its place.
    closing: str
    body: str


def _loops(final: str) -> Iterator[_Loop]:
    """The innermost `scf.for` loops."""
    lines, opened = final.split("\n"), None
    for at, line in enumerate(lines):
        indent = len(line) - len(line.lstrip())
        if "scf.for " in line:
            opened = (at, indent)
        elif opened and indent == opened[1] and line[indent:].startswith("}"):
            yield _Loop(line, "\n".join(lines[opened[0] + 1 : at]))
            opened = None


def lane_loops(final: str) -> Iterator[tuple[Places, str]]:
    for closing, body in _loops(final):
        if "ExtractedLoadOrStore" in closing:
            # A loop that copies a row at a time is no loop over lanes.
            sizes = re.findall(r"sizes: \[([^\]]*)\][^\n]*address_space<gm>", body)
            if all(set(each.split(", ")) == {"1"} for each in sizes):
                yield places_in(closing), "lane-by-lane-access"
        elif "memref.load" in body and "memref.store" in body and not _NOT_SCALAR.search(body):
            yield places_in(closing), "scalar-operation"


def _unmasked(ir: str) -> Counter[tuple[str, str]]:
    """The kind and the location of each access that has no mask."""
    return Counter(
        (kind, rest.rpartition(" loc(")[2])
        for kind, operands, rest in _ACCESS.findall(ir)
        # An atomic in a loop over lanes has its mask as an `if` around it.
        if operands.count("%") == 1 + (kind != "load") and not (kind == "atomic_rmw" and "DiscreteMemAccess" in rest)
    )


def dropped_masks(adapter_log: str) -> Iterator[Places]:
    """One pass drops the masks that it cannot read, and a later one those of the loads that it makes loops of."""
    dumps = dumps_in(adapter_log)
    if len(dumps) == 2:
        yield from (places_in(location) for _, location in _unmasked(dumps["After"][1]) - _unmasked(dumps["Before"][1]))
