"""`tal init`."""

from __future__ import annotations

import os
import sys

import click

from triton_ascend_lint.cli import terminal
from triton_ascend_lint.cli.check import write_baseline
from triton_ascend_lint.config.pin_search import PinSearch
from triton_ascend_lint.config.reading import Configs, Overrides, read_table
from triton_ascend_lint.config.writing import ConfigChange, Values, existing_config, new_config, with_new_keys
from triton_ascend_lint.errors import UsageError
from triton_ascend_lint.lint.baseline import Baseline
from triton_ascend_lint.project.storage import write_atomically
from triton_ascend_lint.project.survey import survey
from triton_ascend_lint.report.plain import counted, relative, visible
from triton_ascend_lint.run.runner import check

_BASELINE = "tal-baseline.json"
_HOOK = """\
repos:
  - repo: local
    hooks:
      - id: tal
        name: tal
        entry: tal check --force-exclude
        language: system
        types: [python]
        require_serial: true"""


@click.command("init")
@click.argument("folder", default=".")
@click.option("--dry-run", is_flag=True, help="Show what would be written, and write nothing.")
@click.option("--baseline/--no-baseline", default=None, help="Accept today's findings. Default: ask, on a terminal.")
def command(folder: str, dry_run: bool, baseline: bool | None) -> int:
    """Write a config for a repository. Settings that exist are never changed."""
    root = os.path.abspath(folder)
    if not os.path.isdir(root):
        raise UsageError(f"no such folder: {folder}")
    if config := existing_config(root):
        terminal.tell(f"{visible(relative(config))} already has settings for tal; they are kept.")
    else:
        change = new_config(root, _proposal(root))
        _write(change, dry_run)
        config = change.path
    has_baseline = os.path.exists(config) and "baseline" in (read_table(config) or {})
    if baseline is None and not has_baseline and not dry_run and sys.stdin.isatty() and sys.stderr.isatty():
        baseline = click.confirm("Accept today's findings in a baseline, so that only new ones fail?", err=True)
    if baseline and dry_run:
        terminal.tell(f"Would record today's findings in {_BASELINE}, and name it in the config.")
    elif baseline and (status := _start_baseline(root, config, has_baseline)):
        return status
    terminal.tell("", "To check every commit, add this to .pre-commit-config.yaml and run `pre-commit install`:", "")
    terminal.write([_HOOK])
    offer = (
        "" if baseline or has_baseline else " `tal init --baseline` accepts today's findings, so only new ones fail."
    )
    terminal.tell("", f"Next: `tal check`.{offer}")
    return 0


def _proposal(root: str) -> Values:
    found, pin = survey(root), PinSearch().nearest(root)
    files = counted(found.ascend_files, "file")
    if found.include:
        terminal.tell(f"Found Ascend kernels in {files}. The kernels in {found.other_files:,} others are left out.")
    elif not found.ascend_files:
        terminal.tell("Found no kernels yet, so every file is included.")
    elif found.is_certain:
        terminal.tell(f"Found Ascend kernels in {files}.")
    else:
        terminal.tell(
            f"Found kernels in {files}, with no sign of which are for Ascend. Narrow `include` if some are not."
        )
    if pin:
        terminal.tell(visible(f"{relative(pin.path)} pins triton-ascend{pin.text}, and tal follows that."))
    else:
        terminal.tell("No triton-ascend release is pinned. The key `release` names yours.")
    return {"include": found.include or ["**/*.py"]}


def _write(change: ConfigChange, dry_run: bool) -> None:
    if not dry_run:
        try:
            write_atomically(change.path, change.content)
        except OSError as error:
            raise UsageError(f"cannot write {change.path}: {error.strerror}") from None
    terminal.tell(f"{'Would add' if dry_run else 'Added'} to {visible(relative(change.path))}:", "")
    terminal.write(map(visible, change.added.splitlines()))


def _start_baseline(root: str, config: str, is_named: bool) -> int:
    path = Configs(Overrides()).for_folder(root).baseline or os.path.join(root, _BASELINE)
    name = visible(relative(path))
    change = None if is_named else with_new_keys(config, {"baseline": _BASELINE})
    if os.path.exists(path):
        terminal.tell(f"{name} exists and is kept; `tal check --write-baseline {name}` brings it up to date.")
    else:
        with terminal.progress_bar("files") as progress:
            result = check(root, jobs=None, cache=True, progress=progress)
        if status := write_baseline(Baseline(path, missing_ok=True), result, name):
            return status
    if change:
        _write(change, dry_run=False)
    return 0
