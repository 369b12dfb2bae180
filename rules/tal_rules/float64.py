"""A kernel makes an fp64 value, or a launch passes one.

## Why it matters

No Ascend chip has fp64. Loading, converting or computing with it does not compile, for scalars too.

A Python float outside the normal range of fp32, such as `1e-40` or `3.4028235e38`, also becomes fp64 when it is
assigned to a variable, compared, or given to `tl.maximum`, `tl.minimum` or `tl.clamp`. In release 3.2.0 so does one
given as `other=`. In `x * 1e-40` and `tl.where` it takes the tensor's dtype, and is not reported.

The rule is quiet on tests such as `x.dtype == tl.float64`, on branches that only fp64 input takes, and on branches
that no launch takes. A launch that passes fp64 on only some of its paths gets a warning. So does `.double()` or
`.to(torch.float64)` on the host: torch_npu gives fp32 for that, unless the tensor is still on the CPU.

## Example

```python
@triton.jit
def triple(x_ptr, out_ptr, B: tl.constexpr):
    at = tl.arange(0, B)
    x = tl.load(x_ptr + at).to(tl.float64)
    tl.store(out_ptr + at, x * 3.0)
```

## Use instead

```python
@triton.jit
def triple(x_ptr, out_ptr, B: tl.constexpr):
    at = tl.arange(0, B)
    x = tl.load(x_ptr + at).to(tl.float32)
    tl.store(out_ptr + at, x * 3.0)
```

## Fix safety

The fix writes `tl.float32` for the dtype, or the nearest normal fp32 number for a literal. It is unsafe, because the
algorithm may rely on the precision or range that it gives up. There is none for what a launch passes, or for a bitcast.
"""

from collections.abc import Iterator
from math import copysign

from tal_rules._entries import entries
from triton_ascend_lint.plugin import CheckedFile, Op, Remedy, Report, Severity, Trait, edits, fault, rule, words
from triton_ascend_lint.plugin.queries import is_bitcast

_LEAST, _GREATEST = 1.1754944e-38, 3.4028234e38


@rule("TAL201", "float64", Severity.ERROR, compile_failure=True)
def check(file: CheckedFile) -> Iterator[Report]:
    for entry in entries(file, frozenset({"fp64"})):
        is_passed = bool(entry.parameters) and entry.op.name != "param"
        yield Report(
            entry.op,
            fault("float64", "{subject}, which Ascend does not support", subject=entry.subject),
            help=words("convert the tensor on the host, with `.float()`") if is_passed else words("use `tl.float32`"),
            notes=entry.notes,
            fix=None if entry.parameters else _to_fp32(entry.op),
            severity=Severity.WARNING if entry.is_optional else None,
            causes=["fp64"],
        )
    for op in file.ops(Trait.TYPES_LITERALS):
        if not op.result.constexpr and (op.users or op.name != "scalar"):
            yield from _wide_literals(file, op)


def _to_fp32(op: Op) -> Remedy | None:
    chosen, site, spelling = op.args["dtype"], op.site_of("dtype"), edits.spell(op, "float32")
    is_written_here = chosen.op is None or (chosen.op.name == "merge" and op.result.types.within({"fp32", "fp64"}))
    uses = op.downstream(lambda each: "fp64" in each.result.types.possible)
    needs_width = op.result.pointer or any(is_bitcast(each) for each in (op, *uses))
    if not site or not spelling or not is_written_here or needs_width:
        return None
    return edits.remedy(edits.replace(site, spelling), safe=False)


def _wide_literals(file: CheckedFile, op: Op) -> Iterator[Report]:
    for name, value in op.args.items():
        if value.constexpr and isinstance(value.constant, float) and value.types.only == "fp64":
            site = op.site_of(name) or op.site
            nearest = repr(copysign(_LEAST if abs(value.constant) < 1 else _GREATEST, value.constant))
            is_plain = value.op is None and (op.name == "scalar" or op.site_of(name))
            yield Report(
                site,
                fault(
                    "float64-literal",
                    "{number} is outside the normal range of fp32, so it becomes fp64, which Ascend lacks",
                    number=repr(value.constant),
                ),
                help=words("write `{nearest}`, the nearest normal fp32 number", nearest=nearest),
                fix=edits.remedy(edits.replace(site, nearest), safe=False) if is_plain else None,
                op=op,
                releases=[each for each in file.target.releases if each.was_run] if op.name == "load" else None,
            )
