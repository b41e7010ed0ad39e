"""Terminal output."""

import functools

lazy from rich.console import Console


@functools.cache
def get_console() -> Console:
    # Messages contain text from students, so markup is disabled.
    return Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


def print_message(text: str) -> None:
    get_console().print(text)
