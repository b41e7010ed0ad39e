"""Encode a runner's replies, and decode them without trusting the runner.

The judge is trusted, so its commands are pickled. Replies are MessagePack, bounded in size and
checked against the expected type.
"""

import math
from dataclasses import dataclass
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta

from neuronkit.runtime.commands import MAX_CELL_ERROR_COUNT, MAX_CELL_ERROR_LENGTH, LoadReport
from neuronkit.runtime.rpc import Reply
from neuronkit.runtime.serialization import SerializationError, serialize_value

MAX_MESSAGE_BYTES = 2 << 20
ARRAY_EXTENSION_CODE = 1
DTYPES = {"b": "?", "i": "<i8", "u": "<u8", "f": "<f8"}  # by NumPy's dtype kind
Shape = Annotated[list[Annotated[int, Meta(ge=0, le=1_000_000)]], Meta(max_length=16)]


@dataclass(frozen=True)
class SelfTestCommand:
    """Try to escape confinement. The runner replies with the attempts that succeeded."""

    secret_files: list[str]


class MalformedMessageError(Exception):
    """A runner sent bytes that an unmodified runner cannot send."""


def _encode_array(array: np.ndarray) -> msgspec.msgpack.Ext:
    kind = array.dtype.kind
    parts = (kind, array.shape, array.astype(DTYPES[kind], copy=False).tobytes())
    return msgspec.msgpack.Ext(ARRAY_EXTENSION_CODE, msgspec.msgpack.encode(parts))


def _decode_array(code: int, data: memoryview) -> np.ndarray:
    kind, shape, values = _ARRAY_DECODER.decode(data)
    # An empty array of shape (10**9, 0) takes no bytes here, but gigabytes as a list.
    item_count = math.prod(max(size, 1) for size in shape)
    if code != ARRAY_EXTENSION_CODE or item_count > MAX_MESSAGE_BYTES:
        raise ValueError(f"extension {code} with shape {shape} is not a valid array")
    return np.frombuffer(values, DTYPES[kind]).reshape(shape)


_ARRAY_DECODER = msgspec.msgpack.Decoder(tuple[str, Shape, bytes])
_DECODERS: dict[type, msgspec.msgpack.Decoder[object]] = {
    kind: msgspec.msgpack.Decoder(kind, ext_hook=_decode_array) for kind in (LoadReport, Reply)
}
encode_message = msgspec.msgpack.Encoder(enc_hook=_encode_array).encode


def decode_message[T](payload: bytes, message_type: type[T]) -> T:
    """Decode a LoadReport or a Reply. Raises MalformedMessageError."""
    try:
        message = _validate_message(_DECODERS[message_type].decode(payload))
    except (
        ValueError,
        TypeError,
        KeyError,
        OverflowError,
        RecursionError,
        SerializationError,
    ) as error:
        raise MalformedMessageError from error
    assert isinstance(message, message_type)
    return message


def _validate_message(message: object) -> object:
    match message:
        case Reply(value, None):
            return Reply(serialize_value(value))
        case Reply(str(text), failure) if failure != "not_run":  # only the judge decides that
            return Reply(text[:MAX_CELL_ERROR_LENGTH], failure)
        case LoadReport(errors) if len(errors) <= MAX_CELL_ERROR_COUNT and all(
            len(error.text) <= MAX_CELL_ERROR_LENGTH for error in errors
        ):
            return message
    raise ValueError("the message is out of bounds")
