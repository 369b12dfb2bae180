"""A cast gets an option that is misspelt, or that does not apply to it.

## Why it matters

| Option | Values | Applies to | Elsewhere |
|---|---|---|---|
| `fp_downcast_rounding` | `"rtne"`, `"rtz"` | A cast from a float to a narrower float | Does not compile |
| `overflow_mode` | `"trunc"`, `"saturate"` | A cast to an integer that may overflow | Is ignored: a warning |
| `bitcast=True` | | A cast between types of one width | Does not compile |

Any other value does not compile. The rule is quiet on a rounding mode where the value already has the dtype, since the
compiler then skips the cast, and where some dtype that a caller may pick makes the option apply.

## Example

```python
@triton.jit
def quantise(x_ptr, out_ptr, B: tl.constexpr):
    at = tl.arange(0, B)
    x = tl.load(x_ptr + at).to(tl.float32)
    tl.store(out_ptr + at, tl.cast(x, tl.int8, overflow_mode="clamp"))
```

## Use instead

```python
@triton.jit
def quantise(x_ptr, out_ptr, B: tl.constexpr):
    at = tl.arange(0, B)
    x = tl.load(x_ptr + at).to(tl.float32)
    tl.store(out_ptr + at, tl.cast(x, tl.int8, overflow_mode="saturate"))
```

## Fix safety

One fix writes the valid value that a misspelt one is close to, and the other removes an option that does not apply.
Both are unsafe: the first is a guess, and with the second the rounding or clamping that was wanted is still not done.
"""

from collections.abc import Iterator
from difflib import get_close_matches

from triton_ascend_lint.plugin import CheckedFile, Op, Remedy, Report, Severity, dtype_notes, edits, fault, rule, words
from triton_ascend_lint.plugin.dtypes import BITS, FLOATS, INTEGERS, integer_range
from triton_ascend_lint.plugin.queries import follows_unknown_dtype, stated_dtype

_VALUES = {"overflow_mode": ("trunc", "saturate"), "fp_downcast_rounding": ("rtne", "rtz")}


@rule("TAL209", "cast-options", Severity.ERROR, compile_failure=True)
def check(file: CheckedFile) -> Iterator[Report]:
    for op in file.ops("cast"):
        if len(op.args) == 2 or op.result.pointer or op.operand.pointer:
            continue
        if op.option("bitcast", False):
            yield from _bitcast(op)
            continue
        for name, valid in _VALUES.items():
            value = op.option(name)
            if value in valid:
                yield from _overflow(op) if name == "overflow_mode" else _rounding(op)
            elif value is not None:
                close, site = get_close_matches(str(value).lower(), valid, 1, 0.7), op.site_of(name)
                step = edits.replace(site, f'"{close[0]}"') if close and site and not op.args[name].op else None
                advice = words('write "{first}" or "{second}"', first=valid[0], second=valid[1])
                yield Report(
                    op,
                    fault("cast-option-value", "`{name}` cannot be {value}", name=name, value=repr(value)),
                    advice,
                    fix=edits.remedy(step, safe=False),
                )


def _rounding(op: Op) -> Iterator[Report]:
    source, target = op.operand.types, op.result.types
    changes = [(a, b) for a, b in source.pairs(target) if a != b and a in FLOATS | INTEGERS]
    # The caller's dtypes are paired with each other arbitrarily, so one side must be fixed.
    may_narrow = any(
        a in FLOATS and b in FLOATS and BITS[b] < BITS[a] for a in source.possible for b in target.possible
    )
    may_be_skipped = source.callers and target.only in source.possible
    if may_be_skipped and op.args["dtype"].is_dtype_of_value:
        return
    if changes and not may_narrow and (target.only or source.within(INTEGERS)):
        yield Report(
            op,
            fault(
                "rounding-without-narrowing",
                "`fp_downcast_rounding` is only for narrowing a float, not for {source} to {target}",
                source=changes[0][0],
                target=changes[0][1],
            ),
            help=words("remove the option; before a cast to an integer, round with `tl.floor(x + 0.5)` or the like"),
            notes=dtype_notes(op.operand),
            fix=_removed(op, "fp_downcast_rounding"),
        )


def _overflow(op: Op) -> Iterator[Report]:
    source, target = stated_dtype(op.operand), op.result.types.only
    # A kernel that takes the dtype from its output serves other dtypes too.
    is_generic = op.args["dtype"].op or op.args["dtype"].is_dtype_of_value
    if target and not is_generic and (target in FLOATS or (source and _always_fits(source, target))):
        message = (
            fault("idle-overflow-mode", "`overflow_mode` has no effect on a cast to {target}", target=target)
            if target in FLOATS
            else fault(
                "idle-overflow-mode",
                "`overflow_mode` has no effect on a cast from {source} to {target}",
                source=source,
                target=target,
            )
        )
        yield Report(
            op,
            message,
            help=words("remove the option; to bound a float, use `tl.clamp` before the cast"),
            fix=_removed(op, "overflow_mode"),
            severity=Severity.WARNING,
            compile_failure=False,
        )


def _always_fits(source: str, target: str) -> bool:
    if source not in INTEGERS or BITS[source] >= BITS[target]:
        return False
    return integer_range(target)[0] <= integer_range(source)[0]


def _bitcast(op: Op) -> Iterator[Report]:
    source, target = stated_dtype(op.operand), None if op.result.types.is_guess else op.result.types.only
    if source and target and BITS[source] != BITS[target] and not follows_unknown_dtype(op):
        message = fault(
            "bitcast-width",
            "a bitcast keeps the width, but {source} has {source_bits} bits and {target} has {target_bits}",
            source=source,
            source_bits=BITS[source],
            target=target,
            target_bits=BITS[target],
        )
        yield Report(
            op, message, words("bitcast to a type of the same width, and then convert"), dtype_notes(op.operand)
        )


def _removed(op: Op, name: str) -> Remedy | None:
    return edits.remedy(edits.remove_keyword(op, name), safe=False)
