"""The tiles that a kernel keeps at one time do not fit in the Unified Buffer (UB).

## Why it matters

Every tile that the vector unit works on lives in the UB: 192 KiB on A2 and A3, and 248 KiB on 910_95. The compiler
does not spill. When the tiles do not fit, it stops with "ub overflow", often only for the one shape that is too wide.

tal computes a lower bound, so an error means that the compiler needs at least as much. A kernel that it passes can
still overflow. Double buffering wants twice the room, but going without it is no compile error. The size in the help
has room to spare, so it is smaller than the most that the bound allows.

The bound for every release counts the tiles of data. For 3.2.0 on A2 and A3, tal also follows how the compiler lays
them out. With other releases selected too, what only that shows is a hint.

| In 3.2.0 | Takes | Write instead |
|---|---|---|
| A last axis with a step other than 1, as in a transposed address | 32 bytes a lane | Whole rows, and `tl.trans` |
| A last axis of under 32 bytes, unless the tile is one flat block | 32 bytes a row | The long axis last |
| A tile that is computed with a padded one | The same padding | |
| A tile that a run-time `if` updates in a `tl.static_range` | A buffer for each step | A mask in place of the `if` |
| A mask or an index that is used as data, as in `tl.where` | Buffers of its own | |

| Severity | The tiles overflow |
|---|---|
| error | for the launch's constants, or for every autotune config |
| warning | for some configs, in one `constexpr` branch, for one of the named dtypes, or at a size that a cap allows |
| hint | at a size of a tensor dimension that nothing caps, or only if a caller picks a wide dtype |

The tuner skips a config that does not compile, but tries it again for each new value of its key.

A hint that needs a longer axis than models have is left to `tal status`, unless the rule is selected. That is above
262,144 for a vocabulary or a batch, 16,384 to 32,768 for a row, also one made of several axes, and 256 for a head, an
axis of a kernel with a `tl.dot`, or one of several rows in a tile. For a row that is normalised, forward or backward,
it is above 8,192, even under a cap.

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

from tal_rules._overflows import report
from triton_ascend_lint.plugin import CheckedFile, Report, Severity, fault, rule
from triton_ascend_lint.plugin.queries import ub_overflows


@rule("TAL501", "ub-overflow", Severity.ERROR, compile_failure=True)
def check(file: CheckedFile) -> Iterator[Report]:
    for trace in file.traces:
        yield from (
            report(trace, each, _fault) for each in ub_overflows(trace, file.target.chips, file.target.releases)
        )


def _fault(problem: str) -> str:
    return fault("ub-overflow", "{problem}", problem=problem)
