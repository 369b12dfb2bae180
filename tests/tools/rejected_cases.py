"""For each thing that a rule says does not compile: a kernel body that has it, and a twin that does not.

A body can use the parameters below, the lanes `at`, and the square `tile`. `;` separates its lines.
"""

from __future__ import annotations

import re
from typing import NamedTuple

#: The pointer parameters, each with the torch dtype that its launch passes.
POINTERS = {
    "out": "float32",
    "f16": "float16",
    "b16": "bfloat16",
    "f32": "float32",
    "f64": "float64",
    "f8": "float8_e5m2",
    "i8": "int8",
    "i16": "int16",
    "i32": "int32",
    "i64": "int64",
    "u8": "uint8",
    "u16": "uint16",
    "u32": "uint32",
    "u64": "uint64",
}
_HEADER = (
    "import torch\nimport triton\nimport triton.language as tl\nfrom triton.language.extra.ascend import libdevice\n"
)


class Case(NamedTuple):
    code: str
    #: A body with one `{}`, and what fills it in the bad kernel and in the good one.
    body: str
    bad: str
    good: str

    def source(self, filling: str) -> str:
        body = self.body.replace("{}", filling)
        pointers = [name for name in POINTERS if re.search(rf"\b{name}\b", body)]
        lines = ["at = tl.arange(0, B)", "tile = at[:, None] * B + at[None, :]", *body.split("; ")]
        tensors = "".join(f"torch.empty(n, dtype=torch.{POINTERS[name]}), " for name in pointers)
        return (
            f"{_HEADER}\n\n@triton.jit\ndef kernel({', '.join(pointers)}, n, B: tl.constexpr):\n"
            + "".join(f"    {line}\n" for line in lines)
            + f"\n\ndef run(x):\n    n = x.numel()\n    kernel[(1,)]({tensors}n, 32)\n"
        )


_ROW = "tl.store(out + at, {})"
_X = "x = tl.load(f32 + at); "
_DOT = "h = tl.load(f16 + tile); w = tl.load(f32 + tile); tl.store(out + tile, tl.dot({}))"
_SAME_DOT = "x = tl.load({} + tile); tl.store(out + tile, tl.dot(x, x))"
_SCALED = 'x = tl.load(b16 + tile); tl.store(out + tile, tl.dot_scaled(x, {}, x, None, "bf16"))'
_SCALE = 'tl.load(i8 + at[:, None]), "bf16"'
_LOOP = "for i in range(n):;     x = tl.load(f32 + i);     if x < 0:;         {};     tl.store(out + i, x)"
_IF = "p = tl.program_id(0); if {}:;     tl.store(out, 1.0)"
_CARRY = "total = {}; for i in range(n):;     total += tl.load(f32 + i * B + at); tl.store(out + at, total)"
_WINDOW = "window = tl.make_block_ptr(f16, (n,), (1,), (0,), (B,), (0,)); "
_ONE_ARGUMENT = "asin atan tan tanh log1p log10 erfinv gamma lgamma cyl_bessel_i0 ilogb relu reciprocal round trunc"
_METHODS = "sum(0) max(0) min(0) argmax(0) argmin(0) cumsum(0) cumprod(0) sigmoid() softmax() ravel() flip(0) sort()"

CASES = [
    Case("TAL201", _X + _ROW, "x.to(tl.float64) * 3.0", "x.to(tl.float32) * 3.0"),
    Case("TAL201", "tl.store(out, n.to({}) * 2)", "tl.float64", "tl.float32"),
    Case("TAL201", _X + _ROW, "x + tl.full((B,), 0.1, tl.float64)", "x + tl.full((B,), 0.1, tl.float32)"),
    Case("TAL201", "tl.store({} + B + at, tl.load({} + at))", "f64", "f32"),
    Case("TAL201", _X + "small = {}; tl.store(out + at, x + small)", "1e-45", "1.1754944e-38"),
    Case("TAL201", _X + _ROW, "tl.maximum(x, 1e-40)", "x * 1e-40"),
    Case("TAL201", _X + _ROW, "tl.clamp(x, 1e-40, 1.0)", "tl.clamp(x, 1e-37, 1.0)"),
    Case("TAL201", _X + "tl.store(out + at, tl.where(x > {}, x, 0.0))", "-3.4028235e38", "-3.4028234e38"),
    Case("TAL201", "tl.store(out + at, tl.load(f32 + at, mask=at < n, other={}), mask=at < n)", "-1e300", "-1e30"),
    *(Case("TAL202", "tl.store(out + at, tl.load({} + at).to(tl.float32))", f"u{n}", f"i{n}") for n in (16, 32, 64)),
    Case("TAL202", _X + "tl.store(i32 + at, x.to({}))", "tl.uint32", "tl.int32"),
    Case("TAL202", "tl.store(i32 + at, tl.load({} + at) // 3)", "u32", "i32"),
    Case("TAL202", "tl.store(i32 + at, tl.load({} + at) % 3)", "u32", "i32"),
    Case("TAL202", "tl.store(i32 + at, tl.where(tl.load({} + at) < 5, 1, 2))", "u32", "i32"),
    Case("TAL202", "tl.store(out + at, tl.rand(n, at.to({})))", "tl.int64", "tl.int32"),
    Case("TAL202", "tl.store(i32, tl.randint(n, tl.load({})).to(tl.int32))", "i64", "i32"),
    Case("TAL202", "tl.store(i32 + at, tl.randint(n, at){} % 10)", "", ".to(tl.int32)"),
    Case("TAL202", "odd = {}; tl.store(i32 + at, (at * odd) % 1000)", "0x9E3779B9", "0x1E3779B9"),
    Case("TAL204", "tl.store(out + at, tl.load({} + at).to(tl.float32))", "f8", "b16"),
    Case("TAL204", _X + "tl.store(out + at, x.to({}))", "tl.float8e4nv", "tl.bfloat16"),
    Case("TAL205", _DOT, "w, h", "w.to(h.dtype), h"),
    Case("TAL205", _DOT, "tl.load(b16 + tile), h", "tl.load(b16 + tile).to(tl.float32), w"),
    *(Case("TAL205", _SAME_DOT, each, "i8") for each in ("i16", "i32", "u8")),
    Case("TAL205", _DOT, "h, h, tl.zeros((B, B), tl.float16)", "h, h, tl.zeros((B, B), tl.float32)"),
    Case("TAL205", _DOT, "h.to(tl.int8), h.to(tl.int8), w", "h.to(tl.int8), h.to(tl.int8), w.to(tl.int32)"),
    Case("TAL206", _DOT, "w, w, allow_tf32=True", "w, w, allow_tf32=False"),
    Case("TAL206", _DOT, 'w, w, input_precision="tf32"', 'w, w, input_precision="hf32"'),
    Case("TAL206", _DOT, 'w, w, input_precision="tf32x3"', 'w, w, input_precision="ieee"'),
    Case("TAL206", _DOT, 'w, w, input_precision="ieee", allow_tf32=False', 'w, w, input_precision="IEEE"'),
    Case("TAL206", _DOT, 'h, h, input_precision="hf32"', "h, h"),
    Case("TAL206", _DOT, "h, h, out_dtype=tl.bfloat16", "h, h, out_dtype=tl.float16"),
    *(Case("TAL207", _SCALED, _SCALE.replace("bf16", each), _SCALE) for each in ("e2m1", "e4m3", "e5m2")),
    Case("TAL207", _SCALED, _SCALE.replace("i8", "u8"), _SCALE),
    *(
        Case("TAL208", f"tl.store(out + at, libdevice.{name}(tl.load({{}} + at)))", "b16", "f32")
        for name in (*_ONE_ARGUMENT.split(), "nearbyint", "signbit")
    ),
    Case("TAL208", "x = tl.load({} + at); tl.store(out + at, libdevice.copysign(x, x))", "b16", "f32"),
    Case("TAL208", "x = tl.load(b16 + at); tl.store(out + at, {}(x))", "tl.math.tanh", "tl.tanh"),
    Case("TAL209", _X + 'tl.store(i8 + at, tl.cast(x, tl.int8, overflow_mode="{}"))', "clamp", "saturate"),
    Case("TAL209", _X + 'tl.store(f16 + at, x.to(tl.float16, fp_downcast_rounding="{}"))', "nearest", "rtz"),
    Case("TAL209", _X + 'tl.store(out + at, x.to({}, fp_downcast_rounding="rtz"))', "tl.int32", "tl.float32"),
    Case("TAL209", "tl.store(out + at, tl.load(f16 + at).to(tl.float32{}))", ', fp_downcast_rounding="rtne"', ""),
    Case("TAL209", _X + "tl.store(i32 + at, x.to({}, bitcast=True))", "tl.int16", "tl.int32"),
    *(Case("TAL601", _LOOP, each, "x = -x") for each in ("break", "continue", "return")),
    Case(
        "TAL601", "for i in tl.static_range(2):;     if n == i:;         {};     tl.store(out, 1.0)", "break", "return"
    ),
    Case("TAL601", _IF, "1 < p < n", "(1 < p) & (p < n)"),
    Case("TAL601", _IF, "1 < B < 64", "(1 < B) & (B < 64)"),
    Case("TAL601", _IF, "p > 0 and p < n and n > 3", "(p > 0 and p < n) and n > 3"),
    Case("TAL601", _IF, "B > 1 or B > 2 or B > 3", "(B > 1 or B > 2) or B > 3"),
    Case("TAL601", _IF, "B in (16, 32)", "B == 16 or B == 32"),
    Case("TAL601", _X + "tl.store(out, {})", "x[0]", "tl.get_element(x, (0,))"),
    Case("TAL601", _X + "tl.store(out, {})", "f32[0]", "x.shape[0]"),
    Case("TAL601", _X + "tl.store(out + tl.arange(0, 8), {})", "x[0:8]", "tl.extract_slice(x, (0,), (8,), (1,))"),
    Case("TAL601", _X + "{}; tl.store(out + at, x)", "x[0] = 1.0", "x = tl.where(at == 0, 1.0, x)"),
    Case("TAL601", _X + _ROW, "x**2", "x * B**2"),
    Case("TAL601", "tl.store(out, {})", "tl.float32(1.0)", "tl.cast(1.0, tl.float32)"),
    Case("TAL601", "{}; tl.store(out, a + b)", "a = b = 1.0", "a, b = 1.0, 1.0"),
    Case("TAL601", _CARRY, "tl.zeros((B,), tl.float16)", "tl.zeros((B,), tl.float32)"),
    Case("TAL601", _CARRY, "0.0", "tl.zeros((B,), tl.float32)"),
    Case("TAL601", _CARRY, "tl.zeros((1,), tl.float32)", "tl.zeros((B,), tl.float32)"),
    Case("TAL601", "s = {}; while s < n:;     s += tl.load(i64); tl.store(i64, s)", "0", "tl.zeros((), tl.int64)"),
    Case(
        "TAL601",
        "h = tl.load(f16 + tile); acc = tl.zeros((B, B), {}); for i in range(n):;     acc += tl.dot(h, h); "
        "tl.store(out + tile, acc)",
        "tl.float16",
        "tl.float32",
    ),
    Case("TAL601", "x = tl.load(f16 + at); if {} > 8:;     x = x.to(tl.float32); tl.store(out + at, x)", "n", "B"),
    Case("TAL601", "tl.store(out + at, tl.load(f32 + at{}))", ", other=0.0", ", other=None"),
    Case("TAL601", "tl.store(out + at, tl.load(f32 + at{}))", ", boundary_check=(0,)", ", boundary_check=()"),
    Case("TAL601", _WINDOW + "tl.store(out + at, tl.load(window, {}))", "mask=at < n", "boundary_check=(0,)"),
    Case("TAL601", _WINDOW + "tl.store(window, tl.load(f32 + at){})", "", ".to(tl.float16)"),
    Case(
        "TAL601",
        "tl.store(out + at, tl.load({}))",
        "(tl.load(i64) + at * 4).to(tl.pointer_type(tl.float32))",
        "tl.load(i64).to(tl.pointer_type(tl.float32)) + at",
    ),
    Case("TAL601", "tl.store(out + tl.arange(0, {}), 1.0)", "n", "B"),
    Case("TAL601", "half{} = B // 2; tl.store(out + tl.arange(0, half), 1.0)", "", ": tl.constexpr"),
    Case("TAL601", "for i in tl.static_range({}):;     tl.store(out + i, 1.0)", "n", "2"),
    *(
        Case("TAL601", _X + _ROW, f"x.{each}", "tl." + each.replace("(0", "(x, 0").replace("()", "(x)"))
        for each in _METHODS.split()
    ),
    Case("TAL602", _X + "tl.store(out, {})", "tl.sum(x, 0, dtype=tl.float32)", "tl.sum(x.to(tl.float32), 0)"),
    Case("TAL602", _X + 'tl.store(i8 + at, {}tl.int8, overflow_mode="saturate"))', "x.to(", "tl.cast(x, "),
    Case("TAL602", _X + "tl.store(out + at, tl.extra.{}.libdevice.tanh(x))", "cann", "ascend"),
    Case("TAL602", _X + "tl.store(out + at, tl.extra.{}.libdevice.tanh(x))", "cuda", "ascend"),
    Case("TAL602", _X + _ROW, "tl.extra.libdevice.tanh(x)", "libdevice.tanh(x)"),
    Case("TAL602", _X + "tl.store(out, tl.max(x, {}=0))", "dim", "axis"),
    Case("TAL602", _X + _ROW, "x.float()", "x.to(tl.float32)"),
    Case("TAL602", "tl.store(i32, tl.{}(n, B))", "cidv", "cdiv"),
]
