"""`tal inspect`."""

from __future__ import annotations

import os
import sys
from functools import partial

import click

from triton_ascend_lint.cli import options, terminal
from triton_ascend_lint.cli.command import Command
from triton_ascend_lint.config.reading import Configs, Overrides
from triton_ascend_lint.errors import UsageError
from triton_ascend_lint.report.plain import visible
from triton_ascend_lint.report.text import location
from triton_ascend_lint.run.places import Places
from triton_ascend_lint.run.runner import Run
from triton_ascend_lint.words import together, words


@click.command("inspect", cls=Command)
@click.argument("file")
@options.format_option("text", "json")
@options.chip
@options.release
@options.size
@options.config
@options.isolated
def command(
    file: str,
    form: str,
    chip: tuple[str, ...],
    release: tuple[str, ...],
    size: tuple[str, ...],
    config: str | None,
    isolated: bool,
) -> int:
    """Show what tal infers in a file, line by line."""
    from triton_ascend_lint.report.inference import as_json, as_text
    from triton_ascend_lint.run.inspection import inspect

    if os.path.isdir(file):
        raise UsageError(words("{file} is a folder; `tal inspect` takes one file", file=file))
    run = Run(Configs(Overrides(chip=chip, release=release, config=config, isolated=isolated, size=size)), {})
    (path,) = run.files([file], force_exclude=False)
    inspection, placed = inspect(run, path), partial(Places(run.read).span, path)
    if form == "json":
        terminal.write_json(as_json(inspection, placed))
    else:
        terminal.write(as_text(inspection, placed, terminal.paint_for(sys.stdout)))
    for span, reason in inspection.unreadable:
        terminal.complain(together(f"{location(path, placed(span))}: ", reason))
    if not inspection.kernels and not inspection.unreadable:
        terminal.tell(words("Found no kernels in {file}.", file=visible(file)))
    return int(bool(inspection.unreadable))
