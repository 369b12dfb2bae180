"""Rules that are libcst visitors."""

from __future__ import annotations

from collections.abc import Sequence

import libcst as cst

from triton_ascend_lint import budget
from triton_ascend_lint.kernel.analysis import Kernel
from triton_ascend_lint.kernel.trace import Value
from triton_ascend_lint.lint.checked_file import CheckedFile
from triton_ascend_lint.lint.findings import Edit, Severity
from triton_ascend_lint.lint.report import Change, Note, Remedy, Report
from triton_ascend_lint.memo import remembered
from triton_ascend_lint.syntax.kernel_walk import KernelWalk
from triton_ascend_lint.syntax.parse import walk_of
from triton_ascend_lint.syntax.site import Site, site_of


class KernelVisitor(cst.CSTVisitor):
    """A new one is made for each kernel and helper, and is shown it from its decorators on."""

    file: CheckedFile
    kernel_name: str
    _walk: KernelWalk
    _reports: list[Report]

    @classmethod
    def reports(cls, file: CheckedFile) -> list[Report]:
        """The rule's check. Raises what the visitor raised."""
        outcome = _walked(file)[cls]
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def site(self, node: cst.CSTNode) -> Site:
        """Of a compound statement, its header. Punctuation and the like count as what they are part of."""
        lowered = self._walk.lowering.lowered or {}
        known = next(lowered[each] for each in (node, *reversed(self._walk.path)) if each in lowered)
        assert self.file.module
        return site_of(self.file.module.source, known)

    def values(self, node: cst.CSTNode) -> list[Value]:
        """What an expression or a parameter is in each launch and call. Empty where no launch compiles it."""
        is_own = node in (self._walk.lowering.lowered or ())
        return _values_by_place(self.file).get(self.site(node)[1:5], []) if is_own else []

    def report(
        self,
        node: cst.CSTNode,
        message: str,
        help: str = "",
        *,
        replacement: cst.BaseExpression | cst.BaseSmallStatement | None = None,
        safe: bool = False,
        fix: Remedy | None = None,
        notes: Sequence[Note] = (),
        severity: Severity | None = None,
    ) -> None:
        """The fix is a `replacement` for an expression or a simple statement, or one that is made with `edits`."""
        site = self.site(node)
        if replacement is not None:
            is_replaceable = isinstance(node, (cst.BaseExpression, cst.BaseSmallStatement))
            if not is_replaceable or node not in (self._walk.lowering.lowered or ()):
                raise TypeError(f"a {type(node).__name__} cannot be replaced here; replace what it is part of")
            fix = Remedy((Change(site.source, Edit(site.span, self._code(node, replacement))),), safe)
        self._reports.append(Report(site, message, help, notes, fix, severity, kernel=self.kernel_name))

    def _code(self, old: cst.CSTNode, new: cst.CSTNode) -> str:
        """A site leaves out the parentheses around an expression, and the semicolon after a statement."""
        if isinstance(new, cst.BaseSmallStatement):
            new = new.with_changes(semicolon=cst.MaybeSentinel.DEFAULT)
        elif getattr(old, "lpar", ()) and not isinstance(old, (cst.Tuple, cst.GeneratorExp)):
            new = new if isinstance(new, (cst.Tuple, cst.GeneratorExp)) else new.with_changes(lpar=(), rpar=())
        return self._walk.tree.code_for_node(new)


class _Guarded(cst.CSTVisitor):
    """Keeps one rule's fault from ending the walk for the others."""

    def __init__(self, guest: KernelVisitor) -> None:
        super().__init__()
        self.guest = guest
        self.error: Exception | None = None

    def _call(self, method: str, *arguments: object) -> bool:
        try:
            return self.error is None and bool(getattr(self.guest, method)(*arguments))
        except Exception as error:
            self.error = error
            return False

    def on_visit(self, node: cst.CSTNode) -> bool:
        return self._call("on_visit", node)

    def on_leave(self, original_node: cst.CSTNode) -> None:
        self._call("on_leave", original_node)

    def on_visit_attribute(self, node: cst.CSTNode, attribute: str) -> None:
        self._call("on_visit_attribute", node, attribute)

    def on_leave_attribute(self, original_node: cst.CSTNode, attribute: str) -> None:
        self._call("on_leave_attribute", original_node, attribute)


@remembered
def _walked(file: CheckedFile) -> dict[type, list[Report] | Exception]:
    """All the visitor rules share one walk over each kernel."""
    outcomes: dict[type, list[Report] | Exception] = {each: [] for each in file.visitors}
    for kernel in file.kernels:
        guests = {}
        for made, reports in outcomes.items():
            try:
                guests.update({made: _Guarded(made())} if isinstance(reports, list) else {})
            except Exception as error:
                outcomes[made] = error
        _walk(file, kernel, list(guests.values()))
        for made, each in guests.items():
            if isinstance(reports := outcomes[made], list):
                outcomes[made] = each.error or reports + each.guest._reports
    return outcomes


def _walk(file: CheckedFile, kernel: Kernel, guests: list[_Guarded]) -> None:
    function = kernel.function
    made = walk_of(function.module.source, function.node, guests)
    for each in guests:
        each.guest.file, each.guest.kernel_name, each.guest._reports = file, function.name, []
        if made:
            each.guest._walk = made[0]
    if made:
        made[0].over(made[1])
    else:
        kernel.ledger.cuts.add(budget.LIBCST_BRACKETS)


@remembered
def _values_by_place(file: CheckedFile) -> dict[tuple[int, ...], list[Value]]:
    found: dict[tuple[int, ...], list[Value]] = {}
    for named in (each for trace in file.traces for each in trace.names if each.site.path == file.path):
        found.setdefault(named.site[1:5], []).append(named.value)
    return found
