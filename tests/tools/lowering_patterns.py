"""Small kernels that each show one step of the lowering.

`fixtures/lowering/patterns.txt` has one on each line, after its name, in the format of `probes.py`.
"""

import re

from tests.marked import FIXTURES
from tests.tools.probes import indented, names_in

_LINES = (FIXTURES / "lowering" / "patterns.txt").read_text(encoding="utf-8").split("\n")
PATTERNS = dict(each.split(": ", 1) for each in _LINES if each and not each.startswith(("#", "def ")))
_HELPERS = {re.match(r"def (\w+)", each)[1]: each for each in _LINES if each.startswith("def ")}
_GIVEN = {
    "pid": "tl.program_id(0)",
    "i": "tl.arange(0, B)",
    "r": "tl.arange(0, 16)",
    "c": "tl.arange(0, 64)",
    "t": "r[:, None] * 64 + c[None, :]",
}
_FILE = """import torch
import triton
import triton.language as tl

{helpers}
@triton.jit
def kernel(x, out, idx, w, n, s, B: tl.constexpr):
{body}

def run(x, idx, w, programs):
    kernel[(programs,)](x.float(), torch.empty_like(x.float()), idx.int(), w.long(), x.shape[0], x.shape[1], B=256)
"""


def source_of(pattern):
    for name, value in reversed(_GIVEN.items()):
        pattern = f"{name} = {value}; {pattern}" if name in names_in(pattern) else pattern
    helpers = [f"@triton.jit\n{indented(text, 0)}" for name, text in _HELPERS.items() if name in names_in(pattern)]
    return _FILE.format(helpers="\n".join(helpers), body=_with_loads_apart(indented(pattern, 1)))


def _with_loads_apart(body):
    """The IR gives lines, so a load inside brackets gets one of its own."""

    def placed(found):
        before = body[: found.start()]
        return "\n" + " " * 12 + found[0] if before.count("(") > before.count(")") else found[0]

    return re.sub(r"tl\.load\(", placed, body)
