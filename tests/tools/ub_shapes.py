"""Generate kernels of the shapes that libraries have, with a block size for each axis."""

from __future__ import annotations

import random
from typing import NamedTuple


class Shaped(NamedTuple):
    family: str
    #: The dtype that each pointer parameter points to. `n` and the blocks follow them.
    pointers: dict[str, str]
    blocks: dict[str, int]
    source: str


_TILE = """
rows = tl.program_id(0) * M + tl.arange(0, M)
cols = tl.arange(0, N)
live = (rows[:, None] < n) & (cols[None, :] < n)
"""
# Each `{a|b}` is a choice.
_BODIES = {
    "matmul": _TILE
    + """
ks = tl.arange(0, K)
acc = tl.zeros((M, N), tl.float32)
for k in range(0, n, K):
    a = tl.load(x + rows[:, None] * n + (k + ks)[None, :]{|, mask=rows[:, None] < n, other=0.0})
    b = tl.load(y + (k + ks)[:, None] * n + cols[None, :]{|, mask=cols[None, :] < n, other=0.0})
    {acc += tl.dot(a, b)|acc = tl.dot(a, b, acc)}
tl.store(out + rows[:, None] * n + cols[None, :], {acc|acc|tl.maximum(acc, 0.0)|acc * 0.5}{|, mask=live})
""",
    "product": """
a = tl.load(tl.make_block_ptr(x, (n, n), (n, 1), (0, 0), (M, K), (1, 0)), boundary_check=(0, 1))
b = tl.load(tl.make_block_ptr(y, (n, n), (n, 1), (0, 0), (N, K), (1, 0)), boundary_check=(0, 1))
c = tl.dot({a|(a * 0.5).to(a.dtype)}, tl.trans(b)){| * 2.0}
tl.store(tl.make_block_ptr(out, (n, n), (n, 1), (0, 0), (M, N), (1, 0)), c.to(a.dtype), boundary_check=(0, 1))
""",
    "attention": _TILE
    + """
ks = tl.arange(0, K)
q = tl.load(x + rows[:, None] * n + ks[None, :])
top = tl.full((M,), -1e30, tl.float32)
total = tl.zeros((M,), tl.float32)
acc = tl.zeros((M, K), tl.float32)
for start in range(0, n, N):
    k = tl.load(y + (start + cols)[:, None] * n + ks[None, :])
    s = tl.dot(q, tl.trans(k)) * 0.125
    {pass|s = tl.where(rows[:, None] >= start + cols[None, :], s, -1e30)}
    new = tl.maximum(top, tl.max(s, 1))
    p = tl.exp(s - new[:, None])
    scale = tl.exp(top - new)
    total = total * scale + tl.sum(p, 1)
    v = tl.load(y + n + (start + cols)[:, None] * n + ks[None, :])
    acc = acc * scale[:, None] + tl.dot(p.to(v.dtype), v)
    top = new
tl.store(out + rows[:, None] * n + ks[None, :], acc / total[:, None])
""",
    "softmax": _TILE
    + """
v = tl.load(x + rows[:, None] * n + cols[None, :], mask=live, other=-1e4).to(tl.float32)
e = tl.exp(v - tl.max(v, 1)[:, None])
tl.store(out + rows[:, None] * n + cols[None, :], {e|e * 0.5} / tl.sum(e, 1)[:, None], mask=live)
""",
    "norm": _TILE
    + """
w = tl.load(y + cols, mask=cols < n, other=0.0)
for i in range(0, {n|1}):
    v = tl.load(x + i + rows[:, None] * n + cols[None, :], mask=live, other=0.0).to(tl.float32)
    {pass|v = tl.where(live, v - tl.sum(v, 1)[:, None] / n, 0.0)}
    scale = tl.rsqrt(tl.sum(v * v, 1) / n + 1e-6)
    tl.store(out + i + rows[:, None] * n + cols[None, :], v * scale[:, None] * w[None, :], mask=live)
""",
    "transpose": _TILE
    + """
v = tl.load(x + rows[:, None] * n + cols[None, :]{|, mask=live})
tl.store(out + cols[:, None] * n + rows[None, :], tl.trans({v|v * 2.0}))
""",
    "rotate": _TILE
    + """
c = tl.load(y + cols)[None, :]
low = tl.load(x + rows[:, None] * n + cols[None, :], mask=live, other=0.0){|.to(tl.float32)}
high = tl.load(x + N + rows[:, None] * n + cols[None, :], mask=live, other=0.0){|.to(tl.float32)}
tl.store(out + rows[:, None] * n + cols[None, :], low * c - high, mask=live)
tl.store(out + N + rows[:, None] * n + cols[None, :], high * c + low, mask=live)
""",
    "unrolled": _TILE
    + """
acc = tl.zeros((M, N), tl.float32)
for i in tl.static_range({2|4|8}):
    if {i < n|i >= 0}:
        v = tl.load(x + i + rows[:, None] * n + cols[None, :]{|, mask=live, other=0.0})
        acc += {v|v * tl.load(y + i)}
tl.store(out + rows[:, None] * n + cols[None, :], acc)
""",
    "columns": _TILE
    + """
acc = tl.zeros((N,), tl.float32)
for i in range(0, n, M):
    v = tl.load(x + (i + rows)[:, None] * n + cols[None, :], mask={live|cols[None, :] < n}, other=0.0)
    acc += tl.sum({v|(v * v)|tl.abs(v)}.to(tl.float32), 0)
tl.store(out + cols, acc)
""",
}


def generate(seed: int) -> Shaped:
    rng, family = random.Random(seed), list(_BODIES)[seed % len(_BODIES)]
    head, *choices = _BODIES[family].split("{")
    for each in choices:
        options, _, rest = each.partition("}")
        head += rng.choice(options.split("|")) + rest
    blocks = {name: rng.choice((16, 32, 64)) for name in "MNK" if name in head}
    body = "".join(f"    {line}\n" for line in head.split("\n") if line)
    source = f"@triton.jit\ndef kernel(x, y, out, n, {', '.join(f'{each}: tl.constexpr' for each in blocks)}):\n{body}"
    return Shaped(family, dict.fromkeys(("x", "y", "out"), rng.choice(("fp16", "bf16", "fp32"))), blocks, source)
