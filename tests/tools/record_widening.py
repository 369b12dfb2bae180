"""Record what Triton's CPU interpreter computes before and after the widening fixes, and whether they compile.

Needs triton-ascend and torch: `python -m tests.tools.record_widening`. It reads the `.fixed` snapshots, which the
fixture tests hold equal to tal's own output.
"""

import hashlib
import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent.parent
RULES = ROOT / "fixtures" / "rules"
RECORDED = ROOT / "tests" / "recorded" / "widening.json"
NUMBERS = "tal101_tal103_numbers"
LANES = 512
#: For each kernel: its input and output dtypes, the value in every lane, and the exact answer.
RUNS = {
    "total": ("float16", "float32", 300, 300 * LANES),
    "squares": ("float16", "float32", 512, 512 * 512 * LANES),
    "last_running_total": ("float16", "float32", 300, 300 * LANES),
    "byte_total": ("int8", "int32", 101, 101 * LANES),
    "short_squares": ("int16", "int32", 300, 300 * 300 * LANES),
    "flag_count": ("bool", "int32", 1, LANES),
}
_SPELLINGS = {"bool": "i1", "int8": "i8", "uint8": "u8", "int16": "i16", "int32": "i32", "int64": "i64"}
_SCALARS = {"n": "i32", "k": "i32", "rows": "i32", "cols": "i32", "low": "fp32", "high": "fp32", "scale": "fp32"}


def snapshots() -> list[Path]:
    return sorted(RULES.glob("tal10*.fixed"))


def original_of(snapshot: Path) -> Path:
    return snapshot.with_name(snapshot.name.partition(".")[0] + ".py")


def digest_of(snapshot: Path) -> str:
    texts = (each.read_text(encoding="utf-8") for each in (original_of(snapshot), snapshot))
    return hashlib.sha256(re.sub(r" *# expect:.*", "", "".join(texts)).encode()).hexdigest()[:16]


def interpreted(path: Path) -> dict[str, str]:
    import torch

    kernels, answers = runpy.run_path(str(path)), {}
    for name, (source, target, value, _) in RUNS.items():
        out = torch.zeros(1, dtype=getattr(torch, target))
        kernels[name][(1,)](torch.full((LANES,), value, dtype=getattr(torch, source)), out, LANES)
        answers[name] = str(out.item())
    return answers


def compiling(path: Path) -> list[str]:
    """The kernels with a `# tal: dtype[...]` comment that the compiler accepts, for the first dtype declared."""
    from tests.tools.compiler import analysed, answers, request, started

    file, requests = analysed(path), {}
    for declared, name in re.findall(r"# tal: dtype\[(.*)\]\n@triton.jit\ndef (\w+)", path.read_text(encoding="utf-8")):
        pointers = {each: "*" + _SPELLINGS.get(dtype, dtype) for each, dtype in re.findall(r"(\w+)=(\w+)", declared)}
        parameters = next(each.function.parameters for each in file.kernels if each.name == name)
        signature = {each: pointers.get(each) or _SCALARS.get(each, "*fp32") for each in parameters if each.islower()}
        requests[name] = request(file, name, signature, {each: 32 for each in parameters if each.isupper()})
    with started() as compiler:
        return [
            name for name, each in zip(requests, answers(compiler, requests.values()), strict=True) if not each.stage
        ]


def main() -> None:
    if os.environ.get("TRITON_INTERPRET"):
        fixed = RULES / f"{NUMBERS}.safe.fixed"
        print(json.dumps({"before": interpreted(original_of(fixed)), "after": interpreted(fixed)}))
        return
    # Triton chooses between interpreting and compiling when it is imported.
    command = [sys.executable, "-m", "tests.tools.record_widening"]
    numbers = json.loads(subprocess.check_output(command, env={**os.environ, "TRITON_INTERPRET": "1"}))
    before = {path: compiling(path) for path in set(map(original_of, snapshots()))}
    compiled = {
        each.name: {"digest": digest_of(each), "before": before[original_of(each)], "after": compiling(each)}
        for each in snapshots()
    }
    RECORDED.write_text(json.dumps({"numbers": numbers, "compiled": compiled}, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
