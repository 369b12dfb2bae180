"""The model of the lowering against the compiler's recorded answers, and the fixes against the model."""

import shutil

import pytest

from tests.marked import FIXTURES, HEADER, check_text, findings_of
from tests.test_fixtures import fixed
from tests.tools.lowering import fetching_accesses, recorded, sites_of
from tests.tools.lowering_patterns import PATTERNS
from triton_ascend_lint import check

#: The model leaves out some of what the compiler does in these. It may not name what is not there.
MISSED_IN_PART = {
    "ld_unsigned_mask",
    "ld_carried_gather",
    "ld_carried_rows",
    "ld_searched",
    "i64_cumsum_axis0",
    "st_same_on_both_sides",
}
FRAGILE = FIXTURES / "lowering" / "fragile_masks.py"
FIXED = sorted({each.with_name(each.name.split(".")[0] + ".py") for each in FIXTURES.rglob("*.fixed")})


def test_the_recording_is_of_todays_patterns():
    assert {each["name"]: each["pattern"] for each in recorded()} == PATTERNS


@pytest.mark.parametrize("answer", [each for each in recorded() if each["slow"]], ids=lambda each: each["name"])
def test_the_model_names_what_the_compiler_does(answer, tmp_path):
    for chip, real, named in sites_of(answer, tmp_path):
        assert named <= real if answer["name"] in MISSED_IN_PART else named == real, chip


@pytest.mark.parametrize("path", [FRAGILE, *FIXED], ids=lambda path: path.name)
def test_no_fix_makes_the_compiler_drop_a_mask(path, tmp_path):
    copy = shutil.copy(path, tmp_path / path.name)
    before = fetching_accesses(copy)
    copy.write_bytes(fixed(copy, unsafe=True))
    assert not fetching_accesses(copy) - before


def test_each_fragile_mask_is_beside_a_finding():
    kernels = FRAGILE.read_text(encoding="utf-8").count("@triton.jit")
    found = findings_of(FRAGILE, select=["TAL111", "TAL401", "TAL404", "TAL405"])
    assert len({each.kernel for each in found}) == kernels


def test_one_cause_is_one_finding_through_another_files_helper(tmp_path):
    (tmp_path / "lib.py").write_text(HEADER + "@triton.jit\ndef get(p, m):\n    return tl.load(p, mask=m)\n")
    text = """from lib import get
@triton.jit
def add(x, y, n):
    at = tl.program_id(0) * 64 + tl.arange(0, 64)
    inside = n > at
    a = get(x + at, inside)
    b = get(y + at, inside)
    tl.store(x + at, a + b, mask=at < n)
"""
    (tmp_path / "kernel.py").write_text(HEADER + text)
    (found,) = check(tmp_path / "kernel.py", select=["TAL308"])
    assert found.span.line == 11 and 12 in [each.span.line for each in found.notes]


def test_no_mask_is_dropped_on_an_address_that_does_not_compile(tmp_path):
    text = """@triton.jit
def top(x, n, B: tl.constexpr):
    at = tl.arange(0, B).to(tl.float32)
    tl.store(x, tl.max(tl.load(x + at, mask=at < n, other=float("-inf"))))
"""
    assert [each.code for each in check_text(text, tmp_path, select=["TAL210", "TAL308"])] == ["TAL210"]


def test_a_dropped_mask_shows_when_the_surer_rule_is_off(tmp_path):
    text = """@triton.jit
def shift(x, out, B: tl.constexpr):
    at = tl.arange(0, B)
    tl.store(out + at, tl.load(x + at - 2, mask=at - 2 >= 0, other=0.0))
"""
    (path := tmp_path / "kernel.py").write_text(HEADER + text)
    assert [each.code for each in check(path, select=["TAL308", "TAL309"])] == ["TAL309"]
    assert [each.code for each in check(path, select=["TAL308"])] == ["TAL308"]


def test_a_kept_bound_covers_a_dropped_one_on_a_multiple_of_its_index(tmp_path):
    text = """@triton.jit
def half(x, n):
    at = tl.arange(0, 64)
    tl.store(x + at * 2, 0.0, mask=(at < n) & (at * 2 < 64))
"""
    found = {each: check_text(text, tmp_path, select=["TAL308"], release=each) for each in ("3.2.0", "3.6")}
    assert found["3.2.0"] and not found["3.6"]
