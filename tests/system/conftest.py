import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from autograder.backends.container.image import DEFAULT_BASE_IMAGE, find_engine
from autograder.course.config import CourseSettings
from support import REPOSITORY, run_command
from support.installation import UV

CHROMIUM_OFFLINE_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
expect.set_options(timeout=120_000)


@pytest.fixture(scope="session")
def engine():
    assert find_engine(), "these tests need Docker or Podman"
    return find_engine()


@pytest.fixture(scope="session")
def base_image():
    return os.environ.get("NEURONLAB_BASE_IMAGE", DEFAULT_BASE_IMAGE)


@pytest.fixture(scope="session")
def create_venv():
    """Creates environments that every user can read. uv links their files from its cache."""
    root = Path(tempfile.mkdtemp(prefix="neuronlab-test-"))
    root.chmod(0o755)
    torch_index = os.environ.get("TORCH_INDEX", CourseSettings({}).torch_index)

    def create(name, *requirements, python=None, constraints=REPOSITORY / "constraints.txt"):
        venv = root / name
        run_command(UV, "venv", "--python", python or Path(sys.executable).resolve(), venv)
        install = (UV, "pip", "install", "--python", venv, "--constraints", constraints)
        if torch_index:  # as in the Makefile: if this fails, the next command takes PyPI's build
            run_command(*install, "--no-deps", "--default-index", torch_index, "torch", code=None)
        run_command(*install, *requirements)
        return venv

    yield create
    shutil.rmtree(root)


@pytest.fixture
def page():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "these tests need chromium on the PATH"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_OFFLINE_FLAGS)
        yield browser.new_page(viewport={"width": 1200, "height": 900})
        browser.close()
