"""The mean of the positive values in each row, as it is written for a GPU. `docs/porting.md` ports it."""

import torch
import triton
import triton.language as tl


@triton.jit
def mean_rows(x_ptr, out_ptr, n_rows, n_cols, ROWS: tl.constexpr, COLS: tl.constexpr):
    rows = tl.program_id(0) * ROWS + tl.arange(0, ROWS)
    cols = tl.arange(0, COLS)
    live = (rows[:, None] < n_rows) & (cols[None, :] < n_cols)
    x = tl.load(x_ptr + rows[:, None] * n_cols + cols[None, :], mask=live, other=0.0)
    total = tl.sum(tl.maximum(x.to(tl.float32), 0.0), 1)
    tl.store(out_ptr + rows, total / tl.sum(x > 0, 1), mask=rows < n_rows)


def positive_mean(x):
    assert x.is_cuda
    n_rows, n_cols = x.shape
    out = torch.empty(n_rows, dtype=torch.float32, device=x.device)
    mean_rows[(triton.cdiv(n_rows, 32),)](x, out, n_rows, n_cols, ROWS=32, COLS=triton.next_power_of_2(n_cols))
    return out
