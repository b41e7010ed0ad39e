"""Read the answers to multiple-choice questions, as people type them."""

import difflib
import re
import unicodedata
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from neuronkit.checks.formatting import format_value
from neuronkit.checks.parsing import read, text
from neuronkit.runtime.rpc import Env, Wrong

Options = Collection[str] | Mapping[str, str]
MAX_CHOICE_COUNT = 100
_SEPARATOR = re.compile(r"[,;/&+\n]|\band\b")
MAX_CHOICE_LENGTH = 200
_CHOICE_DECORATION = re.compile(
    r"^\W*(?:the|an?)\s+(?=\w)|\b(?:torch|np|nn|f|functional)\.(?=\w)|\\(?:text|mathrm)\b"
    r"|\(\)|[\"'`“”‘’$\\{}]|[.,;!]+\s*$"
)


def create_options(*options: str) -> dict[str, str]:
    """Map spellings to options. Each of `options` is a name, then other spellings after `|`."""
    return {word: option.split("|")[0] for option in options for word in option.split("|")}


def map_spellings(options: Options) -> Mapping[str, str]:
    return options if isinstance(options, Mapping) else {option: option for option in options}


def choice(value: Any, label: str, options: Options) -> str:
    """Return the option that was typed, whatever its case, spacing, punctuation and article.

    A mapping gives several spellings for one option: `{"none": "none", "linear": "none"}`.
    """
    meanings = map_spellings(options)
    if isinstance(value, list | tuple) and len(value) == 1:
        value = value[0]
    if isinstance(value, list | tuple):
        raise Wrong(
            f"{label} should be one option, but it is {format_value(value)}.",
            hint="Choose exactly one of the options, and type it in quotes.",
        )
    typed = str(value) if type(value) is int and str(value) in meanings else text(value, label)
    # The stricter form goes first, in case two options differ only in their decoration.
    for normalize in (_fold_choice, _simplify_choice) if len(typed) <= MAX_CHOICE_LENGTH else ():
        for spelling, meaning in meanings.items():
            if normalize(spelling) == normalize(typed):
                return meaning
    listed = ", ".join(f'"{option}"' for option in dict.fromkeys(meanings.values()))
    similar = difflib.get_close_matches(typed[:MAX_CHOICE_LENGTH].casefold(), meanings, 1, 0.75)
    suggestion = f' Did you mean "{meanings[similar[0]]}"?' if similar else ""
    raise Wrong(
        f"{label} should be one of {listed}, but it is {format_value(value)}.{suggestion}",
        hint="This is not one of the question's options. Type one of them, and nothing else.",
    )


def _fold_choice(option: str) -> str:
    return re.sub(r"[\s_\-\u2010-\u2015−]+", "", unicodedata.normalize("NFKC", option)).casefold()


def _simplify_choice(option: str) -> str:
    return _fold_choice(_CHOICE_DECORATION.sub("", option.casefold()))


def read_choice(env: Env, name: str, options: Options) -> str:
    return choice(read(env, name), f"`{name}`", options)


def parse_choices(value: Any, label: str, options: Options) -> set[str]:
    """Return the options in a collection of them, or in one string that lists them."""
    items = value if isinstance(value, list | tuple) else [value]
    chosen: set[str] = set()
    for item in items[:MAX_CHOICE_COUNT]:
        chosen.update(_split_choices(item, f"Each entry of {label}", options))
    if len(items) > MAX_CHOICE_COUNT or (isinstance(value, str) and not chosen):
        raise Wrong(
            f"{label} should be a list of options in quotes, but it is {format_value(value)}.",
            hint="List each option that applies once.",
        )
    return chosen


def _split_choices(item: Any, label: str, options: Options) -> list[str]:
    """An option may itself hold a separator or a space, so the longest reading is tried first."""
    try:
        return [choice(item, label, options)]
    except Wrong:
        if not isinstance(item, str) or len(item) > MAX_CHOICE_LENGTH:
            raise
        parts = [part for part in _SEPARATOR.split(item.strip("[]() ")) if part.strip()]
        if parts != [item]:
            return [name for part in parts for name in _split_choices(part, label, options)]
        with suppress(Wrong):
            return [choice(word, label, options) for word in item.split()]
        raise


def read_choices(env: Env, name: str, options: Options) -> set[str]:
    return parse_choices(read(env, name), f"`{name}`", options)
