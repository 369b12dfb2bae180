"""Sweep block sizes over generated kernels with the real compiler, and compare TAL501 with its answers.

python -m tests.tools.ub_sweep record     with the compiler (see `compiler.py`); about 20 minutes
python -m tests.tools.ub_sweep            print the comparison, from the recording
"""

from __future__ import annotations

import json
import random
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from tests.tools.compiler import analysed, answers, request, started
from tests.tools.ub_kernels import TL_NAMES, generate
from triton_ascend_lint.compile.request import Answer

RECORDING = Path(__file__).parent.parent / "recorded" / "ub_sweep.jsonl"
CHIPS = ("a2", "910_95")
_KERNELS = 220
_SIZES = (4096, 8192, 16384, 32768, 65536)
_IMPORTS = "import triton\nimport triton.language as tl\n\n\n"


class Case(NamedTuple):
    seed: int
    family: str
    chip: str
    size: int
    #: "ok"; the bytes of UB that the compiler asked for; or the name of some other failure.
    answer: int | str
    #: The bytes that an error from tal names; 0 when it gives none.
    claimed: int

    @property
    def reported(self) -> bool:
        return self.claimed > 0


def _recorded(answer: Answer) -> int | str:
    if overflow := re.match(r"(\w+) overflow", answer.message):
        return answer.ub_bytes or overflow[0]
    return answer.stage or "ok"


def record() -> None:
    lines = []
    with tempfile.TemporaryDirectory() as folder, started() as compiler:
        for seed in range(_KERNELS):
            made = generate(seed)
            path = Path(folder, f"kernel_{seed}.py")
            path.write_text(_IMPORTS + made.source, encoding="utf-8")
            file, signature = analysed(path), {**{name: f"*{each}" for name, each in made.pointers.items()}, "n": "i32"}
            # Ascend takes lengths that are not powers of two, and those come closest to the limit.
            sizes = sorted({*_SIZES, random.Random(seed).randrange(8192, 49153, 4096)})
            requests = [request(file, "kernel", signature, {"B": size}, chip) for chip in CHIPS for size in sizes]
            found = map(_recorded, answers(compiler, requests))
            by_chip = {chip: {size: next(found) for size in sizes} for chip in CHIPS}
            lines.append(json.dumps({"seed": seed, **made._asdict(), "answers": by_chip}) + "\n")
    RECORDING.write_text("".join(lines), encoding="utf-8")


def with_launch(source: str, pointers: dict[str, str], size: int) -> str:
    tensors = "".join(f"torch.empty(n, dtype=torch.{TL_NAMES[dtype]}), " for dtype in pointers.values())
    return f"import torch\n{_IMPORTS}{source}\n\ndef run(n):\n    kernel[(1,)]({tensors}n, {size})\n"


def replay(folder: Path) -> list[Case]:
    from triton_ascend_lint import check

    kernels = [json.loads(line) for line in RECORDING.read_text(encoding="utf-8").splitlines()]
    cases = []
    for each in kernels:
        for size in each["answers"][CHIPS[0]]:
            path = folder / f"{each['seed']}_{size}" / "kernel.py"
            path.parent.mkdir()
            path.write_text(with_launch(each["source"], each["pointers"], int(size)), encoding="utf-8")
            for chip in CHIPS:
                result = check(path, select="TAL501", chip=chip, release="3.2.0")
                assert not result.faults, result.faults
                errors = " ".join(finding.message for finding in result.findings if finding.severity == "error")
                claimed = max(map(int, re.findall(r"at least (\d+) bytes", errors)), default=0)
                cases.append(Case(each["seed"], each["family"], chip, int(size), each["answers"][chip][size], claimed))
    return cases


def main() -> None:
    if sys.argv[1:] == ["record"]:
        record()
        return
    with tempfile.TemporaryDirectory() as folder:
        cases = replay(Path(folder))
    for chip in CHIPS:
        own = [each for each in cases if each.chip == chip]
        compiled = [each.reported for each in own if each.answer == "ok"]
        overflowed = [each.reported for each in own if isinstance(each.answer, int)]
        others = Counter(each.answer for each in own if isinstance(each.answer, str) and each.answer != "ok")
        print(
            f"{chip}: {sum(compiled)} errors on {len(compiled)} that compile;"
            f" {sum(overflowed)} of {len(overflowed)} overflows reported ({sum(overflowed) / len(overflowed):.1%});"
            f" other failures: {dict(others)}"
        )


if __name__ == "__main__":
    main()
