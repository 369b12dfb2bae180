"""The tiles that a kernel keeps at one time do not fit in the Unified Buffer (UB).

## Why it matters

Every tile that the vector unit works on lives in the UB: 192 KiB on A2 and A3, and 248 KiB on 910_95. The compiler
does not spill. When the tiles do not fit, it stops with "ub overflow", often only for the one shape that is too wide.

tal computes a lower bound, so an error means that the compiler needs at least as much. It leaves out constants,
masks, index arithmetic, and the operands and accumulators of `tl.dot`, which live in the matrix unit. A kernel
that it passes can still overflow. Double buffering wants twice the room, but going without it is no compile error.

| Severity | The tiles overflow |
|---|---|
| error | for the launch's constants, or for every autotune config |
| warning | for some configs, in one `constexpr` branch, for one of the named dtypes, or at a size that a cap allows |
| hint | at a size of a tensor dimension that nothing caps, or only if a caller picks a wide dtype |

## Example

```python
@triton.jit
def double(x_ptr, n, B: tl.constexpr):
    at = tl.arange(0, B)
    tl.store(x_ptr + at, tl.load(x_ptr + at, mask=at < n) * 2.0, mask=at < n)


def run(n):
    double[(1,)](torch.ones(n, dtype=torch.float32), n, B=131072)
```

## Use instead

```python
@triton.jit
def double(x_ptr, n, B: tl.constexpr):
    for start in range(0, n, B):
        at = start + tl.arange(0, B)
        tl.store(x_ptr + at, tl.load(x_ptr + at, mask=at < n) * 2.0, mask=at < n)


def run(n):
    double[(1,)](torch.ones(n, dtype=torch.float32), n, B=8192)
```
"""

from collections.abc import Iterator

from triton_ascend_lint.plugin import (
    CheckedFile,
    Note,
    Report,
    Severity,
    Trace,
    fault,
    in_kib,
    rule,
    series,
    words,
)
from triton_ascend_lint.plugin.queries import LiveTile, UbOverflow, ub_overflows

_SEVERITY = {"always": Severity.ERROR, "uncapped": Severity.HINT, "callers_dtype": Severity.HINT}
_TILES_SHOWN = 3


@rule("TAL501", "ub-overflow", Severity.ERROR, compile_failure=True)
def check(file: CheckedFile) -> Iterator[Report]:
    for trace in file.traces:
        yield from (_report(trace, each) for each in ub_overflows(trace, file.target.chips))


def _report(trace: Trace, overflow: UbOverflow) -> Report:
    largest, budget = overflow.largest, overflow.chips[0].ub_bytes
    name = f"`{overflow.parameter.label}`" if overflow.parameter else words("this extent")
    allowed = (
        words("{name} can be at most {largest}", name=name, largest=largest)
        if largest
        else words("shortening {name} alone is not enough", name=name)
    )
    shown = overflow.tiles[:_TILES_SHOWN]
    need = words(
        "tiles need at least {need} bytes but the UB has {budget} ({kib}); the largest: {tiles}; {allowed}",
        need=overflow.bytes,
        budget=budget,
        kib=in_kib(budget),
        tiles=series(map(_shape, shown)),
        allowed=allowed,
    )
    notes = [Note(each.op, words("{tile} takes {size}", tile=_shape(each), size=in_kib(each.bytes))) for each in shown]
    if trace.launch:
        passed = trace.launch.arguments.get(overflow.parameter.label) if overflow.parameter else None
        site = passed.site if passed else None
        notes.append(
            Note(site, words("{name} is set here", name=name))
            if site
            else Note(trace.launch.site, words("launched here"))
        )
    advice = (
        words("make {name} {size} or less", name=name, size=1 << largest.bit_length() - 1)
        if largest
        else words("use smaller tiles")
    )
    advice = words("{advice}, and loop over the rest of the axis", advice=advice)
    if overflow.sizes:
        advice = words("{advice}, or `assert` that it is never so long", advice=advice)
    return Report(
        overflow.block,
        _message(trace, overflow, need),
        help=words("{advice}; the compiler's own buffers and double buffering want more", advice=advice),
        notes=notes,
        severity=_SEVERITY.get(overflow.when, Severity.WARNING),
        chips=overflow.chips,
    )


def _shape(tile: LiveTile) -> str:
    return f"{tile.dtype}[{', '.join(map(str, tile.extents))}]"


def _message(trace: Trace, overflow: UbOverflow, need: str) -> str:
    configs = len(trace.tuning.configs)
    if overflow.sizes:
        case = words("with {sizes} at {size}", sizes=overflow.sizes, size=overflow.size)
        if overflow.when == "cap":
            return fault("ub-overflow", "{case}, which the cap allows, {need}", case=case, need=need)
        return fault("ub-overflow", "{case}, which nothing rules out, {need}", case=case, need=need)
    if overflow.when == "config":
        case = words("{count} of {total} autotune configs cannot compile", count=overflow.configs, total=configs)
        return fault("ub-overflow", "{case}: in the largest, {need}", case=case, need=need)
    if overflow.when == "branch":
        return fault("ub-overflow", "on one side of a `constexpr` branch, {need}", need=need)
    if overflow.when != "always":
        dtype = overflow.tiles[0].dtype
        return fault("ub-overflow", "for {dtype} data, {need}", dtype=dtype, need=need)
    if configs > 1:
        return fault("ub-overflow", "even in the smallest autotune config, {need}", need=need)
    return fault("ub-overflow", "{need}", need=need)
