"""Versions of a file in which an edit moves nothing but its own top-level statement.

Launches and traces are full of line numbers. So the text is analysed with blank lines between its top-level statements,
which an edit uses up or gives back. Whatever was worked out for the other statements then still has the right place.
Numbers in that text are *spaced*, and those in the user's are *real*.
"""

from __future__ import annotations

import ast
from bisect import bisect_right
from collections import Counter
from typing import Any, NamedTuple, TypeVar

from triton_ascend_lint.lint.findings import Related
from triton_ascend_lint.lsp.line_map import common_ends
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.module import Mention, Module
from triton_ascend_lint.syntax.parse import parse_module
from triton_ascend_lint.syntax.source import Source, Span, UnreadableError
from triton_ascend_lint.words import Words

Data = TypeVar("Data")
#: A message may name a line of another file. Spaced numbers start high, so that those are told from them.
_TOP_MARGIN = 10_000
_ROOM_AFTER_BLOCK, _ROOM_AFTER_LINE = 64, 8


class _SpacedSource(Source):
    """Equals the other versions of its file, so that sites in different versions compare by their place."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _SpacedSource) and self.path == other.path

    def __hash__(self) -> int:
        return hash(self.path)

    def shown_line(self, line: int) -> int:
        """A spaced number stays as it is until `Version.as_written`, since later edits may move it."""
        return line if line > _TOP_MARGIN else super().shown_line(line)


class _Section(NamedTuple):
    """The top-level statements that share lines, which is nearly always one."""

    real: int
    #: The line that its nodes say it starts on.
    start: int
    lines: list[str]
    statements: list[ast.stmt]
    #: Whether a version holds its nodes, so that they cannot be moved.
    is_placed: bool = False

    def placed_at(self, start: int, path: str) -> _Section:
        if self.is_placed and start != self.start:
            (again,) = _parsed(path, self.lines, self.real)
            return again.placed_at(start, path)
        for each in self.statements if start != self.start else ():
            ast.increment_lineno(each, start - self.start)
        return self._replace(start=start, is_placed=True)


_Sections = dict[tuple[str, int], _Section]


class Version(Module):
    """One text of a file. Raises `UnreadableError`. With no `has_room`, spaced numbers are the real ones."""

    def __init__(self, source: Source, earlier: Version | None, has_room: bool) -> None:
        super().__init__(Source(source.path, ""))
        #: The words whose mentions were looked up.
        self.looked_up: set[str] = set()
        self._written = source
        before = earlier._sections if earlier else {}
        try:
            kept = _reusing(before, earlier._written.lines, source) if earlier else None
            placed = kept and _placed(_named(kept), before, source.path, has_room)
        except UnreadableError:
            # A part may fail where the whole does not, and only the whole can say where the fault is.
            placed = None
        self._sections: _Sections = placed or _placed(
            _named(_parsed(source.path, source.lines, 1)), before, source.path, has_room
        )
        self._real = [1, *(each.real for each in self._sections.values())]
        self._spaced = [1 + _TOP_MARGIN * has_room, *(each.start for each in self._sections.values())]
        lines: list[str] = []
        for start, first, following in zip(self._spaced, self._real, [*self._real[1:], None], strict=True):
            lines += [""] * (start - 1 - len(lines))
            lines += source.lines[first - 1 : following and following - 1]
        self.source = _SpacedSource(source.path, "\n".join(lines))
        self.tree.body = [each for section in self._sections.values() for each in section.statements]

    def mentions(self, word: str) -> list[Mention]:
        self.looked_up.add(word)
        return super().mentions(word)

    def kernel_body(self, definition: ast.FunctionDef) -> list[ast.stmt]:
        """libcst would give the same statements, and versions share these."""
        return definition.body

    def spaced(self, line: int) -> int:
        index = bisect_right(self._real, line) - 1
        return self._spaced[index] + line - self._real[index]

    def real(self, line: int) -> int:
        index = bisect_right(self._spaced, line) - 1
        return (
            line
            if index < 0
            else min([self._real[index] + line - self._spaced[index], *self._real[index + 1 : index + 2]])
        )

    def _shown(self, line: int) -> int:
        return self._written.shown_line(self.real(line)) if line > _TOP_MARGIN else line

    def as_written(self, data: Data) -> Data:
        """A span, a finding or words, with real line numbers."""
        result: Data = self._as_written(data)
        return result

    def _as_written(self, data: Any) -> Any:
        if isinstance(data, Span):
            return data._replace(line=self.real(data.line), end_line=self.real(data.end_line))
        if isinstance(data, Related) and data.path != self.path:
            return data._replace(message=self._as_written(data.message))
        if isinstance(data, Words):
            arguments = {
                name: self._shown(each) if name.endswith("line") and type(each) is int else self._as_written(each)
                for name, each in data.arguments.items()
            }
            return Words(data.id, data.template, arguments)
        if isinstance(data, list | tuple):
            return getattr(data, "_make", type(data))(map(self._as_written, data))
        return data


def _parsed(path: str, lines: list[str], first: int) -> list[_Section]:
    """The sections of some lines, the first of which has the real number `first`."""
    groups: list[list[ast.stmt]] = []
    for statement in parse_module(Source(path, "\n".join(lines))).body:
        if not groups or statement.lineno != groups[-1][-1].end_lineno:
            groups.append([])
        groups[-1].append(statement)
    starts = [walk.first_line(each[0]) for each in groups]
    return [
        _Section(first + start - 1, start, lines[start - 1 : group[-1].end_lineno], group)
        for start, group in zip(starts, groups, strict=True)
    ]


def _reusing(sections: _Sections, old: list[str], source: Source) -> list[_Section] | None:
    """Only the lines between the sections that an edit leaves alone are parsed."""
    top, bottom = common_ends(old, source.lines)
    growth = len(source.lines) - len(old)
    above = [each for each in sections.values() if each.real + len(each.lines) - 1 <= top]
    below = [each._replace(real=each.real + growth) for each in sections.values() if each.real > len(old) - bottom]
    if above and above[-1].lines[-1].endswith("\\"):
        return None
    first = above[-1].real + len(above[-1].lines) if above else 1
    return [
        *above,
        *_parsed(source.path, source.lines[first - 1 : below[0].real - 1 if below else None], first),
        *below,
    ]


def _named(sections: list[_Section]) -> _Sections:
    """By a name that outlasts most edits, and a count that tells namesakes apart."""
    named, counts = {}, Counter[str]()
    for each in sections:
        name = str(getattr(each.statements[0], "name", "") or each.lines[0].partition("=")[0])
        counts[name] += 1
        named[name, counts[name]] = each
    return named


def _placed(sections: _Sections, earlier: _Sections, path: str, has_room: bool) -> _Sections:
    """Each section stays where it was if it can. A new one goes halfway to the next that has a place."""
    limits, limit = {}, 0
    for key in reversed(sections):
        limits[key] = limit = earlier[key].start if key in earlier else limit
    placed, shift, room = {}, _TOP_MARGIN * has_room, _ROOM_AFTER_LINE
    for key, section in sections.items():
        free, old = section.real + shift, earlier.get(key)
        if not has_room:
            start = free
        elif limits[key] >= free:
            start = limits[key] if old else free + min(room, max(limits[key] - free - len(section.lines), 0) // 2)
        else:
            start = free + room
        is_same = old is not None and (old.start, old.lines) == (start, section.lines)
        placed[key] = old._replace(real=section.real) if old and is_same else section.placed_at(start, path)
        shift, room = (
            start - section.real,
            _ROOM_AFTER_BLOCK if walk.blocks(section.statements[-1]) else _ROOM_AFTER_LINE,
        )
    return placed
