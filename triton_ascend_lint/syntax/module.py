"""A parsed file, with the look-ups that analysis needs of it."""

from __future__ import annotations

import ast
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.parse import STRING_OR_COMMENT, parse_kernel_body, parse_module
from triton_ascend_lint.syntax.site import Placed, Site, site_of
from triton_ascend_lint.syntax.source import Source, Span, decode

_STRING_OR_COMMENT = re.compile(STRING_OR_COMMENT, re.DOTALL)
_CODE = re.compile(r"\S")
_LAUNCH = re.compile(r"\]\s*\(")


class Mention(NamedTuple):
    """One place where code writes a word."""

    #: The statements around it, outermost first.
    chain: tuple[ast.stmt, ...]
    #: The text just after it.
    followed_by: str


class Module:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.path = source.path
        self.tree = parse_module(source)
        self._kernel_bodies: dict[ast.FunctionDef, list[ast.stmt]] = {}

    def kernel_body(self, definition: ast.FunctionDef) -> list[ast.stmt]:
        if definition not in self._kernel_bodies:
            self._kernel_bodies[definition] = parse_kernel_body(self.source, definition)
        return self._kernel_bodies[definition]

    def name_span(self, definition: ast.FunctionDef) -> Span:
        line, column, *_ = self.source.span(definition)
        after_keyword = self.source.lines[line - 1][column - 1 + len("def") :]
        column += len("def") + len(after_keyword) - len(after_keyword.lstrip())
        return Span(line, column, line, column + len(definition.name))

    @cached_property
    def code(self) -> str:
        """The text without its strings and comments. Lines keep their numbers."""
        return _STRING_OR_COMMENT.sub(lambda match: "\n" * match[0].count("\n"), self.source.text)

    @cached_property
    def _code_line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.code.split("\n"))]

    def code_of(self, node: ast.stmt | ast.expr) -> str:
        """The whole of each line that a node is on."""
        starts = self._code_line_starts
        return self.code[starts[node.lineno - 1] : starts[node.end_lineno or node.lineno]]

    def next_code_line(self, line: int) -> int:
        """`line` if it holds code, or else the first one after it that does."""
        found = _CODE.search(self.code, self._code_line_starts[line - 1])
        return bisect_right(self._code_line_starts, found.start()) if found else line

    def comments(self) -> Iterator[tuple[Span, str]]:
        text, line, scanned = self.source.text, 1, 0
        for match in _STRING_OR_COMMENT.finditer(text):
            if match[0][0] == "#":
                line, scanned = line + text.count("\n", scanned, match.start()), match.start()
                column = match.start() - text.rfind("\n", 0, match.start())
                yield Span(line, column, line, column + len(match[0])), match[0]

    def mentions(self, word: str) -> Iterator[Mention]:
        code, at = self.code, -1
        while (at := code.find(word, at + 1)) >= 0:
            after = code[at + len(word) : at + len(word) + 24]
            if not _is_word(code[at - 1 : at]) and not _is_word(after[:1]):
                yield Mention(self.chain_at(bisect_right(self._code_line_starts, at)), after.lstrip())

    def possible_launches(self) -> Iterator[tuple[ast.stmt, ...]]:
        """The statements around each `...](`."""
        for match in _LAUNCH.finditer(self.code):
            yield self.chain_at(bisect_right(self._code_line_starts, match.start()))

    def node_at(self, site: Site) -> ast.AST | None:
        """The node that a site was made from."""
        for statement in reversed(self.chain_at(site.line)):
            for node in ast.walk(statement):
                if isinstance(node, Placed) and node.lineno == site.line and site_of(site.source, node) == site:
                    return node
        return None

    def chain_at(self, line: int) -> tuple[ast.stmt, ...]:
        """The statements that hold a line, outermost first."""
        chain: list[ast.stmt] = []
        blocks = [self.tree.body]
        while blocks:
            block = blocks.pop()
            index = bisect_right(block, line, key=walk.first_line) - 1
            if index >= 0 and line <= (block[index].end_lineno or 0):
                chain.append(block[index])
                blocks = walk.blocks(block[index])
        return tuple(chain)


def _is_word(character: str) -> bool:
    return character.isalnum() or character == "_"


@lru_cache(maxsize=48)
def load_module(path: str, data: bytes) -> Module:
    """Raises `UnreadableError`."""
    return Module(Source(path, decode(data)))
