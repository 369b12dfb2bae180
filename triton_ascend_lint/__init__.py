"""A static linter for Triton kernels that run on Huawei Ascend NPUs. `docs/api.md` lists the public API."""

from triton_ascend_lint.lint.errors import UsageError
from triton_ascend_lint.lint.findings import CheckResult, Edit, Finding, Fix, Related, Severity
from triton_ascend_lint.lint.runner import check
from triton_ascend_lint.syntax.source import Span
from triton_ascend_lint.version import VERSION as __version__

__all__ = ["CheckResult", "Edit", "Finding", "Fix", "Related", "Severity", "Span", "UsageError", "__version__", "check"]
