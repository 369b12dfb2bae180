"""The API for writing rules, built-in ones included. `docs/writing-a-rule.md` explains it.

What this package names in an `__all__`, and the members that the page lists, keep working in every later release. So a
name comes here only when a rule cannot do without it, and as a whole answer rather than as the parts of one.
"""

from typing import TYPE_CHECKING

from triton_ascend_lint.kernel.trace import Op, Trace, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.kernel.types import Types
from triton_ascend_lint.lint.checked_file import CheckedFile
from triton_ascend_lint.lint.findings import Severity
from triton_ascend_lint.lint.notes import dtype_notes, launch_notes, listed
from triton_ascend_lint.lint.report import Note, Remedy, Report
from triton_ascend_lint.lint.rule import Rule, rule
from triton_ascend_lint.plugin import dtypes, edits, loops, lowering, padding, queries
from triton_ascend_lint.queries.api_gaps import Gap
from triton_ascend_lint.signature.launch import ConfigCall, Launch
from triton_ascend_lint.syntax.site import Site
from triton_ascend_lint.target.platforms import Chip, Target
from triton_ascend_lint.target.release import Release
from triton_ascend_lint.words import all_of, either, fault, in_kib, joined, named_releases, series, words

if TYPE_CHECKING:
    from triton_ascend_lint.lint.visitor import KernelVisitor

__all__ = [
    "CheckedFile",
    "Chip",
    "ConfigCall",
    "Gap",
    "KernelVisitor",
    "Launch",
    "Note",
    "Op",
    "Release",
    "Remedy",
    "Report",
    "Rule",
    "Severity",
    "Site",
    "Target",
    "Trace",
    "Trait",
    "Types",
    "Value",
    "all_of",
    "dtype_notes",
    "dtypes",
    "edits",
    "either",
    "fault",
    "in_kib",
    "joined",
    "launch_notes",
    "listed",
    "loops",
    "lowering",
    "named_releases",
    "padding",
    "queries",
    "rule",
    "series",
    "words",
]


def __getattr__(name: str) -> object:
    """libcst takes a quarter of a second to import."""
    if name != "KernelVisitor":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from triton_ascend_lint.lint.visitor import KernelVisitor

    return KernelVisitor
