"""A launch fails a `tl.static_assert`.

## Why it matters

The compiler evaluates the assertion with the constants and dtypes of each launch, and rejects the kernel when it is
false. It does so on both sides of a run-time branch. tal stays quiet on a `constexpr` branch that no launch is shown to
take, and when some autotune config passes, since the autotuner skips those that fail.

## Example

```python
@triton.jit
def fill(out_ptr, BLOCK: tl.constexpr):
    tl.static_assert(BLOCK <= 64)
    tl.store(out_ptr + tl.arange(0, BLOCK), 1.0)


def run(out):
    fill[(1,)](out, BLOCK=128)
```

## Use instead

```python
@triton.jit
def fill(out_ptr, BLOCK: tl.constexpr):
    tl.static_assert(BLOCK <= 64)
    tl.store(out_ptr + tl.arange(0, BLOCK), 1.0)


def run(out):
    fill[(1,)](out, BLOCK=64)
```
"""

from collections.abc import Iterator

from triton_ascend_lint.plugin import CheckedFile, Note, Report, Severity, fault, launch_notes, rule, words
from triton_ascend_lint.plugin.queries import fails_to_compile


@rule("TAL604", "failing-static-assert", Severity.ERROR, compile_failure=True)
def check(file: CheckedFile) -> Iterator[Report]:
    for op in filter(fails_to_compile, file.ops("static_assert")):
        assert op.trace.launch
        tested = [each.label for each in op.upstream(lambda _: True) if each.name == "param"]
        notes = [note for name in tested for note in launch_notes(op.trace, name)]
        yield Report(
            op,
            fault("static-assert", "a launch fails this assertion, so the kernel does not compile"),
            help=words("pass values that meet it, or correct it"),
            notes=notes or [Note(op.trace.launch.site, words("launched here"))],
            causes=[op.site.text],
        )
