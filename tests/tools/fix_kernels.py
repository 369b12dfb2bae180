"""Seeded kernels that have fixable faults, beside the code that a fix could harm.

Each output says what it is held to. `IDEAL`: the same kernel on wide data with no padding. `WRITTEN`: the same on its
own data, since it means the rounding or the wrap-around. `RESIDUE`: added to the output before it, the ideal.
"""

import random
from typing import NamedTuple

IDEAL, WRITTEN, RESIDUE = "ideal", "written", "residue"
_HEADER = "import torch\nimport triton\nimport triton.language as tl\n\n\n"
_HELPERS = {
    "energy": "@triton.jit\ndef energy(v):\n    return tl.sum(v * v, 0)\n\n\n",
    "put": "@triton.jit\ndef put(p, v, n, B: tl.constexpr):\n"
    "    tl.store(tl.make_block_ptr(p, (n,), (1,), (0,), (B,), (0,)), v, boundary_check=(0,))\n\n\n",
}
TORCH = {"fp16": "float16", "bf16": "bfloat16", "fp32": "float32", "i8": "int8", "i16": "int16", "i32": "int32"}
_SIZES = (64, 64, 128, 256, 1024, 1024, 2048, 4096, 4096, 8192, 8192, 16384)
_SIDE = 32
_MASKS = {
    "": 3,
    ", mask=at < n, other={zero}": 4,
    ", mask=at < n": 1,
    ", mask=at < n, care_padding=False": 4,
    ", mask=None if FLAG else at < n, care_padding=False": 1,
}
_FLOAT_TERMS = ("x", "x * x", "x * y", "x + y", "(x - y) * (x - y)", "tl.abs(x)", "x * 0.5", "tl.where(x > 0, x, y)")
_WIDE_TERMS = ("w", "w * w", "w / y", "w * y + 1.0", "tl.exp(w - tl.max(w, 0))", "tl.log(tl.abs(w) + 1.0)")
_INTEGER_TERMS = ("x", "x * x", "x + y", "x - y", "x & 15", "tl.where(x > 0, x, y)")


class Output(NamedTuple):
    dtype: str
    held_to: str
    #: Whether the kernel reads it too.
    is_state: bool = False


class Generated(NamedTuple):
    source: str
    dtype: str
    outputs: list[Output]
    n: int
    block: int

    @property
    def ideal_source(self):
        """Wide data does not mend the sum of a mask."""
        return self.source.replace(" > y), 0)", " > y).to(tl.int32), 0)")

    @property
    def signature(self):
        outputs = {f"o{number}": f"*{each.dtype}" for number, each in enumerate(self.outputs)}
        return {"x_ptr": f"*{self.dtype}", "y_ptr": f"*{self.dtype}", **outputs, "n": "i32", "go": "i32"}


def generated(seed):
    return _Writer(random.Random(seed)).kernel()


class _Writer:
    def __init__(self, chance):
        self.chance, self.pick, self.outputs = chance, chance.choice, []
        self.dtype = self.pick(["fp16"] * 7 + ["i8", "i8", "i16", "bf16", "fp32"])
        self.is_float = self.dtype[0] != "i"
        self.wide = "fp32" if self.is_float else "i32"
        self.has_dot = self.dtype == "fp16" and chance.random() < 0.12
        size = self.pick(_SIZES)
        self.block = _SIDE * _SIDE if self.has_dot else size
        self.mask = "" if self.has_dot else chance.choices(list(_MASKS), list(_MASKS.values()))[0]
        self.n = self.block - self.pick([0, 5, 24]) * bool(self.mask)
        self.live = ", mask=at < n" * bool(self.mask)

    def output(self, dtype, held_to=IDEAL, is_state=False):
        self.outputs.append(Output(dtype, held_to, is_state))
        return f"o{len(self.outputs) - 1}"

    def kernel(self):
        mask = self.mask.format(zero="0.0" if self.is_float else "0")
        body = ["at = tl.arange(0, B)", *(f"{each} = tl.load({each}_ptr + at{mask})" for each in "xy")]
        body += ["w = x.to(tl.float32)"] * self.is_float
        for number in range(self.pick([1, 1, 2, 2, 3])):
            name = f"s{number}"
            is_shared = self.chance.random() < 0.2
            term = self.term()
            body += [f"t{number} = {term}"] * is_shared
            body.append(f"{name} = {self.statistic(f't{number}' if is_shared else term)}")
            is_wide = term in _WIDE_TERMS or (
                self.is_float and body[-1].startswith((f"{name} = tl.max", f"{name} = tl.min"))
            )
            body += self.guarded(self.use(name, is_wide))
            if is_shared or self.chance.random() < 0.5:
                body += self.guarded(self.bystander(f"t{number}" if is_shared else "x", number))
        pointers = "".join(f"o{number}, " for number in range(len(self.outputs)))
        text = "".join(f"    {each}\n" for each in body)
        helpers = "".join(source for name, source in _HELPERS.items() if f"{name}(" in text)
        head = f"@triton.jit\ndef k(x_ptr, y_ptr, {pointers}n, go, FLAG: tl.constexpr, B: tl.constexpr):\n"
        return Generated(_HEADER + helpers + head + text + self.launch(), self.dtype, self.outputs, self.n, self.block)

    def launch(self):
        made = "".join(f"torch.zeros({self.block}, dtype=torch.{TORCH[each.dtype]}), " for each in self.outputs)
        cast = f".to(torch.{TORCH[self.dtype]})" * (self.dtype != "fp16" or self.chance.random() < 0.8)
        go, flag = self.pick(["0", "1", "go"]), self.pick(["False", "True", "flag"])
        return f"\n\ndef run(x, y, n, go, flag):\n    k[(1,)](x{cast}, y{cast}, {made}n, {go}, {flag}, {self.block})\n"

    def guarded(self, lines):
        test = self.pick([None] * 5 + ["if go > 0:", "if FLAG:", "if not FLAG:", "for _ in range(go):", "chain"])
        if test == "chain":
            test = self.pick(["if 0 < go < 9:", "if go > 0 and n > 1 and go < 9:", "if 0 < go < 9 and n > 1 and FLAG:"])
        return lines if test is None else [test, *(f"    {each}" for each in lines)]

    def term(self):
        if not self.is_float:
            return self.pick(_INTEGER_TERMS)
        return self.pick(_FLOAT_TERMS if self.dtype == "fp16" and self.chance.random() < 0.8 else _WIDE_TERMS)

    def statistic(self, term):
        others = [f"tl.max({term}, 0)", f"tl.min({term}, 0)", f"tl.sum(({term} > y), 0)", f"energy({term})"]
        others.append(f"tl.sum(tl.where(at < n, {term}, 0), 0)")
        return self.pick([f"tl.sum({term}, 0)"] * 8 + others)

    def use(self, s, is_wide):
        """What is done with a reduction's result."""
        narrow, wide, out, live = self.dtype, self.wide, self.output, self.live
        # The compiler converts nothing in a loop, a branch or a store through a block pointer.
        start, scaled = "tl.load(y_ptr)" + ".to(tl.float32)" * is_wide, f"(x * {s})" + ".to(x.dtype)" * is_wide
        window = "tl.make_block_ptr({}, (n,), (1,), (0,), (B,), (0,))"
        uses = [lambda: [f"tl.store({out(wide)}, {s})"]] * 4
        uses += [
            lambda: [f"r{s} = {start}", "if go > 0:", f"    r{s} = {s}", f"tl.store({out(wide)}, r{s})"],
            lambda: [
                f"c{s} = {start}",
                "for i in range(go + 1):",
                f"    c{s} += {s}",
                f"tl.store({out(wide)}, c{s})",
            ],
        ]
        if not self.is_float:
            return self.pick(
                [
                    *uses,
                    lambda: [f"tl.store({out(wide)} + at, x + {s}{live})"],
                    lambda: [f"tl.store({out('i32', WRITTEN)}, ({s} == {s}.to(x.dtype)).to(tl.int32))"],
                    lambda: [f"tl.store({out('i32', WRITTEN)}, ({s} < tl.load(y_ptr)).to(tl.int32))"],
                    lambda: [f"tl.store({out(narrow, WRITTEN)}, {s} // 3)"],
                    lambda: [f"tl.store({out('i32', WRITTEN)}, {s} >> 2)"],
                ]
            )()
        uses += [
            lambda: [f"tl.store({out(narrow)}, {s})"],
            lambda: [f"tl.store({out(narrow)} + at, x / (tl.abs({s}) + 1.0){live})"],
            lambda: [f"tl.store({out(narrow)} + at, x * (y - {s} / n){live})"],
            lambda: [f"tl.store({out(narrow)} + at, (y - {s} / n).to(x.dtype){live})"],
            lambda: [f"tl.store({window.format(out(narrow))}, {scaled}, boundary_check=(0,))"],
            lambda: [f"put({out(narrow)}, {scaled}, n, B)"],
            lambda: [f"tl.store({out('i32', WRITTEN)}, ({s} == {s}.to(x.dtype)).to(tl.int32))"],
            lambda: [f"tl.store({out('i32', WRITTEN)}, (tl.abs({s}) > 65504).to(tl.int32))"],
            lambda: self.compensated(f"(x * 0 + {s}) * 0.0009765625", s),
        ]
        return self.pick(uses + [lambda: self.product(f"{scaled} * 0.001")] * (6 * self.has_dot))()

    def bystander(self, value, number):
        """Other uses of what feeds a reduction."""
        out, live = self.output, self.live
        uses = [
            lambda: [f"tl.store({out(self.dtype)} + at, {value}{live})"],
            lambda: [f"tl.store({out(self.dtype)} + at, tl.where(at < n - 3, {value}, y){live})"],
            lambda: [f"tl.store({out(self.wide)}, tl.max({value}, 0))"],
            lambda: [f"tl.store({out(self.wide)} + at, tl.cumsum({value}, 0){live})"],
        ]
        if self.is_float:
            uses += [lambda: self.compensated(f"{value} * 0.0009765625", f"b{number}")] * 2
            uses += [lambda: [f"tl.store({out('fp32', WRITTEN)} + at, ({value} + 1536.0) - 1536.0{live})"]]
        else:
            uses += [lambda: [f"tl.store({out('i32', WRITTEN)} + at, {value} * y{live})"]]
        return self.pick(uses + [lambda: self.product(value)] * (8 * self.has_dot))()

    def compensated(self, step, name):
        weight, residue = self.output(self.dtype, is_state=True), self.output(self.dtype, RESIDUE)
        return [
            f"old{name} = tl.load({weight} + at)",
            f"step{name} = {step}",
            f"new{name} = old{name} + step{name}",
            f"tl.store({residue} + at, step{name} - (new{name} - old{name}){self.live})",
            f"tl.store({weight} + at, new{name}{self.live})",
        ]

    def product(self, left):
        square = f"tl.arange(0, {_SIDE})[:, None] * {_SIDE} + tl.arange(0, {_SIDE})[None, :]"
        right = f"tl.load(y_ptr + {square})"
        return [f"tl.store({self.output('fp32')} + {square}, tl.dot(tl.reshape({left}, ({_SIDE}, {_SIDE})), {right}))"]
