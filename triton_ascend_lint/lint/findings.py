"""What a check returns. These are plain data, cheap to import, and the same in the cache as in JSON."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from enum import Enum
from typing import Any, NamedTuple

from triton_ascend_lint.syntax.source import Span, cell_field, cell_of
from triton_ascend_lint.words import from_data, id_of


class Severity(str, Enum):
    ERROR = "error"
    WARNING = "warning"
    HINT = "hint"

    @property
    def rank(self) -> int:
        """Higher is worse."""
        return ("hint", "warning", "error").index(self.value)

    def __str__(self) -> str:
        return self.value


class Edit(NamedTuple):
    span: Span
    text: str

    @property
    def cell(self) -> int | None:
        return cell_of(self.span)


class Fix(NamedTuple):
    #: Whether the edits can break neither a correct result nor the compile.
    safe: bool
    edits: tuple[Edit, ...]


class Related(NamedTuple):
    """A note on a finding: another place that explains it."""

    path: str
    span: Span
    message: str

    @property
    def cell(self) -> int | None:
        return cell_of(self.span)


class Finding(NamedTuple):
    path: str
    span: Span
    code: str
    name: str
    severity: Severity
    #: A `Words`, as are the help and the notes' messages, unless a plugin gave a plain string.
    message: str
    help: str = ""
    kernel: str | None = None
    notes: tuple[Related, ...] = ()
    fix: Fix | None = None
    #: The reported expression in a canonical form, which survives reformatting.
    expression: str = ""
    #: Whether it stops the compile or the launch.
    is_compile_failure: bool = False
    #: Those of the function around it, with spaces between. By them a baseline tells a renaming from a new fault.
    local_names: str = ""
    #: Findings of one rule in one file that share any of these are shown as one.
    causes: tuple[str, ...] = ()
    #: Whether tal merely cannot rule it out, and nobody asked for its rule. Only `tal status` shows it then.
    is_doubtful: bool = False

    @property
    def cell(self) -> int | None:
        """In a notebook, the cell that `span` counts its lines in."""
        return cell_of(self.span)

    @property
    def order(self) -> tuple[Span, str, int, str, str]:
        """The worst of the faults at one place is first, so that it takes the baseline entry that they share."""
        return self.span, self.code, -self.severity.rank, self.expression, id_of(self.message)

    def to_json(self) -> dict[str, Any]:
        fix = self.fix and {
            "safety": "safe" if self.fix.safe else "unsafe",
            "edits": [{**cell_field(edit.span), **edit.span._asdict(), "text": edit.text} for edit in self.fix.edits],
        }
        return {
            "code": self.code,
            "name": self.name,
            "severity": self.severity.value,
            "message": self.message,
            "help": self.help,
            "path": self.path,
            **cell_field(self.span),
            **self.span._asdict(),
            "kernel": self.kernel,
            "notes": [
                {
                    "path": note.path,
                    **cell_field(note.span),
                    "line": note.span.line,
                    "column": note.span.column,
                    "message": note.message,
                }
                for note in self.notes
            ],
            "fix": fix,
        }

    @classmethod
    def from_fields(cls, fields: list[Any]) -> Finding:
        """The inverse of `to_data(finding)`, also by way of JSON."""
        raw = cls(*from_data(fields))
        fix = raw.fix and Fix(raw.fix[0], tuple(Edit(Span(*span), text) for span, text in raw.fix[1]))
        notes = tuple(Related(path, Span(*span), message) for path, span, message in raw.notes)
        return raw._replace(
            span=Span(*raw.span), severity=Severity(raw.severity), notes=notes, fix=fix, causes=tuple(raw.causes)
        )


class KernelSummary(NamedTuple):
    name: str
    line: int
    #: The helpers that it calls, whose findings are its own.
    helpers: list[str]
    #: What tal could not judge, each with what would let it.
    unchecked: list[str]
    #: A lower bound for its largest case. Only `tal status` measures it.
    ub_bytes: int | None


class FileResult(NamedTuple):
    findings: tuple[Finding, ...] = ()
    kernels: int = 0
    #: Faults in tal or in a plugin, and files that could not be opened.
    faults: tuple[str, ...] = ()
    #: What analysis asked of the project, and the answers.
    consulted: tuple[tuple[tuple[str, ...], Any], ...] = ()
    #: The rules that saw the whole file. None when it holds nothing that any rule could report.
    rules: tuple[str, ...] | None = None
    summaries: tuple[KernelSummary, ...] = ()
    #: The name and the path of each kernel that it launches.
    launched: tuple[tuple[str, str], ...] = ()
    #: For `tal compile`, what to compile, as plain data.
    plans: tuple[Any, ...] = ()
    #: The other files that analysis read.
    sources: tuple[str, ...] = ()

    @property
    def defined(self) -> set[str]:
        """The names of its kernels, and of the helpers that they call."""
        return {name for each in self.summaries for name in (each.name, *each.helpers)}


class CheckResult:
    """The outcome of `check`. Iterating over it gives the findings."""

    def __init__(self, by_file: dict[str, FileResult], faults: list[str], notices: Iterable[str] = ()) -> None:
        #: The absolute path of every file that was checked.
        self.files = sorted(by_file)
        self.findings = [finding for path in self.files for finding in by_file[path].findings]
        self.kernels = sum(result.kernels for result in by_file.values())
        self.files_with_kernels = [path for path in self.files if by_file[path].kernels]
        #: One message for each rule that raised, and for each file that could not be checked.
        self.faults = faults + [fault for path in self.files for fault in by_file[path].faults]
        #: What was left unchecked, and is neither a finding nor a fault.
        self.notices = list(notices)
        #: With `--follow-launches`: the files that were given, and for each that they brought in, a place that did.
        self.given: set[str] = set()
        self.followed: dict[str, Related] = {}
        self.by_file, self._own_faults = by_file, faults

    def without(self, paths: Collection[str]) -> CheckResult:
        kept = {path: each for path, each in self.by_file.items() if path not in paths}
        return CheckResult(kept, self._own_faults, self.notices)

    def lead_to(self, finding: Finding) -> Related | None:
        """For a finding in a file that was brought in, the place in a given file that best explains it."""
        link = self.followed.get(finding.path)
        return link and next((each for each in finding.notes if each.path in self.given), link)

    def covers(self, path: str, code: str) -> bool:
        """Whether a rule saw the whole of a file, so that it has no findings there beyond these."""
        result = self.by_file.get(path)
        return result is not None and not result.faults and (result.rules is None or code in result.rules)

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    def __len__(self) -> int:
        return len(self.findings)
