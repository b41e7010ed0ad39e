"""Parametrize a test by lab, and choose the `make` target in which each lab's case runs."""

import pytest

from support import LABS


def parametrize_labs(default=(), system=()):
    """The arguments are lab numbers. Every other lab is left to `make test-exhaustive`."""
    parameters = []
    for number, lab in enumerate(LABS, 1):
        marks = [] if number in default else [pytest.mark.system]
        if number not in (*default, *system):
            marks.append(pytest.mark.exhaustive)
        parameters.append(pytest.param(lab, marks=marks))
    return pytest.mark.parametrize("lab", parameters)
