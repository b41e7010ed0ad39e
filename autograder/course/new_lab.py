"""Add a small lab to a course, for its author to edit."""

from pathlib import Path
from string import Template

lazy import tomlkit

from autograder.course.config import LAB_NAME
from autograder.course.marker import check_format
from autograder.course.paths import CONFIG_PATH, COURSE_DIRECTORIES, Course, list_files
from autograder.course.sources import find_owning_lab
from autograder.errors import UserError
from autograder.storage import write_atomically

TEMPLATE_DIRECTORY = Path(__file__).with_name("templates")
TEMPLATE_NAMES = {"assignments/{}.md": "master.md", "solutions/mistakes/{}.py": "catalogue.txt"}


def create_lab(course: Course, lab: str) -> list[str]:
    """Returns the paths of the new files, relative to the course."""
    if not course.editable:
        raise UserError("There is no course here. Create one with `neuronlab init DIR`, and go in.")
    check_format(course.root)
    if not (LAB_NAME.fullmatch(lab) and lab.isidentifier()):
        raise UserError(
            f"{lab!r} cannot name a lab's modules. Use letters, digits and `_`, and start with a "
            "letter, as in lab7_tables."
        )
    labs = {name.casefold() for name in (lab, *course.settings.labs, *course.list_master_names())}
    for directory in COURSE_DIRECTORIES:
        for name in list_files(course.root / directory):
            if find_owning_lab(name.casefold(), labs) == lab.casefold():
                raise UserError(
                    f"{directory}/{name} exists, and would be part of {lab}. Choose another name."
                )
    for path, template_name in TEMPLATE_NAMES.items():
        template = Template((TEMPLATE_DIRECTORY / template_name).read_text(encoding="utf-8"))
        write_atomically(course.root / path.format(lab), template.substitute(lab=lab).encode())
    if lab not in course.settings.labs:
        document = tomlkit.parse((course.root / CONFIG_PATH).read_text(encoding="utf-8-sig"))
        document.setdefault("labs", {})[lab] = {}
        write_atomically(course.root / CONFIG_PATH, tomlkit.dumps(document).encode())
    return [path.format(lab) for path in TEMPLATE_NAMES]
