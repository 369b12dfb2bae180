"""A launch leaves part of a returned `torch.empty` unwritten.

## Why it matters

`torch.empty` holds whatever its memory held before. That is often zeros in a test, and NaN or an earlier result in
training. tal follows a buffer that a wrapper makes, hands to one launch and returns, and reports three gaps:

- Every store to it is under one test of loaded data.
- The stores cover a triangle, because a test or a loop ties one index to another.
- A count of tiles is rounded down, although the kernel's masks expect a partial tile. An argument that sets the size
  of the tile, such as a group size, is not expected to leave a remainder.

It is quiet on a buffer that anything else may write or that is cut before it is returned, and on stores whose
addresses are loaded. A test that only checks the range of an id is left to `tal status`, unless the rule is selected.

## Example

```python
@triton.jit
def roots(x_ptr, out_ptr, n, B: tl.constexpr):
    at = tl.program_id(0) * B + tl.arange(0, B)
    x = tl.load(x_ptr + at, mask=at < n, other=0.0).to(tl.float32)
    tl.store(out_ptr + at, tl.sqrt(x), mask=(at < n) & (x >= 0.0))


def run(x):
    out = torch.empty(x.numel(), dtype=torch.float32, device=x.device)
    roots[(triton.cdiv(x.numel(), 512),)](x, out, x.numel(), B=512)
    return out
```

## Use instead

```python
@triton.jit
def roots(x_ptr, out_ptr, n, B: tl.constexpr):
    at = tl.program_id(0) * B + tl.arange(0, B)
    x = tl.load(x_ptr + at, mask=at < n, other=0.0).to(tl.float32)
    tl.store(out_ptr + at, tl.sqrt(tl.maximum(x, 0.0)), mask=at < n)


def run(x):
    out = torch.empty(x.numel(), dtype=torch.float32, device=x.device)
    roots[(triton.cdiv(x.numel(), 512),)](x, out, x.numel(), B=512)
    return out
```
"""

from collections.abc import Iterator

from tal_rules._bounds import at_sizes
from triton_ascend_lint.plugin import CheckedFile, Note, Report, Severity, fault, rule, words
from triton_ascend_lint.plugin.queries import Omission, unwritten_results


@rule("TAL311", "unwritten-output", Severity.WARNING)
def check(file: CheckedFile) -> Iterator[Report]:
    for trace in file.traces:
        for store, omission, name, made, cause, element, size, sizes, is_doubtful in unwritten_results(trace):
            witness = at_sizes(words("nothing writes element {element} of {size}", element=element, size=size), sizes)
            advice = words("write the other elements too, or make the buffer with `torch.zeros`")
            if omission is Omission.DATA:
                message = fault(
                    "unwritten-by-data",
                    "`{name}` is returned unwritten wherever loaded data skips this store",
                    name=name,
                )
                why = words("this data decides")
            elif omission is Omission.TRIANGLE:
                message = fault(
                    "unwritten-triangle",
                    "only a triangle of `{name}` is written: {witness}",
                    name=name,
                    witness=witness,
                )
                why = words("this ties one index to another")
            else:
                message = fault("unwritten-tail", "the tail of `{name}` is lost: {witness}", name=name, witness=witness)
                why = words("the count of tiles is rounded down, although the masks expect a partial tile")
                advice = words("round the count up with `cdiv`")
            notes = [Note(cause, why)] if cause else []
            notes.append(Note(made, words("the buffer is made here, and holds whatever its memory held before")))
            severity = Severity.HINT if is_doubtful else None
            causes = [f"{name}: {notes[0].site.text}"] if cause else []
            yield Report(store, message, advice, notes, severity=severity, causes=causes, is_doubtful=is_doubtful)
