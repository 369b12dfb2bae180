"""`tal check`."""

from __future__ import annotations

import sys
from typing import Any

import click

from triton_ascend_lint.cli import options, terminal
from triton_ascend_lint.cli.command import Command
from triton_ascend_lint.cli.invocation import Flags, Invocation, status_of, tell_of_releases
from triton_ascend_lint.cli.output import FORMATS, print_findings
from triton_ascend_lint.config.validating import FAIL_ON
from triton_ascend_lint.errors import UsageError
from triton_ascend_lint.fixes.gathering import gathered
from triton_ascend_lint.lint.baseline import Baseline
from triton_ascend_lint.lint.findings import CheckResult, Severity
from triton_ascend_lint.report import counts
from triton_ascend_lint.report.plain import visible
from triton_ascend_lint.report.summary import closing
from triton_ascend_lint.run.places import Places
from triton_ascend_lint.run.triage import Triage
from triton_ascend_lint.words import words


@click.command("check", cls=Command)
@click.argument("paths", nargs=-1, metavar="[PATH... | -]")
@click.option("--select", multiple=True, metavar="R", help="Run only these: codes, code prefixes, names, or ALL.")
@click.option("--extend-select", multiple=True, metavar="R", help="Run these rules too.")
@click.option("--ignore", multiple=True, metavar="R", help="Do not run these rules.")
@options.chip
@options.release
@options.size
@options.format_option(*FORMATS)
@click.option(
    "--min-severity", type=options.OneOf(words("severity"), map(str, Severity)), default="hint", help="Hide the rest."
)
@click.option(
    "--fail-on", type=options.OneOf(words("level"), FAIL_ON), help="Exit with 1 from here up. Default: warning."
)
@click.option("--fix", is_flag=True, help="Apply the safe fixes.")
@click.option("--unsafe-fixes", is_flag=True, help="With --fix or --diff, include fixes that need review.")
@click.option("--diff", is_flag=True, help="Print the fixes as a diff, and change nothing.")
@click.option("--baseline", metavar="FILE", help="Report only findings that this file does not list.")
@click.option("--write-baseline", metavar="FILE", help="Record today's findings as accepted.")
@click.option("--statistics", is_flag=True, help="Count the findings by rule.")
@options.config
@options.isolated
@click.option("--force-exclude", is_flag=True, help="Apply `include` and `exclude` to files given by name too.")
@click.option("--follow-launches", is_flag=True, help="Also check the kernels that these files launch or supply.")
@click.option("--stdin-filename", metavar="NAME", help="The file that standard input stands for.")
@options.jobs
@options.no_cache
def command(**given: Any) -> int:
    """Check the kernels in files and folders.

    Exit status: 0 clean, 1 findings, 2 bad usage or config, or a fault in tal.
    """
    flags = Flags(**given)
    if flags.write_baseline and (flags.fix or flags.diff):
        raise UsageError(
            words("`--write-baseline` cannot be combined with `--fix` or `--diff`; fix first, then write it")
        )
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
    triaged = triaged._replace(shown=gathered(triaged.shown))
    # Fixed source from standard input takes standard output.
    stream = sys.stderr if invocation.stdin and flags.fix else sys.stdout
    places = Places(invocation.read)
    print_findings(triaged.shown, result, flags.form, flags.statistics, places, stream)
    status = status_of(result.faults, any(map(triage.fails, triaged.shown)))
    tell_of_releases(invocation.configs, result)
    terminal.tell(*closing(result, triaged, places, terminal.paint_for(sys.stderr)))
    return status


def write_baseline(baseline: Baseline, result: CheckResult, name: str) -> int:
    if result.faults:
        return status_of([*result.faults, words("the baseline was not written")], True)
    baseline.rewrite(result)
    terminal.tell(
        words("Wrote {findings} to {path}.", findings=counts.findings(baseline.entries.total()), path=visible(name))
    )
    return 0
