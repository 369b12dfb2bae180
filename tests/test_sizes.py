"""Sizes that the user states reach the host code and the kernel, from a comment, the config or a flag."""

import pytest

from tests.command import codes
from tests.marked import HEADER

ROW = (
    HEADER
    + """{kernel}
@triton.jit
def row(x_ptr, n_cols, BLOCK: tl.constexpr):
    at = tl.arange(0, BLOCK)
    tl.store(x_ptr + at, tl.load(x_ptr + at, mask=at < n_cols).to(tl.float32) * 2, mask=at < n_cols)


{wrapper}
def run(x):
    hidden = x.shape[-1]
    row[(1,)](x.float(), hidden, triton.next_power_of_2(hidden))
"""
)


def overflow(tal, project, kernel="", wrapper="", config="", flags=()):
    project("k.py", ROW.format(kernel=kernel, wrapper=wrapper))
    project("tal.toml", config)
    found = tal("check", "--format", "json", "--extend-select", "TAL501", *flags).json
    assert {each["code"] for each in found} <= {"TAL501"}
    return found[0]["severity"] if found else None


@pytest.mark.parametrize(
    ("size", "severity"), [("=4096", None), ("<=8192", None), ("=100000", "error"), ("<=100000", "warning")]
)
def test_each_way_to_state_a_size(tal, project, size, severity):
    assert overflow(tal, project) == "hint"
    assert overflow(tal, project, wrapper=f"# tal: size[hidden{size}]") == severity
    assert overflow(tal, project, kernel=f"# TAL： Size【n_cols {size}】") == severity
    assert overflow(tal, project, config=f'[sizes]\nhidden = "{size}"\n') == severity
    assert overflow(tal, project, flags=["--size", f"n_cols{size}"]) == severity


def test_a_comment_outranks_a_flag_and_a_flag_the_config(tal, project):
    assert overflow(tal, project, config="sizes = {hidden = 100_000}", flags=["--size", "hidden=64"]) is None
    assert overflow(tal, project, wrapper="# tal: size[hidden=64]", flags=["--size", "hidden=100000"]) is None


def test_a_kernel_with_no_launch(project):
    project("k.py", ROW.format(kernel="# tal: size[BLOCK=131072]", wrapper="").partition("def run")[0])
    assert codes() == ["TAL501"]


def test_a_comment_in_another_file_is_read_again(project):
    project("k.py", ROW.format(kernel="", wrapper=""))
    for size, expected in ((64, []), (100_000, ["TAL501"])):
        project(
            "api.py",
            f"from k import run\n# tal: size[width={size}]\ndef layer(x, width):\n    run(x.view(-1, width))\n",
        )
        assert codes("k.py") == expected


def test_a_contradicted_config_is_reported_where_the_code_contradicts_it(tal, project):
    project("k.py", ROW.format(kernel="", wrapper="").replace("x.shape[-1]", "512"))
    project("tal.toml", "[sizes]\nhidden = '<=256'\n")
    (finding,) = tal("check", "--format", "json").json
    assert (finding["code"], finding["line"]) == ("TAL002", 15) and "hidden=512" in finding["message"]


@pytest.mark.parametrize(
    ("config", "flags"),
    [
        ("sizes = {n = 'big'}", []),
        ("sizes = {n = true}", []),
        ("sizes = 3", []),
        ("", ["--size", "n"]),
        ("", ["--size", "n<4,n>8"]),
    ],
)
def test_a_malformed_setting_is_a_usage_error(tal, project, config, flags):
    project("tal.toml", config)
    ran = tal("check", *flags)
    assert ran.status == 2 and "size" in ran.err and ran.err.count("\n") == 1
