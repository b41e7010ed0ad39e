"""Wait for edits to a lab's files."""

from collections.abc import Collection, Iterator
from pathlib import Path

import watchfiles

from autograder.course.paths import COURSE_DIRECTORIES, IGNORED_NAMES, Course
from autograder.course.sources import GENERATED_PATH, find_owning_lab

TIMEOUT_MILLISECONDS = 100


def watch_labs(course: Course, labs: Collection[str]) -> Iterator[None]:
    """Yields at once, and then after each edit, also one that was saved since the last yield."""
    root, is_relevant_by_default = course.root.resolve(), watchfiles.DefaultFilter()
    all_labs = {*course.settings.labs, *labs}

    def is_relevant(change: watchfiles.Change, name: str) -> bool:
        path = Path(name)
        relative = path.relative_to(root, walk_up=True)
        return (
            is_relevant_by_default(change, name)
            and not (path.is_dir() or path.name.startswith("."))
            and {*relative.parts}.isdisjoint(IGNORED_NAMES)
            and not GENERATED_PATH.fullmatch(relative.as_posix())
            and find_owning_lab(relative.as_posix(), all_labs) in (None, *labs)
        )

    # The first timeout shows that the watcher is running, so no edit during a build is missed.
    batches = watchfiles.watch(
        *(root / name for name in COURSE_DIRECTORIES if (root / name).is_dir()),
        watch_filter=is_relevant,
        rust_timeout=TIMEOUT_MILLISECONDS,
        yield_on_timeout=True,
    )
    yield from (None for index, changes in enumerate(batches) if changes or index == 0)
