"""The code that launches a kernel works only with CUDA.

## Why it matters

A kernel that compiles for Ascend still cannot be launched by a wrapper that allocates on `"cuda"`, asserts `is_cuda`,
calls `torch.cuda`, or imports a package that needs a GPU. This rule is off in `tal check`, where it would report every
GPU kernel. `tal status` turns it on, which makes that command a plan for a port.

It reads the functions that hold a launch, and their file's imports. It is quiet under a test of the device or a `try`,
and where the file or one of its packages imports torch_npu's `transfer_to_npu`.

## Example

```python
@triton.jit
def clear(x_ptr):
    tl.store(x_ptr + tl.arange(0, 64), 0.0)

def run(like):
    out = torch.empty(64, device="cuda")
    clear[(1,)](out)
```

## Use instead

```python
@triton.jit
def clear(x_ptr):
    tl.store(x_ptr + tl.arange(0, 64), 0.0)

def run(like):
    out = torch.empty(64, device=like.device)
    clear[(1,)](out)
```
"""

from collections.abc import Iterator

from triton_ascend_lint.plugin import CheckedFile, Report, Severity, fault, rule, words


@rule("TAL605", "cuda-only", Severity.HINT, default=False)
def check(file: CheckedFile) -> Iterator[Report]:
    for site in file.cuda_uses():
        if site.is_expression:
            message = fault("cuda-only", "`{text}` works only with CUDA", text=" ".join(site.text.split()))
            advice = words('take the device from a tensor, or write `"npu"`, `is_npu` and `torch.npu`')
        else:
            message = fault("gpu-import", "this import works only with a GPU")
            advice = words("do without it on Ascend, and import it under a test of the device")
        # A function's launches stand or fall with it.
        launches = [each for each in file.launches if each.function.contains(site)]
        yield Report(site, message, advice, kernel=launches[0].kernel_name if launches else None, compile_failure=True)
