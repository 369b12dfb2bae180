"""What `# tal:` comments suppress and declare, and what is wrong with them."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from triton_ascend_lint.errors import nearest, suggesting
from triton_ascend_lint.lint.findings import Edit
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.comments import comments_of, subject_of
from triton_ascend_lint.syntax.module import Module
from triton_ascend_lint.syntax.sizes import Sizes, parse_size, with_size
from triton_ascend_lint.syntax.source import Span
from triton_ascend_lint.target.dtypes import BY_ANY_NAME, DType
from triton_ascend_lint.words import Words, fault, words

_KINDS = ("ignore", "ignore-file", "dtype", "size")
_EXAMPLES = {"dtype": "x_ptr=fp16", "size": "hidden=4096"}
_WHOLE_FILE = range(1 << 30)


class Problem(NamedTuple):
    span: Span
    message: str


@dataclass
class Suppression:
    span: Span
    code: str
    lines: range
    used: bool = False


class Declaration(NamedTuple):
    span: Span
    dtypes: frozenset[DType]


def suppression_edit(module: Module, line: int, code: str) -> Edit:
    """A comment of its own above the statement, since the line itself may end inside a string or with `\\`."""
    chain = module.chain_at(line)
    if chain and not isinstance(chain[-1], ast.FunctionDef):
        line = chain[-1].lineno
    text = module.source.lines[line - 1]
    return Edit(Span(line, 1, line, 1), f"{text[: len(text) - len(text.lstrip())]}# tal: ignore[{code}]\n")


def _suggesting(unknown: Words, valid: Iterable[str]) -> Words | None:
    return suggesting(unknown, near) if (near := nearest(unknown.arguments["name"], valid)) else None


class Directives:
    """`codes` maps every rule's code and name, in lower case, to its code."""

    def __init__(self, module: Module, kernels: list[ast.FunctionDef], codes: Mapping[str, str]) -> None:
        self._module, self._kernels, self._codes = module, set(kernels), codes
        self.suppressions: list[Suppression] = []
        self.declarations: dict[ast.FunctionDef, dict[str, Declaration]] = {}
        self.problems: list[Problem] = []
        self._by_code: dict[str, list[Suppression]] = {}
        self._sizes: dict[ast.FunctionDef, Sizes] = {}
        for comment in comments_of(module):
            self._read(*comment)

    def suppresses(self, code: str, lines: list[int]) -> bool:
        matching = [each for each in self._by_code.get(code, ()) if any(line in each.lines for line in lines)]
        for each in matching:
            each.used = True
        return bool(matching)

    def _read(self, span: Span, written: str, entries: list[str]) -> None:
        kind = written.lower()
        if kind not in _KINDS:
            message = fault("unknown-directive", "unknown directive `{name}`", name=written)
            usage = words(
                "{problem}; use `ignore[...]`, `ignore-file[...]`, `dtype[...]` or `size[...]`", problem=message
            )
            self._complain(span, _suggesting(message, _KINDS) or message.within(usage))
        elif not entries:
            message = fault(
                "directive-without-list",
                "`{kind}` needs a list in brackets, as in `# tal: {kind}[{example}]`",
                kind=kind,
                example=_EXAMPLES.get(kind, "TAL101"),
            )
            self._complain(span, message)
        elif kind == "dtype":
            self._declare(span, entries)
        elif kind == "size":
            self._check_sizes(span, entries)
        else:
            self._suppress(span, entries, _WHOLE_FILE if kind == "ignore-file" else self._covered_lines(span.line))

    def _complain(self, span: Span, message: str) -> None:
        self.problems.append(Problem(span, message))

    def _suppress(self, span: Span, entries: list[str], lines: range) -> None:
        for entry in entries:
            if code := self._codes.get(entry.lower()):
                self.suppressions.append(Suppression(span, code, lines))
                self._by_code.setdefault(code, []).append(self.suppressions[-1])
            else:
                spellings = (code if key == code.lower() else key for key, code in self._codes.items())
                message = fault("unknown-rule", "unknown rule `{name}`", name=entry)
                self._complain(span, _suggesting(message, spellings) or message)

    def _check_sizes(self, span: Span, entries: list[str]) -> None:
        function, _ = subject_of(self._module, span.line)
        if not isinstance(function, ast.FunctionDef):
            self._complain(
                span, fault("misplaced-size", "`size` belongs above or on the `def` of a kernel or a wrapper")
            )
            return
        names = [*(arg.arg for arg, _ in walk.parameters(function.args)), *walk.assigned_names(function.body)]
        for entry in entries:
            if (size := parse_size(entry)) is None:
                self._complain(
                    span, fault("malformed-size", "`{entry}` is no size; write `n=4096` or `n<=8192`", entry=entry)
                )
            elif size.name not in names:
                message = fault(
                    "unknown-size",
                    "`{function}` has no parameter or local name `{name}`",
                    function=function.name,
                    name=size.name,
                )
                self._complain(span, _suggesting(message, names) or message)
            elif (sizes := with_size(self._sizes.get(function, {}), size)) is None:
                self._complain(
                    span, fault("impossible-size", "no number meets all that is stated of `{name}`", name=size.name)
                )
            else:
                self._sizes[function] = sizes

    def _covered_lines(self, comment_line: int) -> range:
        statement, line = subject_of(self._module, comment_line)
        if statement is None:
            return range(0)
        first, last = walk.first_line(statement), statement.end_lineno or statement.lineno
        if isinstance(statement, ast.FunctionDef):
            on_parameter = line > statement.lineno and any(
                arg.lineno == line for arg, _ in walk.parameters(statement.args)
            )
            return range(line, line + 1) if on_parameter else range(first, last + 1)
        blocks = walk.blocks(statement)
        return range(first, max(walk.first_line(blocks[0][0]), first + 1) if blocks else last + 1)

    def _declare(self, span: Span, entries: list[str]) -> None:
        kernel, _ = subject_of(self._module, span.line)
        if not isinstance(kernel, ast.FunctionDef) or kernel not in self._kernels:
            self._complain(span, fault("misplaced-declaration", "`dtype` belongs above or on the `def` of a kernel"))
            return
        parameters = [arg.arg for arg, _ in walk.parameters(kernel.args)]
        for entry in entries:
            name, equals, listed = (part.strip() for part in entry.partition("="))
            spellings = [each.strip().lower().removeprefix("tl.").removeprefix("torch.") for each in listed.split("|")]
            wrong = next((each for each in spellings if each not in BY_ANY_NAME), None)
            if not equals:
                message = fault("missing-dtype", "`{name}` needs a dtype, as in `{name}=fp16|bf16`", name=name)
                self._complain(span, message)
            elif name not in parameters:
                message = fault(
                    "unknown-parameter", "`{kernel}` has no parameter `{name}`", kernel=kernel.name, name=name
                )
                self._complain(span, _suggesting(message, parameters) or message)
            elif wrong is not None:
                message = fault("unknown-dtype", "unknown dtype `{name}`", name=wrong)
                self._complain(span, _suggesting(message, BY_ANY_NAME) or message)
            else:
                dtypes = frozenset(BY_ANY_NAME[each] for each in spellings)
                self.declarations.setdefault(kernel, {})[name] = Declaration(span, dtypes)
