"""Extract what a student wrote and plotted for the questions that a person marks."""

import base64
import binascii
import itertools
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Literal

from autograder.intake.document import Document, RawCell
from autograder.intake.files import MB
from autograder.intake.parsing import decode_field, join_lines
from autograder.intake.question_blocks import Segment, match_questions, split_segments
from autograder.models import Image, LabInfo, ManualAnswer

MAX_TEXT_LENGTH = 100_000
MAX_IMAGE_BYTES = 20 * MB  # of one answer
MAX_IMAGE_COUNT = 30
UNMATCHED_LABEL = "[Unmatched: this question was not found. The notebook's other cells follow.]"
INLINE_IMAGE = re.compile(r"data:(image/(?:png|jpeg));base64,([\w+/=]++)")
MEDIA_TYPES: tuple[Literal["image/png", "image/jpeg", "image/svg+xml"], ...] = (
    "image/png",
    "image/jpeg",
    "image/svg+xml",
)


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
    segments = list(split_segments(document))
    blocks = match_questions(segments, lab)
    matched_segments = set(itertools.chain(*blocks.values()))
    other_segments = [segment for segment in segments if segment not in matched_segments]
    answers, notes = {}, []
    for question in lab.manual_questions:
        block, blank_sources = blocks.get(question), lab.manual_blocks.get(question, [])
        if not block or _lacks_answer_cell(document.name, block, blank_sources):
            notes.append(
                f"The cells of `{question}` were not found, so it is unmatched. The marker sees "
                "every cell that belongs to no other written question."
            )
            block = [Segment(RawCell("markdown"), UNMATCHED_LABEL), *other_segments]
        answers[question], is_truncated = _collect_answer(document.name, block, blank_sources)
        if is_truncated:
            notes.append(
                f"The answer to `{question}` was cut at {MAX_TEXT_LENGTH:,} characters, "
                f"{MAX_IMAGE_COUNT} pictures or {MAX_IMAGE_BYTES // MB} MB."
            )
    return answers, notes


def _lacks_answer_cell(name: str, block: list[Segment], blank_sources: list[str]) -> bool:
    """Whether `block` has no answer, and fewer cells than in the handout: one may have moved."""
    if len(block) >= sum(map(bool, blank_sources)):
        return False
    answer, _ = _collect_answer(name, block, blank_sources)
    return not (answer.text or answer.images)


def _collect_answer(
    name: str, block: list[Segment], blank_sources: list[str]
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
