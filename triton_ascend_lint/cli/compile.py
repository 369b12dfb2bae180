"""`tal compile`."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from triton_ascend_lint.cli import options, terminal
from triton_ascend_lint.cli.command import Command
from triton_ascend_lint.cli.invocation import status_of
from triton_ascend_lint.config.reading import Configs, Overrides
from triton_ascend_lint.config.validating import split_words
from triton_ascend_lint.errors import UsageError, nearest, suggesting
from triton_ascend_lint.report.plain import visible
from triton_ascend_lint.run.disk_store import DiskStore
from triton_ascend_lint.run.places import Places
from triton_ascend_lint.run.runner import Run
from triton_ascend_lint.run.workers import default_worker_count
from triton_ascend_lint.syntax.source import read_bytes
from triton_ascend_lint.target.release import NEWEST
from triton_ascend_lint.words import named_releases, words

if TYPE_CHECKING:
    from triton_ascend_lint.compile.compiler import Identity
    from triton_ascend_lint.compile.request import Plan


class _Flags(NamedTuple):
    paths: tuple[str, ...]
    python: str | None
    kernel: tuple[str, ...]
    size: tuple[str, ...]
    dtype: tuple[str, ...]
    fit: bool
    chip: tuple[str, ...]
    config: str | None
    isolated: bool
    jobs: int | None
    timeout: float
    form: str
    no_cache: bool


@click.command("compile", cls=Command)
@click.argument("paths", nargs=-1, metavar="[PATH...]")
@click.option("--python", metavar="EXE", help="A Python that has the compiler. Default: `compiler-python`, else tal's.")
@click.option("--kernel", multiple=True, metavar="NAME", help="Compile only these kernels.")
@options.size
@click.option("--dtype", multiple=True, metavar="NAME=D", help="The dtype of a kernel's parameter.")
@click.option("--fit", is_flag=True, help="Search for the largest block sizes that compile.")
@click.option("--chip", multiple=True, metavar="C", help="a2, a3 or 910_95. Default: the config's, else a2.")
@options.config
@options.isolated
@options.jobs
@click.option(
    "--timeout",
    type=click.FloatRange(0, 86400, min_open=True),
    default=120,
    metavar="S",
    help="Seconds for each compile. Default: 120.",
)
@options.format_option("text", "json")
@options.no_cache
def command(**given: Any) -> int:
    """Ask the real compiler whether each kernel compiles. It needs no NPU.

    The compiler evaluates the body of each kernel, so use this only on code that you trust.

    Exit status: 0 nothing failed, 1 a kernel failed, 2 bad usage or no usable compiler.
    """
    from triton_ascend_lint.compile.compiler import Compiler
    from triton_ascend_lint.compile.session import Job, Session
    from triton_ascend_lint.report.compilation import as_json, as_text, closing

    flags = _Flags(**given)
    paths = list(flags.paths or ["."])
    overrides = Overrides((), (), (), flags.chip, (), flags.config, flags.isolated, flags.size, flags.dtype, "compile")
    first, configs = os.path.abspath(paths[0]), Configs(overrides)
    Run(configs, {}).files(paths, force_exclude=False)
    settings = configs.for_folder(first) if os.path.isdir(first) else configs.for_file(first)
    with Compiler(flags.python or settings.compiler_python or sys.executable, flags.timeout) as compiler:
        identity = compiler.identity
        release = identity.release or NEWEST
        configs = Configs(overrides._replace(select=("TAL001",), release=release.name))
        with terminal.progress_bar(words("files")) as progress:
            result = Run(configs, {}, None if flags.no_cache else DiskStore).check(paths, False, flags.jobs, progress)
        jobs = []
        for plan in _chosen([each for path in result.files for each in result.by_file[path].plans], flags):
            target = configs.for_file(plan["path"]).target
            chips = target.chips if target.chip_chosen and identity.is_ascend else target.chips[:1]
            jobs += [Job(plan, case, chip) for chip in chips for case in plan["cases"]] or [Job(plan, None, chips[0])]
        session = Session(compiler, {} if flags.no_cache else DiskStore(settings.root), flags.fit)
        with terminal.progress_bar(words("specialisations")) as progress:
            outcomes = session.run(jobs, flags.jobs or default_worker_count(), progress)
    places = Places(read_bytes)
    if flags.form == "json":
        terminal.write_json(
            [as_json(each, release.name if identity.release else identity.version, places) for each in outcomes]
        )
    else:
        terminal.write(as_text(outcomes, flags.fit, places, terminal.paint_for(sys.stdout)))
    status = status_of(result.faults, any(each.status == "failed" for each in outcomes))
    if settings.target.release_chosen and release not in settings.target.releases:
        wanted = named_releases(each.name for each in settings.target.releases)
        terminal.tell(
            words(
                "The project is for {wanted}, so a kernel may fail here only because this compiler differs.",
                wanted=wanted,
            )
        )
    terminal.tell(
        *(map(visible, closing(outcomes, _described(identity))) if outcomes else [words("Found no kernels.")])
    )
    return status


def _chosen(plans: list[Plan], flags: _Flags) -> list[Plan]:
    names = split_words(flags.kernel)
    for name in names:
        if name not in (known := [each["kernel"] for each in plans]):
            raise UsageError(suggesting(words("found no kernel `{name}`", name=name), nearest(name, known)))
    plans = [each for each in plans if not names or each["kernel"] in names]
    attempts = [case["attempts"][0] for each in plans for case in each["cases"]]
    parameters = {name for each in attempts for name in (*each["signature"], *each["constants"])}
    for name in (each.partition("=")[0].strip() for each in split_words(flags.dtype)):
        if parameters and name not in parameters:
            raise UsageError(
                suggesting(words("no kernel has a parameter `{name}`", name=name), nearest(name, parameters))
            )
    return plans


def _described(identity: Identity) -> str:
    if not identity.is_ascend:
        return words(
            "stock Triton {version}, which checks the front end alone and lacks Ascend's extensions",
            version=identity.version,
        )
    if identity.has_back_end:
        return words("triton-ascend {version}", version=identity.version)
    return words("triton-ascend {version}, but not its back end, as ascendnpu-ir is missing", version=identity.version)
