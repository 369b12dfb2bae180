"""The import statements of a file, found by a text search so that indexing a project parses nothing."""

from __future__ import annotations

import re

_STATEMENT = re.compile(
    r"\n[ \t\f]*(?:from[ \t]+([\w.]+)[ \t]+import\b[ \t]*(\([^()]*\)|[^\n;]*)|import[ \t]+([^\n;]*))"
)
_COMMENT = re.compile(r"#[^\n]*")


def scan_imports(text: str) -> str:
    """One line for each imported name: `name module alias`. The module is `-` for a plain `import a.b`.

    A plain string is quick to store, load and search. A false match inside a docstring only costs a parse later.
    """
    lines = []
    text = "\n" + text.replace("\r\n", "\n").replace("\r", "\n").replace("\\\n", " ")
    for module, names, plain in _STATEMENT.findall(text):
        for clause in _COMMENT.sub("", names or plain).strip("() \t").split(","):
            words = clause.split()
            if words and (module or words[0]).partition(".")[0] not in ("torch", "triton", "typing"):
                lines.append(f"{words[0]} {module or '-'} {words[-1]}")
    return "\n".join(lines)
