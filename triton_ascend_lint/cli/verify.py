"""`tal verify`."""

from __future__ import annotations

import os
import re
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import click

from triton_ascend_lint.cli import options, terminal
from triton_ascend_lint.cli.command import Command
from triton_ascend_lint.errors import UsageError, message_in
from triton_ascend_lint.report.plain import visible
from triton_ascend_lint.words import series, words

if TYPE_CHECKING:
    from triton_ascend_lint.verify import CaseResult
    from triton_ascend_lint.verify.pairing import FileJudge

_EXTRA = ("numpy", "ml_dtypes", "safetensors", "matplotlib")


@click.command("verify", cls=Command)
@click.argument("actual")
@click.argument("golden")
@click.option("--benchmark", metavar="FILE", help="Another implementation's output. Selects the ratio standard.")
@click.option("--level", default="L1", metavar="L0|L1|L2", help="Default: L1.")
@click.option("--dtype", metavar="D", help="The dtype that the operator computed in, if the file's own is not.")
@options.format_option("text", "json")
@click.option("--plot", metavar="FILE", help="Draw the errors. Of a batch, the first case that does not pass.")
@click.option("--kind", metavar="K", help="float, integer, movement, cast or quantise. Default: by the dtype.")
@click.option("--standard", metavar="ratio|threshold|mixed", help="Default: ratio with a benchmark, else threshold.")
@click.option("--lenient", is_flag=True, help="Judge NaN and inf as on the 910A, where only NaN must match.")
@click.option("--operator", default="general", metavar="general|matmul|softmax", help="Sharpens the likely cause.")
@click.option("--shape", metavar="N,M", help="The shape of raw .bin files.")
@click.option("--golden-dtype", metavar="D", help="The dtype of a raw golden. Default: that of --dtype.")
@click.option(
    "--key",
    "keys",
    multiple=True,
    metavar="NAME",
    help="The one tensor to judge. Repeat it to name the golden's, and the benchmark's.",
)
def command(actual: str, golden: str, benchmark: str | None, **flags: Any) -> int:
    """Judge outputs against a golden by Ascend's precision standard.

    Takes .npy, .npz, .safetensors, .pt and raw .bin files, or folders of them, matched by name.
    Exit status: 0 pass, 1 fail or review, 2 bad input.
    """
    try:
        from triton_ascend_lint.verify import VerifyError
    except ImportError:
        raise _needs_extra() from None
    try:
        return _verify([actual, golden, *([] if benchmark is None else [benchmark])], **flags)
    except VerifyError as error:
        raise UsageError(message_in(error)) from None
    except ImportError:
        raise _needs_extra() from None


def _needs_extra() -> UsageError:
    missing = [name for name in _EXTRA if _is_missing(name)] or _EXTRA
    return UsageError(
        words(
            "`tal verify` needs {missing}; install the extra, triton-ascend-lint[verify]: in a clone of tal, "
            'run `pip install ".[verify]"`',
            missing=series(missing),
        )
    )


def _is_missing(name: str) -> bool:
    try:
        return find_spec(name) is None
    except (ImportError, ValueError):
        return True


def _shape(written: str | None) -> tuple[int, ...] | None:
    if written is None:
        return None
    extents = [each for each in re.split(r"[\s,，xX*×]+", written.strip("()[] ")) if each]
    if not all(re.fullmatch(r"[0-9]{1,18}", each) for each in extents):
        raise UsageError(words("`{written}` is not a shape; write it as `--shape 16,128`", written=written))
    return tuple(map(int, extents))


def _verify(
    paths: list[str],
    form: str,
    plot: str | None,
    shape: str | None,
    golden_dtype: str | None,
    keys: tuple[str, ...],
    **rules: Any,
) -> int:
    from triton_ascend_lint.verify import BatchReport, judge
    from triton_ascend_lint.verify.dtypes import name_of
    from triton_ascend_lint.verify.files import Layout
    from triton_ascend_lint.verify.folders import match_folders
    from triton_ascend_lint.verify.limits import level_named
    from triton_ascend_lint.verify.pairing import FileJudge
    from triton_ascend_lint.verify.report import report_lines

    for name, given in zip(("ACTUAL", "GOLDEN", "`--benchmark`", "`--plot`"), [*[*paths, None][:3], plot], strict=True):
        if given == "":
            raise UsageError(words("{name} is empty, and so names no file; is a shell variable unset?", name=name))
    if len(keys) > len(paths):
        raise UsageError(words("`--key` is given {times} times, for {files} files", times=len(keys), files=len(paths)))

    # A bad option is told once, and not for each file.
    judge(*[[1.0]] * len(paths), **rules)
    output = Layout(rules["dtype"] and name_of(rules["dtype"]), _shape(shape))
    wide = output._replace(dtype=output.dtype if golden_dtype is None else name_of(golden_dtype), flag="--golden-dtype")
    files = FileJudge([output, wide, output], keys, rules)
    for path in paths:
        if not os.path.exists(path):
            raise UsageError(words("no such file or folder: {path}", path=path))
    if len(set(map(os.path.isdir, paths))) > 1:
        raise UsageError(words("give all files or all folders"))
    files.require_distinct(paths)
    if is_batch := os.path.isdir(paths[0]):
        matched, strays = match_folders(paths)
        with terminal.progress_bar(words("cases"), quiet_seconds=0) as progress:
            cases = files.folders(matched, strays, progress)
    else:
        matched, cases = {paths[0]: [*paths]}, [files.case(paths[0], paths)]
    batch, reports = BatchReport(level_named(rules["level"]).name, tuple(cases)), [*cases[0].reports.values()]
    result = reports[0] if not is_batch and len(reports) == 1 and not cases[0].problems else batch
    if form == "json":
        terminal.write_json(result.to_json())
    else:
        terminal.write(map(visible, batch.lines() if result is batch else report_lines(reports[0])))
    if plot and (judged := [each for each in cases if each.reports]):
        case = min(judged, key=lambda each: all(each.reports.values()))
        _plot(plot, files, case, [each for each in matched[case.name] if each])
    for error in files.errors:
        terminal.complain(error)
    return 2 if files.errors else int(not batch.passed)


def _plot(path: str, files: FileJudge, case: CaseResult, paths: list[str]) -> None:
    from triton_ascend_lint.verify.plot import save_plot

    shown = min(case.reports, key=lambda name: case.reports[name].passed)
    arrays = next(each for each in files.pairs(paths) if each.name == shown).arrays()
    save_plot(path, arrays, case.reports[shown])
    terminal.tell(visible(words("Plotted {case} in {path}.", case=case.name + f"[{shown}]" * bool(shown), path=path)))
