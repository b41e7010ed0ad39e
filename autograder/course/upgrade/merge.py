"""Three-way merges of text: the base release, the course's version, and the new release."""

import ast
import difflib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from merge3 import Merge3
lazy import jupytext
lazy from jupytext.combine import combine_inputs_with_outputs

FENCE = re.compile(r"(`{3,})(.*)")
QUESTION_BLOCK = re.compile(
    r"^```otter\n# BEGIN QUESTION\n(?:[^`\n]*\n)*?name: *(\S+)(?s:.*?)^# END QUESTION\n```$\n?",
    re.MULTILINE,
)
PLACEHOLDER = re.compile(r"\0(\S+)\n")
WORD = re.compile(r"\w+\s*|\S\s*|\s+")
MAX_WORD_COUNT = 5000  # merging by words takes quadratic time
MIN_WORD_SIMILARITY = 0.5
MARKDOWN_FORMAT = {
    "extension": ".md",
    "notebook_metadata_filter": "-all",
    "cell_metadata_filter": "-all",
}
# A line, and whether it is Markdown prose. Prose is never aligned with code.
Line = tuple[str, bool]


@dataclass(frozen=True)
class MergeResult:
    text: str
    conflict_count: int = 0  # each is marked in `text`
    kept_prose: tuple[str, ...] = ()  # the course's lines that replace rewritten prose


class _Matcher(difflib.SequenceMatcher[Any]):
    def __init__(self, isjunk: None, a: Sequence[Any], b: Sequence[Any]) -> None:
        super().__init__(isjunk, a, b, autojunk=False)


def merge_file(name: str, base: str, local: str, release: str) -> MergeResult:
    if name.endswith(".md"):
        return _merge_master(base, local, release)
    result = _merge_lines(base, local, release, is_markdown=False)
    if name.endswith(".py") and not result.conflict_count and not is_valid_python(result.text):
        return _merge_lines(base, local, release, is_markdown=False, resolves=False)
    return result


def merge_converted_master(suffix: str, base: str, local: str, release: str) -> MergeResult:
    """`base` and `release` are Markdown. `local` and the result have the format of `suffix`."""
    local_notebook = jupytext.reads(local, suffix[1:])
    notebooks = [jupytext.reads(base, "md"), local_notebook, jupytext.reads(release, "md")]
    result = _merge_master(*(jupytext.writes(notebook, MARKDOWN_FORMAT) for notebook in notebooks))
    merged = combine_inputs_with_outputs(jupytext.reads(result.text, "md"), local_notebook)
    return replace(result, text=jupytext.writes(merged, suffix[1:]))


def list_question_names(master: str) -> set[str]:
    return set(QUESTION_BLOCK.findall(master))


def is_valid_python(source: str) -> bool:
    try:
        ast.parse(source)
    except SyntaxError, ValueError:
        return False
    return True


def _merge_master(base: str, local: str, release: str) -> MergeResult:
    """Merges each question by name, and the text around them with a placeholder for each."""
    versions = [
        {match[1]: match[0].removesuffix("\n") + "\n" for match in QUESTION_BLOCK.finditer(text)}
        for text in (base, local, release)
    ]
    base_blocks, local_blocks, release_blocks = versions
    removed = base_blocks.keys() - local_blocks.keys()

    def extract_outline(text: str) -> str:
        return QUESTION_BLOCK.sub(lambda m: "" if m[1] in removed else f"\0{m[1]}\n", text)

    outline = _merge_lines(*map(extract_outline, (base, local, release)), is_markdown=True)
    text = outline.text
    for name in local_blocks:  # a question that the release dropped stays if it was edited
        if f"\0{name}\n" not in text and local_blocks[name] != base_blocks.get(name):
            text += f"\n\0{name}\n"
    blocks = {
        name: _merge_lines(*(blocks.get(name, "") for blocks in versions), is_markdown=True)
        if name in base_blocks and name in release_blocks
        else MergeResult(local_blocks.get(name) or release_blocks[name])
        for name in PLACEHOLDER.findall(text)
    }
    results = [outline, *blocks.values()]
    return MergeResult(
        PLACEHOLDER.sub(lambda match: blocks[match[1]].text, text),
        sum(result.conflict_count for result in results),
        tuple(line for result in results for line in result.kept_prose),
    )


def _merge_lines(
    base: str, local: str, release: str, *, is_markdown: bool, resolves: bool = True
) -> MergeResult:
    versions = [list(_classify_lines(text, is_markdown)) for text in (base, local, release)]
    parts, kept_prose, conflict_count = [], [], 0
    for kind, *sides in _group_changes(*versions):
        texts = [_join(side) for side in sides]
        if kind != "conflict":
            parts.append(texts[0])
        elif resolves and (resolved := _resolve(*sides)) is not None:
            parts.append(resolved)
        elif all(is_prose for side in sides[:2] for _, is_prose in side):
            base_lines, local_lines, release_lines = sides
            added = [line for line in local_lines if line not in base_lines]
            has_code = not all(is_prose for _, is_prose in release_lines)
            parts.append(f"{_join(added)}\n{texts[2]}" if has_code else texts[1])
            kept_prose.append((added or base_lines)[0][0].strip())
        else:
            conflict_count += 1
            parts.append(
                f"<<<<<<< yours\n{texts[1]}||||||| before\n{texts[0]}"
                f"=======\n{texts[2]}>>>>>>> new release\n"
            )
    return MergeResult("".join(parts), conflict_count, tuple(kept_prose))


def _resolve(base: list[Line], local: list[Line], release: list[Line]) -> str | None:
    """Combines changes that touch the same lines but not the same words, or else returns None."""
    for start in range(len(local) - len(base) + 1):
        if local[start : start + len(base)] == base:  # lines were only added, before or after
            return _join([*local[:start], *release, *local[start + len(base) :]])
    words = [WORD.findall(_join(lines)) for lines in (base, local, release)]
    if max(map(len, words)) > MAX_WORD_COUNT:
        return None
    if _Matcher(None, words[0], words[2]).ratio() < MIN_WORD_SIMILARITY:
        return None
    groups = _group_changes(*words)
    if any(group[0] == "conflict" for group in groups):
        return None
    return "".join(word for group in groups for word in group[1])


def _group_changes(base: list[Any], local: list[Any], release: list[Any]) -> list[Any]:
    matcher: Any = _Matcher
    return list(Merge3(base, local, release, sequence_matcher=matcher).merge_groups())


def _classify_lines(text: str, is_markdown: bool) -> Iterator[Line]:
    open_fence = ""
    for line in text.removesuffix("\n").split("\n") if text else []:
        fence = FENCE.match(line)
        yield f"{line}\n", is_markdown and not (open_fence or fence or line.startswith("\0"))
        if fence and not open_fence:
            open_fence = fence[1]
        elif fence and fence[1].startswith(open_fence) and not fence[2].strip():
            open_fence = ""


def _join(lines: list[Line]) -> str:
    return "".join(text for text, _ in lines)
