"""Kernels to plant slips in. Each is written out with one launch, which tells tal just what the compiler is told."""

from __future__ import annotations

import hashlib
import random
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tests.tools import corpus, ub_kernels, ub_shapes
from tests.tools.compiler import analysed, request
from triton_ascend_lint.compile.planning import plans_of
from triton_ascend_lint.compile.request import Attempt, Bound, Function, Plan
from triton_ascend_lint.config.reading import Configs, Overrides
from triton_ascend_lint.project.prefilter import shows_kernels
from triton_ascend_lint.run.analyse import analyse
from triton_ascend_lint.run.runner import Run

_IMPORTS = "import math\nimport torch\nimport triton\nimport triton.language as tl\n"
_TORCH = {"fp16": "float16", "bf16": "bfloat16", "fp32": "float32", "fp64": "float64", "i1": "bool", "u1": "bool"}


class Subject(NamedTuple):
    name: str
    functions: list[Function]
    attempt: Attempt
    #: The constants that size a tile.
    blocks: list[str]

    def size(self, block: str) -> int:
        return self.attempt["constants"][block]["literal"]

    def resized(self, **sizes: int) -> Subject:
        constants = {**self.attempt["constants"], **{name: {"literal": each} for name, each in sizes.items()}}
        return self._replace(attempt={**self.attempt, "constants": constants})

    def rewritten(self, index: int, text: str) -> Subject:
        return self._replace(functions=[{**e, "text": text} if i == index else e for i, e in enumerate(self.functions)])


class UnwritableError(Exception):
    """The kernel does not go into one file."""


def share_of(path: str) -> str:
    """By file, as the kernels of one file are alike."""
    return "held-out" if hashlib.sha256(path.encode()).digest()[0] % 5 < 2 else "tuning"


def real(share: str, seed: int, for_gpus: bool = False) -> Iterator[list[Subject]]:
    """For each kernel of the corpus, or of the rest of its libraries, its first launch under each guess."""
    run, root = Run(Configs(Overrides(isolated=True, release="3.2.0")), {}), corpus.DEFAULT_ROOT
    ascend = corpus.ascend_files(root)
    paths = sorted({*corpus.all_files(root)} - {*ascend}) if for_gpus else ascend
    for path in random.Random(seed).sample(paths, len(paths)):
        name = path.relative_to(root).as_posix()
        if share_of(name) == share and shows_kernels(str(path), path.read_bytes()):
            job = run.job(str(path))
            for plan in plans_of(analyse(job, run.project(job.root))[0], {}):
                if plan["cases"] and (guesses := list(_of_plan(f"{name}:{plan['kernel']}", plan))):
                    yield guesses


def _of_plan(name: str, plan: Plan) -> Iterator[Subject]:
    for attempt in plan["cases"][0]["attempts"]:
        sizes = {each: attempt["constants"].get(each, {}).get("literal") for each in plan["stepped"] + plan["whole"]}
        blocks = [each for each, size in sizes.items() if type(size) is int and size > 0]
        subject = Subject(name, plan["functions"], attempt, blocks)
        try:
            source_of(subject)
        except UnwritableError:
            continue
        if blocks:
            yield subject


def own(seed: int, count: int) -> Iterator[list[Subject]]:
    """Kernels of the shapes that libraries have, and as many random ones."""
    for number in range(seed * count, (seed + 1) * count):
        if number % 2:
            made = ub_kernels.generate(1000 + number)
            shaped = ub_shapes.Shaped(made.family, made.pointers, {"B": 2048}, made.source)
        else:
            shaped = ub_shapes.generate(number // 2)
        yield [of_text(f"own:{shaped.family}:{number}", shaped)]


def of_text(name: str, shaped: ub_shapes.Shaped) -> Subject:
    signature = {**{each: f"*{dtype}" for each, dtype in shaped.pointers.items()}, "n": "i32"}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "kernel.py")
        path.write_text(_IMPORTS + shaped.source, encoding="utf-8")
        functions, attempt, _ = request(analysed(path), "kernel", signature, shaped.blocks)
    return Subject(name, [{**each, "path": "kernel.py"} for each in functions], attempt, list(shaped.blocks))


def source_of(subject: Subject) -> str:
    attempt, names, parts = subject.attempt, {}, []
    if len({each["name"] for each in subject.functions}) < len(subject.functions):
        raise UnwritableError
    for function, bound in zip(subject.functions, attempt["globals"], strict=True):
        text = function["text"].replace("_tal_constexpr", "tl.constexpr")
        spelled = {name: _spelled(each, subject) for name, each in bound.items()}
        text = re.sub(r"_tal_default_\w+", lambda found, own=spelled: own.get(found[0], "None"), text)
        parts.append(f"@triton.jit\n{text}\n\n")
        for name, value in spelled.items():
            value = f"tl.constexpr({value})" if "literal" in bound[name] or "items" in bound[name] else value
            if value != name and not name.startswith("_tal_") and names.setdefault(name, value) != value:
                raise UnwritableError
    parts += [f"{name} = {value}\n" for name, value in names.items()]
    passed = {name: _argument(name, each) for name, each in attempt["signature"].items()}
    integers = [name for name, each in passed.items() if each.startswith("int(")]
    passed.update({name: _spelled(each, subject) for name, each in attempt["constants"].items()})
    passed.update({name: repr(each) for name, each in attempt["options"].items()})
    parts.append(f"\n\ndef launch_it({', '.join(['count', *(f'{each}_' for each in integers)])}):\n")
    # The launcher would pass a 1 as a constant, and the compiler is not given one.
    parts += [f"    {each}_ = int({each}_)\n    assert {each}_ > 1\n" for each in integers]
    passed.update({each: f"{each}_" for each in integers})
    arguments = "".join(f"        {name}={each},\n" for name, each in passed.items())
    parts.append(f"    {subject.functions[0]['name']}[(count, count, count)](\n{arguments}    )\n")
    return f"{_IMPORTS}\n\n{''.join(parts)}"


def _argument(name: str, kind: str) -> str:
    if not kind.startswith("*"):
        return "0.5" if kind.startswith(("fp", "bf")) else f"int({name}_)"
    dtype = _TORCH.get(kind[1:]) or kind[1:].replace("i", "int").replace("u", "uint")
    return f"torch.empty(count, dtype=torch.{dtype})"


def _spelled(bound: Bound, subject: Subject) -> str:
    if "module" in bound:
        raise UnwritableError
    if "dotted" in bound:
        return re.sub(r"^triton\.language\b", "tl", bound["dotted"][0])
    if "items" in bound:
        return f"({''.join(_spelled(each, subject) + ', ' for each in bound['items'])})"
    if "function" in bound:
        return subject.functions[bound["function"]]["name"]
    value = bound["literal"]
    return f'float("{value}")' if isinstance(value, float) and value - value != 0 else repr(value)
