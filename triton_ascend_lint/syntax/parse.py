"""Parse a file's outline with `ast`, and its kernels with libcst.

Both give `ast` nodes, so one evaluator serves them. Each parser also covers for the other: libcst reads syntax
newer than the running Python, and `ast` reads the very long expressions that overflow libcst.
"""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, cast

from triton_ascend_lint.budget import LIBCST_BRACKETS, LIBCST_OPERATORS, MAX_BRACKET_DEPTH
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.source import Source, UnreadableError
from triton_ascend_lint.words import fault

if TYPE_CHECKING:
    import libcst

    from triton_ascend_lint.syntax.kernel_walk import KernelWalk

    #: A visitor, and the statements to send it over.
    Walk = tuple[KernelWalk, Sequence[libcst.CSTNode]]

STRING_OR_COMMENT = (
    r"#[^\n]*"
    r'|"""(?:[^"\\]|\\.|"(?!""))*(?:"""|\Z)'
    r"|'''(?:[^'\\]|\\.|'(?!''))*(?:'''|\Z)"
    r'|"(?:[^"\\\n]|\\.)*"?'
    r"|'(?:[^'\\\n]|\\.)*'?"
)
_NOT_CODE = re.compile(STRING_OR_COMMENT + r"|\\\n", re.DOTALL)
_STRUCTURE = re.compile(r"[-+*/%&|^~@.\n,()\[\]{}]|\b(?:and|or|not|if|lambda|await)\b")


def parse_module(source: Source) -> ast.Module:
    if (nul := source.text.find("\0")) >= 0:
        raise UnreadableError(fault("nul-byte", "the file holds a NUL byte"), source.text.count("\n", 0, nul) + 1)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(source.text)
    except (RecursionError, MemoryError) as error:
        # Python's parser also says this when its own stack is full, which only deep nesting does.
        if isinstance(error, MemoryError) and not _too_deep_for_libcst(source.text):
            raise
        raise UnreadableError(fault("too-deep-to-parse", "an expression is nested too deeply to parse")) from None
    except ValueError as error:
        raise UnreadableError(fault("parser-refusal", "{reason}", reason=str(error))) from None
    except SyntaxError as error:
        if (body := _with_libcst(source.text, first_line=1)) is not None:
            return ast.Module(body, [])
        reason = fault("syntax-error", "syntax error: {reason}", reason=error.msg)
        if "too many nested" in error.msg:
            reason = fault(
                "too-many-brackets", "brackets are nested deeper than the limit of {limit}", limit=MAX_BRACKET_DEPTH
            )
        line = min(max(error.lineno or 1, 1), len(source.lines))
        raise UnreadableError(reason, line, max(error.offset or 1, 1)) from None


def parses(text: str) -> bool:
    try:
        parse_module(Source("", text))
    except UnreadableError:
        return False
    return True


def parse_kernel_body(source: Source, definition: ast.FunctionDef) -> list[ast.stmt]:
    """The statements of one kernel. Only kernels that are analysed pay for a libcst tree."""
    first = definition.body[0]
    line = walk.first_line(first)
    if source.lines[first.lineno - 1][: source.span(first).column - 1].strip():
        return definition.body  # It shares a line with the signature, which libcst is not given.
    return _with_libcst(_as_block(source, line, definition), line - 1, is_block=True) or definition.body


def walk_of(source: Source, definition: ast.FunctionDef, guests: Sequence[libcst.CSTVisitor]) -> Walk | None:
    """A walk over the whole of a kernel, with guests. None when libcst cannot read it."""
    line = walk.first_line(definition)
    if definition.col_offset:
        return _walk(_as_block(source, line, definition), line - 1, True, guests)
    return _walk("\n".join([*source.lines[line - 1 : definition.end_lineno], ""]), line, False, guests)


def _as_block(source: Source, line: int, definition: ast.FunctionDef) -> str:
    """Indented lines parse only under a header."""
    return "\n".join(["if 1:", *source.lines[line - 1 : definition.end_lineno], ""])


@lru_cache(maxsize=32)
def _concrete_tree(text: str) -> libcst.Module | None:
    """Cached by text, so an edit in the editor parses only the kernel that changed."""
    if _too_deep_for_libcst(text):
        return None
    import libcst

    try:
        return libcst.parse_module(text)
    except (libcst.ParserSyntaxError, libcst.CSTValidationError, SyntaxError, ValueError, RecursionError):
        return None


def _walk(text: str, first_line: int, is_block: bool, guests: Sequence[libcst.CSTVisitor] = ()) -> Walk | None:
    tree = _concrete_tree(text)
    if tree is None:
        return None
    from triton_ascend_lint.syntax.kernel_walk import KernelWalk

    visitor, statements = KernelWalk(tree, text, first_line, guests), cast(Any, tree).body
    if is_block:
        visitor.lowering.take(":")
    return visitor, statements[0].body.body if is_block else statements


def _with_libcst(text: str, first_line: int, is_block: bool = False) -> list[ast.stmt] | None:
    made = _walk(text, first_line, is_block)
    try:
        return made[0].over(made[1]) if made else None
    except (SyntaxError, ValueError, RecursionError):
        return None


def _too_deep_for_libcst(text: str) -> bool:
    operators = [0]
    for token in _STRUCTURE.findall(_NOT_CODE.sub("", text)):
        if token in "([{":
            operators[-1] += 1
            operators.append(0)
        elif token in ")]}":
            del operators[max(len(operators) - 1, 1) :]
        elif token == "," or (token == "\n" and len(operators) == 1):
            operators[-1] = 0
        else:
            operators[-1] += 1
        if len(operators) > LIBCST_BRACKETS.size or operators[-1] > LIBCST_OPERATORS:
            return True
    return False
