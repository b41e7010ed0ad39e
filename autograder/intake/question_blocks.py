"""Find the cells of each manual question in a notebook, by its name or prompt, not its position.

Otter puts a manual question between `<!-- BEGIN QUESTION -->` and `<!-- END QUESTION -->`. Our
handouts add its name. Otter's own handouts have none, so their blocks are matched by text.
"""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from autograder.intake.document import Document, RawCell
from autograder.intake.parsing import decode_source
from autograder.models import LabInfo

MAX_COMPARED_LENGTH = 20_000
MAX_MARKER_COUNT = 20  # in one cell
MIN_WORD_OVERLAP = 0.6
BLOCK_MARKER = re.compile(r"<!--\s*+(BEGIN|END) QUESTION\s*+-->")
NAME_MARKER = re.compile(r"<!-- question: ([\w.-]++) -->")
NEXT_QUESTION = re.compile(r"\s*+(?:#{1,6} |\*\*Question|---)")


@dataclass(eq=False)
class Segment:
    """A cell, or the part of a text cell after a block marker."""

    cell: RawCell
    text: str
    marker: str = ""  # "BEGIN" or "END", if one precedes `text`
    name: str = ""  # from a name marker

    @property
    def is_prose(self) -> bool:
        return self.cell.cell_type != "code" and bool(self.text)

    @cached_property
    def words(self) -> set[str]:
        return _split_words(self.text)


@dataclass
class Block:
    segments: list[Segment]
    context: list[Segment] = field(default_factory=list)  # the prose since the previous block


class _Match(NamedTuple):
    """How well a block matches a question. Earlier fields take precedence."""

    has_equal_prompt: bool  # before the name, since a rebuild may renumber the questions
    has_name: bool
    prompt_overlap: float
    prompt_similarity: float
    equal_source_count: int
    context_similarity: float


def format_name_marker(name: str) -> str:
    return f"<!-- question: {name} -->"


def split_segments(document: Document) -> Iterator[Segment]:
    for cell in document.raw_cells:
        source = decode_source(document.name, cell)
        if cell.cell_type == "code":
            yield Segment(cell, source.strip())
            continue
        # One text cell can end a block and begin the next.
        parts = BLOCK_MARKER.split(source, maxsplit=MAX_MARKER_COUNT)
        segments = [
            Segment(cell, NAME_MARKER.sub("", text).strip(), marker, name[1] if name else "")
            for marker, text in zip(["", *parts[1::2]], parts[::2], strict=True)
            for name in [NAME_MARKER.search(text)]
        ]
        # A marker without text after it counts only as the last one of a cell without text.
        yield from [item for item in segments if item.text or item.name] or segments[-1:]


def split_blocks(segments: Iterable[Segment], prompt_parts: Iterable[str] = ()) -> list[Block]:
    """A marker before one of `prompt_parts` is inside a prompt, and so is no boundary."""
    continuations = tuple(prompt_parts)
    blocks: list[Block] = []
    context: list[Segment] = []
    is_inside = False
    for segment in segments:
        if is_inside and not segment.name and segment.text.startswith(continuations):
            pass
        elif segment.marker == "BEGIN" or segment.name:
            blocks.append(Block([], context))
            context, is_inside = [], True
        elif segment.marker == "END":
            is_inside = False
        if is_inside:
            blocks[-1].segments.append(segment)
        elif segment.is_prose:
            context.append(segment)
    return blocks


def match_questions(segments: list[Segment], lab: LabInfo) -> dict[str, list[Segment]]:
    """The segments of each question of `lab.manual_blocks` that can be identified."""
    prompts = {sources[0] for sources in lab.manual_blocks.values() if sources}
    later_parts = {part for sources in lab.manual_blocks.values() for part in sources[1:]}
    blocks = split_blocks(segments, (part for part in later_parts - prompts if _is_text(part)))
    matched = _assign_blocks(blocks, lab)
    # The student deleted these questions' markers.
    used = set(itertools.chain(*matched.values()))
    unmarked_blocks = list(_find_unmarked_blocks([s for s in segments if s not in used], lab))
    # Where other markers remain, a similar prompt is more likely that of an automatic question.
    return _assign_blocks(unmarked_blocks, lab, needs_whole_prompt=bool(blocks)) | matched


def _is_text(source: str) -> bool:
    return any(map(str.isalpha, source))


def _find_unmarked_blocks(segments: list[Segment], lab: LabInfo) -> Iterator[Block]:
    prompts = [_split_words(sources[0]) for sources in lab.manual_blocks.values() if sources]
    # Otter omits the marker of a question that starts with its written solution.
    contexts = {
        _get_context(name, lab)
        for name, sources in lab.manual_blocks.items()
        if sources[:1] == [""]
    }
    block: Block | None = None
    previous: list[Segment] = []
    for segment in segments:
        if segment.is_prose and segment.text in contexts:
            yield (block := Block([Segment(segment.cell, "")], [segment]))
            continue
        if segment.is_prose and any(_measure_overlap(words, segment) for words in prompts):
            yield (block := Block([], previous))
        elif segment.marker or (segment.is_prose and NEXT_QUESTION.match(segment.text)):
            block = None
        if block:
            block.segments.append(segment)
        previous = [segment] if segment.is_prose else previous


def _assign_blocks(
    blocks: list[Block], lab: LabInfo, *, needs_whole_prompt: bool = False
) -> dict[str, list[Segment]]:
    """A block that matches two questions equally is left out. Copies of a block are joined."""
    candidates: dict[str, list[tuple[_Match, Block]]] = {}
    for block in blocks:
        matches = {
            name: match
            for name in lab.manual_blocks
            if (match := _match_block(block, name, lab))
            and (match.prompt_overlap in (0, 1) or not needs_whole_prompt)
        }
        best_match = max(matches.values(), default=None)
        best_names = [name for name, match in matches.items() if match == best_match]
        if best_match and len(best_names) == 1:
            candidates.setdefault(best_names[0], []).append((best_match, block))
    assigned = {}
    for name, pairs in candidates.items():
        best_rank = max(_get_rank(match) for match, _ in pairs)
        best_blocks = [block for match, block in pairs if _get_rank(match) == best_rank]
        assigned[name] = [segment for block in best_blocks for segment in block.segments]
    return assigned


def _get_rank(match: _Match) -> tuple[bool, float]:
    """Equal for the copies of one block, whatever the student typed in each."""
    return match.has_name, match.prompt_overlap


def _match_block(block: Block, name: str, lab: LabInfo) -> _Match | None:
    prompt, *other_sources = lab.manual_blocks[name] or [""]
    prompt_words = _split_words(prompt)
    context_words = _split_words(_get_context(name, lab))
    first = next((segment for segment in block.segments if segment.is_prose), block.segments[0])
    match = _Match(
        has_equal_prompt=bool(prompt) and first.text == prompt,
        has_name=block.segments[0].name == name,
        prompt_overlap=_measure_overlap(prompt_words, first),
        prompt_similarity=_measure_similarity(prompt_words, first),
        equal_source_count=len(
            {segment.text for segment in block.segments}.intersection(other_sources)
            if prompt
            else ()
        ),
        context_similarity=max(
            (_measure_similarity(context_words, segment) for segment in block.context), default=0
        ),
    )
    has_evidence = match.prompt_overlap if prompt else match.context_similarity >= MIN_WORD_OVERLAP
    return match if match.has_name or has_evidence else None


def _get_context(name: str, lab: LabInfo) -> str:
    """Empty if a question with the same prompt has none: it would then stand for a position."""
    prompt = lab.manual_blocks[name][:1]
    namesakes = [other for other, sources in lab.manual_blocks.items() if sources[:1] == prompt]
    return lab.manual_contexts[name] if all(map(lab.manual_contexts.get, namesakes)) else ""


def _split_words(text: str) -> set[str]:
    return set(text[:MAX_COMPARED_LENGTH].split())


def _measure_overlap(words: set[str], segment: Segment) -> float:
    """The fraction of `words` that `segment` has, or 0 if that is below `MIN_WORD_OVERLAP`."""
    overlap = len(words & segment.words) / (len(words) or 1)
    return overlap if overlap >= MIN_WORD_OVERLAP else 0


def _measure_similarity(words: set[str], segment: Segment) -> float:
    """The Jaccard index."""
    return len(words & segment.words) / (len(words | segment.words) or 1)
