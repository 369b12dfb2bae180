"""What the editor's hover says about a value's padding."""

import pytest

from tests.marked import HEADER
from triton_ascend_lint.config.reading import Configs, Overrides
from triton_ascend_lint.padding.words import describe_padding
from triton_ascend_lint.run.inspection import inspect
from triton_ascend_lint.run.runner import Run

KERNEL = """@triton.jit
def kernel(src, m, n, B: tl.constexpr, FLAG: tl.constexpr):
    at = tl.arange(0, B)
    live = (at[:, None] < m) & (at[None, :] < n)
    tile = tl.load(src + at[:, None] * n + at[None, :], mask=live, care_padding=False)
    row = tl.load(src + at, mask=at < n, other=-float("inf"))
    value = {}
"""


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("at", ""),
        ("tl.max(row, 0)", ""),
        ("row", "lanes outside `at < n` along axis 0 hold -inf"),
        ("tl.exp(row)[None, :]", "lanes outside `at < n` along axis 1 hold 0"),
        ("tl.exp(row) - m", "lanes outside `at < n` along axis 0 hold a value computed from the padding"),
        ("tile", "lanes outside `live` along axes 0 and 1 hold undefined values"),
        ("tl.max(tile, 0)", "lanes outside `live` along axis 0 hold undefined values"),
        ("row if FLAG else tl.load(src + at)", "lanes outside `at < n` along axis 0 may hold -inf"),
    ],
)
def test_description(expression, words, tmp_path):
    path = tmp_path / "kernel.py"
    path.write_text(HEADER + KERNEL.format(expression), encoding="utf-8")
    names = inspect(Run(Configs(Overrides()), {}), str(path)).names
    (value,) = (each.visits[0].value for each in names if each.visits[0].name == "value")
    assert describe_padding(value) == words
