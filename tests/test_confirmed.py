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


def is_current(record):
    """Whether the fixture and its snapshot still hold the code that the compiler was given."""
    after = FIXTURES / "rules" / record["snapshot"]
    before = after.with_name(after.name.rsplit(".", 2)[0] + ".py")
    pairs = ((before, record["before"]), (after, record["after"]))
    return all(path.exists() and digest(path, record["functions"]) == expected for path, expected in pairs)


def test_a_kernel_that_compiled_still_does_after_its_fixes():
    broken = [each for each in FIXES if any(before == "ok" != after for before, after in each["answers"])]
    assert not broken


def test_the_recorded_fixes_are_the_ones_that_tal_makes():
    """Adding a fixture changes nothing here, and editing a few does not call for the compiler."""
    current = [each for each in FIXES if is_current(each) and any(before == "ok" for before, _ in each["answers"])]
    assert len(current) >= 75, "run `python -m tests.tools.confirm fixes`"
