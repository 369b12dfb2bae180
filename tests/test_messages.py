"""A finding is an id and arguments: each message is pinned once, and nothing else depends on its words."""

import json
import pickle
from string import Formatter

import pytest

from tests.command import CLEAN, WRONG, codes
from tests.marked import FIXTURES, findings_of
from tests.tools.catalogue import templates
from tests.tools.messages import RECORDED, all_findings, renderings
from triton_ascend_lint import check
from triton_ascend_lint.lint.identity import identity_of
from triton_ascend_lint.run import checking
from triton_ascend_lint.words import Words, either, fault, to_data


@pytest.fixture(scope="module")
def findings():
    return all_findings()


def test_every_fault_has_a_fixture(findings):
    assert {id for _, id, _, _ in templates() if id} == {each.message.id for each in findings}


def test_each_message_is_as_recorded(findings):
    recorded = json.loads(RECORDED.read_text(encoding="utf-8"))
    assert renderings(findings) == recorded, "run `python -m tests.tools.messages`"


def test_an_id_belongs_to_one_rule(findings):
    assert len({(each.code, each.message.id) for each in findings}) == len({each.message.id for each in findings})


def test_templates_get_exactly_their_arguments():
    """Also the variants that no fixture reaches."""
    for place, _, template, arguments in templates():
        assert {name for _, name, _, _ in Formatter().parse(template) if name} == arguments, place


def test_no_built_in_text_is_a_plain_string(findings):
    texts = [text for each in findings for text in (each.message, each.help, *(note.message for note in each.notes))]
    assert not [text for text in texts if text and not isinstance(text, Words)]


def test_ids_and_arguments_survive_a_worker(findings):
    assert to_data(pickle.loads(pickle.dumps(findings))) == to_data(findings)


def test_ids_and_arguments_survive_the_cache(project, monkeypatch):
    project("k.py", WRONG + "# tal: ignore[TAL10]\n")
    first = check(".", cache=True).findings
    monkeypatch.setattr(checking, "analyse", None)
    assert len(first) == 2 and to_data(check(".", cache=True).findings) == to_data(first)


def test_two_faults_at_one_place_stay_two():
    first, second = findings_of(FIXTURES / "rules" / "tal206_two_faults.py")
    assert first.span == second.span
    assert {first.message.id, second.message.id} == {"rejected-precision", "dot-gives-bf16"}


def test_one_comment_can_have_one_fault_twice(project):
    project("k.py", CLEAN + "# tal: ignore[TAL998, TAL999]\n")
    assert codes() == ["TAL002", "TAL002"]


def test_rewording_keeps_an_identity():
    reworded = fault("unused-suppression", "nothing to suppress: {codes}", codes=either(["TAL101", "TAL102"]))
    assert identity_of("TAL002", reworded) == "this comment suppresses no TAL101 or TAL102 finding"
    assert identity_of("XY1", fault("new", "one {a}", a=1)) == identity_of("XY1", fault("new", "{a}, other", a=1))
    assert identity_of("XY1", fault("new", "one {a}", a=1)) != identity_of("XY1", fault("new", "one {a}", a=2))
