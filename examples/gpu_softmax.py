"""A softmax as it is written for a GPU. `docs/porting.md` ports it."""

import torch
import triton
import triton.language as tl


@triton.jit
def softmax_rows(x_ptr, out_ptr, n_rows, n_cols, ROWS: tl.constexpr, COLS: tl.constexpr):
    rows = tl.program_id(0) * ROWS + tl.arange(0, ROWS)[:, None]
    cols = tl.arange(0, COLS)[None, :]
    live = (rows < n_rows) & (cols < n_cols)
    x = tl.load(x_ptr + rows * n_cols + cols, mask=live, other=-float("inf"))
    weights = tl.exp(x.to(tl.float32) - tl.max(x, 1)[:, None])
    tl.store(out_ptr + rows * n_cols + cols, weights / tl.sum(weights, 1)[:, None], mask=live)


def softmax(x):
    assert x.is_cuda
    n_rows, n_cols = x.shape
    out = torch.empty_like(x)
    softmax_rows[(triton.cdiv(n_rows, 32),)](x, out, n_rows, n_cols, ROWS=32, COLS=triton.next_power_of_2(n_cols))
    return out
