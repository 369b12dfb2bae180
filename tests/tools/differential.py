"""Generate random expressions, and record the dtype and shape that the real compiler's front end gives each.

python -m tests.tools.differential     with the compiler (see `compiler.py`); a few minutes

With stock Triton 3.6 as the compiler, it records that release, and leaves out what Ascend patches.

`tests/test_differential.py` replays the recordings against tal's inference.
"""

from __future__ import annotations

import json
import random
import re
from pathlib import Path

from tests.tools.compiler import answers, started
from triton_ascend_lint.target.platforms import CHIPS

RECORDINGS = {
    release: Path(__file__).parent.parent / "recorded" / f"differential-{release}.jsonl" for release in ("3.2.0", "3.6")
}
SEED = 1
EXPRESSIONS = 3000

#: Each dtype as a signature and as `tl` and `torch` write it.
DTYPES = {
    "fp16": "float16",
    "bf16": "bfloat16",
    "fp32": "float32",
    "i8": "int8",
    "i16": "int16",
    "i32": "int32",
    "i64": "int64",
    "u8": "uint8",
    "i1": "bool",
}
_CASTS = [*(each.replace("bool", "int1") for each in DTYPES.values()), "uint32"]
_FLOATS = ("fp16", "bf16", "fp32")
_OFFSETS = {
    "": "",
    "row": " + tl.arange(0, 32)",
    "col": " + tl.arange(0, 16)[:, None]",
    "tile": " + tl.arange(0, 16)[:, None] * 32 + tl.arange(0, 32)[None, :]",
}
#: The variables that an expression can use, with their definitions.
VARIABLES = {
    **{f"{dtype}_{form or 'one'}": f"tl.load({dtype}_ptr{at})" for dtype in DTYPES for form, at in _OFFSETS.items()},
    "lanes": "tl.arange(0, 32)",
    "pid": "tl.program_id(0)",
    "whole": "3",
    "real": "0.5",
    "huge": "2**40",
}
_LITERALS = ("0", "1", "7", "100", "70000", "2**33", "0.0", "2.5", "1e-6", 'float("inf")', "True", "COUNT", "FACTOR")
_SCALARS = ("lanes", "pid", "whole", "real", "huge", "n", "scale")
_OPERATORS = ("+", "+", "-", "*", "*", "/", "//", "%", "&", "|", "^", "<<", ">>", "<", "<=", "==", "!=", ">")
_CONNECTIVES = ("and", "or")
_FUNCTIONS = ("exp", "log", "sqrt", "rsqrt", "abs", "sigmoid", "floor", "ceil", "erf", "sin", "exp2", "zeros_like")
_LIBDEVICE = "tl.extra.ascend.libdevice"
_OF_ONE = "acos acosh asinh atanh cosh sinh expm1 log1p tanh asin round relu signbit isnan isinf ilogb cyl_bessel_i0"
_REDUCTIONS = ("sum", "sum", "max", "min", "argmax", "argmin", "xor_sum")
_PARAMETERS = ", ".join(
    [*(f"{each}_ptr" for each in DTYPES), "n", "scale", "COUNT: tl.constexpr, FACTOR: tl.constexpr"]
)
SIGNATURE = {**{f"{each}_ptr": f"*{each}" for each in DTYPES}, "n": "i32", "scale": "fp32"}
CONSTANTS = {"COUNT": 4, "FACTOR": 1.5}
# A load through a bool pointer stays int8 on Ascend. Its other patches only let more compile, and the stock front end
# leaves those expressions out by rejecting them.
_PATCHED = re.compile(r"\bi1_")


def expression(rng: random.Random, depth: int, is_stock: bool) -> str:
    """It need not compile: the compiler sorts those out."""
    if depth == 0:
        return rng.choice(_SCALARS if rng.random() < 0.2 else list(VARIABLES))

    def inner() -> str:
        return expression(rng, rng.randrange(depth), is_stock)

    def operand() -> str:
        return rng.choice(_LITERALS) if rng.random() < 0.3 else inner()

    def dtype() -> str:
        return f"{inner()}.dtype" if rng.random() < 0.15 else f"tl.{rng.choice(_CASTS)}"

    def axis() -> str:
        return rng.choice(("", ", 0", ", axis=0", ", 1", ", axis=-1", ", 0, keep_dims=True", ", -1, keep_dims=True"))

    def binary() -> str:
        return f"({f' {rng.choice(_OPERATORS)} '.join(rng.sample([inner(), operand()], 2))})"

    def dot() -> str:
        kind = rng.choice((*_FLOATS, "i8"))
        left = f"({inner()} + {kind}_tile).to(tl.{DTYPES[kind]})" if depth > 1 else f"{kind}_tile"
        out = rng.choice(("", "", ", out_dtype=tl.float16", ", out_dtype=tl.float32"))
        return rng.choice((f"tl.dot({left}, tl.trans({kind}_tile){out})", f"tl.dot({kind}_tile.T, {left}{out})"))

    forms = [
        *[binary] * 8,
        dot,
        lambda: f"({rng.choice(('-', '~', 'not '))}{inner()})",
        lambda: f"(({inner()} > 0) {rng.choice(_CONNECTIVES)} ({inner()} < 1))",
        lambda: rng.choice((f"{inner()}.to({dtype()})", f"tl.cast({operand()}, {dtype()})")),
        lambda: f"{inner()}.to({dtype()}, bitcast=True)",
        *[lambda: f"tl.where({inner()} > 0, {operand()}, {operand()})"] * 2,
        lambda: f"{rng.choice(('tl.maximum', 'tl.minimum', 'max', 'min'))}({inner()}, {operand()})",
        lambda: f"tl.{rng.choice(('cdiv', 'fdiv', 'div_rn', 'add'))}({inner()}, {operand()})",
        lambda: f"tl.{rng.choice(('clamp', 'fma'))}({inner()}, {operand()}, {operand()})",
        lambda: f"tl.{rng.choice(_FUNCTIONS)}({inner()})",
        lambda: f"{_LIBDEVICE}.{rng.choice(_OF_ONE.split())}({inner()})",
        lambda: f"{_LIBDEVICE}.{rng.choice(('pow', 'hypot', 'ldexp', 'nextafter'))}({inner()}, {operand()})",
        lambda: f"tl.{rng.choice(('rand', 'randint'))}({rng.choice(('n', 'i32_col'))}, {rng.choice(('lanes', 'pid'))})",
        *[lambda: f"tl.{rng.choice(_REDUCTIONS)}({inner()}{axis()})"] * 3,
        lambda: f"tl.{rng.choice(('max', 'min'))}({inner()}, 0, return_indices=True)[{rng.randrange(2)}]",
        lambda: f"tl.{rng.choice(('cumsum', 'cumprod'))}({inner()}, 0)",
        lambda: f"tl.{rng.choice(('softmax', 'ravel', 'trans'))}({inner()})",
        lambda: f"{inner()}[{rng.choice((':, None', 'None, :', 'None', 'None, :, :', ':, :, None'))}]",
        lambda: f"tl.expand_dims({inner()}, {rng.choice(('0', '1', '-1'))})",
        lambda: f"tl.{rng.choice(('broadcast_to', 'reshape'))}({inner()}, {rng.choice(('(16, 32)', '(4, 8)', '16'))})",
        lambda: f"tl.full({rng.choice(('(32,)', '[16, 1]', '(COUNT, 1, 1)'))}, 1, {dtype()})",
    ]
    # What 3.2.0 rejects.
    newer_forms = [
        lambda: f"{inner()}.{rng.choice(_REDUCTIONS)}({axis().removeprefix(', ')})",
        lambda: f"{inner()}.{rng.choice(('cumsum', 'cumprod', 'softmax'))}(0)",
        lambda: f"tl.{rng.choice(('sum', 'cumsum'))}({inner()}, 0, dtype={dtype()})",
        lambda: f"tl.{rng.choice(('sum', 'cumsum', 'max'))}({inner()} > 0, 0)",
        lambda: f"tl.{rng.choice(('sub', 'mul'))}({inner()}, {operand()})",
        lambda: f"({f' {rng.choice(_CONNECTIVES)} '.join(f'({inner()} > 0)' for _ in range(3))})",
    ]
    return rng.choice(forms + newer_forms if is_stock else forms)()


def kernel_source(name: str, text: str, last_line: str = "") -> str:
    """A kernel that assigns an expression to `result`."""
    used = [each for each in VARIABLES if re.search(rf"\b{each}\b", text)]
    body = [*(f"{each} = {VARIABLES[each]}" for each in used), f"result = {text}", last_line]
    return f"@triton.jit\ndef {name}({_PARAMETERS}):\n" + "".join(f"    {line}\n" for line in body if line)


def request(text: str) -> tuple:
    source = kernel_source("kernel", text, "tl.static_print(result.dtype, result.shape)").partition("\n")[2]
    attempt = {
        "signature": SIGNATURE,
        "constants": {name: {"literal": each} for name, each in CONSTANTS.items()},
        "options": {},
        "globals": [{"tl": {"dotted": ["triton.language"]}}],
    }
    function = {"path": "", "name": "kernel", "line": 1, "text": source.replace("tl.constexpr", "_tal_constexpr")}
    return [function], attempt, CHIPS["a2"]


def main() -> None:
    rng, tried, lines = random.Random(SEED), set(), []
    with started() as compiler:
        is_stock = not compiler.identity.is_ascend
        while len(lines) < EXPRESSIONS:
            drawn = dict.fromkeys(expression(rng, rng.choice((1, 1, 2, 2, 3)), is_stock) for _ in range(100))
            texts = [each for each in drawn if each not in tried and not (is_stock and _PATCHED.search(each))]
            tried.update(drawn)
            for text, found in zip(texts, answers(compiler, map(request, texts), front_end_only=True), strict=True):
                if not found.stage:
                    dtype, _, shape = found.printed.strip().rpartition("\n")[2].partition(" ")
                    lines.append(json.dumps([text, dtype, [int(each) for each in re.findall(r"\d+", shape)]]))
        RECORDINGS[compiler.identity.release.name].write_text("\n".join(lines[:EXPRESSIONS]) + "\n", encoding="utf-8")
    print(f"{len(lines)} of {len(tried)} expressions passed the front end")


if __name__ == "__main__":
    main()
