"""An integer tensor compare decides a `tl.where`.

## Why it matters

The guide says that the vector unit cannot compare int32 or int64, so that such a compare runs one lane at a time, and
advises comparing in fp32. How much that gains depends on the back end. With ascendnpu-ir 1.0.0 an int32 `<` is scalar
code; with 1.2.0 it is vector code, as an int32 `==` or `!=` is with both. An int64 compare is scalar code on A2 and A3,
which TAL402 reports. A line that has both is shown as TAL402 alone.

It is reported once for each kernel. The compare is followed through variables, helpers, `&`, `|` and `~`. The rule is
quiet on an int32 `==` or `!=`, on 8 lanes or fewer, on up to 64 in a kernel that loads a tile four times as large, and
on compares that only mask loads and stores, which cost nothing. Lanes of unknown number are left to `tal status`,
unless the rule is selected, where they count the rows of a 2-D tile or a loop picks one in each iteration. So is work
that only makes the address or the mask of an access that runs as a loop anyway.

## Example

```python
@triton.jit
def centre(x_ptr, out_ptr, n, mean, B: tl.constexpr):
    cols = tl.arange(0, B)
    x = tl.load(x_ptr + cols).to(tl.float32)
    tl.store(out_ptr + cols, tl.where(cols < n, x - mean, 0.0))
```

## Use instead

```python
@triton.jit
def centre(x_ptr, out_ptr, n, mean, B: tl.constexpr):
    cols = tl.arange(0, B)
    x = tl.load(x_ptr + cols).to(tl.float32)
    tl.store(out_ptr + cols, tl.where(cols.to(tl.float32) < n, x - mean, 0.0))
```

## Fix safety

The fix casts one operand to fp32, which is exact only up to 2**24. It is safe where one side is known to stay below
that, as a `tl.arange` or a small literal does, and the compare is not inside a helper. A compare that also masks a load
or store gets no fix, because the compiler needs the integer form to see a contiguous range: give the `tl.where` a
compare of its own.
"""

from collections.abc import Iterator

from triton_ascend_lint.plugin import CheckedFile, Note, Op, Report, Severity, Trait, Value, edits, fault, rule, words
from triton_ascend_lint.plugin.dtypes import BITS, EXACT_IN_FP32, INTEGERS, UNSUPPORTED
from triton_ascend_lint.plugin.lowering import Breadth, bounding_compares, breadth_of
from triton_ascend_lint.plugin.queries import largest_index

_COUNTING = INTEGERS - UNSUPPORTED - {"int1"}


@rule("TAL401", "int-compare-in-where", Severity.HINT, once_per="kernel")
def check(file: CheckedFile) -> Iterator[Report]:
    selecting = {trace: _compares_behind(trace.find("where"), "condition") for trace in file.traces}
    masking = {
        op.site
        for trace in file.traces
        if selecting[trace]
        for op in (*_compares_behind(trace.find(Trait.ACCESSES), "mask"), *bounding_compares(trace))
    }
    for compares in selecting.values():
        for op, where in compares.items():
            tensor = next((name for name, value in op.args.items() if value.is_tensor), None)
            operands_count = all(
                each.types.may_be_integer and not each.types.possible & (UNSUPPORTED | {"int1"}) for each in op.inputs
            )
            if (
                tensor
                and operands_count
                and not _is_int32_equality(op)
                and op.args[tensor].types.within(_COUNTING)
                and (breadth := breadth_of(op)) is not Breadth.FEW
            ):
                is_exact = any(_is_small(op, each) for each in op.inputs)
                advice = words("compare in fp32, with `.to(tl.float32)`")
                if not is_exact:
                    advice = words("{advice}, if the values stay below 2**24", advice=advice)
                fix = edits.remedy(edits.cast(op, "fp32", op.site_of(tensor)), safe=is_exact and not op.calls)
                yield Report(
                    op,
                    _message(op),
                    help=words("keep it for the mask, and for `tl.where` {advice}", advice=advice)
                    if op.site in masking
                    else advice,
                    notes=[Note(where, words("used here"))] if where.site.line != op.site.line else [],
                    fix=None if op.site in masking else fix,
                    is_doubtful=breadth is not Breadth.MANY,
                )


def _message(op: Op) -> str:
    tested = [each.types for each in op.inputs if not each.constexpr]
    # An int32 `==` is vector code everywhere, so one that may be int64 is reported for that.
    if any("int64" in (each.possible if op.is_a("eq", "ne") else each.stated) for each in tested):
        return fault(
            "integer-compare", "this integer compare decides a `tl.where`, and in int64 is scalar code on A2 and A3"
        )
    return fault(
        "integer-compare",
        "this integer compare decides a `tl.where`, and may be scalar code with ascendnpu-ir 1.0.0 (not 1.2.0)",
    )


def _compares_behind(users: list[Op], argument: str) -> dict[Op, Op]:
    """The compares that some operations take as one argument, each with the first of those that it reaches."""
    found: dict[Op, Op] = {}
    seen: set[Op] = set()
    for user in users:
        pending = [user.args[argument]] if argument in user.args else []
        while pending:
            value = pending.pop()
            op = value.op
            if op is None or op in seen or value.constexpr:
                continue
            if "int1" not in (op.operand if op.name == "cast" else value).types.possible:
                continue
            seen.add(op)
            if op.is_a(Trait.COMPARES):
                found[op] = user
            if op.is_a(Trait.REARRANGES, Trait.LOGIC, Trait.COMPARES, "mul", "cast"):
                pending += op.inputs
    return found


def _is_int32_equality(op: Op) -> bool:
    """Every back end has vector code for it."""
    tested = [each for each in op.inputs if not each.constexpr]
    is_wider = any("int64" in each.types.stated for each in tested)
    return op.is_a("eq", "ne") and not is_wider and any(each.types.only == "int32" for each in tested)


def _is_small(op: Op, value: Value) -> bool:
    """Rounding keeps the order of two integers as long as one of them is exact in fp32, with room to spare."""
    return all(BITS[each] <= 16 for each in value.types.possible) or largest_index(value, op) < EXACT_IN_FP32
