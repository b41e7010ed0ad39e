"""Create course directories for tests."""

import os
import re
import shutil
import zipfile
from contextlib import chdir

from click.testing import CliRunner

from autograder.cli import main
from support import REPOSITORY, replace_in_file

RELEASED_GUIDE = REPOSITORY / "tests/fixtures/author-guide-0.2.0.md"
SAMPLE_SEED = "5eed" * 16 + "\n"


def invoke_neuronlab(*args, cwd=".", code=0):
    """Like `run_neuronlab`, but in this process, which saves importing otter for each build."""
    with chdir(cwd):
        result = CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def create_course(directory):
    invoke_neuronlab("init", directory)
    return set_torch_index(directory)


def create_format_1_course(directory):
    """What `neuronlab init` wrote in the first release, without the generated files."""
    shutil.unpack_archive(REPOSITORY / "solutions/upgrade/format-1.zip", directory)
    (directory / "assignments/secret_seed.txt").write_text(SAMPLE_SEED)
    return set_torch_index(directory)


def create_format_2_course(directory):
    """A course of release 0.2.0 with the two labs of its guide, without its labs' generated files.

    The sample omits each file that is equal to its copy in the course's `release.zip`.
    """
    sample = REPOSITORY / "tests/fixtures/course-format-2.zip"
    with zipfile.ZipFile(sample) as archive, archive.open("assignments/release.zip") as base:
        zipfile.ZipFile(base).extractall(directory)
        archive.extractall(directory)
    (directory / "assignments/secret_seed.txt").write_text(SAMPLE_SEED)
    return set_torch_index(directory)


def follow_guide(directory, heading, guide=RELEASED_GUIDE):
    """Write the files that a section of an author's guide shows, and return its command."""
    section = guide.read_text().partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    steps = re.findall(r"(?ms)^(Add to|Write) `([^`]+)`.*?^(`{3,})\w+\n(.*?)^\3$", section)
    for verb, name, _, text in steps:
        (directory / name).parent.mkdir(exist_ok=True)
        with (directory / name).open("a" if verb == "Add to" else "x") as file:
            file.write(text)
    (command,) = re.findall(r"```sh\nneuronlab (.*)\n```", section)
    return command.split()


def set_torch_index(directory):
    """Honour TORCH_INDEX, so that no test contacts the default index."""
    if (index := os.environ.get("TORCH_INDEX")) is not None:
        config = directory / "assignments/course.toml"
        replace_in_file(config, 'torch_index = "', f'torch_index = "{index}" # "')
    return directory


def append_text(path, text):
    with path.open("a") as file:
        file.write(text)
