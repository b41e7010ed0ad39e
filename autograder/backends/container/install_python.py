"""Usage: install_python.py PREFIX

Install conda-forge's Python for this machine's architecture into PREFIX. `setup.sh` runs this on
the base image's own Python, so it must work on Python 3.10.
"""

import asyncio
import sys
import tempfile
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve

PYTHON_SPEC = "python 3.15.* *_cp315"  # the build string excludes the free-threaded variant


async def install_python(prefix: str) -> None:
    with tempfile.TemporaryDirectory() as cache:
        records = await solve(
            ["conda-forge"],
            [PYTHON_SPEC],
            gateway=Gateway(cache_dir=Path(cache, "index")),
            virtual_packages=VirtualPackage.detect(),
        )
        await install(records, prefix, cache_dir=Path(cache, "packages"), show_progress=False)


if __name__ == "__main__":
    asyncio.run(install_python(sys.argv[1]))
