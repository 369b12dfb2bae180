"""Take each case of some plans to the compiler, in parallel, and remember its answers."""

from __future__ import annotations

import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import NamedTuple

from triton_ascend_lint.compile.compiler import Compiler
from triton_ascend_lint.compile.fitting import Sizes, fitted
from triton_ascend_lint.compile.request import Answer, Attempt, Case, Plan, Slow
from triton_ascend_lint.memo import Store
from triton_ascend_lint.target.platforms import Chip
from triton_ascend_lint.words import from_data, to_data, words


class Job(NamedTuple):
    plan: Plan
    #: None for a plan that is skipped.
    case: Case | None
    chip: Chip


class Outcome(NamedTuple):
    job: Job
    #: The one that compiled, or else the likeliest.
    attempt: Attempt | None = None
    answer: Answer = Answer()
    #: How many other guesses failed, and how the likeliest did.
    others_failed: int = 0
    first_failure: str = ""
    fits: Sizes | None = None

    @property
    def status(self) -> str:
        return "skipped" if self.attempt is None else "failed" if self.answer.stage else "ok"


class Session:
    def __init__(self, compiler: Compiler, store: Store, fit: bool) -> None:
        self._compiler, self._store, self._fit = compiler, store, fit

    def run(self, jobs: list[Job], processes: int, progress: Callable[[int, int], None]) -> list[Outcome]:
        with ThreadPoolExecutor(processes) as pool:
            try:
                futures = [pool.submit(self._outcome, each) for each in jobs]
                for done, future in enumerate(as_completed(futures), 1):
                    future.result()
                    progress(done, len(jobs))
            except BaseException:
                pool.shutdown(wait=False, cancel_futures=True)
                self._compiler.stop()
                raise
        return [each.result() for each in futures]

    def _outcome(self, job: Job) -> Outcome:
        if job.case is None:
            return Outcome(job)
        first, *others = job.case["attempts"]
        options = first["options"]
        if not job.chip.simt and (options.get("force_simt_only") or options.get("compile_mode") == "simt_only"):
            return Outcome(job, answer=Answer(message=words("it is launched in SIMT-only mode; try `--chip 910_95`")))
        outcome = Outcome(job, first, self._answer(job, first))
        for attempt in others if outcome.answer.stage else ():
            if attempt["is_small"] or not outcome.answer.is_too_large:
                if not (answer := self._answer(job, attempt)).stage:
                    outcome = Outcome(job, attempt, answer, outcome.others_failed + 1, outcome.answer.message)
                    break
                outcome = outcome._replace(others_failed=outcome.others_failed + 1)
        return outcome._replace(fits=self._fits(outcome)) if self._fit else outcome

    def _fits(self, outcome: Outcome) -> Sizes | None:
        job, attempt = outcome.job, outcome.attempt
        assert attempt and job.case
        constants = attempt["constants"]
        values = {name: constants.get(name, {}).get("literal") for name in job.plan["stepped"] + job.plan["whole"]}
        sizes = {name: value for name, value in values.items() if type(value) is int and value > 0}

        def ask(tried: Sizes) -> Answer:
            changed = {name: {"literal": value} for name, value in tried.items()}
            return self._answer(job, {**attempt, "constants": {**constants, **changed}})

        if not sizes or not self._compiler.identity.has_back_end:
            return None
        # The autotuner already tries the other configs.
        return fitted(sizes, job.plan["stepped"], outcome.answer, ask, grow=not job.case["tuned"])

    def _answer(self, job: Job, attempt: Attempt) -> Answer:
        functions, asked = job.plan["functions"], {**attempt, "guessed": None, "is_small": None}
        key = json.dumps([self._compiler.identity, job.chip.name, functions, asked])
        # That time ran out says nothing of a longer limit.
        late_key = f"{key} in {self._compiler.seconds} s"
        if stored := self._store.get(key) or self._store.get(late_key):
            answer = Answer(*from_data(stored))
            return answer._replace(places=tuple(map(tuple, stored[2])), slow=tuple(Slow(*each) for each in answer.slow))
        answer = self._compiler.answer(functions, attempt, job.chip)
        # Whether memory runs out depends on what else the machine is doing.
        if "SIGKILL" not in answer.message and "MemoryError" not in answer.message:
            self._store[late_key if answer.timed_out else key] = to_data(answer)
        return answer
