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

from triton_ascend_lint.plugin import CheckedFile, Note, Report, Severity, Trace, rule
from triton_ascend_lint.queries.ub.model import in_kib
from triton_ascend_lint.queries.ub.overflow import Block, Overflow, When, block_of, largest_block, overflows
from triton_ascend_lint.queries.ub.peak import Buffer
from triton_ascend_lint.symbolic.examples import spelled
from triton_ascend_lint.target.platforms import Chip

_SEVERITY = {When.ALWAYS: Severity.ERROR, When.UNCAPPED: Severity.HINT, When.CALLERS_DTYPE: Severity.HINT}
_TILES_SHOWN = 3


@rule("TAL501", "ub-overflow", Severity.ERROR)
def check(file: CheckedFile) -> Iterator[Report]:
    for trace in file.traces:
        found = list(overflows(trace, file.target.chips))
        if found:
            # One place for all chips, so that their reports become one finding.
            block = block_of(found[0][1])
            for overflow in {id(each): each for _, each in found}.values():
                yield _report(trace, overflow, block, [chip for chip, each in found if each is overflow])


def _report(trace: Trace, overflow: Overflow, block: Block, chips: list[Chip]) -> Report:
    peak, budget = overflow.case.peak, chips[0].ub_bytes
    name = f"`{block.parameter.label}`" if block.parameter else "this extent"
    largest = largest_block(overflow, block, chips[0])
    allowed = f"{name} can be at most {largest}" if largest else f"shortening {name} alone is not enough"
    shown = peak.buffers[:_TILES_SHOWN]
    message = (
        f"{_condition(trace, overflow)}tiles need at least {peak.bytes} bytes but the UB has {budget}"
        f" ({in_kib(budget)}); the largest: {', '.join(map(_shape, shown))}; {allowed}"
    )
    notes = [Note(each.tile.op, f"{_shape(each)} takes {in_kib(each.bytes)}") for each in shown]
    if trace.launch:
        passed = trace.launch.arguments.get(block.parameter.label) if block.parameter else None
        site = passed.site if passed else None
        notes.append(Note(site, f"{name} is set here") if site else Note(trace.launch.site, "launched here"))
    advice = f"make {name} {1 << largest.bit_length() - 1} or less" if largest else "use smaller tiles"
    advice += ", and loop over the rest of the axis" + ", or `assert` that it is never so long" * bool(overflow.sizes)
    return Report(
        block.op,
        message,
        help=f"{advice}; the compiler's own buffers and double buffering want more",
        notes=notes,
        severity=_SEVERITY.get(overflow.when, Severity.WARNING),
        chips=chips,
    )


def _shape(buffer: Buffer) -> str:
    return f"{buffer.tile.dtype}[{', '.join(map(str, buffer.extents))}]"


def _condition(trace: Trace, overflow: Overflow) -> str:
    configs = len(trace.kernel.scope.program.tuning(trace.kernel).configs)
    if overflow.sizes:
        limit = "which the cap allows" if overflow.when is When.CAP else "which nothing rules out"
        return f"with {spelled(overflow.sizes)} at {overflow.size}, {limit}, "
    if overflow.when is When.CONFIG:
        return f"{len(overflow.configs)} of {configs} autotune configs cannot compile: in the largest, "
    if overflow.when is When.BRANCH:
        return "on one side of a `constexpr` branch, "
    if overflow.when is not When.ALWAYS:
        return f"for {overflow.case.peak.buffers[0].tile.dtype} data, "
    return "even in the smallest autotune config, " if configs > 1 else ""
