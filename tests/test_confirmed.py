"""What tal says of compiling agrees with the real compiler, replayed from the recordings of `tools/confirm.py`."""

import json

import pytest

from tests.marked import FIXTURES, findings_of
from tests.tools.confirm import FIXES_RECORDING, RULES_RECORDING, digest
from tests.tools.rejected_cases import CASES


def recorded(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


REJECTED, FIXES = recorded(RULES_RECORDING), recorded(FIXES_RECORDING)


def failing_findings(source, code, path):
    path.parent.mkdir()
    path.write_text(source, encoding="utf-8")
    return [each for each in findings_of(path, select=code, chip="a2", release="3.2.0") if each.severity != "hint"]


def test_every_case_has_been_put_to_the_compiler():
    asked = {(each["bad"], each["good"]) for each in REJECTED}
    assert not [case for case in CASES if (case.source(case.bad), case.source(case.good)) not in asked]


@pytest.mark.parametrize("case", REJECTED, ids=lambda case: case["code"])
def test_a_rule_reports_what_fails_and_not_its_twin(case, tmp_path):
    assert case["bad_answer"].startswith(("frontend", "adapter", "backend")) and case["good_answer"] == "ok"
    assert failing_findings(case["bad"], case["code"], tmp_path / "bad" / "kernel.py")
    assert not failing_findings(case["good"], case["code"], tmp_path / "good" / "kernel.py")


@pytest.mark.parametrize("snapshot", sorted({each["snapshot"] for each in FIXES}))
def test_a_kernel_that_compiled_still_does_after_its_fixes(snapshot):
    """A kernel that was added or edited since the recording is not judged. One whose fix alone has changed is."""
    after = FIXTURES / "rules" / snapshot
    before = after.with_name(snapshot.rsplit(".", 2)[0] + ".py")
    for each in (each for each in FIXES if each["snapshot"] == snapshot):
        assert not [pair for pair in each["answers"] if pair[0] == "ok" and pair[1] != "ok"], each["functions"]
        if before.exists() and after.exists() and digest(before, each["functions"]) == each["before"]:
            stale = f"the fix of {each['functions']} has changed: run `python -m tests.tools.confirm fixes`"
            assert digest(after, each["functions"]) in (each["after"], each["before"]), stale
