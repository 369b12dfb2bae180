"""What `tal compile` found, as text and as JSON."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from triton_ascend_lint.compile.request import Attempt, shown
from triton_ascend_lint.compile.session import Outcome
from triton_ascend_lint.report import counts
from triton_ascend_lint.report.plain import relative, visible
from triton_ascend_lint.report.style import Paint
from triton_ascend_lint.report.text import place
from triton_ascend_lint.run.places import Places
from triton_ascend_lint.syntax.source import cell_field, cell_of
from triton_ascend_lint.words import counted, in_kib, series, together, words

_ROLES = {"ok": "good", "failed": "error", "skipped": "warning"}
_STATUSES = {"ok": words("ok"), "failed": words("failed"), "skipped": words("skipped")}
_STAGES = {"frontend": words("the front end"), "adapter": words("the adapter"), "backend": words("the back end")}
_SLOW = {
    "lane-by-lane-access": words("this access runs one lane at a time"),
    "scalar-operation": words("this operation runs one lane at a time"),
    "dropped-mask": words("this access loses its mask, and touches the whole block"),
}


def message_of(outcome: Outcome) -> str:
    if outcome.attempt is None:
        return outcome.job.plan["skipped"] or outcome.answer.message
    if not outcome.answer.stage:
        return (
            words("the likeliest guess failed: {first_failure}", first_failure=outcome.first_failure)
            if outcome.first_failure
            else ""
        )
    if not outcome.attempt["guessed"]:
        return outcome.answer.message
    if not outcome.others_failed:
        return words("{problem} (this rests on guessed values)", problem=outcome.answer.message)
    return counted(
        outcome.others_failed,
        "{problem} (this rests on guessed values, and {count} other guess failed too)",
        "{problem} (this rests on guessed values, and {count} other guesses failed too)",
        problem=outcome.answer.message,
    )


def as_json(outcome: Outcome, release: str, places: Places) -> dict[str, Any]:
    plan, attempt, answer = outcome.job.plan, outcome.attempt, outcome.answer
    start, slow = places.line(plan["path"], plan["line"]), [places.line(each.path, each.line) for each in answer.slow]
    error = next((places.line(path, line) for path, line in answer.places if path == plan["path"]), None)
    return {
        "kernel": plan["kernel"] or None,
        "path": relative(plan["path"]),
        **cell_field(start),
        "line": start.line,
        "chip": outcome.job.chip.name,
        "release": release,
        "signature": attempt["signature"] if attempt else {},
        "constants": {name: shown(each) for name, each in attempt["constants"].items()} if attempt else {},
        "options": attempt["options"] if attempt else {},
        "guessed": attempt["guessed"] if attempt else [],
        "status": outcome.status,
        "stage": answer.stage or None,
        "message": message_of(outcome),
        "error_line": error and error.line,
        **({"error_cell": cell_of(error)} if error and cell_of(error) else {}),
        "ub_bytes": answer.ub_bytes,
        "slow": [
            {**cell_field(at), "line": at.line, "kind": each.kind} for at, each in zip(slow, answer.slow, strict=True)
        ],
        "fits": outcome.fits,
    }


def _lead(places: Places, path: str, line: int) -> str:
    return f"{place(path, places.line(path, line))}: "


def as_text(outcomes: list[Outcome], fit: bool, places: Places, paint: Paint) -> Iterator[str]:
    """Failures come last, where they are seen."""
    kernels = [list(each) for _, each in groupby(outcomes, lambda each: (each.job.plan["path"], each.job.plan["line"]))]
    for own in sorted(kernels, key=lambda own: any(each.status != "ok" for each in own)):
        plan = own[0].job.plan
        yield together(_lead(places, plan["path"], plan["line"]), paint("strong", visible(plan["kernel"])))
        for outcome in own:
            yield from _specialisation(outcome, fit, places, paint)
        for each in sorted({slow for outcome in own for slow in outcome.answer.slow}):
            yield together("  ", _lead(places, each.path, each.line), paint("hint", each.kind), ": ", _SLOW[each.kind])
        tuned = [each for each in own if each.job.case and each.job.case["tuned"]]
        hopeless = {_config(each) for each in tuned} - {_config(each) for each in tuned if each.status == "ok"}
        if hopeless and fit:
            configs = visible("; ".join(sorted(hopeless)))
            yield together(
                "  ",
                words("autotune configs that never compile, and that the autotuner skips: {configs}", configs=configs),
            )


def _specialisation(outcome: Outcome, fit: bool, places: Places, paint: Paint) -> Iterator[str]:
    attempt, answer, chip = outcome.attempt, outcome.answer, outcome.job.chip
    status = paint(_ROLES[outcome.status], _STATUSES[outcome.status])
    if attempt is None:
        yield together("  ", status, ": ", visible(message_of(outcome)))
        return
    line = words("{status} on {chip}", status=status, chip=chip.name)
    if answer.stage:
        line = words("{status} on {chip} in {stage}", status=status, chip=chip.name, stage=_STAGES[answer.stage])
    if answer.ub_bytes is not None:
        line = words(
            "{result}, UB {used} of {size}", result=line, used=in_kib(answer.ub_bytes), size=in_kib(chip.ub_bytes)
        )
    known = [name for name in attempt["constants"] if name not in attempt["guessed"]]
    yield together("  ", line, visible(f": {_listed(attempt, known)}" if known else ""))
    yield from (together("    ", visible(each)) for each in _details(outcome, attempt, fit, places))


def _details(outcome: Outcome, attempt: Attempt, fit: bool, places: Places) -> Iterator[str]:
    leads = [_lead(places, *each) for each in outcome.answer.places]
    if attempt["guessed"]:
        yield words("guessed: {values}", values=_listed(attempt, attempt["guessed"]))
    if message := message_of(outcome):
        yield together(*leads[:1], message)
        yield from (together(each, words("called from here")) for each in leads[1:])
    if outcome.fits:
        yield words("fits: {values}", values=", ".join(f"{name}={value}" for name, value in outcome.fits.items()))
    elif outcome.answer.is_too_large:
        yield words("no block size fits") if fit else words("`--fit` searches for block sizes that compile")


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
    tally = Counter(each.status for each in outcomes)
    kernels = {(each.job.plan["path"], each.job.plan["line"]) for each in outcomes}
    listed = (
        words("{count} {status}", count=f"{tally[each]:,}", status=_STATUSES[each]) for each in _ROLES if tally[each]
    )
    yield words(
        "Compiled {specialisations} of {kernels} with {compiler}: {statuses}.",
        specialisations=counted(len(outcomes), "{count} specialisation", "{count} specialisations"),
        kernels=counts.kernels(len(kernels)),
        compiler=compiler,
        statuses=series(listed),
    )
    if any(each.attempt and each.attempt["guessed"] for each in outcomes):
        yield words(
            "`--size NAME=N` and `--dtype NAME=D` pin a guess, and so do `# tal: size[...]` and `# tal: dtype[...]`."
        )
