"""The `tal` command: finds the subcommand, and turns every way of ending into an exit status."""

from __future__ import annotations

import gc
import importlib
import os
import sys
from typing import NoReturn

import click

from triton_ascend_lint.cli import terminal
from triton_ascend_lint.cli.command import Command, paragraphs_of
from triton_ascend_lint.errors import UsageError, message_in, nearest, reason_of, suggesting
from triton_ascend_lint.version import VERSION
from triton_ascend_lint.words import series, together, words

_COMMANDS = ("check", "compile", "init", "inspect", "rule", "server", "status", "verify")
_INTERRUPTED, _PIPE_CLOSED = 130, 141


class _Commands(Command, click.Group):
    """Imports only the subcommand that runs."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            problem = words("unknown command `{name}`", name=cmd_name)
            listed = words("the commands are {names}", names=series(_COMMANDS))
            raise UsageError(suggesting(problem, nearest(cmd_name, _COMMANDS), listed))
        command: click.Command = importlib.import_module(f"{__package__}.{cmd_name}").command
        return command

    def sections(self, ctx: click.Context) -> list[tuple[str, list[tuple[str, str]]]]:
        commands = filter(None, (self.get_command(ctx, name) for name in _COMMANDS))
        rows = [(each.name or "", paragraphs_of(each)[0]) for each in commands]
        return [*super().sections(ctx), (words("Commands:"), rows)]


@click.group(
    cls=_Commands,
    invoke_without_command=True,
    subcommand_metavar="COMMAND [ARGS]...",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
@click.version_option(VERSION, "-V", "--version", prog_name="tal", message="%(prog)s %(version)s")
@click.pass_context
def tal(context: click.Context) -> int:
    """Find faults in Triton kernels for Ascend NPUs, without running them."""
    if context.invoked_subcommand is None:
        assert isinstance(context.command, Command)
        terminal.tell(context.command.help_in(context, terminal.languages.of(sys.stderr)))
        return 2
    return 0


def status_of_command(arguments: list[str]) -> int:
    terminal.languages = terminal.Languages()
    try:
        # Not `tal.main`, which has its own ideas about closed pipes and Ctrl-C.
        with tal.make_context("tal", arguments) as context:
            return int(tal.invoke(context) or 0)
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.ClickException as error:
        terminal.complain(error.format_message())
    except UsageError as error:
        terminal.complain(message_in(error))
    return 2


def main() -> NoReturn:
    terminal.prepare_streams()
    # Analysis builds a large heap of live objects. `workers.Checker` collects it in batches.
    gc.disable()
    try:
        status = status_of_command(sys.argv[1:])
        sys.stdout.flush()
    except (KeyboardInterrupt, click.Abort):
        terminal.complain(words("interrupted"))
        status = _INTERRUPTED
    except OSError as error:
        # Python flushes stdout again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = _PIPE_CLOSED if isinstance(error, BrokenPipeError) else 2
        if status == 2:
            terminal.complain(together(f"{error.filename}: " if error.filename else "", reason_of(error)))
    except Exception as error:
        if os.environ.get("TAL_DEBUG"):
            raise
        terminal.complain(
            words("a fault in tal: {kind}: {error} (TAL_DEBUG=1 shows where)", kind=type(error).__name__, error=error)
        )
        status = 2
    gc.freeze()
    sys.exit(status)
