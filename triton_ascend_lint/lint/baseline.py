"""Findings that a project has accepted for now. `docs/api.md` gives the format."""

from __future__ import annotations

import json
import os
import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from triton_ascend_lint.budget import MAX_BASELINE_BYTES
from triton_ascend_lint.errors import UsageError, reason_of
from triton_ascend_lint.lint.findings import CheckResult, Finding, Severity
from triton_ascend_lint.lint.identity import upgraded, without_suggestion
from triton_ascend_lint.lint.renaming import is_renamed
from triton_ascend_lint.project.storage import settings_text, write_atomically
from triton_ascend_lint.syntax.source import read_bytes
from triton_ascend_lint.words import series, words

FORMAT_VERSION = 1
# Python releases differ in the parentheses and quotes that they print for one tree.
_LAYOUT = re.compile(r"""[\s()'"]""")


class Entry(NamedTuple):
    #: Relative to the baseline, with `/`.
    path: str
    code: str
    kernel: str
    expression: str
    severity: str

    @property
    def identity(self) -> tuple[str, ...]:
        """What stays the same when the code moves or is reformatted."""
        return (self.path, self.code, self.kernel, _LAYOUT.sub("", self.expression))

    def key(self, may_be_renamed: bool, may_have_moved: bool) -> tuple[str, ...]:
        """The part of its identity that such changes leave."""
        plain = self._replace(expression=without_suggestion(self.expression))
        return plain.identity[may_have_moved : 4 - may_be_renamed]


def entry_for(finding: Finding, folder: str) -> Entry:
    try:
        path = os.path.relpath(finding.path, folder)
    except ValueError:  # Another drive.
        path = finding.path
    return Entry(
        path.replace(os.sep, "/"), finding.code, finding.kernel or "", finding.expression, str(finding.severity)
    )


class Comparison(NamedTuple):
    new: list[Finding]
    #: The entries that no finding matched.
    unmatched: Counter[Entry]


class Baseline:
    def __init__(self, path: str, *, missing_ok: bool = False) -> None:
        """Raises `UsageError` for a file that is missing, damaged or of a newer format."""
        self.path = os.path.abspath(path)
        self._folder = os.path.dirname(self.path)
        self.entries: Counter[Entry] = Counter()
        try:
            data = read_bytes(self.path, MAX_BASELINE_BYTES)
        except FileNotFoundError:
            if missing_ok:
                return
            raise UsageError(
                words("the baseline {path} does not exist; `--write-baseline {path}` makes it", path=path)
            ) from None
        except OSError as error:
            raise UsageError(
                words("cannot read the baseline {path}: {reason}", path=path, reason=reason_of(error))
            ) from None
        if len(data) > MAX_BASELINE_BYTES:
            raise UsageError(
                words(
                    "the baseline {path} is larger than the limit of {limit} MiB",
                    path=path,
                    limit=MAX_BASELINE_BYTES >> 20,
                )
            )
        if data.strip() or not missing_ok:
            self.entries = _parse(settings_text(data), path)

    def compare(self, findings: Iterable[Finding], result: CheckResult) -> Comparison:
        """An entry excuses one finding, unless that has grown more severe.

        Exact matches are made first, so that a finding which is still there keeps its entry from any other.
        """
        left, new = Counter(self.entries), list(findings)
        has_left = cache(lambda entry: self._has_left(entry, result))
        for may_be_renamed, may_have_moved in ((False, False), (True, False), (False, True), (True, True)):
            candidates: dict[tuple[str, ...], list[Entry]] = {}
            for entry in sorted(+left if new else (), key=lambda each: Severity(each.severity).rank):
                candidates.setdefault(entry.key(may_be_renamed, may_have_moved), []).append(entry)
            waiting, new = new, []
            for finding in waiting:
                usable = (
                    each
                    for each in candidates.get(entry_for(finding, self._folder).key(may_be_renamed, may_have_moved), ())
                    if left[each]
                    and Severity(each.severity).rank >= finding.severity.rank
                    and (not may_be_renamed or is_renamed(each.expression, finding.expression, finding.local_names))
                    and (not may_have_moved or has_left(each))
                )
                if match := next(usable, None):
                    left[match] -= 1
                else:
                    new.append(finding)
        return Comparison(new, +left)

    def _has_left(self, entry: Entry, result: CheckResult) -> bool:
        """Whether its code may be elsewhere now: its file is gone, or was checked and does not define its kernel."""
        path = self._path_of(entry)
        if not entry.kernel or not result.covers(path, entry.code):
            return not os.path.exists(path)
        return entry.kernel not in result.by_file[path].defined

    def _path_of(self, entry: Entry) -> str:
        return os.path.normpath(os.path.join(self._folder, entry.path))

    def is_judged(self, entry: Entry, result: CheckResult) -> bool:
        """Whether a run shows if the entry still applies: it checked that file for that rule, or the file is gone."""
        path = self._path_of(entry)
        return result.covers(path, entry.code) or not os.path.exists(path)

    def rewrite(self, result: CheckResult) -> None:
        """Record a run's findings. Entries that the run says nothing about are kept."""
        unmatched = self.compare(result.findings, result).unmatched
        self.entries = Counter({each: count for each, count in unmatched.items() if not self.is_judged(each, result)})
        self.entries.update(entry_for(each, self._folder) for each in result.findings)
        rows = [{**entry._asdict(), "count": count} for entry, count in sorted(self.entries.items())]
        listed = ",".join(f"\n    {json.dumps(row, ensure_ascii=False)}" for row in rows)
        text = f'{{\n  "version": {FORMAT_VERSION},\n  "findings": [{listed}\n  ]\n}}\n'
        try:
            write_atomically(self.path, text.encode(errors="backslashreplace"))
        except OSError as error:
            raise UsageError(
                words("cannot write the baseline {path}: {reason}", path=self.path, reason=reason_of(error))
            ) from None


def _parse(text: str, path: str) -> Counter[Entry]:
    def damaged(reason: str) -> UsageError:
        return UsageError(
            words(
                "the baseline {path} is damaged: {reason}; restore it, or delete it and write it again",
                path=path,
                reason=reason,
            )
        )

    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise damaged(words("it holds merge conflict markers") if "\n<<<<<<<" in f"\n{text}" else str(error)) from None
    version = document.get("version") if isinstance(document, dict) else None
    if type(version) is not int or version < 1:
        raise damaged(words("it has no format version"))
    if version > FORMAT_VERSION:
        raise UsageError(
            words(
                "the baseline {path} has format version {version}, newer than this tal reads; upgrade tal",
                path=path,
                version=version,
            )
        )
    if not isinstance(document.get("findings"), list):
        raise damaged(words("it has no list of findings"))
    entries: Counter[Entry] = Counter()
    for number, row in enumerate(document["findings"], 1):
        if not _is_row(row):
            raise damaged(
                words("entry {number} needs {fields} and a count", number=number, fields=series(Entry._fields))
            )
        entry = Entry(*(row[name] for name in Entry._fields))
        entries[entry._replace(path=entry.path.replace("\\", "/"), expression=upgraded(entry.expression))] += row[
            "count"
        ]
    return entries


def _is_row(row: Any) -> bool:
    return (
        isinstance(row, dict)
        and all(isinstance(row.get(name), str) for name in Entry._fields)
        and row["severity"] in tuple(Severity)
        and type(row.get("count")) is int
        and row["count"] > 0
    )
