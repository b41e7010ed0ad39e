"""Time each page of the review app, and the analysis that feeds it, on one grades directory."""

import re
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from sqlalchemy import delete

from autograder.gradebook import schema
from autograder.gradebook.answer_index import get_solution, update_answer_index
from autograder.models import Submission
from autograder.services.directories import open_gradebook
from autograder.services.score_edits import EXPORT_STATE_NAME
from autograder.web.app import create_app
from autograder.web.security import AccessSettings
from autograder.web.workspace import Workspace

REPEAT_COUNT = 5
LINK_PATTERNS = {
    "student": r"/labs/\w+/students/\d+/",
    "answer groups": r"/labs/\w+/questions/\w+/",
    "marking": r"/labs/\w+/marking/\w+/",
    "similar work": r"/labs/\w+/similarity/",
}


def time_analysis(directory: Path) -> float:
    """The seconds that grouping and similarity take with no stored index."""
    with open_gradebook(directory) as gradebook:
        solution = get_solution(gradebook) or Submission("", [])
        with gradebook.transaction() as session:
            session.execute(
                delete(schema.LabCache).where(schema.LabCache.name != EXPORT_STATE_NAME)
            )
        start = time.perf_counter()
        update_answer_index(gradebook, solution)
        return time.perf_counter() - start


def time_pages(directory: Path) -> Iterator[tuple[str, float]]:
    """The median seconds for each kind of page."""
    with Workspace([directory]) as workspace:
        workspace.wait_until_idle()
        client = create_app(workspace, AccessSettings("token"), "benchmark").test_client()
        client.get("/?token=token")
        class_path = f"/labs/{next(iter(workspace.gradebooks))}/"
        page = client.get(class_path).text
        paths = {"term": "/", "class": class_path, "search": f"{class_path}?q=sample+7"}
        paths |= {
            name: match[0]
            for name, pattern in LINK_PATTERNS.items()
            if (match := re.search(pattern, page))
        }
        for name, path in paths.items():
            seconds = []
            for _ in range(REPEAT_COUNT):
                start = time.perf_counter()
                assert client.get(path, follow_redirects=True).status_code == 200
                seconds.append(time.perf_counter() - start)
            yield name, statistics.median(seconds)
