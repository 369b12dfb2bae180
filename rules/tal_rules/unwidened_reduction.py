"""A sum is taken in whatever dtype the caller passes, and nothing rules out fp16.

## Why it matters

On Ascend a sum of fp16 values stays fp16, so it is `inf` above 65504 and keeps 11 bits (see TAL101). A kernel that
sums what it loads, with no cast, passes its tests in fp32 and bf16 and then fails for a model that runs in fp16.

tal reads the launches across the project first. It stays quiet when they, a test of the dtype or a
`# tal: dtype[...]` comment show that the value is not fp16; when the value is used as an index, a count or a mask;
and on a sum that only selects one lane. A wrapper that takes any tensor keeps the caller's dtype, whatever a test
passes to it. A kernel that only the tests in its own file launch has the dtypes that they pass.

A sum that a `constexpr` mode widens is left to `tal status`, unless the rule is selected, since the caller who picks
another mode asks for the narrow sum. So is a sum that seems to turn lengths into offsets: the kernel shows no float at
all, and it moves the sum by 1, or pads a running sum with an integer `other=`.

## Example

```python
@triton.jit
def energy(x_ptr, out_ptr, B: tl.constexpr):
    x = tl.load(x_ptr + tl.arange(0, B))
    tl.store(out_ptr, tl.sum(x * x, axis=0))
```

## Use instead

```python
@triton.jit
def energy(x_ptr, out_ptr, B: tl.constexpr):
    x = tl.load(x_ptr + tl.arange(0, B)).to(tl.float32)
    tl.store(out_ptr, tl.sum(x * x, axis=0))
```

If the pointer never holds fp16, say so above the kernel: `# tal: dtype[x_ptr=fp32|bf16]`.

## Fix safety

As for TAL101. It is also unsafe unless the kernel treats the data as floats, by `other=0.0`, a division or the like,
since fp32 holds integers exactly only up to 2**24. Declare a pointer to integers instead of fixing it.
"""

from collections.abc import Iterator
from itertools import chain

from tal_rules._callers import only_tested
from tal_rules._sums import Sum, counts_in, place_of, sums_of, widening_help
from triton_ascend_lint.plugin import (
    CheckedFile,
    Op,
    Report,
    Severity,
    Trait,
    dtype_notes,
    edits,
    fault,
    listed,
    rule,
    words,
)
from triton_ascend_lint.plugin.dtypes import FLOATS
from triton_ascend_lint.plugin.queries import leading_to, origins, pointer_names

_FP16 = frozenset({"fp16"})


@rule("TAL102", "unwidened-reduction", Severity.WARNING)
def check(file: CheckedFile) -> Iterator[Report]:
    sums = [each for each in sums_of(file, _FP16) if "fp16" in each.result.types.possible]
    certain = {place_of(file, each.op) for each in sums if "fp16" in each.result.types.stated}
    tested = only_tested(file)
    for found in (each for each in sums if each.op.trace.launch or each.op.trace not in tested):
        if place_of(file, found.op) in certain or found.op in counts_in(found.op.trace):
            continue
        callers = found.operand.types.callers
        loaded = {name for op in origins(found.operand, _FP16) for name in pointer_names(op)}
        names = sorted(loaded & callers or callers)
        fix = edits.widen_operand(file, found.op, found.operand, "fp32")
        is_doubtful = _is_narrow_on_request(found) or _looks_like_offsets(found)
        yield Report(
            found.op,
            fault(
                "callers-fp16-sum",
                "{noun} overflows above 65504 on Ascend if {names} holds fp16",
                noun=found.noun,
                names=listed(names),
            ),
            help=words(
                "{advice}; or rule fp16 out with `# tal: dtype[{name}=...]`", advice=widening_help(found), name=names[0]
            ),
            notes=dtype_notes(found.operand, _FP16),
            fix=fix and fix._replace(safe=fix.safe and _shows_floats(found)),
            causes=names,
            severity=Severity.HINT if is_doubtful else None,
            is_doubtful=is_doubtful,
        )


def _is_narrow_on_request(found: Sum) -> bool:
    """Whether all its narrow data passes a flag that does nothing to it but widen it, or leave it as it is."""
    behind = leading_to([found.operand], lambda op: () if _offers_fp32(op) else op.inputs)
    return any(map(_offers_fp32, behind)) and behind.isdisjoint(origins(found.operand, _FP16))


def _looks_like_offsets(found: Sum) -> bool:
    """A sum of plain loaded values that is treated as a count, in a kernel that shows no float at all."""
    load, trace = found.operand.op, found.op.trace
    if load is None or load.name != "load":
        return False
    steps = (each.constant for op in found.op.nearby if op.is_a("add", "sub") for each in op.inputs)
    if 1 not in steps and not (found.op.is_a(Trait.SCANS) and type(load.option("other")) is int):
        return False
    values = (each for op in trace.ops for each in op.inputs)
    return not trace.find(Trait.MATH, "div", "dot") and not any(each.types.stated & FLOATS for each in values)


def _offers_fp32(op: Op) -> bool:
    if op.name != "merge" or op.result.gate is None:
        return False
    flags = {
        atom for each in op.trace.parameters.values() if each.result.constexpr for atom in each.result.as_expr().atoms()
    }
    test, *sides = op.result.gate
    casts = ((wide.op, kept) for wide, kept in (sides, sides[::-1]) if wide.types.only == "fp32")
    is_plain = any(cast and cast.name == "cast" and cast.operand.op is kept.op for cast, kept in casts)
    return is_plain and bool(test.atoms()) and set(test.atoms()) <= flags


def _shows_floats(found: Sum) -> bool:
    """Whether the kernel treats the summed data, or the sum, as floats."""
    sources = origins(found.operand, _FP16)
    nearby = (op for source in sources for op in source.nearby)
    return any(
        op.is_a(Trait.MATH, "div", "dot")
        or any(each.types.within(FLOATS) and not each.types.callers for each in op.inputs)
        for op in chain(sources, nearby)
    )
