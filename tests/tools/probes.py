"""One-line kernels that each try one check of the compiler, from either side.

`fixtures/mutation/probes.txt` has one on each line. `;` separates its statements, and each `>` indents one.
"""

import re

from tests.marked import FIXTURES
from tests.tools.written_out import Subject, with_shared_globals

_LINES = (FIXTURES / "mutation" / "probes.txt").read_text(encoding="utf-8").split("\n")
PROBES = [each for each in _LINES if each and not each.startswith(("#", "def "))]
_HELPERS = {re.match(r"def (\w+)", each)[1]: each for each in _LINES if each.startswith("def ")}
_PARAMETERS = {
    **dict.fromkeys(("out", "f32"), "*fp32"),
    **{name: f"*{name}" for name in ("i1", "i8", "i16", "i32", "i64", "u8")},
    "f16": "*fp16",
    "b16": "*bf16",
    "n": "i32",
    "s": "fp32",
}
_GIVEN = {
    "at": "tl.arange(0, B)",
    "rows": "tl.arange(0, M)",
    "tile": "rows[:, None] * B + at[None, :]",
    "square": "at[:, None] * B + at[None, :]",
    "x": "tl.load(f32 + at)",
    "m": "tl.load(f32 + tile)",
    "sq": "tl.load(f32 + square)",
    "pid": "tl.program_id(0)",
}
_GLOBALS = {
    "tl": {"dotted": ["triton.language"]},
    "triton": {"dotted": ["triton"]},
    "math": {"dotted": ["math"]},
    **{form.upper(): {"literal": 2, "form": form} for form in ("plain", "annotated", "wrapped")},
}


def indented(text, depth):
    lines = (each.strip() for each in text.split(";"))
    return "".join("    " * (depth + len(each) - len(each.lstrip(">"))) + each.lstrip(">") + "\n" for each in lines)


def names_in(text):
    return set(re.findall(r"(?<![\w.])\w+", text))


def subject_of(probe):
    for name, value in reversed(_GIVEN.items()):
        probe = f"{name} = {value}; {probe}" if name in names_in(probe) else probe
    signature = {name: kind for name, kind in _PARAMETERS.items() if name in names_in(probe)}
    head = f"def kernel({''.join(each + ', ' for each in signature)}B: _tal_constexpr, M: _tal_constexpr, NONE):\n"
    texts = {"kernel": head + indented(probe, 1)}
    texts |= {name: indented(text, 0) for name, text in _HELPERS.items() if name in names_in(probe)}
    functions = [{"path": name, "name": name, "line": 1, "text": text.rstrip()} for name, text in texts.items()]
    constants = {"B": {"literal": 32}, "M": {"literal": 16}, "NONE": {"literal": None}}
    attempt = {"signature": signature, "constants": constants, "globals": [_GLOBALS]}
    return Subject("", functions, with_shared_globals(functions, attempt))
