"""Run the review app as its command starts it."""

import re
import subprocess
from contextlib import contextmanager

from support import NEURONLAB


@contextmanager
def run_review_app(*arguments):
    """Yields the printed address. On exit the app has stopped, and has written its exports."""
    command = [*NEURONLAB, "review", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.terminate()
    assert process.returncode == 0
