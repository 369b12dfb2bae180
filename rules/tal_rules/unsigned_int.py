"""A kernel makes a uint16, uint32 or uint64 value, or a launch passes one.

## Why it matters

The guide lists these types as unsupported on every chip. The compiler is more lenient: on A2 and A3 it rejects `<`,
`//`, `%` and conversions to or from a float on tensors, and accepts `+`, `*`, shifts, bit work, offsets and scalars; on
910_95 it accepts them all. So the severity follows what the value is used for:

| Value | Severity |
|---|---|
| A same-width bitcast, used only for bit work and `+` | hint |
| A cast from an integer that is used only for bit work, or an address that is cast to a pointer | hint |
| A cast from an integer, or a bitcast, that meets nothing that the compiler rejects | warning |
| A cast from a dtype that the caller picks, likewise | warning |
| A value that is created or loaded, and meets only what the compiler accepts | warning |
| Any other | error |

Unsigned values also arise unasked. `tl.rand`, `tl.randn` and `tl.randint` work in uint64 when their offset is int64,
which does not compile. The result of `tl.randint` is uint32, and so is a variable that holds a literal of 2**31 or
more; these are reported where they reach an operation that A2 and A3 reject, unless an error covers that already.

The rule is quiet on uint8, and on the counters and keys of `tl.philox`, which takes no other type. A kernel gets one
warning and one hint at most, with its other places as notes. Errors that end in one rejected operation are one finding.

## Example

```python
@triton.jit
def positions(out_ptr, B: tl.constexpr):
    at = tl.arange(0, B)
    tl.store(out_ptr + at, at.to(tl.uint32).to(tl.float32))
```

## Use instead

```python
@triton.jit
def positions(out_ptr, B: tl.constexpr):
    at = tl.arange(0, B)
    tl.store(out_ptr + at, at.to(tl.int32).to(tl.float32))
```

## Fix safety

One fix writes the signed type of the same width, and the other casts the offset of a random function to int32. Both
are unsafe: values with the top bit set turn negative, and offsets that are 2**32 apart get the same random number.
"""

from collections.abc import Iterator

from tal_rules._entries import Entry, entries
from tal_rules._lowering import without_vector_integers
from triton_ascend_lint.plugin import (
    CheckedFile,
    Note,
    Op,
    Report,
    Severity,
    Trait,
    dtype_notes,
    edits,
    fault,
    rule,
    words,
)
from triton_ascend_lint.plugin.dtypes import FLOATS, INTEGERS, WIDE_UNSIGNED

#: What the compiler was seen to accept for tensors of each width, unless a float takes part.
_COMPILING = (Trait.PASSES_ON, Trait.ARITHMETIC, Trait.BITWISE, "load", "store", "addptr", "carry", "merge")


@rule("TAL202", "unsigned-int", Severity.ERROR, compile_failure=True)
def check(file: CheckedFile) -> Iterator[Report]:
    chosen = [(entry.op, report) for entry in entries(file, WIDE_UNSIGNED) if (report := _chosen(entry))]
    yield from (report for _, report in chosen)
    covered = {use for op, report in chosen if report.severity is Severity.ERROR for use in _uses(op)}
    for op in file.ops(Trait.RANDOM):
        name = "offset" if "offset" in op.args else "offsets"
        if name in op.args and (wide := op.args[name].types.stated & {"int64", "uint64"}):
            site = op.site_of(name)
            yield Report(
                op,
                fault(
                    "wide-random-offset",
                    "with a 64-bit offset, `{name}` works in uint64, which Ascend does not support",
                    name=op.name,
                ),
                help=words("cast the offset with `.to(tl.int32)`, and put what is left of it into the seed"),
                notes=dtype_notes(op.args[name], wide),
                fix=edits.remedy(edits.cast(op, "int32", site), safe=False) if site else None,
            )
    for op in file.ops(Trait.RANDOM, "scalar"):
        rejected = (use for use in _uses(op) if _is_rejected(use) and use not in covered)
        if use := next(rejected, None):
            what = words("this literal") if op.name == "scalar" else words("the result of `{name}`", name=op.name)
            yield Report(
                op,
                fault(
                    "unsigned-result",
                    "{what} is unsigned, and reaches an operation that does not compile for it",
                    what=what,
                ),
                help=words("cast it to a signed type first; `(x >> 1).to(tl.int32)` is never negative"),
                notes=[Note(use, words("rejected for unsigned operands"))],
                chips=without_vector_integers(file),
            )


def _chosen(entry: Entry) -> Report | None:
    op, uses, signed = entry.op, _uses(entry.op), entry.dtype.removeprefix("u")
    rejected = [use for use in uses if _is_rejected(use)]
    severity = Severity.ERROR if rejected else _severity_where_it_compiles(op, uses)
    if severity is None:
        return None
    message = (
        fault("unsigned", "{subject}, which Ascend does not support", subject=entry.subject)
        if severity is Severity.ERROR
        else fault("unsigned", "{subject}, which compiles here but is unsupported", subject=entry.subject)
    )
    # A cast fails only for floats, and the caller may pass integers.
    is_guess = op.name == "cast" and not rejected and not op.operand.types.stated & FLOATS
    if (entry.is_optional or is_guess) and severity is Severity.ERROR:
        severity = Severity.WARNING
    site, spelling, fix = op.site_of("dtype"), edits.spell(op, signed), None
    # Random bits stay unsigned, and cannot be divided by a signed number.
    meets_bits = any(use in rejected for each in op.trace.find(Trait.RANDOM) for use in _uses(each))
    is_mendable = severity is not Severity.HINT and not meets_bits and not op.result.pointer
    advice = words("use `tl.{signed}`", signed=signed)
    if rejected and _is_cast_again(op, rejected):
        advice = words("a later cast makes it unsigned again, so cast it to a signed type where it is rejected")
    elif entry.parameters:
        advice = words("pass `torch.{signed}`, or a wider signed type", signed=signed)
    elif site and spelling and is_mendable and not op.args["dtype"].op:
        fix = edits.remedy(edits.replace(site, spelling), safe=False)
    return Report(
        op,
        message,
        help=advice,
        notes=[
            *entry.notes,
            *(Note(use, words("A2 and A3 reject this for unsigned operands")) for use in rejected[:1]),
        ],
        fix=fix,
        severity=severity,
        causes=[use.site.text for use in rejected] if severity is Severity.ERROR else ["unsigned"],
    )


def _is_cast_again(op: Op, rejected: list[Op]) -> bool:
    """Whether each of those operations would still get an unsigned value if `op` gave a signed one."""
    casts = (use for use in _uses(op) if use.name == "cast" and not use.args["dtype"].is_dtype_of_value)
    return {each for cast in casts for each in _uses(cast)}.issuperset(rejected)


def _severity_where_it_compiles(op: Op, uses: list[Op]) -> Severity | None:
    is_bit_pattern = op.name == "full" and all(each.is_a(Trait.BITWISE) for each in op.users)
    is_bitcast = is_bit_pattern or bool(op.option("bitcast", False))
    is_stored = not is_bitcast and any(use.name == "store" and _stores_unsigned(use) for use in uses)
    if not is_stored and any(use.name == "philox" for use in (*uses, *op.downstream(_moves_counter))):
        return None
    is_exact = is_bitcast or (op.name == "cast" and op.operand.types.within(INTEGERS) and not op.result.pointer)
    is_packed = is_exact and bool(uses) and all(use.is_a(Trait.BITWISE) for use in uses)
    is_address = not is_stored and any(use.name == "cast" and use.result.pointer for use in uses)
    if is_packed or is_address or (is_bitcast and not any(map(_computes, uses))):
        return Severity.HINT
    is_plain = op.name != "cast" and all(use.is_a(*_COMPILING) or _is_scalar(use) for use in uses)
    return Severity.WARNING if is_exact or is_plain else Severity.ERROR


def _moves_counter(use: Op) -> bool:
    """An offset of a dtype that tal does not know hides that the sum is still unsigned."""
    return use.is_a(Trait.ADDS)


def _computes(use: Op) -> bool:
    """Whether it treats bits as a number. Adding to them is how their rounding is done."""
    return use.is_a(Trait.COMPUTES, Trait.COMBINES, "addptr") and not use.is_a(Trait.BITWISE, "add")


def _is_unsigned(op: Op) -> bool:
    return any(each.types.stated & WIDE_UNSIGNED for each in op.result.parts)


def _uses(op: Op) -> list[Op]:
    """The operations that take its result while it is still unsigned."""
    if not _is_unsigned(op):
        return []
    return list(op.downstream(lambda each: _is_unsigned(each) and not each.is_a(Trait.RANDOM)))


def _stores_unsigned(store: Op) -> bool:
    return bool(store.args["value"].types.stated & WIDE_UNSIGNED)


def _is_scalar(use: Op) -> bool:
    return all(each.shape == () and not (each.pointer and each.pointer.block) for each in use.inputs)


def _is_rejected(use: Op) -> bool:
    if _is_scalar(use):
        return False
    if use.name == "store":
        return _stores_unsigned(use) and bool(use.operand.types.stated & FLOATS)
    if use.is_a(Trait.ARITHMETIC, "cast"):
        return use.result.types.within(FLOATS) and not use.option("bitcast", False)
    # Beside a wider signed operand, an unsigned one is converted first.
    return use.is_a(Trait.DIVIDES, Trait.ORDERS) and not any(each.types.only == "int64" for each in use.inputs)
