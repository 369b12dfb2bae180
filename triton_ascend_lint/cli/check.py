"""`tal check`."""

from __future__ import annotations

import os
import sys
from typing import Any, NamedTuple

import click

from triton_ascend_lint.cli import options, terminal
from triton_ascend_lint.cli.output import FORMATS, print_findings
from triton_ascend_lint.config.reading import FAIL_ON, Configs, Overrides
from triton_ascend_lint.errors import UsageError
from triton_ascend_lint.lint.baseline import Baseline
from triton_ascend_lint.lint.findings import CheckResult, Severity
from triton_ascend_lint.report.plain import counted, visible
from triton_ascend_lint.report.summary import closing
from triton_ascend_lint.run.disk_store import DiskStore
from triton_ascend_lint.run.runner import Run, Stores
from triton_ascend_lint.run.triage import Triage
from triton_ascend_lint.syntax.limits import MAX_FILE_BYTES


class Flags(NamedTuple):
    paths: tuple[str, ...]
    select: tuple[str, ...]
    extend_select: tuple[str, ...]
    ignore: tuple[str, ...]
    chip: tuple[str, ...]
    release: tuple[str, ...]
    form: str
    min_severity: str
    fail_on: str | None
    fix: bool
    unsafe_fixes: bool
    diff: bool
    baseline: str | None
    write_baseline: str | None
    statistics: bool
    config: str | None
    isolated: bool
    force_exclude: bool
    stdin_filename: str | None
    jobs: int | None
    no_cache: bool


@click.command("check")
@click.argument("paths", nargs=-1, metavar="[PATH... | -]")
@click.option("--select", multiple=True, metavar="R", help="Run only these: codes, code prefixes, names, or ALL.")
@click.option("--extend-select", multiple=True, metavar="R", help="Run these rules too.")
@click.option("--ignore", multiple=True, metavar="R", help="Do not run these rules.")
@options.chip
@options.release
@options.format_option(*FORMATS)
@click.option(
    "--min-severity", type=options.OneOf("severity", map(str, Severity)), default="hint", help="Hide the rest."
)
@click.option("--fail-on", type=options.OneOf("level", FAIL_ON), help="Exit with 1 from here up. Default: warning.")
@click.option("--fix", is_flag=True, help="Apply the safe fixes.")
@click.option("--unsafe-fixes", is_flag=True, help="With --fix or --diff, include fixes that need review.")
@click.option("--diff", is_flag=True, help="Print the fixes as a diff, and change nothing.")
@click.option("--baseline", metavar="FILE", help="Report only findings that this file does not list.")
@click.option("--write-baseline", metavar="FILE", help="Record today's findings as accepted.")
@click.option("--statistics", is_flag=True, help="Count the findings by rule.")
@options.config
@options.isolated
@click.option("--force-exclude", is_flag=True, help="Apply `include` and `exclude` to files given by name too.")
@click.option("--stdin-filename", metavar="NAME", help="The file that standard input stands for.")
@click.option("--jobs", "-j", type=click.IntRange(min=1), metavar="N", help="At most this many processes.")
@click.option("--no-cache", is_flag=True, help="Neither read nor write .tal_cache.")
def command(**given: Any) -> int:
    """Check the kernels in files and folders.

    Exit status: 0 clean, 1 findings, 2 bad usage or config, or a fault in tal.
    """
    flags = Flags(**given)
    if flags.write_baseline and (flags.fix or flags.diff):
        raise UsageError("`--write-baseline` cannot be combined with `--fix` or `--diff`; fix first, then write it")
    invocation = Invocation(flags)
    if flags.write_baseline:
        return write_baseline(Baseline(flags.write_baseline, missing_ok=True), invocation.check(), flags.write_baseline)
    triage = Triage(invocation.configs, flags.baseline, Severity(flags.min_severity), flags.fail_on)
    result = invocation.check()
    if flags.fix or flags.diff:
        from triton_ascend_lint.cli.fixes import apply_fixes, print_diff

        if flags.diff:
            return print_diff(invocation, triage, result)
        result = apply_fixes(invocation, triage, result)
    triaged = triage(result)
    # Fixed source from standard input takes standard output.
    stream = sys.stderr if invocation.stdin and flags.fix else sys.stdout
    print_findings(triaged.shown, result.faults, flags.form, flags.statistics, invocation.stdin, stream)
    status = status_of(result.faults, any(map(triage.fails, triaged.shown)))
    terminal.tell(*closing(result, triaged, terminal.paint_for(sys.stderr)))
    return status


def status_of(faults: list[str], failed: bool) -> int:
    """Also tells the user of each fault."""
    for fault in dict.fromkeys(faults):
        terminal.complain(fault)
    return 2 if faults else int(failed)


def write_baseline(baseline: Baseline, result: CheckResult, name: str) -> int:
    if result.faults:
        return status_of([*result.faults, "the baseline was not written"], True)
    baseline.rewrite(result)
    terminal.tell(f"Wrote {counted(baseline.entries.total(), 'finding')} to {visible(name)}.")
    return 0


class Invocation:
    """The files and settings that the flags name."""

    def __init__(self, flags: Flags) -> None:
        self.flags = flags
        selection = (flags.select or None, flags.extend_select, flags.ignore)
        self.configs = Configs(Overrides(*selection, flags.chip, flags.release, flags.config, flags.isolated))
        self.paths = [each for each in flags.paths if each != "-"] or ["."]
        # Fixing checks files several times, with or without a cache on disk.
        self._memory: dict[str, Any] = {}
        #: The text of standard input, under the path that it stands for.
        self.stdin: dict[str, bytes] = {}
        if "-" in flags.paths or flags.stdin_filename:
            name = flags.stdin_filename or "-"
            if not {"-", name}.issuperset(flags.paths):
                raise UsageError("standard input cannot be checked together with other paths")
            if sys.stdin is None:
                raise UsageError("standard input is closed")
            self.stdin = {os.path.abspath(name): sys.stdin.buffer.read(MAX_FILE_BYTES + 1)}
            self.paths = [*self.stdin]

    def check(self, sources: dict[str, bytes] | None = None, paths: list[str] | None = None) -> CheckResult:
        """`sources` stand in for files."""
        flags = self.flags
        stores: Stores = (lambda _: self._memory) if flags.no_cache else DiskStore
        run = Run(self.configs, {**self.stdin, **(sources or {})}, stores)
        with terminal.progress_bar("files") as progress:
            return run.check(paths or self.paths, flags.force_exclude, flags.jobs, progress)
