"""Whatever a runner sends, the judge gets a valid message or MalformedMessageError."""

import contextlib

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as numpy_strategies

from autograder.runner import protocol
from neuronkit.runtime.commands import CellError, LoadReport, Step
from neuronkit.runtime.rpc import Reply
from neuronkit.runtime.serialization import serialize_value

SCALARS = st.none() | st.booleans() | st.integers(-(2**62), 2**62) | st.floats() | st.text()
ARRAYS = numpy_strategies.arrays(
    st.sampled_from(["?", "i4", "u1", "f4", "f8"]), numpy_strategies.array_shapes(min_side=0)
)
VALID_PAYLOADS = [
    protocol.encode_message(Reply({"a": [np.eye(2), "text", 1.5]})),
    protocol.encode_message(LoadReport([CellError(1, 2, "text")], [Step(1, 2, 3)], ["ls"])),
]


def nest(leaves):
    return st.recursive(
        leaves, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=10
    )


@st.composite
def corrupt_payload(draw):
    payload = bytearray(draw(st.sampled_from(VALID_PAYLOADS)))
    payload[draw(st.integers(0, len(payload) - 1))] = draw(st.integers(0, 255))
    return payload


def encode_reply(value):
    return msgspec.msgpack.encode({"value": value})


@given(nest(SCALARS | ARRAYS))
def test_plain_data_is_decoded_unchanged(value):
    expected = serialize_value(value)
    actual = protocol.decode_message(protocol.encode_message(Reply(expected)), Reply).value
    np.testing.assert_equal(actual, expected)


@given(
    st.binary() | corrupt_payload() | nest(SCALARS | st.binary()).map(encode_reply),
    st.sampled_from([Reply, LoadReport]),
)
def test_any_bytes_are_a_message_or_malformed(payload, message_type):
    with contextlib.suppress(protocol.MalformedMessageError):
        assert isinstance(protocol.decode_message(payload, message_type), message_type)


@pytest.mark.parametrize(
    "parts", [("f", [10**6, 10**6, 0], b""), ("O", [1], bytes(8)), ("f", [2], bytes(8))]
)
def test_an_array_with_a_false_header_is_malformed(parts):
    forged = msgspec.msgpack.Ext(protocol.ARRAY_EXTENSION_CODE, msgspec.msgpack.encode(parts))
    with pytest.raises(protocol.MalformedMessageError):
        protocol.decode_message(encode_reply(forged), Reply)
