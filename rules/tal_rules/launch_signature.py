"""A launch leaves out an argument, passes one that the kernel does not have, or passes one twice.

## Why it matters

Python checks the arguments of `kernel[grid](...)` only when that line runs, which needs an NPU. A parameter that is
renamed or added in the kernel therefore breaks a rarely used launch unseen.

The rule counts what `autotune`, `heuristics` and defaults supply, and accepts compiler options such as `num_warps`
and `multibuffer`. It does not report a missing argument where `**` or a `*` that it cannot see into may supply it,
and says nothing about a kernel under a decorator that it does not know.

## Example

```python
@triton.jit
def clear(x_ptr, BLOCK_SIZE: tl.constexpr):
    tl.store(x_ptr + tl.arange(0, BLOCK_SIZE), 0.0)


def run(x):
    clear[(1,)](x, BLOCK=128)
```

## Use instead

```python
@triton.jit
def clear(x_ptr, BLOCK_SIZE: tl.constexpr):
    tl.store(x_ptr + tl.arange(0, BLOCK_SIZE), 0.0)


def run(x):
    clear[(1,)](x, BLOCK_SIZE=128)
```

## Fix safety

When one keyword is unknown and one parameter with a similar name is missing, the fix renames the keyword. It is
unsafe, because the parameter's meaning may have changed with its name.
"""

from collections.abc import Iterable, Iterator
from difflib import get_close_matches

from triton_ascend_lint.plugin import (
    CheckedFile,
    Launch,
    Note,
    Report,
    Severity,
    edits,
    fault,
    joined,
    rule,
    series,
    words,
)
from triton_ascend_lint.plugin.queries import mismatch_of


@rule("TAL503", "launch-signature", Severity.ERROR)
def check(file: CheckedFile) -> Iterator[Report]:
    for launch in file.launches:
        yield from _reports(launch)


def _listed(names: Iterable[str]) -> str:
    return series(f"`{name}`" for name in names)


def _reports(launch: Launch) -> Iterator[Report]:
    if (mismatch := mismatch_of(launch)) is None:
        return
    missing, unknown, doubled, surplus, declared = mismatch
    faults = [words("gets no value for {names}", names=_listed(missing))] if missing else []
    faults += [words("has no parameter {names}", names=_listed(unknown))] if unknown else []
    for name, second in doubled.items():
        giver = words("a keyword") if second == "a keyword" else second
        faults.append(words("gets `{name}` a second time from {giver}", name=name, giver=giver))
    if surplus:
        faults.append(
            words(
                "takes {taken} arguments but is given {given}",
                taken=len(launch.parameters),
                given=len(launch.parameters) + surplus,
            )
        )
    notes = [Note(site, words("`{name}` is passed here", name=name)) for name, site in unknown.items() if site]
    notes += [Note(declared[n], words("`{name}` is declared here", name=n)) for n in (*missing, *doubled)]
    advice, fix = words("match the kernel's parameters: ({names})", names=series(launch.parameters)), None
    if len(unknown) == len(missing) == 1:
        ((old, site),), new = unknown.items(), missing[0]
        if site and get_close_matches(old.lower(), [new.lower()]):
            advice = words("write `{new}=` for `{old}=`", new=new, old=old)
            fix = edits.remedy(edits.replace(site, new + site.text.removeprefix(old)), safe=False)
    message = fault(
        "launch-mismatch", "`{kernel}` {faults}", kernel=launch.kernel_name, faults=joined(words(", and "), faults)
    )
    yield Report(launch.site, message, advice, notes, fix, kernel=launch.kernel_name)
