"""Generate varied kernels whose tiles have `B` lanes, for comparing TAL501 with the compiler."""

from __future__ import annotations

import random
from typing import NamedTuple

FAMILIES = ("copy", "chain", "cast", "reduction", "tile", "loop", "accumulator", "where", "branch", "gather", "dot")
TL_NAMES = {"fp32": "float32", "fp16": "float16", "bf16": "bfloat16", "i32": "int32", "i64": "int64", "i8": "int8"}
_UNARY = ("tl.exp({})", "tl.abs({})", "tl.sqrt({})", "tl.sigmoid({})", "tl.log({})", "tl.rsqrt({})")
_WITH_SCALAR = ("{} * 0.5", "{} + 3.0", "1.0 - {}", "-{}", "{} * 1.5 + 2.0")
_BINARY = ("{} + {}", "{} * {}", "{} - {}", "{} / {}", "tl.maximum({}, {})")


class Generated(NamedTuple):
    family: str
    #: The dtype that each pointer parameter points to. `n` and `B` follow them.
    pointers: dict[str, str]
    source: str


def generate(seed: int) -> Generated:
    return _Writer(random.Random(seed), FAMILIES[seed % len(FAMILIES)]).kernel()


class _Writer:
    def __init__(self, rng: random.Random, family: str) -> None:
        self.rng, self.family = rng, family
        self.pointers: dict[str, str] = {}
        self.lines: list[str] = []
        self.depth = 1
        self.columns = rng.choice((32, 64, 128, 256)) if family == "tile" or rng.random() < 0.3 else 0
        self.masked = rng.random() < 0.65
        self.dtype = rng.choice(("fp32", "fp32", "fp16", "bf16"))
        self.step = ""

    def kernel(self) -> Generated:
        if self.family == "dot":
            self._dot()
        else:
            self._indices()
            getattr(self, f"_{self.family}")()
        header = f"@triton.jit\ndef kernel({', '.join(self.pointers)}, n, B: tl.constexpr):\n"
        return Generated(self.family, self.pointers, header + "".join(self.lines))

    def emit(self, text: str) -> None:
        self.lines.append("    " * self.depth + text + "\n")

    def let(self, text: str) -> str:
        name = f"v{len(self.lines)}"
        self.emit(f"{name} = {text}")
        return name

    def pointer(self, dtype: str) -> str:
        name = f"p{len(self.pointers)}"
        self.pointers[name] = dtype
        return name

    def _indices(self) -> None:
        if self.columns:
            self.emit(f"rows = tl.program_id(0) * (B // {self.columns}) + tl.arange(0, B // {self.columns})")
            self.emit(f"cols = tl.arange(0, {self.columns})")
            self.emit("at = rows[:, None] * n + cols[None, :]")
            self.emit("live = (rows[:, None] < n) & (cols[None, :] < n)")
        else:
            self.emit("at = tl.program_id(0) * B + tl.arange(0, B)")
            self.emit("live = at < n")

    def load(self, dtype: str = "", widen: bool = True) -> str:
        dtype = dtype or self.rng.choice((self.dtype, self.dtype, "fp32"))
        mask = self.rng.choice((", mask=live", ", mask=live, other=0")) if self.masked else ""
        cast = ".to(tl.float32)" if widen and dtype != "fp32" else ""
        return self.let(f"tl.load({self.pointer(dtype)}{self.step} + at{mask}){cast}")

    def store(self, value: str, dtype: str = "") -> None:
        mask = ", mask=live" if self.masked else ""
        self.emit(f"tl.store({self.pointer(dtype or self.dtype)}{self.step} + at, {value}{mask})")

    def compute(self, inputs: int, steps: int, *extra: str, given: tuple[str, ...] = ()) -> str:
        """Combine some loads, made first or as they are needed, into one fp32 tile."""
        rng = self.rng
        values = [*given, *(self.load() for _ in range(rng.randint(0 if given else 1, inputs)))]
        later, unused = inputs + len(given) - len(values), values[:-1]
        for kind in rng.choices(("unary", "scalar", "binary", *extra), k=steps):
            values.append(self.let(self._step(kind, values[-1], rng.choice(values[:-1] or values))))
        for other in [*unused, *[""] * later]:
            values.append(self.let(rng.choice(_BINARY).format(values[-1], other or self.load())))
        return values[-1]

    def _step(self, kind: str, last: str, other: str) -> str:
        rng = self.rng
        if kind == "where":
            test = rng.choice(("live", f"{last} > 0.5", f"{other} < 1.0"))
            return f"tl.where({test}, {last}, {rng.choice(('0.0', other + ' * 0.1'))})"
        if kind == "normalise":
            total = rng.choice((f"tl.sum({last}, {{}})", f"tl.max({last}, {{}})", f"tl.sum({last} * {last}, {{}})"))
            total = total.format(1) + "[:, None]" if self.columns else total.format(0)
            return f"{last} {rng.choice('-*/')} {total}"
        if kind == "round":
            return f"{last}.to(tl.{rng.choice(('float16', 'bfloat16', 'int32'))}).to(tl.float32)"
        if kind == "weight":
            return f"{last} * tl.load({self.pointer('fp32')} + cols)[None, :]"
        if kind == "binary" and last != other:
            return rng.choice(_BINARY).format(last, other)
        return rng.choice(_UNARY if kind == "unary" else _WITH_SCALAR).format(last)

    def store_total(self, value: str) -> None:
        function = self.rng.choice(("sum", "sum", "max", "min"))
        axis, index = self.rng.choice(((1, " + rows"), (0, " + cols"))) if self.columns else (0, "")
        self.emit(f"tl.store({self.pointer('fp32')}{index}, tl.{function}({value}, {axis}))")

    def open_loop(self) -> None:
        self.emit("for i in range(0, n):")
        self.depth, self.step = 2, " + i * n"

    def _copy(self) -> None:
        dtypes = self.rng.choices(list(TL_NAMES), k=self.rng.randint(1, 3))
        if self.rng.random() < 0.5:
            for value, dtype in [(self.load(dtype, widen=False), dtype) for dtype in dtypes]:
                self.store(value, dtype)
        else:
            for dtype in dtypes:
                self.store(self.load(dtype, widen=False), dtype)

    def _chain(self) -> None:
        first = self.compute(self.rng.randint(1, 4), self.rng.randint(1, 6))
        self.store(first)
        if self.rng.random() < 0.4:
            self.store(self.compute(1, 2, given=(first,)))

    def _cast(self) -> None:
        if self.rng.random() < 0.5:
            self.store(self.compute(2, 3, "round", "round"), self.rng.choice(("fp16", "bf16", "i32")))
            return
        dtype = self.rng.choice(("fp16", "bf16", "i32", "i64"))
        total = f" {self.rng.choice('+*')} ".join(self.load(dtype, widen=False) for _ in range(self.rng.randint(1, 3)))
        self.store(total, self.rng.choice((dtype, "fp32")))

    def _reduction(self) -> None:
        value = self.compute(self.rng.randint(1, 3), self.rng.randint(0, 4), "normalise", "normalise")
        self.rng.choice((self.store, self.store_total))(value)

    def _tile(self) -> None:
        if self.rng.random() < 0.3:
            window = f"(n, n), (n, 1), (0, 0), (B // {self.columns}, {self.columns}), (1, 0)"
            blocks = [self.let(f"tl.make_block_ptr({self.pointer('fp32')}, {window})") for _ in range(3)]
            given = tuple(self.let(f"tl.load({each}, boundary_check=(0, 1))") for each in blocks[:2])
            self.emit(f"tl.store({blocks[2]}, {self.compute(0, 3, 'weight', given=given)}, boundary_check=(0, 1))")
        else:
            self.store(self.compute(self.rng.randint(1, 3), self.rng.randint(1, 4), "weight", "normalise"))

    def _loop(self) -> None:
        given = tuple(self.load() for _ in range(self.rng.randint(0, 2)))
        self.open_loop()
        self.store(self.compute(self.rng.randint(0, 2), self.rng.randint(1, 4), given=(*given, self.load())))

    def _accumulator(self) -> None:
        shape = f"(B // {self.columns}, {self.columns})" if self.columns else "(B,)"
        totals = [self.let(f"tl.zeros({shape}, tl.float32)") for _ in range(self.rng.randint(1, 2))]
        self.open_loop()
        value = self.compute(self.rng.randint(1, 2), self.rng.randint(0, 3))
        for total, term in zip(totals, (value, f"{value} * {value}"), strict=False):
            self.emit(f"{total} += {term}")
        self.depth, self.step = 1, ""
        for total in totals:
            self.rng.choice((self.store, self.store_total))(total)

    def _where(self) -> None:
        self.store(self.compute(self.rng.randint(1, 3), self.rng.randint(2, 4), "where", "where", "where"))

    def _branch(self) -> None:
        value = self.compute(self.rng.randint(1, 2), 1)
        self.emit(self.rng.choice(("if n > 7:", "if B > 7:", "if B < 7:")))
        self.depth = 2
        self.emit(f"{value} = {self.compute(self.rng.randint(1, 2), 1, given=(value,))}")
        self.depth = 1
        self.store(value)

    def _gather(self) -> None:
        index = self.load(self.rng.choice(("i32", "i64")), widen=False)
        found = self.let(f"tl.load({self.pointer(self.dtype)} + {index}).to(tl.float32)")
        self.store(self.compute(self.rng.randint(0, 1), self.rng.randint(0, 2), given=(found,)))

    def _dot(self) -> None:
        rng, half = self.rng, self.rng.choice(("fp16", "bf16"))
        self.columns, inner = rng.choice((128, 256)), rng.choice((32, 64))
        self._indices()
        self.emit(f"ks = tl.arange(0, {inner})")
        looped = rng.random() < 0.5
        if looped:
            self.emit(f"acc = tl.zeros((B // {self.columns}, {self.columns}), tl.float32)")
            self.open_loop()
        left = self.let(f"tl.load({self.pointer(half)}{self.step} + rows[:, None] * n + ks[None, :])")
        right = self.let(f"tl.load({self.pointer(half)}{self.step} + ks[:, None] * n + cols[None, :])")
        product = f"tl.dot({left}, {right})"
        self.emit(
            rng.choice((f"acc += {product}", f"acc = tl.dot({left}, {right}, acc)")) if looped else f"acc = {product}"
        )
        self.depth, self.step = 1, ""
        self.store(self.compute(rng.randint(0, 2), rng.randint(0, 3), given=("acc",)))
