"""Every limit on tal's work, and the record of where one cut an analysis short.

There are three kinds. Past a *limit on input* a file is refused with TAL001. A *budget* leaves part of a kernel's
analysis undone, which is recorded as a *cut* and reported as TAL003. A *horizon* is how far a heuristic looks for
evidence that is only convincing when it is near; nothing is left undone there, so nothing is reported.

Cuts and steps go to the current `Ledger`, so that code as low as `symbolic/` needs to be handed nothing. The trap:
whoever remembers a result must remember its cuts too, and `repeat` them for the next one who asks.
"""

from __future__ import annotations

from collections.abc import Iterable
from contextvars import ContextVar
from typing import NamedTuple

MAX_FILE_BYTES = 4 * 1024 * 1024
MAX_BRACKET_DEPTH = 200
MAX_BASELINE_BYTES = 64 * 1024 * 1024


class Budget(NamedTuple):
    size: int
    #: What it counts, to follow the size in a message.
    unit: str

    def allows(self, amount: int) -> bool:
        """Whether an amount is within it. Records a cut when it is not."""
        if amount > self.size:
            self.cut()
        return amount <= self.size

    def cut(self) -> None:
        _current.get().cuts.add(self)


# Finding launches.
PROJECT_FILES = Budget(50_000, "files in a project")
KERNEL_ALIASES = Budget(32, "names for one kernel")
CALLER_DEPTH = Budget(6, "levels of callers")
ENTRIES = Budget(24, "different calls of one wrapper")
LAUNCHES = Budget(36, "different launches")
# Running host code.
HOST_CALLS = Budget(20_000, "host calls for one file")
HOST_DEPTH = Budget(4, "nested host calls")
HOST_ITEMS = Budget(2048, "items in a host container or loop")
HOST_ALTERNATIVES = Budget(256, "alternatives for one host value")
# Interpreting a kernel.
STEPS = Budget(200_000, "steps")
ALL_STEPS = Budget(200_000, "steps over all its launches")
HELPER_DEPTH = Budget(24, "nested helper calls")
LOOP_PASSES = Budget(8, "passes over one loop")
TUPLE_ITEMS = Budget(256, "items in a tuple")
NESTING = Budget(3000, "nested frames")
#: libcst's native parser recurses without a guard, and its time grows steeply with nesting.
LIBCST_BRACKETS = Budget(24, "nested brackets for a visitor rule")
LIBCST_OPERATORS = 200
# Reasoning. Forgetting is always sound, and keeps thousands of early returns or a long chain of arithmetic linear.
CONDITIONS = Budget(96, "conditions that hold at once")
EXPRESSION_SIZE = Budget(4000, "parts of an integer expression")
PADS = Budget(32, "padding records for one value")
INDEX_BOUNDS = Budget(128, "bounds on one index")
SWITCHES = Budget(64, "open `constexpr` branches in the UB estimate")
#: For each rule, on all the traces of a kernel: operations walked, tiles measured, proofs attempted.
QUERIES = Budget(1_000_000, "steps of one rule")

#: Operations before or after another that count as near it.
NEARBY = 64
#: Operations that a range, or the zeros of a value, is followed back through.
LOOK_BACK = 7
#: Rewritings that one proof tries. Longer ones were not seen to succeed.
PROOF_ATTEMPTS = 60
#: Operations that a fix or a certainty is followed through. Past them no fix is offered, and nothing is called sure.
FAR = 400


class ExhaustedError(Exception):
    """A ledger has no steps left."""

    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger


class Ledger:
    """The cuts of one piece of work, and the steps that it has left. As a context, it also passes cuts outwards."""

    __slots__ = ("_budget", "_left", "_outer", "_passes_on", "cuts")

    def __init__(self, steps: Budget | None = None, passes_on: set[Budget] | None = None) -> None:
        self.cuts: set[Budget] = set()
        self._passes_on = passes_on
        self._budget = steps
        self.refill()

    def refill(self) -> None:
        self._left = self._budget.size if self._budget else 0

    def __enter__(self) -> Ledger:
        self._outer = _current.set(self)
        return self

    def __exit__(self, *error: object) -> None:
        _current.reset(self._outer)
        del self._outer
        if self.cuts:
            repeat(self.cuts if self._passes_on is None else self.cuts & self._passes_on)

    def charge(self) -> None:
        """Make this the current ledger, until the enclosing context ends."""
        _current.set(self)

    def spend(self, steps: int = 1) -> None:
        self._left -= steps
        if self._left < 0 and self._budget:
            self.cuts.add(self._budget)
            raise ExhaustedError(self)


_current: ContextVar[Ledger] = ContextVar("ledger", default=Ledger())  # noqa: B039


def spend(steps: int = 1) -> None:
    _current.get().spend(steps)


def repeat(cuts: Iterable[Budget]) -> None:
    _current.get().cuts.update(cuts)


def cuts_so_far() -> frozenset[Budget]:
    return frozenset(_current.get().cuts)
