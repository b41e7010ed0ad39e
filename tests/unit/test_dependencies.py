import dis
import inspect
from pathlib import Path

import pytest

from neuronkit.runtime.dependencies import iterate_code_objects, list_instructions


@pytest.mark.parametrize("module", [inspect, dis])
def test_instructions_have_the_names_and_constants_that_dis_finds(module):
    source = Path(module.__file__).read_text()
    for code in iterate_code_objects(compile(source, "", "exec")):
        for expected, (opname, argument) in zip(
            dis.get_instructions(code), list_instructions(code), strict=True
        ):
            assert opname == expected.opname
            if expected.opcode in (*dis.hasname, *dis.hasconst):
                assert argument == expected.argval
