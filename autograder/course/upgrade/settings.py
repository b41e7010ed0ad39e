"""Merge `course.toml` by key, keeping the instructor's values, order and comments."""

import tomllib
from collections.abc import Collection
from typing import Any

import tomlkit


def merge_settings(base: str, ours: str, release: str, excluded_labs: Collection[str]) -> str:
    if ours == base and not excluded_labs:
        return release
    base_table, release_table = tomllib.loads(base), tomllib.loads(release)
    for lab in excluded_labs:
        base_table["labs"].pop(lab, None)
        release_table["labs"].pop(lab, None)
    document = tomlkit.parse(ours)
    _merge_table(base_table, document, release_table)
    return tomlkit.dumps(document)


def allow_handout_answers(text: str, lab: str) -> str:
    document: Any = tomlkit.parse(text)
    document["labs"][lab]["allow_handout_answers"] = True
    return tomlkit.dumps(document)


def _merge_table(base: dict[str, Any], ours: Any, release: dict[str, Any]) -> None:
    for key in {**base, **release}:
        if all(isinstance(table.get(key), dict) for table in (base, ours, release)):
            _merge_table(base[key], ours[key], release[key])
        elif ours.get(key) == base.get(key) != release.get(key):
            if key in release:
                ours[key] = release[key]
            else:
                del ours[key]
