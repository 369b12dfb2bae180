"""What users wrote for commit 5cb0aa1, and what it wrote for them, still works.

The JSON files in `released/` are that commit's own output for these inputs. Never write them again with a later tal.
Kernels are kept as `.py.txt`, so that no formatter moves them.
"""

import json
import os
import shutil
from pathlib import Path

import pytest

RELEASED = Path(__file__).parent / "released"
KERNEL = "import triton\n\n\n@triton.jit\ndef k(x):\n    {}\n"
#: Files that get TAL001.
UNREADABLE = {
    "syntax": KERNEL.format("x = = 1").encode(),
    "nul": KERNEL.format("\0").encode(),
    "large": KERNEL.format("#" * (5 << 20)).encode(),
    "brackets": KERNEL.format("(" * 300 + ")" * 300).encode(),
    "coding": ("# coding: Klingon\n" + KERNEL.format("pass")).encode(),
    "gbk": KERNEL.format("pass  # 求和").encode("gbk"),
    "latin": KERNEL.format("pass  # é").encode("latin-1"),
    "utf16": KERNEL.format("pass").encode("utf-16"),
}
#: Their fingerprints told one wrong encoding from another, which took a guess at the encoding.
NEW_FINGERPRINTS = ("ops/latin.py", "ops/utf16.py")


def recorded(name):
    return json.loads((RELEASED / name).read_text(encoding="utf-8"))


def lay_out(folder):
    shutil.copytree(RELEASED / "project", folder, dirs_exist_ok=True)
    for path in list(folder.rglob("*.py.txt")):
        path.rename(path.with_suffix(""))
    for name, data in UNREADABLE.items():
        (folder / "ops" / f"{name}.py").write_bytes(data)


def install_plugins(site):
    shutil.copytree(RELEASED / "plugins", site, dirs_exist_ok=True)
    (info := site / "released-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: released\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[tal.rules]\nexample = tal_example\nmembers = tal_members\n")


@pytest.fixture
def check(tal_process, tmp_path, tmp_path_factory):
    """Runs `tal check` in the released project, with the released plugins."""
    lay_out(tmp_path)
    install_plugins(site := tmp_path_factory.mktemp("site"))
    path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(site)]))
    return lambda *arguments: tal_process("check", "--no-cache", *arguments, env={"PYTHONPATH": path})


def unaccepted(check, form):
    Path("tal-baseline.json").write_text('{"version": 1, "findings": []}')
    ran = check("--format", form)
    assert ran.returncode == 1, ran.stderr
    return json.loads(ran.stdout)


def test_the_config_the_comments_and_the_example_plugin_mean_the_same(check):
    def places(findings):
        keys = ("path", "line", "column", "code", "severity", "kernel")
        return sorted([str(each[key]) for key in keys] for each in findings)

    assert places(unaccepted(check, "json")) == places(recorded("findings.json"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_the_baseline_excuses_everything_and_nothing_in_it_is_stale(check, encoding):
    Path("ops/kernels.py").rename("ops/算子.py")
    for path in map(Path, ("tal.toml", "tal-baseline.json")):
        text = path.read_text(encoding="utf-8").replace("ops/kernels.py", "ops/算子.py")
        path.write_bytes(text.replace('skipped"]', 'skipped", "旧"]').replace("\n", "\r\n").encode(encoding))
    ran = check("--format", "json")
    assert (ran.returncode, json.loads(ran.stdout)) == (0, []) and b"stale" not in ran.stderr


def test_gitlab_fingerprints(check):
    def fingerprints(issues):
        return {each["fingerprint"] for each in issues if each["location"]["path"] not in NEW_FINGERPRINTS}

    assert fingerprints(unaccepted(check, "gitlab")) == fingerprints(recorded("gitlab.json"))


def test_sarif_fingerprints(check):
    def fingerprints(results):
        places = ((each["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], each) for each in results)
        return {
            item for uri, each in places if uri not in NEW_FINGERPRINTS for item in each["partialFingerprints"].items()
        }

    assert fingerprints(unaccepted(check, "sarif")["runs"][0]["results"]) == fingerprints(recorded("sarif.json"))


def test_every_member_of_the_plugin_api(check):
    shutil.copy(RELEASED / "members.py.txt", "members.py")
    ran = check("members.py", "--isolated", "--select", "MEM", "--format", "json")
    assert ran.returncode == 1, ran.stderr
    expected = recorded("members.json")
    assert [{key: each[key] for key in expected[0]} for each in json.loads(ran.stdout)] == expected
