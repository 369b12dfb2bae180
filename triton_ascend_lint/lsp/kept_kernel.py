"""One kernel's traces, kept for as long as everything that it was told of its surroundings stays the same."""

from __future__ import annotations

from dataclasses import fields, is_dataclass
from typing import Any, cast

from triton_ascend_lint import budget
from triton_ascend_lint.config.settings import Settings
from triton_ascend_lint.kernel.analysis import Analysis, Kernel
from triton_ascend_lint.kernel.entry import Declared
from triton_ascend_lint.lint.report import Report
from triton_ascend_lint.lsp.surroundings import Asker, Surroundings
from triton_ascend_lint.run.analyse import complete_trace
from triton_ascend_lint.signature.globals import Globals, JitFunction
from triton_ascend_lint.signature.values import KernelRef
from triton_ascend_lint.syntax.site import Site


class KeptKernel(Analysis):
    """It is made in two steps, since how a kernel is analysed depends on whether any other calls it."""

    kernel: Kernel

    def __init__(self, ref: KernelRef, surroundings: Surroundings, settings: Settings, record: str) -> None:
        self._asker = Asker(surroundings)
        self.around = cast(Globals, self._asker)
        super().__init__(self.around, settings.target.releases, complete_trace, record)
        self._function, self._ledger = self.around.function(ref), budget.Ledger(budget.QUERIES)
        with self._ledger:
            self._usage(self._function)
        #: The helpers that it calls, at any depth.
        self.callees = frozenset(self._helpers)
        self._role: tuple[bool, Declared] | None = None
        #: By the code of a rule, what that reports of this kernel alone.
        self.reports: dict[str, tuple[list[Report], bool]] = {}
        #: Whether the rules have run on it, so that a hover may be reading its traces.
        self.is_settled = False
        self._cuts: frozenset[budget.Budget] = frozenset()

    def take_role(self, is_called: bool, declared: Declared) -> bool:
        """Make its traces, unless it has them. False when it has those of another role."""
        if self._role is None:
            self._helpers.update([self._function.ref] * is_called)
            self.kernel = self._analysed(self._function, declared, self._ledger)
            self._role, self._cuts = (is_called, declared), frozenset(self._ledger.cuts)
        return self._role == (is_called, declared)

    def settle(self) -> None:
        """Called once the rules have run. A cut that a hover makes later must not be reported."""
        self.is_settled, self._cuts = True, frozenset(self._ledger.cuts)

    def move_to(self, surroundings: Surroundings) -> bool:
        """Whether it would be analysed alike there."""
        answers, self._asker.surroundings = self._asker.answers, surroundings
        # In their order, as a question may be about what an earlier answer held.
        for question, old in answers.items():
            if not _is_same(old, new := surroundings.answer(question)):
                return False
            answers[question] = new if question[0] != "function" else old
        return self._cuts == self._ledger.cuts and budget.QUERIES not in self._cuts


def _is_same(a: Any, b: Any) -> bool:
    """Stricter than `==`, which leaves out the sites and labels that messages are made of."""
    if a is b or type(a) is not type(b):
        return a is b
    if isinstance(a, Site):
        return bool((a.path, a[1:], a.text) == (b.path, b[1:], b.text))
    if isinstance(a, JitFunction):
        return a.node is b.node and _is_same(
            *((each.ref, each.defaults, each.spellings, each.sizes) for each in (a, b))
        )
    if isinstance(a, dict):
        return _is_same(list(a.items()), list(b.items()))
    if isinstance(a, list | tuple):
        return len(a) == len(b) and all(map(_is_same, a, b))
    if is_dataclass(a):
        return all(_is_same(getattr(a, each.name), getattr(b, each.name)) for each in fields(a))
    return bool(a == b)
