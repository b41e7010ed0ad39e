"""Checks of `convolve` and `conv_block`."""

from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from neuronkit.checks import Call, Expected, Probe, Report, close, find_first_true, is_passing
from neuronkit.lab5_photos.checks import TENSOR_ATOL, TENSOR_RTOL
from neuronkit.lab5_photos.probes import run_conv_block

EXAMPLE_PIXELS = torch.arange(216.0).square().sin().reshape(2, 3, 6, 6)
EXAMPLE_FILTERS = torch.arange(54.0).cos().reshape(2, 3, 3, 3)
BLOCK_HINTS = {
    "is_not_module": "`conv_block` must return one module object, not `None`, a list or a class. "
    "`nn.Sequential(...)` combines layers into one.",
    "has_other_convolution_count": "The block should hold and apply exactly one `nn.Conv2d`. A "
    "layer that is created in `forward`, or kept in a plain list, does not belong to the module.",
    "has_other_kernel_size": "The filters are not 3 × 3. The arguments are `kernel_size`, "
    "`stride`, `padding`.",
    "has_other_channels": "The convolution does not map `in_channels` channels to `out_channels` "
    "channels.",
    "has_other_stride": "The convolution's stride is not 2.",
    "lacks_batch_norm": "No `nn.BatchNorm2d` that belongs to the block was applied. Create it "
    "once, with the block: a layer that is created in `forward` forgets what it learned.",
    "has_norm_before_convolution": "Batch norm runs before the convolution. It should run "
    "after it.",
    "has_relu_before_norm": "ReLU runs before batch norm. It should run last.",
    "has_other_layer": "The block applies a layer other than `Conv2d`, `BatchNorm2d` and `ReLU`.",
    "has_negative_output": "Some outputs are negative, so the block does not end with ReLU.",
    "ignores_statistics": "In evaluation mode, the block does not use statistics that it saved in "
    "training mode. One `nn.BatchNorm2d` with its default options does.",
}
SIZE_ADVICE = "The filters and the stride are right, so check `padding`."
VALUE_ADVICE = (
    "Apply convolution, batch norm and ReLU, once each. Leave options that the question does not "
    "name at their defaults."
)


def check_convolve(image: np.ndarray, kernel: np.ndarray, stride: int, gives: ArrayLike) -> Call:
    expected = np.array(gives, dtype=float)
    transformed_kernels = {
        "flipped": kernel[::-1, ::-1],
        "transposed": kernel.T,
        "flipped top to bottom": kernel[::-1],
        "flipped left to right": kernel[:, ::-1],
    }

    def explain_result(actual: np.ndarray) -> str:
        for name, transformed in transformed_kernels.items():
            if is_passing(Call("convolve", image, transformed.copy(), stride, gives=expected)):
                return f"The result is that of the kernel {name}. Use the kernel as it is given."
        if close(actual * kernel.size, expected):
            return "Each entry is the mean of the products. It should be their sum."
        is_right = np.isclose(actual, expected, atol=TENSOR_ATOL)
        observations = {
            "": close(actual, np.trunc(expected)),  # the general hint names the truncation
            "Some entries are 0 that should not be. Check that each one is computed and kept.": (
                not actual[~is_right].any()
            ),
            "The top left entry is right, but not all the others. Check where each patch starts, "
            "`stride` pixels after the previous one, and that each sum starts from 0.": is_right[
                0, 0
            ],
        }
        return find_first_true(observations)

    return Call("convolve", image, kernel, stride, gives=expected, explain=explain_result)


def check_block(
    pixels: Tensor = EXAMPLE_PIXELS,
    filters: Tensor = EXAMPLE_FILTERS,
    *,
    shape: tuple[int, ...] = (),
    saves_statistics: bool = False,
    **values: ArrayLike,
) -> Probe:
    """Run `conv_block` on `pixels` with these `filters`. `values` are `output` or `first_map`."""
    faults = {"is_not_module": "did not return an `nn.Module`."}
    if saves_statistics:
        faults["ignores_statistics"] = "does not use saved statistics after `block.eval()`."
    expected: dict[str, Any] = {}
    if shape:
        expected["filter_shapes"] = Expected([filters.shape], "The list of filter shapes")
        expected["shape"] = Expected(shape, "The output's shape", SIZE_ADVICE)
    for key, value in values.items():
        expected[key] = Expected(value, f"The block's {key.replace('_', ' ')}", VALUE_ADVICE)
    report = Report(expected, faults=faults, hints=BLOCK_HINTS, rtol=TENSOR_RTOL, atol=TENSOR_ATOL)
    inputs = f"conv_block({filters.shape[1]}, {len(filters)}), on shape {tuple(pixels.shape)}:"
    return Probe(run_conv_block, "conv_block", pixels, filters, verify=report, inputs=inputs)
