"""Helpers for the tests of what gets installed: environments, requirements and Python versions."""

import socket
import sys
from pathlib import Path

from support import replace_in_file

UV = Path(sys.executable).with_name("uv")
# Correct answers to the `small` lab's question. Each needs the Python version in its key.
NEW_SYNTAX_ANSWERS = {
    "3.12-f-string": 'def centre(X):\n    d = {"k": 0}\n    return X - X.mean(int(f"{d["k"]}"))',
    "3.12-type-parameter": "type Axis = int\ndef centre[T](X: T) -> T:\n    return X - X.mean(0)",
    "3.13-type-default": "def centre[T = float](X: T) -> T:\n    return X - X.mean(0)",
    "3.14-t-string": 'def centre(X):\n    return X - X.mean(t"{0}".values[0])',
    "3.14-except": "def centre(X):\n    try:\n        return X - X.mean(0)\n"
    "    except KeyError, TypeError:\n        raise",
    "3.15-unpacking": "def centre(X):\n    return X - X.mean(tuple([*axes for axes in [[0]]]))",
    "3.15-lazy-import": "lazy from numpy import mean\ndef centre(X):\n    return X - mean(X, 0)",
}


def create_new_syntax_notebooks(small):
    return {name: small.replace_answer("centre", code) for name, code in NEW_SYNTAX_ANSWERS.items()}


def add_assignment_config(small, line):
    """Give the `small` lab's master an otter configuration that consists of `line`."""
    config = f"```otter\n# ASSIGNMENT CONFIG\n{line}\n```\n\n```python\n"
    replace_in_file(small.course / f"assignments/{small.lab}.md", "```python\n", config)


def write_distribution_metadata(directory, name, version):
    """With `directory` on PYTHONPATH, `name` appears to be installed at `version`."""
    path = directory / f"{name}-{version}.dist-info/METADATA"
    path.parent.mkdir(parents=True)
    path.write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
    return directory


def find_unused_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]
