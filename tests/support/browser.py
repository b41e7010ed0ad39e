"""Helpers for tests in Chromium. Set SCREENSHOTS to a directory to keep their screenshots."""

import os
from pathlib import Path


def save_screenshot(target, name):
    """`target` is a Playwright page or locator."""
    if directory := os.environ.get("SCREENSHOTS"):
        target.screenshot(path=Path(directory, f"{name}.png"))
