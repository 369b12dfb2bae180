"""Everything in a trace that the compiler refuses, with one answer for each slip."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from functools import lru_cache
from typing import NamedTuple

from triton_ascend_lint.kernel.certainty import is_behind_open_test, is_probed
from triton_ascend_lint.kernel.checks.arguments import is_spelt_out, missing, well_called
from triton_ascend_lint.kernel.checks.rejection import Ground, Rejection, spelled
from triton_ascend_lint.kernel.ops.registry import OPERATIONS
from triton_ascend_lint.kernel.trace import Op, Trace, Value
from triton_ascend_lint.memo import remembered
from triton_ascend_lint.target.api import has_name, lacks_keyword
from triton_ascend_lint.target.release import RELEASES, Release


class Rejected(NamedTuple):
    op: Op
    why: Rejection
    releases: frozenset[Release]
    #: Later operations that are refused in the very same words.
    repeats: list[Op]


@remembered
def rejections(trace: Trace) -> list[Rejected]:
    """What is computed from a refused value is left out, for the releases that refuse it."""
    found: dict[Hashable, Rejected] = {}
    spoilt: dict[Hashable, frozenset[Release]] = {}
    none = frozenset[Release]()
    for op in trace.compiled:
        before = none.union(*(spoilt.get(each.op, none) for each in op.inputs)) if spoilt else none
        if op.api and (not _is_known(op.api) or _has_foreign_keyword(op)):
            before = frozenset(trace.releases)
        for why in _checked(op) if len(before) < len(trace.releases) else ():
            if _is_doubtful(op, why):
                continue
            # A launch that leaves two sizes free makes them differ for some input.
            why = why._replace(is_certain=True) if trace.launch else why
            refusing = frozenset(each for each in trace.releases if {why.only, op.only} <= {"", *each.refuses.split()})
            causes = [("line", op.function, op.node.lineno), *[("cause", why.cause)] * (why.cause is not None)]
            if fresh := refusing.difference(before, *(spoilt.get(each, none) for each in causes)):
                first = found.setdefault((why.message, why.help, fresh, why.notes), Rejected(op, why, fresh, []))
                if first.op is not op:
                    first.repeats.append(op)
            spoilt.update({each: refusing | spoilt.get(each, none) for each in causes})
            before |= refusing
        if before:
            spoilt[op] = before
    return list(found.values())


def _is_doubtful(op: Op, why: Rejection) -> bool:
    launch = op.trace.launch
    # Callers often keep two sizes equal, unasked; and a test that mocks the launch passes None for its tensors.
    is_placeholder = launch and launch.incidental and any(each.is_none and each.op for each in why.operands)
    if is_placeholder or not (why.is_certain or why.is_telling):
        return True
    return is_probed(op.facts) or (why.rests_on_launch and is_behind_open_test(op))


def _checked(op: Op) -> Iterator[Rejection]:
    if op.api and op.name != "loop" and (why := well_called(op) or _malformed(op)):
        yield why
    for check in OPERATIONS[op.name].checks:
        if why := check(op):
            yield why


@lru_cache(maxsize=1024)
def _is_known(called_as: str) -> bool:
    """Another back end's function may share its name with one of `tl`, and take other arguments."""
    is_extra = "libdevice" in called_as or ".extra." in called_as
    return not is_extra or any(has_name(called_as, each) for each in RELEASES.values())


def _has_foreign_keyword(op: Op) -> bool:
    """TAL602 reports it. It may change what the other arguments mean, as `trans_b=` did."""
    names = (each.arg for each in getattr(op.node, "keywords", ()) if each.arg in op.args)
    return any(all(lacks_keyword(op.api, name, each) for each in RELEASES.values()) for name in names)


def _malformed(op: Op) -> Rejection | None:
    described = OPERATIONS.get(op.label) if op.name == "unknown" else None
    if described is None or not described.is_function or not is_spelt_out(op):
        return None
    is_tensors = op.api[0] != "." or not op.operand.types.reason
    absent = next((each for each in described.required if each not in op.args), None)
    return missing(spelled(op), absent) if absent and is_tensors else None


def rejected_on(trace: Trace, ground: Ground) -> list[Rejected]:
    return [each for each in rejections(trace) if each.why.ground is ground]


def compiled_ops(traces: list[Trace], *kinds: str) -> Iterator[Op]:
    """Like `CheckedFile.ops`, with the operations that are compiled and never run."""
    for trace in traces:
        yield from trace.find(*kinds)
        yield from (op for op in trace.unreached if op.is_a(*kinds) and not op.only)


def shape_origin(value: Value) -> Op | None:
    """The nearest operation that gave a value its shape."""
    op = value.op
    while op and (source := next((each.op for each in op.inputs if each.op and each.shape == value.shape), None)):
        if not value.shape or source.index >= op.index:
            break
        op = source
    return op
