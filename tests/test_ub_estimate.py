"""The UB estimate that `tal inspect` shows, and the numbers in a TAL501 finding."""

import pytest

from tests.marked import FIXTURES, HEADER, check_text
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
        (FLOATS, 12288, 98304, "96 KiB of 192 KiB, which is only a lower bound"),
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


WIDENING = """@triton.jit
def total(x, y, B: tl.constexpr):
    tl.store(y, tl.sum(tl.load(x + tl.arange(0, B)).to(tl.float32{}), 0))


def run(x, y):
    total[(1,)](x.half(), y.float(), 65536)
"""


def test_a_cast_that_says_it_is_no_bitcast_takes_room(tmp_path):
    plain, explicit = (
        [each.message for each in check_text(WIDENING.format(option), tmp_path, select="TAL501", release="3.6")]
        for option in ("", ", bitcast=False")
    )
    assert plain and explicit == plain


STRIDED = """@triton.jit
def pick(x, y, B: tl.constexpr):
    at = tl.arange(0, B)
    tl.store(y + 3 * at, tl.load(x + at))


def run(x, y):
    pick[(1,)](x.float(), y.float(), 8192{})
"""


@pytest.mark.parametrize(
    ("option", "target", "severities"),
    [
        ("", {"release": "3.2.0"}, ["error"]),
        ("", {}, ["hint"]),
        ("", {"release": "3.6"}, []),
        ("", {"release": "3.2.0", "chip": "910_95"}, []),
        (", enable_ubuf_saving=True", {"release": "3.2.0"}, []),
    ],
)
def test_padding_counts_only_where_it_was_seen(option, target, severities, tmp_path):
    found = check_text(STRIDED.format(option), tmp_path, select="TAL501", **{"chip": "a2", **target})
    assert [each.severity for each in found] == severities


@pytest.mark.parametrize(
    ("test", "size"),
    [("width >= 512", 511), ("width > 512", 512), ("500 < width", 500), ("columns > 512", 512), ("columns >= 512", 0)],
)
def test_sizes_just_below_a_threshold_are_tried(test, size, tmp_path):
    text = (FIXTURES / "cases" / "rejected" / "ub_threshold_gap_bad.py").read_text(encoding="utf-8")
    found = check_text(text.replace("cols", "columns").replace("width >= 512", test), tmp_path, select="TAL501")
    assert [f"at {size}," in each.message for each in found] == [True] * bool(size)


def test_an_operand_of_a_product_does_not_wait_in_the_ub(tmp_path):
    text = """@triton.jit
def product(x, y, out, n, K: tl.constexpr):
    rows, ks = tl.arange(0, 32), tl.arange(0, K)
    left = tl.load(x + rows[:, None] * n + ks[None, :]) * 2.0
    right = tl.load(y + ks[:, None] * n + rows[None, :]) * 2.0
    tl.store(out + rows[:, None] * n + rows[None, :], tl.dot(left, right))


def run(x, y, out, n):
    product[(1,)](x.float(), y.float(), out.float(), n, 2048)
"""
    assert not check_text(text, tmp_path, select="TAL501", chip="a2")


@pytest.mark.parametrize(("side", "depth", "largest"), [(256, 32, ["int32[256, 256]"]), (64, 4096, [])])
def test_an_integer_accumulator_shows_the_dtypes_of_a_product(side, depth, largest, tmp_path):
    text = f"""@triton.jit
def product(x, y, out, n):
    rows, ks = tl.arange(0, {side}), tl.arange(0, {depth})
    total = tl.zeros(({side}, {side}), tl.int32)
    for step in range(n):
        left = tl.load(x + step + rows[:, None] * n + ks[None, :])
        total = tl.dot(left, tl.load(y + step + ks[:, None] * n + rows[None, :]), total, out_dtype=tl.int32)
    tl.store(out + rows[:, None] * n + rows[None, :], total)
"""
    found = check_text(text, tmp_path, select="TAL506", chip="a2")
    assert [each.message.split("the largest: ")[1].split(";")[0] for each in found] == largest
