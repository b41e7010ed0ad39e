"""A real IPython kernel, driven as a notebook's front end drives it."""

import os
import time

from jupyter_client.manager import start_new_kernel

from support import write_files

TIMEOUT_SECONDS = 300
RESET_SOURCE = """
from neuronkit.notebook.call_log import LAST_SHOW_CALLS
from neuronkit.runtime.check_log import CHECK_LOG
LAST_SHOW_CALLS.clear()
CHECK_LOG.descriptions.clear()
get_ipython().reset(new_session=True)
"""


class Kernel:
    def __init__(self, directory):
        self.directory = directory
        self._manager, self._client = start_new_kernel(
            cwd=str(directory), startup_timeout=TIMEOUT_SECONDS
        )

    def run(self, code, media_type="text/plain", **options):
        """The cell's output, including the message of any error."""
        outputs = []

        def collect_output(message):
            content = message["content"]
            data = content.get("data", {}).get(media_type)
            outputs.append(data or content.get("evalue") or content.get("text", ""))

        self._client.execute_interactive(
            code,
            output_hook=collect_output,
            timeout=TIMEOUT_SECONDS,
            stop_on_error=False,
            **options,
        )
        return "".join(outputs)

    def set_request_metadata(self, metadata):
        self._client.session.metadata = metadata

    def reset(self):
        """Forget all names and history, as a restart would, but keep the imported libraries."""
        assert self.run(RESET_SOURCE, store_history=False) == ""

    def rehearse(self, filename, notebook, saved_at=None):
        """Save `notebook`, now or at the timestamp `saved_at`, and run the hand-in cell."""
        write_files(self.directory, {filename: notebook})
        os.utime(self.directory / filename, (saved_at or time.time(),) * 2)
        return self.run("grader.rehearse()")

    def close(self):
        self._client.stop_channels()
        self._manager.shutdown_kernel(now=True)
