"""A launch or a `triton.Config` leaves out an argument, passes one that is not taken, or passes one twice.

## Why it matters

Python checks the arguments of `kernel[grid](...)` only when that line runs, which needs an NPU. A parameter that is
renamed or added in the kernel therefore breaks a rarely used launch unseen.

Compiler options such as `multibuffer` differ by release, and an unknown one raises `KeyError`. No release has those of
GPUs, such as `waves_per_eu`. After 3.2.0, `triton.Config` takes them only in its dict, and a keyword fails at import.
The rule is quiet on an option that some selected release has, where a `try` around the launch handles the error.

The rule counts what `autotune`, `heuristics` and defaults supply. It does not report a missing argument where `**` or a
`*` that it cannot see into may supply it, and says nothing about a kernel under a decorator that it does not know.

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
unsafe, because the parameter's meaning may have changed with its name. Moving an option into the dict of
`triton.Config` is safe.
"""

from collections.abc import Iterable, Iterator
from difflib import get_close_matches

from triton_ascend_lint.plugin import (
    CheckedFile,
    ConfigCall,
    Launch,
    Note,
    Report,
    Severity,
    Site,
    edits,
    fault,
    joined,
    rule,
    series,
    words,
)
from triton_ascend_lint.plugin.queries import config_parameters, has_option, mismatch_of, survives_unknown_option


@rule("TAL503", "launch-signature", Severity.ERROR, compile_failure=True)
def check(file: CheckedFile) -> Iterator[Report]:
    for launch in file.launches:
        if mismatch := mismatch_of(launch):
            yield from _options(file, launch, mismatch.options)
            yield from _reports(launch, *mismatch[:4], mismatch.declared)
    for call in file.config_calls:
        yield from _config(file, call)


def _options(file: CheckedFile, launch: Launch, options: dict[str, Site | None]) -> Iterator[Report]:
    releases = file.target.releases
    is_known = bool(options) and any(all(has_option(name, each) for name in options) for each in releases)
    if is_known and file.module and survives_unknown_option(launch, file.module):
        return
    for release in releases:
        if lacking := [name for name in options if not has_option(name, release)]:
            yield Report(
                launch.site,
                fault("unknown-option", "the compiler has no option {names}", names=_listed(lacking)),
                help=words("leave it out on Ascend"),
                notes=[
                    Note(site, words("`{name}` is passed here", name=name))
                    for name in lacking
                    if (site := options[name])
                ],
                kernel=launch.kernel_name,
                releases=[release],
            )


def _config(file: CheckedFile, call: ConfigCall) -> Iterator[Report]:
    selected = file.target.releases
    strict = [each for each in selected if not config_parameters(each)[-1].startswith("**")]
    refused = {each: [name for name in call.keywords if name not in config_parameters(each)] for each in strict}
    names = list(dict.fromkeys(name for each in refused.values() for name in each))
    movable = [name for name in names if all(has_option(name, each) for each in selected)]
    for release in (each for each in strict if refused[each]):
        yield Report(
            call.site,
            fault("config-keyword", "`triton.Config` has no parameter {names}", names=_listed(refused[release])),
            help=words("put compiler options into its dict") if movable else words("leave it out on Ascend"),
            fix=edits.remedy(edits.move_into_dict(call, movable), safe=True) if movable else None,
            # A test may pick this call for other hardware.
            severity=Severity.WARNING if call.is_guarded else None,
            releases=[release],
        )


def _listed(names: Iterable[str]) -> str:
    return series(f"`{name}`" for name in names)


def _reports(
    launch: Launch,
    missing: list[str],
    unknown: dict[str, Site | None],
    doubled: dict[str, str],
    surplus: int,
    declared: dict[str, Site],
) -> Iterator[Report]:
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
    if not faults:
        return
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
    yield Report(launch.site, message, advice, notes, fix, kernel=launch.kernel_name, causes=[message])
