"""The release of triton-ascend that a project pins."""

from __future__ import annotations

import os
import re

from triton_ascend_lint.project.files import ancestors
from triton_ascend_lint.project.storage import settings_text
from triton_ascend_lint.syntax.source import read_bytes
from triton_ascend_lint.target.platforms import release_of_version

# A requirement such as `triton-ascend==3.2.1`, or Poetry's `triton-ascend = "3.2.1"`.
_PIN = re.compile(
    r"""(?<![\w-])triton[-_.]ascend(?:\[[^\]\n]*\])?["']?\s*
    (?:\(?\s*(?:===?|~=) | =\s*(?:\{\s*version\s*=\s*)?["'](?:==)?)\s*(\d{1,4})\.(\d{1,4})(?:\.(\d{1,4}|\*))?""",
    re.IGNORECASE | re.VERBOSE,
)


def pinned_release(folder: str) -> str | None:
    """From the nearest folder, up to the repository's top, that pins one release."""
    for each in ancestors(folder):
        if pinned := {release_of_version(*pin) for path in _requirement_files(each) for pin in _pins(path)}:
            return pinned.pop() if len(pinned) == 1 else None
        if os.path.exists(os.path.join(each, ".git")):
            break
    return None


def _requirement_files(folder: str) -> list[str]:
    names = _list(folder)
    found = [
        name
        for name in names
        if name == "pyproject.toml" or (name.startswith("requirements") and name.endswith(".txt"))
    ]
    if "requirements" in names:
        found += [os.path.join("requirements", name) for name in _list(os.path.join(folder, "requirements"))]
    return [os.path.join(folder, name) for name in found]


def _list(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _pins(path: str) -> list[tuple[str, str, str]]:
    try:
        return _PIN.findall(re.sub(r"#[^\r\n]*", "", settings_text(read_bytes(path))))
    except OSError:
        return []
