"""The translations match the source."""

import shutil

import polib
import pytest

from tests.tools.catalogue import TRANSLATED, placeholders, update, wanted
from triton_ascend_lint.translation import catalogue_path

ADVICE = "run `python -m tests.tools.catalogue`, and translate the new entries"


@pytest.fixture(scope="module", params=TRANSLATED)
def catalogue(request):
    return polib.pofile(catalogue_path(request.param))


@pytest.fixture(scope="module")
def templates():
    return set(wanted())


def test_no_entry_is_missing(catalogue, templates):
    assert sorted(templates - {each.msgid for each in catalogue.translated_entries()}) == [], ADVICE


def test_no_entry_is_stale(catalogue, templates):
    assert [each.msgid for each in catalogue if each.msgid not in templates] == [], ADVICE


def test_a_translation_has_the_placeholders_of_its_template(catalogue):
    translated = catalogue.translated_entries()
    assert [each.msgid for each in translated if placeholders(each.msgstr) != placeholders(each.msgid)] == []


def test_updating_keeps_translations_adds_the_new_and_drops_the_stale(tmp_path, templates):
    path = shutil.copy(catalogue_path("zh"), tmp_path)
    old = polib.pofile(path)
    old[:] = [polib.POEntry(msgid="no findings", msgstr="无"), polib.POEntry(msgid="reworded since", msgstr="旧")]
    old.save()
    assert update(path) == len(templates) - 1
    assert {each.msgid: each.msgstr for each in polib.pofile(path)} == {
        **dict.fromkeys(templates, ""),
        "no findings": "无",
    }
