"""The API that lab authors write tests with."""

from neuronkit.checks.comparison import (
    ATOL,
    RTOL,
    call,
    close,
    compare_numbers,
    expect,
    expect_value,
)
from neuronkit.checks.examples import Example, explain_with_examples
from neuronkit.checks.formatting import format_value
from neuronkit.checks.library_use import by_hand
from neuronkit.checks.parsing import (
    choice,
    expect_choice,
    field,
    numbers,
    parse_count,
    parse_number,
    parse_numbers,
    read,
    read_choice,
    read_count,
    read_number,
    read_numbers,
    text,
)
from neuronkit.checks.relations import describe_difference
from neuronkit.checks.stubs import stub
from neuronkit.probes import Own
from neuronkit.runtime.rpc import Env, Namespace, Wrong, ask, flag_submission, once

__all__ = [
    "ATOL",
    "RTOL",
    "Env",
    "Example",
    "Namespace",
    "Own",
    "Wrong",
    "ask",
    "by_hand",
    "call",
    "choice",
    "close",
    "compare_numbers",
    "describe_difference",
    "expect",
    "expect_choice",
    "expect_value",
    "explain_with_examples",
    "field",
    "flag_submission",
    "format_value",
    "numbers",
    "once",
    "parse_count",
    "parse_number",
    "parse_numbers",
    "read",
    "read_choice",
    "read_count",
    "read_number",
    "read_numbers",
    "stub",
    "text",
]
