"""Small kernels that each show one step of the lowering.

`fixtures/lowering/patterns.txt` has one on each line, after its name, in the format of `probes.py`.
"""

import ast
import itertools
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
    """A site is a statement, so each load gets one of its own."""
    tree, count = ast.parse("if 1:\n" + body), itertools.count()
    lines = ["", *body.split("\n")]
    for statement in (each for each in ast.walk(tree) if isinstance(each, ast.Expr | ast.Assign)):
        line, before = lines[statement.lineno - 1], ""
        calls = [each for each in ast.walk(statement) if isinstance(each, ast.Call) and each is not statement.value]
        loads = [ast.unparse(each) for each in reversed(calls) if ast.unparse(each.func) == "tl.load"]
        indent, line = line[: statement.col_offset], ast.unparse(statement) if loads else line.strip()
        while loads:
            name, load = f"v{next(count)}", loads.pop(0)
            before += f"{indent}{name} = {load}\n" * (load in line)
            line, *loads = (each.replace(load, name) for each in (line, *loads))
        lines[statement.lineno - 1] = before + indent + line
    return "\n".join(lines[1:])
