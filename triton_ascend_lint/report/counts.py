"""The things that several summaries count, and the names of severities."""

from __future__ import annotations

from triton_ascend_lint.lint.findings import Severity
from triton_ascend_lint.words import Words, counted, words

SEVERITIES = {Severity.ERROR: words("error"), Severity.WARNING: words("warning"), Severity.HINT: words("hint")}


def files(count: int) -> Words:
    return counted(count, "{count} file", "{count} files")


def kernels(count: int) -> Words:
    return counted(count, "{count} kernel", "{count} kernels")


def findings(count: int) -> Words:
    return counted(count, "{count} finding", "{count} findings")


def at_level(count: int, level: Severity) -> Words:
    if level is Severity.ERROR:
        return counted(count, "{count} error", "{count} errors")
    if level is Severity.WARNING:
        return counted(count, "{count} warning", "{count} warnings")
    return counted(count, "{count} hint", "{count} hints")
