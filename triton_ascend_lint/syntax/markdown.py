"""The Python blocks of a Markdown file. The joined source keeps the file's line numbers."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from triton_ascend_lint.syntax.cells import KERNEL_START, Cell, Cells
from triton_ascend_lint.syntax.source import LINE_END, CellSpan, line_starts

if TYPE_CHECKING:
    from markdown_it.rules_block import StateBlock

#: Also as MyST, Quarto and Pandoc write it: `{code-cell} python`, `{python}`, `{.python}`.
_PYTHON = re.compile(r"(?:\{[\w-]+\}\s+|\{\s*\.?)?(?:i?python3?|py3?|triton)\b", re.IGNORECASE)
_CHANGES = ("diff", "patch")


class Markdown:
    def __init__(self, text: str) -> None:
        self.text = text
        self.cells = Cells(_blocks(text))
        self._line_starts = line_starts(text)

    def offset(self, number: int, line: int, column: int) -> int:
        """Where a place in a block is in the file's text."""
        return self._line_starts[self.cells.cells[number - 1].line + line - 2] + column - 1

    def written(self, at: CellSpan, text: str) -> str:
        line_end = LINE_END.search(self.text)
        return text.replace("\n", line_end[0] if line_end else "\n")


def _blocks(text: str) -> Iterator[Cell]:
    from markdown_it import MarkdownIt

    # Without these rules, a fence also counts where MkDocs indents it, and right below `<details>`.
    parser = MarkdownIt("commonmark").disable(["code", "html_block", "inline", "lheading"])
    parser.block.ruler.at("paragraph", _one_line_of_prose)
    lines, number = LINE_END.split(text), 0
    for token in parser.parse(text.removeprefix("\ufeff")):
        if token.type == "fence" and token.map and token.content and _is_python(token.info.strip(), token.content):
            number, first, contents = number + 1, token.map[0] + 1, token.content.removesuffix("\n").split("\n")
            written = lines[first : first + len(contents)]
            margins = [max(len(line) - len(content), 0) for line, content in zip(written, contents, strict=True)]
            yield Cell(number, first + 1, written, margins)


def _one_line_of_prose(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """A paragraph would swallow an indented fence that follows it."""
    state.line = line + 1
    return True


def _is_python(language: str, content: str) -> bool:
    """A block with a kernel in it often names no language, or the wrong one."""
    return bool(_PYTHON.match(language) or (KERNEL_START.search(content) and not language.lower().startswith(_CHANGES)))
