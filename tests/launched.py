"""Ask what dtype a piece of host code passes to a kernel."""

from tests.marked import HEADER
from triton_ascend_lint.config.reading import Configs, Overrides
from triton_ascend_lint.run.inspection import inspect
from triton_ascend_lint.run.runner import Run
from triton_ascend_lint.target.dtypes import in_order

KERNEL = (
    "@triton.jit\ndef kernel(p, B: tl.constexpr = 8):\n    tl.store(p, tl.sum(tl.load(p + tl.arange(0, B)), 0))\n\n\n"
)


def passed_dtypes(host_code, folder):
    """The dtypes of `p` over all launches of `kernel`, such as "fp16 fp32", with "caller" if some caller picks it."""
    path = folder / "launched.py"
    path.write_text(HEADER + KERNEL + host_code + "\n", encoding="utf-8")
    inspection = inspect(Run(Configs(Overrides(isolated=True)), {}), str(path))
    found = [trace.parameters["p"].result.types for trace in next(iter(inspection.kernels.values()))]
    stated = in_order({dtype for each in found for dtype in each.stated})
    return " ".join([*stated, *["caller"] * any(each.callers for each in found)])
