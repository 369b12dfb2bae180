"""tal against what the compiler answered. `python -m tests.tools.mutate` records the answers."""

import json

import pytest

from tests.tools.mutate import RECORDED, recorded, refusals_of
from tests.tools.probes import PROBES, subject_of

RELEASES = ["3.2.0", "3.6"]


@pytest.mark.parametrize("release", RELEASES)
def test_a_probe_gets_one_error_just_when_the_compiler_refuses_it(release):
    stages = json.loads((RECORDED / f"probes-{release}.json").read_text(encoding="utf-8"))
    assert set(stages) == set(PROBES)
    assert [text for text in stages if len(refusals_of(subject_of(text), release)) != bool(stages[text])] == []


@pytest.mark.parametrize("release", RELEASES)
def test_a_mutant_gets_an_error_when_the_front_end_refuses_it_and_none_when_it_compiles(release):
    answers = [(slip, stage, bool(refusals_of(mutant, release))) for mutant, slip, stage in recorded(release)]
    assert {stage for _, stage, _ in answers} >= {"", "frontend"}
    assert [each for each in answers if each[1:] in (("", True), ("frontend", False))] == []
