"""Record one rendering of each fault. After rewording one, run `python -m tests.tools.messages` and read the diff."""

import json
import tempfile
from pathlib import Path
from unittest import mock

from tests.command import WRONG
from tests.marked import FIXTURES, checked, findings_of
from tests.notebooks import jupyter
from tests.tools.generated import kernel

ROOT = FIXTURES.parent
RECORDED = ROOT / "tests" / "recorded" / "messages.json"
#: Fixtures that are too large or too odd to keep as files.
UNREADABLE = {
    "large": (WRONG + "#" * (5 << 20)).encode(),
    "nul": (WRONG + "\0").encode(),
    "gbk": ("# 求和\n" + WRONG).encode("gbk"),
    "coding": ("# coding: klingon\n" + WRONG).encode(),
    "surrogate": ("# coding: raw_unicode_escape\n# \\ud800\n" + WRONG).encode(),
    "brackets": kernel("    x = " + "(" * 300 + "x" + ")" * 300 + "\n").encode(),
    "negations": kernel("    x = " + "-" * 50_000 + "x\n").encode(),
}
#: Some of these count only when the file is named.
DOCUMENTS = {
    "cut.ipynb": jupyter([WRONG])[:-40],
    "gbk.ipynb": jupyter(["# 求和\n" + WRONG]).decode().encode("gbk"),
    "large.ipynb": jupyter([WRONG + "#" * (5 << 20)]),
    "shell.ipynb": jupyter(["%%bash\n" + WRONG]),
    "notebook.txt": jupyter([WRONG]),
    "prose.md": b"Write @triton.jit above it.\n",
}


def all_findings():
    paths = [path for folder in ("rules", "guide") for path in sorted((FIXTURES / folder).rglob("*.py"))]
    found = [each for path in paths for each in findings_of(path, isolated=True)]
    with tempfile.TemporaryDirectory() as folder:
        for name, data in UNREADABLE.items():
            (Path(folder) / f"{name}.py").write_bytes(data)
        found += checked(folder, isolated=True).findings
        for name, data in DOCUMENTS.items():
            (Path(folder) / name).write_bytes(data)
            found += checked(Path(folder) / name, isolated=True).findings
        # How deep a file must be to exhaust the stack depends on the Python, so the exhaustion is staged.
        with mock.patch("triton_ascend_lint.run.analyse.load_module", side_effect=RecursionError):
            return found + checked(Path(folder) / "nul.py", isolated=True).findings


def renderings(findings):
    """The first finding of each fault, and a doubtful one only if there is no other."""
    first = {each.message.id: each for each in sorted(findings, key=lambda each: each.is_doubtful)[::-1]}
    return {
        id: {"code": each.code, "message": each.message, "help": each.help, "notes": [n.message for n in each.notes]}
        for id, each in sorted(first.items(), key=lambda item: (item[1].code, item[0]))
    }


if __name__ == "__main__":
    RECORDED.write_text(json.dumps(renderings(all_findings()), indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
