"""Where a use of fp8 is reported."""

from __future__ import annotations

from triton_ascend_lint.plugin import Chip, Release, Target


def lacking_fp8(target: Target) -> tuple[list[Chip] | None, list[Release] | None]:
    """The chips and releases for a report; None stands for all of them.

    It fails where either lacks fp8, and a report can name only one kind of limit. The chip comes first. Someone who
    builds for 910_95 alone and names no release is taken to have one that supports it.
    """
    chips = [chip for chip in target.chips if not chip.fp8]
    releases = [release for release in target.releases if not release.fp8]
    if len(releases) == len(target.releases):
        return None, None
    return (chips, None) if chips or not target.release_chosen else (None, releases)
