"""A static linter for Triton kernels that run on Huawei Ascend NPUs. `docs/api.md` lists the public API."""

from triton_ascend_lint.version import VERSION as __version__

# Nothing else is imported yet: under `python -m`, a module of the checked folder could still answer.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from triton_ascend_lint.errors import UsageError
    from triton_ascend_lint.lint.findings import CheckResult, Edit, Finding, Fix, Related, Severity
    from triton_ascend_lint.run.runner import check
    from triton_ascend_lint.syntax.source import Span

__all__ = ["CheckResult", "Edit", "Finding", "Fix", "Related", "Severity", "Span", "UsageError", "__version__", "check"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from triton_ascend_lint import errors
    from triton_ascend_lint.lint import findings
    from triton_ascend_lint.run import runner

    return next(getattr(each, name) for each in (errors, findings, runner) if hasattr(each, name))


def __dir__() -> list[str]:
    return __all__
