"""`# tal:` comments: suppressions and dtype declarations."""

from __future__ import annotations

import ast
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from triton_ascend_lint.errors import nearest
from triton_ascend_lint.lint.findings import Edit
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.module import Module
from triton_ascend_lint.syntax.source import Span
from triton_ascend_lint.target.dtypes import BY_ANY_NAME, DType
from triton_ascend_lint.words import Words, fault, words

_MARKER = re.compile(r"#\s*tal\s*[:：]", re.IGNORECASE)
_DIRECTIVE = re.compile(r"\s*([\w-]*)\s*(?:\[([^\]]*)\])?")
_KINDS = ("ignore", "ignore-file", "dtype")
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
    near = nearest(unknown.arguments["name"], valid)
    return (
        unknown.within(words("{problem}; did you mean `{nearest}`?", problem=unknown, nearest=near)) if near else None
    )


class Directives:
    """`codes` maps every rule's code and name, in lower case, to its code."""

    def __init__(self, module: Module, kernels: list[ast.FunctionDef], codes: Mapping[str, str]) -> None:
        self._module, self._kernels, self._codes = module, set(kernels), codes
        self.suppressions: list[Suppression] = []
        self.declarations: dict[ast.FunctionDef, dict[str, Declaration]] = {}
        self.problems: list[Problem] = []
        self._by_code: dict[str, list[Suppression]] = {}
        for span, text in self._comments() if _MARKER.search(module.source.text) else ():
            self._parse(span, text)

    def suppresses(self, code: str, lines: list[int]) -> bool:
        matching = [each for each in self._by_code.get(code, ()) if any(line in each.lines for line in lines)]
        for each in matching:
            each.used = True
        return bool(matching)

    def _comments(self) -> Iterator[tuple[Span, str]]:
        for span, comment in self._module.comments():
            markers = list(_MARKER.finditer(comment))
            for marker, end in zip(markers, [*(each.start() for each in markers[1:]), len(comment)], strict=False):
                # A Chinese keyboard types full-width commas and brackets.
                text = unicodedata.normalize("NFKC", comment[marker.end() : end]).replace("【", "[").replace("】", "]")
                yield Span(span.line, span.column + marker.start(), span.line, span.column + end), text

    def _parse(self, span: Span, text: str) -> None:
        match = _DIRECTIVE.match(text)
        assert match
        kind, entries = match[1].lower(), [each.strip() for each in (match[2] or "").split(",") if each.strip()]
        if kind not in _KINDS:
            message = fault("unknown-directive", "unknown directive `{name}`", name=match[1])
            usage = words("{problem}; use `ignore[...]`, `ignore-file[...]` or `dtype[...]`", problem=message)
            self._complain(span, _suggesting(message, _KINDS) or message.within(usage))
        elif not entries:
            example = "x_ptr=fp16" if kind == "dtype" else "TAL101"
            message = fault(
                "directive-without-list",
                "`{kind}` needs a list in brackets, as in `# tal: {kind}[{example}]`",
                kind=kind,
                example=example,
            )
            self._complain(span, message)
        elif kind == "dtype":
            self._declare(span, entries)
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

    def _subject(self, line: int) -> tuple[ast.stmt | None, int]:
        """The statement that a comment is on or above, and the line of it that the comment belongs to."""
        line = self._module.next_code_line(line)
        chain = self._module.chain_at(line)
        return (chain[-1] if chain else None), line

    def _covered_lines(self, comment_line: int) -> range:
        statement, line = self._subject(comment_line)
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
        kernel, _ = self._subject(span.line)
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
