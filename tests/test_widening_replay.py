"""What Triton made of the widening fixes, as `tests/tools/record_widening.py` recorded it."""

import json

import pytest

from tests.tools.record_widening import RECORDED, RUNS, digest_of, snapshots

ANSWERS = json.loads(RECORDED.read_text(encoding="utf-8"))


@pytest.mark.parametrize("kernel", RUNS)
def test_the_number_is_wrong_before_the_fix_and_right_after(kernel):
    exact = RUNS[kernel][-1]
    assert float(ANSWERS["numbers"]["before"][kernel]) != exact
    assert float(ANSWERS["numbers"]["after"][kernel]) == exact


@pytest.mark.parametrize("snapshot", snapshots(), ids=lambda path: path.name)
def test_what_compiled_still_compiles(snapshot):
    answer = ANSWERS["compiled"][snapshot.name]
    assert answer["digest"] == digest_of(snapshot), "stale: run `python -m tests.tools.record_widening`"
    assert answer["before"] and set(answer["before"]) <= set(answer["after"])
