"""Put launch faults into a copy of the corpus, one at a time, and count how many tal finds.

    python -m tests.tools.inject_launches [CORPUS] [KIND...]

The places are picked from the syntax alone, among launches of a kernel in the same file. A fault counts as found when
its rule gains a finding in that file; for a tile, one that is an error or a warning.
"""

from __future__ import annotations

import ast
import random
import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from tests.marked import checked
from tests.tools.corpus import DEFAULT_ROOT, ascend_files

_SAMPLE = 60
_HUGE_TILE = "262144"
_CAP = re.compile(r"core|grid|programs|\bsms?\b|^\d{2,}$", re.IGNORECASE)


class Call(NamedTuple):
    node: ast.Call
    grid: ast.expr
    kernel: ast.FunctionDef
    caller: ast.FunctionDef


class Fault(NamedTuple):
    path: Path
    kernel: str
    node: ast.expr | ast.keyword
    text: str


Edits = Iterator[tuple[ast.expr | ast.keyword, str]]


def launches(tree: ast.Module) -> Iterator[Call]:
    functions = [each for each in ast.walk(tree) if isinstance(each, ast.FunctionDef)]
    kernels = {each.name: each for each in functions if any("jit" in ast.unparse(d) for d in each.decorator_list)}
    for caller in functions:
        for node in ast.walk(caller):
            callee = node.func if isinstance(node, ast.Call) else None
            if isinstance(callee, ast.Subscript) and (kernel := kernels.get(ast.unparse(callee.value))):
                yield Call(node, callee.slice, kernel, caller)


def rename_argument(call: Call) -> Edits:
    parameters = {each.arg for each in call.kernel.args.args}
    for keyword in [each for each in call.node.keywords if each.arg in parameters][-1:]:
        yield keyword, f"{keyword.arg}_OLD={ast.unparse(keyword.value)}"


def remove_cap(call: Call) -> Edits:
    assigned = {
        ast.unparse(each.targets[0]): each.value
        for each in ast.walk(call.caller)
        if isinstance(each, ast.Assign) and each.lineno < call.node.lineno
    }
    pending = [call.grid]
    for node in pending:
        if isinstance(node, ast.Name) and node.id in assigned:
            pending.append(assigned.pop(node.id))
        elif isinstance(node, ast.Tuple | ast.Lambda):
            pending += node.elts if isinstance(node, ast.Tuple) else [node.body]
        elif isinstance(node, ast.Call) and ast.unparse(node.func) == "min" and len(node.args) == 2:
            work = [each for each in node.args if not _CAP.search(ast.unparse(each))]
            if len(work) == 1:
                yield node, f"({ast.unparse(work[0])})"


def enlarge_tile(call: Call) -> Edits:
    aranges = (each for each in ast.walk(call.kernel) if isinstance(each, ast.Call))
    lengths = {ast.unparse(each.args[-1]) for each in aranges if ast.unparse(each.func) == "tl.arange" and each.args}
    passed: dict[str | None, ast.expr] = {each.arg: each.value for each in call.node.keywords}
    if not any(isinstance(each, ast.Starred) for each in call.node.args):
        passed.update(zip((each.arg for each in call.kernel.args.args), call.node.args, strict=False))
    for name in sorted(lengths & set(filter(None, passed)))[:1]:
        yield passed[name], _HUGE_TILE


def change_step(call: Call) -> Edits:
    assignments = (each for each in ast.walk(call.kernel) if isinstance(each, ast.Assign))
    counts = {ast.unparse(each.targets[0]) for each in assignments if "num_programs" in ast.unparse(each.value)}
    for loop in (each.iter for each in ast.walk(call.kernel) if isinstance(each, ast.For)):
        if isinstance(loop, ast.Call) and len(loop.args) == 3:
            _, stop, step = map(ast.unparse, loop.args)
            if step in counts or "num_programs" in step:
                yield loop.args[2], f"tl.cdiv({stop}, {step})"


KINDS: dict[str, tuple[str, Callable[[Call], Edits]]] = {
    "remove-cap": ("TAL502", remove_cap),
    "enlarge-tile": ("TAL501", enlarge_tile),
    "change-step": ("TAL505", change_step),
    "rename-argument": ("TAL503", rename_argument),
}


def _count(fault: Fault, code: str) -> Counter[str]:
    findings = checked(fault.path, select=code, jobs=1).findings
    return Counter(each.severity for each in findings if code != "TAL501" or each.severity != "hint")


def is_found(fault: Fault, code: str) -> bool:
    original, before, node = fault.path.read_bytes(), _count(fault, code), fault.node
    lines = original.splitlines(keepends=True)
    start = sum(map(len, lines[: node.lineno - 1])) + node.col_offset
    end = sum(map(len, lines[: (node.end_lineno or 0) - 1])) + (node.end_col_offset or 0)
    fault.path.write_bytes(original[:start] + fault.text.encode() + original[end:])
    try:
        return bool(_count(fault, code) - before)
    finally:
        fault.path.write_bytes(original)


def main() -> None:
    roots = [Path(each) for each in sys.argv[1:] if each not in KINDS]
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(roots[0] if roots else DEFAULT_ROOT, Path(folder, "corpus"))
        calls = [(path, call) for path in ascend_files(copy) for call in launches(ast.parse(path.read_bytes()))]
        for kind in [each for each in sys.argv[1:] if each in KINDS] or KINDS:
            code, edits = KINDS[kind]
            made = (Fault(path, call.kernel.name, *edit) for path, call in calls for edit in edits(call))
            faults = list({each.node: each for each in made}.values())
            sample = random.Random(0).sample(faults, min(_SAMPLE, len(faults)))
            missed = [each for each in sample if not is_found(each, code)]
            for each in missed:
                print(f"  missed: {each.path.relative_to(copy)}:{each.node.lineno} {each.kernel}")
            print(f"{kind}: {len(sample) - len(missed)} of {len(sample)} found, from {len(faults)} places", flush=True)


if __name__ == "__main__":
    main()
