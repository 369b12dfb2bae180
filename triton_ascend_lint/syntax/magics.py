"""IPython's own syntax, replaced by Python that means as much to analysis. Every line keeps its number."""

from __future__ import annotations

import re

from triton_ascend_lint.syntax.parse import STRING_OR_COMMENT, parses

#: Stands for code that runs and that tal cannot see, so that any name may be defined.
UNSEEN_CODE = "exec(...)"

_CELL_MAGIC = re.compile(r"[ \t]*%%(\w+)(.*)")
_RUN_AS_PYTHON = frozenset({"capture", "debug", "ipytest", "prun", "pypy", "python", "python3", "time", "timeit"})
_WRITES_PYTHON = re.compile(r"\.py['\"]?\s*$")
_ESCAPE = re.compile(
    r"(?P<lead>[ \t]*(?:[\w.,()\[\] \t]+=[ \t]*(?=[%!]))?)(?P<command>[%!?](?:\\\n|.)*|[\w.*]+\?\??[ \t]*$)",
    re.MULTILINE,
)
_TIMED = re.compile(r"%%?(?:time|timeit|prun)(?:[ \t]+-(?:[nrp][ \t]*\d+|[a-z]+))*[ \t]+")
_DEFINES_NAMES = re.compile(r"%(?:run|store|load|pylab|aimport)\b")
_TOKEN = re.compile(STRING_OR_COMMENT + r"|\\\n|[\n()\[\]{}]", re.DOTALL)


def foreign_magic(text: str) -> str | None:
    """The cell magic, such as `%%bash`, that makes a cell something other than Python."""
    first = next((line for line in text.split("\n") if line.strip()[:1] not in ("", "#")), "")
    magic = _CELL_MAGIC.match(first)
    if magic is None or magic[1] in _RUN_AS_PYTHON:
        return None
    return None if magic[1] in ("writefile", "file") and _WRITES_PYTHON.search(magic[2]) else f"%%{magic[1]}"


def without_magics(text: str) -> str:
    """A magic can only start a statement: elsewhere `%` and `!=` are Python's."""
    pieces, at = list[str](), 0
    while at < len(text):
        escape = _ESCAPE.match(text, at)
        end = escape.end() + 1 if escape else _end_of_statement(text, at)
        pieces += (_as_python(escape["lead"], escape["command"]), text[end - 1 : end]) if escape else (text[at:end],)
        at = end
    return "".join(pieces)


def _as_python(lead: str, command: str) -> str:
    if timed := _TIMED.match(command):
        # The statement may be a launch. An assignment in place of the magic keeps its columns.
        statement = "_ =".ljust(timed.end()) + command[timed.end() :]
        if parses(statement):
            return lead + statement
    stand_in = UNSEEN_CODE if _DEFINES_NAMES.match(command) else "get_ipython()"
    return lead + stand_in + "\n" * command.count("\n")


def _end_of_statement(text: str, start: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(text, start):
        depth += (token[0] in ("(", "[", "{")) - (token[0] in (")", "]", "}"))
        if token[0] == "\n" and depth <= 0:
            return token.end()
    return len(text)
