"""One cause gives one finding, and what tal merely cannot rule out is left to `tal status`."""

import re
from textwrap import indent

import pytest

from tests.command import run_in_process
from tests.marked import FIXTURES, HEADER, marks_of, options_of
from triton_ascend_lint import check

SUMS = """\
@triton.jit
def sums(a, b, c, out, B: tl.constexpr):
    at = tl.arange(0, B)
    x, y, z = tl.load(a + at), tl.load(b + at), tl.load(c + at)
    tl.store(out, tl.sum(x * 0.5, 0))
    tl.store(out + 1, tl.sum(y * 0.5, 0))
    tl.store(out + 2, tl.sum(z * 0.5, 0))
    tl.store(out + 3, tl.sum(x * y, 0))
"""
COMPARES = """\
@triton.jit
def clip(x, out, n, m):
    at = tl.arange(0, 128)
    value = tl.where(at < n, tl.load(x + at).to(tl.float32), 0.0)
    value = tl.where(at < m, value, 1.0)
    tl.store(out + at, value)
"""
WHOLE_AXIS = """\
@triton.jit
def double(x, {name}, B: tl.constexpr):
    at = tl.arange(0, B)
    tl.store(x + at, tl.load(x + at, mask=at < {name}) * 2, mask=at < {name})


def run(x):
    double[(x.shape[0],)](x.half(), x.shape[-1], triton.next_power_of_2(x.shape[-1]))
"""
MARKED = [
    path
    for folder in ("field", "cases", "guide")
    for path in sorted((FIXTURES / folder).rglob("*.py"))
    if re.search("# expect:.*TAL50[126]", path.read_text(encoding="utf-8"))
]


@pytest.fixture
def kernel(tmp_path):
    def write(text):
        path = tmp_path / "kernel.py"
        path.write_text(HEADER + text, encoding="utf-8")
        return path

    return write


def tal(*args):
    return run_in_process(*args, "--isolated", "--no-cache")


def places(findings, code):
    same = lambda each: [note.span.line for note in each.notes if note.message == "the same here"]  # noqa: E731
    return [[each.span.line, *same(each)] for each in findings if each.code == code]


def test_sums_that_share_a_pointer_are_one_finding(kernel):
    assert places(check(kernel(SUMS)), "TAL102") == [[10, 11, 13], [12]]


def test_a_suppression_takes_out_only_its_own_place(kernel):
    text = SUMS.replace("x * 0.5, 0))", "x * 0.5, 0))  # tal: ignore[TAL102]")
    found = check(kernel(text))
    assert places(found, "TAL102") == [[11, 13], [12]]
    assert not places(found, "TAL002")


def test_a_baseline_accepts_each_place_and_shows_a_new_one(kernel, tmp_path):
    path, baseline = kernel(SUMS), tmp_path / "accepted.json"
    tal("check", path, "--write-baseline", baseline)
    kernel(SUMS + "    tl.store(out + 4, tl.sum(x * 3.0, 0))\n")
    assert tal("check", path, "--baseline", baseline, "--format", "concise").out.count("kernel.py:14:") == 1


def test_tal401_is_reported_once_and_not_where_tal402_is(kernel):
    found = check(kernel(COMPARES))
    assert places(found, "TAL401") == [[9, 10]]
    assert len(next(each for each in found if each.code == "TAL401").fix.edits) == 2
    found = check(kernel(COMPARES.replace("at < m", "at.to(tl.int64) < m")))
    assert (places(found, "TAL401"), places(found, "TAL402")) == ([[9]], [[10]])


def test_a_fix_mends_every_place_and_counts_one_finding(kernel):
    path = kernel(COMPARES)
    assert "Fixed 1 finding " in tal("check", path, "--fix").err
    assert path.read_text().count("at.to(tl.float32) <") == 2


@pytest.mark.parametrize(("name", "is_shown"), [("vocab_size", True), ("head_dim", False), ("n", False)])
def test_an_overflow_is_shown_at_a_size_that_models_have(kernel, name, is_shown):
    path = kernel(WHOLE_AXIS.format(name=name))
    assert bool(places(check(path), "TAL501")) == is_shown
    assert places(check(path, extend_select="TAL501"), "TAL501")


def test_a_grid_that_only_some_releases_refuse_is_left_to_status(kernel):
    path = kernel(WHOLE_AXIS.format(name="n"))
    assert not places(check(path), "TAL502")
    assert places(check(path, release="3.2.1"), "TAL502")
    (row,) = tal("status", path, "--format", "json").json
    assert row["status"] == "partly-checked"
    assert any("TAL502" in each for each in row["unchecked"])


@pytest.mark.parametrize("path", MARKED, ids=lambda path: path.name)
def test_no_marked_case_is_held_back(path):
    text = path.read_text(encoding="utf-8")
    found = check(path, **{name: value for name, value in options_of(text).items() if name != "min_severity"})
    assert {code for _, code in marks_of(text) if code.startswith("TAL5")} <= {each.code for each in found}


def test_an_access_out_of_bounds_is_not_also_reported_for_its_mask(kernel):
    path = kernel(
        "@triton.jit\ndef copy(x, out, n):\n    at = tl.arange(0, 64)\n"
        "    tl.store(out + at, tl.load(x + at, mask=at < n, other=0.0))\n\n\n"
        "def run(x):\n    copy[(1,)](x, torch.zeros(50), 50)\n"
    )
    assert [each.code for each in check(path, select="TAL3")] == ["TAL309"]
    assert [each.code for each in check(path, select="TAL307")] == ["TAL307"]


def test_one_short_buffer_is_one_finding_and_each_access_has_its_own_suppression(kernel):
    text = (
        "@triton.jit\ndef fill(out):\n    tl.store(out + 8, 0.0){comment}\n    tl.store(out + 9, 0.0)\n\n\n"
        "def run():\n    fill[(1,)](torch.zeros(8))\n"
    )
    assert places(check(kernel(text.format(comment=""))), "TAL309") == [[8, 9]]
    assert places(check(kernel(text.format(comment="  # tal: ignore[TAL309]"))), "TAL309") == [[9]]


ONE_CAUSE = {
    "TAL201": "tl.store(out, tl.load(src).to(tl.float64))\ntl.store(out + 1, tl.load(src + 1).to(tl.float64))",
    "TAL202": "a = at.to(tl.uint32)\nb = (at + n).to(tl.uint32)\ntl.store(out + at, (a < b).to(tl.int8))",
    "TAL204": "tl.store(out, tl.load(src).to(tl.float8e5))\ntl.store(out + 1, tl.load(src).to(tl.float8e4nv))",
    "TAL601": "tl.store(out, x[0])\ntl.store(out + 1, x[1])",
    "TAL303": "top = tl.max(x, 0)\ntl.store(out, top + tl.min(x, 0))",
    "TAL308": "i = tl.load(out + at // n, at < n)\ntl.store(src + at, tl.load(src + at * n + i, at < n))",
}


def with_body(body):
    head = "at = tl.arange(0, B)\nx = tl.load(src + at, mask=at < n, other=0.0).to(tl.float32)\n"
    return "@triton.jit\ndef kernel(src, out, n, B: tl.constexpr):\n" + indent(head + body, "    ") + "\n"


@pytest.mark.parametrize("code", ONE_CAUSE)
def test_one_slip_in_two_places_is_one_finding(kernel, code):
    assert [len(each) for each in places(check(kernel(with_body(ONE_CAUSE[code]))), code)] == [2]


def test_a_place_that_a_note_shows_is_not_noted_again(kernel):
    text = with_body("inside = n > at\ny = tl.load(src + at, mask=inside)\ntl.store(out + at, y, mask=inside)")
    (found,) = (each for each in check(kernel(text)) if each.code == "TAL308")
    assert [note.message for note in found.notes][1:] == ["this write loses its mask too, and rewrites those lanes"]


def test_a_doubt_about_speed_leaves_a_kernel_partly_checked(kernel):
    text = with_body(
        "for i in range(n):\n    x = tl.where(at.to(tl.int64) == i, 0.0, x)\ntl.store(out + at, x, mask=at < n)"
    )
    (row,) = tal("status", kernel(text), "--format", "json").json
    assert (row["status"], row["codes"]) == ("partly-checked", ["TAL401", "TAL402"])


def test_a_mask_that_is_lost_to_a_wrap_is_mended_on_the_wrapped_axis(kernel):
    tile = "src + at[:, None] * n + (at % n)[None, :]"
    text = with_body(f"tl.store(out + at, tl.max(tl.load({tile}, mask=at[:, None] < n), 0))")
    (found,) = (each for each in check(kernel(text)) if each.code == "TAL308")
    assert found.help.startswith("mask the other axis")


def test_unrolled_tiles_of_one_buffer_are_one_finding():
    found = check(FIXTURES / "rules" / "tal303_unrolled.py", select=["TAL303"])
    assert [each.kernel for each in found] == ["two_tiles_a_step", "two_buffers", "two_buffers"]
