"""Ask the real compiler whether what tal says of compiling is true, and record its answers.

python -m tests.tools.confirm rules     what rules say does not compile, and its good twin; a few minutes
python -m tests.tools.confirm fixes     every kernel that a fix snapshot changes, before and after; a few minutes

It needs the compiler (see `compiler.py`).
Kernels are compiled for A2 by release 3.2.0. `tests/test_confirmed.py` replays the recordings.
"""

from __future__ import annotations

import ast
import hashlib
import json
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tests.marked import FIXTURES, HEADER, options_of
from tests.tools.compiler import analysed, answers, request, started
from tests.tools.rejected_cases import CASES
from triton_ascend_lint.compile.compiler import Compiler
from triton_ascend_lint.compile.lifting import UnliftableError
from triton_ascend_lint.config.reading import Configs, Overrides
from triton_ascend_lint.kernel.trace import Value
from triton_ascend_lint.kernel.types import TypeRef
from triton_ascend_lint.lint import registry
from triton_ascend_lint.plugin import Trace
from triton_ascend_lint.run.inspection import inspect
from triton_ascend_lint.run.runner import Run
from triton_ascend_lint.target.dtypes import FP32, INT32, NUMBER

RULES_RECORDING = Path(__file__).parent.parent / "recorded" / "rejected.jsonl"
FIXES_RECORDING = RULES_RECORDING.with_name("fixes_compile.jsonl")
#: Stands for a block size that no launch gives.
_SIZE = 32

#: A signature, and the `constexpr` arguments.
Variant = tuple[dict[str, str], dict[str, Any]]


def traces_by_kernel(path: Path) -> dict[str, list[Trace]]:
    found = inspect(Run(Configs(Overrides(isolated=True, release="3.2.0")), {}), str(path))
    return {traces[0].kernel_name: traces for traces in found.kernels.values()}


def variants(traces: list[Trace]) -> list[Variant]:
    """Ways to call a kernel: each launch, each dtype that a caller may pick, and unknown flags all on or off."""
    found: list[Variant] = []
    for trace in traces:
        values = {name: op.result for name, op in trace.parameters.items()}
        for choice, flag in ((choice, flag) for choice in range(3) for flag in (True, False)):
            signature = {name: _type(each, choice) for name, each in values.items() if not each.constexpr}
            constants = {name: _constant(each, flag) for name, each in values.items() if each.constexpr}
            if all(signature.values()) and (signature, constants) not in found:
                found.append((signature, constants))
    return found


def _type(value: Value, choice: int) -> str:
    dtype = min(value.types.by_choice[choice], default="").replace(NUMBER, FP32)
    return dtype and "*" * bool(value.pointer) + dtype.replace("uint", "u").replace("int", "i")


def _constant(value: Value, flag: bool) -> Any:
    if isinstance(value.denotes, TypeRef):
        return {"dtype": min(value.denotes.types.possible, default=FP32)}
    if value.is_none or value.constant is not None:
        return value.constant
    return {INT32: _SIZE, FP32: 0.5}.get(value.types.only or "", flag)


def compiled(compiler: Compiler, path: Path, kernel: str, ways: list[Variant]) -> list[str]:
    """For each variant "ok", or the stage that fails and the start of its message."""
    file = analysed(path)
    try:
        found = answers(compiler, [request(file, kernel, *each) for each in ways])
    except UnliftableError as error:
        return [f"skipped: {error}"] * len(ways)
    return [f"{each.stage}: {each.message[:120]}" if each.stage else "ok" for each in found]


def _answer(compiler: Compiler, source: str, folder: Path) -> str:
    """For a file with one kernel: "ok" if every variant compiles, and otherwise a failure if none does."""
    path = Path(tempfile.mkdtemp(dir=folder), "kernel.py")
    path.write_text(source, encoding="utf-8")
    ((name, traces),) = traces_by_kernel(path).items()
    found = compiled(compiler, path, name, variants(traces))
    return found[0] if found.count("ok") in (0, len(found)) else "it depends on the dtype"


def rule_records(compiler: Compiler, folder: Path) -> Iterator[dict[str, str]]:
    pairs = [(case.code, case.source(case.bad), case.source(case.good)) for case in CASES]
    for rule in (each for each in registry.load().rules if each.code in {case.code for case in CASES}):
        bad, good = (HEADER + each for each in re.findall(r"```python\n(.*?)```", rule.documentation, re.DOTALL))
        pairs.append((rule.code, bad, good))
    for code, bad, good in pairs:
        found = {"bad_answer": _answer(compiler, bad, folder), "good_answer": _answer(compiler, good, folder)}
        yield {"code": code, **found, "bad": bad, "good": good}


def digest(path: Path, functions: list[str]) -> str:
    """Of the code of some functions in a file, whatever their comments and places."""
    definitions = (each for each in ast.walk(ast.parse(path.read_bytes())) if isinstance(each, ast.FunctionDef))
    lines = path.read_text(encoding="utf-8").splitlines()
    code = [
        line.partition("#")[0].rstrip()
        for each in definitions
        if each.name in functions
        for line in lines[each.lineno - 1 : each.end_lineno]
    ]
    return hashlib.sha256("\n".join(code).encode()).hexdigest()[:16]


def fix_records(compiler: Compiler) -> Iterator[dict[str, Any]]:
    for snapshot in sorted((FIXTURES / "rules").glob("*.fixed")):
        fixture = snapshot.with_name(snapshot.name.rsplit(".", 2)[0] + ".py")
        safe = fixture.with_suffix(".safe.fixed")
        if compiler.identity.release.name not in options_of(fixture.read_text("utf-8")).get("release", "3.2.0"):
            continue
        for name, traces in traces_by_kernel(fixture).items():
            functions = sorted({name, *(op.label for trace in traces for op in trace.find("call"))})
            before, after = digest(fixture, functions), digest(snapshot, functions)
            if after == before or (snapshot != safe and safe.exists() and digest(safe, functions) == after):
                continue
            both = (compiled(compiler, path, name, variants(traces)) for path in (fixture, snapshot))
            yield {
                "snapshot": snapshot.name,
                "functions": functions,
                "before": before,
                "after": after,
                "answers": list(zip(*both, strict=True)),
            }


def main() -> None:
    if sys.argv[1:] not in (["rules"], ["fixes"]):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder, started() as compiler:
        is_rules = sys.argv[1] == "rules"
        records = list(rule_records(compiler, Path(folder)) if is_rules else fix_records(compiler))
    lines = "".join(json.dumps(each) + "\n" for each in records)
    (RULES_RECORDING if is_rules else FIXES_RECORDING).write_text(lines, encoding="utf-8")
    pairs = [
        pair for each in records for pair in each.get("answers", [(each.get("bad_answer"), each.get("good_answer"))])
    ]
    outcomes = Counter(tuple("compiles" if answer == "ok" else "fails" for answer in pair) for pair in pairs)
    print(f"{len(records)} kernels:", "; ".join(f"{a} and then {b}: {count}" for (a, b), count in outcomes.items()))


if __name__ == "__main__":
    main()
