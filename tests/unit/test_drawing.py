import pytest

from neuronkit.drawing import slider


@pytest.mark.parametrize(
    ("step", "expected"),
    [(1, ".0f"), (10, ".0f"), (2.5, ".1f"), (0.1, ".2f"), (0.05, ".2f"), (0.001, ".3f")],
)
def test_a_sliders_readout_resolves_one_step(step, expected):
    assert slider("w", 0, 100, 0, step).readout_format == expected
