"""A parsed file, with the look-ups that analysis needs of it.

A text search may say which statements are worth a look. What they mean is always read from the tree.
"""

from __future__ import annotations

import ast
import re
from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

from triton_ascend_lint.memo import remembered
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.bindings import BOUND, CALLED, Binding, Use, bindings_in, uses_in
from triton_ascend_lint.syntax.parse import STRING_OR_COMMENT, parse_kernel_body, parse_module
from triton_ascend_lint.syntax.site import Placed, Site, site_of
from triton_ascend_lint.syntax.source import Source, Span, decode, is_markdown

_STRING_OR_COMMENT = re.compile(STRING_OR_COMMENT, re.DOTALL)
_CODE = re.compile(r"\S")
_LAUNCH = re.compile(r"\]\s*\(")


class Mention(NamedTuple):
    """One place where code writes a word."""

    #: The statements around it, outermost first.
    chain: tuple[ast.stmt, ...]
    use: Use


class Module:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.path = source.path
        self.tree = parse_module(source)

    @remembered
    def bindings(self, scope: ast.Module | walk.Definition) -> dict[str, list[Binding]]:
        found: dict[str, list[Binding]] = {}
        for name, binding in bindings_in(scope.body):
            found.setdefault(name, []).append(binding)
        return found

    @remembered
    def uses(self, statement: ast.stmt) -> list[Use]:
        return uses_in(statement)

    @remembered
    def words(self, statement: ast.stmt, role: str) -> set[str]:
        """The names and attributes that have a role in a statement, or in those inside it."""
        inside = walk.statements([statement], into_definitions=True)
        return {use.word for each in inside for use in self.uses(each) if use.role == role}

    @cached_property
    def global_names(self) -> frozenset[str]:
        """The names that a function rebinds with `global`."""
        statements = (chain[-1] for chain in self._writing("global"))
        return frozenset(name for each in statements if isinstance(each, ast.Global) for name in each.names)

    @cached_property
    def is_snippet(self) -> bool:
        """Whether its imports may be missing: it is Markdown, or it writes `triton` and nothing binds that."""
        if is_markdown(self.path):
            return True
        if "triton" in self.bindings(self.tree):
            return False
        roles = {each.use.role for each in self.mentions("triton") if each.use.word == "triton"}
        return bool(roles) and BOUND not in roles

    def end_of_cell(self, line: int) -> int | None:
        """The line after the cell that holds a line. None in the last cell, and in a Python file."""
        marks = self.source.cell_marks
        return marks[index] if (index := bisect_left(marks, line)) < len(marks) else None

    @cached_property
    def sets_default_dtype(self) -> bool:
        return any(each.use.role == CALLED for each in self.mentions("set_default_dtype"))

    @remembered
    def environment_values(self, variable: str) -> list[object]:
        """The constants that the file sets an environment variable to."""
        found: list[object] = []
        for node in walk.nodes(self.tree) if variable in self.source.text else ():
            pair: list[ast.expr] = []
            if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Subscript):
                pair = [node.targets[0].slice, node.value]
            elif isinstance(node, ast.Call) and walk.last_name(node) in ("setdefault", "putenv", "setenv"):
                pair = node.args
            constants = [each.value for each in pair if isinstance(each, ast.Constant)]
            if len(constants) == 2 and constants[0] == variable:
                found.append(constants[1])
        return found

    @remembered
    def anchor(self, line: int) -> tuple[Hashable, int]:
        """An identity for the top-level statement around a line that survives moving it, and its first line."""
        body = self.tree.body
        statement = body[max(bisect_right(body, line, key=walk.first_line) - 1, 0)]
        last = statement.lineno if isinstance(statement, walk.Definition) else statement.end_lineno
        return hash((self.path, *self.source.lines[walk.first_line(statement) - 1 : last])), statement.lineno

    @remembered
    def kernel_body(self, definition: ast.FunctionDef) -> list[ast.stmt]:
        return parse_kernel_body(self.source, definition)

    def name_site(self, definition: ast.FunctionDef) -> Site:
        line = definition.lineno
        after_keyword = self.source.lines[line - 1].encode(errors="replace")[definition.col_offset + len("def") :]
        start = definition.col_offset + len("def") + len(after_keyword) - len(after_keyword.lstrip())
        return Site(self.source, line, start, line, start + len(definition.name.encode()), "Name")

    @cached_property
    def code(self) -> str:
        """The text without its strings and comments. Lines keep their numbers."""
        return _STRING_OR_COMMENT.sub(lambda match: "\n" * match[0].count("\n"), self.source.text)

    @cached_property
    def _code_line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.code.split("\n"))]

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

    @remembered
    def mentions(self, word: str) -> list[Mention]:
        """Each variable or attribute of this name, and each import of it."""
        spellings, found = (word, "." + word), []
        for chain in self._writing(word):
            statement = chain[-1]
            if isinstance(statement, walk.Import) and any(word in (each.name, each.asname) for each in statement.names):
                found.append(Mention(chain, Use(word, BOUND, None)))
            found += (Mention(chain, use) for use in self.uses(statement) if use.word in spellings)
        return found

    def _writing(self, word: str) -> Iterator[tuple[ast.stmt, ...]]:
        """The statements on the lines whose code holds a word."""
        code, at, lines = self.code if word in self.source.text else "", -1, dict[int, None]()
        while (at := code.find(word, at + 1)) >= 0:
            if not _is_word(code[at - 1 : at]) and not _is_word(code[at + len(word) : at + len(word) + 1]):
                lines[bisect_right(self._code_line_starts, at)] = None
        return iter(dict.fromkeys(chain for line in lines for chain in _chains_on(line, self.tree.body, ())))

    def possible_launches(self) -> Iterator[tuple[ast.stmt, ...]]:
        """The statements around each `...](`."""
        for match in _LAUNCH.finditer(self.code):
            chain = self.chain_at(line := bisect_right(self._code_line_starts, match.start()))
            if "\n" not in match[0] or (chain and chain[-1].end_lineno != line):
                yield chain

    def local_names_at(self, line: int) -> str:
        """The parameters and variables of the functions around a line, with spaces between."""
        return " ".join(self._local_names(each) for each in self.chain_at(line) if isinstance(each, ast.FunctionDef))

    @remembered
    def _local_names(self, function: ast.FunctionDef) -> str:
        return " ".join(sorted({*(arg.arg for arg, _ in walk.parameters(function.args)), *self.bindings(function)}))

    def node_at(self, site: Site) -> ast.AST | None:
        """The node that a site was made from."""
        for statement in reversed(self.chain_at(site.line)):
            for node in walk.nodes(statement):
                if isinstance(node, Placed) and node.lineno == site.line and site_of(site.source, node) == site:
                    return node
        return None

    def chain_at(self, line: int) -> tuple[ast.stmt, ...]:
        """The statements that hold a line, outermost first."""
        return max(_chains_on(line, self.tree.body, ()), key=len, default=())


def _chains_on(line: int, block: list[ast.stmt], outer: tuple[ast.stmt, ...]) -> Iterator[tuple[ast.stmt, ...]]:
    """The statements that have code of their own on a line, which `;` and `if a: b` make several."""
    index = bisect_right(block, line, key=walk.first_line) - 1
    while index >= 0 and line <= (block[index].end_lineno or 0):
        chain, index = (*outer, block[index]), index - 1
        inner = [each for body in walk.blocks(chain[-1]) for each in _chains_on(line, body, chain)]
        if not inner or line == chain[-1].lineno:
            yield chain
        yield from inner


def _is_word(character: str) -> bool:
    return character.isalnum() or character == "_"


@lru_cache(maxsize=48)
def load_module(path: str, data: bytes) -> Module:
    """Raises `UnreadableError`."""
    return Module(Source(path, decode(data)))
