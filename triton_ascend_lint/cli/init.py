"""`tal init`."""

from __future__ import annotations

import os
import sys

import click

from triton_ascend_lint.cli import terminal
from triton_ascend_lint.cli.check import write_baseline
from triton_ascend_lint.cli.command import Command
from triton_ascend_lint.config.finding import read_table
from triton_ascend_lint.config.pin_search import PinSearch
from triton_ascend_lint.config.reading import Configs, Overrides
from triton_ascend_lint.config.writing import ConfigChange, Values, existing_config, new_config, with_new_keys
from triton_ascend_lint.errors import UsageError, reason_of
from triton_ascend_lint.lint.baseline import Baseline
from triton_ascend_lint.project.storage import write_atomically
from triton_ascend_lint.project.survey import survey
from triton_ascend_lint.report import counts
from triton_ascend_lint.report.plain import relative, visible
from triton_ascend_lint.run.runner import check
from triton_ascend_lint.translation import translated
from triton_ascend_lint.words import together, words

_BASELINE = "tal-baseline.json"
_HOOK = """\
repos:
  - repo: local
    hooks:
      - id: tal
        name: tal
        entry: tal check --force-exclude --follow-launches
        language: system
        types_or: [python, jupyter]
        require_serial: true"""


@click.command("init", cls=Command)
@click.argument("folder", default=".")
@click.option("--dry-run", is_flag=True, help="Show what would be written, and write nothing.")
@click.option("--baseline/--no-baseline", default=None, help="Accept today's findings. Default: ask, on a terminal.")
def command(folder: str, dry_run: bool, baseline: bool | None) -> int:
    """Write a config for a repository. Settings that exist are never changed."""
    root = os.path.abspath(folder)
    if not os.path.isdir(root):
        raise UsageError(words("no such folder: {folder}", folder=folder))
    if config := existing_config(root):
        terminal.tell(words("{config} already has settings for tal; they are kept.", config=visible(relative(config))))
    else:
        change = new_config(root, _proposal(root))
        _write(change, dry_run)
        config = change.path
    has_baseline = os.path.exists(config) and "baseline" in (read_table(config) or {})
    if baseline is None and not has_baseline and not dry_run and sys.stdin.isatty() and sys.stderr.isatty():
        question: str = words("Accept today's findings in a baseline, so that only new ones fail?")
        baseline = click.confirm(translated(question, terminal.languages.of(sys.stderr)), err=True)
    if baseline and dry_run:
        terminal.tell(
            words("Would record today's findings in {baseline}, and name it in the config.", baseline=_BASELINE)
        )
    elif baseline and (status := _start_baseline(root, config, has_baseline)):
        return status
    terminal.tell(
        "", words("To check every commit, add this to .pre-commit-config.yaml and run `pre-commit install`:"), ""
    )
    terminal.write([_HOOK])
    step, offer = (
        words("Next: `tal check`."),
        words("`tal init --baseline` accepts today's findings, so only new ones fail."),
    )
    terminal.tell("", step if baseline or has_baseline else together(step, " ", offer))
    return 0


def _proposal(root: str) -> Values:
    found, pin = survey(root), PinSearch().nearest(root)
    files = counts.files(found.ascend_files)
    if found.include:
        terminal.tell(
            words(
                "Found Ascend kernels in {files}. The kernels in {other_files} more are left out.",
                files=files,
                other_files=f"{found.other_files:,}",
            )
        )
    elif not found.ascend_files:
        terminal.tell(words("Found no kernels yet, so every file is included."))
    elif found.is_certain:
        terminal.tell(words("Found Ascend kernels in {files}.", files=files))
    else:
        terminal.tell(
            words(
                "Found kernels in {files}, with no sign of which are for Ascend. Narrow `include` if some are not.",
                files=files,
            )
        )
    if pin:
        terminal.tell(
            visible(
                words("{path} pins triton-ascend{text}, and tal follows that.", path=relative(pin.path), text=pin.text)
            )
        )
    else:
        terminal.tell(words("No triton-ascend release is pinned. The key `release` names yours."))
    return {"include": found.include or ["**/*.py", "**/*.ipynb"]}


def _write(change: ConfigChange, dry_run: bool) -> None:
    if not dry_run:
        try:
            write_atomically(change.path, change.content)
        except OSError as error:
            raise UsageError(
                words("cannot write {path}: {reason}", path=change.path, reason=reason_of(error))
            ) from None
    path = visible(relative(change.path))
    terminal.tell(words("Would add to {path}:", path=path) if dry_run else words("Added to {path}:", path=path), "")
    terminal.write(map(visible, change.added.splitlines()))


def _start_baseline(root: str, config: str, is_named: bool) -> int:
    path = Configs(Overrides()).for_folder(root).baseline or os.path.join(root, _BASELINE)
    name = visible(relative(path))
    change = None if is_named else with_new_keys(config, {"baseline": _BASELINE})
    if os.path.exists(path):
        terminal.tell(
            words("{name} exists and is kept; `tal check --write-baseline {name}` brings it up to date.", name=name)
        )
    else:
        with terminal.progress_bar(words("files")) as progress:
            result = check(root, jobs=None, cache=True, progress=progress)
        if status := write_baseline(Baseline(path, missing_ok=True), result, name):
            return status
    if change:
        _write(change, dry_run=False)
    return 0
