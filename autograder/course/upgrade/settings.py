"""Merge `course.toml` by key, keeping the instructor's values, order and comments."""

import re
import tomllib
from collections.abc import Collection
from typing import Any

import tomlkit

from autograder.course.config import OBSOLETE_LAB_KEYS

PURE_TESTS_COMMENT = re.compile(r"^#   pure_tests = true .*\n# {20,}.*\n", re.MULTILINE)


def merge_settings(base: str, local: str, release: str, excluded_labs: Collection[str]) -> str:
    if local == base and not excluded_labs:
        return release
    base_table, release_table = tomllib.loads(base), tomllib.loads(release)
    for lab in excluded_labs:
        base_table["labs"].pop(lab, None)
        release_table["labs"].pop(lab, None)
    document = tomlkit.parse(local)
    _merge_table(base_table, document, release_table)
    return tomlkit.dumps(document)


def remove_obsolete_keys(text: str) -> tuple[str, list[str]]:
    """`text` without `OBSOLETE_LAB_KEYS`, and a note for each key that it had."""
    document, notes = tomlkit.parse(PURE_TESTS_COMMENT.sub("", text)), []
    labs = document.get("labs")
    for key, reason in OBSOLETE_LAB_KEYS.items():
        tables = labs.items() if isinstance(labs, dict) else []
        if found := {
            lab: table for lab, table in tables if isinstance(table, dict) and key in table
        }:
            notes.append(f"`{key}` is removed from {', '.join(found)}: {reason}")
        for table in found.values():
            del table[key]
    return tomlkit.dumps(document), notes


def _merge_table(base: dict[str, Any], local: Any, release: dict[str, Any]) -> None:
    for key in {**base, **release}:
        if all(isinstance(table.get(key), dict) for table in (base, local, release)):
            _merge_table(base[key], local[key], release[key])
        elif local.get(key) == base.get(key) != release.get(key):
            if key in release:
                local[key] = release[key]
            else:
                del local[key]
