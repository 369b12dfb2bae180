"""The files of one project, and who imports what among them."""

from __future__ import annotations

import glob
import hashlib
import os
import time
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import islice

from triton_ascend_lint.budget import PROJECT_FILES
from triton_ascend_lint.project.files import ancestors, is_searched, is_within, python_files
from triton_ascend_lint.project.imports import scan_imports
from triton_ascend_lint.syntax.documents import python_in
from triton_ascend_lint.syntax.source import UnreadableError, decode_leniently, read_bytes

_NEVER_IN_PROJECT = ("torch", "triton", "math", "functools", "os")
_CLOCK_STEP_SECONDS = 2
#: Where a project's packages lie, if not beside the importer. The last are those of a monorepo's members.
_SOURCE_FOLDERS = ("src", "python", "", "*/src", "*/*/src")
_MEMBERS = ("libs", "packages")

#: For each file: its stamp, a digest of its content, and its imports.
IndexEntries = dict[str, list[str]]


def default_root(path: str) -> str:
    """The outermost package that holds a file, or else its folder."""
    folder = os.path.dirname(path)
    packages = [each for each in ancestors(folder) if os.path.isfile(os.path.join(each, "__init__.py"))]
    return packages[-1] if packages else folder


def repository_of(folder: str) -> str | None:
    """The git repository, or the monorepo with `libs/*/src`, in which a search would come to a folder."""
    chain = list(ancestors(folder))
    names = list(map(os.path.basename, chain))
    tops = [each for each in chain if os.path.exists(os.path.join(each, ".git"))]
    tops += (chain[at + 3] for at in range(len(chain) - 3) if names[at] == "src" and names[at + 2] in _MEMBERS)
    return tops[0] if tops and is_searched(tops[0], folder) else None


def widened(root: str) -> str:
    """From a `default_root`. Any code in its repository may import a package, or what lies in `src`."""
    is_library = os.path.isfile(os.path.join(root, "__init__.py")) or "src" in root.split(os.sep)[-2:]
    return (is_library and repository_of(root)) or root


def digest(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=12).hexdigest()


class Project:
    """A view of the files as they are during one run. `overlays` stand in for unsaved buffers."""

    def __init__(self, root: str, overlays: Mapping[str, bytes], known: IndexEntries | None = None) -> None:
        self.root = root
        self._overlays = overlays
        self._known = known or {}
        self._resolved: dict[tuple[str, str], str | None] = {}
        self._imports: dict[str, list[list[str]]] = {}
        self._texts: dict[str, str] = {}
        self._qualifiers: dict[str, list[tuple[str, str]]] = {}

    def read(self, path: str) -> bytes:
        """The Python in a file. Raises `OSError` and `UnreadableError`."""
        return python_in(path, self._overlays[path] if path in self._overlays else read_bytes(path))[0]

    def answer(self, question: str, *args: str) -> str | list[str] | None:
        """Analysis asks through here, so that a cache can put the same questions again."""
        if question == "resolve":
            return self.resolve(*args)
        return self.users(*args) if question == "users" else self.digest_of(*args)

    def _read_or_empty(self, path: str) -> bytes:
        try:
            return self.read(path)
        except (OSError, UnreadableError):
            return b""

    @cached_property
    def entries(self) -> IndexEntries:
        unsaved = [path for path in self._overlays if is_within(path, self.root)]
        return {
            path: self._entry(path) for path in [*islice(python_files(self.root), PROJECT_FILES.size + 1), *unsaved]
        }

    @property
    def is_indexed(self) -> bool:
        return "entries" in self.__dict__

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever any file is added, removed or edited."""
        return digest(os.fsencode("\n".join(path + entry[1] for path, entry in self.entries.items())))

    def _entry(self, path: str) -> list[str]:
        try:
            status = os.stat(path)
            # A file that is written twice within its file system's time step keeps its stamp.
            settled = path not in self._overlays and time.time() - status.st_mtime > _CLOCK_STEP_SECONDS
            stamp = f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}" if settled else ""
        except OSError:
            stamp = ""
        known = self._known.get(path)
        if known and stamp and known[0] == stamp:
            return known
        data = self._read_or_empty(path)
        content = digest(data)
        return [stamp, content, known[2] if known and known[1] == content else scan_imports(decode_leniently(data))]

    def digest_of(self, path: str) -> str:
        entry = self.entries.get(path) if self.is_indexed else None
        return entry[1] if entry else digest(self._read_or_empty(path))

    def imports_of(self, path: str) -> list[list[str]]:
        """The name, the module and the alias of each, as `scan_imports` gives them."""
        if path not in self._imports:
            self._imports[path] = [
                each.split(" ") for each in (self.entries.get(path) or self._entry(path))[2].splitlines()
            ]
        return self._imports[path]

    @cached_property
    def _importers(self) -> dict[str, list[tuple[str, str]]]:
        """From the last part of each imported name, to the files that import it and how."""
        table: dict[str, list[tuple[str, str]]] = {}
        for path, entry in self.entries.items():
            for line in entry[2].splitlines():
                table.setdefault(line.partition(" ")[0].rpartition(".")[2], []).append((path, line))
        return table

    def resolve(self, importer: str, module: str) -> str | None:
        """The file, or the folder of a namespace package, that a module name means. It may start with dots."""
        key = (os.path.dirname(importer), module)
        if key not in self._resolved:
            parts = module.lstrip(".").split(".") if module.strip(".") else []
            found = [each for base in self._bases(*key) if (each := self._module_at(os.path.join(base, *parts)))]
            self._resolved[key] = min(found, key=lambda path: not path.endswith(".py"), default=None)
        return self._resolved[key]

    def _bases(self, folder: str, module: str) -> list[str]:
        if level := len(module) - len(module.lstrip(".")):
            return list(islice(ancestors(folder), level - 1, level))
        if module.partition(".")[0] in _NEVER_IN_PROJECT:
            return []
        above = [each for each in ancestors(folder) if is_within(each, os.path.dirname(self.root))]
        outside_packages = [each for each in above if not self._exists(os.path.join(each, "__init__.py"))]
        return [*outside_packages, *self._source_folders]

    @cached_property
    def _source_folders(self) -> list[str]:
        found = (each for name in _SOURCE_FOLDERS for each in sorted(glob.glob(name, root_dir=self.root)) or [name])
        return [os.path.normpath(os.path.join(self.root, each)) for each in found if "*" not in each]

    def _exists(self, path: str) -> bool:
        return path in self._overlays or os.path.isfile(path)

    def _module_at(self, stem: str) -> str | None:
        if not is_within(stem, self.root):
            return None
        files = (os.path.join(stem, "__init__.py"), stem + ".py")
        return next(filter(self._exists, files), stem if os.path.isdir(stem) else None)

    def users(self, path: str, name: str) -> list[str]:
        """Each file that can reach a module's `name`, as `word path`: the word is what that file calls it."""
        found: set[str] = set()
        pending, seen = [(path, name)], {(path, name)}
        while pending:
            module, word = pending.pop()
            for user, alias in self._importing_name(module, word):
                found.add(f"{alias} {user}")
                if (user, alias) not in seen:
                    seen.add((user, alias))
                    pending.append((user, alias))
            found.update(f"{word} {user}" for user in self._importing_module(module, word))
        return sorted(found)

    def _importing_name(self, path: str, name: str) -> list[tuple[str, str]]:
        found = []
        for user, line in self._importers.get(name, []) + self._importers.get("*", []):
            imported, module, alias = line.split(" ")
            if module != "-" and self.resolve(user, module) == path:
                found.append((user, name if imported == "*" else alias))
        return found

    def _importing_module(self, path: str, name: str) -> list[str]:
        """Files that import the module, or a package above it, and write `module.name`."""
        stem = os.path.dirname(path) if os.path.basename(path) == "__init__.py" else os.path.splitext(path)[0]
        if stem not in self._qualifiers:
            self._qualifiers[stem] = list(self._qualifying(stem))
        return [user for user, word in self._qualifiers[stem] if f"{word}.{name}" in self._text(user)]

    def _qualifying(self, stem: str) -> Iterator[tuple[str, str]]:
        """Each file that takes any attribute from a module, with its word for that module."""
        for level in (each for each in ancestors(stem) if is_within(each, self.root)):
            for user, line in self._importers.get(os.path.basename(level), []):
                imported, module, alias = line.split(" ")
                dotted = (
                    imported if module == "-" else module + imported if module[-1] == "." else f"{module}.{imported}"
                )
                word = alias if level == stem else os.path.basename(stem)
                if f"{word}." in self._text(user) and self.resolve(user, dotted) == self._module_at(level):
                    yield user, word

    def _text(self, path: str) -> str:
        if path not in self._texts:
            self._texts[path] = decode_leniently(self._read_or_empty(path))
        return self._texts[path]
