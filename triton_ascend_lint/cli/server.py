"""`tal server`."""

from __future__ import annotations

import click

from triton_ascend_lint.cli import terminal
from triton_ascend_lint.cli.command import Command


@click.command("server", cls=Command)
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False, help="Some editors always pass this.")
def command() -> int:
    """Serve the Language Server Protocol over standard input and output."""
    from triton_ascend_lint.lsp.server import serve

    return serve(terminal.languages.asked)
