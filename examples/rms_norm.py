import torch
import triton
import triton.language as tl


@triton.jit
def rms_kernel(x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    cols = tl.arange(0, BLOCK)
    x = tl.load(x_ptr + cols, mask=cols < n, other=0.0)
    variance = tl.sum(x * x, axis=0) / n
    tl.store(out_ptr + cols, x / tl.sqrt(variance + 1e-6), mask=cols < n)


def rms_norm(x):
    out = torch.empty_like(x, dtype=torch.float16)
    rms_kernel[(1,)](x.half(), out, x.numel(), BLOCK=4096)
    return out
