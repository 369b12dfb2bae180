"""Small kernels that each pin one behaviour.

`# expect: TAL101` wants a finding that covers that line or has a note there. `# quiet: TAL307` wants none in the file,
and a `NAME_good.py` gets none of the codes that `NAME_bad.py` expects. `# rejected` wants exactly one error,
which says that the kernel does not compile.
"""

import re

import pytest

from tests.marked import FIXTURES, findings_of

CASES = sorted([*(FIXTURES / "cases").rglob("*.py"), *(FIXTURES / "field").glob("*.py")])


def expected(path):
    lines = enumerate(path.read_text(encoding="utf-8").split("\n"), 1)
    return {(number, code) for number, line in lines for code in re.findall(r"TAL\d+", line.partition("# expect:")[2])}


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.relative_to(FIXTURES).as_posix())
def test_case(path):
    quiet = set(" ".join(re.findall(r"^# quiet: (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)).split())
    if path.stem.endswith("_good"):
        quiet |= {code for _, code in expected(path.with_name(path.name.replace("_good", "_bad")))}
    findings = findings_of(path)
    shown = [each for each in findings if not each.is_doubtful]
    covered = {(line, each.code) for each in shown for line in range(each.span.line, each.span.end_line + 1)}
    covered |= {(note.span.line, each.code) for each in shown for note in each.notes}
    if "\n# rejected\n" in path.read_text(encoding="utf-8"):
        assert [each.is_compile_failure for each in findings if each.severity == "error"] == [True]
    else:
        assert quiet or expected(path)
    assert expected(path) <= covered
    assert not quiet & {each.code for each in findings}


def test_two_faults_at_one_place_are_two_findings():
    found = findings_of(FIXTURES / "cases" / "engine" / "two_faults_at_one_place.py")
    messages = " ".join(each.message for each in found if each.code == "TAL206")
    assert "tf32" in messages and "bf16" in messages
