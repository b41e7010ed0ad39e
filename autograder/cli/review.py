"""The `review` command."""

from pathlib import Path
lazy import secrets
lazy import signal
lazy import socket

import click
lazy from waitress.server import create_server

from autograder.cli.console import print_message
from autograder.cli.options import directories_argument, get_login_name
from autograder.errors import UserError
lazy from autograder.web.app import create_app
lazy from autograder.web.security import AccessSettings
lazy from autograder.web.workspace import Workspace

MIN_TOKEN_LENGTH = 16
TOKEN_VARIABLE = "NEURONLAB_REVIEW_TOKEN"


@click.command("review")
@directories_argument
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8470,
    show_default=True,
    help="0 picks a free one.",
)
@click.option(
    "--share",
    "shared_host",
    metavar="HOST",
    help="Listen on this machine's address HOST, so that other markers can connect. Unencrypted.",
)
@click.option("--token", envvar=TOKEN_VARIABLE, show_envvar=True, help="Default: a new random one.")
def run_review(
    directories: tuple[Path, ...], port: int, shared_host: str | None, token: str | None
) -> None:
    """Open the grades in each DIR in a local web app, to check, comment and mark."""
    if token is not None and not (
        len(token) >= MIN_TOKEN_LENGTH and token.isascii() and token.isalnum()
    ):
        raise UserError(f"The token must have at least {MIN_TOKEN_LENGTH} letters and digits.")
    host = shared_host or "127.0.0.1"
    access = AccessSettings(token or secrets.token_hex(24), (host,))
    with Workspace(list(directories)) as workspace:
        app = create_app(workspace, access, "" if shared_host else get_login_name())
        try:
            listener = socket.create_server((host, port))
        except OSError as error:
            raise UserError(
                f"Cannot listen on {host}:{port}: {error}. Try another --port."
            ) from None
        server = create_server(app, sockets=[listener], ident="neuronlab")
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that exports finish
        print_message(f"Open http://{host}:{listener.getsockname()[1]}/?token={access.token}")
        print_message("Whoever has this address can read and change grades. Ctrl-C stops the app.")
        server.run()


COMMANDS = (run_review,)
