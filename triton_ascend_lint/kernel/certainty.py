"""What is sure enough to say that a kernel does not compile.

Inference makes two guesses that suit most questions: a pointer whose dtype the caller picks holds floats, and an
untyped scalar that meets a float is one. A claim that two types differ must not rest on either.
"""

from __future__ import annotations

import ast
from functools import lru_cache
from itertools import islice

from triton_ascend_lint.budget import FAR, NEARBY
from triton_ascend_lint.kernel.trace import Op, Trace, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.memo import remembered
from triton_ascend_lint.symbolic.conditions import Cond
from triton_ascend_lint.symbolic.facts import Facts
from triton_ascend_lint.target.dtypes import NUMBER, DType
from triton_ascend_lint.words import words

_DTYPE_TESTS = ("dtype", "same dtype")


def stated_dtype(value: Value) -> DType | None:
    """The one dtype of a value, unless it rests on a guess."""
    dtype = value.types.only
    if dtype is None or dtype == NUMBER or value.op is None:
        return None if dtype == NUMBER else dtype
    queue, seen = [value.op], {value.op}
    for op in islice(queue, FAR):
        inputs = [each for each in op.inputs if not each.constexpr]
        sources = [each for each in inputs if each.types.only == dtype]
        # A product of guessed floats is int32 if they are int8.
        if op.name == "dot" and all(op.args[each].types.is_guess for each in ("input", "other")):
            continue
        if op.is_a(Trait.STATES_DTYPE, "div") or (not sources and not any(each.types.is_guess for each in inputs)):
            return dtype
        fresh = [each.op for each in sources if each.op and each.op not in seen]
        seen.update(fresh)
        queue += fresh
    return None


def _differing_dtypes(a: Value, b: Value) -> tuple[DType, DType] | None:
    """A dtype of each value, when the source shows that the two never have the same one."""
    if a.types.is_guess or b.types.is_guess or a.types.possible & b.types.possible:
        return None
    if any(each.types.only and not stated_dtype(each) for each in (a, b)):
        return None
    return a.types.names()[0], b.types.names()[0]


def differing_types(a: Value, b: Value, *, in_shape: bool = True) -> tuple[str, str] | None:
    """The two types in words, when the values surely differ in dtype or in shape."""
    if not in_shape:
        return _differing_dtypes(a, b)
    if a.items is not None or b.items is not None or a.denotes is not None or b.denotes is not None:
        return None
    if a.is_none or b.is_none or bool(a.pointer) != bool(b.pointer):
        return None
    if a.shape is not None and b.shape is not None:
        if len(a.shape) != len(b.shape):
            return _rank_in_words(len(a.shape)), _rank_in_words(len(b.shape))
        first, second = ([extent.constant for extent in each] for each in (a.shape, b.shape))
        if None not in first and None not in second and first != second:
            return words("shape {shape}", shape=str(first)), words("shape {shape}", shape=str(second))
    return _differing_dtypes(a, b)


def _rank_in_words(rank: int) -> str:
    return words("a {rank}-D tensor", rank=rank) if rank else words("a scalar")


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
    # The interpreter asks this too, so it is bounded by itself and spends nothing of the rules' budget.
    queue, seen = [value.op], {value.op}
    for op in islice(queue, FAR):
        if _is_made_at_run_time(op):
            return op
        if not op.result.constexpr and op.name != "merge":
            fresh = [each.op for each in op.inputs if each.op and each.op not in seen]
            seen.update(fresh)
            queue += fresh
    return None


def unfolded_step(value: Value) -> tuple[Op, str] | None:
    """The step of a constant that some releases work out at run time, and the word of those releases."""
    queue = [value.op] if value.op else []
    for op in islice(queue, NEARBY):
        if op.result.constexpr and op.name not in ("merge", "loop"):
            if op.is_a("minimum", "maximum", "cdiv") and op.api != "triton.cdiv":
                return op, "folded-cdiv" if op.name == "cdiv" else "folded-extremes"
            queue += (each.op for each in op.inputs if each.op)
    return None


def is_run_time_test(test: Value) -> bool:
    """From 3.5 on a constant that decides an `and` or an `or` makes the whole test a constant."""
    if test.constexpr or test.op is None:
        return False
    if test.op.label == "keyword" and test.op.is_a("and", "or"):
        neutral, parts = test.op.name == "and", test.op.inputs
        undecided = [each for each in parts if not (each.constexpr and test.op.facts.decide(each.as_cond()) is neutral)]
        return bool(undecided) and all(map(is_run_time_test, undecided))
    return run_time_origin(test) is not None


def _is_made_at_run_time(op: Op) -> bool:
    if op.result.constexpr:
        return False
    if op.name == "param":
        # With no launch in sight this may be another file's helper, whose arguments can be constants.
        is_plain = isinstance(op.node, ast.arg) and op.node.annotation is None
        return (
            is_plain
            and not is_launched_as_one(op)
            and op.trace.launch is not None
            and op.result.denotes is None
            and op.result.items is None
        )
    if op.name == "scalar":
        # A constant that nothing shows may be a dtype, which stays one when it is assigned.
        return op.result.types.only != NUMBER or op.operand.op is None or op.operand.op.name != "param"
    return op.is_a(Trait.RUN_TIME) and op.name != "carry"


def is_launched_as_one(op: Op) -> bool:
    """Whether it is a parameter that the launcher makes a constant of."""
    value = op.result
    is_one = op.name == "param" and not value.pointer and value.expr is not None and op.facts.value(value.expr) == 1
    return is_one and op.label not in op.trace.kernel.unspecialised


def is_probed(facts: Facts) -> bool:
    """Whether code runs only after a test for an API, such as `hasattr` or a flag that a `try` sets."""
    return any(map(_is_probe, facts.conditions))


@lru_cache(maxsize=1024)
def _is_probe(condition: Cond) -> bool:
    return any(each.kind == "probe" for each in condition.atoms())


def is_compiled(op: Op) -> bool:
    """Whether its launch is shown to compile it: no guess and no open `constexpr` test decides the way to it."""
    return op.trace.launch is not None and not is_behind_open_test(op)


def is_behind_open_test(op: Op) -> bool:
    trace = op.trace
    if op.facts.is_full or (trace.unguessed is not None and trace.unguessed <= op.index):
        return True
    return not _open_tests(trace).isdisjoint(op.facts.conditions.keys() - trace.ops[0].facts.conditions.keys())


@remembered
def run_time_tests(trace: Trace) -> set[Cond]:
    return {each.operand.as_cond() for each in trace.find("branch") if is_run_time_test(each.operand)}


@remembered
def _open_tests(trace: Trace) -> set[Cond]:
    tested = (each.operand for each in trace.compiled if each.name == "branch" or each.label == "keyword")
    tests = [each.as_cond() for each in tested if not is_run_time_test(each)]
    return {part for test in tests for part in (*test.conjuncts, *(~test).conjuncts)}


def fails_to_compile(op: Op) -> bool:
    """Whether a `static_assert` is false for the constants and dtypes that its launch passes."""
    is_false = op.operand.constexpr and op.trace.ops[0].facts.decide(op.operand.as_cond()) is False
    return is_false and is_compiled(op)
