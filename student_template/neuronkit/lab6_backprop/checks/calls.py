"""What the checks of lab 6's functions share."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from neuronkit.checks import ByHand, Call, Check, Expected

ATOL = 1e-5  # sums of float32 products pass
UNCALLED_FUNCTION_HINTS = {
    r"'(Stub|Solution|function)'|found a (Stub|Solution|function|\w*method)": (
        "A function is used where its result is needed. Call it, with brackets and its arguments."
    )
}


class ExpectedCall(NamedTuple):
    """The arguments of one call, by parameter name and in order, and its expected result."""

    arguments: Mapping[str, Any]
    expected: Any


def create_checks(
    name: str, example: ExpectedCall, gives: Any, unchanged: bool = False
) -> list[Check]:
    """A call of function `name` on the arguments of `example`, and the by-hand rule."""
    call = Call(name, *example.arguments.values(), gives=gives, unchanged=unchanged, atol=ATOL)
    call.explain_with(argument_names=[*example.arguments], error_hints=UNCALLED_FUNCTION_HINTS)
    return [call, ByHand(name)]


def label_layers(
    layers: Sequence[Any],
    label: str,
    names: tuple[str, str],
    get_options: Callable[[int, int], dict[str, Any]],
    **options: Any,
) -> Expected:
    """A list with a pair of arrays for each layer. `get_options` gets an array's two indexes."""
    pair_form = f"a pair `({', '.join(names)})`"
    pairs = []
    for index, layer in enumerate(layers):
        owner = f"Layer {index + 1}'s"
        pair = [
            Expected(layer[position], f"{owner} `{name}`", **get_options(index, position))
            for position, name in enumerate(names)
        ]
        pairs.append(Expected(pair, f"{owner} item", form=pair_form))
    form = f"a list with {pair_form} for each layer, first layer first"
    return Expected(pairs, label, form=form, **options)
