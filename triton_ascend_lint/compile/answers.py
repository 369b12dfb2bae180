"""Make an answer of what a worker said and what the compiler's programs printed."""

from __future__ import annotations

import signal
from typing import Any

from triton_ascend_lint.compile import ir
from triton_ascend_lint.compile.request import Answer, Function, Slow
from triton_ascend_lint.words import Words, words


def answer_of(heard: dict[str, Any], logs: dict[str, str], functions: list[Function], timeout: float | None) -> Answer:
    stage = heard.get("stage", "frontend")
    if timeout is not None:
        return Answer(
            stage,
            words("the compiler took more than {seconds} s; `--timeout` allows more", seconds=f"{timeout:g}"),
            is_too_large=True,
            timed_out=True,
        )
    status, back_end = heard.get("back_end_status"), logs.get("backend", "")
    if heard.get("done") and status is None:
        return Answer(printed=logs.get("python", ""))
    if (
        heard.get("done")
        and ir.reached_the_end(back_end)
        and (status == 0 or "Cannot find hivmc" in back_end or "hivmc" not in back_end)
    ):
        return _compiled(logs, functions)
    failure = ir.failure_in(logs.get(stage, "")) or (
        None if heard.get("places") else ir.failure_in(logs.get("python", ""))
    )
    if failure is None:
        # The front end counts lines from the `def`.
        places = tuple((index, functions[index]["line"] + line) for index, line in heard.get("places", ()))
        failure = ir.Failure(_error_in(heard), places)
    own = tuple((functions[index]["path"], line) for index, line in failure.places if line != functions[index]["line"])
    is_too_large = bool(failure.buffer) or "exceeds triton maximum tensor numel" in failure.message
    return Answer(
        stage,
        failure.message if isinstance(failure.message, Words) else " ".join(failure.message.split())[:500],
        own,
        failure.needed if failure.buffer == "ub" else None,
        (),
        is_too_large,
    )


def _error_in(heard: dict[str, Any]) -> str:
    if "missing" in heard:
        return words("this release has no {name}", name=heard["missing"])
    if "adapter_status" in heard:
        return words("the adapter ended with status {status}", status=heard["adapter_status"])
    if error := heard.get("error"):
        return str(error)
    name = {-each: each.name for each in signal.Signals}.get(heard.get("exit") or heard.get("back_end_status") or 0)
    return words("the compiler crashed ({signal})", signal=name) if name else words("the compiler crashed")


def _compiled(logs: dict[str, str], functions: list[Function]) -> Answer:
    final = ir.dumps_in(logs["backend"]).get("Before", ("", ""))[1]
    found = [
        *ir.lane_loops(final),
        *((each, "dropped-mask") for each in ir.dropped_masks(logs.get("adapter", ""))),
    ]
    path, slow = functions[0]["path"], set()
    for places, kind in found:
        # Inside another file's helper, the line to show is that of the call.
        if lines := [
            line for index, line in places if functions[index]["path"] == path and line != functions[index]["line"]
        ]:
            slow.add(Slow(path, lines[0], kind))
    return Answer(ub_bytes=ir.ub_in_use(final), slow=tuple(sorted(slow)))
