"""What every command shares: `--language`, and help and errors in that language.

click's own texts follow only the process's locale, through a compiled catalogue on disk, so they are worded here.
"""

from __future__ import annotations

import inspect
import os
import re
import sys
from collections.abc import Iterator
from functools import cache
from typing import Any

import click

from triton_ascend_lint.cli import terminal
from triton_ascend_lint.errors import UsageError, language_named, nearest, suggesting
from triton_ascend_lint.translation import LANGUAGES, translated
from triton_ascend_lint.words import from_english, padded, series, width_of, words

_MAX_TERM_WIDTH = 30
#: A line may break at a space, and between two Chinese characters unless the second is punctuation.
_UNBREAKABLE = re.compile(r"(?:[^\s\u3000-\uffef]+|\S)[，。、；：？！）]*\s*")


class Command(click.Command):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        help = "Default: the config's, else the locale's on a terminal."
        self.params.append(click.Option(["--language"], metavar="|".join(LANGUAGES), help=help))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if ctx.resilient_parsing:
            return super().parse_args(ctx, args)
        # A lenient pass comes first, since `--help` and a bad option must already know the language.
        lenient = self.make_context(
            ctx.info_name, [*args], ctx.parent, resilient_parsing=True, ignore_unknown_options=True
        )
        _choose_language(lenient.params)
        ctx.allow_extra_args = True
        try:
            rest = super().parse_args(ctx, args)
        except (click.NoSuchOption, click.BadOptionUsage, click.BadParameter) as error:
            raise UsageError(self._problem(ctx, error)) from None
        if rest and not self.allow_extra_args:
            raise UsageError(words("unexpected arguments: {arguments}", arguments=series(rest)))
        del ctx.params["language"]
        return rest

    def _problem(
        self, ctx: click.Context, error: click.NoSuchOption | click.BadOptionUsage | click.BadParameter
    ) -> str:
        if isinstance(error, click.BadParameter):
            assert error.param
            if isinstance(error, click.MissingParameter):
                return words("the argument {name} is missing", name=error.param.human_readable_name)
            # Only numbers are left to click to convert.
            wanted = words("a whole number, 1 or more") if isinstance(error.param.type, click.IntRange) else None
            wanted = wanted or words("a number above 0, up to {most}", most=getattr(error.param.type, "max", ""))
            return words("`{option}` takes {wanted}", option=error.param.opts[0], wanted=wanted)
        every = [each for each in self.get_params(ctx) if isinstance(each, click.Option)]
        options, name = {name: each for each in every for name in each.opts + each.secondary_opts}, error.option_name
        if name not in options:
            return suggesting(words("unknown option `{option}`", option=name), nearest(name, options))
        if options[name].is_flag:
            return words("`{option}` takes no value", option=name)
        return words("`{option}` needs a value", option=name)

    def get_help(self, ctx: click.Context) -> str:
        return self.help_in(ctx, terminal.languages.of(sys.stdout))

    def help_in(self, ctx: click.Context, language: str) -> str:
        width = ctx.make_formatter().width
        usage = words("Usage: {command}", command=" ".join([ctx.command_path, *self.collect_usage_pieces(ctx)]))
        lines: list[str] = [translated(usage, language)]
        for paragraph in translated(paragraphs_of(self), language):
            lines += ["", *(f"  {each}" for each in _wrapped(paragraph, width - 2))]
        for heading, rows in translated(self.sections(ctx), language):
            lines += ["", heading, *_table(rows, width)]
        return "\n".join(lines)

    def sections(self, ctx: click.Context) -> list[tuple[str, list[tuple[str, str]]]]:
        options = (each for each in self.params if isinstance(each, click.Option))
        records = ((each.get_help_record(ctx), each.help or "") for each in options)
        rows: list[tuple[str, str]] = [(record[0], from_english(help)) for record, help in records if record]
        return [(words("Options:"), [*rows, ("-h, --help", words("Show this message and exit."))])]


def paragraphs_of(command: click.Command) -> list[str]:
    return [from_english(" ".join(each.split())) for each in inspect.cleandoc(command.help or "").split("\n\n")]


def _choose_language(given: dict[str, Any]) -> None:
    texts = {name: next(iter(each), None) if type(each) is tuple else each for name, each in given.items()}
    named = {name: each for name, each in texts.items() if isinstance(each, str)}
    place = next((named[each] for each in ("stdin_filename", "paths", "file", "folder") if each in named), ".")

    def configured() -> str | None:
        from triton_ascend_lint.config.finding import language_at

        return None if given.get("isolated") is True else language_at(os.path.abspath(place), named.get("config"))

    terminal.languages.configured = cache(configured)
    if "language" in named:
        terminal.languages.asked = language_named(named["language"])


def _table(rows: list[tuple[str, str]], width: int) -> Iterator[str]:
    margin = min(max(len(term) for term, _ in rows), _MAX_TERM_WIDTH) + 4
    for term, text in rows:
        lead = f"  {term}  "
        if len(lead) > margin:
            yield lead.rstrip()
            lead = ""
        for line in _wrapped(text, width - margin):
            yield padded(lead, margin) + line
            lead = ""


def _wrapped(text: str, width: int) -> list[str]:
    """`textwrap` counts characters, and a Chinese one takes two columns."""
    lines = [""]
    for piece in _UNBREAKABLE.findall(text):
        if lines[-1] and width_of(lines[-1] + piece.rstrip()) > width:
            lines.append("")
        lines[-1] += piece
    return [each.rstrip() for each in lines]
