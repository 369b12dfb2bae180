"""Which releases and chips a run is for, and what the user is told of that."""

import json

import pytest

from tests.command import CLEAN, WRONG, codes
from tests.marked import HEADER
from tests.tools import release as tool
from triton_ascend_lint.config.reading import Configs, Overrides
from triton_ascend_lint.target.release import RELEASES

SETUP_PY = "import os\nos.remove('k.py')\nsetup(extras_require={{'npu': ['torch', '{}']}})\n"


def target(folder, **overrides):
    return Configs(Overrides(**overrides)).for_folder(str(folder)).target


def releases(folder, **overrides):
    return " ".join(each.name for each in target(folder, **overrides).releases)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("triton-ascend===3.6.0.post2", "3.6"),
        ("Triton_Ascend[dev] == 3.2.1 ; platform_machine == 'aarch64'  # NPU", "3.2.1"),
        ("triton-ascend>=3.2.1", "3.2.1 3.2.2 3.6"),
        ("triton-ascend>=3.2,<3.6,!=3.2.1", "3.2.0 3.2.2"),
        ("triton-ascend~=3.2.1", "3.2.1 3.2.2"),
        ("triton-ascend==3.2.*", "3.2.0 3.2.1 3.2.2"),
        ("triton-ascend>3.6.0", "3.6"),
        ("triton-ascend==3.2.0rc4 \\\n    --hash=sha256:00", "3.2.0"),
        ("triton-ascend==3.5.0", "3.5"),
        ("triton-ascend==3.2.0; python_version<'3.10'\ntriton-ascend==3.6.0; python_version>='3.10'", "3.2.0 3.6"),
        ("triton-ascend @ file:///w/triton_ascend-3.2.2-cp311-cp311-linux_aarch64.whl", "3.2.2"),
        ("triton-ascend==3.2.3", "3.2.2"),
        ("triton-ascend>=3.7", "3.6"),
        ("triton-ascend", "3.2.0 3.2.1 3.2.2 3.6"),
        ("# triton-ascend==3.2.0\ntriton-ascend-lint==3.2.0\ntriton-ascend=3", "3.2.0 3.2.1 3.2.2 3.6"),
    ],
)
def test_a_pin_selects_what_it_admits(project, tmp_path, line, expected):
    project("requirements-npu.txt", line + "\n")
    assert releases(tmp_path / "ops") == expected


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pyproject.toml", '[build-system]\nrequires = ["triton-ascend==3.2.2"]\n'),
        ("pyproject.toml", '[project.optional-dependencies]\nnpu = ["triton-ascend (==3.2.2)"]\n'),
        ("pyproject.toml", '[tool.poetry.dependencies]\ntriton-ascend = {version = "~3.2.2"}\n'),
        ("setup.cfg", "[options]\ninstall_requires =\n    torch\n    triton-ascend==3.2.2\n"),
        ("setup.py", SETUP_PY.format("triton-ascend==3.2.2")),
        ("requirements/npu.txt", "triton-ascend==3.2.2\r\n".encode("utf-16")),
    ],
)
def test_where_a_pin_stands(project, tmp_path, name, text):
    project(name, text)
    kernel = project("k.py", CLEAN)
    assert releases(tmp_path) == "3.2.2" and kernel.exists()


def test_files_narrow_each_other(project, tmp_path):
    project("setup.py", SETUP_PY.format("triton-ascend>=3.2"))
    project("requirements.txt", "triton-ascend==3.2.1\n")
    assert releases(tmp_path) == "3.2.1"


@pytest.mark.parametrize(
    ("pin", "config", "flags", "notice"),
    [
        ("", "", [], "No triton-ascend pin was found"),
        ("==3.9.0", "", [], "requirements.txt pins triton-ascend==3.9.0, which this tal does not know"),
        ("==3.6.0", "release = '3.2.1'", [], "pins triton-ascend==3.6.0, but the config selects release 3.2.1."),
        (">=3.2", "release = '3.2.1'", [], ""),
        ("==3.6.0", "", [], ""),
        ("==3.6.0", "", ["--release", "3.2.0"], ""),
    ],
)
def test_the_summary_says_once_how_the_release_was_chosen(tal, project, pin, config, flags, notice):
    for name, text in {
        "a/k.py": CLEAN,
        "b/k.py": CLEAN,
        "tal.toml": config,
        "requirements.txt": f"triton-ascend{pin}",
    }.items():
        project(name, text)
    for _ in ("cold", "cached"):
        *notices, unlaunched, _ = tal("check", *flags).err.splitlines()
        assert unlaunched.startswith("2 kernels could only be partly checked")
        assert [notice in each for each in notices] == [True] * bool(notice)


@pytest.mark.parametrize(
    ("word", "name"), [("HEAD", "3.6"), ("3.6.0.post2", "3.6"), ("3.5.0", "3.5"), ("3.2.2", "3.2.2")]
)
def test_a_message_names_the_chosen_release(tal, project, word, name):
    project("k.py", CLEAN.replace("tl.sum", "tl.total"))
    assert f"release {name} lacks `tl.total`" in tal("check", "--release", word).out


@pytest.mark.parametrize(
    ("word", "chip"),
    [("Ascend910B3", "a2"), ("910b", "a2"), ("910_93", "a3"), ("Ascend910_9391", "a3"), ("Ascend950PR", "910_95")],
)
def test_chips_as_the_compiler_spells_them(tmp_path, word, chip):
    assert [each.name for each in target(tmp_path, chip=word).chips] == [chip]


def test_a_chip_that_toml_reads_as_a_number(project, tmp_path):
    project("tal.toml", "chip = [910_93, 910_95]\n")
    assert [each.name for each in target(tmp_path).chips] == ["a3", "910_95"]


@pytest.mark.parametrize(("word", "cause"), [("Ascend310P3", "is not supported"), ("910_94", "unknown chip")])
def test_no_other_chip_is_suggested(tal, word, cause):
    ran = tal("check", "--chip", word)
    assert ran.status == 2 and cause in ran.err and "did you mean" not in ran.err


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (WRONG.replace("x.half()", "x.to(torch.int8)"), "TAL103"),
        (CLEAN.replace("tl.sum(x,", "tl.sum(x > 0,"), "TAL104"),
        (CLEAN.replace("other=0.0", "care_padding=False"), "TAL301"),
    ],
)
def test_a_wrong_result_in_some_releases_fails_a_run_with_no_flags(tal, project, text, code):
    project("k.py", text)
    ran = tal("check", "--format", "json", "--ignore", "TAL606")
    assert ran.status == 1 and [(each["code"], each["severity"]) for each in ran.json] == [(code, "error")]
    assert ran.json[0]["message"].endswith("(in releases 3.2.0, 3.2.1 and 3.2.2)")
    assert code not in codes("--release", "3.6")


def test_every_release_has_a_table():
    assert {each.stem for each in tool.TABLES.glob("*.json")} == set(RELEASES)


def test_a_table_is_written_from_source(project, tmp_path):
    cann = "third_party/ascend/language/cann"
    files = {
        "python/triton/language/__init__.py": "from . import math\nfrom .math import exp\n",
        "python/triton/language/core.py": "class tensor:\n    def to(self, dtype, _semantic=None): ...\n",
        "python/triton/language/math.py": "@_check_dtype(dtypes=['fp32'])\n@core._tensor_member_fn\ndef exp(x): ...\n",
        "python/triton/runtime/autotuner.py": "class Config:\n    def __init__(self, kwargs, num_warps=4): ...\n",
        "third_party/ascend/backend/compiler.py": "class NPUOptions:\n    multibuffer: bool = True\n",
        f"{cann}/__init__.py": "from triton.language import math\nfrom . import libdevice\nlibdevice.exp = math.exp\n",
        f"{cann}/libdevice.py": HEADER,
        f"{cann}/extension/__init__.py": "def cast(input, dtype, *, overflow_mode=None): ...\n",
    }
    for name, text in files.items():
        project(name, text)
    table = json.loads(tool.as_text(tool.table_of(tmp_path)))
    assert table["modules"]["tensor methods"] == {"exp": [], "to": ["dtype"]}
    assert table["modules"][f"{tool.BACK_END}.extension"] == {"cast": ["input", "dtype", "overflow_mode"]}
    assert table["dtypes"][f"{tool.BACK_END}.libdevice.exp"] == ["fp32"]
    assert (table["options"], table["config"]) == (["multibuffer"], ["kwargs", "num_warps"])
