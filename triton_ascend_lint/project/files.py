"""Find the Python files below a folder, as git would see them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator

from triton_ascend_lint.project.storage import settings_text
from triton_ascend_lint.syntax.source import is_markdown, is_notebook, read_bytes

_SKIPPED_FOLDERS = frozenset({"__pycache__", "node_modules", "site-packages"})

# The folder that holds a `.gitignore`, and its verdict on a relative path: ignored, brought back, or neither.
_IgnoreFile = tuple[str, Callable[[str], bool | None]]


def ancestors(folder: str) -> Iterator[str]:
    """A folder, then each one above it."""
    while True:
        yield folder
        folder, child = os.path.split(folder)
        if not child:
            return


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def python_files(
    root: str, on_error: Callable[[OSError], None] | None = None, *, markdown: bool = False
) -> Iterator[str]:
    """With notebooks. Hidden folders, virtual environments and links to folders are not entered."""
    pending = [(root, _inherited_ignores(root))]
    while pending:
        folder, ignores = pending.pop()
        try:
            with os.scandir(folder) as scan:
                entries = {entry.name: entry for entry in scan}
        except OSError as error:
            if on_error:
                on_error(error)
            continue
        if "pyvenv.cfg" in entries and folder != root:
            continue
        if ".gitignore" in entries:
            ignores = [*_ignore_file(folder), *ignores]
        for name, entry in sorted(entries.items()):
            if entry.is_dir(follow_symlinks=False):
                if _is_entered(entry.path, ignores):
                    pending.append((entry.path, ignores))
            elif _holds_python(name, markdown) and not _is_ignored(entry.path, ignores):
                yield entry.path


def is_searched(root: str, folder: str) -> bool:
    """Whether `python_files(root)` comes to a folder below it."""
    ignores: list[_IgnoreFile] = []
    for each in reversed([each for each in ancestors(folder) if each != root and is_within(each, root)]):
        ignores = [*_ignore_file(os.path.dirname(each)), *ignores]
        if not _is_entered(each, ignores) or os.path.islink(each) or os.path.exists(os.path.join(each, "pyvenv.cfg")):
            return False
    return True


def _is_entered(folder: str, ignores: list[_IgnoreFile]) -> bool:
    name = os.path.basename(folder)
    return name[0] != "." and name not in _SKIPPED_FOLDERS and not _is_ignored(folder + os.sep, ignores)


def _holds_python(name: str, markdown: bool) -> bool:
    return name.endswith(".py") or is_notebook(name) or (markdown and is_markdown(name))


def _inherited_ignores(root: str) -> list[_IgnoreFile]:
    """The `.gitignore` files above `root` in its repository. One that ignores `root` itself does not apply."""
    chain = list(ancestors(root))
    top = next((index for index, folder in enumerate(chain) if os.path.exists(os.path.join(folder, ".git"))), 0)
    found = [each for folder in chain[1 : top + 1] for each in _ignore_file(folder)]
    return [each for each in found if not _is_ignored(root + os.sep, [each])]


def _ignore_file(folder: str) -> list[_IgnoreFile]:
    try:
        lines = settings_text(read_bytes(os.path.join(folder, ".gitignore"))).splitlines()
    except OSError:
        return []
    return [(folder, glob_matcher([line for line in lines if is_valid_glob(line)]))]


def is_valid_glob(pattern: str) -> bool:
    if not any(special in pattern for special in "\\!["):
        return True
    try:
        glob_matcher([pattern])
    except Exception:  # pathspec raises its own errors and those of `re`, by version.
        return False
    return True


def glob_matcher(patterns: list[str] | tuple[str, ...]) -> Callable[[str], bool | None]:
    """Match relative paths as `.gitignore` does. The answer is None when no pattern applies."""
    from pathspec import GitIgnoreSpec

    spec = GitIgnoreSpec.from_lines(patterns)
    return lambda path: spec.check_file(path).include


def _is_ignored(path: str, ignores: list[_IgnoreFile]) -> bool:
    for folder, matches in ignores:
        verdict = matches(path[len(folder) :].lstrip(os.sep))
        if verdict is not None:
            return verdict
    return False
