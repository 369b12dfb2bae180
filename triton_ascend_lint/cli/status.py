"""`tal status`."""

from __future__ import annotations

import sys

import click

from triton_ascend_lint.cli import options, terminal
from triton_ascend_lint.cli.command import Command
from triton_ascend_lint.cli.invocation import status_of, tell_of_releases
from triton_ascend_lint.config.reading import Configs, Overrides
from triton_ascend_lint.report.status import as_json, table, totals
from triton_ascend_lint.run.disk_store import DiskStore
from triton_ascend_lint.run.places import Places
from triton_ascend_lint.run.runner import Run
from triton_ascend_lint.run.status import rows_of
from triton_ascend_lint.syntax.source import read_bytes
from triton_ascend_lint.words import words


@click.command("status", cls=Command)
@click.argument("paths", nargs=-1, metavar="[PATH...]")
@options.format_option("text", "json")
@options.chip
@options.release
@options.size
@options.config
@options.isolated
@options.jobs
@options.no_cache
def command(
    paths: tuple[str, ...],
    form: str,
    chip: tuple[str, ...],
    release: tuple[str, ...],
    size: tuple[str, ...],
    config: str | None,
    isolated: bool,
    jobs: int | None,
    no_cache: bool,
) -> int:
    """Show one row for each kernel, worst first, with what tal could not judge.

    Exit status: 0 whatever was found, 2 bad usage or config, or a fault in tal.
    """
    configs = Configs(Overrides(None, "TAL605", (), chip, release, config, isolated, size, task="status"))
    with terminal.progress_bar(words("files")) as progress:
        result = Run(configs, {}, None if no_cache else DiskStore).check(list(paths or ["."]), False, jobs, progress)
    rows, places = rows_of(result), Places(read_bytes)
    if form == "json":
        terminal.write_json([as_json(each, places) for each in rows])
    elif rows:
        terminal.write(table(rows, places, terminal.paint_for(sys.stdout), terminal.languages.of(sys.stdout)))
    status = status_of(result.faults, False)
    tell_of_releases(configs, result)
    if rows:
        terminal.tell(
            totals(rows),
            words("Next: `tal check --extend-select TAL605` shows each finding, and `tal compile` asks the compiler."),
        )
    else:
        terminal.tell(words("Found no kernels."))
    return status
