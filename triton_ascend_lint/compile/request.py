"""What is asked of the compiler, and what it answers. All of it is JSON."""

from __future__ import annotations

from typing import Any, NamedTuple, TypedDict

#: A constant or a global: `{"literal": 3}`, `{"dotted": [names to try]}`, `{"function": index}`, `{"items": [...]}` or
#: `{"module": {attribute: ...}}`. A global also has its `form`, as `Globals.global_form` gives it.
Bound = dict[str, Any]


class Function(TypedDict):
    path: str
    name: str
    #: The line of its `def` in that file, which is where `text` starts.
    line: int
    text: str


class Attempt(TypedDict):
    """One specialisation of a kernel."""

    signature: dict[str, str]
    constants: dict[str, Bound]
    options: dict[str, Any]
    #: For each function of the plan.
    globals: list[dict[str, Bound]]
    guessed: list[str]
    #: Whether its sizes were guessed small.
    is_small: bool


class Case(TypedDict):
    #: The likeliest first.
    attempts: list[Attempt]
    #: The names that its autotune config sets.
    tuned: list[str]


class Plan(TypedDict):
    kernel: str
    path: str
    line: int
    #: The kernel first.
    functions: list[Function]
    cases: list[Case]
    #: The constants that size a tile: those that a loop or the grid steps by, and those that must cover a whole axis.
    stepped: list[str]
    whole: list[str]
    #: Why it cannot be lifted.
    skipped: str


class Slow(NamedTuple):
    path: str
    line: int
    kind: str


class Answer(NamedTuple):
    #: Empty when it compiles; else `frontend`, `adapter` or `backend`.
    stage: str = ""
    message: str = ""
    #: The user's files and lines that the error points at, innermost first.
    places: tuple[tuple[str, int], ...] = ()
    ub_bytes: int | None = None
    slow: tuple[Slow, ...] = ()
    #: Whether smaller tiles may help: a buffer overflowed, or time ran out.
    is_too_large: bool = False
    timed_out: bool = False
    #: By `tl.static_print`, when only the front end was asked.
    printed: str = ""


def shown(constant: Bound) -> Any:
    """As a report writes it."""
    if "dotted" in constant:
        return constant["dotted"][0].replace("triton.language.", "tl.", 1)
    if "items" in constant:
        return [shown(each) for each in constant["items"]]
    value = constant.get("literal", constant.get("name"))
    return str(value) if isinstance(value, float) and value - value != 0 else value
