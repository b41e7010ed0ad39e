"""Ask the front end which file it has open on this kernel.

`JPY_SESSION_NAME` and `__vsc_ipynb_file__` hold the name at the kernel's start, which after a
rename may be that of another file.
"""

import json
import urllib.request
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psutil
from IPython.core.getipython import get_ipython

SERVER_TIMEOUT_SECONDS = 10
VSCODE_CELL_SCHEME = "vscode-notebook-cell"


def find_open_path() -> Path | None:
    """None if the front end does not say, as with nbconvert or a server that needs a password."""
    shell: Any = get_ipython()
    with suppress(AttributeError, LookupError, OSError, TypeError, ValueError, psutil.Error):
        cell_uri = urlsplit(shell.kernel.get_parent().get("metadata", {}).get("cellId", ""))
        if cell_uri.scheme == VSCODE_CELL_SCHEME:
            return Path(urllib.request.url2pathname(cell_uri.path))
        return _fetch_session_path(Path(shell.config["IPKernelApp"]["connection_file"]))
    return None


def _fetch_session_path(connection_path: Path) -> Path | None:
    """Only the Jupyter server that started this kernel is asked."""
    server_paths = (
        connection_path.with_name(f"jpserver-{process.pid}.json")
        for process in psutil.Process().parents()
    )
    if not (server_path := next(filter(Path.is_file, server_paths), None)):
        return None
    server = json.loads(server_path.read_bytes())
    headers = {"Authorization": f"token {server['token']}"}
    request = urllib.request.Request(f"{server['url']}api/sessions", headers=headers)
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(request, timeout=SERVER_TIMEOUT_SECONDS) as response:
        sessions = json.load(response)
    paths = [
        Path(server["root_dir"], session["path"])
        for session in sessions
        if session["type"] == "notebook"
        and connection_path.stem == f"kernel-{(session['kernel'] or {}).get('id')}"
    ]
    return paths[0] if len(paths) == 1 else None
