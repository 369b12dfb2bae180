"""The releases of triton-ascend that a project's requirements admit.

Markers are not evaluated, since the kernels run on another machine than this one. Every line of a file counts.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from packaging.specifiers import SpecifierSet
from packaging.version import InvalidVersion, Version

from triton_ascend_lint.config.requirements import specifiers_in
from triton_ascend_lint.target.release import NEWEST, RELEASES, SHIPPED, Release, nearest_release, release_named

#: Later than any version that will be published.
_LAST = 999


class Pin(NamedTuple):
    releases: tuple[Release, ...]
    #: As the project writes it, and the file that does.
    text: str
    path: str
    #: False when it admits no release that tal knows, and the nearest stands in.
    is_known: bool


def pin_in(files: dict[str, str]) -> Pin | None:
    """`files` has the text of each path. An environment meets all the files, if it can."""
    pins = [_joined(found) for path, text in files.items() if (found := _pins(path, text))]
    if not pins:
        return None
    shared = tuple(each for each in RELEASES.values() if all(each in pin.releases for pin in pins))
    return min(pins, key=lambda pin: len(pin.releases))._replace(releases=shared) if shared else _joined(pins)


def _joined(pins: list[Pin]) -> Pin:
    releases = tuple(each for each in RELEASES.values() if any(each in pin.releases for pin in pins))
    return min(pins, key=lambda pin: pin.is_known)._replace(releases=releases)


def _pins(path: str, text: str) -> list[Pin]:
    found = []
    for specifiers in filter(None, specifiers_in(path, text)):
        named = list(_versions(each.version.removesuffix(".*") for each in specifiers))
        admitted = tuple(each for each in RELEASES.values() if _admits(specifiers, each, named))
        # What was never published can only be meant when nothing else is.
        releases = tuple(each for each in admitted if each.shipped) or admitted
        if releases or named:
            found.append(Pin(releases or (_stand_in(specifiers, named),), str(specifiers), path, bool(releases)))
    return found


def _versions(texts: Iterable[str]) -> Iterable[Version]:
    for each in texts:
        try:
            yield Version(each)
        except InvalidVersion:
            continue  # `===` takes any string.


def _admits(specifiers: SpecifierSet, release: Release, named: list[Version]) -> bool:
    first = release.name + ".0" * (2 - release.name.count("."))
    own = (first, f"{release.name}.{_LAST}", *map(str, named))
    return any(release_named(each) is release and specifiers.contains(each, prereleases=True) for each in own)


def _stand_in(specifiers: SpecifierSet, named: list[Version]) -> Release:
    if specifiers.contains(str(_LAST)):
        return NEWEST
    return SHIPPED[0] if specifiers.contains("0") else nearest_release(min(named).release)
