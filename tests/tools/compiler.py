"""Ask `tal compile`'s driver about a signature of one's own. `TAL_COMPILER_PYTHON` names the compiler's Python."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

from triton_ascend_lint.compile.compiler import Compiler
from triton_ascend_lint.compile.guessing import STYLES, Guesses
from triton_ascend_lint.compile.lifting import Lifter
from triton_ascend_lint.config.reading import Configs, Overrides
from triton_ascend_lint.run.analyse import analyse
from triton_ascend_lint.run.runner import Run
from triton_ascend_lint.run.workers import default_worker_count
from triton_ascend_lint.symbolic.facts import NO_FACTS
from triton_ascend_lint.target.dtypes import TL_NAME
from triton_ascend_lint.target.platforms import CHIPS

PYTHON = os.environ.get("TAL_COMPILER_PYTHON") or sys.executable


def started(seconds=300):
    return Compiler(PYTHON, seconds)


def analysed(path):
    run = Run(Configs(Overrides(isolated=True)), {})
    job = run.job(str(path))
    return analyse(job, run.project(job.root))[0]


def request(file, kernel, signature, constants, chip="a2"):
    """The arguments of `Compiler.answer`. A dtype among the constants is written `{"dtype": "fp32"}`."""
    lifter = Lifter(file.around, next(each.function for each in file.kernels if each.name == kernel))
    bound = {
        name: {"dotted": [f"triton.language.{TL_NAME[each['dtype']]}"]} if isinstance(each, dict) else {"literal": each}
        for name, each in constants.items()
    }
    names = lifter.globals(Guesses(STYLES[0], NO_FACTS, {None: "fp32"}), [])
    return lifter.functions, {"signature": signature, "constants": bound, "options": {}, "globals": names}, CHIPS[chip]


def answers(compiler, requests, **options):
    with ThreadPoolExecutor(default_worker_count()) as pool:
        return list(pool.map(lambda each: compiler.answer(*each, **options), requests))
