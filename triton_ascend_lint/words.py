"""What tal says, kept as a template and its arguments so that the language can be chosen last.

`fault` makes the message of a report, and `words` makes help, notes and the phrases inside them. A template is a string
literal for `str.format`, and a whole sentence wherever it can be, since other languages order the parts differently.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterable, Mapping
from typing import Any

_CELL = "{cell!s}"


class Words(str):
    """A string whose value is the English. Joining or slicing it gives a plain string, which cannot be translated."""

    #: Names the fault, whatever the wording. The variants of one fault share it. Empty for all but a message.
    id: str
    template: str
    #: Strings, numbers and `Words`. A list of them is written with the argument `separator` between its items.
    arguments: dict[str, Any]

    def __new__(cls, id: str, template: str, arguments: Mapping[str, object]) -> Words:
        plain = {name: _plain(value) for name, value in arguments.items()}
        separator = plain.get("separator", ", ")
        shown = {name: separator.join(map(str, each)) if type(each) is list else each for name, each in plain.items()}
        text = template.format_map(shown)
        self = super().__new__(cls, padded(text, plain["width"]) if template == _CELL else text)
        self.id, self.template, self.arguments = id, template, plain
        return self

    def within(self, sentence: Words) -> Words:
        """A longer sentence that has this message as its argument `problem`, and is still the same fault."""
        return Words(self.id, sentence.template, sentence.arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return Words, (self.id, self.template, self.arguments)


def _plain(value: object) -> Any:
    if isinstance(value, list):
        return [_plain(each) for each in value]
    return value if value is None or type(value) in (Words, str, int, float, bool) else str(value)


def fault(id: str, template: str, /, **arguments: object) -> Words:
    """The message of a report. Reports of one rule at one place become one finding when they have one id."""
    return Words(id, template, arguments)


def words(template: str, /, **arguments: object) -> Words:
    return Words("", template, arguments)


def counted(count: int, one: str, many: str, /, **arguments: object) -> Words:
    """Both templates have the argument `count`."""
    return Words("", one if count == 1 else many, {"count": f"{count:,}", **arguments})


def from_english(text: str) -> Words:
    """For a docstring or an option's help, which reach the catalogue by another way than a call."""
    return Words("", text.replace("{", "{{").replace("}", "}}"), {})


def together(*parts: str) -> Words:
    """Lays out a line, and keeps its parts translatable. It is not for building a sentence."""
    return Words("", "{items}", {"items": list(parts), "separator": ""})


def column(text: str, width: int) -> Words:
    """Padded to a width in whichever language it is shown."""
    return Words("", _CELL, {"cell": text, "width": width})


def with_data(text: Words, change: Callable[[str], str]) -> Words:
    """Changes each string that was put into the templates, as to escape it."""

    def changed(value: Any) -> Any:
        if isinstance(value, str):
            return with_data(value, change) if isinstance(value, Words) else change(value)
        return [changed(each) for each in value] if isinstance(value, list) else value

    return Words(text.id, text.template, {name: changed(each) for name, each in text.arguments.items()})


def width_of(text: str) -> int:
    """In a terminal's columns."""
    if text.isascii():
        return len(text)
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else not unicodedata.combining(each) for each in text)


def padded(text: str, width: int) -> str:
    return text + " " * (width - width_of(text))


def joined(separator: Words, items: Iterable[str]) -> Words:
    return Words("", "{items}", {"items": list(items), "separator": separator})


def either(items: Iterable[str]) -> Words:
    return joined(words(" or "), items)


def all_of(items: Iterable[str]) -> Words:
    return joined(words(" and "), items)


def series(items: Iterable[str]) -> Words:
    return joined(words(", "), items)


def clauses(items: Iterable[str]) -> Words:
    return joined(words("; "), items)


def named_releases(names: Iterable[str]) -> Words:
    *earlier, last = names
    if not earlier:
        return words("release {name}", name=last)
    return words("releases {earlier} and {last}", earlier=series(earlier), last=last)


def in_kib(size: int) -> str:
    return words("{size} bytes", size=size) if size < 1024 else f"{size / 1024:.1f}".removesuffix(".0") + " KiB"


def id_of(message: str) -> str:
    """Empty for a plain string, which a plugin may give."""
    return message.id if isinstance(message, Words) else ""


def to_data(value: Any) -> Any:
    """For JSON, which would keep only the English."""
    if isinstance(value, Words):
        arguments = {name: to_data(each) for name, each in value.arguments.items()}
        return {"id": value.id, "template": value.template, "arguments": arguments}
    return [to_data(each) for each in value] if isinstance(value, list | tuple) else value


def from_data(data: Any) -> Any:
    if isinstance(data, dict):
        return Words(data["id"], data["template"], {name: from_data(each) for name, each in data["arguments"].items()})
    return [from_data(each) for each in data] if isinstance(data, list) else data
