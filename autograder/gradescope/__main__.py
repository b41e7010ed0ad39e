"""The program that `run_autograder` starts."""

import gc
import sys
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from autograder.backends.process import ServiceProcess

# Its imports then run while the service starts.
lazy from autograder.gradescope.upload import grade_upload

if __name__ == "__main__":
    with ExitStack() as stack:
        process = None
        with suppress(OSError):  # `grade_upload` retries, and keeps earlier results if that fails
            process = stack.enter_context(closing(ServiceProcess()))
        grade_upload(Path(sys.argv[1]), process)
    gc.freeze()  # skips the final collections
