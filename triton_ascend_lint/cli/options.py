"""Options that several commands share."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

import click

from triton_ascend_lint.errors import one_of
from triton_ascend_lint.target.release import RELEASES
from triton_ascend_lint.words import Words, words


class OneOf(click.Choice[str]):
    """A choice in any letter case, whose error names the nearest spelling."""

    def __init__(self, what: Words, choices: Iterable[str]) -> None:
        super().__init__(tuple(choices))
        self._what = what

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        return one_of(value, self.choices, self._what)


def format_option(*choices: str) -> Callable[[Callable[..., int]], Callable[..., int]]:
    return click.option(
        "--format", "form", type=OneOf(words("format"), choices), default=choices[0], help=f"Default: {choices[0]}."
    )


chip = click.option("--chip", multiple=True, metavar="C", help="a2, a3, 910_95, or as in Ascend910B3. Default: all.")
release = click.option(
    "--release",
    multiple=True,
    metavar="V",
    help=f"{', '.join(RELEASES)} or head. Default: the pinned ones, else all that were shipped.",
)
config = click.option("--config", metavar="FILE", help="Use this config file for every file.")
isolated = click.option("--isolated", is_flag=True, help="Ignore config files.")
size = click.option("--size", multiple=True, metavar="NAME=N", help="The value of a name, or a bound: 'n<=8192'.")
jobs = click.option("--jobs", "-j", type=click.IntRange(min=1), metavar="N", help="At most this many processes.")
no_cache = click.option("--no-cache", is_flag=True, help="Neither read nor write .tal_cache.")
