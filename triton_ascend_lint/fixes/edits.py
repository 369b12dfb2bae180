"""Text edits for rules to build fixes from."""

from __future__ import annotations

import ast
from collections.abc import Iterable

from triton_ascend_lint.kernel.trace import Op
from triton_ascend_lint.lint.findings import Edit
from triton_ascend_lint.lint.report import Change, Remedy
from triton_ascend_lint.syntax.site import Site
from triton_ascend_lint.syntax.source import Span
from triton_ascend_lint.target import api
from triton_ascend_lint.target.dtypes import TL_NAME, DType

#: The changes that one edit makes; None when it cannot be made.
Step = list[Change] | None


def remedy(*steps: Iterable[Change] | None, safe: bool) -> Remedy | None:
    """A fix made of all the steps, or none if any step is impossible."""
    if not steps or any(step is None for step in steps):
        return None
    return Remedy(tuple(dict.fromkeys(change for step in steps for change in step or ())), safe)


def replace(site: Site, text: str) -> list[Change]:
    return [Change(site.source, Edit(site.span, text))]


def wrap(site: Site, before: str, after: str) -> Step:
    """Put text on both sides of an expression, and leave the expression's own bytes alone."""
    if not site.is_expression:
        return None
    span = site.span
    edits = (Edit(Span(*span[:2], *span[:2]), before), Edit(Span(*span[2:], *span[2:]), after))
    return [Change(site.source, edit, span) for edit in edits if edit.text]


def spell(op: Op, name: str) -> str | None:
    """How the kernel of `op` writes `tl.name`; None when its file has no name for that."""
    spellings = op.trace.kernel.spellings
    ways = {
        api.LANGUAGE: f".{name}",
        f"{api.LANGUAGE}.{name}": "",
        f"{api.LANGUAGE}.*": name,
        "triton": f".language.{name}",
    }
    return next((spellings[module] + rest for module, rest in ways.items() if module in spellings), None)


def cast(op: Op, dtype: DType, site: Site | None = None) -> Step:
    """Append `.to(dtype)` to the expression of `op`, or to another one in the same kernel."""
    spelling = spell(op, TL_NAME[dtype])
    return None if spelling is None else cast_as(site or op.site, spelling)


def cast_as(site: Site, spelling: str) -> Step:
    """Append `.to(spelling)` to an expression."""
    return wrap(site, "", f".to({spelling})") if site.takes_suffix else wrap(site, "(", f").to({spelling})")


def set_argument(op: Op, name: str, text: str) -> Step:
    """Give a call's argument a new value, adding it as a keyword if it is not there."""
    if site := op.site_of(name):
        return replace(site, text)
    written: list[ast.expr | ast.keyword] = [*op.node.args, *op.node.keywords] if isinstance(op.node, ast.Call) else []
    if not written:
        return None
    last = max(written, key=lambda each: (each.lineno, each.col_offset))
    line, column = _past_parentheses(op.site, op.source.span(last), isinstance(last, ast.keyword))
    return [Change(op.source, Edit(Span(line, column, line, column), f", {name}={text}"))]


def remove_keyword(op: Op, name: str) -> Step:
    """Take `name=...` out of a call with its comma, and its line too if nothing else is on it."""
    return remove_argument(op.keywords[name]) if name in op.keywords else None


def remove_argument(site: Site) -> Step:
    span, lines = site.span, site.source.lines
    before, after = lines[span.line - 1][: span.column - 1], lines[span.end_line - 1][span.end_column - 1 :]
    if before.rstrip().endswith(","):
        span = span._replace(column=len(before.rstrip()))
    elif not before.strip() and after.strip() in ("", ","):
        span = Span(span.line, 1, span.end_line + 1, 1)
    elif after.lstrip().startswith(","):
        span = span._replace(end_column=span.end_column + len(after) - len(after.lstrip()[1:].lstrip()))
    elif not after.lstrip().startswith(")"):
        return None
    return [Change(site.source, Edit(span, ""))]


def _past_parentheses(call: Site, argument: Span, is_keyword: bool) -> tuple[int, int]:
    """Where an argument ends. A positional one's span leaves out the parentheses around it."""
    end = argument[2:]
    closing = (call.span.end_line, call.span.end_column - 1)
    for line in range(argument.end_line, closing[0] + 1) if not is_keyword else ():
        start = argument.end_column if line == argument.end_line else 1
        code = call.source.lines[line - 1][start - 1 :].partition("#")[0]
        for column, character in enumerate(code, start):
            if character == ")" and (line, column) < closing:
                end = (line, column + 1)
    return end
