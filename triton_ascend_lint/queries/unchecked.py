"""What tal could not judge of a kernel, and what would let it."""

from __future__ import annotations

import math
from collections.abc import Iterator

from triton_ascend_lint.kernel.analysis import Kernel
from triton_ascend_lint.kernel.trace import Op, Trace
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.target.ub_costs import RETILING_OPTIONS
from triton_ascend_lint.words import series, words

PAST_BUDGET = words("what lies past a budget: simplify the kernel, or run `tal compile`")


def unchecked(kernel: Kernel) -> list[str]:
    found: list[str] = []
    if kernel.cuts or any(each.gave_up for each in kernel.traces):
        found.append(PAST_BUDGET)
    if not kernel.launches:
        found.append(words("its arguments and grid, as no launch was found: check it in the project that launches it"))
    if open_tiles := [op for trace in kernel.traces for op in _of_unknown_size(trace)]:
        found.append(_size_advice(open_tiles))
    elif any(each.launch and not RETILING_OPTIONS.isdisjoint(each.launch.arguments) for each in kernel.traces):
        found.append(words("on-chip memory, as a launch option changes the tiles: run `tal compile`"))
    unknown = (op for trace in kernel.traces for op in trace.find(Trait.OPAQUE) if op.users and op.result.types.reason)
    if first := min(unknown, key=_line_in_kernel, default=None):
        line = kernel.site.source.shown_line(_line_in_kernel(first))
        found.append(
            words("the result of the call on line {line}, which tal does not model: run `tal compile`", line=line)
        )
    return found


def _line_in_kernel(op: Op) -> int:
    return (op.calls[0] if op.calls else op).node.lineno


def _of_unknown_size(trace: Trace) -> Iterator[Op]:
    for op in trace.find("arange", Trait.CREATES, Trait.WINDOWS):
        pointer = op.result.pointer
        shape = pointer.block.shape if pointer and pointer.block else op.result.shape
        if any(op.facts.bounds(each)[1] == math.inf for each in shape or ()):
            yield op


def _size_advice(tiles: list[Op]) -> str:
    sources = (each for op in tiles for each in op.upstream(lambda each: each.result.constexpr) if each.name == "param")
    names = list(
        dict.fromkeys(
            op.label
            for op in sources
            if op.result.constexpr and op.result.expr is not None and op.facts.bounds(op.result.expr)[1] == math.inf
        )
    )
    if not names:
        return words("on-chip memory, as the size of a tile is not known: run `tal compile`")
    return words(
        "on-chip memory, as nothing bounds {names}: write `# tal: size[{example}]` above the kernel",
        names=series(f"`{each}`" for each in names),
        example=series(f"{each}<=N" for each in names),
    )
