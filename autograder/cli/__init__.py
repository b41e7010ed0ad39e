"""The `neuronlab` command group. Its modules import lazily, so that `--help` starts quickly."""

import atexit
import gc
import io
import sys
from typing import Any

import click

from autograder.cli import build, course, decisions, demo, exports, grade, records, review
from autograder.errors import UserError
from autograder.lazy_imports import defer_slow_imports

COMMAND_MODULES = (build, course, decisions, demo, exports, grade, records, review)
GC_THRESHOLD = 50_000  # a command creates many objects, and few reference cycles


class OneLineErrorGroup(click.Group):
    """Prints usage errors, `UserError` and `OSError` without a traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            error.ctx = None  # click omits the usage text when there is no context
            raise
        except UserError as error:
            raise click.ClickException(str(error)) from None
        except OSError as error:
            prefix = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{prefix}{error.strerror or error}.") from None
        except KeyboardInterrupt:
            click.echo("\nStopped. Finished results are kept: run again to resume.", err=True)
            sys.exit(130)


@click.group(
    cls=OneLineErrorGroup,
    commands=[command for module in COMMAND_MODULES for command in module.COMMANDS],
)
@click.version_option(package_name="neuronlab")
def main() -> None:
    """Build and grade auto-graded Jupyter labs on neural networks.

    The course is the nearest directory, from the current one upwards, that has
    assignments/course.toml. Outside a course, the packaged one is used.
    """
    gc.set_threshold(GC_THRESHOLD)
    atexit.register(gc.freeze)  # skips the final collections
    defer_slow_imports()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # the terminal's encoding may lack a character
