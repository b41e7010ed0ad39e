"""Frames between a client and the grading service, in the order in which they are sent."""

from msgspec import Struct

from autograder.models import Result


class ServiceSettings(Struct, frozen=True):
    """From the client. The bundle's public files follow, then its secret files, then jobs."""

    jobs: int
    trusted: bool
    secrets: list[str]  # paths that no runner may read


class FileMessage(Struct, frozen=True):
    """An empty name ends a list of files."""

    name: str = ""
    content: bytes = b""


class ReadyMessage(Struct, frozen=True):
    """From the service, once. Results follow, unless `unconfined` says why the self-test failed."""

    unconfined: str = ""


class JobResult(Struct, frozen=True):
    key: str
    result: Result
