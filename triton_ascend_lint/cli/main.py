"""The `tal` command: finds the subcommand, and turns every way of ending into an exit status."""

from __future__ import annotations

import gc
import importlib
import os
import sys
from typing import NoReturn

import click

from triton_ascend_lint.cli import terminal
from triton_ascend_lint.errors import UsageError, did_you_mean
from triton_ascend_lint.version import VERSION

_COMMANDS = ("check", "compile", "init", "inspect", "rule", "server", "status", "verify")
_INTERRUPTED, _PIPE_CLOSED = 130, 141


class _Commands(click.Group):
    """Imports only the subcommand that runs."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            advice = did_you_mean(cmd_name, _COMMANDS) or f"; the commands are {', '.join(_COMMANDS)}"
            raise UsageError(f"unknown command `{cmd_name}`{advice}")
        command: click.Command = importlib.import_module(f"{__package__}.{cmd_name}").command
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(VERSION, "-V", "--version", prog_name="tal", message="%(prog)s %(version)s")
def tal() -> None:
    """Find faults in Triton kernels for Ascend NPUs, without running them."""


def status_of_command(arguments: list[str]) -> int:
    try:
        # Not `tal.main`, which has its own ideas about closed pipes and Ctrl-C.
        with tal.make_context("tal", arguments) as context:
            return int(tal.invoke(context) or 0)
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
    except click.ClickException as error:
        terminal.complain(error.format_message())
    except UsageError as error:
        terminal.complain(str(error))
    return 2


def main() -> NoReturn:
    terminal.prepare_streams()
    # Analysis builds a large heap of live objects. `workers.Checker` collects it in batches.
    gc.disable()
    try:
        status = status_of_command(sys.argv[1:])
        sys.stdout.flush()
    except (KeyboardInterrupt, click.Abort):
        terminal.complain("interrupted")
        status = _INTERRUPTED
    except OSError as error:
        # Python flushes stdout again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = _PIPE_CLOSED if isinstance(error, BrokenPipeError) else 2
        if status == 2:
            terminal.complain(f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror))
    except Exception as error:
        if os.environ.get("TAL_DEBUG"):
            raise
        terminal.complain(f"a fault in tal: {type(error).__name__}: {error} (TAL_DEBUG=1 shows where)")
        status = 2
    gc.freeze()
    sys.exit(status)
