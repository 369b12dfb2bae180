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
from typing import NamedTuple, TypeVar

from triton_ascend_lint.words import words

Item = TypeVar("Item")

MAX_FILE_BYTES = 4 * 1024 * 1024
#: With its outputs, which are mostly pictures. Its code has the limit of any file.
MAX_NOTEBOOK_BYTES = 64 * 1024 * 1024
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

    def first(self, items: tuple[Item, ...]) -> tuple[Item, ...]:
        return items if self.allows(len(items)) else items[: self.size]

    def cut(self) -> None:
        _current.get().cuts.add(self)


# Finding launches.
PROJECT_FILES = Budget(50_000, words("files in a project"))
KERNEL_ALIASES = Budget(32, words("names for one kernel"))
CALLER_DEPTH = Budget(6, words("levels of callers"))
ENTRIES = Budget(24, words("different calls of one wrapper"))
LAUNCHES = Budget(36, words("different launches"))
# Running host code.
HOST_CALLS = Budget(20_000, words("host calls for one file"))
#: Callers and callees multiply at each level. Past it only a launch's own function and what that calls are run.
HOST_STEPS = Budget(20_000, words("host statements for one file"))
HOST_DEPTH = Budget(12, words("nested host calls"))
HOST_ITEMS = Budget(2048, words("items in a host container or loop"))
HOST_ALTERNATIVES = Budget(256, words("alternatives for one host value"))
# Interpreting a kernel.
STEPS = Budget(200_000, words("steps"))
ALL_STEPS = Budget(200_000, words("steps over all its launches"))
HELPER_DEPTH = Budget(24, words("nested helper calls"))
LOOP_PASSES = Budget(8, words("passes over one loop"))
TUPLE_ITEMS = Budget(256, words("items in a tuple"))
NESTING = Budget(3000, words("nested frames"))
#: libcst's native parser recurses without a guard, and its time grows steeply with nesting.
LIBCST_BRACKETS = Budget(24, words("nested brackets for a visitor rule"))
LIBCST_OPERATORS = 200
# Reasoning. Forgetting is always sound, and keeps thousands of early returns or a long chain of arithmetic linear.
CONDITIONS = Budget(96, words("conditions that hold at once"))
PADS = Budget(32, words("padding records for one value"))
INDEX_BOUNDS = Budget(128, words("bounds on one index"))
PRODUCTS = Budget(32, words("products in one address"))
SWITCHES = Budget(64, words("open `constexpr` branches in the UB estimate"))
#: For each rule, on all the traces of a kernel: operations walked, tiles measured, proofs attempted.
QUERIES = Budget(1_000_000, words("steps of one rule"))

#: Operations before or after another that count as near it.
NEARBY = 64
#: Operations that a range, or the zeros of a value, is followed back through.
LOOK_BACK = 7
#: A longer or deeper `static_range` is followed as any other loop is, which loses only the value of its variable.
UNROLLED_STEPS, UNROLLED_DEPTH = 4, 2
#: Rewritings that one proof tries. Longer ones were not seen to succeed.
PROOF_ATTEMPTS = 60
#: Rows, branches and configs that one proof is split into.
PROOF_CASES = 64
#: Sizes at the host's thresholds that are tried for an overflow, smallest first.
THRESHOLDS = 48
#: Settings of flags and configs under which a witness is sought for one access, and values tried for its sizes.
CASES = 8
GUESSES = 300
#: Searches for such values that may fail in one trace. Its conditions are then too tangled to be worth more.
BARREN_SEARCHES = 3
#: Operations that a fix or a certainty is followed through. Past them no fix is offered, and nothing is called sure.
FAR = 400


class _Parts(NamedTuple):
    terms: int = 24
    factors: int = 12
    atom: int = 160
    #: An index repeats its block size and its grid, and masks are compared by its terms.
    position: int = 800
    sum: int = 4000
    condition: int = 400
    #: The bounds of a mask may each hold a large block size. Joining them nests nothing.
    bounds: int = 12
    mask: int = 8000


#: A larger expression or condition becomes one unknown, as a loaded number is, and still equals itself.
PARTS = _Parts()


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
