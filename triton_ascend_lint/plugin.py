"""The API for writing rules. `docs/writing-a-rule.md` explains it."""

from triton_ascend_lint.fixes import edits
from triton_ascend_lint.host.launch import Launch
from triton_ascend_lint.kernel.trace import Op, Trace
from triton_ascend_lint.kernel.types import Types
from triton_ascend_lint.kernel.values import Value
from triton_ascend_lint.lint.checked_file import CheckedFile
from triton_ascend_lint.lint.findings import Severity
from triton_ascend_lint.lint.notes import dtype_notes, launch_notes, listed
from triton_ascend_lint.lint.rule import Note, Report, Rule, rule
from triton_ascend_lint.syntax.site import Site
from triton_ascend_lint.words import all_of, either, fault, joined, series, words

__all__ = [
    "CheckedFile",
    "Launch",
    "Note",
    "Op",
    "Report",
    "Rule",
    "Severity",
    "Site",
    "Trace",
    "Types",
    "Value",
    "all_of",
    "dtype_notes",
    "edits",
    "either",
    "fault",
    "joined",
    "launch_notes",
    "listed",
    "rule",
    "series",
    "words",
]
