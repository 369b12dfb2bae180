"""What is sure enough to say that a kernel does not compile.

Inference makes two guesses that suit most questions: a pointer whose dtype the caller picks holds floats, and an
untyped scalar that meets a float is one. A claim that two types differ must not rest on either.
"""

from __future__ import annotations

import ast
from itertools import islice

from triton_ascend_lint.kernel.trace import Op
from triton_ascend_lint.kernel.values import Value
from triton_ascend_lint.target.dtypes import NUMBER, DType
from triton_ascend_lint.target.promotion import COMPARISONS

# Past this many operations the answer is "not sure", which keeps a long kernel linear.
_MAX_WALK = 256
_DTYPE_TESTS = ("dtype", "same dtype")
_STATE_THEIR_DTYPE = frozenset({"cast", "zeros", "full", "load", "dot", "dot_scaled", "div", *COMPARISONS})


def stated_dtype(value: Value) -> DType | None:
    """The one dtype of a value, unless it rests on a guess."""
    dtype = value.types.only
    if dtype is None or dtype == NUMBER or value.op is None:
        return None if dtype == NUMBER else dtype
    queue, seen = [value.op], {value.op}
    for op in islice(queue, _MAX_WALK):
        inputs = [each for each in op.inputs if not each.constexpr]
        sources = [each for each in inputs if each.types.only == dtype]
        if op.name in _STATE_THEIR_DTYPE or (not sources and not any(map(_is_guessed, inputs))):
            return dtype
        fresh = [each.op for each in sources if each.op and each.op not in seen]
        seen.update(fresh)
        queue += fresh
    return None


def _is_guessed(value: Value) -> bool:
    return bool(value.types.reason or value.types.callers or NUMBER in value.types.possible)


def differing_dtypes(a: Value, b: Value) -> tuple[DType, DType] | None:
    """A dtype of each value, when the source shows that the two never have the same one."""
    if _is_guessed(a) or _is_guessed(b) or a.types.possible & b.types.possible:
        return None
    if any(each.types.only and not stated_dtype(each) for each in (a, b)):
        return None
    return a.types.names()[0], b.types.names()[0]


def differing_types(a: Value, b: Value) -> tuple[str, str] | None:
    """The two types in words, when the values surely differ in dtype or in shape."""
    if a.items is not None or b.items is not None or a.denotes is not None or b.denotes is not None:
        return None
    if a.is_none or b.is_none or bool(a.pointer) != bool(b.pointer):
        return None
    if a.shape is not None and b.shape is not None:
        if len(a.shape) != len(b.shape):
            return _rank_in_words(len(a.shape)), _rank_in_words(len(b.shape))
        first, second = ([extent.constant for extent in each] for each in (a.shape, b.shape))
        if None not in first and None not in second and first != second:
            return f"of shape {first}", f"of shape {second}"
    return differing_dtypes(a, b)


def _rank_in_words(rank: int) -> str:
    return f"a {rank}-D tensor" if rank else "a scalar"


def follows_unknown_dtype(op: Op) -> bool:
    """Whether a test of a dtype that analysis could not work out leads to an operation, or picks its `dtype`."""
    tests, chosen = list(op.facts.conditions), op.args.get("dtype")
    while chosen and chosen.gate:
        test, first, second = chosen.gate
        tests.append(test)
        chosen = first if first.gate else second
    return any(each.kind == "apply" and each.args[0] in _DTYPE_TESTS for test in tests for each in test.atoms())


def run_time_origin(value: Value) -> Op | None:
    """The operation that keeps a value from being a `constexpr`; None when it is one, or may be."""
    if value.constexpr or value.op is None:
        return None
    feeders = value.op.upstream(lambda op: not op.result.constexpr and op.name != "merge")
    candidates = (value.op, *islice(feeders, _MAX_WALK)) if value.op.name != "merge" else ()
    return next((op for op in candidates if _is_made_at_run_time(op)), None)


def _is_made_at_run_time(op: Op) -> bool:
    if op.result.constexpr:
        return False
    if op.name == "param":
        # With no launch in sight this may be another file's helper, whose arguments can be constants.
        is_plain = isinstance(op.node, ast.arg) and op.node.annotation is None
        return is_plain and op.trace.launch is not None and op.result.denotes is None and op.result.items is None
    return op.name in ("load", "program_id", "num_programs", "scalar", "loop")
