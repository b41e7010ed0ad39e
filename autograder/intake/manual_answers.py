"""Extract what a student wrote and plotted for the questions that a person marks."""

import base64
import binascii
import itertools
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from autograder.intake.document import Document, RawCell
from autograder.intake.files import MB
from autograder.intake.parsing import decode_field, decode_source, join_lines
from autograder.models import Image, LabInfo, ManualAnswer

MAX_TEXT_LENGTH = 100_000
MAX_IMAGE_BYTES = 20 * MB  # of one answer
MAX_IMAGE_COUNT = 30
MIN_PROMPT_OVERLAP = 0.6
BLOCK_MARKER = re.compile(r"<!--\s*+(BEGIN|END) QUESTION\s*+-->")
NEXT_QUESTION = re.compile(r"\s*+(?:#{1,6} |\*\*Question|---)")
INLINE_IMAGE = re.compile(r"data:(image/(?:png|jpeg));base64,([\w+/=]++)")
MEDIA_TYPES: tuple[Literal["image/png", "image/jpeg", "image/svg+xml"], ...] = (
    "image/png",
    "image/jpeg",
    "image/svg+xml",
)


@dataclass(frozen=True)
class _Segment:
    """A cell, or the part of a text cell between two block markers."""

    cell: RawCell
    text: str
    block_index: int | None  # None outside `<!-- BEGIN QUESTION -->` blocks


def extract_manual_answers(
    document: Document, lab: LabInfo
) -> tuple[dict[str, ManualAnswer], list[str]]:
    """The answer to each of `lab.manual_questions`, and notes on those that are incomplete."""
    if not lab.manual_questions:
        return {}, []
    if document.is_script:
        answer = ManualAnswer(document.code[:MAX_TEXT_LENGTH])
        note = f"{document.name} is a script, so it holds no plots, and is marked as a whole."
        return dict.fromkeys(lab.manual_questions, answer), [note]
    segments = list(_split_segments(document))
    blocks = [
        list(group)
        for index, group in itertools.groupby(segments, key=lambda item: item.block_index)
        if index is not None
    ]
    by_position = {}
    if len(blocks) == len(lab.manual_blocks):
        by_position = dict(zip(lab.manual_blocks, blocks, strict=True))
    answers, notes = {}, []
    for question in lab.manual_questions:
        blank_sources = lab.manual_blocks.get(question, [])
        block = by_position.get(question) or _find_by_prompt(segments, blank_sources)
        if not block:
            notes.append(
                f"The cells of `{question}` were not found, so all cells are marked for it."
            )
        answers[question], is_truncated = _collect_answer(
            document.name, block or segments, blank_sources
        )
        if is_truncated:
            notes.append(
                f"The answer to `{question}` was cut at {MAX_TEXT_LENGTH:,} characters, "
                f"{MAX_IMAGE_COUNT} pictures or {MAX_IMAGE_BYTES // MB} MB."
            )
    return answers, notes


def _split_segments(document: Document) -> Iterator[_Segment]:
    block_count, is_inside = 0, False
    for cell in document.raw_cells:
        source = decode_source(document.name, cell)
        # One text cell can end a block and begin the next.
        parts = [source] if cell.cell_type == "code" else BLOCK_MARKER.split(source, maxsplit=10)
        for marker, text in zip([None, *parts[1::2]], parts[::2], strict=True):
            if marker:
                is_inside = marker == "BEGIN"
                block_count += is_inside
            if text.strip() or marker == "BEGIN":
                yield _Segment(cell, text.strip(), block_count if is_inside else None)


def _find_by_prompt(segments: list[_Segment], blank_sources: list[str]) -> list[_Segment]:
    """The segments from the one that best matches the question's text up to the next question."""
    prompt_words = set(next(filter(str.strip, blank_sources), "").split())
    overlaps = [
        len(prompt_words.intersection(segment.text[:MAX_TEXT_LENGTH].split()))
        for segment in segments
    ]
    if not prompt_words or max(overlaps, default=0) < MIN_PROMPT_OVERLAP * len(prompt_words):
        return []
    first, *following = segments[overlaps.index(max(overlaps)) :]

    def is_in_question(segment: _Segment) -> bool:
        if first.block_index is not None or segment.block_index is not None:
            return segment.block_index == first.block_index
        return segment.cell.cell_type == "code" or not NEXT_QUESTION.match(segment.text)

    return [first, *itertools.takewhile(is_in_question, following)]


def _collect_answer(
    name: str, block: list[_Segment], blank_sources: list[str]
) -> tuple[ManualAnswer, bool]:
    """The block without the handout's own text, and whether a limit truncated it."""
    texts: list[str] = []
    images: list[Image] = []
    for segment in block:
        text = segment.text
        for blank in map(str.strip, blank_sources):
            if segment.cell.cell_type != "code" or text == blank:
                text = text.removeprefix(blank).strip()
        bundles = [{match[1]: match[2]} for match in INLINE_IMAGE.finditer(text)]
        texts.append(INLINE_IMAGE.sub("picture", text))
        for bundle in itertools.chain(bundles, _list_media_bundles(name, segment.cell)):
            if image := _decode_image(bundle):
                images.append(image)
            else:
                texts.append(join_lines(bundle.get("text/plain")).strip())
    text = "\n\n".join(filter(None, texts))
    images = list(dict.fromkeys(images))
    sizes = itertools.accumulate(len(image.content) for image in images[:MAX_IMAGE_COUNT])
    kept = images[: sum(size <= MAX_IMAGE_BYTES for size in sizes)]
    is_truncated = len(text) > MAX_TEXT_LENGTH or len(kept) < len(images)
    return ManualAnswer(text[:MAX_TEXT_LENGTH], kept), is_truncated


def _list_media_bundles(name: str, cell: RawCell) -> Iterator[dict[str, Any]]:
    """The cell's attachments and outputs, each as a dict from media type to content."""
    attachments, outputs = decode_field(name, cell.attachments), decode_field(name, cell.outputs)
    if isinstance(attachments, dict):
        yield from (bundle for bundle in attachments.values() if isinstance(bundle, dict))
    for output in outputs if isinstance(outputs, list) else []:
        match output:
            case {"data": dict(bundle)}:
                yield bundle
            case {"text": text, "name": "stdout"}:
                yield {"text/plain": text}


def _decode_image(bundle: dict[str, Any]) -> Image | None:
    for media_type in MEDIA_TYPES:
        if text := join_lines(bundle.get(media_type)):
            is_markup = text.lstrip().startswith("<")
            with suppress(binascii.Error, ValueError):
                return Image(media_type, text.encode() if is_markup else base64.b64decode(text))
    return None
