"""Every fixture gives exactly its marked findings, and its fixes settle."""

import re
import shutil

import pytest

from tests.marked import FIXTURES, checked, findings_of, marks_of, options_of
from triton_ascend_lint.fixes.applying import fix_files

MARKED = sorted(path for folder in ("rules", "guide", "projects") for path in (FIXTURES / folder).rglob("*.py"))
FIELD = sorted((FIXTURES / "field").glob("*_bad.py"))
SNAPSHOTS = sorted(FIXTURES.rglob("*.fixed"))


def name(path):
    return path.relative_to(FIXTURES).as_posix()


def fixed(path, unsafe):
    options = options_of(path.read_text(encoding="utf-8"))
    changed, faults = fix_files(
        {str(path): path.read_bytes()},
        lambda sources, paths: checked(paths, sources=sources, **options),
        lambda result: [each for each in result if each.fix and (unsafe or each.fix.safe)],
    )
    assert not faults
    return changed[str(path)].after if changed else path.read_bytes()


@pytest.mark.parametrize("path", MARKED, ids=name)
def test_marked_findings(path):
    marks = marks_of(path.read_text(encoding="utf-8"))
    assert all(marks.values()), "every mark states its severity, as in `TAL101:error`"
    judged = {code for _, code in marks} | set(re.findall(r"TAL\d+", path.name.upper()))
    found = [each for each in findings_of(path) if each.severity != "hint" or each.code in judged]
    assert {(each.span.line, each.code) for each in found} == set(marks)
    for each in found:
        assert marks[each.span.line, each.code] == ("doubt" if each.is_doubtful else each.severity), each
        assert each.help or each.is_doubtful, each
        assert each.message and "\n" not in each.message and not each.message.endswith("."), each


@pytest.mark.parametrize("path", [each for each in MARKED + FIELD if "projects" not in each.parts], ids=name)
def test_fixes_settle_and_add_no_fault(path, tmp_path):
    copy = shutil.copy(path, tmp_path / path.name)
    before = {(each.kernel, each.code) for each in findings_of(copy)}
    copy.write_bytes(fixed(copy, unsafe=True))
    after = findings_of(copy)
    assert not [each for each in after if each.fix]
    assert {(each.kernel, each.code) for each in after if each.severity != "hint" and each.code != "TAL002"} <= before


@pytest.mark.parametrize("snapshot", SNAPSHOTS, ids=name)
def test_fix_snapshot(snapshot):
    """`NAME.safe.fixed` is `NAME.py` after `--fix`, and `NAME.unsafe.fixed` is it after `--unsafe-fixes` too."""
    stem, safety, _ = snapshot.name.rsplit(".", 2)
    assert fixed(snapshot.with_name(stem + ".py"), safety == "unsafe") == snapshot.read_bytes()
