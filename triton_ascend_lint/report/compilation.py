"""What `tal compile` found, as text and as JSON."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from triton_ascend_lint.compile.request import Attempt, shown
from triton_ascend_lint.compile.session import Outcome
from triton_ascend_lint.report.plain import counted, relative, visible
from triton_ascend_lint.report.style import Paint
from triton_ascend_lint.report.text import place
from triton_ascend_lint.words import in_kib

_ROLES = {"ok": "good", "failed": "error", "skipped": "warning"}
_STAGES = {"frontend": "the front end", "adapter": "the adapter", "backend": "the back end"}
_SLOW = {
    "lane-by-lane-access": "this access runs one lane at a time",
    "scalar-operation": "this operation runs one lane at a time",
    "dropped-mask": "this access loses its mask, and touches the whole block",
}


def message_of(outcome: Outcome) -> str:
    if outcome.attempt is None:
        return outcome.job.plan["skipped"] or outcome.answer.message
    if not outcome.answer.stage:
        return f"the likeliest guess failed: {outcome.first_failure}" if outcome.first_failure else ""
    if not outcome.attempt["guessed"]:
        return outcome.answer.message
    tried = (
        f", and {counted(outcome.others_failed, 'other guess', 'other guesses')} failed too"
        if outcome.others_failed
        else ""
    )
    return f"{outcome.answer.message} (this rests on guessed values{tried})"


def as_json(outcome: Outcome, release: str) -> dict[str, Any]:
    plan, attempt, answer = outcome.job.plan, outcome.attempt, outcome.answer
    return {
        "kernel": plan["kernel"] or None,
        "path": relative(plan["path"]),
        "line": plan["line"],
        "chip": outcome.job.chip.name,
        "release": release,
        "signature": attempt["signature"] if attempt else {},
        "constants": {name: shown(each) for name, each in attempt["constants"].items()} if attempt else {},
        "options": attempt["options"] if attempt else {},
        "guessed": attempt["guessed"] if attempt else [],
        "status": outcome.status,
        "stage": answer.stage or None,
        "message": message_of(outcome),
        "error_line": next((line for path, line in answer.places if path == plan["path"]), None),
        "ub_bytes": answer.ub_bytes,
        "slow": [{"line": each.line, "kind": each.kind} for each in answer.slow],
        "fits": outcome.fits,
    }


def as_text(outcomes: list[Outcome], fit: bool, paint: Paint) -> Iterator[str]:
    """Failures come last, where they are seen."""
    kernels = [list(each) for _, each in groupby(outcomes, lambda each: (each.job.plan["path"], each.job.plan["line"]))]
    for own in sorted(kernels, key=lambda own: any(each.status != "ok" for each in own)):
        plan = own[0].job.plan
        yield f"{place(plan['path'], plan['line'])}: {paint('strong', visible(plan['kernel']))}"
        for outcome in own:
            yield from _specialisation(outcome, fit, paint)
        for each in sorted({slow for outcome in own for slow in outcome.answer.slow}):
            yield f"  {place(each.path, each.line)}: {paint('hint', each.kind)}: {_SLOW[each.kind]}"
        tuned = [each for each in own if each.job.case and each.job.case["tuned"]]
        hopeless = {_config(each) for each in tuned} - {_config(each) for each in tuned if each.status == "ok"}
        if hopeless and fit:
            yield visible(
                f"  autotune configs that never compile, and that the autotuner skips: {'; '.join(sorted(hopeless))}"
            )


def _specialisation(outcome: Outcome, fit: bool, paint: Paint) -> Iterator[str]:
    attempt, answer, chip = outcome.attempt, outcome.answer, outcome.job.chip
    status = paint(_ROLES[outcome.status], outcome.status)
    if attempt is None:
        yield f"  {status}: {visible(message_of(outcome))}"
        return
    where = f" in {_STAGES[answer.stage]}" if answer.stage else ""
    usage = "" if answer.ub_bytes is None else f", UB {in_kib(answer.ub_bytes)} of {in_kib(chip.ub_bytes)}"
    known = [name for name in attempt["constants"] if name not in attempt["guessed"]]
    yield f"  {status} on {chip.name}{where}{usage}" + visible(f": {_listed(attempt, known)}" if known else "")
    if attempt["guessed"]:
        yield visible(f"    guessed: {_listed(attempt, attempt['guessed'])}")
    if message := message_of(outcome):
        yield f"    {''.join(f'{place(*each)}: ' for each in answer.places[:1])}{visible(message)}"
        yield from (f"    {place(*each)}: called from here" for each in answer.places[1:])
    if outcome.fits:
        yield visible(f"    fits: {', '.join(f'{name}={value}' for name, value in outcome.fits.items())}")
    elif answer.is_too_large:
        yield "    no block size fits" if fit else "    `--fit` searches for block sizes that compile"


def _listed(attempt: Attempt, names: list[str]) -> str:
    every = {
        name: shown(each) for names_ in (*attempt["globals"], attempt["constants"]) for name, each in names_.items()
    }
    return ", ".join(f"{name}={attempt['signature'].get(name) or every[name]}" for name in names)


def _config(outcome: Outcome) -> str:
    assert outcome.attempt and outcome.job.case
    return _listed(
        outcome.attempt, [name for name in outcome.job.case["tuned"] if name in outcome.attempt["constants"]]
    )


def closing(outcomes: list[Outcome], compiler: str) -> Iterator[str]:
    counts = Counter(each.status for each in outcomes)
    kernels = {(each.job.plan["path"], each.job.plan["line"]) for each in outcomes}
    listed = ", ".join(f"{counts[each]:,} {each}" for each in _ROLES if counts[each])
    scope = f"{counted(len(outcomes), 'specialisation')} of {counted(len(kernels), 'kernel')}"
    yield f"Compiled {scope} with {compiler}: {listed}."
    if any(each.attempt and each.attempt["guessed"] for each in outcomes):
        yield "`--size NAME=N` and `--dtype NAME=D` pin a guess, and so do `# tal: size[...]` and `# tal: dtype[...]`."
