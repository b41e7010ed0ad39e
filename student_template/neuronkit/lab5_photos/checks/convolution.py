"""Check `convolve` and `conv_block`."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from neuronkit.checks import (
    Env,
    Wrong,
    ask,
    close,
    compare_numbers,
    expect,
    field,
    format_value,
    numbers,
)
from neuronkit.lab5_photos import probes
from neuronkit.lab5_photos.checks.comparison import (
    TENSOR_ATOL,
    TENSOR_RTOL,
    hide_requests,
    returns_expected,
)

EXPECTED_LAYERS = ("Conv2d", "BatchNorm2d", "ReLU", "ZeroPad2d", "Identity")


def check_convolve(
    env: Env, image: np.ndarray, kernel: np.ndarray, stride: int, gives: ArrayLike
) -> None:
    expected = np.array(gives, dtype=float)

    @hide_requests
    def explain_result(actual: np.ndarray) -> str:
        transformations = {
            "flipped": kernel[::-1, ::-1],
            "transposed": kernel.T,
            "flipped top to bottom": kernel[::-1],
            "flipped left to right": kernel[:, ::-1],
        }
        for name, transformed in transformations.items():
            if returns_expected(env, "convolve", image, transformed.copy(), stride, gives=expected):
                return f"The result is that of the kernel {name}. Use the kernel as it is given."
        if close(actual * kernel.size, expected):
            return "Each entry is the mean of the products. It should be their sum."
        if close(actual, np.trunc(expected)):
            return ""
        is_right = np.isclose(actual, expected, atol=TENSOR_ATOL)
        if (actual[~is_right] == 0).all():
            return (
                "Some entries are 0 that should not be. Check that each one is computed and kept."
            )
        if is_right[0, 0]:
            return (
                "The top left entry is right, but not all the others. Check where each patch "
                "starts, `stride` pixels after the previous one, and that each sum starts from 0."
            )
        return ""

    expect(env, "convolve", image, kernel, stride, gives=expected, explain=explain_result)


class BlockRun:
    """One run of the student's `conv_block` on `pixels`, with its filters set to `filters`."""

    def __init__(self, env: Env, pixels: Tensor, filters: Tensor) -> None:
        self._label = f"conv_block({filters.shape[1]}, {filters.shape[0]})"
        self._input_shape, self._filter_shape = tuple(pixels.shape), list(filters.shape)
        self._reply = ask(env, probes.run_conv_block, "conv_block", pixels, filters)
        if field(self._reply, "is_module") is not True:
            raise Wrong(
                f"{self._label} did not return an `nn.Module`.",
                hint="`conv_block` must return one module object, not `None`, a list or a class. "
                "`nn.Sequential(...)` combines layers into one.",
            )
        self.output = numbers(field(self._reply, "output"), "The block's output")

    def check_shapes(self, output_shape: tuple[int, ...]) -> None:
        shapes = numbers(field(self._reply, "filter_shapes"), "The shapes of the filters")
        if shapes.tolist() != [self._filter_shape]:
            raise Wrong(
                f"The convolutions in {self._label} have weights of shapes {format_value(shapes)}; "
                f"expected {[self._filter_shape]}.",
                hint=self._describe_filters(shapes),
            )
        if self.output.shape != output_shape:
            fallback = "The filters and the stride are right, but not the output's size: `padding`?"
            raise Wrong(
                f"For an input of shape {self._input_shape}, {self._label} gave shape "
                f"{self.output.shape}; expected {output_shape}.",
                hint=next(self._list_observations(), fallback),
            )

    def check_values(self, actual: Any, expected: ArrayLike, label: str) -> None:
        try:
            compare_numbers(actual, expected, label, rtol=TENSOR_RTOL, atol=TENSOR_ATOL)
        except Wrong as wrong:
            fallback = (
                "The block's output differs from that of convolution, batch norm and ReLU, once "
                "each. Leave options that the question does not name at their defaults."
            )
            raise Wrong(str(wrong), hint=next(self._list_observations(), fallback)) from None

    def check_evaluation_mode(self) -> None:
        if field(self._reply, "keeps_statistics") is not True:
            fallback = (
                "In evaluation mode, the block does not use statistics that it saved in training "
                "mode. One `nn.BatchNorm2d` with its default options does."
            )
            raise Wrong(
                "After `block.eval()`, the output should come from batch norm's saved statistics.",
                hint=next(self._list_observations(), fallback),
            )

    def _describe_filters(self, shapes: np.ndarray) -> str:
        if shapes.shape != (1, 4):
            return (
                "The block should hold and apply exactly one `nn.Conv2d`. A layer that is created "
                "in `forward`, or kept in a plain list, does not belong to the module."
            )
        if shapes[0, 2:].tolist() != [3, 3]:
            return (
                "The filters are not 3 × 3. The arguments are `kernel_size`, `stride`, `padding`."
            )
        return "The convolution does not map `in_channels` channels to `out_channels` channels."

    def _list_observations(self) -> Iterator[str]:
        reported = field(self._reply, "layers")
        layers = [str(name) for name in reported] if isinstance(reported, list) else []
        if field(self._reply, "has_stride_2") is not True:
            yield "The convolution's stride is not 2."
        if "BatchNorm2d" not in layers:
            yield (
                "No `nn.BatchNorm2d` that belongs to the block was applied. Create it once, with "
                "the block: a layer that is created in `forward` forgets what it learned."
            )
        elif "Conv2d" in layers[layers.index("BatchNorm2d") :]:
            yield "Batch norm runs before the convolution. It should run after it."
        elif "ReLU" in layers[: layers.index("BatchNorm2d")]:
            yield "ReLU runs before batch norm. It should run last."
        if set(layers) - set(EXPECTED_LAYERS):
            yield "The block applies a layer other than `Conv2d`, `BatchNorm2d` and `ReLU`."
        if self.output.min(initial=0) < 0:
            yield "Some outputs are negative, so the block does not end with ReLU."


def run_example_block(env: Env) -> BlockRun:
    """Run `conv_block(3, 2)` on two 6 × 6 images, with fixed filters."""
    pixels = torch.arange(216.0).square().sin().reshape(2, 3, 6, 6)
    return BlockRun(env, pixels, torch.arange(54.0).cos().reshape(2, 3, 3, 3))
