"""Put `Words` into a language, by the gettext catalogue `locale/LANGUAGE.po`.

The catalogue is compiled in memory when it is first needed, so no way of installing tal needs a build step for it.
"""

from __future__ import annotations

import io
import os
import re
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from triton_ascend_lint.words import Words, width_of

LANGUAGES = ("en", "zh")
ENGLISH = "en"
Data = TypeVar("Data")


def language_of(tag: str) -> str | None:
    """The language of a locale or a tag such as `zh_CN.UTF-8` or `en-GB`, if tal speaks it."""
    name = tag.strip().lower()
    # Windows spells it out, as in `Chinese (Simplified)_China`.
    code = "zh" if name.startswith("chinese") else name.replace("-", "_").replace(".", "_").partition("_")[0]
    return code if code in LANGUAGES else None


def catalogue_path(language: str) -> str:
    return os.path.join(os.path.dirname(__file__), "locale", f"{language}.po")


@cache
def _gettext(language: str) -> Callable[[str], str]:
    import gettext

    import polib

    compiled = polib.pofile(catalogue_path(language), encoding="utf-8").to_binary()
    return gettext.GNUTranslations(io.BytesIO(compiled)).gettext


def translated(data: Data, language: str) -> Data:
    """Every `Words` becomes a plain string, also inside tuples, lists and the values of dicts. The rest is kept."""
    result: Data = data if language == ENGLISH else _translated(data, language)
    return result


def _translated(data: Any, language: str) -> Any:
    if isinstance(data, Words):
        # For the empty string, gettext gives the catalogue's header.
        template = data.template and _gettext(language)(data.template)
        arguments = _translated(data.arguments, language)
        phrases = {f"{{{name}}}": arguments[name] for name, each in data.arguments.items() if isinstance(each, Words)}
        return str(Words(data.id, _closed_up(template, phrases), arguments))
    if isinstance(data, dict):
        return {key: _translated(each, language) for key, each in data.items()}
    if isinstance(data, list | tuple):
        return getattr(data, "_make", type(data))(_translated(each, language) for each in data)
    return data


def _closed_up(template: str, phrases: dict[str, str]) -> str:
    """Chinese has a space beside Latin text and none within itself. A template cannot know which a phrase will be."""

    def spaced(found: re.Match[str]) -> str:
        before, after = found.groups()
        edges = phrases.get(before, before)[-1:] + phrases.get(after, after)[:1]
        is_within = (before in phrases or after in phrases) and width_of(edges) == 4
        return before if is_within else found[0]

    return re.sub(r"(\{\w+\}|\S) (?=(\{\w+\}|\S))", spaced, template)
