"""The UB estimate that `tal inspect` shows, and the numbers in a TAL501 finding."""

import pytest

from tests.marked import HEADER, check_text
from triton_ascend_lint.config.reading import Configs, Overrides
from triton_ascend_lint.queries.ub import model as ub
from triton_ascend_lint.run.inspection import inspect
from triton_ascend_lint.run.runner import Run
from triton_ascend_lint.target.platforms import CHIPS

ADD = """@triton.jit
def add(x, y, n, B: tl.constexpr):
    for start in range(0, n, B):
        at = start + tl.arange(0, B)
        tl.store(x + at, tl.load(x + at, at < n) + tl.load(y + at, at < n), at < n)


def run(x, y, n):
    add[(1,)]({}, n, {})
"""
FLOATS = "x.float(), y.float()"


@pytest.mark.parametrize(
    ("tensors", "block", "size", "words"),
    [
        (FLOATS, 12288, 98304, "96 KiB of 192 KiB, which leaves room for double buffering"),
        (FLOATS, 24576, 196608, "192 KiB of 192 KiB, which leaves no room for double buffering"),
        (FLOATS, 32768, 262144, "256 KiB of 192 KiB, which overflows"),
        ("x, y", 1024, 4096, "4 KiB of 192 KiB in its smallest case"),
        (FLOATS, "n", None, "not known"),
    ],
)
def test_estimate(tensors, block, size, words, tmp_path):
    path = tmp_path / "add.py"
    path.write_text(HEADER + ADD.format(tensors, block), encoding="utf-8")
    ((trace,),) = inspect(Run(Configs(Overrides(isolated=True)), {}), str(path)).kernels.values()
    assert ub.estimate(trace, CHIPS["a2"]).bytes == size
    assert words in ub.describe(trace, CHIPS["a2"])


@pytest.mark.parametrize(("chip", "budget", "largest"), [("a2", 196608, 24576), ("910_95", 253952, 31744)])
def test_the_largest_block_that_a_finding_names_is_the_last_that_passes(chip, budget, largest, tmp_path):
    def findings(block):
        return check_text(ADD.format(FLOATS, block), tmp_path, select="TAL501", chip=chip)

    (finding,) = findings(65536)
    for part in ("524288 bytes", str(budget), "fp32[65536], fp32[65536]", f"`B` can be at most {largest}"):
        assert part in finding.message
    assert not findings(largest)
    assert findings(largest + 8)
