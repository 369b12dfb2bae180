"""The arguments whose dtype an operation does not take."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from triton_ascend_lint.kernel.certainty import follows_unknown_dtype, stated_dtype
from triton_ascend_lint.kernel.ops.registry import accepted_dtypes
from triton_ascend_lint.kernel.trace import Op
from triton_ascend_lint.target.api import refusing_bf16
from triton_ascend_lint.target.dtypes import BF16, BOOL, FLOATS, FP8, HALVES, NUMBER, UNSUPPORTED, DType, in_order
from triton_ascend_lint.target.release import Release


class Refusal(NamedTuple):
    argument: str
    dtypes: list[DType]
    #: Those that it takes and that Ascend can compute in.
    accepted: list[DType]
    releases: list[Release]
    #: False when it takes a choice by the caller, or an open `constexpr` branch, for the argument to have that dtype.
    is_certain: bool


def refusals(op: Op) -> Iterator[Refusal]:
    """fp64, fp8 and wide unsigned integers are left out, as they are faults wherever they are."""
    by_accepted: dict[frozenset[DType], list[Release]] = {}
    for release in op.trace.releases if op.api else ():
        if accepted := accepted_dtypes(op, release):
            # libdevice's refusal of bf16 has a rule of its own.
            accepted = [*accepted, BF16] if refusing_bf16(op.api, [release]) else accepted
            by_accepted.setdefault(frozenset(accepted) - FP8 - UNSUPPORTED, []).append(release)
    for allowed, releases in by_accepted.items():
        for name, value in op.args.items():
            types = value.types
            # Only the use of a pointer says that it holds integers, which is too little to blame them on a caller.
            refused = (types.stated | types.possible & HALVES) - allowed - FP8 - UNSUPPORTED - {NUMBER}
            if not refused or value.constexpr or value.pointer or follows_unknown_dtype(op):
                continue
            if types.only and not stated_dtype(value) and (types.only not in FLOATS or BOOL in refused):
                continue
            is_certain = not types.callers and any(each and each <= refused for each in types.by_choice)
            yield Refusal(name, in_order(refused), in_order(allowed), releases, is_certain)
