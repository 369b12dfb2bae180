"""What a rule is."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from triton_ascend_lint.lint.checked_file import CheckedFile
from triton_ascend_lint.lint.findings import Severity
from triton_ascend_lint.lint.report import Report
from triton_ascend_lint.words import from_english

Check = Callable[[CheckedFile], Iterable[Report]]


@dataclass(frozen=True)
class Rule:
    code: str
    name: str
    severity: Severity
    check: Check
    #: Markdown. Its first line is the summary.
    documentation: str
    #: Whether it runs without being selected.
    default: bool = True
    #: Its `KernelVisitor` class, if it is one.
    visitor: type | None = None
    #: Whether its faults stop the compile or the launch. One in only some of the selected releases is then a hint.
    compile_failure: bool = False
    #: `kernel` or `file`, if each of its faults is shown once for that, with the other places as notes.
    once_per: Literal["kernel", "file"] | None = None

    @property
    def summary(self) -> str:
        return from_english(self.documentation.partition("\n")[0])


def rule(
    code: str,
    name: str,
    severity: Severity,
    *,
    default: bool = True,
    compile_failure: bool = False,
    once_per: Literal["kernel", "file"] | None = None,
) -> Callable[[Check | type], Rule]:
    """Make a rule of a function or a `KernelVisitor`. Its page is its module's docstring, or else its own."""

    def make(check: Check | type) -> Rule:
        page = inspect.cleandoc(getattr(sys.modules.get(check.__module__), "__doc__", None) or check.__doc__ or name)
        reports: Check = getattr(check, "reports", check) if isinstance(check, type) else check
        visitor = check if isinstance(check, type) and reports is not check else None
        return Rule(code, name, Severity(severity), reports, page, default, visitor, compile_failure, once_per)

    return make
